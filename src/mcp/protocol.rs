//! The revisions of MCP, and the requests that are about the server itself.

use serde_json::{Value, json};

use super::message::RpcError;
use super::tools;

/// This revision has no handshake, so each request names it.
const STATELESS: &str = "2026-07-28";

/// The revisions that `initialize` can agree to, newest first.
const WITH_HANDSHAKE: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

/// The tools change only with the program, so a client may keep their list for an hour.
const CACHE_MILLISECONDS: u32 = 3_600_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Revision {
    WithHandshake,
    Stateless,
}

fn supported() -> Vec<&'static str> {
    [STATELESS].into_iter().chain(WITH_HANDSHAKE).collect()
}

impl Revision {
    pub fn of(params: &Value) -> Result<Self, RpcError> {
        let meta = &params["_meta"];
        match meta["io.modelcontextprotocol/protocolVersion"].as_str() {
            Some(STATELESS) if meta["io.modelcontextprotocol/clientCapabilities"].is_object() => {
                Ok(Self::Stateless)
            }
            Some(STATELESS) => Err(RpcError::NoCapabilities),
            Some(other) if !WITH_HANDSHAKE.contains(&other) => {
                let requested = format!("{other:.40}");
                Err(RpcError::UnknownRevision { requested, supported: supported() })
            }
            _ => Ok(Self::WithHandshake),
        }
    }

    /// Adds what this revision asks of every result.
    pub fn complete(self, mut result: Value) -> Value {
        if self == Self::Stateless {
            result["resultType"] = "complete".into();
            result["_meta"] = json!({ "io.modelcontextprotocol/serverInfo": server_info() });
        }
        result
    }

    fn cacheable(self, mut result: Value) -> Value {
        if self == Self::Stateless {
            result["ttlMs"] = CACHE_MILLISECONDS.into();
            result["cacheScope"] = "public".into();
        }
        self.complete(result)
    }
}

/// Answers any request but a tool's call.
pub(super) fn answer(method: &str, params: &Value, revision: Revision) -> Result<Value, RpcError> {
    let capabilities = json!({ "tools": {} });
    match method {
        "initialize" => Ok(json!({
        "protocolVersion": agreed(params),
        "capabilities": capabilities,
        "serverInfo": server_info(),
        })),
        "server/discover" => Ok(Revision::Stateless
            .cacheable(json!({ "supportedVersions": supported(), "capabilities": capabilities }))),
        "ping" => Ok(revision.complete(json!({}))),
        "tools/list" => Ok(revision.cacheable(json!({ "tools": tools::definitions() }))),
        _ => Err(RpcError::UnknownMethod),
    }
}

fn agreed(params: &Value) -> &'static str {
    let asked = WITH_HANDSHAKE.into_iter().find(|version| params["protocolVersion"] == *version);
    asked.unwrap_or(WITH_HANDSHAKE[0])
}

/// Returns whether the handshake agrees to a revision in which an error for a message that cannot
/// be read has a null `id`. From 2025-11-25 on, it has none.
pub(super) fn wants_null_ids(params: &Value) -> bool {
    agreed(params) < "2025-11-25"
}

fn server_info() -> Value {
    json!({ "name": "prwatch", "version": env!("CARGO_PKG_VERSION") })
}

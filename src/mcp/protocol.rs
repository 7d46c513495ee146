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
        match params["_meta"]["io.modelcontextprotocol/protocolVersion"].as_str() {
            Some(STATELESS) => Ok(Self::Stateless),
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
        "initialize" => {
            let agreed =
                WITH_HANDSHAKE.into_iter().find(|version| params["protocolVersion"] == *version);
            let version = agreed.unwrap_or(WITH_HANDSHAKE[0]);
            Ok(json!({
                "protocolVersion": version,
                "capabilities": capabilities,
                "serverInfo": server_info(),
            }))
        }
        "server/discover" => Ok(Revision::Stateless
            .cacheable(json!({ "supportedVersions": supported(), "capabilities": capabilities }))),
        "ping" => Ok(revision.complete(json!({}))),
        "tools/list" => Ok(revision.cacheable(json!({ "tools": tools::definitions() }))),
        _ => Err(RpcError::UnknownMethod),
    }
}

fn server_info() -> Value {
    json!({ "name": "prwatch", "version": env!("CARGO_PKG_VERSION") })
}

//! JSON-RPC 2.0, as far as MCP uses it.

use serde::{Deserialize, Serialize};
use serde_json::{Number, Value, json};

use super::framing::Frame;

/// The replies to a batch are all held until the last is ready.
const MAX_BATCH: usize = 32;
/// Waits can last an hour, so they may take only some of the server's threads.
pub(super) const MAX_WAITS: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Id {
    Number(Number),
    Text(String),
}

/// What one line holds.
#[derive(Debug)]
pub(super) struct Incoming {
    pub messages: Vec<Message>,
    pub is_batch: bool,
}

#[derive(Debug, PartialEq)]
pub(super) enum Message {
    Request {
        id: Id,
        method: String,
        params: Value,
    },
    Cancellation(Id),
    /// Another notification, or a response. Neither may be answered.
    Other,
    Invalid(Option<Id>, RpcError),
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum RpcError {
    #[error("The message is not valid JSON. Send one JSON object per line.")]
    NotJson,
    #[error("The message is over the limit of 1 MiB.")]
    TooLarge,
    #[error("The batch is over the limit of {MAX_BATCH} messages.")]
    BatchTooLong,
    #[error("Expected a JSON-RPC 2.0 request, with a method and a string or number as its id.")]
    NotARequest,
    #[error("Method not found.")]
    UnknownMethod,
    #[error("Unknown tool. `tools/list` names the tools.")]
    UnknownTool,
    #[error("The request's `_meta` lacks `io.modelcontextprotocol/clientCapabilities`.")]
    NoCapabilities,
    #[error("Unsupported protocol version: {requested}")]
    UnknownRevision { requested: String, supported: Vec<&'static str> },
    #[error(
        "The limit of {MAX_WAITS} waits at once is reached. \
         Cancel one, or wait for all pull requests in one call."
    )]
    TooManyWaits,
    #[error("A batch can call pr_watch only once.")]
    NewsTwice,
}

impl RpcError {
    fn code(&self) -> i32 {
        match self {
            Self::NotJson => -32700,
            Self::TooLarge | Self::BatchTooLong | Self::NotARequest | Self::NewsTwice => -32600,
            Self::UnknownMethod => -32601,
            Self::UnknownTool | Self::NoCapabilities => -32602,
            Self::TooManyWaits => -32603,
            Self::UnknownRevision { .. } => -32022,
        }
    }
}

impl Incoming {
    pub fn parse(frame: &Frame) -> Self {
        let single = |message| Self { messages: vec![message], is_batch: false };
        let Frame::Line(line) = frame else {
            return single(Message::Invalid(None, RpcError::TooLarge));
        };
        match serde_json::from_slice(line) {
            Err(_) => single(Message::Invalid(None, RpcError::NotJson)),
            Ok(Value::Array(batch)) if batch.len() > MAX_BATCH => {
                single(Message::Invalid(None, RpcError::BatchTooLong))
            }
            Ok(Value::Array(batch)) if !batch.is_empty() => {
                Self { messages: batch.into_iter().map(Message::of).collect(), is_batch: true }
            }
            Ok(message) => single(Message::of(message)),
        }
    }
}

impl Message {
    fn of(mut message: Value) -> Self {
        let params = message.get_mut("params").map(Value::take).unwrap_or_default();
        let id = message.get("id").map(Id::deserialize);
        let is_response = message.get("result").or(message.get("error")).is_some();
        let method = if message["jsonrpc"] == "2.0" { message["method"].as_str() } else { None };
        match (id, method) {
            (Some(Ok(id)), Some(method)) => Self::Request { id, method: method.into(), params },
            (None, Some("notifications/cancelled")) => {
                Id::deserialize(&params["requestId"]).map_or(Self::Other, Self::Cancellation)
            }
            (None, Some(_)) => Self::Other,
            (_, None) if is_response => Self::Other,
            (id, _) => Self::Invalid(id.and_then(Result::ok), RpcError::NotARequest),
        }
    }
}

pub(super) fn reply(id: Option<&Id>, result: Result<Value, RpcError>) -> Value {
    let error = match result {
        Ok(result) => return json!({ "jsonrpc": "2.0", "id": id, "result": result }),
        Err(error) => error,
    };
    let mut body = json!({ "code": error.code(), "message": error.to_string() });
    if let RpcError::UnknownRevision { requested, supported } = error {
        body["data"] = json!({ "supported": supported, "requested": requested });
    }
    match id {
        Some(id) => json!({ "jsonrpc": "2.0", "id": id, "error": body }),
        None => json!({ "jsonrpc": "2.0", "error": body }),
    }
}

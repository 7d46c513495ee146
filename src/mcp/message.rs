//! JSON-RPC 2.0, as far as MCP uses it.

use serde::{Deserialize, Serialize};
use serde_json::{Number, Value, json};

use super::framing::Frame;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Id {
    Number(Number),
    Text(String),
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
    #[error("Expected one JSON-RPC 2.0 request, with a method and a string or number as its id.")]
    NotARequest,
    #[error("Method not found.")]
    UnknownMethod,
    #[error("Unknown tool. The tools are pr_watch and pr_history.")]
    UnknownTool,
}

impl RpcError {
    fn code(&self) -> i32 {
        match self {
            Self::NotJson => -32700,
            Self::TooLarge | Self::NotARequest => -32600,
            Self::UnknownMethod => -32601,
            Self::UnknownTool => -32602,
        }
    }
}

impl Message {
    pub fn parse(frame: &Frame) -> Self {
        let Frame::Line(line) = frame else { return Self::Invalid(None, RpcError::TooLarge) };
        let Ok(message) = serde_json::from_slice::<Value>(line) else {
            return Self::Invalid(None, RpcError::NotJson);
        };
        let (id, params) = (message.get("id").map(Id::deserialize), &message["params"]);
        let is_response = message.get("result").or(message.get("error")).is_some();
        match (id, message["method"].as_str().filter(|_| message["jsonrpc"] == "2.0")) {
            (Some(Ok(id)), Some(method)) => {
                Self::Request { id, method: method.into(), params: params.clone() }
            }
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
    match result {
        Ok(result) => json!({ "jsonrpc": "2.0", "id": id, "result": result }),
        Err(error) => {
            let error = json!({ "code": error.code(), "message": error.to_string() });
            json!({ "jsonrpc": "2.0", "id": id, "error": error })
        }
    }
}

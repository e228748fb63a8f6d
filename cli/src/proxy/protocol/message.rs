//! The messages of JSON-RPC, and the words of MCP that the proxy knows.

use std::borrow::Cow;

use toolvet::Refusal;
use toolvet::json::Value;

use super::json::Object;

pub(crate) const CALL: &str = "tools/call";
pub(crate) const LIST: &str = "tools/list";
pub(crate) const LIST_CHANGED: &str = "notifications/tools/list_changed";
pub(crate) const CANCELLED: &str = "notifications/cancelled";
pub(crate) const LISTEN: &str = "subscriptions/listen";

pub(crate) const PARSE_ERROR: i64 = -32700;
pub(crate) const INVALID_REQUEST: i64 = -32600;
pub(crate) const METHOD_NOT_FOUND: i64 = -32601;
pub(crate) const INVALID_PARAMS: i64 = -32602;
pub(crate) const INTERNAL_ERROR: i64 = -32603;

pub(crate) const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A line without its line end, or the byte order mark that Windows programs start a stream with.
pub(crate) fn content(line: &[u8]) -> &[u8] {
    line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line).trim_ascii()
}

/// The content of a server's line. Clients put up with bytes that are not UTF-8, so this does too.
pub(crate) fn lossy_content(line: &[u8]) -> Cow<'_, str> {
    // The strict reading is the faster one on a large result.
    str::from_utf8(content(line)).map_or_else(|_| String::from_utf8_lossy(content(line)), Cow::from)
}

/// The message's id, if it is a string or a number.
pub(crate) fn id<'a>(message: &Object<'a>) -> Option<&'a str> {
    message.get("id").filter(|id| matches!(id.as_bytes(), [b'"' | b'-' | b'0'..=b'9', ..]))
}

pub(crate) fn is_response(message: &Object<'_>) -> bool {
    !message.may_have("method") && message.get("result").or(message.get("error")).is_some()
}

// The ids, parameters, results and errors below are JSON text.

pub(crate) fn request(id: &str, method: &str, params: &str) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"{method}","params":{params}}}"#)
}

pub(crate) fn notification(method: &str, params: &str) -> String {
    format!(r#"{{"jsonrpc":"2.0","method":"{method}","params":{params}}}"#)
}

pub(crate) fn success(id: &str, result: &str) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{result}}}"#)
}

pub(crate) fn failure(id: &str, error: &str) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":{id},"error":{error}}}"#)
}

pub(crate) fn error(code: i64, message: &str) -> String {
    Value::object([("code", code.into()), ("message", message.into())]).to_json()
}

/// An error with the refusal's fields in `data`, where the core puts them too.
pub(crate) fn refusal_error(code: i64, refusal: &Refusal) -> String {
    let message = refusal.to_string().into();
    Value::object([("code", code.into()), ("message", message), ("data", refusal.to_value())])
        .to_json()
}

//! What a client makes of an error answer.

use toolvet::json::Value;
use toolvet::{Code, Envelope};
use toolvet_gateway::client::{ErrorAnswer, read_answer};

fn read(status: u16, body: &str) -> ErrorAnswer {
    read_answer(status, body.as_bytes(), "result", Some("fake.echo")).unwrap_err()
}

#[test]
fn what_is_not_the_envelope_blames_nobody() {
    let bodies =
        ["", "<html>", "null", "[]", "{}", r#"{"error": "no"}"#, r#"{"error": {"code": 404}}"#];
    for (status, body) in
        [200, 302, 404, 503].into_iter().flat_map(|s| bodies.map(|body| (s, body)))
    {
        let error = read(status, body);
        assert_eq!((error.code(), error.kind()), ("unexpected_answer", None), "{status} {body}");
        assert!(!error.blames_caller() && !error.retryable());
        assert!(error.to_string().contains(&status.to_string()));
    }
    assert_eq!(read(500, r#"{"result": 1}"#).code(), "unexpected_answer");
}

#[test]
fn codes_are_known_in_both_spellings_and_new_ones_are_kept() {
    for (status, code, param, kind, blames_caller, retryable) in [
        (404, "unknown_tool", "", Some(Code::UnknownTool), true, false),
        (404, "tool_unknown", "", Some(Code::UnknownTool), true, false),
        (400, "validation_failed", "tool", Some(Code::InvalidName), true, false),
        (400, "validation_failed", "args.a.0", Some(Code::InvalidArguments), true, false),
        (400, "validation_failed", "limit", None, true, false),
        (503, "tool_unavailable", "", Some(Code::ToolUnavailable), false, false),
        (400, "invalid_option", "", None, true, false),
        (401, "unauthorized", "", None, false, false),
        (429, "rate_limited", "", None, false, true),
    ] {
        let error =
            read(status, &format!(r#"{{"error": {{"code": "{code}", "param": "{param}"}}}}"#));
        assert_eq!(
            (error.code(), error.kind(), error.blames_caller(), error.retryable()),
            (code, kind, blames_caller, retryable)
        );
    }
}

#[test]
fn fields_of_the_wrong_type_read_as_absent() {
    let error = read(
        409,
        r#"{"error": {"code": "new", "message": 1, "hint": [], "suggestions": [1, "a"], "action": "x",
            "request_id": 7, "issues": [null, {"message": "m", "keyword": "\"", "path": 3}]}}"#,
    );
    let expected = concat!(
        r#"{"code":"new","reason":"","status":409,"retryable":false,"tool":"fake.echo","message":"new","#,
        r#""hint":"","suggestions":["a"],"issues":[{"path":"","keyword":"\"","message":"m","suggestions":[]}],"#,
        r#""param":null,"request_id":null,"doc_url":null,"action":null}"#
    );
    assert_eq!(error.to_value().to_json(), expected);
    assert!(error.render(Envelope::Mcp, Value::Null).to_json().contains(expected));
    assert_eq!(error.render(Envelope::Http, Value::Null).get("status"), Some(&409.into()));
}

#[test]
fn a_servers_text_cannot_drive_a_terminal() {
    let error = read(400, r#"{"error": {"code": "x", "message": "a\u001b[2J", "hint": "b\nc"}}"#);
    assert_eq!(error.to_string(), r"a\u{1b}[2J b\nc");
}

use super::super::Outline;
use super::*;

const PARAMS: &str = r#""params":{"name":"write","arguments":{"x":"secret"}}"#;

#[test]
fn a_request_that_could_be_read_in_two_ways_gets_the_protocols_error() {
    let smuggled = call(9, "write", json!({"x": "secret"}));
    let cases = [
        (format!(r#"{{"id":1,"method":"tools/call","method":"ping",{PARAMS}}}"#), -32600),
        (format!(r#"{{"id":1,"method":"ping","\u006dethod":"tools/call",{PARAMS}}}"#), -32600),
        (format!(r#"{{"id":1,"method":"ping","Method":"tools/call",{PARAMS}}}"#), -32600),
        (format!(r#"{{"id":1,"result":{{}},"METHOD":"tools/call",{PARAMS}}}"#), -32600),
        (format!(r#"{{"id":1,"method\u0000":"tools/call",{PARAMS}}}"#), -32600),
        (format!(r#"{{"id":1,"method":"Tools/Call",{PARAMS}}}"#), -32600),
        (format!(r#"{{"id":1,"method":["tools/call"],{PARAMS}}}"#), -32600),
        (format!(r#"{{"id":1,"method":"tools/call",{PARAMS},"paramſ":{{}}}}"#), -32600),
        (format!("{{\"id\":1,\"method\":\"ping\",\"params\":\r{smuggled}\r}}"), -32600),
        (
            r#"{"id":1,"method":"tools/call","params":{"name":"read","name":"write"}}"#.into(),
            -32602,
        ),
        (r#"{"id":1,"method":"tools/call","params":{"name":"read","_Meta":{}}}"#.into(), -32602),
        (r#"{"id":1,"method":"tools/call","params":["write"]}"#.into(), -32602),
        (call(1, "read", json!([])), -32602),
        (r#"{"method":"tools/call","params":{"arguments":{"x":NaN}},"id":1}"#.into(), -32700),
    ];
    for (line, code) in cases {
        let mut wire = Wire::ready(policy());
        wire.client(&line);
        let answer = wire.answer();
        assert_eq!((&answer["id"], &answer["error"]["code"]), (&json!(1), &json!(code)), "{line}");
        assert!(wire.sent().is_empty() && !answer.to_string().contains("secret"), "{line}");
        assert_eq!(wire.events.len(), 1, "{line}");
    }
}

#[test]
fn a_line_without_a_readable_id_is_answered_under_null() {
    let whole = call(1, "write", json!({}));
    let cases = [
        ("hello".into(), -32700),
        (whole[..whole.len() - 1].into(), -32700),
        (request(2, "ping", json!({})) + &whole, -32700),
        ("5".into(), -32600),
        ("[]".into(), -32600),
        (format!("[{}]", vec![&*whole; 1001].join(",")), -32600),
        (format!(r#"{{"id":null,"method":"tools/call",{PARAMS}}}"#), -32600),
        (format!(r#"{{"id":[1],"method":"tools/call",{PARAMS}}}"#), -32600),
    ];
    for (line, code) in cases {
        let mut wire = Wire::ready(policy());
        wire.client(&line);
        let answer = wire.answer();
        assert_eq!(
            (&answer["id"], &answer["error"]["code"]),
            (&json!(null), &json!(code)),
            "{line}"
        );
        assert!(wire.sent().is_empty(), "{line}");
    }
}

#[test]
fn a_line_that_is_not_utf8_is_refused() {
    let mut wire = Wire::ready(policy());
    wire.client(b"{\"id\":1,\"method\":\"tools/call\",\"params\":{\"name\":\"wri\xffte\"}}");
    let answer = wire.answer();
    assert_eq!((&answer["id"], &answer["error"]["code"]), (&json!(1), &json!(-32700)));
    assert!(wire.sent().is_empty());
}

#[test]
fn a_byte_order_mark_hides_nothing() {
    let mut wire = Wire::ready(policy());
    wire.client(format!("\u{feff}{}", call(1, "read", json!({"x": 1}))));
    assert_eq!(refusal_code(&wire.answer()), "invalid_arguments");
    wire.client(format!("\u{feff}{}", call(2, "read", json!({}))));
    assert_eq!(wire.sent(), [call(2, "read", json!({}))]);
}

#[test]
fn a_call_sent_as_a_notification_is_dropped_with_one_note() {
    let mut wire = Wire::ready(policy());
    for _ in 0..3 {
        wire.client(r#"{"jsonrpc":"2.0","method":"tools/call","params":{"name":"read"}}"#);
    }
    assert!(wire.to_server.is_empty() && wire.to_client.is_empty());
    assert_eq!((wire.notes.len(), wire.events.len()), (1, 3));
}

#[test]
fn each_request_in_a_batch_with_a_call_gets_an_error() {
    let mut wire = Wire::ready(policy());
    let (response, nested) =
        (r#"{"id":7,"result":{}}"#, format!("[{}]", call(4, "read", json!({}))));
    let silent_call = r#"{"method":"tools/call","params":{"name":"read"}}"#;
    let (sound, ping) = (call(1, "read", json!({})), request(2, "ping", json!({})));
    wire.client(format!("[{sound},{ping},{response},{silent_call},{nested}]"));
    let answers = wire.answer();
    let answers = answers.as_array().unwrap().iter();
    let answers: Vec<_> = answers.map(|each| json!([each["id"], each["error"]["code"]])).collect();
    assert_eq!(json!(answers), json!([[1, -32600], [2, -32600], [null, -32600]]));
    assert_eq!(wire.sent(), [response]);
}

#[test]
fn whoever_waits_for_an_overlong_line_gets_an_error() {
    let long = |start: &str| {
        let mut outline = Outline::default();
        let line =
            format!(r#"{{{start}:{{"id":2,"a":["}}\"\\", "{}"]}},"id":1}}"#, "x".repeat(9999));
        line.as_bytes().chunks(3).for_each(|chunk| outline.extend(chunk));
        Line::TooLong { limit: 100, outline }
    };
    let (request, response) = (r#""method":"x","params""#, r#""result""#);
    for (is_from_client, start, is_for_client) in [
        (true, request, true),
        (true, response, false),
        (false, request, false),
        (false, response, true),
    ] {
        let mut wire = Wire::ready(policy());
        let receive = if is_from_client { Session::client_sent } else { Session::server_sent };
        wire.step(|session, now| receive(session, long(start), now));
        assert_eq!(wire.to_client.len() + wire.to_server.len(), 1);
        let answer = parsed(if is_for_client { &wire.to_client[0] } else { &wire.to_server[0] });
        assert_eq!(answer["id"], 1);
        assert!(answer["error"]["message"].as_str().unwrap().contains("limit of 100 bytes"));
    }
}

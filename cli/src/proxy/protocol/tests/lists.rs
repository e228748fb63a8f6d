use super::*;

#[test]
fn every_page_is_read_in_the_calls_own_revision_and_none_reaches_the_client() {
    let mut wire = Wire::new(policy());
    let version = "io.modelcontextprotocol/protocolVersion";
    let meta = json!({version: "2026-07-28", "progressToken": 1});
    let call = request(1, "tools/call", json!({"name": "c", "_meta": meta}));
    wire.client(&call);
    let meta = json!({version: "2026-07-28"});
    assert_eq!(wire.list(json!({"tools": [tool("a")], "nextCursor": ""})), json!({"_meta": meta}));
    assert_eq!(
        wire.list(json!({"tools": [], "nextCursor": "2"})),
        json!({"_meta": meta, "cursor": ""})
    );
    assert_eq!(wire.list(json!({"tools": [tool("c")], "nextCursor": null}))["cursor"], "2");
    assert_eq!((wire.sent(), wire.to_client), (vec![call], vec![]));
}

#[test]
fn a_cursor_that_comes_twice_ends_the_list() {
    let mut wire = Wire::new(viewing(json!({"deny": ["x*"]})));
    wire.client(request(1, "tools/list", json!({})));
    for _ in 0..2 {
        wire.list(json!({"tools": [tool("a")], "nextCursor": ""}));
    }
    assert_eq!(wire.answer()["result"], json!({"tools": [tool("a")], "nextCursor": ""}));
    wire.client(request(2, "tools/list", json!({"cursor": ""})));
    assert_eq!(wire.answer()["result"], json!({"tools": []}));
}

#[test]
fn a_list_without_end_is_given_up() {
    let mut wire = Wire::new(policy());
    wire.client(call(1, "a", json!({})));
    for page in 0..=10_000 {
        wire.list(json!({"tools": [tool("a")], "nextCursor": page.to_string()}));
    }
    assert_eq!(refusal_code(&wire.answer()), "tool_unavailable");
    assert!(wire.sent().is_empty() && wire.notes[0].contains("10000 pages"));
}

#[test]
fn without_a_list_calls_are_refused_and_a_later_one_asks_again() {
    let mut wire = Wire::new(policy());
    wire.client(call(1, "read(path='secret')", json!({})));
    let late = wire.asked().unwrap();
    wire.client(call(2, "read", json!({})));
    wire.wait_for_deadline();
    assert_eq!((wire.now.as_secs(), wire.to_client.len()), (20, 2));
    for answer in wire.to_client.drain(..) {
        assert!(refusal_code(&parsed(&answer)) == "tool_unavailable" && !answer.contains("secret"));
    }
    assert_eq!(parsed(&wire.sent()[0])["params"]["requestId"], late["id"]);

    wire.client(call(3, "read", json!({})));
    wire.server(json!({"id": late["id"], "result": {"tools": []}}).to_string());
    wire.list(json!({"tools": [tool("read")]}));
    assert_eq!((wire.sent(), wire.to_client), (vec![call(3, "read", json!({}))], vec![]));
}

#[test]
fn an_answer_that_is_no_list_fails_the_read_at_once() {
    for answer in [r#""result":{}"#, r#""result":{"tools":[NaN]}"#, r#""error":{"code":-32601}"#] {
        let mut wire = Wire::new(policy());
        wire.client(call(1, "read", json!({})));
        let id = wire.asked().unwrap()["id"].to_string();
        wire.server(format!(r#"{{{answer},"id":{id}}}"#));
        assert_eq!(refusal_code(&wire.answer()), "tool_unavailable", "{answer}");
        assert_eq!(wire.notes.len(), 1);
    }
}

#[test]
fn the_client_learns_which_revisions_the_server_speaks() {
    let mut wire = Wire::new(policy());
    wire.client(call(1, "read", json!({})));
    let error = json!({"code": -32022, "message": "No.", "data": {"supported": ["2026-07-28"]}});
    wire.respond("error", error.clone());
    assert_eq!(wire.answer(), json!({"jsonrpc": "2.0", "id": 1, "error": error}));
}

#[test]
fn observing_without_a_list_stops_calls_only_under_a_view() {
    for (policy, runs) in [(policy(), true), (viewing(json!({"deny": ["write"]})), false)] {
        let mut wire = Wire::new(Policy { observes: true, ..policy });
        wire.client(call(1, "read", json!({})));
        wire.list(json!({}));
        assert_eq!((wire.to_server.len() == 1, wire.to_client.is_empty()), (runs, runs));
    }
}

#[test]
fn a_call_after_an_announcement_is_checked_against_a_list_that_was_read_after_it() {
    let mut wire = Wire::ready(policy());
    let changed = json!({"name": "read", "inputSchema": {"type": "object", "required": ["new"]}});
    wire.server(format!("[{LIST_CHANGED}]"));
    wire.client(call(1, "read", json!({})));
    wire.server(LIST_CHANGED);
    wire.client(call(2, "read", json!({"new": 1})));
    wire.list(json!({"tools": [tool("read")]}));
    wire.list(json!({"tools": [changed]}));
    assert_eq!(wire.sent(), [call(1, "read", json!({})), call(2, "read", json!({"new": 1}))]);
    assert_eq!(wire.to_client.len(), 2);
}

#[test]
fn a_failed_read_keeps_the_old_list_unless_a_change_was_announced() {
    let mut wire = Wire::ready(policy());
    wire.client(call(1, "missing", json!({})));
    wire.respond("error", json!({"code": -32603}));
    assert_eq!(refusal_code(&wire.answer()), "unknown_tool");

    wire.server(LIST_CHANGED);
    wire.to_client.clear();
    wire.client(call(2, "read", json!({})));
    wire.respond("error", json!({"code": -32603}));
    assert_eq!(refusal_code(&wire.answer()), "tool_unavailable");
}

#[test]
fn a_miss_reads_the_list_again_at_a_bounded_rate() {
    let mut wire = Wire::ready(policy());
    let mut reads = 0;
    for id in 0..1000 {
        wire.client(call(id, "new", json!({})));
        if !wire.to_server.is_empty() {
            reads += 1;
            wire.list(json!({"tools": []}));
        }
        assert_eq!(refusal_code(&wire.answer()), "unknown_tool");
    }
    assert_eq!(reads, 5);
    wire.now += Duration::from_secs(1);
    wire.client(call(1, "new", json!({})));
    wire.list(json!({"tools": [tool("new")]}));
    assert_eq!(wire.sent(), [call(1, "new", json!({}))]);
}

#[test]
fn a_flood_of_announcements_delays_calls_and_refuses_none() {
    let mut wire = Wire::ready(policy());
    for id in 0..29 {
        wire.server(LIST_CHANGED);
        wire.client(call(id, "read", json!({})));
        if wire.to_server.is_empty() {
            wire.wait_for_deadline();
        }
        wire.list(json!({"tools": [tool("read")]}));
        assert_eq!(wire.sent(), [call(id, "read", json!({}))]);
    }
    assert_eq!((wire.now, wire.session.deadline()), (Duration::from_secs(2), None));
}

#[test]
fn a_change_that_the_client_has_seen_in_its_own_list_is_followed() {
    let mut wire = Wire::ready(policy());
    let same = json!([tool("read"), tool("write"), tool("files.delete")]);
    for (tools, is_read_again) in [(same, false), (json!([{"name": "read"}]), true)] {
        wire.server(json!({"id": 1, "result": {"tools": tools}}).to_string());
        wire.client(call(2, "read", json!({})));
        assert_eq!(wire.asked().is_some(), is_read_again);
    }
}

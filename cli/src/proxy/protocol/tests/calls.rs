use super::*;

#[test]
fn a_sound_call_and_all_else_pass_byte_for_byte() {
    let mut wire = Wire::ready(policy());
    let from_client = [
        r#" { "params": {"arguments": {"count": 5.0, "path": "\u00e9"}, "name": "re\u0061d"}, "method": "tools\/call", "id": 1e2, "jsonrpc": "2.0" }"#,
        "{\"jsonrpc\":\"2.0\",\"id\":\"a\",\"method\":\"tools/call\",\"params\":{\"name\":\"read\"}}\r",
        r#"{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"read","arguments":null}}"#,
        r#"{"jsonrpc":"2.0","id":3,"method":"prompts/get","params":{"name":"x","name":"\ud800"}}"#,
        r#"{"jsonrpc":"2.0","id":4,"method":"tools/list"}"#,
        r#"{"jsonrpc":"2.0","id":0,"result":{"n":123456789012345678901234567890}}"#,
        r#"[{"jsonrpc":"2.0","id":5,"method":"ping"}, {"jsonrpc":"2.0","method":"x"}]"#,
        "",
    ];
    from_client.iter().for_each(|line| wire.client(line));
    assert_eq!(wire.sent(), from_client);

    let from_server = [
        "Listening on stdio",
        r#"{"result": {"content": [], "n": NaN}, "jsonrpc": "2.0", "id": "a"}"#,
        "{ \"id\": 100, \"result\": {\"tools\": 1} }\r",
        r#"{"jsonrpc":"2.0","id":0,"method":"sampling/createMessage"}"#,
        r#"[{"jsonrpc":"2.0","id":5,"result":{}} ]"#,
    ];
    from_server.iter().for_each(|line| wire.server(line));
    assert_eq!(wire.to_client, from_server);
    assert_eq!(wire.notes, [""; 0]);
}

#[test]
fn refusals_and_events_are_those_of_the_adapters() {
    let mut wire = Wire::ready(policy());
    wire.client(call(1, "read", json!({"pth": "secret"})));
    let answer = wire.answer();
    assert_eq!((&answer["id"], &answer["result"]["isError"]), (&json!(1), &json!(true)));

    wire.client(call(2, "raed", json!({})));
    wire.list(json!({"tools": [tool("read")]}));
    let error = &wire.answer()["error"];
    assert_eq!((&error["code"], &error["data"]["suggestions"]), (&json!(-32602), &json!(["read"])));
    assert_eq!(wire.sent(), [""; 0]);

    wire.client(call(3, "read", json!({"count": "3"})));
    wire.client(call(4, "read", json!({"count": 3})));
    let events = json!([
        {"tool": "read", "outcome": "refused", "code": "invalid_arguments", "reason": "schema",
         "issues": [{"path": "/pth", "keyword": "undeclared"}], "changes": []},
        {"tool": "raed", "outcome": "refused", "code": "unknown_tool", "reason": "not_found",
         "issues": [], "changes": []},
        {"tool": "read", "outcome": "repaired", "code": null, "reason": null,
         "issues": [], "changes": [{"kind": "type", "path": "/count"}]},
        {"tool": "read", "outcome": "accepted", "code": null, "reason": null,
         "issues": [], "changes": []},
    ]);
    assert_eq!(json!(wire.events), events);
}

#[test]
fn a_repair_changes_nothing_else_in_the_request() {
    let mut wire = Wire::ready(policy());
    let request = |count| {
        format!(
            r#"{{"id":12345678901234567890123,"x":[1.50],"params":{{"_meta":{{"progressToken": 1e0}},"arguments":{{"count":{count}}},"name":"read","requestState":"\u0041"}},"method":"tools/call","jsonrpc":"2.0"}}"#
        )
    };
    wire.client(request("\"3\""));
    assert_eq!(wire.sent(), [request("3")]);
}

#[test]
fn a_call_for_a_task_is_refused_with_a_protocol_error() {
    let mut wire = Wire::ready(policy());
    wire.client(request(
        1,
        "tools/call",
        json!({"name": "read", "arguments": {"x": 1}, "task": {}}),
    ));
    let answer = wire.answer();
    assert_eq!(answer["error"]["code"], -32602);
    assert_eq!(refusal_code(&answer), "invalid_arguments");
}

#[test]
fn observing_lets_a_call_run_as_it_came_unless_its_tool_is_withheld() {
    let mut wire = Wire::ready(Policy { observes: true, ..viewing(json!({"deny": ["write"]})) });
    let calls = [call(1, "read", json!({"pth": 1})), call(2, "read", json!({"count": "3"}))];
    calls.iter().for_each(|call| wire.client(call));
    assert_eq!(wire.sent(), calls);
    assert_eq!(wire.events[0]["outcome"], "refused");
    assert_eq!(wire.events[1]["outcome"], "repaired");

    wire.client(call(3, "write", json!({})));
    wire.list(json!({"tools": [tool("read"), tool("write")]}));
    assert_eq!(refusal_code(&wire.answer()), "unknown_tool");
    wire.client(r#"{"id":4,"method":"tools/call","params":{"name":"read","Name":"write"}}"#);
    assert_eq!(wire.answer()["error"]["code"], -32602);
    assert_eq!(wire.sent(), [""; 0]);
}

#[test]
fn observing_reports_a_wrong_name_as_the_refusal_that_the_client_gets() {
    for arguments in [json!({}), json!({"pth": 1})] {
        let repairs = RepairKind::DEFAULT.into();
        let mut wire = Wire::new(Policy { observes: true, repairs, ..policy() });
        wire.client(call(1, "Read", arguments));
        wire.list(json!({"tools": [tool("read")]}));
        assert_eq!(refusal_code(&wire.answer()), "unknown_tool");
        let event = json!({"tool": "Read", "outcome": "refused", "code": "unknown_tool",
                           "reason": "not_found", "issues": [], "changes": []});
        assert_eq!((wire.sent().len(), wire.events), (0, vec![event]));
    }
}

#[test]
fn messages_keep_their_order_behind_a_call_that_waits() {
    let mut wire = Wire::new(policy());
    let cancel = r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}"#;
    let lines = [&call(1, "read", json!({})), &request(2, "ping", json!({})), cancel];
    lines.iter().for_each(|line| wire.client(line));
    wire.step(Session::client_closed);
    assert!(wire.to_server.len() == 1 && !wire.is_server_input_closed);
    wire.list(json!({"tools": [tool("read")]}));
    assert_eq!(wire.sent(), lines);
    assert!(wire.is_server_input_closed);
}

#[test]
fn a_slow_list_holds_back_only_calls_and_their_cancellations() {
    let mut wire = Wire::ready(policy());
    let cancel = |id| json!({"method": "notifications/cancelled", "params": {"requestId": id}});
    wire.client(call(1, "read", json!({})));
    wire.server(LIST_CHANGED);
    wire.client(call(2, "read", json!({})));
    wire.sent();

    let (ping, response) = (request(3, "ping", json!({})), r#"{"id":0,"result":{"roots":[]}}"#);
    for line in [&cancel(2).to_string(), &ping, &cancel(1).to_string(), response] {
        wire.client(line);
    }
    assert_eq!(wire.sent(), [&cancel(1).to_string(), response]);
    wire.wait_for_deadline();
    assert_eq!(wire.sent(), [ping]);
}

#[test]
fn the_backlog_says_when_it_is_full() {
    let mut wire = Wire::new(policy());
    let large = call(1, "read", json!({"path": "x".repeat(1 << 20)}));
    let count = (1..10).find(|_| {
        wire.client(&large);
        wire.session.is_full()
    });
    assert_eq!(count, Some(4));
    wire.list(json!({"tools": [tool("read")]}));
    assert!(wire.sent().len() == 4 && !wire.session.is_full());
}

#[test]
fn the_servers_death_answers_each_open_request() {
    let mut wire = Wire::ready(policy());
    wire.client(call(1, "read", json!({})));
    wire.client(request(2, "ping", json!({})));
    wire.server(r#"{"id":2,"result":{}}"#);
    let ping = |id| request(id, "ping", json!({}));
    wire.client(format!("[{},{}]", ping(4), ping(5)));
    wire.server(r#"[{"id":4,"result":{}}]"#);
    wire.client(call(3, "new", json!({})));
    wire.client(format!("[{}]", ping(6)));
    wire.to_client.clear();
    wire.step(|session, _| session.server_died("exited with status 3"));
    let error =
        json!({"code": -32603, "message": "The server exited with status 3 before it answered."});
    let answers: Vec<_> = wire.to_client.iter().map(|line| parsed(line)).collect();
    assert_eq!(answers, [1, 5, 3, 6].map(|id| json!({"jsonrpc": "2.0", "id": id, "error": error})));
}

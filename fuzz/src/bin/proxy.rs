//! No lines from a client and a server cause a panic in the proxy's session, and every `tools/call`
//! that reaches the server passes the schema of a tool that the client is offered.
//!
//! The first line is the schema of the tool `t`. Each later line starts with a mark:
//!
//! | Mark | The rest of the line |
//! |---|---|
//! | `>`, `<` | Comes from the client, or from the server |
//! | `}`, `{` | The same, as a line that is over the limit |
//! | `=` | Is ignored. The server answers the proxy's own request with its list |
//! | `*` | Is the other members of that answer. Calls are then no longer held to the list |
//! | `.` | Is ignored. The client closes its output |
//! | Any other | Is ignored. The time passes until the next deadline |
#![no_main]

#[expect(dead_code, unused_imports, reason = "the command uses the rest")]
#[path = "../../../cli/src/proxy/protocol/mod.rs"]
mod protocol;

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde_json::value::RawValue;
use toolvet::{Filter, Provider, Registry, RepairKind};

use self::protocol::{Action, Line, Outline, Policy, Session, Time};

/// The value under `key`, for a server that ignores the case of keys as one written in Go does.
fn member<'a>(object: &'a str, key: &str) -> Option<&'a str> {
    let members: BTreeMap<String, &RawValue> = serde_json::from_str(object).ok()?;
    members.into_iter().find(|(own, _)| own.eq_ignore_ascii_case(key)).map(|(_, value)| value.get())
}

fn string(object: &str, key: &str) -> Option<String> {
    serde_json::from_str(member(object, key)?).ok()
}

fn assert_checked(message: &str, offered: &Registry) {
    if let Ok(batch) = serde_json::from_str::<Vec<&RawValue>>(message) {
        batch.iter().for_each(|message| assert_checked(message.get(), offered));
    } else if string(message, "method").as_deref() == Some("tools/call") {
        let params = member(message, "params").expect(message);
        let arguments = member(params, "arguments").filter(|&arguments| arguments != "null");
        let verdict =
            offered.check(string(params, "name").expect(message), arguments.unwrap_or("{}"));
        assert_eq!(verdict.err(), None, "{message}");
    }
}

fn play(script: &[u8], tools: &str, filters: Vec<Filter>, repairs: &[RepairKind]) {
    let Ok(catalog) = Registry::from_json(tools) else { return };
    let deny = filters.iter().flat_map(|filter| filter.deny.clone()).collect();
    let offered = catalog.view(Filter { deny, ..Filter::default() }).unwrap();
    let policy = Policy {
        empty: Registry::from_json("[]").unwrap(),
        filters,
        pin: None,
        repairs: repairs.to_vec(),
        observes: false,
        timeout: Time::from_secs(20),
    };
    // The script cannot hold its own hash, so only `=` and `*` answer the proxy's requests.
    let nonce = BuildHasherDefault::<DefaultHasher>::new().hash_one(script);
    let (mut session, mut now) = (Session::new(policy, nonce), Time::ZERO);
    let (mut own_id, mut is_list_known) = (String::from("null"), true);
    for line in script.split(|&byte| byte == b'\n') {
        let Some((mark, rest)) = line.split_first() else { continue };
        let whole = |text: &[u8]| Line::Whole([text, b"\n"].concat());
        let too_long = || Line::TooLong { limit: 1, outline: Outline::of(rest) };
        let answer = |members: &[u8]| {
            whole(&[br#"{"jsonrpc":"2.0","id":"#, own_id.as_bytes(), b",", members, b"}"].concat())
        };
        match mark {
            b'>' => session.client_sent(whole(rest), now),
            b'<' => session.server_sent(whole(rest), now),
            b'}' => session.client_sent(too_long(), now),
            b'{' => session.server_sent(too_long(), now),
            b'=' => {
                let result = format!(r#""result":{{"tools":{tools}}}"#);
                session.server_sent(answer(result.as_bytes()), now);
            }
            b'*' => {
                is_list_known = false;
                session.server_sent(answer(rest), now);
            }
            b'.' => session.client_closed(now),
            _ => {
                now = session.deadline().unwrap_or(now).max(now);
                session.advance(now);
            }
        }
        for action in session.actions() {
            let Action::ToServer(line) = action else { continue };
            let line = String::from_utf8(line).unwrap();
            if line.contains(&format!("{nonce:016x}")) {
                own_id = member(&line, "id").map_or(own_id, String::from);
            }
            // Some servers end a line at a carriage return too.
            for message in line.split(['\r', '\n']).chain([&*line]).filter(|_| is_list_known) {
                assert_checked(message, &offered);
            }
        }
    }
    session.server_died("exited");
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((schema, script)) = toolvet_fuzz::split(data) else { return };
    let Ok(schema) = serde_json::from_str::<&RawValue>(schema) else { return };
    let tools = format!(r#"[{{"name":"t","inputSchema":{schema}}},{{"name":"secret"}}]"#);
    let hiding =
        |provider| vec![Filter { deny: vec!["secret".into()], provider, ..Filter::default() }];
    play(script, &tools, Vec::new(), &[RepairKind::Type]);
    play(script, &tools, hiding(None), &[]);
    play(script, &tools, hiding(Some(Provider::OpenaiStrict)), RepairKind::ALL);
});

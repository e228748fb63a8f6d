//! The tests play both the client and the server of a [`Session`].

mod calls;
mod envelopes;
mod lists;
mod views;

use std::time::Duration;

use serde_json::{Value, json};
use toolvet::{Filter, Registry, RepairKind};

use super::{Action, Line, Policy, Session, Time};

fn tool(name: &str) -> Value {
    let properties = json!({"path": {"type": "string"}, "count": {"type": "integer"}});
    json!({"name": name, "inputSchema": {"type": "object", "properties": properties}})
}

fn call(id: i64, name: &str, arguments: Value) -> String {
    let params = json!({"name": name, "arguments": arguments});
    json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params}).to_string()
}

fn request(id: i64, method: &str, params: Value) -> String {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string()
}

const LIST_CHANGED: &str = r#"{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}"#;

fn policy() -> Policy {
    Policy {
        empty: Registry::from_json("[]").unwrap(),
        filters: Vec::new(),
        pin: None,
        repairs: vec![RepairKind::Type],
        observes: false,
        timeout: Duration::from_secs(20),
    }
}

fn viewing(filter: Value) -> Policy {
    Policy { filters: vec![Filter::from_json(filter.to_string().as_bytes()).unwrap()], ..policy() }
}

struct Wire {
    session: Session,
    now: Time,
    to_server: Vec<String>,
    to_client: Vec<String>,
    events: Vec<Value>,
    notes: Vec<String>,
    is_server_input_closed: bool,
}

impl Wire {
    fn new(policy: Policy) -> Self {
        Self {
            session: Session::new(policy, 7),
            now: Time::ZERO,
            to_server: Vec::new(),
            to_client: Vec::new(),
            events: Vec::new(),
            notes: Vec::new(),
            is_server_input_closed: false,
        }
    }

    /// A session that has read a list of `read`, `write` and `files.delete`.
    fn ready(policy: Policy) -> Self {
        let mut wire = Self::new(policy);
        wire.client(call(0, "read", json!({})));
        wire.list(json!({"tools": [tool("read"), tool("write"), tool("files.delete")]}));
        wire.server(r#"{"jsonrpc":"2.0","id":0,"result":{}}"#);
        (wire.to_server, wire.to_client, wire.events) = Default::default();
        wire
    }

    fn step(&mut self, change: impl FnOnce(&mut Session, Time)) {
        change(&mut self.session, self.now);
        let text =
            |line: Vec<u8>| String::from_utf8_lossy(line.strip_suffix(b"\n").unwrap()).into();
        for action in self.session.actions() {
            match action {
                Action::ToServer(line) => self.to_server.push(text(line)),
                Action::ToClient(line) => self.to_client.push(text(line)),
                Action::CloseServerInput => self.is_server_input_closed = true,
                Action::Report(event) => self.events.push(parsed(&event.to_value().to_json())),
                Action::Note(note) => self.notes.push(note),
            }
        }
    }

    fn client(&mut self, line: impl AsRef<[u8]>) {
        let line = Line::Whole([line.as_ref(), b"\n"].concat());
        self.step(|session, now| session.client_sent(line, now));
    }

    fn server(&mut self, line: impl AsRef<[u8]>) {
        let line = Line::Whole([line.as_ref(), b"\n"].concat());
        self.step(|session, now| session.server_sent(line, now));
    }

    fn wait_for_deadline(&mut self) {
        self.now = self.session.deadline().expect("nothing is due");
        self.step(Session::advance);
    }

    /// Takes out the proxy's own `tools/list`, if the server has been sent one.
    fn asked(&mut self) -> Option<Value> {
        let at = self.to_server.iter().position(|line| line.contains(r#""id":"toolvet-"#))?;
        Some(parsed(&self.to_server.remove(at)))
    }

    /// Answers the proxy's own `tools/list` under this key, and returns its parameters.
    fn respond(&mut self, key: &str, value: Value) -> Value {
        let asked = self.asked().expect("the list was not asked for");
        self.server(json!({"jsonrpc": "2.0", "id": asked["id"], key: value}).to_string());
        asked["params"].clone()
    }

    fn list(&mut self, result: Value) -> Value {
        self.respond("result", result)
    }

    /// Takes out the one line that the client has been sent.
    fn answer(&mut self) -> Value {
        assert_eq!(self.to_client.len(), 1, "{:?}", self.to_client);
        parsed(&self.to_client.remove(0))
    }

    /// Takes out all that the server has been sent.
    fn sent(&mut self) -> Vec<String> {
        std::mem::take(&mut self.to_server)
    }
}

fn parsed(json: &str) -> Value {
    serde_json::from_str(json).unwrap()
}

/// The `code` of the refusal in a response of either kind.
fn refusal_code(response: &Value) -> &Value {
    let in_result = &response["result"]["_meta"]["dev.toolvet/error"]["code"];
    if in_result.is_null() { &response["error"]["data"]["code"] } else { in_result }
}

use toolvet::{Profile, Registry};
use toolvet_gateway::{Gateway, Ledger, Operation, Request, Step};

fn post(body: &[u8]) -> Request<'_> {
    Request { method: "POST", path: b"/v1/actions", query: b"", body }
}

/// The status and the `param` of the answer to a request that must not run.
fn refused(request: &Request<'_>) -> (u16, Option<String>) {
    let folder = tempfile::tempdir().unwrap();
    let catalog = br#"[{"name": "fake.echo", "inputSchema": {"type": "object"}}]"#;
    let registry = Registry::builder().profile(Profile::Actions).load(catalog).unwrap();
    let gateway =
        Gateway::new(registry, Ledger::open(folder.path().join("ledger.db")).ok()).unwrap();
    let Step::Answer(response) = gateway.handle("alice", request) else {
        panic!("{} ran", request.body.escape_ascii());
    };
    let body: serde_json::Value = serde_json::from_str(&response.body).unwrap();
    (response.status, body["error"]["param"].as_str().map(String::from))
}

#[test]
fn a_body_is_split_into_a_decoded_name_and_untouched_arguments() {
    let body = br#" {"args" : {"n": 1e400} , "t\u006fol": "fake.\u0065cho"} "#;
    let call = Operation::Call { name: b"fake.echo".into(), arguments: br#"{"n": 1e400}"# };
    assert_eq!(post(body).parse(Profile::Actions), Ok(call));
}

#[test]
fn a_body_is_read_as_strictly_as_arguments() {
    let deep = format!(
        r#"{{"tool": "fake.echo", "args": {}{}}}"#,
        "[".repeat(1 << 20),
        "]".repeat(1 << 20)
    );
    let cases: &[(&[u8], Option<&str>)] = &[
        (br#"{"tool": "fake.echo", "tool": "fake.echo"}"#, Some("tool")),
        (br#"{"tool": "x.y", "t\u006fol": "fake.echo"}"#, Some("tool")),
        (br#"{"tool": "fake.echo", "args": {}, "args": {}}"#, Some("args")),
        (br#"{"tool": null}"#, Some("tool")),
        (br#"{"tool": ["fake.echo"]}"#, Some("tool")),
        (br#"{"tool": "fake.echo", "Args": {}}"#, Some("Args")),
        (br#"{"name": "fake.echo"}"#, Some("name")),
        (br#"{"tool": "fake.echo", "args": []}"#, Some("args")),
        (br#"{"tool": "fake.echo", "args": {"a": "\ud800"}}"#, Some("args")),
        (br#"{"tool": "fake.echo", "args": {"a": [1e400]}}"#, Some("args.a.0")),
        (deep.as_bytes(), Some("args")),
        (br#"{"tool": "fake.echo", "args": {"a": NaN}}"#, None),
        (b"{\"tool\": \"fake.echo\", \"args\": {\"a\": \"\xff\"}}", None),
        (b"{\"tool\": \"fake.\necho\"}", None),
        (b"\xef\xbb\xbf{\"tool\": \"fake.echo\"}", None),
        (br#"["fake.echo", {}]"#, None),
        (br#"{"tool": "fake.echo",}"#, None),
        (br#"{"tool": "fake.echo"} {"tool": "fake.echo"}"#, None),
    ];
    for (number, (body, param)) in cases.iter().enumerate() {
        assert_eq!(refused(&post(body)), (400, param.map(String::from)), "case {number}");
    }
}

#[test]
fn a_query_is_read_strictly() {
    for (query, param) in [
        ("limit=0", "limit"),
        ("limit=101", "limit"),
        ("limit=x", "limit"),
        ("limit=1&limit=1", "limit"),
        ("status=done", "status"),
        ("caller=bob", "caller"),
    ] {
        let request = Request { method: "GET", query: query.as_bytes(), ..post(b"") };
        assert_eq!(refused(&request), (400, Some(param.into())), "{query}");
    }
}

#[test]
fn each_profile_has_only_its_own_routes() {
    for (profile, method, path, code) in [
        (Profile::Platform, "POST", "/v1/actions", "not_found"),
        (Profile::Platform, "DELETE", "/api/platform/v1/tools", "method_not_allowed"),
        (Profile::Actions, "GET", "/api/platform/v1/tools", "not_found"),
        (Profile::Actions, "GET", "/v1/actions/a/b", "not_found"),
        (Profile::Actions, "DELETE", "/v1/actions/act_1", "method_not_allowed"),
        (Profile::Actions, "PUT", "/v1/actions", "method_not_allowed"),
    ] {
        let request = Request { method, path: path.as_bytes(), ..post(b"") };
        assert_eq!(request.parse(profile).unwrap_err().code(), code, "{method} {path}");
    }
}

//! What a request asks for. Nothing here reads a clock, a file or a registry.

use std::borrow::Cow;

use percent_encoding::percent_decode;
use serde::Deserialize;
use serde_json::value::RawValue;
use toolvet::json::{Limits, Value};
use toolvet::{Call, Profile, Refusal, escaped};

use crate::client::HttpCall;
use crate::ledger::Query;
use crate::response::Problem;

const DEFAULT_PAGE: u32 = 20;
const LONGEST_PAGE: u32 = 100;
const BODY_HINT: &str = r#"Send {"tool": "connector.tool", "args": {...}}, with each key once."#;

/// An HTTP request, as it came over the wire.
#[derive(Debug, Clone, Copy)]
pub struct Request<'a> {
    /// The method, in upper case.
    pub method: &'a str,
    /// The path, still percent-encoded.
    pub path: &'a [u8],
    /// The query string, without the `?`.
    pub query: &'a [u8],
    /// The whole body.
    pub body: &'a [u8],
}

/// What a well-formed request asks for.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operation<'a> {
    /// The tools that the caller is offered.
    ListTools,
    /// A call. Faults inside the name and the arguments are left for the registry to find.
    Call {
        /// The name, decoded.
        name: Cow<'a, [u8]>,
        /// JSON text.
        arguments: &'a [u8],
    },
    /// A page of the caller's actions.
    ListActions(Query),
    /// The caller's action of this id.
    GetAction(Cow<'a, str>),
}

impl<'a> Request<'a> {
    /// Routes the request, and reads its body and query strictly.
    ///
    /// ```
    /// # use toolvet_gateway::Request;
    /// let body = br#"{"tool": "fake.echo", "tool": "bank.pay"}"#;
    /// let request = Request { method: "POST", path: b"/v1/actions", query: b"", body };
    /// assert_eq!(request.parse(toolvet::Profile::Actions).unwrap_err().code(), "validation_failed");
    /// ```
    pub fn parse(&self, profile: Profile) -> Result<Operation<'a>, Problem> {
        let is_actions = profile == Profile::Actions;
        let root = if is_actions { HttpCall::ACTIONS } else { HttpCall::TOOLS };
        let item = match self.path.strip_prefix(root.as_bytes()) {
            Some([]) => None,
            // Under `platform` the rest of the path is a tool's name, even if it has a slash.
            Some([b'/', item @ ..]) if !(is_actions && item.contains(&b'/')) => {
                Some(percent_decode(item))
            }
            _ => return Err(Problem::no_route(root)),
        };
        match (is_actions, item, self.method) {
            (false, None, "GET" | "HEAD") => Ok(Operation::ListTools),
            (false, Some(name), "POST") => {
                Ok(Operation::Call { name: name.into(), arguments: self.body })
            }
            (false, Some(_), _) => Err(Problem::wrong_method("POST")),
            (true, None, "POST") => call(self.body),
            (true, None, "GET" | "HEAD") => page(self.query).map(Operation::ListActions),
            (true, None, _) => Err(Problem::wrong_method("GET, HEAD, POST")),
            (true, Some(id), "GET" | "HEAD") => Ok(Operation::GetAction(id.decode_utf8_lossy())),
            _ => Err(Problem::wrong_method("GET, HEAD")),
        }
    }
}

/// The body of `POST /v1/actions`. An unknown key is refused: if a caller wrote `arguments` for
/// `args`, the tool would otherwise run with no arguments.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Body<'a> {
    #[serde(borrow)]
    tool: &'a RawValue,
    #[serde(borrow, default = "no_arguments")]
    args: &'a RawValue,
}

fn no_arguments<'a>() -> &'a RawValue {
    serde_json::from_str("{}").expect("it is JSON")
}

fn call(body: &[u8]) -> Result<Operation<'_>, Problem> {
    let well_formed = || {
        // serde would read an array as the fields in order.
        body.trim_ascii_start().starts_with(b"{").then_some(())?;
        let Body { tool, args } = serde_json::from_slice(body).ok()?;
        let name = serde_json::from_str::<String>(tool.get()).ok()?.into_bytes().into();
        Some(Operation::Call { name, arguments: args.get().as_bytes() })
    };
    // A name that is not UTF-8 goes to the registry, which refuses it with the right message.
    let undecodable = || {
        let name = Call::from_json(body).ok()?.name(".").into_owned();
        str::from_utf8(&name)
            .is_err()
            .then(|| Operation::Call { name: name.into(), arguments: b"" })
    };
    well_formed().or_else(undecodable).ok_or_else(|| fault_in(body))
}

fn fault_in(body: &[u8]) -> Problem {
    let body = match Value::parse(body, Limits { max_bytes: usize::MAX, ..Limits::default() }) {
        Ok(body @ Value::Object(_)) => body,
        Ok(_) => return Problem::invalid(None, "The body must be a JSON object.", BODY_HINT),
        Err(error) => {
            let message = error.message_about("The body");
            let refusal = Refusal::from(error);
            let param = refusal.issues().first().and_then(|issue| issue.path.strip_prefix('/'));
            let param =
                param.map(|path| path.replace('/', ".").replace("~1", "/").replace("~0", "~"));
            return Problem::invalid(param, message, format!("{} {BODY_HINT}", refusal.hint()));
        }
    };
    match body.members().iter().find(|(key, _)| key != "tool" && key != "args") {
        Some((key, _)) => {
            let message = format!("The body has the unknown key `{}`.", escaped(key));
            Problem::invalid(Some(escaped(key)), message, BODY_HINT)
        }
        None => {
            let message = "The body must have the tool's name, as a string, under `tool`.";
            Problem::invalid(Some("tool".into()), message, BODY_HINT)
        }
    }
}

fn page(query: &[u8]) -> Result<Query, Problem> {
    let mut page = Query { newest_first: true, ..Query::default() };
    for (key, value) in form_urlencoded::parse(query) {
        let invalid = |fault: &str| {
            let message = format!("The parameter `{}` {fault}.", escaped(&key));
            let hint =
                "The parameters are limit, starting_after, tool and status, each at most once.";
            Problem::invalid(Some(escaped(&key)), message, hint)
        };
        let is_repeated = match &*key {
            "limit" => {
                let limit = value.parse().ok().filter(|limit| (1..=LONGEST_PAGE).contains(limit));
                let unfit = || invalid(&format!("must be an integer from 1 to {LONGEST_PAGE}"));
                page.limit.replace(limit.ok_or_else(unfit)?).is_some()
            }
            "status" => {
                let unfit = |_| invalid("must be denied, unfinished, executed or failed");
                page.status.replace(value.parse().map_err(unfit)?).is_some()
            }
            "starting_after" => page.starting_after.replace(value.into()).is_some(),
            "tool" => page.tool.replace(value.into()).is_some(),
            _ => return Err(invalid("is unknown")),
        };
        if is_repeated {
            return Err(invalid("is repeated"));
        }
    }
    page.limit.get_or_insert(DEFAULT_PAGE);
    Ok(page)
}

//! Decides what becomes of one `tools/call`.

use toolvet::json::{Limits, Value};
use toolvet::{Code, Format, Reason, Refusal, Registry, RepairKind, Repaired, Vetted};

use super::Event;
use super::client::CallRequest;
use super::json::{self, Object};
use super::listing::ListError;
use super::message;
use super::offer::Policy;

/// The codes that MCP defines for a request's envelope, such as -32022 for an unknown revision.
const ENVELOPE_ERRORS: std::ops::RangeInclusive<i64> = -32099..=-32020;

pub(super) enum Decision {
    /// The server gets the line as it came.
    Forward,
    /// The server gets this request in its place.
    Rewrite(String),
    /// The client gets this response.
    Answer(String),
}

/// `text` is the whole request.
pub(super) fn decide(
    policy: &Policy,
    view: &Registry,
    request: &CallRequest,
    text: &str,
) -> (Decision, Event) {
    // An observer repairs nothing, and a call cannot run under a wrong name.
    let is_made = |kind: &RepairKind| !policy.observes || *kind != RepairKind::Name;
    let repairs: Vec<_> = policy.repairs.iter().copied().filter(is_made).collect();
    match view.vet(Format::Mcp, text, &repairs) {
        Ok(Vetted::Run(call)) => {
            let decision = match call.changes.is_empty() {
                true if !policy.translates() => Decision::Forward,
                false if policy.observes => as_it_came(view, request, text),
                _ => as_vetted(&call, request, text),
            };
            (decision, Event::Passed { tool: call.name().into(), changes: call.changes })
        }
        // A malformed request is never let through, since it could name another tool.
        Ok(Vetted::Refuse { refusal, .. })
            if policy.observes && refusal.kind() != Code::InvalidRequest =>
        {
            with_event(as_it_came(view, request, text), refusal)
        }
        Ok(Vetted::Refuse { refusal, .. }) | Err(refusal) => {
            with_event(refuse(request, &refusal), refusal)
        }
    }
}

pub(super) fn decide_without_list(
    policy: &Policy,
    error: &ListError,
    request: &CallRequest,
) -> (Decision, Event) {
    // The core's form of the name is cut where arguments are stuck to it.
    let miss = policy.empty.resolve(&request.name).err().map(|miss| miss.explain());
    let message =
        "The server's list of tools could not be read or used, so the call cannot be checked.";
    let refusal = Refusal::new(Code::ToolUnavailable, Reason::NotCatalog, message)
        .with_tool(miss.as_ref().and_then(Refusal::tool).map(String::from))
        .with_hint("Nothing was run. No change to the call will help.");
    // The list was asked for in this call's envelope, and the client may know how to mend that.
    let envelope_error = error.from_server.as_deref().filter(|error| {
        let code = Object::parse(error).and_then(|error| error.get("code")?.parse().ok());
        code.is_some_and(|code| ENVELOPE_ERRORS.contains(&code))
    });
    let decision = match envelope_error {
        _ if policy.observes && !policy.has_view() => Decision::Forward,
        Some(error) => Decision::Answer(message::failure(&request.id, error)),
        None => refuse(request, &refusal),
    };
    with_event(decision, refusal)
}

/// Adds the event of a faulty call, which says whether the decision lets the call run.
fn with_event(decision: Decision, refusal: Refusal) -> (Decision, Event) {
    match decision {
        Decision::Answer(_) => (decision, Event::Refused(refusal)),
        Decision::Forward | Decision::Rewrite(_) => (decision, Event::WouldRefuse(refusal)),
    }
}

/// Lets a call run unchecked and unrepaired, if its tool is one that the client is offered.
fn as_it_came(view: &Registry, request: &CallRequest, text: &str) -> Decision {
    match view.resolve(&request.name).map_err(|miss| miss.explain()) {
        Ok(tool) => rewrite(request, text, tool.name(), None),
        Err(refusal) if refusal.kind() == Code::ToolUnavailable => Decision::Forward,
        Err(refusal) => refuse(request, &refusal),
    }
}

fn as_vetted(call: &Repaired<'_, '_>, request: &CallRequest, text: &str) -> Decision {
    let params = Object::parse(text).unwrap_or_default().object("params");
    let sent = params.given("arguments").unwrap_or("{}");
    let is_same = json::canonical(sent) == call.arguments.canonical();
    rewrite(request, text, call.tool.name(), (!is_same).then_some(&call.arguments))
}

/// The request with this name and any new arguments. All else in it stays as it was written.
fn rewrite(
    request: &CallRequest,
    text: &str,
    name: &str,
    arguments: Option<&Value<'_>>,
) -> Decision {
    if name == request.name && arguments.is_none() {
        return Decision::Forward;
    }
    let (name, arguments) = (Value::from(name).to_json(), arguments.map(Value::to_json));
    let mut message = Object::parse(text).unwrap_or_default();
    let mut params = message.object("params");
    params.set("name", &name);
    arguments.iter().for_each(|arguments| params.set("arguments", arguments));
    let params = params.to_json();
    message.set("params", &params);
    Decision::Rewrite(message.to_json())
}

fn refuse(request: &CallRequest, refusal: &Refusal) -> Decision {
    Decision::Answer(if request.is_task {
        // A client that has asked for a task cannot read a tool's result.
        message::failure(&request.id, &message::refusal_error(message::INVALID_PARAMS, refusal))
    } else {
        let id = Value::parse(request.id.as_bytes(), Limits::NONE).unwrap_or_default();
        refusal.render(Format::Mcp, id).to_json()
    })
}

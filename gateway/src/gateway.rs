//! From a request to its response: decide, record, and only then let anything run.

use toolvet::json::Value;
use toolvet::{Code, Format, Profile, Refusal, Registry, Tool};

use crate::ledger::{self, Action, Attempt, Ledger, Query};
use crate::request::{Operation, Request};
use crate::response::{Problem, Responder, Response};

/// Room for what an `actions` body holds besides the arguments: two keys, and a fully escaped name.
const ENVELOPE_BYTES: usize = 4096;

/// The API of a registry's profile. A gateway is cheap to create, so create one for each caller's view.
#[derive(Debug, Clone)]
pub struct Gateway {
    registry: Registry,
    ledger: Option<Ledger>,
}

/// What the host is to do next.
#[derive(Debug)]
pub enum Step<'a> {
    /// Send this response.
    Answer(Response),
    /// Run the tool, tell the permit how that ended, and send what it returns.
    Run {
        /// The tool to run.
        tool: Tool,
        /// The arguments that were checked.
        arguments: Value<'a>,
        /// Records the outcome. If it is dropped, the action stays unfinished.
        permit: Box<Permit>,
    },
}

impl Gateway {
    /// Profile `actions` needs a ledger. Profile `platform` records its calls if it is given one.
    pub fn new(registry: Registry, ledger: Option<Ledger>) -> Result<Self, Refusal> {
        let fault = match (registry.profile(), &ledger) {
            (Profile::Mcp, _) => r#"Load the registry with `profile` "platform" or "actions"."#,
            (Profile::Actions, None) => {
                r#"Profile "actions" records its calls, and needs a ledger."#
            }
            (_, Some(ledger)) if ledger.is_read_only() => "The ledger is open only for reading.",
            _ => return Ok(Self { registry, ledger }),
        };
        Err(Refusal::bad_option(fault))
    }

    /// The largest body that the host needs to read. It answers a larger one with
    /// [`too_large`](Self::too_large).
    pub fn max_body_bytes(&self) -> usize {
        self.registry.limits().max_bytes.saturating_add(ENVELOPE_BYTES)
    }

    /// The answer to a body over [`max_body_bytes`](Self::max_body_bytes).
    pub fn too_large(&self) -> Response {
        Responder::new(&self.registry).problem(Problem::too_large(self.max_body_bytes()), None)
    }

    /// The answer to a request whose body the host has stopped waiting for.
    pub fn timed_out(&self) -> Response {
        Responder::new(&self.registry).problem(Problem::timed_out(), None)
    }

    /// The answer to a request whose caller the host does not know.
    pub fn unauthorized(&self) -> Response {
        Responder::new(&self.registry).problem(Problem::unauthorized(), None)
    }

    /// Handles a request from a caller that the host has identified. With a ledger, it blocks until
    /// the record is durable. `HEAD` is answered like `GET`, and the host leaves out the body.
    pub fn handle<'a>(&self, caller: &str, request: &Request<'a>) -> Step<'a> {
        if caller.is_empty() {
            return Step::Answer(self.unauthorized());
        }
        if request.body.len() > self.max_body_bytes() {
            return Step::Answer(self.too_large());
        }
        let responder = Responder::new(&self.registry);
        let response =
            match (request.parse(self.registry.profile()), &self.ledger) {
                (Ok(Operation::Call { name, arguments }), _) => {
                    return self.call(responder, caller, &name, arguments);
                }
                (Ok(Operation::ListTools), _) => Ok(responder
                    .ok(&Value::object([("tools", self.registry.list_tools(Format::Http))]))),
                (Ok(Operation::ListActions(query)), Some(ledger)) => {
                    page(&responder, ledger, caller, query)
                }
                (Ok(Operation::GetAction(id)), Some(ledger)) => own_action(ledger, caller, &id)
                    .map(|action| match action {
                        Some(action) => responder.ok(&action.to_callers_value()),
                        None => responder.problem(Problem::no_action(), None),
                    }),
                (Ok(_), None) => unreachable!("`new` gives profile `actions` a ledger"),
                (Err(problem), _) => Ok(responder.problem(problem, None)),
            };
        Step::Answer(response.unwrap_or_else(|fault| responder.ledger_failed(fault)))
    }

    fn call<'a>(
        &self,
        responder: Responder,
        caller: &str,
        name: &[u8],
        arguments: &'a [u8],
    ) -> Step<'a> {
        let request_id = &responder.request_id;
        let call = match self.registry.parse(name, arguments) {
            Ok(call) => call,
            Err(refusal) => {
                let is_probe =
                    matches!(refusal.kind(), Code::UnknownTool | Code::WorldToolsUnavailable);
                let recorded = self.ledger.as_ref().zip(refusal.tool()).filter(|_| is_probe);
                let action = recorded.map(|(ledger, tool)| {
                    ledger.deny(&Attempt { caller, tool, request_id, arguments }, &refusal)
                });
                return Step::Answer(match action.transpose() {
                    Ok(action) => responder.refusal(&refusal, action.as_ref()),
                    Err(fault) => responder.ledger_failed(fault),
                });
            }
        };
        let attempt = Attempt { caller, tool: call.tool.name(), request_id, arguments };
        let recorded = self.ledger.clone().map(|ledger| Ok((ledger.allow(&attempt)?, ledger)));
        match recorded.transpose() {
            Ok(recorded) => Step::Run {
                tool: call.tool.clone(),
                arguments: call.arguments,
                permit: Box::new(Permit { responder, recorded }),
            },
            Err(fault) => Step::Answer(responder.ledger_failed(fault)),
        }
    }
}

/// The action of this id, if it is the caller's. Another caller's action looks like a missing one.
fn own_action(ledger: &Ledger, caller: &str, id: &str) -> Result<Option<Action>, ledger::Error> {
    Ok(ledger.action(id)?.filter(|action| action.caller == caller))
}

fn page(
    responder: &Responder,
    ledger: &Ledger,
    caller: &str,
    mut query: Query,
) -> Result<Response, ledger::Error> {
    if let Some(id) = &query.starting_after
        && own_action(ledger, caller, id)?.is_none()
    {
        let message = "The parameter `starting_after` is not the id of an action of yours.";
        let hint = "Send the id of the last action of the page before.";
        let problem = Problem::invalid(Some("starting_after".into()), message, hint);
        return Ok(responder.problem(problem, None));
    }
    let size = query.limit.unwrap_or_default();
    (query.caller, query.limit) = (Some(caller.into()), Some(size + 1));
    let actions = ledger.actions(&query)?;
    Ok(responder.ok(&Value::object([
        ("object", "list".into()),
        ("data", actions.iter().take(size as usize).map(Action::to_callers_value).collect()),
        ("has_more", (actions.len() > size as usize).into()),
    ])))
}

/// Permission to run one tool call, which the ledger has recorded. Finishing it records the outcome.
///
/// If the outcome cannot be recorded, the caller still gets it, with the action unfinished: a
/// 503 would invite it to run the tool twice.
#[derive(Debug)]
pub struct Permit {
    responder: Responder,
    recorded: Option<(Action, Ledger)>,
}

impl Permit {
    /// The request id that the caller will see, for the host's log.
    pub fn request_id(&self) -> &str {
        &self.responder.request_id
    }

    /// Seals the action as executed, and answers with `result`.
    pub fn executed(mut self, result: Value<'_>) -> Response {
        let fault = self.seal(true);
        Response { fault, ..self.responder.result(result, self.action()) }
    }

    /// Seals the action as failed, and answers with a 500 that says nothing of the cause.
    pub fn failed(mut self) -> Response {
        let fault = self.seal(false);
        Response { fault, ..self.responder.problem(Problem::tool_failed(), self.action()) }
    }

    fn seal(&mut self, is_executed: bool) -> Option<ledger::Error> {
        let (action, ledger) = self.recorded.as_mut()?;
        ledger.seal(action, is_executed).err()
    }

    fn action(&self) -> Option<&Action> {
        self.recorded.as_ref().map(|(action, _)| action)
    }
}

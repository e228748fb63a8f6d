//! Responses, and the errors that are about the request or the server, not about a tool call.

use std::borrow::Cow;

use toolvet::json::Value;
use toolvet::{Envelope, Profile, Refusal, Registry};

use crate::ids::new_id;
use crate::ledger;

/// What to send back.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Response {
    /// The HTTP status.
    pub status: u16,
    /// Every header except `content-length`, with names in lower case.
    pub headers: Vec<(&'static str, String)>,
    /// JSON text.
    pub body: String,
    /// What went wrong with the ledger. It is for the host's log, and never for the caller.
    pub fault: Option<ledger::Error>,
}

/// An error in the request or the server, as opposed to the registry's refusal of a call.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problem {
    status: u16,
    code: &'static str,
    message: Cow<'static, str>,
    hint: Cow<'static, str>,
    param: Option<String>,
    allowed_methods: Option<&'static str>,
}

impl Problem {
    /// The code that clients branch on.
    pub fn code(&self) -> &'static str {
        self.code
    }

    fn new(
        status: u16,
        code: &'static str,
        message: impl Into<Cow<'static, str>>,
        hint: impl Into<Cow<'static, str>>,
    ) -> Self {
        let (message, hint) = (message.into(), hint.into());
        Self { status, code, message, hint, param: None, allowed_methods: None }
    }

    pub(crate) fn invalid(
        param: Option<String>,
        message: impl Into<Cow<'static, str>>,
        hint: impl Into<Cow<'static, str>>,
    ) -> Self {
        Self { param, ..Self::new(400, "validation_failed", message, hint) }
    }

    pub(crate) fn unauthorized() -> Self {
        let message = "The request has no valid credentials.";
        Self::new(401, "unauthorized", message, "Send the key that you were given for this API.")
    }

    pub(crate) fn no_route(root: &str) -> Self {
        Self::new(404, "not_found", "There is no such route.", format!("This API is at {root}."))
    }

    pub(crate) fn no_action() -> Self {
        let hint = "GET /v1/actions lists your actions.";
        Self::new(404, "not_found", "You have no action of this id.", hint)
    }

    pub(crate) fn wrong_method(allowed: &'static str) -> Self {
        let (message, hint) =
            ("The route does not take this method.", format!("It takes {allowed}."));
        Self {
            allowed_methods: Some(allowed),
            ..Self::new(405, "method_not_allowed", message, hint)
        }
    }

    pub(crate) fn timed_out() -> Self {
        let hint = "Nothing was run. Send the request again.";
        Self::new(408, "request_timeout", "The body did not arrive in time.", hint)
    }

    pub(crate) fn too_large(limit: usize) -> Self {
        let message = format!("The body is over the limit of {limit} bytes.");
        Self::new(413, "body_too_large", message, "Send less at a time.")
    }

    pub(crate) fn tool_failed() -> Self {
        let hint = "It may have done part of its work, so check before you call it again.";
        Self::new(500, "tool_failed", "The tool failed.", hint)
    }

    fn no_ledger() -> Self {
        let hint = "Nothing was run. Try again later.";
        Self::new(503, "ledger_unavailable", "The ledger is unavailable.", hint)
    }
}

/// Makes the response to one request.
#[derive(Debug)]
pub(crate) struct Responder {
    registry: Registry,
    pub(crate) request_id: String,
}

impl Responder {
    pub(crate) fn new(registry: &Registry) -> Self {
        Self { registry: registry.clone(), request_id: new_id("req") }
    }

    /// The answer to a call that ran. Only profile `actions` shows the action.
    pub(crate) fn result(&self, result: Value<'_>, action: Option<&ledger::Action>) -> Response {
        self.ok(&Value::object(self.shown(action).into_iter().chain([("result", result)])))
    }

    pub(crate) fn ok(&self, body: &Value<'_>) -> Response {
        self.response(200, body)
    }

    pub(crate) fn refusal(&self, refusal: &Refusal, action: Option<&ledger::Action>) -> Response {
        let mut rendered = refusal.render(Envelope::Http, self.request_id.as_str().into());
        let error = rendered.remove("body").and_then(|mut body| body.remove("error"));
        self.error(refusal.status(), error.unwrap_or_default(), action)
    }

    pub(crate) fn problem(&self, problem: Problem, action: Option<&ledger::Action>) -> Response {
        let Problem { status, code, message, hint, param, allowed_methods } = problem;
        let mut error = vec![("code", code.into()), ("message", Value::String(message))];
        if self.registry.profile() == Profile::Actions {
            let kind = match status {
                401 => "authentication_error",
                500.. => "api_error",
                _ => "invalid_request_error",
            };
            error.insert(0, ("type", kind.into()));
            error.push(("param", param.into()));
            error.push(("request_id", self.request_id.as_str().into()));
            error.push(("doc_url", self.registry.doc_url(code).into()));
        }
        error.push(("hint", Value::String(hint)));
        error.extend(["suggestions", "issues"].map(|key| (key, Value::Array(Vec::new()))));
        let mut response = self.error(status, Value::object(error), action);
        response.headers.extend(allowed_methods.map(|methods| ("allow", methods.into())));
        response.headers.extend((status == 401).then(|| ("www-authenticate", "Bearer".into())));
        response.headers.extend((status == 408).then(|| ("connection", "close".into())));
        response
    }

    pub(crate) fn ledger_failed(&self, fault: ledger::Error) -> Response {
        Response { fault: Some(fault), ..self.problem(Problem::no_ledger(), None) }
    }

    fn shown<'a>(&self, action: Option<&'a ledger::Action>) -> Option<(&'a str, Value<'a>)> {
        let action = action.filter(|_| self.registry.profile() == Profile::Actions)?;
        Some(("action", action.to_callers_value()))
    }

    fn error<'a>(
        &self,
        status: u16,
        mut error: Value<'a>,
        action: Option<&'a ledger::Action>,
    ) -> Response {
        if let Some((key, action)) = self.shown(action) {
            error.set(key, action);
        }
        self.response(status, &Value::object([("error", error)]))
    }

    fn response(&self, status: u16, body: &Value<'_>) -> Response {
        let headers = vec![
            ("content-type", "application/json".into()),
            // Each caller has its own tools and actions at the same addresses.
            ("cache-control", "no-store".into()),
            ("x-content-type-options", "nosniff".into()),
            ("x-request-id", self.request_id.clone()),
        ];
        Response { status, headers, body: body.to_json(), fault: None }
    }
}

//! The one error type, and every message that is not about a schema keyword.

mod codes;
mod lazy;
mod profile;
mod subject;

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

pub use self::codes::{Code, Reason};
use self::lazy::LazyFields;
pub use self::profile::Profile;
pub(crate) use self::subject::{Reporting, Subject};
use crate::check::Issue;
use crate::json::{self, write_string};
use crate::text::{escaped_up_to, quoted};

/// Why a call may not run, and what to change. It never shows an argument's value.
///
/// Its `Display` is all that a model needs: the message, each issue, and the hint.
#[derive(Clone, PartialEq, Eq)]
pub struct Refusal(LazyFields);

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Fields {
    kind: Code,
    reason: Reason,
    profile: Profile,
    docs_url: Option<Box<str>>,
    tool: Option<String>,
    message: String,
    hint: Cow<'static, str>,
    suggestions: Vec<String>,
    issues: Vec<Issue>,
}

impl Refusal {
    /// A refusal of the host's own, to [`render`](Self::render) like any other.
    pub fn new(kind: Code, reason: Reason, message: impl Into<String>) -> Self {
        Subject::anonymous().refusal(kind, reason, message.into(), "")
    }

    /// An `invalid_option` error.
    pub fn bad_option(message: impl Into<String>) -> Self {
        Self::new(Code::InvalidOption, Reason::BadOption, message)
    }

    /// An `invalid_catalog` error, for a catalog that cannot be read at all.
    #[doc(hidden)]
    pub fn bad_catalog(reason: Reason, message: impl Into<String>) -> Self {
        Self::new(Code::InvalidCatalog, reason, message)
    }

    /// The same refusal, about this tool.
    pub fn with_tool(mut self, tool: Option<String>) -> Self {
        self.0.tool = tool;
        self
    }

    /// The same refusal, with this advice.
    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.0.hint = hint.into().into();
        self
    }

    pub(crate) fn with_suggestions(mut self, suggestions: Vec<String>) -> Self {
        self.0.suggestions = suggestions;
        self
    }

    /// The same refusal, with these issues.
    pub fn with_issues(mut self, issues: Vec<Issue>) -> Self {
        self.0.issues = issues;
        self
    }

    pub(crate) fn profile(&self) -> Profile {
        self.0.profile
    }

    pub(crate) fn docs_url(&self) -> Option<&str> {
        self.0.docs_url.as_deref()
    }

    /// The code, to match on whatever the profile.
    pub fn kind(&self) -> Code {
        match &self.0 {
            LazyFields::Ready(fields) => fields.kind,
            LazyFields::Deferred(_) => Code::InvalidArguments,
        }
    }

    /// The code as the registry's profile spells it.
    pub fn code(&self) -> &'static str {
        self.0.profile.spelling_of(self.0.kind)
    }

    /// The finer cause, which is the same in every profile.
    pub fn reason(&self) -> Reason {
        self.0.reason
    }

    /// The HTTP status.
    pub fn status(&self) -> u16 {
        self.kind().status()
    }

    /// Always false: the same call gets the same answer.
    pub fn retryable(&self) -> bool {
        false
    }

    /// The name that was sent, unless it was no name at all.
    pub fn tool(&self) -> Option<&str> {
        self.0.tool.as_deref()
    }

    /// What is wrong, in a sentence.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// What to do about it.
    pub fn hint(&self) -> &str {
        &self.0.hint
    }

    /// Up to three tools that may have been meant, the likeliest first.
    pub fn suggestions(&self) -> &[String] {
        &self.0.suggestions
    }

    /// Up to 20 things that are wrong, sorted by path.
    pub fn issues(&self) -> &[Issue] {
        &self.0.issues
    }

    /// The refusal as compact JSON, the same bytes from every language.
    pub fn to_json(&self) -> String {
        let mut out = String::with_capacity(384 + 256 * self.issues().len());
        out.extend([
            r#"{"code":""#,
            self.code(),
            r#"","reason":""#,
            self.reason().as_str(),
            r#"","status":"#,
        ]);
        out.extend([itoa::Buffer::new().format(self.status()), r#","retryable":false,"tool":"#]);
        match self.tool() {
            Some(tool) => write_string(&mut out, tool),
            None => out.push_str("null"),
        }
        out.push_str(r#","message":"#);
        write_string(&mut out, self.message());
        out.push_str(r#","hint":"#);
        write_string(&mut out, self.hint());
        write_suggestions(&mut out, self.suggestions());
        out.push_str(r#","issues":["#);
        for (index, issue) in self.issues().iter().enumerate() {
            out.push_str(if index == 0 { r#"{"path":"# } else { r#",{"path":"# });
            write_string(&mut out, &issue.path);
            out.extend([r#","keyword":""#, &issue.keyword, r#"","message":"#]);
            write_string(&mut out, &issue.message);
            write_suggestions(&mut out, &issue.suggestions);
            out.push('}');
        }
        out.push_str("]}");
        out
    }

    /// Text from which [`from_snapshot`](Self::from_snapshot) makes the same refusal, profile and
    /// all, in another process.
    #[doc(hidden)]
    pub fn snapshot(&self) -> String {
        serde_json::to_string(&*self.0).expect("a refusal is plain data")
    }

    /// The refusal that [`snapshot`](Self::snapshot) was called on.
    #[doc(hidden)]
    pub fn from_snapshot(snapshot: &[u8]) -> Option<Self> {
        serde_json::from_slice::<Box<Fields>>(snapshot).ok().map(|fields| Self(fields.into()))
    }

    /// The refusal that [`to_json`](Self::to_json) was called on. The JSON names no profile, so this
    /// has the first that spells its code so.
    pub fn from_json(json: &[u8]) -> Option<Self> {
        let mut fields: serde_json::Map<_, _> = serde_json::from_slice(json).ok()?;
        let (code, status) = (fields.get("code")?, fields.get("status")?);
        let is_name = matches!(fields.get("reason")?.as_str()?, "empty" | "too_long" | "not_utf8");
        // Profile `actions` spells these two alike.
        let namesake = if is_name { Code::InvalidArguments } else { Code::InvalidName };
        let (kind, profile) = Profile::ALL
            .iter()
            .flat_map(|&profile| Code::ALL.iter().map(move |&kind| (kind, profile)))
            .filter(|&(kind, _)| kind != namesake)
            .find(|&(kind, profile)| {
                code == profile.spelling_of(kind) && status == kind.status()
            })?;
        fields.insert("kind".into(), kind.as_str().into());
        fields.insert("profile".into(), profile.as_str().into());
        serde_json::from_value::<Box<Fields>>(fields.into()).ok().map(|fields| Self(fields.into()))
    }

    /// The fields of [`to_json`](Self::to_json) as a value.
    pub fn to_value(&self) -> crate::json::Value<'static> {
        let json = self.to_json();
        let value = crate::json::Value::parse(json.as_bytes(), crate::json::Limits::NONE);
        value.expect("`to_json` writes JSON").into_owned()
    }
}

impl From<json::Error> for Refusal {
    fn from(error: json::Error) -> Self {
        Subject::anonymous().unreadable(&error)
    }
}

/// The one of `choices` that has this name, or an error that lists them. `what` they are is a noun.
pub(crate) fn choose<T>(
    what: &str,
    name: &str,
    choices: impl Iterator<Item = (&'static str, T)> + Clone,
) -> Result<T, Refusal> {
    let found = choices.clone().find(|(known, _)| *known == name);
    found.map(|(_, choice)| choice).ok_or_else(|| {
        let names: Vec<_> = choices.map(|(name, _)| name).collect();
        Refusal::bad_option(format!(
            "{} is not a {what}. Use one of: {}.",
            quoted(name),
            names.join(", ")
        ))
    })
}

fn write_suggestions(out: &mut String, suggestions: &[String]) {
    out.push_str(r#","suggestions":["#);
    for (index, suggestion) in suggestions.iter().enumerate() {
        out.push_str(if index == 0 { "" } else { "," });
        write_string(out, suggestion);
    }
    out.push(']');
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.message())?;
        for issue in self.issues() {
            let place = if issue.path.is_empty() { "(top level)" } else { &issue.path };
            write!(out, "\n- {}: {}", escaped_up_to(place, 400), issue.message)?;
        }
        match (self.hint(), self.issues()) {
            ("", _) => Ok(()),
            (hint, []) => write!(out, " {hint}"),
            (hint, _) => write!(out, "\n{hint}"),
        }
    }
}

/// In words too, since this is what `?` in `main` and `unwrap` show.
impl fmt::Debug for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} ({}): {self}", self.code(), self.reason())
    }
}

impl std::error::Error for Refusal {}

impl Serialize for Refusal {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_value().serialize(serializer)
    }
}

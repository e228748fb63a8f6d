//! A tool call as a client of one of the HTTP APIs sends it.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::json::{Limits, Scanner, Source, Value, read};
use crate::names::MAX_NAME_BYTES;
use crate::options::{Options, Profile};
use crate::refusal::{Refusal, Subject};
use crate::schema::Role;

const IN_SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'-').remove(b'.');
/// The server has its own limits. These stop a few objects that share one another from filling memory.
const LIMITS: Limits = Limits { max_bytes: 1 << 30, max_values: 1 << 24, ..Limits::NONE };

/// The `POST` that calls a tool. What a URL or JSON would change on the way is refused here, in the
/// words that the server would use.
///
/// ```
/// use toolvet::{HttpCall, Profile};
///
/// let call = HttpCall::new(Profile::Platform, b"a/b", br#"{"n": 1}"#)?;
/// assert_eq!((&*call.path, &*call.body), ("/api/platform/v1/tools/a%2Fb", r#"{"n":1}"#));
/// assert_eq!(HttpCall::new(Profile::Platform, b"..", b"").unwrap_err().code(), "unknown_tool");
/// # Ok::<(), toolvet::Refusal>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct HttpCall {
    /// What follows the base URL.
    pub path: String,
    /// JSON text.
    pub body: String,
}

impl HttpCall {
    /// Where profile `platform` lists its tools. Each is called one step below.
    pub const TOOLS: &str = "/api/platform/v1/tools";
    /// Where profile `actions` takes calls.
    pub const ACTIONS: &str = "/v1/actions";

    /// `arguments` is JSON text; blank text means `{}`.
    pub fn new(profile: Profile, name: &[u8], arguments: &[u8]) -> Result<Self, Refusal> {
        Self::from_value(profile, name, Scanner::arguments(arguments))
    }

    /// [`new`](Self::new) for arguments that are a value already.
    pub fn from_value<'a>(
        profile: Profile,
        name: &[u8],
        mut arguments: impl Source<'a>,
    ) -> Result<Self, Refusal> {
        let options = || Options::default().profile(profile);
        let in_path = profile == Profile::Platform;
        // URLs drop a segment of one or two dots, however it is encoded.
        let is_sendable =
            |name: &&str| name.len() <= MAX_NAME_BYTES && !(in_path && matches!(*name, "." | ".."));
        let Some(name) = str::from_utf8(name).ok().filter(is_sendable) else {
            return Err(options().load(b"[]")?.resolve(name).expect_err("it has no tools").into());
        };
        let arguments = match read(&mut arguments, LIMITS) {
            Ok(arguments) => arguments,
            Err(cause) => {
                let settings = options().settle()?;
                return Err(
                    cause.refusal(Subject::new(&settings, Some(name), Role::Arguments), LIMITS)
                );
            }
        };
        Ok(if in_path {
            let path = format!("{}/{}", Self::TOOLS, utf8_percent_encode(name, IN_SEGMENT));
            Self { path, body: arguments.to_json() }
        } else {
            let body = Value::object([("tool", name.into()), ("args", arguments)]);
            Self { path: Self::ACTIONS.into(), body: body.to_json() }
        })
    }
}

//! A tool call as a client of one of the HTTP APIs sends it.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use toolvet::json::{self, Limits, Scanner, Value};
use toolvet::{MAX_NAME_BYTES, Profile, Refusal, Registry};

const IN_SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'-').remove(b'.');

/// The `POST` that calls a tool. What a URL or JSON would change on the way is refused here, in the
/// words that the server would use.
///
/// ```
/// use toolvet::Profile;
/// use toolvet_gateway::client::HttpCall;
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
    /// The server has its own limits. These stop a few objects that share one another from filling memory.
    pub const LIMITS: Limits = Limits { max_bytes: 1 << 30, max_values: 1 << 24, ..Limits::NONE };

    /// `arguments` is JSON text; blank text means `{}`.
    pub fn new(profile: Profile, name: &[u8], arguments: &[u8]) -> Result<Self, Refusal> {
        Self::from_value(profile, name, Value::read(Scanner::arguments(arguments), Self::LIMITS))
    }

    /// [`new`](Self::new) for arguments that have been read already, within [`LIMITS`](Self::LIMITS).
    pub fn from_value(
        profile: Profile,
        name: &[u8],
        arguments: Result<Value<'_>, json::Error>,
    ) -> Result<Self, Refusal> {
        // A registry without tools words each refusal as the server would.
        let server = || Registry::builder().profile(profile).load(b"[]");
        let in_path = profile == Profile::Platform;
        // URLs drop a segment of one or two dots, however it is encoded.
        let is_sendable =
            |name: &&str| name.len() <= MAX_NAME_BYTES && !(in_path && matches!(*name, "." | ".."));
        let Some(name) = str::from_utf8(name).ok().filter(is_sendable) else {
            return Err(server()?.resolve(name).expect_err("it has no tools").into());
        };
        let arguments = match arguments {
            Ok(arguments) => arguments,
            Err(error) => return Err(server()?.unreadable(name, &error)),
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

//! What each API calls things: its tool definitions, its calls, its responses and their
//! streams, and its replies.
//!
//! To add an API, write one file with an [`Api`] in it and add its row to `formats!` below. If it
//! restricts names or schemas, give that file its [`NameRules`] and its [`Dialect`], and add a row
//! to `providers.rs` too.

mod anthropic;
mod bedrock;
mod call;
mod definition;
mod dialect;
mod fields;
mod gemini;
mod http;
mod mcp;
mod openai;
mod portable;
mod providers;
mod response;
mod safe_names;
mod stream;

use std::str::FromStr;

use self::call::CallSyntax;
pub use self::call::{Arguments, Call};
use self::definition::DefinitionSyntax;
pub(crate) use self::definition::{Normalized, no_parameters};
use self::dialect::Dialect;
pub(crate) use self::dialect::{Breach, Lister, Losses, WayBack};
pub(crate) use self::http::doc_url;
pub use self::mcp::META_KEY;
pub(crate) use self::providers::PROVIDERS;
pub use self::providers::Provider;
use self::response::Output;
pub(crate) use self::safe_names::NameRules;
use self::stream::ReadEvent;
pub(crate) use self::stream::{Collector, Draft, Ending};
use crate::json::{Member, RawMembers, Value};
use crate::refusal::{Refusal, choose};

/// All that toolvet knows of one API.
struct Api {
    /// The name of its format, as users write it.
    name: &'static str,
    definitions: DefinitionSyntax,
    /// The schemas that its ordinary mode accepts. `None` stands for all.
    dialect: Option<&'static Dialect>,
    /// The schemas that it accepts in a definition with `"strict": true`, if it has that mode.
    strict_dialect: Option<&'static Dialect>,
    calls: CallSyntax,
    /// What a response, or the assistant's message in one, holds. `None` if the object is neither.
    output: for<'a> fn(&RawMembers<'a>) -> Option<Output<'a>>,
    /// Reads one event of a streamed response, if the API has streams.
    events: Option<ReadEvent>,
    /// A refusal as the answer to the call that has this id.
    reply: for<'a> fn(&'a Refusal, Value<'a>) -> Value<'a>,
}

macro_rules! formats {
    ($($(#[$attribute:meta])* $variant:ident => $api:path,)*) => {
        /// An API's way of writing tool definitions, calls, and the replies to calls.
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Format {
            $($(#[$attribute])* $variant,)*
        }

        impl Format {
            /// Every format.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];
        }

        const APIS: &[(Format, &Api)] = &[$((Format::$variant, &$api),)*];
    };
}

formats! {
    /// The Model Context Protocol. A wrong name is the JSON-RPC error -32602, and wrong arguments
    /// are an `isError` result.
    #[default]
    Mcp => mcp::API,
    /// OpenAI's Chat Completions.
    Openai => openai::CHAT,
    /// OpenAI's Responses.
    OpenaiResponses => openai::RESPONSES,
    /// Anthropic's Messages.
    Anthropic => anthropic::API,
    /// Gemini's `generateContent`.
    Gemini => gemini::GENERATE_CONTENT,
    /// Gemini's Interactions.
    GeminiInteractions => gemini::INTERACTIONS,
    /// Amazon Bedrock's Converse.
    Bedrock => bedrock::API,
    /// The list of profile `platform`, and `{"status", "body"}` as the registry's profile has them.
    Http => http::API,
}

/// [`Format`], where it stands for calls and replies.
pub type Envelope = Format;

impl Format {
    fn api(self) -> &'static Api {
        APIS[self as usize].1
    }
}

impl FromStr for Format {
    type Err = Refusal;

    fn from_str(name: &str) -> Result<Self, Refusal> {
        let format = choose("format", name, APIS.iter().map(|&(format, api)| (api.name, format)));
        format.map_err(|refusal| match name.parse::<Provider>() {
            Ok(_) => refusal.with_hint(format!(
                "\"{name}\" is a provider: make a view with `provider` set to it, and use a format on that view."
            )),
            Err(_) => refusal,
        })
    }
}

impl Refusal {
    /// What to send back. `id` is the id of the call, or of the request, that is being answered.
    ///
    /// ```
    /// # let registry = toolvet::Registry::from_json(b"[]")?;
    /// let refusal = registry.check("clock", "{}").unwrap_err();
    /// let block = refusal.render(toolvet::Format::Anthropic, "toolu_1".into());
    /// assert_eq!(block.get("is_error"), Some(&true.into()));
    /// # Ok::<(), toolvet::Refusal>(())
    /// ```
    pub fn render<'a>(&'a self, format: Format, id: Value<'a>) -> Value<'a> {
        (format.api().reply)(self, id)
    }
}

/// What a reply has in place of an id that the call lacked. Providers reject an empty id, and Mistral
/// takes only nine letters or digits.
const MISSING_ID: &str = "missingid";

fn is_missing(id: &Value<'_>) -> bool {
    *id == Value::Null || id.as_str() == Some("")
}

/// An id for the model providers, whose messages are malformed unless it is a string.
fn id_as_string(id: Value<'_>) -> Value<'_> {
    match id {
        _ if is_missing(&id) => MISSING_ID.into(),
        Value::String(_) => id,
        other => other.to_json().into(),
    }
}

/// Rewrites each of a definition's `allowed_callers`, since the APIs have their own words for code
/// that the model writes.
fn rename_callers(members: &mut [Member<'_>], rename: fn(&str) -> Option<&'static str>) {
    let callers = members.iter_mut().find(|(key, _)| key == "allowed_callers");
    let Some((_, Value::Array(callers))) = callers else { return };
    for caller in callers.iter_mut() {
        if let Some(renamed) = caller.as_str().and_then(rename) {
            *caller = renamed.into();
        }
    }
    callers.dedup();
}

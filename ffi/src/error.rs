//! `toolvet_error`.

use std::ffi::c_char;
use std::sync::OnceLock;

use toolvet::json::{Limits, Value};
use toolvet::{Miss, Refusal};

use crate::boundary::{attempt, free, lend, misused, named, read};
use crate::issue::toolvet_issue;
use crate::status::toolvet_status;
use crate::text::toolvet_text;

/// Why a call may not run, and what to change. It never shows an argument's value, and it may
/// outlive its registry.
pub struct toolvet_error {
    pub(crate) status: toolvet_status,
    refusal: Refusal,
    pub(crate) reply: Option<toolvet_text>,
    json: OnceLock<toolvet_text>,
    text: OnceLock<toolvet_text>,
    fields: OnceLock<Box<Fields>>,
}

/// Copies that end in NUL, made when the first of them is asked for.
struct Fields {
    code: toolvet_text,
    reason: toolvet_text,
    tool: Option<toolvet_text>,
    message: toolvet_text,
    hint: toolvet_text,
    suggestions: Vec<toolvet_text>,
    issues: Vec<toolvet_issue>,
}

const BUG_CODE: &str = "internal_error";
const BUG_REASON: &str = "bug";

impl toolvet_error {
    /// The error for a panic. The engine has no code for one, so the refusal here supplies all but
    /// the code and the reason.
    #[cold]
    pub(crate) fn bug() -> Box<Self> {
        let mut error: Box<Self> =
            Refusal::bad_option("The call was not checked, because of a bug in toolvet.").into();
        error.status = toolvet_status::TOOLVET_INTERNAL_ERROR;
        error
    }

    fn is_bug(&self) -> bool {
        self.status == toolvet_status::TOOLVET_INTERNAL_ERROR
    }

    fn to_json(&self) -> String {
        if !self.is_bug() {
            return self.refusal.to_json();
        }
        let mut fields = self.refusal.to_value();
        fields.set("code", BUG_CODE.into());
        fields.set("reason", BUG_REASON.into());
        fields.to_json()
    }

    fn fields(&self) -> &Fields {
        let refusal = &self.refusal;
        self.fields.get_or_init(|| {
            let (code, reason) = match self.is_bug() {
                true => (BUG_CODE, BUG_REASON),
                false => (refusal.code(), refusal.reason().as_str()),
            };
            Box::new(Fields {
                code: toolvet_text::new(code),
                reason: toolvet_text::new(reason),
                tool: refusal.tool().map(toolvet_text::new),
                message: toolvet_text::new(refusal.message()),
                hint: toolvet_text::new(refusal.hint()),
                suggestions: refusal.suggestions().iter().map(toolvet_text::new).collect(),
                issues: refusal.issues().iter().map(toolvet_issue::new).collect(),
            })
        })
    }
}

impl From<Refusal> for Box<toolvet_error> {
    #[cold]
    fn from(refusal: Refusal) -> Self {
        Box::new(toolvet_error {
            status: refusal.kind().into(),
            refusal,
            reply: None,
            json: OnceLock::new(),
            text: OnceLock::new(),
            fields: OnceLock::new(),
        })
    }
}

impl From<Miss<'_, '_>> for Box<toolvet_error> {
    fn from(miss: Miss<'_, '_>) -> Self {
        miss.explain().into()
    }
}

/// All of the error's fields, as the same JSON text that every language gives.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_error_json(
    error: Option<&toolvet_error>,
    len: Option<&mut usize>,
) -> *const c_char {
    lend(error, len, |error| error.json.get_or_init(|| toolvet_text::owning(error.to_json())))
}

/// All that a model needs to fix its call: the message, each issue, and the hint.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_error_text(
    error: Option<&toolvet_error>,
    len: Option<&mut usize>,
) -> *const c_char {
    lend(error, len, |error| {
        error.text.get_or_init(|| toolvet_text::owning(error.refusal.to_string()))
    })
}

/// What is at fault, as the registry's profile spells it.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_error_code(
    error: Option<&toolvet_error>,
    len: Option<&mut usize>,
) -> *const c_char {
    lend(error, len, |error| &error.fields().code)
}

/// The finer cause, which is the same in every profile.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_error_reason(
    error: Option<&toolvet_error>,
    len: Option<&mut usize>,
) -> *const c_char {
    lend(error, len, |error| &error.fields().reason)
}

/// The HTTP status: below 500 if the caller of the tool is at fault.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_error_http_status(error: Option<&toolvet_error>) -> u16 {
    read(error, |error| error.refusal.status())
}

/// Whether the same call could get another answer.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_error_retryable(error: Option<&toolvet_error>) -> bool {
    read(error, |error| error.refusal.retryable())
}

/// The name that was sent, or NULL if it was no name at all.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_error_tool(
    error: Option<&toolvet_error>,
    len: Option<&mut usize>,
) -> *const c_char {
    lend(error, len, |error| &error.fields().tool)
}

/// What is wrong, in a sentence.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_error_message(
    error: Option<&toolvet_error>,
    len: Option<&mut usize>,
) -> *const c_char {
    lend(error, len, |error| &error.fields().message)
}

/// What to do about it.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_error_hint(
    error: Option<&toolvet_error>,
    len: Option<&mut usize>,
) -> *const c_char {
    lend(error, len, |error| &error.fields().hint)
}

/// A tool that may have been meant, the likeliest first; NULL past the last.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_error_suggestion(
    error: Option<&toolvet_error>,
    index: usize,
    len: Option<&mut usize>,
) -> *const c_char {
    lend(error, len, |error| error.fields().suggestions.get(index))
}

/// One of up to 20 things that are wrong, sorted by path; NULL past the last.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_error_issue(
    error: Option<&toolvet_error>,
    index: usize,
) -> Option<&toolvet_issue> {
    read(error, |error| error.fields().issues.get(index))
}

/// The JSON to send back for a call that `toolvet_registry_vet` or `vet_all` has refused; otherwise NULL.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_error_reply(
    error: Option<&toolvet_error>,
    len: Option<&mut usize>,
) -> *const c_char {
    lend(error, len, |error| &error.reply)
}

/// `refusal` as the JSON that one protocol sends back. `format` is `mcp`, `openai`,
/// `openai_responses`, `anthropic`, `gemini`, `gemini_interactions`, `bedrock` or `http`. `id` is the id of
/// the call or the request as JSON text, so a string has its quotes; or NULL.
///
/// An `internal_error` is no refusal: rendering it gives `TOOLVET_INTERNAL_ERROR` again.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn toolvet_error_render(
    refusal: Option<&toolvet_error>,
    format: *const c_char,
    format_len: usize,
    id: *const c_char,
    id_len: usize,
    json: Option<&mut *mut toolvet_text>,
    error: Option<&mut *mut toolvet_error>,
) -> toolvet_status {
    attempt(json, error, || {
        let id = Value::parse(optional!(id, id_len).unwrap_or(b"null"), Limits::NONE);
        let id =
            id.map_err(|_| misused("id", "must be JSON text, in which a string has quotes"))?;
        let refusal = handle!(refusal);
        if refusal.is_bug() {
            return Err(toolvet_error::bug());
        }
        let reply = refusal.refusal.render(named(bytes!(format, format_len))?, id);
        Ok(Box::new(toolvet_text::json(reply)))
    })
}

/// Frees the error, with its text and its issues.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_error_free(error: Option<Box<toolvet_error>>) {
    free(error);
}

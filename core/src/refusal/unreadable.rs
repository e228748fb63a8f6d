//! Refusals of what is not strict JSON, or is past a limit.

use super::{Issue, Reason, Refusal, Subject};
use crate::json::{Fault, Foreign, Limits, Number, Syntax, Unreadable};

pub(super) const SEND_AGAIN: &str = "Nothing was run. Send the whole call again; if it ran into an output limit, make it shorter or split it.";

impl Unreadable {
    pub(crate) fn refusal(self, subject: Subject<'_>, limits: Limits) -> Refusal {
        let (is, holds) = (["are", "is"], ["hold", "holds"]);
        let place = self
            .position
            .map(|(line, column)| format!("line {line}, column {column}"))
            .unwrap_or_default();
        let over = |limit: usize, unit: &str, option: &str| {
            format!("over the limit of {limit} {unit} ({option}).")
        };
        let at_path = |refusal: Refusal, message: &str| {
            let issue = Issue::new(self.path.clone(), refusal.reason().as_str(), message.into());
            refusal.with_issues(vec![issue])
        };
        match self.fault {
            Fault::Syntax(syntax) => {
                let (cause, hint) = syntax.words();
                subject.says(
                    Reason::Syntax,
                    is,
                    &format!("not valid JSON: {cause} at {place}."),
                    hint,
                )
            }
            Fault::LoneSurrogate => at_path(
                subject.says(Reason::Syntax, is, "not valid Unicode.", "Send whole characters."),
                "A string or a key here has half of a surrogate pair.",
            ),
            Fault::Truncated => subject.says(
                Reason::Truncated,
                is,
                "cut off: the text ends before the JSON does.",
                SEND_AGAIN,
            ),
            Fault::MultipleValues => subject.says(
                Reason::MultipleValues,
                holds,
                &format!("more than one JSON value; the first has ended by {place}."),
                "Send one object. To call the tool twice, make two calls.",
            ),
            Fault::DuplicateKey => at_path(
                subject.says(Reason::DuplicateKey, holds, "a key twice.", "Send each key once."),
                "This key is repeated, and readers disagree on which value counts.",
            ),
            Fault::Foreign(foreign) => at_path(
                subject.says(
                    Reason::NotJson,
                    holds,
                    "something that JSON cannot.",
                    "Convert it to plain JSON data.",
                ),
                foreign.words(),
            ),
            Fault::HugeNumber => at_path(
                subject.says(
                    Reason::TooLarge,
                    holds,
                    "a number that is too large to read.",
                    "Send a smaller number.",
                ),
                &format!("The limit is 1.8e308, or {} digits for an integer.", Number::MAX_DIGITS),
            ),
            Fault::TooManyBytes => subject.says(
                Reason::TooLarge,
                is,
                &over(limits.max_bytes, "bytes", "max_bytes"),
                "Send less at a time.",
            ),
            Fault::TooManyValues => subject.says(
                Reason::TooLarge,
                is,
                &over(limits.max_values, "values", "max_values"),
                "Send less at a time.",
            ),
            Fault::TooDeep => subject.says(
                Reason::TooDeep,
                is,
                &over(limits.max_depth, "levels of nesting", "max_depth"),
                "Send a flatter value.",
            ),
        }
    }
}

impl Syntax {
    /// The cause, and what to do.
    pub(crate) fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::NotUtf8 => ("a byte that is not UTF-8", "Send UTF-8."),
            Self::ByteOrderMark => ("a byte order mark (BOM)", "Leave it out."),
            Self::CodeFence => {
                ("a backtick", "Send the bare JSON, with no Markdown fence around it.")
            }
            Self::SingleQuote => ("a single quote", "Put keys and strings in double quotes."),
            Self::Comment => ("a comment", "JSON has no comments. Leave it out."),
            Self::ExpectedValue => (
                "expected a value",
                "Put text in double quotes. The only bare words are true, false and null, in lower case; there is no NaN or Infinity.",
            ),
            Self::ExpectedKey => ("expected a key", "Put every key in double quotes."),
            Self::ExpectedColon => {
                ("expected a colon", "Put a colon between each key and its value.")
            }
            Self::ExpectedComma => (
                "expected a comma or the closing bracket",
                "Look for a missing comma or bracket, or a double quote inside a string that needs a backslash.",
            ),
            Self::TrailingComma => {
                ("a comma before the closing bracket", "Remove the trailing comma.")
            }
            Self::TrailingText => ("text after the value", "Send the JSON and nothing else."),
            Self::ControlCharacter => (
                "a raw line break or control character in a string",
                r"Write a line break as \n and a tab as \t.",
            ),
            Self::Escape => {
                ("an unknown escape", r"Write a backslash as \\, and \u with four hex digits.")
            }
            Self::Number => {
                ("a malformed number", "Write numbers as in 12, -0.5 or 1e3, with no leading zero.")
            }
        }
    }
}

impl Foreign {
    fn words(self) -> &'static str {
        match self {
            Self::NotFinite => "NaN and the infinities are not JSON numbers.",
            Self::Key => "Every key of this object must be a string.",
            Self::Cycle => "This value contains itself.",
            Self::Type => {
                "Expected null, a boolean, a number, a string, an array or a plain object."
            }
            Self::Unstable => "This value changed, or failed, while it was being read.",
        }
    }
}

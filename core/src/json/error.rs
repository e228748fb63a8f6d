//! Why some input is not strict JSON, or is past a limit.

use std::fmt;

use super::{Fault, Foreign, Limits, Number, Syntax};

/// A fault in JSON, and its place. It never shows a value. `?` turns it into a
/// [`Refusal`](crate::Refusal).
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    pub(crate) fault: Fault,
    pub(crate) limits: Limits,
    /// The key or the index of each step to the value that was being read.
    pub(crate) steps: Vec<String>,
    /// The line and the column, from 1, if the input is text.
    pub(crate) position: Option<(usize, usize)>,
    /// Whether to leave the line out of the message.
    pub(super) is_in_one_line: bool,
}

/// The words for a fault. They follow a subject, such as "The text" or "The arguments".
pub(crate) struct Wording {
    /// In the plural and in the singular.
    pub(crate) verb: [&'static str; 2],
    pub(crate) predicate: String,
    pub(crate) hint: &'static str,
    /// What to say at the path of the value, if the fault is in one value.
    pub(crate) detail: Option<String>,
}

pub(crate) const SEND_AGAIN: &str = "Nothing was run. Send the whole call again; if it ran into an output limit, make it shorter or split it.";

impl Error {
    /// What is wrong, in a sentence that begins "The text".
    pub fn message(&self) -> String {
        self.message_about("The text")
    }

    /// What is wrong, in a sentence with this subject, which is singular.
    pub fn message_about(&self, subject: &str) -> String {
        let Wording { verb: [_, verb], predicate, .. } = self.wording();
        format!("{subject} {verb} {predicate}")
    }

    /// What to do about it.
    pub fn hint(&self) -> &'static str {
        self.wording().hint
    }

    /// The same error with no line in its message, for text that is one line of something larger.
    pub fn in_one_line(self) -> Self {
        Self { is_in_one_line: self.position.is_some_and(|(line, _)| line == 1), ..self }
    }

    pub(crate) fn wording(&self) -> Wording {
        let (is, holds) = (["are", "is"], ["hold", "holds"]);
        let place = match self.position {
            Some((_, column)) if self.is_in_one_line => format!("column {column}"),
            Some((line, column)) => format!("line {line}, column {column}"),
            None => String::new(),
        };
        let whole = |verb, predicate: &str, hint| Wording {
            verb,
            predicate: predicate.into(),
            hint,
            detail: None,
        };
        let in_value = |verb, predicate, hint, detail: &str| Wording {
            detail: Some(detail.into()),
            ..whole(verb, predicate, hint)
        };
        let over = |limit: usize, unit: &str, hint| {
            whole(is, &format!("over the limit of {limit} {unit}."), hint)
        };
        match self.fault {
            Fault::Syntax(syntax) => {
                let (cause, hint) = syntax.words();
                whole(is, &format!("not valid JSON: {cause} at {place}."), hint)
            }
            Fault::LoneSurrogate => in_value(
                is,
                "not valid Unicode.",
                "Send whole characters.",
                "A string or a key here has half of a surrogate pair.",
            ),
            Fault::Truncated => {
                whole(is, "cut off: the text ends before the JSON does.", SEND_AGAIN)
            }
            Fault::MultipleValues => whole(
                holds,
                &format!("more than one JSON value; the first has ended by {place}."),
                "Send one object. To call the tool twice, make two calls.",
            ),
            Fault::DuplicateKey => in_value(
                holds,
                "a key twice.",
                "Send each key once.",
                "This key is repeated, and readers disagree on which value counts.",
            ),
            Fault::Foreign(foreign) => in_value(
                holds,
                "something that JSON cannot.",
                "Convert it to plain JSON data.",
                foreign.words(),
            ),
            Fault::HugeNumber => in_value(
                holds,
                "a number that is too large to read.",
                "Send a smaller number.",
                &format!("The limit is 1.8e308, or {} digits for an integer.", Number::MAX_DIGITS),
            ),
            Fault::TooManyBytes => {
                over(self.limits.max_bytes, "bytes (max_bytes)", "Send less at a time.")
            }
            Fault::TooManyValues => {
                over(self.limits.max_values, "values (max_values)", "Send less at a time.")
            }
            Fault::TooDeep => over(
                self.limits.max_depth,
                "levels of nesting (max_depth)",
                "Send a flatter value.",
            ),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.message(), self.hint())
    }
}

impl std::error::Error for Error {}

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
            Self::Backslash => (
                "a backslash outside any string",
                r"Escapes belong only inside strings. Leave out each \n or \t between values, and any backslash before the quotes around a key or a string.",
            ),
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

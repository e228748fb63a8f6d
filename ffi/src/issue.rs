//! `toolvet_issue`.

use std::ffi::c_char;

use toolvet::Issue;

use crate::boundary::lend;
use crate::text::toolvet_text;

/// One thing that is wrong in the arguments. Its error owns it.
pub struct toolvet_issue {
    path: toolvet_text,
    keyword: toolvet_text,
    message: toolvet_text,
    suggestions: Vec<toolvet_text>,
}

impl toolvet_issue {
    pub(crate) fn new(issue: &Issue) -> Self {
        Self {
            path: toolvet_text::new(&issue.path),
            keyword: toolvet_text::new(&issue.keyword),
            message: toolvet_text::new(&issue.message),
            suggestions: issue.suggestions.iter().map(toolvet_text::new).collect(),
        }
    }
}

/// A JSON Pointer to the value at fault, or to where the missing one belongs.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_issue_path(
    issue: Option<&toolvet_issue>,
    len: Option<&mut usize>,
) -> *const c_char {
    lend(issue, len, |issue| &issue.path)
}

/// The keyword that is broken: one of JSON Schema's, `undeclared`, or the error's reason.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_issue_keyword(
    issue: Option<&toolvet_issue>,
    len: Option<&mut usize>,
) -> *const c_char {
    lend(issue, len, |issue| &issue.keyword)
}

/// What is expected there.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_issue_message(
    issue: Option<&toolvet_issue>,
    len: Option<&mut usize>,
) -> *const c_char {
    lend(issue, len, |issue| &issue.message)
}

/// A key or an enum value that may have been meant, the likeliest first; NULL past the last.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_issue_suggestion(
    issue: Option<&toolvet_issue>,
    index: usize,
    len: Option<&mut usize>,
) -> *const c_char {
    lend(issue, len, |issue| issue.suggestions.get(index))
}

//! What a function hands back to JavaScript.

use std::cell::RefCell;
use std::rc::Rc;

use toolvet::json::Value;
use toolvet::{Registry, Stream};
use toolvet_host::Error;

/// The greatest integer that JavaScript's numbers tell from its neighbours.
pub(crate) const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

pub(crate) type Outcome = Result<Answer, Failure>;

pub(crate) enum Answer {
    Number(i32),
    Text(String),
    /// What a new handle stands for, and roughly how many bytes that keeps alive.
    Handle(Held, #[cfg_attr(target_family = "wasm", expect(dead_code))] usize),
}

/// What JavaScript can hold by a handle.
#[derive(Clone)]
pub(crate) enum Held {
    Registry(Rc<Registry>),
    Stream(Rc<RefCell<Stream>>),
}

/// The answer of a function that has nothing to say.
pub(crate) const DONE: Outcome = Ok(Answer::Number(0));

/// The answer of a fast path that does not apply. JavaScript then calls the general function.
pub(crate) const NOT_PLAIN: Outcome = Ok(Answer::Number(-1));

pub(crate) enum Failure {
    /// A misuse is thrown as a `TypeError`. Any other error is returned as the array of its
    /// [`parts`], which costs less than throwing it.
    Error(Error),
    /// The boundary has failed, as Node-API does while a worker is being stopped.
    Boundary,
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Error(error.into())
    }
}

/// The fields as JSON, the text for a model, the snapshot that `render` takes, and the class.
pub(crate) fn parts(error: &Error) -> [String; 4] {
    [error.to_json(), error.to_string(), error.snapshot(), error.class_name().into()]
}

pub(crate) fn json(value: Value<'_>) -> Outcome {
    Ok(Answer::Text(value.to_json()))
}

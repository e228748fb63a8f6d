//! What the HTTP clients send, and what they make of an answer.

use toolvet::Profile;
use toolvet::json::{Limits, Value};
use toolvet_gateway::client::HttpCall;

use crate::answer::{Failure, Outcome, json};
use crate::napi::{Arguments, Scratch};
use crate::tape::Tape;

/// Takes a profile, a name and the arguments, and gives the path and the body.
pub(crate) fn write_call(
    given: &Arguments<'_>,
    Scratch { name, text, .. }: &mut Scratch,
) -> Outcome {
    let profile = if given.word(0)? == "actions" { Profile::Actions } else { Profile::Platform };
    let name = given.text(1, name)?;
    let call = match given.has(3) {
        false => HttpCall::new(profile, name, given.text(2, text)?)?,
        true => {
            HttpCall::from_value(profile, name, Value::read(Tape::new(given, 3), HttpCall::LIMITS))?
        }
    };
    json(Value::object([("path", call.path.into()), ("body", call.body.into())]))
}

/// Takes a status, a body, the key that success has, and the tool if one was called.
pub(crate) fn read_answer(
    given: &Arguments<'_>,
    Scratch { text: body, .. }: &mut Scratch,
) -> Outcome {
    let tool = given.has(3).then(|| given.word(3)).transpose()?;
    match toolvet_gateway::client::read_answer(
        status(given)?,
        given.text(1, body)?,
        &given.word(2)?,
        tool.as_deref(),
    ) {
        Ok(body) => json(Value::object([("body", body)])),
        Err(error) => json(Value::object([
            ("fields", error.to_value()),
            ("text", error.to_string().into()),
            ("className", error.class_name().into()),
        ])),
    }
}

/// Takes the status and the body of an error, a format, an id as JSON, and the tool if one was called.
pub(crate) fn render_answer(
    given: &Arguments<'_>,
    Scratch { name: id, text: body, .. }: &mut Scratch,
) -> Outcome {
    let tool = given.has(4).then(|| given.word(4)).transpose()?;
    let answer = toolvet_gateway::client::read_answer(
        status(given)?,
        given.text(1, body)?,
        "",
        tool.as_deref(),
    );
    let error = answer.err().ok_or(Failure::Type(c"This answer is not an error."))?;
    json(error.render(given.word(2)?.parse()?, Value::parse(given.text(3, id)?, Limits::NONE)?))
}

fn status(given: &Arguments<'_>) -> Result<u16, Failure> {
    given.word(0)?.parse().map_err(|_| Failure::Type(c"This is not an HTTP status."))
}

//! Every operation that is not on the accepting path, as a request and an answer, written once for
//! the Python and Node packages. Each of them converts operands and answers, whatever the operation.
//!
//! To add an operation, add an arm to `describe`, or to [`perform`] if it makes a registry. Then
//! call it by name from Python and JavaScript.
//!
//! ```
//! use toolvet_host::{Answer, Operand, perform};
//!
//! let operands = [Operand::Text(br#"[{"name": "clock"}]"#.into()), Operand::Text(b"{}".into())];
//! let Ok(Answer::Registry(registry)) = perform("load", &operands) else { panic!() };
//! let operands = [Operand::Registry(&registry)];
//! assert!(matches!(perform("size", &operands), Ok(Answer::Json(size)) if size == 1.into()));
//! ```

mod error;
mod operands;

pub use error::Error;
pub use operands::{Operand, VALUE_LIMITS};
use toolvet::json::{Limits, Value};
use toolvet::{Diagnostic, Filter, Options, Profile, Reason, Refusal, Registry};
use toolvet_gateway::client::{HttpCall, read_answer};

use crate::operands::Operands;

/// What an operation gives.
pub enum Answer<'a> {
    Json(Value<'a>),
    Registry(Registry),
}

/// Performs the operation of this name. Each arm shows the operands that it takes, in order.
pub fn perform<'a>(operation: &str, operands: &'a [Operand<'a>]) -> Result<Answer<'a>, Error> {
    let mut next = Operands::new(operands);
    let registry = match operation {
        "load" | "load_servers" => {
            let (catalog, options) = (next.text()?, Options::from_json(next.text()?)?);
            if operation == "load" {
                options.load(catalog)
            } else {
                options.load_servers_json(catalog)
            }
        }
        "from_snapshot" => Registry::from_snapshot(next.text()?),
        "updated" => match (next.registry()?, next.text()?, next.optional_string()?) {
            (registry, catalog, Some(server)) => registry.updated_server(&server, catalog),
            (registry, catalog, None) => registry.updated(catalog),
        },
        "view" => next.registry()?.view(Filter::from_json(next.text()?)?),
        _ => return describe(operation, next).map(Answer::Json),
    };
    Ok(Answer::Registry(registry?))
}

/// The operations whose answer is JSON.
fn describe<'a>(operation: &str, mut next: Operands<'a>) -> Result<Value<'a>, Error> {
    Ok(match operation {
        "version" => toolvet::VERSION.into(),

        // About a registry.
        "diagnostics" => findings(&next.registry()?.diagnostics()),
        "diff" => next.registry()?.diff(next.registry()?).to_value().into_owned(),
        "fingerprint" => next.registry()?.fingerprint().into(),
        "limits" => limits(next.registry()?.limits()),
        "lint" => findings(&lint(next.registry()?, next.optional_string()?.as_deref())?),
        "list_tools" => next.registry()?.list_tools(next.word()?),
        "listed_names" => next.registry()?.tools().map(|tool| tool.listed_name()).collect(),
        "load_warning" => next.registry()?.load_warning().into(),
        "profile" => next.registry()?.profile().as_str().into(),
        "result_limits" => limits(next.registry()?.result_limits()),
        "size" => count(next.registry()?.len()),
        "snapshot" => next.registry()?.snapshot().into(),

        // About a tool.
        "definition" => next.tool()?.definition(next.word()?),
        "description" => next.tool()?.description().into(),
        "input_schema" => next.tool()?.input_schema(),
        "names" => {
            let tool = next.tool()?;
            Value::object([
                ("name", tool.name().into()),
                ("listed_name", tool.listed_name().into()),
                ("server", tool.server().into()),
                ("local_name", tool.local_name().into()),
            ])
        }
        "output_schema" => next.tool()?.output_schema().into(),
        "tool_fingerprint" => next.tool()?.fingerprint().into(),

        // About an error.
        "render" => Error::from_snapshot(next.text()?)?.render(next.word()?, next.json()?),

        // These always fail. That is how a binding makes an error of its own.
        "restore_json" => Err(Error::from_json(next.text()?)?)?,
        "own_error" => Err(Error::of_class(&next.string()?, &next.string()?))?,
        "bad_catalog" => Err(Refusal::bad_catalog(Reason::NotJson, next.string()?))?,
        "bad_option" => Err(Refusal::bad_option(next.string()?))?,

        // For the HTTP clients.
        "write_call" => {
            let profile =
                if next.string()? == "actions" { Profile::Actions } else { Profile::Platform };
            let call = HttpCall::from_value(profile, next.text()?, next.arguments()?)?;
            Value::object([("path", call.path.into()), ("body", call.body.into())])
        }
        "read_answer" => {
            let (status, body, expected) = (next.status()?, next.text()?, next.string()?);
            read_answer(status, body, &expected, next.optional_string()?.as_deref())?
        }
        _ => return Err(Error::Misuse("There is no such operation: build the package again.")),
    })
}

/// `providers` is a JSON list of their names, or `null` for the default ones.
fn lint(registry: &Registry, providers: Option<&str>) -> Result<Vec<Diagnostic>, Refusal> {
    let unfit = || Refusal::bad_option("`providers` must be a list of names.");
    let provider = |name: &Value<'_>| name.as_str().ok_or_else(unfit)?.parse();
    match Value::parse(providers.unwrap_or("null").as_bytes(), Limits::NONE).map_err(|_| unfit())? {
        Value::Null => Ok(registry.lint()),
        Value::Array(names) => {
            Ok(registry.lint_for(&names.iter().map(provider).collect::<Result<Vec<_>, _>>()?))
        }
        _ => Err(unfit()),
    }
}

fn findings(all: &[Diagnostic]) -> Value<'static> {
    all.iter().map(|finding| finding.to_value().into_owned()).collect()
}

fn limits(limits: Limits) -> Value<'static> {
    Value::object([
        ("max_bytes", count(limits.max_bytes)),
        ("max_depth", count(limits.max_depth)),
        ("max_values", count(limits.max_values)),
    ])
}

/// A count that every language can hold exactly, JavaScript included.
fn count(count: usize) -> Value<'static> {
    ((count as u64).min((1 << 53) - 1) as i64).into()
}

//! The functions that make registries, and those that say what is in one.

use toolvet::json::Value;
use toolvet::{Diagnostic, Filter, Options, Reason, Refusal, Registry};

use crate::answer::{Answer, Failure, Outcome, count, json, reference};
use crate::napi::{Arguments, Scratch};

const UNKNOWN_TOPIC: Failure =
    Failure::Type(c"The addon does not match the package: build it again.");

pub(crate) fn load(
    given: &Arguments<'_>,
    Scratch { name: options, text: catalog, .. }: &mut Scratch,
) -> Outcome {
    let (options, catalog) =
        (Options::from_json(given.text(0, options)?)?, given.text(1, catalog)?);
    loaded(options.load(catalog)?, catalog)
}

pub(crate) fn load_servers(
    given: &Arguments<'_>,
    Scratch { name: options, text: servers, .. }: &mut Scratch,
) -> Outcome {
    let (options, servers) =
        (Options::from_json(given.text(0, options)?)?, given.text(1, servers)?);
    loaded(options.load_servers_json(servers)?, servers)
}

pub(crate) fn updated(
    given: &Arguments<'_>,
    Scratch { text: catalog, .. }: &mut Scratch,
) -> Outcome {
    let catalog = given.text(1, catalog)?;
    loaded(given.registry(0)?.updated(catalog)?, catalog)
}

/// The weight errs on the high side, since schemas may be compiled later, on first use.
fn loaded(registry: Registry, catalog: &[u8]) -> Outcome {
    let bytes = 4 * catalog.len() + (16 << 10) * (registry.ranks() + 4);
    Ok(Answer::Registry(registry, bytes))
}

pub(crate) fn view(given: &Arguments<'_>, Scratch { text: filter, .. }: &mut Scratch) -> Outcome {
    let filter = given.text(1, filter)?;
    let view = given.registry(0)?.view(Filter::from_json(filter)?)?;
    let bytes = 1024 + 8 * filter.len() + view.ranks();
    Ok(Answer::Registry(view, bytes))
}

pub(crate) fn sweep(given: &Arguments<'_>, _: &mut Scratch) -> Outcome {
    Ok(Answer::Number(given.sweep() as i32))
}

pub(crate) fn describe(
    given: &Arguments<'_>,
    Scratch { name: topic, .. }: &mut Scratch,
) -> Outcome {
    let registry = given.registry(0)?;
    let findings = |found: Vec<Diagnostic>| {
        json(found.iter().map(Diagnostic::to_value).collect::<Value<'_>>())
    };
    match given.text(1, topic)? {
        b"diagnostics" => findings(registry.diagnostics()),
        b"fingerprint" => json(registry.fingerprint()),
        b"limits" => json(Value::object([
            ("maxBytes", count(registry.limits().max_bytes)),
            ("maxDepth", count(registry.limits().max_depth)),
            ("maxValues", count(registry.limits().max_values)),
        ])),
        b"lint" => findings(registry.lint()),
        b"profile" => json(registry.profile().as_str()),
        b"size" => json(count(registry.len())),
        b"tools" => json(registry.tools().map(reference).collect::<Value<'_>>()),
        b"warning" => json(registry.load_warning()),
        _ => Err(UNKNOWN_TOPIC),
    }
}

pub(crate) fn list_tools(given: &Arguments<'_>, _: &mut Scratch) -> Outcome {
    json(given.registry(0)?.list_tools(given.word(1)?.parse()?))
}

pub(crate) fn diff(given: &Arguments<'_>, _: &mut Scratch) -> Outcome {
    json(given.registry(0)?.diff(&*given.registry(1)?).to_value())
}

pub(crate) fn tool(
    given: &Arguments<'_>,
    Scratch { name, text: topic, .. }: &mut Scratch,
) -> Outcome {
    let registry = given.registry(0)?;
    let tool = registry.resolve(given.text(1, name)?)?;
    match given.text(2, topic)? {
        b"description" => json(tool.description()),
        b"fingerprint" => json(tool.fingerprint()),
        b"inputSchema" => json(tool.input_schema()),
        b"names" => json(Value::object([
            ("name", tool.name().into()),
            ("listedName", tool.listed_name().into()),
            ("server", tool.server().into()),
            ("localName", tool.local_name().into()),
        ])),
        b"outputSchema" => json(tool.output_schema()),
        _ => Err(UNKNOWN_TOPIC),
    }
}

pub(crate) fn definition(given: &Arguments<'_>, Scratch { name, .. }: &mut Scratch) -> Outcome {
    json(given.registry(0)?.resolve(given.text(1, name)?)?.definition(given.word(2)?.parse()?))
}

/// The refusal of a catalog that cannot be written as JSON, for this cause.
pub(crate) fn unfit_catalog(given: &Arguments<'_>, _: &mut Scratch) -> Outcome {
    Err(Refusal::bad_catalog(Reason::NotJson, given.word(0)?).into())
}

pub(crate) fn unfit_option(given: &Arguments<'_>, _: &mut Scratch) -> Outcome {
    Err(Refusal::bad_option(given.word(0)?).into())
}

pub(crate) fn version(_: &Arguments<'_>, _: &mut Scratch) -> Outcome {
    json(toolvet::VERSION)
}

//! Verdicts on real catalogs, real calls and the JSON Schema Test Suite.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use toolvet::json::{Limits, Tree};
use toolvet::{Format, Options, Reason, Registry, Undeclared};

use crate::common::DRAFTS;
use crate::common::allocator::warm_check_allocates;
use crate::files::{Call, calls, catalog_texts, catalogs, catalogs_with, files};

pub fn every_call_gets_its_recorded_verdict_as_text_and_as_a_value(corpus: &Path) {
    let (catalogs, calls) = (catalogs(corpus), calls(corpus));
    for call in &calls {
        let (registry, text) = (&catalogs[&call.catalog], call.arguments.get());
        let answer = registry.check(&call.name, text);
        assert_eq!(answer.is_ok(), call.valid, "{} {text}", call.name);
        let value = toolvet::json::Value::parse(text.as_bytes(), Limits::NONE).unwrap();
        assert_eq!(registry.check_value(&call.name, Tree::new(&value)), answer);
    }
    assert_eq!(calls.len(), 18_661);
}

/// Looks at `properties` alone, which is where the corpus's schemas declare their keys.
fn has_undeclared_key(schema: &Value, value: &Value) -> bool {
    match (value, schema.get("properties")) {
        (Value::Array(items), _) => {
            items.iter().any(|item| has_undeclared_key(&schema["items"], item))
        }
        (Value::Object(members), Some(declared)) => members.iter().any(|(key, member)| {
            declared.get(key).is_none_or(|inner| has_undeclared_key(inner, member))
        }),
        _ => false,
    }
}

pub fn by_default_a_valid_call_is_refused_just_if_it_has_an_undeclared_key(corpus: &Path) {
    let (catalogs, mut refused) = (catalogs_with(corpus, Undeclared::default()), 0);
    for call in calls(corpus) {
        let (registry, text) = (&catalogs[&call.catalog], call.arguments.get());
        let schema = registry.resolve(&call.name).unwrap().input_schema().to_json();
        let is_stray = has_undeclared_key(&schema.parse().unwrap(), &text.parse().unwrap());
        let answer = registry.check(&call.name, text);
        assert_eq!(answer.is_ok(), call.valid && !is_stray, "{} {text}", call.name);
        refused += usize::from(call.valid && is_stray);
    }
    assert_eq!(refused, 220);
}

pub fn only_the_known_bad_schemas_are_disabled_alone_or_joined(corpus: &Path) {
    let known = fs::read_to_string(corpus.join("invalid-schemas.jsonl")).unwrap();
    let joined_name = |line: Value| {
        format!("{}__{}", line["catalog"].as_str().unwrap(), line["name"].as_str().unwrap())
    };
    let known: BTreeSet<_> = known.lines().map(|line| joined_name(line.parse().unwrap())).collect();
    let (texts, alone) = (catalog_texts(corpus), catalogs(corpus));
    let joined =
        Registry::from_servers(texts.iter().map(|(name, text)| (name.as_str(), text.as_slice())))
            .unwrap();
    let errors: Vec<_> = joined
        .diagnostics()
        .into_iter()
        .filter(|found| found.severity == toolvet::Severity::Error)
        .collect();
    for error in &errors {
        assert!(
            known.contains(error.tool.as_ref().unwrap()) && error.path.starts_with("/inputSchema"),
            "{error}"
        );
    }
    assert_eq!((alone.len(), errors.len(), joined.len()), (187, 31, 4293 - 31));
    assert_eq!(alone.values().map(Registry::len).sum::<usize>(), joined.len());
}

pub fn exported_lists_load_again_to_the_same_verdicts(corpus: &Path) {
    let (mut catalogs, calls) = (catalogs(corpus), calls(corpus));
    for format in [
        Format::Mcp,
        Format::OpenaiResponses,
        Format::Gemini,
        Format::Openai,
        Format::Anthropic,
        Format::GeminiInteractions,
        Format::Bedrock,
        Format::Http,
    ] {
        for registry in catalogs.values_mut() {
            let reloaded = Registry::builder()
                .undeclared(Undeclared::Allow)
                .load(registry.list_tools(format).to_json())
                .unwrap();
            assert_eq!(reloaded.len(), registry.len());
            *registry = reloaded;
        }
        for call in &calls {
            assert_eq!(
                catalogs[&call.catalog].check(&call.name, call.arguments.get()).is_ok(),
                call.valid
            );
        }
    }
}

pub fn nearly_all_real_calls_allocate_nothing(corpus: &Path) {
    let (catalogs, mut calls) = (catalogs_with(corpus, Undeclared::default()), calls(corpus));
    calls.retain(|call| catalogs[&call.catalog].check(&call.name, call.arguments.get()).is_ok());
    let allocates = |call: &&Call| {
        warm_check_allocates(&catalogs[&call.catalog], &call.name, call.arguments.get())
    };
    let count = calls.iter().filter(allocates).count();
    println!("{count} of {} valid calls allocate", calls.len());
    assert!(count * 1000 <= calls.len());
}

#[derive(Deserialize)]
struct Group {
    description: String,
    schema: Value,
    tests: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    description: String,
    data: Box<RawValue>,
    valid: bool,
}

fn with_remotes(mut options: Options, folder: &Path, uri: &str) -> Options {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let uri = format!("{uri}/{}", path.file_name().unwrap().display());
        options = match path.is_dir() {
            true => with_remotes(options, &path, &uri),
            false => options.resource(uri, &fs::read_to_string(path).unwrap()).unwrap(),
        };
    }
    options
}

pub fn the_json_schema_test_suite_passes(corpus: &Path) {
    let suite = corpus.join("json-schema-test-suite");
    let options = with_remotes(
        Registry::builder().strict(true),
        &suite.join("remotes"),
        "http://localhost:1234",
    );
    let mut count = 0;
    for (folder, uri) in
        ["draft4", "draft6", "draft7", "draft2019-09", "draft2020-12"].into_iter().zip(DRAFTS)
    {
        let mut paths = files(&suite.join("tests").join(folder), "json");
        let optional = ["ecmascript-regex.json", "non-bmp-regex.json"];
        paths.extend(
            optional.map(|name| suite.join("tests").join(folder).join("optional").join(name)),
        );
        for path in paths {
            for mut group in
                serde_json::from_slice::<Vec<Group>>(&fs::read(&path).unwrap()).unwrap()
            {
                if let Value::Object(schema) = &mut group.schema {
                    schema.entry("$schema").or_insert(uri.into());
                }
                let catalog = json!([{"name": "t", "outputSchema": group.schema}]).to_string();
                let registry = options.clone().load(catalog.as_bytes());
                let registry =
                    registry.unwrap_or_else(|why| panic!("{folder}: {}: {why}", group.description));
                for case in group.tests {
                    let reason = registry
                        .check_result_json("t", case.data.get())
                        .err()
                        .map(|refusal| refusal.reason());
                    let expected = (!case.valid).then_some(Reason::Schema);
                    assert_eq!(
                        reason, expected,
                        "{folder}: {}: {}",
                        group.description, case.description
                    );
                    count += usize::from(!optional.iter().any(|name| path.ends_with(name)));
                }
            }
        }
    }
    assert_eq!(count, 4942);
}

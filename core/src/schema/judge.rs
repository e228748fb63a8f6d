//! jsonschema, asked only for a yes or a no: its error reporting can exhaust memory.

use std::sync::{Arc, Mutex};

use jsonschema::json::Node as _;
use jsonschema::{
    Draft, Keyword, PatternOptions, Registry, Retrieve, Uri, ValidationError, ValidationOptions,
    Validator,
};

use super::instance::{BudgetedJson, Instance, JUDGEMENT, STAND_INS};
use super::pattern::{Pattern, PatternPool, StandIns};
use super::resources::{Resources, Survey};
use super::{Shape, Unjudged, Unusable, references};
use crate::budget::{Budget, Exhausted};
use crate::json::Value;
use crate::schema::SchemaOptions;
use crate::stack::{stack_for, with_stack};
use crate::text::escaped;

/// Where a dynamic reference leads is known only during a call, so the limit on chains cannot be
/// applied to it. The size of the whole schema is limited in its place.
const MAX_OBJECTS_IF_DYNAMIC: usize = 1024;
const MAX_IDS_IF_DYNAMIC: usize = 6;

/// What jsonschema's regex engine may hold for a stand-in as it runs.
const REGEX_CACHE_BYTES: usize = 64 << 10;

#[derive(Debug)]
pub(super) struct Judge {
    validator: Validator<BudgetedJson>,
    /// Present if the schema may have `patternProperties`.
    stand_ins: Option<Arc<StandIns>>,
    /// Whether rounding an integer beyond 64 bits could change a verdict.
    rounding_matters: bool,
    chain_length: usize,
}

impl Judge {
    pub(super) fn compile(
        document: &Value<'_>,
        shape: &Shape,
        settings: &SchemaOptions,
        pool: &mut PatternPool,
    ) -> Result<Self, Unusable> {
        let (own, supplied) = (Survey::of([document]), settings.resources.survey());
        // Rounding keeps order, so it matters only beside a number that it could land on.
        let rounding_matters = [&own, supplied]
            .iter()
            .any(|survey| survey.has_multiple_of || !survey.large.is_empty());
        let is_dynamic = own.has_dynamic_anchor;
        if is_dynamic && (own.objects > MAX_OBJECTS_IF_DYNAMIC || own.ids > MAX_IDS_IF_DYNAMIC) {
            return Err(Unusable::new(format!(
                "a schema with dynamic anchors is over the limit of {MAX_OBJECTS_IF_DYNAMIC} objects, or of {MAX_IDS_IF_DYNAMIC} with an `$id`"
            )));
        }
        let objects = if is_dynamic || supplied.has_dynamic_anchor { own.objects } else { 0 };
        let mut root = document.to_serde();
        let has_key_patterns = supplied.objects > 0
            || document.descendants().any(|value| value.get("patternProperties").is_some());
        let stand_ins = Arc::new(if has_key_patterns {
            pool.adopt(&shape.patterns);
            let names =
                shape.nodes().flat_map(|node| node.object.keys.iter()).map(|(name, _)| name.into());
            StandIns::new(&mut with_resources(&root, &settings.resources), names, pool)?
        } else {
            StandIns::default()
        });
        stand_ins.put_into(&mut root);
        let (resources, shared) = (settings.resources.clone(), stand_ins.clone());
        let retriever = Intercepted(resources, move |document: &mut _| shared.put_into(document));
        let patterns = shape.patterns.clone();
        let validator = options(settings.formats)
            .with_retriever(retriever)
            .with_pattern_options(PatternOptions::regex().dfa_size_limit(REGEX_CACHE_BYTES))
            .with_keyword("pattern", move |_, source, _| {
                let source = StandIns::decoded(source.as_str().unwrap_or_default());
                let known = patterns.iter().find(|pattern| pattern.source() == source).cloned();
                let pattern = known.map_or_else(|| PatternPool::default().get(&source), Ok);
                let pattern =
                    pattern.map_err(|unusable| ValidationError::schema(unusable.cause))?;
                Ok(Box::new(PatternKeyword(pattern)))
            })
            .build(&root)
            .map_err(|error| malformed(&error, &stand_ins))?;
        Ok(Self {
            validator,
            stand_ins: has_key_patterns.then_some(stand_ins),
            rounding_matters,
            chain_length: shape.chain_length + objects.min(MAX_OBJECTS_IF_DYNAMIC),
        })
    }

    pub(super) fn is_valid(&self, value: &Value<'_>) -> Result<bool, Unjudged> {
        let judge = || {
            JUDGEMENT.with(|judgement| {
                judgement.budget.reset();
                judgement.rounded.set(false);
                STAND_INS.set(self.stand_ins.clone());
                let is_valid = self.validator.is_valid(Instance(value));
                STAND_INS.set(None);
                judgement.budget.spend(0)?;
                let passes_for_integer = |inner: &Value<'_>| matches!(inner, Value::Number(number) if number.rounds_to_another_integer());
                if judgement.rounded.get() && (self.rounding_matters || value.descendants().any(passes_for_integer)) {
                    return Err(Unjudged::Rounded);
                }
                Ok(is_valid)
            })
        };
        with_stack(stack_for(self.chain_length, value.depth()), judge)
    }
}

/// Holds a document to its meta-schema.
pub(super) fn check_form(document: &Value<'_>) -> Result<(), Unusable> {
    let mut root = document.to_serde();
    let stand_ins = StandIns::inert(&mut root);
    stand_ins.put_into(&mut root);
    jsonschema::meta::validate(&root).map_err(|error| malformed(&error, &stand_ins))
}

fn options(formats: bool) -> ValidationOptions<'static, Arc<dyn Retrieve>, BudgetedJson> {
    // Draft 7 lets a validator assert the content keywords. Others do not, so neither do we.
    let options = jsonschema::options_for::<BudgetedJson>()
        .without_content_media_type_support("application/json");
    let encodings = ["base64", "base64url", "base32", "base32hex", "base16"];
    let options =
        encodings.into_iter().fold(options, ValidationOptions::without_content_encoding_support);
    options.should_validate_formats(formats)
}

/// The resources, with a function that sees each document on its way to jsonschema.
struct Intercepted<F>(Resources, F);

impl<F: Fn(&mut serde_json::Value) + Send + Sync> Retrieve for Intercepted<F> {
    fn retrieve(
        &self,
        uri: &Uri<String>,
    ) -> Result<serde_json::Value, Box<dyn std::error::Error + Send + Sync>> {
        let mut document = self.0.retrieve(uri)?;
        (self.1)(&mut document);
        Ok(document)
    }
}

/// A document, and every resource that jsonschema will ask for because of it.
fn with_resources(root: &serde_json::Value, resources: &Resources) -> Vec<serde_json::Value> {
    let documents = Arc::new(Mutex::new(vec![root.clone()]));
    let shared = documents.clone();
    let note = move |document: &mut serde_json::Value| {
        shared.lock().expect("no holder panics").push(document.clone());
    };
    let draft = Draft::default().detect(root);
    let registry = Registry::new().retriever(Intercepted(resources.clone(), note)).draft(draft);
    // If a reference leads nowhere, building the validator will say so.
    let registry = registry.add("json-schema:///", draft.create_resource_ref(root));
    drop(registry.and_then(|registry| registry.prepare()));
    std::mem::take(&mut documents.lock().expect("no holder panics"))
}

/// jsonschema's verdict on a schema, in our words so that an update cannot change them.
fn malformed(error: &ValidationError<'_>, stand_ins: &StandIns) -> Unusable {
    if let jsonschema::error::ValidationErrorKind::Referencing(error) = error.kind() {
        return references::unresolved(error);
    }
    let path = stand_ins.original_path(error.instance_path().as_str());
    let mut steps = path.rsplit('/');
    let cause = match (steps.next().unwrap_or_default(), steps.next()) {
        (_, Some("properties" | "$defs" | "definitions")) | ("", _) => "a schema must be an object",
        ("type", _) => {
            "`type` must name JSON types: string, integer, number, boolean, object, array or null"
        }
        ("required", _) => "`required` must be a list of different keys",
        ("items", _) => "`items` must be one schema in this draft; a tuple takes `prefixItems`",
        (keyword, _) => {
            let cause = format!(
                "the value of `{}` is not valid in this draft of JSON Schema",
                escaped(keyword)
            );
            return Unusable { path, cause };
        }
    };
    Unusable { path, cause: cause.into() }
}

/// Gives jsonschema our `pattern`, so that one engine and one budget serve both.
struct PatternKeyword(Arc<Pattern>);

impl<'i> Keyword<'i, BudgetedJson> for PatternKeyword {
    fn is_valid(&self, instance: Instance<'i>) -> bool {
        let is_match =
            |text: &str| JUDGEMENT.with(|judgement| self.0.is_match(text, &judgement.budget));
        instance.as_string().is_none_or(|text| is_match(&text).unwrap_or(false))
    }

    fn validate(&self, instance: Instance<'i>) -> Result<(), ValidationError<'i>> {
        self.is_valid(instance).then_some(()).ok_or_else(|| ValidationError::custom("no match"))
    }
}

/// jsonschema's check of one `format`.
#[derive(Debug)]
pub(crate) struct Format {
    is_regex: bool,
    validator: Validator<BudgetedJson>,
}

impl Format {
    pub(super) fn compile(name: &str, draft: Draft) -> Result<Self, Unusable> {
        let validator = options(true).with_draft(draft).build(&serde_json::json!({"format": name}));
        Ok(Self {
            is_regex: name == "regex",
            validator: validator.map_err(|error| malformed(&error, &StandIns::default()))?,
        })
    }

    pub(super) fn accepts(&self, text: &str, budget: &Budget) -> Result<bool, Exhausted> {
        let accepts = || {
            JUDGEMENT.with(|judgement| judgement.budget.reset());
            self.validator.is_valid(Instance(&text.into()))
        };
        if self.is_regex {
            budget.spend(text.len().saturating_mul(1024))?;
            return Ok(crate::stack::with_load_stack(accepts));
        }
        budget.spend(text.len().saturating_mul(4)).map(|()| accepts())
    }
}

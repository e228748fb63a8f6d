//! jsonschema, asked only for a yes or a no: its error reporting can exhaust memory.

use std::sync::Arc;

use jsonschema::json::Node as _;
use jsonschema::{Draft, Keyword, PatternOptions, ValidationError, ValidationOptions, Validator};

use super::instance::{Instance, KeyCost, Ours, SITTING};
use super::pattern::{self, CACHE_BYTES, MAX_COMPILED_BYTES, Pattern};
use super::resources::Survey;
use super::{Shape, Unjudged, Unusable, references};
use crate::budget::{Budget, Exhausted};
use crate::json::Value;
use crate::options::Settings;
use crate::refusal::escaped;

/// Where a dynamic reference leads is known only during a call, so the limit on hops cannot be
/// applied to it. The size of the whole schema is limited in its place.
const MAX_OBJECTS_IF_DYNAMIC: usize = 1024;
const MAX_IDS_IF_DYNAMIC: usize = 6;

/// What is charged for a pattern that at most a dynamic reference reaches.
const UNKNOWN_WIDTH: usize = 256;

#[derive(Debug)]
pub(super) struct Judge {
    validator: Validator<Ours>,
    key_cost: KeyCost,
    /// Whether rounding an integer beyond 64 bits could change a verdict.
    minds_rounding: bool,
    hops: usize,
}

impl Judge {
    pub(super) fn compile(
        document: &Value<'_>,
        shape: &Shape,
        settings: &Settings,
    ) -> Result<Self, Unusable> {
        let (own, supplied) = (Survey::of([document]), settings.resources.survey());
        // Rounding keeps order, so it matters only beside a number that it could land on.
        let minds_rounding = [&own, supplied]
            .iter()
            .any(|survey| survey.has_multiple_of || !survey.large.is_empty());
        let is_dynamic = own.has_dynamic_anchor;
        if is_dynamic && (own.objects > MAX_OBJECTS_IF_DYNAMIC || own.ids > MAX_IDS_IF_DYNAMIC) {
            return Err(Unusable::new(format!(
                "a schema with dynamic anchors is over the limit of {MAX_OBJECTS_IF_DYNAMIC} objects, or of {MAX_IDS_IF_DYNAMIC} with an `$id`"
            )));
        }
        let objects = if is_dynamic || supplied.has_dynamic_anchor { own.objects } else { 0 };
        let key_cost = key_cost(document, shape)?;
        let patterns = shape.patterns.clone();
        let mut options = options(settings.formats).with_retriever(settings.resources.clone());
        options = options.with_keyword("pattern", move |_, source, _| {
            let source = source.as_str().unwrap_or_default();
            let known = patterns.iter().find(|pattern| pattern.source() == source).cloned();
            let pattern = known.map_or_else(|| Pattern::compile(source).map(Arc::new), Ok);
            let pattern = pattern.map_err(|unusable| ValidationError::schema(unusable.cause))?;
            Ok(Box::new(PatternKeyword(pattern)))
        });
        options = if key_cost.backtracking_width == 0 {
            let engine = PatternOptions::regex().size_limit(MAX_COMPILED_BYTES);
            options.with_pattern_options(engine.dfa_size_limit(CACHE_BYTES))
        } else {
            let engine = PatternOptions::fancy_regex().backtrack_limit(KeyCost::STEPS);
            options.with_pattern_options(
                engine.size_limit(MAX_COMPILED_BYTES).dfa_size_limit(CACHE_BYTES),
            )
        };
        let validator = options.build(&document.to_serde()).map_err(|error| malformed(&error))?;
        Ok(Self {
            validator,
            key_cost,
            minds_rounding,
            hops: shape.hops + objects.min(MAX_OBJECTS_IF_DYNAMIC),
        })
    }

    pub(super) fn is_valid(&self, value: &Value<'_>) -> Result<bool, Unjudged> {
        let judge = || {
            SITTING.with(|sitting| {
                sitting.budget.reset();
                sitting.rounded.set(false);
                sitting.key_cost.set(self.key_cost);
                let is_valid = self.validator.is_valid(Instance(value));
                sitting.budget.spend(0)?;
                if self.minds_rounding && sitting.rounded.get() {
                    return Err(Unjudged::Rounded);
                }
                Ok(is_valid)
            })
        };
        crate::check::with_stack(self.hops, value, judge)
    }
}

/// Holds a document to its meta-schema.
pub(super) fn check_form(document: &Value<'_>) -> Result<(), Unusable> {
    jsonschema::meta::validate(&document.to_serde()).map_err(|error| malformed(&error))
}

fn options(formats: bool) -> ValidationOptions<'static, Arc<dyn jsonschema::Retrieve>, Ours> {
    // Draft 7 lets a validator assert the content keywords. Others do not, so neither do we.
    let options =
        jsonschema::options_for::<Ours>().without_content_media_type_support("application/json");
    let encodings = ["base64", "base64url", "base32", "base32hex", "base16"];
    let options =
        encodings.into_iter().fold(options, ValidationOptions::without_content_encoding_support);
    options.should_validate_formats(formats)
}

fn key_cost(document: &Value<'_>, shape: &Shape) -> Result<KeyCost, Unusable> {
    // The document has some that the shape has found no use for, and the shape those of resources.
    let written = document.descendants().filter_map(|value| value.get("patternProperties"));
    let written = written
        .map(|patterns| patterns.members().iter().map(|(source, _)| source.as_ref()).collect());
    let applied = shape.nodes().map(|node| {
        node.object.patterns.iter().map(|(pattern, _)| pattern.source()).collect::<Vec<_>>()
    });
    let (mut cost, mut has_boundary) = (KeyCost::default(), false);
    for sources in written.chain(applied) {
        let (mut linear, mut backtracking) = (0, 0);
        for source in sources {
            let known = shape.patterns.iter().find(|pattern| pattern.source() == source);
            let width = if pattern::backtracks(source) { &mut backtracking } else { &mut linear };
            *width += known.map_or(UNKNOWN_WIDTH, |pattern| pattern.width()) + Budget::STEP;
            has_boundary |= pattern::with_ascii_boundaries(source) != source;
        }
        cost.linear_width = cost.linear_width.max(linear);
        cost.backtracking_width = cost.backtracking_width.max(backtracking);
    }
    if has_boundary && cost.backtracking_width > 0 {
        return Err(Unusable::new(
            "`patternProperties` cannot use both word boundaries and lookaround",
        ));
    }
    Ok(cost)
}

/// jsonschema's verdict on a schema, in our words so that an update cannot change them.
fn malformed(error: &ValidationError<'_>) -> Unusable {
    if let jsonschema::error::ValidationErrorKind::Referencing(error) = error.kind() {
        return references::unresolved(error);
    }
    let path = error.instance_path().as_str().to_owned();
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

impl<'i> Keyword<'i, Ours> for PatternKeyword {
    fn is_valid(&self, instance: Instance<'i>) -> bool {
        let is_match = |text: &str| SITTING.with(|sitting| self.0.is_match(text, &sitting.budget));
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
    validator: Validator<Ours>,
}

impl Format {
    pub(super) fn compile(name: &str, draft: Draft) -> Result<Self, Unusable> {
        let validator = options(true).with_draft(draft).build(&serde_json::json!({"format": name}));
        Ok(Self {
            is_regex: name == "regex",
            validator: validator.map_err(|error| malformed(&error))?,
        })
    }

    pub(super) fn accepts(&self, text: &str, budget: &Budget) -> Result<bool, Exhausted> {
        let accepts = || {
            SITTING.with(|sitting| sitting.budget.reset());
            self.validator.is_valid(Instance(&text.into()))
        };
        if self.is_regex {
            budget.spend(text.len().saturating_mul(1024))?;
            return Ok(super::with_load_stack(accepts));
        }
        budget.spend(text.len().saturating_mul(4)).map(|()| accepts())
    }
}

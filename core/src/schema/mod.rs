//! From a JSON Schema to the two things that check values against it: the shape, which the walk
//! and the explanation follow, and the judge, which decides whatever the shape leaves open.

mod compare;
mod compile;
mod instance;
mod judge;
mod keywords;
mod kinds;
mod lenient;
mod link;
mod lint;
mod options;
mod pattern;
mod references;
mod resources;
mod root;
mod shape;
mod string_map;
mod subschemas;

use std::sync::{Arc, OnceLock};

pub(crate) use self::compile::follow;
use self::compile::{Compiled, Halt};
use self::judge::Judge;
pub(crate) use self::keywords::{
    Bound, Choices, CountRange, StringKeywords, Violation, first_repeat,
};
pub(crate) use self::kinds::Kinds;
pub(crate) use self::lenient::read_leniently;
pub(crate) use self::lint::find_mistakes;
pub use self::options::Undeclared;
pub(crate) use self::options::{KeyPolicy, SchemaOptions};
pub(crate) use self::pattern::PatternPool;
pub(crate) use self::resources::Resources;
pub(crate) use self::root::{Role, check_root};
pub(crate) use self::shape::{
    Applicator, Array, Deferred, Node, Object, Property, Shape, Subschema, Union,
};
pub(crate) use self::string_map::StringMap;
pub(crate) use self::subschemas::for_each_subschema;
use crate::budget::Exhausted;
use crate::json::{Limits, Value};
use crate::stack::with_load_stack;

const MAX_SCHEMA_BYTES: usize = 1 << 20;

/// Why a schema cannot be used.
#[derive(Debug, Clone)]
pub(crate) struct Unusable {
    /// A JSON Pointer into the schema.
    pub(crate) path: String,
    pub(crate) cause: String,
}

impl Unusable {
    pub(crate) fn new(cause: impl Into<String>) -> Self {
        Self { path: String::new(), cause: cause.into() }
    }

    /// Puts `step` before the fault's path.
    pub(crate) fn under(mut self, step: &str) -> Self {
        self.path.insert_str(0, &crate::text::shown_step(step));
        self
    }
}

/// A usable schema.
#[derive(Debug)]
pub(crate) struct Schema {
    pub(crate) shape: Shape,
    /// Compiled on first use if the shape has understood the whole schema, and at load if not.
    judge: OnceLock<Option<Box<Judge>>>,
}

impl Schema {
    /// `size_bound` is the length of some text that holds the schema, to spare measuring it.
    pub(crate) fn compile(
        document: &Value<'_>,
        size_bound: usize,
        role: Role,
        options: &SchemaOptions,
        patterns: &mut PatternPool,
    ) -> Result<Self, Unusable> {
        if size_bound > MAX_SCHEMA_BYTES && document.to_json().len() > MAX_SCHEMA_BYTES {
            let cause = format!("the schema is over the limit of {MAX_SCHEMA_BYTES} bytes");
            return Err(Unusable::new(cause));
        }
        let (Compiled { shape, understood }, resolved) =
            compile_shape(document, role, options, patterns)?;
        let Resolved { updated, gathered } = resolved;
        let document = updated.as_ref().unwrap_or(document);
        if understood {
            return Ok(Self { shape, judge: OnceLock::new() });
        }
        if gathered.is_none() {
            references::check_ids(document)?;
        }
        let flat =
            gathered.map_or(Ok(None), |gathered| gathered.flattened(document, shape.trusted))?;
        if flat.is_some() {
            judge::check_form(document)?;
        }
        let judge = Judge::compile(flat.as_ref().unwrap_or(document), &shape, options, patterns)?;
        Ok(Self { shape, judge: Some(Box::new(judge)).into() })
    }

    /// The schema that accepts everything.
    pub(crate) fn any() -> &'static Self {
        static ANY: Schema = Schema { shape: Shape::ANY, judge: OnceLock::new() };
        &ANY
    }

    /// Asks jsonschema. `document` gives the text that the schema was compiled from.
    pub(crate) fn judge(
        &self,
        value: &Value<'_>,
        options: &SchemaOptions,
        document: impl FnOnce() -> String,
    ) -> Result<bool, Unjudged> {
        let judge = self.judge.get_or_init(|| {
            with_load_stack(|| {
                let text = document();
                let document = Value::parse(text.as_bytes(), Limits::NONE).ok()?;
                Judge::compile(&document, &self.shape, options, &mut PatternPool::default())
                    .ok()
                    .map(Box::new)
            })
        });
        judge.as_ref().ok_or(Exhausted)?.is_valid(value)
    }

    pub(crate) fn patterns(&self) -> &[Arc<pattern::Pattern>] {
        &self.shape.patterns
    }
}

impl Shape {
    /// The shape of a schema that is only to be compared, which needs no judge.
    pub(crate) fn of_arguments(
        document: &Value<'_>,
        options: &SchemaOptions,
        patterns: &mut PatternPool,
    ) -> Result<Self, Unusable> {
        compile_shape(document, Role::Arguments, options, patterns)
            .map(|(compiled, _)| compiled.shape)
    }
}

/// What it took to follow references that are more than pointers into the document.
#[derive(Default)]
struct Resolved<'a> {
    /// The document, if its references to the `resources` had to change.
    updated: Option<Value<'a>>,
    gathered: Option<references::Gathered>,
}

/// Compiles the shape. References are resolved in full only if some are more than local pointers.
fn compile_shape<'a>(
    document: &Value<'a>,
    role: Role,
    options: &SchemaOptions,
    patterns: &mut PatternPool,
) -> Result<(Compiled, Resolved<'a>), Unusable> {
    let (compiled, resolved) = match compile::local(document, options, patterns) {
        Err(Halt::NotLocal) => {
            references::check_ids(document)?;
            let updated = options.resources.with_updated_references(document)?;
            let gathered =
                references::gather(updated.as_ref().unwrap_or(document), &options.resources)?;
            let compiled = compile::gathered(&gathered.targets, options, patterns);
            (compiled, Resolved { updated, gathered: Some(gathered) })
        }
        compiled => (compiled, Resolved::default()),
    };
    let mut compiled = compiled.map_err(Halt::into_unusable)?;
    compiled.shape.key_policy = Some(options.key_policy.clone())
        .filter(|policy| role == Role::Arguments && policy.undeclared != Undeclared::Allow);
    Ok((compiled, resolved))
}

/// Why there is no verdict.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Unjudged {
    Exhausted,
    /// The verdict would rest on a rounded integer.
    Rounded,
}

impl From<Exhausted> for Unjudged {
    fn from(_: Exhausted) -> Self {
        Self::Exhausted
    }
}

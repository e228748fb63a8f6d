//! Builds the shape of a schema, and enforces the limits on its size.

mod node;

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;
use jsonschema::Draft;

use super::lenient::draft_of;
use super::pattern::Pattern;
use super::references::{TARGETS, Target};
use super::{Kinds, Node, PatternPool, Shape, Subschema, Unusable, link};
use crate::json::{Value, unescape_step};
use crate::schema::SchemaOptions;

const MAX_LEVELS: usize = 64;
const MAX_SUBSCHEMAS: usize = 50_000;
const MAX_PATTERNS: usize = 256;

pub(super) struct Compiled {
    pub(super) shape: Shape,
    /// Whether the shape has read every keyword and found it well formed, so that jsonschema could
    /// not refuse the schema.
    pub(super) understood: bool,
}

/// Why compiling has stopped.
pub(super) enum Halt {
    /// A reference is more than a pointer into this document, or an `$id` moves the base.
    NotLocal,
    Unusable(Unusable),
}

impl Halt {
    pub(super) fn into_unusable(self) -> Unusable {
        match self {
            Self::Unusable(unusable) => unusable,
            Self::NotLocal => Unusable::new("a reference does not lead to a schema"),
        }
    }

    fn under(self, step: &str) -> Self {
        match self {
            Self::Unusable(unusable) => unusable.under(step).into(),
            Self::NotLocal => self,
        }
    }
}

impl From<Unusable> for Halt {
    fn from(unusable: Unusable) -> Self {
        Self::Unusable(unusable)
    }
}

/// The shape of a schema whose references are all pointers into itself.
pub(super) fn local(
    document: &Value<'_>,
    options: &SchemaOptions,
    pool: &mut PatternPool,
) -> Result<Compiled, Halt> {
    let draft = draft_of(document, Draft::default());
    if draft == Draft::Unknown {
        return Err(Halt::NotLocal);
    }
    let compiler = Compiler::new(References::Local(document), options, pool);
    compiler.run(document, draft)
}

/// The shape of a schema whose references have been resolved to `targets`, the root first.
pub(super) fn gathered(
    targets: &[Target],
    options: &SchemaOptions,
    pool: &mut PatternPool,
) -> Result<Compiled, Halt> {
    let compiler = Compiler::new(References::Gathered(targets), options, pool);
    compiler.run(&targets[0].schema, targets[0].draft)
}

#[derive(Clone, Copy)]
enum References<'d> {
    Local(&'d Value<'d>),
    /// Each `$ref` holds an index into these.
    Gathered(&'d [Target]),
}

/// A subschema that has a node of its own because references lead, or may lead, to it.
struct Pending<'d> {
    node: usize,
    schema: &'d Value<'d>,
    draft: Draft,
    place: Cow<'d, str>,
}

struct Compiler<'d, 'p> {
    references: References<'d>,
    options: &'p SchemaOptions,
    pool: &'p mut PatternPool,
    nodes: Vec<Node>,
    patterns: Vec<Arc<Pattern>>,
    pending: Vec<Pending<'d>>,
    /// The node of each of `pending`, by the address of its schema.
    targets: HashMap<usize, usize>,
    draft: Draft,
    level: usize,
    subschema_count: usize,
    /// See [`Compiled::understood`].
    understood: bool,
    /// See [`Shape::trusted`].
    trusted: bool,
}

impl<'d, 'p> Compiler<'d, 'p> {
    fn new(
        references: References<'d>,
        options: &'p SchemaOptions,
        pool: &'p mut PatternPool,
    ) -> Self {
        Self {
            references,
            options,
            pool,
            nodes: Vec::new(),
            patterns: Vec::new(),
            pending: Vec::new(),
            targets: HashMap::default(),
            draft: Draft::default(),
            level: 0,
            subschema_count: 0,
            understood: matches!(references, References::Local(_)) && !options.formats,
            trusted: true,
        }
    }

    fn run(mut self, document: &'d Value<'d>, draft: Draft) -> Result<Compiled, Halt> {
        self.draft = draft;
        let mut root = self.subschema(document)?;
        let mut next = 0;
        while let Some(&Pending { node, schema, draft, .. }) = self.pending.get(next) {
            self.draft = draft;
            self.nodes[node] = self.node(schema).map_err(|mut halt| {
                if let Halt::Unusable(unusable) = &mut halt {
                    unusable.path.insert_str(0, &self.pending[next].place);
                }
                halt
            })?;
            next += 1;
        }
        let place = |node| {
            let target = self.pending.iter().find(|target| target.node == node);
            target.map(|target| target.place.to_string())
        };
        let chain_length = link::link(&mut self.nodes, &mut root, place)?;
        let (trusted, patterns) = (self.trusted, self.patterns);
        let shape = Shape { trusted, chain_length, patterns, ..Shape::new(root, self.nodes) };
        let understood = self.understood && self.trusted;
        Ok(Compiled { shape, understood })
    }

    fn subschema(&mut self, schema: &'d Value<'d>) -> Result<Subschema, Halt> {
        if let Some(kinds) = self.plain_type(schema) {
            return Ok(Subschema::leaf(kinds));
        }
        let node = self.node(schema)?;
        if node.applicators.is_empty() && node.own_unchecked == node.types {
            return Ok(Subschema::leaf(node.types));
        }
        self.nodes.push(node);
        Ok(Subschema::at(self.nodes.len() - 1))
    }

    /// The commonest subschema by far: one `type`, and annotations such as `description`.
    fn plain_type(&self, schema: &Value<'_>) -> Option<Kinds> {
        let mut kinds = None;
        for (keyword, value) in schema.members() {
            match (keyword.as_ref(), value) {
                ("type", Value::String(name)) if name != "object" => kinds = self.named_type(name),
                ("description" | "title", Value::String(_)) | ("default", _) => {}
                _ => return None,
            }
        }
        kinds.filter(|_| self.level < MAX_LEVELS)
    }

    fn named_type(&self, name: &str) -> Option<Kinds> {
        match name {
            "integer" if self.draft == Draft::Draft4 => Some(Kinds::DIGITS),
            _ => Kinds::named(name),
        }
    }

    fn node(&mut self, schema: &'d Value<'d>) -> Result<Node, Halt> {
        self.subschema_count += 1;
        if self.subschema_count > MAX_SUBSCHEMAS {
            let cause = format!("the schema is over the limit of {MAX_SUBSCHEMAS} subschemas");
            return Err(Unusable::new(cause).into());
        }
        if self.level == MAX_LEVELS {
            let cause = format!("subschemas nest past the limit of {MAX_LEVELS} levels");
            return Err(Unusable::new(cause).into());
        }
        let draft = self.draft;
        self.level += 1;
        let node = self.read_node(schema);
        self.level -= 1;
        self.draft = draft;
        node
    }

    fn reference(&mut self, reference: &'d Value<'d>) -> Result<Subschema, Halt> {
        let reference = reference.as_str().ok_or(Halt::NotLocal)?;
        match self.references {
            References::Local(document) => {
                let (schema, pointer) = follow(document, reference).ok_or(Halt::NotLocal)?;
                // jsonschema decides which characters a URI may hold.
                let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/$_.-".contains(&byte);
                self.understood &= reference[1..].bytes().all(is_plain);
                Ok(self.target(schema, self.draft, || pointer))
            }
            References::Gathered(targets) => {
                let target = reference
                    .strip_prefix(TARGETS)
                    .and_then(|at| targets.get(at.parse::<usize>().ok()?));
                let target = target.ok_or(Halt::NotLocal)?;
                Ok(self.target(&target.schema, target.draft, || target.place.as_str().into()))
            }
        }
    }

    fn target(
        &mut self,
        schema: &'d Value<'d>,
        draft: Draft,
        place: impl FnOnce() -> Cow<'d, str>,
    ) -> Subschema {
        let address = std::ptr::from_ref(schema).addr();
        Subschema::at(*self.targets.entry(address).or_insert_with(|| {
            let (node, place) = (self.nodes.len(), place());
            self.nodes.push(Node::default());
            self.pending.push(Pending { node, schema, draft, place });
            node
        }))
    }

    fn pattern(&mut self, source: &str) -> Result<Arc<Pattern>, Unusable> {
        if let Some(known) = self.patterns.iter().find(|known| known.source() == source) {
            return Ok(known.clone());
        }
        if self.patterns.len() == MAX_PATTERNS {
            let cause =
                format!("the schema is over the limit of {MAX_PATTERNS} different patterns");
            return Err(Unusable::new(cause));
        }
        let pattern = self.pool.get(source)?;
        self.patterns.push(pattern.clone());
        Ok(pattern)
    }
}

/// The schema that a reference such as `#/$defs/a` leads to in its own document, and its pointer.
pub(crate) fn follow<'d, 'r>(
    document: &'d Value<'d>,
    reference: &'r str,
) -> Option<(&'d Value<'d>, Cow<'r, str>)> {
    let pointer = percent_encoding::percent_decode_str(reference.strip_prefix('#')?);
    let pointer = pointer.decode_utf8().ok()?;
    let mut steps = pointer.split('/');
    steps.next().filter(|anchor| anchor.is_empty())?;
    let target = steps.try_fold(document, |value, step| match value {
        Value::Array(items) => items.get(step.parse::<usize>().ok()?),
        _ => value.get(&unescape_step(step)),
    })?;
    matches!(target, Value::Object(_) | Value::Bool(_)).then_some((target, pointer))
}

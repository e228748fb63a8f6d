//! The shape: a schema compiled to flat nodes, one for each subschema that is more than a type.

use std::sync::{Arc, LazyLock};

use super::keywords::{NumberKeywords, StringKeywords};
use super::pattern::Pattern;
use super::{Choices, CountRange, Kinds, StringMap};
use crate::schema::KeyPolicy;

/// The fields that most calls read come first.
#[derive(Debug)]
#[repr(C)]
pub(crate) struct Shape {
    pub(crate) root: Subschema,
    /// Whether the shape means what the schema means. It may not under a custom meta-schema or a
    /// change of draft; then it gives no verdicts, and serves only to explain the judge's.
    pub(crate) trusted: bool,
    pub(super) other_nodes: Vec<Node>,
    /// The root's node is here and not among the others, which spares each call a wait for memory.
    pub(crate) root_node: Option<Node>,
    /// The most subschemas that apply, one inside another, to a single value.
    pub(crate) chain_length: usize,
    pub(super) patterns: Vec<Arc<Pattern>>,
    /// What becomes of undeclared keys. `None` allows them all, as JSON Schema does.
    pub(crate) key_policy: Option<Arc<KeyPolicy>>,
}

impl Shape {
    /// The shape that accepts everything.
    pub(super) const ANY: Self = Self {
        root: Subschema::ANY,
        trusted: true,
        root_node: None,
        other_nodes: Vec::new(),
        chain_length: 0,
        patterns: Vec::new(),
        key_policy: None,
    };

    pub(super) fn new(root: Subschema, mut nodes: Vec<Node>) -> Self {
        let root_node = match root.node as usize {
            at if Some(at) == nodes.len().checked_sub(1) => nodes.pop(),
            at => nodes.get_mut(at).map(std::mem::take),
        };
        nodes.shrink_to_fit();
        Self { root, root_node, other_nodes: nodes, ..Self::ANY }
    }

    pub(crate) fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.root_node.iter().chain(&self.other_nodes)
    }

    /// `None` for a subschema that names types and nothing else, as most do.
    #[inline(always)]
    pub(crate) fn node(&self, subschema: Subschema) -> Option<&Node> {
        if subschema.node == self.root.node {
            return self.root_node.as_ref();
        }
        self.other_nodes.get(subschema.node as usize)
    }

    /// The types that a subschema does not rule out.
    #[inline]
    pub(crate) fn possible(&self, subschema: Subschema) -> Kinds {
        self.node(subschema).map_or(subschema.unchecked, |node| node.possible)
    }
}

/// A subschema: the index of its node, if it needs one, and the types that need no checking.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Subschema {
    pub(crate) node: u32,
    /// The types whose every value it accepts. For `{"type": "string"}` that is strings; with a
    /// `minLength` too, it is none.
    pub(crate) unchecked: Kinds,
}

impl Subschema {
    pub(crate) const ANY: Self = Self::leaf(Kinds::ALL);
    pub(crate) const NEVER: Self = Self::leaf(Kinds::NONE);

    pub(crate) const fn leaf(unchecked: Kinds) -> Self {
        Self { node: u32::MAX, unchecked }
    }

    #[inline(always)]
    pub(crate) fn is_leaf(self) -> bool {
        self.node == u32::MAX
    }

    pub(super) const fn at(node: usize) -> Self {
        Self { node: node as u32, unchecked: Kinds::NONE }
    }
}

/// The keywords of one subschema. The fields that most calls read come first.
#[derive(Debug)]
#[repr(C)]
pub(crate) struct Node {
    /// What `type` allows.
    pub(crate) types: Kinds,
    /// The types whose every value passes the node's own keywords, which are all but `applicators`.
    pub(crate) own_unchecked: Kinds,
    /// The types that neither its own keywords nor its applicators rule out.
    pub(crate) possible: Kinds,
    /// The types for which only the judge can give a yes.
    pub(crate) needs_judge: Kinds,
    /// Whether `object` is all that there is to check of an object.
    pub(crate) is_plain_object: bool,
    /// Whether `array` is all that there is to check of an array.
    pub(crate) is_plain_array: bool,
    /// Whether `choices` is all that there is to check of a string.
    pub(crate) is_plain_enum: bool,
    pub(crate) choices: Option<Box<Choices>>,
    pub(crate) string: Option<Box<StringKeywords>>,
    pub(crate) number: Option<Box<NumberKeywords>>,
    pub(crate) applicators: Vec<Applicator>,
    pub(crate) object: Object,
    pub(crate) array: Array,
    pub(crate) deferred: Vec<Deferred>,
}

impl Node {
    /// The node that accepts everything.
    #[inline]
    pub(crate) fn any() -> &'static Self {
        static ANY: LazyLock<Node> = LazyLock::new(Node::default);
        &ANY
    }

    /// Every subschema that the node applies, to its value or inside it.
    pub(super) fn subschemas_mut(&mut self) -> Vec<&mut Subschema> {
        let (object, array) = (&mut self.object, &mut self.array);
        let mut subschemas = vec![&mut object.additional, &mut object.names, &mut array.items];
        subschemas.extend(object.keys.values_mut().map(|property| &mut property.subschema));
        subschemas.extend(object.patterns.iter_mut().map(|(_, subschema)| subschema));
        subschemas.extend(&mut array.prefix);
        subschemas.extend(self.applicators.iter_mut().flat_map(Applicator::subschemas_mut));
        subschemas.extend(self.deferred.iter_mut().filter_map(|deferred| match deferred {
            Deferred::Contains(subschema, _)
            | Deferred::DependentSchema(_, subschema)
            | Deferred::UnevaluatedProperties(subschema)
            | Deferred::UnevaluatedItems(subschema) => Some(subschema),
            Deferred::DependentKeys(..) | Deferred::Opaque => None,
        }));
        subschemas
    }

    /// The subschemas that apply to the node's own value.
    pub(crate) fn in_place(&self) -> impl Iterator<Item = Subschema> {
        let applied = self.applicators.iter().flat_map(Applicator::subschemas).copied();
        applied.chain(self.dependent_schemas())
    }

    /// The subschemas of `dependentSchemas`.
    pub(super) fn dependent_schemas(&self) -> impl Iterator<Item = Subschema> {
        self.deferred.iter().filter_map(|deferred| match deferred {
            Deferred::DependentSchema(_, subschema) => Some(*subschema),
            _ => None,
        })
    }

    /// The keys that `properties`, `required` or a dependency names.
    pub(super) fn declared_keys(&self) -> impl Iterator<Item = &str> {
        let in_dependencies = self.deferred.iter().flat_map(|deferred| {
            let (cause, keys) = match deferred {
                Deferred::DependentKeys(cause, keys) => (Some(cause), &keys[..]),
                Deferred::DependentSchema(cause, _) => (Some(cause), &[][..]),
                _ => (None, &[][..]),
            };
            cause.into_iter().chain(keys).map(|key| &**key)
        });
        self.object.keys.iter().map(|(key, _)| key).chain(in_dependencies)
    }
}

impl Default for Node {
    fn default() -> Self {
        Self {
            types: Kinds::ALL,
            own_unchecked: Kinds::ALL,
            possible: Kinds::ALL,
            needs_judge: Kinds::NONE,
            is_plain_object: true,
            is_plain_array: true,
            is_plain_enum: false,
            applicators: Vec::new(),
            choices: None,
            object: Object {
                keys: StringMap::default(),
                simple_keys: 0,
                required_mask: 0,
                required_beyond_mask: 0,
                additional: Subschema::ANY,
                names: Subschema::ANY,
                patterns: Vec::new(),
                size: CountRange::ANY,
                has_additional: false,
                has_properties: false,
                describes_members: false,
                is_open: false,
            },
            string: None,
            number: None,
            array: Array {
                prefix: Vec::new(),
                items: Subschema::ANY,
                length: CountRange::ANY,
                unique: false,
                has_items: false,
            },
            deferred: Vec::new(),
        }
    }
}

#[derive(Debug)]
#[repr(C)]
pub(crate) struct Object {
    /// How many keys, from the first, need nothing but their own subschema and a bit to mark them seen.
    pub(crate) simple_keys: usize,
    /// The required keys among the first 64.
    pub(crate) required_mask: u64,
    pub(crate) required_beyond_mask: usize,
    pub(crate) size: CountRange,
    /// The keys of `properties` and of `required`.
    pub(crate) keys: StringMap<Property>,
    pub(crate) names: Subschema,
    pub(crate) patterns: Vec<(Arc<Pattern>, Subschema)>,
    pub(crate) additional: Subschema,
    pub(crate) has_additional: bool,
    /// Whether the schema has the keyword `properties`, even an empty one.
    pub(crate) has_properties: bool,
    /// Whether it declares some property, or says what becomes of the others.
    pub(crate) describes_members: bool,
    /// Whether it takes keys that it does not declare, by `additionalProperties` or the like.
    pub(crate) is_open: bool,
}

impl Object {
    /// Whether the schema says what the object holds. If not, the object is a map. At the root, an
    /// empty `properties` says that the tool takes no arguments.
    pub(crate) fn is_described(&self, is_root: bool) -> bool {
        self.describes_members || is_root && self.has_properties
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Property {
    pub(crate) subschema: Subschema,
    pub(crate) required: bool,
    /// False for a key that only `required` names.
    pub(crate) declared: bool,
    /// The key's [`style_digest`](crate::text::style_digest).
    pub(crate) style: u16,
}

#[derive(Debug)]
pub(crate) struct Array {
    pub(crate) prefix: Vec<Subschema>,
    pub(crate) items: Subschema,
    pub(crate) length: CountRange,
    pub(crate) unique: bool,
    /// Whether `items` is given, even if it takes anything.
    pub(crate) has_items: bool,
}

impl Array {
    #[inline(always)]
    pub(crate) fn subschema(&self, index: usize) -> Subschema {
        self.prefix.get(index).copied().unwrap_or(self.items)
    }
}

/// A keyword that applies subschemas to the node's own value.
#[derive(Debug)]
pub(crate) enum Applicator {
    /// `$ref`, or one member of `allOf`.
    All(Subschema),
    Union(Box<Union>),
    Not(Subschema),
    /// `if`, `then` and `else`.
    If([Subschema; 3]),
}

impl Applicator {
    pub(crate) fn subschemas(&self) -> &[Subschema] {
        match self {
            Self::All(subschema) | Self::Not(subschema) => std::slice::from_ref(subschema),
            Self::Union(union) => &union.branches,
            Self::If(subschemas) => subschemas,
        }
    }

    fn subschemas_mut(&mut self) -> &mut [Subschema] {
        match self {
            Self::All(subschema) | Self::Not(subschema) => std::slice::from_mut(subschema),
            Self::Union(union) => &mut union.branches,
            Self::If(subschemas) => subschemas,
        }
    }
}

/// `anyOf`, or `oneOf` if exclusive.
#[derive(Debug)]
pub(crate) struct Union {
    pub(crate) branches: Vec<Subschema>,
    pub(crate) exclusive: bool,
    /// For each kind of value, the branch that may take it, where just one may.
    pub(crate) only: [Option<Subschema>; 6],
    /// The discriminator key of a union of objects, and the branch for each of its values.
    pub(crate) tag: Option<(Box<str>, StringMap<Subschema>)>,
    /// The one branch for each string, where every branch that takes strings lists its own.
    pub(crate) strings: Option<StringMap<Subschema>>,
}

/// A keyword that the walk leaves to the judge. The explanation reads it to say what is wrong.
#[derive(Debug)]
pub(crate) enum Deferred {
    Contains(Subschema, CountRange),
    DependentKeys(Box<str>, Vec<Box<str>>),
    DependentSchema(Box<str>, Subschema),
    UnevaluatedProperties(Subschema),
    UnevaluatedItems(Subschema),
    /// A dynamic reference, or a keyword that only the judge can read.
    Opaque,
}

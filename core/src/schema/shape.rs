//! The shape: a flat digest of a schema's structure.

use std::sync::{Arc, LazyLock};

use super::keywords::{NumberRules, StringRules};
use super::pattern::Pattern;
use super::{Choices, Keys, Kinds, Span};
use crate::schema::KeyPolicy;

#[derive(Debug)]
#[repr(C)]
pub(crate) struct Shape {
    pub(crate) root: Rule,
    /// Whether the shape means what the schema means. It may not under a custom meta-schema or a
    /// change of draft; then it gives no verdicts, and serves only to explain the judge's.
    pub(crate) trusted: bool,
    /// The root's node is here and not among the others, which spares each call a wait for memory.
    pub(crate) root_node: Option<Node>,
    pub(super) other_nodes: Vec<Node>,
    /// The most subschemas that apply, one inside another, to a single value.
    pub(crate) hops: usize,
    pub(super) patterns: Vec<Arc<Pattern>>,
    /// What becomes of undeclared keys. `None` allows them all, as JSON Schema does.
    pub(crate) key_policy: Option<Arc<KeyPolicy>>,
}

impl Shape {
    /// The shape that accepts everything.
    pub(super) const ANY: Self = Self {
        root: Rule::ANY,
        trusted: true,
        root_node: None,
        other_nodes: Vec::new(),
        hops: 0,
        patterns: Vec::new(),
        key_policy: None,
    };

    pub(super) fn new(root: Rule, mut nodes: Vec<Node>) -> Self {
        let root_node = match root.node as usize {
            at if Some(at) == nodes.len().checked_sub(1) => nodes.pop(),
            at => nodes.get_mut(at).map(std::mem::take),
        };
        nodes.shrink_to_fit();
        Self { root, root_node, other_nodes: nodes, ..Self::ANY }
    }

    pub(super) fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.root_node.iter().chain(&self.other_nodes)
    }

    /// `None` for a subschema that names types and nothing else, as most do.
    #[inline(always)]
    pub(crate) fn node(&self, rule: Rule) -> Option<&Node> {
        if rule.node == self.root.node {
            return self.root_node.as_ref();
        }
        self.other_nodes.get(rule.node as usize)
    }

    /// The types that a subschema does not rule out.
    #[inline]
    pub(crate) fn possible(&self, rule: Rule) -> Kinds {
        self.node(rule).map_or(rule.free, |node| node.possible)
    }
}

/// A subschema.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Rule {
    pub(crate) node: u32,
    /// The types that it accepts whatever the value.
    pub(crate) free: Kinds,
}

impl Rule {
    pub(crate) const ANY: Self = Self::leaf(Kinds::ALL);
    pub(crate) const NEVER: Self = Self::leaf(Kinds::NONE);

    pub(crate) const fn leaf(free: Kinds) -> Self {
        Self { node: u32::MAX, free }
    }

    #[inline(always)]
    pub(crate) fn is_leaf(self) -> bool {
        self.node == u32::MAX
    }

    pub(super) const fn at(node: usize) -> Self {
        Self { node: node as u32, free: Kinds::NONE }
    }
}

/// The keywords of one subschema. The fields that most calls read come first.
#[derive(Debug)]
#[repr(C)]
pub(crate) struct Node {
    /// What `type` allows.
    pub(crate) types: Kinds,
    /// The types that the node's own keywords, which are all but `parts`, accept unread.
    pub(crate) own_free: Kinds,
    /// The types that neither its own keywords nor its parts rule out.
    pub(crate) possible: Kinds,
    /// The types for which only the judge can give a yes.
    pub(crate) judged: Kinds,
    /// Whether `object` is all that there is to check of an object.
    pub(crate) is_plain_object: bool,
    /// Whether `choices` is all that there is to check of a string.
    pub(crate) is_plain_enum: bool,
    pub(crate) choices: Option<Box<Choices>>,
    pub(crate) string: Option<Box<StringRules>>,
    pub(crate) number: Option<Box<NumberRules>>,
    pub(crate) parts: Vec<Part>,
    pub(crate) object: Object,
    pub(crate) array: Array,
    pub(crate) rest: Vec<Rest>,
}

impl Node {
    /// The node that accepts everything.
    #[inline]
    pub(crate) fn any() -> &'static Self {
        static ANY: LazyLock<Node> = LazyLock::new(Node::default);
        &ANY
    }

    /// Every subschema that the node applies, to its value or inside it.
    pub(super) fn rules_mut(&mut self) -> Vec<&mut Rule> {
        let (object, array) = (&mut self.object, &mut self.array);
        let mut rules = vec![&mut object.additional, &mut object.names, &mut array.items];
        rules.extend(object.keys.values_mut().map(|property| &mut property.rule));
        rules.extend(object.patterns.iter_mut().map(|(_, rule)| rule));
        rules.extend(&mut array.prefix);
        rules.extend(self.parts.iter_mut().flat_map(Part::rules_mut));
        rules.extend(self.rest.iter_mut().filter_map(|rest| match rest {
            Rest::Contains(rule, _)
            | Rest::DependentSchema(_, rule)
            | Rest::UnevaluatedProperties(rule)
            | Rest::UnevaluatedItems(rule) => Some(rule),
            Rest::DependentKeys(..) | Rest::Opaque => None,
        }));
        rules
    }

    /// The subschemas that apply to the node's own value.
    pub(crate) fn in_place(&self) -> impl Iterator<Item = Rule> {
        let dependents = self.rest.iter().filter_map(|rest| match rest {
            Rest::DependentSchema(_, rule) => Some(*rule),
            _ => None,
        });
        self.parts.iter().flat_map(Part::rules).copied().chain(dependents)
    }
}

impl Default for Node {
    fn default() -> Self {
        Self {
            types: Kinds::ALL,
            own_free: Kinds::ALL,
            possible: Kinds::ALL,
            judged: Kinds::NONE,
            is_plain_object: true,
            is_plain_enum: false,
            parts: Vec::new(),
            choices: None,
            object: Object {
                keys: Keys::default(),
                simple_keys: 0,
                required_mask: 0,
                required_beyond_mask: 0,
                additional: Rule::ANY,
                names: Rule::ANY,
                patterns: Vec::new(),
                size: Span::ANY,
                has_additional: false,
                has_properties: false,
                describes_members: false,
                is_open: false,
            },
            string: None,
            number: None,
            array: Array {
                prefix: Vec::new(),
                items: Rule::ANY,
                length: Span::ANY,
                unique: false,
                has_items: false,
            },
            rest: Vec::new(),
        }
    }
}

#[derive(Debug)]
#[repr(C)]
pub(crate) struct Object {
    /// How many keys, from the first, need nothing but their own rule and a bit to mark them seen.
    pub(crate) simple_keys: usize,
    /// The required keys among the first 64.
    pub(crate) required_mask: u64,
    pub(crate) required_beyond_mask: usize,
    pub(crate) size: Span,
    /// The keys of `properties` and of `required`.
    pub(crate) keys: Keys<Property>,
    pub(crate) names: Rule,
    pub(crate) patterns: Vec<(Arc<Pattern>, Rule)>,
    pub(crate) additional: Rule,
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
    pub(crate) rule: Rule,
    pub(crate) required: bool,
    /// False for a key that only `required` names.
    pub(crate) declared: bool,
    /// The key's [`style_digest`](crate::text::style_digest).
    pub(crate) style: u16,
}

#[derive(Debug)]
pub(crate) struct Array {
    pub(crate) prefix: Vec<Rule>,
    pub(crate) items: Rule,
    pub(crate) length: Span,
    pub(crate) unique: bool,
    /// Whether `items` is given, even if it takes anything.
    pub(crate) has_items: bool,
}

impl Array {
    #[inline(always)]
    pub(crate) fn rule(&self, index: usize) -> Rule {
        self.prefix.get(index).copied().unwrap_or(self.items)
    }
}

/// A keyword that applies subschemas to the node's own value.
#[derive(Debug)]
pub(crate) enum Part {
    /// `$ref`, or one member of `allOf`.
    All(Rule),
    Union(Box<Union>),
    Not(Rule),
    /// `if`, `then` and `else`.
    If([Rule; 3]),
}

impl Part {
    pub(crate) fn rules(&self) -> &[Rule] {
        match self {
            Self::All(rule) | Self::Not(rule) => std::slice::from_ref(rule),
            Self::Union(union) => &union.branches,
            Self::If(rules) => rules,
        }
    }

    fn rules_mut(&mut self) -> &mut [Rule] {
        match self {
            Self::All(rule) | Self::Not(rule) => std::slice::from_mut(rule),
            Self::Union(union) => &mut union.branches,
            Self::If(rules) => rules,
        }
    }
}

/// `anyOf`, or `oneOf` if exclusive.
#[derive(Debug)]
pub(crate) struct Union {
    pub(crate) branches: Vec<Rule>,
    pub(crate) exclusive: bool,
    /// For each kind of value, the branch that may take it, where just one may.
    pub(crate) only: [Option<Rule>; 6],
    /// A key whose value leaves one branch for an object, and that branch for each value.
    pub(crate) tag: Option<(Box<str>, Keys<Rule>)>,
    /// The one branch for each string, where every branch that takes strings lists its own.
    pub(crate) words: Option<Keys<Rule>>,
}

/// A keyword that the walk leaves to the judge. The explanation reads it to say what is wrong.
#[derive(Debug)]
pub(crate) enum Rest {
    Contains(Rule, Span),
    DependentKeys(Box<str>, Vec<Box<str>>),
    DependentSchema(Box<str>, Rule),
    UnevaluatedProperties(Rule),
    UnevaluatedItems(Rule),
    /// A dynamic reference, or a keyword that only the judge can read.
    Opaque,
}

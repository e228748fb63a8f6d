//! Says in a few words what a subschema takes.

use std::cmp::Ordering;

use smallvec::SmallVec;

use crate::json::Value;
use crate::refusal::{escaped, listed, push_quoted, quoted};
use crate::schema::{Bound, Choices, Kinds, Node, Part, Rule, Shape, Span};

/// Enough alternatives for any real union. References can multiply them without end.
const MAX_VISITS: usize = 2048;
const MAX_LISTED: usize = 30;

/// The alternatives that some subschemas offer, with unions and references opened.
pub(in crate::check) struct Expected<'s> {
    shape: &'s Shape,
    /// Each list of values, and the types that are allowed beside it.
    choices: SmallVec<[(&'s Choices, Kinds); 2]>,
    /// The types of each other alternative, and its node if it has one.
    typed: SmallVec<[(Kinds, Option<&'s Node>); 2]>,
}

impl<'s> Expected<'s> {
    pub(in crate::check) fn of(shape: &'s Shape, rules: &[Rule]) -> Self {
        let (mut choices, mut typed) = (SmallVec::<[(&Choices, Kinds); 2]>::new(), SmallVec::new());
        let mut pending: SmallVec<[_; 4]> =
            rules.iter().rev().map(|&rule| (rule, Kinds::ALL)).collect();
        for _ in 0..MAX_VISITS {
            let Some((rule, outer)) = pending.pop() else {
                break;
            };
            let (kinds, node) = (outer & shape.possible(rule), shape.node(rule));
            let says_nothing = node.is_some_and(|node| node.own_free == node.types);
            match node.map(|node| (&node.choices, &node.parts[..])) {
                Some((Some(own), _))
                    if choices.iter().any(|&(known, _)| std::ptr::eq(known, &**own)) => {}
                Some((Some(own), _)) => choices.push((own, kinds)),
                Some((_, [Part::Union(union)])) if says_nothing => {
                    pending.extend(
                        union.branches.iter().take(MAX_VISITS).rev().map(|&rule| (rule, kinds)),
                    );
                }
                Some((_, [Part::All(inner)])) if says_nothing => pending.push((*inner, kinds)),
                _ if kinds == Kinds::NONE => {}
                _ => typed.push((kinds, node)),
            }
        }
        Self { shape, choices, typed }
    }

    /// Only the alternatives of these types.
    pub(super) fn narrowed(mut self, kinds: Kinds) -> Self {
        self.typed.iter_mut().for_each(|(own, _)| *own = *own & kinds);
        self
    }

    pub(super) fn is_only_choices(&self) -> bool {
        self.typed.is_empty()
    }

    pub(super) fn is_anything(&self) -> bool {
        self.typed.iter().any(|(kinds, node)| *kinds == Kinds::ALL && node.is_none())
    }

    pub(super) fn is_nothing(&self) -> bool {
        self.typed.is_empty() && self.words().next().is_none() && self.others().next().is_none()
    }

    /// Whether values are listed, but none of a type that is allowed. Real schemas do this.
    pub(super) fn is_contradictory(&self) -> bool {
        self.is_nothing() && !self.choices.is_empty()
    }

    /// The strings that are listed.
    pub(in crate::check) fn words(&self) -> impl Iterator<Item = &'s str> + Clone {
        let lists = self.choices.iter().filter(|(_, kinds)| kinds.meets(Kinds::STRING));
        lists.flat_map(|(choices, _)| choices.strings.iter().map(|(word, ())| word))
    }

    fn others(&self) -> impl Iterator<Item = &Value<'static>> {
        self.choices.iter().flat_map(|(choices, kinds)| {
            choices.others.iter().filter(|value| kinds.meets(Kinds::of(value)))
        })
    }

    /// As in `one of "a", "b"`.
    fn values(&self) -> Option<String> {
        let count = self.words().count() + self.others().count();
        let mut out = String::with_capacity(16 * count.min(MAX_LISTED));
        let mut separator = if count == 1 { "" } else { "one of " };
        for word in self.words().take(MAX_LISTED) {
            out.push_str(std::mem::replace(&mut separator, ", "));
            push_quoted(&mut out, word);
        }
        for value in self.others().take(MAX_LISTED.saturating_sub(self.words().count())) {
            out.extend([std::mem::replace(&mut separator, ", "), &escaped(&value.to_json())]);
        }
        if count > MAX_LISTED {
            out += &format!(" and {} more", count - MAX_LISTED);
        }
        (count > 0).then_some(out)
    }

    /// As in "a string of at most 80 characters, or null".
    pub(super) fn phrase(&self) -> String {
        self.phrase_to(2)
    }

    fn phrase_to(&self, depth: usize) -> String {
        let mut phrases = SmallVec::<[String; 2]>::from_iter(self.values());
        for &(kinds, node) in self.typed.iter().take(8) {
            if kinds == Kinds::ALL && node.is_none() {
                return "any value".into();
            }
            for (kind, name) in type_names(kinds) {
                let mut phrase = name.to_owned();
                if let Some(node) = node.filter(|_| depth > 0) {
                    self.add_details(&mut phrase, kind, node, depth - 1);
                }
                if !phrases.contains(&phrase) {
                    phrases.push(phrase);
                }
            }
        }
        match &mut phrases[..] {
            [only] => std::mem::take(only),
            all if all.iter().all(|phrase| phrase.len() <= 10) => all.join(" or "),
            all => all.join(", or "),
        }
    }

    fn add_details(&self, phrase: &mut String, kind: Kinds, node: &Node, depth: usize) {
        let mut add = |parts: &[&str]| phrase.extend(parts.iter().copied());
        if let (Kinds::STRING, Some(rules)) = (kind, &node.string) {
            if let Some(length) = span(rules.length, "character") {
                add(&[" of ", &length]);
            }
            if let Some(pattern) = &rules.pattern {
                add(&[" that matches ", &regex(pattern.source())]);
            }
            if let Some(format) = &rules.format {
                add(&[" in the format ", &quoted(format.name())]);
            }
        } else if let (true, Some(rules)) = (Kinds::NUMBER.contains(kind), &node.number) {
            for (index, limit) in rules.bounds.iter().enumerate() {
                add(&[if index == 0 { " that is " } else { " and " }, &bound(limit)]);
            }
        } else if kind == Kinds::ARRAY {
            if let Some(length) = span(node.array.length, "item") {
                add(&[" of ", &length]);
            }
            let items = Self::of(self.shape, &[node.array.items]);
            if node.array.prefix.is_empty() && !items.is_anything() && !items.is_nothing() {
                add(&[" (each item ", &items.phrase_to(depth), ")"]);
            }
        } else if kind == Kinds::OBJECT && !node.object.keys.is_empty() {
            let keys = node.object.keys.iter();
            let any_required = keys.clone().any(|(_, property)| property.required);
            let keys = keys.filter(|(_, property)| property.required == any_required);
            let list = listed(keys.clone().map(|(key, _)| quoted(key)), keys.count(), 10);
            add(&[if any_required { " with " } else { " that may have " }, &list]);
        }
    }
}

fn type_names(kinds: Kinds) -> impl Iterator<Item = (Kinds, &'static str)> {
    let number = if kinds.meets(Kinds::FRACTION) { "a number" } else { "an integer" };
    let names = [
        (Kinds::STRING, "a string"),
        (Kinds::NUMBER, number),
        (Kinds::BOOL, "a boolean"),
        (Kinds::ARRAY, "an array"),
        (Kinds::OBJECT, "an object"),
        (Kinds::NULL, "null"),
    ];
    names.into_iter().filter(move |(kind, _)| kinds.meets(*kind))
}

/// A pattern between slashes, where its backslashes need no doubling.
pub(super) fn regex(source: &str) -> String {
    format!("/{}/", crate::refusal::escaped_up_to(source, 400))
}

pub(super) fn bound(bound: &Bound) -> String {
    let relation = match (bound.side, bound.exclusive) {
        (Ordering::Greater, false) => "at least",
        (Ordering::Greater, true) => "greater than",
        (_, false) => "at most",
        (_, true) => "less than",
    };
    format!("{relation} {}", escaped(&bound.limit.to_string()))
}

/// As in "at least 1 item" or "2 to 5 items".
pub(super) fn span(span: Span, unit: &str) -> Option<String> {
    let counted = |count: usize| format!("{count} {unit}{}", if count == 1 { "" } else { "s" });
    Some(match (span.min, span.max) {
        (0, usize::MAX) => return None,
        (min, usize::MAX) => format!("at least {}", counted(min)),
        (min, max) if min == max => format!("exactly {}", counted(min)),
        (0, max) => format!("at most {}", counted(max)),
        (min, max) => format!("{min} to {}", counted(max)),
    })
}

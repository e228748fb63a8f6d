//! Says in a few words what a subschema takes.

use std::cmp::Ordering;
use std::ops::{BitOr, Range};

use smallvec::SmallVec;

use super::Subschemas;
use crate::budget::Budget;
use crate::json::{Number, Value};
use crate::schema::{
    Applicator, Bound, Choices, CountRange, Kinds, Node, Shape, StringKeywords, Subschema,
};
use crate::text::{escaped, listed, push_quoted, quoted};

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
    /// How many subschemas were looked at.
    visits: usize,
}

impl<'s> Expected<'s> {
    pub(in crate::check) fn of(shape: &'s Shape, subschemas: &[Subschema]) -> Self {
        let (mut choices, mut typed) = (SmallVec::<[(&Choices, Kinds); 2]>::new(), SmallVec::new());
        let mut pending: SmallVec<[_; 4]> =
            subschemas.iter().rev().map(|&subschema| (subschema, Kinds::ALL)).collect();
        let mut visits = 0;
        while visits < MAX_VISITS
            && let Some((subschema, outer)) = pending.pop()
        {
            visits += 1;
            let (kinds, node) = (outer & shape.possible(subschema), shape.node(subschema));
            let says_nothing = node.is_some_and(|node| node.own_unchecked == node.types);
            match node.map(|node| (&node.choices, &node.applicators[..])) {
                Some((Some(own), _))
                    if choices.iter().any(|&(known, _)| std::ptr::eq(known, &**own)) => {}
                Some((Some(own), _)) => choices.push((own, kinds)),
                Some((_, [Applicator::Union(union)])) if says_nothing => {
                    pending.extend(
                        union
                            .branches
                            .iter()
                            .take(MAX_VISITS)
                            .rev()
                            .map(|&subschema| (subschema, kinds)),
                    );
                }
                Some((_, [Applicator::All(inner)])) if says_nothing => {
                    pending.push((*inner, kinds))
                }
                _ if kinds == Kinds::NONE => {}
                _ => typed.push((kinds, node)),
            }
        }
        Self { shape, choices, typed, visits: visits + pending.len() }
    }

    /// The price, in units of work, of finding the alternatives and comparing a value with each.
    pub(in crate::check) fn cost(&self) -> usize {
        let words = self.words().map(|word| 4 * Budget::STEP + word.len());
        self.visits * (4 * Budget::STEP + self.choices.len()) + words.sum::<usize>()
    }

    /// What the alternatives that are arrays take as their first item.
    pub(in crate::check) fn first_item(&self) -> Self {
        let arrays = self.typed.iter().filter(|(kinds, _)| kinds.meets(Kinds::ARRAY));
        let items =
            arrays.map(|(_, node)| node.map_or(Subschema::ANY, |own| own.array.subschema(0)));
        Self::of(self.shape, &items.collect::<Subschemas>())
    }

    /// The types of all the alternatives.
    pub(in crate::check) fn kinds(&self) -> Kinds {
        let listed = self.choices.iter().map(|&(_, kinds)| kinds);
        listed.chain(self.typed.iter().map(|&(kinds, _)| kinds)).fold(Kinds::NONE, BitOr::bitor)
    }

    /// The nodes of the alternatives that are not lists of values.
    pub(in crate::check) fn nodes(&self) -> impl Iterator<Item = &'s Node> {
        self.typed.iter().filter_map(|&(_, node)| node)
    }

    /// Only the alternatives of these types.
    pub(in crate::check) fn narrowed(mut self, kinds: Kinds) -> Self {
        self.typed.iter_mut().for_each(|(own, _)| *own = *own & kinds);
        self
    }

    pub(in crate::check) fn is_only_choices(&self) -> bool {
        self.typed.is_empty()
    }

    pub(in crate::check) fn is_anything(&self) -> bool {
        self.typed.iter().any(takes_anything)
    }

    pub(in crate::check) fn is_nothing(&self) -> bool {
        self.typed.is_empty() && self.words().next().is_none() && self.others().next().is_none()
    }

    /// Whether values are listed, but none of a type that is allowed. Real schemas do this.
    pub(in crate::check) fn is_contradictory(&self) -> bool {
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
    fn push_values(&self, out: &mut String) {
        let words = self.words().count();
        let count = words + self.others().count();
        let mut separator = if count == 1 { "" } else { "one of " };
        for word in self.words().take(MAX_LISTED) {
            out.push_str(std::mem::replace(&mut separator, ", "));
            push_quoted(out, word);
        }
        for value in self.others().take(MAX_LISTED.saturating_sub(words)) {
            let spelt = match value {
                Value::Number(number) => numeral(number),
                _ => escaped(&value.to_json()),
            };
            out.extend([std::mem::replace(&mut separator, ", "), &spelt]);
        }
        if count > MAX_LISTED {
            *out += &format!(" and {} more", count - MAX_LISTED);
        }
    }

    /// As in "a string of at most 80 characters, or null".
    pub(in crate::check) fn phrase(&self) -> String {
        let mut phrase = String::new();
        self.push_phrase(&mut phrase);
        phrase
    }

    pub(in crate::check) fn push_phrase(&self, out: &mut String) {
        self.push_to_depth(out, 2);
    }

    /// The alternatives are written end to end, and parted afterwards if there are several.
    fn push_to_depth(&self, out: &mut String, depth: usize) {
        let typed = &self.typed[..self.typed.len().min(8)];
        if typed.iter().any(takes_anything) {
            return out.push_str("any value");
        }
        let (first, mut phrases) = (out.len(), SmallVec::<[Range<usize>; 4]>::new());
        self.push_values(out);
        phrases.extend((out.len() > first).then_some(first..out.len()));
        for &(kinds, node) in typed {
            for (kind, name) in type_names(kinds) {
                let start = out.len();
                out.push_str(name);
                if let Some(node) = node.filter(|_| depth > 0) {
                    self.add_details(out, kind, node, depth - 1);
                }
                if phrases.iter().any(|earlier| out[earlier.clone()] == out[start..]) {
                    out.truncate(start);
                } else {
                    phrases.push(start..out.len());
                }
            }
        }
        let separator =
            if phrases.iter().all(|phrase| phrase.len() <= 10) { " or " } else { ", or " };
        phrases.iter().skip(1).rev().for_each(|phrase| out.insert_str(phrase.start, separator));
    }

    fn add_details(&self, phrase: &mut String, kind: Kinds, node: &Node, depth: usize) {
        let mut add = |parts: &[&str]| phrase.extend(parts.iter().copied());
        if let (Kinds::STRING, Some(keywords)) = (kind, &node.string) {
            if let Some(length) = range(keywords.length, "character") {
                add(&[" of ", &length]);
            }
            add(&[&form(keywords)]);
        } else if let (true, Some(keywords)) = (Kinds::NUMBER.contains(kind), &node.number) {
            for (index, limit) in keywords.bounds.iter().filter(is_telling).enumerate() {
                add(&[if index == 0 { " that is " } else { " and " }, &bound(limit)]);
            }
        } else if kind == Kinds::ARRAY {
            if let Some(length) = range(node.array.length, "item") {
                add(&[" of ", &length]);
            }
            let items = Self::of(self.shape, &[node.array.items]);
            if node.array.prefix.is_empty() && !items.is_anything() && !items.is_nothing() {
                phrase.push_str(" (each item ");
                items.push_to_depth(phrase, depth);
                phrase.push(')');
            }
        } else if kind == Kinds::OBJECT && !node.object.keys.is_empty() {
            let keys = node.object.keys.iter();
            let any_required = keys.clone().any(|(_, property)| property.required);
            let keys = keys.filter(|(_, property)| property.required == any_required);
            let shown = keys.clone().map(|(key, own)| self.key_and_constant(key, own.subschema));
            let list = listed(shown, keys.count(), 10);
            add(&[if any_required { " with " } else { " that may have " }, &list]);
        }
    }

    /// A key, and its value if only one is allowed, as for the tag of a union's branch.
    fn key_and_constant(&self, key: &str, subschema: Subschema) -> String {
        let (mut phrase, value) = (quoted(key), Self::of(self.shape, &[subschema]));
        if value.is_only_choices()
            && value.words().take(2).count() + value.others().take(2).count() == 1
        {
            phrase.push_str(": ");
            value.push_values(&mut phrase);
        }
        phrase
    }
}

fn takes_anything((kinds, node): &(Kinds, Option<&Node>)) -> bool {
    *kinds == Kinds::ALL && node.is_none()
}

fn type_names(kinds: Kinds) -> impl Iterator<Item = (Kinds, &'static str)> {
    let names = [
        (Kinds::STRING, "a string"),
        (Kinds::NUMBER, number_name(kinds)),
        (Kinds::BOOL, "a boolean"),
        (Kinds::ARRAY, "an array"),
        (Kinds::OBJECT, "an object"),
        (Kinds::NULL, "null"),
    ];
    names.into_iter().filter(move |(kind, _)| kinds.meets(*kind))
}

pub(in crate::check) fn number_name(kinds: Kinds) -> &'static str {
    if kinds.meets(Kinds::DIGITS) && !kinds.meets(Kinds::FRACTION) {
        "an integer"
    } else {
        "a number"
    }
}

/// Zod bounds every integer by JavaScript's safe ones, which says nothing until one is broken.
fn is_telling(bound: &&Bound) -> bool {
    const SAFE: i64 = (1 << 53) - 1;
    bound.limit != Number::Int(if bound.side.is_lt() { SAFE } else { -SAFE })
}

/// What follows "a string". The format comes first, since it says what a long pattern is for.
pub(in crate::check) fn form(keywords: &StringKeywords) -> String {
    let mut phrase = String::new();
    if let Some(name) = &keywords.format_name {
        phrase.extend([" in the format ", &quoted(name)]);
    }
    if let Some(example) = example_for_long_pattern(keywords) {
        phrase.extend([", such as ", &quoted(example)]);
    } else if let Some(pattern) = &keywords.pattern {
        phrase.extend([" that matches ", &regex(pattern.source())]);
    }
    phrase
}

/// Zod spells out a format as a pattern of hundreds of characters. An example that matches the
/// pattern says more, and also shows what it wants beyond the format, such as a time in UTC.
fn example_for_long_pattern(keywords: &StringKeywords) -> Option<&'static str> {
    const LONGEST_SHOWN: usize = 60;
    let pattern =
        keywords.pattern.as_ref().filter(|pattern| pattern.source().len() > LONGEST_SHOWN)?;
    let examples: &[&str] = match keywords.format_name.as_deref()? {
        "date-time" => &["2025-01-31T09:30:00Z", "2025-01-31T09:30:00.000Z", "2025-01-31T09:30Z"],
        "date" => &["2025-01-31"],
        "time" => &["09:30:00Z", "09:30:00"],
        "duration" => &["P1DT2H"],
        "email" => &["name@example.com"],
        "hostname" => &["example.com"],
        "uri" => &["https://example.com/"],
        "uuid" | "guid" => &["123e4567-e89b-42d3-a456-426614174000"],
        "ipv4" => &["192.0.2.1"],
        "ipv6" => &["2001:db8::1"],
        "cidrv4" => &["192.0.2.0/24"],
        "cidrv6" => &["2001:db8::/32"],
        "base64" => &["aGVsbG8="],
        _ => &[],
    };
    examples
        .iter()
        .copied()
        .find(|example| matches!(pattern.is_match(example, &Budget::new()), Ok(true)))
}

/// A pattern between slashes, where its backslashes need no doubling.
pub(in crate::check) fn regex(source: &str) -> String {
    format!("/{}/", crate::text::escaped_up_to(source, 400))
}

pub(in crate::check) fn bound(bound: &Bound) -> String {
    let relation = match (bound.side, bound.exclusive) {
        (Ordering::Greater, false) => "at least",
        (Ordering::Greater, true) => "greater than",
        (_, false) => "at most",
        (_, true) => "less than",
    };
    format!("{relation} {}", numeral(&bound.limit))
}

/// A schema's number, worded alike in every language: JavaScript cannot tell `5.0` from `5`, and
/// holds the integer 2^53 as a double.
pub(in crate::check) fn numeral(number: &Number) -> String {
    match number {
        Number::Float(value) if value.abs() < 1e21 => number.canonical(),
        _ => escaped(&number.to_string()),
    }
}

/// As in "at least 1 item" or "2 to 5 items".
pub(in crate::check) fn range(range: CountRange, unit: &str) -> Option<String> {
    let counted = |count: u64| format!("{count} {unit}{}", if count == 1 { "" } else { "s" });
    Some(match (range.min, range.max) {
        (0, u64::MAX) => return None,
        (min, u64::MAX) => format!("at least {}", counted(min)),
        (min, max) if min == max => format!("exactly {}", counted(min)),
        (0, max) => format!("at most {}", counted(max)),
        (min, max) => format!("{min} to {}", counted(max)),
    })
}

//! Reads what may stand at one place in the arguments as a flat list of alternatives, with every
//! `$ref`, `allOf` and union resolved.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

use super::super::as_count;
use super::super::references::{References, reference_of};
use crate::budget::Budget;
use crate::json::{Member, Value};
use crate::schema::Kinds;

/// A union with more alternatives is not taken apart.
const MOST_VARIANTS: usize = 256;
/// Nor is one with more unions inside one another. References may form a loop where the checker does
/// not look, as under a `then` that has no `if`.
const DEEPEST_UNION: usize = 32;

/// Subschemas that all apply to one value.
pub(super) type Conjunction<'v, 'a> = SmallVec<[&'v Value<'a>; 2]>;

/// One place in the arguments: a key's value, an item, or the whole.
#[derive(Clone, Default)]
pub(super) struct Place<'v, 'a> {
    /// The value meets at least one of these. With none, it may be anything.
    pub(super) alternatives: SmallVec<[Conjunction<'v, 'a>; 1]>,
    /// Subschemas that apply only under a condition, and may declare more keys.
    pub(super) conditional: Vec<&'v Value<'a>>,
}

impl<'v, 'a> Place<'v, 'a> {
    pub(super) fn of(schema: &'v Value<'a>) -> Self {
        Self { alternatives: [[schema].into_iter().collect()].into(), conditional: Vec::new() }
    }

    /// The subschema that the author wrote at this place, whose description is the place's.
    pub(super) fn site(&self) -> Option<&'v Value<'a>> {
        self.alternatives.first()?.first().copied()
    }

    /// Widens the place by what another branch of a union allows there.
    pub(super) fn merge(&mut self, other: Self) {
        for alternative in other.alternatives {
            if !self.alternatives.contains(&alternative) {
                self.alternatives.push(alternative);
            }
        }
        self.conditional.extend(other.conditional);
    }
}

/// One alternative for a value, with no union left in it.
#[derive(Clone)]
pub(super) struct Variant<'v, 'a> {
    /// The subschemas that assert something, from the outermost in.
    pub(super) parts: Conjunction<'v, 'a>,
    pub(super) conditional: Vec<&'v Value<'a>>,
    /// The unions that were not taken apart. Their branches are among `conditional`.
    pub(super) unions: Vec<&'v Member<'a>>,
    /// The last `$ref` on the way here.
    pub(super) reference: Option<&'v str>,
    /// What `type`, `enum` and `const` allow.
    pub(super) kinds: Kinds,
    /// The values of the first `enum` or `const`.
    pub(super) choices: Option<&'v [Value<'a>]>,
}

/// One key of an object.
pub(super) struct Key<'v, 'a> {
    pub(super) name: &'v Cow<'a, str>,
    pub(super) place: Place<'v, 'a>,
    pub(super) is_required: bool,
}

impl<'v, 'a> Variant<'v, 'a> {
    /// The values of `keyword` in the parts that have it.
    pub(super) fn all(&self, keyword: &str) -> impl Iterator<Item = &'v Value<'a>> {
        self.parts.iter().filter_map(move |&part| part.get(keyword))
    }

    fn has_properties(&self) -> bool {
        self.all("properties").any(|properties| !properties.members().is_empty())
    }

    /// Whether some part forbids every key that it does not declare.
    pub(super) fn is_closed(&self) -> bool {
        let mut rests = self.all("additionalProperties").chain(self.all("unevaluatedProperties"));
        rests.any(|rest| *rest == false.into()) && self.all("patternProperties").next().is_none()
    }
}

/// The keywords by which an object takes keys that it does not declare.
pub(super) const OTHER_KEYS: [&str; 4] =
    ["additionalProperties", "patternProperties", "propertyNames", "unevaluatedProperties"];

/// Resolves the subschemas of one document, within a budget.
pub(super) struct Resolver<'v, 'a> {
    pub(super) references: References<'v, 'a>,
    budget: Budget,
}

impl<'v, 'a> Resolver<'v, 'a> {
    pub(super) fn of(references: References<'v, 'a>) -> Self {
        Self { references, budget: Budget::new() }
    }

    /// Charges for reading or writing so many values. References can make a short schema very long.
    pub(super) fn can_afford(&self, values: usize) -> bool {
        const VALUE: usize = Budget::LIMIT as usize / 400_000;
        self.budget.spend(values.saturating_mul(VALUE)).is_ok()
    }

    /// The variants of a place. `None` if they are past a limit, or the budget has run out.
    pub(super) fn variants(&self, place: &Place<'v, 'a>) -> Option<Vec<Variant<'v, 'a>>> {
        let any = || Variant {
            parts: SmallVec::new(),
            conditional: place.conditional.clone(),
            unions: Vec::new(),
            reference: None,
            kinds: Kinds::ALL,
            choices: None,
        };
        let mut variants = Vec::with_capacity(place.alternatives.len());
        for alternative in &place.alternatives {
            self.expand(any(), alternative.clone(), 0, &mut variants)?;
        }
        variants.extend(place.alternatives.is_empty().then(any));
        (variants.len() <= MOST_VARIANTS).then_some(variants)
    }

    /// Adds each way to meet both `variant` and `pending` to `out`. `depth` counts the unions around them.
    fn expand(
        &self,
        mut variant: Variant<'v, 'a>,
        mut pending: Conjunction<'v, 'a>,
        depth: usize,
        out: &mut Vec<Variant<'v, 'a>>,
    ) -> Option<()> {
        (depth <= DEEPEST_UNION).then_some(())?;
        let (known_unions, mut next) = (variant.unions.len(), 0);
        while let Some(&schema) = pending.get(next) {
            next += 1;
            self.can_afford(1 + schema.members().len() + variant.conditional.len()).then_some(())?;
            self.add(schema, &mut variant, &mut pending);
        }
        // Beside `properties`, a union only adds conditions to one object.
        let is_splittable = variant.unions.len() > known_unions && !variant.has_properties();
        let split = is_splittable.then(|| variant.unions.remove(known_unions));
        let whole = variant.unions[known_unions..].iter();
        variant.conditional.extend(whole.flat_map(|(_, branches)| branches.items()));
        match split {
            _ if variant.kinds == Kinds::NONE => {}
            None => out.push(with_inferred_type(variant)),
            Some((_, branches)) => {
                for branch in branches.items() {
                    self.expand(variant.clone(), [branch].into_iter().collect(), depth + 1, out)?;
                }
            }
        }
        Some(())
    }

    fn add(
        &self,
        schema: &'v Value<'a>,
        variant: &mut Variant<'v, 'a>,
        pending: &mut Conjunction<'v, 'a>,
    ) {
        if *schema == false.into() {
            variant.kinds = Kinds::NONE;
        }
        let mut asserts = false;
        for member @ (keyword, value) in schema.members() {
            let mut narrow = |kinds| variant.kinds = variant.kinds & kinds;
            match keyword.as_ref() {
                "$ref" => {
                    variant.reference = value.as_str();
                    pending.extend(value.as_str().and_then(|to| self.references.target(to)));
                    continue;
                }
                "allOf" => {
                    pending.extend(value.items());
                    continue;
                }
                "anyOf" | "oneOf" => {
                    variant.unions.push(member);
                    continue;
                }
                "description" | "title" | "default" | "examples" => continue,
                "type" => narrow(Kinds::allowed_by(value)),
                "enum" | "const" => {
                    let choices =
                        if keyword == "enum" { value.items() } else { std::slice::from_ref(value) };
                    narrow(
                        choices.iter().map(Kinds::type_of).fold(Kinds::NONE, |all, one| all | one),
                    );
                    // The shortest list is the nearest to what all of them allow.
                    variant.choices.take_if(|known| known.len() > choices.len());
                    variant.choices.get_or_insert(choices);
                }
                // Zod writes `undefined` so.
                "not" if *value == true.into() || *value == Value::object([]) => {
                    narrow(Kinds::NONE)
                }
                "if" | "then" | "else" => variant.conditional.push(value),
                "dependentSchemas" | "dependencies" => {
                    variant.conditional.extend(value.members().iter().map(|(_, schema)| schema));
                }
                _ => {}
            }
            asserts = true;
        }
        variant.parts.extend(asserts.then_some(schema));
    }

    /// The subschemas that may apply to a variant's value under some condition.
    pub(super) fn conditional_parts(&self, variant: &Variant<'v, 'a>) -> Vec<&'v Value<'a>> {
        let (mut parts, mut seen) = (variant.conditional.clone(), HashSet::default());
        let mut next = 0;
        while let Some(&schema) = parts.get(next).filter(|_| self.can_afford(1)) {
            next += 1;
            let reference = reference_of(schema).filter(|&reference| seen.insert(reference));
            parts.extend(reference.and_then(|reference| self.references.target(reference)));
            for (keyword, value) in schema.members() {
                match keyword.as_ref() {
                    "allOf" | "anyOf" | "oneOf" => parts.extend(value.items()),
                    "if" | "then" | "else" => parts.push(value),
                    _ => {}
                }
            }
        }
        parts
    }

    /// The keys that a variant declares, in the order of the document.
    pub(super) fn keys(&self, variant: &Variant<'v, 'a>) -> Vec<Key<'v, 'a>> {
        let (mut keys, conditional) = (Keys::default(), self.conditional_parts(variant));
        for (name, schema) in variant.all("properties").flat_map(Value::members) {
            let alternatives = &mut keys.entry(name).place.alternatives;
            alternatives.resize(1, SmallVec::new());
            alternatives[0].push(schema);
        }
        let certain = keys.list.len();
        let properties = conditional.iter().filter_map(|part| part.get("properties"));
        for (name, schema) in properties.flat_map(Value::members) {
            let index = keys.index(name);
            let place = &mut keys.list[index].place;
            if index < certain {
                place.conditional.push(schema)
            } else {
                place.merge(Place::of(schema))
            }
        }
        for name in variant.all("required").flat_map(names) {
            keys.entry(name).is_required = true;
        }
        // A key that is only named is declared too, and may hold anything.
        let dependencies = variant.all("dependentRequired").chain(variant.all("dependencies"));
        for (name, needs) in dependencies.flat_map(Value::members) {
            std::iter::once(name).chain(names(needs)).for_each(|name| _ = keys.entry(name));
        }
        let required = conditional.iter().filter_map(|part| part.get("required"));
        required.flat_map(names).for_each(|name| _ = keys.entry(name));
        self.can_afford(keys.list.len());
        keys.list
    }

    /// The keys of an object that stands for several variants at once.
    pub(super) fn merged_keys(&self, variants: &[&Variant<'v, 'a>]) -> Vec<Key<'v, 'a>> {
        if let [only] = variants {
            return self.keys(only);
        }
        let (mut merged, mut required_by) = (Keys::default(), Vec::new());
        for key in variants.iter().flat_map(|variant| self.keys(variant)) {
            let index = merged.index(key.name);
            required_by.resize(merged.list.len(), 0);
            required_by[index] += usize::from(key.is_required);
            merged.list[index].is_required = required_by[index] == variants.len();
            let mut place = key.place;
            place.alternatives.resize(place.alternatives.len().max(1), SmallVec::new());
            merged.list[index].place.merge(place);
        }
        merged.list
    }

    /// What any item of these arrays may be. The places of a tuple are not told apart.
    pub(super) fn items(&self, variants: &[&Variant<'v, 'a>]) -> Place<'v, 'a> {
        let mut place = Place::default();
        for variant in variants {
            let prefix = variant.all("prefixItems").next().map(Value::items).unwrap_or_default();
            prefix.iter().for_each(|item| place.merge(Place::of(item)));
            let is_full = |most| as_count(most) <= prefix.len();
            if prefix.is_empty() || !variant.all("maxItems").any(is_full) {
                let parts = self.conditional_parts(variant);
                let conditional = parts.iter().filter_map(|part| part.get("items")).collect();
                place.merge(Place {
                    alternatives: [variant.all("items").collect()].into(),
                    conditional,
                });
            }
        }
        place
    }
}

/// Keys in order, found by name.
#[derive(Default)]
struct Keys<'v, 'a> {
    list: Vec<Key<'v, 'a>>,
    /// Used once the list is too long to search.
    indexes: HashMap<&'v str, usize>,
}

impl<'v, 'a> Keys<'v, 'a> {
    #[expect(clippy::ptr_arg, reason = "a copy of a borrowed `Cow` is free")]
    fn index(&mut self, name: &'v Cow<'a, str>) -> usize {
        const FEW: usize = 16;
        let (few, next) = (&self.list[..self.list.len().min(FEW)], self.list.len());
        let index = few.iter().position(|key| key.name == name).unwrap_or_else(|| match next {
            ..FEW => next,
            _ => *self.indexes.entry(name).or_insert(next),
        });
        if index == next {
            self.list.push(Key { name, place: Place::default(), is_required: false });
        }
        index
    }

    fn entry(&mut self, name: &'v Cow<'a, str>) -> &mut Key<'v, 'a> {
        let index = self.index(name);
        &mut self.list[index]
    }
}

fn names<'v, 'a>(list: &'v Value<'a>) -> impl Iterator<Item = &'v Cow<'a, str>> {
    list.items()
        .iter()
        .filter_map(|name| if let Value::String(name) = name { Some(name) } else { None })
}

/// A schema that has `properties` or `items` and no `type` is taken to mean an object or an array.
fn with_inferred_type<'v, 'a>(mut variant: Variant<'v, 'a>) -> Variant<'v, 'a> {
    if variant.kinds == Kinds::ALL && variant.has_properties() {
        variant.kinds = Kinds::OBJECT;
    } else if variant.kinds == Kinds::ALL
        && variant.all("items").chain(variant.all("prefixItems")).next().is_some()
    {
        variant.kinds = Kinds::ARRAY;
    }
    variant
}

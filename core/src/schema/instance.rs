//! Our values as jsonschema sees them. Every look at one is charged to the budget; once that has
//! run out every value seems to have no type, so that jsonschema soon finishes.

use std::borrow::Cow;
use std::cell::Cell;
use std::slice::Iter;

use jsonschema::JsonType;
use jsonschema::json::{Array, Json, JsonNumber, Node, NodeIdentity, Object};

use super::Kinds;
use crate::budget::Budget;
use crate::json::{Member, Number, Value};

/// The state of the judgement under way. It is thread-local because jsonschema passes no context
/// to the values it reads.
pub(super) struct Sitting {
    pub(super) budget: Budget,
    /// Whether an integer beyond 64 bits was read as a double.
    pub(super) rounded: Cell<bool>,
    pub(super) key_cost: Cell<KeyCost>,
}

/// What `patternProperties`, which jsonschema matches itself, may cost for each key.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct KeyCost {
    pub(super) linear_width: usize,
    pub(super) backtracking_width: usize,
}

impl KeyCost {
    pub(super) const STEPS: usize = 1000;

    fn of(self, key: &str) -> usize {
        let backtracking =
            super::pattern::backtracking_cost(Self::STEPS, self.backtracking_width, key.len());
        backtracking.saturating_add(self.linear_width.saturating_mul(key.len() + 1))
    }
}

thread_local! {
    pub(super) static SITTING: Sitting = const {
        Sitting {
            budget: Budget::new(),
            rounded: Cell::new(false),
            key_cost: Cell::new(KeyCost { linear_width: 0, backtracking_width: 0 }),
        }
    };
}

fn afford(units: usize) -> bool {
    SITTING.with(|sitting| sitting.budget.spend(units).is_ok())
}

pub(super) struct Ours;

impl Json for Ours {
    type Node<'a> = Instance<'a>;
    type PreparedKey = Box<str>;
    type StringBuffer = ();

    const KEYS_PER_LOOKUP: usize = 1 << 16;
    const MEMBERS_PER_PROPERTY: usize = 1 << 16;
    const ACYCLIC: bool = true;

    fn prepare_key(key: &str) -> Box<str> {
        key.into()
    }

    fn with_string_node<T>((): &mut (), string: &str, visit: impl FnOnce(Instance<'_>) -> T) -> T {
        visit(Instance(&string.into()))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Instance<'a>(pub(super) &'a Value<'a>);

impl<'a> Instance<'a> {
    fn look(self) -> Option<&'a Value<'a>> {
        afford(Budget::STEP).then_some(self.0)
    }
}

impl<'a> Node<'a, Ours> for Instance<'a> {
    type Object = Members<'a>;
    type Array = Items<'a>;
    type Number = Figure<'a>;

    fn as_object(&self) -> Option<Members<'a>> {
        match self.look()? {
            Value::Object(members) => Some(Members(members.iter())),
            _ => None,
        }
    }

    fn as_array(&self) -> Option<Items<'a>> {
        match self.look()? {
            Value::Array(items) => Some(Items(items.iter())),
            _ => None,
        }
    }

    fn as_string(&self) -> Option<Cow<'a, str>> {
        self.look()?.as_str().filter(|text| afford(text.len() / 4)).map(Cow::Borrowed)
    }

    fn as_number(&self) -> Option<Figure<'a>> {
        match self.look()? {
            Value::Number(number) => afford(number.extra_bytes()).then_some(Figure(number)),
            _ => None,
        }
    }

    fn as_boolean(&self) -> Option<bool> {
        match self.look()? {
            Value::Bool(value) => Some(*value),
            _ => None,
        }
    }

    fn is_null(&self) -> bool {
        matches!(self.look(), Some(Value::Null))
    }

    fn json_type(&self) -> JsonType {
        match self.look() {
            None | Some(Value::Null) => JsonType::Null,
            Some(Value::Bool(_)) => JsonType::Boolean,
            Some(Value::Number(_)) => JsonType::Number,
            Some(Value::String(_)) => JsonType::String,
            Some(Value::Array(_)) => JsonType::Array,
            Some(Value::Object(_)) => JsonType::Object,
        }
    }

    fn equals_value(&self, expected: &serde_json::Value) -> bool {
        match (self.look(), expected) {
            (Some(Value::Array(items)), serde_json::Value::Array(expected)) => {
                let mut pairs = items.iter().zip(expected);
                items.len() == expected.len()
                    && pairs.all(|(item, other)| Instance(item).equals_value(other))
            }
            (Some(Value::Object(members)), serde_json::Value::Object(expected)) => {
                let is_there = |(key, value): &Member<'_>| {
                    expected
                        .get(key.as_ref())
                        .is_some_and(|other| Instance(value).equals_value(other))
                };
                members.len() == expected.len() && members.iter().all(is_there)
            }
            (Some(Value::String(text)), _) => expected == text.as_ref(),
            (None | Some(Value::Array(_) | Value::Object(_)), _) => false,
            (Some(scalar), _) => {
                note_rounding(scalar);
                jsonschema::json::cmp::equal(&scalar.to_serde(), expected)
            }
        }
    }

    fn to_value(&self) -> Cow<'a, serde_json::Value> {
        if !afford(self.0.weight()) {
            return Cow::Owned(serde_json::Value::Null);
        }
        self.0.descendants().for_each(note_rounding);
        Cow::Owned(self.0.to_serde())
    }

    fn identity(&self) -> Option<NodeIdentity> {
        afford(Budget::MEMO);
        Some(NodeIdentity::new(std::ptr::from_ref(self.0).addr()))
    }
}

fn note_rounding(value: &Value<'_>) {
    if matches!(value, Value::Number(number) if number.to_exact_serde().is_none()) {
        SITTING.with(|sitting| sitting.rounded.set(true));
    }
}

pub(super) struct Figure<'a>(&'a Number);

impl JsonNumber for Figure<'_> {
    fn as_u64(&self) -> Option<u64> {
        self.0.to_exact_serde()?.as_u64()
    }

    fn as_i64(&self) -> Option<i64> {
        self.0.to_exact_serde()?.as_i64()
    }

    fn as_f64(&self) -> Option<f64> {
        self.to_number().as_f64()
    }

    fn as_str(&self) -> Cow<'_, str> {
        self.0.to_string().into()
    }

    fn to_number(&self) -> Cow<'_, serde_json::Number> {
        Cow::Owned(self.0.to_exact_serde().unwrap_or_else(|| {
            SITTING.with(|sitting| sitting.rounded.set(true));
            self.0.to_serde()
        }))
    }

    fn is_integer(&self) -> bool {
        Kinds::of_number(self.0) != Kinds::FRACTION
    }

    fn is_written_as_integer(&self) -> bool {
        Kinds::of_number(self.0) == Kinds::DIGITS
    }
}

#[derive(Clone)]
pub(super) struct Members<'a>(Iter<'a, Member<'a>>);

impl<'a> Object<'a, Ours> for Members<'a> {
    type Node = Instance<'a>;
    type MemberName = &'a str;
    type MembersIter = Self;

    fn len(&self) -> usize {
        self.0.len()
    }

    fn get(&self, key: &Box<str>) -> Option<Instance<'a>> {
        afford(Budget::STEP + 2 * self.0.len()).then_some(())?;
        let member = self.0.clone().find(|(name, _)| **name == **key);
        member.map(|(_, value)| Instance(value))
    }

    fn members(&self) -> Self {
        self.clone()
    }
}

impl<'a> Iterator for Members<'a> {
    type Item = (&'a str, Instance<'a>);

    fn next(&mut self) -> Option<Self::Item> {
        let (key, value) = self.0.next()?;
        let patterns = SITTING.with(|sitting| sitting.key_cost.get().of(key));
        afford(patterns.saturating_add(2 * Budget::STEP + key.len() / 4))
            .then_some((key, Instance(value)))
    }
}

#[derive(Clone)]
pub(super) struct Items<'a>(Iter<'a, Value<'a>>);

impl<'a> Array<'a, Ours> for Items<'a> {
    type Node = Instance<'a>;
    type ElementsIter = Self;

    fn len(&self) -> usize {
        self.0.len()
    }

    fn elements(&self) -> Self {
        self.clone()
    }

    fn is_unique(&self) -> bool {
        let items = self.0.as_slice();
        items.iter().all(|item| afford(item.weight()))
            && super::keywords::first_repeat(items).is_none()
    }
}

impl<'a> Iterator for Items<'a> {
    type Item = Instance<'a>;

    fn next(&mut self) -> Option<Instance<'a>> {
        self.0.next().filter(|_| afford(Budget::STEP)).map(Instance)
    }
}

//! Our values as jsonschema sees them. Every look at one is charged to the budget; once that has
//! run out every value seems to have no type, so that jsonschema soon finishes.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::ops::ControlFlow;
use std::slice::Iter;
use std::sync::Arc;

use jsonschema::JsonType;
use jsonschema::json::{Array, Json, JsonNumber, Node, NodeIdentity, Object};
use jsonschema_value::LazyInstance;

use super::Kinds;
use super::pattern::StandIns;
use crate::budget::Budget;
use crate::json::{Member, Number, Value};

/// The state of the judgement under way. It is thread-local because jsonschema passes no context
/// to the values it reads.
pub(super) struct Judgement {
    pub(super) budget: Budget,
    /// Whether an integer beyond 64 bits was read as a double.
    pub(super) rounded: Cell<bool>,
}

thread_local! {
    pub(super) static JUDGEMENT: Judgement =
        const { Judgement { budget: Budget::new(), rounded: Cell::new(false) } };
    /// Those of the schema in hand, if it has `patternProperties`.
    pub(super) static STAND_INS: RefCell<Option<Arc<StandIns>>> = const { RefCell::new(None) };
}

fn afford(units: usize) -> bool {
    JUDGEMENT.with(|judgement| judgement.budget.spend(units).is_ok())
}

/// Names our values as a representation of JSON, for jsonschema's generic types.
pub(super) struct BudgetedJson;

impl Json for BudgetedJson {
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
    /// The value, if the budget can pay for looking at it.
    fn look(self) -> Option<&'a Value<'a>> {
        afford(Budget::STEP).then_some(self.0)
    }
}

impl<'a> Node<'a, BudgetedJson> for Instance<'a> {
    type Object = Members<'a>;
    type Array = Items<'a>;
    type Number = InstanceNumber<'a>;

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

    fn as_number(&self) -> Option<InstanceNumber<'a>> {
        match self.look()? {
            Value::Number(number) => afford(number.extra_bytes()).then_some(InstanceNumber(number)),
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

    /// Only errors hold one. Saying so lets the compiler drop the code that builds them.
    #[inline(always)]
    fn lazy_value(&self) -> LazyInstance<'a> {
        unreachable!("jsonschema is asked only for a yes or a no")
    }

    fn identity(&self) -> Option<NodeIdentity> {
        afford(Budget::MEMO);
        Some(NodeIdentity::new(std::ptr::from_ref(self.0).addr()))
    }
}

fn note_rounding(value: &Value<'_>) {
    if matches!(value, Value::Number(number) if number.to_exact_serde().is_none()) {
        JUDGEMENT.with(|judgement| judgement.rounded.set(true));
    }
}

pub(super) struct InstanceNumber<'a>(&'a Number);

impl JsonNumber for InstanceNumber<'_> {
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
            JUDGEMENT.with(|judgement| judgement.rounded.set(true));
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

impl<'a> Object<'a, BudgetedJson> for Members<'a> {
    type Node = Instance<'a>;
    type MemberName = Cow<'a, str>;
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

    /// `propertyNames` must see the keys as they were sent, without tags.
    fn try_for_each_name_node<B>(
        &self,
        (): &mut (),
        mut visit: impl FnMut(Instance<'_>) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let keys = self.0.clone().map(|(key, _)| key.as_ref());
        keys.take_while(|key| afford_key(key)).try_for_each(|key| visit(Instance(&key.into())))
    }
}

impl<'a> Iterator for Members<'a> {
    type Item = (Cow<'a, str>, Instance<'a>);

    fn next(&mut self) -> Option<Self::Item> {
        let (key, value) = self.0.next().filter(|(key, _)| afford_key(key))?;
        let shown = STAND_INS.with_borrow(|stand_ins| match stand_ins {
            Some(stand_ins) => {
                JUDGEMENT.with(|judgement| stand_ins.tagged(key, &judgement.budget).ok())
            }
            None => Some(Cow::Borrowed(key.as_ref())),
        });
        Some((shown?, Instance(value)))
    }
}

fn afford_key(key: &str) -> bool {
    afford(2 * Budget::STEP + key.len() / 4)
}

#[derive(Clone)]
pub(super) struct Items<'a>(Iter<'a, Value<'a>>);

impl<'a> Array<'a, BudgetedJson> for Items<'a> {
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

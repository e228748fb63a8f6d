//! A [`Value`] as a [`Source`].

use std::borrow::Cow;
use std::slice::Iter;

use super::{Fault, Kind, Member, Number, Source, Text, Value};

/// A cursor over a [`Value`], for the calls that take a [`Source`].
#[derive(Debug, Clone, Copy)]
pub struct Tree<'v>(&'v Value<'v>);

impl<'v> Tree<'v> {
    /// A cursor at `value`.
    pub fn new(value: &'v Value<'v>) -> Self {
        Self(value)
    }

    fn key(&mut self, members: &mut Iter<'v, Member<'v>>) -> Option<&'v str> {
        let (key, value) = members.next()?;
        self.0 = value;
        Some(key)
    }

    fn str(self) -> &'v str {
        self.0.as_str().unwrap_or_default()
    }
}

impl<'v> Source<'v> for Tree<'v> {
    type Mark = &'v Value<'v>;
    type Members = Iter<'v, Member<'v>>;
    type Items = Iter<'v, Value<'v>>;

    const SKIPS_UNREAD_VALUES: bool = true;

    fn kind(&mut self) -> Result<Kind, Fault> {
        Ok(self.0.kind())
    }

    fn boolean(&mut self) -> Result<bool, Fault> {
        Ok(matches!(self.0, Value::Bool(true)))
    }

    fn number(&mut self) -> Result<Number, Fault> {
        match self.0 {
            Value::Number(Number::Float(value)) => Number::from_f64(*value),
            Value::Number(number) => Ok(number.clone()),
            _ => unreachable!("the kind was asked first"),
        }
    }

    fn string(&mut self) -> Result<Text<'_>, Fault> {
        Ok(Text::new(self.str()))
    }

    fn keep_string(&mut self) -> Result<Cow<'v, str>, Fault> {
        Ok(self.str().into())
    }

    fn array(&mut self) -> Result<Self::Items, Fault> {
        Ok(self.0.items().iter())
    }

    fn next_item(&mut self, items: &mut Self::Items) -> Result<bool, Fault> {
        Ok(items.next().map(|item| self.0 = item).is_some())
    }

    fn object(&mut self) -> Result<Self::Members, Fault> {
        Ok(self.0.members().iter())
    }

    fn next_key(&mut self, members: &mut Self::Members) -> Result<Option<Text<'_>>, Fault> {
        Ok(self.key(members).map(Text::new))
    }

    fn keep_key(&mut self, members: &mut Self::Members) -> Result<Option<Cow<'v, str>>, Fault> {
        Ok(self.key(members).map(Cow::Borrowed))
    }

    fn mark(&self) -> Self::Mark {
        self.0
    }

    fn rewind(&mut self, mark: &Self::Mark) {
        self.0 = mark;
    }
}

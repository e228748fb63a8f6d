//! Narrows a union to the branches that may apply to a container.

use super::{Applicable, Branches, Entering, Outcome};
use crate::budget::Budget;
use crate::check::walk::fits;
use crate::json::{Kind, Scratch, Source, Text, Value};
use crate::schema::{Applicator, Choices, Kinds, Node, Subschema};

impl Applicable<'_, '_> {
    /// The branches that the container may fit. If it fits none, those that its type and its tags
    /// point to, so that the explanation does not call the keys of the intended branch unknown.
    pub(super) fn possible_among<'a>(
        &self,
        branches: &[Subschema],
        Entering { source, kind, .. }: &mut Entering<'_, impl Source<'a> + Clone>,
    ) -> Outcome<Branches> {
        self.budget.spend(branches.len())?;
        let takes_kind =
            |branch: &Subschema| self.shape.possible(*branch).meets(Kinds::of_kind(*kind));
        let mut possible: Branches = branches.iter().copied().filter(takes_kind).collect();
        if *kind == Kind::Object && possible.len() > 1 {
            possible = self.narrowed_by_tags(possible, *source)?;
        }
        let mut fitting = Branches::new();
        for &branch in possible.iter().filter(|_| possible.len() > 1) {
            let verdict = fits((*source).clone(), self.shape, branch, self.budget)?;
            fitting.extend((verdict != Some(false)).then_some(branch));
        }
        Ok(if fitting.is_empty() { possible } else { fitting })
    }

    /// A tag is a member for which a branch lists values, such as `"kind": "circle"`. One that would
    /// leave no branch is a mistake of the caller's, and decides nothing.
    fn narrowed_by_tags<'a>(
        &self,
        mut possible: Branches,
        source: &mut impl Source<'a>,
    ) -> Outcome<Branches> {
        let (start, mut members) = (source.mark(), source.object()?);
        while possible.len() > 1
            && let Some(key) = source.next_key(&mut members)?
        {
            // The key is copied, because reading the value ends its borrow.
            let key = Scratch::from_slice(key.to_str(&mut Scratch::new()).as_bytes());
            let key = str::from_utf8(&key).unwrap_or_default();
            let Some(tag) = self.scalar(source)? else { continue };
            let mut fitting = Branches::new();
            for &subschema in &possible {
                fitting.extend((!self.forbids_member(subschema, key, &tag)?).then_some(subschema));
            }
            if !fitting.is_empty() {
                possible = fitting;
            }
        }
        source.rewind(&start);
        Ok(possible)
    }

    /// Reads a value, and returns it unless it is a container.
    fn scalar<'t, 'a>(&self, source: &'t mut impl Source<'a>) -> Outcome<Option<Scalar<'t>>> {
        Ok(Some(match source.kind()? {
            Kind::String => Scalar::Text(source.string()?),
            Kind::Number => Scalar::Other(Value::Number(source.number()?)),
            Kind::Bool => Scalar::Other(Value::Bool(source.boolean()?)),
            Kind::Null => Scalar::Other(source.null().map(|()| Value::Null)?),
            Kind::Array | Kind::Object => return self.skip(source).map(|()| None),
        }))
    }

    /// Whether `subschema` lists values for `key`, and `value` is none of them.
    fn forbids_member(&self, subschema: Subschema, key: &str, value: &Scalar<'_>) -> Outcome<bool> {
        let omits_value =
            |node: &Node| Ok(node.choices.as_ref().is_some_and(|choices| !value.is_among(choices)));
        self.surely_fails(subschema, Kind::Object, &|node| match node.object.keys.get(key) {
            Some(property) => self.surely_fails(property.subschema, value.kind(), &omits_value),
            None => Ok(false),
        })
    }

    /// Whether `subschema` fails for a value of this kind, given which nodes fail by their own keywords.
    fn surely_fails(
        &self,
        subschema: Subschema,
        kind: Kind,
        fails: &dyn Fn(&Node) -> Outcome<bool>,
    ) -> Outcome<bool> {
        self.budget.spend(Budget::STEP)?;
        let Some(node) = self.shape.node(subschema) else { return Ok(false) };
        let mut has_failed = fails(node)?;
        for applicator in &node.applicators {
            if !has_failed && matches!(applicator, Applicator::All(_) | Applicator::Union(_)) {
                has_failed = applicator.subschemas().iter().try_fold(true, |all, &inner| {
                    let takes_kind = self.shape.possible(inner).meets(Kinds::of_kind(kind));
                    Outcome::Ok(all && (!takes_kind || self.surely_fails(inner, kind, fails)?))
                })?;
            }
        }
        Ok(has_failed)
    }

    /// Moves the cursor past a value of no interest. A source that must read it to do so is text
    /// or a recording, which the walk has found to be shallow and which cannot have changed.
    pub(in crate::check::rules) fn skip<'a, S: Source<'a>>(&self, source: &mut S) -> Outcome {
        if S::SKIPS_UNREAD_VALUES {
            return Ok(());
        }
        self.budget.spend(Budget::STEP)?;
        match source.kind()? {
            Kind::Array => {
                let mut items = source.array()?;
                while source.next_item(&mut items)? {
                    self.skip(source)?;
                }
            }
            Kind::Object => {
                let mut members = source.object()?;
                while source.next_key(&mut members)?.is_some() {
                    self.skip(source)?;
                }
            }
            Kind::String => self.budget.spend(source.skip_string()? / 64)?,
            _ => drop(self.scalar(source)?),
        }
        Ok(())
    }
}

enum Scalar<'t> {
    Text(Text<'t>),
    Other(Value<'static>),
}

impl Scalar<'_> {
    fn kind(&self) -> Kind {
        match self {
            Self::Text(_) => Kind::String,
            Self::Other(value) => value.kind(),
        }
    }

    fn is_among(&self, choices: &Choices) -> bool {
        match self {
            Self::Text(text) => choices.has_string(*text),
            Self::Other(Value::Number(number)) => choices.has_number(number),
            Self::Other(value) => choices.has_other(value),
        }
    }
}

//! Takes a call in the form that a dialect has listed back to the tool's own form.
//!
//! The rewrite records the form of each listed value. `restore` converts a call by those forms, the
//! tool's own schema checks the result, and `reword` puts what that finds in the caller's terms.

mod restore;
mod reword;

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::check::{Change, Check, Failure, Issue, RepairKind, Verdict, mend};
use crate::json::{Tree, Value};
use crate::schema::StringMap;

/// How one tool's listed form differs from its own.
#[derive(Debug)]
pub(crate) struct WayBack {
    pub(super) forms: Vec<Form>,
    pub(super) root: Forms,
}

/// The forms that a value at one place may have, as indexes into [`WayBack::forms`]. A value that
/// has none of them stays as it is.
pub(super) type Forms = SmallVec<[u32; 2]>;

#[derive(Debug)]
pub(super) enum Form {
    /// JSON in a string.
    Text,
    Array(Forms),
    Object(ObjectForm),
}

#[derive(Debug, Default)]
pub(super) struct ObjectForm {
    /// By listed key.
    pub(super) keys: StringMap<KeyForm>,
    /// The listed key that holds all undeclared keys, as a JSON object in a string.
    pub(super) rest: Option<Box<str>>,
    /// The forms of the values of undeclared keys.
    pub(super) others: Forms,
}

#[derive(Debug, Default)]
pub(super) struct KeyForm {
    /// The tool's own key, if it is not the listed one.
    pub(super) own: Option<Box<str>>,
    pub(super) forms: Forms,
    pub(super) is_required: bool,
    /// Whether `null` says that the key was not sent.
    pub(super) null_is_absent: bool,
    /// If so, `{"<this key>": null}` may stand for a real `null`.
    pub(super) explicit_null: Option<Box<str>>,
    /// The only values that it may have, where that may tell the branches of a union apart.
    pub(super) tags: Option<Vec<Value<'static>>>,
}

impl WayBack {
    /// The tool's own arguments for those that `read` gives, after any repairs of these kinds.
    /// A failure, and each change, speaks of the listed form.
    #[cfg_attr(built_for_size, inline)]
    pub(crate) fn accept<'a>(
        &self,
        check: &Check<'_>,
        read: &dyn Fn() -> Result<Value<'a>, Failure>,
        kinds: &[RepairKind],
        changes: &mut Vec<Change>,
    ) -> Result<Value<'a>, Failure> {
        let mut arguments = read()?;
        let issues = self.restore(&mut arguments, *check.limits);
        if issues.is_empty() && check.walk_value(&arguments) == Verdict::Proved {
            return Ok(arguments);
        }
        self.examine(check, (read()?, arguments), issues, kinds, changes)
    }

    /// [`accept`](Self::accept) for a call that the walk has not proved, in both of its forms.
    fn examine<'a>(
        &self,
        check: &Check<'_>,
        (listed, arguments): (Value<'a>, Value<'a>),
        mut issues: Vec<Issue>,
        kinds: &[RepairKind],
        changes: &mut Vec<Change>,
    ) -> Result<Value<'a>, Failure> {
        if issues.is_empty()
            && let Some((mended, made)) = self.mended(check, &arguments, kinds)
        {
            changes.extend(made.into_iter().map(|change| self.listed_change(change, &listed)));
            return Ok(mended.into_owned());
        }
        match check.parse(Tree::new(&arguments)) {
            Ok(arguments) if issues.is_empty() => return Ok(arguments.into_owned()),
            Err(Failure::Invalid(found)) => {
                let mut found: Vec<_> =
                    found.into_iter().map(|issue| self.listed_issue(issue, &listed)).collect();
                found.retain(|issue| issues.iter().all(|known| known.path != issue.path));
                issues.extend(found);
            }
            Err(failure) if issues.is_empty() => return Err(failure),
            _ => {}
        }
        Err(Failure::Invalid(issues))
    }

    /// The repaired arguments and the changes, if a repair is asked for, succeeds and is safe.
    fn mended<'v>(
        &self,
        check: &Check<'_>,
        arguments: &'v Value<'v>,
        kinds: &[RepairKind],
    ) -> Option<(Value<'v>, Vec<Change>)> {
        if kinds.is_empty() {
            return None;
        }
        let mut changes = Vec::new();
        let mended = mend(check, Tree::new(arguments), kinds, &mut changes).ok()?;
        (!self.uncovers_listed_form(&self.root, &mended, Some(arguments)))
            .then_some((mended, changes))
    }

    /// Whether a repair has put into `value` something that may still be in the listed form, as
    /// when it removes a wrapper. A `null` that meant "not sent" would then reach the tool as a
    /// value. `before` is what stood at this place before the repair.
    fn uncovers_listed_form<'v>(
        &self,
        forms: &Forms,
        value: &Value<'v>,
        before: Option<&Value<'v>>,
    ) -> bool {
        match self.form_of(forms, value).filter(|_| before != Some(value)) {
            None => false,
            Some(Form::Text) => true,
            Some(Form::Array(forms)) => value.items().iter().enumerate().any(|(index, item)| {
                self.uncovers_listed_form(
                    forms,
                    item,
                    before.and_then(|old| old.items().get(index)),
                )
            }),
            Some(Form::Object(object)) => {
                let before = before.into_iter().flat_map(Value::members);
                let before: HashMap<_, _> = before.map(|(key, old)| (key, old)).collect();
                let by_own_key = object
                    .keys
                    .iter()
                    .map(|(key, form)| (form.own.as_deref().unwrap_or(key), form));
                let by_own_key: HashMap<_, _> = by_own_key.collect();
                value.members().iter().any(|(key, member)| {
                    let old = before.get(key).copied();
                    match by_own_key.get(&**key) {
                        _ if old == Some(member) => false,
                        _ if object.rest.as_deref() == Some(key) => true,
                        Some(form) => {
                            form.null_is_absent && *member == Value::Null
                                || form.is_explicit_null(member)
                                || self.uncovers_listed_form(&form.forms, member, old)
                        }
                        None => {
                            object.keys.get(key).is_some()
                                || self.uncovers_listed_form(&object.others, member, old)
                        }
                    }
                })
            }
        }
    }

    /// The one of `forms` that `value` has, or is nearest to.
    #[cfg_attr(built_for_size, inline)]
    fn form_of(&self, forms: &Forms, value: &Value<'_>) -> Option<&Form> {
        let forms = forms.iter().map(|&index| &self.forms[index as usize]);
        let mut fitting = forms.filter(|form| {
            matches!(
                (form, value),
                (Form::Text, Value::String(_))
                    | (Form::Array(_), Value::Array(_))
                    | (Form::Object(_), Value::Object(_))
            )
        });
        if fitting.clone().nth(1).is_none() {
            return fitting.next();
        }
        fitting.min_by_key(|form| {
            if let Form::Object(form) = form { form.misfit(value) } else { (false, 0, 0) }
        })
    }
}

impl KeyForm {
    fn is_explicit_null(&self, value: &Value<'_>) -> bool {
        matches!(value.members(), [(only, Value::Null)] if self.explicit_null.as_deref() == Some(only))
    }
}

impl ObjectForm {
    /// Whether `object` has a wrong tag, and how many keys it has too many and too few.
    fn misfit(&self, object: &Value<'_>) -> (bool, usize, usize) {
        let (mut has_wrong_tag, mut unknown, mut required) = (false, 0, 0);
        for (key, value) in object.members() {
            let Some(form) = self.keys.get(key) else {
                unknown += 1;
                continue;
            };
            has_wrong_tag |=
                form.tags.as_ref().is_some_and(|tags| !tags.iter().any(|tag| tag.same(value)));
            required += usize::from(form.is_required);
        }
        (has_wrong_tag, unknown, self.keys.keys_where(|form| form.is_required).count() - required)
    }
}

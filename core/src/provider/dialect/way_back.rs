//! Takes a call in the form that a dialect has listed back to the tool's own form.

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::check::{Change, Check, Failure, Issue, RepairKind, Verdict, mend};
use crate::json::{Limits, Tree, Value};
use crate::schema::StringMap;
use crate::text::{nearest, quoted, shown_step};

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
    pub(crate) fn accept<'a>(
        &self,
        check: &Check<'_>,
        read: &dyn Fn() -> Result<Value<'a>, Failure>,
        kinds: &[RepairKind],
        changes: &mut Vec<Change>,
    ) -> Result<Value<'a>, Failure> {
        let mut arguments = read()?;
        let mut issues = self.restore(&mut arguments, *check.limits);
        if issues.is_empty() && check.walk(Tree::new(&arguments)) == Verdict::Proved {
            return Ok(arguments);
        }
        let listed = read()?;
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

    fn mended<'v>(
        &self,
        check: &Check<'_>,
        arguments: &'v Value<'v>,
        kinds: &[RepairKind],
    ) -> Option<(Value<'v>, Vec<Change>)> {
        kinds.first()?;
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

    /// Converts the arguments in place. Returns an issue for each string that does not hold the
    /// JSON that it should.
    fn restore(&self, arguments: &mut Value<'_>, limits: Limits) -> Vec<Issue> {
        let mut restorer = Restorer { way_back: self, limits, issues: Vec::new() };
        restorer.value(&self.root, arguments);
        restorer.issues
    }

    /// The one of `forms` that `value` has, or is nearest to.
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

    /// Where a place in the tool's own arguments is in `listed`.
    fn locate<'p>(&self, own_path: &'p str, listed: &Value<'_>) -> Location<'p> {
        let mut found =
            Location { path: String::new(), in_text: None, is_text: false, null_is_absent: false };
        let (mut forms, mut value, mut rest) = (&self.root, Some(listed), own_path);
        loop {
            found.is_text = forms.iter().any(|&at| matches!(self.forms[at as usize], Form::Text));
            let form = value.and_then(|value| self.form_of(forms, value));
            let (step, after) =
                rest.split_at(rest.match_indices('/').nth(1).map_or(rest.len(), |(at, _)| at));
            match (form, value) {
                (Some(Form::Text), _) => return Location { in_text: Some(rest), ..found },
                (Some(Form::Array(items)), Some(array)) if !step.is_empty() => {
                    value =
                        step[1..].parse().ok().and_then(|index: usize| array.items().get(index));
                    (forms, found.null_is_absent) = (items, false);
                    found.path.push_str(step);
                }
                (Some(Form::Object(object)), Some(sent)) if !step.is_empty() => {
                    let as_sent = sent.members().iter().find(|(key, _)| shown_step(key) == step);
                    let is_step = |(key, form): &(&str, &KeyForm)| {
                        shown_step(form.own.as_deref().unwrap_or(key)) == step
                    };
                    match (object.keys.iter().find(is_step), &object.rest) {
                        (Some((key, form)), _) => {
                            value = sent.get(key);
                            (forms, found.null_is_absent) = (&form.forms, form.null_is_absent);
                            found.path.push_str(&shown_step(key));
                        }
                        (None, Some(key)) if as_sent.is_none() => {
                            let path = found.path + &shown_step(key);
                            return Location {
                                path,
                                in_text: Some(rest),
                                is_text: true,
                                null_is_absent: false,
                            };
                        }
                        (None, _) => {
                            value = as_sent.map(|(_, value)| value);
                            (forms, found.null_is_absent) = (&object.others, false);
                            found.path.push_str(step);
                        }
                    }
                }
                _ if rest.is_empty() => return found,
                _ => {
                    return Location {
                        path: found.path + rest,
                        in_text: None,
                        is_text: false,
                        null_is_absent: false,
                    };
                }
            }
            rest = after;
        }
    }

    /// An issue of the tool's own arguments, reworded for the `listed` ones that they came from.
    pub(crate) fn listed_issue(&self, mut issue: Issue, listed: &Value<'_>) -> Issue {
        let found = self.locate(&issue.path, listed);
        match found.in_text {
            Some("") => issue.message.insert_str(0, "In the JSON that this string holds: "),
            Some(inner) => issue
                .message
                .insert_str(0, &format!("In the JSON that this string holds, at {inner}: ")),
            None if found.is_text => issue.message.push_str(" Write it as JSON in a string."),
            None => {}
        }
        if found.null_is_absent && found.in_text.is_none_or(str::is_empty) {
            for (own, listed) in [
                ("leave it out", "send null"),
                ("Leave it out", "Send null"),
                ("Leave the key out", "Send null"),
            ] {
                issue.message = issue.message.replace(own, listed);
            }
        }
        // These list values, which may be spelt like a key.
        if found.in_text.is_none() && !matches!(&*issue.keyword, "enum" | "const") {
            issue.message = self.with_listed_keys(issue.message);
            for suggestion in &mut issue.suggestions {
                let renamed = self.renamed().find(|(own, _)| own == suggestion);
                *suggestion = renamed.map_or(suggestion.as_str(), |(_, listed)| listed).into();
            }
        }
        // A misspelling of a listed key may be far from the tool's own.
        if issue.suggestions.is_empty()
            && matches!(&*issue.keyword, "undeclared" | "additionalProperties")
        {
            let sent = found.path.rsplit('/').next().unwrap_or_default();
            let is_offered = |listed: &&str| issue.message.contains(&quoted(listed));
            issue.suggestions =
                nearest(sent, self.renamed().map(|(_, listed)| listed).filter(is_offered));
            if let Some(intended) = issue.suggestions.first() {
                issue.message = format!("Unknown key. Did you mean {}?", quoted(intended));
            }
        }
        Issue { path: found.path, ..issue }
    }

    fn listed_change(&self, mut change: Change, listed: &Value<'_>) -> Change {
        change.path = change.path.map(|path| self.locate(&path, listed).path);
        change.message = self.with_listed_keys(change.message);
        change
    }

    /// A message with the listed key wherever it has a renamed one, in quotes or in a path.
    fn with_listed_keys(&self, message: String) -> String {
        self.renamed().fold(message, |message, (own, listed)| {
            let ends = ["/", ".", ",", " ", ":"].into_iter();
            let in_paths = ends.map(|end| [own, listed].map(|key| shown_step(key) + end));
            let spellings = in_paths.chain([[quoted(own), quoted(listed)]]);
            spellings.fold(message, |message, [own, listed]| message.replace(&own, &listed))
        })
    }

    /// Each renamed key, and what it is listed as.
    fn renamed(&self) -> impl Iterator<Item = (&str, &str)> {
        let objects = self
            .forms
            .iter()
            .filter_map(|form| if let Form::Object(object) = form { Some(object) } else { None });
        let keys = objects.flat_map(|object| object.keys.iter());
        keys.filter_map(|(listed, form)| Some((form.own.as_deref()?, listed)))
    }
}

/// A place in the listed form.
struct Location<'p> {
    path: String,
    /// The rest of the path, if it leads into JSON in a string.
    in_text: Option<&'p str>,
    /// Whether the place is listed as JSON in a string.
    is_text: bool,
    null_is_absent: bool,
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

struct Restorer<'w> {
    way_back: &'w WayBack,
    limits: Limits,
    issues: Vec<Issue>,
}

impl Restorer<'_> {
    fn value(&mut self, forms: &Forms, value: &mut Value<'_>) {
        match (self.way_back.form_of(forms, value), value) {
            (Some(Form::Text), value) => self.decode(value),
            (Some(Form::Array(forms)), Value::Array(items)) if !forms.is_empty() => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.within(|| format!("/{index}"), |this| this.value(forms, item));
                }
            }
            (Some(Form::Object(form)), object) => self.object(form, object),
            _ => {}
        }
    }

    fn object(&mut self, form: &ObjectForm, object: &mut Value<'_>) {
        let Value::Object(members) = object else {
            return;
        };
        let mut rest = Vec::new();
        members.retain_mut(|(key, value)| {
            let Some(listed) = form.keys.get(key) else {
                self.within(|| shown_step(key), |this| this.value(&form.others, value));
                return true;
            };
            if listed.null_is_absent && *value == Value::Null {
                return false;
            }
            let known_issues = self.issues.len();
            if listed.is_explicit_null(value) {
                *value = Value::Null;
            } else {
                self.within(|| shown_step(key), |this| this.value(&listed.forms, value));
            }
            if form.rest.as_deref() == Some(key) {
                match std::mem::take(value) {
                    Value::Object(members) => rest = members,
                    _ if self.issues.len() > known_issues => {}
                    _ => self.within(
                        || shown_step(key),
                        |this| this.report("Expected a JSON object in a string.".into()),
                    ),
                }
                return false;
            }
            if let Some(own) = &listed.own {
                *key = own.to_string().into();
            }
            true
        });
        members.append(&mut rest);
    }

    fn decode(&mut self, value: &mut Value<'_>) {
        match Value::parse(value.as_str().unwrap_or_default().as_bytes(), self.limits) {
            Ok(inner) => {
                // Many strings may each hold nearly `max_values` values.
                let count = inner.descendants().count() - 1;
                self.limits.max_values = self.limits.max_values.saturating_sub(count);
                *value = inner.into_owned();
            }
            Err(error) => self.report(format!(
                "This string must hold JSON, in which text has quotes of its own. {}",
                error.message()
            )),
        }
    }

    fn report(&mut self, message: String) {
        if self.issues.len() <= crate::check::MAX_ISSUES {
            self.issues.push(Issue::new(String::new(), "contentMediaType", message));
        }
    }

    /// Runs `restore`, and puts `step` before the paths of the issues that it finds.
    fn within(&mut self, step: impl Fn() -> String, restore: impl FnOnce(&mut Self)) {
        let known = self.issues.len();
        restore(self);
        self.issues[known..].iter_mut().for_each(|issue| issue.path.insert_str(0, &step()));
    }
}

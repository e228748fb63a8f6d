//! Rewords issues and changes, which are found in the tool's own arguments, for a caller that knows
//! only the listed form.

use super::{Form, KeyForm, WayBack};
use crate::check::{Change, Issue};
use crate::json::Value;
use crate::text::{escaped_up_to, nearest, quoted, shown_step};

/// A place in the listed form.
#[derive(Default)]
struct ListedPlace<'p> {
    path: String,
    /// The rest of the path, if it leads into JSON in a string.
    in_text: Option<&'p str>,
    /// Whether the place is listed as JSON in a string.
    is_text: bool,
    null_is_absent: bool,
}

impl WayBack {
    /// An issue of the tool's own arguments, reworded for the `listed` ones that they came from.
    pub(crate) fn listed_issue(&self, mut issue: Issue, listed: &Value<'_>) -> Issue {
        let found = self.locate(&issue.path, listed);
        match found.in_text {
            Some("") => issue.message.insert_str(0, "In the JSON that this string holds: "),
            Some(inner) => {
                let inner = escaped_up_to(inner, 400);
                issue
                    .message
                    .insert_str(0, &format!("In the JSON that this string holds, at {inner}: "))
            }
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

    pub(super) fn listed_change(&self, mut change: Change, listed: &Value<'_>) -> Change {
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

    /// Where a place in the tool's own arguments is in `listed`.
    fn locate<'p>(&self, own_path: &'p str, listed: &Value<'_>) -> ListedPlace<'p> {
        let mut found = ListedPlace::default();
        let (mut forms, mut value, mut rest) = (&self.root, Some(listed), own_path);
        loop {
            found.is_text = forms.iter().any(|&at| matches!(self.forms[at as usize], Form::Text));
            let form = value.and_then(|value| self.form_of(forms, value));
            let (step, after) =
                rest.split_at(rest.match_indices('/').nth(1).map_or(rest.len(), |(at, _)| at));
            match (form, value) {
                (Some(Form::Text), _) => return ListedPlace { in_text: Some(rest), ..found },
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
                            return ListedPlace {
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
                _ => return ListedPlace { path: found.path + rest, ..ListedPlace::default() },
            }
            rest = after;
        }
    }
}

//! Converts arguments from the listed form: drops each `null` that means "not sent", reads the JSON
//! in strings, and gives renamed keys their own names back.

use super::{Form, Forms, ObjectForm, WayBack};
use crate::check::{Issue, MAX_ISSUES};
use crate::json::{Limits, Value};
use crate::text::shown_step;

impl WayBack {
    /// Converts the arguments in place. Returns an issue for each string that does not hold the
    /// JSON that it should.
    #[cfg_attr(built_for_size, inline)]
    pub(super) fn restore(&self, arguments: &mut Value<'_>, limits: Limits) -> Vec<Issue> {
        let mut restorer = Restorer { way_back: self, limits, issues: Vec::new() };
        restorer.value(&self.root, arguments);
        restorer.issues
    }
}

struct Restorer<'w> {
    way_back: &'w WayBack,
    limits: Limits,
    issues: Vec<Issue>,
}

impl Restorer<'_> {
    #[cfg_attr(built_for_size, inline)]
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

    #[cfg_attr(built_for_size, inline)]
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
        if self.issues.len() <= MAX_ISSUES {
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

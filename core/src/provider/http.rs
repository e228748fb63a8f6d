//! The lists and the errors of the HTTP APIs.

use super::definition::DefinitionSyntax;
use super::fields::Field;
use super::{Api, CallSyntax};
use crate::json::{Member, Value, unescape_step};
use crate::refusal::{Code, Reason, Refusal};

pub(super) const API: Api = Api {
    name: "http",
    definitions: DefinitionSyntax {
        input_schema: &["input_schema"],
        output_schema: &[],
        other_keys: Some(&[]),
        finish: with_description,
    },
    dialect: None,
    strict_dialect: None,
    calls: CallSyntax { keys: &[("tool", Field::Name)], ..CallSyntax::PLAIN },
    output: |_| None,
    events: None,
    reply,
};

fn with_description(mut members: Vec<Member<'_>>) -> Value<'_> {
    if members.iter().all(|(key, _)| key != "description") {
        members.insert(1, ("description".into(), "".into()));
    }
    Value::Object(members)
}

fn reply<'a>(refusal: &'a Refusal, request_id: Value<'a>) -> Value<'a> {
    let body = Value::object([("error", refusal.http_error(request_id))]);
    Value::object([("status", i64::from(refusal.status()).into()), ("body", body)])
}

impl Refusal {
    fn http_error<'a>(&'a self, request_id: Value<'a>) -> Value<'a> {
        let mut fields = self.to_value();
        let kind = if self.kind().blames_caller() { "invalid_request_error" } else { "api_error" };
        let field = |key| match key {
            "type" => kind.into(),
            "param" => self.param().into(),
            "request_id" => request_id.clone(),
            "doc_url" => self.docs_url().map(|base| doc_url(base, self.code())).into(),
            _ => fields.remove(key).unwrap_or_default(),
        };
        let keys = self.profile().rules().http_fields.iter().copied();
        Value::object(keys.clone().zip(keys.map(field)))
    }

    /// The field of an `actions` request that is at fault, with dots between its steps.
    fn param(&self) -> Option<String> {
        match (self.kind(), self.issues().first()) {
            (Code::InvalidName, _) => Some("tool".into()),
            (Code::InvalidArguments, Some(issue)) if self.reason() != Reason::Syntax => {
                let steps: Vec<_> = issue.path.split('/').map(unescape_step).collect();
                Some(format!("args{}", steps.join(".")))
            }
            (Code::InvalidArguments, _) => Some("args".into()),
            _ => None,
        }
    }
}

pub(crate) fn doc_url(base: &str, code: &str) -> String {
    [base, if base.ends_with(['/', '#', '=', '-']) { "" } else { "/" }, code].concat()
}

//! Gemini's `generateContent` and Interactions APIs. The Python SDK spells each key in snake case.

use super::definition::{DefinitionSyntax, bare, typed};
use super::fields::Field;
use super::{Api, CallSyntax, NameRules, Output, id_as_string};
use crate::json::{Raw, RawMembers, Value};
use crate::refusal::Refusal;

pub(super) const GENERATE_CONTENT: Api = Api {
    name: "gemini",
    definitions: DefinitionSyntax {
        input_schema: &["parametersJsonSchema", "parameters_json_schema", OPENAPI_INPUT],
        output_schema: &["responseJsonSchema", "response_json_schema"],
        other_keys: Some(&["behavior"]),
        finish: bare,
    },
    calls: CallSyntax {
        keys: &[
            ("functionCall", Field::Wrapper),
            ("function_call", Field::Wrapper),
            ("args", Field::Input),
            ("willContinue", Field::Unfinished),
            ("will_continue", Field::Unfinished),
            ("partialArgs", Field::Unfinished),
            ("partial_args", Field::Unfinished),
        ],
        ..CallSyntax::PLAIN
    },
    output: content_output,
    reply: |refusal, id| {
        let id = (id != Value::Null).then(|| ("id", id_as_string(id)));
        let response = Value::object([("error", refusal.to_string().into())]);
        Value::object(id.into_iter().chain([name_of(refusal), ("response", response)]))
    },
};

pub(super) const INTERACTIONS: Api = Api {
    name: "gemini_interactions",
    definitions: DefinitionSyntax {
        input_schema: &["parameters"],
        output_schema: &[],
        other_keys: Some(&[]),
        finish: typed,
    },
    calls: CallSyntax { types: &["function_call"], ..CallSyntax::PLAIN },
    output: interaction_output,
    reply: |refusal, id| {
        Value::object([
            ("type", "function_result".into()),
            ("call_id", id_as_string(id)),
            name_of(refusal),
            ("result", refusal.to_string().into()),
            ("is_error", true.into()),
        ])
    },
};

pub(super) const NAMES: NameRules = NameRules {
    spellings: &["gemini", "gemini_interactions"],
    rejected_by: Some("Gemini"),
    max_length: 128,
    punctuation: "_-.:",
    starts_like_identifier: true,
};

/// The keys of the schemas that are in Gemini's own dialect, which derives from OpenAPI.
pub(super) const OPENAPI_INPUT: &str = "parameters";
pub(super) const OPENAPI_OUTPUT: &str = "response";

fn name_of(refusal: &Refusal) -> (&str, Value<'_>) {
    ("name", refusal.tool().unwrap_or("unknown").into())
}

/// Reads a response, one of its candidates, or the content of one.
fn content_output<'a>(response: &RawMembers<'a>) -> Option<Output<'a>> {
    let is_response =
        ["candidates", "promptFeedback", "prompt_feedback"].iter().any(|key| response.has(key));
    // Several candidates are alternatives, of which only one can continue the conversation.
    let candidates = response.get("candidates").map_or(Some(Vec::new()), Raw::items)?;
    let first = candidates.first().and_then(|candidate| candidate.members());
    let candidate = first.as_ref().unwrap_or(response);
    let reason = candidate.get("finishReason").or_else(|| candidate.get("finish_reason"));
    let inner = candidate.get("content").and_then(Raw::members);
    let content = inner.as_ref().unwrap_or(candidate);
    (is_response || reason.is_some() || content.has("parts")).then_some(())?;
    Some(Output {
        items: content.get("parts").map_or(Some(Vec::new()), Raw::items)?,
        is_cut_off: reason
            .is_some_and(|reason| !reason.is_any(&["STOP", "FINISH_REASON_UNSPECIFIED"])),
    })
}

fn interaction_output<'a>(interaction: &RawMembers<'a>) -> Option<Output<'a>> {
    let steps = interaction.get("steps").or_else(|| interaction.get("outputs"));
    let mut items = match steps {
        Some(steps) => steps.items()?,
        None => interaction.has("steps").then(Vec::new)?,
    };
    // An interaction that is fetched again has its history too. Calls before the last input have run.
    let is_input = |step: &Raw<'_>| {
        step.members().is_some_and(|step| step.says("type", &["function_result", "user_input"]))
    };
    items.drain(..items.iter().rposition(is_input).unwrap_or(0));
    let status = interaction.get("status");
    let is_cut_off = status.is_some_and(|status| !status.is_any(&["completed", "requires_action"]));
    Some(Output { items, is_cut_off })
}

//! Streamed responses: every way to split one, to cut it off and to flood a stream.

mod wire;

use fastrand::Rng;
use serde_json::{Value, json};
use toolvet::{Filter, Format, Provider, Reason, Refusal, Registry, RepairKind, Stream, Vetted};

use self::wire::{FORMATS, Response, Sent, Stop};
use crate::common::allocator::LIVE_BYTES;
use crate::generate::Generator;
use crate::support::{load, load_with, rounds, taking};

fn tools() -> Value {
    let stop = json!({"properties": {"city": {"type": "string"}}, "required": ["city"]});
    json!([{"name": "clock"}, {"name": "plan", "inputSchema": {"type": "object", "properties": {
        "days": {"type": "integer", "minimum": 10},
        "unit": {"enum": ["metric", "imperial"]},
        "title": {"type": "string", "maxLength": 20},
        "stops": {"type": "array", "items": stop, "maxItems": 3},
        "home": {"anyOf": [stop, {"type": "null"}]},
        "dry_run": {"type": "boolean"},
        "text": {"type": "string"},
    }}}])
}

const SOUND: &str =
    r#"{"days":150,"stops":[{"city":"Bø \"😀\"\n"}],"unit":"metric","home":null,"dry_run":true}"#;

/// Calls that every format can carry: sound ones, ones that a repair cures, and ones that none does.
const CALLS: [(&str, &str); 9] = [
    ("plan", SOUND),
    ("clock", "{}"),
    ("plan", r#"{"days":"12","Unit":"Metric","title":"a"}"#),
    ("functions.Plan", r#"{"title":null,"text":"b"}"#),
    ("plann", r#"{"days":12}"#),
    ("plan", r#"{"days":1,"title":"c"}"#),
    ("plan", r#"{"stops":[{"town":"Oslo"}],"days":true}"#),
    ("plan", r#"{"stops":{"city":"Oslo"},"text":"d"}"#),
    ("plan", r#"{"arguments":{"days":12},"colour":7}"#),
];

/// An answer in a form that can be compared.
fn shown(answer: &Vetted<'_>) -> String {
    match answer {
        Vetted::Run(call) => format!("{} {}", call.id, call.to_value()),
        Vetted::Refuse { refusal, reply, id, .. } => format!("{id} {} {reply}", refusal.to_json()),
    }
}

fn all_shown(answers: &[Vetted<'_>]) -> Vec<String> {
    answers.iter().map(shown).collect()
}

fn reason(answer: &Vetted<'_>) -> Option<Reason> {
    match answer {
        Vetted::Run(_) => None,
        Vetted::Refuse { refusal, .. } => Some(refusal.reason()),
    }
}

/// The refusals that `feed` gives for these events.
fn feed_all(stream: &mut Stream, events: &[Value]) -> Vec<Vetted<'static>> {
    events.iter().flat_map(|event| stream.feed(event.to_string()).unwrap()).collect()
}

fn assert_equals_vet_all(
    registry: &Registry,
    response: &Response,
    kinds: &[RepairKind],
    rng: &mut Rng,
) {
    let whole = registry.vet_all(response.format, response.whole(), kinds).unwrap();
    let (mut stream, events) =
        (registry.stream(response.format, kinds).unwrap(), response.events(rng));
    let early = feed_all(&mut stream, &events);
    assert_eq!(all_shown(&stream.finish().unwrap()), all_shown(&whole), "{}", json!(events));
    for answer in &whole {
        let times = early.iter().filter(|early| early.id() == answer.id()).count();
        assert!(times <= usize::from(reason(answer).is_some()), "{}", json!(events));
    }
}

#[test]
fn every_split_into_three_pieces_gives_the_answer_of_vet_all() {
    let (registry, mut rng) = (load(&tools()), Rng::with_seed(0));
    for (format, (name, text)) in
        FORMATS.iter().flat_map(|&format| CALLS.map(|call| (format, call)))
    {
        let places: Vec<_> = (0..=text.len()).filter(|&at| text.is_char_boundary(at)).collect();
        for (index, &first) in places.iter().enumerate() {
            for &second in &places[index..] {
                let calls = vec![Sent::cut_at(name, text, &[first, second])];
                let kinds = if second % 2 == 0 { RepairKind::ALL } else { &[] };
                assert_equals_vet_all(
                    &registry,
                    &Response { format, calls, stop: Stop::Finished },
                    kinds,
                    &mut rng,
                );
            }
        }
    }
}

#[test]
fn interleaved_calls_give_the_answers_of_vet_all() {
    let registry = load(&tools());
    for seed in rounds(3000) {
        let mut rng = Rng::with_seed(seed);
        let call = |_| {
            let (name, text) = rng.choice(CALLS).unwrap();
            Sent::cut_at_random(name, text, &mut rng)
        };
        let calls = (0..seed % 5).map(call).collect();
        let (format, stop) =
            (rng.choice(FORMATS).unwrap(), rng.choice([Stop::Finished, Stop::Limit]).unwrap());
        let kinds: Vec<_> = RepairKind::ALL.iter().copied().filter(|_| rng.bool()).collect();
        assert_equals_vet_all(&registry, &Response { format, calls, stop }, &kinds, &mut rng);
    }
}

#[test]
fn a_stream_that_breaks_off_approves_only_whole_calls_and_never_the_last() {
    let registry = load(&tools());
    for (seed, format) in rounds(10).flat_map(|seed| FORMATS.map(|format| (seed, format))) {
        let mut rng = Rng::with_seed(seed);
        let calls = (0..=seed % 3).map(|_| Sent::cut_at_random("plan", SOUND, &mut rng)).collect();
        let response = Response { format, calls, stop: Stop::Finished };
        let whole = all_shown(&registry.vet_all(format, response.whole(), &[]).unwrap());
        let events = response.events(&mut rng);
        for (length, has_reason) in (1..events.len()).flat_map(|n| [(n, false), (n, true)]) {
            let mut stream = registry.stream(format, RepairKind::ALL).unwrap();
            assert!(feed_all(&mut stream, &events[..length]).is_empty());
            if has_reason {
                feed_all(&mut stream, &[wire::stop_event(format, Stop::Limit, &json!([]))]);
            }
            let answers = stream.finish().unwrap();
            assert!(answers.last().is_none_or(|last| reason(last).is_some()));
            for (answer, whole) in answers.iter().zip(&whole) {
                match reason(answer) {
                    None => assert_eq!(shown(answer), *whole),
                    Some(reason) => assert_eq!(reason, Reason::Truncated),
                }
            }
        }
    }
}

#[test]
fn text_that_is_cut_off_is_refused_whatever_the_stop_reason_says() {
    let (registry, mut rng) = (load(&tools()), Rng::with_seed(0));
    for format in FORMATS.into_iter().filter(|&format| format != Format::Gemini) {
        for (length, _) in SOUND.char_indices().skip(1) {
            let calls = vec![Sent::cut_at_random("plan", &SOUND[..length], &mut rng)];
            let mut stream = registry.stream(format, RepairKind::ALL).unwrap();
            feed_all(
                &mut stream,
                &Response { format, calls, stop: Stop::Finished }.events(&mut rng),
            );
            assert_eq!(reason(&stream.finish().unwrap()[0]), Some(Reason::Truncated));
        }
    }
}

#[test]
fn a_stop_reason_after_an_error_does_not_make_the_last_call_whole() {
    for (error, expected) in
        [(json!({"message": "a"}), Some(Reason::Truncated)), (json!(null), None)]
    {
        let mut stream = load(&tools()).stream(Format::Openai, &[]).unwrap();
        let stop = wire::stop_event(Format::Openai, Stop::Finished, &json!([]));
        feed_all(
            &mut stream,
            &[wire::chat_piece(0, Some("plan"), ""), json!({"error": error}), stop],
        );
        assert_eq!(reason(&stream.finish().unwrap()[0]), expected);
    }
}

#[test]
fn a_stop_reason_does_not_make_a_later_call_whole() {
    let (registry, mut rng) = (load(&tools()), Rng::with_seed(0));
    for format in FORMATS {
        let calls = vec![Sent::cut_at("plan", SOUND, &[])];
        let events = Response { format, calls, stop: Stop::Finished }.events(&mut rng);
        for (length, expected) in [(1, Some(Reason::Truncated)), (events.len(), None)] {
            let mut stream = registry.stream(format, &[]).unwrap();
            feed_all(&mut stream, &[wire::stop_event(format, Stop::Finished, &json!([]))]);
            feed_all(&mut stream, &events[..length]);
            assert_eq!(reason(&stream.finish().unwrap()[0]), expected, "{format:?}");
        }
    }
}

/// The refusal that `feed` gives for a call of which `start` has come in one piece.
fn refusal_of(
    registry: &Registry,
    name: &str,
    start: &str,
    kinds: &[RepairKind],
) -> Option<Refusal> {
    let mut stream = registry.stream(Format::Openai, kinds).unwrap();
    match stream.feed(wire::chat_piece(0, Some(name), start).to_string()).unwrap().pop()? {
        Vetted::Refuse { refusal, .. } => Some(refusal),
        Vetted::Run(_) => panic!("only `finish` approves"),
    }
}

/// Makes a slip of the sort that repairs are for, somewhere in `value`.
fn slip(value: &mut Value, rng: &mut Rng) {
    let inner = match value {
        Value::Array(items) => rng.choice(items.iter_mut()),
        Value::Object(members) => rng.choice(members.values_mut()),
        _ => None,
    };
    if let Some(inner) = inner.filter(|_| rng.u8(..3) > 0) {
        return slip(inner, rng);
    }
    let key = rng.choice(["a", "b", "kind", "arguments", "toolCallId", ""]).unwrap();
    *value = match (rng.u8(..10), value.take()) {
        (8, Value::String(text)) if text == "1" => 1.into(),
        (9, _) => Value::Null,
        (0, old) => old.to_string().into(),
        (1, old) => json!({key: old}),
        (2, Value::String(text)) => text.to_uppercase().into(),
        (3, Value::Array(mut items)) if !items.is_empty() => items.swap_remove(0),
        (4, Value::Object(members)) => {
            members.into_iter().map(|(key, v)| (key.to_uppercase(), v)).collect()
        }
        (5, Value::Object(mut members)) => {
            members.entry(key).or_insert(rng.choice([json!(null), json!(""), json!(1)]).unwrap());
            members.into()
        }
        (6 | 7, Value::Object(members)) => {
            let is_dotted = rng.bool();
            let flat = |(key, value): (String, Value)| match value {
                Value::Object(inner) => {
                    let path = |last| if is_dotted { format!("{key}.{last}") } else { last };
                    inner.into_iter().map(|(last, value)| (path(last), value)).collect()
                }
                _ => vec![(key, value)],
            };
            members.into_iter().flat_map(flat).collect()
        }
        (_, old) => old,
    };
}

fn assert_no_start_is_refused(registry: &Registry, name: &str, text: &str, kinds: &[RepairKind]) {
    for (length, _) in text.char_indices() {
        let refusal = refusal_of(registry, name, &text[..length], kinds);
        let schema = || registry.resolve(name).unwrap().input_schema();
        assert_eq!(refusal, None, "{} on {text} at {length} under {kinds:?}", schema());
    }
}

#[test]
fn no_start_of_a_call_that_a_repair_would_cure_is_refused() {
    let (registry, mut used) = (load(&tools()), Vec::new());
    for seed in rounds(2000) {
        let mut rng = Rng::with_seed(seed);
        let mut value =
            json!({"days": 12, "home": {"city": "Bø"}, "stops": [{"city": "1"}], "unit": "metric"});
        (0..rng.u8(1..4)).for_each(|_| slip(&mut value, &mut rng));
        let text = match rng.u8(..12) {
            0 => format!(r#"{{"name": "plan", "arguments": {value}}}"#),
            1 => json!({"arguments": value.to_string(), "name": "plan"}).to_string(),
            2 => json!({"plan": value}).to_string(),
            3 => value.to_string().replace('"', "'").replace("null", "None"),
            4 => format!("```json\n{}\n```", value.to_string().replace('}', ",}")),
            _ => value.to_string(),
        };
        let kinds: Vec<_> = RepairKind::ALL.iter().copied().filter(|_| rng.u8(..4) > 0).collect();
        if let Ok(call) = registry.repair("plan", &text, &kinds) {
            used.extend(call.changes.iter().map(|change| change.kind));
            assert_no_start_is_refused(&registry, "plan", &text, &kinds);
        }
    }
    assert!(RepairKind::ALL.iter().all(|kind| *kind == RepairKind::Name || used.contains(kind)));
}

#[test]
fn no_start_of_a_call_that_would_pass_is_refused() {
    let (mut sound, mut repaired, mut refused_early) = (0, 0, 0);
    for seed in rounds(1500) {
        let mut generator = Generator(Rng::with_seed(seed));
        let (mut schema, mut rng) = (generator.document(), Rng::with_seed(seed));
        if seed % 2 == 0 {
            schema["properties"] =
                json!({"a": {"$ref": "#/definitions/x"}, "b": {"$ref": "#/definitions/y"}});
        }
        let undeclared = rng.choice(["refuse", "refuse", "near_miss", "allow"]);
        let tools = json!([{"name": "t", "inputSchema": schema}]);
        let provider = rng
            .choice([None, None, Some(Provider::OpenaiStrict), Some(Provider::GeminiOpenapi)])
            .unwrap();
        let registry = load_with(&json!({"undeclared": undeclared}), &tools);
        let registry = registry.view(Filter { provider, ..Filter::default() }).unwrap();
        for _ in 0..if registry.is_empty() { 0 } else { 20 } {
            let mut value = json!({"a": generator.value(2), "b": generator.value(1)});
            (0..rng.u8(..3)).for_each(|_| slip(&mut value, &mut rng));
            let kinds: Vec<_> = RepairKind::ALL.iter().copied().filter(|_| rng.bool()).collect();
            let kinds = if rng.u8(..4) == 0 { &[][..] } else { &kinds };
            let text = generator.text(&value);
            let Ok(call) = registry.repair("t", &text, kinds) else {
                let start = text.trim_end_matches('}');
                refused_early += usize::from(refusal_of(&registry, "t", start, kinds).is_some());
                continue;
            };
            *(if call.changes.is_empty() { &mut sound } else { &mut repaired }) += 1;
            assert_no_start_is_refused(&registry, "t", &text, kinds);
        }
    }
    assert!(
        sound > 1000 && repaired > 100 && refused_early > 1000,
        "{sound} {repaired} {refused_early}"
    );
}

#[test]
fn a_fault_is_refused_early_unless_an_allowed_repair_may_cure_it() {
    let registry = load(&tools());
    // Each start is refused without repairs. The flag says whether it is under the default ones too.
    for (start, is_incurable) in [
        (r#"{"days": 9, "#, true),
        (r#"{"days": "twelve", "text": "a"#, true),
        (r#"{"text": "", "days": "Once upon a ti"#, true),
        (r#"{"days": true"#, true),
        (r#"{"days": 12, "unit": "nautical""#, true),
        (r#"{"days": 12, "unit": "Let me think about"#, true),
        (r#"{"days": 12, "title": "A title that goes on and on"#, true),
        (r#"{"stops": [{"city": false"#, true),
        (r#"{"home": {"city": false"#, true),
        (r#"{"text": "", "text": ""#, true),
        (r#"{"days": 12}{"#, true),
        (r#"{"days": 12, "colour": "red"}"#, true),
        (r#"{"days": 12, "colour": "r"#, true),
        (r#"{"stops": [{"city": "a"}, {"city": "b"}, {"city": "c"}, {"#, true),
        ("{days: 1", true),
        ("{'days", false),
        (r#"{"days": 12, "city": "Oslo", "#, false),
        (r#"{"name": "plan", "arguments": {"#, false),
        (r#"{"stops": {"#, false),
        (r#"{"days": "12", "#, false),
        (r#"{"stops": "[{"#, false),
        (r#"{"dry_run": "Tr"#, false),
        (r#"{"unit": "Metric", "#, false),
        (r#"{"dryRun": true, "#, false),
    ] {
        assert!(refusal_of(&registry, "plan", start, &[]).is_some(), "{start}");
        let refusal = refusal_of(&registry, "plan", start, RepairKind::DEFAULT);
        assert_eq!(refusal.is_some(), is_incurable, "{start}");
    }
}

#[test]
fn a_call_in_a_listed_form_is_refused_early_only_for_faults_of_that_form() {
    let registry = taking(json!({"properties": {
        "days": {"type": "integer", "minimum": 10},
        "$top": {"type": "integer"},
        "headers": {"type": "object", "additionalProperties": {"type": "string"}},
    }}));
    for (provider, text) in [
        (Provider::OpenaiStrict, r#"{"days": null, "headers": "{\"a\": \"b\"}", "$top": 1}"#),
        (Provider::Anthropic, r#"{"top": 1, "days": 12}"#),
    ] {
        let view = registry.view(Filter { provider: Some(provider), ..Filter::default() }).unwrap();
        assert!(
            view.parse("t", text).is_ok() && registry.parse("t", text).is_err(),
            "{}",
            view.list_tools(Format::Mcp)
        );
        assert_no_start_is_refused(&view, "t", text, &[]);
        assert_eq!(refusal_of(&view, "t", text, &[]), None);
        assert!(refusal_of(&view, "t", r#"{"days": 9, "#, &[]).is_some());
        assert!(refusal_of(&view, "t", r#"{"days": "many"#, &[]).is_some());
    }
}

#[test]
fn an_early_refusal_speaks_of_the_listed_form() {
    let registry = taking(json!({"properties": {"headers": {"type": "object"}}}));
    let filter = Filter { provider: Some(Provider::OpenaiStrict), ..Filter::default() };
    let view = registry.view(filter).unwrap();
    let early = refusal_of(&view, "t", r#"{"headers": true, "#, &[]).unwrap();
    assert!(early.to_string().contains("JSON in a string"), "{early}");
    assert_eq!(early, view.parse("t", r#"{"headers": true}"#).unwrap_err());
}

#[test]
fn a_near_miss_is_not_refused_while_the_key_that_it_resembles_may_come() {
    let registry = load_with(&json!({"undeclared": "near_miss"}), &tools());
    assert!(registry.check("plan", r#"{"dayz": 1, "days": 12}"#).is_ok());
    assert_eq!(refusal_of(&registry, "plan", r#"{"dayz": 1, "#, &[]), None);
    assert!(refusal_of(&registry, "plan", r#"{"dayz": 1}"#, &[]).is_some());
}

#[test]
fn a_fault_is_refused_before_the_arguments_have_grown_by_a_third() {
    let (registry, mut rng) = (load(&tools()), Rng::with_seed(0));
    for (format, length) in
        FORMATS.into_iter().flat_map(|format| [(format, 1000), (format, 30_000)])
    {
        let text =
            json!({"text": "a".repeat(length)}).to_string().replace('}', r#","days":1,"title":""#);
        let text = format!(r#"{text}{}"}}"#, "b".repeat(10 * length));
        let places: Vec<_> = (0..text.len()).step_by(32).collect();
        let calls = vec![Sent::cut_at("plan", &text, &places)];
        let mut stream = registry.stream(format, RepairKind::DEFAULT).unwrap();
        let events = Response { format, calls, stop: Stop::Finished }.events(&mut rng);
        let at =
            events.iter().position(|event| !stream.feed(event.to_string()).unwrap().is_empty());
        assert!(at.unwrap() < 8 + length * 4 / 3 / 32, "{format:?} {at:?}");
    }
}

#[test]
fn each_kind_of_fault_is_found_in_a_long_start() {
    let (pad, long) = ("a".repeat(5000), "b".repeat(300));
    for (schema, value, reason) in [
        (json!({"maxLength": 9}), format!(r#""{long}"#), Some(Reason::Schema)),
        (json!({"maxItems": 1}), "[1, 2, 3".into(), Some(Reason::Schema)),
        (json!({"items": {"type": "string"}}), "[1, 2".into(), Some(Reason::Schema)),
        (json!({}), r#"{"k": 1, "k": 2, "#.into(), Some(Reason::DuplicateKey)),
        (json!({}), format!("[1 {long}"), Some(Reason::Syntax)),
        (json!({"items": {"required": ["k"]}}), r#"[{"k": 1}, {"#.into(), None),
    ] {
        let tool = json!({"name": "t", "inputSchema": {"properties": {"pad": {}, "v": schema}}});
        let start = format!(r#"{{"pad": "{pad}", "v": {value}"#);
        let refusal = refusal_of(&load(&json!([tool])), "t", &start, &[]);
        assert_eq!(refusal.map(|refusal| refusal.reason()), reason, "{schema}");
    }
}

#[test]
fn a_wrong_name_is_refused_by_the_event_that_has_it() {
    let (registry, mut rng) = (load(&tools()), Rng::with_seed(0));
    for (format, kinds) in
        FORMATS.into_iter().flat_map(|format| [(format, &[][..]), (format, RepairKind::ALL)])
    {
        let calls = vec![Sent::cut_at("plann", SOUND, &[9])];
        let events = Response { format, calls, stop: Stop::Finished }.events(&mut rng);
        let at = events.iter().position(|event| event.to_string().contains("plann")).unwrap();
        let early = feed_all(&mut registry.stream(format, kinds).unwrap(), &events[..=at]);
        assert_eq!(early.iter().map(reason).collect::<Vec<_>>(), [Some(Reason::NotFound)]);
    }
}

#[test]
fn a_name_may_come_letter_by_letter() {
    let long = format!("files.{}_of_a_team", "read_every_page_and_".repeat(4));
    let registry = load(&json!([{"name": "aa_b"}, {"name": "aa"}, {"name": long}]));
    let safe_names = Filter { names: Some(Provider::Openai), ..Filter::default() };
    let registry = registry.view(safe_names).unwrap();
    for name in [
        &long,
        "aa_b:0<|tool_call_argument_begin|>",
        "aa_b.commentary<|channel|>json",
        "functions<|channel|>aa",
        "[TOOL_CALLS]aa[ARGS]",
        "aa_b",
        "aa",
        "AaB",
        "functions.aa_b:0",
        " aa_b<|channel|>commentary",
        "default_api.aa",
        "aa_bjson",
        "assistant<|channel|>commentary to=functions.aa",
        "<function=aa",
    ] {
        let mut stream = registry.stream(Format::Openai, &[RepairKind::Name]).unwrap();
        let piece = |letter: char| json!({"choices": [{"delta": {"tool_calls": [{"index": 0, "function": {"name": letter}}]}}]});
        let mut events: Vec<_> = name.chars().map(piece).collect();
        events.extend([
            wire::chat_piece(0, None, "{}"),
            wire::stop_event(Format::Openai, Stop::Finished, &json!([])),
        ]);
        assert!(feed_all(&mut stream, &events).is_empty(), "{name}");
        let Vetted::Run(call) = &stream.finish().unwrap()[0] else { panic!("{name}") };
        assert_eq!(call.name(), registry.repair(name, "", &[RepairKind::Name]).unwrap().name());
    }
}

#[test]
fn max_bytes_bounds_the_memory_of_a_flood() {
    let registry = load_with(&json!({"max_bytes": 50_000}), &tools());
    let (long, start) = ("x".repeat(10_000), |text: &str| format!(r#"{{"text": "{text}"#));
    let value = |path: String| {
        let call = json!({"name": "plan", "willContinue": true, "partialArgs": [{"jsonPath": path, "stringValue": long}]});
        json!({"candidates": [{"content": {"parts": [{"functionCall": call}]}}]})
    };
    let block = |n: u64, block: Value| json!({"type": "content_block_start", "index": n << 40, "content_block": block});
    let floods: [(Format, &dyn Fn(u64) -> Value); 7] = [
        (Format::Openai, &|n| wire::chat_piece(0, (n == 0).then_some("plan"), &long)),
        (Format::Openai, &|n| wire::chat_piece(n << 40, Some("plan"), &start(&long))),
        (Format::Openai, &|n| wire::chat_piece(n, Some("plann"), "")),
        (
            Format::Openai,
            &|n| json!({"choices": [{"delta": {"tool_calls": [{"index": 0, "function": {"name": format!("{n}{long}")}}]}}]}),
        ),
        (Format::Anthropic, &|n| {
            block(n, json!({"type": "tool_use", "id": format!("{n}{long}"), "name": "clock"}))
        }),
        (Format::Anthropic, &|n| block(n, json!({"type": "text", "text": long}))),
        (Format::Gemini, &|n| value(format!("$.stops[{n}]"))),
    ];
    for (index, (format, event)) in floods.into_iter().enumerate() {
        let (mut stream, before) = (registry.stream(format, &[]).unwrap(), LIVE_BYTES.get());
        for n in 0..3000 {
            _ = stream.feed(event(n).to_string());
            assert!(LIVE_BYTES.get() - before < 5 << 20, "flood {index} at event {n}");
        }
        _ = stream.feed(wire::stop_event(format, Stop::Finished, &json!([])).to_string());
        match stream.finish() {
            Ok(answers) => {
                assert!(!answers.is_empty() && answers.iter().all(|one| reason(one).is_some()))
            }
            Err(refusal) => assert_eq!(refusal.reason(), Reason::TooLarge),
        }
    }
}

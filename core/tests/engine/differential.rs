//! The engine against jsonschema and serde_json, on seeded inputs.

use fastrand::Rng;
use serde_json::{Value, json};
use toolvet::json::{Limits, Tree};
use toolvet::{Reason, Registry};

use crate::generate::Generator;
use crate::support::{load, load_with, rounds, taking, taking_v, verdict};

#[test]
fn verdicts_are_those_of_jsonschema() {
    let (mut accepted, mut refused, mut vague) = (0, 0, 0);
    for seed in rounds(6_000) {
        let mut generator = Generator(Rng::with_seed(seed));
        let schema = generator.document();
        let registry = load(&json!([{"name": "t", "outputSchema": schema}]));
        let fault = registry.diagnostics().pop().map(|found| found.message);
        let Ok(judge) = jsonschema::options().should_validate_formats(false).build(&schema) else {
            assert!(fault.is_some(), "seed {seed}: loaded what jsonschema refuses: {schema}");
            continue;
        };
        if let Some(fault) = fault {
            assert!(
                fault.contains("loop") || fault.contains("limit"),
                "seed {seed}: {fault}: {schema}"
            );
            continue;
        }
        for _ in 0..40 {
            let value = generator.value(3);
            let text = generator.text(&value);
            let answer = registry.check_result_json("t", &text);
            assert_eq!(
                answer.is_ok(),
                judge.is_valid(&value),
                "seed {seed}: {schema} on {text}: {answer:?}"
            );
            let tree = toolvet::json::Value::parse(text.as_bytes(), Limits::NONE).unwrap();
            assert_eq!(registry.check_result("t", Tree::new(&tree)), answer);
            accepted += usize::from(answer.is_ok());
            if let Err(refusal) = answer {
                assert_eq!(refusal.reason(), Reason::Schema);
                refused += 1;
                vague += usize::from(refusal.issues()[0].keyword == "schema");
            }
        }
    }
    println!("{accepted} accepted, {refused} refused, of which {vague} without a place");
    assert!(accepted > 30_000 && refused > 30_000 && vague * 1000 < refused);
}

/// Strings long enough for every path of the scanner, with escapes on the edges of its blocks.
fn long_text(rng: &mut Rng) -> String {
    let pieces =
        ["\\n", "\\\\", "\\\"", "\\t", "\\/", "\\u00e9", "\\ud83d\\ude00", "é", "😀", "-", "12"];
    let string = |rng: &mut Rng| {
        let (length, density) = if rng.u8(..20) == 0 {
            (rng.usize(..3000), rng.u16(1..2000))
        } else {
            (rng.usize(..300), rng.u16(1..40))
        };
        let variety = rng.usize(1..=pieces.len());
        (0..length)
            .map(|_| if rng.u16(..density) == 0 { pieces[rng.usize(..variety)] } else { "n" })
            .collect::<String>()
    };
    let number = |rng: &mut Rng| {
        let digits =
            |rng: &mut Rng| (0..rng.usize(1..24)).map(|_| rng.digit(10)).collect::<String>();
        format!("-1{}.{}", digits(rng), digits(rng))
    };
    format!(
        r#"{{"{}": ["{}", {}, {}], "z": {}}}"#,
        string(rng),
        string(rng),
        number(rng),
        rng.i64(..),
        rng.f64()
    )
}

fn mutate(rng: &mut Rng, text: &mut Vec<u8>) {
    let bytes = b"\"\\{}[],:.-+e0159un \n\t\0\x1f\x7f\x80\xc3\xed\xa0\xffd8";
    let (at, byte) = (rng.usize(..=text.len()), bytes[rng.usize(..bytes.len())]);
    match rng.u8(..8) {
        0 => text.truncate(at),
        1 | 2 if at < text.len() => drop(text.remove(at)),
        3 | 4 if at < text.len() => text[at] = byte,
        _ => text.insert(at, byte),
    }
}

#[test]
fn json_is_what_serde_json_says_it_is_but_for_repeated_keys() {
    let registry = Registry::from_json(br#"[{"name": "t"}]"#).unwrap();
    let mut readable = 0;
    for seed in rounds(200_000) {
        let mut generator = Generator(Rng::with_seed(seed));
        let value = generator.value(2);
        let mut text =
            if seed % 2 == 0 { generator.text(&value) } else { long_text(&mut generator.0) }
                .into_bytes();
        (0..seed % 3).for_each(|_| mutate(&mut generator.0, &mut text));
        let shown = String::from_utf8_lossy(&text);
        let ours = toolvet::json::Value::parse(&text, Limits::default());
        assert_eq!(
            registry.check_result_json("t", &text).is_ok(),
            ours.is_ok(),
            "the walk and the reader differ on {shown}"
        );
        match (ours, serde_json::from_slice::<Value>(&text)) {
            (Ok(ours), Ok(theirs)) => {
                // serde_json reads `-0` as a fraction.
                assert!(
                    ours.to_json().parse::<Value>().unwrap() == theirs || shown.contains("-0"),
                    "{shown}"
                );
                readable += 1;
            }
            (Err(error), Ok(_)) => {
                assert_eq!(toolvet::Refusal::from(error).reason(), Reason::DuplicateKey, "{shown}")
            }
            (Ok(_), Err(error)) => panic!("accepted {shown}, of which serde_json says: {error}"),
            (Err(_), Err(_)) => {}
        }
    }
    assert!(readable > 50_000);
}

#[test]
fn long_arrays_of_numbers_are_read_as_single_numbers_are() {
    let pieces = ["0", "7", "42", "-", "-0", "1.5", "0.001", ".", "e3", ",", ",", " ", "\n", "]"];
    let registries = ["number", "integer"].map(|kind| {
        let list = json!({"type": "array", "items": {"type": kind}});
        (jsonschema::validator_for(&list).unwrap(), taking_v(list))
    });
    let mut accepted = 0;
    for seed in rounds(40_000) {
        let mut rng = Rng::with_seed(seed);
        let (oracle, registry) = &registries[seed as usize % 2];
        let plain = &["0", "-3", "120", "9007199254740993", "-0.25", "10.0"][..rng.usize(4..=6)];
        let mut items: Vec<_> = (0..40).map(|_| rng.choice(plain).unwrap().to_string()).collect();
        items[rng.usize(..40)] = (0..rng.u8(..4)).map(|_| rng.choice(pieces).unwrap()).collect();
        let text = format!("[{}]", items.join(rng.choice([",", ", ", ",\n    "]).unwrap()));
        let is_valid = text.parse().is_ok_and(|value| oracle.is_valid(&value));
        assert_eq!(registry.check("t", format!(r#"{{"v":{text}}}"#)).is_ok(), is_valid, "{text}");
        accepted += usize::from(is_valid);
    }
    assert!(accepted > 4000);

    let ones = format!(r#"{{"v":[{}]}}"#, ["1"; 100].join(","));
    for (count, reason) in [(100, "ok"), (99, "schema")] {
        let registry = taking_v(json!({"minItems": count, "maxItems": count}));
        assert_eq!(verdict(registry.check("t", &ones)), reason);
    }
    for (limit, reason) in [(102, "ok"), (101, "too_large")] {
        let tools = json!([{"name": "t", "inputSchema": {"type": "object"}}]);
        let registry = load_with(&json!({"max_values": limit}), &tools);
        assert_eq!(verdict(registry.check("t", &ones)), reason);
    }
}

#[test]
fn every_cut_of_a_call_is_truncated() {
    let registry = taking(json!({"type": "object"}));
    let text = r#"{"a": [1.5e-3, true, null, "é\u00e9\ud83d\ude00\n"], "b": {"c": -12}}"#;
    for end in 1..text.len() {
        assert_eq!(
            registry.check("t", &text.as_bytes()[..end]).unwrap_err().reason(),
            Reason::Truncated,
            "{end}"
        );
    }
}

#[test]
fn threads_that_share_a_registry_answer_as_one_thread_does() {
    let mut generator = Generator(Rng::with_seed(1));
    let tools: Value = (0..200)
        .map(|n| json!({"name": format!("tool_{n}"), "outputSchema": generator.document()}))
        .collect();
    let calls: Vec<_> =
        (0..4000).map(|n| (format!("tool_{}", n % 230), generator.value(3).to_string())).collect();
    let answers = |registry: &Registry| -> Vec<_> {
        calls.iter().map(|(name, text)| registry.check_result_json(name, text).err()).collect()
    };
    let (alone, shared) = (answers(&load(&tools)), load(&tools));
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert!(answers(&shared) == alone));
        }
    });
}

#[test]
fn a_cursor_that_is_put_anywhere_gives_no_broken_string() {
    use toolvet::json::{Scanner, Source};

    let texts: [&[u8]; 2] =
        [r#"["é😀", "aé", "\u00e9é"]"#.as_bytes(), b"[\"\xff\xc3\", \"\xc3\xa9\"]"];
    for text in texts {
        for (first, second) in (0..text.len()).flat_map(|a| (0..text.len()).map(move |b| (a, b))) {
            let mut scanner = Scanner::new(text);
            for mark in [first, second] {
                scanner.rewind(&mark);
                if let Ok(string) = scanner.keep_string() {
                    assert!(
                        str::from_utf8(string.as_bytes()).is_ok(),
                        "from {first}, then {second}"
                    );
                }
            }
        }
    }
}

#[test]
fn a_value_that_changes_is_returned_only_as_it_was_checked() {
    use toolvet::json::{Fault, Kind, Number, Source, Text};

    /// `{"v": 1}` when it is read for the `sound`th time, and `{"v": 99}` otherwise.
    #[derive(Clone)]
    struct Changing<'c>(&'c std::cell::Cell<i32>, bool);

    impl Source<'static> for Changing<'_> {
        type Mark = bool;
        type Members = ();
        type Items = ();

        fn kind(&mut self) -> Result<Kind, Fault> {
            Ok(if self.1 { Kind::Number } else { Kind::Object })
        }
        fn number(&mut self) -> Result<Number, Fault> {
            Ok(Number::Int(if self.0.replace(self.0.get() - 1) == 0 { 1 } else { 99 }))
        }
        fn object(&mut self) -> Result<(), Fault> {
            Ok(())
        }
        fn next_key(&mut self, (): &mut ()) -> Result<Option<Text<'_>>, Fault> {
            Ok((!std::mem::replace(&mut self.1, true)).then(|| Text::new("v")))
        }
        fn mark(&self) -> bool {
            self.1
        }
        fn rewind(&mut self, mark: &bool) {
            self.1 = *mark;
        }
        fn boolean(&mut self) -> Result<bool, Fault> {
            unreachable!()
        }
        fn string(&mut self) -> Result<Text<'_>, Fault> {
            unreachable!()
        }
        fn array(&mut self) -> Result<(), Fault> {
            unreachable!()
        }
        fn next_item(&mut self, (): &mut ()) -> Result<bool, Fault> {
            unreachable!()
        }
    }

    let registry = taking_v(json!({"maximum": 1}));
    for (sound_reading, expected) in [(0, Some(r#"{"v":1}"#)), (1, None)] {
        let readings = [sound_reading; 2].map(std::cell::Cell::new);
        let parsed =
            registry.parse_value("t", Changing(&readings[0], false)).map(|call| call.arguments);
        let repaired = registry
            .repair_value("t", Changing(&readings[1], false), &[])
            .map(|call| call.arguments);
        for returned in [parsed, repaired] {
            assert_eq!(returned.ok().map(|value| value.to_json()).as_deref(), expected);
        }
    }
}

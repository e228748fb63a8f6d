//! Suggestions and look-alikes.

use toolvet::Reason;

use crate::support::{named, verdict};

const TOOLS: [&str; 12] = [
    "get_weather",
    "get_order_details",
    "calendar.create_event",
    "calendar.delete_event",
    "email.send_email",
    "github__list_issues",
    "lawyer.search",
    "send_message",
    "startEngine",
    "cat",
    "make_ticket",
    "senatus_search",
];

#[test]
fn each_kind_of_wrong_name_gets_its_tool_and_its_hint() {
    let registry = named(&TOOLS);
    for (sent, meant, hint) in [
        (" get_weather\n", "get_weather", "blanks"),
        ("get_weather<|channel|>commentary", "get_weather", "chat-template"),
        ("[TOOL_CALLS]get_weather", "get_weather", "chat-template"),
        ("GetWeather", "get_weather", "case or the separators"),
        ("start_engine", "startEngine", "case or the separators"),
        ("functions.get_weather", "get_weather", "Leave out the prefix"),
        ("mcp__weather_service__get_weather", "get_weather", "no such prefix"),
        ("functions.get_weather:0", "get_weather", "chat-template"),
        ("`get_weather`", "get_weather", "name alone"),
        (r#"get_weather{"city": "s3cr3t"}"#, "get_weather", "name alone"),
        ("get_weather<arg_key>city<arg_value>s3cr3t", "get_weather", "name alone"),
        ("list_issues", "github__list_issues", "needs its prefix"),
        ("gitlab_eu__list_issues", "github__list_issues", "prefix differs"),
        ("get_wether", "get_weather", "spelling"),
        ("gte_waether", "get_weather", "spelling"),
        ("cta", "cat", "spelling"),
        ("message_send", "send_message", "order"),
        ("calendar.add_event", "calendar.create_event", "verb"),
        ("calendar.remove_event", "calendar.delete_event", "verb"),
        ("stopEngine", "startEngine", "verb"),
        ("get_order", "get_order_details", "some words"),
        ("email.send", "email.send_email", "some words"),
        ("get_weather_from_google", "get_weather", "some words"),
        ("sendMsg", "send_message", "in full"),
    ] {
        let refusal = registry.check(sent, "{}").unwrap_err();
        assert_eq!(
            (refusal.reason(), refusal.suggestions().first().map(String::as_str)),
            (Reason::NotFound, Some(meant)),
            "{sent}"
        );
        assert!(
            refusal.hint().contains(hint) && !refusal.to_json().contains("s3cr3t"),
            "{sent}: {refusal}"
        );
    }
}

#[test]
fn an_invention_gets_no_suggestion() {
    let registry = named(&TOOLS);
    for sent in [
        "None",
        "python",
        "get_current_time",
        "email.wait_for_response",
        "lookup_exchange_rate",
        "delete_file",
        "<|end|>",
        "天气",
    ] {
        let refusal = registry.check(sent, "{}").unwrap_err();
        assert!(
            refusal.suggestions().is_empty() && refusal.hint().contains("Do not repeat"),
            "{refusal}"
        );
    }
}

#[test]
fn a_lookalike_is_named_and_never_shown_raw() {
    let registry = named(&TOOLS);
    for (sent, meant, character) in [
        ("get_w\u{435}ather", "get_weather", "character 6 is U+0435 CYRILLIC SMALL LETTER IE"),
        ("\u{43c}a\u{43a}e_\u{442}icket", "make_ticket", "character 1 is U+043C"),
        ("\u{441}\u{430}\u{442}", "cat", "character 1 is U+0441"),
        ("get_\u{434}eather", "get_weather", "character 5 is U+0434"),
        ("ｇｅｔ＿ｗｅａｔｈｅｒ", "get_weather", "character 1 is U+FF47"),
        (
            "get\u{200b}_weather",
            "get_weather",
            "character 4 is U+200B ZERO WIDTH SPACE, which is invisible",
        ),
        ("get_weather\u{a0}", "get_weather", "character 12 is U+00A0"),
        ("get_\u{202e}rehtaew\u{202c}", "get_weather", "character 5 is U+202E"),
        ("get_we\u{1d00}ther", "get_weather", "character 7 is U+1D00"),
        ("1awyer.search", "lawyer.search", "character 1 is U+0031"),
    ] {
        let refusal = registry.check(sent, "{}").unwrap_err();
        assert_eq!(
            (refusal.reason(), refusal.suggestions()),
            (Reason::Confusable, &[meant.to_owned()][..]),
            "{sent}"
        );
        assert!(refusal.hint().contains(character) && refusal.to_string().is_ascii(), "{refusal}");
    }
}

#[test]
fn only_the_imitation_is_disabled_whatever_the_order() {
    let mut names = [
        "open_note",
        "\u{43e}pen_note",
        "open_no\u{442}e",
        "tool_1",
        "tool_l",
        "поиск",
        "пoиск",
        "获取天气",
        "café",
        "cafe",
    ];
    for _ in 0..2 {
        let registry = named(&names);
        for name in names {
            let is_twin = ["\u{43e}pen_note", "open_no\u{442}e", "пoиск"].contains(&name);
            assert_eq!(
                verdict(registry.check(name, "")),
                if is_twin { "confusable" } else { "ok" },
                "{name}"
            );
        }
        names.reverse();
    }
    assert!(
        named(&["поиск"])
            .check("поис", "")
            .unwrap_err()
            .to_string()
            .contains(r#"Did you mean "поиск"?"#)
    );
}

#[test]
fn any_number_of_names_resolves() {
    for count in (0..70).chain([1000]) {
        let names: Vec<_> =
            (1..=count).map(|n| format!("{}{}", "a".repeat(n % 190), n / 190)).collect();
        let registry = named(&[names.clone(), names.clone()].concat());
        assert_eq!(registry.len(), count);
        assert!(names.iter().all(|name| registry.resolve(name).unwrap().name() == name));
        assert!(!registry.contains("") && !registry.contains("a0\0"));
    }
}

//! What a pattern means, wherever in a schema it stands.

use serde_json::{Value, json};
use toolvet::{Format, Registry, Severity};

use crate::support::{load, taking, taking_v, taking_with, verdict, verdict_on_v};

/// One pattern in each place that it can stand, for the walk and for the judge.
pub struct Places(Registry);

impl Places {
    pub fn of(pattern: &str) -> Self {
        let keys = json!({"patternProperties": {pattern: true}, "additionalProperties": false});
        let unevaluated = json!({"allOf": [{"patternProperties": {pattern: true}}], "unevaluatedProperties": false});
        let schema = json!({"properties": {
            "string": {"pattern": pattern},
            "judged_string": {"contains": {"pattern": pattern}},
            "key": keys,
            "judged_key": {"contains": keys},
            "unevaluated_key": unevaluated,
        }});
        Self(taking(schema))
    }

    /// The verdict on a text, which must be the same in every place.
    #[track_caller]
    pub fn verdict(&self, text: &str) -> &'static str {
        let verdicts = [
            json!({"string": text}),
            json!({"judged_string": [text]}),
            json!({"key": {text: 1}}),
            json!({"judged_key": [{text: 1}]}),
            json!({"unevaluated_key": {text: 1}}),
        ]
        .map(|arguments| verdict(self.0.check("t", arguments.to_string())));
        assert_eq!(verdicts, [verdicts[0]; 5], "{text:?}");
        verdicts[0]
    }
}

/// The pattern of `v` as the registry lists it.
pub fn listed_pattern(registry: &Registry) -> String {
    let list: Value = serde_json::from_str(&registry.list_tools(Format::Mcp).to_json()).unwrap();
    list[0]["inputSchema"]["properties"]["v"]["pattern"].as_str().unwrap().into()
}

#[track_caller]
fn assert_tells_apart(cases: &[(&str, &str, &str)]) {
    for (pattern, fits, does_not) in cases {
        let places = Places::of(pattern);
        assert_eq!(
            [fits, does_not].map(|text| places.verdict(text)),
            ["ok", "schema"],
            "{pattern}"
        );
    }
}

#[test]
fn classes_are_those_of_ecma_262_whatever_else_the_pattern_holds() {
    for other in ["", "(?!0)", "(?<!ab)", r"()\1", "(?!0)]?", "(?!0)}?", r"(?!0)\:?", r"(?!0)\_?"] {
        let [digit, word, dot, boundary] =
            [r"\d$", r"\w$", ".$", r"a\b"].map(|end| format!("^{other}{end}"));
        assert_tells_apart(&[
            (&digit, "3", "٣"),
            (&word, "e", "é"),
            (&dot, "😀", "\r"),
            (&boundary, "aé", "ab"),
        ]);
    }
}

#[test]
fn counts_and_lookaround_are_ordinary() {
    let (name, url) = ("Ø".repeat(100), format!("https://{}", "é".repeat(2048)));
    let page = "<p>A long page.</p>".repeat(1000);
    assert_tells_apart(&[
        (r"^\p{L}[\p{L} ]{0,99}$", &name, &format!("{name}e")),
        (r"^https?://\S{1,2048}$", &url, &format!("{url}e")),
        ("^((?!<script).)*$", &page, &format!("{page}<script>")),
        (r"^(?:\p{L}{1,40} ?){1,20}(?<! )$", "Ann Øye", "Ann Øye "),
        (r"(?<=\$\d+)\.\d\d$", "$120.50", "120.50"),
        (r"end\b", &format!("{page}ends end"), &format!("{page}ends")),
        (r"</p>(?<!age.</p>)", &format!("{page}</p>"), &page),
        (r"(?<=\1(a))b", "aab", "ab"),
        (r"^(?:(a)|b)+\1$", "ab", "aba"),
        (r"^(?:(?<n>a)|(?<n>b))\k<n>$", "bb", "ba"),
    ]);
}

#[test]
fn thousands_of_decimals_fit_in_one_call() {
    let decimal = r"^(?!^[-+.]*$)[+-]?0*(?:\d{0,8}|(?=[\d.]{1,11}0*$)\d{0,8}\.\d{0,2}0*$)";
    let registry = taking_v(json!({"items": {"pattern": decimal}}));
    assert_eq!(verdict_on_v(&registry, &json!(vec!["12345.67"; 100_000]).to_string()), "ok");
    assert_eq!(verdict_on_v(&registry, r#"["1.5", "-."]"#), "schema");
}

#[test]
fn five_thousand_tools_with_a_pattern_each_are_callable() {
    for stem in ["^[a-z]+", "^[a-z]+(?<!_tmp)", r"^\p{L}[\p{L} ]{0,99}", r"^\S{1,2048}"] {
        let schema = |n| json!({"properties": {"v": {"pattern": format!("{stem}-{n}$")}}});
        let tool = |n| json!({"name": format!("t{n}"), "inputSchema": schema(n)});
        let registry = load(&(0..5000).map(tool).collect());
        assert_eq!(registry.len(), 5000, "{stem}");
        let check = |text| verdict(registry.check("t4999", json!({"v": text}).to_string()));
        assert_eq!(["ab-4999", "ab-4998"].map(check), ["ok", "schema"]);
    }
}

#[test]
fn a_loose_spelling_is_listed_as_standard_with_a_warning() {
    for (pattern, standard, fits, does_not) in [
        (r"^\<a\>$", "^<a>$", "<a>", "a"),
        (r"^[\w-.]+$", r"^[\w\-.]+$", "a-b.c", "a,b"),
        ("^{a}$", r"^\{a}$", "{a}", "a"),
        ("^[[:alnum:]_]+$", "^[0-9A-Za-z_]+$", "a_1", "a]"),
        ("^[^]]+$", r"^[^\]]+$", "ab", "a]"),
        ("^[]a]+$", r"^[\]a]+$", "]a", "b"),
        ("^[^][]+$", r"^[^\][]+$", "ab", "a["),
        (r"\A[a-z]+\Z", "^[a-z]+$", "ab", "ab\n"),
        (r"(?m)\Aa$\n\z", r"(?m)(?<![\s\S])a$\n(?![\s\S])", "a\n", "\na\n"),
        (r"^\101\012[\1-\7]$", r"^\x41\x0a[\x01-\x07]$", "A\n\x03", "A\n3"),
        (r"^\Qa.b*\E+$", r"^a\.b\*+$", "a.b**", "axb*"),
        (r"^[\0[:digit:]]\0\Q1\E$", r"^[\0\x30-9]\0\x31$", "5\x001", "a\x001"),
        (r"^[\Q^]\E]$", r"^[\^\]]$", "]", "a"),
        (r"^\p{Alnum}\P{Digit}$", "^[0-9A-Za-z][^0-9]$", "a٣", "éa"),
        (r"^\p{Upper}\p{Digit}$", "^[A-Z][0-9]$", "E1", "É1"),
        (r"^\pL\x{263a}\U0001F600$", r"^\p{L}\u{263a}\u{1f600}$", "é☺😀", "1☺😀"),
    ] {
        assert_tells_apart(&[(pattern, fits, does_not), (standard, fits, does_not)]);
        let registry = taking_v(json!({"pattern": pattern}));
        assert_eq!(listed_pattern(&registry), standard);
        let found = &registry.diagnostics()[0];
        assert_eq!(
            (found.severity, found.code, found.path.as_str()),
            (Severity::Warning, "rewritten_schema", "/inputSchema/properties/v")
        );
    }
}

#[test]
fn what_ecma_262_cannot_spell_keeps_its_own_meaning() {
    assert_tells_apart(&[
        ("(?s)^.+$", "a\nb", ""),
        ("^(?s:.).$", "\na", "a\n"),
        ("(?m)^b$", "a\nb\nc", "ab"),
        ("^a(?i)é(?-i)c$", "aÉc", "aÉC"),
        ("^(?:(?i)a|b)c$", "Bc", "BC"),
        ("(?x) ^ a + # letters\n \\ b $", "aa b", "aab"),
        ("^a(?#any number of them)*$", "aaa", "b"),
        (r#"^(?P<quote>['"])a(?P=quote)$"#, "'a'", "'a\""),
        ("^(?P<open>_)?a(?P=open)$", "_a_", "a"),
        ("^(?:(?P<first>a)|b)+(?P=first)$", "aba", "ab"),
        ("^a++[ab]$", "aab", "aaa"),
        ("^(?>a|ab)c$", "ac", "abc"),
        ("^[[:^alpha:]x]$", "x", "a"),
        (r"^\P{Cs}+$", "a😀", ""),
        (r"^[^\p{Cs}\p{Zl}]$", "😀", "\u{2028}"),
        (r"^a$|[]\p{Punct}", "a", "]"),
        (r"^\p{Alpha}$", "é", "1"),
        (r"^(?:\ud83d[\ude00-\ude4f])+$", "😀🙏", "🚀"),
        ("^[^]*[a-z]$", "\n]a", "\n]"),
        (r"^[[]\d+]$", "[1]", "1"),
    ]);
}

#[test]
fn a_pattern_with_no_one_meaning_disables_its_tool_and_says_why() {
    for (pattern, cause) in [
        ("(", "a group is not closed"),
        ("a)", "closes no group"),
        ("[a", "ends inside"),
        ("^*", "nothing to repeat"),
        ("a{2}{3}", "nothing to repeat"),
        ("a{3,2}", "out of order"),
        ("[b-a]", "out of order"),
        ("a{,3}", "read differently"),
        ("a{1, 3}", "read differently"),
        ("[:digit:]", "without brackets"),
        ("[[:digits:]]", "POSIX class is unknown"),
        ("[a-z&&[^aeiou]]", "operation on classes"),
        (r"[\w--\d]", "operation on classes"),
        ("[a-z-[aeiou]]", "operation on classes"),
        ("[a[bc]]", "a class inside a class"),
        ("/^a$/i", "JavaScript literal"),
        ("(?x)[a b]", "a blank in a class"),
        (r"\h", r"`\h`"),
        (r"[\B]", r"`\B`"),
        (r"\xZ", "in hex"),
        (r"\400", "octal"),
        (r"(a)\2", "names no group"),
        (r"\k<a>", "names no group"),
        (r"\p{InBasicLatin}", "no Unicode property"),
        (r"(?u)\w", "the flags"),
        ("(?)a", "the flags"),
        ("(?-)a", "the flags"),
        ("(a)?(?(1)b|c)", "known group"),
    ] {
        let found = &taking_v(json!({"pattern": pattern})).diagnostics()[0];
        assert_eq!(
            (found.code, &*found.path),
            ("bad_schema", "/inputSchema/properties/v/pattern"),
            "{pattern}"
        );
        assert!(found.message.contains(cause), "{pattern}: {}", found.message);
    }
}

#[test]
fn the_judge_matches_keys_that_the_schema_names_and_keys_that_it_does_not() {
    let registry = taking_v(json!({"contains": {
        "properties": {"id.1": {"minimum": 1}, "other": true, "\u{e000},0,;": true},
        "patternProperties": {r"^id\b(?!\.\.)": {"type": "integer"}, r"\d$": {"maximum": 5}},
        "dependentRequired": {"id.2": ["id.3"]},
        "propertyNames": {"maxLength": 5},
        "additionalProperties": {"type": "null"},
    }}));
    for (object, expected) in [
        (json!({"id.1": 1, "other": "a", "id.x": 9, "x9": 0.5, "x": null}), "ok"),
        (json!({"id.2": 1, "id.3": 1, "\u{e000},0,;": "a", "\u{e001},0,": null}), "ok"),
        (json!({"id.1": 0}), "schema"),
        (json!({"id.1": 1.5}), "schema"),
        (json!({"id.1": 6}), "schema"),
        (json!({"id.2": 1}), "schema"),
        (json!({"id.9": 6}), "schema"),
        (json!({"id..": 1}), "schema"),
        (json!({"id.xyz": 1}), "schema"),
        (json!({"\u{e001},0,": 1}), "schema"),
    ] {
        assert_eq!(verdict_on_v(&registry, &format!("[{object}]")), expected, "{object}");
    }
}

#[test]
fn the_judge_reads_patterns_behind_any_reference() {
    let keys = json!({"patternProperties": {r"^\d/(?!ab)]$": {"type": "integer"}}});
    let closed = json!({"$dynamicAnchor": "keys", "allOf": [keys], "unevaluatedProperties": false});
    let options = json!({"formats": true, "resources": {
        "urn:closed": closed,
        "urn:list": {"contains": {"$dynamicRef": "#keys"}, "$defs": {"any": {"$dynamicAnchor": "keys"}}},
    }});
    let pointer = "#/$defs/keys/patternProperties/%5E%5Cd~1(%3F!ab)%5D$";
    let through =
        json!({"contains": {"properties": {"1/]": {"$ref": pointer}}, "required": ["1/]"]}});
    for schema in [
        json!({"properties": {"v": {"contains": {"$ref": "urn:closed"}}}}),
        json!({"$id": "urn:t", "properties": {"v": {"$ref": "urn:list"}}, "$defs": {"keys": closed}}),
        json!({"properties": {"v": through}, "$defs": {"keys": keys}}),
    ] {
        let registry = taking_with(&options, &schema);
        let verdicts = [r#"[{"1/]": 1}]"#, r#"[{"1/]": "a"}]"#, r#"[{"٣/]": 1}]"#]
            .map(|list| verdict_on_v(&registry, list));
        assert_eq!(verdicts, ["ok", "schema", "schema"], "{schema}: {:?}", registry.diagnostics());
    }
}

#[test]
fn the_judge_leaves_data_alone_and_names_the_pattern_in_a_path() {
    let data = json!({"pattern": "a", "patternProperties": {"a": {}}});
    let properties = json!({"pattern": {"const": data}, "patternProperties": {"type": "null"}});
    let registry = taking_v(
        json!({"contains": {"properties": properties, "patternProperties": {"^x": false}}}),
    );
    assert_eq!(verdict_on_v(&registry, &json!([{"pattern": data}]).to_string()), "ok");
    assert_eq!(verdict_on_v(&registry, r#"[{"patternProperties": 1}]"#), "schema");

    let broken = taking(json!({"patternProperties": {"^a/": {"title": 1}}}));
    assert_eq!(broken.diagnostics()[0].path, "/inputSchema/patternProperties/^a~1/title");
    let hidden = taking(json!({"$ref": "#/default", "default": data, "minContains": 1}));
    assert!(hidden.diagnostics()[0].message.contains("not a subschema"));
    let unusable = json!({"$dynamicAnchor": "a", "patternProperties": {r"\h": {}}});
    let list = json!({"$id": "urn:list", "items": {"$dynamicRef": "#a"}, "$defs": {"a": {"$dynamicAnchor": "a"}}});
    let dynamic =
        taking(json!({"$id": "urn:t", "properties": {"v": list}, "$defs": {"a": unusable}}));
    assert_eq!(verdict(dynamic.check("t", "{}")), "bad_schema");
}

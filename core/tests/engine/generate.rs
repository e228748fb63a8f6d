//! Seeded schemas and values, drawn from so few keys and scalars that they often meet.

use fastrand::Rng;
use serde_json::{Map, Value, json};

use crate::common::DRAFTS;

const KEYS: [&str; 6] =
    ["a", "b", "kind", "é\n", "a_key_of_more_than_16_bytes", "a_key_of_more_than_16_bytez"];
const TYPES: [&str; 7] = ["string", "integer", "number", "boolean", "null", "array", "object"];
const PATTERNS: [&str; 6] = ["^a", "b$", "^.{2,3}$", "^(?!a)", "\\d", "(?<=a)b"];

pub struct Generator(pub Rng);

impl Generator {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.usize(..choices.len())]
    }

    fn some<T>(
        &mut self,
        count: std::ops::Range<usize>,
        mut make: impl FnMut(&mut Self) -> T,
    ) -> Vec<T> {
        (0..self.0.usize(count)).map(|_| make(self)).collect()
    }

    fn number(&mut self) -> Value {
        let numerals = [
            "0",
            "1",
            "1.0",
            "-1",
            "2",
            "2.5",
            "3",
            "-0.0",
            "1e2",
            "9007199254740993",
            "9007199254740992.0",
            "18446744073709551615",
        ];
        self.pick(&numerals).parse().unwrap()
    }

    fn string(&mut self) -> Value {
        self.pick(&["", "a", "b", "ab", "a1", "😀é", "kind", "\"\\\n"]).into()
    }

    pub fn value(&mut self, depth: usize) -> Value {
        match self.0.usize(..if depth == 0 { 6 } else { 12 }) {
            0 => self.pick(&[None, Some(true), Some(false)]).into(),
            1 | 2 => self.number(),
            3..6 => self.string(),
            6 | 7 => self.some(0..4, |this| this.value(depth - 1)).into(),
            _ => self
                .some(0..4, |this| (this.pick(&KEYS), this.value(depth - 1)))
                .into_iter()
                .collect(),
        }
    }

    fn distinct(&mut self, make: impl FnMut(&mut Self) -> Value) -> Value {
        let mut values = self.some(1..4, make);
        values.sort_by_key(Value::to_string);
        values.dedup();
        values.into()
    }

    fn by_key(&mut self, keys: &[&str], mut make: impl FnMut(&mut Self) -> Value) -> Value {
        self.some(1..4, |this| (this.pick(keys), make(this))).into_iter().collect()
    }

    pub fn document(&mut self) -> Value {
        let mut root = self.keywords(3);
        root.insert("$schema".into(), self.pick(&DRAFTS).into());
        root.insert("definitions".into(), json!({"x": self.schema(2), "y": self.schema(1)}));
        root.into()
    }

    fn schema(&mut self, depth: usize) -> Value {
        if self.0.u8(..20) == 0 { self.0.bool().into() } else { self.keywords(depth).into() }
    }

    fn tagged(&mut self, depth: usize) -> Value {
        let branch = |this: &mut Self| {
            let mut branch = this.keywords(depth);
            branch.insert(
                "properties".into(),
                json!({"kind": {"enum": [this.string()]}, "a": this.schema(depth)}),
            );
            Value::from(branch)
        };
        self.some(2..4, branch).into()
    }

    fn keywords(&mut self, depth: usize) -> Map<String, Value> {
        let inner = |this: &mut Self| this.schema(depth.saturating_sub(1));
        let keyword = |this: &mut Self| {
            let (keywords, value): (&[&str], Value) =
                match this.0.usize(..if depth == 0 { 12 } else { 27 }) {
                    0 | 1 => (&["type"], this.pick(&TYPES).into()),
                    2 => (&["type"], this.distinct(|this| this.pick(&TYPES).into())),
                    3 => (&["enum"], this.distinct(|this| this.value(usize::from(depth == 1)))),
                    4 => (&["const"], this.value(0)),
                    5 => (
                        &["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"],
                        this.number(),
                    ),
                    6 => (&["multipleOf"], this.pick(&["2", "0.5", "3"]).parse().unwrap()),
                    7 => {
                        let counts = &[
                            "minLength",
                            "maxLength",
                            "minItems",
                            "maxItems",
                            "minProperties",
                            "maxProperties",
                            "minContains",
                            "maxContains",
                        ];
                        (counts, this.0.u8(..3).into())
                    }
                    8 => (&["pattern"], this.pick(&PATTERNS).into()),
                    9 => (&["required"], this.distinct(|this| this.pick(&KEYS).into())),
                    10 => (&["uniqueItems"], this.0.bool().into()),
                    11 => (
                        &["$ref"],
                        this.pick(&["#", "#/definitions/x", "#/definitions/y", "#/definitions/y"])
                            .into(),
                    ),
                    12..16 => (&["properties"], this.by_key(&KEYS, inner)),
                    16 | 17 => (&["items", "additionalProperties"], inner(this)),
                    18 => (&["items", "prefixItems"], this.some(1..3, inner).into()),
                    19..22 => (&["anyOf", "oneOf", "allOf"], this.some(1..4, inner).into()),
                    22 => (&["anyOf", "oneOf"], this.tagged(depth - 1)),
                    23 => (&["not", "if", "then", "else"], inner(this)),
                    24 => (
                        &[
                            "contains",
                            "propertyNames",
                            "additionalItems",
                            "unevaluatedProperties",
                            "unevaluatedItems",
                        ],
                        inner(this),
                    ),
                    25 => (&["patternProperties"], this.by_key(&PATTERNS, inner)),
                    _ if this.0.bool() => {
                        (&["dependencies", "dependentSchemas"], this.by_key(&KEYS, inner))
                    }
                    _ => (
                        &["dependencies", "dependentRequired"],
                        this.by_key(&KEYS, |this| json!([this.pick(&KEYS)])),
                    ),
                };
            (this.pick(keywords).to_owned(), value)
        };
        let mut keywords: Map<_, _> = self.some(0..4, keyword).into_iter().collect();
        if keywords.contains_key("if") {
            keywords.insert(self.pick(&["then", "else"]).into(), inner(self));
        }
        keywords
    }

    /// `value` as text, with blanks and needless escapes here and there.
    pub fn text(&mut self, value: &Value) -> String {
        let text = if self.0.bool() { value.to_string() } else { format!("{value:#}") };
        match self.0.u8(..4) {
            0 => {
                text.replace('k', "\\u006b").replace('é', "\\u00E9").replace('😀', "\\ud83d\\ude00")
            }
            _ => text,
        }
    }
}

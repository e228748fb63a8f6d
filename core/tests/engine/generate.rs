//! Seeded schemas and values, drawn from so few keys and scalars that they often meet.

use fastrand::Rng;
use serde_json::{Map, Value, json};

use crate::common::DRAFTS;

const KEYS: [&str; 6] =
    ["a", "b", "kind", "é\n", "a_key_of_more_than_16_bytes", "a_key_of_more_than_16_bytez"];
const TOOL_KEYS: [&str; 9] = ["a", "b", "A", "kind", "days", "dayz", "Days", "toolCallId", ""];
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

    /// A schema as tools have them: mostly objects, whose keys have twins and near misses.
    pub fn tool_schema(&mut self) -> Value {
        let mut root = self.object_schema(2);
        root["definitions"] = json!({"x": self.object_schema(1), "y": self.member_schema(1)});
        root
    }

    fn member_schema(&mut self, depth: usize) -> Value {
        let inner = |this: &mut Self| this.member_schema(depth.saturating_sub(1));
        match self.0.usize(..if depth == 0 { 6 } else { 14 }) {
            0 | 1 => json!({"type": self.pick(&TYPES)}),
            2 => json!({"enum": self.distinct(|this| this.value(0))}),
            3 => self.schema(0),
            4 => json!({"type": "integer", "minimum": self.0.u8(..3), "maximum": self.0.u8(2..5)}),
            5 => json!({"$ref": self.pick(&["#/definitions/x", "#/definitions/x", "#"])}),
            6 => json!({"type": "array", "items": inner(self)}),
            7 | 8 => json!({self.pick(&["anyOf", "anyOf", "oneOf"]): self.some(1..4, inner)}),
            _ => self.object_schema(depth - 1),
        }
    }

    fn object_schema(&mut self, depth: usize) -> Value {
        let member = |this: &mut Self| this.member_schema(depth);
        let object = |this: &mut Self| this.object_schema(depth.saturating_sub(1));
        let mut schema = json!({"type": "object", "properties": self.by_key(&TOOL_KEYS, member)});
        if self.0.u8(..3) == 0 {
            schema["properties"]["kind"] = json!({"const": self.pick(&["a", "b", "ab"])});
        }
        let keys: Vec<_> = schema["properties"].as_object().unwrap().keys().cloned().collect();
        schema["required"] = keys.into_iter().filter(|_| self.0.u8(..3) == 0).collect();
        match self.0.usize(..if depth == 0 { 12 } else { 20 }) {
            0 => schema["additionalProperties"] = self.0.bool().into(),
            1 => schema["additionalProperties"] = member(self),
            2 => schema["patternProperties"] = self.by_key(&PATTERNS[..2], member),
            3 => schema["unevaluatedProperties"] = false.into(),
            4 => schema["dependentRequired"] = json!({"a": [self.pick(&TOOL_KEYS)]}),
            5 => schema = json!({"type": "object"}),
            12..15 => {
                schema[self.pick(&["anyOf", "oneOf", "allOf"])] = self.some(1..4, object).into()
            }
            15 | 16 => schema = json!({self.pick(&["anyOf", "oneOf"]): self.some(2..4, object)}),
            17 if self.0.bool() => schema["not"] = object(self),
            17 => schema["dependentSchemas"] = json!({"a": object(self)}),
            18 => ["if", "then", "else"].into_iter().for_each(|key| schema[key] = object(self)),
            _ => {}
        }
        schema
    }

    /// Makes one small change somewhere in a schema, which may leave it unusable.
    pub fn mutate(&mut self, schema: &mut Value) {
        let stops = self.0.u8(..4) == 0;
        match schema {
            Value::Object(members) if !members.is_empty() => {
                let key = members.keys().nth(self.0.usize(..members.len())).unwrap().clone();
                match self.0.u8(..5) {
                    _ if !stops => self.mutate(&mut members[&key]),
                    0 | 1 => _ = members.remove(&key),
                    2 if !members.contains_key("type") && members[&key].is_object() => {
                        members.insert(self.pick(&TOOL_KEYS).into(), self.member_schema(1));
                    }
                    2 => members.extend(self.keywords(1)),
                    3 => schema["properties"] = self.with_property(schema["properties"].take()),
                    _ => {
                        *schema =
                            json!({self.pick(&["anyOf", "oneOf"]): [schema, self.member_schema(1)]})
                    }
                }
            }
            Value::Array(items) if !items.is_empty() => {
                let at = self.0.usize(..items.len());
                match self.0.u8(..4) {
                    0 => _ = items.remove(at),
                    1 if items[at].is_object() => items.insert(at, self.member_schema(2)),
                    1 => items.push(self.pick(&TOOL_KEYS).into()),
                    _ => self.mutate(&mut items[at]),
                }
            }
            Value::Bool(flag) => *flag = !*flag,
            Value::Number(_) => *schema = self.0.u8(..5).into(),
            Value::String(name) if TYPES.contains(&name.as_str()) => {
                let other = self.pick(&TYPES);
                *schema = if self.0.bool() { json!([name, other]) } else { other.into() };
            }
            Value::String(text) if text.contains("json-schema") => {
                *text = self.pick(&DRAFTS).into()
            }
            Value::String(_) => *schema = self.string(),
            _ => *schema = self.member_schema(1),
        }
    }

    fn with_property(&mut self, properties: Value) -> Value {
        let mut properties = if properties.is_object() { properties } else { json!({}) };
        properties[self.pick(&TOOL_KEYS)] = self.member_schema(1);
        properties
    }

    /// A value that has a fair chance to fit `schema`, which is a part of `root`.
    pub fn value_for(&mut self, schema: &Value, root: &Value, depth: usize) -> Value {
        let mut parts = Vec::new();
        self.choose_parts(schema, root, &mut parts);
        let find = |keyword| parts.iter().find_map(|part| part.get(keyword));
        let one_of = |this: &mut Self, value: &Value| match value.as_array() {
            Some(items) if !items.is_empty() => items[this.0.usize(..items.len())].clone(),
            _ => value.clone(),
        };
        if let Some(listed) = find("const").or(find("enum")).filter(|_| self.0.u8(..16) > 0) {
            return one_of(self, listed);
        }
        let kind = find("type").map(|types| one_of(self, types));
        match kind.as_ref().and_then(Value::as_str).or(find("properties").map(|_| "object")) {
            _ if depth == 0 || self.0.u8(..24) == 0 => self.value(0),
            Some("string") => self.string(),
            Some("integer" | "number") => self.number(),
            Some("boolean") => self.0.bool().into(),
            Some("null") => Value::Null,
            Some("array") => {
                let items = find("items").unwrap_or(&Value::Null);
                self.some(0..3, |this| this.value_for(items, root, depth - 1)).into()
            }
            Some(_) => self.object_for(&parts, root, depth - 1),
            None => self.value(2),
        }
    }

    /// Collects a schema and some of the subschemas that apply to the same value.
    fn choose_parts<'v>(&mut self, schema: &'v Value, root: &'v Value, parts: &mut Vec<&'v Value>) {
        if parts.len() > 12 || !schema.is_object() {
            return;
        }
        parts.push(schema);
        let list = |keyword| schema[keyword].as_array().map_or(&[][..], Vec::as_slice);
        let mut inner: Vec<_> = list("allOf").iter().collect();
        inner.extend(schema["$ref"].as_str().and_then(|target| root.pointer(target.get(1..)?)));
        for branches in [list("anyOf"), list("oneOf")] {
            for _ in 0..self.pick(&[1, 1, 1, 2]) {
                inner.extend(self.0.choice(branches));
            }
        }
        let outcome = self.pick(&[&["if", "then"][..], &["else"]]);
        inner.extend(outcome.iter().map(|&keyword| &schema[keyword]));
        inner.into_iter().for_each(|inner| self.choose_parts(inner, root, parts));
    }

    fn object_for(&mut self, parts: &[&Value], root: &Value, depth: usize) -> Value {
        let mut object = Map::new();
        for part in parts {
            let required = part["required"].as_array().map_or(&[][..], Vec::as_slice);
            let declared = part["properties"].as_object().into_iter().flat_map(Map::keys);
            let mut keys: Vec<_> = declared.map(String::as_str).filter(|_| self.0.bool()).collect();
            keys.extend(required.iter().filter_map(Value::as_str));
            keys.extend((self.0.u8(..4) == 0).then(|| self.pick(&TOOL_KEYS)));
            for key in keys {
                let member = part["properties"].get(key).unwrap_or(&part["additionalProperties"]);
                let value = match member.is_null() && self.0.bool() {
                    true => self.by_key(&TOOL_KEYS, |this| this.value(0)),
                    false => self.value_for(member, root, depth),
                };
                object.entry(key).or_insert(value);
            }
        }
        object.into()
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

//! Reads a Python type where JSON Schema has `type`: a name such as `int`, what `str(int)` prints,
//! or an annotation such as `Optional[List[str]]`.

use crate::json::{Member, Value};

/// A longer annotation is not read. This also bounds the recursion.
const MAX_BYTES: usize = 256;

/// What a Python type says, in JSON Schema's terms.
#[derive(Default)]
pub(super) struct PythonType {
    /// The type is `Any`, or a union with it, so the other fields do not count.
    is_any: bool,
    json_types: Vec<&'static str>,
    /// What the parameters say, such as `items` for `list[int]`.
    keywords: Vec<Member<'static>>,
}

impl PythonType {
    /// Reads the value of `type`, where a list is a union. JSON's own names may be mixed in. Returns
    /// `None` if any part has no single meaning in JSON, as `bytes` or the name of a class.
    pub(super) fn read(value: &Value<'_>) -> Option<Self> {
        let read_one = |name: &Value<'_>| match name {
            Value::Null => Some(Self::of("null")),
            _ => Self::parse(name.as_str().filter(|name| name.len() <= MAX_BYTES)?),
        };
        match value {
            Value::Array(names) if !names.is_empty() => Self::union(names.iter().map(read_one)),
            Value::String(_) => read_one(value),
            _ => None,
        }
    }

    /// The value for `type`, or `None` if any value fits; and the keywords that go beside it.
    pub(super) fn into_keywords(self) -> (Option<Value<'static>>, Vec<Member<'static>>) {
        match self.json_types[..] {
            _ if self.is_any => (None, Vec::new()),
            [name] => (Some(name.into()), self.keywords),
            _ => (Some(self.json_types.into_iter().collect()), self.keywords),
        }
    }

    fn of(json_type: &'static str) -> Self {
        Self { json_types: vec![json_type], ..Self::default() }
    }

    fn parse(text: &str) -> Option<Self> {
        let members = split_outside_brackets(text, '|');
        let [text] = members[..] else {
            return Self::union(members.into_iter().map(Self::parse));
        };
        let class = text.strip_prefix("<class '").and_then(|rest| rest.strip_suffix("'>"));
        let text = class.unwrap_or(text);
        let modules = ["typing.", "builtins.", "collections.abc."];
        let text = modules.iter().find_map(|module| text.strip_prefix(module)).unwrap_or(text);
        let (name, parameters) = match text.split_once('[') {
            Some((name, rest)) => (name, split_outside_brackets(rest.strip_suffix(']')?, ',')),
            None => (text, Vec::new()),
        };
        Some(match (name, &parameters[..]) {
            ("Any" | "any", []) => Self { is_any: true, ..Self::default() },
            ("Optional", [inner]) => Self::union([Self::parse(inner), Some(Self::of("null"))])?,
            ("Union", [_, ..]) => Self::union(parameters.into_iter().map(Self::parse))?,
            // In Python `object` is any value, but JSON Schema's meaning comes first.
            (_, []) => Self::of(json_type(name)?),
            ("tuple" | "Tuple", [item, "..."]) => Self::of("array").with("items", item)?,
            ("tuple" | "Tuple", [item, rest @ ..]) if rest.iter().all(|other| other == item) => {
                let mut tuple = Self::of("array").with("items", item)?;
                let length = Value::from(parameters.len() as i64);
                let bounds = ["minItems", "maxItems"].map(|bound| (bound.into(), length.clone()));
                tuple.keywords.extend(bounds);
                tuple
            }
            (_, [item]) if json_type(name)? == "array" => Self::of("array").with("items", item)?,
            (_, ["str" | "Any", value]) if json_type(name)? == "object" => {
                Self::of("object").with("additionalProperties", value)?
            }
            _ => return None,
        })
    }

    /// Adds a keyword whose subschema is the type that `parameter` names.
    fn with(mut self, keyword: &'static str, parameter: &str) -> Option<Self> {
        if let (Some(json_type), mut keywords) = Self::parse(parameter)?.into_keywords() {
            keywords.insert(0, ("type".into(), json_type));
            self.keywords.push((keyword.into(), Value::Object(keywords)));
        }
        Some(self)
    }

    /// Each keyword applies to one JSON type, so one schema can say all that the members say, unless
    /// two of them have the same JSON type and either has parameters.
    fn union(members: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        let mut union = Self::default();
        for member in members {
            let member = member?;
            for json_type in member.json_types {
                if !union.json_types.contains(&json_type) {
                    union.json_types.push(json_type);
                } else if matches!(json_type, "array" | "object")
                    && !(union.keywords.is_empty() && member.keywords.is_empty())
                {
                    return None;
                }
            }
            union.is_any |= member.is_any;
            union.keywords.extend(member.keywords);
        }
        Some(union)
    }
}

/// The JSON type for a name of Python's or of JSON Schema's.
fn json_type(name: &str) -> Option<&'static str> {
    Some(match name {
        "string" | "str" => "string",
        "integer" | "int" => "integer",
        "number" | "float" => "number",
        "boolean" | "bool" => "boolean",
        "null" | "None" | "NoneType" => "null",
        "object" | "dict" | "Dict" | "Mapping" => "object",
        "array" | "list" | "List" | "tuple" | "Tuple" | "Sequence" => "array",
        "set" | "Set" | "frozenset" | "FrozenSet" => "array",
        _ => return None,
    })
}

/// The trimmed parts of `text` between the separators that no square brackets enclose.
fn split_outside_brackets(text: &str, separator: char) -> Vec<&str> {
    let mut depth = 0;
    let is_separator = |next: char| {
        depth += i32::from(next == '[') - i32::from(next == ']');
        next == separator && depth == 0
    };
    text.split(is_separator).map(str::trim).collect()
}

//! Damages a valid call in each way that a kind of repair covers, and by cutting it off.

use fastrand::Rng;
use serde_json::{Map, Value, json};
use toolvet::RepairKind::{self, *};

/// A valid call, and the schema of its tool.
pub struct Sound<'c> {
    pub name: &'c str,
    pub arguments: &'c Value,
    pub schema: &'c Value,
}

/// Gives the damaged arguments as text, if the call has something to damage in this way.
type Damage = fn(&mut Rng, &Sound<'_>) -> Option<String>;

/// Each damage, its name, and the kind that mends it. No kind may mend a call that is cut off.
pub const DAMAGES: &[(&str, Option<RepairKind>, Damage)] = &[
    ("a fence", Some(Syntax), |_, call| Some(fenced(call.arguments))),
    ("a raw line break", Some(Syntax), raw_line_break),
    ("a trailing comma", Some(Syntax), trailing_comma),
    ("a Python literal", Some(Syntax), |_, call| Some(python(call.arguments))),
    ("a wrapper", Some(Shape), wrapped),
    ("flat", Some(Shape), |rng, call| raised(rng, call, usize::MAX)),
    ("a key too high", Some(Shape), |rng, call| raised(rng, call, 1)),
    ("a key too low", Some(Shape), lowered),
    ("dotted paths", Some(Shape), dotted),
    ("one item for a list", Some(Shape), |rng, call| {
        replaced(rng, call, |value| value.as_array().filter(|all| all.len() == 1)?.first().cloned())
    }),
    ("null or [] for none", Some(Shape), |rng, call| {
        (*call.arguments == json!({})).then(|| if rng.bool() { "null" } else { "[]" }.into())
    }),
    ("JSON in a string", Some(Type), |rng, call| {
        replaced(rng, call, |value| (!value.is_string()).then(|| value.to_string().into()))
    }),
    ("Python in a string", Some(Type), |rng, call| {
        let is_word = |value: &Value| !value.is_string() && !value.is_number();
        replaced(rng, call, |value| is_word(value).then(|| python(value).into()))
    }),
    ("an integer for a string", Some(Type), |rng, call| {
        replaced(rng, call, |value| {
            value
                .as_str()?
                .parse()
                .ok()
                .filter(|new: &Value| new.is_i64() && value.as_str() == Some(&new.to_string()))
        })
    }),
    ("a key's style", Some(Key), restyled_key),
    ("an enum's style", Some(Enum), |rng, call| {
        replaced(rng, call, |value| Some(value.as_str()?.to_ascii_uppercase().into()))
    }),
    ("null for an absent key", Some(DropNull), |rng, call| filled(rng, call, Value::Null)),
    ("\"\" for an absent key", Some(DropEmpty), |rng, call| filled(rng, call, json!(""))),
    ("an undeclared key", Some(DropUnknown), |rng, call| {
        let key = rng.choice(["thought", "explanation", "_trace", "verbose"])?;
        edited(call, |root| root.insert(key.into(), json!(true)).is_none().then_some(()))
    }),
    ("cut off", None, |rng, call| cut(rng, call.arguments.to_string())),
    ("cut off, in a fence", None, |rng, call| cut(rng, fenced(call.arguments))),
    ("cut off, in Python", None, |rng, call| cut(rng, python(call.arguments))),
    ("cut off, in a string", None, |rng, call| {
        let is_container = |value: &Value| value.is_array() || value.is_object();
        let mut own = rng.fork();
        replaced(rng, call, |value| {
            cut(&mut own, is_container(value).then(|| value.to_string())?).map(Value::from)
        })
    }),
];

fn cut(rng: &mut Rng, mut text: String) -> Option<String> {
    let ends: Vec<_> = text.char_indices().skip(1).map(|(at, _)| at).collect();
    text.truncate(rng.choice(ends)?);
    Some(text)
}

fn fenced(value: &Value) -> String {
    format!("```json\n{value:#}\n```")
}

/// The value as Python's `repr` writes it.
fn python(value: &Value) -> String {
    let joined = |parts: Vec<String>| parts.join(", ");
    match value {
        Value::Null => "None".into(),
        Value::Bool(value) => if *value { "True" } else { "False" }.into(),
        Value::String(text) if text.contains('\'') && !text.contains('"') => value.to_string(),
        Value::String(_) => {
            let json = value.to_string();
            let pieces = json[1..json.len() - 1].split(r"\\");
            let pieces = pieces.map(|piece| piece.replace("\\\"", "\"").replace('\'', r"\'"));
            format!("'{}'", pieces.collect::<Vec<_>>().join(r"\\"))
        }
        Value::Number(number) => number.to_string(),
        Value::Array(items) => format!("[{}]", joined(items.iter().map(python).collect())),
        Value::Object(members) => {
            let member = |(key, value)| format!("{}: {}", python(&json!(key)), python(value));
            format!("{{{}}}", joined(members.iter().map(member).collect()))
        }
    }
}

fn raw_line_break(_: &mut Rng, call: &Sound<'_>) -> Option<String> {
    let text = call.arguments.to_string();
    let pieces = text.split(r"\\").map(|piece| piece.replace(r"\n", "\n").replace(r"\t", "\t"));
    Some(pieces.collect::<Vec<_>>().join(r"\\"))
}

fn trailing_comma(rng: &mut Rng, call: &Sound<'_>) -> Option<String> {
    // In indented JSON, only the end of an array or an object begins a line with a bracket.
    let mut text = format!("{:#}", call.arguments);
    let lines = text.match_indices('\n').map(|(at, _)| at);
    let ends: Vec<_> =
        lines.filter(|&at| text[at..].trim_start().starts_with([']', '}'])).collect();
    text.insert(rng.choice(ends)?, ',');
    Some(text)
}

fn wrapped(rng: &mut Rng, call: &Sound<'_>) -> Option<String> {
    let key = rng.choice(["arguments", "params", "properties", "input", "kwargs", call.name])?;
    // Under a key that the tool declares, it would be another call.
    call.schema["properties"].get(key).is_none().then_some(())?;
    let is_whole_call = key == "arguments" && rng.bool();
    let mut wrapped = json!({key: call.arguments});
    wrapped.as_object_mut()?.extend(is_whole_call.then(|| ("name".into(), call.name.into())));
    Some(wrapped.to_string())
}

fn edited(
    call: &Sound<'_>,
    edit: impl FnOnce(&mut Map<String, Value>) -> Option<()>,
) -> Option<String> {
    let mut arguments = call.arguments.clone();
    edit(arguments.as_object_mut()?)?;
    Some(arguments.to_string())
}

/// One of the arguments' keys whose value passes `test`.
fn some_key(rng: &mut Rng, call: &Sound<'_>, test: impl Fn(&Value) -> bool) -> Option<String> {
    let members = call.arguments.as_object()?.iter().filter(|(_, value)| test(value));
    rng.choice(members.map(|(key, _)| key.clone()).collect::<Vec<_>>())
}

fn has_members(value: &Value) -> bool {
    value.as_object().is_some_and(|members| !members.is_empty())
}

/// Moves up to `most` members of an inner object to the root, and drops the object if all go.
fn raised(rng: &mut Rng, call: &Sound<'_>, most: usize) -> Option<String> {
    let outer = some_key(rng, call, has_members)?;
    edited(call, |root| {
        let keys: Vec<_> = root[&outer].as_object()?.keys().take(most).cloned().collect();
        for key in keys {
            call.schema["properties"].get(&key).is_none().then_some(())?;
            let value = root[&outer].as_object_mut()?.remove(&key)?;
            root.insert(key, value);
        }
        root.retain(|key, _| *key != outer || most == 1);
        Some(())
    })
}

fn lowered(rng: &mut Rng, call: &Sound<'_>) -> Option<String> {
    let (outer, key) = (some_key(rng, call, has_members)?, some_key(rng, call, |_| true)?);
    call.schema["properties"][&outer]["properties"].get(&key).is_none().then_some(())?;
    edited(call, |root| {
        let value = root.remove(&key)?;
        root.get_mut(&outer)?.as_object_mut()?.insert(key, value).is_none().then_some(())
    })
}

fn dotted(_: &mut Rng, call: &Sound<'_>) -> Option<String> {
    let mut flat = Map::new();
    for (steps, value) in values(call.arguments) {
        let is_leaf = !has_members(value) && value.get(0).is_none();
        let step =
            |step: &Value| step.as_str().map_or(format!("[{step}]"), |key| format!(".{key}"));
        let path: String = steps.iter().map(step).collect();
        flat.extend(is_leaf.then(|| (path[1..].into(), value.clone())));
    }
    Some(Value::Object(flat).to_string())
}

/// Each value inside `root`, with the keys and the indexes that lead to it.
fn values(root: &Value) -> Vec<(Vec<Value>, &Value)> {
    let (mut found, mut next) = (vec![(Vec::new(), root)], 0);
    while let Some((steps, value)) = found.get(next).cloned() {
        let members = value.as_object().into_iter().flatten().map(|(key, own)| (json!(key), own));
        let items = (0..).map(Value::from).zip(value.as_array().into_iter().flatten());
        let inner = members.chain(items);
        found.extend(inner.map(|(step, own)| ([&steps[..], &[step]].concat(), own)));
        next += 1;
    }
    found.split_off(1)
}

/// Replaces one of the values, at any depth, for which `new` has a replacement.
fn replaced(
    rng: &mut Rng,
    call: &Sound<'_>,
    mut new: impl FnMut(&Value) -> Option<Value>,
) -> Option<String> {
    let all = values(call.arguments).into_iter();
    let choices: Vec<_> = all.filter_map(|(steps, value)| Some((steps, new(value)?))).collect();
    let ((steps, new), mut arguments) = (rng.choice(choices)?, call.arguments.clone());
    *steps.iter().try_fold(&mut arguments, |value, step| match step {
        Value::String(key) => value.get_mut(key),
        index => value.get_mut(index.as_u64()? as usize),
    })? = new;
    Some(arguments.to_string())
}

fn restyled_key(rng: &mut Rng, call: &Sound<'_>) -> Option<String> {
    let key = some_key(rng, call, |_| true)?;
    let new = if rng.bool() { key.to_ascii_uppercase() } else { key.replace('_', "-") };
    edited(call, |root| {
        let value = root.remove(&key)?;
        root.insert(new, value).is_none().then_some(())
    })
}

/// Sends `value` for an optional key that the call leaves out.
fn filled(rng: &mut Rng, call: &Sound<'_>, value: Value) -> Option<String> {
    let declared = call.schema["properties"].as_object()?.keys();
    let absent: Vec<_> = declared.filter(|key| call.arguments.get(key).is_none()).collect();
    let key = rng.choice(absent)?;
    edited(call, |root| root.insert(key.clone(), value).is_none().then_some(()))
}

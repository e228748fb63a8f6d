//! The conformance runner for Rust.

use std::str::FromStr;

use toolvet::json::{Limits, Number, Tree, Value};
use toolvet::{Diagnostic, Filter, Options, Refusal, Registry, RepairKind, Tool, Vetted};

type Operand<'a> = Option<&'a [u8]>;

struct Runner {
    registry: Registry,
    last_error: Option<Refusal>,
}

impl Runner {
    fn answer(&mut self, operation: &str, [a, b, c]: [Operand<'_>; 3]) -> Result<String, Refusal> {
        let (registry, first, second) =
            (&self.registry, a.unwrap_or_default(), b.unwrap_or_default());
        let options = || Options::from_json(b.unwrap_or(b"{}"));
        let kinds = || words::<RepairKind>(c.unwrap_or(b"[]"));
        let last_error = || self.last_error.as_ref().expect("an earlier step has failed");
        let findings =
            |all: Vec<Diagnostic>| Value::from_iter(all.iter().map(Diagnostic::to_value)).to_json();
        Ok(match operation {
            "load" => self.switch_to(options()?.load(first)?),
            "from_servers" => self.switch_to(options()?.load_servers_json(first)?),
            "view" => self.switch_to(registry.view(Filter::from_json(first)?)?),
            "updated" if b.is_some() => {
                self.switch_to(registry.updated_server(&String::from_utf8_lossy(second), first)?)
            }
            "updated" => self.switch_to(registry.updated(first)?),
            "diff" => registry.diff(&registry.updated(first)?).to_value().to_json(),
            "resolve" => {
                assert_eq!(registry.contains(first), registry.resolve(first).is_ok());
                described(registry.resolve(first)?)
            }
            "check" => accepted(registry.check(first, second)?),
            "check_value" => accepted(registry.check_value(first, Tree::new(&host(second)))?),
            "check_result_json" => accepted(registry.check_result_json(first, second)?),
            "check_result" => accepted(registry.check_result(first, Tree::new(&host(second)))?),
            "parse" => {
                let call = registry.parse(first, second)?;
                Value::object([("tool", call.tool.name().into()), ("arguments", call.arguments)])
                    .to_json()
            }
            "repair" => {
                let kinds = c.map_or(Ok(RepairKind::DEFAULT.into()), words)?;
                registry.repair(first, second, &kinds)?.to_value().to_json()
            }
            "vet" => {
                let registry = registry.clone();
                self.vetted(registry.vet(word(first)?, second, &kinds()?)?)
            }
            "vet_all" => {
                let registry = registry.clone();
                let all = registry.vet_all(word(first)?, second, &kinds()?)?;
                self.all_vetted(Ok(all))
            }
            "stream" => {
                let mut stream = registry.stream(word(first)?, &kinds()?)?;
                let events = second.split_inclusive(|&byte| byte == b'\n');
                let fed =
                    events.map(|line| self.all_vetted(stream.feed(line.trim_ascii_end())) + ",");
                format!("[{}{}]", fed.collect::<String>(), self.all_vetted(stream.finish()))
            }
            "render" => last_error().render(word(first)?, json(b.unwrap_or(b"null"))).to_json(),
            "text" => Value::from(last_error().to_string()).to_json(),
            "list_tools" => registry.list_tools(a.map_or(Ok(<_>::default()), word)?).to_json(),
            "diagnostics" => findings(registry.diagnostics()),
            "lint" if a.is_some() => findings(registry.lint_for(&words(first)?)),
            "lint" => findings(registry.lint()),
            "fingerprint" => Value::from(registry.fingerprint()).to_json(),
            _ => panic!("there is no operation {operation}"),
        })
    }

    fn all_vetted(&mut self, all: Result<Vec<Vetted<'_>>, Refusal>) -> String {
        let with_id = |one: Vetted<'_>| format!("[{},{}]", one.id().clone(), self.vetted(one));
        match all.map(|all| all.into_iter().map(with_id).collect::<Vec<_>>()) {
            Ok(all) => format!("[{}]", all.join(",")),
            Err(error) => self.failed(error),
        }
    }

    fn vetted(&mut self, vetted: Vetted<'_>) -> String {
        match vetted {
            Vetted::Run(call) => call.to_value().to_json(),
            Vetted::Refuse { refusal, reply, .. } => {
                format!(r#"{{"error":{},"reply":{reply}}}"#, self.remember(refusal))
            }
        }
    }

    fn switch_to(&mut self, registry: Registry) -> String {
        self.registry = registry;
        let names: Value<'_> = self.registry.tools().map(Tool::listed_name).collect();
        assert_eq!(names.items().len(), self.registry.len());
        Value::object([("tools", names)]).to_json()
    }

    fn failed(&mut self, error: Refusal) -> String {
        format!(r#"{{"error":{}}}"#, self.remember(error))
    }

    /// Keeps the error as the last one, and returns its JSON, which must agree with its fields.
    fn remember(&mut self, error: Refusal) -> String {
        let issues = error.issues().iter().map(|issue| {
            Value::object([
                ("path", issue.path.as_str().into()),
                ("keyword", issue.keyword.as_ref().into()),
                ("message", issue.message.as_str().into()),
                ("suggestions", issue.suggestions.iter().map(String::as_str).collect()),
            ])
        });
        let fields = Value::object([
            ("code", error.code().into()),
            ("reason", error.reason().as_str().into()),
            ("status", i64::from(error.status()).into()),
            ("retryable", error.retryable().into()),
            ("tool", error.tool().into()),
            ("message", error.message().into()),
            ("hint", error.hint().into()),
            ("suggestions", error.suggestions().iter().map(String::as_str).collect()),
            ("issues", issues.collect()),
        ]);
        assert_eq!(fields.to_json(), error.to_json());
        self.last_error.insert(error).to_json()
    }
}

fn json(text: &[u8]) -> Value<'_> {
    Value::parse(text, Limits::NONE).expect("the operand is JSON")
}

fn word<T: FromStr>(text: &[u8]) -> Result<T, T::Err> {
    String::from_utf8_lossy(text).parse()
}

fn words<T: FromStr>(list: &[u8]) -> Result<Vec<T>, T::Err> {
    json(list).items().iter().map(|kind| kind.as_str().expect("a name is text").parse()).collect()
}

fn host(text: &[u8]) -> Value<'_> {
    fn fill_in(value: &mut Value<'_>) {
        let number = value.get("$host").and_then(Value::as_str).map(|name| match name {
            "nan" => Number::Float(f64::NAN),
            "infinity" => Number::Float(f64::INFINITY),
            digits => Number::parse(digits).expect("Rust has no other stand-ins"),
        });
        match (number, value) {
            (Some(number), value) => *value = Value::Number(number),
            (_, Value::Array(items)) => items.iter_mut().for_each(fill_in),
            (_, Value::Object(members)) => members.iter_mut().for_each(|(_, item)| fill_in(item)),
            _ => {}
        }
    }
    let mut value = json(text);
    fill_in(&mut value);
    value
}

fn accepted(tool: &Tool) -> String {
    Value::object([("tool", tool.name().into())]).to_json()
}

fn described(tool: &Tool) -> String {
    Value::object([
        ("tool", tool.name().into()),
        ("listed_name", tool.listed_name().into()),
        ("server", tool.server().into()),
        ("local_name", tool.local_name().into()),
        ("description", tool.description().into()),
        ("input_schema", tool.input_schema()),
        ("output_schema", tool.output_schema().into()),
        ("fingerprint", tool.fingerprint().into()),
    ])
    .to_json()
}

fn unhex(hex: &str) -> Vec<u8> {
    let byte = |at| u8::from_str_radix(&hex[at..at + 2], 16).expect("an operand is hex");
    (0..hex.len()).step_by(2).map(byte).collect()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut runner = Runner { registry: Registry::from_json(b"[]")?, last_error: None };
    for line in std::io::stdin().lines() {
        let line = line?;
        let fields: Vec<_> = line.split('\t').collect();
        let operands = [1, 2, 3].map(|at| (fields[at] != "-").then(|| unhex(fields[at])));
        match runner.answer(fields[0], operands.each_ref().map(Option::as_deref)) {
            Ok(answer) => println!("{answer}"),
            Err(error) => println!("{}", runner.failed(error)),
        }
    }
    Ok(())
}

#[test]
fn every_code_and_reason_has_a_case() {
    use std::fs;

    let files = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/cases")).unwrap();
    let cases: String =
        files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    let answers = cases.lines().filter_map(|line| line.strip_prefix("= "));
    let errors: Vec<_> = answers.filter_map(|text| json(text.as_bytes()).remove("error")).collect();
    let codes = toolvet::Code::ALL.iter().map(|code| ("code", code.as_str()));
    let reasons = toolvet::Reason::ALL.iter().map(|reason| ("reason", reason.as_str()));
    for (field, name) in codes.chain(reasons) {
        let has_case = errors.iter().any(|error| error.get(field) == Some(&name.into()));
        assert!(has_case, "no case has the {field} `{name}`");
    }
}

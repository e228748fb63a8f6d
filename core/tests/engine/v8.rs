//! Compares toolvet's verdicts on seeded patterns with V8's. The tests need `node` on the path.

use std::io::Write;
use std::process::{Command, Stdio};

use fastrand::Rng;
use serde::Serialize;
use serde_json::json;

use crate::patterns::{Places, listed_pattern};
use crate::support::{rounds, taking_v, taking_with, verdict_on_v};

/// Answers each question with a verdict for each text, or with null if the pattern is not valid.
/// V8 would also try to match between the halves of a surrogate pair, so it is told each start.
/// Where V8 backtracks without end, it gives no verdicts.
const ORACLE: &str = r#"
    const answer = ({ pattern, flags, texts }) => {
        let regex;
        try { regex = new RegExp(pattern, flags + "y"); } catch { return null; }
        const matchesAt = (text, start) => { regex.lastIndex = start; return regex.test(text); };
        const starts = (text) => [0, ...[...text].map((_, n, all) => all.slice(0, n + 1).join("").length)];
        return texts.map((text) => starts(text).some((start) => matchesAt(text, start)));
    };
    const script = new (require("vm").Script)("ask()");
    const inTime = (question) => {
        globalThis.ask = () => answer(question);
        try { return script.runInThisContext({ timeout: 1000 }); } catch { return []; }
    };
    console.log(JSON.stringify(JSON.parse(require("fs").readFileSync(0, "utf8")).map(inTime)));
"#;

#[derive(Serialize, Debug, Clone)]
struct Question {
    pattern: String,
    flags: String,
    texts: Vec<String>,
}

fn ask_v8(questions: &[Question]) -> Vec<Option<Vec<bool>>> {
    let mut command = Command::new("node");
    command.args(["-e", ORACLE]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut node = command.spawn().expect("these tests need `node` on the path");
    node.stdin.take().unwrap().write_all(&serde_json::to_vec(questions).unwrap()).unwrap();
    serde_json::from_slice(&node.wait_with_output().unwrap().stdout).unwrap()
}

/// Atoms that mean the same with the `u` flag and without it.
const COMMON: &str = r"a a a b b A 1 _ é - . . \. \n \x61 \u00e9 \d \D \w \W \s \S [ab] [^a] [a-z1] [^\W_] [\s\d] [\b-a] \cJ";
const UNICODE: &str = r"😀 \u{1F600} \ud83d\ude00 \p{L} \P{L} \p{Lu} [\p{N}b] [^\p{Ll}😀] \p{Script=Greek} [^] [é-😀]";
const LOOSE: &str =
    r"] } {a} \: \- \_ \< \> \é \141 \012 [\w-.] [a-\d] [\d-\s-a] [\1-\61] [\:-a] [[]";
const COUNTS: &str = "* + ? {2} {0,2} {1,3} {2,} {0} {1,40} *? +? ?? {1,2}? {2,}?";

fn pick<'w>(rng: &mut Rng, words: &'w str) -> &'w str {
    rng.choice(words.split(' ').collect::<Vec<_>>()).unwrap()
}

struct Generator {
    rng: Rng,
    atoms: String,
    groups: usize,
    has_backreferences: bool,
}

impl Generator {
    fn choice(&mut self, depth: u32) -> String {
        let branches = if self.rng.u8(..4) == 0 { self.rng.usize(2..4) } else { 1 };
        let sequence = |_| (0..self.rng.u8(..4)).map(|_| self.term(depth)).collect::<String>();
        (0..branches).map(sequence).collect::<Vec<_>>().join("|")
    }

    fn term(&mut self, depth: u32) -> String {
        let atom = match self.rng.u8(..12) {
            0 => return pick(&mut self.rng, r"^ $ \b \B").into(),
            1 | 2 if depth > 0 => {
                let opener = pick(&mut self.rng, "(?= (?! (?<= (?<!");
                return format!("{opener}{})", self.choice(depth - 1));
            }
            3 | 4 if depth > 0 => {
                self.groups += 1;
                format!("({})", self.choice(depth - 1))
            }
            5 if depth > 0 => format!("(?:{})", self.choice(depth - 1)),
            6 | 7 if self.has_backreferences && self.groups > 0 => {
                format!(r"(?:\{})", self.rng.usize(1..=self.groups))
            }
            _ => pick(&mut self.rng, &self.atoms).into(),
        };
        atom + if self.rng.bool() { pick(&mut self.rng, COUNTS) } else { "" }
    }
}

fn texts(rng: &mut Rng, letters: &str) -> Vec<String> {
    let letters: Vec<_> = letters.chars().collect();
    let text = |_| {
        // Few different letters make for matches, and for much going back.
        let some: Vec<_> = (0..rng.u8(1..4)).map(|_| *rng.choice(&letters).unwrap()).collect();
        (0..rng.u8(..9)).map(|_| rng.choice(&some).unwrap()).collect()
    };
    (0..24).map(text).collect()
}

fn question(seed: u64, extra_atoms: &str, flags: &str, letters: &str) -> Question {
    let mut rng = Rng::with_seed(seed);
    let (texts, anchors) = (texts(&mut rng, letters), rng.u8(..3));
    let atoms = format!("{COMMON} {extra_atoms}");
    let body = Generator { has_backreferences: rng.u8(..3) == 0, rng, atoms, groups: 0 }.choice(3);
    let pattern = [format!("^(?:{body})$"), format!("^{body}"), body][usize::from(anchors)].clone();
    Question { pattern, flags: flags.into(), texts }
}

/// Every question's pattern must load, with its flags inline, and give V8's verdicts.
fn compare(questions: &[Question]) {
    let mut unfinished = 0;
    for (index, (question, answers)) in questions.iter().zip(ask_v8(questions)).enumerate() {
        let pattern = match question.flags.trim_start_matches('u') {
            "" => question.pattern.clone(),
            flags => format!("(?{flags}){}", question.pattern),
        };
        let registry = taking_v(json!({"pattern": pattern}));
        let places = (index % 16 == 0).then(|| Places::of(&pattern));
        let answers = answers.expect(&pattern);
        unfinished += usize::from(answers.is_empty());
        for (text, is_match) in question.texts.iter().zip(answers) {
            let verdict = match &places {
                Some(places) => places.verdict(text),
                None => verdict_on_v(&registry, &json!(text).to_string()),
            };
            // With a backreference, a match may take more steps than any budget has.
            if verdict == "too_complex" && (1..=9).any(|n| pattern.contains(&format!(r"(?:\{n})")))
            {
                unfinished += 1;
                break;
            }
            assert_eq!(verdict, if is_match { "ok" } else { "schema" }, "{pattern} on {text:?}");
        }
    }
    assert!(unfinished * 500 <= questions.len(), "{unfinished} patterns were not compared");
}

#[test]
fn standard_patterns_match_as_in_v8() {
    let each = |seed| question(seed, UNICODE, "u", "aaabbA1_ -.\n\réλ٣😀\u{2028}\u{feff}");
    compare(&rounds(3000).map(each).collect::<Vec<_>>());
}

#[test]
fn loose_spellings_match_as_in_v8_without_the_u_flag() {
    let each = |seed| question(seed, LOOSE, "", "aaabb1_ -.:<>[]{}\n\ré٣");
    compare(&rounds(3000).map(each).collect::<Vec<_>>());
}

#[test]
fn inline_flags_match_as_the_flags_of_v8() {
    let flags = |seed| ["ui", "um", "us", "uims"][seed as usize % 4];
    let each = |seed| {
        question(seed, r"k s É \p{Lu} [^k-s]", flags(seed), "aAbBkKsSéÉ1\n\r\u{17f}\u{212a}")
    };
    compare(&rounds(2000).map(each).collect::<Vec<_>>());
}

/// Any run of syntax either disables its tool or means, as it is listed, what it means to V8.
#[test]
fn a_pattern_that_loads_is_listed_as_v8_reads_it() {
    let pieces = r"a b 1 2 - - , : ^ $ . | ( ) ) (?: (?= (?! [ [ [^ ] ] ] { } {1} * ? \ \d \w \1 \0 \Q \E \Z [:digit:] \p{Punct}";
    let loaded = rounds(20_000).filter_map(|seed| {
        let rng = &mut Rng::with_seed(seed);
        let pattern: String = (0..rng.u8(1..9)).map(|_| pick(rng, pieces)).collect();
        let registry = taking_v(json!({"pattern": pattern}));
        let listed = registry.contains("t").then(|| listed_pattern(&registry))?;
        // After `[]`, a Java class cannot be respelled.
        (!pattern.contains(r"[]\p")).then_some(())?;
        let texts = texts(rng, "aab12-,:^.[]{}\\\0\n");
        Some((pattern, Question { pattern: listed, flags: String::new(), texts }))
    });
    let (written, questions): (Vec<_>, Vec<_>) = loaded.unzip();
    assert!(written.len() > 5000, "only {} loaded", written.len());
    compare(&questions);
    // A resource is not respelled, so it shows what the pattern means as it was written.
    for ((pattern, question), answers) in written.iter().zip(&questions).zip(ask_v8(&questions)) {
        let options = json!({"resources": {"urn:p": {"pattern": pattern}}});
        let schema = json!({"properties": {"v": {"$ref": "urn:p"}}});
        let registry = taking_with(&options, &schema);
        let is_match = |text| verdict_on_v(&registry, &json!(text).to_string()) == "ok";
        assert_eq!(
            Some(question.texts.iter().map(is_match).collect()),
            answers,
            "{pattern}: {question:?}"
        );
    }
}

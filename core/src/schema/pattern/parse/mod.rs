//! Reads a pattern: ECMA-262 with the `u` flag, and those spellings of JavaScript's old mode, PCRE,
//! Python and Java that have one clear meaning. Any other spelling is a fault that says why.

mod classes;
mod escapes;
mod groups;

use std::ops::Range;

pub(super) use self::escapes::spelled;
use super::Fault;
use super::sets::{self, Member, Set};
use super::tree::{Direction, Node, Repeat, UNBOUNDED};

const MAX_BYTES: usize = 4096;

pub(super) struct Parsed {
    pub(super) root: Node,
    pub(super) groups: usize,
    /// Whether the verdict can depend on the order in which the ways to match are tried. Only a
    /// backreference or an atomic group makes it so.
    pub(super) is_ordered: bool,
    /// Replacements, from left to right, that put loose spellings into standard ECMA-262.
    respellings: Vec<(Range<usize>, String)>,
}

pub(super) fn parse(source: &str) -> Result<Parsed, Fault> {
    if source.len() > MAX_BYTES {
        return Err(Fault::TooLarge(MAX_BYTES, "bytes"));
    }
    let mut first = Parser::new(source, None);
    let parsed = first.pattern()?;
    if !first.needs_second_pass {
        return Ok(parsed);
    }
    Parser::new(source, Some(&first.facts)).pattern()
}

/// The pattern in standard ECMA-262, if it has a spelling that another reader would get wrong.
pub(in crate::schema) fn respell(source: &str) -> Option<String> {
    let respellings = parse(source).ok()?.respellings;
    let (mut plain, mut copied) = (String::new(), 0);
    for (range, replacement) in &respellings {
        plain.push_str(&source[copied..range.start]);
        // A digit must not join a number that stands before it, so `7` becomes `\x37`.
        let is_digit = |next: char| next.is_ascii_digit();
        if plain.ends_with(is_digit) && replacement.starts_with(is_digit) {
            plain.push_str(r"\x3");
        }
        plain.push_str(replacement);
        copied = range.end;
    }
    plain.push_str(&source[copied..]);
    // The new text must be within the limits, and must not have become loose itself.
    let is_standard = || parse(&plain).is_ok_and(|parsed| parsed.respellings.is_empty());
    (!respellings.is_empty() && is_standard()).then_some(plain)
}

/// What is known only at the end of a pattern, and decides how earlier parts are read.
#[derive(Default)]
struct Facts<'p> {
    /// The name of each group, or an empty one.
    group_names: Vec<&'p str>,
    /// The pattern has a class, such as `\p{Alnum}`, that only Java has.
    is_java: bool,
    /// The pattern has Python's `(?P=name)`.
    is_python: bool,
}

#[derive(Clone, Copy, Default)]
struct Flags {
    ignores_case: bool,
    is_multiline: bool,
    dot_matches_all: bool,
    ignores_blanks: bool,
}

struct Parser<'p> {
    source: &'p str,
    rest: &'p str,
    flags: Flags,
    depth: usize,
    lookarounds: usize,
    is_ordered: bool,
    respellings: Vec<(Range<usize>, String)>,
    facts: Facts<'p>,
    /// The facts of the whole pattern, if this is the second pass over it.
    whole: Option<&'p Facts<'p>>,
    needs_second_pass: bool,
}

impl<'p> Parser<'p> {
    fn new(source: &'p str, whole: Option<&'p Facts<'p>>) -> Self {
        Self {
            source,
            rest: source,
            flags: Flags::default(),
            depth: 0,
            lookarounds: 0,
            is_ordered: false,
            respellings: Vec::new(),
            facts: Facts::default(),
            whole,
            needs_second_pass: false,
        }
    }

    fn pattern(&mut self) -> Result<Parsed, Fault> {
        if self.source.starts_with("/^") && self.source.contains("$/") {
            return Err(Fault::Unclear("the slashes of a JavaScript literal around it"));
        }
        let root = self.choice()?;
        if !self.rest.is_empty() {
            return Err(Fault::Malformed("a `)` closes no group"));
        }
        Ok(Parsed {
            root,
            groups: self.facts.group_names.len(),
            is_ordered: self.is_ordered,
            respellings: std::mem::take(&mut self.respellings),
        })
    }

    fn choice(&mut self) -> Result<Node, Fault> {
        let mut branches = vec![self.sequence()?];
        while self.eat("|") {
            branches.push(self.sequence()?);
        }
        Ok(if branches.len() == 1 { branches.remove(0) } else { Node::Choice(branches) })
    }

    fn sequence(&mut self) -> Result<Node, Fault> {
        let mut nodes = Vec::new();
        while self.skip_comments().is_some_and(|next| next != '|' && next != ')') {
            let first_group = self.facts.group_names.len();
            if let Some(anchor) = self.anchor() {
                nodes.push(anchor);
            } else if let Some(mut quoted) = self.quotation(false) {
                // A count after `\Q...\E` applies to its last character.
                let last = quoted.pop();
                nodes.extend(quoted.into_iter().map(|member| self.one_of(member)));
                if let Some(last) = last {
                    nodes.push(self.counted(self.one_of(last), first_group)?);
                }
            } else if let Some(atom) = self.atom()? {
                let atom = self.counted(atom, first_group)?;
                classes::push_joining_surrogates(&mut nodes, atom);
            }
        }
        Ok(if nodes.len() == 1 { nodes.remove(0) } else { Node::Sequence(nodes) })
    }

    /// Moves past comments, and past blanks under the flag `x`, to the next character.
    fn skip_comments(&mut self) -> Option<char> {
        loop {
            let next = self.rest.chars().next()?;
            self.rest = match next {
                '(' if self.rest.starts_with("(?#") && self.rest.contains(')') => {
                    self.rest.split_once(')')?.1
                }
                '#' if self.flags.ignores_blanks => {
                    self.rest.split_once('\n').unzip().1.unwrap_or("")
                }
                ' ' | '\t'..='\r' if self.flags.ignores_blanks => &self.rest[1..],
                _ => return Some(next),
            };
        }
    }

    fn anchor(&mut self) -> Option<Node> {
        let start = self.offset();
        let written = self.eat_any(&["^", "$", r"\b", r"\B", r"\A", r"\Z", r"\z"])?;
        let (direction, plain, under_multiline) = match written {
            r"\b" | r"\B" => {
                return Some(Node::word_boundary(written == r"\B", self.flags.ignores_case));
            }
            "^" | r"\A" => (Direction::Backward, "^", r"(?<![\s\S])"),
            _ => (Direction::Forward, "$", r"(?![\s\S])"),
        };
        if written != plain {
            self.respell(start, if self.flags.is_multiline { under_multiline } else { plain });
        } else if self.flags.is_multiline {
            return Some(Node::line_edge(direction));
        }
        Some(Node::text_edge(direction))
    }

    /// What a count may follow. Flags such as `(?i)` give nothing.
    fn atom(&mut self) -> Result<Option<Node>, Fault> {
        let start = self.offset();
        if self.count()?.is_some() {
            return Err(Fault::Malformed("a count has nothing to repeat"));
        }
        Ok(Some(match self.next()? {
            '(' => return self.group(),
            '[' => Node::Set(self.class()?),
            '\\' => self.escape_or_backreference()?,
            '.' if self.flags.dot_matches_all => Node::Set(Set::ANY),
            '.' => Node::Set(Set::of(Member::Listed(sets::LINE_BREAK, true), false)),
            character => {
                if character == '{' {
                    self.respell(start, r"\{");
                }
                self.one_of(Member::Range(character.into(), character.into()))
            }
        }))
    }

    /// The atom with the count that follows it, if one does.
    fn counted(&mut self, atom: Node, first_group: usize) -> Result<Node, Fault> {
        self.skip_comments();
        let Some((min, max)) = self.count()? else {
            return Ok(atom);
        };
        // Python keeps what a group captured in an earlier round.
        let keeps_captures = self.whole.is_some_and(|whole| whole.is_python);
        let groups = if keeps_captures { 0..0 } else { first_group..self.facts.group_names.len() };
        let is_lazy = self.eat("?");
        let repeat = Node::Repeat(Box::new(atom), Repeat { min, max, is_lazy, groups });
        if !is_lazy && self.eat("+") { self.atomic(repeat) } else { Ok(repeat) }
    }

    fn count(&mut self) -> Result<Option<(u32, u32)>, Fault> {
        if let Some(sign) = self.eat_any(&["*", "+", "?"]) {
            return Ok(Some(((sign == "+").into(), if sign == "?" { 1 } else { UNBOUNDED })));
        }
        let braced = self.rest.strip_prefix('{').map(|rest| {
            rest.split_at(rest.find(|next| !matches!(next, '0'..='9' | ',' | ' ')).unwrap_or(0))
        });
        let Some((inside, rest)) = braced.filter(|(inside, rest)| {
            let has_digit = inside.contains(|next: char| next.is_ascii_digit());
            rest.starts_with('}') && has_digit && inside.matches(',').count() < 2
        }) else {
            return Ok(None);
        };
        if inside.starts_with(',') || inside.contains(' ') {
            return Err(Fault::Unclear("a count such as {,3} or {1, 3}"));
        }
        self.rest = &rest[1..];
        let (min, max) = inside.split_once(',').unwrap_or((inside, inside));
        let [min, max] = [min, max].map(|digits| digits.parse().unwrap_or(UNBOUNDED));
        if min > max {
            return Err(Fault::Malformed("the numbers of a count are out of order"));
        }
        Ok(Some((min, max)))
    }

    fn one_of(&self, member: Member) -> Node {
        Node::Set(Set::of(member, self.flags.ignores_case))
    }

    fn offset(&self) -> usize {
        self.source.len() - self.rest.len()
    }

    fn next(&mut self) -> Result<char, Fault> {
        let mut characters = self.rest.chars();
        let next =
            characters.next().ok_or(Fault::Malformed("it ends inside a class or an escape"))?;
        self.rest = characters.as_str();
        Ok(next)
    }

    fn eat(&mut self, text: &'static str) -> bool {
        self.eat_any(&[text]).is_some()
    }

    fn eat_any(&mut self, texts: &[&'static str]) -> Option<&'static str> {
        let text = texts.iter().find(|text| self.rest.starts_with(**text))?;
        self.rest = &self.rest[text.len()..];
        Some(text)
    }

    fn take(&mut self, bytes: usize) -> Option<&'p str> {
        let (text, rest) = self.rest.split_at_checked(bytes)?;
        self.rest = rest;
        Some(text)
    }

    /// The text up to `end`, which is passed too.
    fn until(&mut self, end: &str) -> Option<&'p str> {
        let (text, rest) = self.rest.split_once(end)?;
        self.rest = rest;
        Some(text)
    }

    /// Notes the standard spelling of what has been read since `start`.
    fn respell(&mut self, start: usize, plain: impl Into<String>) {
        self.respellings.push((start..self.offset(), plain.into()));
    }
}

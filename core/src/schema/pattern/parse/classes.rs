//! What follows a `[`.

use std::ops::RangeInclusive;

use super::super::Fault;
use super::super::sets::{self, HIGH_SURROGATES, LOW_SURROGATES, Member, Set, Span};
use super::super::tree::Node;
use super::Parser;

const NESTED: Fault = Fault::Unclear("a class inside a class, or an operation on classes");

impl Parser<'_> {
    pub(super) fn class(&mut self) -> Result<Set, Fault> {
        if posix_class(self.rest).is_some_and(|(name, ..)| posix_list(name).is_some()) {
            return Err(Fault::Unclear(
                "a POSIX class such as [:digit:] without brackets around it",
            ));
        }
        let is_negated = self.eat("^");
        let (mut members, mut has_open_bracket) = (Vec::new(), false);
        let mut is_bracket_a_member = starts_with_literal_bracket(self.rest, is_negated);
        while std::mem::take(&mut is_bracket_a_member) || !self.eat("]") {
            if let Some(quoted) = self.quotation(true) {
                members.extend(quoted);
                continue;
            }
            if !members.is_empty() && starts_with_operator(self.rest) {
                return Err(NESTED);
            }
            let before = self.rest;
            let first = self.class_member()?;
            has_open_bracket |= before.starts_with('[') && matches!(first, Member::Range(..));
            has_open_bracket |= self.rest.starts_with("-[");
            self.range_from(first, &mut members)?;
        }
        // JavaScript reads `[a[bc]]` as a class and then a `]`; Java reads one class.
        let ends_with_bracket = self.source[..self.offset()].ends_with("[]");
        if has_open_bracket && !ends_with_bracket && from_next_bracket(self.rest).starts_with(']') {
            return Err(NESTED);
        }
        Ok(Set { members, is_negated, ignores_case: self.flags.ignores_case })
    }

    /// Adds `first`, or the range that it begins. A hyphen beside a class, as in `[\w-.]`, is itself.
    fn range_from(&mut self, first: Member, members: &mut Vec<Member>) -> Result<(), Fault> {
        let (hyphen, earlier) = (self.offset(), self.respellings.len());
        if self.rest.starts_with("-]") || !self.rest.starts_with('-') {
            members.push(first);
            return Ok(());
        }
        if starts_with_operator(self.rest) {
            return Err(NESTED);
        }
        self.eat("-");
        match (first, self.class_member()?) {
            (Member::Range(first, _), Member::Range(last, _)) if first > last => {
                return Err(Fault::Malformed("the ends of a range are out of order"));
            }
            (Member::Range(first, _), Member::Range(last, _)) => {
                members.push(Member::Range(first, last));
            }
            (first, last) => {
                self.respellings.insert(earlier, (hyphen..hyphen + 1, r"\-".into()));
                members.extend([first, Member::Range('-'.into(), '-'.into()), last]);
            }
        }
        Ok(())
    }

    fn class_member(&mut self) -> Result<Member, Fault> {
        let start = self.offset();
        let character = self.next()?;
        match character {
            '\\' => return self.escape(true),
            '[' if let Some((name, is_negated, rest)) = posix_class(self.rest) => {
                let list = posix_list(name).ok_or(Fault::Malformed("a POSIX class is unknown"))?;
                self.rest = rest;
                return Ok(self.respelled_list(start, list, is_negated, true));
            }
            ']' => self.respell(start, r"\]"),
            // Once its neighbours are respelled, a bare hyphen could come to make a range.
            '-' if !self.respellings.is_empty() && !self.rest.starts_with(']') => {
                self.respell(start, r"\-");
            }
            ' ' | '\t'..='\r' if self.flags.ignores_blanks => {
                return Err(Fault::Unclear("a blank in a class under the flag x"));
            }
            _ => {}
        }
        Ok(Member::Range(character.into(), character.into()))
    }
}

/// Splits `:^digit:]...` into the name, whether it is negated, and the rest.
fn posix_class(text: &str) -> Option<(&str, bool, &str)> {
    let inside = text.strip_prefix(':')?;
    let name = inside.strip_prefix('^').unwrap_or(inside);
    let is_negated = name.len() < inside.len();
    let (name, rest) = name.split_at(name.bytes().take_while(u8::is_ascii_alphabetic).count());
    Some((name, is_negated, rest.strip_prefix(":]").filter(|_| !name.is_empty())?))
}

fn posix_list(name: &str) -> Option<&'static str> {
    sets::POSIX.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, list)| *list)
}

/// A `]` that comes first in a class is a member everywhere but in JavaScript, where `[]` matches
/// nothing and `[^]` anything. It is a member here if JavaScript's reading would leave a stray `]`,
/// as in `[^]]`, or could never match, as in `[][a-z]` and `[^][]`.
fn starts_with_literal_bracket(class: &str, is_negated: bool) -> bool {
    class.strip_prefix(']').is_some_and(|rest| {
        let next = from_next_bracket(rest);
        let is_posix = next.get(1..).and_then(posix_class).is_some();
        next.starts_with(']') || is_posix || rest.starts_with(if is_negated { "[]" } else { "[" })
    })
}

/// Java's `&&` and the `--` of newer dialects, where a class follows them.
fn starts_with_operator(text: &str) -> bool {
    let operand = text.strip_prefix("&&").or_else(|| text.strip_prefix("--"));
    operand.is_some_and(|operand| match operand.as_bytes() {
        [b'\\', letter, ..] => b"dswpDSWP".contains(letter),
        [first, ..] => *first == b'[',
        [] => false,
    })
}

/// The text from its first square bracket that is not escaped.
fn from_next_bracket(text: &str) -> &str {
    let mut is_escaped = false;
    text.trim_start_matches(|next| {
        let is_bracket = !is_escaped && matches!(next, '[' | ']');
        is_escaped = !is_escaped && next == '\\';
        !is_bracket
    })
}

/// Without the `u` flag, JavaScript spells the characters beyond U+FFFF in two halves, as in
/// `\ud83d[\ude00-\ude4f]`. Text is matched by whole characters, so the halves are joined.
pub(super) fn push_joining_surrogates(nodes: &mut Vec<Node>, next: Node) {
    if let Some(lows) = halves(&next, &LOW_SURROGATES)
        && let Some(highs) = nodes.last().and_then(|last| halves(last, &HIGH_SURROGATES))
    {
        nodes.pop();
        nodes.push(Node::Set(Set::of(Member::Pairs(highs, lows), false)));
    } else {
        nodes.push(next);
    }
}

/// The ranges of a node that is a set of nothing but surrogates of one kind.
fn halves(node: &Node, kind: &RangeInclusive<u32>) -> Option<Vec<Span>> {
    let Node::Set(Set { members, is_negated: false, .. }) = node else {
        return None;
    };
    let half = |member: &Member| match member {
        Member::Range(first, last) if kind.contains(first) && kind.contains(last) => {
            Some((*first, *last))
        }
        _ => None,
    };
    members.iter().map(half).collect()
}

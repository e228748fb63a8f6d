//! What follows a `(`: groups, lookarounds, flags and references to groups by name.

use super::super::Fault;
use super::super::tree::{Backreference, Direction, Look, Node};
use super::Parser;

const MAX_DEPTH: usize = 250;
const MAX_LOOKAROUNDS: usize = 32;
const MAX_NAMESAKES: usize = 32;

impl<'p> Parser<'p> {
    /// Flags such as `(?i)` give no node, and hold to the end of the group around them.
    pub(super) fn group(&mut self) -> Result<Option<Node>, Fault> {
        let outer_flags = self.flags;
        let node = match self.eat_any(&["?=", "?!", "?<=", "?<!", "?>", "?P=", "?P<", "?<", "?"]) {
            None => self.capture("")?,
            Some("?P<" | "?<") => {
                let name = self.group_name(">")?;
                self.capture(name)?
            }
            Some("?P=") => {
                self.facts.is_python = true;
                self.named_backreference(")", true)?
            }
            Some("?>") => {
                let body = self.group_body()?;
                self.atomic(body)?
            }
            Some("?") => {
                self.set_flags()?;
                if self.eat(")") {
                    return Ok(None);
                }
                self.eat(":");
                self.group_body()?
            }
            Some(opener) => {
                self.count_lookaround()?;
                let direction =
                    if opener.contains('<') { Direction::Backward } else { Direction::Forward };
                let look = Look { direction, is_negated: opener.ends_with('!') };
                Node::Look(Box::new(self.group_body()?), look)
            }
        };
        self.flags = outer_flags;
        Ok(Some(node))
    }

    fn group_body(&mut self) -> Result<Node, Fault> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(Fault::TooLarge(MAX_DEPTH, "levels of groups"));
        }
        let body = self.choice()?;
        self.depth -= 1;
        self.eat(")").then_some(body).ok_or(Fault::Malformed("a group is not closed"))
    }

    fn capture(&mut self, name: &'p str) -> Result<Node, Fault> {
        let number = self.facts.group_names.len();
        self.facts.group_names.push(name);
        Ok(Node::Group(Box::new(self.group_body()?), number))
    }

    pub(super) fn atomic(&mut self, body: Node) -> Result<Node, Fault> {
        self.count_lookaround()?;
        self.is_ordered = true;
        Ok(Node::Atomic(Box::new(body)))
    }

    /// The backtracker calls itself for each lookaround and atomic group, so this bounds its stack.
    fn count_lookaround(&mut self) -> Result<(), Fault> {
        self.lookarounds += 1;
        if self.lookarounds > MAX_LOOKAROUNDS {
            return Err(Fault::TooLarge(MAX_LOOKAROUNDS, "lookarounds and atomic groups"));
        }
        Ok(())
    }

    /// Reads the letters in `(?i-s:` or `(?i)`, up to the `:` or the `)`.
    fn set_flags(&mut self) -> Result<(), Fault> {
        let (mut is_on, mut has_flag) = (true, self.rest.starts_with(':'));
        while !(has_flag && self.rest.starts_with([':', ')'])) {
            has_flag = !self.rest.starts_with('-');
            match self.next() {
                Ok('i') => self.flags.ignores_case = is_on,
                Ok('m') => self.flags.is_multiline = is_on,
                Ok('s') => self.flags.dot_matches_all = is_on,
                Ok('x') => self.flags.ignores_blanks = is_on,
                Ok('-') if is_on => is_on = false,
                _ => {
                    let cause = "`(?` starts neither a known group nor the flags i, m, s or x";
                    return Err(Fault::Malformed(cause));
                }
            }
        }
        Ok(())
    }

    fn group_name(&mut self, end: &str) -> Result<&'p str, Fault> {
        let is_legal = |next: char| next.is_alphanumeric() || matches!(next, '_' | '$');
        let name = self.until(end).filter(|name| !name.is_empty() && name.chars().all(is_legal));
        name.ok_or(Fault::Malformed("a group's name is not a word"))
    }

    pub(super) fn named_backreference(
        &mut self,
        end: &str,
        needs_capture: bool,
    ) -> Result<Node, Fault> {
        let name = self.group_name(end)?;
        let Some(whole) = self.whole else {
            return Ok(self.backreference(0, needs_capture));
        };
        // Groups in different branches may share a name, and then at most one has a capture.
        let groups = (0..whole.group_names.len()).filter(|&group| whole.group_names[group] == name);
        let each: Vec<_> = groups.map(|group| self.backreference(group, needs_capture)).collect();
        if each.is_empty() {
            return Err(Fault::Malformed("a backreference names no group"));
        }
        if each.len() > MAX_NAMESAKES {
            return Err(Fault::TooLarge(MAX_NAMESAKES, "groups of one name"));
        }
        Ok(if needs_capture { Node::Choice(each) } else { Node::Sequence(each) })
    }

    pub(super) fn backreference(&mut self, group: usize, needs_capture: bool) -> Node {
        (self.is_ordered, self.needs_second_pass) = (true, true);
        let ignores_case = self.flags.ignores_case;
        Node::Backreference(Backreference { group: group as u16, ignores_case, needs_capture })
    }
}

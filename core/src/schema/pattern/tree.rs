//! A parsed pattern, whichever dialect it was written in.

use std::ops::Range;

use super::sets::{self, Member, Set};

/// The upper count of `*`, `+` and `{n,}`.
pub(super) const UNBOUNDED: u32 = u32::MAX;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Node {
    /// One character of a set.
    Set(Set),
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    Repeat(Box<Node>, Repeat),
    /// A capturing group. Groups are numbered from 0.
    Group(Box<Node>, usize),
    /// A group that is never entered again once it has matched, as in `(?>a+)`.
    Atomic(Box<Node>),
    /// A lookaround. Anchors and word boundaries are lookarounds at one character.
    Look(Box<Node>, Look),
    Backreference(Backreference),
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Repeat {
    pub(super) min: u32,
    pub(super) max: u32,
    pub(super) is_lazy: bool,
    /// The groups whose captures are forgotten at the start of each round.
    pub(super) groups: Range<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Forward,
    Backward,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Look {
    pub(super) direction: Direction,
    pub(super) is_negated: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Backreference {
    pub(super) group: u16,
    pub(super) ignores_case: bool,
    /// If the group has captured nothing, Python's `(?P=name)` fails where `\1` matches.
    pub(super) needs_capture: bool,
}

impl Node {
    /// The start of the text, looking backward, or its end, looking forward.
    pub(super) fn text_edge(direction: Direction) -> Self {
        Self::peek(Set::ANY, direction, true)
    }

    pub(super) fn line_edge(direction: Direction) -> Self {
        Self::peek(Set::of(Member::Listed(sets::LINE_BREAK, true), false), direction, true)
    }

    /// `\b`, or `\B` if `is_negated`.
    pub(super) fn word_boundary(is_negated: bool, ignores_case: bool) -> Self {
        let word = || Set::of(Member::Listed(sets::WORD, false), ignores_case);
        let sides = |is_start: bool| {
            let before = Self::peek(word(), Direction::Backward, is_start);
            let after = Self::peek(word(), Direction::Forward, is_start == is_negated);
            Self::Sequence(vec![before, after])
        };
        Self::Choice(vec![sides(true), sides(false)])
    }

    fn peek(set: Set, direction: Direction, is_negated: bool) -> Self {
        Self::Look(Box::new(Self::Set(set)), Look { direction, is_negated })
    }

    /// Whether every match is sure to touch that edge of the text.
    pub(super) fn is_anchored(&self, edge: Direction) -> bool {
        match self {
            Self::Sequence(nodes) => nodes.iter().any(|node| node.is_anchored(edge)),
            Self::Choice(nodes) => nodes.iter().all(|node| node.is_anchored(edge)),
            Self::Group(body, _) | Self::Atomic(body) => body.is_anchored(edge),
            _ => *self == Self::text_edge(edge),
        }
    }

    /// The plain text that every match begins with.
    pub(super) fn literal_prefix(&self) -> String {
        let literal = |node: &Self| match node {
            Self::Set(Set { members, is_negated: false, ignores_case: false }) => match members[..]
            {
                [Member::Range(first, last)] if first == last => char::from_u32(first),
                _ => None,
            },
            _ => None,
        };
        match self {
            Self::Sequence(nodes) => nodes.iter().map_while(literal).collect(),
            _ => literal(self).into_iter().collect(),
        }
    }

    pub(super) fn may_be_empty(&self) -> bool {
        match self {
            Self::Set(_) => false,
            Self::Sequence(nodes) => nodes.iter().all(Self::may_be_empty),
            Self::Choice(nodes) => nodes.iter().any(Self::may_be_empty),
            Self::Repeat(body, repeat) => repeat.min == 0 || body.may_be_empty(),
            Self::Group(body, _) | Self::Atomic(body) => body.may_be_empty(),
            Self::Look(..) | Self::Backreference(_) => true,
        }
    }
}

//! Compiles a parsed pattern to the instructions that the table and the backtracker both follow.

use foldhash::HashMap;

use super::Fault;
use super::alphabet::{Alphabet, SetId};
use super::parse::Parsed;
use super::sets::{Set, Span};
use super::tree::{Backreference, Direction, Look, Node, Repeat, UNBOUNDED};

/// The most instructions that counts on groups may make by copying.
const MAX_COPIED: usize = 100_000;

/// The first set of every pattern holds every character.
const ANY: SetId = 0;

/// Where a match keeps a position. A group has two, for its start and its end.
pub(super) type Register = u16;

/// Offsets are relative, so that a counted group is compiled once and copied.
#[derive(Debug, Clone, Copy)]
pub(super) enum Instruction {
    /// Passes one character of the set.
    One(SetId, Direction),
    /// Passes `min` to `max` characters of the set, as many as it can first.
    Run {
        set: SetId,
        direction: Direction,
        min: u32,
        max: u32,
    },
    /// Looks at one character, or at the edge of the text, without passing it.
    Peek(SetId, Look),
    /// Goes on at the first offset, or else at the second.
    Fork(i32, i32),
    Jump(i32),
    /// Tries the next so many instructions, which end in `Match`, as a lookaround.
    Look(u32, Look),
    /// Goes on from the first match of the next so many instructions, and from no other.
    Atomic(u32),
    Save(Register),
    Forget(Register),
    /// Fails at the position in the register: a round that matches nothing ends its loop.
    Advanced(Register),
    Backreference(Backreference, Direction),
    Match,
}

type Code = Vec<Instruction>;

#[derive(Debug)]
pub(super) struct Program {
    pub(super) code: Box<[Instruction]>,
    /// A program that runs backward starts at the end of the text.
    pub(super) direction: Direction,
    /// If the program searches, plain text that every match begins with.
    pub(super) prefix: Box<str>,
    pub(super) registers: usize,
    /// See [`Parsed::is_ordered`].
    pub(super) is_ordered: bool,
}

impl Program {
    /// The set and the counts of `^X{m,n}$`, which needs no engine however large they are.
    #[inline]
    pub(super) fn as_single_run(&self) -> Option<(SetId, u32, u32)> {
        use Instruction::{Match, Peek, Run};
        const START: Look = Look { direction: Direction::Backward, is_negated: true };
        const END: Look = Look { direction: Direction::Forward, is_negated: true };
        match *self.code {
            [
                Peek(ANY, START),
                Run { set, direction: Direction::Forward, min, max },
                Peek(ANY, END),
                Match,
            ] if max != UNBOUNDED => Some((set, min, max)),
            _ => None,
        }
    }
}

#[derive(Default)]
pub(super) struct Compiler {
    ids: HashMap<Set, SetId>,
    sets: Vec<Vec<Span>>,
    registers: usize,
    is_ordered: bool,
    ranges_handled: usize,
    copied: usize,
    /// Instructions written, counted again for each node around them.
    written: usize,
}

impl Compiler {
    /// Programs that each must give the answer beside them. `^(?=A)(?!B)C` becomes `^A`, `^B` and
    /// `^C`, since each of those can have a table. Most patterns become one program.
    pub(super) fn compile(&mut self, parsed: Parsed) -> Result<Vec<(Program, bool)>, Fault> {
        self.set(&Set::ANY)?;
        self.is_ordered = parsed.is_ordered;
        self.registers = if parsed.is_ordered { 2 * parsed.groups } else { 0 };
        let (mut root, mut programs) = (parsed.root, Vec::new());
        if let Node::Sequence(nodes) = &mut root
            && nodes.first() == Some(&Node::text_edge(Direction::Backward))
            && !parsed.is_ordered
        {
            let mut index = 1;
            while let Some(Node::Look(body, look)) = nodes.get(index) {
                if look.direction == Direction::Forward && !matches!(**body, Node::Set(_)) {
                    programs.push((self.program(body, Direction::Forward)?, !look.is_negated));
                    nodes.remove(index);
                } else {
                    index += 1;
                }
            }
        }
        programs.push((self.search(root)?, true));
        Ok(programs)
    }

    /// A program that finds a match anywhere in the text.
    fn search(&mut self, root: Node) -> Result<Program, Fault> {
        if root.is_anchored(Direction::Backward) {
            return self.program(&root, Direction::Forward);
        }
        if root.is_anchored(Direction::Forward) && !self.is_ordered {
            return self.program(&root, Direction::Backward);
        }
        let prefix = root.literal_prefix().into();
        let repeat = Repeat { min: 0, max: UNBOUNDED, is_lazy: true, groups: 0..0 };
        let skip = Node::Repeat(Box::new(Node::Set(Set::ANY)), repeat);
        Ok(Program {
            prefix,
            ..self.program(&Node::Sequence(vec![skip, root]), Direction::Forward)?
        })
    }

    pub(super) fn alphabet(&self) -> Result<Alphabet, Fault> {
        Alphabet::new(&self.sets)
    }

    /// The work done so far, as the bytes of pattern that take as long to make.
    pub(super) fn work(&self) -> usize {
        10 * self.ranges_handled + 4 * self.written
    }

    fn program(&mut self, root: &Node, direction: Direction) -> Result<Program, Fault> {
        let mut code = self.node(root, direction)?;
        code.push(Instruction::Match);
        Ok(Program {
            code: code.into(),
            direction,
            prefix: Box::default(),
            registers: self.registers,
            is_ordered: self.is_ordered,
        })
    }

    fn node(&mut self, node: &Node, direction: Direction) -> Result<Code, Fault> {
        let code = match node {
            Node::Set(set) => vec![Instruction::One(self.set(set)?, direction)],
            Node::Sequence(nodes) => in_order(self.nodes(nodes, direction)?, direction),
            Node::Choice(branches) => choice(&self.nodes(branches, direction)?),
            Node::Repeat(body, repeat) => self.repeat(body, repeat, direction)?,
            Node::Group(body, number) if self.is_ordered => {
                let [start, end] = registers_of(*number).map(|end| vec![Instruction::Save(end)]);
                in_order(vec![start, self.node(body, direction)?, end], direction)
            }
            Node::Group(body, _) => self.node(body, direction)?,
            Node::Atomic(body) => enclosed(Instruction::Atomic, &self.node(body, direction)?),
            Node::Look(body, look) => match self.node(body, look.direction)?.as_slice() {
                [Instruction::One(set, _)] => vec![Instruction::Peek(*set, *look)],
                body => enclosed(|length| Instruction::Look(length, *look), body),
            },
            Node::Backreference(reference) => {
                vec![Instruction::Backreference(*reference, direction)]
            }
        };
        self.written += code.len();
        Ok(code)
    }

    fn nodes(&mut self, nodes: &[Node], direction: Direction) -> Result<Vec<Code>, Fault> {
        nodes.iter().map(|node| self.node(node, direction)).collect()
    }

    fn repeat(
        &mut self,
        body: &Node,
        repeat: &Repeat,
        direction: Direction,
    ) -> Result<Code, Fault> {
        let Repeat { min, max, .. } = *repeat;
        // Where order decides nothing, a lazy count is kept only to spare reading on to the end.
        let is_lazy = repeat.is_lazy && (self.is_ordered || max == UNBOUNDED);
        let mut round = self.node(body, direction)?;
        if let ([Instruction::One(set, _)], false) = (round.as_slice(), is_lazy) {
            return Ok(vec![Instruction::Run { set: *set, direction, min, max }]);
        }
        if self.is_ordered {
            let captures = repeat.groups.clone().flat_map(registers_of);
            self.count_copied(2 * repeat.groups.len())?;
            round.splice(..0, captures.map(Instruction::Forget));
        }
        let optional_rounds = if max == UNBOUNDED { 1 } else { (max - min) as usize };
        let copies = (min as usize).saturating_add(optional_rounds).saturating_sub(1);
        self.count_copied(copies.saturating_mul(round.len() + 1))?;
        let mut code = round.repeat(min as usize);
        if body.may_be_empty() && (self.is_ordered || max == UNBOUNDED) {
            let start = self.registers as Register;
            self.registers += 1;
            round.insert(0, Instruction::Save(start));
            round.push(Instruction::Advanced(start));
        }
        if max == UNBOUNDED {
            round.push(Instruction::Jump(-1 - round.len() as i32));
        }
        for rounds_left in (1..=optional_rounds).rev() {
            let exit = (rounds_left * (round.len() + 1)) as i32;
            code.push(if is_lazy {
                Instruction::Fork(exit, 1)
            } else {
                Instruction::Fork(1, exit)
            });
            code.extend(&round);
        }
        Ok(code)
    }

    fn count_copied(&mut self, instructions: usize) -> Result<(), Fault> {
        if instructions > MAX_COPIED - self.copied {
            return Err(Fault::TooLarge(MAX_COPIED, "steps, with its counted groups written out"));
        }
        self.copied += instructions;
        Ok(())
    }

    fn set(&mut self, set: &Set) -> Result<SetId, Fault> {
        if !self.ids.contains_key(set) {
            self.sets.push(set.spans(&mut self.ranges_handled)?);
            self.ids.insert(set.clone(), self.ids.len() as SetId);
        }
        Ok(self.ids[set])
    }
}

pub(super) fn registers_of(group: usize) -> [Register; 2] {
    [2 * group as Register, 2 * group as Register + 1]
}

/// A lookbehind is matched from right to left.
fn in_order(mut parts: Vec<Code>, direction: Direction) -> Code {
    if direction == Direction::Backward {
        parts.reverse();
    }
    parts.concat()
}

fn choice(branches: &[Code]) -> Code {
    let end = branches.iter().map(|branch| branch.len() + 2).sum::<usize>() - 2;
    let (last, others) = branches.split_last().expect("a choice has a branch");
    let mut code = Vec::with_capacity(end);
    for branch in others {
        code.push(Instruction::Fork(1, branch.len() as i32 + 2));
        code.extend(branch);
        code.push(Instruction::Jump((end - code.len()) as i32));
    }
    code.extend(last);
    code
}

fn enclosed(opener: impl Fn(u32) -> Instruction, body: &[Instruction]) -> Code {
    [&[opener(body.len() as u32 + 1)], body, &[Instruction::Match]].concat()
}

//! The walk where several subschemas apply to one value: it goes back and reads the value again.

use super::{Progress, Stop, Walk, Walked, require};
use crate::check::rules::Selector;
use crate::json::{Kind, Scratch, Source};
use crate::schema::{Applicator, Kinds, Node, StringMap, Subschema, Union};

/// How much has been read more than once. Nested unions can make that exponential, so past an
/// allowance the walk stops trying and leaves the value to the judge, which remembers its verdicts.
#[derive(Default)]
pub(super) struct Rereading {
    pub(super) reread: usize,
    furthest: usize,
}

impl Rereading {
    fn may_go_on(&self) -> bool {
        self.reread <= 32 * self.furthest + (1 << 16)
    }
}

struct Checkpoint<M> {
    mark: M,
    progress: Progress,
    weight: usize,
}

/// One value, to be read once for each subschema that applies to it.
struct Passes<M> {
    kind: Kind,
    start: Checkpoint<M>,
    /// Set once some pass has read all of it.
    end: Option<Checkpoint<M>>,
    /// Whether some subschema that holds has declared every key in it, at any depth.
    keys_are_declared: bool,
}

/// Whether a subschema holds; `None` if only the judge can tell.
type Holds = Option<bool>;

impl<'a, 's, S: Source<'a>> Walk<'s, S> {
    #[cfg_attr(not(built_for_size), inline(never))]
    pub(super) fn with_applicators(&mut self, node: &'s Node, kind: Kind) -> Walked {
        let kinds = Kinds::of_kind(kind);
        require(node.possible.meets(kinds))?;
        self.applicators_left = self.applicators_left.checked_sub(1).ok_or(Stop::NeedsFullRead)?;
        let result = match &node.applicators[..] {
            [Applicator::Union(union)] if node.own_unchecked.contains(kinds) => {
                match self.choose(union, kind) {
                    Ok(Some(branch)) => self.apply(branch, kind),
                    Ok(None) => self.in_passes(node, kind),
                    Err(stop) => Err(stop),
                }
            }
            _ => self.in_passes(node, kind),
        };
        self.applicators_left += 1;
        result
    }

    fn in_passes(&mut self, node: &'s Node, kind: Kind) -> Walked {
        let mut passes =
            Passes { kind, start: self.checkpoint(), end: None, keys_are_declared: false };
        let had_siblings = std::mem::replace(&mut self.has_siblings, true);
        let were_in_doubt = self.notes.keys_in_doubt;
        let result = self.all_passes(node, &mut passes);
        self.has_siblings = had_siblings;
        self.notes.keys_in_doubt = were_in_doubt || !passes.keys_are_declared;
        result
    }

    fn all_passes(&mut self, node: &'s Node, passes: &mut Passes<S::Mark>) -> Walked {
        let kind = passes.kind;
        if !node.own_unchecked.contains(Kinds::of_kind(kind)) {
            require(self.pass(passes, |walk| walk.own(node, node.types, kind))?)?;
        }
        for applicator in &node.applicators {
            let holds = self.applicator(applicator, passes)?;
            self.undecided |= holds.is_none();
            require(holds != Some(false))?;
        }
        match &passes.end {
            Some(end) => self.restore(end),
            None => require(self.pass(passes, |walk| walk.apply(Subschema::ANY, kind))?)?,
        }
        Ok(())
    }

    fn applicator(
        &mut self,
        applicator: &'s Applicator,
        passes: &mut Passes<S::Mark>,
    ) -> Walked<Holds> {
        match applicator {
            Applicator::All(subschema) => self.holds(*subschema, passes),
            // Keys that are declared under `not` must not count. They are noted only if its
            // subschema holds, and that refutes the value anyway.
            Applicator::Not(subschema) => Ok(self.holds(*subschema, passes)?.map(|holds| !holds)),
            Applicator::If([condition, then, otherwise]) => match self.holds(*condition, passes)? {
                Some(true) => self.holds(*then, passes),
                Some(false) => self.holds(*otherwise, passes),
                None => Ok(None),
            },
            Applicator::Union(union) => {
                self.restore(&passes.start);
                match self.choose(union, passes.kind) {
                    Ok(Some(branch)) => self.holds(branch, passes),
                    Ok(None) => self.try_branches(union, passes),
                    Err(stop) => Err(stop),
                }
            }
        }
    }

    fn try_branches(&mut self, union: &Union, passes: &mut Passes<S::Mark>) -> Walked<Holds> {
        let (mut held, mut unsure) = (0, false);
        for &branch in &union.branches {
            match self.holds(branch, passes)? {
                Some(true) if !union.exclusive => return Ok(Some(true)),
                Some(true) => held += 1,
                Some(false) => {}
                None if self.rereading.may_go_on() => unsure = true,
                None => return Ok(None),
            }
        }
        Ok(union.holds(held, unsure))
    }

    /// Tries one subschema.
    fn holds(&mut self, subschema: Subschema, passes: &mut Passes<S::Mark>) -> Walked<Holds> {
        let (kind, kinds) = (passes.kind, Kinds::of_kind(passes.kind));
        self.budget.spend(4)?;
        if subschema.unchecked.contains(kinds) || !self.shape.possible(subschema).meets(kinds) {
            return Ok(Some(subschema.unchecked.contains(kinds)));
        }
        if !self.rereading.may_go_on() {
            return Ok(None);
        }
        let undecided = std::mem::take(&mut self.undecided);
        let holds = self.pass(passes, |walk| walk.apply(subschema, kind))?;
        let is_sure = !std::mem::replace(&mut self.undecided, undecided);
        Ok((is_sure || !holds).then_some(holds))
    }

    /// Reads the value from its start, and returns whether `read` got to its end.
    fn pass(
        &mut self,
        passes: &mut Passes<S::Mark>,
        read: impl FnOnce(&mut Self) -> Walked,
    ) -> Walked<bool> {
        self.restore(&passes.start);
        self.notes.keys_in_doubt = false;
        let result = read(self);
        let end = self.checkpoint();
        self.count_rereading(passes.start.weight, end.weight);
        match result {
            Ok(()) => {
                passes.end = Some(end);
                passes.keys_are_declared |= !self.notes.keys_in_doubt && !self.undecided;
            }
            Err(Stop::Refuted) => return Ok(false),
            Err(stop) => return Err(stop),
        }
        Ok(true)
    }

    /// The one branch that the value's type or tag leaves, if it does. The cursor stays put.
    #[inline(always)]
    fn choose(&mut self, union: &'s Union, kind: Kind) -> Walked<Option<Subschema>> {
        match union.selector(kind) {
            Selector::Tag(key, branches) => self.look_ahead(|walk| walk.find_tag(key, branches)),
            Selector::String(branches) => self.look_ahead(|walk| walk.branch(branches).map(Some)),
            Selector::Type(branch) => Ok(Some(branch)),
            Selector::None => Ok(None),
        }
    }

    pub(super) fn look_ahead<T>(&mut self, look: impl FnOnce(&mut Self) -> Walked<T>) -> Walked<T> {
        let (start, notes) = (self.checkpoint(), self.notes);
        let found = look(self)?;
        self.notes = notes;
        self.count_rereading(start.weight, self.weight());
        self.restore(&start);
        Ok(found)
    }

    fn find_tag(
        &mut self,
        tag: &str,
        branches: &StringMap<Subschema>,
    ) -> Walked<Option<Subschema>> {
        self.progress.descend()?;
        let mut cursor = self.source.object()?;
        while let Some(key) = self.source.next_key(&mut cursor)? {
            self.progress.count::<S>(key.raw().len(), &self.limits)?;
            if key.to_str(&mut Scratch::new()) == tag {
                require(self.source.kind()? == Kind::String)?;
                return self.branch(branches).map(Some);
            }
            self.value(Subschema::ANY)?;
        }
        Ok(None)
    }

    fn branch(&mut self, branches: &StringMap<Subschema>) -> Walked<Subschema> {
        let mut scratch = Scratch::new();
        let text = self.progress.string(&mut self.source, &self.limits)?;
        let found = branches.find(text.unescaped(&mut scratch));
        found.map(|(_, branch)| *branch).ok_or(Stop::Refuted)
    }

    fn count_rereading(&mut self, from: usize, to: usize) {
        self.rereading.reread += to - from + 16;
        self.rereading.furthest = self.rereading.furthest.max(to);
    }

    /// A measure of the work that it took to get to the cursor.
    pub(super) fn weight(&self) -> usize {
        let bytes = self.source.text().map_or(self.progress.bytes, |(_, at)| at);
        32 * self.progress.values + bytes / 4
    }

    fn checkpoint(&self) -> Checkpoint<S::Mark> {
        Checkpoint { mark: self.source.mark(), progress: self.progress, weight: self.weight() }
    }

    fn restore(&mut self, checkpoint: &Checkpoint<S::Mark>) {
        self.source.rewind(&checkpoint.mark);
        self.progress = checkpoint.progress;
    }
}

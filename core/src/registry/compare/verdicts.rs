//! Decides which of the differences in a tool may refuse a call that used to pass.
//!
//! The shapes give one verdict on the whole change. If that is "may refuse", the edits are applied
//! to the old schema a group at a time. Those that keep it safe stay, and the others are to blame.

use std::ops::Range;

use super::delta::{Changes, Delta, Effect};
use super::{Diff, Difference, DifferenceKind};
use crate::budget::Budget;
use crate::catalog::{Settings, Tool};
use crate::schema::{PatternPool, Shape};
use crate::text::quoted;

/// The work that one tool may cost grows with its size, so that a catalog's does too.
const WORK_PER_BYTE: usize = 4096;
/// The price of building and compiling one byte of a schema.
const COMPILING: usize = 16;

/// Compares tools of two registries, which may have been loaded with different options.
pub(super) struct Comparer<'r> {
    new_settings: &'r Settings,
    /// Whether the two read a schema alike.
    has_same_options: bool,
    /// A limit on calls that is lower than it was.
    lowered_limit: Option<&'static str>,
    patterns: PatternPool,
}

impl<'r> Comparer<'r> {
    pub(super) fn new(old: &Settings, new: &'r Settings) -> Self {
        let options = |settings: &Settings| serde_json::to_string(&settings.options).ok();
        let limits = [
            ("max_bytes", new.limits.max_bytes < old.limits.max_bytes),
            ("max_depth", new.limits.max_depth < old.limits.max_depth),
            ("max_values", new.limits.max_values < old.limits.max_values),
        ];
        Self {
            new_settings: new,
            has_same_options: options(old) == options(new),
            lowered_limit: limits.iter().find(|(_, is_lower)| *is_lower).map(|(name, _)| *name),
            patterns: PatternPool::default(),
        }
    }

    /// Adds to `diff` what differs between two callable versions of a tool.
    pub(super) fn compare(&mut self, old: &Tool, new: &Tool, diff: &mut Diff) {
        let of_whole = |message| Difference::of_whole(old, DifferenceKind::Changed, message);
        if old.listed_name() != new.listed_name() {
            let name = quoted(new.listed_name());
            diff.details.push(of_whole(format!("The tool is now listed as {name}.")));
        }
        let lowered = self.lowered_limit.map(|name| format!("The option `{name}` is lower."));
        diff.details.extend(lowered.map(of_whole));
        if old == new && self.has_same_options {
            return;
        }
        let (old_fields, new_fields) = (old.definition.fields(), new.definition.fields());
        let (changes, delta) = Changes::between(old.name(), &old_fields, &new_fields);
        let blame = self.blame(old, new, &changes, &delta);
        if blame.options {
            diff.details.push(of_whole("The newer options may refuse more calls.".into()));
        }
        if !changes.listed.is_empty() {
            diff.changed.push(old.name().into());
        }
        diff.details.extend(changes.listed.into_iter().map(|(difference, effect)| {
            let breaking = match effect {
                Effect::None => false,
                Effect::Indirect => blame.definitions,
                Effect::Edit(edit) => blame.edits.get(edit) == Some(&true),
            };
            Difference { breaking, ..difference }
        }));
    }

    /// Finds which of the changes, or whether the newer options, may refuse a call that used to pass.
    fn blame(&mut self, old: &Tool, new: &Tool, changes: &Changes<'_>, delta: &Delta<'_>) -> Blame {
        let (Ok(old_schema), Ok(new_schema)) = (&old.definition.input, &new.definition.input)
        else {
            return Blame::default();
        };
        let effects = || changes.listed.iter().map(|&(_, effect)| effect);
        let is_edited = effects().any(|effect| effect != Effect::None);
        let bytes = old.definition.text.len() + new.definition.text.len();
        let budget = Budget::with_room_for(bytes.saturating_mul(WORK_PER_BYTE));
        if !is_edited && self.has_same_options
            || new_schema.shape.accepts_all_of(&old_schema.shape, &budget)
        {
            return Blame::default();
        }
        self.patterns.adopt(old_schema.patterns());
        self.patterns.adopt(new_schema.patterns());
        let (has_same_options, applied) = (self.has_same_options, vec![false; changes.edits]);
        let mut trials = Trials { comparer: self, delta, applied, budget, bytes };
        // Under other options, the edits are measured against the old schema as those read it.
        let reread = (!has_same_options).then(|| trials.compile()).flatten();
        let keeps_calls = |shape: &Shape| shape.accepts_all_of(&old_schema.shape, &trials.budget);
        let options = !(has_same_options || is_edited && reread.as_ref().is_some_and(keeps_calls));
        trials.apply_safe_edits(reread.as_ref().unwrap_or(&old_schema.shape), 0..changes.edits);
        let edits: Vec<_> = trials.applied.iter().map(|is_applied| !is_applied).collect();
        let is_explained =
            options || effects().any(|effect| matches!(effect, Effect::Edit(edit) if edits[edit]));
        match is_explained {
            true => Blame { options, definitions: false, edits },
            false => Blame { options, definitions: true, edits: vec![true; changes.edits] },
        }
    }
}

/// What may refuse a call that used to pass.
#[derive(Default)]
struct Blame {
    options: bool,
    /// The entries of `$defs` that have come or gone.
    definitions: bool,
    /// For each edit. It is empty if none is to blame.
    edits: Vec<bool>,
}

/// The old input schema, with the edits that have been found safe so far.
struct Trials<'t, 'r> {
    comparer: &'t mut Comparer<'r>,
    delta: &'t Delta<'t>,
    applied: Vec<bool>,
    budget: Budget,
    /// The length of both definitions, which no mixture of them exceeds.
    bytes: usize,
}

impl Trials<'_, '_> {
    /// Applies those of `edits` that are safe, halving the range until it finds the others.
    fn apply_safe_edits(&mut self, old: &Shape, edits: Range<usize>) {
        self.applied[edits.clone()].fill(true);
        if self.compile().is_some_and(|shape| shape.accepts_all_of(old, &self.budget)) {
            return;
        }
        self.applied[edits.clone()].fill(false);
        if edits.len() > 1 {
            let middle = edits.start + edits.len() / 2;
            self.apply_safe_edits(old, edits.start..middle);
            self.apply_safe_edits(old, middle..edits.end);
        }
    }

    fn compile(&mut self) -> Option<Shape> {
        self.budget.spend(COMPILING * self.bytes).ok()?;
        let Comparer { new_settings, patterns, .. } = self.comparer;
        Shape::of_arguments(&self.delta.build(&self.applied)?, &new_settings.schemas, patterns).ok()
    }
}

//! Mends arguments where exactly one reading makes sense, and only where `check` refuses them.

mod fixes;
mod kinds;

use self::fixes::Fixer;
pub use self::kinds::{Change, RepairKind};
use super::edits::apply;
use super::{Check, Failure, Verdict};
use crate::budget::Budget;
use crate::json::{Source, Tree, Value};

/// One change can uncover the next, as when JSON in a string holds a quoted number.
const MAX_ROUNDS: usize = 16;

/// The arguments in `source`, changed so that they pass `check`. If they cannot be mended, the
/// failure is that of the arguments as they came, and `changes` is left as it was.
pub(crate) fn mend<'a>(
    check: &Check<'_>,
    source: impl Source<'a> + Clone,
    kinds: &[RepairKind],
    changes: &mut Vec<Change>,
) -> Result<Value<'a>, Failure> {
    let (arguments, verdict) = check.read_and_walk(source.clone())?;
    if check.passes(&arguments, verdict)? {
        return check.normalize_integers(arguments, verdict);
    }
    let earlier = changes.len();
    mend_refused(check, arguments, kinds, changes).unwrap_or_else(|| {
        changes.truncate(earlier);
        check.parse(source)
    })
}

/// The part of [`mend`] that is the same for every source. `None` if changes have been made, and have
/// not been enough.
fn mend_refused<'a>(
    check: &Check<'_>,
    mut arguments: Value<'a>,
    kinds: &[RepairKind],
    changes: &mut Vec<Change>,
) -> Option<Result<Value<'a>, Failure>> {
    let budget = Budget::new();
    for round in 0..MAX_ROUNDS {
        let fixes = Fixer::new(check, kinds, &budget).fixes(&arguments);
        if fixes.is_empty() {
            return (round == 0).then(|| Err(check.failure(&arguments)));
        }
        let mut edits = Vec::with_capacity(fixes.len());
        for fix in fixes {
            edits.push((fix.route, fix.edit));
            changes.push(fix.change);
        }
        apply(&mut arguments, &mut edits, &budget)?;
        // The edits may have taken the arguments past a limit, or doubled a key. The walk never
        // proves such arguments, and the full read below refuses them.
        if check.walk_value(&arguments) == Verdict::Proved {
            return Some(Ok(arguments));
        }
        check.read(Tree::new(&arguments)).ok()?;
        if check.passes(&arguments, Verdict::NeedsFullRead).unwrap_or(false) {
            return Some(check.normalize_integers(arguments, Verdict::NeedsFullRead));
        }
    }
    None
}

//! Group commit: the records that arrive during one commit share the next.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, OnceLock};

use super::chain::{Fields, Record};
use super::error::{Cause, Error};
use super::fork::lock;
use super::store::{Store, Transaction};

#[derive(Default)]
pub(super) struct Appender {
    /// The batch that new records join.
    waiting: Mutex<Batch>,
    /// Held by the thread that is writing a batch.
    turn: Mutex<()>,
}

#[derive(Default)]
struct Batch {
    records: Vec<Fields<String>>,
    outcome: Arc<OnceLock<Result<(), Error>>>,
}

impl Appender {
    /// Returns once the record is durable. The thread that starts a batch also writes it, so there
    /// is no background thread to start, to stop, or to lose in a fork.
    pub(super) fn append(&self, store: &dyn Store, record: Fields<String>) -> Result<(), Error> {
        let (is_first, outcome) = {
            let mut batch = lock(&self.waiting);
            batch.records.push(record);
            (batch.records.len() == 1, batch.outcome.clone())
        };
        if is_first {
            let _turn = lock(&self.turn);
            // The batch stays open while this waits for other processes, so that more can join it.
            let transaction = without_panic(|| store.begin());
            let batch = std::mem::take(&mut *lock(&self.waiting));
            let written = without_panic(|| write(transaction?, batch.records));
            outcome.get_or_init(|| written.map_err(|cause| cause.in_ledger(store.name())));
        }
        outcome.wait().clone()
    }
}

fn write(
    mut transaction: Box<dyn Transaction + '_>,
    batch: Vec<Fields<String>>,
) -> Result<(), Cause> {
    let mut link = transaction.head();
    let chained = batch.into_iter().map(|fields| {
        link = link.next(&fields);
        Record { link, fields }
    });
    transaction.insert(&chained.collect::<Vec<_>>())?;
    transaction.commit()
}

/// Turns a panic into an error. Otherwise the batch's other writers would wait forever.
fn without_panic<T>(work: impl FnOnce() -> Result<T, Cause>) -> Result<T, Cause> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err("a write panicked, which is a bug in toolvet".into()))
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, Ordering};

    use super::*;
    use crate::ledger::chain::Link;
    use crate::ledger::store::{Cell, VisitRow};

    const WRITERS: usize = 4;

    /// A store that panics in one step, once all the writers have joined the batch.
    #[derive(Default)]
    struct Panicking {
        appender: Appender,
        step: &'static str,
        has_panicked: AtomicBool,
    }

    impl Panicking {
        fn reach(&self, step: &str) {
            assert!(step != self.step || self.has_panicked.swap(true, Ordering::SeqCst));
        }
    }

    impl Store for Panicking {
        fn name(&self) -> &str {
            "test"
        }

        fn table(&self) -> &'static str {
            "records"
        }

        fn select(&self, _: &str, _: &[Cell<'_>], _: VisitRow<'_>) -> Result<(), Cause> {
            Ok(())
        }

        fn begin(&self) -> Result<Box<dyn Transaction + '_>, Cause> {
            while !self.has_panicked.load(Ordering::SeqCst)
                && lock(&self.appender.waiting).records.len() < WRITERS
            {
                std::thread::yield_now();
            }
            self.reach("begin");
            Ok(Box::new(self))
        }

        fn close(&self) {}
    }

    impl Transaction for &Panicking {
        fn head(&self) -> Link {
            Link::default()
        }

        fn insert(&mut self, _: &[Record]) -> Result<(), Cause> {
            Ok(())
        }

        fn commit(self: Box<Self>) -> Result<(), Cause> {
            self.reach("commit");
            Ok(())
        }
    }

    #[test]
    fn a_panic_fails_its_batch_and_no_later_one() {
        for step in ["begin", "commit"] {
            let store = Panicking { step, ..Panicking::default() };
            let append = || store.appender.append(&store, Fields::default());
            std::thread::scope(|threads| {
                for _ in 0..WRITERS {
                    threads
                        .spawn(|| assert!(append().unwrap_err().to_string().contains("panicked")));
                }
            });
            assert_eq!(append(), Ok(()));
        }
    }
}

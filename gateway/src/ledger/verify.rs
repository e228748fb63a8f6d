//! Following a ledger's chain, to verify it or to copy it.

use toolvet::escaped;
use toolvet::json::Value;

use super::Ledger;
use super::chain::{COLUMNS, Fields, Hash, Link, Record};
use super::error::{Cause, Error, Kind};
use super::store::{Cell, PAGE_ROWS};

/// What [`Ledger::verify`] or [`Ledger::copy_to`] found.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// How many records are sound, counted from the first.
    pub records: i64,
    /// The hash of the last sound record.
    pub head: Hash,
    /// The first fault, if there is one.
    pub broken: Option<Break>,
}

/// A fault in a ledger.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Break {
    /// The number of the first record that is not sound, if the fault is in a record.
    pub record: Option<i64>,
    /// What is wrong. It is safe to print.
    pub message: String,
}

impl Verdict {
    /// The verdict as JSON.
    pub fn to_value(&self) -> Value<'_> {
        let broken = self.broken.as_ref().map(|Break { record, message }| {
            Value::object([("record", (*record).into()), ("message", message.as_str().into())])
        });
        Value::object([
            ("records", self.records.into()),
            ("head", self.head.to_string().into()),
            ("broken", broken.into()),
        ])
    }

    /// Reports a fault in the record after the last sound one, unless an earlier fault is known.
    fn break_at_next(&mut self, fault: &str) {
        let record = self.records + 1;
        let message = format!("record {record} {fault}");
        self.broken.get_or_insert(Break { record: Some(record), message });
    }

    /// Counts the row and returns its record if it continues the chain, and reports it if not.
    fn check<'a>(&mut self, row: &'a [Cell<'_>]) -> Option<(Link, Fields<&'a str>)> {
        let [seq, cells @ .., hash] = row else { return None };
        if self.broken.is_some() {
            return None;
        }
        let fields: Fields<_> = std::array::from_fn(|column| cells[column].text());
        let link = Link { seq: self.records, hash: self.head }.next(&fields);
        if seq.integer() > Some(link.seq) {
            self.break_at_next("is missing");
        } else if cells.iter().all(|cell| matches!(cell, Cell::Null | Cell::Text(_)))
            && (seq, hash) == (&Cell::Integer(link.seq), &Cell::Bytes(&link.hash.0))
        {
            (self.records, self.head) = (link.seq, link.hash);
            return Some((link, fields));
        } else {
            let [_time, action, ..] = fields;
            let action = escaped(action.unwrap_or_default());
            self.break_at_next(&format!("({action}) does not match its hash"));
        }
        None
    }
}

impl Ledger {
    /// Checks every record, and SQLite's indexes, in constant memory.
    ///
    /// A chain still verifies after its tail is cut off or after it is rewritten. To detect that,
    /// pass a head that an earlier check returned: some record must still have it.
    pub fn verify(&self, earlier_head: Option<Hash>) -> Result<Verdict, Error> {
        self.verify_with_progress(earlier_head, |_, _| {})
    }

    /// Like [`verify`](Self::verify), and calls `progress` with the records checked and their total.
    pub fn verify_with_progress(
        &self,
        earlier_head: Option<Hash>,
        mut progress: impl FnMut(u64, u64),
    ) -> Result<Verdict, Error> {
        let mut unseen = earlier_head.filter(|head| *head != Hash::default());
        let mut verdict = self.follow_chain(
            |link, _| _ = unseen.take_if(|head| *head == link.hash),
            |_, done, total| {
                progress(done, total);
                Ok(())
            },
        )?;
        if verdict.broken.is_none() {
            let message = match unseen {
                Some(head) => {
                    Some(format!("no record has the head {head}: the tail was cut or rewritten"))
                }
                // An index that has lost a record would hide that record from every list.
                None => self.store.find_damage().map_err(|cause| self.error(cause))?,
            };
            verdict.broken = message.map(|message| Break { record: None, message });
        }
        Ok(verdict)
    }

    /// Copies the records that this ledger has now into an empty ledger, in constant memory. Others
    /// may write to this ledger meanwhile. `progress` gets the records copied and their total.
    ///
    /// The copy is one transaction. If it fails, or if the verdict says that this ledger's chain is
    /// broken, the target stays empty.
    pub fn copy_to(
        &self,
        target: &Self,
        mut progress: impl FnMut(u64, u64),
    ) -> Result<Verdict, Error> {
        target.ensure_writable()?;
        let in_target = |cause: Cause| target.error(cause);
        let mut transaction = target.store.begin().map_err(in_target)?;
        if transaction.head().hash != Hash::default() {
            return Err(target.error("it is not empty, so nothing was copied to it"));
        }
        let verdict = self.follow_chain(
            |link, fields| Record { link, fields: fields.map(|field| field.map(String::from)) },
            |page, done, total| {
                progress(done, total);
                transaction.insert(page).map_err(in_target)
            },
        )?;
        if verdict.broken.is_none() {
            transaction.commit().map_err(in_target)?;
        }
        Ok(verdict)
    }

    /// Checks the chain up to the record that is last now, and stops at the first fault. Each sound
    /// record goes through `read`, and each page of results goes to `on_page` with the progress.
    ///
    /// Records never change, so the pages are consistent without one long transaction.
    fn follow_chain<T>(
        &self,
        mut read: impl FnMut(Link, Fields<&str>) -> T,
        mut on_page: impl FnMut(&[T], u64, u64) -> Result<(), Error>,
    ) -> Result<Verdict, Error> {
        let mut verdict = Verdict::default();
        let table = self.store.table();
        let last = match self.store.select_integer(&format!("SELECT max(seq) FROM {table}"), &[]) {
            Ok(Some(last)) => last,
            Ok(None) => return Ok(verdict),
            // Reading from the start finds the first record that the damage affects.
            Err(cause) if cause.kind == Kind::Damaged => i64::MAX,
            Err(cause) => return Err(self.error(cause)),
        };
        let sql = format!("SELECT {COLUMNS} FROM {table} WHERE seq BETWEEN $1 AND $2 ORDER BY seq");
        let mut from = i64::MIN;
        while from <= last && verdict.broken.is_none() {
            let to = last.min(verdict.records + PAGE_ROWS);
            let mut page = Vec::new();
            let outcome = self.store.select(&sql, &[from, to].map(Cell::Integer), &mut |row| {
                page.extend(verdict.check(row).map(|(link, fields)| read(link, fields)));
                Ok(())
            });
            match outcome {
                Err(cause) if cause.kind == Kind::Damaged => {
                    verdict.break_at_next("cannot be read: the file is damaged");
                }
                Err(cause) => return Err(self.error(cause)),
                Ok(()) if verdict.records < to => verdict.break_at_next("is missing"),
                Ok(()) => on_page(&page, verdict.records.unsigned_abs(), last.unsigned_abs())?,
            }
            from = to + 1;
        }
        Ok(verdict)
    }
}

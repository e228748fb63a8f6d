//! The hash chain, and checking it.

use std::fmt;
use std::str::FromStr;

use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, Row};
use sha2::{Digest, Sha256};
use toolvet::json::Value;
use toolvet::{Refusal, escaped};

use super::{Error, Ledger};

/// The text columns of a record, which stand between `seq` and `hash`.
const FIELDS: usize = 9;

/// The hash of a record, and through it of all before. That of an empty ledger is zeros.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Hash(pub(super) [u8; 32]);

impl Hash {
    pub(super) fn next(self, seq: i64, fields: [Option<&[u8]>; FIELDS]) -> Self {
        let mut hasher = Sha256::new().chain_update(self.0).chain_update(seq.to_be_bytes());
        for field in fields {
            hasher.update(field.map_or(-1, |text| text.len() as i64).to_be_bytes());
            hasher.update(field.unwrap_or_default());
        }
        Self(hasher.finalize().into())
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:x}", base16ct::HexDisplay(&self.0))
    }
}

impl FromStr for Hash {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        let bytes = base16ct::mixed::decode_vec(text).ok().and_then(|bytes| bytes.try_into().ok());
        bytes.map(Self).ok_or_else(|| Refusal::bad_option("A head is 64 hexadecimal digits."))
    }
}

/// What [`Ledger::verify`] found.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// How many records are sound, from the first on.
    pub records: i64,
    /// The hash of the last of those.
    pub head: Hash,
    /// The first fault, if there is one.
    pub broken: Option<Break>,
}

/// A fault in a ledger.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Break {
    /// The number of the first record that is not sound, if the fault lies in one.
    pub record: Option<i64>,
    /// What is wrong, safe to print.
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

    fn break_at_next(&mut self, fault: &str) {
        let record = self.records + 1;
        self.broken =
            Some(Break { record: Some(record), message: format!("record {record} {fault}") });
    }

    fn break_with(&mut self, message: String) {
        self.broken.get_or_insert(Break { record: None, message });
    }

    /// Follows the chain for as long as it holds.
    fn follow(
        &mut self,
        connection: &Connection,
        mut visit: impl FnMut(Hash),
    ) -> rusqlite::Result<()> {
        let mut statement = connection.prepare(
            "SELECT seq, time, action, status, caller, tool, request_id, code, reason, digest, hash
             FROM records ORDER BY seq",
        )?;
        let mut rows = statement.query([])?;
        while self.broken.is_none()
            && let Some(row) = rows.next()?
        {
            let seq = self.records + 1;
            if row.get::<_, i64>(0)? > seq {
                self.break_at_next("is missing");
            } else if let Some(hash) = sound_hash(row, self.head, seq) {
                (self.records, self.head) = (seq, hash);
                visit(hash);
            } else {
                let action =
                    String::from_utf8_lossy(row.get_ref(2)?.as_bytes().unwrap_or_default());
                self.break_at_next(&format!("({}) does not match its hash", escaped(&action)));
            }
        }
        Ok(())
    }
}

/// The row's hash, if it is what follows `before` at `seq`.
fn sound_hash(row: &Row<'_>, before: Hash, seq: i64) -> Option<Hash> {
    let mut fields = [None; FIELDS];
    for (at, field) in fields.iter_mut().enumerate() {
        *field = match row.get_ref(at + 1).ok()? {
            ValueRef::Null => None,
            ValueRef::Text(text) => Some(text),
            _ => return None,
        };
    }
    let hash = before.next(seq, fields);
    (row.get(0) == Ok(seq) && row.get(FIELDS + 1) == Ok(hash.0)).then_some(hash)
}

impl Ledger {
    /// Checks every record and index, in constant memory. A chain is still sound after its tail is
    /// cut, or after it is written anew, so pass a head that was kept elsewhere: it must be there.
    pub fn verify(&self, earlier_head: Option<Hash>) -> Result<Verdict, Error> {
        self.pool.with(|connection| {
            let mut verdict = Verdict::default();
            let mut unseen = earlier_head.filter(|head| *head != verdict.head);
            match verdict.follow(connection, |hash| _ = unseen.take_if(|head| *head == hash)) {
                Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseCorrupt) => {
                    verdict.break_at_next("cannot be read: the file is damaged");
                }
                outcome => outcome?,
            }
            if let Some(head) = unseen {
                verdict.break_with(format!(
                    "no record has the head {head}: the tail was cut or rewritten"
                ));
            }
            // An index that has lost a record would hide it from every list.
            if verdict.broken.is_none() {
                let report: String =
                    connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
                if report != "ok" {
                    verdict.break_with(format!("the file is damaged: {}", escaped(&report)));
                }
            }
            Ok(verdict)
        })
    }
}

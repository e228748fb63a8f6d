//! Records, and the hashes that chain each record to the one before it.

use std::fmt;
use std::str::FromStr;

use sha2::{Digest, Sha256};
use toolvet::Refusal;

/// The columns of a record, in the order in which they are hashed.
pub(super) const COLUMNS: &str =
    "seq, time, action, status, caller, tool, request_id, code, reason, digest, hash";

/// The text columns of a record, from `time` to `digest`.
pub(super) type Fields<T> = [Option<T>; 9];

/// One row of a ledger. It holds an action as it stood at one time.
pub(super) struct Record {
    pub(super) link: Link,
    pub(super) fields: Fields<String>,
}

/// A record's place in the chain. The default comes before the first record.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Link {
    pub(super) seq: i64,
    pub(super) hash: Hash,
}

impl Link {
    /// The link of a record that has these fields and follows this one.
    pub(super) fn next(self, fields: &Fields<impl AsRef<str>>) -> Self {
        let seq = self.seq.saturating_add(1);
        let mut hasher = Sha256::new().chain_update(self.hash.0).chain_update(seq.to_be_bytes());
        for field in fields {
            let field = field.as_ref().map(AsRef::as_ref);
            hasher.update(field.map_or(-1, |text| text.len() as i64).to_be_bytes());
            hasher.update(field.unwrap_or_default());
        }
        Self { seq, hash: Hash(hasher.finalize().into()) }
    }
}

/// The hash of a record, which also covers all earlier records. An empty ledger's hash is all zeros.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Hash(pub(super) [u8; 32]);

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

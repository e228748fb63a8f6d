//! Where the events of calls go.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use super::protocol::Event;
use crate::{Failure, in_ascii, shown};

pub(super) enum Reporter {
    Silent,
    /// Standard error gets what would have been refused or repaired.
    Observations,
    Log {
        file: File,
        path: PathBuf,
        has_failed: bool,
    },
}

impl Reporter {
    pub(super) fn new(log: Option<&Path>, observes: bool) -> Result<Self, Failure> {
        let Some(path) = log else {
            return Ok(if observes { Self::Observations } else { Self::Silent });
        };
        let file = File::options().append(true).create(true).open(path);
        let file = file.map_err(|error| Failure::about(path, error))?;
        Ok(Self::Log { file, path: path.into(), has_failed: false })
    }

    /// Records the event, and returns any note for standard error. A full disk stops no call.
    pub(super) fn report(&mut self, event: &Event) -> Option<String> {
        match self {
            Self::Silent => None,
            Self::Observations => event.observation(),
            Self::Log { file, path, has_failed } => {
                // One write for each line, so that several proxies can append to one file.
                let line = in_ascii(&event.to_value().to_json()) + "\n";
                let error = file.write_all(line.as_bytes()).err();
                let had_failed = std::mem::replace(has_failed, error.is_some());
                let error = error.filter(|_| !had_failed)?;
                Some(format!("{}: events are being lost: {error}", shown(path)))
            }
        }
    }
}

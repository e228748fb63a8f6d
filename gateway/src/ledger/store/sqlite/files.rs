//! Noticing that a ledger's files were deleted or replaced. Writes to a file that has lost its name
//! still succeed, but no reader will find them.

use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// What tells a file apart from another that later has the same name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct FileId {
    #[cfg(unix)]
    inode: (u64, u64),
    /// A new file may reuse the inode number of a deleted one.
    created: Option<SystemTime>,
}

impl FileId {
    /// The id of the file at `path`, or `None` if there is no file.
    pub(super) fn at(path: &Path) -> io::Result<Option<Self>> {
        Ok(metadata(path)?.as_ref().map(Self::of))
    }

    pub(super) fn of(file: &Metadata) -> Self {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        Self {
            #[cfg(unix)]
            inode: (file.dev(), file.ino()),
            created: file.created().ok(),
        }
    }
}

pub(super) fn metadata(path: &Path) -> io::Result<Option<Metadata>> {
    match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// The path of the file that SQLite keeps beside a database, with the suffix `-wal` or `-shm`.
pub(super) fn side_file(database: &Path, suffix: &str) -> io::Result<PathBuf> {
    let mut path = fs::canonicalize(database)?.into_os_string();
    path.push(suffix);
    Ok(path.into())
}

/// The three files that a writer has open.
pub(super) struct OpenFiles {
    database: OpenFile,
    log: OpenFile,
    /// The `-shm` file, which holds the log's index and the writers' locks.
    index: OpenFile,
}

impl OpenFiles {
    /// Notes which files have the ledger's names now.
    pub(super) fn new(database: &Path) -> io::Result<Self> {
        Ok(Self {
            database: OpenFile::new(database.into())?,
            log: OpenFile::new(side_file(database, "-wal")?)?,
            index: OpenFile::new(side_file(database, "-shm")?)?,
        })
    }

    /// The database's length in bytes, or `None` unless all three files still have their names.
    pub(super) fn length_if_in_place(&self) -> io::Result<Option<u64>> {
        if self.log.if_in_place()?.is_none() || self.index.if_in_place()?.is_none() {
            return Ok(None);
        }
        Ok(self.database.if_in_place()?.map(|database| database.len()))
    }

    /// Whether the log can be folded into the database although some file has lost its name. That
    /// would do harm if another writer has started on a new file with one of the names.
    pub(super) fn can_save_log(&self) -> io::Result<bool> {
        let is_unused = |file: &OpenFile| -> io::Result<bool> {
            Ok(metadata(&file.path)?.is_none_or(|other| other.len() == 0))
        };
        let is_ours = |file: &OpenFile| file.if_in_place().map(|file| file.is_some());
        Ok((is_ours(&self.database)? || is_unused(&self.database)?)
            && (is_ours(&self.log)? && is_ours(&self.index)? || is_unused(&self.log)?))
    }
}

struct OpenFile {
    path: PathBuf,
    id: FileId,
}

impl OpenFile {
    fn new(path: PathBuf) -> io::Result<Self> {
        Ok(Self { id: FileId::of(&fs::metadata(&path)?), path })
    }

    fn if_in_place(&self) -> io::Result<Option<Metadata>> {
        Ok(metadata(&self.path)?.filter(|file| FileId::of(file) == self.id))
    }
}

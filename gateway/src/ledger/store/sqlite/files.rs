//! Noticing that a ledger's files were deleted or replaced. Writes to a file that has lost its name
//! still succeed, but no reader will find them.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

/// What tells a file apart from another that later has the same name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct FileId {
    device: u64,
    inode: u64,
    /// A new file may reuse the inode number of a deleted one.
    created: Option<Duration>,
}

impl FileId {
    /// The id of the file at `path`, or `None` if there is no file.
    pub(super) fn at(path: &Path) -> io::Result<Option<Self>> {
        Ok(id_and_length(path)?.map(|(id, _)| id))
    }
}

fn id_and_length(path: &Path) -> io::Result<Option<(FileId, u64)>> {
    // `fs::metadata` also asks for the time of the last change. Linux then keeps that time exactly,
    // which makes the next flush of the file take about 50% longer.
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{AtFlags, CWD, StatxFlags, makedev, statx};
        let wanted = StatxFlags::INO | StatxFlags::BTIME | StatxFlags::SIZE;
        if let Ok(file) = statx(CWD, path, AtFlags::empty(), wanted) {
            let created = Duration::new(file.stx_btime.tv_sec as u64, file.stx_btime.tv_nsec);
            let id = FileId {
                device: makedev(file.stx_dev_major, file.stx_dev_minor),
                inode: file.stx_ino,
                created: (file.stx_mask & StatxFlags::BTIME.bits() != 0).then_some(created),
            };
            return Ok(Some((id, file.stx_size)));
        }
    }
    let file = match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        outcome => outcome?,
    };
    #[cfg(unix)]
    let (device, inode) = {
        use std::os::unix::fs::MetadataExt;
        (file.dev(), file.ino())
    };
    // Windows does not let an open file be deleted or replaced.
    #[cfg(not(unix))]
    let (device, inode) = (0, 0);
    let created = file.created().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    Ok(Some((FileId { device, inode, created }, file.len())))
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
        if self.log.length_if_in_place()?.is_none() || self.index.length_if_in_place()?.is_none() {
            return Ok(None);
        }
        self.database.length_if_in_place()
    }

    /// Whether the log can be folded into the database although some file has lost its name. That
    /// would do harm if another writer has started on a new file with one of the names.
    pub(super) fn can_save_log(&self) -> io::Result<bool> {
        let is_unused = |file: &OpenFile| -> io::Result<bool> {
            Ok(id_and_length(&file.path)?.is_none_or(|(_, length)| length == 0))
        };
        let is_ours = |file: &OpenFile| file.length_if_in_place().map(|file| file.is_some());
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
        Ok(Self { id: FileId::at(&path)?.ok_or(ErrorKind::NotFound)?, path })
    }

    /// The file's length, or `None` if the file has lost its name.
    fn length_if_in_place(&self) -> io::Result<Option<u64>> {
        Ok(id_and_length(&self.path)?.filter(|(id, _)| *id == self.id).map(|(_, length)| length))
    }
}

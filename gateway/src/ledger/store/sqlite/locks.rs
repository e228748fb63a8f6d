//! Makes SQLite's locks on a ledger survive other code that opens the same file.
//!
//! SQLite takes POSIX locks, which belong to the process. When any code in the process closes any
//! descriptor of the file, as a file copy or Python's `sqlite3` does, the process loses them all.
//! The next reader then believes that it is alone, and deletes the log that the ledger is writing.
//!
//! Open file description (OFD) locks belong to one `open` call instead, and they conflict with POSIX
//! locks even within a process. This module replaces three of SQLite's system calls, so that it
//! takes OFD locks on the files that a ledger opens. The host's own databases are not affected.

#![allow(unsafe_code, reason = "SQLite's system calls can only be replaced through its C API")]

use std::ffi::{CStr, OsStr, c_char, c_int, c_void};
use std::mem::transmute;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::{Mutex, OnceLock};

#[cfg(target_vendor = "apple")]
use libc::flock;
#[cfg(not(target_vendor = "apple"))]
use libc::flock64 as flock;
use rusqlite::ffi::sqlite3_vfs_find;

use super::files::FileId;
use crate::ledger::fork::{ForkGuard, lock};

type SystemCall = unsafe extern "C" fn();
type Open = unsafe extern "C" fn(*const c_char, c_int, c_int) -> c_int;
type Close = unsafe extern "C" fn(c_int) -> c_int;
type Fcntl = unsafe extern "C" fn(c_int, c_int, ...) -> c_int;

/// The calls that SQLite would have made.
static ORIGINAL: OnceLock<(Open, Close, Fcntl)> = OnceLock::new();
/// The open descriptors that take OFD locks.
static DESCRIPTORS: Mutex<Vec<Descriptor>> = Mutex::new(Vec::new());

struct Descriptor {
    number: c_int,
    file: Option<FileId>,
    access_mode: c_int,
}

/// Replaces the system calls, unless that has been done already.
pub(super) fn install() {
    // SAFETY: The bundled SQLite's `unix` VFS is static, and has these three calls with these types.
    // The replacements pass other files' calls on unchanged, so it does not matter whether a
    // connection that is already open sees the old calls or the new ones.
    ORIGINAL.get_or_init(|| unsafe {
        let vfs = sqlite3_vfs_find(c"unix".as_ptr());
        let replace = |name: &CStr, replacement: *const ()| {
            let (get, set) = (*vfs).xGetSystemCall.zip((*vfs).xSetSystemCall)?;
            let original = get(vfs, name.as_ptr());
            set(vfs, name.as_ptr(), Some(transmute::<*const (), SystemCall>(replacement)));
            original
        };
        let missing = "the unix VFS has replaceable system calls";
        (
            transmute::<SystemCall, Open>(replace(c"open", open as _).expect(missing)),
            transmute::<SystemCall, Close>(replace(c"close", close as _).expect(missing)),
            transmute::<SystemCall, Fcntl>(replace(c"fcntl", fcntl as _).expect(missing)),
        )
    });
}

/// SQLite may lock a file through one connection's descriptor and unlock it through another's. So
/// all descriptors of one file are duplicates of the first, which makes them share its locks.
unsafe extern "C" fn open(path: *const c_char, flags: c_int, permissions: c_int) -> c_int {
    let (open, _, fcntl) = ORIGINAL.wait();
    // SAFETY: SQLite passes a C string.
    let name = Path::new(OsStr::from_bytes(unsafe { CStr::from_ptr(path) }.to_bytes()));
    let file_id = || FileId::at(name).ok().flatten();
    let mut descriptors = lock(&DESCRIPTORS);
    let (file, access_mode) = (file_id(), flags & libc::O_ACCMODE);
    let shared = descriptors
        .iter()
        .find(|other| file.is_some() && (other.file, other.access_mode) == (file, access_mode));
    // SAFETY: A listed descriptor is open, and the other arguments are SQLite's own.
    let number = unsafe {
        match shared {
            // SQLite refuses the three standard descriptors.
            Some(shared) => fcntl(shared.number, libc::F_DUPFD_CLOEXEC, 3),
            None => open(path, flags, permissions),
        }
    };
    // A ledger holds a fork guard whenever it calls SQLite, and the host's own code never does.
    if number >= 0 && (shared.is_some() || ForkGuard::is_held()) {
        descriptors.push(Descriptor { number, file: file.or_else(file_id), access_mode });
    }
    number
}

unsafe extern "C" fn close(number: c_int) -> c_int {
    lock(&DESCRIPTORS).retain(|descriptor| descriptor.number != number);
    // SAFETY: The argument is SQLite's own.
    unsafe { ORIGINAL.wait().1(number) }
}

/// Stable Rust cannot define a variadic function, so this reads the one variadic argument from where
/// the caller puts it. That is the next register, except on Apple silicon, where it is the stack.
unsafe extern "C" fn fcntl(
    number: c_int,
    command: c_int,
    #[cfg(all(target_vendor = "apple", target_arch = "aarch64"))] _x2_and_x3: Registers,
    #[cfg(all(target_vendor = "apple", target_arch = "aarch64"))] _x4_and_x5: Registers,
    #[cfg(all(target_vendor = "apple", target_arch = "aarch64"))] _x6_and_x7: Registers,
    argument: *mut c_void,
) -> c_int {
    let ofd_command = match command {
        libc::F_GETLK => Some(libc::F_OFD_GETLK),
        libc::F_SETLK => Some(libc::F_OFD_SETLK),
        libc::F_SETLKW => Some(libc::F_OFD_SETLKW),
        _ => None,
    }
    .filter(|_| lock(&DESCRIPTORS).iter().any(|descriptor| descriptor.number == number));
    // SAFETY: A lock command's argument points to SQLite's own writable `flock`.
    unsafe {
        if ofd_command.is_some() {
            // OFD commands require a zero here, and SQLite leaves the field uninitialised.
            (*argument.cast::<flock>()).l_pid = 0;
        }
        ORIGINAL.wait().2(number, ofd_command.unwrap_or(command), argument)
    }
}

/// An argument that fills two registers.
#[cfg(all(target_vendor = "apple", target_arch = "aarch64"))]
#[repr(C)]
struct Registers(std::mem::MaybeUninit<[usize; 2]>);

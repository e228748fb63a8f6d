//! Races the loop in `check.c`, whose compiled library is the argument, against the peers in Rust.
//! A peer is inlined into its loop, so only toolvet pays for crossing into a shared library.

#![allow(unsafe_code, reason = "it calls C")]

use std::error::Error;
use std::rc::Rc;

use toolvet_benches::race::Contest;
use toolvet_benches::workload::{Call, Workload, text_peers};

/// `struct call`: the name and the arguments, each a pointer and a length.
#[repr(C)]
struct CCall(*const u8, usize, *const u8, usize);

impl CCall {
    fn of(Call { name, arguments, .. }: &Call) -> Self {
        Self(name.as_ptr(), name.len(), arguments.as_ptr(), arguments.len())
    }
}

type Load = unsafe extern "C" fn(*const u8, usize) -> bool;
type CountAccepted = unsafe extern "C" fn(*const CCall, usize) -> usize;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("name the library that check.c was compiled to")?;
    // SAFETY: the library is check.c, which has these signatures, and it is never unloaded.
    let (load, count_accepted) = unsafe {
        let library = Box::leak(Box::new(libloading::Library::new(path)?));
        (*library.get::<Load>(b"load")?, *library.get::<CountAccepted>(b"count_accepted")?)
    };
    for workload in Workload::all() {
        // SAFETY: the pointer and the length are those of one slice.
        assert!(unsafe { load(workload.catalog.as_ptr(), workload.catalog.len()) });
        let calls: Rc<[Call]> = workload.calls.clone().into();
        let valid = calls.iter().filter(|call| call.valid).count();
        for peer in text_peers(&workload.tools(), &calls) {
            let c_calls: Vec<_> = calls.iter().map(CCall::of).collect();
            let ours = Box::new(move || {
                // SAFETY: as above, and `calls` outlives the race.
                assert_eq!(unsafe { count_accepted(c_calls.as_ptr(), c_calls.len()) }, valid);
            });
            let (input, operations) = (workload.name.clone(), calls.len());
            Contest { job: "Check text, C", input, operations, ours, peer: Some(peer) }.race();
        }
    }
    Ok(())
}

//! The handles that JavaScript holds, each an external value.
//!
//! napi-rs frees an external in a finalizer. Node runs those only when the event loop turns, so a
//! loop of loads would free nothing. Each handle has a weak reference instead, and the first new
//! handle after a garbage collection frees those whose references have died.

use std::cell::{Cell, RefCell};
use std::ptr::{null_mut, without_provenance_mut};
use std::rc::Rc;

use foldhash::HashMap;
use napi::bindgen_prelude::Object;
use napi::sys::{self, napi_env, napi_ref, napi_value};
use napi::{Env, JsValue, Unknown, check_status};

use super::{Arguments, or_fail};
use crate::State;
use crate::answer::{Answer, Held, Outcome};

#[derive(Default)]
pub(super) struct Handles {
    /// By the address that each one's external holds.
    entries: RefCell<HashMap<usize, Entry>>,
    /// An object that nothing keeps alive: once it has gone, there has been a collection.
    canary: Cell<Option<Weak>>,
}

struct Entry {
    held: Held,
    external: Weak,
    /// The size that the garbage collector has been told of.
    bytes: i64,
}

/// Frees what JavaScript no longer holds, and counts the rest.
pub(super) fn sweep(args: &Arguments<'_>, _: &mut State) -> Outcome {
    Ok(Answer::Number(or_fail(args.instance.handles.sweep(&args.env))? as i32))
}

impl Held {
    fn address(&self) -> usize {
        match self {
            Self::Registry(registry) => Rc::as_ptr(registry).addr(),
            Self::Stream(stream) => Rc::as_ptr(stream).addr(),
        }
    }
}

impl Handles {
    /// Keeps `held`, and returns the external that stands for it in JavaScript.
    pub(super) fn add(&self, env: &Env, held: Held, bytes: usize) -> napi::Result<napi_value> {
        // This may start a collection. It comes first, because looking at the canary keeps it alive
        // for the rest of the call.
        env.adjust_external_memory(bytes as i64)?;
        let canary = match self.canary.take().filter(Weak::is_alive) {
            Some(canary) => canary,
            None => {
                self.sweep(env)?;
                Weak::new(env, Object::new(env)?.raw())?
            }
        };
        self.canary.set(Some(canary));

        let (address, mut value) = (without_provenance_mut(held.address()), null_mut());
        // SAFETY: `env` is live. The address serves only as a key of `entries`.
        check_status!(unsafe {
            sys::napi_create_external(env.raw(), address, None, null_mut(), &mut value)
        })?;
        let entry = Entry { held, external: Weak::new(env, value)?, bytes: bytes as i64 };
        self.entries.borrow_mut().insert(address.addr(), entry);
        Ok(value)
    }

    /// What an external stands for. Another addon's external holds an address that is
    /// not here, and is never followed.
    #[inline(always)]
    pub(super) fn find(&self, external: Unknown<'_>) -> Option<Held> {
        let mut address = null_mut();
        // SAFETY: the value is live. If it is no external, the address stays null.
        unsafe { sys::napi_get_value_external(external.value().env, external.raw(), &mut address) };
        self.entries.borrow().get(&address.addr()).map(|entry| entry.held.clone())
    }

    pub(super) fn clear(&self) {
        self.entries.take();
        self.canary.take();
    }

    fn sweep(&self, env: &Env) -> napi::Result<usize> {
        let mut entries = self.entries.borrow_mut();
        let dead = entries.extract_if(|_, entry| !entry.external.is_alive());
        env.adjust_external_memory(-dead.map(|(_, entry)| entry.bytes).sum::<i64>())?;
        Ok(entries.len())
    }
}

/// A reference that does not keep its value alive.
struct Weak(napi_env, napi_ref);

impl Weak {
    fn new(env: &Env, value: napi_value) -> napi::Result<Self> {
        let mut reference = null_mut();
        // SAFETY: both are live.
        check_status!(unsafe { sys::napi_create_reference(env.raw(), value, 0, &mut reference) })?;
        Ok(Self(env.raw(), reference))
    }

    fn is_alive(&self) -> bool {
        let mut value = null_mut();
        // SAFETY: the reference is this environment's, and has not been deleted.
        let status = unsafe { sys::napi_get_reference_value(self.0, self.1, &mut value) };
        status != sys::Status::napi_ok || !value.is_null()
    }
}

impl Drop for Weak {
    fn drop(&mut self) {
        // SAFETY: as above. The last ones are dropped before the environment ends.
        unsafe { sys::napi_delete_reference(self.0, self.1) };
    }
}

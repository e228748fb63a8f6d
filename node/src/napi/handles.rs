//! The registries that JavaScript holds.
//!
//! Node runs finalizers only when the event loop turns, so a loop of loads would free nothing.
//! Each registry has a weak reference instead, and the first load after a collection sweeps.

use std::cell::{Cell, RefCell};
use std::ffi::c_void;
use std::ptr::null_mut;
use std::rc::Rc;

use foldhash::HashMap;
use napi_sys::{self as sys, napi_env, napi_ref, napi_value};
use toolvet::Registry;

use super::output;
use crate::answer::Failure;

#[derive(Default)]
pub(super) struct Handles {
    /// By the address that each one's external holds.
    held: RefCell<HashMap<usize, Held>>,
    /// An object that nothing holds: once it has gone, there has been a collection.
    canary: Cell<Option<Weak>>,
}

struct Held {
    registry: Rc<Registry>,
    external: Weak,
    /// What the collector has been told that the registry weighs.
    bytes: i64,
}

impl Handles {
    /// The value that stands for `registry` in JavaScript.
    pub(super) fn adopt(
        &self,
        env: napi_env,
        registry: Registry,
        bytes: usize,
    ) -> Result<napi_value, Failure> {
        // This may start a collection, which the canary would survive if it had been looked at.
        weigh(env, bytes as i64);
        let canary = match self.canary.take().filter(|canary| !canary.delete_if_dead(env)) {
            Some(canary) => canary,
            None => {
                self.sweep(env);
                // SAFETY: `env` is live.
                Weak::new(env, output(|out| unsafe { sys::napi_create_object(env, out) })?)?
            }
        };
        self.canary.set(Some(canary));
        let (registry, bytes) = (Rc::new(registry), bytes as i64);
        let address: *mut c_void = Rc::as_ptr(&registry).cast_mut().cast();
        // SAFETY: `env` is live. The address serves only as a key of `held`.
        let value = output(|out| unsafe {
            sys::napi_create_external(env, address, None, null_mut(), out)
        })?;
        let external = Weak::new(env, value)?;
        self.held.borrow_mut().insert(address.addr(), Held { registry, external, bytes });
        Ok(value)
    }

    /// The registry that an external stands for. Another addon's external holds an address that is
    /// not here, and is never followed.
    #[inline(always)]
    pub(super) fn find(&self, address: *mut c_void) -> Option<Rc<Registry>> {
        self.held.borrow().get(&address.addr()).map(|held| held.registry.clone())
    }

    /// Frees the registries whose values have been collected, and counts the rest.
    pub(super) fn sweep(&self, env: napi_env) -> usize {
        let mut held = self.held.borrow_mut();
        let dead = held.extract_if(|_, held| held.external.delete_if_dead(env));
        weigh(env, -dead.map(|(_, held)| held.bytes).sum::<i64>());
        held.len()
    }

    /// Frees everything, as the thread ends.
    pub(super) fn release_all(self, env: napi_env) {
        let externals = self.held.into_inner().into_values().map(|held| held.external);
        externals.chain(self.canary.into_inner()).for_each(|weak| weak.delete(env));
    }
}

fn weigh(env: napi_env, change: i64) {
    // SAFETY: `env` is live, and there is room for the total.
    unsafe { sys::napi_adjust_external_memory(env, change, &mut 0) };
}

/// A reference that does not keep its value alive. Whoever deletes one drops it at once.
struct Weak(napi_ref);

impl Weak {
    fn new(env: napi_env, value: napi_value) -> Result<Self, Failure> {
        // SAFETY: both are live.
        output(|out| unsafe { sys::napi_create_reference(env, value, 0, out) }).map(Self)
    }

    fn delete_if_dead(&self, env: napi_env) -> bool {
        // SAFETY: the reference is `env`'s, and has not been deleted.
        let value = output(|out| unsafe { sys::napi_get_reference_value(env, self.0, out) });
        let is_dead = value.is_ok_and(|value| value.is_null());
        if is_dead {
            self.delete(env);
        }
        is_dead
    }

    fn delete(&self, env: napi_env) {
        // SAFETY: as above.
        unsafe { sys::napi_delete_reference(env, self.0) };
    }
}

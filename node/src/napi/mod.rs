//! The boundary: all that touches Node-API. It is on napi-rs's raw layer, since the derive macros
//! replace lone surrogates, allocate for each string, and free nothing until the event loop turns.
#![allow(unsafe_code, reason = "calls into Node-API")]

mod arguments;
mod handles;
mod shared;
mod strings;

use std::cell::RefCell;
use std::ffi::{CString, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::{null, null_mut};
use std::sync::Once;

pub(crate) use arguments::Arguments;
use napi_sys::{self as sys, napi_callback_info, napi_env, napi_status, napi_value};
pub(crate) use shared::mount;
pub(crate) use strings::Buffer;

use crate::answer::{Answer, Failure, Outcome};

/// What one thread's copy of the module keeps between calls.
#[derive(Default)]
struct Instance {
    handles: handles::Handles,
    shared: shared::Shared,
    scratch: RefCell<Scratch>,
    /// The last string that a tape has fetched.
    fetched: RefCell<Buffer>,
}

/// Memory that one call after another works in.
#[derive(Default)]
pub(crate) struct Scratch {
    pub(crate) name: Buffer,
    pub(crate) text: Buffer,
    pub(crate) keys: crate::outline::Keys,
}

/// A function's name in JavaScript, and its entry.
pub(crate) type Export =
    (&'static str, unsafe extern "C" fn(napi_env, napi_callback_info) -> napi_value);

macro_rules! export {
    ($module:ident::$name:ident) => {{
        #[allow(unsafe_code, reason = "an entry that Node calls")]
        unsafe extern "C" fn entry(
            env: napi_sys::napi_env,
            info: napi_sys::napi_callback_info,
        ) -> napi_sys::napi_value {
            // SAFETY: only Node calls this, as a function that `register` has made.
            unsafe { $crate::napi::enter(env, info, $module::$name) }
        }
        (stringify!($name), entry)
    }};
}
pub(crate) use export;

/// Runs `function` for a call from JavaScript. A panic becomes an exception.
///
/// # Safety
///
/// `env` and `info` are those of the call in progress, to a function that `register` has made.
#[inline(always)]
pub(crate) unsafe fn enter(
    env: napi_env,
    info: napi_callback_info,
    function: impl FnOnce(&Arguments<'_>, &mut Scratch) -> Outcome,
) -> napi_value {
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        // SAFETY: the caller's promise.
        let arguments = unsafe { Arguments::of(env, info) }?;
        let scratch = &mut *arguments.instance.scratch.borrow_mut();
        let outcome = function(&arguments, scratch);
        scratch.name.shrink();
        scratch.text.shrink();
        arguments.instance.fetched.borrow_mut().shrink();
        arguments.reply(outcome)
    }));
    let (throw, message): (unsafe fn(_, _, _) -> _, _) = match outcome {
        Ok(Ok(value)) => return value,
        Ok(Err(Failure::Type(message))) => (sys::napi_throw_type_error, message),
        Ok(Err(_)) => (sys::napi_throw_error, c"toolvet: a call to Node-API failed"),
        Err(_) => (sys::napi_throw_error, c"toolvet: an internal error; nothing was accepted"),
    };
    // SAFETY: `env` is live, and the message ends in NUL.
    unsafe { throw(env, null(), message.as_ptr()) };
    null_mut()
}

#[inline(always)]
fn succeeds(status: napi_status) -> Result<(), Failure> {
    if status == sys::Status::napi_ok { Ok(()) } else { Err(Failure::Node) }
}

/// The result of a Node-API function that writes it through its last parameter.
#[inline(always)]
fn output<T>(call: impl FnOnce(*mut *mut T) -> napi_status) -> Result<*mut T, Failure> {
    let mut result = null_mut();
    succeeds(call(&raw mut result)).map(|()| result)
}

impl Arguments<'_> {
    #[inline(always)]
    fn reply(&self, outcome: Outcome) -> Result<napi_value, Failure> {
        match outcome {
            Ok(Answer::Number(n)) => {
                // SAFETY: `env` is live.
                output(|out| unsafe { sys::napi_create_int32(self.env, n, out) })
            }
            Ok(Answer::Text(text)) => self.new_string(&text),
            Ok(Answer::Registry(registry, bytes)) => {
                self.instance.handles.adopt(self.env, registry, bytes)
            }
            Err(Failure::Refused(refusal)) => self.new_array(&crate::answer::parts(&refusal)),
            Err(failure) => Err(failure),
        }
    }

    fn new_string(&self, text: &str) -> Result<napi_value, Failure> {
        // V8 is slow to read UTF-8.
        let units = (!text.is_ascii()).then(|| {
            let mut units = vec![0; text.len()];
            let count = encoding_rs::mem::convert_str_to_utf16(text, &mut units);
            units.truncate(count);
            units
        });
        // SAFETY: `env` is live, and each pointer and length are those of one slice.
        output(|out| unsafe {
            match units {
                None => sys::napi_create_string_latin1(
                    self.env,
                    text.as_ptr().cast(),
                    text.len() as _,
                    out,
                ),
                Some(units) => {
                    sys::napi_create_string_utf16(self.env, units.as_ptr(), units.len() as _, out)
                }
            }
        })
    }

    fn new_array(&self, texts: &[String]) -> Result<napi_value, Failure> {
        // SAFETY: `env` is live.
        let array = output(|out| unsafe {
            sys::napi_create_array_with_length(self.env, texts.len(), out)
        })?;
        for (index, text) in (0..).zip(texts) {
            // SAFETY: both values were made during this call.
            succeeds(unsafe {
                sys::napi_set_element(self.env, array, index, self.new_string(text)?)
            })?;
        }
        Ok(array)
    }
}

/// Node calls this in each thread that loads the addon.
#[unsafe(no_mangle)]
unsafe extern "C" fn napi_register_module_v1(env: napi_env, exports: napi_value) -> napi_value {
    static SYMBOLS: Once = Once::new();
    let registered = catch_unwind(|| {
        // SAFETY: the library is the process itself, and is never closed.
        SYMBOLS.call_once(|| std::mem::forget(unsafe { sys::setup() }));
        // SAFETY: Node has passed both.
        unsafe { register(env, exports) }.is_ok()
    });
    if registered.unwrap_or(false) { exports } else { null_mut() }
}

unsafe fn register(env: napi_env, exports: napi_value) -> Result<(), Failure> {
    unsafe extern "C" fn release(env: napi_env, instance: *mut c_void, _: *mut c_void) {
        // SAFETY: this is the box made below. Node finalizes it once, after the last call.
        let instance = unsafe { Box::from_raw(instance.cast::<Instance>()) };
        instance.shared.release_all(env);
        instance.handles.release_all(env);
    }
    let instance = Box::into_raw(Box::<Instance>::default()).cast();
    // SAFETY: `env` is live, and owns the instance from here on.
    succeeds(unsafe { sys::napi_set_instance_data(env, instance, Some(release), null_mut()) })?;
    for &(name, entry) in crate::EXPORTS {
        let name = CString::new(name).expect("an identifier has no NUL");
        // SAFETY: `env` and `exports` are live, the name ends in NUL, and the instance outlives the function.
        unsafe {
            let function = output(|out| {
                sys::napi_create_function(env, null(), 0, Some(entry), instance, out)
            })?;
            succeeds(sys::napi_set_named_property(env, exports, name.as_ptr(), function))?;
        }
    }
    Ok(())
}

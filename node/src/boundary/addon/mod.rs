//! The boundary of the addon: Node-API.

mod arguments;
mod arrays;
mod handles;
mod strings;
mod wtf8;

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::{null, null_mut};
use std::rc::Rc;

pub(crate) use arguments::Arguments;
pub(crate) use arrays::{Recorded, Tokens};
use napi::bindgen_prelude::{JsObjectValue, Object};
use napi::sys::{self, napi_callback_info, napi_env, napi_value};
use napi::{Env, JsValue, Unknown, check_status};
use napi_derive::napi;
pub(crate) use strings::Buffer;
use toolvet_host::Error;

use crate::State;
use crate::answer::{Answer, Failure, Outcome, parts};

/// Node calls this in each thread that loads the addon.
#[napi(module_exports)]
pub fn register(exports: Object, env: Env) -> napi::Result<()> {
    let mut exports = Exports::new(env, exports)?;
    macro_rules! export {
        ($($way:ident $name:literal => $function:path,)*) => { $(exports.$way($name, $function)?;)* };
    }
    functions!(export);
    // The benchmark times an empty call into the addon with this one.
    exports.raw("sweep", handles::sweep)?;
    exports.plain("shareRecording", arrays::share_recording)?;
    exports.plain("shareTokens", arrays::share_tokens)
}

/// What one loaded copy of the addon keeps. Each worker thread has its own.
#[derive(Default)]
struct Instance {
    handles: handles::Handles,
    state: RefCell<State>,
}

/// A function that JavaScript can call.
trait Function: Fn(&Arguments<'_>, &mut State) -> Outcome + Copy + 'static {}
impl<F: Fn(&Arguments<'_>, &mut State) -> Outcome + Copy + 'static> Function for F {}

/// The module's exports, while they are being added.
struct Exports<'env> {
    env: Env,
    object: Object<'env>,
    instance: Rc<Instance>,
}

impl<'env> Exports<'env> {
    fn new(env: Env, object: Object<'env>) -> napi::Result<Self> {
        let instance = Rc::<Instance>::default();
        env.set_instance_data(instance.clone(), (), |_| ())?;
        // Node deletes the references that are left when a thread ends, so ours must go first.
        env.add_env_cleanup_hook(instance.clone(), |instance| {
            instance.handles.clear();
            instance.state.take();
        })?;
        Ok(Self { env, object, instance })
    }

    fn plain(&mut self, name: &str, function: impl Function) -> napi::Result<()> {
        let instance = self.instance.clone();
        let function = self.env.create_function_from_closure::<(), _, _>(name, move |call| {
            let values = call.arguments()?;
            Ok(run(&Arguments { env: *call.env, instance: &instance, values: &values }, function))
        })?;
        self.object.set_named_property(name, function)
    }

    /// Like [`plain`](Self::plain), for the shortest functions, of up to five arguments. Calling
    /// through napi-rs costs about 900 more instructions, which is a quarter of a typical `check`.
    fn raw<F: Function>(&mut self, name: &str, function: F) -> napi::Result<()> {
        const { assert!(size_of::<F>() == 0, "the function must capture nothing") };
        let (env, mut value, _) = (self.env.raw(), null_mut(), function);
        let instance = Rc::as_ptr(&self.instance).cast_mut().cast();
        // SAFETY: `env` is live, and keeps the instance until after the last call.
        check_status!(unsafe {
            sys::napi_create_function(env, null(), 0, Some(raw_entry::<F>), instance, &mut value)
        })?;
        self.object.set_named_property(name, value)
    }
}

unsafe extern "C" fn raw_entry<F: Function>(env: napi_env, info: napi_callback_info) -> napi_value {
    let mut values = [null_mut(); 5];
    let (mut count, mut instance) = (values.len(), null_mut());
    // SAFETY: Node is calling a function of `raw`, whose data is the instance. There is room for
    // `count` values. `F` has no size, and `raw` was given one, so a copy can be made of nothing.
    let (values, instance, function) = unsafe {
        let start = values.as_mut_ptr();
        let status = sys::napi_get_cb_info(env, info, &mut count, start, null_mut(), &mut instance);
        if status != sys::Status::napi_ok {
            return null_mut();
        }
        let values = values.map(|value| Unknown::from_raw_unchecked(env, value));
        (values, &*instance.cast(), std::mem::zeroed::<F>())
    };
    let values = &values[..count.min(values.len())];
    run(&Arguments { env: Env::from_raw(env), instance, values }, function)
}

/// Runs `function`, and returns its answer or throws. A panic becomes an exception.
#[inline(always)]
fn run(args: &Arguments<'_>, function: impl Function) -> napi_value {
    let result = catch_unwind(AssertUnwindSafe(|| {
        let state = &mut *args.instance.state.borrow_mut();
        let outcome = function(args, state);
        state.shrink();
        to_javascript(args, outcome)
    }));
    let message = match result {
        Ok(Ok(value)) => return value,
        Ok(Err(_)) => "toolvet: a call to Node-API failed",
        Err(_) => "toolvet: an internal error; nothing was accepted",
    };
    // This fails only if an exception is already pending, or the thread is ending.
    _ = args.env.throw_error(message, None);
    null_mut()
}

#[inline(always)]
fn to_javascript(args: &Arguments<'_>, outcome: Outcome) -> napi::Result<napi_value> {
    let env = &args.env;
    match outcome {
        Ok(Answer::Number(number)) => Ok(env.create_int32(number)?.raw()),
        Ok(Answer::Text(text)) => strings::new_string(env, &text),
        Ok(Answer::Handle(held, bytes)) => args.instance.handles.add(env, held, bytes),
        Err(Failure::Error(Error::Misuse(message))) => {
            env.throw_type_error(message, None).map(|()| null_mut())
        }
        Err(Failure::Error(error)) => {
            let mut array = env.create_array(4)?;
            for (index, part) in (0..).zip(parts(&error)) {
                array.set(index, strings::new_string(env, &part)?)?;
            }
            Ok(array.raw())
        }
        Err(Failure::Boundary) => Err(napi::Error::from_status(napi::Status::GenericFailure)),
    }
}

/// Turns a failure of Node-API into a [`Failure`].
fn or_fail<T>(result: napi::Result<T>) -> Result<T, Failure> {
    result.map_err(|_| Failure::Boundary)
}

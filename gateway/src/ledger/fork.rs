//! Keeps ledgers working in both processes after a `fork`.
//!
//! A child inherits its parent's memory, but only the thread that forked. A lock that another thread
//! held is never released there, and an open connection still belongs to the parent.

use std::cell::Cell;
use std::marker::PhantomData;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

// These are atomics and not a lock, because a child cannot safely release a lock that has waiters.
static GUARDED_THREADS: AtomicUsize = AtomicUsize::new(0);
static IS_FORKING: AtomicBool = AtomicBool::new(false);
/// How many forks lie between the first process and this one. Unlike a process id, it never repeats
/// among a process's ancestors.
static GENERATION: AtomicU64 = AtomicU64::new(0);
static BEFORE_FORK: OnceLock<fn()> = OnceLock::new();

thread_local! {
    static GUARDS_ON_THREAD: Cell<usize> = const { Cell::new(0) };
}

/// While a guard exists, a `fork` on any other thread waits. Guards may be nested.
pub(super) struct ForkGuard(PhantomData<*const ()>);

impl ForkGuard {
    pub(super) fn new() -> Self {
        if !Self::is_held() {
            #[cfg(unix)]
            handlers::register();
            GUARDED_THREADS.fetch_add(1, SeqCst);
            while IS_FORKING.load(SeqCst) {
                GUARDED_THREADS.fetch_sub(1, SeqCst);
                wait_while(|| IS_FORKING.load(SeqCst));
                GUARDED_THREADS.fetch_add(1, SeqCst);
            }
        }
        GUARDS_ON_THREAD.set(GUARDS_ON_THREAD.get() + 1);
        Self(PhantomData)
    }

    /// Whether the current thread holds a guard.
    pub(super) fn is_held() -> bool {
        GUARDS_ON_THREAD.get() > 0
    }

    /// Sets the one function to call before each fork, once no other thread holds a guard.
    pub(super) fn before_fork(&self, prepare: fn()) {
        BEFORE_FORK.get_or_init(|| prepare);
    }
}

impl Drop for ForkGuard {
    fn drop(&mut self) {
        GUARDS_ON_THREAD.set(GUARDS_ON_THREAD.get() - 1);
        if !Self::is_held() {
            GUARDED_THREADS.fetch_sub(1, SeqCst);
        }
    }
}

fn wait_while(condition: impl Fn() -> bool) {
    while condition() {
        std::thread::sleep(Duration::from_micros(100));
    }
}

#[cfg(unix)]
mod handlers {
    use super::*;

    #[allow(unsafe_code, reason = "the standard library has no fork handlers")]
    pub(super) fn register() {
        static REGISTERED: std::sync::Once = std::sync::Once::new();
        REGISTERED.call_once(|| {
            // SAFETY: The handlers are safe functions that take no arguments.
            let status = unsafe { libc::pthread_atfork(Some(prepare), Some(parent), Some(child)) };
            assert_eq!(status, 0, "there is memory for a fork handler");
        });
    }

    extern "C" fn prepare() {
        wait_while(|| IS_FORKING.swap(true, SeqCst));
        wait_while(|| GUARDED_THREADS.load(SeqCst) > ForkGuard::is_held().into());
        BEFORE_FORK.get().inspect(|prepare| prepare());
    }

    extern "C" fn parent() {
        IS_FORKING.store(false, SeqCst);
    }

    extern "C" fn child() {
        GENERATION.fetch_add(1, SeqCst);
        GUARDED_THREADS.store(ForkGuard::is_held().into(), SeqCst);
        IS_FORKING.store(false, SeqCst);
    }
}

/// A value of which each process has its own. A child starts with the default, and never uses or
/// drops the value that it inherited.
pub(super) struct PerProcess<T: Default>(Mutex<(u64, Arc<T>)>);

impl<T: Default> Default for PerProcess<T> {
    fn default() -> Self {
        Self(Mutex::new((GENERATION.load(SeqCst), Arc::default())))
    }
}

impl<T: Default> PerProcess<T> {
    pub(super) fn get(&self) -> Arc<T> {
        let _guard = ForkGuard::new();
        let (generation, value) = &mut *lock(&self.0);
        if *generation != GENERATION.load(SeqCst) {
            *generation = GENERATION.load(SeqCst);
            std::mem::forget(std::mem::take(value));
        }
        value.clone()
    }
}

impl<T: Default> Drop for PerProcess<T> {
    fn drop(&mut self) {
        // This replaces an inherited value, so that only this process's own value is dropped.
        self.get();
    }
}

/// Locks a mutex even if its last holder panicked. No mutex here guards a half-finished change.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

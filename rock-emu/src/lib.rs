//! A HIP runtime that executes AMD GPU code on the CPU, and reports the bugs that hardware hides.
//!
//! This crate has no Rust API. `cargo xtask dist` links it into a `libamdhip64.so.6` with
//! upstream's symbol versions, and `rock run --emulate` preloads that into a program.
//!
//! `ffi` holds the C entry points, which only convert arguments for `calls`. Those act on a `Runtime`,
//! which orders work and runs it on the `Hardware`. It follows HIP 6.4, and wherever HIP leaves
//! a choice it takes the one that a careless program is least likely to survive.
//!
//! Locks are taken in the order code, services, memory, heap. The runtime's state is never locked together with
//! any of them, and no lock is held while a kernel or a callback runs.

mod calls;
mod capture;
mod clock;
mod code;
mod device;
mod error;
mod event;
mod ffi;
mod graph;
mod handle;
mod hardware;
mod injection;
mod launch;
mod memory;
mod queue;
mod runtime;
mod services;
mod settings;
#[cfg(test)]
mod tests;
mod work;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A panic has already been reported as an error, and must not fail every later call as well.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

//! The C entry points. Each converts its arguments, calls the core and returns a status.
//!
//! They have the signatures of HIP's headers, with the types of `argument` in place of raw
//! pointers. Every one is listed in `libamdhip64.map`, under the version that upstream gives it.

#![allow(non_snake_case)]

mod argument;
mod capture;
mod copy;
mod copy_request;
mod device;
mod fill;
mod graph;
mod launch;
mod memory;
mod module;
mod node;
mod occupancy;
mod opening;
mod per_thread;
mod pointer;
mod pool;
mod process;
mod properties;
mod rtc;
mod status;
mod stream;
mod unsupported;

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use crate::error::{Result, Status, ensure};
use crate::runtime::{Caller, Thread};

// Neither has a destructor, so both still work when a program calls HIP from `atexit`.
thread_local! {
    static THREAD: Cell<Option<Thread>> = const { Cell::new(None) };
    static LAST_STATUS: Cell<Status> = const { Cell::new(Status::hipSuccess) };
}

/// Runs `body`, and turns its failure or its panic into a status, printing any report.
fn conclude(body: impl FnOnce() -> Result) -> Status {
    match panic::catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => Status::hipSuccess,
        Ok(Err(error)) => {
            error.print();
            error.status
        }
        Err(_) => Status::hipErrorUnknown,
    }
}

/// Runs `body` as this thread, without touching its last error.
fn as_caller<T>(body: impl FnOnce(&mut Caller<'_>) -> Result<T>) -> Result<T> {
    let runtime = process::runtime();
    ensure(!runtime.devices.is_empty(), Status::hipErrorNoDevice)?;
    let mut caller = Caller { runtime, thread: THREAD.get().unwrap_or_else(Thread::new) };
    let outcome = body(&mut caller);
    THREAD.set(Some(caller.thread));
    outcome
}

/// The frame of an ordinary HIP call.
fn call(body: impl FnOnce(&mut Caller<'_>) -> Result) -> Status {
    let status = conclude(|| as_caller(body));
    LAST_STATUS.set(status);
    status
}

/// The frame of a call that returns a value, and `fallback` in place of any error.
fn value_or<T>(fallback: T, body: impl FnOnce(&mut Caller<'_>) -> Result<T>) -> T {
    let mut value = fallback;
    let _ = conclude(|| as_caller(body).map(|found| value = found));
    value
}

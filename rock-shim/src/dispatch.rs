//! Decides who answers a call: our checks, our kernel, or the program's rocBLAS.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::{fmt, ptr};

use rock_blas_sys::{LoadError, rocblas_pointer_mode, rocblas_status};
use rock_hip::Stream;
use rock_hip_sys::{hipError_t, hipMemcpyKind};
use rock_kernels::Scalar;

use crate::call::Call;
use crate::engine::{self, Element};
use crate::log;

const INTERNAL_ERROR: rocblas_status = rocblas_status::rocblas_status_internal_error;

/// Why a call ended without our kernel having been queued.
enum Stop {
    /// The checks gave the answer.
    Answered(rocblas_status),
    /// We cannot serve it, and C is untouched.
    Declined(String),
    /// Neither we nor rocBLAS can go on.
    Failed(String),
}

impl From<rocblas_status> for Stop {
    fn from(status: rocblas_status) -> Self {
        Self::Answered(status)
    }
}

impl Stop {
    fn declined(reason: impl fmt::Display) -> Self {
        Self::Declined(reason.to_string())
    }
}

thread_local! {
    /// Set while rocBLAS has one of our calls. It calls its own exports, which may be ours.
    static FORWARDING: Cell<bool> = const { Cell::new(false) };
}

/// Answers the entry point `name`. `forward` makes the same call to rocBLAS.
///
/// # Safety
///
/// `call` is valid for rocBLAS.
pub(crate) unsafe fn gemm<T: Element>(
    name: &str,
    call: &Call<T>,
    forward: impl FnOnce() -> Result<rocblas_status, LoadError>,
) -> rocblas_status {
    let answer = || {
        if FORWARDING.get() {
            return forward().unwrap_or(INTERNAL_ERROR);
        }
        // SAFETY: the caller's promise.
        let reason = match unsafe { serve(call) } {
            Ok(()) => {
                log::call(format_args!("{name} {call}: served by rock"));
                return rocblas_status::rocblas_status_success;
            }
            Err(Stop::Answered(status)) => {
                log::call(format_args!("{name} {call}: status {}, nothing launched", status.0));
                return status;
            }
            Err(Stop::Failed(reason)) => reason,
            Err(Stop::Declined(reason)) => {
                // Said first, since a rocBLAS without kernels for the device aborts.
                log::setback(format_args!("{name} {call}: forwarded to rocBLAS: {reason}"));
                FORWARDING.set(true);
                let status = forward();
                FORWARDING.set(false);
                match status {
                    Ok(status) => return status,
                    Err(missing) => missing.to_string(),
                }
            }
        };
        log::setback(format_args!("{name} {call}: failed: {reason}"));
        INTERNAL_ERROR
    };
    panic::catch_unwind(AssertUnwindSafe(answer)).unwrap_or(INTERNAL_ERROR)
}

/// # Safety
///
/// `call` is valid for rocBLAS.
unsafe fn serve<T: Element>(call: &Call<T>) -> Result<(), Stop> {
    let handle = call.handle;
    if handle.is_null() {
        return Err(rocblas_status::rocblas_status_invalid_handle.into());
    }
    // Only the rocBLAS that made the handle can read it, so we never load one.
    if rock_blas_sys::LIBRARY.loaded().is_none() {
        return Err(Stop::Failed("this process has no librocblas loaded".to_owned()));
    }
    // SAFETY: the handle is that library's.
    if unsafe { rock_blas_sys::rocblas_is_device_memory_size_query(handle) }
        .map_err(Stop::declined)?
    {
        return Err(rocblas_status::rocblas_status_size_unchanged.into());
    }
    call.check_shape()?;

    let (mut mode, mut stream) = (rocblas_pointer_mode::rocblas_pointer_mode_host, ptr::null_mut());
    // SAFETY: the handle is valid, and the pointers are to live values.
    unsafe {
        query(rock_blas_sys::rocblas_get_pointer_mode(handle, &mut mode))?;
        query(rock_blas_sys::rocblas_get_stream(handle, &mut stream))?;
    }
    let on_host = match mode {
        // SAFETY: in this mode both point to host values, and `check_shape` has ruled out null.
        rocblas_pointer_mode::rocblas_pointer_mode_host => unsafe {
            Some(read_scalars(call, |scalar| Ok(scalar.read_unaligned()))?)
        },
        rocblas_pointer_mode::rocblas_pointer_mode_device => None,
        _ => return Err(Stop::declined(format_args!("pointer mode {} is unknown", mode.0))),
    };

    let _last_error = LastError::keep();
    // SAFETY: the handle's stream lives during the call, and nothing keeps it beyond.
    let stream = unsafe { Stream::borrow_hip(stream.cast()) }.map_err(Stop::declined)?;
    let scalars = match on_host {
        Some(scalars) => scalars,
        None if call.has_every_matrix() && call.is_shallow() => {
            [Scalar::Host(T::ZERO), Scalar::Device(call.beta)]
        }
        None if call.has_every_matrix() => [call.alpha, call.beta].map(Scalar::Device),
        // Only the scalars' values can excuse a null matrix, and a graph's are not known yet.
        None if stream.is_capturing().map_err(Stop::declined)? => {
            return Err(rocblas_status::rocblas_status_invalid_pointer.into());
        }
        // SAFETY: in this mode both point to device values, and the stream is not captured.
        None => read_scalars(call, |scalar| unsafe { download(&stream, scalar) })?,
    };
    // SAFETY: the call has passed rocBLAS's checks, and the caller vouches for its memory.
    unsafe { engine::run(&stream, call, scalars) }.map_err(Stop::declined)
}

fn query(status: Result<rocblas_status, LoadError>) -> Result<(), Stop> {
    match status.map_err(Stop::declined)? {
        rocblas_status::rocblas_status_success => Ok(()),
        status => Err(Stop::declined(format_args!("reading the handle gave status {}", status.0))),
    }
}

/// Reads alpha and beta, and finishes the checks with them.
fn read_scalars<T: Element>(
    call: &Call<T>,
    read: impl Fn(*const T) -> Result<T, Stop>,
) -> Result<[Scalar<T>; 2], Stop> {
    let alpha = if call.is_shallow() { T::ZERO } else { read(call.alpha)? };
    let beta = read(call.beta)?;
    call.check_pointers(alpha, beta)?;
    Ok([alpha, beta].map(Scalar::Host))
}

/// # Safety
///
/// `scalar` points to device memory, and `stream` is not being captured.
unsafe fn download<T: Element>(stream: &Stream, scalar: *const T) -> Result<T, Stop> {
    let mut value = T::ZERO;
    let (to, kind) = ((&raw mut value).cast(), hipMemcpyKind::hipMemcpyDeviceToHost);
    // SAFETY: both ends hold one `T`, and the stream is waited for while `value` lives.
    let queued = unsafe {
        rock_hip_sys::hipMemcpyAsync(
            to,
            scalar.cast(),
            size_of::<T>(),
            kind,
            stream.as_raw().cast(),
        )
    };
    stream.synchronize().map_err(Stop::declined)?;
    match queued.map_err(Stop::declined)? {
        hipError_t::hipSuccess => Ok(value),
        status => {
            Err(Stop::declined(format_args!("reading a scalar gave HIP status {}", status.0)))
        }
    }
}

/// Keeps our own failures out of the caller's `hipGetLastError`, and never consumes one of theirs.
struct LastError {
    was_clear: bool,
}

impl LastError {
    fn keep() -> Self {
        // SAFETY: the call has no precondition.
        let last = unsafe { rock_hip_sys::hipPeekAtLastError() };
        Self { was_clear: matches!(last, Ok(hipError_t::hipSuccess)) }
    }
}

impl Drop for LastError {
    fn drop(&mut self) {
        if self.was_clear {
            // SAFETY: the call has no precondition.
            let _ = unsafe { rock_hip_sys::hipGetLastError() };
        }
    }
}

//! Decides who answers a call: our checks, our kernel, or the program's rocBLAS.

use std::ffi::c_void;
use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::ptr::{self, NonNull};

use rock_blas_sys::{LoadError, rocblas_pointer_mode, rocblas_status};
use rock_core::loader::Symbol;
use rock_hip::Stream;
use rock_hip_sys::{hipError_t, hipMemcpyKind};
use rock_hook::CallV1;
use rock_hook::{LastError, Log, Setting, data_type};
use rock_kernels::hook::{Diversion, Route};
use rock_kernels::{DataType, Value};

use crate::call::{Address, Call, INVALID_POINTER, SUCCESS};

const INTERNAL_ERROR: rocblas_status = rocblas_status::rocblas_status_internal_error;
const NO_ROCBLAS: &str = "this process has no librocblas loaded";

/// What an entry point is to do.
pub(crate) enum Answer {
    Status(rocblas_status),
    /// Call rocBLAS's function at this address. rocBLAS calls its own exports, which may be ours,
    /// and then the hook: the diversion makes those stand aside meanwhile.
    Forward(NonNull<c_void>, Option<Diversion>),
}

/// Why a call ended without our kernel having been queued.
enum Stop {
    /// The checks gave the answer.
    Answered(rocblas_status),
    /// We cannot serve it, and its result is untouched.
    Declined(String),
    /// Neither we nor rocBLAS can go on.
    Failed(&'static str),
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

/// Answers the entry point `name`, which stands in for `original`.
///
/// # Safety
///
/// `call` is valid for rocBLAS.
pub(crate) unsafe fn answer(name: &str, original: &Symbol, call: &Call) -> Answer {
    let log = Log::SHIM;
    let fail = |reason: &dyn fmt::Display| {
        log.setback(format_args!("{name}{call}: failed: {reason}"));
        Answer::Status(INTERNAL_ERROR)
    };
    let forward = |route: Option<Route>| match is_rocblas_loaded().then(|| original.address()) {
        Some(Ok(address)) => Answer::Forward(address, route.map(Route::take)),
        Some(Err(missing)) => fail(&missing),
        None => fail(&NO_ROCBLAS),
    };
    let decide = || {
        let (route, setting) = (Route::of_this_thread(), Setting::get());
        if route == Route::Forwarded || setting.is_hook_only() {
            return forward(None);
        }
        if let Some(reason) = setting.refusal(route, name, call.product.input_type) {
            log.call(format_args!("{name}{call}: forwarded to rocBLAS: {reason}"));
            return forward(Some(Route::Forwarded));
        }
        // SAFETY: the caller's promise.
        match unsafe { serve(call) } {
            Ok(()) => {
                log.call(format_args!("{name}{call}: served by rock"));
                Answer::Status(SUCCESS)
            }
            Err(Stop::Answered(status)) => {
                log.call(format_args!("{name}{call}: status {}, nothing launched", status.0));
                Answer::Status(status)
            }
            Err(Stop::Failed(reason)) => fail(&reason),
            Err(Stop::Declined(reason)) => {
                // Said first, since a rocBLAS without kernels for the device aborts.
                log.setback(format_args!("{name}{call}: forwarded to rocBLAS: {reason}"));
                forward(Some(Route::Forwarded))
            }
        }
    };
    panic::catch_unwind(AssertUnwindSafe(decide)).unwrap_or(Answer::Status(INTERNAL_ERROR))
}

/// Only the rocBLAS that made a handle can read it, so we never load one.
fn is_rocblas_loaded() -> bool {
    rock_blas_sys::LIBRARY.loaded().is_some()
}

/// # Safety
///
/// `call` is valid for rocBLAS.
unsafe fn serve(call: &Call) -> Result<(), Stop> {
    let handle = call.handle;
    if handle.is_null() {
        return Err(rocblas_status::rocblas_status_invalid_handle.into());
    }
    if !is_rocblas_loaded() {
        return Err(Stop::Failed(NO_ROCBLAS));
    }
    crate::helper::install();
    if call.has_foreign_flag() {
        return Err(Stop::declined("its flags ask for more than a plain product"));
    }
    // SAFETY: the handle is that library's.
    let is_size_query = unsafe { rock_blas_sys::rocblas_is_device_memory_size_query(handle) };
    call.check_shape(is_size_query.map_err(Stop::declined)?)?;

    let (mut mode, mut stream) = (rocblas_pointer_mode::rocblas_pointer_mode_host, ptr::null_mut());
    // SAFETY: the handle is valid, and the pointers are to live values.
    unsafe {
        query(rock_blas_sys::rocblas_get_pointer_mode(handle, &mut mode))?;
        query(rock_blas_sys::rocblas_get_stream(handle, &mut stream))?;
    }
    let mut product = CallV1 { stream: stream.cast(), ..call.product };
    let compute = data_type(product.compute_type).expect("`check_shape` knows the compute type");
    // Room for alpha and beta, whatever their type.
    let mut copies = [[0u64; 2]; 2];
    match mode {
        rocblas_pointer_mode::rocblas_pointer_mode_host => {}
        rocblas_pointer_mode::rocblas_pointer_mode_device if call.has_every_matrix() => {
            product.scalars_on_device = 1;
        }
        // Only the scalars' values can excuse a null matrix.
        rocblas_pointer_mode::rocblas_pointer_mode_device => {
            // SAFETY: the stream is the handle's, and in this mode the scalars are on its device.
            unsafe { download_scalars(&product, compute, &mut copies) }?;
            [product.alpha, product.beta] = copies.each_ref().map(|copy| copy.as_ptr().cast());
        }
        _ => return Err(Stop::declined(format_args!("pointer mode {} is unknown", mode.0))),
    }
    if product.scalars_on_device == 0 {
        // SAFETY: the scalars are on the host, and `check_shape` has ruled out null.
        let read = |scalar| unsafe { Value::read(compute, scalar) };
        call.check_pointers(needed_alpha(&product).map(read), read(product.beta))?;
    }
    call.check_ex()?;
    // SAFETY: the stream is the handle's.
    if call.wants_subnormal_f16() && unsafe { flushes_subnormal_f16(product.stream) }? {
        return Err(Stop::declined(
            "fp16_alt_impl asks for subnormal f16, which gfx90a's matrix instructions flush",
        ));
    }
    // SAFETY: the call has passed rocBLAS's checks, and the caller vouches for its memory.
    unsafe { product.queue() }.map_err(Stop::Declined)
}

/// # Safety
///
/// `stream` is alive.
unsafe fn flushes_subnormal_f16(stream: *mut c_void) -> Result<bool, Stop> {
    let _last_error = LastError::keep();
    // SAFETY: the stream lives during the call, and nothing keeps it beyond.
    let stream = unsafe { Stream::borrow_hip(stream) }.map_err(Stop::declined)?;
    Ok(stream.device().arch().target_id().is_some_and(|id| id.target().name() == "gfx90a"))
}

fn query(status: Result<rocblas_status, LoadError>) -> Result<(), Stop> {
    match status.map_err(Stop::declined)? {
        SUCCESS => Ok(()),
        status => Err(Stop::declined(format_args!("reading the handle gave status {}", status.0))),
    }
}

/// With k equal to 0, alpha may not be read.
fn needed_alpha(product: &CallV1) -> Option<Address> {
    (product.sizes[2] != 0).then_some(product.alpha)
}

/// # Safety
///
/// The product's stream is alive, and its scalars are numbers of type `compute` in device memory.
unsafe fn download_scalars(
    product: &CallV1,
    compute: DataType,
    copies: &mut [[u64; 2]; 2],
) -> Result<(), Stop> {
    let _last_error = LastError::keep();
    // SAFETY: the stream lives during the call, and nothing keeps it beyond.
    let stream = unsafe { Stream::borrow_hip(product.stream) }.map_err(Stop::declined)?;
    if stream.is_capturing().map_err(Stop::declined)? {
        // A graph's scalars are not known yet.
        return Err(INVALID_POINTER.into());
    }
    for (copy, scalar) in copies.iter_mut().zip([needed_alpha(product), Some(product.beta)]) {
        let Some(scalar) = scalar else { continue };
        let (to, kind) = (copy.as_mut_ptr().cast(), hipMemcpyKind::hipMemcpyDeviceToHost);
        // SAFETY: both ends hold one number, and the stream is waited for while `copy` lives.
        let queued = unsafe {
            rock_hip_sys::hipMemcpyAsync(to, scalar, compute.size(), kind, product.stream.cast())
        };
        stream.synchronize().map_err(Stop::declined)?;
        let status = queued.map_err(Stop::declined)?;
        if status != hipError_t::hipSuccess {
            return Err(Stop::declined(format_args!(
                "reading a scalar gave HIP status {}",
                status.0
            )));
        }
    }
    Ok(())
}

//! The GEMM hook of rock's rocBLAS.
//!
//! **This crate is internal**, and its API may change in any release.
//!
//! Before each product, also those inside trsm, syrk and rocSOLVER, that library tries one C
//! function, which may decline. `librock_shim.so` exports that function as `rock_gemm_hook_v1`,
//! and rock-blas passes it to `rock_register_gemm_hook_v1`.
//!
//! `ROCK_SHIM` narrows or disables it, `ROCK_LOG=info` shows each call, and
//! [`rock_kernels::hook::bypass`] turns it off for one closure. All three apply to a preloaded shim as well.

mod call;
mod log;
mod setting;

use std::panic::{self, AssertUnwindSafe};

use rock_kernels::hook::Route;

pub use self::call::{CallV1, LastError, MatrixV1, code_of, data_type};
pub use self::log::Log;
pub use self::setting::Setting;

/// Queues the product and returns 1, or does nothing and returns 0.
///
/// # Safety
///
/// `call` is null, or describes a product that rocBLAS could run on its stream.
pub unsafe extern "C" fn gemm_v1(call: *const CallV1) -> i32 {
    // SAFETY: the caller's promise.
    let serve = || unsafe { call.as_ref().is_some_and(|call| serve(call)) };
    panic::catch_unwind(AssertUnwindSafe(serve)).unwrap_or(false).into()
}

/// # Safety
///
/// That of [`gemm_v1`].
unsafe fn serve(call: &CallV1) -> bool {
    let route = Route::of_this_thread();
    if route == Route::Forwarded {
        // The shim has logged it.
        return false;
    }
    let name = format_args!("gemm{} {}", call.type_names(), call.outline());
    if let Some(reason) = Setting::get().refusal(route, setting::HOOK, call.input_type) {
        Log::HOOK.call(format_args!("{name}: left to rocBLAS: {reason}"));
        return false;
    }
    // SAFETY: the caller's promise.
    let outcome = unsafe { call.queue() };
    match &outcome {
        Ok(()) => Log::HOOK.call(format_args!("{name}: served by rock")),
        Err(reason) => Log::HOOK.setback(format_args!("{name}: left to rocBLAS: {reason}")),
    }
    outcome.is_ok()
}

/// Fails if `ROCK_SHIM` holds an unknown word, with a message that lists the known ones.
///
/// The hook and the shim only warn of such a word, and go on without it.
pub fn check_setting() -> Result<(), impl std::error::Error + Send + Sync> {
    Setting::read().1.map_or(Ok(()), Err)
}

//! Calls the C symbol for an element type, with 32-bit sizes if all fit and 64-bit ones if not.

use rock_blas_sys as sys;

use crate::scalar::Number;
use crate::{DataType, Diagonal, Op, Side, Triangle};

/// Calls one of the listed strided-batched functions, which serve a batch of one too.
///
/// `rocblas!(call, place, kind, [F32: sgemv, ..], (arguments))` picks by `kind`. A list that is
/// `[_: name ex]` names a function that takes the types as arguments, and `narrow` before the list
/// says that only the 32-bit functions are to be used.
macro_rules! rocblas {
    ($call:expr, $place:expr, $kind:expr, narrow $list:tt, $arguments:tt) => {{
        if $crate::symbols::rocblas!(@fit $arguments) {
            $call.run($place, false, &mut |handle| {
                $crate::symbols::rocblas!(@pick handle, $kind, $list, "", $arguments)
            })
        } else {
            Err($call.too_large())
        }
    }};
    ($call:expr, $place:expr, $kind:expr, $list:tt, $arguments:tt) => {{
        let wide = !$crate::symbols::rocblas!(@fit $arguments);
        $call.run($place, wide, &mut |handle| match wide {
            false => $crate::symbols::rocblas!(@pick handle, $kind, $list, "", $arguments),
            true => $crate::symbols::rocblas!(@pick handle, $kind, $list, "_64", $arguments),
        })
    }};
    (@fit ($($argument:expr),* $(,)?)) => { $($crate::symbols::Argument::fits(&$argument))&&* };
    (@pick $handle:ident, $kind:expr, [_: $name:ident ex], $width:literal, $arguments:tt) => {
        pastey::paste! {
            $crate::symbols::rocblas!(
                @call [<rocblas_ $name _strided_batched_ex $width>], $handle, $arguments
            )
        }
    };
    (
        @pick $handle:ident, $kind:expr, [$($case:ident: $name:ident),*], $width:literal,
        $arguments:tt
    ) => {
        pastey::paste! {
            match $kind {
                $($crate::DataType::$case => $crate::symbols::rocblas!(
                    @call [<rocblas_ $name _strided_batched $width>], $handle, $arguments
                ),)*
                _ => Ok(rock_blas_sys::rocblas_status::rocblas_status_not_implemented),
            }
        }
    };
    (@call $function:ident, $handle:ident, ($($argument:expr),* $(,)?)) => {
        rock_blas_sys::$function($handle, $($crate::symbols::Lower::lower(&$argument)),*)
    };
}

pub(crate) use rocblas;

/// What can be passed to C.
pub(crate) trait Argument {
    /// Whether the 32-bit entry point can take it.
    #[inline]
    fn fits(&self) -> bool {
        true
    }
}

/// An [`Argument`] as the type `C` that the bindings declare.
pub(crate) trait Lower<C>: Argument {
    fn lower(&self) -> C;
}

macro_rules! arguments {
    ($($type:ty $(, if $fits:expr)? => { $($c:ty: $lower:expr),* })*) => {$(
        impl Argument for $type {$(
            #[inline]
            fn fits(&self) -> bool {
                let fits: fn(&Self) -> bool = $fits;
                fits(self)
            }
        )?}
        $(impl Lower<$c> for $type {
            #[inline]
            fn lower(&self) -> $c {
                let lower: fn(Self) -> $c = $lower;
                lower(*self)
            }
        })*
    )*};
}

// A size reaches `i32` only once it is known to fit, and none exceeds `isize::MAX`.
arguments! {
    usize, if |&size| i32::try_from(size).is_ok() => { i32: |n| n as i32, i64: |n| n as i64 }
    isize, if |step| step.unsigned_abs().fits() => { i32: |n| n as i32, i64: |n| n as i64 }
    i64 => { i64: |stride| stride }
    u32 => { u32: |flags| flags }
    sys::rocblas_gemm_algo => { sys::rocblas_gemm_algo: |algorithm| algorithm }
    Op => { sys::rocblas_operation: |op| match op {
        Op::None => sys::rocblas_operation::rocblas_operation_none,
        Op::Transpose => sys::rocblas_operation::rocblas_operation_transpose,
        Op::Adjoint => sys::rocblas_operation::rocblas_operation_conjugate_transpose,
    } }
    Triangle => { sys::rocblas_fill: |triangle| match triangle {
        Triangle::Upper => sys::rocblas_fill::rocblas_fill_upper,
        Triangle::Lower => sys::rocblas_fill::rocblas_fill_lower,
    } }
    Side => { sys::rocblas_side: |side| match side {
        Side::Left => sys::rocblas_side::rocblas_side_left,
        Side::Right => sys::rocblas_side::rocblas_side_right,
    } }
    Diagonal => { sys::rocblas_diagonal: |diagonal| match diagonal {
        Diagonal::NonUnit => sys::rocblas_diagonal::rocblas_diagonal_non_unit,
        Diagonal::Unit => sys::rocblas_diagonal::rocblas_diagonal_unit,
    } }
    DataType => { sys::rocblas_datatype: |kind| match kind {
        DataType::F16 => sys::rocblas_datatype::rocblas_datatype_f16_r,
        DataType::Bf16 => sys::rocblas_datatype::rocblas_datatype_bf16_r,
        DataType::F32 => sys::rocblas_datatype::rocblas_datatype_f32_r,
        DataType::F64 => sys::rocblas_datatype::rocblas_datatype_f64_r,
        DataType::C32 => sys::rocblas_datatype::rocblas_datatype_f32_c,
        DataType::C64 => sys::rocblas_datatype::rocblas_datatype_f64_c,
        DataType::I8 => sys::rocblas_datatype::rocblas_datatype_i8_r,
        DataType::I32 => sys::rocblas_datatype::rocblas_datatype_i32_r,
        _ => sys::rocblas_datatype::rocblas_datatype_invalid,
    } }
}

impl Argument for *mut u8 {}

impl<T> Lower<*const T> for *mut u8 {
    #[inline]
    fn lower(&self) -> *const T {
        self.cast()
    }
}

impl<T> Lower<*mut T> for *mut u8 {
    #[inline]
    fn lower(&self) -> *mut T {
        self.cast()
    }
}

impl Argument for &Number<'_> {}

impl<T> Lower<*const T> for &Number<'_> {
    #[inline]
    fn lower(&self) -> *const T {
        self.address().cast()
    }
}

// Written by `cargo xtask bindings` from bindings.toml. Do not edit.

#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct rocblas_bfloat16 {
    pub data: u16,
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct rocblas_f8 {
    pub data: u8,
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct rocblas_bf8 {
    pub data: u8,
}
#[repr(C)]
#[derive(Debug)]
pub struct _rocblas_handle {
    _unused: [u8; 0],
}
pub type rocblas_handle = *mut _rocblas_handle;
#[repr(C)]
#[derive(Debug)]
pub struct rocblas_device_malloc_base {
    _unused: [u8; 0],
}
pub type rocblas_int = i32;
pub type rocblas_stride = i64;
pub type rocblas_float = f32;
pub type rocblas_double = f64;
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct rocblas_half {
    pub data: u16,
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct rocblas_float_complex {
    pub x: f32,
    pub y: f32,
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct rocblas_double_complex {
    pub x: f64,
    pub y: f64,
}
impl rocblas_operation_ {
    pub const rocblas_operation_none: rocblas_operation_ = rocblas_operation_(111);
    pub const rocblas_operation_transpose: rocblas_operation_ = rocblas_operation_(112);
    pub const rocblas_operation_conjugate_transpose: rocblas_operation_ = rocblas_operation_(
        113,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocblas_operation_(pub ::core::ffi::c_uint);
pub use self::rocblas_operation_ as rocblas_operation;
impl rocblas_fill_ {
    pub const rocblas_fill_upper: rocblas_fill_ = rocblas_fill_(121);
    pub const rocblas_fill_lower: rocblas_fill_ = rocblas_fill_(122);
    pub const rocblas_fill_full: rocblas_fill_ = rocblas_fill_(123);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocblas_fill_(pub ::core::ffi::c_uint);
pub use self::rocblas_fill_ as rocblas_fill;
impl rocblas_diagonal_ {
    pub const rocblas_diagonal_non_unit: rocblas_diagonal_ = rocblas_diagonal_(131);
    pub const rocblas_diagonal_unit: rocblas_diagonal_ = rocblas_diagonal_(132);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocblas_diagonal_(pub ::core::ffi::c_uint);
pub use self::rocblas_diagonal_ as rocblas_diagonal;
impl rocblas_side_ {
    pub const rocblas_side_left: rocblas_side_ = rocblas_side_(141);
    pub const rocblas_side_right: rocblas_side_ = rocblas_side_(142);
    pub const rocblas_side_both: rocblas_side_ = rocblas_side_(143);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocblas_side_(pub ::core::ffi::c_uint);
pub use self::rocblas_side_ as rocblas_side;
impl rocblas_datatype_ {
    pub const rocblas_datatype_f16_r: rocblas_datatype_ = rocblas_datatype_(150);
    pub const rocblas_datatype_f32_r: rocblas_datatype_ = rocblas_datatype_(151);
    pub const rocblas_datatype_f64_r: rocblas_datatype_ = rocblas_datatype_(152);
    pub const rocblas_datatype_f16_c: rocblas_datatype_ = rocblas_datatype_(153);
    pub const rocblas_datatype_f32_c: rocblas_datatype_ = rocblas_datatype_(154);
    pub const rocblas_datatype_f64_c: rocblas_datatype_ = rocblas_datatype_(155);
    pub const rocblas_datatype_i8_r: rocblas_datatype_ = rocblas_datatype_(160);
    pub const rocblas_datatype_u8_r: rocblas_datatype_ = rocblas_datatype_(161);
    pub const rocblas_datatype_i32_r: rocblas_datatype_ = rocblas_datatype_(162);
    pub const rocblas_datatype_u32_r: rocblas_datatype_ = rocblas_datatype_(163);
    pub const rocblas_datatype_i8_c: rocblas_datatype_ = rocblas_datatype_(164);
    pub const rocblas_datatype_u8_c: rocblas_datatype_ = rocblas_datatype_(165);
    pub const rocblas_datatype_i32_c: rocblas_datatype_ = rocblas_datatype_(166);
    pub const rocblas_datatype_u32_c: rocblas_datatype_ = rocblas_datatype_(167);
    pub const rocblas_datatype_bf16_r: rocblas_datatype_ = rocblas_datatype_(168);
    pub const rocblas_datatype_bf16_c: rocblas_datatype_ = rocblas_datatype_(169);
    pub const rocblas_datatype_f8_r: rocblas_datatype_ = rocblas_datatype_(170);
    pub const rocblas_datatype_bf8_r: rocblas_datatype_ = rocblas_datatype_(171);
    pub const rocblas_datatype_invalid: rocblas_datatype_ = rocblas_datatype_(255);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocblas_datatype_(pub ::core::ffi::c_uint);
pub use self::rocblas_datatype_ as rocblas_datatype;
impl rocblas_computetype_ {
    pub const rocblas_compute_type_f32: rocblas_computetype_ = rocblas_computetype_(300);
    pub const rocblas_compute_type_f8_f8_f32: rocblas_computetype_ = rocblas_computetype_(
        301,
    );
    pub const rocblas_compute_type_f8_bf8_f32: rocblas_computetype_ = rocblas_computetype_(
        302,
    );
    pub const rocblas_compute_type_bf8_f8_f32: rocblas_computetype_ = rocblas_computetype_(
        303,
    );
    pub const rocblas_compute_type_bf8_bf8_f32: rocblas_computetype_ = rocblas_computetype_(
        304,
    );
    pub const rocblas_compute_type_invalid: rocblas_computetype_ = rocblas_computetype_(
        455,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocblas_computetype_(pub ::core::ffi::c_uint);
pub use self::rocblas_computetype_ as rocblas_computetype;
impl rocblas_status_ {
    pub const rocblas_status_success: rocblas_status_ = rocblas_status_(0);
    pub const rocblas_status_invalid_handle: rocblas_status_ = rocblas_status_(1);
    pub const rocblas_status_not_implemented: rocblas_status_ = rocblas_status_(2);
    pub const rocblas_status_invalid_pointer: rocblas_status_ = rocblas_status_(3);
    pub const rocblas_status_invalid_size: rocblas_status_ = rocblas_status_(4);
    pub const rocblas_status_memory_error: rocblas_status_ = rocblas_status_(5);
    pub const rocblas_status_internal_error: rocblas_status_ = rocblas_status_(6);
    pub const rocblas_status_perf_degraded: rocblas_status_ = rocblas_status_(7);
    pub const rocblas_status_size_query_mismatch: rocblas_status_ = rocblas_status_(8);
    pub const rocblas_status_size_increased: rocblas_status_ = rocblas_status_(9);
    pub const rocblas_status_size_unchanged: rocblas_status_ = rocblas_status_(10);
    pub const rocblas_status_invalid_value: rocblas_status_ = rocblas_status_(11);
    pub const rocblas_status_continue: rocblas_status_ = rocblas_status_(12);
    pub const rocblas_status_check_numerics_fail: rocblas_status_ = rocblas_status_(13);
    pub const rocblas_status_excluded_from_build: rocblas_status_ = rocblas_status_(14);
    pub const rocblas_status_arch_mismatch: rocblas_status_ = rocblas_status_(15);
}
#[repr(transparent)]
#[must_use]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocblas_status_(pub ::core::ffi::c_uint);
pub use self::rocblas_status_ as rocblas_status;
impl rocblas_pointer_mode_ {
    pub const rocblas_pointer_mode_host: rocblas_pointer_mode_ = rocblas_pointer_mode_(
        0,
    );
    pub const rocblas_pointer_mode_device: rocblas_pointer_mode_ = rocblas_pointer_mode_(
        1,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocblas_pointer_mode_(pub ::core::ffi::c_uint);
pub use self::rocblas_pointer_mode_ as rocblas_pointer_mode;
impl rocblas_atomics_mode_ {
    pub const rocblas_atomics_not_allowed: rocblas_atomics_mode_ = rocblas_atomics_mode_(
        0,
    );
    pub const rocblas_atomics_allowed: rocblas_atomics_mode_ = rocblas_atomics_mode_(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocblas_atomics_mode_(pub ::core::ffi::c_uint);
pub use self::rocblas_atomics_mode_ as rocblas_atomics_mode;
impl rocblas_performance_metric_ {
    pub const rocblas_default_performance_metric: rocblas_performance_metric_ = rocblas_performance_metric_(
        0,
    );
    pub const rocblas_device_efficiency_performance_metric: rocblas_performance_metric_ = rocblas_performance_metric_(
        1,
    );
    pub const rocblas_cu_efficiency_performance_metric: rocblas_performance_metric_ = rocblas_performance_metric_(
        2,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocblas_performance_metric_(pub ::core::ffi::c_uint);
pub use self::rocblas_performance_metric_ as rocblas_performance_metric;
impl rocblas_layer_mode_ {
    pub const rocblas_layer_mode_none: rocblas_layer_mode_ = rocblas_layer_mode_(0);
    pub const rocblas_layer_mode_log_trace: rocblas_layer_mode_ = rocblas_layer_mode_(1);
    pub const rocblas_layer_mode_log_bench: rocblas_layer_mode_ = rocblas_layer_mode_(2);
    pub const rocblas_layer_mode_log_profile: rocblas_layer_mode_ = rocblas_layer_mode_(
        4,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocblas_layer_mode_(pub ::core::ffi::c_uint);
pub use self::rocblas_layer_mode_ as rocblas_layer_mode;
impl rocblas_gemm_algo_ {
    pub const rocblas_gemm_algo_standard: rocblas_gemm_algo_ = rocblas_gemm_algo_(0);
    pub const rocblas_gemm_algo_solution_index: rocblas_gemm_algo_ = rocblas_gemm_algo_(
        1,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocblas_gemm_algo_(pub ::core::ffi::c_uint);
pub use self::rocblas_gemm_algo_ as rocblas_gemm_algo;
impl rocblas_geam_ex_operation_ {
    pub const rocblas_geam_ex_operation_min_plus: rocblas_geam_ex_operation_ = rocblas_geam_ex_operation_(
        0,
    );
    pub const rocblas_geam_ex_operation_plus_min: rocblas_geam_ex_operation_ = rocblas_geam_ex_operation_(
        1,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocblas_geam_ex_operation_(pub ::core::ffi::c_uint);
pub use self::rocblas_geam_ex_operation_ as rocblas_geam_ex_operation;
impl rocblas_gemm_flags_ {
    pub const rocblas_gemm_flags_none: rocblas_gemm_flags_ = rocblas_gemm_flags_(0);
    pub const rocblas_gemm_flags_use_cu_efficiency: rocblas_gemm_flags_ = rocblas_gemm_flags_(
        2,
    );
    pub const rocblas_gemm_flags_fp16_alt_impl: rocblas_gemm_flags_ = rocblas_gemm_flags_(
        4,
    );
    pub const rocblas_gemm_flags_check_solution_index: rocblas_gemm_flags_ = rocblas_gemm_flags_(
        8,
    );
    pub const rocblas_gemm_flags_fp16_alt_impl_rnz: rocblas_gemm_flags_ = rocblas_gemm_flags_(
        16,
    );
    pub const rocblas_gemm_flags_stochastic_rounding: rocblas_gemm_flags_ = rocblas_gemm_flags_(
        32,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocblas_gemm_flags_(pub ::core::ffi::c_uint);
pub use self::rocblas_gemm_flags_ as rocblas_gemm_flags;
#[repr(C)]
#[derive(Copy, Clone)]
pub union rocblas_union_u {
    pub h: rocblas_half,
    pub s: f32,
    pub d: f64,
    pub i: i32,
    pub c: rocblas_float_complex,
    pub z: rocblas_double_complex,
}
impl Default for rocblas_union_u {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub type rocblas_union_t = rocblas_union_u;
impl rocblas_check_numerics_mode_ {
    pub const rocblas_check_numerics_mode_no_check: rocblas_check_numerics_mode_ = rocblas_check_numerics_mode_(
        0,
    );
    pub const rocblas_check_numerics_mode_info: rocblas_check_numerics_mode_ = rocblas_check_numerics_mode_(
        1,
    );
    pub const rocblas_check_numerics_mode_warn: rocblas_check_numerics_mode_ = rocblas_check_numerics_mode_(
        2,
    );
    pub const rocblas_check_numerics_mode_fail: rocblas_check_numerics_mode_ = rocblas_check_numerics_mode_(
        4,
    );
    pub const rocblas_check_numerics_mode_only_nan_inf: rocblas_check_numerics_mode_ = rocblas_check_numerics_mode_(
        8,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocblas_check_numerics_mode_(pub ::core::ffi::c_uint);
pub use self::rocblas_check_numerics_mode_ as rocblas_check_numerics_mode;
impl rocblas_math_mode_ {
    pub const rocblas_default_math: rocblas_math_mode_ = rocblas_math_mode_(0);
    pub const rocblas_xf32_xdl_math_op: rocblas_math_mode_ = rocblas_math_mode_(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocblas_math_mode_(pub ::core::ffi::c_uint);
pub use self::rocblas_math_mode_ as rocblas_math_mode;

// Written by `cargo xtask bindings` from bindings.toml. Do not edit.

#[repr(C)]
#[derive(Debug)]
pub struct rocfft_plan_t {
    _unused: [u8; 0],
}
pub type rocfft_plan = *mut rocfft_plan_t;
#[repr(C)]
#[derive(Debug)]
pub struct rocfft_plan_description_t {
    _unused: [u8; 0],
}
pub type rocfft_plan_description = *mut rocfft_plan_description_t;
#[repr(C)]
#[derive(Debug)]
pub struct rocfft_execution_info_t {
    _unused: [u8; 0],
}
pub type rocfft_execution_info = *mut rocfft_execution_info_t;
#[repr(C)]
#[derive(Debug)]
pub struct rocfft_field_t {
    _unused: [u8; 0],
}
pub type rocfft_field = *mut rocfft_field_t;
#[repr(C)]
#[derive(Debug)]
pub struct rocfft_brick_t {
    _unused: [u8; 0],
}
pub type rocfft_brick = *mut rocfft_brick_t;
impl rocfft_status_e {
    pub const rocfft_status_success: rocfft_status_e = rocfft_status_e(0);
    pub const rocfft_status_failure: rocfft_status_e = rocfft_status_e(1);
    pub const rocfft_status_invalid_arg_value: rocfft_status_e = rocfft_status_e(2);
    pub const rocfft_status_invalid_dimensions: rocfft_status_e = rocfft_status_e(3);
    pub const rocfft_status_invalid_array_type: rocfft_status_e = rocfft_status_e(4);
    pub const rocfft_status_invalid_strides: rocfft_status_e = rocfft_status_e(5);
    pub const rocfft_status_invalid_distance: rocfft_status_e = rocfft_status_e(6);
    pub const rocfft_status_invalid_offset: rocfft_status_e = rocfft_status_e(7);
    pub const rocfft_status_invalid_work_buffer: rocfft_status_e = rocfft_status_e(8);
}
#[repr(transparent)]
#[must_use]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocfft_status_e(pub ::core::ffi::c_uint);
pub use self::rocfft_status_e as rocfft_status;
impl rocfft_transform_type_e {
    pub const rocfft_transform_type_complex_forward: rocfft_transform_type_e = rocfft_transform_type_e(
        0,
    );
    pub const rocfft_transform_type_complex_inverse: rocfft_transform_type_e = rocfft_transform_type_e(
        1,
    );
    pub const rocfft_transform_type_real_forward: rocfft_transform_type_e = rocfft_transform_type_e(
        2,
    );
    pub const rocfft_transform_type_real_inverse: rocfft_transform_type_e = rocfft_transform_type_e(
        3,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocfft_transform_type_e(pub ::core::ffi::c_uint);
pub use self::rocfft_transform_type_e as rocfft_transform_type;
impl rocfft_precision_e {
    pub const rocfft_precision_single: rocfft_precision_e = rocfft_precision_e(0);
    pub const rocfft_precision_double: rocfft_precision_e = rocfft_precision_e(1);
    pub const rocfft_precision_half: rocfft_precision_e = rocfft_precision_e(2);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocfft_precision_e(pub ::core::ffi::c_uint);
pub use self::rocfft_precision_e as rocfft_precision;
impl rocfft_result_placement_e {
    pub const rocfft_placement_inplace: rocfft_result_placement_e = rocfft_result_placement_e(
        0,
    );
    pub const rocfft_placement_notinplace: rocfft_result_placement_e = rocfft_result_placement_e(
        1,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocfft_result_placement_e(pub ::core::ffi::c_uint);
pub use self::rocfft_result_placement_e as rocfft_result_placement;
impl rocfft_array_type_e {
    pub const rocfft_array_type_complex_interleaved: rocfft_array_type_e = rocfft_array_type_e(
        0,
    );
    pub const rocfft_array_type_complex_planar: rocfft_array_type_e = rocfft_array_type_e(
        1,
    );
    pub const rocfft_array_type_real: rocfft_array_type_e = rocfft_array_type_e(2);
    pub const rocfft_array_type_hermitian_interleaved: rocfft_array_type_e = rocfft_array_type_e(
        3,
    );
    pub const rocfft_array_type_hermitian_planar: rocfft_array_type_e = rocfft_array_type_e(
        4,
    );
    pub const rocfft_array_type_unset: rocfft_array_type_e = rocfft_array_type_e(5);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocfft_array_type_e(pub ::core::ffi::c_uint);
pub use self::rocfft_array_type_e as rocfft_array_type;
impl rocfft_comm_type_e {
    pub const rocfft_comm_none: rocfft_comm_type_e = rocfft_comm_type_e(0);
    pub const rocfft_comm_mpi: rocfft_comm_type_e = rocfft_comm_type_e(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocfft_comm_type_e(pub ::core::ffi::c_uint);
pub use self::rocfft_comm_type_e as rocfft_comm_type;

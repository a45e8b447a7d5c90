// Written by `cargo xtask bindings` from bindings.toml. Do not edit.

#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct rocsparse_float_complex {
    pub x: f32,
    pub y: f32,
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct rocsparse_double_complex {
    pub x: f64,
    pub y: f64,
}
pub type rocsparse_int = i32;
#[repr(C)]
#[derive(Debug)]
pub struct _rocsparse_handle {
    _unused: [u8; 0],
}
pub type rocsparse_handle = *mut _rocsparse_handle;
#[repr(C)]
#[derive(Debug)]
pub struct _rocsparse_mat_descr {
    _unused: [u8; 0],
}
pub type rocsparse_mat_descr = *mut _rocsparse_mat_descr;
#[repr(C)]
#[derive(Debug)]
pub struct _rocsparse_hyb_mat {
    _unused: [u8; 0],
}
pub type rocsparse_hyb_mat = *mut _rocsparse_hyb_mat;
#[repr(C)]
#[derive(Debug)]
pub struct _rocsparse_mat_info {
    _unused: [u8; 0],
}
pub type rocsparse_mat_info = *mut _rocsparse_mat_info;
#[repr(C)]
#[derive(Debug)]
pub struct _rocsparse_spvec_descr {
    _unused: [u8; 0],
}
pub type rocsparse_spvec_descr = *mut _rocsparse_spvec_descr;
pub type rocsparse_const_spvec_descr = *const _rocsparse_spvec_descr;
#[repr(C)]
#[derive(Debug)]
pub struct _rocsparse_spmat_descr {
    _unused: [u8; 0],
}
pub type rocsparse_spmat_descr = *mut _rocsparse_spmat_descr;
pub type rocsparse_const_spmat_descr = *const _rocsparse_spmat_descr;
#[repr(C)]
#[derive(Debug)]
pub struct _rocsparse_dnvec_descr {
    _unused: [u8; 0],
}
pub type rocsparse_dnvec_descr = *mut _rocsparse_dnvec_descr;
pub type rocsparse_const_dnvec_descr = *const _rocsparse_dnvec_descr;
#[repr(C)]
#[derive(Debug)]
pub struct _rocsparse_dnmat_descr {
    _unused: [u8; 0],
}
pub type rocsparse_dnmat_descr = *mut _rocsparse_dnmat_descr;
pub type rocsparse_const_dnmat_descr = *const _rocsparse_dnmat_descr;
#[repr(C)]
#[derive(Debug)]
pub struct _rocsparse_color_info {
    _unused: [u8; 0],
}
pub type rocsparse_color_info = *mut _rocsparse_color_info;
#[repr(C)]
#[derive(Debug)]
pub struct _rocsparse_sparse_to_sparse_descr {
    _unused: [u8; 0],
}
pub type rocsparse_sparse_to_sparse_descr = *mut _rocsparse_sparse_to_sparse_descr;
#[repr(C)]
#[derive(Debug)]
pub struct _rocsparse_extract_descr {
    _unused: [u8; 0],
}
pub type rocsparse_extract_descr = *mut _rocsparse_extract_descr;
impl rocsparse_operation_ {
    pub const rocsparse_operation_none: rocsparse_operation_ = rocsparse_operation_(111);
    pub const rocsparse_operation_transpose: rocsparse_operation_ = rocsparse_operation_(
        112,
    );
    pub const rocsparse_operation_conjugate_transpose: rocsparse_operation_ = rocsparse_operation_(
        113,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_operation_(pub ::core::ffi::c_uint);
pub use self::rocsparse_operation_ as rocsparse_operation;
impl rocsparse_index_base_ {
    pub const rocsparse_index_base_zero: rocsparse_index_base_ = rocsparse_index_base_(
        0,
    );
    pub const rocsparse_index_base_one: rocsparse_index_base_ = rocsparse_index_base_(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_index_base_(pub ::core::ffi::c_uint);
pub use self::rocsparse_index_base_ as rocsparse_index_base;
impl rocsparse_matrix_type_ {
    pub const rocsparse_matrix_type_general: rocsparse_matrix_type_ = rocsparse_matrix_type_(
        0,
    );
    pub const rocsparse_matrix_type_symmetric: rocsparse_matrix_type_ = rocsparse_matrix_type_(
        1,
    );
    pub const rocsparse_matrix_type_hermitian: rocsparse_matrix_type_ = rocsparse_matrix_type_(
        2,
    );
    pub const rocsparse_matrix_type_triangular: rocsparse_matrix_type_ = rocsparse_matrix_type_(
        3,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_matrix_type_(pub ::core::ffi::c_uint);
pub use self::rocsparse_matrix_type_ as rocsparse_matrix_type;
impl rocsparse_diag_type_ {
    pub const rocsparse_diag_type_non_unit: rocsparse_diag_type_ = rocsparse_diag_type_(
        0,
    );
    pub const rocsparse_diag_type_unit: rocsparse_diag_type_ = rocsparse_diag_type_(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_diag_type_(pub ::core::ffi::c_uint);
pub use self::rocsparse_diag_type_ as rocsparse_diag_type;
impl rocsparse_fill_mode_ {
    pub const rocsparse_fill_mode_lower: rocsparse_fill_mode_ = rocsparse_fill_mode_(0);
    pub const rocsparse_fill_mode_upper: rocsparse_fill_mode_ = rocsparse_fill_mode_(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_fill_mode_(pub ::core::ffi::c_uint);
pub use self::rocsparse_fill_mode_ as rocsparse_fill_mode;
impl rocsparse_storage_mode_ {
    pub const rocsparse_storage_mode_sorted: rocsparse_storage_mode_ = rocsparse_storage_mode_(
        0,
    );
    pub const rocsparse_storage_mode_unsorted: rocsparse_storage_mode_ = rocsparse_storage_mode_(
        1,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_storage_mode_(pub ::core::ffi::c_uint);
pub use self::rocsparse_storage_mode_ as rocsparse_storage_mode;
impl rocsparse_action_ {
    pub const rocsparse_action_symbolic: rocsparse_action_ = rocsparse_action_(0);
    pub const rocsparse_action_numeric: rocsparse_action_ = rocsparse_action_(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_action_(pub ::core::ffi::c_uint);
pub use self::rocsparse_action_ as rocsparse_action;
impl rocsparse_direction_ {
    pub const rocsparse_direction_row: rocsparse_direction_ = rocsparse_direction_(0);
    pub const rocsparse_direction_column: rocsparse_direction_ = rocsparse_direction_(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_direction_(pub ::core::ffi::c_uint);
pub use self::rocsparse_direction_ as rocsparse_direction;
impl rocsparse_hyb_partition_ {
    pub const rocsparse_hyb_partition_auto: rocsparse_hyb_partition_ = rocsparse_hyb_partition_(
        0,
    );
    pub const rocsparse_hyb_partition_user: rocsparse_hyb_partition_ = rocsparse_hyb_partition_(
        1,
    );
    pub const rocsparse_hyb_partition_max: rocsparse_hyb_partition_ = rocsparse_hyb_partition_(
        2,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_hyb_partition_(pub ::core::ffi::c_uint);
pub use self::rocsparse_hyb_partition_ as rocsparse_hyb_partition;
impl rocsparse_analysis_policy_ {
    pub const rocsparse_analysis_policy_reuse: rocsparse_analysis_policy_ = rocsparse_analysis_policy_(
        0,
    );
    pub const rocsparse_analysis_policy_force: rocsparse_analysis_policy_ = rocsparse_analysis_policy_(
        1,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_analysis_policy_(pub ::core::ffi::c_uint);
pub use self::rocsparse_analysis_policy_ as rocsparse_analysis_policy;
impl rocsparse_solve_policy_ {
    pub const rocsparse_solve_policy_auto: rocsparse_solve_policy_ = rocsparse_solve_policy_(
        0,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_solve_policy_(pub ::core::ffi::c_uint);
pub use self::rocsparse_solve_policy_ as rocsparse_solve_policy;
impl rocsparse_pointer_mode_ {
    pub const rocsparse_pointer_mode_host: rocsparse_pointer_mode_ = rocsparse_pointer_mode_(
        0,
    );
    pub const rocsparse_pointer_mode_device: rocsparse_pointer_mode_ = rocsparse_pointer_mode_(
        1,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_pointer_mode_(pub ::core::ffi::c_uint);
pub use self::rocsparse_pointer_mode_ as rocsparse_pointer_mode;
impl rocsparse_layer_mode {
    pub const rocsparse_layer_mode_none: rocsparse_layer_mode = rocsparse_layer_mode(0);
    pub const rocsparse_layer_mode_log_trace: rocsparse_layer_mode = rocsparse_layer_mode(
        1,
    );
    pub const rocsparse_layer_mode_log_bench: rocsparse_layer_mode = rocsparse_layer_mode(
        2,
    );
    pub const rocsparse_layer_mode_log_debug: rocsparse_layer_mode = rocsparse_layer_mode(
        4,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_layer_mode(pub ::core::ffi::c_uint);
impl rocsparse_status_ {
    pub const rocsparse_status_success: rocsparse_status_ = rocsparse_status_(0);
    pub const rocsparse_status_invalid_handle: rocsparse_status_ = rocsparse_status_(1);
    pub const rocsparse_status_not_implemented: rocsparse_status_ = rocsparse_status_(2);
    pub const rocsparse_status_invalid_pointer: rocsparse_status_ = rocsparse_status_(3);
    pub const rocsparse_status_invalid_size: rocsparse_status_ = rocsparse_status_(4);
    pub const rocsparse_status_memory_error: rocsparse_status_ = rocsparse_status_(5);
    pub const rocsparse_status_internal_error: rocsparse_status_ = rocsparse_status_(6);
    pub const rocsparse_status_invalid_value: rocsparse_status_ = rocsparse_status_(7);
    pub const rocsparse_status_arch_mismatch: rocsparse_status_ = rocsparse_status_(8);
    pub const rocsparse_status_zero_pivot: rocsparse_status_ = rocsparse_status_(9);
    pub const rocsparse_status_not_initialized: rocsparse_status_ = rocsparse_status_(
        10,
    );
    pub const rocsparse_status_type_mismatch: rocsparse_status_ = rocsparse_status_(11);
    pub const rocsparse_status_requires_sorted_storage: rocsparse_status_ = rocsparse_status_(
        12,
    );
    pub const rocsparse_status_thrown_exception: rocsparse_status_ = rocsparse_status_(
        13,
    );
    pub const rocsparse_status_continue: rocsparse_status_ = rocsparse_status_(14);
}
#[repr(transparent)]
#[must_use]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_status_(pub ::core::ffi::c_uint);
pub use self::rocsparse_status_ as rocsparse_status;
impl rocsparse_data_status_ {
    pub const rocsparse_data_status_success: rocsparse_data_status_ = rocsparse_data_status_(
        0,
    );
    pub const rocsparse_data_status_inf: rocsparse_data_status_ = rocsparse_data_status_(
        1,
    );
    pub const rocsparse_data_status_nan: rocsparse_data_status_ = rocsparse_data_status_(
        2,
    );
    pub const rocsparse_data_status_invalid_offset_ptr: rocsparse_data_status_ = rocsparse_data_status_(
        3,
    );
    pub const rocsparse_data_status_invalid_index: rocsparse_data_status_ = rocsparse_data_status_(
        4,
    );
    pub const rocsparse_data_status_duplicate_entry: rocsparse_data_status_ = rocsparse_data_status_(
        5,
    );
    pub const rocsparse_data_status_invalid_sorting: rocsparse_data_status_ = rocsparse_data_status_(
        6,
    );
    pub const rocsparse_data_status_invalid_fill: rocsparse_data_status_ = rocsparse_data_status_(
        7,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_data_status_(pub ::core::ffi::c_uint);
pub use self::rocsparse_data_status_ as rocsparse_data_status;
impl rocsparse_indextype_ {
    pub const rocsparse_indextype_u16: rocsparse_indextype_ = rocsparse_indextype_(1);
    pub const rocsparse_indextype_i32: rocsparse_indextype_ = rocsparse_indextype_(2);
    pub const rocsparse_indextype_i64: rocsparse_indextype_ = rocsparse_indextype_(3);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_indextype_(pub ::core::ffi::c_uint);
pub use self::rocsparse_indextype_ as rocsparse_indextype;
impl rocsparse_datatype_ {
    pub const rocsparse_datatype_f32_r: rocsparse_datatype_ = rocsparse_datatype_(151);
    pub const rocsparse_datatype_f64_r: rocsparse_datatype_ = rocsparse_datatype_(152);
    pub const rocsparse_datatype_f32_c: rocsparse_datatype_ = rocsparse_datatype_(154);
    pub const rocsparse_datatype_f64_c: rocsparse_datatype_ = rocsparse_datatype_(155);
    pub const rocsparse_datatype_i8_r: rocsparse_datatype_ = rocsparse_datatype_(160);
    pub const rocsparse_datatype_u8_r: rocsparse_datatype_ = rocsparse_datatype_(161);
    pub const rocsparse_datatype_i32_r: rocsparse_datatype_ = rocsparse_datatype_(162);
    pub const rocsparse_datatype_u32_r: rocsparse_datatype_ = rocsparse_datatype_(163);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_datatype_(pub ::core::ffi::c_uint);
pub use self::rocsparse_datatype_ as rocsparse_datatype;
impl rocsparse_format_ {
    pub const rocsparse_format_coo: rocsparse_format_ = rocsparse_format_(0);
    pub const rocsparse_format_coo_aos: rocsparse_format_ = rocsparse_format_(1);
    pub const rocsparse_format_csr: rocsparse_format_ = rocsparse_format_(2);
    pub const rocsparse_format_csc: rocsparse_format_ = rocsparse_format_(3);
    pub const rocsparse_format_ell: rocsparse_format_ = rocsparse_format_(4);
    pub const rocsparse_format_bell: rocsparse_format_ = rocsparse_format_(5);
    pub const rocsparse_format_bsr: rocsparse_format_ = rocsparse_format_(6);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_format_(pub ::core::ffi::c_uint);
pub use self::rocsparse_format_ as rocsparse_format;
impl rocsparse_order_ {
    pub const rocsparse_order_row: rocsparse_order_ = rocsparse_order_(0);
    pub const rocsparse_order_column: rocsparse_order_ = rocsparse_order_(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_order_(pub ::core::ffi::c_uint);
pub use self::rocsparse_order_ as rocsparse_order;
impl rocsparse_spmat_attribute_ {
    pub const rocsparse_spmat_fill_mode: rocsparse_spmat_attribute_ = rocsparse_spmat_attribute_(
        0,
    );
    pub const rocsparse_spmat_diag_type: rocsparse_spmat_attribute_ = rocsparse_spmat_attribute_(
        1,
    );
    pub const rocsparse_spmat_matrix_type: rocsparse_spmat_attribute_ = rocsparse_spmat_attribute_(
        2,
    );
    pub const rocsparse_spmat_storage_mode: rocsparse_spmat_attribute_ = rocsparse_spmat_attribute_(
        3,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_spmat_attribute_(pub ::core::ffi::c_uint);
pub use self::rocsparse_spmat_attribute_ as rocsparse_spmat_attribute;
impl rocsparse_sparse_to_sparse_alg_ {
    pub const rocsparse_sparse_to_sparse_alg_default: rocsparse_sparse_to_sparse_alg_ = rocsparse_sparse_to_sparse_alg_(
        0,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_sparse_to_sparse_alg_(pub ::core::ffi::c_uint);
pub use self::rocsparse_sparse_to_sparse_alg_ as rocsparse_sparse_to_sparse_alg;
impl rocsparse_sparse_to_sparse_stage_ {
    pub const rocsparse_sparse_to_sparse_stage_analysis: rocsparse_sparse_to_sparse_stage_ = rocsparse_sparse_to_sparse_stage_(
        0,
    );
    pub const rocsparse_sparse_to_sparse_stage_compute: rocsparse_sparse_to_sparse_stage_ = rocsparse_sparse_to_sparse_stage_(
        1,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_sparse_to_sparse_stage_(pub ::core::ffi::c_uint);
pub use self::rocsparse_sparse_to_sparse_stage_ as rocsparse_sparse_to_sparse_stage;
impl rocsparse_extract_alg_ {
    pub const rocsparse_extract_alg_default: rocsparse_extract_alg_ = rocsparse_extract_alg_(
        0,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_extract_alg_(pub ::core::ffi::c_uint);
pub use self::rocsparse_extract_alg_ as rocsparse_extract_alg;
impl rocsparse_extract_stage_ {
    pub const rocsparse_extract_stage_analysis: rocsparse_extract_stage_ = rocsparse_extract_stage_(
        0,
    );
    pub const rocsparse_extract_stage_compute: rocsparse_extract_stage_ = rocsparse_extract_stage_(
        1,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_extract_stage_(pub ::core::ffi::c_uint);
pub use self::rocsparse_extract_stage_ as rocsparse_extract_stage;
impl rocsparse_itilu0_alg_ {
    pub const rocsparse_itilu0_alg_default: rocsparse_itilu0_alg_ = rocsparse_itilu0_alg_(
        0,
    );
    pub const rocsparse_itilu0_alg_async_inplace: rocsparse_itilu0_alg_ = rocsparse_itilu0_alg_(
        1,
    );
    pub const rocsparse_itilu0_alg_async_split: rocsparse_itilu0_alg_ = rocsparse_itilu0_alg_(
        2,
    );
    pub const rocsparse_itilu0_alg_sync_split: rocsparse_itilu0_alg_ = rocsparse_itilu0_alg_(
        3,
    );
    pub const rocsparse_itilu0_alg_sync_split_fusion: rocsparse_itilu0_alg_ = rocsparse_itilu0_alg_(
        4,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_itilu0_alg_(pub ::core::ffi::c_uint);
pub use self::rocsparse_itilu0_alg_ as rocsparse_itilu0_alg;
impl rocsparse_itilu0_option_ {
    pub const rocsparse_itilu0_option_verbose: rocsparse_itilu0_option_ = rocsparse_itilu0_option_(
        1,
    );
    pub const rocsparse_itilu0_option_stopping_criteria: rocsparse_itilu0_option_ = rocsparse_itilu0_option_(
        2,
    );
    pub const rocsparse_itilu0_option_compute_nrm_correction: rocsparse_itilu0_option_ = rocsparse_itilu0_option_(
        4,
    );
    pub const rocsparse_itilu0_option_compute_nrm_residual: rocsparse_itilu0_option_ = rocsparse_itilu0_option_(
        8,
    );
    pub const rocsparse_itilu0_option_convergence_history: rocsparse_itilu0_option_ = rocsparse_itilu0_option_(
        16,
    );
    pub const rocsparse_itilu0_option_coo_format: rocsparse_itilu0_option_ = rocsparse_itilu0_option_(
        32,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_itilu0_option_(pub ::core::ffi::c_uint);
pub use self::rocsparse_itilu0_option_ as rocsparse_itilu0_option;
impl rocsparse_gtsv_interleaved_alg_ {
    pub const rocsparse_gtsv_interleaved_alg_default: rocsparse_gtsv_interleaved_alg_ = rocsparse_gtsv_interleaved_alg_(
        0,
    );
    pub const rocsparse_gtsv_interleaved_alg_thomas: rocsparse_gtsv_interleaved_alg_ = rocsparse_gtsv_interleaved_alg_(
        1,
    );
    pub const rocsparse_gtsv_interleaved_alg_lu: rocsparse_gtsv_interleaved_alg_ = rocsparse_gtsv_interleaved_alg_(
        2,
    );
    pub const rocsparse_gtsv_interleaved_alg_qr: rocsparse_gtsv_interleaved_alg_ = rocsparse_gtsv_interleaved_alg_(
        3,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_gtsv_interleaved_alg_(pub ::core::ffi::c_uint);
pub use self::rocsparse_gtsv_interleaved_alg_ as rocsparse_gtsv_interleaved_alg;
impl rocsparse_check_spmat_stage_ {
    pub const rocsparse_check_spmat_stage_buffer_size: rocsparse_check_spmat_stage_ = rocsparse_check_spmat_stage_(
        0,
    );
    pub const rocsparse_check_spmat_stage_compute: rocsparse_check_spmat_stage_ = rocsparse_check_spmat_stage_(
        1,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_check_spmat_stage_(pub ::core::ffi::c_uint);
pub use self::rocsparse_check_spmat_stage_ as rocsparse_check_spmat_stage;
impl rocsparse_spmv_stage_ {
    pub const rocsparse_spmv_stage_buffer_size: rocsparse_spmv_stage_ = rocsparse_spmv_stage_(
        1,
    );
    pub const rocsparse_spmv_stage_preprocess: rocsparse_spmv_stage_ = rocsparse_spmv_stage_(
        2,
    );
    pub const rocsparse_spmv_stage_compute: rocsparse_spmv_stage_ = rocsparse_spmv_stage_(
        3,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_spmv_stage_(pub ::core::ffi::c_uint);
pub use self::rocsparse_spmv_stage_ as rocsparse_spmv_stage;
impl rocsparse_spmv_alg_ {
    pub const rocsparse_spmv_alg_default: rocsparse_spmv_alg_ = rocsparse_spmv_alg_(0);
    pub const rocsparse_spmv_alg_coo: rocsparse_spmv_alg_ = rocsparse_spmv_alg_(1);
    pub const rocsparse_spmv_alg_csr_adaptive: rocsparse_spmv_alg_ = rocsparse_spmv_alg_(
        2,
    );
    pub const rocsparse_spmv_alg_csr_stream: rocsparse_spmv_alg_ = rocsparse_spmv_alg_(
        3,
    );
    pub const rocsparse_spmv_alg_ell: rocsparse_spmv_alg_ = rocsparse_spmv_alg_(4);
    pub const rocsparse_spmv_alg_coo_atomic: rocsparse_spmv_alg_ = rocsparse_spmv_alg_(
        5,
    );
    pub const rocsparse_spmv_alg_bsr: rocsparse_spmv_alg_ = rocsparse_spmv_alg_(6);
    pub const rocsparse_spmv_alg_csr_lrb: rocsparse_spmv_alg_ = rocsparse_spmv_alg_(7);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_spmv_alg_(pub ::core::ffi::c_uint);
pub use self::rocsparse_spmv_alg_ as rocsparse_spmv_alg;
impl rocsparse_spsv_alg_ {
    pub const rocsparse_spsv_alg_default: rocsparse_spsv_alg_ = rocsparse_spsv_alg_(0);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_spsv_alg_(pub ::core::ffi::c_uint);
pub use self::rocsparse_spsv_alg_ as rocsparse_spsv_alg;
impl rocsparse_spsv_stage_ {
    pub const rocsparse_spsv_stage_buffer_size: rocsparse_spsv_stage_ = rocsparse_spsv_stage_(
        1,
    );
    pub const rocsparse_spsv_stage_preprocess: rocsparse_spsv_stage_ = rocsparse_spsv_stage_(
        2,
    );
    pub const rocsparse_spsv_stage_compute: rocsparse_spsv_stage_ = rocsparse_spsv_stage_(
        3,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_spsv_stage_(pub ::core::ffi::c_uint);
pub use self::rocsparse_spsv_stage_ as rocsparse_spsv_stage;
impl rocsparse_spitsv_alg_ {
    pub const rocsparse_spitsv_alg_default: rocsparse_spitsv_alg_ = rocsparse_spitsv_alg_(
        0,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_spitsv_alg_(pub ::core::ffi::c_uint);
pub use self::rocsparse_spitsv_alg_ as rocsparse_spitsv_alg;
impl rocsparse_spitsv_stage_ {
    pub const rocsparse_spitsv_stage_buffer_size: rocsparse_spitsv_stage_ = rocsparse_spitsv_stage_(
        1,
    );
    pub const rocsparse_spitsv_stage_preprocess: rocsparse_spitsv_stage_ = rocsparse_spitsv_stage_(
        2,
    );
    pub const rocsparse_spitsv_stage_compute: rocsparse_spitsv_stage_ = rocsparse_spitsv_stage_(
        3,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_spitsv_stage_(pub ::core::ffi::c_uint);
pub use self::rocsparse_spitsv_stage_ as rocsparse_spitsv_stage;
impl rocsparse_spsm_alg_ {
    pub const rocsparse_spsm_alg_default: rocsparse_spsm_alg_ = rocsparse_spsm_alg_(0);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_spsm_alg_(pub ::core::ffi::c_uint);
pub use self::rocsparse_spsm_alg_ as rocsparse_spsm_alg;
impl rocsparse_spsm_stage_ {
    pub const rocsparse_spsm_stage_buffer_size: rocsparse_spsm_stage_ = rocsparse_spsm_stage_(
        1,
    );
    pub const rocsparse_spsm_stage_preprocess: rocsparse_spsm_stage_ = rocsparse_spsm_stage_(
        2,
    );
    pub const rocsparse_spsm_stage_compute: rocsparse_spsm_stage_ = rocsparse_spsm_stage_(
        3,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_spsm_stage_(pub ::core::ffi::c_uint);
pub use self::rocsparse_spsm_stage_ as rocsparse_spsm_stage;
impl rocsparse_spmm_alg_ {
    pub const rocsparse_spmm_alg_default: rocsparse_spmm_alg_ = rocsparse_spmm_alg_(0);
    pub const rocsparse_spmm_alg_csr: rocsparse_spmm_alg_ = rocsparse_spmm_alg_(1);
    pub const rocsparse_spmm_alg_coo_segmented: rocsparse_spmm_alg_ = rocsparse_spmm_alg_(
        2,
    );
    pub const rocsparse_spmm_alg_coo_atomic: rocsparse_spmm_alg_ = rocsparse_spmm_alg_(
        3,
    );
    pub const rocsparse_spmm_alg_csr_row_split: rocsparse_spmm_alg_ = rocsparse_spmm_alg_(
        4,
    );
    pub const rocsparse_spmm_alg_csr_merge: rocsparse_spmm_alg_ = rocsparse_spmm_alg_(5);
    pub const rocsparse_spmm_alg_coo_segmented_atomic: rocsparse_spmm_alg_ = rocsparse_spmm_alg_(
        6,
    );
    pub const rocsparse_spmm_alg_bell: rocsparse_spmm_alg_ = rocsparse_spmm_alg_(7);
    pub const rocsparse_spmm_alg_bsr: rocsparse_spmm_alg_ = rocsparse_spmm_alg_(8);
    pub const rocsparse_spmm_alg_csr_merge_path: rocsparse_spmm_alg_ = rocsparse_spmm_alg_(
        9,
    );
    pub const rocsparse_spmm_alg_csr_nnz_split: rocsparse_spmm_alg_ = rocsparse_spmm_alg_(
        5,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_spmm_alg_(pub ::core::ffi::c_uint);
pub use self::rocsparse_spmm_alg_ as rocsparse_spmm_alg;
impl rocsparse_sddmm_alg_ {
    pub const rocsparse_sddmm_alg_default: rocsparse_sddmm_alg_ = rocsparse_sddmm_alg_(
        0,
    );
    pub const rocsparse_sddmm_alg_dense: rocsparse_sddmm_alg_ = rocsparse_sddmm_alg_(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_sddmm_alg_(pub ::core::ffi::c_uint);
pub use self::rocsparse_sddmm_alg_ as rocsparse_sddmm_alg;
impl rocsparse_sparse_to_dense_alg_ {
    pub const rocsparse_sparse_to_dense_alg_default: rocsparse_sparse_to_dense_alg_ = rocsparse_sparse_to_dense_alg_(
        0,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_sparse_to_dense_alg_(pub ::core::ffi::c_uint);
pub use self::rocsparse_sparse_to_dense_alg_ as rocsparse_sparse_to_dense_alg;
impl rocsparse_dense_to_sparse_alg_ {
    pub const rocsparse_dense_to_sparse_alg_default: rocsparse_dense_to_sparse_alg_ = rocsparse_dense_to_sparse_alg_(
        0,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_dense_to_sparse_alg_(pub ::core::ffi::c_uint);
pub use self::rocsparse_dense_to_sparse_alg_ as rocsparse_dense_to_sparse_alg;
impl rocsparse_spmm_stage_ {
    pub const rocsparse_spmm_stage_buffer_size: rocsparse_spmm_stage_ = rocsparse_spmm_stage_(
        1,
    );
    pub const rocsparse_spmm_stage_preprocess: rocsparse_spmm_stage_ = rocsparse_spmm_stage_(
        2,
    );
    pub const rocsparse_spmm_stage_compute: rocsparse_spmm_stage_ = rocsparse_spmm_stage_(
        3,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_spmm_stage_(pub ::core::ffi::c_uint);
pub use self::rocsparse_spmm_stage_ as rocsparse_spmm_stage;
impl rocsparse_spgemm_stage_ {
    pub const rocsparse_spgemm_stage_buffer_size: rocsparse_spgemm_stage_ = rocsparse_spgemm_stage_(
        1,
    );
    pub const rocsparse_spgemm_stage_nnz: rocsparse_spgemm_stage_ = rocsparse_spgemm_stage_(
        2,
    );
    pub const rocsparse_spgemm_stage_compute: rocsparse_spgemm_stage_ = rocsparse_spgemm_stage_(
        3,
    );
    pub const rocsparse_spgemm_stage_symbolic: rocsparse_spgemm_stage_ = rocsparse_spgemm_stage_(
        4,
    );
    pub const rocsparse_spgemm_stage_numeric: rocsparse_spgemm_stage_ = rocsparse_spgemm_stage_(
        5,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_spgemm_stage_(pub ::core::ffi::c_uint);
pub use self::rocsparse_spgemm_stage_ as rocsparse_spgemm_stage;
impl rocsparse_spgemm_alg_ {
    pub const rocsparse_spgemm_alg_default: rocsparse_spgemm_alg_ = rocsparse_spgemm_alg_(
        0,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_spgemm_alg_(pub ::core::ffi::c_uint);
pub use self::rocsparse_spgemm_alg_ as rocsparse_spgemm_alg;
impl rocsparse_gpsv_interleaved_alg_ {
    pub const rocsparse_gpsv_interleaved_alg_default: rocsparse_gpsv_interleaved_alg_ = rocsparse_gpsv_interleaved_alg_(
        0,
    );
    pub const rocsparse_gpsv_interleaved_alg_qr: rocsparse_gpsv_interleaved_alg_ = rocsparse_gpsv_interleaved_alg_(
        1,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsparse_gpsv_interleaved_alg_(pub ::core::ffi::c_uint);
pub use self::rocsparse_gpsv_interleaved_alg_ as rocsparse_gpsv_interleaved_alg;

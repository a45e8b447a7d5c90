// Written by `cargo xtask bindings` from bindings.toml. Do not edit.

pub type rocblas_layer_mode_flags = u32;
impl rocblas_layer_mode_ex_ {
    pub const rocblas_layer_mode_ex_log_kernel: rocblas_layer_mode_ex_ = rocblas_layer_mode_ex_(
        16,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocblas_layer_mode_ex_(pub ::core::ffi::c_uint);
pub use self::rocblas_layer_mode_ex_ as rocblas_layer_mode_ex;
impl rocblas_direct_ {
    pub const rocblas_forward_direction: rocblas_direct_ = rocblas_direct_(171);
    pub const rocblas_backward_direction: rocblas_direct_ = rocblas_direct_(172);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocblas_direct_(pub ::core::ffi::c_uint);
pub use self::rocblas_direct_ as rocblas_direct;
impl rocblas_storev_ {
    pub const rocblas_column_wise: rocblas_storev_ = rocblas_storev_(181);
    pub const rocblas_row_wise: rocblas_storev_ = rocblas_storev_(182);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocblas_storev_(pub ::core::ffi::c_uint);
pub use self::rocblas_storev_ as rocblas_storev;
impl rocblas_svect_ {
    pub const rocblas_svect_all: rocblas_svect_ = rocblas_svect_(191);
    pub const rocblas_svect_singular: rocblas_svect_ = rocblas_svect_(192);
    pub const rocblas_svect_overwrite: rocblas_svect_ = rocblas_svect_(193);
    pub const rocblas_svect_none: rocblas_svect_ = rocblas_svect_(194);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocblas_svect_(pub ::core::ffi::c_uint);
pub use self::rocblas_svect_ as rocblas_svect;
impl rocblas_workmode_ {
    pub const rocblas_outofplace: rocblas_workmode_ = rocblas_workmode_(201);
    pub const rocblas_inplace: rocblas_workmode_ = rocblas_workmode_(202);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocblas_workmode_(pub ::core::ffi::c_uint);
pub use self::rocblas_workmode_ as rocblas_workmode;
impl rocblas_evect_ {
    pub const rocblas_evect_original: rocblas_evect_ = rocblas_evect_(211);
    pub const rocblas_evect_tridiagonal: rocblas_evect_ = rocblas_evect_(212);
    pub const rocblas_evect_none: rocblas_evect_ = rocblas_evect_(213);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocblas_evect_(pub ::core::ffi::c_uint);
pub use self::rocblas_evect_ as rocblas_evect;
impl rocblas_eform_ {
    pub const rocblas_eform_ax: rocblas_eform_ = rocblas_eform_(221);
    pub const rocblas_eform_abx: rocblas_eform_ = rocblas_eform_(222);
    pub const rocblas_eform_bax: rocblas_eform_ = rocblas_eform_(223);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocblas_eform_(pub ::core::ffi::c_uint);
pub use self::rocblas_eform_ as rocblas_eform;
impl rocblas_erange_ {
    pub const rocblas_erange_all: rocblas_erange_ = rocblas_erange_(231);
    pub const rocblas_erange_value: rocblas_erange_ = rocblas_erange_(232);
    pub const rocblas_erange_index: rocblas_erange_ = rocblas_erange_(233);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocblas_erange_(pub ::core::ffi::c_uint);
pub use self::rocblas_erange_ as rocblas_erange;
impl rocblas_eorder_ {
    pub const rocblas_eorder_blocks: rocblas_eorder_ = rocblas_eorder_(241);
    pub const rocblas_eorder_entire: rocblas_eorder_ = rocblas_eorder_(242);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocblas_eorder_(pub ::core::ffi::c_uint);
pub use self::rocblas_eorder_ as rocblas_eorder;
impl rocblas_esort_ {
    pub const rocblas_esort_none: rocblas_esort_ = rocblas_esort_(251);
    pub const rocblas_esort_ascending: rocblas_esort_ = rocblas_esort_(252);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocblas_esort_(pub ::core::ffi::c_uint);
pub use self::rocblas_esort_ as rocblas_esort;
impl rocblas_srange_ {
    pub const rocblas_srange_all: rocblas_srange_ = rocblas_srange_(261);
    pub const rocblas_srange_value: rocblas_srange_ = rocblas_srange_(262);
    pub const rocblas_srange_index: rocblas_srange_ = rocblas_srange_(263);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocblas_srange_(pub ::core::ffi::c_uint);
pub use self::rocblas_srange_ as rocblas_srange;
#[repr(C)]
#[derive(Debug)]
pub struct rocsolver_rfinfo_ {
    _unused: [u8; 0],
}
pub type rocsolver_rfinfo = *mut rocsolver_rfinfo_;
impl rocsolver_rfinfo_mode_ {
    pub const rocsolver_rfinfo_mode_lu: rocsolver_rfinfo_mode_ = rocsolver_rfinfo_mode_(
        271,
    );
    pub const rocsolver_rfinfo_mode_cholesky: rocsolver_rfinfo_mode_ = rocsolver_rfinfo_mode_(
        272,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsolver_rfinfo_mode_(pub ::core::ffi::c_uint);
pub use self::rocsolver_rfinfo_mode_ as rocsolver_rfinfo_mode;
impl rocblas_pivot_ {
    pub const rocblas_pivot_variable: rocblas_pivot_ = rocblas_pivot_(281);
    pub const rocblas_pivot_top: rocblas_pivot_ = rocblas_pivot_(282);
    pub const rocblas_pivot_bottom: rocblas_pivot_ = rocblas_pivot_(283);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocblas_pivot_(pub ::core::ffi::c_uint);
pub use self::rocblas_pivot_ as rocblas_pivot;
impl rocsolver_alg_mode_ {
    pub const rocsolver_alg_mode_gpu: rocsolver_alg_mode_ = rocsolver_alg_mode_(291);
    pub const rocsolver_alg_mode_hybrid: rocsolver_alg_mode_ = rocsolver_alg_mode_(292);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsolver_alg_mode_(pub ::core::ffi::c_uint);
pub use self::rocsolver_alg_mode_ as rocsolver_alg_mode;
impl rocsolver_function_ {
    pub const rocsolver_function_bdsqr: rocsolver_function_ = rocsolver_function_(401);
    pub const rocsolver_function_gesvd: rocsolver_function_ = rocsolver_function_(402);
    pub const rocsolver_function_sterf: rocsolver_function_ = rocsolver_function_(403);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocsolver_function_(pub ::core::ffi::c_uint);
pub use self::rocsolver_function_ as rocsolver_function;

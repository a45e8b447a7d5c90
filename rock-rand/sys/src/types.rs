// Written by `cargo xtask bindings` from bindings.toml. Do not edit.

#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct rocrand_discrete_distribution_st {
    pub size: ::core::ffi::c_uint,
    pub offset: ::core::ffi::c_uint,
    pub alias: *mut ::core::ffi::c_uint,
    pub probability: *mut f64,
    pub cdf: *mut f64,
}
impl Default for rocrand_discrete_distribution_st {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub type rocrand_discrete_distribution = *mut rocrand_discrete_distribution_st;
#[repr(C)]
#[derive(Debug)]
pub struct rocrand_generator_base_type {
    _unused: [u8; 0],
}
pub type rocrand_generator = *mut rocrand_generator_base_type;
impl rocrand_status {
    pub const ROCRAND_STATUS_SUCCESS: rocrand_status = rocrand_status(0);
    pub const ROCRAND_STATUS_VERSION_MISMATCH: rocrand_status = rocrand_status(100);
    pub const ROCRAND_STATUS_NOT_CREATED: rocrand_status = rocrand_status(101);
    pub const ROCRAND_STATUS_ALLOCATION_FAILED: rocrand_status = rocrand_status(102);
    pub const ROCRAND_STATUS_TYPE_ERROR: rocrand_status = rocrand_status(103);
    pub const ROCRAND_STATUS_OUT_OF_RANGE: rocrand_status = rocrand_status(104);
    pub const ROCRAND_STATUS_LENGTH_NOT_MULTIPLE: rocrand_status = rocrand_status(105);
    pub const ROCRAND_STATUS_DOUBLE_PRECISION_REQUIRED: rocrand_status = rocrand_status(
        106,
    );
    pub const ROCRAND_STATUS_LAUNCH_FAILURE: rocrand_status = rocrand_status(107);
    pub const ROCRAND_STATUS_INTERNAL_ERROR: rocrand_status = rocrand_status(108);
}
#[repr(transparent)]
#[must_use]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocrand_status(pub ::core::ffi::c_uint);
impl rocrand_rng_type {
    pub const ROCRAND_RNG_PSEUDO_DEFAULT: rocrand_rng_type = rocrand_rng_type(400);
    pub const ROCRAND_RNG_PSEUDO_XORWOW: rocrand_rng_type = rocrand_rng_type(401);
    pub const ROCRAND_RNG_PSEUDO_MRG32K3A: rocrand_rng_type = rocrand_rng_type(402);
    pub const ROCRAND_RNG_PSEUDO_MTGP32: rocrand_rng_type = rocrand_rng_type(403);
    pub const ROCRAND_RNG_PSEUDO_PHILOX4_32_10: rocrand_rng_type = rocrand_rng_type(404);
    pub const ROCRAND_RNG_PSEUDO_MRG31K3P: rocrand_rng_type = rocrand_rng_type(405);
    pub const ROCRAND_RNG_PSEUDO_LFSR113: rocrand_rng_type = rocrand_rng_type(406);
    pub const ROCRAND_RNG_PSEUDO_MT19937: rocrand_rng_type = rocrand_rng_type(407);
    pub const ROCRAND_RNG_PSEUDO_THREEFRY2_32_20: rocrand_rng_type = rocrand_rng_type(
        408,
    );
    pub const ROCRAND_RNG_PSEUDO_THREEFRY2_64_20: rocrand_rng_type = rocrand_rng_type(
        409,
    );
    pub const ROCRAND_RNG_PSEUDO_THREEFRY4_32_20: rocrand_rng_type = rocrand_rng_type(
        410,
    );
    pub const ROCRAND_RNG_PSEUDO_THREEFRY4_64_20: rocrand_rng_type = rocrand_rng_type(
        411,
    );
    pub const ROCRAND_RNG_QUASI_DEFAULT: rocrand_rng_type = rocrand_rng_type(500);
    pub const ROCRAND_RNG_QUASI_SOBOL32: rocrand_rng_type = rocrand_rng_type(501);
    pub const ROCRAND_RNG_QUASI_SCRAMBLED_SOBOL32: rocrand_rng_type = rocrand_rng_type(
        502,
    );
    pub const ROCRAND_RNG_QUASI_SOBOL64: rocrand_rng_type = rocrand_rng_type(504);
    pub const ROCRAND_RNG_QUASI_SCRAMBLED_SOBOL64: rocrand_rng_type = rocrand_rng_type(
        505,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocrand_rng_type(pub ::core::ffi::c_uint);
impl rocrand_ordering {
    pub const ROCRAND_ORDERING_PSEUDO_BEST: rocrand_ordering = rocrand_ordering(100);
    pub const ROCRAND_ORDERING_PSEUDO_DEFAULT: rocrand_ordering = rocrand_ordering(101);
    pub const ROCRAND_ORDERING_PSEUDO_SEEDED: rocrand_ordering = rocrand_ordering(102);
    pub const ROCRAND_ORDERING_PSEUDO_LEGACY: rocrand_ordering = rocrand_ordering(103);
    pub const ROCRAND_ORDERING_PSEUDO_DYNAMIC: rocrand_ordering = rocrand_ordering(104);
    pub const ROCRAND_ORDERING_QUASI_DEFAULT: rocrand_ordering = rocrand_ordering(201);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocrand_ordering(pub ::core::ffi::c_uint);
impl rocrand_direction_vector_set {
    pub const ROCRAND_DIRECTION_VECTORS_32_JOEKUO6: rocrand_direction_vector_set = rocrand_direction_vector_set(
        101,
    );
    pub const ROCRAND_SCRAMBLED_DIRECTION_VECTORS_32_JOEKUO6: rocrand_direction_vector_set = rocrand_direction_vector_set(
        102,
    );
    pub const ROCRAND_DIRECTION_VECTORS_64_JOEKUO6: rocrand_direction_vector_set = rocrand_direction_vector_set(
        103,
    );
    pub const ROCRAND_SCRAMBLED_DIRECTION_VECTORS_64_JOEKUO6: rocrand_direction_vector_set = rocrand_direction_vector_set(
        104,
    );
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct rocrand_direction_vector_set(pub ::core::ffi::c_uint);

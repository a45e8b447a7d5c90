// Written by `cargo xtask bindings` from bindings.toml. Do not edit.

rock_core::c_functions! {
    in crate::LIBRARY;
    pub fn rocrand_create_generator(generator: *mut rocrand_generator, rng_type: rocrand_rng_type) -> rocrand_status;
    pub fn rocrand_create_generator_host(generator: *mut rocrand_generator, rng_type: rocrand_rng_type) -> rocrand_status;
    pub fn rocrand_create_generator_host_blocking(generator: *mut rocrand_generator, rng_type: rocrand_rng_type) -> rocrand_status;
    pub fn rocrand_destroy_generator(generator: rocrand_generator) -> rocrand_status;
    pub fn rocrand_generate(generator: rocrand_generator, output_data: *mut c_uint, n: usize) -> rocrand_status;
    pub fn rocrand_generate_long_long(generator: rocrand_generator, output_data: *mut c_ulonglong, n: usize) -> rocrand_status;
    pub fn rocrand_generate_char(generator: rocrand_generator, output_data: *mut c_uchar, n: usize) -> rocrand_status;
    pub fn rocrand_generate_short(generator: rocrand_generator, output_data: *mut c_ushort, n: usize) -> rocrand_status;
    pub fn rocrand_generate_uniform(generator: rocrand_generator, output_data: *mut f32, n: usize) -> rocrand_status;
    pub fn rocrand_generate_uniform_double(generator: rocrand_generator, output_data: *mut f64, n: usize) -> rocrand_status;
    pub fn rocrand_generate_normal(generator: rocrand_generator, output_data: *mut f32, n: usize, mean: f32, stddev: f32) -> rocrand_status;
    pub fn rocrand_generate_normal_double(generator: rocrand_generator, output_data: *mut f64, n: usize, mean: f64, stddev: f64) -> rocrand_status;
    pub fn rocrand_generate_log_normal(generator: rocrand_generator, output_data: *mut f32, n: usize, mean: f32, stddev: f32) -> rocrand_status;
    pub fn rocrand_generate_log_normal_double(generator: rocrand_generator, output_data: *mut f64, n: usize, mean: f64, stddev: f64) -> rocrand_status;
    pub fn rocrand_generate_poisson(generator: rocrand_generator, output_data: *mut c_uint, n: usize, lambda: f64) -> rocrand_status;
    pub fn rocrand_initialize_generator(generator: rocrand_generator) -> rocrand_status;
    pub fn rocrand_set_stream(generator: rocrand_generator, stream: hipStream_t) -> rocrand_status;
    pub fn rocrand_set_seed(generator: rocrand_generator, seed: c_ulonglong) -> rocrand_status;
    pub fn rocrand_set_offset(generator: rocrand_generator, offset: c_ulonglong) -> rocrand_status;
    pub fn rocrand_set_ordering(generator: rocrand_generator, order: rocrand_ordering) -> rocrand_status;
    pub fn rocrand_set_quasi_random_generator_dimensions(generator: rocrand_generator, dimensions: c_uint) -> rocrand_status;
    pub fn rocrand_get_version(version: *mut c_int) -> rocrand_status;
    pub fn rocrand_create_poisson_distribution(lambda: f64, discrete_distribution: *mut rocrand_discrete_distribution) -> rocrand_status;
    pub fn rocrand_create_discrete_distribution(probabilities: *const f64, size: c_uint, offset: c_uint, discrete_distribution: *mut rocrand_discrete_distribution) -> rocrand_status;
    pub fn rocrand_destroy_discrete_distribution(discrete_distribution: rocrand_discrete_distribution) -> rocrand_status;
    pub fn rocrand_get_direction_vectors32(vectors: *mut *const c_uint, set: rocrand_direction_vector_set) -> rocrand_status;
    pub fn rocrand_get_direction_vectors64(vectors: *mut *const c_ulonglong, set: rocrand_direction_vector_set) -> rocrand_status;
    pub fn rocrand_get_scramble_constants32(constants: *mut *const c_uint) -> rocrand_status;
    pub fn rocrand_get_scramble_constants64(constants: *mut *const c_ulonglong) -> rocrand_status;
}

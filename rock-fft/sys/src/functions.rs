// Written by `cargo xtask bindings` from bindings.toml. Do not edit.

rock_core::c_functions! {
    in crate::LIBRARY;
    pub fn rocfft_setup() -> rocfft_status;
    pub fn rocfft_cleanup() -> rocfft_status;
    pub fn rocfft_plan_create(plan: *mut rocfft_plan, placement: rocfft_result_placement, transform_type: rocfft_transform_type, precision: rocfft_precision, dimensions: usize, lengths: *const usize, number_of_transforms: usize, description: rocfft_plan_description) -> rocfft_status;
    pub fn rocfft_execute(plan: rocfft_plan, in_buffer: *mut *mut c_void, out_buffer: *mut *mut c_void, info: rocfft_execution_info) -> rocfft_status;
    pub fn rocfft_plan_destroy(plan: rocfft_plan) -> rocfft_status;
    pub fn rocfft_plan_description_set_scale_factor(description: rocfft_plan_description, scale_factor: f64) -> rocfft_status;
    pub fn rocfft_plan_description_set_data_layout(description: rocfft_plan_description, in_array_type: rocfft_array_type, out_array_type: rocfft_array_type, in_offsets: *const usize, out_offsets: *const usize, in_strides_size: usize, in_strides: *const usize, in_distance: usize, out_strides_size: usize, out_strides: *const usize, out_distance: usize) -> rocfft_status;
    pub fn rocfft_field_create(field: *mut rocfft_field) -> rocfft_status;
    pub fn rocfft_field_destroy(field: rocfft_field) -> rocfft_status;
    pub fn rocfft_get_version_string(buf: *mut c_char, len: usize) -> rocfft_status;
    pub fn rocfft_plan_description_set_comm(description: rocfft_plan_description, comm_type: rocfft_comm_type, comm_handle: *mut c_void) -> rocfft_status;
    pub fn rocfft_brick_create(brick: *mut rocfft_brick, field_lower: *const usize, field_upper: *const usize, brick_stride: *const usize, dim_with_batch: usize, deviceID: c_int) -> rocfft_status;
    pub fn rocfft_brick_destroy(brick: rocfft_brick) -> rocfft_status;
    pub fn rocfft_field_add_brick(field: rocfft_field, brick: rocfft_brick) -> rocfft_status;
    pub fn rocfft_plan_description_add_infield(description: rocfft_plan_description, field: rocfft_field) -> rocfft_status;
    pub fn rocfft_plan_description_add_outfield(description: rocfft_plan_description, field: rocfft_field) -> rocfft_status;
    pub fn rocfft_plan_get_work_buffer_size(plan: rocfft_plan, size_in_bytes: *mut usize) -> rocfft_status;
    pub fn rocfft_plan_get_print(plan: rocfft_plan) -> rocfft_status;
    pub fn rocfft_plan_description_create(description: *mut rocfft_plan_description) -> rocfft_status;
    pub fn rocfft_plan_description_destroy(description: rocfft_plan_description) -> rocfft_status;
    pub fn rocfft_execution_info_create(info: *mut rocfft_execution_info) -> rocfft_status;
    pub fn rocfft_execution_info_destroy(info: rocfft_execution_info) -> rocfft_status;
    pub fn rocfft_execution_info_set_work_buffer(info: rocfft_execution_info, work_buffer: *mut c_void, size_in_bytes: usize) -> rocfft_status;
    pub fn rocfft_execution_info_set_stream(info: rocfft_execution_info, stream: *mut c_void) -> rocfft_status;
    pub fn rocfft_execution_info_set_load_callback(info: rocfft_execution_info, cb_functions: *mut *mut c_void, cb_data: *mut *mut c_void, shared_mem_bytes: usize) -> rocfft_status;
    pub fn rocfft_execution_info_set_store_callback(info: rocfft_execution_info, cb_functions: *mut *mut c_void, cb_data: *mut *mut c_void, shared_mem_bytes: usize) -> rocfft_status;
    pub fn rocfft_cache_serialize(buffer: *mut *mut c_void, buffer_len_bytes: *mut usize) -> rocfft_status;
    pub fn rocfft_cache_buffer_free(buffer: *mut c_void) -> rocfft_status;
    pub fn rocfft_cache_deserialize(buffer: *const c_void, buffer_len_bytes: usize) -> rocfft_status;
}

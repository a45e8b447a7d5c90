// Written by `cargo xtask bindings` from bindings.toml. Do not edit.

/// Has the C compiler check each expression's value over the dist's headers.
fn c_compiler_agrees(facts: &[(&str, usize)]) -> Result<(), String> {
    let mut source = format!("#include <stddef.h>\n{HEADER}");
    for (expression, value) in facts {
        source += &format!("_Static_assert({expression} == {value}, \"differs from Rust\");\n");
    }
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("layouts.c");
    std::fs::write(&file, source).unwrap();
    let dist = rock_harness::dist();
    let output = rock_harness::cc()
        .args(["-fsyntax-only", "-w", "-I"])
        .args([dist.join("include"), file])
        .output()
        .expect("cc must run");
    if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stderr).into()) }
}

#[test]
#[ignore = "needs a dist"]
fn every_type_has_the_layout_that_c_gives_it() {
    c_compiler_agrees(LAYOUTS).unwrap_or_else(|errors| panic!("{errors}"));
    let (expression, value) = LAYOUTS[0];
    let errors = c_compiler_agrees(&[(expression, value + 1)]).unwrap_err();
    assert!(errors.contains("differs from Rust"), "{errors}");
}

const HEADER: &str = r#"#define __HIP_PLATFORM_AMD__
#define ROCSPARSE_AXPYI_H
#define ROCSPARSE_DOTCI_H
#define ROCSPARSE_DOTI_H
#define ROCSPARSE_GTHR_H
#define ROCSPARSE_GTHRZ_H
#define ROCSPARSE_ROTI_H
#define ROCSPARSE_SCTR_H
#include <rocsparse/rocsparse.h>
"#;

const LAYOUTS: &[(&str, usize)] = &[
    ("sizeof(enum rocsparse_action_)", size_of::<rocsparse_action_>()),
    ("_Alignof(enum rocsparse_action_)", align_of::<rocsparse_action_>()),
    ("sizeof(enum rocsparse_analysis_policy_)", size_of::<rocsparse_analysis_policy_>()),
    ("_Alignof(enum rocsparse_analysis_policy_)", align_of::<rocsparse_analysis_policy_>()),
    ("sizeof(enum rocsparse_check_spmat_stage_)", size_of::<rocsparse_check_spmat_stage_>()),
    ("_Alignof(enum rocsparse_check_spmat_stage_)", align_of::<rocsparse_check_spmat_stage_>()),
    ("sizeof(enum rocsparse_data_status_)", size_of::<rocsparse_data_status_>()),
    ("_Alignof(enum rocsparse_data_status_)", align_of::<rocsparse_data_status_>()),
    ("sizeof(enum rocsparse_datatype_)", size_of::<rocsparse_datatype_>()),
    ("_Alignof(enum rocsparse_datatype_)", align_of::<rocsparse_datatype_>()),
    ("sizeof(enum rocsparse_dense_to_sparse_alg_)", size_of::<rocsparse_dense_to_sparse_alg_>()),
    ("_Alignof(enum rocsparse_dense_to_sparse_alg_)", align_of::<rocsparse_dense_to_sparse_alg_>()),
    ("sizeof(enum rocsparse_diag_type_)", size_of::<rocsparse_diag_type_>()),
    ("_Alignof(enum rocsparse_diag_type_)", align_of::<rocsparse_diag_type_>()),
    ("sizeof(enum rocsparse_direction_)", size_of::<rocsparse_direction_>()),
    ("_Alignof(enum rocsparse_direction_)", align_of::<rocsparse_direction_>()),
    ("sizeof(rocsparse_double_complex)", size_of::<rocsparse_double_complex>()),
    ("_Alignof(rocsparse_double_complex)", align_of::<rocsparse_double_complex>()),
    ("offsetof(rocsparse_double_complex, x)", offset_of!(rocsparse_double_complex, x)),
    ("offsetof(rocsparse_double_complex, y)", offset_of!(rocsparse_double_complex, y)),
    ("sizeof(enum rocsparse_extract_alg_)", size_of::<rocsparse_extract_alg_>()),
    ("_Alignof(enum rocsparse_extract_alg_)", align_of::<rocsparse_extract_alg_>()),
    ("sizeof(enum rocsparse_extract_stage_)", size_of::<rocsparse_extract_stage_>()),
    ("_Alignof(enum rocsparse_extract_stage_)", align_of::<rocsparse_extract_stage_>()),
    ("sizeof(enum rocsparse_fill_mode_)", size_of::<rocsparse_fill_mode_>()),
    ("_Alignof(enum rocsparse_fill_mode_)", align_of::<rocsparse_fill_mode_>()),
    ("sizeof(rocsparse_float_complex)", size_of::<rocsparse_float_complex>()),
    ("_Alignof(rocsparse_float_complex)", align_of::<rocsparse_float_complex>()),
    ("offsetof(rocsparse_float_complex, x)", offset_of!(rocsparse_float_complex, x)),
    ("offsetof(rocsparse_float_complex, y)", offset_of!(rocsparse_float_complex, y)),
    ("sizeof(enum rocsparse_format_)", size_of::<rocsparse_format_>()),
    ("_Alignof(enum rocsparse_format_)", align_of::<rocsparse_format_>()),
    ("sizeof(enum rocsparse_gpsv_interleaved_alg_)", size_of::<rocsparse_gpsv_interleaved_alg_>()),
    ("_Alignof(enum rocsparse_gpsv_interleaved_alg_)", align_of::<rocsparse_gpsv_interleaved_alg_>()),
    ("sizeof(enum rocsparse_gtsv_interleaved_alg_)", size_of::<rocsparse_gtsv_interleaved_alg_>()),
    ("_Alignof(enum rocsparse_gtsv_interleaved_alg_)", align_of::<rocsparse_gtsv_interleaved_alg_>()),
    ("sizeof(enum rocsparse_hyb_partition_)", size_of::<rocsparse_hyb_partition_>()),
    ("_Alignof(enum rocsparse_hyb_partition_)", align_of::<rocsparse_hyb_partition_>()),
    ("sizeof(enum rocsparse_index_base_)", size_of::<rocsparse_index_base_>()),
    ("_Alignof(enum rocsparse_index_base_)", align_of::<rocsparse_index_base_>()),
    ("sizeof(enum rocsparse_indextype_)", size_of::<rocsparse_indextype_>()),
    ("_Alignof(enum rocsparse_indextype_)", align_of::<rocsparse_indextype_>()),
    ("sizeof(enum rocsparse_itilu0_alg_)", size_of::<rocsparse_itilu0_alg_>()),
    ("_Alignof(enum rocsparse_itilu0_alg_)", align_of::<rocsparse_itilu0_alg_>()),
    ("sizeof(enum rocsparse_itilu0_option_)", size_of::<rocsparse_itilu0_option_>()),
    ("_Alignof(enum rocsparse_itilu0_option_)", align_of::<rocsparse_itilu0_option_>()),
    ("sizeof(enum rocsparse_layer_mode)", size_of::<rocsparse_layer_mode>()),
    ("_Alignof(enum rocsparse_layer_mode)", align_of::<rocsparse_layer_mode>()),
    ("sizeof(enum rocsparse_matrix_type_)", size_of::<rocsparse_matrix_type_>()),
    ("_Alignof(enum rocsparse_matrix_type_)", align_of::<rocsparse_matrix_type_>()),
    ("sizeof(enum rocsparse_operation_)", size_of::<rocsparse_operation_>()),
    ("_Alignof(enum rocsparse_operation_)", align_of::<rocsparse_operation_>()),
    ("sizeof(enum rocsparse_order_)", size_of::<rocsparse_order_>()),
    ("_Alignof(enum rocsparse_order_)", align_of::<rocsparse_order_>()),
    ("sizeof(enum rocsparse_pointer_mode_)", size_of::<rocsparse_pointer_mode_>()),
    ("_Alignof(enum rocsparse_pointer_mode_)", align_of::<rocsparse_pointer_mode_>()),
    ("sizeof(enum rocsparse_sddmm_alg_)", size_of::<rocsparse_sddmm_alg_>()),
    ("_Alignof(enum rocsparse_sddmm_alg_)", align_of::<rocsparse_sddmm_alg_>()),
    ("sizeof(enum rocsparse_solve_policy_)", size_of::<rocsparse_solve_policy_>()),
    ("_Alignof(enum rocsparse_solve_policy_)", align_of::<rocsparse_solve_policy_>()),
    ("sizeof(enum rocsparse_sparse_to_dense_alg_)", size_of::<rocsparse_sparse_to_dense_alg_>()),
    ("_Alignof(enum rocsparse_sparse_to_dense_alg_)", align_of::<rocsparse_sparse_to_dense_alg_>()),
    ("sizeof(enum rocsparse_sparse_to_sparse_alg_)", size_of::<rocsparse_sparse_to_sparse_alg_>()),
    ("_Alignof(enum rocsparse_sparse_to_sparse_alg_)", align_of::<rocsparse_sparse_to_sparse_alg_>()),
    ("sizeof(enum rocsparse_sparse_to_sparse_stage_)", size_of::<rocsparse_sparse_to_sparse_stage_>()),
    ("_Alignof(enum rocsparse_sparse_to_sparse_stage_)", align_of::<rocsparse_sparse_to_sparse_stage_>()),
    ("sizeof(enum rocsparse_spgemm_alg_)", size_of::<rocsparse_spgemm_alg_>()),
    ("_Alignof(enum rocsparse_spgemm_alg_)", align_of::<rocsparse_spgemm_alg_>()),
    ("sizeof(enum rocsparse_spgemm_stage_)", size_of::<rocsparse_spgemm_stage_>()),
    ("_Alignof(enum rocsparse_spgemm_stage_)", align_of::<rocsparse_spgemm_stage_>()),
    ("sizeof(enum rocsparse_spitsv_alg_)", size_of::<rocsparse_spitsv_alg_>()),
    ("_Alignof(enum rocsparse_spitsv_alg_)", align_of::<rocsparse_spitsv_alg_>()),
    ("sizeof(enum rocsparse_spitsv_stage_)", size_of::<rocsparse_spitsv_stage_>()),
    ("_Alignof(enum rocsparse_spitsv_stage_)", align_of::<rocsparse_spitsv_stage_>()),
    ("sizeof(enum rocsparse_spmat_attribute_)", size_of::<rocsparse_spmat_attribute_>()),
    ("_Alignof(enum rocsparse_spmat_attribute_)", align_of::<rocsparse_spmat_attribute_>()),
    ("sizeof(enum rocsparse_spmm_alg_)", size_of::<rocsparse_spmm_alg_>()),
    ("_Alignof(enum rocsparse_spmm_alg_)", align_of::<rocsparse_spmm_alg_>()),
    ("sizeof(enum rocsparse_spmm_stage_)", size_of::<rocsparse_spmm_stage_>()),
    ("_Alignof(enum rocsparse_spmm_stage_)", align_of::<rocsparse_spmm_stage_>()),
    ("sizeof(enum rocsparse_spmv_alg_)", size_of::<rocsparse_spmv_alg_>()),
    ("_Alignof(enum rocsparse_spmv_alg_)", align_of::<rocsparse_spmv_alg_>()),
    ("sizeof(enum rocsparse_spmv_stage_)", size_of::<rocsparse_spmv_stage_>()),
    ("_Alignof(enum rocsparse_spmv_stage_)", align_of::<rocsparse_spmv_stage_>()),
    ("sizeof(enum rocsparse_spsm_alg_)", size_of::<rocsparse_spsm_alg_>()),
    ("_Alignof(enum rocsparse_spsm_alg_)", align_of::<rocsparse_spsm_alg_>()),
    ("sizeof(enum rocsparse_spsm_stage_)", size_of::<rocsparse_spsm_stage_>()),
    ("_Alignof(enum rocsparse_spsm_stage_)", align_of::<rocsparse_spsm_stage_>()),
    ("sizeof(enum rocsparse_spsv_alg_)", size_of::<rocsparse_spsv_alg_>()),
    ("_Alignof(enum rocsparse_spsv_alg_)", align_of::<rocsparse_spsv_alg_>()),
    ("sizeof(enum rocsparse_spsv_stage_)", size_of::<rocsparse_spsv_stage_>()),
    ("_Alignof(enum rocsparse_spsv_stage_)", align_of::<rocsparse_spsv_stage_>()),
    ("sizeof(enum rocsparse_status_)", size_of::<rocsparse_status_>()),
    ("_Alignof(enum rocsparse_status_)", align_of::<rocsparse_status_>()),
    ("sizeof(enum rocsparse_storage_mode_)", size_of::<rocsparse_storage_mode_>()),
    ("_Alignof(enum rocsparse_storage_mode_)", align_of::<rocsparse_storage_mode_>()),
];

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
#include <rocblas/rocblas.h>
"#;

const LAYOUTS: &[(&str, usize)] = &[
    ("sizeof(enum rocblas_atomics_mode_)", size_of::<rocblas_atomics_mode_>()),
    ("_Alignof(enum rocblas_atomics_mode_)", align_of::<rocblas_atomics_mode_>()),
    ("sizeof(rocblas_bf8)", size_of::<rocblas_bf8>()),
    ("_Alignof(rocblas_bf8)", align_of::<rocblas_bf8>()),
    ("offsetof(rocblas_bf8, data)", offset_of!(rocblas_bf8, data)),
    ("sizeof(rocblas_bfloat16)", size_of::<rocblas_bfloat16>()),
    ("_Alignof(rocblas_bfloat16)", align_of::<rocblas_bfloat16>()),
    ("offsetof(rocblas_bfloat16, data)", offset_of!(rocblas_bfloat16, data)),
    ("sizeof(enum rocblas_check_numerics_mode_)", size_of::<rocblas_check_numerics_mode_>()),
    ("_Alignof(enum rocblas_check_numerics_mode_)", align_of::<rocblas_check_numerics_mode_>()),
    ("sizeof(enum rocblas_computetype_)", size_of::<rocblas_computetype_>()),
    ("_Alignof(enum rocblas_computetype_)", align_of::<rocblas_computetype_>()),
    ("sizeof(enum rocblas_datatype_)", size_of::<rocblas_datatype_>()),
    ("_Alignof(enum rocblas_datatype_)", align_of::<rocblas_datatype_>()),
    ("sizeof(enum rocblas_diagonal_)", size_of::<rocblas_diagonal_>()),
    ("_Alignof(enum rocblas_diagonal_)", align_of::<rocblas_diagonal_>()),
    ("sizeof(rocblas_double_complex)", size_of::<rocblas_double_complex>()),
    ("_Alignof(rocblas_double_complex)", align_of::<rocblas_double_complex>()),
    ("offsetof(rocblas_double_complex, x)", offset_of!(rocblas_double_complex, x)),
    ("offsetof(rocblas_double_complex, y)", offset_of!(rocblas_double_complex, y)),
    ("sizeof(rocblas_f8)", size_of::<rocblas_f8>()),
    ("_Alignof(rocblas_f8)", align_of::<rocblas_f8>()),
    ("offsetof(rocblas_f8, data)", offset_of!(rocblas_f8, data)),
    ("sizeof(enum rocblas_fill_)", size_of::<rocblas_fill_>()),
    ("_Alignof(enum rocblas_fill_)", align_of::<rocblas_fill_>()),
    ("sizeof(rocblas_float_complex)", size_of::<rocblas_float_complex>()),
    ("_Alignof(rocblas_float_complex)", align_of::<rocblas_float_complex>()),
    ("offsetof(rocblas_float_complex, x)", offset_of!(rocblas_float_complex, x)),
    ("offsetof(rocblas_float_complex, y)", offset_of!(rocblas_float_complex, y)),
    ("sizeof(enum rocblas_geam_ex_operation_)", size_of::<rocblas_geam_ex_operation_>()),
    ("_Alignof(enum rocblas_geam_ex_operation_)", align_of::<rocblas_geam_ex_operation_>()),
    ("sizeof(enum rocblas_gemm_algo_)", size_of::<rocblas_gemm_algo_>()),
    ("_Alignof(enum rocblas_gemm_algo_)", align_of::<rocblas_gemm_algo_>()),
    ("sizeof(enum rocblas_gemm_flags_)", size_of::<rocblas_gemm_flags_>()),
    ("_Alignof(enum rocblas_gemm_flags_)", align_of::<rocblas_gemm_flags_>()),
    ("sizeof(struct rocblas_half)", size_of::<rocblas_half>()),
    ("_Alignof(struct rocblas_half)", align_of::<rocblas_half>()),
    ("offsetof(struct rocblas_half, data)", offset_of!(rocblas_half, data)),
    ("sizeof(enum rocblas_layer_mode_)", size_of::<rocblas_layer_mode_>()),
    ("_Alignof(enum rocblas_layer_mode_)", align_of::<rocblas_layer_mode_>()),
    ("sizeof(enum rocblas_math_mode_)", size_of::<rocblas_math_mode_>()),
    ("_Alignof(enum rocblas_math_mode_)", align_of::<rocblas_math_mode_>()),
    ("sizeof(enum rocblas_operation_)", size_of::<rocblas_operation_>()),
    ("_Alignof(enum rocblas_operation_)", align_of::<rocblas_operation_>()),
    ("sizeof(enum rocblas_performance_metric_)", size_of::<rocblas_performance_metric_>()),
    ("_Alignof(enum rocblas_performance_metric_)", align_of::<rocblas_performance_metric_>()),
    ("sizeof(enum rocblas_pointer_mode_)", size_of::<rocblas_pointer_mode_>()),
    ("_Alignof(enum rocblas_pointer_mode_)", align_of::<rocblas_pointer_mode_>()),
    ("sizeof(enum rocblas_side_)", size_of::<rocblas_side_>()),
    ("_Alignof(enum rocblas_side_)", align_of::<rocblas_side_>()),
    ("sizeof(enum rocblas_status_)", size_of::<rocblas_status_>()),
    ("_Alignof(enum rocblas_status_)", align_of::<rocblas_status_>()),
    ("sizeof(union rocblas_union_u)", size_of::<rocblas_union_u>()),
    ("_Alignof(union rocblas_union_u)", align_of::<rocblas_union_u>()),
    ("offsetof(union rocblas_union_u, h)", offset_of!(rocblas_union_u, h)),
    ("offsetof(union rocblas_union_u, s)", offset_of!(rocblas_union_u, s)),
    ("offsetof(union rocblas_union_u, d)", offset_of!(rocblas_union_u, d)),
    ("offsetof(union rocblas_union_u, i)", offset_of!(rocblas_union_u, i)),
    ("offsetof(union rocblas_union_u, c)", offset_of!(rocblas_union_u, c)),
    ("offsetof(union rocblas_union_u, z)", offset_of!(rocblas_union_u, z)),
];

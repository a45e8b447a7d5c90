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
#include <rocsolver/rocsolver.h>
"#;

const LAYOUTS: &[(&str, usize)] = &[
    ("sizeof(enum rocblas_direct_)", size_of::<rocblas_direct_>()),
    ("_Alignof(enum rocblas_direct_)", align_of::<rocblas_direct_>()),
    ("sizeof(enum rocblas_eform_)", size_of::<rocblas_eform_>()),
    ("_Alignof(enum rocblas_eform_)", align_of::<rocblas_eform_>()),
    ("sizeof(enum rocblas_eorder_)", size_of::<rocblas_eorder_>()),
    ("_Alignof(enum rocblas_eorder_)", align_of::<rocblas_eorder_>()),
    ("sizeof(enum rocblas_erange_)", size_of::<rocblas_erange_>()),
    ("_Alignof(enum rocblas_erange_)", align_of::<rocblas_erange_>()),
    ("sizeof(enum rocblas_esort_)", size_of::<rocblas_esort_>()),
    ("_Alignof(enum rocblas_esort_)", align_of::<rocblas_esort_>()),
    ("sizeof(enum rocblas_evect_)", size_of::<rocblas_evect_>()),
    ("_Alignof(enum rocblas_evect_)", align_of::<rocblas_evect_>()),
    ("sizeof(enum rocblas_layer_mode_ex_)", size_of::<rocblas_layer_mode_ex_>()),
    ("_Alignof(enum rocblas_layer_mode_ex_)", align_of::<rocblas_layer_mode_ex_>()),
    ("sizeof(enum rocblas_pivot_)", size_of::<rocblas_pivot_>()),
    ("_Alignof(enum rocblas_pivot_)", align_of::<rocblas_pivot_>()),
    ("sizeof(enum rocblas_srange_)", size_of::<rocblas_srange_>()),
    ("_Alignof(enum rocblas_srange_)", align_of::<rocblas_srange_>()),
    ("sizeof(enum rocblas_storev_)", size_of::<rocblas_storev_>()),
    ("_Alignof(enum rocblas_storev_)", align_of::<rocblas_storev_>()),
    ("sizeof(enum rocblas_svect_)", size_of::<rocblas_svect_>()),
    ("_Alignof(enum rocblas_svect_)", align_of::<rocblas_svect_>()),
    ("sizeof(enum rocblas_workmode_)", size_of::<rocblas_workmode_>()),
    ("_Alignof(enum rocblas_workmode_)", align_of::<rocblas_workmode_>()),
    ("sizeof(enum rocsolver_alg_mode_)", size_of::<rocsolver_alg_mode_>()),
    ("_Alignof(enum rocsolver_alg_mode_)", align_of::<rocsolver_alg_mode_>()),
    ("sizeof(enum rocsolver_function_)", size_of::<rocsolver_function_>()),
    ("_Alignof(enum rocsolver_function_)", align_of::<rocsolver_function_>()),
    ("sizeof(enum rocsolver_rfinfo_mode_)", size_of::<rocsolver_rfinfo_mode_>()),
    ("_Alignof(enum rocsolver_rfinfo_mode_)", align_of::<rocsolver_rfinfo_mode_>()),
];

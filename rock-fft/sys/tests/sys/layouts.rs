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

const HEADER: &str = r#"#include <stddef.h>
#include <rocfft/rocfft.h>
"#;

const LAYOUTS: &[(&str, usize)] = &[
    ("sizeof(enum rocfft_array_type_e)", size_of::<rocfft_array_type_e>()),
    ("_Alignof(enum rocfft_array_type_e)", align_of::<rocfft_array_type_e>()),
    ("sizeof(enum rocfft_comm_type_e)", size_of::<rocfft_comm_type_e>()),
    ("_Alignof(enum rocfft_comm_type_e)", align_of::<rocfft_comm_type_e>()),
    ("sizeof(enum rocfft_precision_e)", size_of::<rocfft_precision_e>()),
    ("_Alignof(enum rocfft_precision_e)", align_of::<rocfft_precision_e>()),
    ("sizeof(enum rocfft_result_placement_e)", size_of::<rocfft_result_placement_e>()),
    ("_Alignof(enum rocfft_result_placement_e)", align_of::<rocfft_result_placement_e>()),
    ("sizeof(enum rocfft_status_e)", size_of::<rocfft_status_e>()),
    ("_Alignof(enum rocfft_status_e)", align_of::<rocfft_status_e>()),
    ("sizeof(enum rocfft_transform_type_e)", size_of::<rocfft_transform_type_e>()),
    ("_Alignof(enum rocfft_transform_type_e)", align_of::<rocfft_transform_type_e>()),
];

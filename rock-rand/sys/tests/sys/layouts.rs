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
#define HIP_INCLUDE_HIP_HIP_FP16_H
#define HIP_INCLUDE_HIP_HIP_RUNTIME_H
#include <stdbool.h>
#include <hip/hip_runtime_api.h>
typedef struct __half __half;
#include <rocrand/rocrand.h>
"#;

const LAYOUTS: &[(&str, usize)] = &[
    ("sizeof(enum rocrand_direction_vector_set)", size_of::<rocrand_direction_vector_set>()),
    ("_Alignof(enum rocrand_direction_vector_set)", align_of::<rocrand_direction_vector_set>()),
    ("sizeof(struct rocrand_discrete_distribution_st)", size_of::<rocrand_discrete_distribution_st>()),
    ("_Alignof(struct rocrand_discrete_distribution_st)", align_of::<rocrand_discrete_distribution_st>()),
    ("offsetof(struct rocrand_discrete_distribution_st, size)", offset_of!(rocrand_discrete_distribution_st, size)),
    ("offsetof(struct rocrand_discrete_distribution_st, offset)", offset_of!(rocrand_discrete_distribution_st, offset)),
    ("offsetof(struct rocrand_discrete_distribution_st, alias)", offset_of!(rocrand_discrete_distribution_st, alias)),
    ("offsetof(struct rocrand_discrete_distribution_st, probability)", offset_of!(rocrand_discrete_distribution_st, probability)),
    ("offsetof(struct rocrand_discrete_distribution_st, cdf)", offset_of!(rocrand_discrete_distribution_st, cdf)),
    ("sizeof(enum rocrand_ordering)", size_of::<rocrand_ordering>()),
    ("_Alignof(enum rocrand_ordering)", align_of::<rocrand_ordering>()),
    ("sizeof(enum rocrand_rng_type)", size_of::<rocrand_rng_type>()),
    ("_Alignof(enum rocrand_rng_type)", align_of::<rocrand_rng_type>()),
    ("sizeof(enum rocrand_status)", size_of::<rocrand_status>()),
    ("_Alignof(enum rocrand_status)", align_of::<rocrand_status>()),
];

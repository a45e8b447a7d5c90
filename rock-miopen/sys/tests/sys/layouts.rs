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
#define MIOPEN_BETA_API 1
/* Three declarations of the header are C++. None is bound. */
typedef struct miopenTensorArgument_t miopenTensorArgument_t;
#define miopenKthvalueForward(...) unbound_kthvalue(void)
#define miopenSoftMarginLossForward(...) unbound_soft_margin_loss(void)
#include <miopen/miopen.h>
"#;

const LAYOUTS: &[(&str, usize)] = &[
    ("sizeof(struct miopenActivationDescriptor)", size_of::<miopenActivationDescriptor>()),
    ("_Alignof(struct miopenActivationDescriptor)", align_of::<miopenActivationDescriptor>()),
    ("sizeof(miopenActivationMode_t)", size_of::<miopenActivationMode_t>()),
    ("_Alignof(miopenActivationMode_t)", align_of::<miopenActivationMode_t>()),
    ("sizeof(miopenBatchNormMode_t)", size_of::<miopenBatchNormMode_t>()),
    ("_Alignof(miopenBatchNormMode_t)", align_of::<miopenBatchNormMode_t>()),
    ("sizeof(miopenConvAlgoPerf_t)", size_of::<miopenConvAlgoPerf_t>()),
    ("_Alignof(miopenConvAlgoPerf_t)", align_of::<miopenConvAlgoPerf_t>()),
    ("offsetof(miopenConvAlgoPerf_t, fwd_algo)", offset_of!(miopenConvAlgoPerf_t, __bindgen_anon_1.fwd_algo)),
    ("offsetof(miopenConvAlgoPerf_t, bwd_weights_algo)", offset_of!(miopenConvAlgoPerf_t, __bindgen_anon_1.bwd_weights_algo)),
    ("offsetof(miopenConvAlgoPerf_t, bwd_data_algo)", offset_of!(miopenConvAlgoPerf_t, __bindgen_anon_1.bwd_data_algo)),
    ("offsetof(miopenConvAlgoPerf_t, time)", offset_of!(miopenConvAlgoPerf_t, time)),
    ("offsetof(miopenConvAlgoPerf_t, memory)", offset_of!(miopenConvAlgoPerf_t, memory)),
    ("sizeof(miopenConvAlgorithm_t)", size_of::<miopenConvAlgorithm_t>()),
    ("_Alignof(miopenConvAlgorithm_t)", align_of::<miopenConvAlgorithm_t>()),
    ("sizeof(miopenConvBwdDataAlgorithm_t)", size_of::<miopenConvBwdDataAlgorithm_t>()),
    ("_Alignof(miopenConvBwdDataAlgorithm_t)", align_of::<miopenConvBwdDataAlgorithm_t>()),
    ("sizeof(miopenConvBwdWeightsAlgorithm_t)", size_of::<miopenConvBwdWeightsAlgorithm_t>()),
    ("_Alignof(miopenConvBwdWeightsAlgorithm_t)", align_of::<miopenConvBwdWeightsAlgorithm_t>()),
    ("sizeof(miopenConvFwdAlgorithm_t)", size_of::<miopenConvFwdAlgorithm_t>()),
    ("_Alignof(miopenConvFwdAlgorithm_t)", align_of::<miopenConvFwdAlgorithm_t>()),
    ("sizeof(miopenConvSolution_t)", size_of::<miopenConvSolution_t>()),
    ("_Alignof(miopenConvSolution_t)", align_of::<miopenConvSolution_t>()),
    ("offsetof(miopenConvSolution_t, time)", offset_of!(miopenConvSolution_t, time)),
    ("offsetof(miopenConvSolution_t, workspace_size)", offset_of!(miopenConvSolution_t, workspace_size)),
    ("offsetof(miopenConvSolution_t, solution_id)", offset_of!(miopenConvSolution_t, solution_id)),
    ("offsetof(miopenConvSolution_t, algorithm)", offset_of!(miopenConvSolution_t, algorithm)),
    ("sizeof(miopenConvolutionAttrib_t)", size_of::<miopenConvolutionAttrib_t>()),
    ("_Alignof(miopenConvolutionAttrib_t)", align_of::<miopenConvolutionAttrib_t>()),
    ("sizeof(struct miopenConvolutionDescriptor)", size_of::<miopenConvolutionDescriptor>()),
    ("_Alignof(struct miopenConvolutionDescriptor)", align_of::<miopenConvolutionDescriptor>()),
    ("sizeof(miopenConvolutionMode_t)", size_of::<miopenConvolutionMode_t>()),
    ("_Alignof(miopenConvolutionMode_t)", align_of::<miopenConvolutionMode_t>()),
    ("sizeof(miopenDataType_t)", size_of::<miopenDataType_t>()),
    ("_Alignof(miopenDataType_t)", align_of::<miopenDataType_t>()),
    ("sizeof(struct miopenHandle)", size_of::<miopenHandle>()),
    ("_Alignof(struct miopenHandle)", align_of::<miopenHandle>()),
    ("sizeof(miopenIndexType_t)", size_of::<miopenIndexType_t>()),
    ("_Alignof(miopenIndexType_t)", align_of::<miopenIndexType_t>()),
    ("sizeof(miopenIndicesType_t)", size_of::<miopenIndicesType_t>()),
    ("_Alignof(miopenIndicesType_t)", align_of::<miopenIndicesType_t>()),
    ("sizeof(miopenNanPropagation_t)", size_of::<miopenNanPropagation_t>()),
    ("_Alignof(miopenNanPropagation_t)", align_of::<miopenNanPropagation_t>()),
    ("sizeof(miopenNormMode_t)", size_of::<miopenNormMode_t>()),
    ("_Alignof(miopenNormMode_t)", align_of::<miopenNormMode_t>()),
    ("sizeof(struct miopenPoolingDescriptor)", size_of::<miopenPoolingDescriptor>()),
    ("_Alignof(struct miopenPoolingDescriptor)", align_of::<miopenPoolingDescriptor>()),
    ("sizeof(miopenPoolingMode_t)", size_of::<miopenPoolingMode_t>()),
    ("_Alignof(miopenPoolingMode_t)", align_of::<miopenPoolingMode_t>()),
    ("sizeof(miopenPoolingWorkspaceIndexMode_t)", size_of::<miopenPoolingWorkspaceIndexMode_t>()),
    ("_Alignof(miopenPoolingWorkspaceIndexMode_t)", align_of::<miopenPoolingWorkspaceIndexMode_t>()),
    ("sizeof(struct miopenReduceTensorDescriptor)", size_of::<miopenReduceTensorDescriptor>()),
    ("_Alignof(struct miopenReduceTensorDescriptor)", align_of::<miopenReduceTensorDescriptor>()),
    ("sizeof(miopenReduceTensorIndices_t)", size_of::<miopenReduceTensorIndices_t>()),
    ("_Alignof(miopenReduceTensorIndices_t)", align_of::<miopenReduceTensorIndices_t>()),
    ("sizeof(miopenReduceTensorOp_t)", size_of::<miopenReduceTensorOp_t>()),
    ("_Alignof(miopenReduceTensorOp_t)", align_of::<miopenReduceTensorOp_t>()),
    ("sizeof(miopenSoftmaxAlgorithm_t)", size_of::<miopenSoftmaxAlgorithm_t>()),
    ("_Alignof(miopenSoftmaxAlgorithm_t)", align_of::<miopenSoftmaxAlgorithm_t>()),
    ("sizeof(miopenSoftmaxMode_t)", size_of::<miopenSoftmaxMode_t>()),
    ("_Alignof(miopenSoftmaxMode_t)", align_of::<miopenSoftmaxMode_t>()),
    ("sizeof(miopenStatus_t)", size_of::<miopenStatus_t>()),
    ("_Alignof(miopenStatus_t)", align_of::<miopenStatus_t>()),
    ("sizeof(struct miopenTensorDescriptor)", size_of::<miopenTensorDescriptor>()),
    ("_Alignof(struct miopenTensorDescriptor)", align_of::<miopenTensorDescriptor>()),
    ("sizeof(miopenTensorLayout_t)", size_of::<miopenTensorLayout_t>()),
    ("_Alignof(miopenTensorLayout_t)", align_of::<miopenTensorLayout_t>()),
    ("sizeof(miopenTensorOp_t)", size_of::<miopenTensorOp_t>()),
    ("_Alignof(miopenTensorOp_t)", align_of::<miopenTensorOp_t>()),
];

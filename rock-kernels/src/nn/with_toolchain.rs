//! What the pinned clang makes of the kernels other than convolution's.

use std::fs;

use rock_core::TargetId;
use rock_core::code_object::CodeObject;

use super::kernel::{Kernel, THREADS};
use super::launches::Elementwise;
use super::plan::Addresses;
use super::pooling::Pooling;
use super::sets::OverSets;
use crate::tests::with_toolchain::{compile_text, run};
use crate::{DataType, catalog};

#[test]
#[ignore = "needs the toolchain"]
fn they_use_no_scratch_and_read_and_write_whole_quads() {
    use DataType::{Bf16, F16, F32};
    for (target, data, quad) in [
        ("gfx803", F32, "dwordx4"),
        ("gfx803", F16, "dwordx2"),
        ("gfx90a", Bf16, "dwordx2"),
        ("gfx1036", F32, "dwordx4"),
        ("gfx1036", Bf16, "dwordx2"),
        ("gfx1201", F16, "b64"),
    ] {
        let (id, unit): (TargetId, _) = (target.parse().unwrap(), Kernel::unit(data));
        let options = ["-xhip", "--no-gpu-bundle-output", &format!("--offload-arch={id}")];
        let options = [&options[..], &[catalog::AMD_OPTION]].concat();
        let folder = compile_text(&unit.text(), unit.all_headers(), &options);
        let bytes = fs::read(folder.path().join("out")).unwrap();
        let found = CodeObject::parse(&bytes).unwrap().kernels().unwrap();
        let disassembly = run("llvm-objdump", folder.path(), &["-d", "out"]);
        for kernel in Kernel::ALL {
            let (name, case) = (kernel.name(data), format!("{kernel:?} of {data} on {target}"));
            let code = found.iter().find(|code| code.name == name).expect(&case);
            assert!(code.scratch_size == 0 && !code.uses_dynamic_stack, "{case}");
            // Four waves fit a SIMD, whose registers are fewest on GCN.
            let most_registers = if target == "gfx803" { 64 } else { 128 };
            assert!(code.vector_registers <= most_registers, "{case}: {}", code.vector_registers);
            assert_eq!(code.max_workgroup_size, THREADS, "{case}");
            let task = match kernel {
                Kernel::Activate => size_of::<Elementwise>(),
                Kernel::Pool => size_of::<Pooling>(),
                _ => size_of::<OverSets>(),
            };
            let sizes: Vec<_> = code.explicit_arguments().map(|it| it.size as usize).collect();
            assert_eq!(sizes, [size_of::<Addresses>(), task], "{case}");

            let (_, rest) = disassembly.split_once(&format!("<{name}>:")).unwrap();
            let text = rest.split(">:").next().unwrap();
            let space = if target == "gfx803" { "flat" } else { "global" };
            for access in ["load", "store"] {
                assert!(text.contains(&format!("{space}_{access}_{quad}")), "{case}: {access}");
            }
            assert!(!text.contains("atomic"), "{case}");
        }
    }
}

#[test]
#[ignore = "needs the toolchain"]
fn the_same_source_compiles_to_ptx() {
    let unit = Kernel::unit(DataType::F16);
    let options = ["-xcuda", "--offload-arch=sm_90", "--cuda-feature=+ptx80", "-S"];
    let folder = compile_text(&unit.text(), unit.all_headers(), &options);
    let ptx = fs::read_to_string(folder.path().join("out")).unwrap();
    for name in Kernel::ALL.map(|kernel| kernel.name(DataType::F16)) {
        assert!(ptx.contains(&format!(".entry {name}(")), "{name}");
    }
    assert!(ptx.contains("shfl.sync") && !ptx.contains("div.u32") && !ptx.contains(".local"));
}

//! The source under hipRTC, whose built-in header clang alone does not have.

use std::collections::HashSet;

use rock_core::code_object::CodeObject;

use crate::loaded::{compile, table_for};

#[test]
#[ignore = "needs a dist"]
fn hiprtc_compiles_each_template_without_scratch() {
    for arch in ["gfx803", "gfx1036"].map(|name| name.parse().unwrap()) {
        let mut templates = HashSet::new();
        let mut kernels: Vec<_> = table_for(&arch).kernels().collect();
        kernels.retain(|kernel| templates.insert(std::mem::discriminant(&kernel.method)));
        let code = compile(&arch, kernels.iter().copied()).unwrap();
        let found = CodeObject::parse(code.bytes()).unwrap().kernels().unwrap();
        for name in kernels.iter().map(|kernel| kernel.name()) {
            let kernel = found.iter().find(|kernel| kernel.name == name).expect(&name);
            assert_eq!(kernel.scratch_size, 0, "{name} on {arch}");
        }
    }
}

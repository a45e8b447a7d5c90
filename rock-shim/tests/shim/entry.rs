//! rocBLAS's GEMM symbols, and the types that each takes.

use std::fs;

use rock_core::elf::Elf;

use crate::program::dist;

pub(crate) const F16: i32 = 150;
pub(crate) const F32: i32 = 151;
pub(crate) const F64: i32 = 152;
pub(crate) const C32: i32 = 154;
pub(crate) const C64: i32 = 155;
pub(crate) const I8: i32 = 160;
pub(crate) const I32: i32 = 162;
pub(crate) const BF16: i32 = 168;

/// The input, output and compute types that `rocblas_gemm_ex` takes.
pub(crate) const EX_TYPES: [[i32; 3]; 10] = [
    [F16; 3],
    [F32; 3],
    [F64; 3],
    [C32; 3],
    [C64; 3],
    [F16, F16, F32],
    [F16, F32, F32],
    [BF16, BF16, F32],
    [BF16, F32, F32],
    [I8, I32, I32],
];

/// A symbol, with one choice of input, output and compute types.
pub(crate) type Entry = (String, [i32; 3]);

/// The 36 C functions, those of `_ex` with every choice of types.
pub(crate) fn functions() -> Vec<Entry> {
    let mut entries = Vec::new();
    for form in ["", "_batched", "_strided_batched"] {
        for wide in ["", "_64"] {
            let typed = |(letter, types)| (format!("rocblas_{letter}gemm{form}{wide}"), types);
            entries.extend("hsdcz".chars().zip(EX_TYPES).map(typed));
            entries.extend(EX_TYPES.map(|types| (format!("rocblas_gemm{form}_ex{wide}"), types)));
        }
    }
    entries
}

/// The GEMM templates that the dist's rocSOLVER imports.
pub(crate) fn templates() -> Vec<Entry> {
    let bytes = fs::read(dist().join("lib/librocsolver.so")).unwrap();
    let imports = Elf::parse(&bytes).unwrap().imports().unwrap();
    let codes = [("numIfEE", C32), ("numIdEE", C64), ("IfE", F32), ("IdE", F64)];
    let element = |name: &str| codes.iter().find(|(code, _)| name.contains(code)).unwrap().1;
    let names = imports.iter().map(|it| it.name).filter(|it| it.contains("rocblas_internal_gemm_"));
    names.map(|name| (name.to_owned(), [element(name); 3])).collect()
}

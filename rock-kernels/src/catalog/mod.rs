//! Which kernels each kind of device has, and their source. The build script compiles this too.

pub(crate) mod amd;
mod kernel;
pub(crate) mod nvidia;
mod table;

pub(crate) use kernel::{Along, Kernel, Method};
pub(crate) use rock_core::DataType;
pub(crate) use table::{Caches, Cost, Row, Table, tiled};

/// The HIP templates, by the names that they are included under.
pub(crate) const HEADERS: [(&str, &str); 24] = [
    ("target.h", include_str!("../../hip/target.h")),
    ("types.h", include_str!("../../hip/types.h")),
    ("numbers.h", include_str!("../../hip/numbers.h")),
    ("matrix.h", include_str!("../../hip/matrix.h")),
    ("divisor.h", include_str!("../../hip/divisor.h")),
    ("problem.h", include_str!("../../hip/problem.h")),
    ("tiles.h", include_str!("../../hip/tiles.h")),
    ("tiled.h", include_str!("../../hip/tiled.h")),
    ("mma.h", include_str!("../../hip/mma.h")),
    ("slabs.h", include_str!("../../hip/slabs.h")),
    ("wave_tiled.h", include_str!("../../hip/wave_tiled.h")),
    ("direct.h", include_str!("../../hip/direct.h")),
    ("gather.h", include_str!("../../hip/gather.h")),
    ("shallow.h", include_str!("../../hip/shallow.h")),
    ("flat.h", include_str!("../../hip/flat.h")),
    ("staged.h", include_str!("../../hip/staged.h")),
    ("realign.h", include_str!("../../hip/realign.h")),
    ("intrinsics.h", include_str!("../../hip/intrinsics.h")),
    ("activation.h", include_str!("../../hip/activation.h")),
    ("fused.h", include_str!("../../hip/fused.h")),
    ("instructions.h", include_str!("../../hip/hopper/instructions.h")),
    ("products.h", include_str!("../../hip/hopper/products.h")),
    ("results.h", include_str!("../../hip/hopper/results.h")),
    ("hopper.h", include_str!("../../hip/hopper/hopper.h")),
];

/// A type's letter in a kernel's symbol, and its name in types.h.
pub(crate) fn spelling(data: DataType) -> (char, &'static str) {
    match data {
        DataType::F16 => ('h', "rock::F16"),
        DataType::Bf16 => ('b', "rock::Bf16"),
        DataType::F32 => ('s', "float"),
        DataType::F64 => ('d', "double"),
        DataType::C32 => ('c', "rock::Complex<float>"),
        DataType::C64 => ('z', "rock::Complex<double>"),
        DataType::I8 => ('i', "rock::I8"),
        DataType::I32 => ('w', "rock::u32"),
        _ => unreachable!("types.h has no {data}"),
    }
}

/// A source file that defines `kernels`, given [`HEADERS`].
pub(crate) fn translation_unit(kernels: impl IntoIterator<Item = Kernel>) -> String {
    let kernels = Vec::from_iter(kernels);
    let headers: std::collections::BTreeSet<_> = kernels.iter().flat_map(Kernel::headers).collect();
    let includes = headers.iter().map(|name| format!("#include \"{name}\"\n"));
    includes.chain(kernels.iter().map(Kernel::definition)).collect()
}

/// What the compiler must be told. For gfx803 it would flush subnormal `f32` to zero.
pub(crate) const AMD_OPTION: &str = "-fno-gpu-flush-denormals-to-zero";

//! The kernels of every operation but convolution, and their source.

use super::loaded::{Header, Unit};
use crate::DataType;

/// Threads in a workgroup: `group_size` of operands.h.
pub(super) const THREADS: u32 = 256;

const HEADERS: [Header; 7] = [
    ("operands.h", include_str!("../../hip/nn/operands.h")),
    ("elementwise.h", include_str!("../../hip/nn/elementwise.h")),
    ("pooling.h", include_str!("../../hip/nn/pooling.h")),
    ("sets.h", include_str!("../../hip/nn/sets.h")),
    ("reduction.h", include_str!("../../hip/nn/reduction.h")),
    ("softmax.h", include_str!("../../hip/nn/softmax.h")),
    ("normalisation.h", include_str!("../../hip/nn/normalisation.h")),
];

/// A kernel serves every shape, layout and setting of its operation, for one type of element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kernel {
    Activate,
    Pool,
    Reduce,
    Softmax,
    BatchNorm,
    LayerNorm,
}

impl Kernel {
    pub(super) const ALL: [Self; 6] =
        [Self::Activate, Self::Pool, Self::Reduce, Self::Softmax, Self::BatchNorm, Self::LayerNorm];

    /// Its function in HIP, and the type of that one's second argument.
    const fn template(self) -> (&'static str, &'static str) {
        match self {
            Self::Activate => ("activate", "Elementwise"),
            Self::Pool => ("pool", "Pooling"),
            Self::Reduce => ("reduce", "OverSets"),
            Self::Softmax => ("softmax", "OverSets"),
            Self::BatchNorm => ("batch_norm", "OverSets"),
            Self::LayerNorm => ("layer_norm", "OverSets"),
        }
    }

    /// Its symbol, such as `rock_softmax_f16`.
    pub(super) fn name(self, data: DataType) -> String {
        format!("rock_{}_{data}", self.template().0)
    }

    /// Every kernel for `data`. They are small, and starting the compiler is much of its time.
    pub(super) fn unit(data: DataType) -> Unit {
        let definition = |kernel: Self| {
            let (name, (function, task)) = (kernel.name(data), kernel.template());
            format!(
                "ROCK_KERNEL({THREADS}, 4) {name}(const rock::Operands operands, \
                 const rock::{task} task) {{\n  rock::{function}<{}>(operands, task);\n}}\n",
                crate::catalog::spelling(data).1
            )
        };
        Unit { headers: &HEADERS, definitions: Self::ALL.map(definition).concat() }
    }
}

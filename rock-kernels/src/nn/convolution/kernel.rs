//! A convolution's kernel as a value: one instantiation of a HIP template.

use rock_hip::{Device, Function, Result};

use crate::DataType;
use crate::catalog::{Method, Row};
use crate::nn::Layout;
use crate::nn::loaded::{Header, Unit};

/// The outputs of one thread of [`Kernel::Direct`].
pub(super) const STRIP: u32 = 4;

pub(super) const PROBLEM: Header =
    ("conv_problem.h", include_str!("../../../hip/nn/conv_problem.h"));
const TILE: Header = ("conv_tile.h", include_str!("../../../hip/nn/conv_tile.h"));
const WAVES: Header = ("conv_waves.h", include_str!("../../../hip/nn/conv_waves.h"));
const PATCHES: Header = ("conv_patches.h", include_str!("../../../hip/nn/conv_patches.h"));
const TILED: Header = ("conv_tiled.h", include_str!("../../../hip/nn/conv_tiled.h"));
const DIRECT: Header = ("conv_direct.h", include_str!("../../../hip/nn/conv_direct.h"));
const GATHER: Header = ("conv_gather.h", include_str!("../../../hip/nn/conv_gather.h"));

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kernel {
    /// conv_tiled.h with a [`Method::Tiled`], or conv_waves.h with a [`Method::WaveTiled`].
    Tiled { layout: Layout, quads: bool, method: Method, resident: u32 },
    /// conv_direct.h.
    Direct,
    /// conv_gather.h.
    Gather,
}

impl Kernel {
    pub(super) fn tiled(row: &Row, layout: Layout, quads: bool) -> Self {
        Self::Tiled { layout, quads, method: row.method, resident: row.resident }
    }

    /// Threads in a workgroup.
    pub(super) const fn threads(self) -> u32 {
        match self {
            Self::Tiled { method, .. } => method.threads(),
            Self::Direct | Self::Gather => 128,
        }
    }

    /// The bytes of shared memory that a launch must ask for.
    pub(super) fn shared_memory(self, data: DataType) -> u32 {
        if let Self::Tiled { method, .. } = self { method.shared_memory(data) } else { 0 }
    }

    /// Whether it reads the input and the filter by quads.
    pub(super) fn reads_quads(self) -> bool {
        matches!(self, Self::Tiled { quads: true, .. })
    }

    /// Its symbol, such as `rock_sconv_tiled_128x64x8x8x8x1_nhwc_quads`.
    pub(super) fn name(self, data: DataType) -> String {
        let rest = match self {
            Self::Tiled { layout, quads, method, .. } => {
                let reading = if quads { "quads" } else { "elements" };
                format!("{}_{}_{reading}", method.name(), layout_name(layout))
            }
            Self::Direct => "direct".to_owned(),
            Self::Gather => "gather".to_owned(),
        };
        format!("rock_{}conv_{rest}", crate::catalog::spelling(data).0)
    }

    /// What is compiled to get it. The two small kernels share a unit, which saves a compilation.
    pub(super) fn unit(self, data: DataType) -> Unit {
        match self {
            Self::Tiled { method: Method::WaveTiled { .. }, .. } => {
                Unit { headers: &[PROBLEM, TILE, WAVES], definitions: self.definition(data) }
            }
            Self::Tiled { .. } => Unit {
                headers: &[PROBLEM, TILE, PATCHES, TILED],
                definitions: self.definition(data),
            },
            Self::Direct | Self::Gather => Unit {
                headers: &[PROBLEM, DIRECT, GATHER],
                definitions: Self::Direct.definition(data) + &Self::Gather.definition(data),
            },
        }
    }

    pub(super) fn load(self, device: Device, data: DataType) -> Result<Function> {
        self.unit(data).function(device, &self.name(data))
    }

    /// Its entry point in HIP.
    fn definition(self, data: DataType) -> String {
        let (element, threads) = (crate::catalog::spelling(data).1, self.threads());
        let (template, resident) = match self {
            Self::Tiled { layout, quads, method, resident } => {
                let (template, sizes) = method.template();
                let sizes: Vec<_> = sizes.iter().map(u32::to_string).collect();
                let (layout, sizes) = (layout_name(layout), sizes.join(", "));
                (
                    format!(
                        "{template}<{element}, rock::conv::Layout::{layout}, {quads}, {sizes}>"
                    ),
                    resident,
                )
            }
            Self::Direct => (format!("Direct<{element}, {STRIP}, {threads}>"), 1),
            Self::Gather => (format!("Gather<{element}, {threads}>"), 1),
        };
        format!(
            "ROCK_KERNEL({threads}, {resident}) {}(const rock::conv::Problem problem) {{\n  \
             rock::await_previous_kernel();\n  \
             rock::conv::{template}::run(problem);\n}}\n",
            self.name(data),
        )
    }
}

fn layout_name(layout: Layout) -> &'static str {
    match layout {
        Layout::Nchw => "nchw",
        Layout::Nhwc => "nhwc",
    }
}

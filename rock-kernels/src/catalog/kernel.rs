//! A kernel as a value: one instantiation of a HIP template.

use super::DataType;

/// The axis along which an input's elements are neighbours. See `Along` in matrix.h.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Along {
    Outer,
    Depth,
}

/// A template and its sizes. Its header says what they mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Method {
    /// tiled.h: a workgroup's m, n and k, a thread's m and n, and the elements in a word.
    Tiled { tile: [u32; 3], each: [u32; 2], slices: u32, pack: u32 },
    /// wave_tiled.h: a workgroup's m, n and k, a wave's m and n, and the target's wave size.
    WaveTiled { tile: [u32; 3], each: [u32; 2], slices: u32, stages: u32, lanes: u32 },
    /// direct.h: many small products to a workgroup.
    Packed { ahead: u32, threads: u32 },
    /// direct.h: a workgroup's m and n, and a thread's m.
    Streaming { tile: [u32; 2], each: u32, ahead: u32, threads: u32 },
    /// gather.h.
    Gather { adders: u32, threads: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Kernel {
    /// The type of A and B.
    pub(crate) input: DataType,
    pub(crate) method: Method,
    /// How A and B lie, for a kernel that reads them.
    pub(crate) along: Option<[Along; 2]>,
    /// How many workgroups its registers must leave room for on a compute unit.
    pub(crate) resident: u32,
}

impl Method {
    /// Threads in a workgroup.
    pub(crate) const fn threads(self) -> u32 {
        match self {
            Self::Tiled { tile, each, slices, .. } => {
                tile[0] / each[0] * (tile[1] / each[1]) * slices
            }
            Self::WaveTiled { tile, each, slices, lanes, .. } => {
                tile[0] / each[0] * (tile[1] / each[1]) * slices * lanes
            }
            Self::Packed { threads, .. }
            | Self::Streaming { threads, .. }
            | Self::Gather { threads, .. } => threads,
        }
    }

    /// The height and width of a tile of C, and the depth of one step of the main loop.
    pub(crate) const fn tile(self, input: DataType) -> [u32; 3] {
        match self {
            Self::Tiled { tile, .. } | Self::WaveTiled { tile, .. } => tile,
            Self::Packed { ahead, .. } => [4, 4, 4 * ahead],
            Self::Streaming { tile: [m, n], each, ahead, threads } => {
                [m, n, self.run(input) * ahead * threads / (m / each)]
            }
            // It sees C as one long column.
            Self::Gather { adders, threads } => [4 * threads / adders, 1, adders],
        }
    }

    /// The neighbouring elements of an input that its fast path reads together.
    pub(crate) const fn run(self, input: DataType) -> u32 {
        match self {
            Self::WaveTiled { .. } => 16 / input.size() as u32,
            Self::Streaming { .. } if input.size() < 4 => 8,
            _ => 4,
        }
    }

    /// Whether its inputs pass through shared memory, in whole steps.
    pub(crate) const fn is_tiled(self) -> bool {
        matches!(self, Self::Tiled { .. } | Self::WaveTiled { .. })
    }

    /// Whether it is shaped for few columns, and can write its result transposed.
    pub(crate) const fn mirrors(self) -> bool {
        matches!(self, Self::Streaming { .. } | Self::WaveTiled { tile: [_, 16, _], .. })
    }

    /// Its part of a kernel's symbol, such as `tiled_128x128x8x8x8x1`.
    pub(crate) fn name(self) -> String {
        let (template, sizes) = self.template();
        let sizes: Vec<_> = sizes.iter().map(u32::to_string).collect();
        format!("{}_{}", template.to_lowercase(), sizes.join("x"))
    }

    /// The template's name and its sizes.
    pub(crate) fn template(self) -> (&'static str, Vec<u32>) {
        match self {
            Self::Tiled { tile, each, slices, pack: 1 } => {
                ("Tiled", [&tile[..], &each, &[slices]].concat())
            }
            Self::Tiled { tile, each, slices, pack } => {
                ("Tiled", [&tile[..], &each, &[slices, pack]].concat())
            }
            Self::WaveTiled { tile, each, slices, stages, .. } => {
                ("WaveTiled", [&tile[..], &each, &[slices, stages]].concat())
            }
            Self::Packed { ahead, threads } => ("Packed", vec![ahead, threads]),
            Self::Streaming { tile: [m, n], each, ahead, threads } => {
                ("Streaming", vec![m, n, each, ahead, threads])
            }
            Self::Gather { adders, threads } => ("Gather", vec![adders, threads]),
        }
    }

    /// The bytes of shared memory that a launch must ask for.
    pub(crate) fn shared_memory(self, input: DataType) -> u32 {
        let Self::WaveTiled { tile: [m, n, k], each, slices, stages, .. } = self else { return 0 };
        let ring = stages * (m + n) * k * input.size() as u32;
        let exchange = slices * (n / each[1]) * 16 * (m + 4) * input.sum().size() as u32;
        ring.max(exchange)
    }
}

impl Kernel {
    /// The kernel that adds up `parts` parts. Many are shared out among threads.
    pub(crate) const fn gather(input: DataType, parts: u32) -> Self {
        let adders = if parts > 16 { 8 } else { 1 };
        Self { input, method: Method::Gather { adders, threads: 256 }, along: None, resident: 1 }
    }

    pub(crate) const fn tile(&self) -> [u32; 3] {
        self.method.tile(self.input)
    }

    /// Its symbol, such as `rock_sgemm_tiled_128x128x8x8x8x1_nt`.
    pub(crate) fn name(&self) -> String {
        let transposes = match self.along {
            Some([Along::Outer, Along::Depth]) => "_nn",
            Some([Along::Outer, Along::Outer]) => "_nt",
            Some([Along::Depth, Along::Depth]) => "_tn",
            Some([Along::Depth, Along::Outer]) => "_tt",
            None => "",
        };
        format!("rock_{}gemm_{}{transposes}", super::spelling(self.input).0, self.method.name())
    }

    /// Its entry point in HIP.
    pub(crate) fn definition(&self) -> String {
        let (template, sizes) = self.method.template();
        let along = self.along.iter().flatten().map(|along| match along {
            Along::Outer => "rock::Along::outer".to_owned(),
            Along::Depth => "rock::Along::depth".to_owned(),
        });
        let parameters: Vec<_> = along.chain(sizes.iter().map(u32::to_string)).collect();
        format!(
            "ROCK_KERNEL({}, {}) {}(const rock::Problem problem) {{\n  \
             rock::{template}<{}, {}>::run(problem);\n}}\n",
            self.method.threads(),
            self.resident,
            self.name(),
            super::spelling(self.input).1,
            parameters.join(", "),
        )
    }
}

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
    /// hopper/hopper.h: a workgroup's m and n, a wave's m and n, each wave's buffers for its
    /// results, the workgroups in a cluster, and the waves that do not multiply.
    Hopper { tile: [u32; 2], each: [u32; 2], stages: u32, buffers: u32, cluster: u32, helpers: u32 },
    /// shallow.h: a workgroup's m, n and k, and a thread's m and n.
    Shallow { tile: [u32; 3], each: [u32; 2] },
    /// flat.h: a thread's m, n and k, and the elements in a word.
    Flat { each: [u32; 3], pack: u32, threads: u32 },
    /// staged.h: many small products to a workgroup, through shared memory.
    Staged { room: u32, ahead: u32, threads: u32 },
    /// direct.h: many small products to a workgroup.
    Packed { ahead: u32, threads: u32 },
    /// direct.h: a workgroup's m and n, and a thread's m.
    Streaming { tile: [u32; 2], each: u32, ahead: u32, threads: u32 },
    /// gather.h.
    Gather { adders: u32, threads: u32 },
    /// realign.h.
    Realign { threads: u32 },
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
    /// For a kernel that adds a bias and applies an activation, the number of that function.
    pub(crate) fused: Option<u8>,
}

impl Method {
    /// Threads in a workgroup.
    pub(crate) const fn threads(self) -> u32 {
        match self {
            Self::Tiled { tile, each, slices, .. } => {
                tile[0] / each[0] * (tile[1] / each[1]) * slices
            }
            Self::Shallow { tile, each } => tile[0] / each[0] * (tile[1] / each[1]),
            Self::WaveTiled { tile, each, slices, lanes, .. } => {
                tile[0] / each[0] * (tile[1] / each[1]) * slices * lanes
            }
            Self::Hopper { tile, each, helpers, .. } => {
                (tile[0] / each[0] * (tile[1] / each[1]) + helpers) * 32
            }
            Self::Packed { threads, .. }
            | Self::Flat { threads, .. }
            | Self::Staged { threads, .. }
            | Self::Realign { threads }
            | Self::Streaming { threads, .. }
            | Self::Gather { threads, .. } => threads,
        }
    }

    /// The height and width of a tile of C, and the depth of one step of the main loop.
    pub(crate) const fn tile(self, input: DataType) -> [u32; 3] {
        match self {
            Self::Tiled { tile, .. }
            | Self::WaveTiled { tile, .. }
            | Self::Shallow { tile, .. }
            | Self::Flat { each: tile, .. } => tile,
            Self::Hopper { tile: [m, n], cluster, .. } => {
                [m, n * cluster, 128 / input.size() as u32]
            }
            Self::Packed { ahead, .. } => [4, 4, 4 * ahead],
            Self::Staged { .. } => [4, 4, 8],
            Self::Streaming { tile: [m, n], each, ahead, threads } => {
                [m, n, self.run(input) * ahead * threads / (m / each)]
            }
            // These see a matrix as one long column.
            Self::Gather { adders, threads } => [4 * threads / adders, 1, adders],
            Self::Realign { threads } => [threads * self.run(input), 1, 1],
        }
    }

    /// The neighbouring elements of an input that its fast path reads together.
    pub(crate) const fn run(self, input: DataType) -> u32 {
        match self {
            Self::WaveTiled { .. } | Self::Hopper { .. } | Self::Realign { .. } => {
                16 / input.size() as u32
            }
            Self::Streaming { .. } if input.size() < 4 => 8,
            _ => 4,
        }
    }

    /// What it rounds the depth up to a multiple of.
    pub(crate) const fn grain(self, input: DataType) -> u32 {
        match self {
            Self::Hopper { .. } if input.size() <= 4 => self.tile(input)[2] / 4,
            _ if self.is_tiled() => self.tile(input)[2],
            _ => 1,
        }
    }

    /// Whether its inputs pass through shared memory, in whole steps.
    pub(crate) const fn is_tiled(self) -> bool {
        matches!(self, Self::Tiled { .. }) || self.uses_matrix_instructions()
    }

    pub(crate) const fn uses_matrix_instructions(self) -> bool {
        matches!(self, Self::WaveTiled { .. } | Self::Hopper { .. })
    }

    /// Whether a workgroup may take several products. Such a kernel has no split-K.
    pub(crate) const fn packs(self) -> bool {
        matches!(self, Self::Packed { .. } | Self::Staged { .. } | Self::Flat { .. })
    }

    /// The greatest depth at which it is worth weighing. `Shallow`'s large tiles only save the start of
    /// `Tiled`, and soon lose that again in the cache. Its small ones also serve grids that are mostly idle.
    pub(crate) const fn most_depth(self) -> u32 {
        match self {
            Self::Shallow { tile: [m, n, _], .. } if m * n > 1024 => 40,
            Self::Shallow { .. } => 127,
            Self::Flat { .. } => 511,
            _ => u32::MAX,
        }
    }

    /// The workgroups that share a tile.
    pub(crate) const fn cluster(self) -> u32 {
        if let Self::Hopper { cluster, .. } = self { cluster } else { 1 }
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
            Self::Hopper { tile, each, stages, buffers, cluster, helpers } => {
                ("Hopper", [&tile[..], &each, &[stages, buffers, cluster, helpers]].concat())
            }
            Self::Shallow { tile, each } => ("Shallow", [&tile[..], &each].concat()),
            Self::Flat { each, pack, threads } => ("Flat", [&each[..], &[pack, threads]].concat()),
            Self::Staged { room, ahead, threads } => ("Staged", vec![room, ahead, threads]),
            Self::Realign { threads } => ("Realign", vec![threads]),
            Self::Packed { ahead, threads } => ("Packed", vec![ahead, threads]),
            Self::Streaming { tile: [m, n], each, ahead, threads } => {
                ("Streaming", vec![m, n, each, ahead, threads])
            }
            Self::Gather { adders, threads } => ("Gather", vec![adders, threads]),
        }
    }

    /// The bytes of shared memory that a launch must ask for.
    pub(crate) fn shared_memory(self, input: DataType) -> u32 {
        match self {
            Self::WaveTiled { tile: [m, n, k], each, slices, stages, .. } => {
                let ring = stages * (m + n) * k * input.size() as u32;
                let exchange = slices * (n / each[1]) * 16 * (m + 4) * input.sum().size() as u32;
                ring.max(exchange)
            }
            Self::Hopper { tile: [m, n], stages, buffers, helpers, .. } => {
                stages * ((m + n) * 128 + 16) + (self.threads() / 32 - helpers) * buffers * 2048
            }
            _ => 0,
        }
    }
}

impl Kernel {
    /// The kernel that adds up `parts` parts. Many are shared out among threads.
    pub(crate) const fn gather(input: DataType, parts: u32) -> Self {
        Self::plain(input, Method::Gather { adders: if parts > 16 { 8 } else { 1 }, threads: 256 })
    }

    /// The kernel that makes aligned copies of the inputs.
    pub(crate) const fn realign(input: DataType) -> Self {
        Self::plain(input, Method::Realign { threads: 256 })
    }

    const fn plain(input: DataType, method: Method) -> Self {
        Self { input, method, along: None, resident: 1, fused: None }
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
        let fused = self.fused.map_or(String::new(), |function| format!("_fused{function}"));
        let (letter, method) = (super::spelling(self.input).0, self.method.name());
        format!("rock_{letter}gemm_{method}{transposes}{fused}")
    }

    /// The headers that its definition needs.
    pub(crate) fn headers(&self) -> impl Iterator<Item = &'static str> {
        let own = match self.method {
            Method::Tiled { .. } => "tiled.h",
            Method::WaveTiled { .. } => "wave_tiled.h",
            Method::Hopper { .. } => "hopper.h",
            Method::Shallow { .. } => "shallow.h",
            Method::Flat { .. } => "flat.h",
            Method::Staged { .. } => "staged.h",
            Method::Packed { .. } | Method::Streaming { .. } => "direct.h",
            Method::Gather { .. } => "gather.h",
            Method::Realign { .. } => "realign.h",
        };
        [own].into_iter().chain(self.fused.map(|_| "fused.h"))
    }

    /// Its entry point in HIP.
    pub(crate) fn definition(&self) -> String {
        let (template, sizes) = self.method.template();
        let along = self.along.iter().flatten().map(|along| match along {
            Along::Outer => "rock::Along::outer".to_owned(),
            Along::Depth => "rock::Along::depth".to_owned(),
        });
        let parameters: Vec<_> = along.chain(sizes.iter().map(u32::to_string)).collect();
        let (element, parameters) = (super::spelling(self.input).1, parameters.join(", "));
        let (threads, resident, name) = (self.method.threads(), self.resident, self.name());
        let problem = match (self.method, self.fused) {
            (Method::Realign { .. }, _) => "RealignTasks".to_owned(),
            (_, Some(function)) => format!("FusedProblem<rock::Activation::Kind({function})>"),
            (_, None) => "Problem".to_owned(),
        };
        let Method::Hopper { cluster, .. } = self.method else {
            return format!(
                "ROCK_KERNEL({threads}, {resident}) {name}(const rock::{problem} problem) {{\n  \
                 rock::await_previous_kernel();\n  \
                 rock::{template}<{element}, {parameters}>::run(problem);\n}}\n"
            );
        };
        let cluster = if cluster > 1 { format!("__cluster_dims__({cluster}) ") } else { "".into() };
        format!(
            "ROCK_KERNEL({threads}, {resident}) {cluster}{name}(const rock::{problem} problem, \
             const __grid_constant__ rock::Maps maps) {{\n  \
             rock::Hopper<{element}, {parameters}, {resident}>::run(problem, maps);\n}}\n"
        )
    }
}

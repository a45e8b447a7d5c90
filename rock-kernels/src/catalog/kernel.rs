//! A kernel as a value: one instantiation of a HIP template.

/// The axis along which an input's elements are neighbours. See `Along` in matrix.h.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Along {
    Outer,
    Depth,
}

/// A template and its sizes. Its header says what they mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Method {
    /// tiled.h: a workgroup's m, n and k, and a thread's m and n.
    Tiled { tile: [u32; 3], each: [u32; 2], slices: u32 },
    /// direct.h: many small products to a workgroup.
    Packed { ahead: u32, threads: u32 },
    /// direct.h: a workgroup's m and n, and a thread's m.
    Streaming { tile: [u32; 2], each: u32, ahead: u32, threads: u32 },
    /// gather.h.
    Gather { adders: u32, threads: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Kernel {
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
            Self::Tiled { tile, each, slices } => tile[0] / each[0] * (tile[1] / each[1]) * slices,
            Self::Packed { threads, .. }
            | Self::Streaming { threads, .. }
            | Self::Gather { threads, .. } => threads,
        }
    }

    /// The height and width of a tile of C, and the depth of one step of the main loop.
    pub(crate) const fn tile(self) -> [u32; 3] {
        match self {
            Self::Tiled { tile, .. } => tile,
            Self::Packed { ahead, .. } => [4, 4, 4 * ahead],
            Self::Streaming { tile: [m, n], each, ahead, threads } => {
                [m, n, 4 * ahead * threads / (m / each)]
            }
            // It sees C as one long column.
            Self::Gather { adders, threads } => [4 * threads / adders, 1, adders],
        }
    }

    fn template(self) -> (&'static str, Vec<u32>) {
        match self {
            Self::Tiled { tile, each, slices } => ("Tiled", [&tile[..], &each, &[slices]].concat()),
            Self::Packed { ahead, threads } => ("Packed", vec![ahead, threads]),
            Self::Streaming { tile: [m, n], each, ahead, threads } => {
                ("Streaming", vec![m, n, each, ahead, threads])
            }
            Self::Gather { adders, threads } => ("Gather", vec![adders, threads]),
        }
    }
}

impl Kernel {
    /// The kernel that adds up `parts` parts. Many are shared out among threads.
    pub(crate) const fn gather(parts: u32) -> Self {
        let adders = if parts > 16 { 8 } else { 1 };
        Self { method: Method::Gather { adders, threads: 256 }, along: None, resident: 1 }
    }

    /// Its symbol, such as `rock_sgemm_tiled_128x128x8x8x8x1_nt`.
    pub(crate) fn name(&self) -> String {
        let (template, sizes) = self.method.template();
        let sizes: Vec<_> = sizes.iter().map(u32::to_string).collect();
        let transposes = match self.along {
            Some([Along::Outer, Along::Depth]) => "_nn",
            Some([Along::Outer, Along::Outer]) => "_nt",
            Some([Along::Depth, Along::Depth]) => "_tn",
            Some([Along::Depth, Along::Outer]) => "_tt",
            None => "",
        };
        format!("rock_sgemm_{}_{}{transposes}", template.to_lowercase(), sizes.join("x"))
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
            "ROCK_KERNEL({}, {}) {}(const rock::Problem<float> problem) {{\n  \
             rock::{template}<float, {}>::run(problem);\n}}\n",
            self.method.threads(),
            self.resident,
            self.name(),
            parameters.join(", "),
        )
    }
}

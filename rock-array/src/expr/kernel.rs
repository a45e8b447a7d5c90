//! Compiling, caching and launching the kernels of expressions.

use std::sync::{LazyLock, PoisonError, RwLock};

use rock_hip::{Argument, Device, Function, Grid, Module, Parts, Slice, Source, Stream, library};

use rustc_hash::FxHashMap;

use super::walk::THREADS;
use crate::Result;

/// Kernels loop over what a larger grid would cover.
const MOST_BLOCKS: usize = 1 << 22;

const HEADERS: [(&str, &str); 8] = [
    ("types.h", include_str!("../../hip/types.h")),
    ("operations.h", include_str!("../../hip/operations.h")),
    ("walk.h", include_str!("../../hip/walk.h")),
    ("map.h", include_str!("../../hip/map.h")),
    ("reduce.h", include_str!("../../hip/reduce.h")),
    ("scan.h", include_str!("../../hip/scan.h")),
    ("sort.h", include_str!("../../hip/sort.h")),
    ("scatter.h", include_str!("../../hip/scatter.h")),
];

type Kernels = FxHashMap<Box<[u64]>, Vec<Kernel>>;

/// For each key, its kernel on each device that has used it.
static KERNELS: LazyLock<RwLock<Kernels>> = LazyLock::new(RwLock::default);

/// A kernel that takes one struct of words.
#[derive(Clone, Copy, Debug)]
pub(super) struct Kernel(&'static Function);

impl Kernel {
    /// The kernel `name` of `text`.
    pub(super) fn new(device: Device, name: &str, text: &str) -> Result<Self> {
        let load = || {
            let source = Source::new("expression.hip", text);
            let source = HEADERS.iter().fold(source, |source, it| source.header(it.0, it.1));
            // Without contraction, arithmetic gives the bits that Rust's does.
            let options = match device.arch().sm() {
                Some(_) => ["--fmad=false", "-default-device"],
                None => ["-ffp-contract=off", "-fno-gpu-flush-denormals-to-zero"],
            };
            let code = options.into_iter().fold(source, Source::option).compile(device.arch())?;
            // SAFETY: the image is the compiler's, and has no initialisers.
            unsafe { Module::load(device, code.bytes()) }
        };
        library::function(device, ["rock-array", text], name, load).map(Self)
    }

    /// The same, found by a short `key` that determines the text, which is then not written.
    pub(super) fn cached(
        device: Device,
        key: &[u64],
        text: impl FnOnce() -> String,
    ) -> Result<Self> {
        let known = KERNELS.read().unwrap_or_else(PoisonError::into_inner);
        let mut on_each = known.get(key).into_iter().flatten();
        if let Some(kernel) = on_each.find(|kernel| kernel.0.device() == device) {
            return Ok(*kernel);
        }
        drop(known);
        let kernel = Self::new(device, "expression", &text())?;
        let mut known = KERNELS.write().unwrap_or_else(PoisonError::into_inner);
        known.entry(key.into()).or_default().push(kernel);
        Ok(kernel)
    }

    /// Queues `threads` threads for each of `parts`, on the stream of `output`.
    ///
    /// # Safety
    ///
    /// `words` is the kernel's argument, with addresses that were taken for this work from live
    /// memory of that stream. It reads only inside that memory, and each element that it writes
    /// may be written and has one writer.
    pub(super) unsafe fn launch(
        self,
        output: Slice<'_, u8>,
        [threads, parts]: [usize; 2],
        words: &[u64],
    ) -> Result<()> {
        struct Task<'a>(Parts<'a>);
        impl Argument for Task<'_> {
            fn parts(&self) -> Parts<'_> {
                self.0
            }
        }

        let stream: &Stream = output.stream();
        let grid = Grid::new([threads.div_ceil(THREADS).min(MOST_BLOCKS), parts], THREADS);
        let task = Task(Parts::pointing_into(bytemuck::cast_slice(words), output));
        // SAFETY: the caller's promise.
        unsafe { self.0.launch(stream, grid, [&task]) }
    }
}

/// Defines the kernel `name` as `call`, which may use its argument `task` of this type.
pub(super) fn entry(name: &str, task: &str, call: &str) -> String {
    format!(
        "extern \"C\" __global__ void __launch_bounds__({THREADS}, 1) {name}(const rock::{task} task) \
         {{\n  using namespace rock;\n  {call};\n}}\n"
    )
}

/// What a text that includes walk.h begins with.
pub(super) fn preamble(header: &str, most_axes: usize, operands: usize) -> String {
    format!(
        "namespace rock {{ constexpr int most_axes = {most_axes}, operands = {operands}; }}\n\
         #include \"operations.h\"\n#include \"{header}\"\n"
    )
}

#[cfg(test)]
mod with_gpu {
    use super::*;
    use crate::prelude::*;

    #[test]
    #[ignore = "needs a GPU"]
    fn sizes_strides_and_values_share_a_kernel() -> Result<()> {
        let stream = Device::best()?.stream()?;
        for (rows, columns, factor) in [(1, 1, 0), (3, 5, 1), (64, 64, 2), (2, 40_001, 2)] {
            let x = Array::<u16, _>::zeros(&stream, (rows, columns))?;
            for x in [x.view(), x.slice(s![.., 1..;-2])?] {
                (x * factor + 2).eval()?;
                (x * factor + 2).sum_axis(0).eval()?;
                (x * factor + 2).sum().eval()?;
            }
        }
        assert_eq!(KERNELS.read().unwrap().len(), 2);
        Ok(())
    }
}

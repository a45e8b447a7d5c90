//! The kernels of attention, and which suits a device, a type and a width of head.

use rock_hip::{Device, Function, Result};

use crate::nn::loaded::{Header, Unit};
use crate::{DataType, catalog};

const HEADERS: [Header; 4] = [
    ("attention.h", include_str!("../../../hip/attention/attention.h")),
    ("threads.h", include_str!("../../../hip/attention/threads.h")),
    ("waves.h", include_str!("../../../hip/attention/waves.h")),
    ("single.h", include_str!("../../../hip/attention/single.h")),
];

/// The widths that are compiled. A narrower head is padded with zeros in shared memory.
pub(super) const WIDTHS: [usize; 4] = [32, 64, 128, 256];

/// A class of the templates, and its parameters after the type and the width.
#[derive(Clone, Copy, Debug)]
pub(super) enum Method {
    /// Own rows, other rows, lanes and threads.
    Threads([usize; 4]),
    /// The same, with the sheets of the backward pass.
    Gradients([usize; 4]),
    /// Queries, keys, and a wave's queries.
    Waves([usize; 3]),
    Single,
}

use Method::{Gradients, Single, Threads, Waves};

/// Each table has an entry for each of [`WIDTHS`]. These three fit 64 KiB.
const THREADS: [Method; 4] = [
    Threads([64, 32, 8, 128]),
    Threads([64, 32, 8, 128]),
    Threads([32, 32, 16, 128]),
    Threads([16, 16, 16, 128]),
];
const GRADIENTS: [Method; 4] = [
    Gradients([64, 32, 8, 128]),
    Gradients([32, 32, 8, 128]),
    Gradients([32, 16, 16, 256]),
    Gradients([16, 8, 8, 128]),
];
const WAVES: [Method; 4] =
    [Waves([64, 64, 16]), Waves([64, 64, 16]), Waves([64, 32, 16]), Waves([32, 16, 16])];

/// For NVIDIA GPUs that have the shared memory.
const LARGE_THREADS: [Method; 4] = [
    Threads([128, 64, 8, 128]),
    Threads([128, 64, 8, 128]),
    Threads([128, 64, 16, 256]),
    Threads([64, 32, 16, 256]),
];
const LARGE_WAVES: [Method; 4] =
    [Waves([128, 64, 32]), Waves([128, 64, 32]), Waves([128, 64, 32]), Waves([64, 64, 16])];

/// One instance of a template.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tile {
    pub(super) method: Method,
    pub(super) data: DataType,
    /// One of [`WIDTHS`].
    pub(super) width: usize,
    pub(super) wave_size: usize,
}

impl Tile {
    /// The kernel for few queries. `width` is at most the last of [`WIDTHS`].
    pub(super) fn single(device: Device, data: DataType, width: usize) -> Self {
        let width = width.next_power_of_two().max(WIDTHS[0]);
        Self { method: Single, data, width, wave_size: device.wave_size() as usize }
    }

    fn from(self, table: &[Method; 4]) -> Self {
        Self { method: table[(self.width / WIDTHS[0]).ilog2() as usize], ..self }
    }

    /// The kernel for many queries, of this one's type and width.
    pub(super) fn forward(self, device: Device) -> Self {
        let arch = device.arch();
        let has_matrices = match arch.target_id() {
            Some(id) => catalog::amd::has_matrix_instructions(id.target()),
            None => arch.sm().is_some(),
        };
        let [large, small] = match has_matrices && self.data.size() == 2 {
            true => [&LARGE_WAVES, &WAVES],
            false => [&LARGE_THREADS, &THREADS],
        };
        let (large, room) = (self.from(large), device.limits().shared_memory_per_block);
        if arch.sm().is_some() && large.shared_bytes() <= room { large } else { self.from(small) }
    }

    pub(super) fn backward(self) -> Self {
        self.from(&GRADIENTS)
    }

    /// The queries, or for their gradients the keys, that a workgroup takes.
    pub(super) fn rows(self) -> usize {
        match self.method {
            Threads([rows, ..]) | Gradients([rows, ..]) | Waves([rows, ..]) => rows,
            Single => 1,
        }
    }

    pub(super) fn threads(self) -> usize {
        match self.method {
            Threads([.., threads]) | Gradients([.., threads]) => threads,
            Waves([queries, _, each]) => queries / each * self.wave_size,
            Single => 256,
        }
    }

    pub(super) fn shared_bytes(self) -> usize {
        let (singles, halves) = (|width| 4 * width + 16, |width| 2 * width + 16);
        match self.method {
            Threads([own, other, ..]) => {
                (own + 2 * other) * singles(self.width) + own * singles(other)
            }
            Gradients([own, other, ..]) => {
                2 * ((own + other) * singles(self.width) + own * singles(other))
            }
            Waves([queries, keys, _]) => (queries + 2 * keys) * halves(self.width),
            Single => self.threads() / (self.width / 8) * (self.width + 2) * 4,
        }
    }

    /// The functions of its class that are kernels, in the order of their launches.
    pub(super) fn steps(self) -> &'static [&'static str] {
        match self.method {
            Threads(_) | Waves(_) => &["forward"],
            Gradients(_) => &["query_gradient", "key_gradients"],
            Single => &["forward", "merge_parts"],
        }
    }

    pub(super) fn unit(self) -> Unit {
        let (class, sizes) = match &self.method {
            Threads(sizes) | Gradients(sizes) => ("ByThreads", &sizes[..]),
            Waves(sizes) => ("ByWaves", &sizes[..]),
            Single => ("Single", &[][..]),
        };
        let sizes: String = sizes.iter().map(|size| format!(", {size}")).collect();
        let class = format!("{class}<{}, {}{sizes}>", catalog::spelling(self.data).1, self.width);
        let definitions = self.steps().iter().map(|step| {
            format!(
                "ROCK_KERNEL({}, 1) rock_attention_{step}(const rock::Attention task) {{\n  \
                 rock::{class}().{step}(task);\n}}\n",
                self.threads()
            )
        });
        Unit { headers: &HEADERS, definitions: definitions.collect() }
    }

    pub(super) fn function(self, device: Device, step: usize) -> Result<Function> {
        self.unit().function(device, &format!("rock_attention_{}", self.steps()[step]))
    }
}

#[cfg(test)]
mod with_toolchain {
    use rock_core::code_object::CodeObject;

    use super::*;
    use crate::tests::with_toolchain::{compile_text, run};

    #[test]
    #[ignore = "needs the toolchain"]
    fn amds_kernels_fit_their_registers_and_shared_memory() {
        use DataType::{Bf16, F16, F32};
        for (target, wave_size, data, table, instruction) in [
            ("gfx803", 64, F32, &THREADS, "v_exp_f32"),
            ("gfx1036", 32, F16, &GRADIENTS, "v_exp_f32"),
            ("gfx90a", 64, Bf16, &WAVES, "v_mfma"),
            ("gfx1100", 32, F16, &WAVES, "v_wmma"),
        ] {
            for width in WIDTHS {
                let tile = Tile { method: Single, data, width, wave_size }.from(table);
                let (unit, arch) = (tile.unit(), format!("--offload-arch={target}"));
                let options = ["-xhip", "--no-gpu-bundle-output", &arch, catalog::AMD_OPTION];
                let folder = compile_text(&unit.text(), unit.all_headers(), &options);
                let bytes = std::fs::read(folder.path().join("out")).unwrap();
                for kernel in CodeObject::parse(&bytes).unwrap().kernels().unwrap() {
                    assert_eq!(kernel.scratch_size, 0, "{tile:?} on {target}");
                }
                assert!(tile.shared_bytes() <= 64 << 10, "{tile:?}");
                assert!(run("llvm-objdump", folder.path(), &["-d", "out"]).contains(instruction));
            }
        }
    }
}

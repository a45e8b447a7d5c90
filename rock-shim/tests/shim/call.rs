//! The calls that c/caller.c is asked to make.

use std::fmt;

use crate::entry::{self, BF16, EX_TYPES, F32, I8};

pub(crate) const NONE: i32 = 111;
pub(crate) const TRANSPOSE: i32 = 112;
pub(crate) const CONJUGATE: i32 = 113;

/// One line of the caller's input.
#[derive(Clone, Debug)]
pub(crate) struct Gemm {
    pub(crate) symbol: String,
    /// Those of A, B, C, D and the scalars.
    pub(crate) types: [i32; 5],
    /// The last argument of `_ex`.
    pub(crate) ex_flags: u32,
    pub(crate) operations: [i32; 2],
    /// m, n, k and the batch count.
    pub(crate) sizes: [i32; 4],
    /// alpha and beta.
    pub(crate) scalars: [f32; 2],
    pub(crate) leading: [i32; 3],
    pub(crate) strides: [i64; 3],
    pub(crate) flags: String,
}

impl Gemm {
    /// A valid call, in which every column and matrix has a gap after it.
    pub(crate) fn new(operations: [i32; 2], sizes: [i32; 4]) -> Self {
        let [m, n, k, _] = sizes.map(|size| size.max(0));
        let a = if operations[0] == NONE { (m, k) } else { (k, m) };
        let b = if operations[1] == NONE { (k, n) } else { (n, k) };
        let shapes = [(a.0 + 1, a.1), (b.0 + 2, b.1), (m + 3, n)];
        Self {
            symbol: "rocblas_sgemm_strided_batched".to_owned(),
            types: [F32; 5],
            ex_flags: 0,
            operations,
            sizes,
            scalars: [2.0, 3.0],
            leading: shapes.map(|(leading, _)| leading),
            strides: shapes.map(|(leading, columns)| i64::from(leading * columns) + 1),
            flags: String::new(),
        }
    }

    pub(crate) fn sized(sizes: [i32; 4]) -> Self {
        Self::new([NONE; 2], sizes)
    }

    pub(crate) fn small() -> Self {
        Self::sized([5, 7, 3, 2])
    }

    /// Adds flags, which c/caller.c defines, as a list with commas.
    pub(crate) fn with(self, flags: &str) -> Self {
        Self { flags: format!("{},{flags}", self.flags), ..self }
    }

    pub(crate) fn scalars(self, alpha: f32, beta: f32) -> Self {
        Self { scalars: [alpha, beta], ..self }
    }

    pub(crate) fn leading(self, leading: [i32; 3]) -> Self {
        Self { leading, ..self }
    }

    /// The same matrices through `rocblas_sgemm`, which has no batch.
    pub(crate) fn plain(self) -> Self {
        self.through("rocblas_sgemm", [F32; 3])
    }

    /// The same call through another symbol, with these input, output and compute types.
    pub(crate) fn through(mut self, symbol: &str, [input, output, compute]: [i32; 3]) -> Self {
        if !symbol.contains("batched") && !symbol.contains("template") {
            self.sizes[3] = 1;
        }
        Self { symbol: symbol.to_owned(), types: [input, input, output, output, compute], ..self }
    }

    pub(crate) fn ex(self, types: [i32; 3]) -> Self {
        self.through("rocblas_gemm_strided_batched_ex", types)
    }
}

impl fmt::Display for Gemm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ", self.symbol)?;
        self.types.iter().try_for_each(|value| write!(f, "{value} "))?;
        write!(f, "{} ", self.ex_flags)?;
        self.operations.iter().chain(&self.sizes).try_for_each(|value| write!(f, "{value} "))?;
        self.scalars.iter().try_for_each(|value| write!(f, "{value} "))?;
        self.leading.iter().try_for_each(|value| write!(f, "{value} "))?;
        self.strides.iter().try_for_each(|value| write!(f, "{value} "))?;
        write!(f, "{},", self.flags)
    }
}

/// Each set of null pointers with each telling pair of scalars, for a full and an empty depth and
/// in both pointer modes; then bad shapes, alone and together with a second fault.
pub(crate) fn sweep() -> Vec<Gemm> {
    let nulls = ["null-alpha", "null-a", "null-b", "null-beta", "null-c"];
    let mut calls = Vec::new();
    for set in 0..1 << nulls.len() {
        let chosen = nulls.iter().enumerate().filter(|(bit, _)| set >> bit & 1 == 1);
        let flags = chosen.map(|(_, flag)| *flag).collect::<Vec<_>>().join(",");
        for (alpha, beta) in [(0.0, 0.0), (0.0, 1.0), (2.0, 1.0), (2.0, 3.0), (0.0, 3.0)] {
            for (k, mode) in [(0, ""), (3, ""), (0, "device-scalars"), (3, "device-scalars")] {
                calls.push(Gemm::sized([5, 7, k, 2]).scalars(alpha, beta).with(&flags).with(mode));
            }
        }
    }
    for operations in [[NONE, NONE], [TRANSPOSE, CONJUGATE], [110, NONE], [NONE, 114]] {
        let mut shapes = vec![Gemm::new(operations, [5, 7, 3, 2])];
        for (index, size) in (0..4).flat_map(|index| [(index, 0), (index, -1)]) {
            let mut sizes = [5, 7, 3, 2];
            sizes[index] = size;
            shapes.push(Gemm::new(operations, sizes));
        }
        for shape in shapes {
            let [a, b, c] = shape.leading;
            let (a, b, c) = (a - 1, b - 2, c - 3);
            for leading in [[a, b, c], [a - 1, b, c], [a, b - 1, c], [a, b, c - 1]] {
                for flag in ["", "null-handle", "query", "null-beta"] {
                    calls.push(shape.clone().leading(leading).with(flag));
                }
            }
        }
    }
    let plain: Vec<_> = calls.iter().cloned().map(Gemm::plain).collect();
    [calls, plain].concat()
}

/// Calls of all 36 functions, each with a few faults drawn at random.
pub(crate) fn random_faults(seed: u64, count: usize) -> Vec<Gemm> {
    let flags = "null-handle query null-alpha null-a null-b null-beta null-c null-d askew-b askew-d \
                 short-ldd other-ldd other-stride huge-ld odd-start";
    let (entries, mut random) = (entry::functions(), fastrand::Rng::with_seed(seed));
    let draw = |_| {
        let (symbol, types) = random.choice(&entries).unwrap();
        let operations = [0; 2].map(|_| match random.u8(..30) {
            0 => 114,
            _ => random.i32(NONE..=CONJUGATE),
        });
        let sizes = [5, 7, 3, 2].map(|size| *[-1, 0, 0].get(random.usize(..40)).unwrap_or(&size));
        let mut call = Gemm::new(operations, sizes).through(symbol, *types);
        call.scalars = [0; 2].map(|_| random.choice([0.0, 1.0, 2.0]).unwrap());
        // The first leading dimension that is too short.
        for (leading, gap) in call.leading.iter_mut().zip(1..) {
            *leading -= gap + i32::from(random.u8(..25) == 0);
        }
        if symbol.contains("_ex") && random.u8(..4) == 0 {
            let others = EX_TYPES.as_flattened().iter().chain(&[I8, BF16, 153, 255]);
            call.types[random.usize(..5)] = *random.choice(others.collect::<Vec<_>>()).unwrap();
        }
        call.ex_flags = random.choice([0, 0, 4, 8]).unwrap();
        for flag in flags.split(' ') {
            call = call.with(if random.u8(..14) == 0 { flag } else { "" });
        }
        for flag in ["device-scalars", "own-d"] {
            call = call.with(if random.bool() { flag } else { "" });
        }
        call
    };
    (0..count).map(draw).collect()
}

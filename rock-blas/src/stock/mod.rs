//! Our own kernels for the calls that a stock rocBLAS gets wrong. rock's build is patched, says so
//! by exported markers, and needs none of them.
//!
//! Every operand here has been admitted by its [`Call`], and the shapes have been checked.

use rock_blas_sys::LIBRARY;
use rock_hip::{Argument, Buffer, Device, Grid, Module, Source, library};

use crate::call::Call;
use crate::operand::Operand;
use crate::scalar::Number;
use crate::{DataType, Diagonal, Op, Result, Triangle};

const THREADS: usize = 256;

/// The most blocks along either side of a grid. Kernels loop over the rest.
const BLOCKS: [usize; 2] = [1024, 32768];

/// The greatest order that [`Call::substitute`] takes.
pub(crate) const ORDER: usize = 32;

/// Which of our patches the loaded rocBLAS has.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Patched {
    pub(crate) trsm: bool,
    pub(crate) trsv: bool,
    pub(crate) nrm2: bool,
    pub(crate) products_of_16_bits: bool,
    pub(crate) rotations: bool,
    pub(crate) sizes_of_64_bits: bool,
}

impl Patched {
    pub(crate) fn read() -> Result<Self> {
        Ok(Self {
            trsm: LIBRARY.is_patched(c"rock_patched_trsm")?,
            trsv: LIBRARY.is_patched(c"rock_patched_trsv")?,
            nrm2: LIBRARY.is_patched(c"rock_patched_nrm2")?,
            products_of_16_bits: LIBRARY.is_patched(c"rock_patched_16_bit_products")?,
            rotations: LIBRARY.is_patched(c"rock_patched_rotations")?,
            sizes_of_64_bits: LIBRARY.is_patched(c"rock_patched_64_bit_sizes")?,
        })
    }
}

impl Call<'_> {
    #[inline(always)]
    pub(crate) fn patched(&self) -> Result<Patched> {
        Ok(self.blas.handle(self.routine)?.patched)
    }

    /// Whether a stock rocBLAS would round products of `kind` to 16 bits.
    #[inline(always)]
    pub(crate) fn rounds_products(&self, kind: DataType) -> Result<bool> {
        Ok(kind.size() == 2 && !self.patched()?.products_of_16_bits)
    }

    /// # Safety
    ///
    /// `norms` is device memory of this stream, with room for a real number for each item.
    #[cold]
    pub(crate) unsafe fn own_nrm2(&self, x: &Operand<'_>, norms: *mut u8) -> Result<()> {
        let parts = x.rows().div_ceil(16 * THREADS).clamp(1, 256);
        let mut sums = Buffer::<f64>::zeroed(self.blas.stream(), 3 * parts * self.count)?;
        let (sums, count, norms) = (sums.as_slice_mut(), self.count, norms.expose_provenance());
        // SAFETY: each block has three sums for each item, and the caller has made room for the norms.
        unsafe {
            self.launch("squares", x.kind, [parts, count], [&x.words(count), &sums])?;
            let blocks = [count.div_ceil(THREADS), 1];
            self.launch("roots", x.kind, blocks, [&sums, &parts, &count, &norms])
        }
    }

    /// For real types, with `y` an output.
    #[cold]
    pub(crate) fn own_gemv(
        &self,
        [alpha, beta]: [&Number<'_>; 2],
        [a, x, y]: [&Operand<'_>; 3],
    ) -> Result<()> {
        let (kind, blocks, is_wide) = (a.kind, [y.rows(), self.count], i32::from(a.kind != y.kind));
        let ([a, x, y], alpha, beta) =
            ([a, x, y].map(|it| it.words(self.count)), alpha.words(), beta.words());
        // SAFETY: the shapes agree, and one block owns each element of the output.
        unsafe { self.launch("gemv", kind, blocks, [&alpha, &a, &x, &beta, &y, &is_wide]) }
    }

    /// For real types, with both vectors outputs.
    #[cold]
    pub(crate) fn own_rot(
        &self,
        [x, y]: [&Operand<'_>; 2],
        [c, s]: [&Number<'_>; 2],
    ) -> Result<()> {
        let (kind, blocks) = (x.kind, [x.rows().div_ceil(THREADS), self.count]);
        let [x, y] = [x, y].map(|it| it.words(self.count));
        // SAFETY: the lengths agree, and a thread writes only its own pair.
        unsafe { self.launch("rot", kind, blocks, [&x, &y, &c.words(), &s.words()]) }
    }

    /// For four outputs of one element each.
    #[cold]
    pub(crate) fn own_rotg(&self, numbers: [Operand<'_>; 4]) -> Result<()> {
        let [a, b, c, s] = numbers.map(|it| it.words(self.count));
        let blocks = [self.count.div_ceil(THREADS), 1];
        // SAFETY: a thread writes only its own item's numbers.
        unsafe { self.launch("rotg", numbers[0].kind, blocks, [&a, &b, &c, &s]) }
    }

    /// Multiplies the output `b` by `alpha`. If `only_clears`, it does so only for an alpha of 0.
    pub(crate) fn scale(
        &self,
        b: &Operand<'_>,
        alpha: &Number<'_>,
        only_clears: bool,
    ) -> Result<()> {
        let blocks = [(b.rows() * b.cols()).div_ceil(THREADS), self.count];
        let (words, only_clears) = (b.words(self.count), i32::from(only_clears));
        // SAFETY: a thread reads and writes only its own element.
        unsafe { self.launch("scale", b.kind, blocks, [&words, &alpha.words(), &only_clears]) }
    }

    /// `B = A⁻¹ B`, for an output `b` with the rows of `a`.
    pub(crate) fn substitute(
        &self,
        (triangle, diagonal): (Triangle, Diagonal),
        a: &Operand<'_>,
        b: &Operand<'_>,
    ) -> Result<()> {
        assert!(a.rows() <= ORDER && [a.cols(), b.rows()] == [a.rows(); 2]);
        let (kind, blocks) = (b.kind, [b.cols().div_ceil(THREADS / ORDER), self.count]);
        let [is_lower, is_unit] =
            [triangle == Triangle::Lower, diagonal == Diagonal::Unit].map(i32::from);
        let [a, b] = [a, b].map(|it| it.words(self.count));
        // SAFETY: the shapes agree, and a thread writes only its own element.
        unsafe { self.launch("substitute", kind, blocks, [&a, &b, &is_lower, &is_unit]) }
    }

    /// `x = op(A)⁻¹ x`, for an output `x` and a diagonal that is stored. `a` has the shape of
    /// a band or of a packed triangle.
    #[cold]
    pub(crate) fn own_solve(
        &self,
        is_band: bool,
        (triangle, op): (Triangle, Op),
        [a, x]: [&Operand<'_>; 2],
    ) -> Result<()> {
        let [is_lower, transposes, conjugates] =
            [triangle == Triangle::Lower, op != Op::None, ![Op::None, Op::Transpose].contains(&op)]
                .map(i32::from);
        let (kind, [a, x]) = (x.kind, [a, x].map(|it| it.words(self.count)));
        // SAFETY: the shapes agree, and one block owns each item of `x`.
        unsafe {
            self.launch(
                "solve_vector",
                kind,
                [1, self.count],
                [&a, &x, &i32::from(is_band), &is_lower, &transposes, &conjugates],
            )
        }
    }

    /// # Safety
    ///
    /// As for [`Function::launch`](rock_hip::Function::launch).
    unsafe fn launch<const N: usize>(
        &self,
        name: &str,
        kind: DataType,
        blocks: [usize; 2],
        arguments: [&dyn Argument; N],
    ) -> Result<()> {
        let stream = self.blas.stream();
        let (device, key) = (stream.device(), ["rock-blas", kind.name()]);
        let function = library::function(device, key, name, || load(device, kind))?;
        let blocks = [0, 1].map(|side| blocks[side].min(BLOCKS[side]) as u32);
        // SAFETY: the caller's promise.
        unsafe { function.launch(stream, Grid::new(blocks, THREADS as u32), arguments) }
    }
}

fn load(device: Device, kind: DataType) -> Result<Module> {
    let (element, real) = match kind.real() {
        DataType::F16 => ("_Float16", "float"),
        DataType::Bf16 => ("Bf16", "float"),
        DataType::F32 => ("float", "float"),
        _ => ("double", "double"),
    };
    let code = Source::new("rock-blas.hip", include_str!("kernels.hip"))
        .option(format!("-DELEMENT={element}"))
        .option(format!("-DREAL={real}"))
        .option(format!("-DCOMPLEX={}", u8::from(kind.is_complex())))
        .option(format!("-DTHREADS={THREADS}"))
        .option(format!("-DORDER={ORDER}"))
        .option("-fno-gpu-flush-denormals-to-zero")
        .compile(device.arch())?;
    // SAFETY: the image is the compiler's, and has no initialisers.
    unsafe { Module::load(device, code.bytes()) }
}

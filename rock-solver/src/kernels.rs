//! Our own kernels, for what rocSOLVER lacks: compiled at first use, and launched on views.
//!
//! Every view here belongs to the stream, and has items of fewer than 2^31 elements: the solver
//! admits no others.

use std::ops::Range;

use rock_blas::DataType;
use rock_hip::{Argument, Buffer, Device, Grid, Module, Slice, SliceMut, Source, Stream, library};

use crate::Result;
use crate::view::{View, ViewMut};

/// The most threads in a block.
const THREADS: usize = 256;

/// The most blocks along either side of a grid. Kernels loop over the rest.
const BLOCKS: [usize; 2] = [1024, 32768];

/// The elements of a matrix that are read. The others count as zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Whole,
    Lower,
    /// With ones for the diagonal.
    UnitLower,
    /// With the diagonal's real parts.
    HermitianLower,
    Upper,
}

/// What [`Kernels::find`] looks for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Sought {
    NotFinite,
    Zero,
    /// A number whose reciprocal is 0 where subnormal `f32` is flushed.
    VanishingReciprocal,
}

/// How magnitudes are combined.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Reduction {
    Sum,
    Greatest,
    Length,
}

/// The column-major position in a record of [`Kernels::find`], if it found one.
pub(crate) fn position(record: i32) -> Option<usize> {
    (record > 0).then(|| (i32::MAX - record) as usize)
}

/// Launches on one stream.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kernels<'s>(pub(crate) &'s Stream);

impl Kernels<'_> {
    /// Notes the first [`position`] of `sought` in each item's record, which starts as zero.
    pub(crate) fn find(
        self,
        a: View,
        part: Part,
        sought: Sought,
        records: SliceMut<i32>,
    ) -> Result<()> {
        assert_eq!(records.len(), a.count);
        // SAFETY: it reads `a`, and writes one record for each item.
        unsafe { self.each("find", a, [&a.words(), &(part as i32), &(sought as i32), &records]) }
    }

    /// Records the exponent of each item's largest element, for `prepare` and `unscale`.
    pub(crate) fn find_peak(self, a: View, part: Part, peaks: SliceMut<i32>) -> Result<()> {
        assert_eq!(peaks.len(), a.count);
        // SAFETY: it reads `a`, and writes one record for each item.
        unsafe { self.each("find_peak", a, [&a.words(), &(part as i32), &peaks]) }
    }

    /// Keeps `part`, divided by its peak's power of two. An item with a flaw becomes the identity.
    pub(crate) fn prepare(
        self,
        a: ViewMut,
        part: Part,
        flaws: Slice<i32>,
        peaks: Slice<i32>,
    ) -> Result<()> {
        let a = a.view();
        assert_eq!([flaws.len(), peaks.len()], [a.count; 2]);
        // SAFETY: a thread reads and writes only its own element, and reads its item's records.
        unsafe { self.each("prepare", a, [&a.words(), &(part as i32), &flaws, &peaks]) }
    }

    /// Multiplies by what `prepare` divided by.
    pub(crate) fn unscale(self, a: ViewMut, peaks: Slice<i32>) -> Result<()> {
        let a = a.view();
        assert_eq!(peaks.len(), a.count);
        // SAFETY: a thread reads and writes only its own element, and reads its item's record.
        unsafe { self.each("unscale", a, [&a.words(), &peaks]) }
    }

    /// Divides each column by its own peak's power of two, and returns those for `unscale_upper`.
    pub(crate) fn normalize_columns(self, a: ViewMut) -> Result<Buffer<i32>> {
        let a = a.view();
        let mut peaks = Buffer::zeroed(self.0, if a.is_empty() { 0 } else { a.count * a.cols })?;
        let grid = [a.cols, threads_for(a.rows)];
        // SAFETY: one block owns each column and its record.
        unsafe { self.launch("normalize_columns", a, grid, [&a.words(), &peaks.as_slice_mut()]) }?;
        Ok(peaks)
    }

    /// Multiplies the upper triangle's columns by what `normalize_columns` divided by.
    pub(crate) fn unscale_upper(self, a: ViewMut, peaks: Slice<i32>) -> Result<()> {
        let a = a.view();
        assert!(a.is_empty() || peaks.len() == a.count * a.cols);
        // SAFETY: a thread reads and writes only its own element, and reads its column's record.
        unsafe { self.each("unscale_upper", a, [&a.words(), &peaks]) }
    }

    pub(crate) fn copy(self, to: ViewMut, from: View, part: Part) -> Result<()> {
        let to = to.view();
        assert_eq!((to.shape(), to.kind), (from.shape(), from.kind));
        // SAFETY: the shapes agree, and a writable view overlaps no other.
        unsafe { self.each("copy", to, [&to.words(), &from.words(), &(part as i32)]) }
    }

    pub(crate) fn fill(self, a: ViewMut, value: f64) -> Result<()> {
        let a = a.view();
        // SAFETY: a thread writes only its own element.
        unsafe { self.each("fill", a, [&a.words(), &value]) }
    }

    /// Divides each row by its real divisor. With a `cutoff`, a row whose divisor is at most that
    /// fraction of the first becomes zero.
    pub(crate) fn divide_rows(self, a: ViewMut, divisors: View, cutoff: Option<f64>) -> Result<()> {
        let a = a.view();
        assert_eq!((divisors.shape(), divisors.kind), ([a.count, a.rows, 1], a.kind.real()));
        assert_eq!([divisors.row_step, divisors.item_step], [1, a.rows]);
        let (divisors, cutoff) = (divisors.at::<u8>(0).addr(), cutoff.unwrap_or(-1.0));
        // SAFETY: the divisors are packed, one for each row, and of the real type.
        unsafe { self.each("divide_rows", a, [&a.words(), &divisors, &cutoff]) }
    }

    /// Multiplies `b` by the Q of `geqrf`, or by its adjoint.
    pub(crate) fn reflect(self, b: ViewMut, qr: View, scalars: View, adjoint: bool) -> Result<()> {
        let b = b.view();
        assert_eq!(scalars.shape(), [b.count, qr.rows.min(qr.cols), 1]);
        assert_eq!((qr.count, qr.rows, qr.kind, scalars.kind), (b.count, b.rows, b.kind, b.kind));
        let tops = b.block(0..b.rows.min(1), 0..b.cols);
        let adjoint = i32::from(adjoint);
        // SAFETY: a thread writes only its own column of `b`, and the shapes agree.
        unsafe {
            let [columns, qr, scalars] = [tops, qr, scalars].map(View::words);
            self.each("reflect", tops, [&columns, &b.rows, &qr, &scalars, &adjoint])
        }
    }

    /// One number for each column of each item. It waits for the stream.
    pub(crate) fn reduce_columns(self, a: View, how: Reduction) -> Result<Vec<f64>> {
        let mut results = Buffer::<f64>::zeroed(self.0, a.count * a.cols)?;
        let (threads, how) = (threads_for(a.rows), how as i32);
        // SAFETY: it reads `a` and writes one result for each column, with a block of 2^k threads.
        unsafe {
            let results = results.as_slice_mut();
            self.launch("reduce_columns", a, [a.cols, threads], [&a.words(), &how, &results])?;
        }
        results.download()
    }

    /// Factors `a` as kernels/ldl.h says. `couplings` and `info` start as zeros, and each item's
    /// part of `orders` becomes a permutation.
    pub(crate) fn ldl(
        self,
        a: ViewMut,
        couplings: ViewMut,
        hermitian: bool,
        orders: SliceMut<i32>,
        info: SliceMut<i32>,
    ) -> Result<()> {
        let (a, couplings, hermitian) = (a.view(), couplings.view(), i32::from(hermitian));
        assert_eq!((couplings.shape(), couplings.kind), ([a.count, a.rows, 1], a.kind));
        assert_eq!([a.cols, orders.len(), info.len()], [a.rows, a.count * a.rows, a.count]);
        let block = [1, threads_for(a.rows * 2)];
        // SAFETY: the shapes agree, one block owns each item, and no value moves a pivot outside.
        unsafe {
            let [matrices, couplings] = [a, couplings].map(View::words);
            self.launch("ldl", a, block, [&matrices, &couplings, &hermitian, &orders, &info])
        }
    }

    /// Divides `b` by the D that [`ldl`](Self::ldl) left in `a` and `couplings`.
    ///
    /// # Safety
    ///
    /// No two neighbours in `couplings` are nonzero.
    pub(crate) unsafe fn ldl_divide(
        self,
        b: ViewMut,
        a: View,
        couplings: View,
        hermitian: bool,
    ) -> Result<()> {
        let b = b.view();
        assert_eq!((a.shape(), a.kind), ([b.count, b.rows, b.rows], b.kind));
        assert_eq!((couplings.shape(), couplings.kind), ([b.count, b.rows, 1], b.kind));
        let [x, a, couplings] = [b, a, couplings].map(View::words);
        // SAFETY: the shapes agree, and by the caller's promise one thread owns each element.
        unsafe { self.each("ldl_divide", b, [&x, &a, &couplings, &i32::from(hermitian)]) }
    }

    /// Makes row `i` of `to` row `orders[i]` of `from`, or undoes that.
    ///
    /// # Safety
    ///
    /// Each item's part of `orders` is a permutation.
    pub(crate) unsafe fn permute_rows(
        self,
        to: ViewMut,
        from: View,
        orders: Slice<i32>,
        inverse: bool,
    ) -> Result<()> {
        let (to, inverse) = (to.view(), i32::from(inverse));
        assert_eq!((to.shape(), to.kind), (from.shape(), from.kind));
        assert_eq!(orders.len(), to.count * to.rows);
        // SAFETY: the shapes agree, and a permutation names each row once.
        unsafe { self.each("permute_rows", to, [&to.words(), &from.words(), &orders, &inverse]) }
    }

    /// Factors a small block that begins at row `first`, and notes an item's first bad pivot.
    pub(crate) fn cholesky(self, a: ViewMut, first: usize, info: &mut SliceMut<i32>) -> Result<()> {
        let a = a.view();
        assert_eq!([a.cols, info.len()], [a.rows, a.count]);
        let block = [1, threads_for(a.rows * a.cols)];
        // SAFETY: one block owns each item and its `info`.
        unsafe { self.launch("cholesky", a, block, [&a.words(), &(first as i32), &*info]) }
    }

    /// Factors `columns` of `a` by LU, swapping whole rows, and records the first zero pivot.
    pub(crate) fn lu_panel(
        self,
        a: ViewMut,
        columns: Range<usize>,
        pivots: &mut SliceMut<i32>,
        info: &mut SliceMut<i32>,
    ) -> Result<()> {
        let a = a.view();
        let steps = a.rows.min(a.cols);
        assert!(columns.end <= steps && [pivots.len(), info.len()] == [a.count * steps, a.count]);
        let (block, [first, end]) = (
            [1, threads_for(a.rows.max(a.cols))],
            [columns.start, columns.end].map(|it| it as i32),
        );
        // SAFETY: one block owns each item, its pivots and its `info`.
        unsafe { self.launch("lu_panel", a, block, [&a.words(), &first, &end, &*pivots, &*info]) }
    }

    /// Makes the upper triangle the adjoint of the lower.
    pub(crate) fn mirror_lower(self, a: ViewMut) -> Result<()> {
        let a = a.view();
        assert_eq!(a.rows, a.cols);
        // SAFETY: a thread writes only its own element, and reads one that none writes.
        unsafe { self.each("mirror_lower", a, [&a.words()]) }
    }

    /// # Safety
    ///
    /// `pivots` are what `getrf` made for square matrices with the rows of `b`.
    pub(crate) unsafe fn swap_rows(self, b: ViewMut, pivots: Slice<i32>) -> Result<()> {
        let b = b.view();
        assert_eq!(pivots.len(), b.count * b.rows);
        let tops = b.block(0..b.rows.min(1), 0..b.cols);
        // SAFETY: a thread writes only its own column, in rows that the pivots name.
        unsafe { self.each("swap_rows", tops, [&tops.words(), &b.rows, &pivots]) }
    }

    /// Adds noise, of the size of a rounding error near 1, to the items that are `chosen`.
    pub(crate) fn perturb(self, a: ViewMut, chosen: Slice<i32>) -> Result<()> {
        let a = a.view();
        assert_eq!(chosen.len(), a.count);
        // SAFETY: a thread reads and writes only its own element, and reads its item's record.
        unsafe { self.each("perturb", a, [&a.words(), &epsilon(a.kind), &chosen]) }
    }

    /// Launches a kernel whose threads share out the elements of `over`.
    ///
    /// # Safety
    ///
    /// As for [`Function::launch`].
    unsafe fn each<const N: usize>(
        self,
        name: &str,
        over: View,
        arguments: [&dyn Argument; N],
    ) -> Result<()> {
        let elements = over.rows * over.cols;
        let threads = threads_for(elements);
        // SAFETY: the caller's promise.
        unsafe { self.launch(name, over, [elements.div_ceil(threads), threads], arguments) }
    }

    /// # Safety
    ///
    /// As for [`Function::launch`].
    unsafe fn launch<const N: usize>(
        self,
        name: &str,
        over: View,
        [blocks, threads]: [usize; 2],
        arguments: [&dyn Argument; N],
    ) -> Result<()> {
        if over.is_empty() {
            return Ok(());
        }
        let (device, key) = (self.0.device(), ["rock-solver", over.kind.name()]);
        let function = library::function(device, key, name, || load(device, over.kind))?;
        let blocks = [blocks.min(BLOCKS[0]) as u32, over.count.min(BLOCKS[1]) as u32];
        // SAFETY: the caller's promise.
        unsafe { function.launch(self.0, Grid::new(blocks, threads as u32), arguments) }
    }
}

fn threads_for(work: usize) -> usize {
    work.clamp(32, THREADS).next_power_of_two()
}

pub(crate) fn epsilon(kind: DataType) -> f64 {
    if kind.real() == DataType::F32 { f32::EPSILON.into() } else { f64::EPSILON }
}

fn load(device: Device, kind: DataType) -> Result<Module> {
    let text = concat!(
        include_str!("kernels/view.h"),
        include_str!("kernels/matrix.h"),
        include_str!("kernels/ldl.h"),
        include_str!("kernels/stock.h"),
    );
    let code = Source::new("rock-solver.hip", text)
        .option(if kind.real() == DataType::F32 { "-DREAL=float" } else { "-DREAL=double" })
        .option(format!("-DCOMPLEX={}", u8::from(kind.real() != kind)))
        .option(format!("-DTHREADS={THREADS}"))
        .option("-fno-gpu-flush-denormals-to-zero")
        .compile(device.arch())?;
    // SAFETY: the image is the compiler's, and has no initialisers.
    unsafe { Module::load(device, code.bytes()) }
}

//! One call of a routine: its checks, and the steps that bring operands into a form that C takes.
//!
//! Most views are such a form under some flag. An input that is not gets copied. An output is
//! never copied: the whole equation is transposed or conjugated until it fits.

use rock_blas_sys::rocblas_status;
use rock_hip::Buffer;

use crate::array::Layout;
use crate::blas::capturing;
use crate::element::part_of;
use crate::handle::{Need, Work};
use crate::operand::{Operand, Raw};
use crate::scalar::{Bits, Number, Place};
use crate::symbols::rocblas;
use crate::{Blas, Complex32, Complex64, ElementKind, Error, ErrorKind, Op, Order, Result};

pub(crate) struct Call<'a> {
    pub(crate) blas: &'a Blas,
    pub(crate) routine: &'static str,
    /// The size of the batch.
    pub(crate) count: usize,
    pub(crate) workspace: Need,
    /// Whether the library would compute an operand's offsets in too few bits.
    overflows: bool,
    /// Copies of operands. Dropping one frees it after the work that was queued on it.
    scratch: Vec<Buffer<u8>>,
}

impl<'a> Call<'a> {
    /// Begins a call, once the streams and the sizes of the batches agree.
    #[inline]
    pub(crate) fn new(
        blas: &'a Blas,
        routine: &'static str,
        outputs: &[&Operand<'_>],
        inputs: &[&Operand<'_>],
    ) -> Result<Self> {
        let many = || inputs.iter().find(|input| input.layout.count != 1);
        let leader = outputs.first().or_else(many);
        let count = leader.map_or(1, |leader| leader.layout.count);
        let mut call = Self {
            blas,
            routine,
            count,
            overflows: false,
            workspace: Need::Reported,
            scratch: Vec::new(),
        };
        for (operands, may_be_shared) in [(outputs, false), (inputs, true)] {
            for operand in operands {
                blas.check_stream(routine, operand.name, operand.stream)?;
                call.overflows |=
                    blas.is_legacy() && operand.layout.span().len() > i32::MAX as usize;
                let own = operand.layout.count;
                if own != count && !(may_be_shared && own == 1) {
                    let rule = "the batches must be of one size, but for an input of one item";
                    return Err(call.mismatch(rule, &[operand, leader.unwrap_or(operand)]));
                }
            }
        }
        Ok(call)
    }

    /// Fails with `rule` and the shapes of `operands`, unless the rule `holds`.
    #[inline]
    pub(crate) fn require(&self, holds: bool, rule: &str, operands: &[&Operand<'_>]) -> Result<()> {
        if holds { Ok(()) } else { Err(self.mismatch(rule, operands)) }
    }

    #[cold]
    fn mismatch(&self, rule: &str, operands: &[&Operand<'_>]) -> Error {
        let shapes: Vec<_> = operands.iter().map(ToString::to_string).collect();
        Error::shape(format_args!("{}: {}, but {rule}", self.routine, shapes.join(" and ")))
    }

    #[cold]
    pub(crate) fn too_large(&self) -> Error {
        let message = format_args!(
            "{}: a size, step or offset exceeds {}, and this rocBLAS has no 64-bit form of the \
             routine to use; split the work",
            self.routine,
            i32::MAX
        );
        Error::new(ErrorKind::TooLarge, message)
    }

    /// Makes the call into C. `wide` says that it is to a 64-bit entry point.
    ///
    /// # Safety
    ///
    /// As for [`Handle::run`](crate::handle::Handle::run).
    #[inline]
    pub(crate) unsafe fn run(&self, place: Place, wide: bool, work: Work<'_>) -> Result<()> {
        let handle = self.blas.handle(self.routine)?;
        // Some routines refuse the null pointers of an empty batch.
        if self.count == 0 {
            return Ok(());
        }
        if self.overflows {
            return Err(self.too_large());
        }
        if !wide {
            // SAFETY: the caller's promise.
            return unsafe { handle.run(self.routine, place, self.workspace, work) };
        }
        let mut missing = false;
        let mut work = |raw| {
            work(raw).or_else(|_| {
                missing = true;
                Ok(rocblas_status::rocblas_status_success)
            })
        };
        // SAFETY: the caller's promise.
        unsafe { handle.run(self.routine, place, self.workspace, &mut work)? };
        if missing { Err(self.too_large()) } else { Ok(()) }
    }

    /// Admits a routine that is built on rocBLAS's GEMM. Those fetch their scalars to the host.
    #[inline]
    pub(crate) fn uses_gemm(&self, scalars: &[Number<'_>]) -> Result<()> {
        let handle = self.blas.handle_with_gemm(self.routine)?;
        if scalars.iter().any(|scalar| scalar.place() == Place::Device) && handle.is_recording() {
            let advice = "rocBLAS waits for scalars on the device, so pass them by value";
            return Err(capturing(self.routine, advice));
        }
        Ok(())
    }

    /// Checks a scalar, and applies its conjugation.
    #[inline]
    pub(crate) fn scalar(&mut self, number: Number<'a>) -> Result<Number<'a>> {
        let Number::Device(operand) = number else { return Ok(number) };
        self.blas.check_stream(self.routine, "a scalar", operand.stream)?;
        self.require(operand.rows() == 1, "a scalar is one element", &[&operand])?;
        Ok(Number::Device(self.unconjugated(operand)?))
    }

    /// The same for two, which it brings to one place.
    #[inline]
    pub(crate) fn scalars(
        &mut self,
        one: Number<'a>,
        other: Number<'a>,
    ) -> Result<[Number<'a>; 2]> {
        Ok(match (self.scalar(one)?, self.scalar(other)?) {
            (Number::Host(bits), Number::Device(like)) => {
                [self.upload(bits, like)?, Number::Device(like)]
            }
            (Number::Device(like), Number::Host(bits)) => {
                [Number::Device(like), self.upload(bits, like)?]
            }
            both => both.into(),
        })
    }

    fn upload(&mut self, bits: Bits, mut like: Operand<'a>) -> Result<Number<'a>> {
        if self.blas.stream().is_capturing()? {
            return Err(capturing(self.routine, "put both scalars on the host or on the device"));
        }
        like.kind = bits.kind;
        let (operand, memory) = self.zeros(like, 1, (1, 1))?;
        memory.copy_from_host(&bits.bytes[..bits.kind.size()])?;
        Ok(Number::Device(operand))
    }

    /// Dense column-major zeros, with the name and type of `like`, that last for this call.
    pub(crate) fn zeros(
        &mut self,
        like: Operand<'a>,
        count: usize,
        shape: (usize, usize),
    ) -> Result<(Operand<'a>, &mut Buffer<u8>)> {
        let (layout, len) = Layout::dense(count, shape, Order::ColumnMajor)?;
        let memory = Buffer::zeroed(like.stream, len.saturating_mul(like.kind.size()))?;
        let memory = self.scratch.push_mut(memory);
        // SAFETY: the memory was made for this layout and stream, and is kept until the call ends.
        Ok((unsafe { like.moved(memory, layout) }, memory))
    }

    /// `x` itself, or a copy if it is conjugated.
    #[inline]
    pub(crate) fn unconjugated(&mut self, x: Operand<'a>) -> Result<Operand<'a>> {
        if x.is_conj() { self.dense_vector(x) } else { Ok(x) }
    }

    /// A copy of `x` with no gaps, in the order of its elements and with its conjugation applied.
    pub(crate) fn dense_vector(&mut self, x: Operand<'a>) -> Result<Operand<'a>> {
        let (copy, _) = self.zeros(x, x.layout.count, (x.rows(), 1))?;
        self.copy_vector(x, copy)?;
        Ok(copy)
    }

    /// `a` itself, or a copy if it is conjugated or not column-major.
    #[inline]
    pub(crate) fn column_major(&mut self, a: Operand<'a>) -> Result<Operand<'a>> {
        if a.is_column_major() && !a.is_conj() {
            return Ok(a);
        }
        let (copy, _) = self.zeros(a, a.layout.count, (a.rows(), a.cols()))?;
        self.copy_matrix(a, copy)?;
        Ok(copy)
    }

    /// `a` under a flag, or a copy if no flag will do.
    #[inline]
    pub(crate) fn flagged(&mut self, a: Operand<'a>) -> Result<(Op, Raw)> {
        match a.flagged() {
            Some(flagged) => Ok(flagged),
            None => Ok((Op::None, self.column_major(a)?.raw_matrix())),
        }
    }

    /// `y = x`, for an output `y` of the same length.
    pub(crate) fn copy_vector(&self, x: Operand<'_>, y: Operand<'_>) -> Result<()> {
        if y.layout.is_empty() {
            return Ok(());
        }
        let (from, to) = (x.raw_vector(), y.raw_vector());
        // SAFETY: both hold this many elements for each item, and y is an output.
        unsafe {
            rocblas!(self, Place::Host, y.kind, [F32: scopy, F64: dcopy, C32: ccopy, C64: zcopy], (
                y.rows(), from.at, from.step, from.stride, to.at, to.step, to.stride, y.layout.count
            ))?;
        }
        if x.is_conj() { self.conjugate(y) } else { Ok(()) }
    }

    /// `C = A`, for an output `C` of the same shape.
    pub(crate) fn copy_matrix(&self, a: Operand<'_>, c: Operand<'_>) -> Result<()> {
        let (a, c) = if c.is_column_major() { (a, c) } else { (a.t(), c.t()) };
        let conjugate = a.flagged().is_none();
        let a = a.conj_if(conjugate).flagged().expect("a matrix or its conjugate has a flag");
        let one = match c.kind {
            ElementKind::F32 | ElementKind::C32 => Number::new::<Complex32>(Complex32::ONE),
            _ => Number::new::<Complex64>(Complex64::ONE),
        };
        self.add_matrices(one, a, one.zero(), a, c)?;
        if conjugate { self.conjugate(c) } else { Ok(()) }
    }

    /// `C = alpha A + beta B`, for a column-major output `C` and inputs of its shape.
    pub(crate) fn add_matrices(
        &self,
        alpha: Number<'_>,
        (op_a, a): (Op, Raw),
        beta: Number<'_>,
        (op_b, b): (Op, Raw),
        c: Operand<'_>,
    ) -> Result<()> {
        if c.layout.is_empty() {
            return Ok(());
        }
        let (out, place) = (c.raw_matrix(), alpha.place());
        // SAFETY: all three are of one shape, and C is an output.
        unsafe {
            rocblas!(self, place, c.kind, [F32: sgeam, F64: dgeam, C32: cgeam, C64: zgeam], (
                op_a, op_b, c.rows(), c.cols(), alpha, a.at, a.step, a.stride,
                beta, b.at, b.step, b.stride, out.at, out.step, out.stride, c.layout.count
            ))
        }
    }

    /// Runs `work` on the conjugate of `output` if `conjugate`, and otherwise on `output`.
    #[inline]
    pub(crate) fn conjugating(
        &self,
        conjugate: bool,
        output: Operand<'_>,
        work: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        if !conjugate {
            return work();
        }
        self.conjugate(output)?;
        work().and(self.conjugate(output))
    }

    /// Negates the imaginary parts of an output vector or column-major matrix, where they are.
    fn conjugate(&self, output: Operand<'_>) -> Result<()> {
        let Layout { rows, cols, count, col_step, .. } = output.layout;
        let Some(part) = part_of(output.kind).filter(|_| !output.layout.is_empty()) else {
            return Ok(());
        };
        let minus_one = match part {
            ElementKind::F32 => Number::new::<f32>(-1.0),
            _ => Number::new::<f64>(-1.0),
        };
        let x = output.forwards().raw_vector();
        let (len, cols) = match x.step == 1 && col_step == rows as isize {
            true => (rows * cols, 1),
            false => (rows, cols),
        };
        // One call covers columns or items, so the host loops over whichever are fewer.
        let (columns, items) = ((cols, col_step as i64), (count, x.stride));
        let (outer, inner) = if cols <= count { (columns, items) } else { (items, columns) };
        (0..outer.0).try_for_each(|index| {
            let at = x.at.wrapping_add((2 * index * outer.1 as usize + 1) * part.size());
            // SAFETY: these are the second halves of the output's elements.
            unsafe {
                rocblas!(self, Place::Host, part, [F32: sscal, F64: dscal], (
                    len, minus_one, at, 2 * x.step, 2 * inner.1, inner.0
                ))
            }
        })
    }
}

//! The steps that bring a call's operands and scalars into a form that C takes.
//!
//! Most views are such a form under some flag. An input that is not gets copied. An output is
//! never copied: the whole equation is transposed or conjugated until it fits.

use rock_hip::Buffer;

use super::Call;
use crate::blas::capturing;
use crate::layout::Layout;
use crate::operand::{Operand, Raw};
use crate::scalar::{Number, Place};
use crate::symbols::rocblas;
use crate::{Complex32, Complex64, DataType, Op, Result};

impl<'a> Call<'a> {
    /// Checks a scalar, and applies its conjugation.
    #[inline(always)]
    pub(crate) fn scalar(&mut self, number: &mut Number<'a>) -> Result<()> {
        let Some(stream) = number.stream else { return Ok(()) };
        self.blas.check_stream(self.routine, "a scalar", stream)?;
        if number.vector_len() != 1 || number.is_conj {
            *number = self.restate(number)?;
        }
        Ok(())
    }

    #[cold]
    fn restate(&mut self, number: &Number<'a>) -> Result<Number<'a>> {
        let (routine, len) = (self.routine, number.vector_len());
        if len != 1 {
            let message = format!("{routine}: a scalar has length {len}, but must be one element");
            return Err(crate::shape_error(message));
        }
        let (address, layout) = (number.address().cast_mut(), Layout::dense(1, (1, 1))?.0);
        // SAFETY: a number on the device is the element of a live vector, here of this stream.
        let stored = unsafe { Operand::at(address, number.kind, self.blas.stream(), layout) };
        self.dense_vector(stored.conj_if(true)).map(Number::on_device)
    }

    /// The same for two, which it brings to one place.
    #[inline(always)]
    pub(crate) fn scalars(&mut self, one: &mut Number<'a>, other: &mut Number<'a>) -> Result<()> {
        self.scalar(one)?;
        self.scalar(other)?;
        match (one.place(), other.place()) {
            (Place::Host, Place::Device) => *one = self.upload(one)?,
            (Place::Device, Place::Host) => *other = self.upload(other)?,
            _ => {}
        }
        Ok(())
    }

    #[cold]
    fn upload(&mut self, number: &Number<'a>) -> Result<Number<'a>> {
        if self.blas.stream().is_capturing()? {
            return Err(capturing(self.routine, "put both scalars on the host or on the device"));
        }
        let (operand, memory) = self.zeros(number.kind, 1, (1, 1))?;
        memory.copy_from_host(number.bytes())?;
        Ok(Number::on_device(operand))
    }

    /// Dense column-major zeros that last for this call.
    #[cold]
    pub(crate) fn zeros(
        &mut self,
        kind: DataType,
        count: usize,
        shape: (usize, usize),
    ) -> Result<(Operand<'a>, &mut Buffer<u8>)> {
        let (stream, (layout, len)) = (self.blas.stream(), Layout::dense(count, shape)?);
        let memory = self
            .scratch
            .get_or_insert_default()
            .push_mut(Buffer::zeroed(stream, len.saturating_mul(kind.size()))?);
        // SAFETY: the memory was made for this layout and stream, and is kept until the call ends.
        Ok((unsafe { Operand::at(memory.as_mut_ptr(), kind, stream, layout) }, memory))
    }

    /// `x` itself, or a copy if it is conjugated.
    #[inline(always)]
    pub(crate) fn unconjugated(&mut self, x: &Operand<'a>) -> Result<Raw> {
        Ok(if x.is_conj() { self.dense_vector(*x)?.raw_vector() } else { x.raw_vector() })
    }

    /// A copy of `x` with no gaps, in the order of its elements and with its conjugation applied.
    #[cold]
    pub(crate) fn dense_vector(&mut self, x: Operand<'a>) -> Result<Operand<'a>> {
        let (copy, _) = self.zeros(x.kind, x.layout.count, (x.rows(), 1))?;
        self.copy_vector(x, copy)?;
        Ok(copy)
    }

    /// `a` itself, or a copy if it is conjugated or not column-major.
    #[inline(always)]
    pub(crate) fn column_major(&mut self, a: &Operand<'a>) -> Result<Raw> {
        Ok(if a.is_plain() { a.raw_matrix() } else { self.dense_matrix(*a)?.raw_matrix() })
    }

    #[cold]
    fn dense_matrix(&mut self, a: Operand<'a>) -> Result<Operand<'a>> {
        let (copy, _) = self.zeros(a.kind, a.layout.count, (a.rows(), a.cols()))?;
        self.copy_matrix(a, copy)?;
        Ok(copy)
    }

    /// `a` under a flag, or a copy if no flag will do.
    #[inline(always)]
    pub(crate) fn flagged(&mut self, a: &Operand<'a>) -> Result<(Op, Raw)> {
        match a.flagged() {
            Some(flagged) => Ok(flagged),
            None => Ok((Op::None, self.dense_matrix(*a)?.raw_matrix())),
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
            DataType::F32 | DataType::C32 => Number::new::<Complex32>(Complex32::ONE),
            _ => Number::new::<Complex64>(Complex64::ONE),
        };
        self.add_matrices(&one, a, &Number::zero(c.kind), a, &c)?;
        if conjugate { self.conjugate(c) } else { Ok(()) }
    }

    /// `C = alpha A + beta B`, for a column-major output `C` and inputs of its shape.
    pub(crate) fn add_matrices(
        &self,
        alpha: &Number<'_>,
        (op_a, a): (Op, Raw),
        beta: &Number<'_>,
        (op_b, b): (Op, Raw),
        c: &Operand<'_>,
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
    #[inline(always)]
    pub(crate) fn conjugating(
        &self,
        conjugate: bool,
        output: &Operand<'_>,
        work: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        if conjugate {
            self.conjugate(*output)?;
        }
        let result = work();
        if conjugate { result.and(self.conjugate(*output)) } else { result }
    }

    /// Negates the imaginary parts of an output vector or column-major matrix, where they are.
    #[cold]
    fn conjugate(&self, output: Operand<'_>) -> Result<()> {
        let Layout { rows, cols, count, col_step, .. } = output.layout;
        let part = output.kind.real();
        if part == output.kind || output.layout.is_empty() {
            return Ok(());
        }
        let minus_one = match part {
            DataType::F32 => Number::new::<f32>(-1.0),
            _ => Number::new::<f64>(-1.0),
        };
        let x = output.raw_forwards();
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
                    len, &minus_one, at, 2 * x.step, 2 * inner.1, inner.0
                ))
            }
        })
    }
}

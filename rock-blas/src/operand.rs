//! A view without its types, so that each routine's logic is compiled once.

use std::ops::Range;
use std::{fmt, mem};

use rock_array::{ArrayView, Ix3};
use rock_hip::Stream;

use crate::layout::Layout;
use crate::{AsMatrix, AsMatrixMut, AsVector, AsVectorMut, DataType, Element, Op, Result};

/// Elements that lie inside live memory of `stream`.
///
/// One made by an `_out` constructor is borrowed exclusively, repeats no element and is not
/// conjugated. Only those are ever passed to C as outputs.
#[derive(Clone, Copy)]
pub(crate) struct Operand<'a> {
    /// Its letter in the routine's formula: a capital for a matrix.
    pub(crate) name: char,
    pub(crate) kind: DataType,
    pub(crate) stream: &'a Stream,
    pub(crate) layout: Layout,
    base: *mut u8,
}

/// An operand as C takes it.
#[derive(Clone, Copy)]
pub(crate) struct Raw {
    /// The element that comes first in memory.
    pub(crate) at: *mut u8,
    /// A matrix's leading dimension, or a vector's increment.
    pub(crate) step: isize,
    /// The step between items, which is 0 if one item serves the whole batch.
    pub(crate) stride: i64,
}

impl<'a> Operand<'a> {
    #[inline(always)]
    pub(crate) fn of<T: Element>(name: char, items: ArrayView<'a, T, Ix3>) -> Self {
        let (&[count, rows, cols], &[stride, row_step, col_step]) =
            (items.shape(), items.strides())
        else {
            unreachable!("there are three axes")
        };
        let conj = items.is_conjugated();
        let layout = Layout { offset: 0, rows, cols, count, row_step, col_step, stride, conj };
        Self {
            name,
            kind: T::KIND,
            stream: items.owner(),
            layout,
            base: items.as_ptr().cast_mut().cast(),
        }
    }

    #[inline(always)]
    pub(crate) fn matrix<T: Element>(name: char, matrix: &'a impl AsMatrix<T>) -> Self {
        Self::of(name, matrix.as_matrix().into_items())
    }

    #[inline(always)]
    pub(crate) fn vector<T: Element>(name: char, vector: &'a impl AsVector<T>) -> Self {
        Self::of(name, vector.as_vector().into_items())
    }

    #[inline(always)]
    pub(crate) fn matrix_out<T: Element>(name: char, matrix: &'a mut impl AsMatrixMut<T>) -> Self {
        Self::of(name, matrix.as_matrix_mut().into_items().into())
    }

    #[inline(always)]
    pub(crate) fn vector_out<T: Element>(name: char, vector: &'a mut impl AsVectorMut<T>) -> Self {
        Self::of(name, vector.as_vector_mut().into_items().into())
    }

    /// Whether BLAS can describe its strides. Only a view of an array can have others.
    #[inline(always)]
    pub(crate) fn has_blas_layout(&self) -> bool {
        let layout = &self.layout;
        let has_steps = match self.name.is_ascii_uppercase() {
            true => layout.ld().is_some() || layout.ld_by_rows().is_some(),
            false => layout.row_step != 0 || layout.rows <= 1,
        };
        has_steps && (layout.stride >= 0 || layout.count <= 1)
    }

    /// An operand in the memory at `base`.
    ///
    /// # Safety
    ///
    /// That memory belongs to `stream`, holds `layout`, and lives while the result is used.
    pub(crate) unsafe fn at(
        base: *mut u8,
        kind: DataType,
        stream: &'a Stream,
        layout: Layout,
    ) -> Self {
        Self { name: 'w', kind, stream, layout, base }
    }

    #[inline(always)]
    pub(crate) fn outline(&self) -> Outline {
        Outline { name: self.name, rows: self.rows(), cols: self.cols(), count: self.layout.count }
    }

    #[inline(always)]
    pub(crate) fn rows(&self) -> usize {
        self.layout.rows
    }

    #[inline(always)]
    pub(crate) fn cols(&self) -> usize {
        self.layout.cols
    }

    #[inline(always)]
    pub(crate) fn is_conj(&self) -> bool {
        self.layout.conj
    }

    #[inline(always)]
    pub(crate) fn is_column_major(&self) -> bool {
        self.layout.ld().is_some()
    }

    /// Whether C can take it with no flag.
    #[inline(always)]
    pub(crate) fn is_plain(&self) -> bool {
        self.is_column_major() && !self.is_conj()
    }

    #[inline(always)]
    pub(crate) fn t(self) -> Self {
        Self { layout: self.layout.t(), ..self }
    }

    #[inline(always)]
    pub(crate) fn conj_if(mut self, conjugate: bool) -> Self {
        self.conjugate_if(conjugate);
        self
    }

    #[inline(always)]
    pub(crate) fn conjugate_if(&mut self, conjugate: bool) {
        if conjugate && self.kind.is_complex() {
            self.layout.conj ^= true;
        }
    }

    #[inline(always)]
    pub(crate) fn transpose(&mut self) {
        let Layout { rows, cols, row_step, col_step, .. } = &mut self.layout;
        mem::swap(rows, cols);
        mem::swap(row_step, col_step);
    }

    /// A vector's elements in the order of memory, for an order-independent routine.
    #[inline(always)]
    pub(crate) fn raw_forwards(&self) -> Raw {
        let raw = self.raw_vector();
        Raw { step: raw.step.abs(), ..raw }
    }

    /// The stored column-major matrix and the flag that makes this of it.
    ///
    /// There is none for a column-major conjugate, since BLAS conjugates only as it transposes.
    #[inline(always)]
    pub(crate) fn flagged(&self) -> Option<(Op, Raw)> {
        let conj = self.is_conj();
        match (self.layout.ld(), self.layout.ld_by_rows()) {
            (Some(ld), _) if !conj => Some((Op::None, self.raw(ld as isize))),
            (_, ld) => {
                Some((if conj { Op::Adjoint } else { Op::Transpose }, self.raw(ld? as isize)))
            }
        }
    }

    /// The stored elements of a column-major matrix.
    #[inline(always)]
    pub(crate) fn raw_matrix(&self) -> Raw {
        self.raw(self.layout.ld().expect("the operand was made column-major") as isize)
    }

    /// The elements in these ranges.
    pub(crate) fn block(self, rows: Range<usize>, cols: Range<usize>) -> Result<Self> {
        Ok(Self { layout: self.layout.block(rows, cols), ..self })
    }

    /// The `View` of stock/kernels.hip, in a batch of `count`.
    pub(crate) fn words(&self, count: usize) -> [isize; 8] {
        let Layout { offset, rows, cols, row_step, col_step, conj, .. } = self.layout;
        let first =
            self.base.wrapping_offset(offset * self.kind.size() as isize).expose_provenance();
        let [first, rows, cols, count] = [first, rows, cols, count].map(usize::cast_signed);
        [first, row_step, col_step, self.raw(0).stride as isize, rows, cols, count, conj.into()]
    }

    /// The stored elements of a vector.
    #[inline(always)]
    pub(crate) fn raw_vector(&self) -> Raw {
        self.raw(if self.rows() > 1 { self.layout.row_step } else { 1 })
    }

    #[inline(always)]
    fn raw(&self, step: isize) -> Raw {
        let at = self.base.wrapping_offset(self.layout.lowest() * self.kind.size() as isize);
        Raw { at, step, stride: if self.layout.count > 1 { self.layout.stride as i64 } else { 0 } }
    }
}

/// What an error says of an operand.
#[derive(Clone, Copy)]
pub(crate) struct Outline {
    name: char,
    rows: usize,
    cols: usize,
    count: usize,
}

impl fmt::Display for Outline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { rows, cols, count, .. } = self;
        match self.name.is_uppercase() {
            true => write!(f, "{} is {rows}x{cols}", self.name)?,
            false => write!(f, "{} has length {rows}", self.name)?,
        }
        if *count != 1 {
            write!(f, " in a batch of {count}")?;
        }
        Ok(())
    }
}

//! A view without its types, so that each routine's logic is compiled once.

use std::fmt;

use rock_hip::{Buffer, Stream};

use crate::array::Layout;
use crate::element::part_of;
use crate::{
    AsMatrix, AsMatrixMut, AsVector, AsVectorMut, Batch, Element, ElementKind, MatrixRef, Op,
};

/// Elements that lie inside live memory of `stream`.
///
/// One made by an `_out` constructor is borrowed exclusively, repeats no element and is not
/// conjugated. Only those are ever passed to C as outputs.
#[derive(Clone, Copy)]
pub(crate) struct Operand<'a> {
    /// Its letter in the routine's formula: a capital for a matrix.
    pub(crate) name: char,
    pub(crate) kind: ElementKind,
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
    #[inline]
    pub(crate) fn of<T: Element, B: Batch>(name: char, view: MatrixRef<'a, T, B>) -> Self {
        let (layout, memory) = (view.layout, view.into_memory());
        let base = memory.as_ptr().cast_mut().cast();
        Self { name, kind: T::KIND, stream: memory.stream(), layout, base }
    }

    #[inline]
    pub(crate) fn matrix<T: Element>(name: char, matrix: &'a impl AsMatrix<T>) -> Self {
        Self::of(name, matrix.as_matrix())
    }

    #[inline]
    pub(crate) fn vector<T: Element>(name: char, vector: &'a impl AsVector<T>) -> Self {
        Self::of(name, vector.as_vector().0)
    }

    #[inline]
    pub(crate) fn matrix_out<T: Element>(name: char, matrix: &'a mut impl AsMatrixMut<T>) -> Self {
        Self::of(name, matrix.as_matrix_mut().into_view())
    }

    #[inline]
    pub(crate) fn vector_out<T: Element>(name: char, vector: &'a mut impl AsVectorMut<T>) -> Self {
        Self::of(name, vector.as_vector_mut().0.into_view())
    }

    /// Another operand of this name, type and stream.
    ///
    /// # Safety
    ///
    /// `memory` belongs to that stream, holds `layout`, and lives while the result is used.
    pub(crate) unsafe fn moved(self, memory: &mut Buffer<u8>, layout: Layout) -> Self {
        Self { layout, base: memory.as_mut_ptr(), ..self }
    }

    #[inline]
    pub(crate) fn rows(&self) -> usize {
        self.layout.rows
    }

    #[inline]
    pub(crate) fn cols(&self) -> usize {
        self.layout.cols
    }

    #[inline]
    pub(crate) fn is_conj(&self) -> bool {
        self.layout.conj
    }

    #[inline]
    pub(crate) fn is_column_major(&self) -> bool {
        self.layout.ld().is_some()
    }

    #[inline]
    pub(crate) fn t(self) -> Self {
        Self { layout: self.layout.t(), ..self }
    }

    #[inline]
    pub(crate) fn conj_if(mut self, conjugate: bool) -> Self {
        self.layout.conj ^= conjugate && part_of(self.kind).is_some();
        self
    }

    /// The same elements in the order of memory, for a routine to which order is nothing.
    #[inline]
    pub(crate) fn forwards(self) -> Self {
        if self.layout.row_step < 0 {
            Self { layout: self.layout.reversed(), ..self }
        } else {
            self
        }
    }

    /// The stored column-major matrix and the flag that makes this of it.
    ///
    /// There is none for a column-major conjugate, since BLAS conjugates only as it transposes.
    #[inline]
    pub(crate) fn flagged(&self) -> Option<(Op, Raw)> {
        let conj = self.is_conj();
        match (self.layout.ld(), self.layout.t().ld()) {
            (Some(ld), _) if !conj => Some((Op::None, self.raw(ld as isize))),
            (_, ld) => {
                Some((if conj { Op::Adjoint } else { Op::Transpose }, self.raw(ld? as isize)))
            }
        }
    }

    /// The stored elements of a column-major matrix.
    #[inline]
    pub(crate) fn raw_matrix(&self) -> Raw {
        self.raw(self.layout.ld().expect("the operand was made column-major") as isize)
    }

    /// The stored elements of a vector.
    #[inline]
    pub(crate) fn raw_vector(&self) -> Raw {
        self.raw(if self.rows() > 1 { self.layout.row_step } else { 1 })
    }

    #[inline]
    fn raw(&self, step: isize) -> Raw {
        let at = self.base.wrapping_add(self.layout.lowest() * self.kind.size());
        Raw { at, step, stride: if self.layout.count > 1 { self.layout.stride as i64 } else { 0 } }
    }
}

impl fmt::Display for Operand<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Layout { rows, cols, count, .. } = self.layout;
        match self.name.is_uppercase() {
            true => write!(f, "{} is {rows}x{cols}", self.name)?,
            false => write!(f, "{} has length {rows}", self.name)?,
        }
        if count != 1 {
            write!(f, " in a batch of {count}")?;
        }
        Ok(())
    }
}

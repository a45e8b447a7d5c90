//! What BLAS accepts as an input or an output, and the conversions to and from arrays.

use rock_hip::{Argument, Buffer, Parts, Slice, SliceMut};

use super::{
    Batch, Matrix, MatrixBase, MatrixDim, MatrixMut, MatrixRef, Single, Vector, VectorBase,
    VectorDim, VectorMut, VectorRef, with_items, without_items,
};
use crate::{
    Array, ArrayBase, ArrayView, ArrayViewMut, Element, IntoView, IntoViewMut, Pod, Storage, View,
};

#[allow(unreachable_pub, reason = "a bound that no other crate can name")]
pub trait Sealed {}

impl<S, B> Sealed for MatrixBase<S, B> {}
impl<S, B> Sealed for VectorBase<S, B> {}
impl<S, D> Sealed for ArrayBase<S, D> {}
impl<T: Pod> Sealed for Buffer<T> {}
impl<T: Pod> Sealed for Slice<'_, T> {}
impl<T: Pod> Sealed for SliceMut<'_, T> {}
impl<A: Sealed> Sealed for &A {}
impl<A: Sealed> Sealed for &mut A {}

/// A matrix to read: a [`Matrix`], an [`Array`] of two axes or a batch of three, a view, or a
/// reference to one of those.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a matrix of `{T}` on the device",
    note = "for a vector `x`, write `x.as_column()?`, or multiply with `gemv`",
    note = "for an array of another rank, write `x.view().reshape((rows, cols))?`"
)]
pub trait AsMatrix<T: Element>: Sealed + Sized {
    /// Whether it is one matrix or many.
    type Batch: Batch;

    /// A view of all of it.
    fn as_matrix(&self) -> MatrixRef<'_, T, Self::Batch>;

    /// The matrix itself, so that its memory can be used again, if it is owned and no graph can
    /// still write it.
    fn into_owned(self) -> Result<Matrix<T, Self::Batch>, Self> {
        Err(self)
    }
}

/// A matrix to write: `&mut` of a [`Matrix`] or an [`Array`], or a mutable view.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a writable matrix of `{T}` on the device",
    note = "pass `&mut matrix`, or a part of `matrix.view_mut()`"
)]
pub trait AsMatrixMut<T: Element>: AsMatrix<T> {
    /// A mutable view of all of it.
    fn as_matrix_mut(&mut self) -> MatrixMut<'_, T, Self::Batch>;
}

/// A vector to read: a [`Vector`], a [`Buffer`], an [`Array`] of one axis or a batch of two, a view
/// or slice, or a reference to one of those.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a vector of `{T}` on the device",
    note = "for a part of a matrix `a`, write `a.col(j)?` or `a.row(i)?`",
    note = "for an array of another rank, write `x.view().reshape(len)?`"
)]
pub trait AsVector<T: Element>: Sealed {
    /// Whether it is one vector or many.
    type Batch: Batch;

    /// A view of all of it.
    fn as_vector(&self) -> VectorRef<'_, T, Self::Batch>;
}

/// A vector to write: `&mut` of a [`Vector`], a [`Buffer`] or an [`Array`], or a mutable view or slice.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a writable vector of `{T}` on the device",
    note = "pass `&mut vector`, or a part of `vector.view_mut()`"
)]
pub trait AsVectorMut<T: Element>: AsVector<T> {
    /// A mutable view of all of it.
    fn as_vector_mut(&mut self) -> VectorMut<'_, T, Self::Batch>;
}

impl<T: Element, S: Storage<Element = T>, B: Batch> AsMatrix<T> for MatrixBase<S, B> {
    type Batch = B;

    #[inline]
    fn as_matrix(&self) -> MatrixRef<'_, T, B> {
        self.view()
    }

    fn into_owned(self) -> Result<Matrix<T, B>, Self> {
        let layout = self.array.layout;
        match self.array.storage.into_owned() {
            Ok(storage) => Ok(MatrixBase::new(ArrayBase { storage, layout })),
            Err(storage) => Err(MatrixBase::new(ArrayBase { storage, layout })),
        }
    }
}

impl<T: Element, S: Storage<Element = T>, D: MatrixDim> AsMatrix<T> for ArrayBase<S, D> {
    type Batch = D::Batch;

    #[inline]
    fn as_matrix(&self) -> MatrixRef<'_, T, D::Batch> {
        self.view().into()
    }
}

impl<T: Element, S: Storage<Element = T>, B: Batch> AsVector<T> for VectorBase<S, B> {
    type Batch = B;

    #[inline]
    fn as_vector(&self) -> VectorRef<'_, T, B> {
        self.view()
    }
}

impl<T: Element, S: Storage<Element = T>, D: VectorDim> AsVector<T> for ArrayBase<S, D> {
    type Batch = D::Batch;

    #[inline]
    fn as_vector(&self) -> VectorRef<'_, T, D::Batch> {
        self.view().into()
    }
}

/// Each line is a type, its batch, and an expression for its view.
macro_rules! inputs {
    ($([$($generics:tt)*] $trait:ident, $method:ident, $view:ident for $type:ty: $batch:ty, |$it:ident| $make:expr;)*) => {$(
        impl<T: Element, $($generics)*> $trait<T> for $type {
            type Batch = $batch;

            #[inline]
            fn $method(&self) -> $view<'_, T, $batch> {
                let $it = self;
                $make
            }
        }
    )*};
}

inputs! {
    [A: AsMatrix<T>] AsMatrix, as_matrix, MatrixRef for &A: A::Batch, |it| A::as_matrix(it);
    [A: AsMatrix<T>] AsMatrix, as_matrix, MatrixRef for &mut A: A::Batch, |it| A::as_matrix(it);
    [A: AsVector<T>] AsVector, as_vector, VectorRef for &A: A::Batch, |it| A::as_vector(it);
    [A: AsVector<T>] AsVector, as_vector, VectorRef for &mut A: A::Batch, |it| A::as_vector(it);
    [] AsVector, as_vector, VectorRef for Buffer<T>: Single, |it| it.into_view().into();
    [] AsVector, as_vector, VectorRef for Slice<'_, T>: Single, |it| (*it).into_view().into();
    [] AsVector, as_vector, VectorRef for SliceMut<'_, T>: Single, |it| it.as_slice().into_view().into();
}

/// Each of these types has `view_mut`.
macro_rules! outputs {
    ($trait:ident, $method:ident, $view:ident, $name:ident: $bound:ident for $($type:ty),*) => {$(
        impl<T: Element, $name: $bound> $trait<T> for $type {
            #[inline]
            fn $method(&mut self) -> $view<'_, T, Self::Batch> {
                self.view_mut().into()
            }
        }
    )*};
}

outputs!(AsMatrixMut, as_matrix_mut, MatrixMut, B: Batch for &mut Matrix<T, B>, MatrixMut<'_, T, B>, &mut MatrixMut<'_, T, B>);
outputs!(AsVectorMut, as_vector_mut, VectorMut, B: Batch for &mut Vector<T, B>, VectorMut<'_, T, B>, &mut VectorMut<'_, T, B>);
outputs!(AsMatrixMut, as_matrix_mut, MatrixMut, D: MatrixDim for &mut Array<T, D>, ArrayViewMut<'_, T, D>, &mut ArrayViewMut<'_, T, D>);
outputs!(AsVectorMut, as_vector_mut, VectorMut, D: VectorDim for &mut Array<T, D>, ArrayViewMut<'_, T, D>, &mut ArrayViewMut<'_, T, D>);

impl<T: Element> AsVectorMut<T> for &mut Buffer<T> {
    fn as_vector_mut(&mut self) -> VectorMut<'_, T> {
        self.as_slice_mut().into_view_mut().into()
    }
}

impl<T: Element> AsVectorMut<T> for SliceMut<'_, T> {
    fn as_vector_mut(&mut self) -> VectorMut<'_, T> {
        self.slice_mut(..).expect("a slice holds the whole of itself").into_view_mut().into()
    }
}

impl<S: View, D: MatrixDim> From<ArrayBase<S, D>> for MatrixBase<S, D::Batch> {
    #[inline]
    fn from(view: ArrayBase<S, D>) -> Self {
        Self::new(with_items(view, None))
    }
}

impl<S: View, D: VectorDim> From<ArrayBase<S, D>> for VectorBase<S, D::Batch> {
    #[inline]
    fn from(view: ArrayBase<S, D>) -> Self {
        Self::new(view)
    }
}

impl<S, B: Batch> From<MatrixBase<S, B>> for ArrayBase<S, B::MatrixDim> {
    fn from(matrix: MatrixBase<S, B>) -> Self {
        without_items(matrix.array, 3)
    }
}

impl<S, B: Batch> From<VectorBase<S, B>> for ArrayBase<S, B::VectorDim> {
    fn from(vector: VectorBase<S, B>) -> Self {
        without_items(vector.0.array, 2)
    }
}

/// Lets a matrix or a vector go wherever an array does.
macro_rules! as_arrays {
    ($base:ident, $owned:ident, $shared:ident, $unique:ident, $dim:ident, $($array:tt).+) => {
        impl<'a, T: Element, S: Storage<Element = T>, B: Batch> IntoView<'a, T> for &'a $base<S, B> {
            type Dim = B::$dim;

            fn into_view(self) -> ArrayView<'a, T, B::$dim> {
                self.view().into()
            }
        }

        impl<'a, T: Element, B: Batch> IntoView<'a, T> for $shared<'a, T, B> {
            type Dim = B::$dim;

            fn into_view(self) -> ArrayView<'a, T, B::$dim> {
                self.into()
            }
        }

        impl<'a, T: Element, B: Batch> IntoViewMut<'a, T> for &'a mut $owned<T, B> {
            type Dim = B::$dim;

            fn into_view_mut(self) -> ArrayViewMut<'a, T, B::$dim> {
                self.view_mut().into()
            }
        }

        impl<'a, T: Element, B: Batch> IntoViewMut<'a, T> for $unique<'a, T, B> {
            type Dim = B::$dim;

            fn into_view_mut(self) -> ArrayViewMut<'a, T, B::$dim> {
                self.into()
            }
        }

        impl<S: Storage, B> Argument for $base<S, B> {
            #[inline]
            fn parts(&self) -> Parts<'_> {
                self.$($array).+.parts()
            }
        }
    };
}

as_arrays!(MatrixBase, Matrix, MatrixRef, MatrixMut, MatrixDim, array);
as_arrays!(VectorBase, Vector, VectorRef, VectorMut, VectorDim, 0.array);

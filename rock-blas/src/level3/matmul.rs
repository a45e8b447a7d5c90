//! The product as a new value, of matrices, vectors and arrays with any number of batch axes.

use std::marker::PhantomData;

use rock_array::{
    Array, ArrayBase, ArrayView, DimMax, Dimension, IntoView, Ix0, Ix1, Ix2, Ix3, Ix4, Ix5, Ix6,
    IxDyn,
};

use crate::call::Call;
use crate::operand::Operand;
use crate::{
    AsMatrix, Batch, Blas, Element, Float, Matrix, MatrixRef, Result, Single, Storage, VectorBase,
    shape_error,
};

/// A factor of [`Blas::matmul`]: anything that is [`AsMatrix`], a [`Vector`](crate::Vector), an
/// array with another number of axes, a view of one, or a reference to any of those.
///
/// `Rank` says which, and is inferred.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a matrix, vector or array of `{T}` on the device",
    note = "call `eval` on an expression, and upload host data first"
)]
pub trait Factor<T: Element, Rank> {
    /// A view of all of it.
    fn as_array(&self) -> ArrayView<'_, T>;
}

/// The rank of a [`Factor`] that is [`AsMatrix`].
#[derive(Debug)]
pub struct MatrixRank<B>(PhantomData<B>);

/// The rank of any other.
pub trait ArrayRank: Dimension {}

impl ArrayRank for Ix1 {}
impl ArrayRank for Ix4 {}
impl ArrayRank for Ix5 {}
impl ArrayRank for Ix6 {}
impl ArrayRank for IxDyn {}

#[diagnostic::do_not_recommend]
impl<T: Element, A: AsMatrix<T>> Factor<T, MatrixRank<A::Batch>> for A {
    fn as_array(&self) -> ArrayView<'_, T> {
        self.as_matrix().into_view().into_dyn()
    }
}

macro_rules! factors {
    ($([$($generics:tt)*] $rank:ty: $type:ty;)*) => {$(
        impl<T: Element, S: Storage<Element = T>, $($generics)*> Factor<T, $rank> for $type {
            fn as_array(&self) -> ArrayView<'_, T> {
                self.view().into_view().into_dyn()
            }
        }
    )*};
}

factors! {
    [D: ArrayRank] (D,): ArrayBase<S, D>;
    [D: ArrayRank] (D,): &ArrayBase<S, D>;
    [] (Ix1,): VectorBase<S, Single>;
    [] (Ix1,): &VectorBase<S, Single>;
}

/// What factors of this rank and of `Other` make.
pub trait Product<T: Float, Other> {
    /// A [`Matrix`] if both are [`AsMatrix`], and otherwise an [`Array`].
    type Output;

    /// Queues it.
    fn multiply(blas: &Blas, a: ArrayView<'_, T>, b: ArrayView<'_, T>) -> Result<Self::Output>;
}

impl<T: Float, A: Batch, B: Batch> Product<T, MatrixRank<B>> for MatrixRank<A> {
    type Output = Matrix<T, A::With<B>>;

    fn multiply(blas: &Blas, a: ArrayView<'_, T>, b: ArrayView<'_, T>) -> Result<Self::Output> {
        let a: MatrixRef<'_, T, A> = a.into_dimensionality::<A::MatrixDim>()?.into();
        let b: MatrixRef<'_, T, B> = b.into_dimensionality::<B::MatrixDim>()?.into();
        check_factors(blas, Operand::matrix('A', &a), Operand::matrix('B', &b))?;
        let batch = a.batch().with(b.batch());
        let mut c = Matrix::zeros_batch(blas.stream(), batch, a.rows(), b.cols())?;
        blas.gemm(T::Compute::ONE, a, b, T::Compute::ZERO, &mut c).map(|()| c)
    }
}

/// Each line is the generics, the ranks of the two factors, and the axes of their product.
macro_rules! products {
    ($([$($generics:tt)*] $a:ty, $b:ty => $dim:ty;)*) => {$(
        impl<T: Float, $($generics)*> Product<T, $b> for $a {
            type Output = Array<T, $dim>;

            fn multiply(blas: &Blas, a: ArrayView<'_, T>, b: ArrayView<'_, T>) -> Result<Self::Output> {
                multiply(blas, a, b)?.into_dimensionality()
            }
        }
    )*};
}

type M<B> = MatrixRank<B>;
type Less<D> = <D as Dimension>::Smaller;

products! {
    [] (Ix1,), (Ix1,) => Ix0;
    [B: Batch] (Ix1,), M<B> => Less<B::MatrixDim>;
    [B: Batch] M<B>, (Ix1,) => Less<B::MatrixDim>;
    [D: Stack] (Ix1,), (D,) => Less<D>;
    [D: Stack] (D,), (Ix1,) => Less<D>;
    [B: Batch, D: Stack] M<B>, (D,) => D;
    [B: Batch, D: Stack] (D,), M<B> => D;
    [D: Stack + DimMax<E>, E: Stack] (D,), (E,) => <D as DimMax<E>>::Output;
}

/// The ranks above a batch of matrices.
#[allow(unreachable_pub, reason = "a bound that no other crate can name")]
pub trait Stack: Dimension {}

impl Stack for Ix4 {}
impl Stack for Ix5 {}
impl Stack for Ix6 {}
impl Stack for IxDyn {}

impl Blas {
    /// `A B`, by NumPy's rules: the last two axes are matrices, and those before are broadcast. A
    /// vector is a row on the left and a column on the right, and its axis is then dropped.
    ///
    /// Two matrices or batches of them make a column-major [`Matrix`]. Other factors make a
    /// row-major [`Array`], and are copied first if one stride cannot step through their batch.
    pub fn matmul<T: Float, A: Product<T, B>, B>(
        &self,
        a: impl Factor<T, A>,
        b: impl Factor<T, B>,
    ) -> Result<A::Output> {
        A::multiply(self, a.as_array(), b.as_array())
    }
}

/// What can be checked before the result is allocated.
fn check_factors(blas: &Blas, a: Operand<'_>, b: Operand<'_>) -> Result<()> {
    let mut call = Call::new(blas, "matmul");
    call.reads(&a)?.reads(&b)?;
    call.require(a.cols() == b.rows(), "A needs a column for each row of B", &[&a, &b])
}

fn multiply<T: Float>(blas: &Blas, a: ArrayView<'_, T>, b: ArrayView<'_, T>) -> Result<Array<T>> {
    let given = [a.shape().to_vec(), b.shape().to_vec()];
    let misfit = |why| {
        shape_error(format!("matmul: A is {:?} and B is {:?}, but {why}", given[0], given[1]))
    };
    let [is_row, is_column] = given.each_ref().map(|shape| shape.len() == 1);
    let a = if is_row { a.insert_axis(0)? } else { a };
    let b = if is_column { b.insert_axis(1)? } else { b };
    let (Some((batch_a, &[m, k])), Some((batch_b, &[depth, n]))) =
        (a.shape().split_last_chunk(), b.shape().split_last_chunk())
    else {
        return Err(misfit("each needs an axis"));
    };
    if k != depth {
        return Err(misfit("A needs a column for each row of B"));
    }
    let len = |batch: &[usize], from_last| batch.iter().rev().nth(from_last).copied().unwrap_or(1);
    let batch = (0..batch_a.len().max(batch_b.len())).rev().map(|axis| {
        match (len(batch_a, axis), len(batch_b, axis)) {
            (1, len) | (len, 1) => Ok(len),
            (x, y) if x == y => Ok(x),
            _ => Err(misfit("their batch axes do not broadcast")),
        }
    });
    let batch = batch.collect::<Result<Vec<_>>>()?;
    let sides = [(!is_row).then_some(m), (!is_column).then_some(n)].into_iter().flatten();
    let shape = Vec::from_iter(batch.iter().copied().chain(sides));
    // SAFETY: with a beta of 0, the product writes each element and reads none.
    let mut c = unsafe { Array::uninit(blas.stream(), shape) }?;
    if c.is_empty() {
        return Ok(c);
    }

    let count = batch.iter().product();
    // With one B, the rows of all items make one taller A.
    let is_shared = batch_b.iter().all(|&len| len == 1);
    let is_tall = is_shared && a.clone().reshape(Ix2(count * m, k)).is_ok();
    let (count, m) = if is_tall { (1, count * m) } else { (count, m) };
    let (mut copy_a, mut copy_b) = (None, None);
    let a = items(a.clone(), &batch, Ix3(count, m, k), &mut copy_a)?;
    let b = items(b.clone(), &batch, Ix3(count, k, n), &mut copy_b)?;
    blas.gemm(T::Compute::ONE, a, b, T::Compute::ZERO, c.view_mut().reshape((count, m, n))?)?;
    Ok(c)
}

/// `factor`, broadcast to `batch`, as a batch of this shape, or of one item if it has only one.
fn items<'a, T: Float>(
    factor: ArrayView<'a, T>,
    batch: &[usize],
    mut shape: Ix3,
    copy: &'a mut Option<Array<T>>,
) -> Result<ArrayView<'a, T, Ix3>> {
    let (own, sides) = factor.shape().split_at(factor.shape().len() - 2);
    let all = if own.iter().all(|&len| len == 1) {
        shape[0] = 1;
        factor.clone()
    } else {
        factor.clone().broadcast([batch, sides].concat())?
    };
    match all.clone().reshape(shape) {
        Ok(items) if items.as_matrix().has_blas_layout() => Ok(items),
        _ => copy.insert(all.to_owned()?).view().reshape(shape),
    }
}

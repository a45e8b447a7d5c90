//! The expression type, what converts to it, and its evaluation.

use std::fmt;
use std::marker::PhantomData;

use half::{bf16, f16};
use ndarray::{Dimension, IntoDimension, Ix0, Ix1, IxDyn};
use num_complex::{Complex32, Complex64};
use rock_hip::Stream;

use super::node::{Lazy, Node, Op, Shared};
use super::run::{Evaluation, Target};
use super::value::{Bool, Value};
use crate::layout::Layout;
use crate::{
    Array, ArrayBase, ArrayView, ArrayViewMut, Batch, Element, IntoView, MatrixBase, MatrixRef,
    Result, Storage, VectorBase, VectorRef, shape_error,
};

/// Arithmetic on arrays that has not run yet. It becomes one kernel when it is
/// [evaluated](Self::eval) or [assigned](ArrayViewMut::assign).
///
/// ```
/// use ndarray::array;
/// use rock_array::prelude::*;
///
/// let stream = rock_hip::Device::best()?.stream()?;
/// let x = Array::upload(&stream, &array![[1.0f32, 2.0], [3.0, 6.0]])?;
/// let centred = &x - x.mean_axis(Axis(0));
/// assert_eq!((2.0 * centred).maximum(0.0).download()?, array![[0.0, 0.0], [2.0, 4.0]]);
/// # Ok::<(), rock_array::Error>(())
/// ```
///
/// It borrows its arrays. An error in building it, such as shapes that do not broadcast, is
/// returned by the evaluation. A clone shares its work within one evaluation.
#[must_use = "an expression does nothing until it is evaluated or assigned"]
pub struct Expr<'a, T, D = IxDyn> {
    /// Of `T`'s type or of its computed type, with as many axes as `D`.
    pub(super) node: Lazy<'a>,
    types: PhantomData<fn() -> (T, D)>,
}

impl<'a, T, D> Expr<'a, T, D> {
    pub(super) fn new(node: Lazy<'a>) -> Self {
        Self { node, types: PhantomData }
    }

    pub(super) fn then<U, E>(self, next: impl FnOnce(Shared<'a>) -> Lazy<'a>) -> Expr<'a, U, E> {
        Expr::new(self.node.and_then(next))
    }
}

impl<'a> Expr<'a, usize, Ix1> {
    /// The numbers `0..len`, which take no memory.
    pub fn indices(stream: &'a Stream, len: usize) -> Self {
        let layout = Layout::row_major(IxDyn(&[len]));
        Self::new(layout.and_then(|layout| Node::position(&layout, Some(stream))))
    }
}

impl<'a, T: Value, D: Dimension> Expr<'a, T, D> {
    /// Queues its values into a new, row-major array.
    pub fn eval(&self) -> Result<Array<T, D>> {
        let node = self.node.as_ref().map_err(Clone::clone)?;
        let mut shape = D::zeros(node.shape.len());
        shape.slice_mut().copy_from_slice(&node.shape);
        // SAFETY: the array is returned only once a write of each element has been queued.
        let mut array = unsafe { Array::uninit(node.stream(), shape) }?;
        array.view_mut().store(node).map(|()| array)
    }

    /// Evaluates it, waits for the stream, and returns its values.
    pub fn download(&self) -> Result<ndarray::Array<T::Host, D>> {
        Ok(self.eval()?.download()?.mapv(Into::into))
    }

    /// The length of each axis, or the error in building it.
    pub fn shape(&self) -> Result<&[usize]> {
        self.node.as_ref().map(|node| &*node.shape).map_err(Clone::clone)
    }

    /// The complex conjugate. Other types are unchanged.
    pub fn conj(self) -> Self {
        Self::new(Node::apply(Op::Conj, T::TYPE, [self.node]))
    }

    /// The same values under another shape. Like [`t`](Self::t) and
    /// [`insert_axis`](Self::insert_axis), this gives the arithmetic before it a kernel of its own.
    pub fn reshape<E: IntoDimension>(self, shape: E) -> Expr<'a, T, E::Dim> {
        let shape = shape.into_dimension().into_dyn();
        let view = |node: Shared<'a>| node.viewed(|layout| layout.reshaped(shape.clone()));
        self.then(|node| view(node.clone()).or_else(|_| view(node.computed()?)))
    }

    /// The transpose: the same values with the axes reversed.
    pub fn t(self) -> Self {
        self.then(|node| node.viewed(|layout| Ok(layout.transposed())))
    }

    /// The same values with an axis of length 1 before `axis`.
    pub fn insert_axis(self, axis: impl AxisIndex) -> Expr<'a, T, D::Larger> {
        self.then(|node| node.viewed(|layout| layout.with_new_axis(axis.index())))
    }
}

impl<T, D> Clone for Expr<'_, T, D> {
    fn clone(&self) -> Self {
        Self::new(self.node.clone())
    }
}

impl<T: Value, D: Dimension> fmt::Debug for Expr<'_, T, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Expr").field("shape", &self.shape()).finish_non_exhaustive()
    }
}

/// An axis: a number, or ndarray's [`Axis`](ndarray::Axis).
pub trait AxisIndex: Copy {
    /// Its number.
    fn index(self) -> usize;
}

impl AxisIndex for usize {
    fn index(self) -> usize {
        self
    }
}

impl AxisIndex for ndarray::Axis {
    fn index(self) -> usize {
        self.0
    }
}

/// The length of `axis` in `shape`.
pub(super) fn length(shape: &[usize], axis: usize) -> Result<usize> {
    let missing = || shape_error(format!("the shape {shape:?} has no axis {axis}"));
    shape.get(axis).copied().ok_or_else(missing)
}

/// What an expression is made from: an [`Expr`], a view, or a reference to either or to an array, a
/// matrix or a vector.
#[diagnostic::on_unimplemented(note = "pass an expression, a view, or a reference to an array")]
pub trait IntoExpr<'a>: Sized {
    /// What it holds.
    type Element: Value;
    /// Its axes.
    type Dim: Dimension;

    /// It as an expression.
    fn into_expr(self) -> Expr<'a, Self::Element, Self::Dim>;

    /// Evaluates its only element, and waits for that.
    fn item(self) -> Result<<Self::Element as Value>::Host> {
        let expression = self.into_expr();
        match expression.shape()? {
            shape if shape.iter().all(|&len| len == 1) => {
                Ok(expression.eval()?.as_memory().download()?[0].into())
            }
            shape => Err(shape_error(format!("the shape {shape:?} has not exactly one element"))),
        }
    }
}

impl<'a, T: Value, D: Dimension> IntoExpr<'a> for Expr<'a, T, D> {
    type Element = T;
    type Dim = D;

    fn into_expr(self) -> Self {
        self
    }
}

impl<'a, T: Value, D: Dimension> IntoExpr<'a> for &Expr<'a, T, D> {
    type Element = T;
    type Dim = D;

    fn into_expr(self) -> Expr<'a, T, D> {
        self.clone()
    }
}

impl<'a, T: Value, S: Storage<Element = T>, D: Dimension> IntoExpr<'a> for &'a ArrayBase<S, D> {
    type Element = T;
    type Dim = D;

    fn into_expr(self) -> Expr<'a, T, D> {
        Expr::new(Node::array(self))
    }
}

macro_rules! views {
    ($([$($generics:tt)*] $type:ty: $dim:ty;)*) => {$(
        impl<'a, $($generics)*> IntoExpr<'a> for $type {
            type Element = T;
            type Dim = $dim;

            fn into_expr(self) -> Expr<'a, T, $dim> {
                Expr::new(Node::view(&self.into_view()))
            }
        }
    )*};
}

views! {
    [T: Value, D: Dimension] ArrayView<'a, T, D>: D;
    [T: Value + Element, S: Storage<Element = T>, B: Batch] &'a MatrixBase<S, B>: B::MatrixDim;
    [T: Value + Element, B: Batch] MatrixRef<'a, T, B>: B::MatrixDim;
    [T: Value + Element, S: Storage<Element = T>, B: Batch] &'a VectorBase<S, B>: B::VectorDim;
    [T: Value + Element, B: Batch] VectorRef<'a, T, B>: B::VectorDim;
}

/// The other operand of an operation on elements of `T`: anything that is [`IntoExpr`], or a scalar.
///
/// A scalar is a `T`. It may also be an `f32` for the 16-bit floats, a real number for a complex
/// type, or a `bool`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be combined with elements of `{T}`",
    note = "borrow an array with `&`, and convert another element type with `cast`"
)]
pub trait Operand<'a, T> {
    /// Its axes, of which a scalar has none.
    type Dim: Dimension;

    /// What it stands for.
    fn into_term(self) -> Term<'a, T, Self::Dim>;
}

/// An [`Operand`] that has been converted.
#[derive(Debug)]
pub struct Term<'a, T, D>(pub(super) Lazy<'a>, PhantomData<fn() -> (T, D)>);

impl<'a, T, D> From<Expr<'a, T, D>> for Term<'a, T, D> {
    fn from(expression: Expr<'a, T, D>) -> Self {
        Self(expression.node, PhantomData)
    }
}

// One impl for all types, so that a literal whose type is still open takes that of the elements.
#[diagnostic::do_not_recommend]
impl<'a, T: Value> Operand<'a, T> for T {
    type Dim = Ix0;

    fn into_term(self) -> Term<'a, T, Ix0> {
        Term(Node::scalar(self), PhantomData)
    }
}

/// One impl for all that is `IntoExpr` would overlap that one.
macro_rules! arrays {
    ($([$($generics:tt)*] $type:ty: $dim:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a, $($generics)*> Operand<'a, T> for $type {
            type Dim = $dim;

            fn into_term(self) -> Term<'a, T, $dim> {
                self.into_expr().into()
            }
        }
    )*};
}

arrays! {
    [T: Value, D: Dimension] Expr<'a, T, D>: D;
    [T: Value, D: Dimension] &Expr<'a, T, D>: D;
    [T: Value, S: Storage<Element = T>, D: Dimension] &'a ArrayBase<S, D>: D;
    [T: Value, D: Dimension] ArrayView<'a, T, D>: D;
    [T: Value + Element, S: Storage<Element = T>, B: Batch] &'a MatrixBase<S, B>: B::MatrixDim;
    [T: Value + Element, B: Batch] MatrixRef<'a, T, B>: B::MatrixDim;
    [T: Value + Element, S: Storage<Element = T>, B: Batch] &'a VectorBase<S, B>: B::VectorDim;
    [T: Value + Element, B: Batch] VectorRef<'a, T, B>: B::VectorDim;
}

/// Each is a scalar's type, another element type that it serves, and the type that is computed with.
macro_rules! scalars {
    ($($scalar:ty => $element:ty, $computed:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a> Operand<'a, $element> for $scalar {
            type Dim = Ix0;

            fn into_term(self) -> Term<'a, $element, Ix0> {
                Term(Node::scalar(<$computed>::from(self)), PhantomData)
            }
        }
    )*};
}

scalars! {
    f32 => f16, f32;
    f32 => bf16, f32;
    f32 => Complex32, Complex32;
    f64 => Complex64, Complex64;
    bool => Bool, Bool;
}

impl<T: Value, D: Dimension> ArrayViewMut<'_, T, D> {
    pub(super) fn store(&mut self, node: &Shared<'_>) -> Result<()> {
        // SAFETY: a mutable view lies inside its memory, and is the only view of its elements.
        let target = unsafe { Target::new(self.memory().as_bytes(), &self.layout, T::TYPE) };
        Evaluation::new(self.stream()).store(node, target)
    }
}

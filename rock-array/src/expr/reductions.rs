//! Reductions over any axes.

use ndarray::{Axis, Dimension, Ix0, IxDyn};

use super::lazy::{AxisIndex, Expr, IntoExpr, length};
use super::node::{Lazy, Node, Op, Reducer, Shared};
use super::shape::Dims;
use super::value::{Bool, Ordered, Sealed, Type, Value};
use crate::layout::Layout;
use crate::{Result, shape_error};

/// The axes that a reduction of a `D` removes: a number or an [`Axis`], an array of up to four, a
/// slice of any number, or `..` for all. [`Keep`] leaves them with a length of 1.
pub trait Axes<D> {
    /// The axes of the result.
    type Output: Dimension;
    /// Whether the result still has them.
    const ARE_KEPT: bool = false;

    /// Gives `take` their numbers, in an array of `rank` axes.
    fn with_numbers<R>(self, rank: usize, take: impl FnOnce(&[usize]) -> R) -> R;
}

/// Has a reduction keep these axes with a length of 1, so that its result broadcasts against its input.
#[derive(Clone, Copy, Debug)]
#[doc(alias = "keepdims")]
pub struct Keep<A>(pub A);

impl<D: Dimension, A: Axes<D>> Axes<D> for Keep<A> {
    type Output = D;
    const ARE_KEPT: bool = true;

    fn with_numbers<R>(self, rank: usize, take: impl FnOnce(&[usize]) -> R) -> R {
        self.0.with_numbers(rank, take)
    }
}

impl<D: Dimension> Axes<D> for std::ops::RangeFull {
    type Output = Ix0;

    fn with_numbers<R>(self, rank: usize, take: impl FnOnce(&[usize]) -> R) -> R {
        take(&Dims::from_fn(rank, |axis| axis))
    }
}

impl<D: Dimension, A: AxisIndex> Axes<D> for &[A] {
    type Output = IxDyn;

    fn with_numbers<R>(self, _: usize, take: impl FnOnce(&[usize]) -> R) -> R {
        take(&Dims::from_fn(self.len(), |at| self[at].index()))
    }
}

type Less<D> = <D as Dimension>::Smaller;

macro_rules! axes {
    ($([$($generics:tt)*] $type:ty: $output:ty, |$it:ident| $numbers:expr;)*) => {$(
        impl<D: Dimension, $($generics)*> Axes<D> for $type {
            type Output = $output;

            fn with_numbers<R>(self, _: usize, take: impl FnOnce(&[usize]) -> R) -> R {
                let $it = self;
                take(&$numbers.map(AxisIndex::index))
            }
        }
    )*};
}

axes! {
    [] usize: Less<D>, |it| [it];
    [] Axis: Less<D>, |it| [it];
    [A: AxisIndex] [A; 1]: Less<D>, |it| it;
    [A: AxisIndex] [A; 2]: Less<Less<D>>, |it| it;
    [A: AxisIndex] [A; 3]: Less<Less<Less<D>>>, |it| it;
    [A: AxisIndex] [A; 4]: Less<Less<Less<Less<D>>>>, |it| it;
}

/// An expression, and the axes that are reduced in it.
struct Reduction<'a> {
    input: Shared<'a>,
    axes: Dims<'a>,
}

impl<'a> Reduction<'a> {
    /// The number of values in each result.
    fn count(&self) -> usize {
        self.axes.iter().map(|&axis| self.input.shape[axis]).product()
    }

    /// Reduces `values`, which have the input's shape, and keeps the axes.
    fn of(&self, values: Lazy<'a>, reducer: Reducer, element: Type, count: f64) -> Lazy<'a> {
        let own = &self.input.shape;
        let shape =
            Dims::from_fn(own.len(), |it| if self.axes.contains(&it) { 1 } else { own[it] });
        values?.reduce(reducer, element, shape, count)
    }

    fn plain(&self, reducer: Reducer, element: Type) -> Lazy<'a> {
        self.of(Ok(self.input.clone()), reducer, element, 1.0)
    }

    /// The input in `f64` or `Complex64`.
    fn wide(&self) -> Lazy<'a> {
        let is_complex = self.input.element.wide() == Type::C64;
        self.input.clone().cast(if is_complex { Type::C64 } else { Type::F64 })
    }

    fn mean(&self, element: Type) -> Lazy<'a> {
        self.of(self.wide(), Reducer::Mean, element, self.count() as f64)
    }

    /// In two passes, so that a large mean cancels nothing.
    fn variance(&self, reducer: Reducer, element: Type, ddof: f64) -> Lazy<'a> {
        let wide = self.wide()?;
        let kind = wide.element;
        let deviations = Node::apply(Op::Sub, kind, [Ok(wide), self.mean(kind)]);
        let freedom = self.count() as f64 - ddof;
        let freedom = if freedom > 0.0 { freedom } else { f64::NAN };
        self.of(Node::apply(Op::NormSqr, Type::F64, [deviations]), reducer, element, freedom)
    }

    fn extreme(&self, reducer: Reducer, element: Type) -> Lazy<'a> {
        let (shape, axes) = (&*self.input.shape, &*self.axes);
        if self.count() == 0 {
            return Err(shape_error(format!(
                "the axes {axes:?} of the shape {shape:?} are empty, and so have no extreme"
            )));
        }
        if matches!(reducer, Reducer::Min | Reducer::Max) {
            return self.plain(reducer, element);
        }
        let reduced = (0..shape.len()).map(|it| if axes.contains(&it) { shape[it] } else { 1 });
        let positions = Node::position(&Layout::row_major(IxDyn(&Vec::from_iter(reduced)))?, None);
        let indexed = Node::apply(Op::WithIndex, element, [Ok(self.input.clone()), positions]);
        // This node has no type that could be stored, and nothing but the reduction reads it.
        self.of(indexed, reducer, element, 1.0)
    }

    fn magnitudes(&self) -> Lazy<'a> {
        Node::apply(Op::Abs, Type::F64, [self.wide()])
    }

    fn norm_max(&self, element: Type) -> Lazy<'a> {
        let reducer = if self.count() == 0 { Reducer::Sum } else { Reducer::Max };
        self.of(self.magnitudes(), reducer, element, 1.0)
    }

    /// Squares of narrower types fit an `f64`. Those of `f64` are scaled by the greatest.
    fn norm_l2(&self, element: Type) -> Lazy<'a> {
        let root = |values, element| {
            self.of(Node::apply(Op::NormSqr, Type::F64, [values]), Reducer::RootMean, element, 1.0)
        };
        if !matches!(self.input.element, Type::F64 | Type::C64) {
            return root(self.wide(), element);
        }
        let real = |op, a, b| Node::apply(op, Type::F64, [a, b]);
        let scale = real(Op::Maximum, self.norm_max(element), Node::scalar(f64::MIN_POSITIVE));
        let scale = real(Op::Minimum, scale, Node::scalar(f64::MAX));
        real(Op::Mul, root(real(Op::Div, self.magnitudes(), scale.clone()), element), scale)
    }
}

fn reduce<'a, E: IntoExpr<'a>, A: Axes<E::Dim>, T: Value>(
    input: E,
    axes: A,
    compute: impl FnOnce(&Reduction<'a>, Type) -> Lazy<'a>,
) -> Expr<'a, T, A::Output> {
    input.into_expr().then(|input| {
        let reduction =
            Reduction { axes: axes.with_numbers(input.shape.len(), Dims::copied), input };
        let (shape, axes) = (&*reduction.input.shape, &*reduction.axes);
        check_axes(shape, axes)?;
        let result = compute(&reduction, T::TYPE)?;
        let result = if A::ARE_KEPT { result } else { result.without(axes)? };
        match A::Output::NDIM {
            Some(rank) if rank != result.shape.len() => Err(shape_error(format!(
                "reducing the axes {axes:?} of the shape {shape:?} does not leave {rank}"
            ))),
            _ => Ok(result),
        }
    })
}

fn check_axes(shape: &[usize], axes: &[usize]) -> Result<()> {
    axes.iter().enumerate().try_for_each(|(index, &axis)| {
        length(shape, axis)?;
        match axes[..index].contains(&axis) {
            true => Err(shape_error(format!("the axes {axes:?} name axis {axis} twice"))),
            false => Ok(()),
        }
    })
}

type Sum<T> = <T as Value>::Sum;
type Mean<T> = <T as Value>::Mean;
type Norm<T> = <Mean<T> as Value>::Abs;

/// Each entry is a method over all elements, its twin over some axes, and what both compute.
macro_rules! reductions {
    ($($(#[$doc:meta])* $all:ident, $some:ident($($given:ident)?) [$($class:tt)*] -> $result:ty = $compute:expr;)*) => {$(
        $(#[$doc])*
        fn $all(self $(, $given: f64)?) -> Expr<'a, $result, Ix0>
        where
            Self::Element: $($class)*,
        {
            self.$some(.. $(, $given)?)
        }

        #[doc = concat!("[`", stringify!($all), "`](Self::", stringify!($all), ") over some axes.")]
        fn $some<A: Axes<Self::Dim>>(self, axes: A $(, $given: f64)?) -> Expr<'a, $result, A::Output>
        where
            Self::Element: $($class)*,
        {
            reduce(self, axes, $compute)
        }
    )*};
}

/// Reductions, for everything that is [`IntoExpr`]. Each is lazy, and fuses with what it reduces.
///
/// Floats are added and multiplied in `f64`, and integers in 64 bits. The order depends only on the
/// operands' shapes and strides, so every run gives the same bits.
pub trait Reductions<'a>: IntoExpr<'a> {
    reductions! {
        /// The sum, which is 0 if there are no elements. For booleans, it counts the true ones.
        sum, sum_axis() [Value] -> Sum<Self::Element> = |it, to| it.plain(Reducer::Sum, to);
        /// The product, which is 1 if there are no elements.
        product, product_axis() [Value] -> Sum<Self::Element> = |it, to| it.plain(Reducer::Product, to);
        /// The mean, which is NaN if there are no elements.
        mean, mean_axis() [Value] -> Mean<Self::Element> = Reduction::mean;
        /// The sum of squared deviations over `n - ddof`, or NaN if that is not positive.
        var, var_axis(ddof) [Value] -> Norm<Self::Element> = |it, to| it.variance(Reducer::Mean, to, ddof);
        /// The square root of [`var`](Self::var).
        std, std_axis(ddof) [Value] -> Norm<Self::Element> = |it, to| it.variance(Reducer::RootMean, to, ddof);
        /// The least element, or NaN if there is one. It is an error if there are no elements.
        min, min_axis() [Ordered] -> Self::Element = |it, to| it.extreme(Reducer::Min, to);
        /// The greatest element, as [`min`](Self::min) is the least.
        max, max_axis() [Ordered] -> Self::Element = |it, to| it.extreme(Reducer::Max, to);
        /// The index of the first element that is the [`min`](Self::min). Over several axes, it
        /// counts them in row-major order.
        argmin, argmin_axis() [Ordered] -> usize = |it, to| it.extreme(Reducer::ArgMin, to);
        /// The index of the first element that is the [`max`](Self::max).
        argmax, argmax_axis() [Ordered] -> usize = |it, to| it.extreme(Reducer::ArgMax, to);
        /// Whether some element is not zero or false.
        any, any_axis() [Value] -> Bool = |it, to| it.of(it.input.clone().cast(Bool::TYPE), Reducer::Max, to, 1.0);
        /// Whether no element is zero or false.
        all, all_axis() [Value] -> Bool = |it, to| it.of(it.input.clone().cast(Bool::TYPE), Reducer::Min, to, 1.0);
        /// The sum of absolute values.
        norm_l1, norm_l1_axis() [Value] -> Norm<Self::Element> = |it, to| it.of(it.magnitudes(), Reducer::Sum, to, 1.0);
        /// The Euclidean norm. It overflows only if the result does.
        #[doc(alias = "norm")]
        norm_l2, norm_l2_axis() [Value] -> Norm<Self::Element> = Reduction::norm_l2;
        /// The greatest absolute value, which is 0 if there are no elements.
        norm_max, norm_max_axis() [Value] -> Norm<Self::Element> = Reduction::norm_max;
    }
}

impl<'a, E: IntoExpr<'a>> Reductions<'a> for E {}

//! New arrays: constants, ranges, and other arrays joined.

use ndarray::{AsArray, Dimension, IntoDimension, Ix1, Ix2};
use num_traits::ToPrimitive;
use rock_hip::{Float, Pod, Stream};

use super::lazy::{AxisIndex, Expr, length};
use super::node::{Lazy, Node, Op};
use super::value::{Bool, Number, Ordered, Type, Value};
use crate::{Array, ArrayView, Error, ErrorKind, Result, shape_error};

impl<T: Value, D: Dimension> Array<T, D> {
    /// A row-major array with `value` everywhere.
    #[doc(alias = "full")]
    pub fn from_elem(
        stream: &Stream,
        shape: impl IntoDimension<Dim = D>,
        value: T,
    ) -> Result<Self> {
        let mut array = Self::zeros(stream, shape)?;
        array.fill(value).map(|()| array)
    }

    /// A row-major array of ones.
    pub fn ones(stream: &Stream, shape: impl IntoDimension<Dim = D>) -> Result<Self> {
        let mut array = Self::zeros(stream, shape)?;
        array.view_mut().store(&Node::scalar(1u8)?).map(|()| array)
    }
}

impl<D: Dimension> Array<Bool, D> {
    /// A copy of an ndarray array or view of `bool`s.
    pub fn upload_mask<'h>(stream: &Stream, host: impl AsArray<'h, bool, D>) -> Result<Self> {
        Self::upload(stream, &host.into().mapv(Bool::from))
    }
}

impl<T: Value> Array<T, Ix2> {
    /// The identity matrix.
    pub fn eye(stream: &Stream, n: usize) -> Result<Self> {
        let [rows, columns] = [(n, 1), (1, n)].map(|it| Expr::indices(stream, n).reshape(it).node);
        Expr::new(Node::apply(Op::Equal, Type::Bool, [rows, columns])).eval()
    }
}

impl<T: Number + Ordered + ToPrimitive> Array<T, Ix1> {
    /// The numbers from `start` up to `end`, which is left out, `step` apart.
    #[doc(alias = "arange")]
    pub fn range(stream: &Stream, start: T, end: T, step: T) -> Result<Self> {
        let bounds = [start, end, step];
        let len = match T::TYPE.wide() {
            Type::F64 => {
                let [start, end, step] = bounds.map(|it| it.to_f64().unwrap_or(f64::NAN));
                let steps = Some((end - start) / step).filter(|it| it.is_finite());
                // As in ndarray, the quotient is rounded to the type.
                let round = |it: f64| if T::TYPE == Type::F64 { it } else { f64::from(it as f32) };
                steps.filter(|_| step.is_finite()).map(|steps| round(steps).ceil() as usize)
            }
            _ => {
                let [start, end, step] = bounds.map(|it| it.to_i128().unwrap_or(0));
                (end - start + step - step.signum()).checked_div(step).map(|it| it.max(0) as usize)
            }
        };
        let Some(len) = len else {
            let message = format!("no finite range goes from {start:?} to {end:?} by {step:?}");
            return Err(Error::new(ErrorKind::InvalidInput, message));
        };
        let wide = T::TYPE.wide();
        let [start, step] = [start, step].map(|it| Node::scalar(it)?.cast(wide));
        let offsets = Node::apply(Op::Mul, wide, [counter(stream, len, wide), step]);
        Expr::new(Node::apply(Op::Add, wide, [start, offsets])).eval()
    }

    /// `len` evenly spaced numbers from `start` to `end`, both included.
    pub fn linspace(stream: &Stream, start: T, end: T, len: usize) -> Result<Self>
    where
        T: Float,
    {
        let apply = |op, a, b| Node::apply(op, Type::F64, [a, b]);
        let [start, end] = [start, end].map(|it| Node::scalar(it)?.cast(Type::F64));
        let steps = Node::scalar(len.saturating_sub(1).max(1) as f64);
        let part = apply(Op::Div, counter(stream, len, Type::F64), steps);
        let rest = apply(Op::Sub, Node::scalar(1.0), part.clone());
        Expr::new(apply(Op::Add, apply(Op::Mul, start, rest), apply(Op::Mul, end, part))).eval()
    }
}

fn counter(stream: &Stream, len: usize, element: Type) -> Lazy<'_> {
    Expr::indices(stream, len).node?.cast(element)
}

/// Joins arrays along `axis`, into a new, row-major one. Their other lengths must agree.
pub fn concatenate<T: Pod, D: Dimension>(
    axis: impl AxisIndex,
    arrays: &[ArrayView<'_, T, D>],
) -> Result<Array<T, D>> {
    let first = arrays.first().ok_or_else(|| shape_error("there are no arrays to join"))?;
    let (axis, mut shape) = (axis.index(), first.layout.shape.clone());
    length(shape.slice(), axis)?;
    shape[axis] = 0;
    for array in arrays {
        let (a, b) = (first.shape(), array.shape());
        if a.len() != b.len() || (0..a.len()).any(|it| it != axis && a[it] != b[it]) {
            let message = format!("cannot join the shapes {a:?} and {b:?} along axis {axis}");
            return Err(shape_error(message));
        }
        shape[axis] = shape[axis].saturating_add(b[axis]);
    }
    let mut joined = Array::zeros(first.stream(), shape)?;
    arrays.iter().try_fold(joined.view_mut(), |rest, array| {
        let (mut part, rest) = rest.split_at(axis, array.shape()[axis])?;
        part.assign(array).map(|()| rest)
    })?;
    Ok(joined)
}

/// Joins arrays of one shape along a new axis.
pub fn stack<T: Pod, D: Dimension>(
    axis: impl AxisIndex,
    arrays: &[ArrayView<'_, T, D>],
) -> Result<Array<T, D::Larger>> {
    let widened = arrays.iter().map(|array| array.clone().insert_axis(axis));
    concatenate(axis, &widened.collect::<Result<Vec<_>>>()?)
}

//! Operations along one axis: gathering, running sums and sorting.

use ndarray::{Dimension, Ix1, IxDyn};

use super::indices::Indices;
use super::lazy::{AxisIndex, Expr, IntoExpr, length};
use super::node::{Node, Op, Shared};
use super::run::{Evaluation, Target, scratch};
use super::scan::scan;
use super::sort::sort_rows;
use super::value::{Ordered, Sealed, Type, Value};
use crate::layout::Layout;
use crate::{Array, ArrayBase, ArrayView, Result, shape_error};

/// Operations along one axis, for everything that is [`IntoExpr`].
pub trait AlongAxis<'a>: IntoExpr<'a> {
    /// The slices at these indices, in their order. It is lazy, and fuses with what uses it.
    #[doc(alias = "take", alias = "index_select")]
    fn select(
        self,
        axis: impl AxisIndex,
        indices: impl Indices<'a, Dim = Ix1>,
    ) -> Expr<'a, Self::Element, Self::Dim> {
        self.into_expr().then(|source| {
            let axis = axis.index();
            let len = length(&source.shape, axis)?;
            let (indices, is_checked) = indices.values(source.stream(), len);
            let after = source.shape.len() - 1 - axis;
            let widen =
                |it: &Layout<IxDyn>| (0..after).try_fold(it.clone(), |it, _| it.with_new_axis(1));
            let indices = if after == 0 { indices? } else { indices?.viewed(widen)? };
            source.take(axis, indices.indices(len, is_checked))
        })
    }

    /// For each index of `indices`, the element that it names along `axis`, at the same place along
    /// the other axes. Those are broadcast. It is lazy, and fuses with what uses it.
    #[doc(alias = "gather")]
    fn take_along_axis(
        self,
        axis: impl AxisIndex,
        indices: impl Indices<'a, Dim = Self::Dim>,
    ) -> Expr<'a, Self::Element, Self::Dim> {
        self.into_expr().then(|source| {
            let (axis, shape) = (axis.index(), &*source.shape);
            let len = length(shape, axis)?;
            let (indices, is_checked) = indices.values(source.stream(), len);
            let indices = indices?;
            if indices.shape.len() != shape.len() {
                let given = &*indices.shape;
                return Err(shape_error(format!(
                    "indices of shape {given:?} need as many axes as the shape {shape:?}"
                )));
            }
            source.take(axis, indices.indices(len, is_checked))
        })
    }

    /// Queues the running sums, which are as wide as [`sum`](crate::Reductions::sum)'s.
    fn cumsum(
        self,
        axis: impl AxisIndex,
    ) -> Result<Array<<Self::Element as Value>::Sum, Self::Dim>> {
        let (axis, element) = (axis.index(), <Self::Element as Value>::Sum::TYPE);
        let terms = self.into_expr().node?;
        let len = length(&terms.shape, axis)?;
        let sums: Array<_, _> = Expr::new(terms.cast(element)).eval()?;
        if !sums.is_empty() {
            let outer = sums.shape()[..axis].iter().product();
            let shape = [outer, len, sums.len() / outer / len];
            // SAFETY: the array is new, and is row-major.
            unsafe { scan(sums.as_memory().as_bytes(), element, shape) }?;
        }
        Ok(sums)
    }

    /// Queues a copy in rising order, with NaN last.
    fn sort(self, axis: impl AxisIndex) -> Result<Array<Self::Element, Self::Dim>>
    where
        Self::Element: Ordered,
    {
        with_order(self.into_expr(), axis.index(), None, |values, _| values.eval())
    }

    /// Queues the indices that [`sort`](Self::sort) it. Equal elements keep their order.
    fn argsort(self, axis: impl AxisIndex) -> Result<Array<usize, Self::Dim>>
    where
        Self::Element: Ordered,
    {
        with_order(self.into_expr(), axis.index(), None, |_, order| order.into_expr().eval())
    }

    /// Queues the `k` greatest elements in falling order, and their indices. NaN is the greatest, and
    /// equal elements keep their order.
    #[allow(clippy::type_complexity, reason = "a pair of arrays")]
    fn top_k(
        self,
        axis: impl AxisIndex,
        k: usize,
    ) -> Result<(Array<Self::Element, Self::Dim>, Array<usize, Self::Dim>)>
    where
        Self::Element: Ordered,
    {
        with_order(self.into_expr(), axis.index(), Some(k), |values, order| {
            Ok((values.eval()?, order.into_expr().eval()?))
        })
    }
}

impl<'a, E: IntoExpr<'a>> AlongAxis<'a> for E {}

/// Gives `finish` the sorted values and their indices: all in rising order, or the `top` ones.
fn with_order<T: Value, D: Dimension, R>(
    values: Expr<'_, T, D>,
    axis: usize,
    top: Option<usize>,
    finish: impl FnOnce(Expr<'_, T, D>, ArrayView<'_, usize, D>) -> Result<R>,
) -> Result<R> {
    let values = values.node?;
    let order = order::<D>(&values, axis, top)?;
    let order = ArrayBase { storage: order.0.as_slice(), layout: order.1 };
    let indices = Node::view(&order)?.indices(values.shape[axis], false);
    finish(Expr::new(values.take(axis, indices)), order)
}

fn order<D: Dimension>(
    values: &Shared<'_>,
    axis: usize,
    top: Option<usize>,
) -> Result<(rock_hip::Buffer<usize>, Layout<D>)> {
    let (shape, stream) = (&*values.shape, values.stream());
    let len = length(shape, axis)?;
    let wanted = top.unwrap_or(len);
    if wanted > len {
        let message =
            format!("cannot take the top {wanted} along axis {axis} of the shape {shape:?}");
        return Err(shape_error(message));
    }
    let key = if values.element.size() == 8 { Type::U64 } else { Type::U32 };
    let keys = Node::apply(Op::SortKey, key, [Ok(values.clone())]);
    let keys = if top.is_some() { Node::apply(Op::Not, key, [keys]) } else { keys }?;
    let axis_last = Vec::from_iter((0..shape.len()).filter(|&it| it != axis).chain([axis]));
    let layout = Layout::dense(values.shape.to_dyn(), &axis_last)?;
    let memory = scratch(stream, layout.len(), key.size())?;
    // SAFETY: the layout is dense, and the memory is new.
    let target = unsafe { Target::new(memory.as_slice(), &layout, key) };
    Evaluation::new(stream).store(&keys, target)?;
    let positions = match layout.is_empty() {
        true => rock_hip::Buffer::zeroed(stream, 0)?,
        false => sort_rows(memory, key, len, wanted)?.1,
    };
    Ok((positions, layout.with_axes::<D>(layout.axes()).narrow(axis, ..wanted)?))
}

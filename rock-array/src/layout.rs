//! Where an array's elements lie in its memory, and the checks that make that safe.

use std::cmp::Reverse;
use std::ops::{Bound, Range, RangeBounds};

use ndarray::{Dimension, Ix1, IxDyn, SliceInfoElem};

use crate::{Error, ErrorKind, Result, shape_error};

/// The element at an index lies at `offset` plus each of its coordinates times that axis's stride.
///
/// The lengths that are not zero have a product that fits in `isize`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layout<D> {
    pub(crate) offset: usize,
    pub(crate) shape: D,
    /// As in ndarray, each is the bits of an `isize`.
    strides: D,
    /// Whether the elements are the conjugates of the stored ones. Only complex types set it.
    pub(crate) conj: bool,
}

/// An axis's length and stride.
pub(crate) type Axis = (usize, isize);

impl Layout<Ix1> {
    #[inline]
    pub(crate) fn flat(len: usize) -> Self {
        Self { offset: 0, shape: Ix1(len), strides: Ix1(1), conj: false }
    }
}

impl<D: Dimension> Layout<D> {
    /// Elements with no gaps. `order` has each axis once, from the slowest in memory to the fastest.
    pub(crate) fn dense(shape: D, order: &[usize]) -> Result<Self> {
        check_size(shape.slice())?;
        check_permutation(order, shape.ndim())?;
        let (mut strides, mut step) = (D::zeros(shape.ndim()), 1);
        for &axis in order.iter().rev() {
            strides[axis] = step;
            step *= shape[axis].max(1);
        }
        Ok(Self { offset: 0, shape, strides, conj: false })
    }

    pub(crate) fn row_major(shape: D) -> Result<Self> {
        check_size(shape.slice())?;
        let (mut strides, mut step) = (shape.clone(), 1);
        for stride in strides.slice_mut().iter_mut().rev() {
            (*stride, step) = (step, step * (*stride).max(1));
        }
        Ok(Self { offset: 0, shape, strides, conj: false })
    }

    /// Elements that are checked to lie within `len`, the first of them in memory at its start.
    pub(crate) fn within(len: usize, shape: D, strides: &[isize]) -> Result<Self> {
        let mut layout = Self::row_major(shape)?;
        let shape = layout.shape.clone();
        let (sides, rank) = (shape.slice(), shape.ndim());
        if strides.len() != rank {
            return Err(shape_error(format!(
                "the shape {sides:?} needs {rank} strides, not {strides:?}"
            )));
        }
        if layout.is_empty() {
            return Ok(layout);
        }
        let reach =
            |(&side, step): (&usize, &isize)| (side as u128 - 1) * step.unsigned_abs() as u128;
        let needed = sides.iter().zip(strides).map(reach).fold(1, u128::saturating_add);
        if needed > len.min(isize::MAX as usize) as u128 {
            return Err(shape_error(format!(
                "the shape {sides:?} with strides {strides:?} needs {needed} elements, and the slice has {len}"
            )));
        }
        // A stride that is never taken may be any number, which no library should see.
        for axis in (0..rank).filter(|&axis| sides[axis] > 1) {
            layout.set(axis, (sides[axis], strides[axis]));
            layout.offset += (sides[axis] - 1) * strides[axis].min(0).unsigned_abs();
        }
        Ok(layout)
    }

    /// The same first element, with other axes. `E` has that many.
    pub(crate) fn with_axes<E: Dimension>(
        &self,
        axes: impl ExactSizeIterator<Item = Axis>,
    ) -> Layout<E> {
        let (shape, strides) = (E::zeros(axes.len()), E::zeros(axes.len()));
        let mut layout = Layout { offset: self.offset, shape, strides, conj: self.conj };
        axes.enumerate().for_each(|(index, axis)| layout.set(index, axis));
        layout
    }

    #[inline]
    pub(crate) fn strides(&self) -> &[isize] {
        bytemuck::cast_slice(self.strides.slice())
    }

    #[inline]
    pub(crate) fn axis(&self, axis: usize) -> Axis {
        (self.shape[axis], self.strides[axis].cast_signed())
    }

    #[inline]
    pub(crate) fn set(&mut self, axis: usize, (len, stride): Axis) {
        (self.shape[axis], self.strides[axis]) = (len, stride.cast_unsigned());
    }

    #[inline]
    pub(crate) fn axes(&self) -> impl ExactSizeIterator<Item = Axis> + Clone {
        (0..self.shape.ndim()).map(|axis| self.axis(axis))
    }

    pub(crate) fn len(&self) -> usize {
        self.shape.size()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.shape.slice().contains(&0)
    }

    /// The positions from the first element in memory to the last.
    pub(crate) fn span(&self) -> Range<usize> {
        if self.is_empty() { 0..0 } else { span(self.offset, self.axes()) }
    }

    pub(crate) fn memory_order(&self) -> Vec<usize> {
        memory_order(self.strides())
    }

    /// Whether the elements fill their span, with the axes in this order.
    pub(crate) fn is_dense(&self, order: &[usize]) -> bool {
        let mut step = 1;
        let follows = |&axis: &usize| {
            let (len, stride) = self.axis(axis);
            len == 1 || stride == std::mem::replace(&mut step, stride.wrapping_mul(len as isize))
        };
        self.is_empty() || order.iter().rev().all(follows)
    }

    /// Fails unless each axis steps over all that the smaller strides reach.
    pub(crate) fn disjoint(self) -> Result<Self> {
        let mut reach = 0;
        for (len, stride) in self.memory_order().into_iter().rev().map(|axis| self.axis(axis)) {
            if len > 1 && !self.is_empty() && stride.unsigned_abs() <= reach {
                return Err(shape_error(format!(
                    "a mutable view must not overlap itself, but its stride of {stride} falls among \
                     {} other elements; make the strides larger",
                    reach + 1
                )));
            }
            reach += len.saturating_sub(1) * stride.unsigned_abs();
        }
        Ok(self)
    }

    /// Keeps these indices of one axis.
    pub(crate) fn narrow(mut self, axis: usize, range: impl RangeBounds<usize>) -> Result<Self> {
        let Some(&len) = self.shape.slice().get(axis) else {
            return Err(shape_error(format!(
                "the shape {:?} has no axis {axis}",
                self.shape.slice()
            )));
        };
        let Range { start, end } = widen(range, len);
        if start > end || end > len as u128 {
            let shape = self.shape.slice();
            return Err(shape_error(format!(
                "{start}..{end} does not lie within axis {axis} of {shape:?}"
            )));
        }
        self.shape[axis] = (end - start) as usize;
        if !self.is_empty() {
            self.offset = self.offset.wrapping_add_signed(start as isize * self.axis(axis).1);
        }
        Ok(self)
    }

    pub(crate) fn reversed(mut self, axis: usize) -> Self {
        let (len, stride) = self.axis(axis);
        if !self.is_empty() {
            self.offset = self.offset.wrapping_add_signed((len - 1) as isize * stride);
            self.set(axis, (len, -stride));
        }
        self
    }

    pub(crate) fn permuted(&self, axes: &[usize]) -> Result<Self> {
        check_permutation(axes, self.shape.ndim())?;
        Ok(self.with_axes(axes.iter().map(|&axis| self.axis(axis))))
    }

    pub(crate) fn transposed(&self) -> Self {
        self.with_axes((0..self.shape.ndim()).rev().map(|axis| self.axis(axis)))
    }

    /// With an axis of length 1 before `axis`. `E` has that many.
    pub(crate) fn with_new_axis<E: Dimension>(&self, axis: usize) -> Result<Layout<E>> {
        let shape = self.shape.slice();
        if axis > shape.len() {
            return Err(shape_error(format!("cannot insert axis {axis} into the shape {shape:?}")));
        }
        Ok(self.with_axes((0..shape.len() + 1).map(|it| match it == axis {
            true => (1, 1),
            false => self.axis(it - usize::from(it > axis)),
        })))
    }

    /// What ndarray's `s!` selects. `E` has an axis for each element that is not an index.
    pub(crate) fn slice<E: Dimension>(&self, selection: &[SliceInfoElem]) -> Result<Layout<E>> {
        let (mut part, mut kept, mut next) = (self.clone(), Vec::new(), 0..self.shape.ndim());
        let shape = self.shape.slice();
        let misfit =
            || shape_error(format!("cannot select {selection:?} from the shape {shape:?}"));
        for &element in selection {
            let mut take = || next.next().ok_or_else(misfit);
            let from_end = |axis: usize, index: isize| match index {
                ..0 => shape[axis].checked_add_signed(index).ok_or_else(misfit),
                _ => Ok(index as usize),
            };
            match element {
                SliceInfoElem::NewAxis => kept.push((1, 1)),
                SliceInfoElem::Index(index) => {
                    let axis = take()?;
                    let index = from_end(axis, index)?;
                    part = part.narrow(axis, index..=index)?;
                }
                SliceInfoElem::Slice { step: 0, .. } => return Err(misfit()),
                SliceInfoElem::Slice { start, end, step } => {
                    let axis = take()?;
                    let end = end.map_or(Ok(shape[axis]), |end| from_end(axis, end))?;
                    let start = from_end(axis, start)?;
                    part = part.narrow(axis, start..end.max(start))?;
                    part = if step < 0 { part.reversed(axis) } else { part };
                    let ((len, stride), step) = (part.axis(axis), step.unsigned_abs());
                    kept.push((
                        len.div_ceil(step),
                        if len > step { stride * step as isize } else { stride },
                    ));
                }
            }
        }
        if next.is_empty() { Ok(part.with_axes(kept.into_iter())) } else { Err(misfit()) }
    }

    /// The same elements in the same row-major sequence, if strides can give them this shape.
    pub(crate) fn reshaped<E: Dimension>(&self, shape: E) -> Result<Layout<E>> {
        let mut new = Layout { offset: self.offset, conj: self.conj, ..Layout::row_major(shape)? };
        let (from, to) = (self.shape.slice(), new.shape.clone());
        let refuse = |why| shape_error(format!("cannot reshape {from:?} to {:?}{why}", to.slice()));
        if new.len() != self.len() {
            return Err(refuse(": the numbers of elements differ"));
        }
        let (mut runs, mut run) = (merged(self.axes()), (1, 1));
        for axis in (0..to.ndim()).rev().filter(|&axis| to[axis] > 1 && !self.is_empty()) {
            if run.0 == 1 {
                run = runs.pop().unwrap_or(run);
            }
            if run.0 % to[axis] != 0 {
                return Err(refuse(
                    " without a copy, because of its strides; call `to_owned` first",
                ));
            }
            new.set(axis, (to[axis], run.1));
            run = (run.0 / to[axis], run.1.wrapping_mul(to[axis] as isize));
        }
        Ok(new)
    }

    /// By NumPy's rule: axes are matched from the last, and one of length 1 repeats.
    pub(crate) fn broadcast<E: Dimension>(&self, shape: E) -> Result<Layout<E>> {
        let (from, to) = (self.shape.slice(), shape.slice());
        check_size(to)?;
        let added = to.len().checked_sub(from.len());
        let fits = |&added: &usize| from.iter().zip(&to[added..]).all(|(a, b)| *a == 1 || a == b);
        let Some(added) = added.filter(fits) else {
            return Err(shape_error(format!("cannot broadcast the shape {from:?} to {to:?}")));
        };
        Ok(self.with_axes(to.iter().enumerate().map(|(axis, &len)| {
            let old = axis.checked_sub(added).map(|axis| self.axis(axis));
            old.filter(|old| old.0 == len).unwrap_or((len, 0))
        })))
    }

    pub(crate) fn to_dyn(&self) -> Layout<IxDyn> {
        self.with_axes(self.axes())
    }
}

/// Row-major order.
pub(crate) fn in_turn(rank: usize) -> Vec<usize> {
    (0..rank).collect()
}

/// The axes, from the slowest in memory to the fastest.
pub(crate) fn memory_order(strides: &[isize]) -> Vec<usize> {
    let mut order = in_turn(strides.len());
    order.sort_by_key(|&axis| Reverse(strides[axis].unsigned_abs()));
    order
}

/// For axes none of which is empty.
pub(crate) fn span(offset: usize, axes: impl Iterator<Item = Axis>) -> Range<usize> {
    axes.fold(offset..offset + 1, |span, (len, stride)| {
        let reach = (len - 1) * stride.unsigned_abs();
        if stride < 0 { span.start - reach..span.end } else { span.start..span.end + reach }
    })
}

/// The fewest axes that give the same positions in the same sequence.
pub(crate) fn merged(axes: impl Iterator<Item = Axis>) -> Vec<Axis> {
    let mut runs = Vec::<Axis>::new();
    for (len, stride) in axes.filter(|axis| axis.0 != 1) {
        match runs.last_mut() {
            Some(run) if stride.checked_mul(len as isize) == Some(run.1) => {
                *run = (run.0 * len, stride)
            }
            _ => runs.push((len, stride)),
        }
    }
    runs
}

pub(crate) fn check_size(shape: &[usize]) -> Result<()> {
    let times = |product: isize, &len: &usize| product.checked_mul(len.max(1).try_into().ok()?);
    let message = || format!("an array of shape {shape:?} is more than any memory holds");
    shape
        .iter()
        .try_fold(1, times)
        .map(drop)
        .ok_or_else(|| Error::new(ErrorKind::TooLarge, message()))
}

pub(crate) fn check_permutation(axes: &[usize], rank: usize) -> Result<()> {
    match axes.len() == rank && (0..rank).all(|axis| axes.contains(&axis)) {
        true => Ok(()),
        false => Err(shape_error(format!("{axes:?} must name each of {rank} axes once"))),
    }
}

/// The range in integers wider than an index, so that `..=usize::MAX` does not wrap.
fn widen(range: impl RangeBounds<usize>, len: usize) -> Range<u128> {
    let start = match range.start_bound() {
        Bound::Included(&start) => start as u128,
        Bound::Excluded(&start) => start as u128 + 1,
        Bound::Unbounded => 0,
    };
    start..match range.end_bound() {
        Bound::Included(&end) => end as u128 + 1,
        Bound::Excluded(&end) => end as u128,
        Bound::Unbounded => len as u128,
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn positions(layout: &Layout<IxDyn>) -> Vec<isize> {
        let steps = |index: IxDyn| {
            (0..index.ndim()).map(|axis| index[axis] as isize * layout.axis(axis).1).sum::<isize>()
        };
        let indices = ndarray::indices(layout.shape.clone()).into_iter();
        indices.map(|index| layout.offset as isize + steps(index)).collect()
    }

    #[test]
    fn accepted_views_stay_inside_and_mutable_ones_never_repeat_an_element() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut accepted, mut overlapping, mut reshaped) = (0, 0, 0);
        for _ in 0..5000 {
            let shape: Vec<_> = (0..random.usize(0..4)).map(|_| random.usize(0..5)).collect();
            let strides: Vec<_> = shape.iter().map(|_| random.isize(-9..10)).collect();
            let len = random.usize(0..40);
            let Ok(layout) = Layout::within(len, IxDyn(&shape), &strides) else { continue };
            accepted += 1;
            let all = positions(&layout);
            assert!(layout.span().end <= len, "{layout:?}");
            assert!(all.iter().all(|&at| layout.span().contains(&(at as usize))), "{layout:?}");
            if BTreeSet::from_iter(&all).len() < all.len() {
                overlapping += 1;
                assert!(layout.clone().disjoint().is_err(), "{layout:?}");
            }
            let is_run = all.windows(2).all(|pair| pair[1] == pair[0] + 1);
            assert_eq!(layout.is_dense(&in_turn(shape.len())), is_run, "{layout:?}");
            let first = random.usize(1..5);
            if let Ok(other) = layout.reshaped(IxDyn(&[first, 1, all.len() / first])) {
                reshaped += 1;
                assert_eq!(positions(&other), all, "{layout:?}");
            } else {
                assert!(!is_run || !all.len().is_multiple_of(first), "{layout:?}");
            }
        }
        assert!(accepted > 1000 && overlapping > 20 && reshaped > 500);
    }

    #[test]
    fn huge_sizes_and_strides_are_errors_and_never_wrap() {
        for size in [usize::MAX, usize::MAX / 2 + 1, 1 << 62] {
            assert!(Layout::row_major(IxDyn(&[2, size, 2])).is_err());
            assert!(Layout::within(9, IxDyn(&[2, 3]), &[1, (size / 2) as isize]).is_err());
            let unused = Layout::within(9, IxDyn(&[2, 1]), &[1, size as isize]).unwrap();
            assert_eq!(unused.strides(), [1, 1]);
            assert!(unused.broadcast(IxDyn(&[size, 2, 4])).is_err());
            assert!(unused.narrow(0, ..=size).is_err());
        }
    }
}

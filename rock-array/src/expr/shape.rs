//! The lengths and strides in a graph, and broadcasting.
//!
//! Building an expression must cost less than launching it, which copies of `IxDyn` would not.

use std::ops::Deref;
use std::rc::Rc;

use ndarray::{Dimension, IxDyn};

use crate::layout::{Layout, check_size};
use crate::{Result, shape_error};

/// A number for each axis. A stride is the bits of an `isize`.
#[derive(Clone, Debug)]
pub(super) enum Dims<'a> {
    Borrowed(&'a [usize]),
    Short(u8, [usize; 2]),
    Long(Rc<[usize]>),
}

impl Deref for Dims<'_> {
    type Target = [usize];

    #[inline]
    fn deref(&self) -> &[usize] {
        match self {
            Self::Borrowed(all) => all,
            Self::Short(len, all) => &all[..usize::from(*len).min(2)],
            Self::Long(all) => all,
        }
    }
}

impl Dims<'_> {
    #[inline]
    pub(super) fn from_fn(rank: usize, mut next: impl FnMut(usize) -> usize) -> Self {
        match rank {
            0 => Self::Short(0, [0, 0]),
            1 => Self::Short(1, [next(0), 0]),
            2 => Self::Short(2, [next(0), next(1)]),
            _ => Self::Long((0..rank).map(next).collect()),
        }
    }

    #[inline]
    pub(super) fn copied(all: &[usize]) -> Self {
        Self::from_fn(all.len(), |axis| all[axis])
    }

    pub(super) fn size(&self) -> usize {
        self.iter().product()
    }

    pub(super) fn to_dyn(&self) -> IxDyn {
        IxDyn(self)
    }

    /// The strides of this shape in row-major order.
    #[inline]
    pub(super) fn dense_strides(&self) -> Self {
        Self::from_fn(self.len(), |axis| self[axis + 1..].iter().map(|&len| len.max(1)).product())
    }

    /// Without these axes, which differ.
    pub(super) fn without(&self, axes: &[usize]) -> Self {
        let mut kept = (0..self.len()).filter(|axis| !axes.contains(axis));
        Self::from_fn(self.len() - axes.len(), |_| kept.next().map_or(0, |axis| self[axis]))
    }
}

/// A [`Layout`] without its shape.
#[derive(Clone, Debug)]
pub(super) struct Places<'a> {
    pub(super) offset: usize,
    pub(super) strides: Dims<'a>,
}

impl Places<'_> {
    /// With the layout's shape.
    #[inline]
    pub(super) fn copied<D: Dimension>(layout: &Layout<D>) -> (Self, Dims<'static>) {
        let strides = Dims::copied(bytemuck::cast_slice(layout.strides()));
        (Self { offset: layout.offset, strides }, Dims::copied(layout.shape.slice()))
    }

    pub(super) fn layout(&self, shape: &[usize]) -> Layout<IxDyn> {
        let axes = shape.iter().zip(&*self.strides).map(|(&len, step)| (len, step.cast_signed()));
        let mut origin = Layout::flat(0);
        origin.offset = self.offset;
        origin.with_axes(axes)
    }
}

/// Whether the shape `from` broadcasts to `to`.
#[inline]
pub(super) fn fits(from: &[usize], to: &[usize]) -> bool {
    from.len() <= to.len() && from.iter().rev().zip(to.iter().rev()).all(|(a, b)| *a == 1 || a == b)
}

/// The shape that both broadcast to, by NumPy's rule.
pub(super) fn broadcast<'a>(a: &Dims<'a>, b: &Dims<'a>) -> Result<Dims<'a>> {
    if fits(a, b) {
        return Ok(b.clone());
    }
    let rank = a.len().max(b.len());
    let len = |shape: &[usize], axis: usize| {
        (axis + shape.len()).checked_sub(rank).map_or(1, |at| shape[at])
    };
    let both =
        Dims::from_fn(rank, |axis| if len(a, axis) == 1 { len(b, axis) } else { len(a, axis) });
    if !fits(b, &both) {
        return Err(shape_error(format!("the shapes {:?} and {:?} do not broadcast", &**a, &**b)));
    }
    check_size(&both).map(|()| both)
}

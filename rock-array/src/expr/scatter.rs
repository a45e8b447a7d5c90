//! Writing to the slices that indices name.

use ndarray::{Dimension, Ix1, IxDyn};
use rock_hip::Slice;

use super::indices::Indices;
use super::kernel::{self, Kernel};
use super::lazy::{AxisIndex, Operand, length};
use super::node::{Lazy, common_stream};
use super::program::Prepare;
use super::run::{Evaluation, address, scratch};
use super::sort::sort_rows;
use super::value::{Number, Type, Value};
use super::walk::{self, Space, Words};
use crate::layout::Layout;
use crate::{Array, ArrayViewMut, Error, ErrorKind, Result};

/// The most equal indices whose values one thread adds in a row.
const CHUNK: usize = 256;

impl<T: Value, D: Dimension> ArrayViewMut<'_, T, D> {
    /// Writes the slices of `values` along `axis` to these indices: the reverse of
    /// [`select`](crate::AlongAxis::select). `values` is broadcast. Of equal indices, the last wins.
    #[doc(alias = "put", alias = "index_copy")]
    pub fn scatter<'s>(
        &'s mut self,
        axis: impl AxisIndex,
        indices: impl Indices<'s, Dim = Ix1>,
        values: impl Operand<'s, T>,
    ) -> Result<()> {
        scatter(self.view_mut(), axis.index(), indices, values, false)
    }

    /// As [`scatter`](Self::scatter), but adds to what is there. Equal indices all count, and are
    /// added as [`sum`](crate::Reductions::sum) adds: widely, and in a fixed order.
    #[doc(alias = "index_add", alias = "bincount")]
    pub fn scatter_add<'s>(
        &'s mut self,
        axis: impl AxisIndex,
        indices: impl Indices<'s, Dim = Ix1>,
        values: impl Operand<'s, T>,
    ) -> Result<()>
    where
        T: Number,
    {
        scatter(self.view_mut(), axis.index(), indices, values, true)
    }
}

impl<T: Value, D: Dimension> Array<T, D> {
    /// See [`ArrayViewMut::scatter`].
    pub fn scatter<'s>(
        &'s mut self,
        axis: impl AxisIndex,
        indices: impl Indices<'s, Dim = Ix1>,
        values: impl Operand<'s, T>,
    ) -> Result<()> {
        scatter(self.view_mut(), axis.index(), indices, values, false)
    }

    /// See [`ArrayViewMut::scatter_add`].
    pub fn scatter_add<'s>(
        &'s mut self,
        axis: impl AxisIndex,
        indices: impl Indices<'s, Dim = Ix1>,
        values: impl Operand<'s, T>,
    ) -> Result<()>
    where
        T: Number,
    {
        scatter(self.view_mut(), axis.index(), indices, values, true)
    }
}

fn scatter<'s, T: Value, D: Dimension>(
    target: ArrayViewMut<'s, T, D>,
    axis: usize,
    indices: impl Indices<'s>,
    values: impl Operand<'s, T>,
    adds: bool,
) -> Result<()> {
    let memory = target.storage.0.as_bytes();
    let indices = indices.values(memory.stream(), length(target.shape(), axis)?);
    let task = Scatter { memory, layout: target.layout.to_dyn(), element: T::TYPE, axis, adds };
    task.queue(indices, values.into_term().0)
}

/// A mutable view without its types, and what is done to it.
struct Scatter<'s> {
    memory: Slice<'s, u8>,
    layout: Layout<IxDyn>,
    element: Type,
    axis: usize,
    adds: bool,
}

impl<'s> Scatter<'s> {
    fn queue(self, (indices, is_checked): (Lazy<'s>, bool), values: Lazy<'s>) -> Result<()> {
        let Self { memory, layout, element, axis, adds } = self;
        let (indices, values, stream) = (indices?, values?, memory.stream());
        common_stream(common_stream(Some(stream), indices.stream)?, values.stream)?;
        let (len, count, mut shape) = (layout.shape[axis], indices.shape[0], layout.shape.clone());
        shape[axis] = count;
        let (source, from, given) = values.stored()?;
        let from = from.broadcast(shape)?;
        let mut evaluation = Evaluation::new(stream);
        if is_checked {
            evaluation.check(&indices, len)?;
        }
        if from.is_empty() {
            return Ok(());
        }
        if len == 0 {
            let message = format!("cannot write to axis {axis}, which is empty");
            return Err(Error::new(ErrorKind::OutOfBounds, message));
        }

        // One index is in order already, and the kernel clamps it.
        let sorted = match (count, indices.element) {
            (1, Type::U64) => None,
            _ => {
                let keys = evaluation.compute(&indices.clone().indices(len, false)?)?;
                Some(sort_rows(keys, Type::U64, count, count)?)
            }
        };
        let (keys, sources) = match &sorted {
            Some((keys, from)) => (address(keys.as_slice()), address(from.as_slice().as_bytes())),
            None => {
                let (source, layout, _) = indices.clone().stored()?;
                (walk::Operand::of(evaluation.address(&source)?, &layout, 8).first, 0)
            }
        };

        let operands = [
            walk::Operand::of(address(memory), &layout, element.size()),
            walk::Operand::of(evaluation.address(&source)?, &from, given.size()),
        ];
        let shape = layout.shape.slice();
        let mut slice = Space::new();
        slice.choose(shape, |it| it != axis, &operands, Some(&operands[0]));
        let (size, chunks) = (slice.count([1, 1]), count.div_ceil(CHUNK));
        let carried = if adds && chunks > 1 { size * chunks } else { 0 };
        let carries = scratch(stream, carried, element.wide().size())?;
        let mut words = Words::from_iter(operands.map(|it| it.first));
        slice.write([1, 1], slice.capacity(), &operands, &mut words)?;
        words.extend(operands.map(|it| it.stride(shape.len() - 1 - axis).cast_unsigned()));
        words.extend([keys, sources, count as u64, len as u64 - 1, CHUNK as u64]);
        words.push(address(carries.as_slice()));

        let key = [u64::MAX, element as u64, given as u64, slice.capacity() as u64];
        let kernel = Kernel::cached(stream.device(), &key, || {
            let call = format!("scatter<{element:?}, {given:?}>(task)");
            kernel::preamble("scatter.h", slice.capacity(), 2)
                + &kernel::entry("expression", "Scatter", &call)
        })?;
        for (threads, phase) in [(carried, 1), (size * count, if adds { 2 } else { 0 })] {
            let words = [&words[..], &[threads as u64, phase]].concat();
            // SAFETY: the indices are sorted and clamped, so each element of the target has at most
            // one writer. The values have a slice for each index.
            unsafe { kernel.launch(memory, [threads, 1], &words) }?;
        }
        Ok(())
    }
}

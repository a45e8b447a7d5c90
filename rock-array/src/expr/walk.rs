//! The order in which a kernel visits several strided arrays, as walk.h takes it.

use arrayvec::ArrayVec;
use ndarray::Dimension;

use crate::layout::Layout;
use crate::{Error, ErrorKind, Result};

pub(super) const THREADS: usize = 256;

/// A kernel's argument, of at most the size that every runtime takes beside HIP's hidden ones.
pub(super) type Words = ArrayVec<u64, 480>;

/// No shape has more axes that are longer than 1.
const MOST_AXES: usize = 64;

/// The words that any argument has after its spaces.
const TAIL: usize = 12;

/// A strided array, or a counter.
#[derive(Clone, Copy, Debug)]
pub(super) struct Operand<'l> {
    /// The address, or the number, at index 0.
    pub(super) first: u64,
    /// The bytes of an element, or 1 for a counter.
    pub(super) unit: usize,
    /// Whether its elements are read or written in the order of the walk.
    pub(super) is_streamed: bool,
    shape: &'l [usize],
    strides: &'l [isize],
}

impl<'l> Operand<'l> {
    /// The elements that `strides` and `offset` give, counted from the address `start`.
    #[inline]
    pub(super) fn new(
        start: u64,
        unit: usize,
        offset: usize,
        [shape, strides]: [&'l [usize]; 2],
    ) -> Self {
        let first = start.wrapping_add(offset.wrapping_mul(unit) as u64);
        Self { first, unit, is_streamed: true, shape, strides: bytemuck::cast_slice(strides) }
    }

    pub(super) fn of<D: Dimension>(start: u64, layout: &'l Layout<D>, unit: usize) -> Self {
        Self::new(
            start,
            unit,
            layout.offset,
            [layout.shape.slice(), bytemuck::cast_slice(layout.strides())],
        )
    }

    /// Its stride in bytes along an axis that is counted from the last. It is broadcast.
    #[inline]
    pub(super) fn stride(&self, from_last: usize) -> i64 {
        match self.shape.len().checked_sub(from_last + 1) {
            Some(axis) if self.shape[axis] > 1 => self.strides[axis] as i64 * self.unit as i64,
            _ => 0,
        }
    }

    /// Whether its elements along that axis are neighbours.
    pub(super) fn is_contiguous(&self, from_last: usize) -> bool {
        self.is_streamed && self.stride(from_last) == self.unit as i64
    }

    /// How many different elements it has, about.
    pub(super) fn extent(&self) -> usize {
        let moves = self.shape.iter().zip(self.strides).filter(|axis| *axis.1 != 0);
        moves.map(|axis| axis.0).product()
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Axis {
    pub(super) len: usize,
    /// Which of the operands' axes gives its strides.
    pub(super) from_last: usize,
}

/// Axes, from the fastest.
#[derive(Debug)]
pub(super) struct Space(pub(super) ArrayVec<Axis, MOST_AXES>);

impl Space {
    pub(super) fn new() -> Self {
        Self(ArrayVec::new())
    }

    /// Takes the axes of `shape` that are `chosen`, in the order that suits `guide`, or else in
    /// row-major order. Those that continue each other in every operand are joined.
    #[inline]
    pub(super) fn choose(
        &mut self,
        shape: &[usize],
        chosen: impl Fn(usize) -> bool,
        operands: &[Operand<'_>],
        guide: Option<&Operand<'_>>,
    ) {
        let axes = &mut self.0;
        for (from_last, &len) in shape.iter().rev().enumerate() {
            if len != 1 && chosen(shape.len() - 1 - from_last) {
                if len == 0 {
                    axes.clear();
                    return axes.push(Axis { len, from_last });
                }
                axes.push(Axis { len, from_last });
            }
        }
        if let Some(guide) = guide {
            axes.sort_by_key(|axis| pace(guide, axis));
        }
        let mut last = 0;
        for index in 1..axes.len() {
            let (run, next) = (axes[last], axes[index]);
            let end = |it: &Operand<'_>| it.stride(run.from_last).checked_mul(run.len as i64);
            if operands.iter().all(|it| end(it) == Some(it.stride(next.from_last))) {
                axes[last].len *= next.len;
            } else {
                last += 1;
                axes[last] = next;
            }
        }
        axes.truncate(last + 1);
    }

    /// Kernels are compiled for so many axes, which few shapes exceed.
    pub(super) fn capacity(&self) -> usize {
        self.0.len().max(1).next_multiple_of(4)
    }

    /// The length of one of its axes, of which any number may be added at the end.
    pub(super) fn len(&self, axis: usize) -> usize {
        self.0.get(axis).map_or(1, |axis| axis.len)
    }

    /// The number of places, if the first two axes are counted in runs of these widths.
    pub(super) fn count(&self, widths: [usize; 2]) -> usize {
        (0..self.0.len()).map(|axis| self.runs(axis, widths)).product()
    }

    fn runs(&self, axis: usize, widths: [usize; 2]) -> usize {
        let width = widths.get(axis).copied().unwrap_or(1);
        (self.0[axis].len + width - 1) >> width.trailing_zeros()
    }

    /// Appends `Space` of walk.h. The widths are powers of two.
    pub(super) fn write(
        &self,
        widths: [usize; 2],
        capacity: usize,
        operands: &[Operand<'_>],
        words: &mut Words,
    ) -> Result<()> {
        let (rank, start) = (self.0.len(), words.len());
        let head = [self.count(widths), rank, self.len(0), self.len(1), widths[0], widths[1]];
        let size = head.len() + capacity * (3 + operands.len());
        if size + TAIL > words.remaining_capacity() {
            let message = format!(
                "an expression has too many arrays for {rank} separate axes; call `eval` on a part of it"
            );
            return Err(Error::new(ErrorKind::TooLarge, message));
        }
        static ZEROS: [u64; 480] = [0; 480];
        words.try_extend_from_slice(&ZEROS[..size]).expect("there is room");
        let (first, axes) = words[start..].split_at_mut(head.len());
        first.copy_from_slice(&head.map(|word| word as u64));
        for (index, axis) in self.0.iter().enumerate() {
            let (runs, strides) = axes[index * (3 + operands.len())..].split_at_mut(3);
            if index + 1 < rank {
                runs.copy_from_slice(&divisor(self.runs(index, widths)));
            }
            for (stride, operand) in strides.iter_mut().zip(operands) {
                *stride = operand.stride(axis.from_last).cast_unsigned();
            }
        }
        Ok(())
    }
}

/// Sorts axes from the one along which `guide` moves least. Those where it stands still come last.
pub(super) fn pace(guide: &Operand<'_>, axis: &Axis) -> u64 {
    guide.stride(axis.from_last).unsigned_abs().wrapping_sub(1)
}

/// `Divisor` of walk.h. The multiplier's bit 64 is always set, and the kernel's addition stands for it.
fn divisor(value: usize) -> [u64; 3] {
    let shift = value.next_power_of_two().ilog2();
    [value as u64, (1u128 << (64 + shift)).div_ceil(value as u128) as u64, shift.into()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotients_are_exact_up_to_the_largest_index() {
        const MOST: u64 = i64::MAX as u64;
        let mut random = fastrand::Rng::with_seed(1);
        let edges = (1..63).flat_map(|bit| [(1 << bit) - 1, 1 << bit, (1 << bit) + 1]);
        for value in edges.chain((0..5000).map(|i| random.u64(1..=MOST >> (i % 63)))) {
            let ([_, multiplier, shift], last) = (divisor(value as usize), MOST / value * value);
            for n in [0, value - 1, value, last - 1, last, MOST] {
                let high = ((u128::from(n) * u128::from(multiplier)) >> 64) as u64;
                assert_eq!((high + n) >> shift, n / value, "{n} / {value}");
            }
        }
    }
}

//! Evaluating a graph: the kernels that it waits for, then its own, and how threads share each.

use std::rc::Rc;

use ndarray::Dimension;
use rock_hip::{Buffer, Slice, Stream};

use super::node::{Kind, Reducer, Shared, Source, common_stream};
use super::program::{Form, Prepare, Program};
use super::shape::{Dims, fits};
use super::value::Type;
use super::walk::{Operand, Space, THREADS, Words, pace};
use crate::layout::Layout;
use crate::{Error, ErrorKind, Result, shape_error};

/// A reduction is spread over about so many threads, on any device, so that its bits are the same.
const REDUCING_THREADS: usize = 1 << 18;
/// The fewest and the most quads that one thread should add in a row. The most bounds rounding errors.
const STEPS: [usize; 2] = [16, 4096];
/// The bytes of the largest `State` of reduce.h.
const STATE_BYTES: usize = 16;

/// Elements that a kernel may write.
#[derive(Clone, Copy, Debug)]
pub(super) struct Target<'t> {
    memory: Slice<'t, u8>,
    offset: usize,
    shape: &'t [usize],
    strides: &'t [usize],
    element: Type,
}

impl<'t> Target<'t> {
    /// # Safety
    ///
    /// The layout lies inside the memory, and has no element twice. Its elements may be written.
    pub(super) unsafe fn new(
        memory: Slice<'t, u8>,
        layout: &'t Layout<impl Dimension>,
        element: Type,
    ) -> Self {
        let (shape, strides) = (layout.shape.slice(), bytemuck::cast_slice(layout.strides()));
        Self { memory, offset: layout.offset, shape, strides, element }
    }

    fn operand(&self) -> Operand<'t> {
        Operand::new(
            address(self.memory),
            self.element.size(),
            self.offset,
            [self.shape, self.strides],
        )
    }

    /// Its strides under `shape`, if that differs only by axes of length 1.
    fn strides_as(&self, shape: &[usize]) -> Option<Dims<'static>> {
        let mut own = self.shape.iter().zip(self.strides).filter(|axis| *axis.0 != 1);
        let is_same = own.clone().map(|axis| axis.0).eq(shape.iter().filter(|&&len| len != 1));
        let next =
            |axis: usize| if shape[axis] == 1 { 0 } else { own.next().map_or(0, |it| *it.1) };
        is_same.then(|| Dims::from_fn(shape.len(), next))
    }
}

/// One evaluation, with the temporary arrays that it has made.
#[derive(Debug)]
pub(super) struct Evaluation<'a> {
    stream: &'a Stream,
    computed: Vec<(Shared<'a>, Buffer<u8>)>,
}

impl<'a> Evaluation<'a> {
    pub(super) fn new(stream: &'a Stream) -> Self {
        Self { stream, computed: Vec::new() }
    }

    /// Queues the values of `node`, broadcast, into `target`, which is of this stream.
    pub(super) fn store(&mut self, node: &Shared<'a>, target: Target<'_>) -> Result<()> {
        let (from, to) = (&*node.shape, target.shape);
        if !fits(from, to) {
            return Err(shape_error(format!("cannot broadcast the shape {from:?} to {to:?}")));
        }
        common_stream(Some(self.stream), node.stream)?;
        if to.contains(&0) {
            return Ok(());
        }
        match &node.kind {
            Kind::Reduce(reducer, input, count) => self.reduce(*reducer, input, *count, target),
            // What would only be copied goes straight to the target.
            Kind::Load(Source::Computed(inner), places)
                if from.iter().eq(to)
                    && is_row_major(from, &places.strides)
                    && let Some(strides) = target.strides_as(&inner.shape) =>
            {
                self.store(inner, Target { shape: &inner.shape, strides: &strides, ..target })
            }
            _ => self.map(node, target),
        }
    }

    fn map(&mut self, node: &Shared<'a>, target: Target<'_>) -> Result<()> {
        let mut program = Program::new();
        program.operands.push(target.operand());
        program.add(node, self)?;
        let (shape, operands) = (target.shape, &program.operands[..]);
        let mut space = Space::new();
        space.choose(shape, |_| true, operands, Some(&operands[0]));
        let (mut rows, mut widths, mut tile_bits) = (1, [4, 1], [0, 0]);
        if let Some(other) = transposed_axis(&space, operands) {
            space.0[1..=other].rotate_right(1);
            let bits = |axis| space.len(axis).div_ceil(4).next_power_of_two().ilog2();
            tile_bits[1] = bits(1).min(THREADS.ilog2() - bits(0).min(3));
            tile_bits[0] = bits(0).min(THREADS.ilog2() - tile_bits[1]);
            (rows, widths) = (4, tile_bits.map(|bits| 4 << bits));
        }
        let mut words = Words::new();
        program.write(&mut words);
        space.write(widths, space.capacity(), operands, &mut words)?;
        words.extend(tile_bits.map(u64::from));
        let kernel = program.kernel(
            self.stream.device(),
            Form::Map(rows),
            target.element,
            space.capacity(),
        )?;
        let threads = space.count(widths) << (tile_bits[0] + tile_bits[1]);
        // SAFETY: every operand's layout lies inside its memory and broadcasts to the target's
        // shape, fetched indices are clamped, and each element of the target has one thread.
        unsafe { kernel.launch(target.memory, [threads, 1], &words) }
    }

    fn reduce(
        &mut self,
        reducer: Reducer,
        input: &Shared<'a>,
        count: f64,
        target: Target<'_>,
    ) -> Result<()> {
        let mut program = Program::new();
        program.operands.push(target.operand());
        program.add(input, self)?;
        let (shape, operands) = (&*input.shape, &program.operands[..]);
        let inputs = operands[1..].iter().filter(|it| it.is_streamed);
        let guide = inputs.rev().max_by_key(|it| it.extent());
        let is_kept = |axis| shape[axis] == target.shape[axis];
        let is_ordered = matches!(reducer, Reducer::ArgMin | Reducer::ArgMax);
        let mut kept = Space::new();
        let mut reduced = Space::new();
        kept.choose(shape, is_kept, operands, guide);
        reduced.choose(shape, |it| !is_kept(it), operands, guide.filter(|_| !is_ordered));

        // Quads lie along the axis that is nearest to contiguous.
        let first_pace = |space: &Space| Some(pace(guide?, space.0.first()?));
        let is_across = match (first_pace(&kept), first_pace(&reduced)) {
            (Some(kept), Some(reduced)) => kept < reduced,
            (kept, _) => kept.is_some(),
        };
        let widths = if is_across { [[4, 1], [1, 1]] } else { [[1, 1], [4, 1]] };
        let (results, terms) = (kept.count(widths[0]), reduced.count(widths[1]));
        let (team, parts) = share(results, terms, is_across);

        let most_axes = kept.capacity().max(reduced.capacity());
        let mut words = Words::new();
        program.write(&mut words);
        kept.write(widths[0], most_axes, operands, &mut words)?;
        reduced.write(widths[1], most_axes, operands, &mut words)?;
        let states = match parts {
            1 => None,
            _ => Some(scratch(self.stream, results * widths[0][0] * parts, STATE_BYTES)?),
        };
        let (tail, is_split) = (words.len(), usize::from(parts > 1));
        let sharing = [is_split, team.ilog2() as usize, parts, terms.div_ceil(parts)];
        words.extend(sharing.map(|word| word as u64));
        words.push(states.as_ref().map_or(0, |states| address(states.as_slice())));
        words.push(count.to_bits());
        let kernel = program.kernel(
            self.stream.device(),
            Form::Reduce(reducer),
            target.element,
            most_axes,
        )?;
        // SAFETY: as for `map`. Each part of each result has a state, and one team that writes it.
        unsafe { kernel.launch(target.memory, [results.saturating_mul(team), parts], &words) }?;
        if parts > 1 {
            let team = parts.next_power_of_two().min(if is_across { 32 } else { THREADS });
            words[tail..][..2].copy_from_slice(&[2, team.ilog2().into()]);
            // SAFETY: this reads the states that have just been queued.
            unsafe { kernel.launch(target.memory, [results * team, 1], &words) }?;
        }
        Ok(())
    }

    /// The values of `node`, in row-major order and in its computed type.
    pub(super) fn compute(&mut self, node: &Shared<'a>) -> Result<Buffer<u8>> {
        let (strides, element) = (node.shape.dense_strides(), node.element.computed());
        let memory = scratch(self.stream, node.shape.size(), element.size())?;
        self.store(
            node,
            Target {
                memory: memory.as_slice(),
                offset: 0,
                shape: &node.shape,
                strides: &strides,
                element,
            },
        )?;
        Ok(memory)
    }
}

impl<'a> Prepare<'a> for Evaluation<'a> {
    fn address(&mut self, source: &Source<'a>) -> Result<u64> {
        let node = match source {
            Source::Borrowed(memory) => return Ok(address(*memory)),
            Source::Owned(memory) => return Ok(address(memory.as_slice().as_bytes())),
            Source::Computed(node) => node,
        };
        if let Some(known) = self.computed.iter().find(|known| Rc::ptr_eq(&known.0, node)) {
            return Ok(address(known.1.as_slice()));
        }
        let memory = self.compute(node)?;
        Ok(address(self.computed.push_mut((node.clone(), memory)).1.as_slice()))
    }

    fn check(&mut self, indices: &Shared<'a>, len: usize) -> Result<()> {
        if self.stream.is_recording() {
            let message = "cannot check indices during a capture, since that waits for them; \
                           pass `Clamped(indices)`";
            return Err(Error::new(ErrorKind::Capturing, message));
        }
        if indices.shape.size() == 0 {
            return Ok(());
        }
        // A negative index becomes a huge one.
        let ones = Dims::from_fn(indices.shape.len(), |_| 1);
        let greatest =
            indices.clone().cast(Type::U64)?.reduce(Reducer::Max, Type::U64, ones, 1.0)?;
        let greatest: u64 = bytemuck::pod_read_unaligned(&self.compute(&greatest)?.download()?);
        match indices.element.is_signed_integer() {
            _ if greatest < len as u64 => Ok(()),
            true => Err(out_of_bounds(greatest.cast_signed(), len)),
            false => Err(out_of_bounds(greatest, len)),
        }
    }
}

pub(super) fn out_of_bounds(index: impl std::fmt::Display, len: usize) -> Error {
    let message = format!("the index {index} does not lie within an axis of length {len}");
    Error::new(ErrorKind::OutOfBounds, message)
}

pub(super) fn address(memory: Slice<'_, u8>) -> u64 {
    memory.as_ptr().expose_provenance() as u64
}

/// Memory for `len` values of `size` bytes, which a kernel writes before any reads them.
pub(super) fn scratch(stream: &Stream, len: usize, size: usize) -> Result<Buffer<u8>> {
    // SAFETY: as said, and it never leaves this crate.
    unsafe { Buffer::uninit(stream, len.saturating_mul(size)) }
}

fn is_row_major(shape: &[usize], strides: &[usize]) -> bool {
    let mut axes = shape.iter().zip(strides).rev().filter(|axis| *axis.0 != 1);
    axes.try_fold(1, |step, (len, &stride)| (stride == step).then(|| step * len)).is_some()
}

/// A later axis along which an input is contiguous, if it is not along the first.
fn transposed_axis(space: &Space, operands: &[Operand<'_>]) -> Option<usize> {
    let first = space.0.first()?.from_last;
    let mut apart = operands.iter().filter(|it| it.stride(first).unsigned_abs() > it.unit as u64);
    apart.find_map(|it| (1..space.0.len()).find(|&axis| it.is_contiguous(space.0[axis].from_last)))
}

/// The threads of a team, and the parts of each result, for `results` of `terms` each.
fn share(results: usize, terms: usize, is_across: bool) -> (usize, usize) {
    let [fewest, most] = STEPS;
    let wanted = (REDUCING_THREADS / results).min(terms / fewest).max(terms.div_ceil(most));
    let team = match is_across {
        // Neighbouring threads have neighbouring results, as far as there are any.
        true => wanted.next_power_of_two().min(THREADS / results.next_power_of_two().min(32)),
        false => wanted.max(terms.min(32)).next_power_of_two().min(THREADS),
    };
    (team, (wanted / team).clamp(1, 1 << 15))
}

//! Sharing out among threads the sets of elements that an operation takes together. The structures
//! are those of sets.h, field for field, which says what they mean.

use bytemuck::{Pod, Zeroable};

use super::kernel::THREADS;
use super::{Layout, Shape};
use crate::divisor::Divisor;

/// The bits of a thread's number.
const BITS: u32 = THREADS.ilog2();
/// So many of the lowest follow memory's order, which makes a wave's accesses neighbours.
const ORDERED_BITS: u32 = 5;
/// A team grows until each thread has at most so many quads, and a part has no fewer.
const FEW_STEPS: u32 = 4;
/// A second launch does not pay for a set that a thread walks in so many steps.
const UNSPLIT_STEPS: u32 = 16;
/// No thread adds more terms in a row, which bounds the error of rounding.
const MOST_STEPS: u32 = 1024;
/// The workgroups that keep a compute unit busy.
const GROUPS_PER_UNIT: u32 = 8;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct OverSets {
    pub(super) walk: Walk,
    pub(super) kind: u32,
    pub(super) epsilon: f32,
    pub(super) momentum: f32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Walk {
    phase: u32,
    sets: Axes,
    members: Axes,
    across: u32,
    low_bits: u32,
    line_bits: u32,
    pub(super) parts: u32,
    part_length: u32,
    pub(super) total: u32,
    size: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Phase {
    Whole,
    WriteParts,
    ReadParts,
    Given,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Axes {
    count: u32,
    inner: Divisor,
    length: u32,
    step: u32,
    inner_stride: u32,
    outer_stride: u32,
}

impl Axes {
    fn new([outer, length]: [u32; 2], [outer_stride, inner_stride]: [u32; 2], step: u32) -> Self {
        let inner = Divisor::new(length.div_ceil(step));
        Self { count: outer * inner.value, inner, length, step, inner_stride, outer_stride }
    }
}

impl Walk {
    /// In one part. The elements of a set differ along the axes that are `together`.
    pub(super) fn new(shape: Shape, together: [bool; 4]) -> Self {
        let ([a, b, c, d], across) = runs(shape, together);
        let quads = Axes::new([b, d], [c * d, 1], 4);
        let lines = Axes::new([a, c], [b * c * d, d], 1);
        let (sets, members) = if across { (quads, lines) } else { (lines, quads) };
        let (total, size) = if across { (b * d, a * c) } else { (a * c, b * d) };

        let along_line = bits(quads.inner.value).min(ORDERED_BITS);
        let between_lines = bits(c).min(ORDERED_BITS - along_line);
        let (in_sets, in_team) =
            if across { (along_line, between_lines) } else { (between_lines, along_line) };
        // A team also takes the threads that no set is left for.
        let wanted = bits(members.count.div_ceil(FEW_STEPS));
        let team_bits =
            wanted.max(BITS.saturating_sub(bits(sets.count))).clamp(in_team, BITS - in_sets);
        let line_bits = if across { team_bits } else { BITS - team_bits };
        Self {
            phase: Phase::Whole as u32,
            sets,
            members,
            across: across.into(),
            low_bits: bits(quads.inner.value).min(BITS - line_bits),
            line_bits,
            parts: 1,
            part_length: members.count,
            total,
            size,
        }
    }

    /// With long sets cut into enough parts to fill a device of so many compute `units`.
    pub(super) fn split(self, units: u32) -> Self {
        let steps = self.steps();
        if steps <= UNSPLIT_STEPS {
            return self;
        }
        // With more parts than this, merging their summaries takes longer than making one.
        let balanced = self.members.count.isqrt().min(steps / FEW_STEPS);
        let parts = (GROUPS_PER_UNIT * units / self.groups()).min(balanced);
        self.in_parts(parts.max(steps.div_ceil(MOST_STEPS)))
    }

    /// For an operation that needs no summaries, so that parts cost nothing.
    pub(super) fn given(self) -> Self {
        self.with(Phase::Given).in_parts(self.steps().div_ceil(FEW_STEPS).min(u16::MAX.into()))
    }

    pub(super) fn with(self, phase: Phase) -> Self {
        Self { phase: phase as u32, ..self }
    }

    pub(super) fn needs_workspace(&self) -> bool {
        self.parts > 1 && self.phase != Phase::Given as u32
    }

    /// The workgroups for each part.
    pub(super) fn groups(&self) -> u32 {
        self.sets.count.div_ceil(THREADS / self.team_size())
    }

    /// In `parts` or a few less, so that none is empty.
    fn in_parts(self, parts: u32) -> Self {
        let part_length = self.steps().div_ceil(parts) * self.team_size();
        Self { parts: self.members.count.div_ceil(part_length), part_length, ..self }
    }

    fn team_size(&self) -> u32 {
        if self.across == 0 { THREADS >> self.line_bits } else { 1 << self.line_bits }
    }

    /// The most quads of a whole set that fall to one thread.
    fn steps(&self) -> u32 {
        self.members.count.div_ceil(self.team_size())
    }
}

/// The bits that tell `count` things apart.
fn bits(count: u32) -> u32 {
    count.next_power_of_two().ilog2()
}

/// The lengths of the axes in memory's order, with neighbours joined unless only one of them is
/// `together`, so that the two kinds alternate; and whether the last is of the kind that is not.
fn runs(shape: Shape, together: [bool; 4]) -> ([u32; 4], bool) {
    let fastest_first = match shape.layout() {
        Layout::Nchw => [3, 2, 1, 0],
        Layout::Nhwc => [1, 3, 2, 0],
    };
    let axes = fastest_first.map(|axis| (shape.dims()[axis] as u32, together[axis]));
    let mut axes = axes.into_iter().filter(|&(length, _)| length > 1).peekable();
    let across = axes.peek().is_some_and(|&(_, together)| !together);
    let (mut lengths, mut run, mut kind) = ([1; 4], 3, !across);
    for (length, together) in axes {
        if together != kind {
            (run, kind) = (run - 1, together);
        }
        lengths[run] *= length;
    }
    (lengths, across)
}

#[cfg(test)]
mod tests {
    use super::*;

    const MOST: usize = i32::MAX as usize;

    /// The offset of the last element that `axes` count.
    fn last(axes: Axes) -> u64 {
        let outer = u64::from(axes.count / axes.inner.value - 1) * u64::from(axes.outer_stride);
        outer + u64::from(axes.length - 1) * u64::from(axes.inner_stride)
    }

    fn check(walk: Walk, elements: u64, case: &str) {
        let [groups, parts, length, team, members] =
            [walk.groups(), walk.parts, walk.part_length, walk.team_size(), walk.members.count]
                .map(u64::from);
        // AMD counts a grid's side in threads, and NVIDIA's second side has 16 bits.
        assert!(groups * u64::from(THREADS) < 1 << 32 && parts < 1 << 16, "{case}");
        assert!(groups * u64::from(THREADS) / team >= walk.sets.count.into(), "{case}");
        assert!(((parts - 1) * length + 1..=parts * length).contains(&members), "{case}");
        assert_eq!(last(walk.sets) + last(walk.members) + 1, elements, "{case}");
        assert_eq!(u64::from(walk.total) * u64::from(walk.size), elements, "{case}");
        assert!(walk.low_bits + walk.line_bits <= BITS, "{case}");
        if walk.phase != Phase::Given as u32 {
            assert!(length.div_ceil(team) <= MOST_STEPS.into(), "{case}");
            assert!(parts == 1 || parts * u64::from(walk.total) <= elements / 32, "{case}");
        }
    }

    #[test]
    fn the_largest_tensors_are_covered_by_grids_that_every_device_takes() {
        let lengths = [1, 2, 3, 5, 17, 33, 129, 1290];
        let shapes = (0..lengths.len().pow(3)).flat_map(|index| {
            let [a, b, c] = [1, 8, 64].map(|unit| lengths[index / unit % 8]);
            (0..4).map(move |place| {
                let mut dims = [a, b, c, MOST / (a * b * c)];
                dims.rotate_left(place);
                dims
            })
        });
        for dims in shapes {
            for (axes, layout) in (0..16).flat_map(|it| [(it, Layout::Nchw), (it, Layout::Nhwc)]) {
                let (shape, together) =
                    (Shape::new(dims, layout), [1, 2, 4, 8].map(|b| axes & b > 0));
                let (walk, case) = (Walk::new(shape, together), format!("{shape} {together:?}"));
                let size: usize = (0..4).filter(|&a| together[a]).map(|a| dims[a]).product();
                assert_eq!(walk.size as usize, size, "{case}");
                for walk in [walk.split(1), walk.split(304), walk.given()] {
                    check(walk, shape.elements() as u64, &case);
                }
            }
        }
    }

    #[test]
    fn a_few_long_sets_fill_the_device_and_short_ones_take_one_launch() {
        for layout in [Layout::Nchw, Layout::Nhwc] {
            let shape = |dims| Shape::new(dims, layout);
            let batch = Walk::new(shape([32, 64, 112, 112]), [true, false, true, true]).split(60);
            assert!(batch.groups() * batch.parts >= 4 * 60, "{batch:?}");
            let average = Walk::new(shape([32, 512, 7, 7]), [false, false, true, true]).split(60);
            assert!(!average.needs_workspace(), "{average:?}");
        }
    }
}

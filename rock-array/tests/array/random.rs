//! Seeded views.

use fastrand::Rng;
use ndarray::{ArrayD, IxDyn, SliceInfo, SliceInfoElem};
use rock_array::{Array, ArrayView, ArrayViewMut, Pod};
use rock_hip::Stream;

type Selection = SliceInfo<Vec<SliceInfoElem>, IxDyn, IxDyn>;

pub(crate) fn shuffled(rank: usize, rng: &mut Rng) -> Vec<usize> {
    let mut axes = Vec::from_iter(0..rank);
    rng.shuffle(&mut axes);
    axes
}

pub(crate) fn selection(shape: &[usize], rng: &mut Rng) -> Selection {
    let mut elements = Vec::new();
    for len in shape.iter().map(|&len| len as isize) {
        elements.extend((rng.u8(..8) == 0).then_some(SliceInfoElem::NewAxis));
        let (start, step) = (rng.isize(-len..=len), [1, 1, -1, 2, -3][rng.usize(..5)]);
        elements.push(match rng.u8(..6) {
            0 if len > 0 => SliceInfoElem::Index(rng.isize(-len..len)),
            1 => SliceInfoElem::Slice { start, end: Some(rng.isize(-len..=len)), step },
            2 => SliceInfoElem::Slice { start, end: None, step },
            _ => SliceInfoElem::Slice { start: 0, end: None, step },
        });
    }
    elements.try_into().unwrap()
}

/// A view of a given shape, with any order, steps and alignment, and the same on the host.
pub(crate) struct Strided<T: Pod> {
    pub(crate) host: ArrayD<T>,
    pub(crate) whole: Array<T>,
    pub(crate) part: Selection,
}

impl<T: Pod> Strided<T> {
    pub(crate) fn new(
        stream: &Stream,
        shape: &[usize],
        rng: &mut Rng,
        value: fn(&mut Rng) -> T,
    ) -> Self {
        let is_plain = rng.bool();
        let (mut lengths, mut part) = (Vec::new(), Vec::new());
        for &len in shape {
            let (start, step) =
                if is_plain { (0, 1) } else { (rng.isize(0..2), [1, 1, -1, 2][rng.usize(..4)]) };
            lengths.push(start as usize + len * isize::unsigned_abs(step));
            part.push(SliceInfoElem::Slice { start, end: None, step });
        }
        let all = ArrayD::from_shape_simple_fn(lengths, || value(rng));
        let order =
            if rng.bool() { shuffled(shape.len(), rng) } else { (0..shape.len()).collect() };
        let part: Selection = part.try_into().unwrap();
        let whole = Array::upload_in(stream, &all, &order).unwrap();
        Self { host: all.slice(&part).to_owned(), whole, part }
    }

    pub(crate) fn view(&self) -> ArrayView<'_, T> {
        self.whole.slice(&self.part).unwrap()
    }

    pub(crate) fn view_mut(&mut self) -> ArrayViewMut<'_, T> {
        self.whole.view_mut().slice(&self.part).unwrap()
    }
}

/// Up to five axes, which are sometimes long and sometimes empty.
pub(crate) fn shape(rng: &mut Rng) -> Vec<usize> {
    loop {
        let length = |rng: &mut Rng| [1, 2, 3, 4, 5, 8, 13, 37, 64, 150, 4100, 0][rng.usize(..12)];
        let shape: Vec<_> = (0..rng.usize(..6)).map(|_| length(rng)).collect();
        if shape.iter().map(|&len| len.max(1)).product::<usize>() <= 20_000 {
            return shape;
        }
    }
}

/// A shape that broadcasts to `shape`.
pub(crate) fn within(shape: &[usize], rng: &mut Rng) -> Vec<usize> {
    let skipped = if rng.u8(..4) == 0 { rng.usize(..=shape.len()) } else { 0 };
    shape[skipped..].iter().map(|&len| if rng.u8(..4) == 0 { 1 } else { len }).collect()
}

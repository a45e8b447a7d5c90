//! Copying between arrays of any strides on the device.

use ndarray::Dimension;
use rock_hip::{Grid, Module, Pod, Source, library};

use crate::{ArrayView, ArrayViewMut, Error, ErrorKind, Result};

/// How many axes may be left when those that continue each other have been joined.
const MOST_AXES: usize = 8;
const THREADS: u32 = 256;
const MOST_BLOCKS: usize = 1 << 16;

/// An axis's length, and its strides in the destination and the source.
type Pair = (usize, isize, isize);

impl<T: Pod, D: Dimension> ArrayViewMut<'_, T, D> {
    /// Queues a copy of `source`, broadcast. Unless the runtime can copy it as rows, this compiles
    /// a small kernel at its first use.
    pub(crate) fn copy_from<E: Dimension>(&mut self, source: ArrayView<'_, T, E>) -> Result<()> {
        let from = source.broadcast(self.layout.shape.clone())?;
        if from.stream() != self.stream() {
            let message = "the copy's source belongs to another stream; move it with `move_to`";
            return Err(Error::new(ErrorKind::WrongStream, message));
        }
        if self.is_empty() || size_of::<T>() == 0 {
            return Ok(());
        }
        let axes = paired(&self.view(), &from);
        let (extent, pitches) = match axes[..] {
            _ if from.is_conjugated() => return self.copy_by_kernel(&from, &axes),
            [] => ([1, 1], [1, 1]),
            [(len, 1, 1)] => ([len, 1], [len; 2]),
            [(len, 1, 1), (rows, to, from)] if to.min(from) >= len as isize => {
                ([len, rows], [to as usize, from as usize])
            }
            _ => return self.copy_by_kernel(&from, &axes),
        };
        // SAFETY: only the rows are written, and they are this view's elements.
        let mut to = unsafe { self.memory().slice(self.layout.span())?.assume_mut() };
        to.copy_2d_from(pitches[0], from.storage.slice(from.layout.span())?, pitches[1], extent)
    }

    fn copy_by_kernel(&mut self, from: &ArrayView<'_, T, D>, axes: &[Pair]) -> Result<()> {
        if axes.len() > MOST_AXES {
            let message = format!(
                "cannot copy the shape {:?}: its strides leave more than {MOST_AXES} separate axes",
                self.shape()
            );
            return Err(Error::new(ErrorKind::TooLarge, message));
        }
        let word = align_of::<T>().min(8);
        let name = ["unsigned char", "unsigned short", "unsigned", "size_t"][word.ilog2() as usize];
        let device = self.stream().device();
        let kernel = library::function(device, ["rock-array", name], "copy", || {
            let source = Source::new("copy.hip", include_str!("copy.hip"));
            let source =
                source.option(format!("-DWORD={name}")).option(format!("-DMOST_AXES={MOST_AXES}"));
            // SAFETY: the image is the compiler's, and has no initialisers.
            unsafe { Module::load(device, source.compile(device.arch())?.bytes()) }
        })?;

        let [to, source] = [self.as_ptr(), from.as_ptr()].map(|first| first.expose_provenance());
        let sign = usize::from(from.is_conjugated()) << (8 * word - 1);
        let mut words = [0; 6 + 3 * MOST_AXES];
        words[..6].copy_from_slice(&[
            to,
            source,
            self.len(),
            size_of::<T>() / word,
            sign,
            axes.len(),
        ]);
        for (slot, &(len, to, from)) in words[6..].chunks_mut(3).zip(axes) {
            slot.copy_from_slice(&[len, to.cast_unsigned(), from.cast_unsigned()]);
        }
        let grid = Grid::covering(self.len().min(MOST_BLOCKS * THREADS as usize), THREADS);
        // SAFETY: both views are of this stream and shape, and each element has one writer.
        unsafe { kernel.launch(self.stream(), grid, [&words]) }
    }
}

/// The fewest axes that describe both, from the destination's fastest to its slowest.
fn paired<T: Pod, D: Dimension>(to: &ArrayView<'_, T, D>, from: &ArrayView<'_, T, D>) -> Vec<Pair> {
    let mut runs = Vec::<Pair>::new();
    for axis in to.layout.memory_order().into_iter().rev().filter(|&axis| to.shape()[axis] > 1) {
        let (len, strides) = (to.shape()[axis], [to.strides()[axis], from.strides()[axis]]);
        match runs.last_mut() {
            Some(run) if [run.1, run.2].map(|it| it.wrapping_mul(run.0 as isize)) == strides => {
                run.0 *= len
            }
            _ => runs.push((len, strides[0], strides[1])),
        }
    }
    runs
}

//! Checks a [`Transform`], and works out every element that a plan may touch. rocFFT checks almost
//! nothing itself, so the crate's safety rests on this file.

use std::fmt;

use crate::{Error, ErrorKind, Norm, Result, Transform};

/// Some of rocFFT's kernels take lengths and strides as 32-bit integers.
const MAX_ELEMENTS: usize = i32::MAX as usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Fft,
    Ifft,
    Rfft,
    Irfft,
}

impl Kind {
    pub(crate) fn is_real(self) -> bool {
        matches!(self, Self::Rfft | Self::Irfft)
    }

    pub(crate) fn is_forward(self) -> bool {
        matches!(self, Self::Fft | Self::Rfft)
    }
}

/// A transform that is sound to plan.
#[derive(Clone, Debug)]
pub(crate) struct Geometry {
    pub(crate) kind: Kind,
    pub(crate) is_in_place: bool,
    pub(crate) scale: f64,
    pub(crate) signal: Side,
    spectrum: Side,
}

/// The signal or the spectrum. Its first axis is the batch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Side {
    pub(crate) shape: Vec<usize>,
    pub(crate) strides: Vec<usize>,
    /// The elements that a buffer must hold. rocFFT may keep its own data anywhere among them.
    pub(crate) len: usize,
}

fn refuse<T>(kind: ErrorKind, message: impl fmt::Display) -> Result<T> {
    Err(Error::new(kind, message))
}

impl Geometry {
    pub(crate) fn new(transform: &Transform, kind: Kind, is_in_place: bool) -> Result<Self> {
        let Transform { shape, batch, norm, signal, spectrum } = transform;
        let (rank, last) = match shape[..] {
            [last] | [_, last] | [_, _, last] => (shape.len(), last),
            _ => {
                let message = format!("a transform has one to three axes, and not {shape:?}");
                return refuse(ErrorKind::Shape, message);
            }
        };
        if shape.contains(&0) || *batch == 0 {
            let message = format!("a length is zero: the shape is {shape:?} and the batch {batch}");
            return refuse(ErrorKind::Shape, message);
        }
        let whole = [&[*batch], &shape[..]].concat();
        let mut half = whole.clone();
        if kind.is_real() {
            half[rank] = last / 2 + 1;
        }
        let signal = signal.as_deref().map(|it| Side::new("signal", &whole, it)).transpose()?;
        let spectrum =
            spectrum.as_deref().map(|it| Side::new("spectrum", &half, it)).transpose()?;
        let (signal, spectrum) = if is_in_place {
            share(kind, (&whole, signal), (&half, spectrum))?
        } else {
            let or_dense = |side: Option<Side>, shape| side.map_or_else(|| Side::dense(shape), Ok);
            (or_dense(signal, &whole)?, or_dense(spectrum, &half)?)
        };

        let points = shape.iter().product::<usize>() as f64;
        let scale = match (norm, kind.is_forward()) {
            (Norm::Ortho, _) => points.sqrt().recip(),
            (Norm::Backward, false) | (Norm::Forward, true) => points.recip(),
            (Norm::Backward, true) | (Norm::Forward, false) => 1.0,
        };
        Ok(Self { kind, is_in_place, scale, signal, spectrum })
    }

    /// Fails if a stock rocFFT would take the signal for complex numbers, and halve an odd stride.
    pub(crate) fn check_paired_rows(&self) -> Result<()> {
        let Self { kind, signal, spectrum, .. } = self;
        let rank = signal.shape.len() - 1;
        let is_paired = kind.is_real()
            && signal.shape[rank].is_multiple_of(2)
            && (signal.strides[rank], spectrum.strides[rank]) == (1, 1);
        if is_paired && signal.strides[..rank].iter().any(|stride| !stride.is_multiple_of(2)) {
            let message = format!(
                "with a stock rocFFT, the rows of a real signal of even length must lie an even \
                 number of elements apart, and it has {signal}"
            );
            return refuse(ErrorKind::Unsupported, message);
        }
        Ok(())
    }

    pub(crate) fn input(&self) -> &Side {
        if self.kind.is_forward() { &self.signal } else { &self.spectrum }
    }

    pub(crate) fn output(&self) -> &Side {
        if self.kind.is_forward() { &self.spectrum } else { &self.signal }
    }

    /// The axes as rocFFT lists them: the fastest first, and the batch last. One of length 1 is
    /// left out, unless it is the only one or is the one that a real transform halves.
    pub(crate) fn axes(&self) -> Vec<usize> {
        let shape = &self.signal.shape;
        let last = shape.len() - 1;
        let keeps_last = self.kind.is_real() || shape[1..].iter().all(|&len| len == 1);
        let is_kept = |&axis: &usize| axis == 0 || shape[axis] > 1 || (axis == last && keeps_last);
        (0..=last).rev().filter(is_kept).collect()
    }

    /// The real numbers that the one buffer of a plan in place must hold.
    pub(crate) fn reals_in_place(&self) -> usize {
        self.signal.len.max(2 * self.spectrum.len)
    }

    /// Fails if the buffer called `name` has fewer than the `needed` elements.
    pub(crate) fn check_len(&self, name: &str, len: usize, needed: usize) -> Result<()> {
        if len >= needed {
            return Ok(());
        }
        let last = self.signal.shape.len() - 1;
        let (n, half) = (self.signal.shape[last], self.spectrum.shape[last]);
        let rows = match (self.kind.is_real(), self.is_in_place) {
            (false, _) => String::new(),
            (true, false) => format!("; {n} real values have a spectrum of {half} complex ones"),
            (true, true) => format!("; in place, a row of {n} real values takes {}", 2 * half),
        };
        let message = format!("the {name} has {len} elements, and {self} needs {needed}{rows}");
        refuse(ErrorKind::Shape, message)
    }

    /// The shape of the result for a host array whose leading axes make up the batch.
    pub(crate) fn result_shape(&self, array: &[usize]) -> Result<Vec<usize>> {
        let (input, output) = (self.input(), self.output());
        if [input, output].iter().any(|side| Side::dense(&side.shape).ok().as_ref() != Some(side)) {
            let message = "a plan with a layout of its own takes buffers, and no host array";
            return refuse(ErrorKind::Unsupported, message);
        }
        let (batch, item) = (input.shape[0], &input.shape[1..]);
        match array.strip_suffix(item) {
            Some(leading) if leading.iter().product::<usize>() == batch => {
                Ok([leading, &output.shape[1..]].concat())
            }
            _ => refuse(
                ErrorKind::Shape,
                format!("the array has shape {array:?}, and {self} takes {batch} of {item:?}"),
            ),
        }
    }
}

/// The two sides of a transform in place. Whichever layout is left out follows from the other.
fn share(
    kind: Kind,
    (whole, signal): (&[usize], Option<Side>),
    (half, spectrum): (&[usize], Option<Side>),
) -> Result<(Side, Side)> {
    // A complex element takes the room of this many of the signal's.
    let (width, last) = (if kind.is_real() { 2 } else { 1 }, whole.len() - 1);
    let spectrum = match (spectrum, &signal) {
        (Some(spectrum), _) => spectrum,
        (None, None) => Side::dense(half)?,
        (None, Some(signal)) => {
            let mut strides: Vec<_> = signal.strides.iter().map(|it| it / width).collect();
            strides[last] = signal.strides[last];
            Side::new("spectrum in place", half, &strides)?
        }
    };
    let mut strides: Vec<_> = spectrum.strides.iter().map(|it| it.saturating_mul(width)).collect();
    strides[last] = spectrum.strides[last];
    let implied = Side::new("signal in place", whole, &strides)?;
    if kind.is_real() && strides[last] != 1 {
        let message = "a real transform in place needs a stride of 1 on its last axis";
        return refuse(ErrorKind::Unsupported, message);
    }
    let differs = |given: &Side| {
        (0..=last).any(|axis| whole[axis] > 1 && given.strides[axis] != implied.strides[axis])
    };
    match signal.filter(differs) {
        // With these strides, the two sides agree on the axes of length 1 too.
        None => Ok((Side { strides, ..implied }, spectrum)),
        Some(signal) => refuse(
            ErrorKind::Shape,
            format!(
                "in place, each row must begin where its result does, but the signal has {signal} \
                 and the spectrum {spectrum}"
            ),
        ),
    }
}

impl Side {
    /// Row-major order for the array called `name`, if its shape suits this side.
    pub(crate) fn order_of(&self, name: &str, array: &[usize]) -> Result<Vec<usize>> {
        let (batch, item) = (self.shape[0], &self.shape[1..]);
        let fits = array.strip_suffix(item).is_some_and(|it| it.iter().product::<usize>() == batch);
        if array.len() > 1 && Self::dense(&self.shape).ok().as_ref() != Some(self) {
            let message =
                format!("the plan has a layout of its own for the {name}, so pass its buffer");
            return refuse(ErrorKind::Unsupported, message);
        }
        if array.len() > 1 && !fits {
            let message =
                format!("the {name} has shape {array:?}, and the plan needs {batch} of {item:?}");
            return refuse(ErrorKind::Shape, message);
        }
        Ok((0..array.len()).collect())
    }

    fn dense(shape: &[usize]) -> Result<Self> {
        let mut strides = vec![1usize; shape.len()];
        for axis in (1..shape.len()).rev() {
            strides[axis - 1] = strides[axis].saturating_mul(shape[axis]);
        }
        Self::new("data", shape, &strides)
    }

    fn new(name: &str, shape: &[usize], strides: &[usize]) -> Result<Self> {
        let mut side = Self { shape: shape.to_vec(), strides: strides.to_vec(), len: 1 };
        if strides.len() != shape.len() {
            let message = format!("the {name} needs a stride for each axis, and has {side}");
            return refuse(ErrorKind::Shape, message);
        }
        let last = shape.len() - 1;
        let mut moving: Vec<_> = (0..=last).filter(|&axis| shape[axis] > 1).collect();
        moving.sort_by_key(|&axis| strides[axis]);
        for axis in moving {
            if strides[axis] < side.len {
                let message = format!(
                    "the {name}'s axes overlap: it has {side}, and a step of {} is less than the \
                     {} elements that it must pass",
                    strides[axis], side.len
                );
                return refuse(ErrorKind::Shape, message);
            }
            side.len = strides[axis].saturating_mul(shape[axis]);
            if side.len > MAX_ELEMENTS {
                let message = format!(
                    "a batch of {} of shape {:?} spans more than the {MAX_ELEMENTS} elements that \
                     rocFFT can index",
                    shape[0],
                    &shape[1..]
                );
                return refuse(ErrorKind::TooLarge, message);
            }
        }
        // No step is taken along an axis of length 1, but rocFFT may choose kernels by its stride.
        // So it gets the one that it would have without gaps.
        for axis in (0..=last).rev().filter(|&axis| shape[axis] == 1) {
            let inner = (axis + 1..=last).map(|inner| side.strides[inner] * shape[inner]);
            side.strides[axis] = inner.max().unwrap_or(1);
        }
        Ok(side)
    }
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (shape, strides) = (&self.shape[1..], &self.strides[1..]);
        write!(f, "shape {shape:?}, strides {strides:?} and a distance of {}", self.strides[0])
    }
}

impl fmt::Display for Geometry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = format!("{:?}", self.kind).to_lowercase();
        write!(f, "the {name} of shape {:?}", &self.signal.shape[1..])?;
        match self.signal.shape[0] {
            1 => Ok(()),
            batch => write!(f, " in a batch of {batch}"),
        }
    }
}

#[cfg(test)]
mod tests;

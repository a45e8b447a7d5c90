//! What stands before and after each factorisation: no NaN goes in, and none comes out unreported.
//!
//! rocSOLVER's iterations may index by a NaN or spin on one, and its norms square their elements
//! without scaling. So an item that is not finite is replaced by the identity and reported, and the
//! others can be scaled by a power of two, which is exact. All findings stay on the device until
//! one copy fetches them.

use rock_hip::{Buffer, Slice, SliceMut};

use crate::error::is_fatal;
use crate::kernels::{Kernels, Part, Sought, position};
use crate::view::{View, ViewMut};
use crate::{Failure, Result};

/// Whether each item is scaled so that its largest element lies between 1 and 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scaling {
    Keep,
    Normalize,
}

/// The findings for a batch: for each kind of record, one integer for each item.
#[derive(Debug)]
pub(crate) struct Screen<'s> {
    kernels: Kernels<'s>,
    records: Buffer<i32>,
    count: usize,
    rows: usize,
}

#[derive(Clone, Copy)]
enum Record {
    InputFlaw,
    Info,
    OutputFlaw,
    ZeroPivot,
    Peak,
}

impl<'s> Screen<'s> {
    /// Leaves only `part` of `a`, finite and scaled.
    pub(crate) fn input(
        kernels: Kernels<'s>,
        a: ViewMut,
        part: Part,
        scaling: Scaling,
    ) -> Result<Self> {
        let [count, rows, _] = a.view().shape();
        let records = Buffer::zeroed(kernels.0, count.saturating_mul(Record::Peak as usize + 1))?;
        let mut screen = Self { kernels, records, count, rows };
        kernels.find(a.view(), part, Sought::NotFinite, screen.write(Record::InputFlaw)?)?;
        if scaling == Scaling::Normalize {
            kernels.find_peak(a.view(), part, screen.write(Record::Peak)?)?;
        }
        kernels.prepare(a, part, screen.read(Record::InputFlaw)?, screen.read(Record::Peak)?)?;
        Ok(screen)
    }

    /// Where a routine writes LAPACK's `info`. It starts as zeros, for routines that return early.
    pub(crate) fn info(&mut self) -> Result<SliceMut<'_, i32>> {
        self.write(Record::Info)
    }

    /// `errors`, with infinity for each item whose `info` is not 0. It waits for the stream.
    pub(crate) fn or_reported(&self, errors: Vec<f64>) -> Result<Vec<f64>> {
        let pairs = self.read(Record::Info)?.download()?.into_iter().zip(errors);
        Ok(pairs.map(|(info, error)| if info == 0 { error } else { f64::INFINITY }).collect())
    }

    /// Gives a result the scale of the input.
    pub(crate) fn unscale(&self, result: ViewMut) -> Result<()> {
        self.kernels.unscale(result, self.read(Record::Peak)?)
    }

    /// Notes the items in which `part` of `result` is not finite.
    pub(crate) fn output(&mut self, result: View, part: Part) -> Result<()> {
        self.kernels.find(result, part, Sought::NotFinite, self.write(Record::OutputFlaw)?)
    }

    /// Notes the items in which an element of the column `divisors` cannot be inverted, for its size.
    pub(crate) fn divisors(&mut self, divisors: View) -> Result<()> {
        self.kernels.find(
            divisors,
            Part::Whole,
            Sought::VanishingReciprocal,
            self.write(Record::OutputFlaw)?,
        )
    }

    /// Notes the items with a zero in the column `pivots`.
    pub(crate) fn pivots(&mut self, pivots: View) -> Result<()> {
        self.kernels.find(pivots, Part::Whole, Sought::Zero, self.write(Record::ZeroPivot)?)
    }

    /// Waits for the stream. `meaning` interprets a positive `info`.
    pub(crate) fn finish(self, meaning: Info) -> Result<Vec<Option<Failure>>> {
        let records = self.records.download()?;
        let of_item = |item| std::array::from_fn(|record| records[record * self.count + item]);
        Ok((0..self.count).map(|item| verdict(of_item(item), self.rows, meaning)).collect())
    }

    fn read(&self, record: Record) -> Result<Slice<'_, i32>> {
        let start = record as usize * self.count;
        self.records.slice(start..start + self.count)
    }

    fn write(&mut self, record: Record) -> Result<SliceMut<'_, i32>> {
        let start = record as usize * self.count;
        self.records.slice_mut(start..start + self.count)
    }
}

/// What a positive `info` means.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Info {
    Singular,
    NotPositiveDefinite,
    NotConverged,
}

/// The earliest cause among one item's records.
fn verdict([input, info, output, zero]: [i32; 4], rows: usize, meaning: Info) -> Option<Failure> {
    let input = position(input).map(|at| Failure::NotFinite { row: at % rows, col: at / rows });
    let reported = (info > 0).then(|| match meaning {
        Info::Singular => Failure::Singular { index: info as usize - 1 },
        Info::NotPositiveDefinite => Failure::NotPositiveDefinite { index: info as usize - 1 },
        Info::NotConverged => Failure::NotConverged { remaining: info as usize },
    });
    input
        .or(reported.filter(is_fatal))
        .or(position(output).map(|_| Failure::Overflow))
        .or(reported)
        .or(position(zero).map(|index| Failure::Singular { index }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_item_is_blamed_for_its_earliest_fault() {
        let at = |position: i32| i32::MAX - position;
        let cases = [
            ([0, 0, 0, 0], Info::NotConverged, None),
            ([at(7), 2, at(0), 0], Info::Singular, Some(Failure::NotFinite { row: 1, col: 2 })),
            (
                [0, 2, at(0), at(0)],
                Info::NotConverged,
                Some(Failure::NotConverged { remaining: 2 }),
            ),
            ([0, 2, at(0), 0], Info::Singular, Some(Failure::Overflow)),
            ([0, 2, 0, 0], Info::Singular, Some(Failure::Singular { index: 1 })),
            ([0, 0, 0, at(2)], Info::NotConverged, Some(Failure::Singular { index: 2 })),
        ];
        for (records, meaning, expected) in cases {
            assert_eq!(verdict(records, 3, meaning), expected, "{records:?}");
        }
    }
}

//! How results are reported for one matrix and for a batch, where some items may fail.

use rock_blas::{Batch, Batched, Single};

use crate::error::failed;
use crate::{Failure, Result};

/// One matrix ([`Single`]) or many ([`Batched`]). It decides the types of results.
///
/// The failure of a single matrix is the call's [`Error`](crate::Error). The failure of a batch's item is part
/// of the call's result, beside the answers for the other items.
pub trait Items: Batch + sealed::Report {
    /// A result on the host: `X` itself, or `Vec<Result<X, Failure>>` for a batch.
    type Host<X>;
    /// A result on the device: `X` itself, or [`Partial<X>`] for a batch.
    type Device<X>;
}

pub(crate) mod sealed {
    use super::{Failure, Items, Result};

    pub trait Report {
        const IS_BATCH: bool;

        fn host<X>(results: Vec<Result<X, Failure>>) -> Result<<Self as Items>::Host<X>, Failure>
        where
            Self: Items;

        fn device<X>(
            value: X,
            action: &'static str,
            failures: &[Option<Failure>],
        ) -> <Self as Items>::Device<X>
        where
            Self: Items;
    }
}

impl Items for Single {
    type Host<X> = X;
    type Device<X> = X;
}

impl sealed::Report for Single {
    const IS_BATCH: bool = false;

    fn host<X>(mut results: Vec<Result<X, Failure>>) -> Result<<Self as Items>::Host<X>, Failure> {
        results.swap_remove(0)
    }

    fn device<X>(value: X, _: &'static str, _: &[Option<Failure>]) -> <Self as Items>::Device<X> {
        value
    }
}

impl Items for Batched {
    type Host<X> = Vec<Result<X, Failure>>;
    type Device<X> = Partial<X>;
}

impl sealed::Report for Batched {
    const IS_BATCH: bool = true;

    fn host<X>(results: Vec<Result<X, Failure>>) -> Result<<Self as Items>::Host<X>, Failure> {
        Ok(results)
    }

    fn device<X>(
        value: X,
        action: &'static str,
        failures: &[Option<Failure>],
    ) -> <Self as Items>::Device<X> {
        Partial { value, action, failures: failures.to_vec() }
    }
}

/// A batch of results in which some items may have failed. Those hold NaN; the others are right.
///
/// ```
/// use rock_blas::Matrix;
/// use rock_solver::{Failure, Solver};
///
/// let stream = rock_hip::Device::best()?.stream()?;
/// let a = ndarray::array![[[2.0, 0.0], [0.0, 4.0]], [[1.0, 2.0], [2.0, 4.0]]];
/// let a = Matrix::upload(&stream, &a)?;
/// let (inverses, failures) = Solver::new(&stream)?.inverse(a)?.into_parts();
/// assert_eq!(failures, [None, Some(Failure::Singular { index: 1 })]);
/// assert_eq!(inverses.download()?[[0, 1, 1]], 0.25);
/// # Ok::<(), rock_solver::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "some items may have failed"]
pub struct Partial<X> {
    value: X,
    action: &'static str,
    failures: Vec<Option<Failure>>,
}

impl<X> Partial<X> {
    /// The results if every item has one, and otherwise the first item's error.
    pub fn all(self) -> Result<X> {
        let mut failures = self.failures.iter().enumerate();
        match failures.find_map(|(item, failure)| Some((item, (*failure)?))) {
            Some((item, failure)) => Err(failed(self.action, failure, Some(item))),
            None => Ok(self.value),
        }
    }

    /// What went wrong with each item, if anything.
    pub fn failures(&self) -> &[Option<Failure>] {
        &self.failures
    }

    /// The results, and what went wrong with each item.
    pub fn into_parts(self) -> (X, Vec<Option<Failure>>) {
        (self.value, self.failures)
    }
}

//! How results are reported for one matrix and for a batch, where some items may fail.

use rock_blas::{Batch, Batched, Single};

use crate::{Error, Failure, Result};

/// One matrix ([`Single`]) or many ([`Batched`]). It decides the types of results.
///
/// The failure of a single matrix is the call's [`Error`]. The failure of a batch's item is part
/// of the call's result, beside the answers for the other items.
pub trait Items: Batch {
    /// A result on the host: `X` itself, or `Vec<Result<X, Failure>>` for a batch.
    type Host<X>;
    /// A result on the device: `X` itself, or [`Partial<X>`] for a batch.
    type Device<X>;

    #[doc(hidden)]
    const IS_BATCH: bool;
    #[doc(hidden)]
    fn host<X>(results: Vec<Result<X, Failure>>) -> Result<Self::Host<X>, Failure>;
    #[doc(hidden)]
    fn device<X>(value: X, action: &'static str, failures: &[Option<Failure>]) -> Self::Device<X>;
}

impl Items for Single {
    type Host<X> = X;
    type Device<X> = X;

    const IS_BATCH: bool = false;

    fn host<X>(mut results: Vec<Result<X, Failure>>) -> Result<X, Failure> {
        results.swap_remove(0)
    }

    fn device<X>(value: X, _: &'static str, _: &[Option<Failure>]) -> X {
        value
    }
}

impl Items for Batched {
    type Host<X> = Vec<Result<X, Failure>>;
    type Device<X> = Partial<X>;

    const IS_BATCH: bool = true;

    fn host<X>(results: Vec<Result<X, Failure>>) -> Result<Self::Host<X>, Failure> {
        Ok(results)
    }

    fn device<X>(value: X, action: &'static str, failures: &[Option<Failure>]) -> Partial<X> {
        Partial { value, action, failures: failures.to_vec() }
    }
}

/// A batch of results in which some items may have failed. Those hold NaN; the others are right.
///
/// ```no_run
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
            Some((item, failure)) => Err(Error::failed(self.action, failure, Some(item))),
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

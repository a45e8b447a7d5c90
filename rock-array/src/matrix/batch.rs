//! Whether a value is one matrix or vector, or many of one shape.

use std::fmt::Debug;

use ndarray::{Dimension, Ix1, Ix2, Ix3};

use self::sealed::{Count, Sealed};

pub(super) mod sealed {
    pub trait Sealed {}

    pub trait Count {
        fn of(count: usize) -> Self;
    }
}

/// [`Single`] or [`Batched`]: the last type parameter of every matrix and vector.
///
/// A routine runs once for each item of its output, in one call. Each input has as many items, or
/// has one, which then serves them all.
pub trait Batch: Copy + Debug + Send + Sync + 'static + Count {
    /// One result for each item: `R` or `Vec<R>`.
    type Each<R>;
    /// The batch of a result made from this and `O`.
    type With<O: Batch>: Batch;
    /// The dimension of a host array of such matrices.
    type MatrixDim: MatrixDim<Batch = Self>;
    /// The dimension of a host array of such vectors.
    type VectorDim: VectorDim<Batch = Self>;

    /// The number of items.
    fn count(self) -> usize;

    /// The batch of a result made from this and `other`.
    fn with<O: Batch>(self, other: O) -> Self::With<O>;

    /// Presents one result for each item.
    ///
    /// # Panics
    ///
    /// For [`Single`], if there is none.
    fn each<R>(results: Vec<R>) -> Self::Each<R>;
}

/// One matrix or vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Single;

/// This many matrices or vectors, of one shape and evenly spaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Batched(pub usize);

impl Count for Single {
    fn of(_: usize) -> Self {
        Self
    }
}

impl Batch for Single {
    type Each<R> = R;
    type With<O: Batch> = O;
    type MatrixDim = Ix2;
    type VectorDim = Ix1;

    fn count(self) -> usize {
        1
    }

    fn with<O: Batch>(self, other: O) -> O {
        other
    }

    fn each<R>(mut results: Vec<R>) -> R {
        results.swap_remove(0)
    }
}

impl Count for Batched {
    fn of(count: usize) -> Self {
        Self(count)
    }
}

impl Batch for Batched {
    type Each<R> = Vec<R>;
    type With<O: Batch> = Self;
    type MatrixDim = Ix3;
    type VectorDim = Ix2;

    fn count(self) -> usize {
        self.0
    }

    fn with<O: Batch>(self, other: O) -> Self {
        if self.0 == 1 { Self(other.count()) } else { self }
    }

    fn each<R>(results: Vec<R>) -> Vec<R> {
        results
    }
}

/// The axes of a host array of matrices: rows and columns, after the items if it is a batch.
pub trait MatrixDim: Dimension + Sealed {
    /// What such an array holds.
    type Batch: Batch;
}

/// The axes of a host array of vectors: elements, after the items if it is a batch.
pub trait VectorDim: Dimension + Sealed {
    /// What such an array holds.
    type Batch: Batch;
}

impl Sealed for Ix1 {}

impl Sealed for Ix2 {}

impl Sealed for Ix3 {}

impl MatrixDim for Ix2 {
    type Batch = Single;
}

impl MatrixDim for Ix3 {
    type Batch = Batched;
}

impl VectorDim for Ix1 {
    type Batch = Single;
}

impl VectorDim for Ix2 {
    type Batch = Batched;
}

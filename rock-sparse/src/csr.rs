//! Compressed sparse rows on the device.

use rock_hip::{Buffer, Slice, SliceMut, Stream};

use crate::host::{Host, Index};
use crate::{Field, Result};

/// A matrix in compressed sparse rows, with indices that count from 0.
#[derive(Debug)]
pub struct Csr<T: Field> {
    // Only checked indices get here, and nothing writes them afterwards.
    pub(crate) shape: (usize, usize),
    pub(crate) offsets: Buffer<i32>,
    pub(crate) columns: Buffer<i32>,
    pub(crate) values: Buffer<T>,
}

impl<T: Field> Csr<T> {
    /// Row `i` has the entries `offsets[i]..offsets[i + 1]` of `columns` and `values`.
    ///
    /// Fails, naming the entry, unless each row's columns are in range and strictly increase.
    pub fn upload(
        stream: &Stream,
        shape: (usize, usize),
        offsets: &[impl Index],
        columns: &[impl Index],
        values: &[T],
    ) -> Result<Self> {
        Self::from_host(stream, &Host::from_csr(shape, offsets, columns, values)?)
    }

    /// From `(row, column, value)` in any order. Values at the same place are added.
    pub fn from_triplets<I: Index>(
        stream: &Stream,
        shape: (usize, usize),
        triplets: impl IntoIterator<Item = (I, I, T)>,
    ) -> Result<Self> {
        Self::from_host(stream, &Host::from_triplets(shape, triplets)?)
    }

    /// [`upload`](Self::upload), for arrays that a kernel has filled. They are checked on the host.
    pub fn from_device(
        shape: (usize, usize),
        offsets: Slice<'_, i32>,
        columns: Slice<'_, i32>,
        values: Slice<'_, T>,
    ) -> Result<Self> {
        Self::upload(
            values.stream(),
            shape,
            &offsets.download()?,
            &columns.download()?,
            &values.download()?,
        )
    }

    /// Every stored `(row, column, value)`, row by row.
    pub fn triplets(&self) -> Result<Vec<(usize, usize, T)>> {
        Ok(self.to_host()?.entries().collect())
    }

    /// Where each row starts, and where the last one ends.
    pub fn offsets(&self) -> Slice<'_, i32> {
        self.offsets.as_slice()
    }

    /// Its numbers of rows and columns.
    pub fn shape(&self) -> (usize, usize) {
        self.shape
    }

    /// The number of stored entries.
    pub fn nnz(&self) -> usize {
        self.values.len()
    }

    /// The stream that it belongs to.
    pub fn stream(&self) -> &Stream {
        self.values.stream()
    }

    /// The column of each entry.
    pub fn columns(&self) -> Slice<'_, i32> {
        self.columns.as_slice()
    }

    /// The value of each entry, row by row.
    pub fn values(&self) -> Slice<'_, T> {
        self.values.as_slice()
    }

    /// The values, to change. The pattern stays.
    pub fn values_mut(&mut self) -> SliceMut<'_, T> {
        self.values.as_slice_mut()
    }

    pub(crate) fn from_host(stream: &Stream, host: &Host<T>) -> Result<Self> {
        Ok(Self {
            shape: host.shape,
            offsets: Buffer::upload(stream, &host.offsets)?,
            columns: Buffer::upload(stream, &host.columns)?,
            values: Buffer::upload(stream, &host.values)?,
        })
    }

    pub(crate) fn to_host(&self) -> Result<Host<T>> {
        Ok(Host {
            shape: self.shape,
            offsets: self.offsets.download()?,
            columns: self.columns.download()?,
            values: self.values.download()?,
        })
    }
}

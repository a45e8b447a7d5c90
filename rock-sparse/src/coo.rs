//! Coordinates on the device.

use rock_hip::{Buffer, Slice, SliceMut, Stream};

use crate::host::{Host, Index};
use crate::{Field, Result};

/// A matrix as a list of entries, sorted by row and then column, with indices that count from 0.
#[derive(Debug)]
pub struct Coo<T: Field> {
    // Only checked indices get here, and nothing writes them afterwards.
    pub(crate) shape: (usize, usize),
    pub(crate) rows: Buffer<i32>,
    pub(crate) columns: Buffer<i32>,
    pub(crate) values: Buffer<T>,
}

impl<T: Field> Coo<T> {
    /// Fails, naming the entry, unless all are in range, sorted and distinct.
    pub fn upload(
        stream: &Stream,
        shape: (usize, usize),
        rows: &[impl Index],
        columns: &[impl Index],
        values: &[T],
    ) -> Result<Self> {
        Self::from_host(stream, &Host::from_coo(shape, rows, columns, values)?)
    }

    /// From `(row, column, value)` in any order. Values at the same place are added.
    pub fn from_triplets<I: Index>(
        stream: &Stream,
        shape: (usize, usize),
        triplets: impl IntoIterator<Item = (I, I, T)>,
    ) -> Result<Self> {
        Self::from_host(stream, &Host::from_triplets(shape, triplets)?)
    }

    /// Every stored `(row, column, value)`, row by row.
    pub fn triplets(&self) -> Result<Vec<(usize, usize, T)>> {
        let places = self.rows.download()?.into_iter().zip(self.columns.download()?);
        let entries = places.zip(self.values.download()?);
        Ok(entries.map(|((row, column), value)| (row as usize, column as usize, value)).collect())
    }

    /// The row of each entry.
    pub fn rows(&self) -> Slice<'_, i32> {
        self.rows.as_slice()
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

    fn from_host(stream: &Stream, host: &Host<T>) -> Result<Self> {
        let rows: Vec<i32> = host.entries().map(|(row, ..)| row as i32).collect();
        Ok(Self {
            shape: host.shape,
            rows: Buffer::upload(stream, &rows)?,
            columns: Buffer::upload(stream, &host.columns)?,
            values: Buffer::upload(stream, &host.values)?,
        })
    }
}

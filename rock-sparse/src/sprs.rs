//! Conversions to and from the `sprs` crate.

use rock_hip::Stream;
use sprs::{CsMat, CsMatViewI, SpIndex, TriMat, TriMatViewI};

use crate::{Coo, Csr, Field, Result};

impl<T: Field> Csr<T> {
    /// From `matrix.view()`, in either storage order. Its indices are checked like any others.
    pub fn from_sprs<I: SpIndex, P: SpIndex>(
        stream: &Stream,
        matrix: CsMatViewI<'_, T, I, P>,
    ) -> Result<Self> {
        let entries =
            matrix.iter().map(|(&value, (row, column))| (row.index(), column.index(), value));
        Self::from_triplets(stream, matrix.shape(), entries)
    }

    /// A copy on the host, in compressed rows.
    pub fn to_sprs(&self) -> Result<CsMat<T>> {
        let host = self.to_host()?;
        let wide = |indices: Vec<i32>| indices.into_iter().map(|index| index as usize).collect();
        Ok(CsMat::new(host.shape, wide(host.offsets), wide(host.columns), host.values))
    }
}

impl<T: Field> Coo<T> {
    /// From `matrix.view()`. Values at the same place are added, as `sprs` adds them.
    pub fn from_sprs<I: SpIndex>(stream: &Stream, matrix: TriMatViewI<'_, T, I>) -> Result<Self> {
        let entries = matrix
            .triplet_iter()
            .map(|(&value, (row, column))| (row.index(), column.index(), value));
        Self::from_triplets(stream, matrix.shape(), entries)
    }

    /// A copy on the host.
    pub fn to_sprs(&self) -> Result<TriMat<T>> {
        let (rows, columns, values) = self.triplets()?.into_iter().collect();
        Ok(TriMat::from_triplets(self.shape, rows, columns, values))
    }
}

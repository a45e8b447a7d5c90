//! Conversions among CSR, COO and dense matrices, on the device.

use rock_array::{Array, IntoView, Ix2};
use rock_hip::Buffer;
use rock_sparse_sys::{self as sys, rocsparse_action, rocsparse_direction, rocsparse_index_base};

use crate::handle::typed;
use crate::host::check_size;
use crate::{Coo, Csr, Field, Result, Sparse, dense};

const BASE: rocsparse_index_base = rocsparse_index_base::rocsparse_index_base_zero;

impl Sparse {
    /// The same matrix in compressed rows.
    #[doc(alias = "coo2csr")]
    pub fn to_csr<T: Field>(&self, a: &Coo<T>) -> Result<Csr<T>> {
        self.prepare("to_csr", a.stream())?;
        let (columns, values) = (a.columns.try_clone()?, a.values.try_clone()?);
        Ok(Csr { shape: a.shape, offsets: self.offsets_of(a)?, columns, values })
    }

    /// The same matrix as coordinates.
    #[doc(alias = "csr2coo")]
    pub fn to_coo<T: Field>(&self, a: &Csr<T>) -> Result<Coo<T>> {
        self.prepare("to_coo", a.stream())?;
        let mut rows = Buffer::zeroed(self.stream(), a.nnz())?;
        if a.nnz() > 0 {
            let (offsets, rows, m) = (a.offsets.as_ptr(), rows.as_mut_ptr(), a.shape.0 as i32);
            // SAFETY: the offsets have been checked, and there is a row for each entry.
            self.queue("to_coo", |handle, _| unsafe {
                sys::rocsparse_csr2coo(handle, offsets, a.nnz() as i32, m, rows, BASE)
            })?;
        }
        Ok(Coo {
            shape: a.shape,
            rows,
            columns: a.columns.try_clone()?,
            values: a.values.try_clone()?,
        })
    }

    /// `Aᵀ`, whose arrays are those of `A` in compressed columns.
    #[doc(alias = "csr2csc")]
    pub fn transpose<T: Field>(&self, a: &Csr<T>) -> Result<Csr<T>> {
        self.prepare("transpose", a.stream())?;
        let mut t = self.unfilled::<T>((a.shape.1, a.shape.0), a.nnz())?;
        if a.nnz() == 0 {
            return Ok(t);
        }
        let ([m, n, nnz], mut size) = ([a.shape.0, a.shape.1, a.nnz()].map(|it| it as i32), 0);
        let (offsets, columns, action) =
            (a.offsets.as_ptr(), a.columns.as_ptr(), rocsparse_action::rocsparse_action_numeric);
        // SAFETY: the indices have been checked, and the outputs and the workspace have the sizes asked for.
        unsafe {
            self.queue("transpose", |handle, _| {
                sys::rocsparse_csr2csc_buffer_size(
                    handle, m, n, nnz, offsets, columns, action, &mut size,
                )
            })?;
            let mut work = Buffer::<u8>::zeroed(self.stream(), size)?;
            self.block("transpose", |handle, _| {
                typed!(
                    T,
                    [
                        rocsparse_scsr2csc,
                        rocsparse_dcsr2csc,
                        rocsparse_ccsr2csc,
                        rocsparse_zcsr2csc
                    ],
                    (
                        handle,
                        m,
                        n,
                        nnz,
                        a.values.as_ptr().cast(),
                        offsets,
                        columns,
                        t.values.as_mut_ptr().cast(),
                        t.columns.as_mut_ptr(),
                        t.offsets.as_mut_ptr(),
                        action,
                        BASE,
                        work.as_mut_ptr().cast()
                    )
                )
            })?;
        }
        Ok(t)
    }

    /// The same matrix with its zeros, column-major.
    #[doc(alias = "csr2dense")]
    pub fn to_dense<T: Field>(&self, a: &Csr<T>) -> Result<Array<T, Ix2>> {
        self.prepare("to_dense", a.stream())?;
        let mut full = Array::<T, Ix2>::zeros_in(self.stream(), a.shape, dense::BY_COLUMNS)?;
        if a.nnz() > 0 {
            let (m, n, out) =
                (a.shape.0 as i32, a.shape.1 as i32, full.as_memory_mut().as_mut_ptr());
            // SAFETY: the indices have been checked, and the output has that shape.
            self.block("to_dense", |handle, general| unsafe {
                typed!(
                    T,
                    [
                        rocsparse_scsr2dense,
                        rocsparse_dcsr2dense,
                        rocsparse_ccsr2dense,
                        rocsparse_zcsr2dense
                    ],
                    (
                        handle,
                        m,
                        n,
                        general,
                        a.values.as_ptr().cast(),
                        a.offsets.as_ptr(),
                        a.columns.as_ptr(),
                        out.cast(),
                        m
                    )
                )
            })?;
        }
        Ok(full)
    }

    /// The elements of a matrix that are not zero. It may have [`MAX_ENTRIES`](crate::MAX_ENTRIES) elements.
    #[doc(alias = "dense2csr")]
    pub fn compress<'a, T: Field>(&self, full: impl IntoView<'a, T, Dim = Ix2>) -> Result<Csr<T>> {
        let full = full.into_view();
        self.prepare("compress", full.stream())?;
        let shape = (full.shape()[0], full.shape()[1]);
        check_size(shape, full.len())?;
        if full.is_empty() {
            return self.unfilled(shape, 0);
        }
        // A copy of our own cannot change between the count and the fill.
        let full = full.to_order(dense::BY_COLUMNS)?;
        let mut counts = Buffer::<i32>::zeroed(self.stream(), shape.0)?;
        let (m, n, from, counts, mut nnz) =
            (shape.0 as i32, shape.1 as i32, full.as_ptr(), counts.as_mut_ptr(), 0);
        // SAFETY: there is a count for each row, and the outputs have room for all that are counted.
        unsafe {
            self.block("compress", |handle, general| {
                typed!(
                    T,
                    [rocsparse_snnz, rocsparse_dnnz, rocsparse_cnnz, rocsparse_znnz],
                    (
                        handle,
                        rocsparse_direction::rocsparse_direction_row,
                        m,
                        n,
                        general,
                        from.cast(),
                        m,
                        counts,
                        &mut nnz
                    )
                )
            })?;
            let mut a = self.unfilled::<T>(shape, nnz as usize)?;
            if nnz > 0 {
                self.block("compress", |handle, general| {
                    typed!(
                        T,
                        [
                            rocsparse_sdense2csr,
                            rocsparse_ddense2csr,
                            rocsparse_cdense2csr,
                            rocsparse_zdense2csr
                        ],
                        (
                            handle,
                            m,
                            n,
                            general,
                            from.cast(),
                            m,
                            counts,
                            a.values.as_mut_ptr().cast(),
                            a.offsets.as_mut_ptr(),
                            a.columns.as_mut_ptr()
                        )
                    )
                })?;
            }
            Ok(a)
        }
    }

    pub(crate) fn offsets_of<T: Field>(&self, a: &Coo<T>) -> Result<Buffer<i32>> {
        let mut offsets = Buffer::zeroed(self.stream(), a.shape.0 + 1)?;
        if a.nnz() > 0 {
            let (rows, out, m) = (a.rows.as_ptr(), offsets.as_mut_ptr(), a.shape.0 as i32);
            // SAFETY: the rows are sorted and in range, and there is an offset for each and one more.
            self.queue("to_csr", |handle, _| unsafe {
                sys::rocsparse_coo2csr(handle, rows, a.nnz() as i32, m, out, BASE)
            })?;
        }
        Ok(offsets)
    }

    /// A matrix whose indices the caller must write before it is used, unless it has no entries.
    fn unfilled<T: Field>(&self, shape: (usize, usize), nnz: usize) -> Result<Csr<T>> {
        let stream = self.stream();
        Ok(Csr {
            shape,
            offsets: Buffer::zeroed(stream, shape.0 + 1)?,
            columns: Buffer::zeroed(stream, nnz)?,
            values: Buffer::zeroed(stream, nnz)?,
        })
    }

    /// Indices that a graph would write are not there until it is replayed, so none is made in one.
    fn prepare(&self, routine: &str, owner: &rock_hip::Stream) -> Result<()> {
        self.check_streams(routine, &[("the matrix", owner)])?;
        self.stream().device().outside_captures(&format!("run `{routine}`"), || ())
    }
}

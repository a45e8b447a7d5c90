//! A sparse matrix on the host, and the checks that every matrix passes before it is uploaded.
//!
//! rocSPARSE trusts its indices. One out of range reads out of bounds, and a solve on unsorted
//! ones waits for ever.

use std::fmt::Display;
use std::ops::Range;

use crate::{Error, ErrorKind, Field, Result};

/// The most rows or columns. rocSPARSE starts 64 threads for a row, and numbers them in 31 bits.
pub const MAX_SIDE: usize = (1 << 25) - 1024;

/// The most stored entries.
pub const MAX_ENTRIES: usize = 1 << 30;

/// A row, a column or an offset on the host: any integer.
pub trait Index: Copy + Display + TryInto<usize> {}

impl<I: Copy + Display + TryInto<usize>> Index for I {}

/// Compressed rows whose columns are in range and strictly increase.
pub(crate) struct Host<T> {
    pub(crate) shape: (usize, usize),
    pub(crate) offsets: Vec<i32>,
    pub(crate) columns: Vec<i32>,
    pub(crate) values: Vec<T>,
}

impl<T: Field> Host<T> {
    pub(crate) fn from_csr(
        shape: (usize, usize),
        offsets: &[impl Index],
        columns: &[impl Index],
        values: &[T],
    ) -> Result<Self> {
        check_size(shape, values.len())?;
        let (rows, count) = (shape.0, values.len());
        if offsets.len() != rows + 1 || columns.len() != count {
            let message = format_args!(
                "{rows} rows with {count} values need {} offsets and {count} columns, and there are {} and {}",
                rows + 1,
                offsets.len(),
                columns.len()
            );
            return Err(Error::new(ErrorKind::Shape, message));
        }
        let offsets =
            narrow("offsets", offsets, count + 1, format_args!("there are {count} values"))?;
        if [offsets[0], offsets[rows]] != [0, count as i32] {
            let (first, last) = (offsets[0], offsets[rows]);
            return invalid(format_args!(
                "the offsets must run from 0 to {count}, the number of values, and run from {first} to {last}"
            ));
        }
        if let Some(row) = offsets.windows(2).position(|pair| pair[0] > pair[1]) {
            let [start, end] = [offsets[row], offsets[row + 1]];
            return invalid(format_args!(
                "row {row} would end at offset {end}, before it starts at {start}"
            ));
        }
        let columns = narrow(
            "columns",
            columns,
            shape.1,
            format_args!("the matrix has {} columns", shape.1),
        )?;
        let host = Self { shape, offsets, columns, values: values.to_vec() };
        check_order(host.entries().map(|(row, column, _)| (row, column)))?;
        Ok(host)
    }

    pub(crate) fn from_coo(
        shape: (usize, usize),
        rows: &[impl Index],
        columns: &[impl Index],
        values: &[T],
    ) -> Result<Self> {
        let entries = in_range(shape, rows, columns, values)?;
        check_order(entries.iter().map(|&(row, column, _)| (row, column)))?;
        Ok(Self::from_sorted(shape, entries))
    }

    /// Entries at the same place are added, in the order given.
    pub(crate) fn from_triplets<I: Index>(
        shape: (usize, usize),
        triplets: impl IntoIterator<Item = (I, I, T)>,
    ) -> Result<Self> {
        let (rows, columns, values): (Vec<I>, Vec<I>, Vec<T>) = triplets.into_iter().collect();
        let mut entries = in_range(shape, &rows, &columns, &values)?;
        entries.sort_by_key(|&(row, column, _)| (row, column));
        entries.dedup_by(|next, kept| {
            let is_same = (next.0, next.1) == (kept.0, kept.1);
            if is_same {
                kept.2 = T::from_c64(kept.2.to_c64() + next.2.to_c64());
            }
            is_same
        });
        Ok(Self::from_sorted(shape, entries))
    }

    /// The entries whose row and column `keep` accepts.
    pub(crate) fn filter(&self, keep: impl Fn(usize, usize) -> bool) -> Self {
        Self::from_sorted(self.shape, self.entries().filter(|it| keep(it.0, it.1)))
    }

    fn from_sorted(
        shape: (usize, usize),
        entries: impl IntoIterator<Item = (usize, usize, T)>,
    ) -> Self {
        let mut host =
            Self { shape, offsets: vec![0; shape.0 + 1], columns: Vec::new(), values: Vec::new() };
        for (row, column, value) in entries {
            host.offsets[row + 1] += 1;
            host.columns.push(column as i32);
            host.values.push(value);
        }
        (0..shape.0).for_each(|row| host.offsets[row + 1] += host.offsets[row]);
        host
    }

    /// Where a row's entries lie.
    pub(crate) fn row(&self, row: usize) -> Range<usize> {
        self.offsets[row] as usize..self.offsets[row + 1] as usize
    }

    /// Zero if it is not stored.
    pub(crate) fn diagonal(&self, row: usize) -> T {
        let found = self.columns[self.row(row)].binary_search(&(row as i32));
        found.map_or(T::ZERO, |at| self.values[self.row(row).start + at])
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = (usize, usize, T)> {
        let entry = |row, at: usize| (row, self.columns[at] as usize, self.values[at]);
        (0..self.shape.0).flat_map(move |row| self.row(row).map(move |at| entry(row, at)))
    }
}

pub(crate) fn check_size((rows, columns): (usize, usize), entries: usize) -> Result<()> {
    if rows.max(columns) <= MAX_SIDE && entries <= MAX_ENTRIES {
        return Ok(());
    }
    let message = format_args!(
        "a sparse matrix of {rows}x{columns} with {entries} entries is too large; the limits are \
         {MAX_SIDE} for a side and {MAX_ENTRIES} entries"
    );
    Err(Error::new(ErrorKind::TooLarge, message))
}

fn in_range<T: Copy>(
    shape: (usize, usize),
    rows: &[impl Index],
    columns: &[impl Index],
    values: &[T],
) -> Result<Vec<(usize, usize, T)>> {
    check_size(shape, values.len())?;
    if [rows.len(), columns.len()] != [values.len(); 2] {
        let (rows, columns, values) = (rows.len(), columns.len(), values.len());
        let message = format_args!(
            "there are {rows} rows, {columns} columns and {values} values; each entry needs one of each"
        );
        return Err(Error::new(ErrorKind::Shape, message));
    }
    let rows = narrow("rows", rows, shape.0, format_args!("the matrix has {} rows", shape.0))?;
    let columns =
        narrow("columns", columns, shape.1, format_args!("the matrix has {} columns", shape.1))?;
    let places = rows.into_iter().zip(columns).zip(values);
    Ok(places.map(|((row, column), &value)| (row as usize, column as usize, value)).collect())
}

/// Each index is converted once, so that what is checked is what is used.
fn narrow(name: &str, indices: &[impl Index], end: usize, bound: impl Display) -> Result<Vec<i32>> {
    let mut narrow = Vec::with_capacity(indices.len());
    for (at, &index) in indices.iter().enumerate() {
        let Some(index) = index.try_into().ok().filter(|&index| index < end) else {
            let message =
                format_args!("{name}[{at}] is {index}, and {bound}; indices count from 0");
            return Err(Error::new(ErrorKind::OutOfBounds, message));
        };
        narrow.push(index as i32);
    }
    Ok(narrow)
}

fn check_order(places: impl Iterator<Item = (usize, usize)>) -> Result<()> {
    let mut last = None;
    for (at, place) in places.enumerate() {
        match last.replace(place) {
            Some(last) if last == place => {
                return invalid(format_args!(
                    "entry {at} is a duplicate of {place:?}; `from_triplets` adds duplicates"
                ));
            }
            Some(last) if last > place => {
                return invalid(format_args!(
                    "the entries are not sorted by row and then column: entry {at} is {place:?}, after {last:?}; \
                     `from_triplets` sorts them"
                ));
            }
            _ => {}
        }
    }
    Ok(())
}

fn invalid<T>(message: impl Display) -> Result<T> {
    Err(Error::new(ErrorKind::InvalidInput, message))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_bad_index_is_named() {
        use ErrorKind::{InvalidInput, OutOfBounds, Shape};
        for (offsets, columns, kind, says) in [
            (
                &[0, 2, 3][..],
                [1, 0, 2],
                InvalidInput,
                "not sorted by row and then column: entry 1 is (0, 0), after (0, 1)",
            ),
            (&[0, 1, 3], [0, 2, 2], InvalidInput, "entry 2 is a duplicate of (1, 2)"),
            (&[0, 2, 3], [0, 3, 2], OutOfBounds, "columns[1] is 3, and the matrix has 3 columns"),
            (&[0, 2, 3], [0, 1, -1], OutOfBounds, "columns[2] is -1"),
            (&[0, 2, 3], [0, 1, 1_i64 << 32], OutOfBounds, "is 4294967296"),
            (&[1, 3, 4], [1, 2, 1], OutOfBounds, "indices count from 0"),
            (&[0, 2, 2], [0, 1, 2], InvalidInput, "run from 0 to 2"),
            (&[0, 3], [0, 1, 2], Shape, "need 3 offsets"),
        ] {
            let error = Host::from_csr((2, 3), offsets, &columns, &[1.0f32; 3]).err().unwrap();
            assert!(error.kind() == kind && error.to_string().contains(says), "{error}");
        }
        let backwards = Host::from_csr((3, 3), &[0, 2, 1, 2], &[0, 1], &[1.0f32; 2]);
        assert!(backwards.err().unwrap().to_string().contains("row 1 would end at offset 1"));
        let huge = Host::<f32>::from_triplets::<usize>((usize::MAX, 1), []);
        assert_eq!(huge.err().unwrap().kind(), ErrorKind::TooLarge);
    }

    #[test]
    fn triplets_are_sorted_and_their_duplicates_added() {
        let host =
            Host::from_triplets((3, 2), [(2, 1, 1.0), (0, 1, 2.0), (2, 0, 4.0), (2, 1, 8.0)])
                .unwrap();
        assert_eq!(
            (host.offsets, host.columns, host.values),
            (vec![0, 1, 1, 3], vec![1, 0, 1], vec![2.0, 4.0, 9.0])
        );
    }

    #[test]
    fn exactly_the_sound_inputs_are_accepted() {
        let mut random = fastrand::Rng::with_seed(19);
        let mut accepted = [0; 2];
        for _ in 0..20_000 {
            let (shape, count) = ((random.usize(..4), random.usize(..4)), random.usize(..4));
            let mut draw = |len| Vec::from_iter((0..len).map(|_| random.i32(-1..4)));
            let (offsets, rows, columns) = (draw(shape.0 + 1), draw(count), draw(count));
            let is_sound = |places: Vec<(i32, i32)>| {
                let fits = |&(row, column): &(i32, i32)| {
                    (0..shape.0 as i32).contains(&row) && (0..shape.1 as i32).contains(&column)
                };
                places.iter().all(fits) && places.is_sorted_by(|a, b| a < b)
            };
            let values = vec![1.0f64; count];
            let coo = Host::from_coo(shape, &rows, &columns, &values).is_ok();
            assert_eq!(coo, is_sound(rows.into_iter().zip(columns.clone()).collect()));

            let spans = offsets.is_sorted() && [offsets[0], offsets[shape.0]] == [0, count as i32];
            let row_of = |at| offsets.iter().rposition(|&start| start <= at).unwrap() as i32;
            let csr = Host::from_csr(shape, &offsets, &columns, &values).is_ok();
            assert_eq!(csr, spans && is_sound((0..).map(row_of).zip(columns).collect()));
            accepted = [
                accepted[0] + usize::from(coo && count > 1),
                accepted[1] + usize::from(csr && count > 1),
            ];
        }
        assert!(accepted.iter().all(|&count| count > 3), "{accepted:?}");
    }
}

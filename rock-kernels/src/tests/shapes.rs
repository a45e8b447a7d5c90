//! The checks that keep safe code inside its buffers, against a walk over every element.

use std::collections::HashSet;
use std::ptr::null;

use fastrand::Rng;

use super::case::OPS;
use crate::DataType::F16;
use crate::arguments::Operand;
use crate::{ErrorKind, Matrices, Op, Shape};

#[test]
fn a_batch_fits_exactly_when_all_its_elements_do() {
    let mut rng = Rng::with_seed(1);
    let mut accepted_interleaved = false;
    for round in 0..20_000 {
        let ([op_a, op_b], batch) = (OPS[round % 4], rng.usize(..4));
        let shape = Shape::new(op_a, op_b, rng.usize(..4), rng.usize(..4), rng.usize(..4))
            .leading_dimensions([(); 3].map(|()| rng.usize(3..10)))
            .batch(batch)
            .strides([(); 3].map(|()| rng.i64(-2..20)));
        for matrix in shape.matrices().unwrap() {
            let mut offsets = Vec::new();
            for (index, column) in (0..batch).flat_map(|i| (0..matrix.columns).map(move |j| (i, j)))
            {
                let first = index as i64 * matrix.stride + (column * matrix.ld) as i64;
                offsets.extend(first..first + matrix.rows as i64);
            }
            let len = rng.i64(0..50);
            let fits = offsets.iter().all(|offset| (0..len).contains(offset));
            assert_eq!(matrix.check_fits(batch, len as usize).is_ok(), fits, "{matrix:?} in {len}");
            if matrix.check_disjoint(batch).is_ok() {
                assert_eq!(
                    offsets.iter().collect::<HashSet<_>>().len(),
                    offsets.len(),
                    "{matrix:?}"
                );
                accepted_interleaved |= !offsets.is_sorted();
            }
        }
    }
    assert!(accepted_interleaved);
}

#[test]
fn sizes_that_would_wrap_are_refused() {
    let most = 1 << 48;
    let huge = Shape::new(Op::None, Op::None, most, most, most).batch(most);
    for shape in [
        huge,
        huge.leading_dimensions([usize::MAX; 3]),
        huge.leading_dimensions([1 << 63; 3]).strides([i64::MAX; 3]),
        huge.strides([i64::MIN; 3]),
    ] {
        for matrix in shape.matrices().unwrap() {
            assert!(matrix.check_fits(most, usize::MAX / 4).is_err(), "{matrix:?}");
        }
    }
    assert_eq!(huge.batch(most + 1).matrices().unwrap_err().kind(), ErrorKind::TooLarge);
}

#[test]
fn refusals_name_the_matrix_and_both_sizes() {
    let shape = Shape::new(Op::Transpose, Op::None, 5, 6, 7);
    assert_eq!(
        shape.leading_dimensions([5, 7, 5]).matrices().unwrap_err().to_string(),
        "cannot multiply: A is stored 7 by 5, so its leading dimension must be at least 7, not 5"
    );
    assert_eq!(
        shape.matrices().unwrap()[1].check_fits(2, 80).unwrap_err().to_string(),
        "cannot multiply: B (7 by 6 with a leading dimension of 7, 2 times at a stride of 42) \
         needs 84 elements, and its buffer has 80"
    );
}

#[test]
fn a_batch_is_compact_exactly_when_its_last_byte_is_within_31_bits() {
    let mut rng = Rng::with_seed(2);
    let mut outcomes = HashSet::new();
    for _ in 0..20_000 {
        let mut size = || 1 + (rng.u32(..) >> rng.u32(12..32));
        let (rows, columns, batch) = (size(), size(), size());
        let (ld, stride) = (rows + size(), i64::from(size()) - 2);
        let last = i64::from(batch - 1) * stride + i64::from(columns - 1) * i64::from(ld);
        let is_compact = stride >= 0 && 2 * (last + i64::from(rows)) <= i32::MAX.into();
        let found = |matrices| {
            Operand::new(matrices, ld as usize, stride).is_compact(F16, [rows, columns], batch)
        };
        assert_eq!(found(Matrices::Strided(null())), is_compact);
        assert!(!found(Matrices::Pointers { array: null(), offset: 0 }));
        outcomes.insert(is_compact);
    }
    assert_eq!(outcomes.len(), 2);
}

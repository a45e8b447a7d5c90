mod conversions;
mod products;
mod ranges;
mod solves;

use ndarray::{Array2, ArrayView2};
use rock_array::{Array, Ix2};
use rock_hip::Device;
use rock_sparse::{Complex64, Csr, Field, Sparse};

type Dense = Array2<Complex64>;

macro_rules! for_types {
    ($test:ident) => {
        $test::<f32>();
        $test::<f64>();
        $test::<rock_sparse::Complex32>();
        $test::<rock_sparse::Complex64>();
    };
}
use for_types;

fn sparse() -> Sparse {
    Sparse::new(&Device::best().unwrap().stream().unwrap()).unwrap()
}

/// Repeats the test in a process that takes the library for a stock one.
fn again_as_stock() {
    if !rock_harness::child::is_child() {
        rock_harness::child::again(|child| _ = child.env("ROCK_ASSUME_STOCK", "1"));
    }
}

/// A number that `T` holds exactly.
fn number<T: Field>(random: &mut fastrand::Rng) -> Complex64 {
    T::from_c64(Complex64::new(random.f64() - 0.5, random.f64() - 0.5)).to_c64()
}

/// This share of its elements is not zero.
fn matrix<T: Field>(random: &mut fastrand::Rng, shape: (usize, usize), share: f64) -> Dense {
    Dense::from_shape_simple_fn(shape, || {
        if random.f64() < share { number::<T>(random) } else { Complex64::ZERO }
    })
}

fn triplets<T: Field>(a: &Dense) -> Vec<(usize, usize, T)> {
    let stored = a.indexed_iter().filter(|(_, value)| **value != Complex64::ZERO);
    stored.map(|((row, column), &value)| (row, column, T::from_c64(value))).collect()
}

fn csr<T: Field>(sparse: &Sparse, a: &Dense) -> Csr<T> {
    Csr::from_triplets(sparse.stream(), a.dim(), triplets(a)).unwrap()
}

fn full<T: Field>(a: &Csr<T>) -> Dense {
    let mut full = Dense::zeros(a.shape());
    a.triplets()
        .unwrap()
        .into_iter()
        .for_each(|(row, column, it)| full[[row, column]] = it.to_c64());
    full
}

fn upload<T: Field>(sparse: &Sparse, a: &Dense, order: [usize; 2]) -> Array<T, Ix2> {
    Array::upload_in(sparse.stream(), &a.mapv(T::from_c64), &order).unwrap()
}

fn download<T: Field>(a: &Array<T, Ix2>) -> Dense {
    a.download().unwrap().mapv(T::to_c64)
}

fn adjoint(a: &Dense) -> Dense {
    a.t().mapv(|it| it.conj())
}

/// Within 16 roundings of `T` for each of `terms` terms of size 1.
#[track_caller]
fn assert_near<T: Field>(found: ArrayView2<'_, Complex64>, wanted: &Dense, terms: usize) {
    let epsilon = if size_of::<T::Real>() == 4 { f32::EPSILON.into() } else { f64::EPSILON };
    assert_eq!(found.dim(), wanted.dim());
    for ((at, wanted), found) in wanted.indexed_iter().zip(found) {
        let limit = 16.0 * epsilon * (terms + 1) as f64;
        assert!((found - wanted).norm() <= limit, "{}: {found} at {at:?}, for {wanted}", T::KIND);
    }
}

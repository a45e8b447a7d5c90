//! Tests that need a device, and the bench that runs one test on every type, alone and in batches.

/// Makes a test that runs the generic function `$check` in all eight ways.
macro_rules! in_every_way {
    ($name:ident, $check:ident) => {
        #[test]
        #[ignore = "needs a GPU"]
        fn $name() {
            use rock_blas::{Batched, Complex32, Complex64, Single};
            use $crate::with_gpu::Bench;
            $check(&mut Bench::<f32, Single>::new());
            $check(&mut Bench::<f64, Single>::new());
            $check(&mut Bench::<Complex32, Single>::new());
            $check(&mut Bench::<Complex64, Single>::new());
            $check(&mut Bench::<f32, Batched>::new());
            $check(&mut Bench::<f64, Batched>::new());
            $check(&mut Bench::<Complex32, Batched>::new());
            $check(&mut Bench::<Complex64, Batched>::new());
        }
    };
}

mod factors;
mod failures;
mod least_squares;
mod operands;
mod programs;
mod spectra;
mod square;
mod stock;

use std::any::type_name;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use rock_blas::{Batched, Complex64, Field, Matrix, Order, Single, Vector};
use rock_hip::{Buffer, Device};
use rock_solver::{Failure, Items, Result, Solver};

use crate::host::{Host, Judge};

fn solver() -> Solver {
    Solver::new(&Device::best().unwrap().stream().unwrap()).unwrap()
}

/// Lets one test serve single matrices and batches.
trait Mode: Items {
    /// How many items a test gives it.
    const COUNT: usize;
    fn holding(count: usize) -> Self;
    fn on_host<X>(result: Result<Self::Host<X>>) -> Vec<Result<X, Failure>>;
    fn on_device<X>(result: Result<Self::Device<X>>) -> (Option<X>, Vec<Option<Failure>>);
}

impl Mode for Single {
    const COUNT: usize = 1;

    fn holding(count: usize) -> Self {
        assert_eq!(count, 1);
        Self
    }

    fn on_host<X>(result: Result<X>) -> Vec<Result<X, Failure>> {
        vec![result.map_err(|error| error.failure().unwrap_or_else(|| panic!("{error}")))]
    }

    fn on_device<X>(result: Result<X>) -> (Option<X>, Vec<Option<Failure>>) {
        match Self::on_host(result).remove(0) {
            Ok(value) => (Some(value), vec![None]),
            Err(failure) => (None, vec![Some(failure)]),
        }
    }
}

impl Mode for Batched {
    const COUNT: usize = 2;

    fn holding(count: usize) -> Self {
        Self(count)
    }

    fn on_host<X>(result: Result<Self::Host<X>>) -> Vec<Result<X, Failure>> {
        result.unwrap()
    }

    fn on_device<X>(result: Result<Self::Device<X>>) -> (Option<X>, Vec<Option<Failure>>) {
        let (value, failures) = result.unwrap().into_parts();
        (Some(value), failures)
    }
}

struct Bench<T, B> {
    solver: Solver,
    judge: Judge,
    way: PhantomData<(T, B)>,
}

impl<T: Field, B: Mode> Bench<T, B> {
    fn new() -> Self {
        let mut bench = Self { solver: solver(), judge: Judge::of::<T>(), way: PhantomData };
        bench.begin("");
        bench
    }

    fn begin(&mut self, case: impl std::fmt::Debug) {
        self.judge.case = format!("{}, {} items, {case:?}", type_name::<T>(), B::COUNT);
    }

    /// A matrix for each item.
    fn make(&mut self, mut one: impl FnMut(&mut Judge) -> Host) -> Vec<Host> {
        (0..B::COUNT).map(|_| one(&mut self.judge)).collect()
    }

    fn upload(&self, items: &[Host]) -> Matrix<T, B> {
        let elements: Vec<_> = row_major(items).into_iter().map(T::from_c64).collect();
        let buffer = Buffer::upload(self.solver.stream(), &elements).unwrap();
        let (rows, cols) = items[0].dim();
        Matrix::from_buffer(buffer, B::holding(items.len()), rows, cols, Order::RowMajor).unwrap()
    }

    fn matrices(&self, matrix: &Matrix<T, B>) -> Vec<Host> {
        let elements: Vec<_> = matrix.download().unwrap().iter().map(|x| x.to_c64()).collect();
        cut(&elements, matrix.batch().count(), matrix.rows(), matrix.cols())
    }

    fn columns(&self, vector: &Vector<T::Real, B>) -> Vec<Host> {
        let elements: Vec<_> = vector.download().unwrap().iter().map(|x| x.to_c64()).collect();
        cut(&elements, vector.batch().count(), vector.len(), 1)
    }

    #[track_caller]
    fn factor(&self, result: Result<Matrix<T, B>>) -> Vec<Host> {
        self.matrices(&result.unwrap())
    }

    /// A result in which no item may fail.
    #[track_caller]
    fn all<X>(&self, result: Result<B::Device<X>>) -> X {
        let (value, failures) = B::on_device::<X>(result);
        assert!(failures.iter().all(Option::is_none), "{}: {failures:?}", self.case);
        value.unwrap()
    }

    #[track_caller]
    fn answers(&self, result: Result<B::Device<Matrix<T, B>>>) -> Vec<Host> {
        self.matrices(&self.all(result))
    }

    #[track_caller]
    fn numbers<X>(&self, result: Result<B::Host<X>>) -> Vec<X> {
        B::on_host(result).into_iter().collect::<Result<_, _>>().expect(&self.case)
    }

    #[track_caller]
    fn reals(&self, result: Result<B::Host<T::Real>>) -> Vec<f64> {
        self.numbers::<T::Real>(result).iter().map(|x| x.to_c64().re).collect()
    }
}

impl<T, B> Deref for Bench<T, B> {
    type Target = Judge;

    fn deref(&self) -> &Judge {
        &self.judge
    }
}

impl<T, B> DerefMut for Bench<T, B> {
    fn deref_mut(&mut self) -> &mut Judge {
        &mut self.judge
    }
}

fn row_major(items: &[Host]) -> Vec<Complex64> {
    items.iter().flatten().copied().collect()
}

fn cut(elements: &[Complex64], count: usize, rows: usize, cols: usize) -> Vec<Host> {
    let item = |item| elements[item * rows * cols..][..rows * cols].to_vec();
    (0..count).map(|index| Host::from_shape_vec((rows, cols), item(index)).unwrap()).collect()
}

//! Choosing cases, making their matrices, and judging their results.

use std::cell::RefCell;
use std::{array, env};

use fastrand::Rng;

use crate::array::{Array, Type};
use crate::gpu::{Form, Gpu};
use crate::matrix::{C, Matrix};

/// An error may be this many times the order, the type's epsilon and the norm. It is the least of
/// the thresholds in Netlib's inputs.
const THRESHOLD: f64 = 16.0;

/// Powers of two to scale by, for single precision. Double takes eight times as much.
pub(crate) const SCALES: &[i32] = &[-65, 0, 70, -10, -100, 20, -23, 100, -40];
/// Stands for a matrix of subnormal numbers, and for one whose norm is nearly the largest number.
pub(crate) const ENDS: &[i32] = &[i32::MIN, i32::MAX];

#[derive(Clone, Copy, Debug)]
pub(crate) enum Family {
    Random,
    /// Of rank 1, so that what a factorisation leaves decays without end.
    Ones,
    /// Its spectrum falls from 1 to epsilon.
    Geometric,
    LowRank,
    /// Its spectrum is a few values, many times each.
    Clustered,
    /// Its rows and columns fall from 1 to the root of epsilon.
    Graded,
    /// With repeated values and zeros.
    Diagonal,
    Zero,
}

const FAMILIES: [Family; 8] = {
    use Family::*;
    [Random, Ones, Geometric, LowRank, Clustered, Graded, Diagonal, Zero]
};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Item {
    pub(crate) family: Family,
    pub(crate) power: i32,
}

pub(crate) struct Case {
    pub(crate) gpu: Gpu,
    pub(crate) items: Vec<Item>,
    rng: RefCell<Rng>,
    failures: RefCell<Vec<String>>,
}

/// Runs `test` on each size, in cases that take turns with the types, forms, families and scales.
/// `large` sizes are left out of a slice.
pub(crate) fn sweep<S: Copy + std::fmt::Debug>(
    small: &[S],
    large: &[S],
    scales: &[i32],
    test: impl Fn(&Case, S),
) {
    let is_whole = env::var("ROCK_TEST_SWEEP").is_ok_and(|it| it == "whole");
    let rounds = small.iter().map(|size| (size, if is_whole { 24 } else { 4 }, 3));
    let large = large.iter().filter(|_| is_whole).map(|size| (size, 4, 2));
    let sizes = rounds.chain(large).flat_map(|(size, rounds, most)| vec![(*size, most); rounds]);
    let (mut failures, mut items, mut rng) = (Vec::new(), 0.., Rng::with_seed(16));
    for (number, (size, most)) in sizes.enumerate() {
        let kind = [Type::C32, Type::F64, Type::F32, Type::C64][number % 4];
        let form = [Form::Strided, Form::Plain, Form::Batched][number % 3];
        let count = if form == Form::Plain { 1 } else { most };
        let is_double = kind.real() == Type::F64;
        let item = |turn: usize| Item {
            family: FAMILIES[turn % FAMILIES.len()],
            power: match scales[(turn + turn / FAMILIES.len() / 3) % scales.len()] {
                i32::MIN => [-132, -1035][usize::from(is_double)],
                i32::MAX => [127, 1023][usize::from(is_double)],
                power => power * if is_double { 8 } else { 1 },
            },
        };
        let items: Vec<_> = items.by_ref().take(count).map(item).collect();
        let ([is_wide, scalars_on_device, hook], seed) =
            (array::from_fn(|_| rng.bool()), rng.u64(..));
        for has_hook in [hook, !hook].into_iter().take(1 + usize::from(is_whole)) {
            let gpu = Gpu { kind, form, count, is_wide, scalars_on_device, has_hook };
            let (rng, items) = (Rng::with_seed(seed).into(), items.clone());
            eprintln!("case {number}: {size:?} {gpu:?} {items:?}");
            let case = Case { gpu, items, rng, failures: RefCell::default() };
            test(&case, size);
            let describe =
                |failure| format!("case {number}: {size:?} {kind:?} {form:?}: {failure}");
            failures.extend(case.failures.take().into_iter().map(describe));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

impl Case {
    /// For a routine that has no `_64` form.
    pub(crate) fn narrow(&self) -> Gpu {
        Gpu { is_wide: false, ..self.gpu }
    }

    /// For a routine that has no batched form either.
    pub(crate) fn single(&self) -> Gpu {
        Gpu { form: Form::Plain, count: 1, ..self.narrow() }
    }

    pub(crate) fn below(&self, limit: usize) -> usize {
        self.rng.borrow_mut().usize(..limit)
    }

    pub(crate) fn toss(&self) -> bool {
        self.below(2) == 0
    }

    pub(crate) fn epsilon(&self) -> f64 {
        if self.gpu.kind.real() == Type::F32 { f32::EPSILON.into() } else { f64::EPSILON }
    }

    pub(crate) fn number(&self) -> C {
        let part = || self.rng.borrow_mut().f64() * 2.0 - 1.0;
        self.gpu.kind.round(C::new(part(), part()))
    }

    pub(crate) fn random(&self, rows: usize, cols: usize) -> Matrix {
        Matrix::new(rows, cols, |_, _| self.number())
    }

    /// `a` times three reflectors of these vectors, from the left.
    fn reflected(a: Matrix, vectors: &[Matrix; 3]) -> Matrix {
        vectors.iter().fold(a, |a, v| {
            let by = 2.0 / v.norm().powi(2);
            &a - &(v * &(&v.adjoint() * &a).map(|x| x * by))
        })
    }

    /// A matrix of the item's family that is exact in the case's type once scaled by its power. Its
    /// Frobenius norm is at most 1.9.
    pub(crate) fn matrix(&self, item: Item, m: usize, n: usize, is_hermitian: bool) -> Matrix {
        let (k, epsilon) = (m.min(n), self.epsilon());
        let fall = |i: usize, of: usize| epsilon.powf(i as f64 / (of.max(2) - 1) as f64);
        let with_spectrum = |value: &dyn Fn(usize) -> f64| {
            let left = array::from_fn(|_| self.random(m, 1));
            let right =
                if is_hermitian { left.clone() } else { array::from_fn(|_| self.random(n, 1)) };
            let signed = |i| if i % 2 == 1 { -value(i) } else { value(i) };
            let middle = Matrix::new(m, n, |i, j| if i == j { signed(i) } else { 0.0 });
            Self::reflected(Self::reflected(middle, &left).adjoint(), &right).adjoint()
        };
        let a = match item.family {
            Family::Random => self.random(m, n),
            Family::Ones => Matrix::new(m, n, |_, _| 1.0),
            Family::Geometric => with_spectrum(&|i| fall(i, k)),
            Family::LowRank => with_spectrum(&|i| if 3 * i < k { (i + 1) as f64 } else { 0.0 }),
            Family::Clustered => with_spectrum(&|i| [1.0, 1.0, 0.5, 1e-4][i % 4]),
            Family::Graded => {
                Matrix::new(m, n, |i, j| self.number() * (fall(i, m) * fall(j, n)).sqrt())
            }
            Family::Diagonal => {
                Matrix::new(m, n, |i, j| if i == j { (2 - i % 3) as f64 } else { 0.0 })
            }
            Family::Zero => Matrix::new(m, n, |_, _| 0.0),
        };
        let a = if is_hermitian { &a - &a.adjoint().map(|x| -x) } else { a };
        let by = 1.9 / a.norm().max(f64::MIN_POSITIVE * 4.0);
        self.exact(item, &a.map(|x| x * by))
    }

    pub(crate) fn exact(&self, item: Item, a: &Matrix) -> Matrix {
        a.scaled(item.power).map(|x| self.gpu.kind.round(x)).scaled(-item.power)
    }

    pub(crate) fn each(&self, make: impl Fn(Item) -> Matrix) -> Vec<Matrix> {
        self.items.iter().copied().map(make).collect()
    }

    /// Each matrix times its item's power of two, in the case's type.
    pub(crate) fn upload(&self, matrices: &[Matrix]) -> Array {
        let scaled = matrices.iter().zip(&self.items).map(|(a, item)| a.scaled(item.power));
        Array::of(self.gpu.kind, &scaled.collect::<Vec<_>>())
    }

    /// Undoes that scaling.
    pub(crate) fn download(&self, array: &Array) -> Vec<Matrix> {
        array.download().iter().zip(&self.items).map(|(a, item)| a.scaled(-item.power)).collect()
    }

    pub(crate) fn blank(&self, kind: Type, rows: usize, cols: usize) -> Array {
        Array::new(kind, [rows, cols, self.gpu.count], &[])
    }

    pub(crate) fn require(&self, item: usize, holds: bool, what: impl FnOnce() -> String) {
        if !holds {
            self.failures.borrow_mut().push(format!("{:?}: {}", self.items[item], what()));
        }
    }

    /// Judges an error in what does not depend on the item's scale.
    pub(crate) fn unscaled(&self, item: usize, what: &str, error: f64, order: usize, norm: f64) {
        let ratio = if error == 0.0 { 0.0 } else { error / (order as f64 * self.epsilon() * norm) };
        self.require(item, ratio <= THRESHOLD, || {
            format!("{what} is off by a ratio of {ratio:.1e}")
        });
    }

    /// Judges an error in what was stored at the item's scale, and so may be subnormal.
    pub(crate) fn scaled(&self, item: usize, what: &str, error: f64, order: usize, norm: f64) {
        let least = if self.gpu.kind.real() == Type::F32 { -126 } else { -1022 };
        self.unscaled(item, what, error, order, norm + 2f64.powi(least - self.items[item].power));
    }

    pub(crate) fn failed(&self) -> bool {
        !self.failures.borrow().is_empty()
    }

    pub(crate) fn succeeded(&self, routine: &str, info: &Array) {
        for (item, info) in info.integers().into_iter().enumerate() {
            self.require(item, info == 0, || format!("{routine} gave info {info}"));
        }
    }
}

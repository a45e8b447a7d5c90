//! Seeded random expressions over random views, and their reductions, against ndarray.

use std::fmt::Debug;

use fastrand::Rng;
use ndarray::{ArrayD, IxDyn, Zip};
use rock_array::prelude::*;
use rock_array::{Number, Operand, Ordered, Result, Value};

use crate::random::{self, Strided};
use crate::stream;

const OPERANDS: usize = 3;

/// A type whose arithmetic the device repeats bit for bit.
trait Exact: Number + Ordered + Value<Host = Self> + PartialOrd {
    const OPERATIONS: [fn(Self, Self) -> Self; 4];
    fn draw(rng: &mut Rng) -> Self;
    fn real(self) -> f64;
}

macro_rules! exact {
    (floats $($float:ty)*; integers $($integer:ty)*) => {
        $(impl Exact for $float {
            const OPERATIONS: [fn(Self, Self) -> Self; 4] = [|a, b| a + b, |a, b| a - b, |a, b| a * b, |a, b| a / b];
            fn draw(rng: &mut Rng) -> Self {
                (rng.f64() * 8.0 - 4.0) as Self
            }
            fn real(self) -> f64 {
                self as f64
            }
        })*
        $(impl Exact for $integer {
            const OPERATIONS: [fn(Self, Self) -> Self; 4] = [
                Self::wrapping_add, Self::wrapping_sub, Self::wrapping_mul,
                |a, b| if b == 0 { 0 } else { a.wrapping_div(b) },
            ];
            fn draw(rng: &mut Rng) -> Self {
                (rng.i64(..) >> rng.u32(..64)) as Self
            }
            fn real(self) -> f64 {
                self as f64
            }
        })*
    };
}

exact!(floats f32 f64; integers u8 i16 i32 i64);

#[derive(Debug)]
enum Tree {
    Array(usize),
    /// An operation of `Exact::OPERATIONS`, or a selection by a comparison. `None` is a scalar.
    Binary(usize, Box<Tree>, Option<Box<Tree>>),
}

impl Tree {
    fn draw(depth: usize, rng: &mut Rng) -> Self {
        if depth == 0 {
            return Self::Array(rng.usize(..OPERANDS));
        }
        let other = (rng.u8(..4) > 0).then(|| Self::draw(rng.usize(..depth), rng).into());
        Self::Binary(rng.usize(..5), Self::draw(depth - 1, rng).into(), other)
    }

    fn on_host<T: Exact>(&self, shape: &[usize], arrays: &[Strided<T>], scalar: T) -> ArrayD<T> {
        match self {
            Self::Array(index) => arrays[*index].host.broadcast(shape).unwrap().to_owned(),
            Self::Binary(op, a, b) => {
                let b = b.as_ref().map(|b| b.on_host(shape, arrays, scalar));
                let b = b.unwrap_or_else(|| ArrayD::from_elem(shape, scalar));
                let op =
                    T::OPERATIONS.get(*op).copied().unwrap_or(|a, b| if a < b { a } else { b });
                Zip::from(&a.on_host(shape, arrays, scalar)).and(&b).map_collect(|&a, &b| op(a, b))
            }
        }
    }

    fn on_device<'a, T: Exact>(&self, arrays: &[Expr<'a, T>], scalar: T) -> Expr<'a, T> {
        fn apply<'a, T: Exact, B: Operand<'a, T> + Clone>(
            op: usize,
            a: Expr<'a, T>,
            b: B,
        ) -> Expr<'a, T>
        where
            IxDyn: ndarray::DimMax<B::Dim, Output = IxDyn> + ndarray::DimMax<IxDyn, Output = IxDyn>,
        {
            match op {
                0 => a + b,
                1 => a - b,
                2 => a * b,
                3 => a / b,
                _ => a.clone().less(b.clone()).if_else::<T, Expr<'a, T>, B>(a, b),
            }
        }
        match self {
            Self::Array(index) => arrays[*index].clone(),
            Self::Binary(op, a, None) => apply(*op, a.on_device(arrays, scalar), scalar),
            Self::Binary(op, a, Some(b)) => {
                apply(*op, a.on_device(arrays, scalar), b.on_device(arrays, scalar))
            }
        }
    }
}

fn assert_same<T: PartialOrd + Debug>(found: &ArrayD<T>, expected: &ArrayD<T>, case: &str) {
    let is_nan = |it: &T| it.partial_cmp(it).is_none();
    assert_eq!(found.shape(), expected.shape(), "{case}");
    for ((at, found), expected) in found.indexed_iter().zip(expected) {
        let is_same = found == expected || is_nan(found) && is_nan(expected);
        assert!(is_same, "{case}: {found:?} at {at:?}, and {expected:?} is right");
    }
}

/// `reduce` of each set of elements that differ along `axes`, in row-major order.
fn reduced<T: Copy, R>(all: &ArrayD<T>, axes: &[usize], reduce: impl Fn(&[T]) -> R) -> ArrayD<R> {
    let (inner, outer): (Vec<_>, Vec<_>) = (0..all.ndim()).partition(|axis| axes.contains(axis));
    let lengths = |axes: &[usize]| Vec::from_iter(axes.iter().map(|&axis| all.shape()[axis]));
    let (shape, size) = (lengths(&outer), lengths(&inner).iter().product::<usize>());
    let elements =
        Vec::from_iter(all.view().permuted_axes([outer, inner].concat()).iter().copied());
    let results =
        (0..shape.iter().product()).map(|set: usize| reduce(&elements[set * size..][..size]));
    ArrayD::from_shape_vec(shape.clone(), results.collect()).unwrap()
}

fn first_greatest<T: PartialOrd>(set: &[T]) -> usize {
    let is_nan = |it: &T| it.partial_cmp(it).is_none();
    let greatest = (0..set.len()).fold(0, |best, at| if set[at] > set[best] { at } else { best });
    set.iter().position(is_nan).unwrap_or(greatest)
}

fn compare<T: Exact>(seed: u64) -> Result<()> {
    let (stream, mut rng) = (stream(), Rng::with_seed(seed));
    for turn in 0..3 {
        let tree = Tree::draw(turn + 1, &mut rng);
        for _ in 0..16 {
            let shape = random::shape(&mut rng);
            let arrays = [(); OPERANDS].map(|()| {
                let own = random::within(&shape, &mut rng);
                Strided::new(&stream, &own, &mut rng, T::draw)
            });
            let (scalar, strides) =
                (T::draw(&mut rng), arrays.each_ref().map(|it| it.view().strides().to_vec()));
            let case = format!("{tree:?} of {shape:?} with strides {strides:?}");
            let expected = tree.on_host(&shape, &arrays, scalar);

            let mut output = Strided::new(&stream, &shape, &mut rng, T::draw);
            let mut whole = output.whole.download()?;
            output.view_mut().assign(
                tree.on_device(&arrays.each_ref().map(|it| it.view().into_expr()), scalar),
            )?;
            whole.slice_mut(&output.part).assign(&expected);
            assert_same(&output.whole.download()?, &whole, &case);

            let views =
                arrays.each_ref().map(|it| it.view().broadcast(&shape[..]).unwrap().into_expr());
            let values = tree.on_device(&views, scalar);
            let mut axes = random::shuffled(shape.len(), &mut rng);
            axes.truncate(rng.usize(..=shape.len()));
            let (axes, case) = (&axes[..], format!("{case} over {axes:?}"));
            if turn == 1 {
                let found = values.cast::<f64>().sum_axis(axes).download()?;
                let sum = |map: fn(f64) -> f64| {
                    reduced(&expected, axes, |set| set.iter().map(|it| map(it.real())).sum::<f64>())
                };
                Zip::from(&found).and(&sum(|it| it)).and(&sum(f64::abs)).for_each(
                    |found, sum, size| {
                        assert!((found - sum).abs() <= 1e-12 * size || !size.is_finite(), "{case}");
                    },
                );
            } else if axes.iter().any(|&axis| shape[axis] == 0) {
                assert!(values.max_axis(axes).eval().is_err(), "{case}");
            } else if turn == 0 {
                let greatest = reduced(&expected, axes, |set| set[first_greatest(set)]);
                assert_same(&values.max_axis(axes).download()?, &greatest, &case);
            } else {
                let first = reduced(&expected, axes, first_greatest);
                assert_same(&values.argmax_axis(axes).download()?, &first, &case);
            }
        }
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn random_float_expressions_agree_with_ndarray() -> Result<()> {
    compare::<f32>(1)?;
    compare::<f64>(2)
}

#[test]
#[ignore = "needs a GPU"]
fn random_integer_expressions_agree_with_ndarray() -> Result<()> {
    compare::<u8>(3)?;
    compare::<i16>(4)?;
    compare::<i32>(5)?;
    compare::<i64>(6)
}

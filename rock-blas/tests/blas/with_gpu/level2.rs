//! Level 2 against the reference. What a routine must not read is NaN.

use rock_blas::{Complex64, Diagonal, Field, Float, Op, Real, Triangle, bf16, f16};

use crate::case::{ANY, Case, Held, Number, Role, for_types, sweep};
use crate::reference::{Dense, NAN, inside, packing};

/// Past the blocks of 32 and 64 that these kernels work in.
const LARGE: &[[usize; 3]] = &[[67, 131, 9], [130, 33, 70]];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Format {
    Full,
    Band,
    Packed,
}

const FORMATS: [Format; 3] = [Format::Full, Format::Band, Format::Packed];

/// One triangle of a matrix of order `n`, whose diagonal dominates so that it is well conditioned.
pub(super) struct Half<T: Number> {
    pub(super) held: Held<T>,
    /// The stored triangle of an item, in a square matrix.
    pub(super) full: Box<dyn Fn(Dense) -> Dense>,
}

impl<T: Number> Half<T> {
    pub(super) fn new(
        case: &mut Case<'_>,
        (format, triangle, diagonal): (Format, Triangle, Diagonal),
        n: usize,
    ) -> Self {
        let element = |i: usize, j: usize, z: Complex64| match inside(triangle, i, j) {
            true if i != j => z / n as f64,
            true if diagonal == Diagonal::NonUnit => z + 2.0,
            _ => NAN,
        };
        let k = case.size[2];
        let upper = if triangle == Triangle::Upper { k } else { 0 };
        match format {
            Format::Full => {
                Self { held: case.operand(Role::Matrix, n, n, &element), full: Box::new(|a| a) }
            }
            Format::Band => Self {
                held: case.operand(Role::Matrix, k + 1, n, &|row, j, z| {
                    (row + j)
                        .checked_sub(upper)
                        .filter(|&i| i < n)
                        .map_or(NAN, |i| element(i, j, z))
                }),
                full: Box::new(move |a| a.unband(n, upper)),
            },
            Format::Packed => {
                let places = packing(triangle, n);
                let element = |at: usize, _, z| element(places[at].0, places[at].1, z);
                let held = case.operand(Role::Vector, places.len(), 1, &element);
                Self { held, full: Box::new(move |a| a.unpack(triangle, n)) }
            }
        }
    }

    pub(super) fn was(&self, item: usize) -> Dense {
        (self.full)(self.held.was(item))
    }
}

#[test]
#[ignore = "needs a device"]
fn gemv_and_gemv_mixed() {
    fn test<T: Float<Compute: Number> + Number>() {
        sweep::<T>(LARGE, &|case| {
            case.terms_are_rounded_to::<T>();
            let ([m, n, _], alpha, beta) = (case.size, case.scalar(), case.scalar());
            let (a, x) = (case.matrix::<T>(m, n), case.vector::<T>(n));
            let mut y = case.output::<T>(Role::VectorOut, (m, 1), beta.value);
            case.ok(case.blas.gemv(alpha.get(), a.m(), x.v(), beta.get(), y.v_mut()));
            case.check(&y, &|i| &a.was(i) * &x.was(i) * alpha.value + y.was(i) * beta.value);
        });
    }
    fn mixed<T: Float<Compute = f32> + Number>() {
        sweep::<T>(LARGE, &|case| {
            case.terms_are_rounded_to::<T>();
            let ([m, n, _], alpha, beta) = (case.size, case.scalar(), case.scalar());
            let (a, x) = (case.matrix::<T>(m, n), case.vector::<T>(n));
            let mut y = case.output::<f32>(Role::VectorOut, (m, 1), beta.value);
            case.ok(case.blas.gemv_mixed(alpha.get(), a.m(), x.v(), beta.get(), y.v_mut()));
            case.check(&y, &|i| &a.was(i) * &x.was(i) * alpha.value + y.was(i) * beta.value);
        });
    }
    for_types!(test and halves);
    for_types!(mixed: f16, bf16);
}

#[test]
#[ignore = "needs a device"]
fn gbmv() {
    fn test<T: Field + Number>() {
        sweep::<T>(LARGE, &|case| {
            let ([m, n, lower], alpha, beta) = (case.size, case.scalar(), case.scalar());
            let (op, upper) = (case.op(), case.pick(&[0, 1, 5]));
            let a = case.operand::<T>(Role::Matrix, lower + 1 + upper, n, &|row, j, z| {
                if (upper..upper + m).contains(&(row + j)) { z } else { NAN }
            });
            let (rows, cols) = if op == Op::None { (m, n) } else { (n, m) };
            let x = case.vector::<T>(cols);
            let mut y = case.output::<T>(Role::VectorOut, (rows, 1), beta.value);
            case.ok(case.blas.gbmv(op, lower, alpha.get(), a.m(), x.v(), beta.get(), y.v_mut()));
            case.check(&y, &|i| {
                &a.was(i).unband(m, upper).op(op) * &x.was(i) * alpha.value + y.was(i) * beta.value
            });
        });
    }
    for_types!(test);
}

type Symv<T> = fn(&rock_blas::Blas, Triangle, Terms<'_, T>) -> rock_blas::Result<()>;
type Terms<'a, T> = (
    rock_blas::Scalar<'a, T>,
    &'a Held<T>,
    rock_blas::VectorRef<'a, T, rock_blas::Batched>,
    rock_blas::Scalar<'a, T>,
    rock_blas::VectorMut<'a, T, rock_blas::Batched>,
);

fn check_symv<T: Number>(format: Format, hermitian: bool, routine: Symv<T>) {
    sweep::<T>(LARGE, &|case| {
        let (n, triangle) = (case.size[0], case.triangle());
        let (alpha, beta, x) = (case.scalar(), case.scalar(), case.vector::<T>(n));
        let a = Half::<T>::new(case, (format, triangle, Diagonal::NonUnit), n);
        let mut y = case.output::<T>(Role::VectorOut, (n, 1), beta.value);
        case.ok(routine(case.blas, triangle, (alpha.get(), &a.held, x.v(), beta.get(), y.v_mut())));
        case.check(&y, &|i| {
            &a.was(i).symmetric(triangle, hermitian) * &x.was(i) * alpha.value
                + y.was(i) * beta.value
        });
    });
}

#[test]
#[ignore = "needs a device"]
fn symmetric_and_hermitian_products_in_each_format() {
    fn test<T: Field + Number>() {
        check_symv::<T>(Format::Full, false, |o, t, (p, a, x, q, y)| o.symv(t, p, a.m(), x, q, y));
        check_symv::<T>(Format::Full, true, |o, t, (p, a, x, q, y)| o.hemv(t, p, a.m(), x, q, y));
        check_symv::<T>(Format::Band, true, |o, t, (p, a, x, q, y)| o.hbmv(t, p, a.m(), x, q, y));
        check_symv::<T>(Format::Packed, true, |o, t, (p, a, x, q, y)| o.hpmv(t, p, a.v(), x, q, y));
    }
    fn real<T: Real + Number>() {
        check_symv::<T>(Format::Band, false, |o, t, (p, a, x, q, y)| o.sbmv(t, p, a.m(), x, q, y));
        check_symv::<T>(Format::Packed, false, |o, t, (p, a, x, q, y)| {
            o.spmv(t, p, a.v(), x, q, y)
        });
    }
    for_types!(test);
    for_types!(real: f32, f64);
}

#[test]
#[ignore = "needs a device"]
fn triangular_products_and_solves_in_each_format() {
    fn test<T: Field + Number>() {
        for format in FORMATS {
            sweep::<T>(LARGE, &|case| {
                let (n, blas, t, d) = (case.size[0], case.blas, case.triangle(), case.diagonal());
                let op = if format == Format::Full { Op::None } else { case.op() };
                let a = Half::<T>::new(case, (format, t, d), n);
                let (mut x, mut y) = (case.vector_out::<T>(n), case.vector_out::<T>(n));
                let (held, to_multiply, to_solve) = (&a.held, x.v_mut(), y.v_mut());
                case.ok(match format {
                    Format::Full => blas.trmv(t, d, held.m(), to_multiply),
                    Format::Band => blas.tbmv(t, op, d, held.m(), to_multiply),
                    Format::Packed => blas.tpmv(t, op, d, held.v(), to_multiply),
                });
                case.ok(match format {
                    Format::Full => blas.trsv(t, d, held.m(), to_solve),
                    Format::Band => blas.tbsv(t, op, d, held.m(), to_solve),
                    Format::Packed => blas.tpsv(t, op, d, held.v(), to_solve),
                });
                let a = |i| a.was(i).triangular(t, d).op(op);
                case.check(&x, &|i| &a(i) * &x.was(i));
                for (i, solution) in y.download(&case.story).iter().enumerate() {
                    case.assert_near::<T>(&y.was(i), &(&a(i) * solution));
                }
            });
        }
    }
    for_types!(test);
}

#[test]
#[ignore = "needs a device"]
fn ger_and_gerc() {
    fn test<T: Field + Number>() {
        sweep::<T>(LARGE, &|case| {
            let ([m, n, _], alpha) = (case.size, case.scalar());
            let (x, y) = (case.vector::<T>(m), case.vector::<T>(n));
            let [mut a, mut b] = [(); 2].map(|()| case.operand::<T>(Role::MatrixOut, m, n, ANY));
            case.ok(case.blas.ger(alpha.get(), x.v(), y.v(), a.m_mut()));
            case.check(&a, &|i| &x.was(i) * &y.was(i).t() * alpha.value + a.was(i));
            case.ok(case.blas.gerc(alpha.get(), x.v(), y.v(), b.m_mut()));
            case.check(&b, &|i| &x.was(i) * &y.was(i).op(Op::Adjoint) * alpha.value + b.was(i));
        });
    }
    for_types!(test);
}

type Update<T, S> =
    fn(&rock_blas::Blas, Triangle, rock_blas::Scalar<'_, S>, [&Held<T>; 2], &mut Held<T>) -> Done;
type Done = rock_blas::Result<()>;

fn check_update<T: Number, S: Number>(format: Format, op: Op, rank: u8, routine: Update<T, S>) {
    sweep::<T>(&LARGE[..1], &|case| {
        let (n, triangle, alpha) = (case.size[0], case.triangle(), case.scalar::<S>());
        let (x, y, hermitian) = (case.vector::<T>(n), case.vector::<T>(n), op == Op::Adjoint);
        let element = |i, j, z: Complex64| if hermitian && i == j { z.re.into() } else { z };
        let places = packing(triangle, n);
        let mut a = match format {
            Format::Packed => case.operand::<T>(Role::DenseOut, places.len(), 1, &|at, _, z| {
                element(places[at].0, places[at].1, z)
            }),
            _ => case.operand::<T>(Role::MatrixOut, n, n, &element),
        };
        case.ok(routine(case.blas, triangle, alpha.get(), [&x, &y], &mut a));
        case.check(&a, &|i| {
            let term = &x.was(i) * &[&x, &y][usize::from(rank - 1)].was(i).op(op) * alpha.value;
            let update = if rank == 1 { term } else { term.op(op) + term };
            match format {
                Format::Packed => update.pack(triangle) + a.was(i),
                _ => (update + a.was(i)).only(triangle, &a.was(i)),
            }
        });
    });
}

#[test]
#[ignore = "needs a device"]
fn symmetric_and_hermitian_updates_in_each_format() {
    use Format::{Full, Packed};
    use Op::{Adjoint, Transpose};
    fn test<T: Field<Real: Number> + Number>() {
        check_update::<T, T>(Full, Transpose, 1, |o, t, p, [x, _], a| {
            o.syr(t, p, x.v(), a.m_mut())
        });
        check_update::<T, T>(Packed, Transpose, 1, |o, t, p, [x, _], a| {
            o.spr(t, p, x.v(), a.v_mut())
        });
        check_update::<T, T::Real>(Full, Adjoint, 1, |o, t, p, [x, _], a| {
            o.her(t, p, x.v(), a.m_mut())
        });
        check_update::<T, T::Real>(Packed, Adjoint, 1, |o, t, p, [x, _], a| {
            o.hpr(t, p, x.v(), a.v_mut())
        });
        check_update::<T, T>(Full, Transpose, 2, |o, t, p, [x, y], a| {
            o.syr2(t, p, x.v(), y.v(), a.m_mut())
        });
        check_update::<T, T>(Full, Adjoint, 2, |o, t, p, [x, y], a| {
            o.her2(t, p, x.v(), y.v(), a.m_mut())
        });
        check_update::<T, T>(Packed, Adjoint, 2, |o, t, p, [x, y], a| {
            o.hpr2(t, p, x.v(), y.v(), a.v_mut())
        });
    }
    fn real<T: Real + Number>() {
        check_update::<T, T>(Packed, Transpose, 2, |o, t, p, [x, y], a| {
            o.spr2(t, p, x.v(), y.v(), a.v_mut())
        });
    }
    for_types!(test);
    for_types!(real: f32, f64);
}

//! Matrix products, by rocBLAS itself and by rock's engine, against a sum in `f64` on the CPU.

use anyhow::Result;
use rock_blas::{
    Batched, Blas, Complex32, Complex64, GemmBackend, MatrixMut, MatrixRef, Order, f16,
};
use rock_hip::{Buffer, SliceMut, Stream};
use rock_kernels::{Engine, Op, Shape};

use crate::host::{self, Number, Random};
use crate::libraries;
use crate::report::Report;

/// `count` products of an m by k and a k by n matrix, each stored by columns or transposed.
#[derive(Clone, Copy)]
struct Case {
    kind: &'static str,
    sizes: [usize; 3],
    transposed: [bool; 2],
    count: usize,
    beta: f64,
}

const fn case(kind: &'static str, sizes: [usize; 3], ops: &[u8; 2], count: usize) -> Case {
    Case { kind, sizes, transposed: [ops[0] == b'T', ops[1] == b'T'], count, beta: -0.5 }
}

const RAGGED: Case = case("ragged", [67, 45, 71], b"NN", 1);
const TINY: Case = case("tiny", [5, 3, 7], b"NN", 1);
/// Libraries choose other kernels for each kind of shape, and each kind has had wrong ones. The
/// 4096 by 64 by 27 is a first convolution, and is wrong wherever m and n are confused.
const CASES: [Case; 11] = [
    RAGGED,
    Case { kind: "beta 0, over NaN,", beta: 0.0, ..RAGGED },
    case("ragged", [45, 67, 33], b"TN", 1),
    case("ragged", [33, 71, 45], b"NT", 1),
    case("ragged", [71, 33, 67], b"TT", 1),
    case("tiles", [259, 261, 40], b"NN", 1),
    // Large enough for a kernel that reorders its workgroups, as Tensile's wrong ones on gfx803 do.
    case("wide", [1024, 256, 64], b"NN", 1),
    case("skinny", [4096, 64, 27], b"NN", 1),
    case("skinny", [1, 300, 129], b"NN", 1),
    case("deep", [17, 9, 4099], b"NN", 1),
    case("batched", [13, 9, 11], b"NN", 37),
];
const ALPHA: f64 = 1.5;
/// The tiny product is repeated in bursts, with no waiting inside one.
const BURSTS: usize = 32;
const BURST: usize = 64;

/// What either multiplier takes.
trait Element:
    Number + rock_blas::Float<Compute: Number> + rock_kernels::Element<Compute: Number>
{
}

impl<T> Element for T where
    T: Number + rock_blas::Float<Compute: Number> + rock_kernels::Element<Compute: Number>
{
}

enum Multiplier {
    Engine(Engine),
    Rocblas(Box<Blas>),
}

pub(crate) fn run_engine(stream: &Stream, report: &mut Report) -> Result<()> {
    run(&mut Multiplier::Engine(Engine::new(stream)?), stream, report);
    Ok(())
}

pub(crate) fn run_rocblas(stream: &Stream, report: &mut Report) -> Result<()> {
    libraries::rocblas(stream.device())?;
    let blas = Box::new(Blas::new(stream)?);
    blas.set_gemm_backend(Some(GemmBackend::Rocblas))?;
    run(&mut Multiplier::Rocblas(blas), stream, report);
    Ok(())
}

fn run(by: &mut Multiplier, stream: &Stream, report: &mut Report) {
    CASES.iter().for_each(|case| check::<f32>(by, stream, case, report));
    check::<f64>(by, stream, &RAGGED, report);
    check::<Complex32>(by, stream, &RAGGED, report);
    check::<f16>(by, stream, &RAGGED, report);
    let name = format!("{}, {} times", TINY.name("f32"), BURSTS * BURST);
    report.check(name, 0.0, &mut || repeat(by, stream));
}

/// The error is the worst element's, as a share of the size of the terms that make it.
fn check<T: Element>(by: &mut Multiplier, stream: &Stream, case: &Case, report: &mut Report) {
    // Products of f16 are summed in f32 and rounded once.
    let limit = T::EPSILON * if size_of::<T>() == 2 { 1.0 } else { 8.0 };
    report.check(case.name(T::NAME), limit, &mut || {
        let mut random = Random::new();
        let [a, b, c] =
            case.lengths().map(|len| (0..len).map(|_| random.next::<T>()).collect::<Vec<_>>());
        let nan = T::round_from(f64::NAN.into());
        let old = if case.beta == 0.0 { &vec![nan; c.len()] } else { &c };
        let mut result = Buffer::upload(stream, old)?;
        let factors = [&Buffer::upload(stream, &a)?, &Buffer::upload(stream, &b)?];
        by.multiply(case, factors, result.as_slice_mut())?;
        let widen = |numbers: Vec<T>| numbers.into_iter().map(T::widen).collect::<Vec<_>>();
        let expected = case.product(&[a, b, c].map(widen));
        let pairs = widen(result.download()?).into_iter().zip(expected);
        Ok(host::worst(pairs.map(|(got, (want, size))| (got - want).norm() / size)))
    });
}

/// Small integers make every correct sum exact. The error is the share of results that are not.
fn repeat(by: &mut Multiplier, stream: &Stream) -> Result<f64> {
    let mut random = Random::new();
    let integers = |len| (0..len).map(|_| (8.0 * random.next::<f32>()).round()).collect::<Vec<_>>();
    let [a, b, c] = TINY.lengths().map(integers);
    let expected = TINY.product(&[&a, &b, &c].map(|it| it.iter().map(|x| x.widen()).collect()));
    let expected: Vec<_> = expected.into_iter().map(|(value, _)| f32::round_from(value)).collect();
    let factors = [&Buffer::upload(stream, &a)?, &Buffer::upload(stream, &b)?];
    let mut results = Buffer::zeroed(stream, BURST * c.len())?;
    let mut wrong = 0;
    for _ in 0..BURSTS {
        results.copy_from_host(&c.repeat(BURST))?;
        for start in (0..results.len()).step_by(c.len()) {
            by.multiply(&TINY, factors, results.slice_mut(start..start + c.len())?)?;
        }
        wrong += results.download()?.chunks(c.len()).filter(|result| *result != expected).count();
    }
    Ok(wrong as f64 / (BURSTS * BURST) as f64)
}

impl Multiplier {
    /// Queues `C = ALPHA A B + beta C`.
    fn multiply<T: Element>(
        &mut self,
        case: &Case,
        [a, b]: [&Buffer<T>; 2],
        c: SliceMut<'_, T>,
    ) -> Result<()> {
        fn factor<N: Number>(value: f64) -> N {
            N::round_from(value.into())
        }
        let ([m, n, k], batch) = (case.sizes, Batched(case.count));
        match self {
            Self::Engine(engine) => {
                let [op_a, op_b] =
                    case.transposed.map(|it| if it { Op::Transpose } else { Op::None });
                let shape = Shape::new(op_a, op_b, m, n, k).batch(case.count);
                Ok(engine.gemm::<T, T>(&shape, factor(ALPHA), a, b, factor(case.beta), c)?)
            }
            Self::Rocblas(blas) => {
                let view = |buffer, (rows, cols), is_transposed| {
                    let (order, ld) = if is_transposed {
                        (Order::RowMajor, cols)
                    } else {
                        (Order::ColumnMajor, rows)
                    };
                    MatrixRef::from_slice(buffer, batch, (rows, cols), order, ld, rows * cols)
                };
                let (a, b) =
                    (view(a, (m, k), case.transposed[0])?, view(b, (k, n), case.transposed[1])?);
                let c = MatrixMut::from_slice(c, batch, (m, n), Order::ColumnMajor, m, m * n)?;
                let [alpha, beta] =
                    [ALPHA, case.beta].map(factor::<<T as rock_blas::Element>::Compute>);
                Ok(blas.gemm::<T>(alpha, a, b, beta, c)?)
            }
        }
    }
}

impl Case {
    fn name(&self, element: &str) -> String {
        let ([m, n, k], [a, b]) =
            (self.sizes, self.transposed.map(|it| if it { 'T' } else { 'N' }));
        let count =
            if self.count > 1 { format!(", {} of them", self.count) } else { String::new() };
        format!("{element} {} {a}{b} {m}x{n}x{k}{count}", self.kind)
    }

    fn lengths(&self) -> [usize; 3] {
        let [m, n, k] = self.sizes;
        [m * k, k * n, m * n].map(|len| len * self.count)
    }

    /// Each element of the result, with a bound on the sum of its terms' sizes.
    fn product(&self, [a, b, c]: &[Vec<Complex64>; 3]) -> Vec<(Complex64, f64)> {
        let [m, n, k] = self.sizes;
        // The rows of A or the columns of B, each with its norm.
        let lines = |matrix: &[Complex64], count: usize, is_contiguous: bool| {
            let at =
                |line, depth| if is_contiguous { line * k + depth } else { line + depth * count };
            let line = |line| (0..k).map(|depth| matrix[at(line, depth)]).collect::<Vec<_>>();
            let norm = |line: &[Complex64]| line.iter().map(|x| x.norm_sqr()).sum::<f64>().sqrt();
            (0..count).map(line).map(|line| (norm(&line), line)).collect::<Vec<_>>()
        };
        let mut result = Vec::with_capacity(c.len());
        for (a, b) in a.chunks(m * k).zip(b.chunks(k * n)) {
            let rows = lines(a, m, self.transposed[0]);
            for (column_norm, column) in lines(b, n, !self.transposed[1]) {
                for (row_norm, row) in &rows {
                    let sum: Complex64 = row.iter().zip(&column).map(|(x, y)| x * y).sum();
                    let old = self.beta * c[result.len()];
                    result.push((ALPHA * sum + old, ALPHA * row_norm * column_norm + old.norm()));
                }
            }
        }
        result
    }
}

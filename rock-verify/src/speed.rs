//! Times rock's GEMM against the installed rocBLAS's, for `rock tune`.

use std::time::Duration;

use anyhow::Result;
use rock_blas::{
    Blas, Complex32, Complex64, Element, GemmBackend, Matrix, Order, Single, bf16, f16,
};
use rock_core::tensile::{self, Status};
use rock_hip::{Buffer, Stream};
use rock_kernels::tune;
use rock_kernels::{DataType, Engine, Op, Shape};

/// The comparison with rocBLAS doubles its size until a product takes this long.
const LONG_ENOUGH: Duration = Duration::from_millis(1);
const MOST_SIDE: usize = 4096;

/// The installed rocBLAS, and whether it has Tensile's kernels for the device.
pub fn find_rocblas(stream: &Stream) -> Result<(Blas, bool)> {
    let blas = Blas::new(stream)?;
    blas.set_gemm_backend(Some(GemmBackend::Rocblas))?;
    let status =
        tensile::status(rock_blas_sys::LIBRARY.load()?, &stream.device().arch().to_string())?;
    Ok((blas, matches!(status, Status::Ready(_))))
}

/// The geometric mean of rocBLAS's time over ours, on a large square, a small one, a shallow
/// product and one of few columns.
pub fn compare(blas: &Blas, input: DataType) -> Result<f64> {
    let engine = &mut Engine::new(blas.stream())?;
    let mut time = |sizes| match input {
        DataType::F16 => time_both(engine, blas, sizes, f16::from_f32),
        DataType::Bf16 => time_both(engine, blas, sizes, bf16::from_f32),
        DataType::F64 => time_both(engine, blas, sizes, f64::from),
        DataType::C32 => time_both(engine, blas, sizes, Complex32::cis),
        DataType::C64 => time_both(engine, blas, sizes, |x| Complex64::cis(x.into())),
        DataType::I8 => time_both(engine, blas, sizes, |x| (100.0 * x) as i8),
        _ => time_both(engine, blas, sizes, |x| x),
    };
    let mut side = 64;
    while side < MOST_SIDE && time([side; 3])?[0] < LONG_ENOUGH {
        side *= 2;
    }
    let shapes = [[side; 3], [side / 4; 3], [side, side, side / 32], [side, 8, side]];
    let mut logs = 0.0;
    for sizes in shapes {
        let [ours, theirs] = time(sizes)?;
        logs += theirs.div_duration_f64(ours).ln();
    }
    Ok((logs / shapes.len() as f64).exp())
}

/// Our time and rocBLAS's for a row-major A by a column-major B, which is how a neural network's
/// layer has them. Ours needs an engine for split-K, since both are timed in a graph.
fn time_both<T, Sum>(
    engine: &mut Engine,
    blas: &Blas,
    [m, n, k]: [usize; 3],
    from: fn(f32) -> T,
) -> Result<[Duration; 2]>
where
    T: Element<Compute = Sum> + rock_kernels::Element<Compute = Sum>,
    Sum: Element + rock_kernels::Element,
{
    let stream = blas.stream();
    let random = |len| {
        let values: Vec<_> = (0..len).map(|_| from(2.0 * fastrand::f32() - 1.0)).collect();
        Buffer::upload(stream, &values)
    };
    let (a, b, mut c) = (random(m * k)?, random(k * n)?, Buffer::<Sum>::zeroed(stream, m * n)?);
    let shape = Shape::new(Op::Transpose, Op::None, m, n, k);
    let ours =
        tune::time(stream, || engine.gemm::<T, Sum>(&shape, Sum::ONE, &a, &b, Sum::ZERO, &mut c))?;

    let a = Matrix::from_buffer(a, Single, m, k, Order::RowMajor)?;
    let b = Matrix::from_buffer(b, Single, k, n, Order::ColumnMajor)?;
    let mut c = Matrix::from_buffer(c, Single, m, n, Order::ColumnMajor)?;
    Ok([ours, tune::time(stream, || blas.gemm_mixed::<T>(Sum::ONE, &a, &b, Sum::ZERO, &mut c))?])
}

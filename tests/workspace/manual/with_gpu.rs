//! The manual's Rust that no example has.

use ndarray::{Array4, array};
use rock_blas::{Blas, Matrix, Vector};
use rock_hip::{Buffer, Device};
use rock_miopen::{Activation, Convolution, Layout, Plan, Tensor};
use rock_solver::Solver;

type Outcome = Result<(), Box<dyn std::error::Error>>;

#[test]
#[ignore = "needs a GPU"]
fn a_kernel_scales_and_a_graph_copies() -> Outcome {
    use rock_hip::{Buffer, Device, Grid, Module, Source};

    let device = Device::best()?;
    let stream = device.stream()?;
    let mut x = Buffer::upload(&stream, &[1.0f32, 2.0, 3.0])?;

    let text = r#"extern "C" __global__ void scale(float a, float* x) { x[threadIdx.x] *= a; }"#;
    let code = Source::new("scale.hip", text).compile(device.arch())?;
    // SAFETY: each of the three threads touches its own element of `x`.
    unsafe {
        let scale = Module::load(device, code.bytes())?.function("scale")?;
        scale.launch(&stream, Grid::new(1, 3), [&2.0f32, &x.as_slice_mut()])?;
    }
    assert_eq!(x.download()?, [2.0, 4.0, 6.0]);

    let mut y = Buffer::zeroed(&stream, 3)?;
    let graph = stream.capture(|| y.as_slice_mut().copy_from(&x))?;
    graph.replay()?;
    assert_eq!(y.download()?, [2.0, 4.0, 6.0]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn an_option_reaches_a_kernel_that_is_compiled_at_run_time() -> Outcome {
    use rock_hip::{Grid, Module, Source};

    let (device, text) =
        (Device::best()?, r#"extern "C" __global__ void fill(int* x) { *x = TILE; }"#);
    let code = Source::new("fill.hip", text).option("-DTILE=16").compile(device.arch())?;
    // SAFETY: the code is the text above.
    let fill = unsafe { Module::load(device, code.bytes()) }?.function("fill")?;
    let stream = device.stream()?;
    let mut x = Buffer::<i32>::zeroed(&stream, 1)?;
    // SAFETY: one thread writes one element.
    unsafe { fill.launch(&stream, Grid::new(1, 1), [&x.as_slice_mut()]) }?;
    assert_eq!(x.download()?, [16]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn matrices_are_multiplied() -> Outcome {
    let (a_host, b_host) = (array![[1.0f32, 2.0], [3.0, 4.0]], array![[5.0], [6.0]]);
    let stream = Device::best()?.stream()?;
    let blas = Blas::new(&stream)?;
    let a = Matrix::upload(&stream, &a_host)?;
    let b = Matrix::upload(&stream, &b_host)?;
    let c = blas.matmul(a.t(), &b)?.download()?;
    assert_eq!(c, a_host.t().dot(&b_host));
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_system_is_solved_and_a_line_is_fitted() -> Outcome {
    let stream = Device::best()?.stream()?;
    let a = Matrix::upload(&stream, &array![[2.0f64, 0.0], [0.0, 4.0]])?;
    let tall = Matrix::upload(&stream, &array![[1.0f64], [1.0]])?;
    let (b, y) = (Vector::upload(&stream, &[2.0, 2.0])?, Vector::upload(&stream, &[1.0, 3.0])?);
    let solver = Solver::new(&stream)?;
    let lu = solver.lu(&a)?;
    let x = lu.solve(&b)?.download()?;
    let fit = solver.least_squares(&tall, &y)?;
    assert_eq!(x, array![1.0, 0.5]);
    assert!((fit.download()?[0] - 2.0).abs() < 1e-12);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_picture_is_convolved() -> Outcome {
    let stream = Device::best()?.stream()?;
    let (pictures, filter) = (Array4::<f32>::ones((1, 3, 8, 8)), Array4::ones((4, 3, 3, 3)));
    let x = Tensor::upload(&stream, &pictures, Layout::Nhwc)?;
    let w = Tensor::upload(&stream, &filter, Layout::Nhwc)?;

    let convolution = Convolution::new(w.shape()).padding([1, 1]).activation(Activation::Relu);
    let plan = Plan::new(&stream, convolution, x.shape())?;
    let mut y = Tensor::zeroed(&stream, plan.output_shape())?;
    plan.run(&x, &w, &mut y)?;
    let y = y.download()?;
    assert_eq!([y[[0, 0, 0, 0]], y[[0, 3, 4, 4]]], [12.0, 27.0]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_view_goes_into_blas() -> Outcome {
    use rock_array::{Array, s};

    let stream = Device::best()?.stream()?;
    let blas = Blas::new(&stream)?;
    let a = Array::upload(&stream, &array![[1.0f32, 2.0, 3.0], [4.0, 5.0, 6.0]])?;
    let left = a.slice(s![.., ..2])?;
    let gram = blas.matmul(left.t(), left)?;
    let flat = Array::from(gram).t().reshape(4)?.download()?;
    assert_eq!(flat, array![17.0, 22.0, 22.0, 29.0]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_template_is_named_as_it_is_written() -> Outcome {
    use rock_hip::{Grid, Module, Source};

    let device = Device::best()?;
    let (stream, n) = (device.stream()?, 3usize);
    let mut x = Buffer::upload(&stream, &[1.0f32, 2.0, 3.0])?;
    let text = "template <class T> __global__ void scale(size_t n, T a, T* x) {
        if (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n) x[i] *= a;
    }";
    let code = Source::new("scale.hip", text).instantiate("scale<float>").compile(device.arch())?;
    // SAFETY: the code is the compiler's, and has no variables.
    let scale = unsafe { Module::load(device, code.bytes()) }?.function("scale<float>")?;
    // SAFETY: the kernel stays within `n` elements.
    unsafe { scale.launch(&stream, Grid::covering(n, 256), [&n, &2.0f32, &x.as_slice_mut()]) }?;
    assert_eq!(x.download()?, [2.0, 4.0, 6.0]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn expressions_are_evaluated_in_each_way() -> Outcome {
    use rock_array::prelude::*;

    let stream = Device::best()?.stream()?;
    let mut x = Array::upload(&stream, &array![[10.0f32, 0.0]])?;
    let (row, mut out) = (Array::zeros(&stream, 2)?, Array::zeros(&stream, (1, 2))?);
    let y = (2.0 * &x + &row).tanh().eval()?;
    out.assign(y.greater(0.5).if_else(&y, 0.0))?;
    x.update(|x| x * 0.9 + &y)?;
    let error = (&x - &y).pow2().mean().item()?;
    assert_eq!((out.download()?, error), (array![[1.0, 0.0]], 40.5));
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_numpy_user_fits_a_line() -> Outcome {
    use rock_array::prelude::*;

    let stream = Device::best()?.stream()?;
    let t = Array::linspace(&stream, 0.0f32, 1.0, 50)?;
    let y = (3.0 * &t - 1.0 + (&t * 90.0).sin() * 0.01).eval()?;
    let ones = Array::ones(&stream, 50)?;
    let a = rock_array::stack(1, &[t.view(), ones.view()])?;
    let fit = Solver::new(&stream)?.least_squares(&a, &y)?;
    let line = Blas::new(&stream)?.matmul(&a, &fit)?;
    let worst = (&line - &y).abs().max().item()?;
    println!("{fit:.2}, off by at most {worst:.2}");
    assert_eq!(format!("{fit:.2} {worst:.2}"), "[3.00, -1.00] 0.01");
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn attention_reads_a_cache() -> Outcome {
    use rock_array::Array;
    use rock_miopen::{Attention, KvCache};

    let stream = Device::best()?.stream()?;
    let (q, k) =
        (Array::<f32, _>::ones(&stream, (1, 8, 5, 64))?, Array::ones(&stream, (1, 2, 5, 64))?);
    let v = k.clone();
    let mut cache = KvCache::new(&stream, [1, 2, 128, 64])?;
    cache.append(&k, &v)?;
    let y = Attention::new().causal().apply(&q, cache.keys(), cache.values())?;
    assert!(y.download()?.iter().all(|it| (it - 1.0).abs() < 1e-6));
    Ok(())
}

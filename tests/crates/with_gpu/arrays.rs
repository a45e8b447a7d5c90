//! Any array goes into any crate, and into a kernel, with its layout.

use half::f16;
use ndarray::{Array2, array};
use rock_array::{Array, Ix2, s};
use rock_blas::{Blas, Matrix, Order, Vector};
use rock_hip::{Buffer, Error, ErrorKind, Grid, Result};
use rock_miopen::{Activation, Layout, Over, Plan, Shape, Softmax, Tensor};
use rock_solver::Solver;

use super::{kernel, stream};

#[test]
#[ignore = "needs a GPU"]
fn softmax_sees_the_same_matrix_in_either_order() -> Result<()> {
    let (stream, host) = (stream(), array![[0.0f32, 1.0, 2.0], [5.0, 3.0, 3.0]]);
    let x = Matrix::upload(&stream, &host)?;
    let same = Blas::new(&stream)?.matmul(&x, &Matrix::identity(&stream, 3)?)?;
    assert_ne!(x.order(), same.order());
    let shape = Shape::new([2, 3, 1, 1], Layout::Nchw);
    let plan = Plan::new(&stream, Softmax::new(Over::Channels), shape)?;

    let mut written = Matrix::zeros(&stream, 2, 3)?;
    plan.run(&same, &mut written)?;
    let sums = host.exp().sum_axis(ndarray::Axis(1)).insert_axis(ndarray::Axis(1));
    assert!((written.download()? - host.exp() / sums).abs().sum() < 1e-6);

    let expected = plan.apply(&x)?.download()?;
    let through_buffer = Tensor::from_buffer(same.clone().into_buffer(Order::RowMajor)?, shape)?;
    for tensor in [through_buffer, Tensor::from_array(same.into(), Layout::Nchw)?] {
        assert_eq!(plan.apply(&tensor)?.download()?, expected);
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn conversions_keep_the_address() -> Result<()> {
    let array = Array::upload(&stream(), &array![[1.0f32, 2.0], [3.0, 4.0]])?;
    let address = array.as_ptr();
    let matrix = Matrix::from_array(array)?;
    assert_eq!((matrix.as_ptr(), matrix.order()), (address, Order::RowMajor));
    let tensor = Tensor::from_array(matrix.into(), Layout::Nhwc)?;
    let vector = Vector::from_array(Array::from(tensor).reshape(4)?)?;
    assert_eq!((vector.as_ptr(), vector.download()?), (address, array![1.0, 2.0, 3.0, 4.0]));
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn blas_and_the_solver_take_arrays_buffers_and_tensors() -> Result<()> {
    let stream = stream();
    let (blas, solver) = (Blas::new(&stream)?, Solver::new(&stream)?);
    let a = Array::upload(&stream, &array![[2.0f32, 9.0, 0.0], [0.0, 9.0, 4.0]])?;
    let mut x = Buffer::upload(&stream, &[3.0f32, 4.0])?;
    assert_eq!(blas.nrm2(&x)?, 5.0);

    let mut y = Tensor::zeroed(&stream, Shape::new([3, 3, 1, 1], Layout::Nchw))?;
    blas.gemm(1.0, a.t(), &a, 0.0, y.view_mut().reshape((3, 3))?)?;
    assert_eq!(y.download()?[[1, 2, 0, 0]], 36.0);

    // No leading dimension describes every other column of a row-major array.
    let sparse = a.slice(s![.., ..;2])?;
    let refusal = blas.matmul(sparse, sparse).unwrap_err();
    assert!(refusal.kind() == ErrorKind::Shape && refusal.to_string().contains("to_owned"));
    assert_eq!(solver.lu(sparse)?.solve(&x)?.download()?, array![1.5, 1.0]);
    blas.axpy(1.0, a.slice(s![..;-1, 2])?, &mut x)?;
    assert_eq!(x.download()?, [7.0, 4.0]);

    let halves =
        Matrix::upload(&stream, &array![[f16::ONE, f16::INFINITY], [f16::ZERO, f16::MIN]])?;
    let mut copy = Matrix::zeros(&stream, 2, 2)?;
    blas.copy_matrix(&halves, &mut copy)?;
    assert_eq!(copy.download()?, halves.download()?);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_layer_writes_only_its_views_elements() -> Result<()> {
    let stream = stream();
    let mut a = Array::upload(&stream, &array![[-1.0f32, -2.0, 3.0], [4.0, -5.0, -6.0]])?;
    let plan = Plan::new(&stream, Activation::Relu, Shape::new([2, 2, 1, 1], Layout::Nchw))?;
    plan.run_in_place(a.view_mut().slice(s![.., ..;-2])?)?;
    assert_eq!(a.download()?, array![[0.0, -2.0, 3.0], [4.0, -5.0, 0.0]]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_kernel_gets_a_views_address_or_its_whole_layout() -> Result<()> {
    let stream = stream();
    let text = r#"
        struct View { int* data; long long shape[2], strides[2]; };
        extern "C" __global__ void k(View a, const int* first, int* out) {
            int i = threadIdx.x / a.shape[1], j = threadIdx.x % a.shape[1];
            out[threadIdx.x] = 10 * a.data[i * a.strides[0] + j * a.strides[1]] + *first;
        }"#;
    let a = Matrix::upload(&stream, &array![[1, 2, 3], [4, 5, 6]])?;
    let view = rock_array::ArrayView::<_, Ix2>::from(a.t()).slice(s![..;-2, ..])?;
    let (k, mut out) = (kernel(&stream, text), Array::<i32, _>::zeros(&stream, (2, 2))?);
    let (grid, row) = (Grid::new(1, view.len()), a.row(1)?);
    // SAFETY: each thread reads one element of the view, and writes its own of `out`.
    unsafe { k.launch(&stream, grid, [&view.strided(), &row, &out.view_mut()])? };
    assert_eq!(out.download()?, array![[34, 64], [14, 44]]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_launch_refuses_memory_where_the_kernel_takes_a_number() {
    let stream = stream();
    let k = kernel(&stream, r#"extern "C" __global__ void k(size_t n, int* x) { x[0] = n; }"#);
    let x = Buffer::<i32>::zeroed(&stream, 1).unwrap();
    // SAFETY: if it runs, the kernel writes one element.
    let refusal = unsafe { k.launch(&stream, Grid::new(1, 1), [&x, &x]) }.unwrap_err();
    assert!(refusal.to_string().contains("argument 0 is device memory"), "{refusal}");
    for blocks in [Grid::new(1usize << 32, 1), Grid::new(-1, 1)] {
        // SAFETY: as above.
        let refusal = unsafe { k.launch(&stream, blocks, [&1usize, &x]) }.unwrap_err();
        assert_eq!(refusal.kind(), ErrorKind::InvalidLaunch);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn another_librarys_memory_is_borrowed_and_not_freed() -> Result<()> {
    let stream = stream();
    let mut theirs = Buffer::<f32>::unpooled(&stream, 2)?;
    // SAFETY: `theirs` outlives the borrow, and is not used meanwhile.
    let ours = unsafe { Buffer::borrow_raw(&stream, theirs.as_mut_ptr(), 2) };
    Array::from_buffer(ours, (2, 1))?.assign(&Buffer::upload(&stream, &[7.0])?)?;
    assert_eq!(theirs.download()?, [7.0; 2]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn running_out_of_memory_is_one_kind_in_every_crate() {
    let (stream, one, side) = (stream(), Array2::<f32>::ones((1, 1)), 1 << 22);
    let huge = one.broadcast((side, side)).unwrap();
    let small = Array::upload(&stream, &one).unwrap();
    let column = Matrix::<f32>::zeros(&stream, side, 1).unwrap();
    let results: [anyhow::Result<()>; 5] = [
        Matrix::upload(&stream, huge).map(drop),
        Vector::upload(&stream, huge).map(drop),
        Array::upload(&stream, huge).map(drop),
        small.view().broadcast((side, side * 64)).unwrap().download().map(drop),
        Blas::new(&stream).unwrap().matmul(&column, column.t()).map(drop),
    ]
    .map(|result| Ok(result?));
    for error in results.map(Result::unwrap_err) {
        assert_eq!(error.downcast_ref::<Error>().map(Error::kind), Some(ErrorKind::OutOfMemory));
    }
    let error = Buffer::<u8>::zeroed(&stream, 1 << 50).unwrap_err();
    assert!(std::error::Error::source(&error).is_some(), "{error:?}");
}

//! Uploads, views and downloads against ndarray's own, and what a wrong shape is told.

use ndarray::{Array2, Array3, ShapeBuilder, array, s};
use rock_blas::{
    Batched, Blas, Complex32, Diagonal, ErrorKind, Matrix, MatrixMut, MatrixRef, Op, Order, Side,
    Single, Triangle, Vector, VectorMut,
};
use rock_hip::Buffer;

use crate::case::stream;

#[test]
#[ignore = "needs a device"]
fn every_view_of_every_upload_is_what_ndarray_says() {
    let stream = stream();
    let element = |(i, j): (usize, usize)| Complex32::new(i as f32, j as f32 + 0.5);
    let by_rows = Array2::from_shape_fn((10, 7), element);
    let by_columns = Array2::from_shape_fn((10, 7).f(), element);
    for (host, order) in [
        (by_rows.view(), Order::RowMajor),
        (by_columns.view(), Order::ColumnMajor),
        (by_rows.t(), Order::ColumnMajor),
        (by_rows.slice(s![..;-2, 1..]), Order::RowMajor),
        (by_columns.slice(s![1.., ..;-1]), Order::ColumnMajor),
    ] {
        let a = Matrix::upload(&stream, host).unwrap();
        assert_eq!((a.order(), a.download().unwrap()), (order, host.to_owned()));
        assert_eq!(a.t().download().unwrap(), host.t());
        assert_eq!(a.adjoint().download().unwrap(), host.t().map(Complex32::conj));
        let block = a.block(1..4, 2..=5).unwrap();
        assert_eq!(block.download().unwrap(), host.slice(s![1..4, 2..=5]));
        assert_eq!(block.diagonal().download().unwrap(), host.slice(s![1..4, 2..=5]).diag());
        assert_eq!(a.row(2).unwrap().reversed().download().unwrap(), host.slice(s![2, ..;-1]));
        let part = a.col(3).unwrap().reversed().slice(1..3).unwrap();
        assert_eq!(part.download().unwrap(), host.slice(s![..;-1, 3]).slice(s![1..3]));
        let column = a.row(1).unwrap().as_column().unwrap();
        assert_eq!(column.download().unwrap(), host.slice(s![1..2, ..]).t());
        let (left, right) = a.view().split_at_col(2).unwrap();
        assert_eq!(left.download().unwrap(), host.slice(s![.., ..2]));
        assert_eq!(right.download().unwrap(), host.slice(s![.., 2..]));
        assert_eq!(a.block(a.rows().., ..).unwrap().download().unwrap().dim(), (0, a.cols()));
    }
}

#[test]
#[ignore = "needs a device"]
fn batches_keep_their_axes_and_far_apart_elements_come_back() {
    let stream = stream();
    let host = Array3::from_shape_fn((3, 2, 4), |(k, i, j)| (100 * k + 10 * i + j) as f64);
    for host in [host.view(), host.view().permuted_axes([2, 0, 1]), host.slice(s![..0, .., ..])] {
        let batch = Matrix::upload(&stream, host).unwrap();
        assert_eq!(batch.download().unwrap(), host);
        assert_eq!(batch.col(1).unwrap().download().unwrap(), host.slice(s![.., .., 1]));
        let vectors = Vector::upload(&stream, host.slice(s![.., 1, ..])).unwrap();
        assert_eq!(vectors.reversed().download().unwrap(), host.slice(s![.., 1, ..;-1]));
        assert_eq!(batch.item(2).ok().map(|item| item.download().unwrap()), {
            (!host.is_empty()).then(|| host.slice(s![2, .., ..]).to_owned())
        });
    }
    let wide = Array3::from_shape_fn((2, 2, 80_000), |(k, i, j)| (4 * j + 2 * k + i) as f64);
    let corner = Matrix::upload(&stream, &wide).unwrap().block(.., 5..7).unwrap().download();
    assert_eq!(corner.unwrap(), wide.slice(s![.., .., 5..7]));
    let identity = Matrix::<f32, _>::identity_batch(&stream, Batched(1), 2, 3).unwrap();
    assert_eq!(identity.download().unwrap(), array![[[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]]);
}

#[test]
#[ignore = "needs a device"]
fn the_halves_of_a_split_update_each_other() {
    let blas = Blas::new(&stream()).unwrap();
    let mut a = Matrix::upload(blas.stream(), array![[1.0f32, 2.0], [3.0, 4.0]].t()).unwrap();
    let (top, bottom) = a.view_mut().split_at_row(1).unwrap();
    blas.axpy(-2.0, top.row(0).unwrap(), bottom.row(0).unwrap()).unwrap();
    assert_eq!(a.download().unwrap(), array![[1.0, 3.0], [0.0, -2.0]]);
    let address = a.as_ptr();
    assert_eq!(blas.to_column_major(a).unwrap().as_ptr(), address);
}

#[test]
#[ignore = "needs a device"]
fn a_view_that_leaves_its_memory_or_overlaps_itself_is_refused() {
    let mut buffer = Buffer::<f32>::zeroed(&stream(), 12).unwrap();
    let order = Order::ColumnMajor;
    assert!(MatrixRef::from_slice(&buffer, Batched(3), (2, 3), order, 2, 3).is_ok());
    assert!(MatrixMut::from_slice(&mut buffer, Batched(2), (2, 3), order, 4, 2).is_ok());
    let errors = [
        MatrixMut::from_slice(&mut buffer, Batched(3), (2, 3), order, 2, 3).unwrap_err(),
        MatrixRef::from_slice(&buffer, Single, (3, 4), order, 4, 0).unwrap_err(),
        MatrixRef::from_slice(&buffer, Single, (3, 2), order, 2, 0).unwrap_err(),
        VectorMut::from_slice(&mut buffer, Single, 2, 0, 0).unwrap_err(),
        Matrix::from_buffer(buffer, Single, 3, 3, order).unwrap_err(),
    ];
    assert!(errors.iter().all(|error| error.kind() == ErrorKind::Shape), "{errors:?}");
    let huge = Matrix::<f32>::zeros(&stream(), 1 << 40, 1 << 40).unwrap_err();
    assert_eq!(huge.kind(), ErrorKind::TooLarge);
}

#[test]
#[ignore = "needs a device"]
fn a_wrong_shape_is_an_error_that_names_both() {
    let blas = Blas::new(&stream()).unwrap();
    let matrix = |rows, cols| Matrix::<f32>::zeros(blas.stream(), rows, cols).unwrap();
    let vector = |len| Vector::<f32>::zeros(blas.stream(), len).unwrap();
    let batch = |count| Matrix::<f32, _>::zeros_batch(blas.stream(), Batched(count), 3, 3).unwrap();
    let (a, square, x) = (&matrix(2, 3), &matrix(3, 3), &vector(3));
    let (c, y, z) = (&mut matrix(4, 5), &mut vector(7), &mut vector(3));
    let (t, d, left) = (Triangle::Upper, Diagonal::Unit, Side::Left);
    let (a23, a33, c45) = ("A is 2x3", "A is 3x3", "C is 4x5");
    let (x3, x7, y7) = ("x has length 3", "x has length 7", "y has length 7");
    let results = [
        (blas.axpy(1.0, x, &mut *y), [x3, y7]),
        (blas.copy(x, &mut *y), [x3, y7]),
        (blas.swap(&mut *z, &mut *y), [x3, y7]),
        (blas.rot(&mut *z, &mut *y, 1.0, 0.0), [x3, y7]),
        (blas.rotm(&mut *z, &mut *y, vector(5)), [x3, y7]),
        (blas.rotm(&mut *z, &mut vector(3), x), ["p has length 3", "five"]),
        (blas.dot(x, &*y).map(drop), [x3, y7]),
        (blas.nrm2_into(x, &mut *y), [x3, "r has length 7"]),
        (blas.scal(x, &mut *y), ["scalar has length 3", "one element"]),
        (blas.gemv(1.0, a, x, 0.0, &mut *y), [a23, y7]),
        (blas.gemv(1.0, square, &*y, 0.0, &mut *z), [a33, x7]),
        (blas.gbmv(Op::Transpose, 0, 1.0, a, x, 0.0, &mut *y), [a23, y7]),
        (blas.gbmv(Op::None, 2, 1.0, a, x, 0.0, &mut *y), [a23, "2 diagonals"]),
        (blas.symv(t, 1.0, a, x, 0.0, &mut *z), [a23, x3]),
        (blas.sbmv(t, 1.0, a, x, 0.0, &mut *y), [a23, y7]),
        (blas.spmv(t, 1.0, &*y, x, 0.0, &mut *z), ["a has length 7", x3]),
        (blas.trsv(t, d, square, &mut *y), [a33, x7]),
        (blas.tbsv(t, Op::None, d, matrix(0, 3), &mut *z), ["A is 0x3", x3]),
        (blas.ger(1.0, x, x, &mut *c), ["A is 4x5", x3]),
        (blas.syr2(t, 1.0, x, &*y, &mut matrix(3, 3)), [a33, y7]),
        (blas.spr(t, 1.0, x, vector(6).view_mut().reversed()), ["a has length 6", "step of 1"]),
        (blas.matmul(a, a).map(drop), [a23, "B is 2x3"]),
        (blas.gemm(1.0, a, square, 0.0, &mut *c), [a23, c45]),
        (blas.matmul(batch(2), batch(4)).map(drop), ["batch of 2", "batch of 4"]),
        (blas.gemm(1.0, batch(2), square, 0.0, &mut matrix(3, 3)), ["batch of 2", "C is 3x3"]),
        (blas.gemmt(t, 1.0, a, square, 0.0, &mut matrix(2, 3)), ["C is 2x3", "square"]),
        (blas.symm(left, t, 1.0, square, a, 0.0, &mut *c), [a33, "B is 2x3"]),
        (blas.syrk(t, 1.0, a, 0.0, &mut *c), [a23, c45]),
        (blas.syr2k(t, 1.0, a, square, 0.0, &mut *c), [a23, "B is 3x3"]),
        (blas.trmm(left, t, d, 1.0, square, square, &mut *c), ["B is 3x3", c45]),
        (blas.trsm(left, t, d, 1.0, square, &mut *c), [a33, "B is 4x5"]),
        (blas.trtri(t, d, square, &mut *c), [a33, c45]),
        (blas.geam(1.0, a, 1.0, a, &mut *c), [a23, c45]),
        (blas.dgmm(left, a, x, &mut matrix(2, 3)), [a23, x3]),
        (blas.copy_matrix(a, &mut *c), [a23, c45]),
    ];
    for (result, parts) in results {
        let error = result.expect_err(parts[0]);
        assert_eq!(error.kind(), ErrorKind::Shape, "{error}");
        assert!(parts.iter().all(|part| error.to_string().contains(part)), "{parts:?}: {error}");
    }
}

#[test]
#[ignore = "needs a device"]
fn what_the_host_or_a_packed_index_cannot_hold_is_an_error() {
    let blas = Blas::new(&stream()).unwrap();
    let one = Buffer::<f32>::zeroed(blas.stream(), 1).unwrap();
    let many = rock_blas::VectorRef::from_slice(&one, Batched(1 << 50), 1, 1, 0).unwrap();
    let vector = |len| Vector::<f32>::zeros(blas.stream(), len).unwrap();
    let packed = blas.spr(Triangle::Upper, 1.0, vector(46_341), &mut vector(1));
    assert_eq!(packed.unwrap_err().kind(), ErrorKind::TooLarge);
    for result in [blas.nrm2(many).map(drop), many.download().map(drop)] {
        assert_eq!(result.unwrap_err().kind(), ErrorKind::OutOfMemory);
    }
}

//! ndarray's arrays and views go up and come back.

use ndarray::{Array, Array2, ArrayViewD, ShapeBuilder, arr0, s};
use rock_hip::{Buffer, ErrorKind};

use super::{kind, stream};

#[test]
#[ignore = "needs a GPU"]
fn a_view_of_any_strides_comes_back_equal() {
    let stream = stream();
    let cube = Array::from_shape_fn((3, 4, 5), |(i, j, k)| (100 * i + 10 * j + k) as i32);
    let (row, scalar) = (cube.slice(s![1, 2, ..]), arr0(7));
    let views: [ArrayViewD<'_, i32>; 9] = [
        cube.view().into_dyn(),
        cube.t().into_dyn(),
        cube.view().permuted_axes([1, 2, 0]).into_dyn(),
        cube.slice(s![..;-1, ..;-1, ..;-1]).into_dyn(),
        cube.slice(s![1.., ..;-2, ..;3]).into_dyn(),
        cube.slice(s![.., 2..2, ..]).into_dyn(),
        row.broadcast((3, 5)).unwrap().into_dyn(),
        scalar.broadcast((2, 2)).unwrap().into_dyn(),
        scalar.view().into_dyn(),
    ];
    for view in views {
        let by_rows = Buffer::upload_array(&stream, &view).unwrap();
        let expected: Vec<_> =
            ndarray::indices(view.raw_dim()).into_iter().map(|at| view[at]).collect();
        assert_eq!(by_rows.download().unwrap(), expected);
        assert_eq!(by_rows.download_array(view.raw_dim()).unwrap(), view);
        let by_columns = Buffer::upload_array(&stream, &view.t()).unwrap();
        assert_eq!(by_columns.download_array(view.raw_dim().f()).unwrap(), view);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn a_strided_destination_is_written_only_where_it_lies() {
    let buffer = Buffer::upload(&stream(), &[1, 2, 3, 4]).unwrap();
    let mut host = Array2::zeros((2, 3));
    buffer.as_slice().copy_to_array(&mut host.slice_mut(s![..;-1, ..;2])).unwrap();
    assert_eq!(host, ndarray::array![[3, 0, 4], [1, 0, 2]]);
}

#[test]
#[ignore = "needs a GPU"]
fn a_shape_of_another_size_is_refused() {
    let mut buffer = Buffer::upload(&stream(), &[1u8; 4]).unwrap();
    for shape in [(2, 3), (1, 3), (usize::MAX, 2)] {
        assert_eq!(kind(buffer.download_array(shape)), ErrorKind::OutOfBounds);
    }
    let (scalar, mut small) = (arr0(1), Array2::zeros((2, 3).f()));
    let vast = scalar.broadcast((1 << 25, 1 << 25)).unwrap();
    assert_eq!(kind(buffer.as_slice().copy_to_array(&mut small)), ErrorKind::OutOfBounds);
    assert_eq!(kind(buffer.as_slice_mut().copy_from_array(&vast)), ErrorKind::OutOfBounds);
    assert_eq!(kind(Buffer::upload_array(buffer.stream(), &vast)), ErrorKind::OutOfMemory);
}

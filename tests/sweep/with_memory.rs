//! Sizes that take gigabytes and minutes, which only `cargo xtask conformance` runs.

use crate::array::{Array, Memory, Type};
use crate::gpu::Argument::{Each, Int, Listed, Scalar};
use crate::gpu::{Form, Gpu, code};
use crate::matrix::Matrix;

const GPU: Gpu = Gpu {
    kind: Type::F32,
    form: Form::Plain,
    count: 1,
    is_wide: false,
    scalars_on_device: false,
    has_hook: true,
};

fn last(memory: &Memory) -> f32 {
    f32::from_ne_bytes(*memory.bytes().last_chunk().unwrap())
}

#[test]
#[ignore = "needs an AMD GPU and 1 GiB"]
fn a_column_past_32_bit_grids_is_scaled_by_one_pivot() {
    let mut column = vec![3f32; (1 << 28) + 1024];
    column[0] = 4.0;
    let (a, info) =
        (Memory::new(bytemuck::cast_slice(&column)), Array::new(Type::I64, [1; 3], &[]));
    let (m, at) = (Int(column.len()), Int(a.address.addr()));
    Gpu { is_wide: true, ..GPU }.solver("?getrf_npvt", &[m, Int(1), at, m, Each(&info)]);
    assert_eq!(last(&a), 0.75);
}

#[test]
#[ignore = "needs an AMD GPU and 4 GiB"]
fn a_packed_matrix_past_32_bit_products_is_updated_to_its_end() {
    const N: usize = 46_400;
    let a = Memory::new(&vec![0; N * (N + 1) * 2]);
    let x = Array::of(Type::F32, &[Matrix::new(1, N, |_, _| 3.0)]);
    let alpha = Scalar(Type::F32, 2.0.into());
    GPU.blas("?spr", &[Int(code::fill(true)), Int(N), alpha, Listed(&x), Int(a.address.addr())]);
    assert_eq!(last(&a), 18.0);
}

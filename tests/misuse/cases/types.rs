use rock_blas::{Blas, Matrix, Vector};
use rock_hip::{Argument, Frozen, Stream};

fn frozen_memory_is_written(frozen: Frozen<u8>, stream: Stream) {
    frozen.on(&stream).unwrap().zero();
}

fn host_memory_goes_to_a_kernel(host: &[f32]) {
    let _: &dyn Argument = &host;
}

fn a_raw_pointer_goes_to_a_kernel(a: Matrix<f32>) {
    let _: &dyn Argument = &a.as_ptr();
}

fn a_vector_stands_for_a_matrix(blas: Blas, a: Matrix<f32>, x: Vector<f32>, mut y: Matrix<f32>) {
    blas.gemm(1.0, &a, x, 0.0, &mut y);
}

fn main() {}

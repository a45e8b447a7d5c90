use rock_array::{Array, Ix2};
use rock_blas::{Blas, Matrix, Vector};
use rock_hip::{Buffer, Managed, Pinned, Stream};

fn a_slice_outlives_its_buffer(buffer: Buffer<u8>) {
    let slice = buffer.as_slice();
    drop(buffer);
    drop(slice.download());
}

fn a_buffer_changes_streams_under_a_slice(mut buffer: Buffer<u8>, other: Stream) {
    let slice = buffer.as_slice();
    drop(buffer.move_to(&other));
    drop(slice.download());
}

fn a_copy_overlaps_itself(mut buffer: Buffer<u8>) {
    let source = buffer.slice(..2).unwrap();
    drop(buffer.slice_mut(1..).unwrap().copy_from(source));
}

fn the_device_writes_what_the_host_has(mut shared: Managed<u8>) {
    let host = shared.host().unwrap();
    drop(shared.as_slice_mut().zero());
    drop(host);
}

fn the_host_reads_a_transfer(buffer: Buffer<u8>, host: Pinned<u8>) -> u8 {
    let _transfer = buffer.as_slice().copy_to_pinned(host);
    host[0]
}

fn an_array_is_assigned_its_transpose(mut a: Array<f32, Ix2>) {
    drop(a.assign(a.t()));
}

fn an_expression_overwrites_its_input(mut a: Array<f32, Ix2>) {
    drop(a.assign(a.t() + 1.0));
}

fn a_product_overwrites_its_input(blas: Blas, mut a: Matrix<f32>) {
    drop(blas.gemm(1.0, &a, a.t(), 0.0, &mut a));
}

fn an_output_holds_a_scalar(blas: Blas, mut x: Vector<f32>) {
    drop(blas.scal(x.slice(..1).unwrap(), &mut x));
}

fn two_outputs_overlap(blas: Blas, mut a: Matrix<f32>) {
    drop(blas.swap(a.view_mut().row(0).unwrap(), a.view_mut().col(0).unwrap()));
}

fn an_overwritten_side_is_read(lu: rock_solver::Lu<f32>, mut b: Matrix<f32>) {
    let before = b.view();
    drop(lu.solve_in_place(&mut b));
    drop(lu.solve(before));
}

type C = rock_fft::Complex32;

fn a_transform_overwrites_its_input(plan: rock_fft::Plan<C, C>, mut data: Buffer<C>) {
    drop(plan.execute(&data, &mut data));
}

fn a_layer_overwrites_its_input(
    plan: rock_miopen::Plan<f32, rock_miopen::Softmax>,
    mut x: rock_miopen::Tensor<f32>,
) {
    drop(plan.run(&x, &mut x));
}

fn a_launch_is_safe(kernel: rock_hip::Function, stream: Stream) {
    drop(kernel.launch(&stream, rock_hip::Grid::new(1, 1), []));
}

fn main() {}

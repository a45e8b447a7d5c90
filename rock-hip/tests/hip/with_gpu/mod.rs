//! The API on the best device, whichever platform it has.

#[cfg(feature = "ndarray")]
mod arrays;
mod copies;
mod examples;
mod graphs;
mod headers;
mod modules;
mod sequences;
mod sharing;
mod waiting;

use std::sync::LazyLock;
use std::thread;
use std::time::{Duration, Instant};

use rock_hip::{
    Buffer, Code, Device, ErrorKind, Function, Grid, Module, Slice, SliceMut, Source, Stream,
};

const KERNELS: &str = r#"
    extern "C" __global__ void saxpy(unsigned n, float a, const float* x, float* y) {
        unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) y[i] += a * x[i];
    }
    // Passes each thread's place in the grid through the far end of dynamic shared memory.
    extern "C" __global__ void mirror(unsigned* out, unsigned words) {
        extern __shared__ unsigned shared[];
        unsigned threads = blockDim.x * blockDim.y * blockDim.z;
        unsigned thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
        unsigned block = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
        shared[words - 1 - thread] = block * threads + thread;
        __syncthreads();
        out[block * threads + thread] = shared[words - threads + thread];
    }
    // Its result depends on the order of its launches.
    extern "C" __global__ __launch_bounds__(64) void mix(const unsigned* x, unsigned* y) {
        y[threadIdx.x] = 31 * y[threadIdx.x] + x[threadIdx.x] + 1;
    }
    __device__ unsigned table[4] = {1, 2, 3, 4};
    extern "C" __global__ void twice() {
        __shared__ unsigned copy[4];
        copy[3 - threadIdx.x] = table[3 - threadIdx.x];
        __syncthreads();
        table[threadIdx.x] += copy[threadIdx.x];
    }"#;

fn stream() -> Stream {
    Device::best().unwrap().stream().unwrap()
}

/// The best device and the others of its platform.
fn devices() -> Vec<Device> {
    let (mut devices, best) = (Device::list().unwrap(), Device::best().unwrap());
    devices.retain(|device| device.platform() == best.platform());
    devices
}

fn code(device: Device) -> &'static [u8] {
    static CODE: LazyLock<Vec<Code>> = LazyLock::new(|| {
        let source = Source::new("kernels.hip", KERNELS).cache(None);
        devices().iter().map(|device| source.compile(device.arch()).unwrap()).collect()
    });
    CODE[device.ordinal()].bytes()
}

fn module_on(device: Device) -> Module {
    // SAFETY: this is the compiler's output, and its variables are plain numbers.
    unsafe { Module::load(device, code(device)) }.unwrap()
}

fn module() -> Module {
    module_on(Device::best().unwrap())
}

/// Queues `y = mixed(x, y)`, for at most 64 elements.
fn mix(module: &Module, x: Slice<'_, u32>, y: SliceMut<'_, u32>) {
    let grid = Grid::new(1, x.len().min(y.len()) as u32);
    // SAFETY: the kernel stays within both, and writes only `y`.
    unsafe { module.function("mix").unwrap().launch(y.stream(), grid, [&x, &y]) }.unwrap();
}

fn mixed(x: u32, y: u32) -> u32 {
    y.wrapping_mul(31).wrapping_add(x).wrapping_add(1)
}

#[track_caller]
fn kind<T: std::fmt::Debug>(result: rock_hip::Result<T>) -> ErrorKind {
    result.unwrap_err().kind()
}

fn saxpy(kernel: &Function, a: f32, x: &Buffer<f32>, y: &mut Buffer<f32>) {
    let n = x.len().min(y.len()) as u32;
    let grid = Grid::new(n.div_ceil(64), 64);
    // SAFETY: the kernel stays within `n` elements of both, and writes only `y`.
    unsafe { kernel.launch(x.stream(), grid, [&n, &a, x, &y.as_slice_mut()]) }.unwrap();
}

fn ramp(len: u16) -> Vec<f32> {
    (0..len).map(f32::from).collect()
}

#[test]
#[ignore = "needs a GPU"]
fn slices_reach_only_their_own_elements() {
    let stream = stream();
    let mut buffer = Buffer::upload(&stream, &[1u16, 2, 3, 4, 5, 6, 7]).unwrap();
    let (mut left, right) = buffer.as_slice_mut().split_at(3).unwrap();
    left.slice_mut(1..).unwrap().copy_from(right.as_slice().slice(2..).unwrap()).unwrap();
    buffer.slice_mut(3..=3).unwrap().zero().unwrap();
    buffer.slice_mut(6..).unwrap().copy_from_host(&[9]).unwrap();
    assert_eq!(buffer.download().unwrap(), [1, 6, 7, 0, 5, 6, 9]);
    assert!(buffer.slice(7..).unwrap().download().unwrap().is_empty());
    assert!(Buffer::<u64>::zeroed(&stream, 0).unwrap().download().unwrap().is_empty());
    assert_eq!(Buffer::<u64>::zeroed(&stream, 3).unwrap().download().unwrap(), [0; 3]);
}

#[test]
#[ignore = "needs a GPU"]
fn a_copy_of_another_length_or_stream_is_refused() {
    let mut buffer = Buffer::upload(&stream(), &[1u8, 2, 3]).unwrap();
    let error = buffer.copy_from_host(&[0; 4]).unwrap_err();
    assert!(error.to_string().contains("4 elements into 3"), "{error}");
    assert_eq!(buffer.copy_to_host(&mut [0; 2]).unwrap_err().kind(), ErrorKind::OutOfBounds);
    assert_eq!(buffer.slice(..4).unwrap_err().kind(), ErrorKind::OutOfBounds);
    let foreign = Buffer::<u8>::zeroed(&stream(), 3).unwrap();
    assert_eq!(
        buffer.as_slice_mut().copy_from(&foreign).unwrap_err().kind(),
        ErrorKind::WrongStream
    );
    assert_eq!(buffer.download().unwrap(), [1, 2, 3]);
}

#[test]
#[ignore = "needs a GPU"]
fn the_program_goes_on_after_running_out_of_memory() {
    let stream = stream();
    for len in [1 << 46, usize::MAX] {
        assert_eq!(Buffer::<u32>::zeroed(&stream, len).unwrap_err().kind(), ErrorKind::OutOfMemory);
    }
    assert_eq!(Buffer::upload(&stream, &[5u32]).unwrap().download().unwrap(), [5]);
}

#[test]
#[ignore = "needs a GPU"]
fn a_kernel_outlives_its_module_input_and_stream_handles() {
    let stream = stream();
    let x = Buffer::upload(&stream, &ramp(1000)).unwrap();
    let mut y = Buffer::upload(&stream, &[1.0; 1000]).unwrap();
    saxpy(&module().function("saxpy").unwrap(), 2.0, &x, &mut y);
    drop((stream, x));
    let expected: Vec<_> = ramp(1000).iter().map(|x| 2.0 * x + 1.0).collect();
    assert_eq!(y.download().unwrap(), expected);
}

#[test]
#[ignore = "needs a GPU"]
fn a_launch_has_three_dimensions_and_all_the_shared_memory() {
    let stream = stream();
    let bytes = stream.device().limits().shared_memory_per_block as u32;
    let mut out = Buffer::<u32>::zeroed(&stream, 12 * 64).unwrap();
    let grid = Grid::new([3, 2, 2], [8, 4, 2]).shared_memory(bytes);
    let mirror = module().function("mirror").unwrap();
    // SAFETY: each thread writes one word of `out` and one of the shared memory.
    unsafe { mirror.launch(&stream, grid, [&out.as_slice_mut(), &(bytes / 4)]) }.unwrap();
    let expected: Vec<_> = (0..12 * 64).map(|index| index ^ 63).collect();
    assert_eq!(out.download().unwrap(), expected);
    let resources = mirror.resources().unwrap();
    assert!(resources.registers > 0 && resources.threads_per_block >= 64, "{resources:?}");
    let resident = |bytes: u32| mirror.resident_blocks(64, bytes as usize).unwrap();
    assert!(resident(0) > resident(bytes) && resident(bytes + 1) == 0);
}

#[test]
#[ignore = "needs a GPU"]
fn a_launch_that_does_not_fit_is_refused() {
    let (stream, module) = (stream(), module());
    assert_eq!(module.function("absent").unwrap_err().kind(), ErrorKind::InvalidInput);
    let kernel = module.function("saxpy").unwrap();
    let x = Buffer::<f32>::zeroed(&stream, 1).unwrap();
    let foreign = Buffer::<f32>::zeroed(&stream.device().stream().unwrap(), 1).unwrap();
    let one = Grid::new(1, 1);
    // SAFETY: with n = 0 the kernel touches no memory.
    unsafe {
        let launch = |grid| kernel.launch(&stream, grid, [&0u32, &1f32, &x, &x]);
        launch(one).unwrap();
        launch(Grid::new(0, 64)).unwrap();
        let refused = [
            launch(Grid::new(1, 0)),
            launch(Grid::new(1, [64, 64])),
            launch(Grid::new([1, 1 << 31], 1)),
            launch(one.shared_memory(1 << 30)),
            kernel.launch(&stream, one, [&0u32, &1f32, &x]),
            kernel.launch(&stream, one, [&0u32, &1f64, &x, &x]),
        ];
        for result in refused {
            assert_eq!(result.unwrap_err().kind(), ErrorKind::InvalidLaunch);
        }
        let result = kernel.launch(&stream, one, [&0u32, &1f32, &x, &foreign]);
        assert_eq!(result.unwrap_err().kind(), ErrorKind::WrongStream);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn a_moved_buffer_keeps_the_order_of_its_work_on_another_thread() {
    let (first, second, kernel) = (stream(), stream(), module().function("saxpy").unwrap());
    let x = Buffer::upload(&first, &ramp(4096)).unwrap();
    let mut y = Buffer::zeroed(&first, 4096).unwrap();
    (0..100).for_each(|_| saxpy(&kernel, 1.0, &x, &mut y));
    y.move_to(&second).unwrap();
    assert_eq!(*y.stream(), second);
    let result = thread::spawn(move || y.download().unwrap()).join().unwrap();
    assert_eq!(result, ramp(4096).iter().map(|x| 100.0 * x).collect::<Vec<_>>());
}

#[test]
#[ignore = "needs a GPU"]
fn events_time_the_work_between_them() {
    let (stream, kernel) = (stream(), module().function("saxpy").unwrap());
    let x = Buffer::upload(&stream, &ramp(4096)).unwrap();
    let mut y = Buffer::zeroed(&stream, 4096).unwrap();
    let clock = Instant::now();
    let start = stream.record().unwrap();
    saxpy(&kernel, 1.0, &x, &mut y);
    let time = stream.record().unwrap().since(&start).unwrap();
    assert!(Duration::ZERO < time && time <= clock.elapsed(), "{time:?}");
}

#[test]
#[ignore = "needs a GPU"]
fn the_devices_own_compiler_reports_a_mistake() {
    let source = Source::new("broken.hip", "__global__ void k() { nowhere(); }").cache(None);
    let error = source.compile(Device::best().unwrap().arch()).unwrap_err();
    assert!(error.kind() == ErrorKind::Compile && error.to_string().contains("nowhere"), "{error}");
}

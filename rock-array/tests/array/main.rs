//! rock-array on a device, against ndarray and Rust's own arithmetic.

mod random;
mod with_gpu;
mod with_memory;

fn stream() -> rock_hip::Stream {
    rock_hip::Device::best().unwrap().stream().unwrap()
}

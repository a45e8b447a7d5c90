//! What a device offers, and what a kernel takes of it.

/// How much a device, and one block of threads on it, can hold.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Bytes of device memory.
    pub memory: usize,
    /// Bytes of the second-level cache.
    pub l2_cache: usize,
    /// Threads in a block.
    pub threads_per_block: u32,
    /// Threads resident on a compute unit.
    pub threads_per_compute_unit: u32,
    /// Threads in each dimension of a block.
    pub block: [u32; 3],
    /// Blocks in each dimension of a grid.
    pub grid: [u32; 3],
    /// Bytes of shared memory (LDS) for a block, static and dynamic together.
    pub shared_memory_per_block: usize,
    /// Bytes of shared memory on a compute unit.
    pub shared_memory_per_compute_unit: usize,
}

/// What one kernel takes from the device.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resources {
    /// Vector registers for each thread.
    pub registers: u32,
    /// Bytes of scratch (local) memory for each thread.
    pub scratch: usize,
    /// Bytes of static shared memory for each block.
    pub shared_memory: usize,
    /// The most threads that a block of it may have.
    pub threads_per_block: u32,
}

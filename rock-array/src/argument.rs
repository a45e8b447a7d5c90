//! Passing arrays to kernels.

use ndarray::Dimension;
use rock_hip::{Argument, Parts, Pod, Slice};

use crate::{ArrayBase, Storage};

/// An array's address, shape and strides as one kernel argument, from [`ArrayBase::strided`].
///
/// For `N` axes, the kernel takes `struct { T* data; long long shape[N], strides[N]; }` by value.
#[derive(Debug)]
pub struct Strided<'a, T: Pod> {
    words: Vec<usize>,
    memory: Slice<'a, T>,
}

impl<T: Pod, S: Storage<Element = T>, D: Dimension> ArrayBase<S, D> {
    /// The array with its layout, for a kernel that takes any strides. The array itself is passed
    /// as just the address of its element at index 0. Neither form conjugates.
    pub fn strided(&self) -> Strided<'_, T> {
        let address = [self.as_ptr().expose_provenance()];
        let words = [&address, self.shape(), bytemuck::cast_slice(self.strides())].concat();
        Strided { words, memory: self.memory() }
    }
}

impl<T: Pod> Argument for Strided<'_, T> {
    fn parts(&self) -> Parts<'_> {
        Parts::pointing_into(bytemuck::cast_slice(&self.words), self.memory)
    }
}

impl<S: Storage, D: Dimension> Argument for ArrayBase<S, D> {
    #[inline]
    fn parts(&self) -> Parts<'_> {
        let memory = self.memory();
        // Only an empty array can begin past the end.
        Parts::address_of(memory.slice(self.layout.offset..).unwrap_or(memory))
    }
}

//! Launching a kernel: its grid, its arguments and the checks on both.

use std::fmt;

use bytemuck::NoUninit;

use crate::{Buffer, Error, ErrorKind, Function, Limits, Pod, Result, Slice, SliceMut, Stream};

/// A size in three dimensions, made from a number or an array of two or three.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dim3(pub [u32; 3]);

impl From<u32> for Dim3 {
    fn from(x: u32) -> Self {
        Self([x, 1, 1])
    }
}

impl From<[u32; 2]> for Dim3 {
    fn from([x, y]: [u32; 2]) -> Self {
        Self([x, y, 1])
    }
}

impl From<[u32; 3]> for Dim3 {
    fn from(sides: [u32; 3]) -> Self {
        Self(sides)
    }
}

/// The shape of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    pub(crate) blocks: [u32; 3],
    pub(crate) threads: [u32; 3],
    pub(crate) shared_memory: u32,
}

impl Grid {
    /// A grid of `blocks`, each of `threads`. A grid with no blocks launches nothing.
    pub fn new(blocks: impl Into<Dim3>, threads: impl Into<Dim3>) -> Self {
        Self { blocks: blocks.into().0, threads: threads.into().0, shared_memory: 0 }
    }

    /// Gives each block this many bytes of dynamic shared memory.
    #[must_use]
    pub fn shared_memory(self, bytes: u32) -> Self {
        Self { shared_memory: bytes, ..self }
    }

    /// What the grid asks for beyond `limits`, if anything.
    #[inline]
    fn excess(&self, limits: &Limits) -> Option<String> {
        let Self { blocks, threads, shared_memory } = self;
        let exceeds =
            |sides: &[u32; 3], most: &[u32; 3]| sides.iter().zip(most).any(|(s, m)| s > m);
        let count = threads.iter().fold(1u32, |count, &side| count.saturating_mul(side));
        let (most, most_shared) = (limits.threads_per_block, limits.shared_memory_per_block);
        if count == 0 || count > most || exceeds(threads, &limits.block) {
            let sides = limits.block;
            Some(format!("a block of {threads:?} threads must hold 1 to {most}, within {sides:?}"))
        } else if exceeds(blocks, &limits.grid) {
            Some(format!("a grid of {blocks:?} blocks exceeds {:?}", limits.grid))
        } else if *shared_memory as usize > most_shared {
            Some(format!("{shared_memory} bytes of shared memory exceed {most_shared}"))
        } else {
            None
        }
    }
}

/// What a kernel can be given: plain data by value, or a buffer or slice as its address.
///
/// Pass a raw device pointer as a `u64`. A host reference is no argument:
///
/// ```compile_fail,E0277
/// let host: &[f32] = &[1.0];
/// let argument: &dyn rock_hip::Argument = &host;
/// ```
pub trait Argument: sealed::Argument {}

impl<T: sealed::Argument> Argument for T {}

mod sealed {
    pub trait Argument {
        /// The bytes that the kernel receives, and the stream of any memory that they point to.
        fn parts(&self) -> (&[u8], Option<&crate::Stream>);
    }
}

impl<T: NoUninit> sealed::Argument for T {
    fn parts(&self) -> (&[u8], Option<&Stream>) {
        (bytemuck::bytes_of(self), None)
    }
}

impl<T: Pod> sealed::Argument for Buffer<T> {
    fn parts(&self) -> (&[u8], Option<&Stream>) {
        (bytemuck::bytes_of(self.address()), Some(self.stream()))
    }
}

impl<T: Pod> sealed::Argument for Slice<'_, T> {
    fn parts(&self) -> (&[u8], Option<&Stream>) {
        (bytemuck::bytes_of(&self.0.address), Some(self.0.stream))
    }
}

impl<T: Pod> sealed::Argument for SliceMut<'_, T> {
    fn parts(&self) -> (&[u8], Option<&Stream>) {
        (bytemuck::bytes_of(&self.0.address), Some(self.0.stream))
    }
}

impl Function {
    /// Queues the kernel on `stream`, without allocating.
    ///
    /// The grid is checked against the device's limits, the arguments' count and sizes against
    /// the kernel's metadata, and each buffer must belong to `stream`.
    ///
    /// # Safety
    ///
    /// With this grid and these arguments, the kernel stays inside the memory that it is given,
    /// has no data race, and writes only what the caller may write. Memory given as a raw address
    /// lives, and is left alone by other streams and the host, until the kernel has run.
    ///
    /// ```compile_fail,E0133
    /// # fn f(kernel: rock_hip::Function, stream: rock_hip::Stream) {
    /// kernel.launch(&stream, rock_hip::Grid::new(1, 1), []);
    /// # }
    /// ```
    #[inline]
    pub unsafe fn launch<const N: usize>(
        &self,
        stream: &Stream,
        grid: Grid,
        arguments: [&dyn Argument; N],
    ) -> Result<()> {
        let parts = arguments.map(|argument| argument.parts());
        self.check(stream, &grid, &parts)?;
        if grid.blocks.contains(&0) {
            return Ok(());
        }
        let mut pointers = parts.map(|(bytes, _)| bytes.as_ptr().cast_mut().cast());
        // SAFETY: the runtime copies each argument before it returns, and writes to none. The
        // caller vouches for the kernel, and its module waits for the device before unloading.
        self.device()
            .call(|b| unsafe { b.launch(self.handle, &grid, stream.handle, &mut pointers) })
    }

    #[inline]
    fn check(
        &self,
        stream: &Stream,
        grid: &Grid,
        parts: &[(&[u8], Option<&Stream>)],
    ) -> Result<()> {
        if stream.device() != self.device() {
            let reason = format_args!("the stream is one of {}", stream.device());
            return Err(self.refusal(ErrorKind::WrongOwner, reason));
        }
        if let Some(excess) = grid.excess(self.device().limits()) {
            return Err(self.refusal(ErrorKind::InvalidLaunch, excess));
        }
        let sizes = parts.iter().map(|(bytes, _)| bytes.len());
        if let Some(wanted) = &self.parameters
            && !sizes.clone().eq(wanted.iter().copied())
        {
            let given: Vec<_> = sizes.collect();
            let reason = format_args!("it takes arguments of {wanted:?} bytes, and got {given:?}");
            return Err(self.refusal(ErrorKind::InvalidLaunch, reason));
        }
        for (index, (_, owner)) in parts.iter().enumerate() {
            if let Some(owner) = owner {
                stream.check_owns(owner, format_args!("argument {index} of {}", self.name()))?;
            }
        }
        Ok(())
    }

    #[cold]
    fn refusal(&self, kind: ErrorKind, reason: impl fmt::Display) -> Error {
        Error::new(kind, format!("cannot launch {} on {}: {reason}", self.name(), self.device()))
    }
}

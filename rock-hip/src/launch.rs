//! Launching a kernel: its grid, its arguments and the checks on both.

use std::fmt;
use std::sync::Arc;

use bytemuck::NoUninit;

use self::sealed::Parts;
use crate::allocation::Allocation;
use crate::slice::Region;
use crate::{
    Buffer, Error, ErrorKind, Function, Limits, Platform, Pod, Result, Slice, SliceMut, Stream,
};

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
    #[inline]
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
    use super::{Allocation, Arc, Stream};

    #[derive(Clone, Copy, Debug)]
    pub struct Parts<'a> {
        /// What the kernel receives.
        pub(super) bytes: &'a [u8],
        /// The memory that it points to, and the stream on which that may be used.
        pub(super) memory: Option<(&'a Arc<Allocation>, &'a Stream)>,
    }

    pub trait Argument {
        fn parts(&self) -> Parts<'_>;
    }
}

impl<T: NoUninit> sealed::Argument for T {
    fn parts(&self) -> Parts<'_> {
        Parts { bytes: bytemuck::bytes_of(self), memory: None }
    }
}

impl<T: Pod> sealed::Argument for Buffer<T> {
    fn parts(&self) -> Parts<'_> {
        let bytes = bytemuck::bytes_of(&self.memory.address);
        Parts { bytes, memory: Some((&self.memory, self.stream())) }
    }
}

impl<T: Pod> sealed::Argument for Slice<'_, T> {
    fn parts(&self) -> Parts<'_> {
        self.0.parts()
    }
}

impl<T: Pod> sealed::Argument for SliceMut<'_, T> {
    fn parts(&self) -> Parts<'_> {
        self.0.parts()
    }
}

impl<T> Region<'_, T> {
    fn parts(&self) -> Parts<'_> {
        Parts { bytes: bytemuck::bytes_of(&self.address), memory: Some((self.memory, self.stream)) }
    }
}

impl Function {
    /// Queues the kernel on `stream`, without allocating.
    ///
    /// The grid is checked against the limits of the device and of the kernel, the arguments' count
    /// and sizes against the kernel's metadata, and each buffer must belong to `stream`.
    ///
    /// # Safety
    ///
    /// With this grid and these arguments, the kernel stays inside the memory that it is given,
    /// has no data race, and writes only what the caller may write. Memory given as a raw address
    /// lives, and is left alone by other streams and the host, until the kernel has run;
    /// in a graph, until its last replay has.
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
        if let Some(recorder) = stream.recorder() {
            recorder.keep_module(&self.module);
            for (memory, _) in parts.iter().filter_map(|part| part.memory) {
                recorder.keep_memory(memory);
            }
        }
        let mut pointers = parts.map(|part| part.bytes.as_ptr().cast_mut().cast());
        // SAFETY: the runtime copies each argument before it returns, and writes to none. The
        // caller vouches for the kernel, and its module is unloaded only on an idle device.
        self.device()
            .call(|b| unsafe { b.launch(self.handle, &grid, stream.target(), &mut pointers) })
    }

    #[inline]
    fn check(&self, stream: &Stream, grid: &Grid, parts: &[Parts<'_>]) -> Result<()> {
        if stream.device() != self.device() {
            let reason = format_args!("the stream is one of {}", stream.device());
            return Err(self.refusal(ErrorKind::WrongOwner, reason));
        }
        if let Some(excess) = grid.excess(self.device().limits()).or_else(|| self.excess(grid)) {
            return Err(self.refusal(ErrorKind::InvalidLaunch, excess));
        }
        let sizes = parts.iter().map(|part| part.bytes.len());
        if let Some(wanted) = &self.parameters
            && !sizes.clone().eq(wanted.iter().copied())
        {
            let given: Vec<_> = sizes.collect();
            let reason = format_args!("it takes arguments of {wanted:?} bytes, and got {given:?}");
            return Err(self.refusal(ErrorKind::InvalidLaunch, reason));
        }
        for (index, part) in parts.iter().enumerate() {
            if let Some((_, owner)) = part.memory
                && owner != stream
            {
                return Err(owner.owns(format_args!("argument {index} of {}", self.name())));
            }
        }
        Ok(())
    }

    /// What a grid that fits the device asks for beyond this kernel's own limits, if anything.
    #[inline]
    fn excess(&self, grid: &Grid) -> Option<String> {
        let Grid { blocks, threads, shared_memory } = grid;
        // An AMD dispatch counts each side in threads, in 32 bits.
        let wraps = blocks.iter().zip(threads).any(|(b, &t)| b.checked_mul(t).is_none());
        if wraps && self.device().platform() == Platform::Hip {
            return Some(format!("{blocks:?} blocks of {threads:?} make a side of 2^32 or more"));
        }
        let own = self.resources.as_ref()?;
        let (most, fixed) = (own.threads_per_block, own.shared_memory);
        let most_shared = self.device().limits().shared_memory_per_block;
        if threads.iter().product::<u32>() > most {
            Some(format!("a block of {threads:?} threads exceeds the {most} it was compiled for"))
        } else if fixed + *shared_memory as usize > most_shared {
            Some(format!(
                "{shared_memory} bytes of shared memory and its own {fixed} exceed {most_shared}"
            ))
        } else {
            None
        }
    }

    #[cold]
    fn refusal(&self, kind: ErrorKind, reason: impl fmt::Display) -> Error {
        Error::new(kind, format!("cannot launch {} on {}: {reason}", self.name(), self.device()))
    }
}

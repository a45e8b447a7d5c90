//! Launching a kernel: its grid, its arguments and the checks on both.

use std::sync::Arc;

use bytemuck::NoUninit;

use crate::allocation::Allocation;
use crate::bounds::Misfit;
use crate::slice::Region;
use crate::{Buffer, Error, ErrorKind, Function, Grid, Pod, Result, Slice, SliceMut, Stream};

/// What a kernel can be given: plain data by value, or a buffer, slice or array as its address.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed to a kernel",
    note = "pass plain data (`bytemuck::Pod`), or a buffer, slice or array itself",
    note = "for a raw device pointer, write `&(pointer as u64)`; upload host data first"
)]
pub trait Argument {
    /// What the kernel receives.
    fn parts(&self) -> Parts<'_>;
}

/// An [`Argument`]'s bytes, and the device memory that they point to.
#[derive(Clone, Copy, Debug)]
pub struct Parts<'a> {
    /// `None` if the kernel receives `address`.
    bytes: Option<&'a [u8]>,
    address: u64,
    /// With the stream on which it may be used.
    memory: Option<(&'a Arc<Allocation>, &'a Stream)>,
}

impl<'a> Parts<'a> {
    /// The address of `slice`.
    #[inline]
    pub fn address_of<T: Pod>(slice: Slice<'a, T>) -> Self {
        let Region { address, memory, stream, .. } = slice.0;
        Self { bytes: None, address, memory: Some((memory, stream)) }
    }

    /// A struct, passed by value, that points into `slice`.
    pub fn pointing_into<T: Pod>(bytes: &'a [u8], slice: Slice<'a, T>) -> Self {
        Self { bytes: Some(bytes), ..Self::address_of(slice) }
    }

    #[inline]
    fn bytes(&self) -> &[u8] {
        self.bytes.unwrap_or(bytemuck::bytes_of(&self.address))
    }
}

#[diagnostic::do_not_recommend]
impl<T: NoUninit> Argument for T {
    #[inline]
    fn parts(&self) -> Parts<'_> {
        Parts { bytes: Some(bytemuck::bytes_of(self)), address: 0, memory: None }
    }
}

impl<T: Pod> Argument for Buffer<T> {
    #[inline]
    fn parts(&self) -> Parts<'_> {
        Parts::address_of(self.as_slice())
    }
}

impl<T: Pod> Argument for Slice<'_, T> {
    #[inline]
    fn parts(&self) -> Parts<'_> {
        Parts::address_of(*self)
    }
}

impl<T: Pod> Argument for SliceMut<'_, T> {
    #[inline]
    fn parts(&self) -> Parts<'_> {
        Parts::address_of(self.as_slice())
    }
}

impl Function {
    /// Queues the kernel on `stream`, without allocating.
    ///
    /// The grid is checked against the limits of the device and of the kernel, and the arguments
    /// against the kernel's metadata. Each buffer must belong to `stream`.
    ///
    /// # Safety
    ///
    /// With this grid and these arguments, the kernel stays inside the memory that it is given,
    /// has no data race, and writes only what the caller may write. Memory given as a raw address
    /// lives, and is left alone by other streams and the host, until the kernel has run;
    /// in a graph, until its last replay has.
    #[inline]
    pub unsafe fn launch<const N: usize>(
        &self,
        stream: &Stream,
        grid: Grid,
        arguments: [&dyn Argument; N],
    ) -> Result<()> {
        let parts = arguments.map(|argument| argument.parts());
        // The cold calls take copies, so that the usual path keeps the parts in registers.
        if let Err(misfit) = self.check(stream, &grid, &parts) {
            return Err(self.refusal(misfit, stream, &grid, &{ parts }));
        }
        if grid.blocks.contains(&0) {
            return Ok(());
        }
        // Each value where the caller has it, and each address here.
        let addresses = parts.map(|part| part.address);
        let mut pointers: [_; N] = std::array::from_fn(|index| {
            let bytes = parts[index].bytes.unwrap_or(bytemuck::bytes_of(&addresses[index]));
            bytes.as_ptr().cast_mut().cast()
        });
        stream.queue(|backend, to| {
            if to != stream.handle {
                self.keep_in_graph(stream, &parts.map(|part| part.memory.map(|it| it.0)));
            }
            // SAFETY: the runtime copies each argument before it returns, and writes to none. The
            // caller vouches for the kernel, and its module is unloaded only on an idle device.
            unsafe { backend.launch(self.handle, &grid, to, &mut pointers) }
        })
    }

    #[cold]
    fn keep_in_graph(&self, stream: &Stream, memory: &[Option<&Arc<Allocation>>]) {
        stream.keep_in_graph(&self.module.0);
        memory.iter().flatten().for_each(|memory| stream.keep_in_graph(memory));
    }

    /// Inlined, so that what is known of a launch's arguments is checked at no cost.
    #[inline(always)]
    fn check(&self, stream: &Stream, grid: &Grid, parts: &[Parts<'_>]) -> Result<(), Misfit> {
        if stream.device() != self.device() {
            return Err(Misfit::Device);
        }
        self.bounds.check(grid)?;
        if let Some(wanted) = &self.parameters {
            if wanted.len() != parts.len() {
                return Err(Misfit::Sizes);
            }
            for (index, (part, parameter)) in parts.iter().zip(&**wanted).enumerate() {
                if part.bytes().len() != parameter.size {
                    return Err(Misfit::Sizes);
                }
                if part.bytes.is_none() && parameter.is_value {
                    return Err(Misfit::NoPointer(index));
                }
            }
        }
        let is_foreign = |part: &Parts<'_>| part.memory.is_some_and(|(_, owner)| owner != stream);
        parts.iter().position(is_foreign).map_or(Ok(()), |index| Err(Misfit::Argument(index)))
    }

    #[cold]
    fn refusal(&self, misfit: Misfit, stream: &Stream, grid: &Grid, parts: &[Parts<'_>]) -> Error {
        let (name, device) = (self.name(), self.device());
        let (Grid { blocks, threads, shared_memory, .. }, most) = (grid, &self.bounds);
        let reason = match misfit {
            Misfit::Argument(index) => {
                let owner = parts[index].memory.map_or(stream, |(_, owner)| owner);
                return owner.owns(format_args!("argument {index} of {name}"));
            }
            Misfit::Device => format!("the stream belongs to {}", stream.device()),
            Misfit::Block => {
                let (most, sides) = (most.threads, most.block);
                format!("a block of {threads:?} threads must hold 1 to {most}, within {sides:?}")
            }
            Misfit::Grid => format!("a grid of {blocks:?} blocks exceeds {:?}", most.grid),
            Misfit::Span => format!(
                "blocks × threads must be below 2³² in each dimension, not {blocks:?} × {threads:?}"
            ),
            Misfit::Shared => {
                let most = most.shared_memory;
                format!("{shared_memory} bytes of shared memory exceed the {most} available")
            }
            Misfit::NoPointer(index) => format!(
                "argument {index} is device memory, and the kernel takes a number or a struct there"
            ),
            Misfit::Sizes => {
                let wanted = self.parameters.as_deref().unwrap_or_default();
                let wanted: Vec<_> = wanted.iter().map(|parameter| parameter.size).collect();
                let given: Vec<_> = parts.iter().map(|part| part.bytes().len()).collect();
                format!("it takes arguments of {wanted:?} bytes, and got {given:?}")
            }
        };
        let is_foreign = matches!(misfit, Misfit::Device);
        let kind = if is_foreign { ErrorKind::WrongStream } else { ErrorKind::InvalidLaunch };
        Error::new(kind, format!("cannot launch {name} on {device}: {reason}"))
    }
}

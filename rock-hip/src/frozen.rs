//! Device memory that is no longer written, and so may be read by many streams.

use std::marker::PhantomData;
use std::sync::Arc;

use crate::allocation::Allocation;
use crate::slice::Region;
use crate::{Device, Error, ErrorKind, Pod, Result, Slice, Stream};

/// A [`Buffer`](crate::Buffer) that any stream of its device may read. Clones share the memory,
/// which is freed after the last work of any stream on it.
///
/// ```
/// use rock_hip::{Buffer, Device};
///
/// let device = Device::best()?;
/// let weights = Buffer::upload(&device.stream()?, &[0.5f32; 4])?.freeze()?;
/// let reader = std::thread::spawn(move || weights.on(&device.stream()?)?.download());
/// assert_eq!(reader.join().unwrap()?, [0.5; 4]);
/// # Ok::<(), rock_hip::Error>(())
/// ```
///
/// It cannot be written.
#[derive(Clone, Debug)]
pub struct Frozen<T: Pod> {
    memory: Arc<Allocation>,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Pod> Frozen<T> {
    pub(crate) fn new(memory: Arc<Allocation>, len: usize) -> Self {
        Self { memory, len, element: PhantomData }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The device that holds it.
    pub fn device(&self) -> Device {
        self.memory.stream.device()
    }

    /// Its elements as a slice of `stream`, whose later work waits for the work that wrote them.
    ///
    /// After a borrowed stream has read it, the memory is freed only when the whole device is
    /// waited for, or runs out.
    pub fn on<'a>(&'a self, stream: &'a Stream) -> Result<Slice<'a, T>> {
        let (here, there) = (self.device(), stream.device());
        if here != there {
            let message = format!(
                "a frozen buffer on {here} cannot be read on {there}; use `copy_from_peer`"
            );
            return Err(Error::new(ErrorKind::WrongStream, message));
        }
        if let Some(readers) = &self.memory.readers
            && *stream != self.memory.stream
        {
            readers.admit(stream)?;
        }
        Ok(Slice(Region::whole(stream, &self.memory, self.len)))
    }
}

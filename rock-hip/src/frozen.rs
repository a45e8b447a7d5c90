//! Device memory that is no longer written, and so may be read by many streams.

use std::marker::PhantomData;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use crate::allocation::Allocation;
use crate::slice::Region;
use crate::stream::Owner;
use crate::{Device, Error, ErrorKind, Event, Pod, Result, Slice, Stream, lock};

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

/// The streams, other than its own, that frozen memory has been lent to.
#[derive(Debug)]
pub(crate) struct Readers {
    written: Event,
    list: Mutex<List>,
}

#[derive(Debug, Default)]
struct List {
    streams: Vec<Reader>,
    /// Whether a borrowed stream read it, whose end we cannot see.
    has_strangers: bool,
}

/// Weak, so that long-lived memory does not keep every stream that ever read it.
#[derive(Debug)]
struct Reader {
    owner: Weak<Owner>,
    drained: Arc<OnceLock<bool>>,
}

impl Readers {
    pub(crate) fn after(writer: &Stream) -> Result<Self> {
        writer.check_runs("freeze a buffer")?;
        Ok(Self { written: Event::new(writer, false)?, list: Mutex::default() })
    }

    fn admit(&self, stream: &Stream) -> Result<()> {
        let mut list = lock(&self.list);
        let is = |owner, reader: &Reader| reader.owner.as_ptr() == Arc::as_ptr(owner);
        if stream.owner.as_ref().is_some_and(|it| list.streams.iter().any(|reader| is(it, reader)))
        {
            return Ok(());
        }
        stream.check_runs("begin to read a frozen buffer")?;
        stream.queue_wait(&self.written).or_else(|_| self.written.synchronize())?;
        list.streams.retain(|reader| reader.drained.get() != Some(&true));
        match &stream.owner {
            Some(it) => {
                list.streams.push(Reader { owner: Arc::downgrade(it), drained: it.drained.clone() })
            }
            None => list.has_strangers = true,
        }
        Ok(())
    }

    /// Makes `home` wait for every reader, and returns whether that succeeded.
    pub(crate) fn join(self, home: &Stream) -> bool {
        let list = self.list.into_inner().unwrap_or_else(PoisonError::into_inner);
        let join = |reader: Reader| match reader.owner.upgrade().map(Stream::of) {
            Some(stream) => stream.check_runs("wait").and_then(|()| home.follow(&stream)).is_ok(),
            // Its last clone has gone, and that drop sets this.
            None => *reader.drained.wait(),
        };
        !list.has_strangers && list.streams.into_iter().all(join)
    }
}

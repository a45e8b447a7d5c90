//! The streams that read frozen memory, which must finish before it is freed.

use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use crate::stream::Owner;
use crate::{Event, Result, Stream, lock};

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

    pub(crate) fn admit(&self, stream: &Stream) -> Result<()> {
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

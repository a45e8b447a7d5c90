//! Awaits copies and a stream. Any executor will do, even the few lines at the end.

use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};

use rock_hip::{Buffer, Device, Pinned, Result};

pub(crate) fn main() -> Result<()> {
    block_on(async {
        let device = Device::best()?;
        let stream = device.stream()?;
        let mut buffer = Buffer::<u8>::zeroed(&stream, 5)?;

        let host = Pinned::from_slice(device, b"hello")?;
        let host = buffer.as_slice_mut().copy_from_pinned(host)?.await?;
        buffer.slice_mut(4..)?.zero()?;
        (&stream).await?;
        let host = buffer.as_slice().copy_to_pinned(host)?.await?;

        assert_eq!(*host, *b"hell\0");
        println!("{:?} came back from {device}", &host[..]);
        Ok(())
    })
}

/// Sleeps between polls, until it is woken.
pub(crate) fn block_on<F: IntoFuture>(future: F) -> F::Output {
    struct Unpark(Thread);

    impl Wake for Unpark {
        fn wake(self: Arc<Self>) {
            self.0.unpark();
        }
    }

    let waker = Waker::from(Arc::new(Unpark(thread::current())));
    let mut future = pin!(future.into_future());
    loop {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(output) => return output,
            Poll::Pending => thread::park(),
        }
    }
}

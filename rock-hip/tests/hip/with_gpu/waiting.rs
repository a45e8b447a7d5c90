//! Priorities, asking for progress, and futures.

use std::pin::pin;
use std::sync::{Arc, Mutex, mpsc};
use std::task::{Context, Wake, Waker};
use std::time::Duration;

use rock_hip::{Buffer, Device, Pinned, Platform, Priority};

use super::{module, ramp, saxpy, stream};
use crate::futures::block_on;

#[test]
#[ignore = "needs a GPU"]
fn a_stream_has_the_priority_that_its_platform_can_give() {
    let device = Device::best().unwrap();
    let low = if device.platform() == Platform::Hip { Priority::Low } else { Priority::Normal };
    let given = [Priority::Low, Priority::Normal, Priority::High]
        .map(|asked| device.stream_with(asked).unwrap().priority().unwrap());
    assert_eq!(given, [low, Priority::Normal, Priority::High]);
}

#[test]
#[ignore = "needs a GPU"]
fn awaited_work_is_done() {
    fn sendable<T: Send>(future: T) -> T {
        future
    }
    let (stream, kernel) = (stream(), module().function("saxpy").unwrap());
    let x = Buffer::upload(&stream, &ramp(4096)).unwrap();
    let mut y = Buffer::zeroed(&stream, 4096).unwrap();
    block_on(sendable(async {
        saxpy(&kernel, 1.0, &x, &mut y);
        let event = stream.record().unwrap();
        (&stream).await.unwrap();
        assert!(event.is_done().unwrap());

        let host = Pinned::zeroed(stream.device(), 4096).unwrap();
        let mut copy = y.as_slice().copy_to_pinned(host).unwrap();
        copy.mark().unwrap();
        y.as_slice_mut().zero().unwrap();
        assert_eq!(*copy.await.unwrap(), ramp(4096));
    }));
    stream.synchronize().unwrap();
    assert!(stream.is_idle().unwrap());
}

/// Some executors run a task inside its waker, where the runtime's own callback could not wait.
#[test]
#[ignore = "needs a GPU"]
fn a_waker_may_wait_for_the_stream_and_may_panic() {
    struct Task(Mutex<Buffer<f32>>, mpsc::Sender<Vec<f32>>);
    impl Wake for Task {
        fn wake(self: Arc<Self>) {
            self.1.send(self.0.lock().unwrap().download().unwrap()).unwrap();
            std::panic::resume_unwind(Box::new(()));
        }
    }
    let (stream, kernel) = (stream(), module().function("saxpy").unwrap());
    let x = Buffer::upload(&stream, &[1.0; 64]).unwrap();
    let mut woken = 0;
    // A future that is ready at once wakes nothing.
    for _ in 0..1000 {
        let mut y = Buffer::zeroed(&stream, 64).unwrap();
        (0..50).for_each(|_| saxpy(&kernel, 1.0, &x, &mut y));
        let (sender, receiver) = mpsc::channel();
        let waker = Waker::from(Arc::new(Task(Mutex::new(y), sender)));
        if pin!(stream.into_future()).poll(&mut Context::from_waker(&waker)).is_pending() {
            assert_eq!(receiver.recv_timeout(Duration::from_secs(60)).unwrap(), [50.0; 64]);
            woken += 1;
        }
        if woken == 2 {
            return;
        }
    }
    panic!("the work was never still pending");
}

//! What a graph records, keeps and refuses.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::thread;

use rock_hip::{Buffer, ErrorKind, Grid, Managed, Pinned};

use super::{kind, mix, mixed, module, stream};
use crate::futures::block_on;

#[test]
#[ignore = "needs a GPU"]
fn a_graph_keeps_its_module_and_its_buffers_however_they_were_passed() {
    crate::child::run_on_two_gpus(|| {
        let (stream, module) = (stream(), module());
        let [argument, pointed_to, copied] =
            [1, 2, 3].map(|x| Buffer::upload(&stream, &[x]).unwrap());
        let frozen = Buffer::upload(&super::stream(), &[4]).unwrap().freeze().unwrap();
        let mut y = Buffer::zeroed(&stream, 1).unwrap();

        let graph = stream
            .capture(|| {
                let mut temporary = Buffer::zeroed(&stream, 1).unwrap();
                temporary.as_slice_mut().copy_from(&copied).unwrap();
                for x in [argument.as_slice(), temporary.as_slice(), frozen.on(&stream).unwrap()] {
                    mix(&module, x, y.as_slice_mut());
                }
                let (kernel, raw) = (module.function("mix").unwrap(), pointed_to.as_ptr() as u64);
                // SAFETY: the graph keeps the buffer whose pointer was taken during its capture.
                unsafe { kernel.launch(&stream, Grid::new(1, 1), [&raw, &y.as_slice_mut()]) }
                    .unwrap();
                drop((kernel, module, argument, temporary, pointed_to));
                Ok(())
            })
            .unwrap();
        drop((copied, frozen));
        stream.device().synchronize().unwrap();
        // Had the memory been freed, a pool would hand it out again.
        let _others = [(); 8].map(|()| Buffer::upload(&stream, &[99u32]).unwrap());

        assert_eq!(y.download().unwrap(), [0]);
        (0..2).for_each(|_| graph.replay().unwrap());
        drop(graph);
        let expected = [1, 3, 4, 2].repeat(2).into_iter().fold(0, |y, x| mixed(x, y));
        assert_eq!(y.download().unwrap(), [expected]);
    });
}

#[test]
#[ignore = "needs a GPU"]
fn what_cannot_be_recorded_is_refused_and_the_capture_goes_on() {
    let (stream, other) = (stream(), stream());
    let mut buffer = Buffer::upload(&stream, &[7u8]).unwrap();
    let mut peer = Buffer::upload(&other, &[8u8]).unwrap();
    let mut managed = Managed::<u8>::zeroed(&stream, 1).unwrap();
    let (event, earlier) = (other.record().unwrap(), stream.capture(|| Ok(())).unwrap());
    let pinned = || Pinned::zeroed(stream.device(), 1).unwrap();

    let graph = stream
        .capture(|| {
            assert!(stream.is_capturing().unwrap() && !other.is_capturing().unwrap());
            let kinds = [
                kind(buffer.download()),
                kind(buffer.copy_from_host(&[1])),
                kind(buffer.as_slice_mut().copy_2d_from_host(1, &[1], 1, [1, 1])),
                kind(buffer.as_slice_mut().copy_from_pinned(pinned())),
                kind(buffer.as_slice().copy_to_pinned(pinned())),
                kind(buffer.as_slice_mut().copy_from_peer(&peer)),
                kind(peer.as_slice_mut().copy_from_peer(&buffer)),
                kind(managed.host()),
                kind(stream.synchronize()),
                kind(stream.is_idle()),
                kind(stream.record()),
                kind(stream.wait(&event)),
                kind(block_on(&stream)),
                kind(stream.capture(|| Ok(()))),
                kind(earlier.replay()),
                kind(stream.device().synchronize()),
            ];
            assert_eq!(kinds, [ErrorKind::Capturing; 16]);
            assert_eq!(peer.download().unwrap(), [8]);
            drop((managed, earlier, module(), Buffer::<u8>::unpooled(&stream, 0)));
            buffer.as_slice_mut().zero()
        })
        .unwrap();

    assert_eq!(buffer.download().unwrap(), [7]);
    graph.replay().unwrap();
    assert_eq!(buffer.download().unwrap(), [0]);
}

#[test]
#[ignore = "needs a GPU"]
fn another_threads_work_runs_and_is_not_recorded() {
    let (stream, module) = (stream(), module());
    let x = Buffer::upload(&stream, &[4]).unwrap();
    let mut y = Buffer::zeroed(&stream, 1).unwrap();
    let raw = stream.as_raw().addr();
    let graph = stream
        .capture(|| {
            thread::scope(|scope| {
                scope.spawn(|| {
                    assert!(!stream.is_capturing().unwrap() && stream.as_raw().addr() == raw);
                    mix(&module, x.as_slice(), y.as_slice_mut());
                    assert_eq!(y.download().unwrap(), [mixed(4, 0)]);
                });
            });
            assert_ne!(stream.as_raw().addr(), raw);
            Ok(())
        })
        .unwrap();
    graph.replay().unwrap();
    assert_eq!(y.freeze().unwrap().on(&stream).unwrap().download().unwrap(), [mixed(4, 0)]);
}

#[test]
#[ignore = "needs a GPU"]
fn a_buffer_stays_on_its_stream_and_off_the_host_while_a_graph_can_write_it() {
    let (stream, other) = (stream(), stream());
    let [mut moved, mut frozen] = [(); 2].map(|()| Buffer::upload(&stream, &[1u8]).unwrap());
    let mut managed = Managed::zeroed(&stream, 1).unwrap();
    let graph = stream
        .capture(|| {
            managed.as_slice_mut().copy_from(&moved).unwrap();
            moved.as_slice_mut().zero().unwrap();
            frozen.as_slice_mut().zero().unwrap();
            Ok(())
        })
        .unwrap();

    assert_eq!(kind(moved.move_to(&other)), ErrorKind::InUse);
    let refusal = frozen.freeze().unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::InUse);
    assert_eq!(refusal.take_input::<Buffer<u8>>().unwrap().download().unwrap(), [1]);
    let host = managed.host().unwrap();
    assert_eq!(kind(graph.replay()), ErrorKind::InUse);
    drop(host);
    graph.replay().unwrap();
    assert_eq!(*managed.host().unwrap(), [1]);
    drop(graph);
    moved.move_to(&other).unwrap();
    assert_eq!(moved.download().unwrap(), [0]);
}

#[test]
#[ignore = "needs a GPU"]
fn a_capture_that_fails_or_panics_runs_nothing_and_its_new_buffers_hold_zeros() {
    let stream = stream();
    let (mut old, mut new) = (Buffer::upload(&stream, &[7u32]).unwrap(), None);
    let failed = stream.capture(|| {
        new = Some(Buffer::<u32>::zeroed(&stream, 1)?);
        old.as_slice_mut().zero()?;
        stream.synchronize()
    });
    assert_eq!(kind(failed), ErrorKind::Capturing);
    let panics =
        || stream.capture(|| old.as_slice_mut().zero().map(|()| resume_unwind(Box::new(()))));
    assert!(catch_unwind(AssertUnwindSafe(panics)).is_err());
    assert_eq!([old.download().unwrap(), new.unwrap().download().unwrap()], [[7], [0]]);
    old.move_to(&super::stream()).unwrap();
}

#[test]
#[ignore = "needs a GPU"]
fn another_librarys_resource_lives_as_long_as_its_graph_and_its_work() {
    let (stream, resource) = (stream(), Arc::new(()));
    stream.keep_in_graph(&resource);
    assert_eq!(Arc::strong_count(&resource), 1);

    let mut buffer = Buffer::<u8>::zeroed(&stream, 1).unwrap();
    let graph = stream
        .capture(|| {
            stream.keep_in_graph(&resource);
            let blocked = stream.device().outside_captures("plan", || unreachable!());
            assert_eq!(kind::<()>(blocked), ErrorKind::Capturing);
            Ok(())
        })
        .unwrap();
    assert_eq!(Arc::strong_count(&resource), 2);
    drop(graph);

    buffer.as_slice_mut().zero().unwrap();
    stream.drop_after_work(resource.clone());
    assert_eq!(Arc::strong_count(&resource), 1);
}

#[test]
#[ignore = "needs a GPU"]
fn another_thread_waits_for_the_device_in_the_middle_of_a_capture() {
    crate::child::run_on_two_gpus(|| {
        let (stream, module) = (stream(), module());
        let x = Buffer::upload(&stream, &[4]).unwrap();
        let mut y = Buffer::zeroed(&stream, 1).unwrap();
        let device = stream.device();
        let wait_elsewhere = || thread::spawn(move || device.synchronize()).join().unwrap();
        let graph = stream.capture(|| {
            for _ in 0..2 {
                mix(&module, x.as_slice(), y.as_slice_mut());
                wait_elsewhere()?;
            }
            // Another library may use this handle at any time, so it must go on recording.
            stream.as_raw();
            assert_eq!(kind(wait_elsewhere()), ErrorKind::Capturing);
            Ok(())
        });
        assert_eq!(y.download().unwrap(), [0]);
        graph.unwrap().replay().unwrap();
        assert_eq!(y.download().unwrap(), [mixed(4, mixed(4, 0))]);
    });
}

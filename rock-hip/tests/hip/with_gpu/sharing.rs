//! Memory that several streams or devices use: frozen buffers and peer copies.

use std::thread;

use rock_hip::{Buffer, ErrorKind};

use super::{devices, kind, mix, mixed, module, module_on, stream};

#[test]
#[ignore = "needs a GPU"]
fn a_frozen_buffer_is_read_after_its_writer_and_freed_after_its_readers() {
    let (home, module) = (stream(), module());
    let x = Buffer::upload(&home, &[4]).unwrap();
    let mut written = Buffer::zeroed(&home, 1).unwrap();
    mix(&module, x.as_slice(), written.as_slice_mut());
    let frozen = written.freeze().unwrap();
    let read = || {
        let (frozen, stream) = (frozen.clone(), stream());
        let mut y = Buffer::zeroed(&stream, 1).unwrap();
        mix(&module, frozen.on(&stream).unwrap(), y.as_slice_mut());
        y
    };
    let first = read();
    assert_eq!(first.download().unwrap(), [mixed(mixed(4, 0), 0)]);
    // One reader's stream ends before the memory does, and the other's work is still queued.
    thread::scope(|scope| drop(scope.spawn(read).join().unwrap()));
    let last = thread::scope(|scope| scope.spawn(read).join().unwrap());
    drop(frozen);
    home.synchronize().unwrap();
    assert_eq!(last.download().unwrap(), first.download().unwrap());
}

#[test]
#[ignore = "needs a GPU"]
fn a_peer_copy_lies_between_the_earlier_and_the_later_work_on_its_source() {
    crate::child::run_on_two_gpus(|| {
        let devices = devices();
        for (&from, &to) in devices.iter().flat_map(|a| devices.iter().map(move |b| (a, b))) {
            let (stream, module) = (from.stream().unwrap(), module_on(from));
            let x = Buffer::upload(&stream, &[4]).unwrap();
            let mut source = Buffer::zeroed(&stream, 1).unwrap();
            let mut copies = [(); 2].map(|()| Buffer::zeroed(&to.stream().unwrap(), 1).unwrap());
            mix(&module, x.as_slice(), source.as_slice_mut());
            copies[0].as_slice_mut().copy_from_peer(&source).unwrap();
            assert_eq!(copies[0].download().unwrap(), [mixed(4, 0)]);

            copies[1].as_slice_mut().copy_from_peer(&source).unwrap();
            mix(&module, x.as_slice(), source.as_slice_mut());
            stream.synchronize().unwrap();
            assert_eq!(copies[1].download().unwrap(), [mixed(4, 0)]);

            let frozen = source.freeze().unwrap();
            if from != to {
                assert_eq!(kind(frozen.on(copies[0].stream())), ErrorKind::WrongStream);
            }
        }
    });
}

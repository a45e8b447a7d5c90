//! Element types, kinds of memory, and copies by rows and from pinned memory.

use std::fmt::Debug;
use std::mem;

use half::{bf16, f16};
use num_complex::{Complex32, Complex64};
use rock_hip::{Buffer, Device, ErrorKind, Managed, Pinned, Pod};

use super::{kind, mix, mixed, module, stream};

#[test]
#[ignore = "needs a GPU"]
fn every_kind_of_memory_holds_every_kind_of_element() {
    fn round_trip<T: Pod + PartialEq + Debug>(values: &[T]) {
        let (stream, len) = (stream(), values.len());
        let pinned = Pinned::from_slice(stream.device(), values).unwrap();
        let mut plain = Buffer::unpooled(&stream, len).unwrap();
        let mut managed = Managed::zeroed(&stream, len).unwrap();
        let up = plain.as_slice_mut().copy_from_pinned(pinned).unwrap();
        managed.as_slice_mut().copy_from(&plain).unwrap();
        assert_eq!(*managed.host().unwrap(), *values);
        assert_eq!(managed.download().unwrap(), values);
        assert_eq!(*up.wait().unwrap(), *values);
    }
    round_trip(&[f16::PI, f16::MIN, f16::ONE]);
    round_trip(&[bf16::PI]);
    round_trip(&[Complex32::new(1.0, -2.0)]);
    round_trip(&[Complex64::new(1.0, -2.0), Complex64::I]);
    round_trip::<u128>(&[]);
    round_trip(&[(); 3]);
}

#[test]
#[ignore = "needs a GPU"]
fn rows_are_copied_and_the_gaps_between_them_are_not() {
    let stream = stream();
    let source: Vec<u16> = (1..=40).collect();
    for (extent @ [width, height], from, to) in [
        ([3, 4], 5, 7),
        ([3, 4], 3, 3),
        ([1, 9], 4, 1),
        ([6, 1], 0, 2),
        ([0, 3], 0, 0),
        ([2, 0], 9, 9),
    ] {
        // Each end stops with its last row.
        let span = |pitch| if width * height == 0 { 0 } else { (height - 1) * pitch + width };
        let (source, mut expected) = (&source[..span(from)], vec![0; span(to)]);
        for (row, at) in (0..height).flat_map(|row| (0..width).map(move |at| (row, at))) {
            expected[row * to + at] = source[row * from + at];
        }
        let uploaded = Buffer::upload(&stream, source).unwrap();
        let [mut up, mut across] = [(); 2].map(|()| Buffer::zeroed(&stream, span(to)).unwrap());
        let mut down = vec![0; span(to)];
        up.as_slice_mut().copy_2d_from_host(to, source, from, extent).unwrap();
        across.as_slice_mut().copy_2d_from(to, &uploaded, from, extent).unwrap();
        uploaded.as_slice().copy_2d_to_host(from, &mut down, to, extent).unwrap();
        for result in [up.download().unwrap(), across.download().unwrap(), down] {
            assert_eq!(result, expected, "{extent:?}, {from} and {to} apart");
        }
    }
}

#[test]
#[ignore = "needs a GPU"]
fn a_copy_that_leaves_either_end_is_refused() {
    let mut buffer = Buffer::<u8>::zeroed(&stream(), 6).unwrap();
    let (other, device) = (Buffer::<u8>::zeroed(&stream(), 6).unwrap(), buffer.stream().device());
    let mut slice = buffer.as_slice_mut();
    let kinds = [
        kind(slice.copy_2d_from_host(5, &[1; 9], 2, [2, 2])),
        kind(slice.copy_2d_from_host(2, &[1; 3], 2, [2, 2])),
        kind(slice.copy_2d_from_host(1, &[1; 9], 2, [2, 2])),
        kind(slice.as_slice().copy_2d_to_host(2, &mut [0; 3], 2, [2, 2])),
        kind(slice.copy_from_pinned(Pinned::zeroed(device, 7).unwrap())),
        kind(slice.as_slice().copy_to_pinned(Pinned::zeroed(device, 5).unwrap())),
        kind(slice.copy_from_peer(other.slice(1..).unwrap())),
    ];
    assert_eq!(kinds, [ErrorKind::OutOfBounds; 7]);
    assert_eq!(kind(slice.copy_2d_from(2, &other, 2, [2, 2])), ErrorKind::WrongStream);
    assert_eq!(buffer.download().unwrap(), [0; 6]);
}

#[test]
#[ignore = "needs a GPU"]
fn a_transfer_may_be_dropped_or_forgotten_and_may_outlive_its_buffer() {
    let stream = stream();
    let pinned = |value| Pinned::from_slice(stream.device(), &[value]).unwrap();
    let mut buffer = Buffer::<u32>::zeroed(&stream, 2).unwrap();
    drop(buffer.slice_mut(..1).unwrap().copy_from_pinned(pinned(5)).unwrap());
    mem::forget(buffer.slice_mut(1..).unwrap().copy_from_pinned(pinned(6)).unwrap());
    let down = buffer.as_slice().copy_to_pinned(Pinned::zeroed(stream.device(), 2).unwrap());
    drop((buffer, stream));
    assert_eq!(*down.unwrap().wait().unwrap(), [5, 6]);
}

#[test]
#[ignore = "needs a GPU"]
fn the_host_sees_managed_memory_only_after_the_work_on_it() {
    let (stream, module) = (stream(), module());
    let x = Buffer::upload(&stream, &[4]).unwrap();
    let mut y = Managed::zeroed(&stream, 1).unwrap();
    y.host().unwrap()[0] = 9;
    mix(&module, x.as_slice(), y.as_slice_mut());
    y.move_to(&super::stream()).unwrap();
    assert_eq!(*y.host().unwrap(), [mixed(4, 9)]);
}

#[test]
#[ignore = "needs a GPU"]
fn memory_that_ran_out_serves_again_once_dropped_even_during_a_capture() {
    crate::child::run_on_two_gpus(|| {
        let device = Device::best().unwrap();
        let (first, second) = (device.stream().unwrap(), device.stream().unwrap());
        let most = device.free_memory().unwrap() / 10 * 6;
        // SAFETY: the memory is never read.
        let take = |stream| unsafe { Buffer::<u8>::uninit(stream, most) };
        let held = take(&first).unwrap();
        let error = take(&second).unwrap_err();
        assert!(
            error.kind() == ErrorKind::OutOfMemory && error.to_string().contains("bytes in all")
        );
        drop(held);
        let held = take(&second).unwrap();
        let _graph = second
            .capture(|| {
                drop(held);
                Ok(())
            })
            .unwrap();
        drop(Buffer::<u8>::unpooled(&first, most).unwrap());
        assert_eq!(kind(Pinned::<u64>::zeroed(device, usize::MAX)), ErrorKind::OutOfMemory);
        assert_eq!(Buffer::upload(&first, &[5u32]).unwrap().download().unwrap(), [5]);
    });
}

//! What differs between releases of HIP, against stubs that differ as upstream's headers and
//! its list of the changes in HIP 7 say.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use rock_hip::{Buffer, Device, ErrorKind, Module, Pinned, Source, Stream};
use rock_hip_sys::{hipError_t, hipGetLastError};

use crate::futures::block_on;
use crate::stub::{
    calls, cc, devices_are_listed_and_the_discrete_one_is_best, runtime, set_capturing, set_fault,
    with_hip, with_rocm,
};

fn upload(len: usize) -> rock_hip::Result<Buffer<u8>> {
    Buffer::upload(&Device::best()?.stream()?, &vec![0; len])
}

#[test]
fn any_version_loads() {
    for (major, version) in [(7, "7.14.60850"), (7, "7.1.52801-9999"), (10, "10.0.0")] {
        let install = |rocm: &Path| {
            let file = rocm.join(format!("libamdhip64.so.{version}"));
            for link in [format!("libamdhip64.so.{major}"), "libamdhip64.so".into()] {
                symlink(&file, rocm.join(link)).unwrap();
            }
            let mut cc = runtime(major, &file);
            cc.arg(format!("-Wl,-soname,libamdhip64.so.{major}"));
            vec![cc]
        };
        with_rocm(install, devices_are_listed_and_the_discrete_one_is_best);
    }
}

#[test]
fn hip_7_is_left_with_no_failure_that_was_ours() {
    with_hip(7, || {
        // SAFETY: it has no precondition.
        let last = || unsafe { hipGetLastError() }.unwrap();
        assert_eq!(upload(14).unwrap_err().kind(), ErrorKind::OutOfMemory);
        assert_eq!(last(), hipError_t::hipSuccess);
        // SAFETY: the stub does not read the image.
        let module = unsafe { Module::load(Device::best().unwrap(), b"image") }.unwrap();
        for name in ["absent", ""] {
            assert_eq!(module.function(name).unwrap_err().kind(), ErrorKind::InvalidInput);
        }
        assert_eq!(last(), hipError_t::hipSuccess);
    });
}

#[test]
fn hip_7_returns_a_kernels_fault_and_the_copys_memory_is_then_kept() {
    with_hip(7, || {
        let buffer = upload(1).unwrap();
        let copy =
            || buffer.as_slice().copy_to_pinned(Pinned::zeroed(buffer.stream().device(), 1)?);
        // SAFETY: it only sets a number.
        unsafe { set_fault(700).unwrap() };
        let errors = [
            block_on(buffer.stream()).unwrap_err(),
            block_on(copy().unwrap()).unwrap_err(),
            copy().unwrap().wait().unwrap_err(),
        ];
        assert!(errors.iter().all(|error| error.status() == Some(700)), "{errors:?}");
        assert!(!calls().contains("free-host"));
    });
}

#[test]
fn an_event_keeps_the_stream_that_it_was_last_recorded_on() {
    with_hip(7, || {
        let stream = || Device::best().unwrap().stream().unwrap();
        let mut event = stream().record().unwrap();
        assert_eq!(calls(), "");
        event.record(&stream()).unwrap();
        assert_eq!(calls(), "destroy@1");
        drop(event);
        assert_eq!(calls(), "destroy@1");
    });
}

#[test]
fn the_legacy_stream_is_borrowed_as_the_null_stream() {
    with_hip(6, || {
        // SAFETY: `hipStreamLegacy` always exists.
        let stream = unsafe { Stream::borrow_hip(std::ptr::without_provenance_mut(1)) };
        assert!(stream.unwrap().as_raw().is_null());
    });
}

#[test]
fn with_pools_a_drop_waits_only_after_a_move() {
    with_hip(7, || {
        let (stays, mut moves) = (upload(1).unwrap(), upload(1).unwrap());
        let streams = [stays.stream().clone(), moves.stream().clone()];
        calls();
        drop(stays);
        assert_eq!(calls(), "queue-free@1");
        moves.move_to(&streams[0]).unwrap();
        drop(moves);
        assert_eq!(calls(), "follow@1 wait@1 free@1");
    });
}

#[test]
fn frozen_memory_that_a_borrowed_stream_read_stays_until_the_device_is_idle() {
    with_hip(7, || {
        let frozen = upload(1).unwrap().freeze().unwrap();
        let owner = frozen.device().stream().unwrap();
        calls();
        // SAFETY: `owner` keeps the stream alive.
        frozen.on(&unsafe { Stream::borrow_hip(owner.as_raw()) }.unwrap()).unwrap();
        drop(frozen);
        assert_eq!(calls(), "follow@1 destroy@1");
        owner.device().synchronize().unwrap();
        assert_eq!(calls(), "idle@1 free@1");
    });
}

#[test]
fn hip_7_gets_its_pool_once_a_capture_no_longer_forbids_it() {
    with_hip(7, || {
        // SAFETY: it only sets a flag.
        let capture = |on| unsafe { set_capturing(on).unwrap() };
        capture(1);
        assert_eq!(upload(1).unwrap_err().kind(), ErrorKind::Capturing);
        capture(0);
        drop(upload(1).unwrap());
        assert!(calls().contains("queue-free"));
    });
}

#[test]
fn a_small_buffer_does_not_keep_the_block_of_a_large_one() {
    let install = |rocm: &Path| {
        let mut runtime = runtime(6, &rocm.join("libamdhip64.so.6"));
        runtime.arg("-DWHOLE_BLOCKS");
        vec![runtime]
    };
    with_rocm(install, || {
        const LARGE: usize = 64 << 20;
        let stream = Device::best().unwrap().stream().unwrap();
        // SAFETY: no element is read.
        let buffer = |len| unsafe { Buffer::<u8>::uninit(&stream, len) }.unwrap();
        let taken = || (1 << 30) - stream.device().free_memory().unwrap();
        let result_of_a_step = |_| {
            drop([buffer(LARGE), buffer(LARGE)]);
            buffer(4)
        };
        let results: Vec<_> = (0..5).map(result_of_a_step).collect();
        assert_eq!(taken(), 2 * LARGE + 4 * results.len());
        let _a_fair_fit = buffer(LARGE / 2);
        assert_eq!(taken(), 2 * LARGE + 4 * results.len());
    });
}

#[test]
fn occupancy_is_held_to_a_kernels_launch_bounds() {
    with_hip(6, || {
        // SAFETY: the stub does not read the image.
        let module = unsafe { Module::load(Device::best().unwrap(), b"image") }.unwrap();
        let kernel = module.function("k").unwrap();
        assert_eq!(kernel.best_block_size(0).unwrap(), 96);
        assert_eq!([96, 97].map(|threads| kernel.resident_blocks(threads, 0).unwrap()), [2, 0]);
    });
}

#[test]
fn two_threads_can_time_the_same_events_in_opposite_orders() {
    with_hip(7, || {
        let stream = Device::best().unwrap().stream().unwrap();
        let [a, b] = [(); 2].map(|()| stream.record().unwrap());
        std::thread::scope(|scope| {
            for (start, end) in [(&a, &b), (&b, &a)] {
                scope.spawn(move || (0..20).for_each(|_| assert!(end.since(start).is_ok())));
            }
        });
    });
}

#[test]
fn hip_5_frees_after_a_wait() {
    with_hip(5, || {
        drop(upload(1).unwrap());
        assert_eq!(calls(), "copy@1 wait@1 wait@1 free@1 destroy@1");
    });
}

fn compiler(library: &Path, home: &str) -> Command {
    let mut cc = cc("compiler.c", library);
    cc.arg(format!("-DHOME={home:?}"));
    cc
}

/// Compiles for two devices twice, so that the second round comes from the cache.
fn each_target_gets_its_own_code_from(home: &str) {
    let (devices, source) = (Device::list().unwrap(), Source::new("k.hip", "text"));
    for device in [devices[0], devices[1], devices[0], devices[1]] {
        let code = source.compile(device.arch()).unwrap();
        let code = str::from_utf8(code.bytes()).unwrap();
        assert!(code.starts_with(home) && code.contains(&device.arch().to_string()), "{code}");
    }
}

#[test]
fn hip_5_compiles_inside_the_runtime() {
    let install = |rocm: &Path| {
        let mut runtime = runtime(5, &rocm.join("libamdhip64.so.5"));
        runtime.args([
            concat!(env!("CARGO_MANIFEST_DIR"), "/tests/hip/compiler.c"),
            "-DHOME=\"runtime\"",
        ]);
        vec![runtime, compiler(&rocm.join("libamd_comgr.so.2"), "comgr")]
    };
    with_rocm(install, || each_target_gets_its_own_code_from("runtime"));
}

#[test]
fn hip_7_compiles_in_a_library_beside_the_runtime() {
    let install = |rocm: &Path| {
        let comgr = compiler(&rocm.join("libamd_comgr.so.3"), "comgr");
        let hiprtc = compiler(&rocm.join("libhiprtc.so.7"), "hiprtc");
        vec![runtime(7, &rocm.join("libamdhip64.so.7")), comgr, hiprtc]
    };
    with_rocm(install, || each_target_gets_its_own_code_from("hiprtc"));
}

#[cfg(feature = "nvidia")]
#[test]
fn an_unknown_status_of_the_cuda_driver_is_an_error() {
    let prepare = |test: &mut Command| {
        let folder = tempfile::tempdir().unwrap();
        assert!(cc("driver.c", &folder.path().join("libcuda.so.1")).status().unwrap().success());
        test.env("LD_LIBRARY_PATH", folder.path()).env("HIP_VISIBLE_DEVICES", "-1");
        folder
    };
    crate::child::run(prepare, || {
        let error = Device::best().unwrap_err().to_string();
        assert!(error.contains("cuInit failed with an unknown status (424242)"), "{error}");
    });
}

//! What needs several devices, another release of HIP, or a view of the calls that it receives.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ffi::{CStr, c_int};
use std::mem::offset_of;
use std::path::Path;
use std::process::Command;

use rock_hip::{Buffer, Device, ErrorKind, Grid, Module, Pinned, Stream};
use rock_hip_sys::{RUNTIME, hipDeviceProp_tR0000 as Old, hipDeviceProp_tR0600 as New};

rock_core::c_functions! {
    in RUNTIME;
    fn take_calls(out: *mut u8);
    pub(crate) fn set_capturing(on: c_int);
    pub(crate) fn set_fault(status: c_int);
}

macro_rules! offsets {
    ($layout:ty) => {
        [
            ("ARCH", offset_of!($layout, gcnArchName)),
            ("UNITS", offset_of!($layout, multiProcessorCount)),
            ("THREADS", offset_of!($layout, maxThreadsPerBlock)),
            ("MEMORY", offset_of!($layout, totalGlobalMem)),
            ("BLOCK", offset_of!($layout, maxThreadsDim)),
            ("GRID", offset_of!($layout, maxGridSize)),
        ]
    };
}

/// A command that compiles `source`, a file beside this one, into `library`.
pub(crate) fn cc(source: &str, library: &Path) -> Command {
    let mut cc = rock_harness::cc();
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/hip").join(source);
    cc.args(["-shared", "-fPIC", "-o"]).arg(library).arg(source);
    cc
}

/// A command that compiles a stub for HIP `major`.
pub(crate) fn runtime(major: u32, library: &Path) -> Command {
    let (symbol, offsets) = match major {
        5 => ("hipGetDeviceProperties", offsets!(Old)),
        _ => ("hipGetDevicePropertiesR0600", offsets!(New)),
    };
    let mut cc = cc("stub.c", library);
    cc.args(offsets.map(|(name, offset)| format!("-D{name}={offset}")))
        .arg(format!("-DPOOLS={}", offset_of!(New, memoryPoolsSupported)))
        .args([format!("-DPROPERTIES={symbol}"), format!("-DMAJOR={major}")]);
    cc
}

/// Runs `body` with what the commands from `install` build as its `ROCM_PATH`.
pub(crate) fn with_rocm(install: impl FnOnce(&Path) -> Vec<Command>, body: impl FnOnce()) {
    let prepare = |test: &mut Command| {
        let rocm = tempfile::tempdir().unwrap();
        for mut command in install(rocm.path()) {
            assert!(command.status().unwrap().success(), "{command:?}");
        }
        test.env("ROCM_PATH", rocm.path()).env_remove("LD_PRELOAD");
        test.env("ROCK_CACHE", rocm.path().join("cache"));
        rocm
    };
    crate::child::run(prepare, body);
}

/// Runs `body` with a stub for HIP `major` under `ROCM_PATH`.
pub(crate) fn with_hip(major: u32, body: impl FnOnce()) {
    with_rocm(|rocm| vec![runtime(major, &rocm.join(format!("libamdhip64.so.{major}")))], body);
}

/// The calls since the last time, each with the device that was current.
pub(crate) fn calls() -> String {
    let mut text = vec![0; 1 << 16];
    // SAFETY: the stub's record is at most this long.
    unsafe { take_calls(text.as_mut_ptr()).unwrap() };
    CStr::from_bytes_until_nul(&text).unwrap().to_str().unwrap().trim_end().to_owned()
}

pub(crate) fn devices_are_listed_and_the_discrete_one_is_best() {
    let mut devices = Device::list().unwrap();
    devices.retain(|device| device.platform() == rock_hip::Platform::Hip);
    let names: Vec<_> = devices.iter().map(Device::to_string).collect();
    let expected = [
        "card 0 (gfx1036, device 0)",
        "card 1 (gfx906:sramecc+:xnack-, device 1)",
        "card 2 (gfx9999, device 2)",
    ];
    assert_eq!(names, expected);
    assert_eq!((devices[1].compute_units(), devices[1].limits().grid), (60, [65536; 3]));
    assert!(devices[0].is_integrated() && devices[2].arch().target_id().is_none());
    assert_eq!(Device::best().unwrap(), devices[1]);
}

#[test]
fn hip_5_is_read_in_its_own_layout() {
    with_hip(5, devices_are_listed_and_the_discrete_one_is_best);
}

#[test]
fn hip_7_is_read_in_its_own_layout() {
    with_hip(7, devices_are_listed_and_the_discrete_one_is_best);
}

#[test]
fn work_goes_to_its_own_device_and_ends_before_its_resources() {
    with_hip(6, || {
        let device = Device::best().unwrap();
        let stream = device.stream().unwrap();
        let buffer = Buffer::upload(&stream, &[1u8]).unwrap();
        // SAFETY: the stub neither reads the image nor runs the kernel.
        let kernel = unsafe { Module::load(device, b"image") }.unwrap().function("k").unwrap();
        // SAFETY: as above.
        unsafe { kernel.launch(&stream, Grid::new(1, 1), [&buffer]) }.unwrap();
        drop(stream);
        assert_eq!(calls(), "copy@1 wait@1 launch@1");
        drop((kernel, buffer));
        assert_eq!(calls(), "wait@1 free@1 destroy@1");
        device.synchronize().unwrap();
        assert_eq!(calls(), "idle@1 unload@1");
        assert_eq!(Device::current_hip().unwrap().ordinal(), 0);
    });
}

#[test]
fn nothing_crosses_to_another_device() {
    with_hip(6, || {
        let devices = Device::list().unwrap();
        let (here, there) = (devices[0].stream().unwrap(), devices[1].stream().unwrap());
        let mut buffer = Buffer::upload(&here, &[1u8]).unwrap();
        assert_eq!(buffer.move_to(&there).unwrap_err().kind(), ErrorKind::WrongStream);
        // SAFETY: the stub neither reads the image nor runs the kernel.
        let launched = unsafe {
            let kernel = Module::load(devices[0], b"image").unwrap().function("k").unwrap();
            kernel.launch(&there, Grid::new(1, 1), [])
        };
        assert_eq!(launched.unwrap_err().kind(), ErrorKind::WrongStream);
    });
}

#[test]
fn a_captured_stream_is_never_waited_for() {
    with_hip(6, || {
        let stream = Device::best().unwrap().stream().unwrap();
        let buffer = Buffer::upload(&stream, &[1u8]).unwrap();
        calls();
        // SAFETY: it only sets a flag.
        unsafe { set_capturing(1).unwrap() };
        assert_eq!(buffer.download().unwrap_err().kind(), ErrorKind::Capturing);
        assert_eq!(Buffer::<u8>::zeroed(&stream, 1).unwrap_err().kind(), ErrorKind::Capturing);
        // SAFETY: the stub does not read the image.
        drop((buffer, unsafe { Module::load(stream.device(), b"image") }.unwrap()));
        assert_eq!(calls(), "");
        // SAFETY: it only sets a flag.
        unsafe { set_capturing(0).unwrap() };
        stream.synchronize().unwrap();
        assert_eq!(calls(), "wait@1 free@1");
    });
}

#[test]
fn an_unknown_status_and_a_missing_function_are_errors() {
    with_hip(6, || {
        let stream = Device::best().unwrap().stream().unwrap();
        let error = Buffer::<u8>::zeroed(&stream, 13).unwrap_err();
        assert_eq!((error.kind(), error.status()), (ErrorKind::Runtime, Some(4242)));
        let error = stream.record().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::NotInstalled);
        assert!(error.to_string().contains("has no hipEventCreateWithFlags"), "{error}");
    });
}

#[test]
fn borrowing_a_stream_and_launching_allocate_nothing() {
    with_hip(6, || {
        let device = Device::list().unwrap()[2];
        let owner = device.stream().unwrap();
        let buffer = Buffer::upload(&owner, &[1u8]).unwrap();
        // SAFETY: the stub neither reads the image nor runs the kernel.
        let kernel = unsafe { Module::load(device, b"image") }.unwrap().function("k").unwrap();
        // SAFETY: as above, and `owner` keeps the stream alive.
        let launch = || unsafe {
            let stream = Stream::borrow_hip(owner.as_raw()).unwrap();
            kernel.launch(&stream, Grid::new([2, 2], 64), [&1.0f32, &buffer]).unwrap();
        };
        launch();
        calls();
        let before = ALLOCATIONS.get();
        launch();
        assert_eq!(ALLOCATIONS.get(), before);
        assert_eq!(calls(), "launch@2");
        assert!(ALLOCATIONS.get() > before);
    });
}

#[test]
fn an_asynchronous_copy_neither_waits_nor_allocates() {
    with_hip(6, || {
        let device = Device::best().unwrap();
        let mut buffer = Buffer::upload(&device.stream().unwrap(), &[1u8]).unwrap();
        let [up, down] = [(); 2].map(|()| Pinned::zeroed(device, 1).unwrap());
        calls();
        let before = ALLOCATIONS.get();
        let up = buffer.as_slice_mut().copy_from_pinned(up).unwrap();
        let down = buffer.as_slice().copy_to_pinned(down).unwrap();
        assert_eq!(ALLOCATIONS.get(), before);
        assert_eq!(calls(), "copy@1 copy@1");
        std::mem::forget(up);
        // This stub has no events, so the only way not to leak is to wait.
        drop(down);
        assert_eq!(calls(), "wait@1 free-host@1");
    });
}

#[test]
fn a_module_stays_loaded_as_long_as_a_graph_that_uses_it() {
    with_hip(6, || {
        let device = Device::best().unwrap();
        let stream = device.stream().unwrap();
        let graph = stream
            .capture(|| {
                // SAFETY: the stub neither reads the image nor runs the kernel.
                unsafe {
                    let kernel = Module::load(device, b"image").unwrap().function("k").unwrap();
                    kernel.launch(&stream, Grid::new(1, 1), []).unwrap();
                }
                Ok(())
            })
            .unwrap();
        device.synchronize().unwrap();
        assert_eq!(calls(), "launch@1 idle@1");
        drop(graph);
        device.synchronize().unwrap();
        assert_eq!(calls(), "wait@1 destroy-graph@1 idle@1 unload@1");
    });
}

#[test]
fn dropped_modules_do_not_pile_up() {
    with_hip(6, || {
        // SAFETY: the stub does not read the image.
        (0..100).for_each(|_| drop(unsafe { Module::load(Device::best().unwrap(), b"image") }));
        let calls = calls();
        assert!(
            calls.matches("unload").count() > 60 && calls.matches("idle").count() < 5,
            "{calls}"
        );
    });
}

thread_local!(static ALLOCATIONS: Cell<u64> = const { Cell::new(0) });

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every request goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are passed on.
        unsafe { System.dealloc(pointer, layout) }
    }
}

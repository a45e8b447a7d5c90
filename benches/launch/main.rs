//! What rock-hip adds to the host's cost of queueing a launch or an asynchronous copy.
//!
//! Each way of making a call is timed over a short batch, which no queue is too small for. The ways
//! take turns, and each is compared with the raw call's batch of the same round.

mod peers;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::{Cell, RefCell};
use std::time::Instant;

use anyhow::Result;
use rock_hip::{Buffer, Device, Grid, Module, Pinned, Platform, Source};

const KERNEL: &str = r#"
    extern "C" __global__ void saxpy(unsigned n, float a, const float* x, float* y) {
        if (threadIdx.x < n) y[threadIdx.x] += a * x[threadIdx.x];
    }"#;
const LEN: u32 = 32;
const BATCH: usize = 32;
const ROUNDS: usize = 1000;

/// A way to make one call, by name. The first of a comparison is the raw one.
type Way<'a> = (&'a str, &'a mut dyn FnMut() -> Result<()>);

fn main() -> Result<()> {
    let device = Device::best()?;
    let _current = device.make_current()?;
    let stream = device.stream()?;
    let code = Source::new("saxpy.hip", KERNEL).compile(device.arch())?;
    // SAFETY: this is the compiler's output, and it has no device variables.
    let saxpy = unsafe { Module::load(device, code.bytes()) }?.function("saxpy")?;
    let x = Buffer::<f32>::zeroed(&stream, LEN as usize)?;
    let mut y = Buffer::<f32>::zeroed(&stream, LEN as usize)?;
    let (raw_x, raw_y) = (x.as_ptr() as u64, y.as_mut_ptr() as u64);
    let raw = peers::Raw::new(&stream, &saxpy);
    println!("{device}: medians of {ROUNDS} rounds of {BATCH} calls\n");
    println!("| call | through | ns | over the raw call | ratio | heap allocations |");
    println!("|---|---|--:|--:|--:|--:|");

    // SAFETY: both addresses hold `LEN` elements of this stream.
    let mut raw_launch = || unsafe { raw.launch(raw_x, raw_y) };
    let mut launch = || {
        let grid = Grid::new(1, LEN);
        // SAFETY: the kernel stays within `LEN` elements of both, and writes only `y`.
        Ok(unsafe { saxpy.launch(&stream, grid, [&LEN, &2.0f32, &x, &y.as_slice_mut()]) }?)
    };
    let is_nvidia = device.platform() == Platform::Cuda;
    let mut cudarc = is_nvidia.then(|| peers::cudarc(device, code.bytes())).transpose()?;
    let mut ways: Vec<Way<'_>> = vec![("the runtime", &mut raw_launch), ("rock-hip", &mut launch)];
    ways.extend(cudarc.as_mut().map(|launch| ("cudarc", launch as _)));
    compare("launch", &mut ways, || Ok(device.synchronize()?))?;

    // Both ways copy from the same memory, since a runtime's cost of finding it varies.
    let pinned = (0..BATCH).map(|_| Pinned::zeroed(device, LEN as usize));
    let idle = RefCell::new(pinned.collect::<Result<Vec<_>, _>>()?);
    let lent = RefCell::new(Vec::with_capacity(BATCH));
    let busy = RefCell::new(Vec::with_capacity(BATCH));
    let next = || idle.borrow_mut().pop().expect("there is one for each call of a batch");
    let mut raw_copy = || {
        // SAFETY: both ends hold `LEN` elements, and are kept until the wait.
        unsafe { raw.upload(raw_y, lent.borrow_mut().push_mut(next())) }
    };
    let mut copy = || {
        busy.borrow_mut().push(y.as_slice_mut().copy_from_pinned(next())?);
        Ok(())
    };
    compare("copy", &mut [("the runtime", &mut raw_copy), ("rock-hip", &mut copy)], || {
        stream.synchronize()?;
        idle.borrow_mut().append(&mut lent.borrow_mut());
        for transfer in busy.borrow_mut().drain(..) {
            idle.borrow_mut().push(transfer.wait()?);
        }
        Ok(())
    })
}

/// Prints a row for each way. `settle` waits for a batch, and is not timed.
fn compare(call: &str, ways: &mut [Way<'_>], settle: impl Fn() -> Result<()>) -> Result<()> {
    let mut times = vec![Vec::new(); ways.len()];
    let mut allocations = vec![0; ways.len()];
    // A first call looks its symbol up.
    ways.iter_mut().try_for_each(|(_, call)| call().and_then(|()| settle()))?;
    for round in 0..ROUNDS {
        for index in (0..ways.len()).map(|turn| (round + turn) % times.len()).collect::<Vec<_>>() {
            let (before, clock) = (ALLOCATIONS.get(), Instant::now());
            (0..BATCH).try_for_each(|_| ways[index].1())?;
            let time = clock.elapsed();
            allocations[index] += ALLOCATIONS.get() - before;
            times[index].push(time.as_secs_f64() * 1e9 / BATCH as f64);
            settle()?;
        }
    }
    for (((name, _), own), allocations) in ways.iter().zip(&times).zip(allocations) {
        let of = |f: fn(f64, f64) -> f64| median(own.iter().zip(&times[0]).map(|(&a, &b)| f(a, b)));
        let (ns, over, ratio) =
            (of(|own, _| own), of(|own, raw| own - raw), of(|own, raw| own / raw));
        let allocations = allocations as f64 / (ROUNDS * BATCH) as f64;
        println!("| {call} | {name} | {ns:.0} | {over:+.0} | {ratio:.3} | {allocations} |");
    }
    Ok(())
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

thread_local!(static ALLOCATIONS: Cell<u64> = const { Cell::new(0) });

/// Counts this program's allocations. The runtime's own do not come here.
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

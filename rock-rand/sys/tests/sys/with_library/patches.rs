//! What our patches give a C caller. Each test is the control of one.

use std::collections::HashSet;
use std::ptr;

use rock_hip::{Buffer, Device, Grid, Module, Pod, Source, Stream};
use rock_rand_sys::{rocrand_rng_type as Type, rocrand_status as Status, *};

type Outcome = Result<Status, LoadError>;

const PHILOX: Type = Type::ROCRAND_RNG_PSEUDO_PHILOX4_32_10;
const SOBOL: Type = Type::ROCRAND_RNG_QUASI_SOBOL32;

#[track_caller]
fn succeed(status: Outcome) {
    assert_eq!(status.unwrap(), Status::ROCRAND_STATUS_SUCCESS);
}

struct Raw(rocrand_generator, Stream);

impl Raw {
    fn new(kind: Type, offset: u64) -> Self {
        let mut raw = Self(ptr::null_mut(), Device::best().unwrap().stream().unwrap());
        // SAFETY: the generator is made first, and is destroyed before its stream.
        unsafe {
            succeed(rocrand_create_generator(&mut raw.0, kind));
            succeed(rocrand_set_stream(raw.0, raw.1.as_raw().cast()));
            (offset > 0).then(|| succeed(rocrand_set_offset(raw.0, offset)));
        }
        raw
    }

    /// Queues a draw of `len` values, into a new buffer from its element `skip` on.
    fn queue<T: Pod>(&self, skip: usize, len: usize, draw: Draw<T>) -> Buffer<T> {
        let mut buffer = Buffer::<T>::zeroed(&self.1, skip + len).unwrap();
        // SAFETY: the buffer has `len` elements from there on.
        succeed(unsafe { draw(self.0, buffer.as_mut_ptr().wrapping_add(skip), len) });
        buffer
    }

    fn draw<T: Pod>(&self, len: usize, draw: Draw<T>) -> Vec<T> {
        self.queue(0, len, draw).download().unwrap()
    }
}

impl Drop for Raw {
    fn drop(&mut self) {
        let _ = self.1.synchronize();
        // SAFETY: its work is done.
        let _ = unsafe { rocrand_destroy_generator(self.0) };
    }
}

type Draw<T> = unsafe fn(rocrand_generator, *mut T, usize) -> Outcome;

unsafe fn poisson<const TENTHS: u32>(raw: rocrand_generator, out: *mut u32, len: usize) -> Outcome {
    // SAFETY: the caller's promise.
    unsafe { rocrand_generate_poisson(raw, out, len, f64::from(TENTHS) / 10.0) }
}

#[track_caller]
fn assert_rate(counts: &Buffer<u32>, rate: f64) {
    let n = counts.len() as f64;
    let mean = counts.download().unwrap().into_iter().map(f64::from).sum::<f64>() / n;
    assert!((mean - rate).abs() < 4.0 * (rate / n).sqrt(), "{mean} at a rate of {rate}");
}

#[test]
#[ignore = "needs rocRAND"]
fn our_build_has_room_for_the_largest_poisson_table() {
    assert_rate(&Raw::new(PHILOX, 0).queue(0, 20_000, poisson::<39_997>), 3999.7);
}

#[test]
#[ignore = "needs rocRAND"]
fn rates_that_alternate_keep_their_own_tables() {
    let raw = Raw::new(PHILOX, 0);
    assert_rate(&raw.queue(0, 1000, poisson::<50>), 5.0);
    // The second table's callback waits behind this.
    let _long = raw.queue(0, 1 << 22, rocrand_generate);
    let (other, again) = (raw.queue(0, 1000, poisson::<9000>), raw.queue(0, 1000, poisson::<50>));
    assert_rate(&other, 900.0);
    assert_rate(&again, 5.0);
}

#[test]
#[ignore = "needs rocRAND"]
fn values_are_the_same_wherever_the_buffer_lies() {
    for kind in [PHILOX, Type::ROCRAND_RNG_PSEUDO_THREEFRY4_32_20, Type::ROCRAND_RNG_PSEUDO_MTGP32]
    {
        let bytes = |skip| {
            let buffer = Raw::new(kind, 0).queue(skip, 301, rocrand_generate_char);
            buffer.download().unwrap().split_off(skip)
        };
        let aligned = bytes(0);
        [1, 7].into_iter().for_each(|skip| assert_eq!(bytes(skip), aligned, "{kind:?} at {skip}"));
    }
}

#[test]
#[ignore = "needs rocRAND"]
fn sobols_normal_values_are_quantiles() {
    let words = Raw::new(SOBOL, 0).draw(4096, rocrand_generate);
    // SAFETY: `queue` gives these a generator and room for `len` values.
    let (wide, narrow) = unsafe {
        (
            Raw::new(SOBOL, 0)
                .draw(4096, |g, p, n| rocrand_generate_normal_double(g, p, n, 0.0, 1.0)),
            Raw::new(SOBOL, 0).draw(4096, |g, p, n| rocrand_generate_normal(g, p, n, 0.0, 1.0)),
        )
    };
    for ((word, wide), narrow) in words.into_iter().zip(wide).zip(narrow) {
        let level = (f64::from(word) + 0.5) / 2f64.powi(32);
        let found = libm::erfc(-wide / 2f64.sqrt()) / 2.0;
        assert!((found / level - 1.0).abs() < 1e-13, "{wide} for {level}");
        assert!((f64::from(narrow) - wide).abs() < 2e-6, "{narrow} for {wide}");
    }
}

#[test]
#[ignore = "needs rocRAND"]
fn sobols_sequences_never_start_over() {
    let last = (1 << 32) - 1;
    // The first dimension is the Gray code of the point's number, with its bits reversed.
    let point = |number: u64| (number ^ (number >> 1)).reverse_bits();
    let wide = Raw::new(Type::ROCRAND_RNG_QUASI_SOBOL64, last);
    assert_eq!(wide.draw(2, rocrand_generate_long_long), [last, last + 1].map(point));
    assert_eq!(wide.draw(1, rocrand_generate_long_long), [point(last + 2)]);

    let narrow = Raw::new(SOBOL, last);
    let mut room = narrow.queue(0, 1, rocrand_generate);
    // SAFETY: the buffer has one element.
    let status = unsafe { rocrand_generate(narrow.0, room.as_mut_ptr(), 1) };
    assert_eq!(status.unwrap(), Status::ROCRAND_STATUS_OUT_OF_RANGE);
}

#[test]
#[ignore = "needs rocRAND"]
fn sobols_sequences_are_scrambled_by_their_constants() {
    let mut constants = ptr::null();
    // SAFETY: on success the pointer is to a static table.
    let first = unsafe {
        succeed(rocrand_get_scramble_constants32(&mut constants));
        *constants
    };
    let scrambled = Raw::new(Type::ROCRAND_RNG_QUASI_SCRAMBLED_SOBOL32, 0);
    assert_eq!(scrambled.draw(1, rocrand_generate), [first]);
}

#[test]
#[ignore = "needs rocRAND"]
fn no_seed_gives_a_constant() {
    for kind in [Type::ROCRAND_RNG_PSEUDO_MRG32K3A, Type::ROCRAND_RNG_PSEUDO_MRG31K3P] {
        let raw = Raw::new(kind, 0);
        // SAFETY: the generator is alive.
        succeed(unsafe { rocrand_set_seed(raw.0, 0xAAAA_AAAA_5555_5555) });
        assert_eq!(HashSet::<u32>::from_iter(raw.draw(100, rocrand_generate)).len(), 100);
    }
}

#[test]
#[ignore = "needs rocRAND"]
fn a_generator_can_be_destroyed_after_a_fault() {
    if !rock_harness::child::is_child() {
        return drop(rock_harness::child::again(|_| ()));
    }
    let raw = Raw::new(PHILOX, 0);
    raw.draw(1, rocrand_generate);
    let (device, text) = (raw.1.device(), r#"extern "C" __global__ void f(int* p) { *p = 1; }"#);
    let code = Source::new("fault.hip", text).compile(device.arch()).unwrap();
    // SAFETY: no page lies at this address, so the store only faults.
    unsafe {
        let kernel = Module::load(device, code.bytes()).unwrap().function("f").unwrap();
        kernel.launch(&raw.1, Grid::new(1, 1), [&8_u64]).unwrap();
    }
    raw.1.synchronize().unwrap_err();
}

//! What a generator writes, repeats and refuses.

use std::fmt::Debug;
use std::{env, thread};

use rock_hip::{Buffer, Device, Pod};
use rock_rand::{Bits, Distribution, Engine, ErrorKind, Generator, Normal, Poisson, Uniform};

use super::{draw, generator};

const PHILOX: Engine = Engine::Philox { seed: 5 };

#[test]
#[ignore = "needs rocRAND"]
fn the_same_seed_gives_the_same_numbers_on_any_stream_or_thread_and_another_seed_others() {
    let numbers = |seed| {
        let mut generator = generator(Engine::Philox { seed }, 0);
        let worker = thread::spawn(move || {
            let normal = draw(&mut generator, 101, Normal::new(0.0f64, 1.0).unwrap());
            (normal, draw(&mut generator, 101, Poisson::new(50.0).unwrap()))
        });
        worker.join().unwrap()
    };
    let (first, other) = (numbers(1), numbers(1 + (1 << 32)));
    assert_eq!(first, numbers(1));
    assert!(first.0.iter().all(|value| !other.0.contains(value)) && first.1 != other.1);
}

/// Every length gets the start of one sequence, wherever it begins, and no byte beside it changes.
fn any_part<T: Pod + PartialEq + Debug>(engine: Engine, from: impl Distribution<T> + Copy) {
    let whole = draw(&mut generator(engine, 1), 40, from);
    for (start, len) in [(0, 0), (0, 1), (1, 2), (3, 37)] {
        let mut generator = generator(engine, 1);
        let mut buffer = Buffer::<T>::zeroed(generator.stream(), start + len + 1).unwrap();
        generator.fill(buffer.slice_mut(start..start + len).unwrap(), from).unwrap();
        let want = [&vec![T::zeroed(); start], &whole[..len], &[T::zeroed()]].concat();
        assert_eq!(buffer.download().unwrap(), want);
    }
}

#[test]
#[ignore = "needs rocRAND"]
fn a_buffer_may_have_any_length_and_begin_anywhere() {
    for engine in [PHILOX, Engine::Sobol { dimensions: 1 }] {
        any_part::<i8>(engine, Bits);
        any_part::<u16>(engine, Bits);
        any_part::<f64>(engine, Uniform);
        any_part(engine, Normal::new(0.0f32, 1.0).unwrap());
        any_part(engine, Poisson::new(3999.7).unwrap());
    }
    any_part::<i64>(PHILOX, Bits);
    let [low, high] = draw::<u32>(&mut generator(PHILOX, 0), 2, Bits)[..] else { panic!() };
    let wide = draw::<u64>(&mut generator(PHILOX, 0), 1, Bits);
    assert_eq!(wide, [u64::from(low) | u64::from(high) << 32]);
}

#[test]
#[ignore = "needs rocRAND"]
fn a_refused_call_takes_nothing_from_the_sequence() {
    let (engine, offset) = (Engine::Sobol { dimensions: 2 }, (1 << 32) - 2);
    let mut sobol = generator(engine, offset);
    let mut foreign = Buffer::<f32>::zeroed(&crate::stream(), 2).unwrap();
    assert_eq!(sobol.fill(&mut foreign, Uniform).unwrap_err().kind(), ErrorKind::WrongStream);
    assert_eq!(sobol.sample::<f32>(3, Uniform).unwrap_err().kind(), ErrorKind::Shape);
    assert_eq!(sobol.sample::<f32>(6, Uniform).unwrap_err().kind(), ErrorKind::Shape);
    assert_eq!(sobol.sample::<u64>(2, Bits).unwrap_err().kind(), ErrorKind::Unsupported);

    let stream = sobol.stream().clone();
    stream
        .capture(|| {
            assert_eq!(sobol.sample::<f32>(2, Uniform).unwrap_err().kind(), ErrorKind::Capturing);
            assert_eq!(Generator::new(&stream, PHILOX).unwrap_err().kind(), ErrorKind::Capturing);
            Ok(())
        })
        .unwrap();

    assert_eq!(
        draw::<u32>(&mut sobol, 4, Bits),
        draw::<u32>(&mut generator(engine, offset), 4, Bits)
    );
    assert_eq!(sobol.sample::<u32>(2, Bits).unwrap_err().kind(), ErrorKind::Shape);
}

#[test]
#[ignore = "needs rocRAND and the emulator"]
fn a_second_device_gets_the_same_numbers() {
    let devices = Device::list().unwrap();
    let [first, second, ..] = devices[..] else {
        let target = env::var("ROCK_EMULATE").expect("two GPUs, or the emulator");
        assert!(!target.contains(','));
        let twice = format!("{target},{target}");
        return drop(rock_harness::child::again(|child| _ = child.env("ROCK_EMULATE", twice)));
    };
    let on = |device: Device, engine| Generator::new(&device.stream().unwrap(), engine);
    let counts = |device| draw(&mut on(device, PHILOX).unwrap(), 9, Poisson::new(9.0).unwrap());
    assert_eq!(counts(first), counts(second));
    let sobol = Engine::Sobol { dimensions: 1 };
    let points = |mut generator| draw::<u32>(&mut generator, 9, Bits);
    let wanted = points(on(first, sobol).unwrap());
    match rock_rand_sys::LIBRARY.is_patched(c"rock_patched_sobol").unwrap() {
        true => assert_eq!(points(on(second, sobol).unwrap()), wanted),
        false => assert_eq!(on(second, sobol).unwrap_err().kind(), ErrorKind::Unsupported),
    }
}

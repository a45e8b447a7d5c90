//! When queued work runs, and in which order.

use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::Duration;

use rock_emu_isa::POISON;

use super::*;
use crate::calls::stream::{MAX_BACKLOG, PER_THREAD};

/// Only a test that has already failed waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

#[test]
fn work_runs_only_when_something_waits_for_it() {
    let runtime = runtime();
    let caller = caller(&runtime);
    let (word, stream, other) = (caller.word(), caller.stream(), caller.stream());
    let event = caller.create_event(false);
    caller.store(word, 1, stream);
    caller.record_event(event, stream).unwrap();
    caller.store(word, 2, stream);
    caller.synchronize_stream(other).and(caller.synchronize_stream(NULL)).unwrap();
    assert_eq!(peek(word), POISON);
    caller.query_event(event).unwrap();
    assert_eq!(peek(word), 1);
    caller.query_stream(stream).unwrap();
    assert_eq!(peek(word), 2);
}

#[test]
fn a_consumer_overtakes_its_producer_unless_it_waits_for_an_event() {
    for (waits, expected) in [(false, POISON), (true, 1)] {
        let runtime = runtime();
        let caller = caller(&runtime);
        let (producer, consumer) = (caller.stream(), caller.stream());
        let (input, output, event) = (caller.word(), caller.word(), caller.create_event(false));
        caller.store(input, 1, producer);
        caller.record_event(event, producer).unwrap();
        if waits {
            caller.wait_for_event(consumer, event).unwrap();
        }
        caller.forward(output, input, consumer);
        caller.synchronize_device().unwrap();
        assert_eq!(peek(output), expected);
    }
}

#[test]
fn the_null_stream_takes_turns_with_blocking_streams_only() {
    let runtime = runtime();
    let caller = caller(&runtime);
    let blocking = caller.create_stream(Role::Blocking, 0);
    for (stream, expected) in [(blocking, 1), (PER_THREAD, 1), (caller.stream(), POISON)] {
        for (first, second) in [(NULL, stream), (stream, NULL)] {
            let (input, output) = (caller.word(), caller.word());
            caller.store(input, 1, first);
            caller.forward(output, input, second);
            caller.synchronize_stream(second).unwrap();
            assert_eq!(peek(output), expected, "{first:?} then {second:?}");
        }
    }
}

#[test]
fn each_thread_has_its_own_default_stream() {
    let runtime = runtime();
    let (one, two) = (caller(&runtime), caller(&runtime));
    let word = one.word();
    one.store(word, 1, PER_THREAD);
    two.synchronize_stream(PER_THREAD).unwrap();
    assert_eq!(peek(word), POISON);
    one.synchronize_stream(PER_THREAD).unwrap();
    assert_eq!(peek(word), 1);
}

#[test]
fn a_callback_starts_its_stream_on_another_thread_and_holds_up_what_follows() {
    let runtime = runtime();
    let caller = caller(&runtime);
    let (word, stream) = (caller.word(), caller.stream());
    let ((entered, has_entered), (release, released)) = (mpsc::channel(), mpsc::channel::<()>());
    let released = Mutex::new(released);
    caller.store(word, 1, stream);
    caller.callback(stream, move |_| {
        entered.send((peek(word), thread::current().id())).unwrap();
        let _ = released.lock().unwrap().recv_timeout(PATIENCE);
    });
    caller.store(word, 2, stream);

    let (seen, thread) = has_entered.recv_timeout(PATIENCE).unwrap();
    assert!(seen == 1 && thread != thread::current().id());
    assert_eq!(status(caller.query_stream(stream)), Status::hipErrorNotReady);
    assert_eq!(peek(word), 1);
    drop(release);
    caller.synchronize_stream(stream).unwrap();
    assert_eq!(peek(word), 2);
}

#[test]
fn a_panic_in_queued_work_faults_the_device_and_hangs_nobody() {
    let runtime = runtime();
    let caller = caller(&runtime);
    let (stream, (tell, told)) = (caller.stream(), mpsc::channel());
    caller.callback(stream, |_| panic!("on purpose"));
    caller.callback(stream, move |status| tell.send(status).unwrap());
    assert_eq!(status(caller.synchronize_stream(stream)), Status::hipErrorUnknown);
    assert_eq!(told.try_recv(), Ok(Status::hipErrorUnknown));
}

#[test]
fn threads_that_share_a_chain_of_streams_all_finish() {
    let runtime = runtime();
    let shared = caller(&runtime).stream();
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let caller = caller(&runtime);
                let (own, event) = (caller.stream(), caller.create_event(false));
                let (input, output) = (caller.word(), caller.word());
                for round in 0..200 {
                    caller.store(input, round, shared);
                    caller.callback(shared, |_| ());
                    caller.record_event(event, shared).unwrap();
                    caller.wait_for_event(own, event).unwrap();
                    caller.forward(output, input, own);
                    caller.synchronize_stream(own).unwrap();
                    assert_eq!(peek(output), round);
                }
            });
        }
    });
}

#[test]
fn a_stream_that_nobody_waits_for_keeps_bounded_memory() {
    let runtime = runtime();
    let caller = caller(&runtime);
    let (host, stream) = (vec![0u8; 1 << 20], caller.stream());
    let to = Surface::linear(caller.allocate(Kind::Device, host.len(), 0).unwrap());
    for _ in 0..MAX_BACKLOG / host.len() + 2 {
        let copy = caller.copying(to, Surface::linear(host.as_ptr() as usize), [host.len(), 1, 1]);
        caller.transfer(copy.ok(), stream, Blocking::No).unwrap();
        assert!(runtime.state().queues.backlog(stream) <= MAX_BACKLOG);
    }
}

#[test]
fn elapsed_time_needs_two_timed_recordings_that_were_reached() {
    let runtime = runtime();
    let caller = caller(&runtime);
    let [start, stop, untimed] = [true, true, false].map(|timed| caller.create_event(timed));
    assert_eq!(status(caller.elapsed_ms(start, stop)), Status::hipErrorInvalidHandle);
    for event in [start, stop, untimed] {
        caller.record_event(event, NULL).unwrap();
    }
    assert_eq!(status(caller.elapsed_ms(start, untimed)), Status::hipErrorInvalidHandle);
    assert_eq!(status(caller.elapsed_ms(start, stop)), Status::hipErrorNotReady);
    let ms = caller.elapsed_ms(start, stop).unwrap();
    assert!(ms >= 0.0 && caller.elapsed_ms(stop, start) == Ok(-ms));
}

#[test]
fn destroying_a_stream_finishes_it_and_makes_its_handle_stale() {
    let runtime = runtime();
    let caller = caller(&runtime);
    let (word, stream) = (caller.word(), caller.stream());
    caller.store(word, 1, stream);
    caller.destroy_stream(stream).unwrap();
    assert_eq!(peek(word), 1);
    assert_eq!(status(caller.synchronize_stream(stream)), Status::hipErrorContextIsDestroyed);
    assert_eq!(status(caller.destroy_stream(NULL)), Status::hipErrorInvalidHandle);
}

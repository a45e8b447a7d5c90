//! Capture, and graphs built by hand.

use rock_emu_isa::POISON;

use super::*;
use crate::capture::Mode;
use crate::graph::{Graph, Mismatch};

fn node(transfer: Transfer) -> Action {
    Action::Work(Work::Transfer(transfer))
}

fn run(caller: &Caller<'_>, graph: &Graph) -> Result {
    caller.submit(NULL, graph.instantiate()?.action())?;
    caller.synchronize_stream(NULL)
}

fn end(caller: &Caller<'_>, stream: Handle<Stream>) -> Result<Graph> {
    let graph = caller.end_capture(stream)?;
    caller.runtime.state().graphs.remove(graph)
}

#[test]
fn a_capture_runs_nothing_and_follows_events_into_other_streams() {
    for joins in [true, false] {
        let runtime = runtime();
        let caller = caller(&runtime);
        let (main, side, event) = (caller.stream(), caller.stream(), caller.create_event(false));
        let (input, output) = (caller.word(), caller.word());
        caller.begin_capture(main, Mode::Global).unwrap();
        caller.store(input, 1, main);
        caller.record_event(event, main).and(caller.wait_for_event(side, event)).unwrap();
        caller.forward(output, input, side);
        assert_eq!(status(caller.end_capture(side)), Status::hipErrorStreamCaptureUnmatched);
        if !joins {
            assert_eq!(status(end(&caller, main)), Status::hipErrorStreamCaptureUnjoined);
            continue;
        }
        caller.record_event(event, side).and(caller.wait_for_event(main, event)).unwrap();
        let graph = end(&caller, main).unwrap();
        caller.synchronize_device().unwrap();
        assert_eq!(peek(input), POISON);
        run(&caller, &graph).unwrap();
        assert_eq!(peek(output), 1);
    }
}

#[test]
fn the_mode_decides_whose_allocations_spoil_a_capture() {
    for (mode, by_owner, spoils) in [
        (Mode::Global, false, true),
        (Mode::ThreadLocal, true, true),
        (Mode::ThreadLocal, false, false),
        (Mode::Relaxed, true, false),
    ] {
        let runtime = runtime();
        let (owner, other) = (caller(&runtime), caller(&runtime));
        let stream = owner.stream();
        owner.begin_capture(stream, mode).unwrap();
        let allocation = if by_owner { &owner } else { &other }.allocate(Kind::Device, 4, 0);
        let expected = match spoils {
            true => {
                [Status::hipErrorStreamCaptureUnsupported, Status::hipErrorStreamCaptureInvalidated]
            }
            false => [Status::hipSuccess; 2],
        };
        assert_eq!([status(allocation), status(end(&owner, stream))], expected, "{mode:?}");
        assert_eq!(owner.synchronize_stream(stream), Ok(()));
    }
}

#[test]
fn a_graphs_own_memory_is_fresh_at_each_launch_and_dead_between_them() {
    let runtime = runtime();
    let caller = caller(&runtime);
    let (stream, before, after) = (caller.stream(), caller.word(), caller.word());
    caller.begin_capture(stream, Mode::Global).unwrap();
    let scratch = caller.allocate_async(4, None, stream).unwrap();
    caller.forward(before, scratch, stream);
    caller.store(scratch, 1, stream);
    caller.forward(after, scratch, stream);
    caller.free_async(scratch, stream).unwrap();
    let graph = end(&caller, stream).unwrap();
    for _ in 0..2 {
        assert_reports(caller.storing(scratch, 0), "graph memory");
        run(&caller, &graph).unwrap();
        assert_eq!([peek(before), peek(after)], [POISON, 1]);
    }
}

#[test]
fn a_graph_launched_after_its_buffer_was_freed_faults() {
    let runtime = runtime();
    let (caller, mut graph) = (caller(&runtime), Graph::new());
    let word = caller.word();
    graph.add(node(caller.storing(word, 1).unwrap()), &[]).unwrap();
    caller.free(word).unwrap();
    assert_eq!(status(run(&caller, &graph)), Status::hipErrorIllegalAddress);
}

#[test]
fn a_missing_edge_shows_and_a_cycle_is_refused() {
    let runtime = runtime();
    let (caller, mut graph) = (caller(&runtime), Graph::new());
    let (input, output) = (caller.word(), caller.word());
    let producer = graph.add(node(caller.storing(input, 1).unwrap()), &[]).unwrap();
    let consumer = graph.add(node(caller.moving(output, input)), &[]).unwrap();
    run(&caller, &graph).unwrap();
    assert_eq!(peek(output), POISON);

    caller.store(input, 0, NULL);
    graph.set_edge(producer, consumer, true).unwrap();
    run(&caller, &graph.duplicate()).unwrap();
    assert_eq!(peek(output), 1);

    graph.set_edge(consumer, producer, true).unwrap();
    assert_eq!(status(run(&caller, &graph)), Status::hipErrorInvalidValue);
}

#[test]
fn an_update_takes_new_parameters_but_no_new_shape() {
    let runtime = runtime();
    let caller = caller(&runtime);
    let word = caller.word();
    let single = |action| {
        let mut graph = Graph::new();
        (graph.add(action, &[]).unwrap(), graph)
    };
    let mut executable = single(node(caller.storing(word, 1).unwrap())).1.instantiate().unwrap();
    assert_eq!(executable.update(&single(node(caller.storing(word, 2).unwrap())).1), Ok(()));
    assert_eq!(executable.update(&Graph::new()), Err(Mismatch::Topology));
    let (other, graph) = single(node(caller.moving(word, word)));
    assert_eq!(executable.update(&graph), Err(Mismatch::Kind(other)));
    caller.submit(NULL, executable.action()).and(caller.synchronize_device()).unwrap();
    assert_eq!(peek(word), 2);
}

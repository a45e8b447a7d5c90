//! The examples, each of which checks its own result.

#[path = "../../../examples/graph.rs"]
mod graph;
#[path = "../../../examples/overlap.rs"]
mod overlap;
#[path = "../../../examples/saxpy.rs"]
mod saxpy;
#[path = "../../../examples/two_gpus.rs"]
mod two_gpus;

#[test]
#[ignore = "needs a GPU"]
fn every_example_runs() {
    crate::child::run_on_two_gpus(|| {
        for main in [saxpy::main, overlap::main, graph::main, crate::futures::main, two_gpus::main]
        {
            main().unwrap();
        }
    });
}

//! The tests that fit the emulator. Compiling takes most of their time, so each kernel serves many cases.

mod along;
mod expressions;
mod functions;
#[path = "../../../examples/kmeans.rs"]
mod kmeans;
mod reductions;
mod safety;
mod views;

#[test]
#[ignore = "needs a GPU"]
fn the_example_finds_its_clusters() {
    kmeans::main().unwrap();
}

//! rock-hip against stand-in runtimes, a dist's real libraries, and a GPU.

#[path = "../../examples/futures.rs"]
mod futures;

mod application;
mod child;
mod releases;
mod stand_in;
mod with_dist;
mod with_gpu;

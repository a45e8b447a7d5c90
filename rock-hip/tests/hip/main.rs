//! rock-hip against stub runtimes, a dist's real libraries, and a GPU.

#[path = "../../examples/futures.rs"]
mod futures;

mod application;
mod child;
mod releases;
mod stub;
mod with_dist;
mod with_gpu;

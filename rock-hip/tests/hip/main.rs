//! rock-hip against stand-in runtimes, a dist's real libraries, and a GPU.

mod application;
mod child;
mod stand_in;
mod with_dist;
mod with_gpu;

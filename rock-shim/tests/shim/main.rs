//! A dist's librock_shim.so, preloaded into C programs.

mod call;
mod entry;
mod program;
mod with_dist;
mod with_gpu;

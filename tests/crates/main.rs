//! The safe crates together: what passes between them, and what no safe program may do.

mod with_gpu;

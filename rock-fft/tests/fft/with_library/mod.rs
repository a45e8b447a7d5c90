//! Tests that need rocFFT. Each new kernel takes seconds to compile, so few cover many kinds.
//!
//! Some capture a stream, which no other may plan during: give each a process, or use one thread.

mod case;
mod plans;
mod programs;
mod values;

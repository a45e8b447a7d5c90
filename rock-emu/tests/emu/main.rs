//! The emulator as its users meet it: a library that unmodified programs load.

mod exports;
mod with_dist;

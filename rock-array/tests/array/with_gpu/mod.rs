//! The tests that fit the emulator. Each kernel takes it a compilation, so each serves many cases.

mod along;
mod expressions;
mod functions;
mod reductions;
mod safety;
mod views;

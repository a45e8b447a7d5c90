//! Tests that compile their kernels.

mod faults;
mod features;
mod generated;
mod instructions;
mod launches;
mod matrix;
mod races;
mod timing;

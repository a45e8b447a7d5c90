//! Tests of rock-core's public interface.

mod audit_dist;
mod audit_files;
mod audit_library;
mod audit_memory;
mod audit_patches;
mod audit_stock;
mod audit_versions;
mod dist;
mod inspect;
mod limits;
mod machine;
mod manifest;
mod siblings;
mod targets;
mod tensile;
mod with_toolchain;

use proptest::test_runner::{Config, RngSeed};

/// Property tests try the same cases on every run.
fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1036), failure_persistence: None, ..Config::default() }
}

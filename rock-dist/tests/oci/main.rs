//! Reading images, from folders and loopback servers that the tests make.

mod layers;
mod limits;
mod manifests;
mod references;
mod registry;

use proptest::test_runner::{Config, RngSeed};
use rock_dist::oci::{ErrorKind, Image, Result};

/// Property tests try the same cases on every run.
fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1036), failure_persistence: None, ..Config::default() }
}

fn open(reference: &str) -> Result<Image> {
    Image::open(&reference.parse()?)
}

/// Opens an image, and reads one file of it.
fn read(reference: &str, path: &str) -> Result<Vec<u8>> {
    let image = open(reference)?;
    image.read(image.tree()?.file(path).expect("the image has the file"), u64::MAX)
}

#[track_caller]
fn assert_fails<T>(result: Result<T>, kind: ErrorKind, words: &str) {
    let error = result.err().expect("it should have failed");
    assert!(error.kind() == kind && error.to_string().contains(words), "{error:?}");
}

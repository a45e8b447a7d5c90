//! Listing the cache, and trimming it beside a running build.

use std::collections::BTreeSet;
use std::fs;
use std::thread::sleep;
use std::time::{Duration, SystemTime};

use super::fixture::Bench;
use crate::cache::Shelf;
use crate::{Stored, tree};

/// Another test's child process shares our locks from its fork to its exec.
fn remove_soon(stored: &Stored) {
    assert!(
        (0..100).any(|_| stored.remove().unwrap() || (sleep(Duration::from_millis(50)), false).1)
    );
}

#[test]
fn what_a_builder_was_given_stays_until_that_builder_ends() {
    let bench = Bench::new();
    let (recipe, builder) = (bench.recipe("demo", &[("a", "a")], "[result]"), bench.builder());
    let sources = builder.sources(&recipe).unwrap();
    let stored = bench.builder().stored().unwrap();
    assert_eq!(
        stored.iter().map(Stored::name).collect::<Vec<_>>(),
        ["demo.tar.gz", "demo-sources"]
    );
    assert!(stored.iter().all(|entry| entry.is_in_use() && !entry.remove().unwrap()));
    assert!(sources.join("src/a").exists());

    drop(builder);
    stored.iter().for_each(remove_soon);
    assert!(["downloads", "sources", "logs"].iter().all(|shelf| bench.shelf(shelf).is_empty()));
    assert!(bench.builder().sources(&recipe).unwrap().join("src/a").exists());
}

#[test]
fn the_work_folder_of_a_running_build_stays() {
    let bench = Bench::new();
    let builder = bench.builder();
    let made =
        builder.cache.entry(Shelf::Sources, "slow", &"0".repeat(32)).fill(&|_| {}, |workshop| {
            let [work] = &builder.stored()?[..] else { panic!() };
            assert!(work.is_work() && work.is_in_use() && !work.remove()?);
            fs::write(workshop.folder.join("made"), "").unwrap();
            Ok(workshop.folder.join("made"))
        });
    made.unwrap();
}

#[test]
fn nothing_that_is_not_ours_is_listed_or_followed() {
    let (bench, key) = (Bench::new(), "0".repeat(32));
    let work = bench.path("cache/v1").join("work");
    let theirs = ["cache/notes", "cache/v1/downloads/mine-1.tar", "real/a"];
    let theirs = [&theirs.map(|path| bench.path(path))[..], &[work.join("notes/a")]].concat();
    theirs.iter().for_each(|path| tree::write(path, "x").unwrap());
    std::os::unix::fs::symlink(bench.path("real"), work.join(format!("link-{key}"))).unwrap();
    tree::write(&bench.path(&format!("cache/v1/sources/trimmed.half-{key}/a")), "x").unwrap();
    let stored = bench.builder().stored().unwrap();
    assert_eq!(stored.iter().map(Stored::name).collect::<Vec<_>>(), ["trimmed.half", "link"]);
    stored.iter().for_each(remove_soon);
    assert!(bench.builder().stored().unwrap().is_empty());
    assert!(theirs.iter().all(|path| path.exists()));
}

#[test]
fn a_file_that_entries_share_counts_once() {
    let bench = Bench::new();
    let file = |name| bench.path(&format!("cache/v1/components/{name}-{}/lib", "0".repeat(32)));
    tree::write(&file("lower"), [0; 100]).unwrap();
    tree::share(&file("lower"), &file("upper")).unwrap();
    tree::write(&file("upper").with_file_name("own"), [0; 7]).unwrap();
    let stored = bench.builder().stored().unwrap();
    assert_eq!([&stored[..1], &stored[1..], &stored].map(Stored::size), [100, 107, 107]);
}

#[test]
fn an_input_is_named_by_its_hash_and_each_use_is_noted() {
    let bench = Bench::new();
    let (recipe, builder) = (bench.recipe("demo", &[("a", "a")], "[result]"), bench.builder());
    let pin = &recipe.sources[0].pin;
    assert!(!builder.has_fetched(pin));
    builder.sources(&recipe).and_then(|_| builder.unpacked("whole", pin)).unwrap();
    let now = SystemTime::now();
    builder.fetch(pin).unwrap();
    let stored = builder.stored().unwrap();
    assert!(builder.has_fetched(pin) && stored[0].last_used() >= now - Duration::from_secs(2));

    let named = |recipes, hashes: &[String]| {
        let keys = builder.keys_of_inputs(recipes, &BTreeSet::from_iter(hashes.to_vec()), &stored);
        stored.iter().filter(|it| keys.contains(it.key())).map(Stored::name).collect::<Vec<_>>()
    };
    assert_eq!(named(&[], std::slice::from_ref(&pin.sha256)), ["demo.tar.gz", "whole"]);
    assert_eq!(named(std::slice::from_ref(&recipe), &[]), ["demo-sources"]);
}

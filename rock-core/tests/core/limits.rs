//! Small files that would cost without bound, each refused by a stated limit.

use std::fs;

use rock_core::audit::{self, Verdict};
use rock_core::elf::Elf;
use rock_core::fatbin::Bundle;
use rock_core::manifest::{File, Manifest};

use rock_harness::binaries::*;

fn put(bytes: &mut [u8], at: usize, value: usize, width: usize) {
    bytes[at..][..width].copy_from_slice(&value.to_le_bytes()[..width]);
}

/// A section's type, offset, size and link. Each is named by the start of the data.
type Section = (usize, usize, usize, usize);

/// An ELF file of this data, which lies at offset 64 and is also its first section and its names.
fn elf(data: &[u8], sections: &[Section]) -> Vec<u8> {
    let mut file = [&code_object("gfx1036", 0)[..64], data].concat();
    for (at, value, width) in [(40, file.len(), 8), (60, sections.len() + 2, 2), (62, 1, 2)] {
        put(&mut file, at, value, width);
    }
    for &(kind, offset, size, link) in [(0, 0, 0, 0), (3, 64, data.len(), 0)].iter().chain(sections)
    {
        let mut header = [0; 64];
        for (at, value, width) in [(4, kind, 4), (24, offset, 8), (32, size, 8), (40, link, 4)] {
            put(&mut header, at, value, width);
        }
        file.extend(header);
    }
    file
}

/// A table of this type, whose thousand entries all name one long text at offset 1.
fn repeating(kind: usize, entry: &[u8]) -> Vec<u8> {
    let (names, table) = ([&[0][..], &[b'a'; 10_000], &[0]].concat(), entry.repeat(1000));
    elf(&[&names[..], &table].concat(), &[(kind, 64 + names.len(), table.len(), 1)])
}

#[track_caller]
fn assert_refused<T>(result: Result<T, impl ToString>, words: &str) {
    let message = result.err().expect("it should have been refused").to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn sections_may_not_share_their_contents_or_their_name_without_end() {
    let notes = |count| elf(&[0; 1 << 16], &vec![(7, 64, 1 << 16, 0); count]);
    assert!(Elf::parse(&notes(2)).is_ok());
    assert_refused(Elf::parse(&notes(1000)), "sections add up to over 64 times");
    let name = [&[b'a'; 1 << 16][..], &[0]].concat();
    assert_refused(Elf::parse(&elf(&name, &[(0, 0, 0, 0); 1000])), "over 64 times");
}

#[test]
fn symbols_and_needs_may_not_share_a_name_without_end() {
    let (mut symbol, mut need) = ([0; 24], [0; 16]);
    (symbol[0], symbol[4], need[0], need[8]) = (1, 0x10, 1, 1);
    assert_refused(Elf::parse(&repeating(11, &symbol)).unwrap().imports(), "names add up to over");
    assert_refused(Elf::parse(&repeating(6, &need)).unwrap().dynamic(), "names add up to over");
}

#[test]
fn a_bundles_entries_may_share_their_code_but_not_without_end() {
    let sharing = |count: usize| {
        let mut bundle = [&b"__CLANG_OFFLOAD_BUNDLE__"[..], &count.to_le_bytes()].concat();
        (0..count).for_each(|_| bundle.extend([0, 1 << 16, 0].map(u64::to_le_bytes).concat()));
        bundle.resize(1 << 16, 0);
        bundle
    };
    assert!(Bundle::parse(&sharing(64)).is_ok());
    assert_refused(Bundle::parse(&sharing(1000)), "entries add up to over 64 times");
}

#[test]
fn a_zlib_stream_is_held_to_its_own_best_ratio() {
    let mut bundle = compress(&vec![0; 4 << 20], 2, ZLIB);
    assert!(Bundle::parse(&bundle).is_ok());
    put(&mut bundle, 12, 8 << 20, 4);
    assert_refused(Bundle::parse(&bundle), "cannot unpack to");
}

#[test]
fn a_search_for_needed_libraries_has_a_limit() {
    let tree = tempfile::tempdir().unwrap();
    let path = tree.path().join("liba.so");
    let run_path = format!("-Wl,-rpath,{}", "$ORIGIN/a:".repeat(10_000));
    let filters: Vec<_> = (0..50).map(|index| format!("-Wl,-f,lib{index}.so")).collect();
    compile(&path, "", &Vec::from_iter(filters.iter().chain([&run_path]).map(String::as_str)));
    // Each DT_AUXILIARY becomes a DT_NEEDED, for which the linker would want a real file.
    let mut bytes = fs::read(&path).unwrap();
    for tag in bytes.chunks_exact_mut(8).filter(|tag| **tag == 0x7fff_fffd_u64.to_le_bytes()) {
        put(tag, 0, 1, 8);
    }
    fs::write(&path, bytes).unwrap();
    let report = audit::check(tree.path(), None).unwrap();
    assert_worst(&report, Verdict::Failed, &["liba.so", "along a run path of", "the limits are"]);
}

#[test]
fn a_manifest_lists_a_file_once_and_is_never_written_too_large_to_read() {
    let dist = tempfile::tempdir().unwrap();
    let mut manifest = Manifest::new("6.4", "gfx1036".parse().unwrap());
    manifest.files.push(File::default());
    assert_refused(manifest.write(dist.path()), "not a plain path");
    manifest.files[0].path = "a".into();
    manifest.files.push(manifest.files[0].clone());
    assert_refused(manifest.write(dist.path()), "a is listed twice");
    manifest.files.pop();
    manifest.line = "6".repeat(64 << 20);
    assert_refused(manifest.write(dist.path()), "larger than 64 MiB");
}

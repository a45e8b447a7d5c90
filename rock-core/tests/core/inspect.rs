//! Reading ELF files, bundles and code objects, sound and damaged.

use std::fs;
use std::sync::LazyLock;

use memmap2::MmapMut;
use proptest::prelude::*;
use proptest::sample::Index;
use rock_core::code_object::CodeObject;
use rock_core::elf::{Elf, Version};
use rock_core::fatbin::{self, Bundle};
use serde_json::json;

use rock_harness::binaries::*;

static LIBRARY: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let (path, script) = (folder.path().join("libone.so.1"), folder.path().join("versions"));
    fs::write(&script, "ONE_1.0 { global: one; table; local: *; };").unwrap();
    let source = "int getpid(void); int table[4]; int one(void) { return getpid(); }";
    let script = format!("-Wl,--version-script={}", script.display());
    let flags =
        ["-lm", "-s", "-Wl,--enable-new-dtags,-rpath,$ORIGIN/x,-z,noseparate-code", &script];
    compile(&path, &(embed(".hip_fatbin", b"bytes") + source), &flags);
    fs::read(path).unwrap()
});

/// The same bundle in every encoding, the plain one first.
static ENCODINGS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let plain = bundle(&["gfx1036", "gfx90a:xnack+"], 2);
    let compressed =
        (1..=3).flat_map(|version| [ZLIB, ZSTD].map(|method| compress(&plain, version, method)));
    [plain.clone()].into_iter().chain(compressed).collect()
});

#[test]
fn a_library_shows_its_sections_needs_and_symbols() {
    let elf = Elf::parse(&LIBRARY).unwrap();
    assert_eq!(elf.section(".hip_fatbin").unwrap().unwrap().data, Some(&b"bytes"[..]));
    assert_eq!(elf.section(".bss").unwrap().unwrap().data, None);
    assert!(elf.section(".absent").unwrap().is_none());

    let dynamic = elf.dynamic().unwrap();
    assert_eq!(elf.defined_versions().unwrap(), ["libone.so.1", "ONE_1.0"]);
    assert_eq!(dynamic.soname, Some("libone.so.1"));
    assert_eq!(dynamic.needed, ["libm.so.6", "libc.so.6"]);
    assert_eq!((dynamic.rpath, dynamic.runpath), (None, Some("$ORIGIN/x")));

    let mut exports: Vec<_> =
        elf.exports().unwrap().iter().map(|s| (s.name, s.version, s.is_function)).collect();
    exports.sort();
    assert_eq!(exports, [("one", Some("ONE_1.0"), true), ("table", Some("ONE_1.0"), false)]);

    let getpid = elf.imports().unwrap().into_iter().find(|symbol| symbol.name == "getpid").unwrap();
    let highest = elf.highest_version("GLIBC").unwrap().unwrap();
    assert_eq!(getpid.version, Some(&*format!("GLIBC_{highest}")));
    assert_eq!(elf.highest_version("GLIBCXX").unwrap(), None);
}

#[test]
fn versions_are_ordered_by_number() {
    let versions = ["2.2.5", "2.4", "2.28", "3.4.30"].map(|text| Version::parse(text).unwrap());
    assert!(versions.is_sorted());
    assert_eq!(Version::parse("PRIVATE"), None);
}

#[test]
fn every_encoding_in_one_section_unpacks_to_the_same_entries() {
    let section = section(&ENCODINGS);
    let bundles: Vec<_> = fatbin::bundles(&section).map(Result::unwrap).collect();
    assert_eq!(bundles.iter().map(Bundle::bytes).collect::<Vec<_>>(), *ENCODINGS);
    for bundle in bundles {
        let unpacked = bundle.unpack().unwrap();
        assert_eq!(bundle.unpacked_size(), ENCODINGS[0].len() as u64);
        assert!(unpacked.entries().map(|entry| entry.label).eq(&bundle.labels().unwrap()));
        let entries: Vec<_> =
            unpacked.entries().map(|entry| (entry.target_id(), entry.data.to_vec())).collect();
        let code = |target| (Some(id(target)), code_object(target, 2));
        assert_eq!(entries, [(None, vec![]), code("gfx1036"), code("gfx90a:xnack+")]);
    }
}

#[test]
fn listing_bundles_decompresses_nothing() {
    let mut bundle = compress(&ENCODINGS[0], 2, ZSTD);
    bundle[24..].fill(0xff);
    let bundle = Bundle::parse(&bundle).unwrap();
    assert!(bundle.unpack().unwrap_err().to_string().contains("does not decompress"));
}

#[test]
fn an_image_is_measured_from_its_address_without_reading_past_its_end() {
    const ROOM: usize = 1 << 16;
    let mut memory = MmapMut::map_anon(2 * ROOM).unwrap();
    let start = memory.as_mut_ptr();
    // SAFETY: the upper half is ours, and is aligned for pages of up to 64 KiB.
    assert_eq!(unsafe { libc::mprotect(start.add(ROOM).cast(), ROOM, libc::PROT_NONE) }, 0);
    let place = |image: &[u8]| {
        // SAFETY: the image fits in the lower half, where it stays until the result is copied.
        unsafe {
            let at = start.add(ROOM.checked_sub(image.len()).unwrap());
            at.copy_from(image.as_ptr(), image.len());
            fatbin::image_at(at).map(<[u8]>::to_vec)
        }
    };
    for image in ENCODINGS.iter().chain([&code_object("gfx803", 1)]) {
        assert_eq!(&place(image).unwrap(), image);
    }
    assert!(place(b"PTX\0").unwrap_err().to_string().contains("begins with \"PTX"));
}

#[test]
fn a_device_gets_the_most_specific_code_that_it_runs() {
    let bytes = bundle(&["gfx906:xnack+", "gfx906:xnack-", "gfx906", "gfx9-generic:xnack-"], 1);
    let unpacked = Bundle::parse(&bytes).unwrap().unpack().unwrap();
    let best = |device| unpacked.best_for(&id(device)).and_then(|entry| entry.target_name());
    assert_eq!(best("gfx906:sramecc+:xnack-"), Some("gfx906:xnack-"));
    assert_eq!(best("gfx906"), Some("gfx906"));
    assert_eq!(best("gfx900:xnack-"), Some("gfx9-generic:xnack-"));
    assert_eq!(best("gfx908:xnack-"), None);
}

#[test]
fn sizes_that_no_stream_could_have_are_refused_before_allocating() {
    let mut bundle = compress(&ENCODINGS[0], 3, ZSTD);
    bundle[16..24].fill(0x7f);
    assert!(Bundle::parse(&bundle).unwrap_err().to_string().contains("cannot unpack to"));
    assert!(Bundle::parse(&compress(b"", 4, ZSTD)).unwrap_err().is_unsupported());
}

#[test]
fn the_header_gives_the_target_in_old_and_new_versions() {
    let target = |version, flags| {
        CodeObject::parse(&raw_code_object(version, flags, &[])).unwrap().target_id()
    };
    assert_eq!(target(5, 0x045).unwrap(), id("gfx1036"));
    assert_eq!(target(4, 0x52f).unwrap(), id("gfx906"));
    assert_eq!(target(4, 0xe2f).unwrap(), id("gfx906:sramecc+:xnack-"));
    assert_eq!(target(3, 0x22f).unwrap(), id("gfx906:sramecc+:xnack-"));
    assert_eq!(target(6, 0x0100_0054).unwrap(), id("gfx11-generic"));
    assert!(target(5, 0xfe).unwrap_err().is_unsupported());
}

#[test]
fn kernels_come_from_every_metadata_note() {
    let bytes = raw_code_object(5, 0x45, &[json!([kernel("a")]), json!([kernel("b")])]);
    let kernels = CodeObject::parse(&bytes).unwrap().kernels().unwrap();
    assert_eq!(kernels.iter().map(|kernel| &kernel.name).collect::<Vec<_>>(), ["a", "b"]);
    assert_eq!((kernels[0].lds_size, kernels[0].scratch_size), (256, 16));
    assert_eq!((kernels[0].arguments.len(), kernels[0].explicit_arguments().count()), (2, 1));
}

#[test]
fn metadata_past_its_bounds_is_damaged() {
    let deep = (0..20).fold(json!(0), |inner, _| json!([inner]));
    for (key, value, reason) in
        [(".kernarg_segment_size", json!(11), "argument 1 of a"), (".x", deep, "depth")]
    {
        let mut kernel = kernel("a");
        kernel[key] = value;
        let bytes = raw_code_object(5, 0x45, &[json!([kernel])]);
        let message = CodeObject::parse(&bytes).unwrap().kernels().unwrap_err().to_string();
        assert!(message.contains(reason), "{message}");
    }
}

/// Overwrites a run of bytes for each edit; every other one lands among the first headers.
fn mutate(bytes: &[u8], edits: &[(Index, u8, usize)]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for (number, &(at, value, run)) in edits.iter().enumerate() {
        let at = at.index(if number % 2 == 0 { bytes.len() } else { bytes.len().min(200) });
        bytes.iter_mut().skip(at).take(run).for_each(|byte| *byte = value);
    }
    bytes
}

fn edits() -> impl Strategy<Value = Vec<(Index, u8, usize)>> {
    let value = prop_oneof![Just(0), Just(0xff), any::<u8>()];
    prop::collection::vec((any::<Index>(), value, 1..=8_usize), 1..5)
}

fn contents(bytes: &[u8]) -> Option<Vec<Vec<u8>>> {
    let unpacked = Bundle::parse(bytes).ok()?.unpack().ok()?;
    Some(unpacked.entries().map(|entry| entry.data.to_vec()).collect())
}

proptest! {
    #![proptest_config(crate::seeded(2000))]

    #[test]
    fn a_cut_file_is_an_error(which: Index, at: Index) {
        let bundle = which.get(&ENCODINGS);
        prop_assert!(Bundle::parse(&bundle[..at.index(bundle.len())]).is_err());
        prop_assert!(Elf::parse(&LIBRARY[..at.index(LIBRARY.len())]).is_err());
    }

    #[test]
    fn a_damaged_compressed_bundle_never_yields_other_contents(which: Index, edits in edits()) {
        let found = contents(&mutate(which.get::<Vec<u8>>(&ENCODINGS[1..]), &edits));
        prop_assert!(found.is_none() || found == contents(&ENCODINGS[0]));
    }

    #[test]
    fn a_damaged_plain_bundle_yields_only_its_own_bytes(edits in edits()) {
        let bytes = mutate(&ENCODINGS[0], &edits);
        if let Ok(bundle) = Bundle::parse(&bytes) {
            for entry in bundle.unpack().unwrap().entries() {
                prop_assert!(entry.data.as_ptr_range().end <= bundle.bytes().as_ptr_range().end);
            }
        }
    }

    #[test]
    fn a_damaged_code_object_yields_only_arguments_that_fit(edits in edits()) {
        let bytes = mutate(&code_object("gfx90a", 2), &edits);
        let read = CodeObject::parse(&bytes).and_then(|code| code.target_id().and(code.kernels()));
        for kernel in read.unwrap_or_default() {
            prop_assert!(kernel.arguments.iter().all(|a| a.offset + a.size <= kernel.arguments_size));
        }
    }

    #[test]
    fn a_damaged_library_is_read_or_refused_with_a_reason(edits in edits()) {
        let bytes = mutate(&LIBRARY, &edits);
        let errors = match Elf::parse(&bytes) {
            Ok(elf) => vec![
                elf.sections().err(),
                elf.dynamic().err(),
                elf.exports().err(),
                elf.imports().err(),
                elf.defined_versions().err(),
                elf.highest_version("GLIBC").err(),
            ],
            Err(error) => vec![Some(error)],
        };
        prop_assert!(errors.iter().flatten().all(|error| error.to_string().contains("ELF file: ")));
    }
}

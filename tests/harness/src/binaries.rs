//! Small inputs made without a GPU toolchain: code objects byte by byte, libraries by the C compiler.

use std::fs;
use std::path::Path;
use std::process::Command;

use rock_core::audit::{Check, Report, Verdict};
use rock_core::{Feature, TargetId, fatbin};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde_json::{Value, json};

pub const ZLIB: u16 = 0;
pub const ZSTD: u16 = 1;

pub fn id(text: &str) -> TargetId {
    text.parse().unwrap()
}

/// Little-endian integers, given as (width, value).
fn fields(fields: &[(usize, usize)]) -> Vec<u8> {
    fields
        .iter()
        .flat_map(|&(width, value)| (value as u64).to_le_bytes()[..width].to_vec())
        .collect()
}

/// The metadata of a kernel that takes a pointer and one hidden argument.
pub fn kernel(name: &str) -> Value {
    json!({
        ".name": name, ".symbol": format!("{name}.kd"),
        ".args": [
            { ".offset": 0, ".size": 8, ".value_kind": "global_buffer", ".address_space": "global" },
            { ".offset": 8, ".size": 4, ".value_kind": "hidden_block_count_x" },
        ],
        ".kernarg_segment_size": 12, ".kernarg_segment_align": 8,
        ".group_segment_fixed_size": 256, ".private_segment_fixed_size": 16,
        ".sgpr_count": 6, ".vgpr_count": 3, ".wavefront_size": 32, ".max_flat_workgroup_size": 128,
    })
}

/// A code object that has only a header and a metadata note for each list of kernels.
pub fn raw_code_object(version: u8, flags: usize, notes: &[Value]) -> Vec<u8> {
    let names = b"\0.note\0.shstrtab\0\0\0\0\0\0\0\0";
    let mut note = Vec::new();
    for kernels in notes {
        let metadata = rmp_serde::to_vec(&json!({ "amdhsa.kernels": kernels })).unwrap();
        note.extend(fields(&[(4, 7), (4, metadata.len()), (4, 32)]));
        note.extend(b"AMDGPU\0\0".iter().chain(&metadata));
        note.resize(note.len().next_multiple_of(4), 0);
    }
    let names_at = 64 + note.len();
    let section = |name, kind, offset, size| {
        fields(&[
            (4, name),
            (4, kind),
            (8, 0),
            (8, 0),
            (8, offset),
            (8, size),
            (8, 0),
            (8, 4),
            (8, 0),
        ])
    };
    [
        vec![0x7f, b'E', b'L', b'F', 2, 1, 1, 64, version - 2, 0, 0, 0, 0, 0, 0, 0],
        fields(&[
            (2, 3),
            (2, 224),
            (4, 1),
            (8, 0),
            (8, 0),
            (8, names_at + names.len()),
            (4, flags),
        ]),
        fields(&[(2, 64), (2, 56), (2, 0), (2, 64), (2, 3), (2, 2)]),
        note.clone(),
        names.to_vec(),
        vec![0; 64],
        section(1, 7, 64, note.len()),
        section(7, 3, names_at, names.len()),
    ]
    .concat()
}

/// A code object for a target, with this many kernels.
pub fn code_object(target: &str, kernels: usize) -> Vec<u8> {
    let target = id(target);
    let bits = |feature| target.feature(feature).map_or(1, |on| 2 + usize::from(on));
    let flags = usize::from(target.target().elf_machine())
        | bits(Feature::Xnack) << 8
        | bits(Feature::Sramecc) << 10;
    raw_code_object(5, flags, &[(0..kernels).map(|n| kernel(&format!("k{n}"))).collect()])
}

/// A plain bundle with this many kernels for each target.
pub fn bundle(targets: &[&str], kernels: usize) -> Vec<u8> {
    let entries: Vec<_> =
        targets.iter().map(|&target| (id(target), code_object(target, kernels))).collect();
    fatbin::write(&entries)
}

pub fn compress(plain: &[u8], version: u16, method: u16) -> Vec<u8> {
    let stream = match method {
        ZLIB => miniz_oxide::deflate::compress_to_vec_zlib(plain, 6),
        _ => compress_to_vec(plain, CompressionLevel::Fastest),
    };
    let sizes = match version {
        1 => fields(&[(4, plain.len())]),
        2 => fields(&[(4, 24 + stream.len()), (4, plain.len())]),
        _ => fields(&[(8, 32 + stream.len()), (8, plain.len())]),
    };
    let kind = fields(&[(2, version.into()), (2, method.into())]);
    [b"CCOB", &kind[..], &sizes, &md5::compute(plain)[..8], &stream].concat()
}

/// Bundles laid out as the linker does, each on a page of its own.
pub fn section(bundles: &[Vec<u8>]) -> Vec<u8> {
    bundles.iter().fold(Vec::new(), |mut section, bundle| {
        section.resize(section.len().next_multiple_of(4096), 0);
        section.extend(bundle);
        section
    })
}

/// Runs a program that must succeed, and returns what it printed.
#[track_caller]
pub fn run(command: &mut Command) -> String {
    let [out, _] = crate::output_of(command);
    out
}

/// Compiles C into a shared library whose soname is its file's name.
pub fn compile(path: &Path, source: &str, flags: &[&str]) {
    let scratch = tempfile::tempdir().unwrap();
    let file = scratch.path().join("source.c");
    fs::write(&file, source).unwrap();
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    run(crate::cc()
        .args(["-shared", "-fPIC", "-Wl,--no-as-needed", "-o"])
        .args([path, &file])
        .arg(format!("-Wl,-soname,{}", path.file_name().unwrap().display()))
        .args(flags));
}

/// C that puts the bytes in a section of this name.
pub fn embed(section: &str, bytes: &[u8]) -> String {
    let bytes: String = bytes.iter().map(|byte| format!("\\t.byte {byte}\\n")).collect();
    format!(r#"__asm__(".pushsection {section},\"a\"\n{bytes}.popsection");"#)
}

/// The report's worst verdict must be this one, in a finding that holds all the words.
#[track_caller]
pub fn assert_worst(report: &Report, verdict: Verdict, words: &[&str]) {
    assert_eq!(report.findings().iter().map(|f| f.verdict).max(), Some(verdict), "{report}");
    assert_eq!(report.passed(), verdict != Verdict::Failed);
    let mut lines =
        report.findings().iter().filter(|f| f.verdict == verdict).map(ToString::to_string);
    assert!(lines.any(|line| words.iter().all(|word| line.contains(word))), "{words:?}\n{report}");
}

/// As [`assert_worst`], and no other check has anything to complain of.
#[track_caller]
pub fn assert_only(report: &Report, check: Check, verdict: Verdict, words: &[&str]) {
    assert_worst(report, verdict, words);
    let mut complaints = report.findings().iter().filter(|f| f.verdict >= Verdict::Warning);
    assert!(complaints.all(|finding| finding.check == check), "{check:?}\n{report}");
}

//! Libraries, the bundles in them, the code objects in those, and their instructions.

use anyhow::{Context, Result, ensure};
use rock_core::code_object::CodeObject;
use rock_core::elf::Elf;
use rock_core::{audit, fatbin};
use rock_emu_isa::{AddressSpace, Launch, Program};

use super::{Samples, folder_of};

/// The bytes of instructions in one input, before the byte that chooses the chip.
const CODE_BYTES: usize = 16;
/// Instructions that may never end.
const JUMPS: [&str; 4] = ["branch", "pc_b64", "s_call", "s_rfe"];

/// Clang writes version 2 of the compressed form. The first lacks one field, and the third has two wider.
pub(super) fn bundles(samples: &Samples) -> Result<Vec<Vec<u8>>> {
    let mut bundles = samples.of("bundle")?;
    let packed = bundles.iter().find(|it| it.starts_with(b"CCOB\x02")).context("no CCOB 2")?;
    let (method, unpacked, rest) = (&packed[6..8], &packed[12..16], &packed[16..]);
    let size = (packed.len() as u64 + 8).to_le_bytes();
    let first = [b"CCOB\x01\0", method, unpacked, rest].concat();
    let third = [b"CCOB\x03\0", method, &size, unpacked, &[0; 4], rest].concat();
    bundles.extend([[&first[..], &third].concat(), first, third]);
    Ok(bundles)
}

pub(super) fn bundle(input: &[u8], _: &Samples) -> Result<String> {
    for bundle in fatbin::bundles(input) {
        let bundle = bundle?;
        let (labels, unpacked) = (bundle.labels(), bundle.unpack()?);
        assert!(unpacked.entries().map(|entry| entry.label).eq(&labels.unwrap()));
        let best = unpacked.best_for(&"gfx1036".parse()?).context("no code for gfx1036")?;
        CodeObject::parse(best.data)?.kernels()?;
    }
    Ok("bundles".into())
}

pub(super) fn code_objects(samples: &Samples) -> Result<Vec<Vec<u8>>> {
    Ok([samples.of("code")?, samples.of("blank")?].concat())
}

pub(super) fn code_object(input: &[u8], samples: &Samples) -> Result<String> {
    let program = Program::load(input, &AddressSpace::new(), &samples.disassembler)?;
    for name in program.kernel_names() {
        program.kernel(name)?;
    }
    Ok("a program".into())
}

pub(super) fn instructions(samples: &Samples) -> Result<Vec<Vec<u8>>> {
    let mut seeds = Vec::new();
    for (chip, code) in (0..).zip(samples.of("code")?) {
        let runs = text(&code)?.windows(CODE_BYTES).step_by(4);
        seeds.extend(runs.map(|run| [run, &[chip]].concat()));
    }
    seeds.sort();
    seeds.dedup();
    Ok(seeds)
}

/// LLVM prints the instructions, and the emulator reads that text and runs what it made of it.
pub(super) fn disassembly(input: &[u8], samples: &Samples) -> Result<String> {
    let (&chip, code) = input.split_last().context("it is empty")?;
    let (mut object, code) = (
        samples.blanks[usize::from(chip) % samples.blanks.len()].clone(),
        &code[..code.len().min(CODE_BYTES) / 4 * 4],
    );
    let start = text(&object)?.as_ptr().addr() - object.as_ptr().addr();
    object[start..][..code.len()].copy_from_slice(code);

    let program = Program::load(&object, &AddressSpace::new(), &samples.disassembler)?;
    let mnemonics = Vec::from_iter(program.coverage()?.mnemonics).join(" ");
    if !JUMPS.iter().any(|jump| mnemonics.contains(jump)) {
        // Most fault, since their registers hold no address.
        let _ = program.kernel("blank")?.dispatch(&Launch::new([1; 3], [64, 1, 1], &[]));
    }
    Ok(mnemonics)
}

fn text(code_object: &[u8]) -> Result<&[u8]> {
    Elf::parse(code_object)?.section(".text")?.and_then(|it| it.data).context("it has no code")
}

pub(super) fn library(input: &[u8], _: &Samples) -> Result<String> {
    let is_program = rock_dist::import::is_binary(input)?;
    let report = audit::check(folder_of(&[("lib/libdrm.so.2", input)]).path(), None)?;
    let elf = Elf::parse(input)?;
    elf.exports().and(elf.imports()).and(elf.highest_version("GLIBC"))?;
    ensure!(is_program, "the import passes it over");
    Ok(report.findings().last().map(ToString::to_string).unwrap_or_default())
}

//! The emulator has every instruction that a dist's libraries use.

use std::collections::{BTreeMap, BTreeSet};

use rock_core::elf::Elf;
use rock_core::fatbin;
use rock_emu_isa::{AddressSpace, Disassembler, Program};

#[test]
#[ignore = "needs a dist"]
fn every_instruction_in_the_dist_is_implemented() {
    let dist = rock_harness::dist();
    let (space, disassembler) = (AddressSpace::new(), Disassembler::search([]));
    let (mut mnemonics, mut unsupported) = (BTreeSet::new(), BTreeMap::new());
    for entry in std::fs::read_dir(dist.join("lib")).unwrap().map(Result::unwrap) {
        if !entry.file_type().unwrap().is_file() {
            continue;
        }
        let bytes = std::fs::read(entry.path()).unwrap();
        if !bytes.starts_with(b"\x7fELF") {
            continue;
        }
        let elf = Elf::parse(&bytes).unwrap();
        let sections = fatbin::SECTIONS.iter().filter_map(|name| elf.section(name).unwrap());
        for bundle in sections.flat_map(|section| fatbin::bundles(section.data.unwrap())) {
            for code in bundle.unwrap().unpack().unwrap().entries().filter(|it| !it.is_host()) {
                let program = Program::load(code.data, &space, &disassembler).unwrap();
                let coverage = program.coverage().unwrap();
                mnemonics.extend(coverage.mnemonics);
                let library = entry.file_name();
                let named = |(mnemonic, why)| (mnemonic, format!("{}: {why}", library.display()));
                unsupported.extend(coverage.unsupported.into_iter().map(named));
            }
        }
    }
    println!("{} mnemonics", mnemonics.len());
    assert!(mnemonics.contains("s_endpgm"), "found no device code in {}", dist.display());
    assert!(unsupported.is_empty(), "{:#?}", unsupported.values());
}

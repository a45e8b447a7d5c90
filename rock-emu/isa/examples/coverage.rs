//! Lists the instructions in plain code objects that the emulator cannot run.
//!
//! `cargo run -p rock-emu-isa --example coverage -- FILE..`, with `ROCM_PATH` naming a dist.

use std::process::ExitCode;

use rock_emu_isa::{AddressSpace, Disassembler, Program};

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let (space, disassembler) = (AddressSpace::new(), Disassembler::search([]));
    let mut status = ExitCode::SUCCESS;
    for path in std::env::args_os().skip(1) {
        let coverage = Program::load(&std::fs::read(&path)?, &space, &disassembler)?.coverage()?;
        println!("{}: {} mnemonics", path.display(), coverage.mnemonics.len());
        for example in coverage.unsupported.values() {
            println!("  {example}");
            status = ExitCode::FAILURE;
        }
    }
    Ok(status)
}

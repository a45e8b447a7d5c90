//! From machine code to instructions: disassembly, and its syntax.

pub(crate) mod disassembler;
pub(crate) mod syntax;
pub(crate) mod widening;

/// Why an instruction cannot be turned into steps.
pub(crate) type Refusal = String;

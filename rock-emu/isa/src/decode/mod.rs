//! From machine code to steps: disassembly, its syntax, and the cache of what has been decoded.

pub(crate) mod chip;
pub(crate) mod disassembler;
pub(crate) mod emitter;
pub(crate) mod routine;
pub(crate) mod syntax;
mod widening;

/// Why an instruction cannot be turned into steps.
pub(crate) type Refusal = String;

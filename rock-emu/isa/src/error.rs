//! What can go wrong in loading a code object and in running a kernel.

use crate::{Allocation, BadAccess};

/// A failure to load, launch or run.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The bytes are not a code object that can be run.
    #[error("cannot load the code object: {reason}")]
    CodeObject {
        /// What is wrong with it.
        reason: String,
    },
    /// The program has no kernel of this name.
    #[error("the code object has no kernel `{name}`; C++ kernels go by their mangled names")]
    NoSuchKernel {
        /// The name asked for.
        name: String,
    },
    /// LLVM's disassembler is missing, or does not know the target.
    #[error("cannot decode GPU code: {reason}")]
    Disassembler {
        /// What was tried, and what to do.
        reason: String,
    },
    /// The launch does not fit the kernel.
    #[error("cannot launch `{kernel}`: {reason}")]
    Launch {
        /// The kernel's name.
        kernel: String,
        /// The limit that the launch breaks.
        reason: String,
    },
    /// A range overlaps one that is registered already.
    #[error("cannot register {size} bytes at {address:#x}: they overlap {other}")]
    Overlap {
        /// The start of the refused range.
        address: u64,
        /// Its length in bytes.
        size: u64,
        /// The allocation in its way.
        other: Allocation,
    },
    /// The host withdrew the dispatch before it ended.
    #[error("the dispatch was cancelled")]
    Cancelled,
    /// The kernel started, and was stopped.
    #[error(transparent)]
    Fault(Box<Fault>),
}

impl Error {
    pub(crate) fn code_object(reason: impl ToString) -> Self {
        Self::CodeObject { reason: reason.to_string() }
    }
}

/// Where a kernel was stopped, and why.
#[derive(Clone, Debug, thiserror::Error)]
#[error(
    "kernel `{kernel}`: {kind}\n  at {offset:#x}: {instruction}{}\n  in workgroup {workgroup:?}, wave {wave}",
    origin(.lines)
)]
#[non_exhaustive]
pub struct Fault {
    /// The kernel's name, as the code object spells it.
    pub kernel: String,
    /// The instruction, as LLVM prints it.
    pub instruction: String,
    /// The instruction's address in the code object, as `llvm-objdump -d` shows it.
    pub offset: u64,
    /// With debug information, the instruction's `file:line`, and then that of each call that it
    /// was inlined into.
    pub lines: Vec<String>,
    /// The workgroup's position in the grid.
    pub workgroup: [u32; 3],
    /// The wave's position in its workgroup.
    pub wave: u32,
    /// What happened.
    pub kind: FaultKind,
}

/// The earlier of two accesses that race. Its fields are those of a [`Fault`].
#[derive(Clone, Debug, thiserror::Error)]
#[error(
    "a {} in workgroup {workgroup:?}, wave {wave}, at {offset:#x}: {instruction}{}",
    verb(*.write), origin(.lines)
)]
#[allow(missing_docs)]
#[non_exhaustive]
pub struct Rival {
    pub write: bool,
    pub instruction: String,
    pub offset: u64,
    pub lines: Vec<String>,
    pub workgroup: [u32; 3],
    pub wave: u32,
}

/// Why a kernel was stopped.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FaultKind {
    /// An access to global memory lies outside every live allocation.
    #[error("invalid {} of {access}", verb(*.write))]
    Memory {
        /// Whether the access would have changed memory.
        write: bool,
        /// The access, and the allocation nearest to it.
        access: BadAccess,
    },
    /// An access lies outside the workgroup's LDS.
    #[error("invalid {} of {size} bytes at LDS offset {offset}: the workgroup has {limit} bytes", verb(*.write))]
    Lds {
        /// Whether the access would have changed memory.
        write: bool,
        /// Where it starts.
        offset: u32,
        /// Its length in bytes.
        size: u32,
        /// Static and dynamic LDS together.
        limit: u32,
    },
    /// An access lies outside the work-item's private memory.
    #[error("invalid {} of {size} bytes at scratch offset {offset}: a work-item has {limit} bytes", verb(*.write))]
    Scratch {
        /// Whether the access would have changed memory.
        write: bool,
        /// Where it starts.
        offset: u32,
        /// Its length in bytes.
        size: u32,
        /// The work-item's scratch, stack included.
        limit: u32,
    },
    /// Two waves access the same byte, one of them writes, and nothing orders them.
    #[error(
        "data race in {}, between\n  {other}\n  and this {}",
        .lds_offset.map_or("global memory".to_owned(), |it| format!("LDS, at offset {it}")), verb(*.write)
    )]
    Race {
        /// Whether the later access would have changed memory.
        write: bool,
        /// Where it starts, if that is in LDS.
        lds_offset: Option<u32>,
        /// The earlier access.
        other: Box<Rival>,
    },
    /// An atomic operation's address is not a multiple of its size.
    #[error("an atomic operation on {size} bytes is not aligned to its size")]
    Misaligned {
        /// The operation's width in bytes.
        size: u32,
    },
    /// The emulator lacks this instruction, or one of its operands or modifiers.
    #[error("the emulator cannot run this instruction: {reason}")]
    Unsupported {
        /// The part that it lacks.
        reason: String,
    },
    /// Waves wait at a barrier that can never complete.
    #[error(
        "a barrier can never complete: {waiting} of {waves} running waves wait at it, and nothing can release them"
    )]
    Barrier {
        /// The waves at the barrier.
        waiting: u32,
        /// The waves of the workgroup that have not ended.
        waves: u32,
    },
    /// Every running wave repeats a loop that changes nothing.
    #[error("the kernel can never end: it waits in a loop for memory that nothing writes")]
    Stalled,
    /// The kernel trapped, as `abort` and a failed `assert` do.
    #[error("{reason}")]
    Trap {
        /// What the kernel did.
        reason: &'static str,
    },
    /// A call or jump leaves the program's code.
    #[error("jump to {address:#x}, which is not in the program's code")]
    Jump {
        /// The target.
        address: u64,
    },
}

fn origin(lines: &[String]) -> String {
    let prefixes = std::iter::once("from").chain(std::iter::repeat("inlined at"));
    prefixes.zip(lines).map(|(prefix, line)| format!("\n  {prefix} {line}")).collect()
}

fn verb(write: bool) -> &'static str {
    if write { "write" } else { "read" }
}

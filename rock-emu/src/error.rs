//! A failure: the status that C sees, and what the emulator can add to it.

use std::fmt::Display;
use std::io::Write;

pub(crate) use rock_hip_sys::hipError_t as Status;

pub(crate) type Result<T = ()> = std::result::Result<T, Error>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Error {
    pub(crate) status: Status,
    /// For stderr. Only failures that a program does not provoke on purpose have one.
    pub(crate) report: Option<String>,
}

impl Error {
    pub(crate) fn new(status: Status, report: impl Display) -> Self {
        Self { status, report: Some(report.to_string()) }
    }

    pub(crate) fn print(&self) {
        if let Some(report) = &self.report {
            print(report);
        }
    }
}

impl From<Status> for Error {
    fn from(status: Status) -> Self {
        Self { status, report: None }
    }
}

impl From<rock_emu_isa::Error> for Error {
    fn from(error: rock_emu_isa::Error) -> Self {
        use rock_emu_isa::{Error as Isa, FaultKind};
        let status = match &error {
            Isa::CodeObject { .. } => Status::hipErrorInvalidImage,
            // Programs probe for kernels by name.
            Isa::NoSuchKernel { .. } => return Status::hipErrorNotFound.into(),
            Isa::Launch { .. } => Status::hipErrorInvalidConfiguration,
            Isa::Overlap { .. } => Status::hipErrorHostMemoryAlreadyRegistered,
            Isa::Fault(fault) => match fault.kind {
                FaultKind::Memory { .. } | FaultKind::Lds { .. } | FaultKind::Scratch { .. } => {
                    Status::hipErrorIllegalAddress
                }
                _ => Status::hipErrorLaunchFailure,
            },
            _ => Status::hipErrorLaunchFailure,
        };
        Self::new(status, error)
    }
}

pub(crate) fn ensure(holds: bool, otherwise: Status) -> Result {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

/// Checks an argument.
pub(crate) fn valid(holds: bool) -> Result {
    ensure(holds, Status::hipErrorInvalidValue)
}

/// Writes one message to stderr in one piece, so that threads do not interleave theirs.
pub(crate) fn print(message: impl Display) {
    // A closed stderr is no reason to fail the call.
    let _ = std::io::stderr().write_all(format!("rock-emu: {message}\n").as_bytes());
}

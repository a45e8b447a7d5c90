//! What a failure is blamed on, and what would help.

use std::fmt;

use serde::Serialize;

#[derive(Debug, Serialize)]
pub(crate) struct Diagnosis {
    pub(crate) blames: Culprit,
    pub(crate) message: String,
    pub(crate) remedy: String,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Culprit {
    NoDevice,
    NoMemory,
    Install,
    RuntimeOrCard,
    RocblasGemm,
    RockGemm,
    RockSolver,
    Rocblas,
    Rocsolver,
    Rocfft,
    Rocrand,
    RockNn,
    Miopen,
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n{}", self.message, self.remedy)
    }
}

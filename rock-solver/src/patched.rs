//! Telling rock's build of rocSOLVER from a stock one, by the markers that its patches export.

use rock_solver_sys::LIBRARY;

use crate::Result;

/// Which of our patches the loaded libraries have.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Patched {
    pub(crate) cholesky: bool,
    pub(crate) reflectors: bool,
    pub(crate) pivots: bool,
    /// rocBLAS's, on which rocSOLVER builds its triangular solves.
    pub(crate) trsm: bool,
    /// Whether `stedc` is that of ROCm 6, or patched. ROCm 7's lacks a barrier between its waves.
    pub(crate) stedc: bool,
}

impl Patched {
    pub(crate) fn read() -> Result<Self> {
        let has = |marker| LIBRARY.is_patched(marker);
        // A symbol is also sought in the libraries that this one needs.
        let trsm = has(c"rock_patched_trsm")?;
        let reflectors = has(c"rock_patched_larfg")?;
        Ok(Self {
            // ROCm 7 removed this function.
            stedc: reflectors || LIBRARY.has(c"rocblas_sgemm_kernel_name")?,
            cholesky: trsm && has(c"rock_patched_potf2")?,
            reflectors,
            pivots: trsm && has(c"rock_patched_getf2")?,
            trsm,
        })
    }
}

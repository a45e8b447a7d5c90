//! The small components that have no suite of upstream's here: hipRAND, roctx and rocm-smi.

use anyhow::Result;

use super::FOLDER;
use super::machine::Machine;
use crate::gtest::Case;

/// The program must find its libraries with no library path. rocm-smi does more only with a real driver.
const SCRIPT: &str = r#"
hipcc "$1" -lhiprand -lroctx64 -lrocm_smi64
./a.out
env -u LD_PRELOAD -u LD_LIBRARY_PATH LD_TRACE_LOADED_OBJECTS=1 ./a.out | grep -q 'librocrand.so.1 => /'
rocm-smi --help
"#;

pub(super) fn run(machine: &Machine<'_>) -> Result<Option<Case>> {
    let Some(name) = machine.chosen("tools") else { return Ok(None) };
    let source = machine.session.workspace.root.join(FOLDER).join("tools.hip");
    let says = ["the mean is 0.5", "ranges 0 1", "rocm_smi 7", "ROCM-SMI version"];
    machine.script(name, SCRIPT, &[source], &says).map(Some)
}

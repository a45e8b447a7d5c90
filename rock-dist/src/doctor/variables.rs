//! Reading the variables that change what the runtime takes a GPU for.

use rock_core::Target;
use rock_core::kfd::Gpu;
use rock_core::machine::Machine;

pub(super) const GFX_VERSION: &str = "HSA_OVERRIDE_GFX_VERSION";

/// The chips that the runtime of ROCm 6.4 knows, and rock's table lacks.
pub(super) const UNLISTED: [&str; 11] = [
    "gfx700", "gfx701", "gfx702", "gfx801", "gfx802", "gfx805", "gfx810", "gfx902", "gfx904",
    "gfx909", "gfx1013",
];

/// A GPU that the runtime can open.
pub(super) struct Opened<'a> {
    pub(super) gpu: &'a Gpu,
    /// The runtime's number for its node, which counts only the nodes that it can open.
    pub(super) node: u32,
    /// What `hipSetDevice` calls it, unless it is hidden.
    pub(super) device: Option<usize>,
}

/// The other target that the runtime will take a GPU for.
pub(super) fn posing_as(machine: &Machine, gpu: &Opened<'_>) -> Option<String> {
    target_of(&override_of(machine, gpu)?.1).filter(|target| *target != gpu.gpu.target_name())
}

/// Whether the runtime keeps a GPU. It drops one that poses as a chip that does not exist.
pub(super) fn is_known(machine: &Machine, gpu: &Opened<'_>) -> bool {
    let exists = |name: String| Target::named(&name).is_some() || UNLISTED.contains(&&*name);
    gpu.gpu.target().is_none() || posing_as(machine, gpu).is_none_or(exists)
}

/// How to give a GPU its own target back.
pub(super) fn undo(machine: &Machine, gpu: &Opened<'_>) -> Option<String> {
    Some(unset(&override_of(machine, gpu)?.0))
}

pub(super) fn value(machine: &Machine, name: &str) -> Option<String> {
    Some(machine.variable(name)?.to_string_lossy().into_owned())
}

pub(super) fn unset(name: &str) -> String {
    format!("Run `unset {name}`, and remove it from wherever it is set.")
}

/// The variable that applies to a GPU, and its value. One for its node comes first.
pub(super) fn override_of(machine: &Machine, gpu: &Opened<'_>) -> Option<(String, String)> {
    let names = [format!("{GFX_VERSION}_{}", gpu.node), GFX_VERSION.to_owned()];
    names.into_iter().find_map(|name| value(machine, &name).map(|value| (name, value)))
}

/// As strict as the runtime, which takes blanks before a number and nothing after the last.
pub(super) fn target_of(version: &str) -> Option<String> {
    let numbers = version.split('.').map(|number| number.trim_start().parse::<u8>().ok());
    match numbers.collect::<Option<Vec<_>>>()?[..] {
        [major @ ..64, minor, stepping] => Some(format!("gfx{major}{minor:x}{stepping:x}")),
        _ => None,
    }
}

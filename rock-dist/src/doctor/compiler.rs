//! What keeps HIP from compiling its own copy and fill kernels, as it does in every process.
//! The symptom is that the first stream is "out of memory".

use std::env;
use std::path::Path;

use rock_core::machine::Machine;

use super::finding::{Area, Finding, Verdict};
use super::variables::{unset, value};

/// Where LLVM looks for a temporary folder, in order.
const TEMPORARY: [&str; 4] = ["TMPDIR", "TMP", "TEMP", "TEMPDIR"];
const LIBRARIES: &str = "HIP_DEVICE_LIB_PATH";
const SYMPTOM: &str = "so HIP cannot compile its own kernels, and reports \"out of memory\"";

pub(super) fn examine(machine: &Machine) -> impl Iterator<Item = Finding> {
    temporary_folder(machine).into_iter().chain(device_libraries(machine))
}

fn temporary_folder(machine: &Machine) -> Option<Finding> {
    let named = TEMPORARY.into_iter().find_map(|name| Some((name, value(machine, name)?)));
    let folder = named.as_ref().map_or("/tmp", |it| &it.1);
    // A tree may lack a folder that is made or mounted when it starts.
    if machine.root().is_some() && !machine.has(folder) {
        return None;
    }
    let error =
        machine.try_folder(Path::new(if folder.is_empty() { "." } else { folder })).err()?;
    let origin = named.as_ref().map_or(String::new(), |it| format!(", which {} names,", it.0));
    Some(Area::Access.problem(
        Verdict::Failed,
        format!("the folder {folder}{origin} takes no files ({error}), {SYMPTOM}"),
        "Set TMPDIR to a folder that you may write to. In a read-only container, add `--tmpfs /tmp`.",
    ))
}

fn device_libraries(machine: &Machine) -> Option<Finding> {
    let list = value(machine, LIBRARIES).filter(|list| !list.is_empty())?;
    let (verdict, effect) = match env::split_paths(&list).any(|it| machine.has(it.join("ockl.bc")))
    {
        true => (
            Verdict::Warning,
            "replaces the device libraries of every ROCm, whatever its release".into(),
        ),
        false => (Verdict::Failed, format!("holds no device libraries, {SYMPTOM}")),
    };
    Some(Area::Overrides.problem(verdict, format!("{LIBRARIES}={list} {effect}"), unset(LIBRARIES)))
}

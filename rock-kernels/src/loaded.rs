//! Each device's kernels, loaded when first needed and kept for the life of the process.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use once_cell::sync::OnceCell;
use rock_hip::{Arch, Code, Device, Function, Module, Platform, Source};

use crate::Result;
use crate::catalog::{self, Kernel, Table};

#[derive(Debug)]
pub(crate) struct Loaded {
    device: Device,
    pub(crate) table: &'static Table,
    /// The code that was compiled ahead of time, if there is any for the device.
    built_in: OnceCell<Option<Module>>,
    functions: HashMap<Kernel, OnceCell<Function>>,
}

impl Loaded {
    pub(crate) fn of(device: Device) -> &'static Self {
        static ALL: Mutex<Vec<&'static Loaded>> = Mutex::new(Vec::new());
        let mut all = ALL.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(loaded) = all.iter().find(|loaded| loaded.device == device) {
            return loaded;
        }
        let table = table_for(device.arch());
        let functions = table.kernels().map(|kernel| (kernel, OnceCell::new())).collect();
        let loaded =
            Box::leak(Box::new(Self { device, table, built_in: OnceCell::new(), functions }));
        all.push(loaded);
        loaded
    }

    /// One of the table's kernels. A failure is not remembered, so a later call tries again.
    pub(crate) fn function(&self, kernel: Kernel) -> Result<&Function> {
        self.functions[&kernel].get_or_try_init(|| {
            // SAFETY: the code is a compiler's whole output for our source, which has no device
            // variables.
            let load = |code: &[u8]| unsafe { Module::load(self.device, code) };
            let arch = self.device.arch();
            let built_in = self
                .built_in
                .get_or_try_init(|| built_in(arch).map(|code| load(&code)).transpose())?;
            let module = match built_in {
                Some(module) => module.clone(),
                None => load(compile(arch, [kernel])?.bytes())?,
            };
            Ok(module.function(&kernel.name())?)
        })
    }
}

pub(crate) fn table_for(arch: &Arch) -> &'static Table {
    match (arch.platform(), arch.target_id()) {
        (Platform::Cuda, _) => &catalog::NVIDIA,
        (_, Some(id)) => Table::for_target(id.target()),
        // A target newer than rock's list.
        (_, None) => &catalog::RDNA,
    }
}

/// Compiles `kernels` with the platform's run-time compiler, or finds them in its cache.
pub(crate) fn compile(arch: &Arch, kernels: impl IntoIterator<Item = Kernel>) -> Result<Code> {
    let mut source = Source::new("sgemm.hip", catalog::translation_unit(kernels));
    for (name, text) in catalog::HEADERS {
        source = source.header(name, text);
    }
    for &option in arch.target_id().map_or(&[][..], |id| catalog::options(id.target())) {
        source = source.option(option);
    }
    Ok(source.compile(arch)?)
}

#[cfg(built_in_kernels)]
fn built_in(arch: &Arch) -> Option<Vec<u8>> {
    const LEN: usize = include_bytes!(concat!(env!("OUT_DIR"), "/kernels.fatbin")).len();
    /// `rock audit` looks for our device code in this section.
    #[used]
    #[unsafe(link_section = ".rock_fatbin")]
    static BUNDLE: [u8; LEN] = *include_bytes!(concat!(env!("OUT_DIR"), "/kernels.fatbin"));

    let bundle = rock_core::fatbin::Bundle::parse(&BUNDLE).ok()?.unpack().ok()?;
    Some(bundle.best_for(&arch.target_id()?)?.data.to_vec())
}

#[cfg(not(built_in_kernels))]
fn built_in(_: &Arch) -> Option<Vec<u8>> {
    None
}

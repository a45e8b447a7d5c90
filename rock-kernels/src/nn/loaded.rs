//! Source files of kernels, compiled when a device first needs one and kept for the life of the
//! process.

use rock_hip::{Arch, Code, Device, Function, Module, Result, library};

use crate::catalog;

/// The name that a header is included under, and its text.
pub(super) type Header = (&'static str, &'static str);

/// What is compiled at once: one or several kernels, with no device variables.
#[derive(Clone, Debug)]
pub(super) struct Unit {
    /// Its own templates. Each is included, in this order.
    pub(super) headers: &'static [Header],
    /// The entry points, which tell it from every other unit.
    pub(super) definitions: String,
}

impl Unit {
    /// The main file.
    pub(super) fn text(&self) -> String {
        let includes = self.headers.iter().map(|(name, _)| format!("#include \"{name}\"\n"));
        includes.collect::<String>() + &self.definitions
    }

    /// Every header that the main file can reach.
    pub(super) fn all_headers(&self) -> impl Iterator<Item = Header> {
        catalog::HEADERS.into_iter().chain(self.headers.iter().copied())
    }

    /// Compiles it with the platform's run-time compiler, or finds it in that one's cache.
    pub(super) fn compile(&self, arch: &Arch) -> Result<Code> {
        crate::loaded::compile_source(arch, "nn.hip", self.text(), self.all_headers())
    }

    /// Its kernel `name` on `device`. A failure is not remembered, so a later call tries again.
    pub(super) fn function(&self, device: Device, name: &str) -> Result<Function> {
        // SAFETY: the code is a compiler's whole output for our source, which has no device variables.
        let load = || unsafe { Module::load(device, self.compile(device.arch())?.bytes()) };
        library::function(device, ["nn", &self.definitions], name, load).cloned()
    }
}

//! Kernels that a build script put into the program.

use std::fmt;

use rock_core::fatbin::Bundle;

use crate::{Arch, Device, Module, Platform, Result, Source};

/// Kernels from `rock_build::Kernels`: code for the targets of `ROCK_GFX`, and their source for
/// every other device. [`include_kernels!`](crate::include_kernels) makes one.
#[derive(Clone, Copy)]
pub struct Embedded {
    bundle: &'static [u8],
    /// The kernel file, then its headers: each a name and a text.
    files: &'static [(&'static str, &'static str)],
    options: &'static [&'static str],
    amd_options: &'static [&'static str],
}

/// The [`Embedded`] kernels that this crate's build script compiled under a name.
///
/// With `rock_build::Kernels::new("saxpy.hip").compile("saxpy")` in `build.rs`, write
/// `static SAXPY: Embedded = include_kernels!("saxpy");` once, and [`load`](Embedded::load) it on
/// each device.
#[macro_export]
macro_rules! include_kernels {
    ($name:literal) => {{
        use $crate::Embedded;
        include!(concat!(env!("OUT_DIR"), "/rock-kernels/", $name, "/embedded.rs"))
    }};
}

impl Embedded {
    /// What rock-build's output calls. Another form of that output will call another function.
    #[doc(hidden)]
    pub const fn v1(
        bundle: &'static [u8],
        files: &'static [(&'static str, &'static str)],
        options: &'static [&'static str],
        amd_options: &'static [&'static str],
    ) -> Self {
        assert!(!files.is_empty());
        Self { bundle, files, options, amd_options }
    }

    /// Whether code for `arch` was compiled ahead of time, so that loading needs no compiler.
    pub fn is_compiled_for(&self, arch: &Arch) -> bool {
        let bundle = Bundle::parse(self.bundle).and_then(|bundle| bundle.unpack());
        arch.target_id().is_some_and(|id| bundle.is_ok_and(|it| it.best_for(&id).is_some()))
    }

    /// Loads the device's code. If there is none, the source is compiled, or found in the disk cache.
    ///
    /// # Safety
    ///
    /// Any initialisers of the kernels' device variables are sound to run.
    pub unsafe fn load(&self, device: Device) -> Result<Module> {
        let compiled;
        let image = if self.is_compiled_for(device.arch()) {
            self.bundle
        } else {
            compiled = self.source(device.platform()).compile(device.arch())?;
            compiled.bytes()
        };
        // SAFETY: either image is a compiler's whole output, and the caller vouches for the rest.
        unsafe { Module::load(device, image) }
    }

    fn source(&self, platform: Platform) -> Source<'static> {
        let (name, text) = self.files[0];
        let headers = self.files[1..].iter();
        let source =
            headers.fold(Source::new(name, text), |it, &(name, text)| it.header(name, text));
        let own = if platform == Platform::Hip { self.amd_options } else { &[] };
        self.options.iter().chain(own).fold(source, |source, &option| source.option(option))
    }
}

impl fmt::Debug for Embedded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Embedded({}, {} bytes of code)", self.files[0].0, self.bundle.len())
    }
}

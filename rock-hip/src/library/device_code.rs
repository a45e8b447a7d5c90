//! Whether the kernels of a library, such as rocBLAS, can be launched on a device.
//!
//! A library hands its bundles of code to HIP when it is opened. A stock HIP 6.4 mishandles a
//! bundle that lacks code for any visible GPU, even if the program never uses that GPU:
//!
//! - if HIP has started by then, the first launch aborts the process, on every device;
//! - an uncompressed bundle serves no device after the first that it lacks.
//!
//! HIP 7.2 reads bundles at their first launch, and then crashes on any device after the first that
//! a bundle lacks, compressed or not.
//!
//! So on a machine with different GPUs the libraries are opened before HIP starts, and each safe
//! crate asks [`obstacle`] before its library's first launch.

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::path::Path;
use std::sync::{LazyLock, Mutex};
use std::{env, ptr};

use memmap2::Mmap;
use rock_core::elf::Elf;
use rock_core::fatbin::{self, Bundle};
use rock_core::loader::Library;
use rock_core::{TargetId, kfd};
use rock_hip_sys::RUNTIME;

use crate::{Device, ErrorKind, Platform, Result, lock};

/// A library with kernels of its own that a crate of this program uses. [`submit`](super::submit) declares it.
#[derive(Debug)]
pub struct WithKernels(pub &'static Library);

inventory::collect!(WithKernels);

rock_core::c_functions! {
    in RUNTIME;
    fn __hipRegisterFatBinary(wrapper: *const Wrapper) -> *mut c_void;
    // ROCr's, which HIP links.
    fn hsa_system_get_info(attribute: c_int, value: *mut u64) -> u32;
}

/// What clang passes to `__hipRegisterFatBinary`.
#[repr(C)]
struct Wrapper {
    magic: u32,
    version: u32,
    bundle: *const u8,
    unused: *const c_void,
}

/// The libraries that were open before HIP started.
static EARLY: Mutex<Vec<&'static Library>> = Mutex::new(Vec::new());

/// Called before this crate first asks HIP for its devices.
pub(crate) fn before_start() {
    let declared = || inventory::iter::<WithKernels>.into_iter().map(|declared| declared.0);
    // HIP 6.4 added this function. Earlier releases can fail as a whole at their start instead.
    let is_worthwhile = declared().next().is_some()
        && has_different_gpus()
        && RUNTIME.has(c"hipStreamBatchMemOp").unwrap_or(false)
        && !may_have_started();
    // A library that will not open says so when it is first used.
    let is_open = |library: &&Library| match is_worthwhile {
        true => library.load().is_ok(),
        false => library.loaded().is_some(),
    };
    lock(&EARLY).extend(declared().filter(is_open));
}

fn has_different_gpus() -> bool {
    let gpus = kfd::gpus(Path::new("/")).unwrap_or_default();
    gpus.iter().any(|gpu| gpu.gfx_target_version != gpus[0].gfx_target_version)
}

/// HIP has no such question that does not start it, but it cannot have started without ROCr.
fn may_have_started() -> bool {
    const VERSION_MAJOR: c_int = 0;
    const NOT_INITIALIZED: u32 = 0x100b;
    // SAFETY: this attribute is an integer of 16 bits.
    !matches!(unsafe { hsa_system_get_info(VERSION_MAJOR, &mut 0) }, Ok(NOT_INITIALIZED))
}

/// Why the kernels of `library` must not be launched on `device`, and what to do about it.
///
/// `None` if they may be, or if the library keeps its code in a way that only the runtime can
/// read. The library is opened, and failing to do so is an error.
pub fn obstacle(library: &'static Library, device: Device) -> Result<Option<String>> {
    type Known = Vec<(&'static Library, Device, Option<String>)>;
    static KNOWN: Mutex<Known> = Mutex::new(Vec::new());
    let mut known = lock(&KNOWN);
    if let Some((.., found)) = known.iter().find(|it| ptr::eq(it.0, library) && it.1 == device) {
        return Ok(found.clone());
    }
    let path = library.load()?;
    // SAFETY: the file is mapped already, as a library, so nothing may change it.
    let file = File::open(path).and_then(|file| unsafe { Mmap::map(&file) });
    let found = match file.as_deref().ok().and_then(Sample::of) {
        Some(sample) => {
            let is_early = lock(&EARLY).iter().any(|&early| ptr::eq(early, library));
            sample.obstacle(path, device, is_early)?
        }
        None => None,
    };
    known.push((library, device, found.clone()));
    Ok(found)
}

/// Whether more of the program's libraries can run on another of `all` than on `device`.
pub(crate) fn serve_another_better(device: Device, all: &[Device]) -> bool {
    let unserved = |device: Device| {
        let libraries = inventory::iter::<WithKernels>.into_iter();
        libraries.filter(|it| matches!(obstacle(it.0, device), Ok(Some(_)))).count()
    };
    let is_amd = |device: &Device| device.platform() == Platform::Hip;
    let mut others = all.iter().filter(|it| is_amd(it) && it.arch() != device.arch());
    is_amd(&device) && others.any(|&other| unserved(other) < unserved(device))
}

/// A library's first bundle. All of them are compiled for the same targets.
struct Sample<'a> {
    bundle: Bundle<'a>,
    targets: Vec<String>,
}

impl<'a> Sample<'a> {
    fn of(file: &'a [u8]) -> Option<Self> {
        let section = Elf::parse(file).ok()?.section(".hip_fatbin").ok()??.data?;
        let bundle = fatbin::bundles(section).next()?.ok()?;
        let target = |label: &String| Some(label[label.find("gfx")?..].to_owned());
        Some(Self { bundle, targets: bundle.labels().ok()?.iter().filter_map(target).collect() })
    }

    fn obstacle(&self, path: &Path, device: Device, is_early: bool) -> Result<Option<String>> {
        let (path, targets) = (path.display(), self.targets.join(", "));
        let build = |device: Device| {
            let arch = device.arch().to_string();
            format!("`cargo xtask dist --gfx {}`", arch.split(':').next().unwrap_or(&arch))
        };
        if !self.serves(device)? {
            return Ok(Some(format!(
                "its kernels do not launch on {device}: {path} has code for {targets} only. Use \
                 another GPU, or build a ROCm that has code for the device with {}, and set \
                 ROCM_PATH to it",
                build(device)
            )));
        }
        // HIP 7 added this function.
        let is_lazy = RUNTIME.has(c"hipLaunchKernelExC")?;
        for other in Device::list()?.into_iter().filter(|it| it.platform() == Platform::Hip) {
            let stops_short = is_lazy || !self.bundle.is_compressed();
            let hides_it = stops_short && other.ordinal() < device.ordinal();
            if other == device || (is_early || is_lazy) && !hides_it || self.serves(other)? {
                continue;
            }
            if !is_lazy && *SURVIVES_MISSING_CODE {
                break;
            }
            // Under a mask, HIP's numbers are not those that the variable takes.
            let masks = ["HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"];
            let hide = match masks.into_iter().find(|name| env::var_os(name).is_some()) {
                Some(name) => format!("by taking it out of {name}"),
                None => format!("with HIP_VISIBLE_DEVICES={}", device.ordinal()),
            };
            return Ok(Some(format!(
                "{path} has no code for {other}, and so this HIP cannot launch its kernels on \
                 {device} either. Hide the other GPU {hide}, or use the HIP of {}",
                build(device)
            )));
        }
        Ok(None)
    }

    /// Whether the runtime finds code for the device. Which other chips' code it takes, such as a
    /// sibling's, differs from one HIP to the next, so it is asked.
    fn serves(&self, device: Device) -> Result<bool> {
        let mut targets = self.targets.iter().filter_map(|name| name.parse::<TargetId>().ok());
        let own = device.arch().target_id();
        if own.is_some_and(|own| targets.any(|it| it.target() == own.target() && own.runs(&it))) {
            return Ok(true);
        }
        // SAFETY: the runtime has been given this bundle before, and the module launches nothing.
        let loaded = device.call(|backend| unsafe {
            backend.unload_module(backend.load_module(self.bundle.bytes())?)
        });
        match loaded {
            Err(error) if matches!(error.kind(), ErrorKind::OutOfMemory | ErrorKind::Capturing) => {
                Err(error)
            }
            loaded => Ok(loaded.is_ok()),
        }
    }
}

/// Whether the started HIP accepts a bundle with code for no device, as a dist's does.
static SURVIVES_MISSING_CODE: LazyLock<bool> = LazyLock::new(|| {
    // HIP 5, which lacks this function, ends the process at such a bundle.
    if !RUNTIME.has(c"hipGetDevicePropertiesR0600").unwrap_or(false) {
        return false;
    }
    // HIP keeps the address, and reads a page from it.
    let mut empty = fatbin::write(&[] as &[(TargetId, &[u8])]);
    empty.resize(empty.len().max(4096), 0);
    let (magic, bundle) = (u32::from_be_bytes(*b"HIPF"), empty.leak().as_ptr());
    let wrapper = Box::leak(Box::new(Wrapper { magic, version: 1, bundle, unused: ptr::null() }));
    // SAFETY: the wrapper and its bundle are whole, and last as long as the process.
    unsafe { __hipRegisterFatBinary(wrapper) }.is_ok_and(|module| !module.is_null())
});

//! Kernels that a real runtime has loaded into device memory, and starts with AQL packets.

use std::any::Any;
use std::sync::Arc;

use object::elf::{self, Dyn64, FileHeader64, Sym64};
use object::read::elf::{Dyn, FileHeader, ProgramHeader, Sym};
use object::{LittleEndian as LE, ReadRef};

use crate::chip::Chip;
use crate::descriptor::Descriptor;
use crate::image::Image;
use crate::program::{MAX_BLOCK_SIZE, check_resources};
use crate::run::dispatch::{Dispatch, Frame};
use crate::run::grid;
use crate::run::routine::Code;
use crate::{Disassembler, Error, Launch, Memory, Statistics, Window};

const PAGE: usize = 4096;

/// What an AQL dispatch packet, and its queue, tell a kernel. All addresses are the device's.
#[derive(Clone, Copy, Debug)]
pub struct Packet {
    /// Where the packet lies.
    pub address: u64,
    /// Where its `amd_queue_t` lies.
    pub queue: u64,
    /// Where the kernel's arguments lie.
    pub arguments: u64,
    /// The packet's index in its queue.
    pub id: u64,
    /// The bytes of LDS for each workgroup, static and dynamic together.
    pub lds: u32,
    /// The bytes of scratch for each work-item.
    pub scratch: u32,
}

/// A kernel in device memory. Its code is decoded once, so drop it when that code is overwritten.
#[derive(Debug)]
pub struct PlacedKernel {
    code: Code,
    descriptor: Descriptor,
    entry: u64,
    address: u64,
    symbol: Option<String>,
}

impl PlacedKernel {
    /// The kernel whose descriptor lies at `address` in `window`, to be run on `processor`.
    ///
    /// # Safety
    ///
    /// The window's host bytes must be readable for as long as `owner` lives.
    pub unsafe fn attach(
        address: u64,
        window: &Window,
        owner: Arc<dyn Any + Send + Sync>,
        processor: &str,
        disassembler: &Disassembler,
    ) -> Result<Self, Error> {
        let end = address.saturating_add(Descriptor::SIZE as u64);
        if !window.range.contains(&address) || end > window.range.end {
            return Err(Error::code_object(format!("no kernel descriptor is at {address:#x}")));
        }
        let length = (end - window.range.start) as usize;
        // SAFETY: the caller vouches for these bytes, and the slice is gone when this returns.
        let below = unsafe { std::slice::from_raw_parts(window.host as *const u8, length) };
        let whole = (window.range.end - window.range.start) as usize;
        let header =
            (0..length).step_by(PAGE).rev().find(|&at| below[at..].starts_with(&elf::ELFMAG));
        let symbol = header.and_then(|at| {
            // SAFETY: as above.
            let loaded = unsafe {
                std::slice::from_raw_parts((window.host as *const u8).add(at), whole - at)
            };
            symbol_at(loaded, address - window.range.start - at as u64)
        });
        // Offsets count from the code object's start, if there is one, as a disassembly's do.
        let base = window.range.start + header.filter(|_| symbol.is_some()).unwrap_or(0) as u64;
        // SAFETY: the caller vouches for the window.
        let image = unsafe { Image::attach(base, window, owner) };
        let descriptor = Descriptor::parse(&image.read(address - base));
        let entry = (address - base).wrapping_add_signed(descriptor.entry);
        if !image.is_code(entry) {
            let reason =
                format!("the kernel at {address:#x} has its entry point outside its memory");
            return Err(Error::code_object(reason));
        }
        let code = Code::new(image, Chip::new(processor)?, disassembler.clone());
        Ok(Self { code, descriptor, entry, address, symbol })
    }

    /// Its name, if it came from a code object. ROCr's own copy and fill kernels have none.
    pub fn symbol(&self) -> Option<&str> {
        self.symbol.as_deref()
    }

    /// What reports call it.
    pub fn name(&self) -> String {
        self.symbol.clone().unwrap_or_else(|| format!("unnamed at {:#x}", self.address))
    }

    /// 32 or 64.
    pub fn wave_size(&self) -> u32 {
        self.descriptor.wave_size()
    }

    /// Runs the kernel to its end, or to its first fault. `launch` gives the grid and the options;
    /// its arguments and dynamic LDS are not used.
    pub fn dispatch(
        &self,
        launch: &Launch,
        packet: &Packet,
        memory: &dyn Memory,
    ) -> Result<Statistics, Error> {
        let name = self.name();
        let refuse = |reason| Error::Launch { kernel: name.clone(), reason };
        launch.check_shape(MAX_BLOCK_SIZE).map_err(refuse)?;
        check_resources(packet.lds, packet.scratch).map_err(refuse)?;
        let preloaded = self.descriptor.preloaded_arguments().map(|word| {
            let address = packet.arguments.wrapping_add(4 * word as u64);
            let window = memory.window(address).filter(|it| it.range.end - address >= 4);
            let window = window.ok_or_else(|| refuse(memory.describe(address, 4).to_string()))?;
            // SAFETY: the window holds these four bytes.
            Ok(unsafe { (window.host_address(address) as *const u32).read_unaligned() })
        });
        let frame = Frame {
            packet: packet.address,
            queue: packet.queue,
            arguments: packet.arguments,
            id: packet.id,
            preloaded: preloaded.collect::<Result<_, Error>>()?,
            window: Window::default(),
        };
        let flavor = launch.flavor(&self.descriptor);
        grid::run(&Dispatch {
            name: &name,
            code: &self.code,
            foreign: Default::default(),
            descriptor: &self.descriptor,
            launch,
            memory,
            frame,
            flavor,
            entry: self.code.enter(self.entry, flavor)?,
            lds: packet.lds,
            scratch: packet.scratch,
        })
    }
}

/// The name of the kernel whose descriptor is at `offset` in a loaded code object. Section headers
/// are not loaded, so the symbols are found through the dynamic segment.
fn symbol_at(loaded: &[u8], offset: u64) -> Option<String> {
    let segments = FileHeader64::<LE>::parse(loaded).ok()?.program_headers(LE, loaded).ok()?;
    let dynamic = segments.iter().find(|it| it.p_type(LE) == elf::PT_DYNAMIC)?;
    let count = dynamic.p_memsz(LE) as usize / size_of::<Dyn64<LE>>();
    let entries: &[Dyn64<LE>] = loaded.read_slice_at(dynamic.p_vaddr(LE), count).ok()?;
    let value = |tag| Some(entries.iter().find(|it| it.d_tag(LE) == tag)?.d_val(LE));
    let hash: &elf::HashHeader<LE> = loaded.read_at(value(elf::DT_HASH)?).ok()?;
    let count = hash.chain_count.get(LE) as usize;
    let symbols: &[Sym64<LE>] = loaded.read_slice_at(value(elf::DT_SYMTAB)?, count).ok()?;
    let strings = value(elf::DT_STRTAB)?;
    symbols.iter().filter(|it| it.st_value(LE) == offset).find_map(|symbol| {
        let start = strings.checked_add(symbol.st_name(LE).into())?;
        let name = loaded.read_bytes_at_until(start..loaded.len() as u64, 0).ok()?;
        Some(str::from_utf8(name).ok()?.strip_suffix(".kd")?.to_owned())
    })
}

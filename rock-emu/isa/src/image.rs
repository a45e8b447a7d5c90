//! A code object's segments in memory: copied and relocated here, or loaded by a real runtime.

use std::any::Any;
use std::collections::HashMap;
use std::hint::black_box;
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::Arc;

use object::read::elf::ElfFile64;
use object::{
    LittleEndian, Object, ObjectKind, ObjectSection, ObjectSegment, ObjectSymbol,
    ObjectSymbolTable, RelocationFlags, RelocationTarget, SectionKind, SymbolKind,
};

use crate::debug_info::DebugInfo;
use crate::{AddressSpace, Error, Window};

/// The most memory that a code object's segments may span.
const MAX_SIZE: u64 = 1 << 32;
/// Symbols may share one long name. Their names together may be this many times the file's size.
const MAX_OVERLAP: usize = 64;
const PAGE: usize = 4096;

const R_AMDGPU_ABS32_LO: u32 = 1;
const R_AMDGPU_ABS32_HI: u32 = 2;
const R_AMDGPU_ABS64: u32 = 3;
const R_AMDGPU_RELATIVE64: u32 = 13;

type Elf<'a> = ElfFile64<'a, LittleEndian>;

#[derive(Debug)]
pub(crate) struct Image {
    /// Keeps the bytes at `host` readable.
    _owner: Arc<dyn Any + Send + Sync>,
    /// The device address of the code object's address 0.
    pub base: u64,
    host: u64,
    size: u64,
    /// The executable sections, as addresses in the code object.
    pub code: Vec<Range<u64>>,
    pub variables: HashMap<String, Global>,
    pub debug_info: DebugInfo,
}

/// The memory of a code object that was loaded here, registered for as long as it lives.
struct Registered {
    /// Owned, but held raw: kernels write to it while the image is shared.
    memory: NonNull<[u8]>,
    base: u64,
    space: AddressSpace,
}

// SAFETY: the memory is owned, and only ever reached through raw pointers.
unsafe impl Send for Registered {}
// SAFETY: as above.
unsafe impl Sync for Registered {}

impl Image {
    pub(crate) fn load(bytes: &[u8], space: &AddressSpace) -> Result<Self, Error> {
        let elf = Elf::parse(bytes).map_err(Error::code_object)?;
        if elf.kind() != ObjectKind::Dynamic {
            return Err(Error::code_object("it is not linked; link it with `ld.lld -shared`"));
        }
        let ends = elf.segments().map(|segment| segment.address().saturating_add(segment.size()));
        let size = ends.max().filter(|size| (1..=MAX_SIZE).contains(size));
        let size = size.ok_or_else(|| Error::code_object("its segments must span 1 B to 4 GiB"))?;

        // Where the system refuses, `vec!` aborts.
        if black_box(&mut Vec::<u8>::new()).try_reserve_exact(size as usize + 2 * PAGE).is_err() {
            return Err(Error::code_object(format!("there is no memory for its {size} bytes")));
        }
        // The spare page aligns the image, and keeps other allocations from touching its end.
        let mut memory = vec![0u8; size as usize + 2 * PAGE].into_boxed_slice();
        let padding = memory.as_ptr().addr().wrapping_neg() % PAGE;
        let base = (memory.as_ptr().addr() + padding) as u64;
        let contents = &mut memory[padding..][..size as usize];
        for segment in elf.segments() {
            let data = segment.data().map_err(Error::code_object)?;
            place(contents, segment.address(), data)?;
        }
        relocate(&elf, contents, base)?;

        let inside = |address: u64, length| address.checked_add(length).is_some_and(|e| e <= size);
        let code = elf
            .sections()
            .filter(|it| it.kind() == SectionKind::Text && inside(it.address(), it.size()))
            .filter(|it| it.data().is_ok())
            .map(|it| it.address()..it.address() + it.size())
            .collect();
        let symbols = (elf.symbols().chain(elf.dynamic_symbols()))
            .filter(|it| it.kind() == SymbolKind::Data && it.is_definition())
            .filter(|it| inside(it.address(), it.size()));
        let (mut variables, mut room) = (HashMap::new(), MAX_OVERLAP.saturating_mul(bytes.len()));
        for symbol in symbols {
            let name = symbol.name().map_err(Error::code_object)?;
            room = room.checked_sub(name.len()).ok_or_else(|| {
                Error::code_object(format!("its names add up to over {MAX_OVERLAP} times its size"))
            })?;
            let global = Global { address: base + symbol.address(), size: symbol.size() };
            variables.insert(name.to_owned(), global);
        }

        let memory = NonNull::from(Box::leak(memory));
        memory.expose_provenance();
        let owner = Arc::new(Registered { memory, base, space: space.clone() });
        // SAFETY: the memory lives until `drop`, which retires it first.
        unsafe { space.register(base, size, "the code object's variables") }?;
        let debug_info = DebugInfo::copy_from(&elf);
        Ok(Self { _owner: owner, base, host: base, size, code, variables, debug_info })
    }

    /// Takes all of `window` from `base` on as code.
    ///
    /// # Safety
    ///
    /// `base` must lie in the window, whose host bytes must be readable while `owner` lives.
    pub(crate) unsafe fn attach(
        base: u64,
        window: &Window,
        owner: Arc<dyn Any + Send + Sync>,
    ) -> Self {
        let (host, size) = (window.host_address(base), window.range.end - base);
        let code = std::iter::once(0..size).collect();
        let (variables, debug_info) = Default::default();
        Self { _owner: owner, base, host, size, code, variables, debug_info }
    }

    /// `N` bytes at an address of the code object. Those past the image's end read as zero.
    pub(crate) fn read<const N: usize>(&self, offset: u64) -> [u8; N] {
        let mut bytes = [0; N];
        let length = self.size.saturating_sub(offset).min(N as u64) as usize;
        let source = self.host.wrapping_add(offset) as *const u8;
        if length > 0 {
            // SAFETY: `length` bytes at `offset` lie inside the image.
            unsafe { source.copy_to_nonoverlapping(bytes.as_mut_ptr(), length) };
        }
        bytes
    }

    pub(crate) fn is_code(&self, offset: u64) -> bool {
        offset.is_multiple_of(4) && self.code.iter().any(|section| section.contains(&offset))
    }
}

impl Drop for Registered {
    fn drop(&mut self) {
        self.space.retire(self.base);
        // SAFETY: it came from `Box::leak`, and no kernel can reach it now that it is retired.
        drop(unsafe { Box::from_raw(self.memory.as_ptr()) });
    }
}

fn place(contents: &mut [u8], address: u64, data: &[u8]) -> Result<(), Error> {
    let target = contents.get_mut(address as usize..).and_then(|rest| rest.get_mut(..data.len()));
    let outside = || Error::code_object(format!("address {address:#x} lies outside its segments"));
    target.ok_or_else(outside)?.copy_from_slice(data);
    Ok(())
}

fn relocate(elf: &Elf<'_>, contents: &mut [u8], base: u64) -> Result<(), Error> {
    for (address, relocation) in elf.dynamic_relocations().into_iter().flatten() {
        let symbol = match (relocation.target(), elf.dynamic_symbol_table()) {
            (RelocationTarget::Symbol(index), Some(table)) => {
                let symbol = table.symbol_by_index(index).map_err(Error::code_object)?;
                if symbol.is_undefined() {
                    let name = symbol.name().unwrap_or("?");
                    return Err(Error::code_object(format!("`{name}` is used but not defined")));
                }
                symbol.address()
            }
            _ => 0,
        };
        let value = base.wrapping_add(symbol).wrapping_add_signed(relocation.addend());
        let value = value.to_le_bytes();
        let kind = match relocation.flags() {
            RelocationFlags::Elf { r_type } => r_type.0,
            _ => u32::MAX,
        };
        let bytes = match kind {
            R_AMDGPU_ABS64 | R_AMDGPU_RELATIVE64 => &value[..],
            R_AMDGPU_ABS32_LO => &value[..4],
            R_AMDGPU_ABS32_HI => &value[4..],
            _ => return Err(Error::code_object(format!("relocation type {kind} is not known"))),
        };
        place(contents, address, bytes)?;
    }
    Ok(())
}

/// A variable in device memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Global {
    /// Where it lies, for the host and for kernels.
    pub address: u64,
    /// Its length in bytes.
    pub size: u64,
}

//! The code that a kernel reaches through a function pointer into another code object.

use std::sync::{Arc, Mutex, PoisonError};

use object::elf::{ELFMAG, EM_AMDGPU};

use super::dispatch::Dispatch;
use super::routine::{Code, Position};
use crate::Error;
use crate::image::Image;
use crate::semantics::emitter::Flavor;

const PAGE: u64 = 4096;
/// Where `e_machine` lies in an ELF header.
const MACHINE: u64 = 18;

/// What one dispatch has decoded of other code objects. They may be unloaded once it ends.
#[derive(Debug, Default)]
pub(crate) struct Foreign(Mutex<Vec<Code>>);

impl Dispatch<'_> {
    /// The steps for the code at a device address, or `None` if no code object holds it.
    pub(super) fn enter(&self, address: u64, flavor: Flavor) -> Option<Result<Position, Error>> {
        let offset_in = |code: &Code| {
            Some(address.wrapping_sub(code.image.base)).filter(|&at| code.image.is_code(at))
        };
        if let Some(offset) = offset_in(self.code) {
            return Some(self.code.enter(offset, flavor));
        }
        let mut known = self.foreign.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !known.iter().any(|code| offset_in(code).is_some()) {
            known.push(self.code.beside(self.image_at(address)?));
        }
        // Blocks are numbered in the kernel's own ledger, so these go uncounted.
        let flavor = Flavor { counting: false, skims: false, ..flavor };
        known.iter().find_map(|code| Some(code.enter(offset_in(code)?, flavor)))
    }

    /// A loaded code object starts on a page, with its ELF header.
    fn image_at(&self, address: u64) -> Option<Image> {
        let window = self.memory.window(address)?;
        let pages = (window.range.start.div_ceil(PAGE)..=address / PAGE).rev();
        // SAFETY: each start lies in the window, which is readable until the dispatch ends, and the
        // dispatch owns the image.
        let mut images =
            pages.map(|page| unsafe { Image::attach(page * PAGE, &window, Arc::new(())) });
        images.find(|image| {
            image.read(0) == ELFMAG && image.read(MACHINE) == EM_AMDGPU.0.to_le_bytes()
        })
    }
}

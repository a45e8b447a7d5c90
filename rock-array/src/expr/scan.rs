//! Running sums in place.

use rock_hip::Slice;

use super::kernel::{Kernel, entry};
use super::run::{address, scratch};
use super::value::Type;
use crate::Result;

/// The elements that one thread adds.
const CHUNK: usize = 16;

/// Replaces each element with the sum up to it along the middle axis.
///
/// # Safety
///
/// `memory` may be written, and is a row-major array of this type and shape, which is not empty.
pub(super) unsafe fn scan(memory: Slice<'_, u8>, element: Type, shape: [usize; 3]) -> Result<()> {
    let (stream, [outer, len, inner]) = (memory.stream(), shape);
    let call = format!("rock::scan<{element:?}>(task)");
    let text = format!("#include \"scan.h\"\n{}", entry("scan", "Scan", &call));
    let kernel = Kernel::new(stream.device(), "scan", &text)?;
    let chunks = len.div_ceil(CHUNK);
    let threads = outer * chunks * inner;
    let totals = scratch(stream, if chunks > 1 { threads } else { 0 }, element.wide().size())?;
    let pass = |only_totals: bool| {
        let sizes = [threads, len, inner, CHUNK, only_totals.into()].map(|word| word as u64);
        let words = [&[memory, totals.as_slice()].map(address)[..], &sizes].concat();
        // SAFETY: each thread has a chunk of its own, and a total if there are several chunks.
        unsafe { kernel.launch(memory, [threads, 1], &words) }
    };
    if chunks > 1 {
        pass(true)?;
        // SAFETY: the totals are ours, and have this shape.
        unsafe { scan(totals.as_slice(), element.wide(), [outer, chunks, inner]) }?;
    }
    pass(false)
}

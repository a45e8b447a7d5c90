//! Sorting rows of unsigned keys.

use rock_hip::Buffer;

use super::kernel::{Kernel, entry};
use super::run::{address, scratch};
use super::value::Type;
use super::walk::THREADS;
use crate::Result;

/// `tile` of sort.h.
const TILE: usize = 1024;

/// Sorts each row of `len` keys, of which there is at least one. Returns the keys, and the positions
/// that they had. Only the first `wanted` of a row are valid in either.
pub(super) fn sort_rows(
    keys: Buffer<u8>,
    key: Type,
    len: usize,
    wanted: usize,
) -> Result<(Buffer<u8>, Buffer<usize>)> {
    let (stream, count) = (keys.stream().clone(), keys.len() / key.size());
    let names = ["sort_tiles", "merge_runs"];
    let entries = names.map(|name| entry(name, "Sort", &format!("rock::{name}<{key:?}>(task)")));
    let text = format!("#include \"sort.h\"\n{}", entries.concat());
    let [tiles, merge] = names.map(|name| Kernel::new(stream.device(), name, &text));
    // SAFETY: a pass writes each position that the next one, or the caller, reads.
    let positions = || unsafe { Buffer::<usize>::uninit(&stream, count) };
    let (mut sorted, mut run) = ((keys, positions()?), len.next_power_of_two().min(TILE));
    let launch = |kernel: Kernel, threads, run, pairs: [&(Buffer<u8>, Buffer<usize>); 2]| {
        let memory = pairs.map(|it| [it.0.as_slice(), it.1.as_slice().as_bytes()].map(address));
        let sizes = [count / len, len, run, wanted].map(|word| word as u64);
        let words = [memory.as_flattened(), &sizes].concat();
        // SAFETY: each buffer has `count` elements, and a pass gives each key a place of its own.
        unsafe { kernel.launch(pairs[1].0.as_slice(), [threads, 1], &words) }
    };
    let slots = count / len * len.next_multiple_of(run);
    launch(tiles?, slots.div_ceil(TILE) * THREADS, run, [&sorted; 2])?;
    if run < len {
        let (merge, mut next) = (merge?, (scratch(&stream, count, key.size())?, positions()?));
        while run < len {
            launch(merge, count, run, [&sorted, &next])?;
            (sorted, next, run) = (next, sorted, run * 2);
        }
    }
    Ok(sorted)
}

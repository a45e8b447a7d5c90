//! Shared virtual memory: pages of the process that GPUs use at their own addresses.
//!
//! Pages never move here, so locations are only recorded.

use std::ops::Range;
use std::sync::Arc;

use crate::ioctl::{Call, layouts};
use crate::memory::{Mapping, PAGE, is_mapped};
use crate::process::{Attributes, Process, Ranges};
use crate::refusal::{Refusal, Result, require};

/// `KFD_IOCTL_SVM_ATTR_*`.
const PREFERRED: u32 = 0;
const PREFETCHED: u32 = 1;
pub(crate) const ACCESS: u32 = 2;
const ACCESS_IN_PLACE: u32 = 3;
pub(crate) const NO_ACCESS: u32 = 4;
const SET_FLAGS: u32 = 5;
const CLEAR_FLAGS: u32 = 6;
const GRANULARITY: u32 = 7;

/// `KFD_IOCTL_SVM_FLAG_*`.
const HOST_ACCESS: u32 = 1;
const COHERENT: u32 = 2;
const READ_ONLY: u32 = 8;

const SYSTEM_MEMORY: u32 = 0;
const UNDEFINED: u32 = u32::MAX;

layouts! {
    /// `count` attributes follow it. `operation` is 0 to set them, and 1 to get them.
    Request { address: u64, size: u64, operation: u32, count: u32 }
    Attribute { kind: u32, value: u32 }
}

pub(super) fn serve(process: &Arc<Process>, call: &Call) -> Result {
    let request = call.caller.read::<Request>(call.address, 1)?[0];
    let Request { address, size, .. } = request;
    let list = call.address + size_of::<Request>() as u64;
    let mut attributes = call.caller.read::<Attribute>(list, request.count as usize)?;
    require(
        address != 0 && size != 0 && (address | size) % PAGE == 0,
        "the range is not whole pages",
    )?;
    if !is_mapped(address, size) {
        return Err(Refusal::new(libc::EFAULT, "the range is not mapped"));
    }
    let range = address..address + size;
    if process.gpus.iter().any(|gpu| gpu.table.has_buffer_in(&range)) {
        return Err(Refusal::new(libc::EADDRINUSE, "a buffer is mapped in the range"));
    }
    let mut ranges = process.kfd.svm.lock();
    let mut parts = parts(process, &ranges, &range);
    match request.operation {
        0 => {
            for (_, part) in &mut parts {
                attributes.iter().try_for_each(|&attribute| set(process, part, attribute))?;
            }
            for (range, part) in parts {
                for (gpu, &access) in process.gpus.iter().zip(&part.access) {
                    match access {
                        NO_ACCESS => gpu.unmap(range.clone()),
                        _ => gpu
                            .table
                            .map(range.clone(), Mapping::shared(part.flags & READ_ONLY == 0))?,
                    }
                }
                ranges.insert(range, part);
            }
            Ok(())
        }
        1 => {
            let parts: Vec<_> = parts.into_iter().map(|part| part.1).collect();
            attributes.iter_mut().try_for_each(|attribute| get(process, &parts, attribute))?;
            call.caller.write(list, &attributes)
        }
        _ => Err(Refusal::invalid("the operation is unknown")),
    }
}

/// `range`, cut where its attributes change.
fn parts(process: &Process, ranges: &Ranges, range: &Range<u64>) -> Vec<(Range<u64>, Attributes)> {
    let fresh = Attributes {
        locations: [UNDEFINED; 2],
        flags: HOST_ACCESS | COHERENT,
        granularity: 9,
        access: vec![NO_ACCESS; process.gpus.len()],
    };
    let clip = |it: &Range<u64>| it.start.max(range.start)..it.end.min(range.end);
    let known =
        ranges.overlapping(range).map(|(part, attributes)| (clip(part), attributes.clone()));
    known.chain(ranges.gaps(range).map(|gap| (gap, fresh.clone()))).collect()
}

fn index(process: &Process, gpu_id: u32) -> Result<usize> {
    let card = &process.gpu(gpu_id)?.card;
    require(card.has_svm(), "the GPU has no shared virtual memory").map(|()| card.index)
}

fn set(process: &Process, part: &mut Attributes, Attribute { kind, value }: Attribute) -> Result {
    match kind {
        PREFERRED | PREFETCHED => {
            if value != SYSTEM_MEMORY && (kind, value) != (PREFERRED, UNDEFINED) {
                index(process, value)?;
            }
            part.locations[kind as usize] = value;
        }
        ACCESS | ACCESS_IN_PLACE | NO_ACCESS => part.access[index(process, value)?] = kind,
        SET_FLAGS => part.flags |= value,
        CLEAR_FLAGS => part.flags &= !value,
        GRANULARITY => part.granularity = value.min(63),
        _ => return Err(Refusal::invalid(format!("the attribute {kind} is unknown"))),
    }
    Ok(())
}

/// Answers with what holds for all of `parts`.
fn get(process: &Process, parts: &[Attributes], attribute: &mut Attribute) -> Result {
    let common = |of: &dyn Fn(&Attributes) -> u32, otherwise| {
        parts.iter().map(of).reduce(|a, b| if a == b { a } else { otherwise }).unwrap_or(otherwise)
    };
    let flags = parts.iter().map(|part| part.flags);
    match attribute.kind {
        kind @ (PREFERRED | PREFETCHED) => {
            attribute.value = common(&|part| part.locations[kind as usize], UNDEFINED);
        }
        ACCESS => {
            let gpu = index(process, attribute.value)?;
            attribute.kind = common(&|part| part.access[gpu], NO_ACCESS);
        }
        SET_FLAGS => attribute.value = flags.fold(u32::MAX, |all, flags| all & flags),
        CLEAR_FLAGS => attribute.value = !flags.fold(0, |any, flags| any | flags),
        GRANULARITY => attribute.value = parts.iter().map(|it| it.granularity).min().unwrap_or(0),
        kind => return Err(Refusal::invalid(format!("the attribute {kind} cannot be asked for"))),
    }
    Ok(())
}

//! Faults of hardware, made on request, so that a checker can be shown to catch them.
//!
//! A kernel's stores are found by comparing, before and after it, the allocations that its
//! arguments point into.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::str::FromStr;
use std::sync::Mutex;
use std::{ptr, slice};

use crate::error::Result;
use crate::handle::Handle;
use crate::hardware::Hardware;
use crate::lock;
use crate::memory::{Kind, Region};
use crate::queue::Stream;
use crate::work::Work;

/// The bytes of a cache line.
const LINE: usize = 64;
/// Changes an f32 by up to a half, an f64's upper word by more, and an f16 by some percent.
const FLIPPED_BIT: u32 = 1 << 22;

/// One entry of `ROCK_EMU_FAULT`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Fault {
    /// Every `period`th launch of the kernels whose names hold `name` stores a wrong number.
    Wrong { name: String, period: NonZero<u64> },
    /// This reader finds one cache line as it was before the last kernel that wrote there.
    Stale(Reader),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Reader {
    SameStream,
    OtherStream,
    Host,
}

impl FromStr for Fault {
    type Err = String;

    fn from_str(entry: &str) -> std::result::Result<Self, String> {
        let wrong = |value: &str| {
            let (name, period) = value.split_once('/').unwrap_or((value, "1"));
            Some(Self::Wrong { name: name.trim().to_owned(), period: period.trim().parse().ok()? })
        };
        let (kind, value) = entry.split_once('=').unwrap_or(("", ""));
        match (&*kind.trim().to_ascii_lowercase(), &*value.trim().to_ascii_lowercase()) {
            ("wrong", _) => wrong(value),
            ("stale", "launch") => Some(Self::Stale(Reader::SameStream)),
            ("stale", "stream") => Some(Self::Stale(Reader::OtherStream)),
            ("stale", "host") => Some(Self::Stale(Reader::Host)),
            _ => None,
        }
        .ok_or_else(|| {
            format!(
                "ROCK_EMU_FAULT has `{entry}`; write wrong=KERNEL, wrong=KERNEL/PERIOD, \
                 stale=launch, stale=stream or stale=host"
            )
        })
    }
}

/// What the faults remember between pieces of work.
#[derive(Default)]
pub(crate) struct Injector {
    /// For each fault, by its place in the list, the launches that it has matched.
    launches: Mutex<BTreeMap<usize, u64>>,
    /// For each allocation, by its serial number, a line that its last writer changed.
    lines: Mutex<BTreeMap<usize, Line>>,
}

#[derive(Clone)]
struct Line {
    writer: Handle<Stream>,
    offset: usize,
    old: Vec<u8>,
    new: Vec<u8>,
}

impl Injector {
    /// Runs work of `stream` under the faults of the settings.
    pub(crate) fn run(&self, hardware: &Hardware, stream: Handle<Stream>, work: Work) -> Result {
        let faults = &hardware.settings.faults;
        let (kernel, addresses) = match &work {
            Work::Kernel(dispatch) => (Some(dispatch.clone()), dispatch.words()),
            Work::Transfer(transfer) => (None, Vec::from_iter(transfer.source_for_host())),
            _ => return work.run(hardware, None),
        };
        let is_wrong = kernel.as_ref().is_some_and(|kernel| self.is_due(faults, kernel.name()));
        if !is_wrong && !faults.iter().any(|fault| matches!(fault, Fault::Stale(_))) {
            return work.run(hardware, None);
        }
        let regions = allocations(hardware, &addresses);
        let before: Vec<_> = regions.iter().map(read).collect();

        let mut reverted = Vec::new();
        for (region, bytes) in regions.iter().zip(&before) {
            let Some(line) = lock(&self.lines).get(&region.serial).cloned() else { continue };
            let reader = match kernel {
                None => Reader::Host,
                Some(_) if line.writer == stream => Reader::SameStream,
                Some(_) => Reader::OtherStream,
            };
            // A copy may have overwritten the line since.
            if faults.contains(&Fault::Stale(reader)) && bytes[line.offset..].starts_with(&line.new)
            {
                write(region, line.offset, &line.old);
                reverted.push((region, line));
            }
        }
        let outcome = work.run(hardware, None);
        for (region, line) in reverted {
            if read(region)[line.offset..].starts_with(&line.old) {
                write(region, line.offset, &line.new);
            }
        }
        for (region, before) in regions.iter().zip(&before).filter(|_| kernel.is_some()) {
            self.note_stores(region, before, stream, is_wrong);
        }
        outcome
    }

    fn is_due(&self, faults: &[Fault], kernel: &str) -> bool {
        let mut launches = lock(&self.launches);
        let mut is_due = false;
        for (at, fault) in faults.iter().enumerate() {
            if let Fault::Wrong { name, period } = fault
                && kernel.contains(name)
            {
                let count = launches.entry(at).or_default();
                *count += 1;
                is_due |= *count % *period == 0;
            }
        }
        is_due
    }

    /// Finds the last word that a kernel changed, spoils it if asked, and remembers its line.
    fn note_stores(&self, region: &Region, before: &[u8], writer: Handle<Stream>, spoils: bool) {
        let after = read(region);
        let (old, new) = (before.as_chunks::<4>().0, after.as_chunks::<4>().0);
        let Some(word) = old.iter().zip(new).rposition(|(old, new)| old != new) else { return };
        if spoils {
            write(region, 4 * word, &(u32::from_le_bytes(new[word]) ^ FLIPPED_BIT).to_le_bytes());
        }
        let offset = 4 * word / LINE * LINE;
        let range = offset..before.len().min(offset + LINE);
        let (old, new) = (before[range.clone()].to_vec(), after[range].to_vec());
        lock(&self.lines).insert(region.serial, Line { writer, offset, old, new });
    }
}

/// The distinct allocations of device memory that hold these addresses.
fn allocations(hardware: &Hardware, addresses: &[usize]) -> Vec<Region> {
    let memory = hardware.memory();
    let found = addresses.iter().filter_map(|&address| memory.find(address));
    let found = found.filter(|it| matches!(it.kind, Kind::Device | Kind::Pooled(_) | Kind::Graph));
    found.map(|it| (it.serial, it.clone())).collect::<BTreeMap<_, _>>().into_values().collect()
}

fn read(region: &Region) -> Vec<u8> {
    // SAFETY: a region of device memory keeps its bytes mapped. Work that runs beside this and
    // writes them has the effect that a race has on a device.
    unsafe { slice::from_raw_parts(region.start as *const u8, region.size) }.to_vec()
}

fn write(region: &Region, offset: usize, bytes: &[u8]) {
    assert!(offset + bytes.len() <= region.size);
    // SAFETY: as in `read`, and the range lies within the region.
    unsafe { ptr::copy(bytes.as_ptr(), (region.start + offset) as *mut u8, bytes.len()) }
}

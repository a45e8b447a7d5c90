//! The memory that describes a dispatch to its kernel.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use rock_core::code_object::Kernel as Metadata;

use super::dispatch::Frame;
use crate::descriptor::Descriptor;
use crate::launch::{ARGUMENTS, GRID_INFO, Launch, QUEUE};
use crate::machine::memory::SERVICE_APERTURE;
use crate::machine::step::Tier;
use crate::machine::wave::{DEFAULT_MODE, join};
use crate::semantics::emitter::Flavor;
use crate::{Apertures, Window};

impl Launch {
    pub(crate) fn flavor(&self, descriptor: &Descriptor) -> Flavor {
        Flavor {
            halves: descriptor.wave_size() as u16 / 32,
            tier: Tier::detect(self.vector_bits),
            modal: descriptor.float_mode() != DEFAULT_MODE,
            counting: self.statistics || self.card.is_some(),
            racing: self.races,
            skims: self.only_samples && self.card.is_some(),
        }
    }

    fn dimensions(&self) -> u64 {
        self.work_items.iter().rposition(|&count| count > 1).unwrap_or(0) as u64 + 1
    }

    /// The value of an argument that the runtime supplies. Those that are not named here are zero.
    fn hidden(&self, kind: &str, apertures: Apertures) -> u64 {
        if let Some(&(_, value)) = self.supplied.iter().find(|it| it.0 == kind) {
            return value;
        }
        let (name, axis) = match kind.rsplit_once('_') {
            Some((name, "x")) => (name, 0),
            Some((name, "y")) => (name, 1),
            Some((name, "z")) => (name, 2),
            _ => (kind, 0),
        };
        let (items, block) = (self.work_items[axis], u64::from(self.block[axis]));
        match name.trim_start_matches("hidden_") {
            "block_count" => items / block,
            "group_size" => block,
            "remainder" => items % block,
            "grid_dims" => self.dimensions(),
            "dynamic_lds_size" => self.dynamic_lds.into(),
            "shared_base" => apertures.shared.into(),
            "private_base" => apertures.private.into(),
            "hostcall_buffer" | "printf_buffer" | "heap_v1" => join(0, SERVICE_APERTURE),
            _ => 0,
        }
    }
}

/// The dispatch packet, the queue and the argument segment, in one block that kernels may read.
#[derive(Debug)]
pub(crate) struct Segment {
    /// Atomic, because nothing stops a kernel from writing here.
    words: Box<[AtomicU32]>,
}

impl Segment {
    pub(crate) fn new(
        launch: &Launch,
        kernel: &Metadata,
        apertures: Apertures,
        lds: u32,
        scratch: u32,
    ) -> Self {
        // The compiler may widen a load of the last argument.
        let size = ARGUMENTS + (kernel.arguments_size as usize).next_multiple_of(64) + 64;
        let segment = Self { words: (0..size / 4).map(|_| AtomicU32::new(0)).collect() };
        let mut bytes = vec![0; size];
        let mut put = |offset: usize, size: usize, value: u64| {
            let size = size.min(8);
            bytes[offset..][..size].copy_from_slice(&value.to_le_bytes()[..size]);
        };

        // The fields of `hsa_kernel_dispatch_packet_t` and `amd_queue_t` that compiled code reads.
        put(2, 2, launch.dimensions());
        for axis in 0..3 {
            put(4 + 2 * axis, 2, launch.block[axis].into());
            put(12 + 4 * axis, 4, launch.work_items[axis]);
        }
        put(24, 4, scratch.into());
        put(28, 4, lds.into());
        put(40, 8, segment.arguments());
        put(QUEUE + 64, 4, apertures.shared.into());
        put(QUEUE + 68, 4, apertures.private.into());
        put(GRID_INFO + 40, 4, launch.workgroups());

        for argument in kernel.arguments.iter().filter(|argument| argument.is_hidden()) {
            let value = match argument.kind.as_str() {
                "hidden_queue_ptr" => segment.queue(),
                "hidden_multigrid_sync_arg" if launch.cooperative => {
                    segment.packet() + GRID_INFO as u64
                }
                kind => launch.hidden(kind, apertures),
            };
            put(ARGUMENTS + argument.offset as usize, argument.size as usize, value);
        }
        for argument in kernel.explicit_arguments() {
            let range = argument.offset as usize..(argument.offset + argument.size) as usize;
            bytes[ARGUMENTS..][range.clone()].copy_from_slice(&launch.arguments[range]);
        }
        for (word, &bytes) in segment.words.iter().zip(bytes.as_chunks().0) {
            word.store(u32::from_le_bytes(bytes), Relaxed);
        }
        segment
    }

    fn packet(&self) -> u64 {
        self.words.as_ptr() as u64
    }

    fn queue(&self) -> u64 {
        self.packet() + QUEUE as u64
    }

    fn arguments(&self) -> u64 {
        self.packet() + ARGUMENTS as u64
    }

    /// The frame points into the segment, which must outlive the dispatch.
    pub(crate) fn frame(&self, descriptor: &Descriptor) -> Frame {
        let word = |index| {
            self.words.get(ARGUMENTS / 4 + index).map_or(0, |it: &AtomicU32| it.load(Relaxed))
        };
        Frame {
            packet: self.packet(),
            queue: self.queue(),
            arguments: self.arguments(),
            id: 0,
            preloaded: descriptor.preloaded_arguments().map(word).collect(),
            window: Window::identity(self.packet()..self.packet() + 4 * self.words.len() as u64),
        }
    }
}

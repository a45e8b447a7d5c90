//! The devices and their memory: all that running a piece of work needs.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::{Arc, Mutex, MutexGuard};

use rock_emu_isa::{Disassembler, Tally};

use crate::clock::Clock;
use crate::device::Device;
use crate::error::Result;
use crate::lock;
use crate::memory::Memory;
use crate::services::Services;
use crate::settings::Settings;

pub(crate) struct Hardware {
    pub(crate) settings: Settings,
    pub(crate) devices: Vec<Device>,
    pub(crate) disassembler: Disassembler,
    memory: Mutex<Memory>,
    services: Mutex<BTreeMap<usize, Arc<Services>>>,
    /// For each kernel, its launches and their sum.
    pub(crate) statistics: Mutex<Tally>,
    pub(crate) clock: Clock,
}

impl Hardware {
    pub(crate) fn new(settings: Settings, disassembler: Disassembler) -> Self {
        let count = settings.options.targets.len();
        let device = |at| {
            let device = Device::new(
                settings.options.targets[at],
                settings.posing.get(at).copied().flatten(),
            );
            let card = settings.options.card_of(device.id.target());
            Device { units: card.map_or(device.units, |card| card.units), ..device }
        };
        Self {
            devices: (0..count).map(device).collect(),
            disassembler,
            memory: Mutex::new(Memory::new(count, settings.options.memory)),
            services: Mutex::default(),
            statistics: Mutex::default(),
            clock: Clock::new(&settings),
            settings,
        }
    }

    /// Frees a device's memory.
    pub(crate) fn clear(&self, device: usize) {
        lock(&self.services).remove(&device);
        self.memory().reset(device);
    }

    pub(crate) fn memory(&self) -> MutexGuard<'_, Memory> {
        lock(&self.memory)
    }

    pub(crate) fn services(&self, device: usize) -> Result<Arc<Services>> {
        Ok(match lock(&self.services).entry(device) {
            Entry::Occupied(known) => Arc::clone(known.get()),
            Entry::Vacant(new) => {
                Arc::clone(new.insert(Arc::new(Services::new(&mut self.memory(), device)?)))
            }
        })
    }
}

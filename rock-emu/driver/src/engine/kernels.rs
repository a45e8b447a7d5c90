//! The kernels that a GPU has decoded: its instruction cache.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;
use rock_emu_isa::{Memory, PlacedKernel};

use super::Context;
use super::stop::{Exception, Result};
use crate::memory::{Miss, View};

/// By the address of their descriptors.
#[derive(Debug, Default)]
pub(crate) struct Kernels(Mutex<BTreeMap<u64, Arc<PlacedKernel>>>);

impl Kernels {
    pub(super) fn at(
        &self,
        context: &Context<'_>,
        view: &View<'_>,
        address: u64,
    ) -> Result<Arc<PlacedKernel>> {
        let mut all = self.0.lock();
        if let Some(kernel) = all.get(&address) {
            return Ok(kernel.clone());
        }
        let window = view.window(address).ok_or(Miss { address, size: 64, write: false })?;
        let buffer = context.gpu.table.find(address).and_then(|(_, mapping)| mapping.buffer);
        let buffer = buffer.filter(|it| (it.host()..it.host() + it.size).contains(&window.host));
        let buffer = buffer.ok_or_else(|| Exception::Code.because("a kernel lies in no buffer"))?;
        let processor = context.gpu.card.target.target().name();
        let disassembler = &context.process.disassembler;
        // SAFETY: the window is part of `buffer`.
        let kernel =
            unsafe { PlacedKernel::attach(address, &window, buffer, processor, disassembler) };
        let kernel = Arc::new(kernel?);
        all.insert(address, kernel.clone());
        Ok(kernel)
    }

    pub(crate) fn forget(&self, range: Range<u64>) {
        self.0.lock().extract_if(range, |_, _| true).for_each(drop);
    }
}

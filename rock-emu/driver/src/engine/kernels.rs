//! Decoding a kernel when a GPU first runs it.

use std::sync::Arc;

use rock_emu_isa::{Memory, PlacedKernel};

use super::Context;
use super::stop::{Exception, Result};
use crate::memory::{Miss, View};
use crate::process::caches::Kernels;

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
}

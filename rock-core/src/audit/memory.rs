//! How much device code an audit holds at once.

use crate::fatbin::Bundle;

/// What the threads of an audit share, unless its caller says otherwise.
const USUAL: u64 = 128 << 20;
/// A plain bundle stays in its file, and only its headers and metadata are read.
const PLAIN_COST: u64 = 32 << 20;

#[derive(Clone, Copy, Default)]
pub(super) struct Memory {
    /// Without one, a bundle that needs more than is usual is read all the same, but alone.
    limit: Option<u64>,
}

impl Memory {
    pub(super) fn at_most(bytes: u64) -> Self {
        Self { limit: Some(bytes) }
    }

    /// Whether the bundle may be unpacked.
    pub(super) fn holds(self, bundle: &Bundle<'_>) -> bool {
        !bundle.is_compressed() || self.limit.is_none_or(|limit| cost(bundle) <= limit)
    }

    /// How many of these bundles may be read at the same time.
    pub(super) fn at_once<'a>(self, bundles: impl Iterator<Item = &'a Bundle<'a>>) -> usize {
        let each = bundles.map(|bundle| if self.holds(bundle) { cost(bundle) } else { PLAIN_COST });
        (self.limit.unwrap_or(USUAL) / each.fold(1, u64::max)) as usize
    }
}

fn cost(bundle: &Bundle<'_>) -> u64 {
    let stored = bundle.bytes().len() as u64;
    match bundle.is_compressed() {
        // Clang makes zstd's window as large as the bundle, so the decoder holds a second copy.
        true => bundle.unpacked_size().saturating_mul(2).saturating_add(stored),
        false => stored.min(PLAIN_COST),
    }
}

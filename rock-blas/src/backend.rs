//! The choice of who computes a matrix product.

use std::sync::atomic::{AtomicU8, Ordering};

use rock_hip::Device;

use crate::DataType;
use crate::handle::Handle;
use crate::tensile::Tensile;

/// The backend that computes a matrix product.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GemmBackend {
    /// Our own kernels, from rock-kernels.
    Engine,
    /// The loaded rocBLAS: its Tensile kernels, or its plain one if it was built without them.
    Rocblas,
}

/// One handle's choice.
#[derive(Debug)]
pub(crate) struct Choice {
    /// The types of inputs that the rule gives to rocBLAS.
    by_rocblas: Vec<DataType>,
    pub(crate) asked: Shared,
    pub(crate) last: Shared,
}

/// An `Option<GemmBackend>` that any thread may set.
#[derive(Debug, Default)]
pub(crate) struct Shared(AtomicU8);

impl Shared {
    #[inline]
    pub(crate) fn get(&self) -> Option<GemmBackend> {
        let all = [None, Some(GemmBackend::Engine), Some(GemmBackend::Rocblas)];
        all[usize::from(self.0.load(Ordering::Relaxed))]
    }

    #[inline]
    pub(crate) fn set(&self, backend: Option<GemmBackend>) {
        self.0.store(backend.map_or(0, |backend| backend as u8 + 1), Ordering::Relaxed);
    }
}

impl Choice {
    pub(crate) fn new(device: Device, handle: Option<&Handle>) -> Self {
        use DataType::{Bf16, C32, C64, F16, F32, F64, I8};
        let trusted = handle.filter(|handle| handle.tensile == Tensile::Ready);
        let mut by_rocblas = vec![F16, Bf16, F32, F64, C32, C64, I8];
        by_rocblas.retain(|&kind| {
            trusted.is_some_and(|handle| !(handle.is_legacy && kind == I8))
                && rock_kernels::tune::measured_faster(device, kind) != Some(true)
        });
        Self { by_rocblas, asked: Shared::default(), last: Shared::default() }
    }

    /// Chooses for a product of `input`, and remembers it.
    #[inline]
    pub(super) fn next(&self, input: DataType) -> GemmBackend {
        let backend = self.asked.get().unwrap_or_else(|| match self.by_rocblas.contains(&input) {
            true => GemmBackend::Rocblas,
            false => GemmBackend::Engine,
        });
        self.last.set(Some(backend));
        backend
    }
}

//! The distributions that take one word a value. A stock rocRAND's are biased, so a kernel of ours
//! converts the words, and every ROCm gives the same numbers.

use rock_hip::{Buffer, Function, Grid, Module, Pod, SliceMut, Source, library};

use crate::{Bits, Generator, Real, Result};

const THREADS: u32 = 256;
const MOST_BLOCKS: usize = 4096;

impl Generator {
    pub(crate) fn normal_quantiles<T: Real>(
        &mut self,
        out: SliceMut<'_, T>,
        [mean, deviation]: [T; 2],
        is_log: bool,
    ) -> Result<()> {
        let (kernel, grid, words) = self.prepare(&format!("normal{}", size_of::<T>()), &out)?;
        let (len, is_log) = (out.len(), u32::from(is_log));
        // SAFETY: the kernel reads `len` words, and writes as many elements of this size.
        unsafe {
            kernel.launch(self.stream(), grid, [&words, &out, &len, &mean, &deviation, &is_log])?;
        }
        Ok(())
    }

    pub(crate) fn poisson_quantiles(&mut self, out: SliceMut<'_, u32>, rate: f64) -> Result<()> {
        let (kernel, grid, words) = self.prepare("poisson", &out)?;
        // SAFETY: the kernel reads `len` words, and writes as many.
        unsafe { kernel.launch(self.stream(), grid, [&words, &out, &out.len(), &rate])? };
        Ok(())
    }

    /// The words are drawn last, so that a failure leaves the sequence where it was.
    fn prepare<T: Pod>(
        &mut self,
        name: &str,
        out: &SliceMut<'_, T>,
    ) -> Result<(&'static Function, Grid, Buffer<u32>)> {
        self.check_output(out)?;
        let device = self.stream().device();
        let kernel = library::function(device, ["rock-rand", ""], name, || {
            let source = Source::new("quantiles.hip", include_str!("quantiles.hip"));
            // SAFETY: the compiler made it for this device, and it has no initialisers.
            unsafe { Module::load(device, source.compile(device.arch())?.bytes()) }
        })?;
        let grid = Grid::covering(out.len().min(MOST_BLOCKS * THREADS as usize), THREADS);
        Ok((kernel, grid, self.sample(out.len(), Bits)?))
    }
}

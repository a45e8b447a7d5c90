//! Kernel launches: checking one against HIP's limits, and running it.

use std::sync::Arc;

use rock_emu_isa::{FaultKind, Kernel, Launch};

use crate::code::Function;
use crate::device::{Footprint, LDS_BYTES, MAX_BLOCK_SIZE};
use crate::error::{Error, Result, Status, ensure, valid};
use crate::hardware::Hardware;
use crate::lock;
use crate::services::Services;

/// The size of a launch.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    /// Threads in all, along each axis.
    pub(crate) threads: [u32; 3],
    pub(crate) block: [u32; 3],
    pub(crate) dynamic_lds: usize,
    /// Every workgroup must be resident at once.
    pub(crate) is_cooperative: bool,
}

impl Shape {
    pub(crate) fn of_grid(grid: [u32; 3], block: [u32; 3], dynamic_lds: usize) -> Result<Self> {
        let mut threads = grid;
        for (threads, block) in threads.iter_mut().zip(block) {
            *threads = threads.checked_mul(block).ok_or(Status::hipErrorInvalidConfiguration)?;
        }
        Ok(Self { threads, block, dynamic_lds, is_cooperative: false })
    }

    fn grid(&self) -> [u32; 3] {
        [0, 1, 2].map(|axis| self.threads[axis].div_ceil(self.block[axis]))
    }
}

fn volume(size: [u32; 3]) -> u128 {
    size.into_iter().map(u128::from).product()
}

/// A launch that passed its checks, with its arguments as they were when it was made.
pub(crate) struct Dispatch {
    kernel: Kernel,
    device: usize,
    shape: Shape,
    arguments: Vec<u8>,
}

impl Dispatch {
    pub(crate) fn name(&self) -> &str {
        self.kernel.name()
    }

    /// Its arguments as words, of which some are addresses.
    pub(crate) fn words(&self) -> Vec<usize> {
        self.arguments.as_chunks().0.iter().copied().map(usize::from_le_bytes).collect()
    }

    pub(crate) fn run(&self, hardware: &Hardware) -> Result {
        let (shape, options) = (&self.shape, &hardware.settings.options);
        let launch = Launch::new(shape.grid(), shape.block, &self.arguments)
            .work_items(shape.threads)
            .dynamic_lds(shape.dynamic_lds as u32)
            .cooperative(shape.is_cooperative);
        let launch = options.apply(launch, hardware.devices[self.device].id.target());
        let key = (self.name(), shape.threads, shape.block, shape.dynamic_lds, &self.arguments);
        if hardware.clock.repeat(&key) {
            return Ok(());
        }
        let outcome = if Services::are_needed_by(&self.kernel) {
            let services = hardware.services(self.device)?;
            services.settle(&mut hardware.memory());
            let outcome = self.kernel.dispatch(&services.offer(launch));
            services.settle(&mut hardware.memory());
            outcome
        } else {
            self.kernel.dispatch(&launch)
        };
        let statistics = outcome.map_err(|error| self.explain(hardware, error))?;
        hardware.clock.launch(&key, &statistics)?;
        if options.statistics {
            lock(&hardware.statistics).add(self.name(), &statistics);
        }
        Ok(())
    }

    /// Adds what only the runtime knows: that an address is good, but not for this device.
    fn explain(&self, hardware: &Hardware, error: rock_emu_isa::Error) -> Error {
        let note = if let rock_emu_isa::Error::Fault(fault) = &error
            && let FaultKind::Memory { access, .. } = &fault.kind
        {
            hardware.memory().why_unreachable(self.device, access.address as usize)
        } else {
            None
        };
        let mut error = Error::from(error);
        if let (Some(report), Some(note)) = (&mut error.report, note) {
            report.extend(["\n  ", &note]);
        }
        error
    }
}

impl Function {
    pub(crate) fn footprint(&self, dynamic_lds: usize) -> Footprint {
        Footprint {
            wave_size: self.kernel.wave_size(),
            vector_registers: self.kernel.vector_registers(),
            lds: dynamic_lds.saturating_add(self.kernel.static_lds() as usize),
        }
    }

    /// The bytes that its explicit arguments span.
    pub(crate) fn argument_bytes(&self) -> usize {
        self.kernel.arguments().iter().map(|it| it.offset + it.size).max().unwrap_or(0)
    }

    pub(crate) fn launch(
        &self,
        hardware: &Hardware,
        shape: Shape,
        arguments: Vec<u8>,
    ) -> Result<Arc<Dispatch>> {
        let refuse = |status, why: String| {
            Err(Error::new(status, format!("cannot launch {}: {why}", self.kernel.name())))
        };
        valid(!shape.threads.contains(&0))?;
        ensure(!shape.block.contains(&0), Status::hipErrorInvalidConfiguration)?;
        let (size, bound) = (volume(shape.block), self.kernel.max_block_size());
        let footprint = self.footprint(shape.dynamic_lds);
        if size > MAX_BLOCK_SIZE.into() {
            let why = format!("a block of {size} threads is over the limit of {MAX_BLOCK_SIZE}");
            return refuse(Status::hipErrorInvalidValue, why);
        }
        if footprint.lds > LDS_BYTES as usize {
            let why = format!("{} bytes of LDS are over the limit of {LDS_BYTES}", footprint.lds);
            return refuse(Status::hipErrorInvalidValue, why);
        }
        if size > bound.into() {
            let why = format!("a block of {size} threads is over its launch bounds of {bound}");
            return refuse(Status::hipErrorLaunchFailure, why);
        }
        if arguments.len() < self.argument_bytes() {
            let (given, needed) = (arguments.len(), self.argument_bytes());
            let why = format!("it takes {needed} bytes of arguments, and was given {given}");
            return refuse(Status::hipErrorInvalidValue, why);
        }
        let is_partial = shape.threads.iter().zip(shape.block).any(|(all, each)| all % each != 0);
        if is_partial && self.kernel.needs_whole_workgroups() {
            let why =
                "a workgroup is partial; compile with -fno-offload-uniform-block to allow that";
            return refuse(Status::hipErrorInvalidValue, why.to_owned());
        }
        if shape.is_cooperative {
            let target = hardware.devices[self.device].id.target();
            if !target.has_cooperative_launch() {
                return refuse(
                    Status::hipErrorLaunchFailure,
                    format!("{target} has no cooperative launch"),
                );
            }
            let resident = hardware.devices[self.device].resident_blocks(footprint, size as u32);
            let fits =
                volume(shape.grid()) <= (resident * hardware.devices[self.device].units).into();
            ensure(fits, Status::hipErrorCooperativeLaunchTooLarge)?;
        }
        Ok(Arc::new(Dispatch {
            kernel: self.kernel.clone(),
            device: self.device,
            shape,
            arguments,
        }))
    }
}

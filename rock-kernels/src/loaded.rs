//! Each device's kernels, loaded when first needed and kept for the life of the process.

use std::cell::Cell;
use std::collections::HashMap;
use std::ptr;
use std::sync::{Mutex, PoisonError};

use once_cell::sync::OnceCell;
use rock_hip::{Arch, Code, Device, Function, Module, Source, library};

use crate::catalog::{self, DataType, Kernel, Table};
use crate::plan::{Plan, Problem};
use crate::schedule::Schedule;
use crate::{Result, tuning};

/// The kernels of one device for one type of input.
#[derive(Debug)]
pub(crate) struct Loaded {
    device: Device,
    pub(crate) table: Table,
    pub(crate) functions: HashMap<Kernel, OnceCell<&'static Function>>,
}

/// A plan whose kernels are loaded.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Prepared {
    pub(crate) plan: Plan,
    pub(crate) multiply: &'static Function,
    /// For a plan of several parts.
    pub(crate) gather: Option<&'static Function>,
    /// For a plan that reads copies.
    pub(crate) realign: Option<&'static Function>,
}

/// What [`Loaded::prepare`] was asked, and what it answered.
type Remembered = ((*const Loaded, Problem, usize), Schedule<Prepared>);

thread_local! {
    /// Programs repeat a few shapes, and planning one takes longer than launching it.
    static RECENT: [Cell<Option<Remembered>>; 32] = const { [const { Cell::new(None) }; 32] };
}

impl Loaded {
    pub(crate) fn of(device: Device, input: DataType) -> &'static Self {
        static ALL: Mutex<Vec<&'static Loaded>> = Mutex::new(Vec::new());
        let mut all = ALL.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(loaded) = all.iter().find(|it| it.device == device && it.table.input == input) {
            return loaded;
        }
        let mut table = usable_table(device, input);
        if let Some(id) = device.arch().target_id() {
            crate::modelled::apply(id.target(), &mut table);
        }
        tuning::apply_stored(device, &mut table);
        let loaded = Self::new(device, table);
        all.push(loaded);
        loaded
    }

    pub(crate) fn new(device: Device, table: Table) -> &'static Self {
        Box::leak(Box::new(Self {
            device,
            functions: table.kernels().map(|kernel| (kernel, OnceCell::new())).collect(),
            table,
        }))
    }

    /// The best schedule for `problem`, given so many `bytes` of workspace.
    pub(crate) fn prepare(
        &'static self,
        problem: &Problem,
        bytes: usize,
    ) -> Result<Schedule<Prepared>> {
        let question = (ptr::from_ref(self), *problem, bytes);
        let mix = |hash: u32, size: u32| (hash ^ size).wrapping_mul(0x9e37_79b1);
        let slot = (problem.sizes.into_iter().fold(problem.batch, mix) >> 27) as usize;
        if let Some((asked, prepared)) = RECENT.with(|recent| recent[slot].get())
            && asked == question
        {
            return Ok(prepared);
        }

        let schedule =
            problem.best_schedule(&self.table, self.device.compute_units(), bytes as u64)?;
        let prepared = schedule.try_map(|plan| self.load(plan))?;
        RECENT.with(|recent| recent[slot].set(Some((question, prepared))));
        Ok(prepared)
    }

    /// Loads the kernels of a plan that was made from this table.
    pub(crate) fn load(&'static self, plan: Plan) -> Result<Prepared> {
        let (multiply, gather) = plan.kernels();
        let realign = plan.realigned.contains(&true).then(|| Kernel::realign(multiply.input));
        let load = |kernel: Option<Kernel>| kernel.map(|kernel| self.function(kernel)).transpose();
        let multiply = self.function(multiply)?;
        Ok(Prepared { plan, multiply, gather: load(gather)?, realign: load(realign)? })
    }

    /// One of the table's kernels, or a fused form of one, which is never built in. A failure is not remembered, so a later call tries again.
    pub(crate) fn function(&self, kernel: Kernel) -> Result<&'static Function> {
        let find = || {
            let (device, name) = (self.device, kernel.name());
            // SAFETY: the code is a compiler's whole output for our source, which has no device
            // variables.
            let load = |code: &[u8]| unsafe { Module::load(device, code) };
            let whole = if kernel.fused.is_some() { None } else { built_in(device.arch()) };
            match whole {
                Some(code) => library::function(device, ["gemm", ""], &name, || load(code)),
                None => library::function(device, ["gemm", &name], &name, || {
                    load(compile(device.arch(), [kernel])?.bytes())
                }),
            }
        };
        self.functions.get(&kernel).map_or_else(find, |cell| cell.get_or_try_init(find).copied())
    }
}

/// The rows that `device` has enough shared memory for, at their built-in costs.
pub(crate) fn usable_table(device: Device, input: DataType) -> Table {
    let mut table = table_for(device.arch(), input);
    let room = device.limits().shared_memory_per_block;
    table.rows.retain(|row| row.method.shared_memory(input) as usize <= room);
    if let Some(id) = device.arch().target_id() {
        crate::modelled::describe_caches(id.target(), &mut table);
    }
    table
}

pub(crate) fn table_for(arch: &Arch, input: DataType) -> Table {
    match arch.sm() {
        Some(sm) => catalog::nvidia::table(sm, input),
        None => catalog::amd::table(arch.target_id().map(|id| id.target()), input),
    }
}

/// Compiles `kernels` with the platform's run-time compiler, or finds them in its cache.
pub(crate) fn compile(arch: &Arch, kernels: impl IntoIterator<Item = Kernel>) -> Result<Code> {
    compile_source(arch, "gemm.hip", catalog::translation_unit(kernels), catalog::HEADERS)
}

/// Compiles a file of ours with the options that its templates need on `arch`.
pub(crate) fn compile_source(
    arch: &Arch,
    name: &str,
    text: String,
    headers: impl IntoIterator<Item = (&'static str, &'static str)>,
) -> rock_hip::Result<Code> {
    let mut source = Source::new(name, text);
    for (name, text) in headers {
        source = source.header(name, text);
    }
    // NVRTC would take a generic lambda for host code.
    source =
        source.option(if arch.sm().is_some() { "-default-device" } else { catalog::AMD_OPTION });
    source.compile(arch)
}

/// The bundle that was compiled ahead of time, if it has code for `arch`.
#[cfg(built_in_kernels)]
fn built_in(arch: &Arch) -> Option<&'static [u8]> {
    const LEN: usize = include_bytes!(concat!(env!("OUT_DIR"), "/kernels.fatbin")).len();
    /// `rock audit` looks for our device code in this section.
    #[used]
    #[unsafe(link_section = ".rock_fatbin")]
    static BUNDLE: [u8; LEN] = *include_bytes!(concat!(env!("OUT_DIR"), "/kernels.fatbin"));

    let bundle = rock_core::fatbin::Bundle::parse(&BUNDLE).ok()?.unpack().ok()?;
    bundle.best_for(&arch.target_id()?).map(|_| &BUNDLE[..])
}

#[cfg(not(built_in_kernels))]
fn built_in(_: &Arch) -> Option<&'static [u8]> {
    None
}

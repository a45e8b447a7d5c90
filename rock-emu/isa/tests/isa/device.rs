//! A loaded program with buffers, as a test uses one.

use std::sync::LazyLock;

use bytemuck::Pod;
use rock_emu_isa::{AddressSpace, Disassembler, Error, Fault, Launch, Program, Statistics};

use crate::toolchain::{self, Gpu};

pub(crate) static DISASSEMBLER: LazyLock<Disassembler> =
    LazyLock::new(|| Disassembler::search([toolchain::prefix().join("lib")]));

pub(crate) struct Device {
    pub gpu: Gpu,
    pub space: AddressSpace,
    pub program: Program,
}

/// Registered memory, with unregistered room on both sides.
pub(crate) struct Buffer<T> {
    storage: Vec<T>,
    pub address: u64,
    space: AddressSpace,
}

const MARGIN: usize = 256;

impl Device {
    pub(crate) fn new(source: &str, gpu: Gpu) -> Self {
        Self::with_flags(source, gpu, &[])
    }

    pub(crate) fn with_flags(source: &str, gpu: Gpu, flags: &[&str]) -> Self {
        let (code, space) = (toolchain::for_gpu(source, gpu, flags), AddressSpace::new());
        let program = Program::load(&code, &space, &DISASSEMBLER).unwrap();
        Self { gpu, space, program }
    }

    pub(crate) fn buffer<T: Pod>(&self, label: &str, contents: &[T]) -> Buffer<T> {
        let margin = [T::zeroed(); MARGIN];
        let mut storage = [&margin, contents, &margin].concat();
        let address = storage[MARGIN..].as_mut_ptr() as u64;
        // SAFETY: the buffer retires the range when dropped, and is read only between dispatches.
        unsafe { self.space.register(address, size_of_val(contents) as u64, label) }.unwrap();
        Buffer { storage, address, space: self.space.clone() }
    }

    pub(crate) fn try_run(&self, kernel: &str, launch: &Launch) -> Result<Statistics, Error> {
        self.program.kernel(kernel)?.dispatch(launch)
    }

    pub(crate) fn run(&self, kernel: &str, launch: &Launch) -> Statistics {
        self.try_run(kernel, launch).unwrap_or_else(|error| panic!("{:?}: {error}", self.gpu))
    }

    pub(crate) fn fault(&self, kernel: &str, launch: &Launch) -> Fault {
        match self.try_run(kernel, launch) {
            Err(Error::Fault(fault)) => *fault,
            other => panic!("{:?}: {kernel} should fault, but gave {other:?}", self.gpu),
        }
    }
}

/// A launch along one axis. Every test kernel takes only 8-byte arguments.
pub(crate) fn launch(workgroups: u32, block: u32, arguments: &[u64]) -> Launch {
    Launch::new([workgroups, 1, 1], [block, 1, 1], bytemuck::cast_slice(arguments))
}

impl<T: Pod> Buffer<T> {
    pub(crate) fn margins_are_untouched(&self) -> bool {
        let margins = [&self.storage[..MARGIN], &self.storage[self.storage.len() - MARGIN..]];
        bytemuck::cast_slice::<T, u8>(&margins.concat()).iter().all(|&byte| byte == 0)
    }

    pub(crate) fn read(&self) -> &[T] {
        &self.storage[MARGIN..self.storage.len() - MARGIN]
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        self.space.retire(self.address);
    }
}

//! A loaded code object, and its kernels.

use std::collections::BTreeMap;
use std::sync::Arc;

use rock_core::code_object::{CodeObject, Kernel as Metadata};

use crate::chip::Chip;
use crate::descriptor::Descriptor;
use crate::image::{Global, Image};
use crate::run::dispatch::Dispatch;
use crate::run::grid;
use crate::run::routine::{Code, Coverage};
use crate::run::segment::Segment;
use crate::{AddressSpace, Disassembler, Error, Launch, Statistics};

const MAX_LDS: u32 = 64 * 1024;
pub(crate) const MAX_BLOCK_SIZE: u32 = 1024;
const MAX_SCRATCH: u32 = 256 * 1024;
const MAX_ARGUMENTS: u32 = 1024 * 1024;
/// The stack that each work-item gets if the compiler could not bound it.
const DYNAMIC_STACK: u32 = 16 * 1024;

/// A code object, loaded into an address space. Clones share its variables.
#[derive(Clone, Debug)]
pub struct Program {
    code: Arc<Code>,
    space: AddressSpace,
    kernels: Arc<BTreeMap<String, Arc<Metadata>>>,
}

/// Where one explicit argument lies among a launch's argument bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Argument {
    /// Its first byte.
    pub offset: usize,
    /// Its length in bytes.
    pub size: usize,
}

/// An entry point of a [`Program`], which it keeps loaded.
#[derive(Clone, Debug)]
pub struct Kernel {
    code: Arc<Code>,
    space: AddressSpace,
    metadata: Arc<Metadata>,
    arguments: Arc<[Argument]>,
    descriptor: Descriptor,
    entry: u64,
}

impl Program {
    /// Copies and relocates one linked code object. Nothing is decoded until it runs.
    ///
    /// The program's variables stay registered in `space` until its last clone and kernel are gone.
    pub fn load(
        code_object: &[u8],
        space: &AddressSpace,
        disassembler: &Disassembler,
    ) -> Result<Self, Error> {
        let object = CodeObject::parse(code_object).map_err(Error::code_object)?;
        let target = object.target_id().map_err(Error::code_object)?.to_string();
        let chip = Chip::new(target.split(':').next().unwrap_or_default())?;
        let kernels = object.kernels().map_err(Error::code_object)?;
        let kernels = kernels.into_iter().map(|it| (it.name.clone(), Arc::new(it))).collect();
        let code = Code::new(Image::load(code_object, space)?, chip, disassembler.clone());
        Ok(Self { code: Arc::new(code), space: space.clone(), kernels: Arc::new(kernels) })
    }

    /// The variable with this symbol name.
    pub fn global(&self, name: &str) -> Option<Global> {
        self.code.image.variables.get(name).copied()
    }

    /// The names of the kernels, in order.
    pub fn kernel_names(&self) -> impl Iterator<Item = &str> {
        self.kernels.keys().map(String::as_str)
    }

    /// The kernel with this symbol name.
    pub fn kernel(&self, name: &str) -> Result<Kernel, Error> {
        let metadata = self.kernels.get(name);
        let metadata = metadata.ok_or_else(|| Error::NoSuchKernel { name: name.to_owned() })?;
        let malformed = |what| Error::code_object(format!("kernel `{name}` has {what}"));
        let image = &self.code.image;
        let symbol = self.global(&metadata.symbol).ok_or_else(|| malformed("no descriptor"))?;
        let offset = symbol.address - image.base;
        let descriptor = Descriptor::parse(&image.read(offset));
        let entry = offset.wrapping_add_signed(descriptor.entry);
        if !image.is_code(entry) {
            return Err(malformed("an entry point outside the code"));
        }
        let size = metadata.arguments_size;
        let mut ends = metadata.arguments.iter().map(|it| it.offset.saturating_add(it.size));
        if size > MAX_ARGUMENTS || ends.any(|end| end > size) {
            return Err(malformed("arguments outside their segment, or more than 1 MiB of them"));
        }
        let arguments = metadata
            .explicit_arguments()
            .map(|it| Argument { offset: it.offset as usize, size: it.size as usize })
            .collect();
        let (code, metadata) = (self.code.clone(), metadata.clone());
        Ok(Kernel { code, space: self.space.clone(), metadata, arguments, descriptor, entry })
    }

    /// Decodes all of the program, to learn without running it whether the emulator could.
    pub fn coverage(&self) -> Result<Coverage, Error> {
        self.code.coverage()
    }
}

impl Kernel {
    /// The name, as the code object spells it.
    pub fn name(&self) -> &str {
        &self.metadata.name
    }

    /// The explicit arguments, in order.
    pub fn arguments(&self) -> &[Argument] {
        &self.arguments
    }

    /// Whether it takes a hidden argument of this `kind`, such as `hidden_hostcall_buffer`.
    pub fn has_hidden_argument(&self, kind: &str) -> bool {
        self.metadata.arguments.iter().any(|argument| argument.kind == kind)
    }

    /// 32 or 64.
    pub fn wave_size(&self) -> u32 {
        self.descriptor.wave_size()
    }

    /// The bytes of LDS that each workgroup needs, besides what a launch adds.
    pub fn static_lds(&self) -> u32 {
        self.descriptor.lds
    }

    /// The bytes of scratch that each work-item needs, besides a dynamic stack.
    pub fn scratch(&self) -> u32 {
        self.descriptor.scratch
    }

    /// The vector registers that each work-item uses.
    pub fn vector_registers(&self) -> u32 {
        self.metadata.vector_registers
    }

    /// The most work-items that a workgroup may have.
    pub fn max_block_size(&self) -> u32 {
        self.metadata.max_workgroup_size.min(MAX_BLOCK_SIZE)
    }

    /// Whether it was compiled for grids with no partial workgroup.
    pub fn needs_whole_workgroups(&self) -> bool {
        self.metadata.needs_whole_workgroups
    }

    /// Runs the kernel to its end, or to its first fault.
    pub fn dispatch(&self, launch: &Launch) -> Result<Statistics, Error> {
        let descriptor = &self.descriptor;
        let lds = descriptor.lds.saturating_add(launch.dynamic_lds);
        let stack = if descriptor.has_dynamic_stack() { DYNAMIC_STACK } else { 0 };
        let scratch = descriptor.scratch.saturating_add(stack);
        self.check(launch, lds, scratch)
            .map_err(|reason| Error::Launch { kernel: self.name().to_owned(), reason })?;

        let flavor = launch.flavor(descriptor);
        let segment = Segment::new(launch, &self.metadata, self.code.chip.apertures, lds, scratch);
        let _pinned = self.space.pin();
        grid::run(&Dispatch {
            name: self.name(),
            code: &self.code,
            foreign: Default::default(),
            descriptor,
            launch,
            memory: &self.space,
            frame: segment.frame(descriptor),
            flavor,
            entry: self.code.enter(self.entry, flavor)?,
            lds,
            scratch,
        })
    }

    fn check(&self, launch: &Launch, lds: u32, scratch: u32) -> Result<(), String> {
        launch.check_shape(self.max_block_size())?;
        let needed = self.arguments.iter().map(|it| it.offset + it.size).max().unwrap_or(0);
        let given = launch.arguments.len();
        if given < needed {
            Err(format!("it takes {needed} bytes of arguments, and was given {given}"))
        } else {
            check_resources(lds, scratch)
        }
    }
}

pub(crate) fn check_resources(lds: u32, scratch: u32) -> Result<(), String> {
    if lds > MAX_LDS {
        Err(format!("it would use {lds} bytes of LDS, and a workgroup has {MAX_LDS}"))
    } else if scratch > MAX_SCRATCH {
        Err(format!("it needs {scratch} bytes of scratch, and a work-item has {MAX_SCRATCH}"))
    } else {
        Ok(())
    }
}

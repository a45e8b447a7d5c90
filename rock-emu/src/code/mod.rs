//! Modules, with their kernels and variables.
//!
//! Registration, which runs for every kernel of every library before `main`, only notes names. A
//! fat binary is first read when one of its kernels or variables is asked for on some device.

mod image;

use std::collections::{HashMap, HashSet};
use std::ffi::{CStr, CString};
use std::sync::Arc;

use rock_emu_isa::{Kernel, Program};

use crate::error::{Error, Result, Status};
use crate::handle::{Handle, Table};
use crate::hardware::Hardware;
use crate::memory::{Kind, Surface, Transfer};

pub(crate) use self::image::Image;

/// A kernel, loaded on one device.
#[derive(Clone)]
pub(crate) struct Function {
    pub(crate) kernel: Kernel,
    pub(crate) device: usize,
    pub(crate) name: Arc<CStr>,
}

#[derive(Default)]
pub(crate) struct Module {
    /// A registered fat binary serves any device. A module that a program loaded has none.
    image: Option<Image>,
    programs: HashMap<usize, Program>,
    functions: HashMap<(usize, CString), Handle<Function>>,
    /// The name and address of each `__managed__` variable.
    managed: Vec<(CString, usize)>,
    /// The addresses of the variables that copies may reach.
    exposed: HashSet<usize>,
}

pub(crate) struct Code {
    modules: Table<Module>,
    pub(crate) functions: Table<Function>,
    /// What each kernel's host stub and each variable's host shadow stands for, by its address.
    symbols: HashMap<usize, (Handle<Module>, CString)>,
}

impl Code {
    pub(crate) fn new() -> Self {
        Self {
            modules: Table::new(Status::hipErrorInvalidHandle),
            functions: Table::new(Status::hipErrorInvalidHandle),
            symbols: HashMap::new(),
        }
    }

    pub(crate) fn register(&mut self, image: Image) -> Handle<Module> {
        self.modules.insert(Module { image: Some(image), ..Module::default() })
    }

    /// A template's stub is registered by every file that uses it. The first that lives on wins.
    pub(crate) fn register_symbol(&mut self, module: Handle<Module>, host: usize, name: &CStr) {
        if self.symbol(host).is_none() {
            self.symbols.insert(host, (module, name.into()));
        }
    }

    pub(crate) fn register_managed(
        &mut self,
        module: Handle<Module>,
        name: &CStr,
        at: usize,
    ) -> Result {
        self.modules.get_mut(module)?.managed.push((name.into(), at));
        Ok(())
    }

    fn symbol(&self, host: usize) -> Option<(Handle<Module>, CString)> {
        self.symbols.get(&host).filter(|(module, _)| self.modules.get(*module).is_ok()).cloned()
    }

    pub(crate) fn load(
        &mut self,
        hardware: &Hardware,
        device: usize,
        bytes: &[u8],
    ) -> Result<Handle<Module>> {
        let programs = [(device, load_program(hardware, device, bytes)?)].into();
        Ok(self.modules.insert(Module { programs, ..Module::default() }))
    }

    /// Launches that are still queued keep their code.
    pub(crate) fn unload(&mut self, hardware: &Hardware, handle: Handle<Module>) -> Result {
        let module = self.modules.remove(handle)?;
        module.functions.values().for_each(|&function| drop(self.functions.remove(function)));
        module.exposed.iter().for_each(|&variable| hardware.memory().release(variable));
        Ok(())
    }

    /// The module on `device`, or on the one device that a program loaded it for.
    fn program(
        &mut self,
        hardware: &Hardware,
        module: Handle<Module>,
        device: usize,
    ) -> Result<(usize, Program)> {
        let module = self.modules.get_mut(module)?;
        let Some(image) = &module.image else {
            let (device, program) =
                module.programs.iter().next().ok_or(Status::hipErrorNotFound)?;
            return Ok((*device, program.clone()));
        };
        if let Some(program) = module.programs.get(&device) {
            return Ok((device, program.clone()));
        }
        let program = load_program(hardware, device, image.bytes()?)?;
        for (name, address) in &module.managed {
            // Device code reaches a managed variable through a pointer of the same name.
            let Some(pointer) = program.global(&name.to_string_lossy()) else { continue };
            let mut memory = hardware.memory();
            memory.expose(device, &program, pointer);
            module.exposed.insert(pointer.address as usize);
            let to = Surface::linear(pointer.address as usize);
            let store = Transfer::fill(&memory, to, &address.to_ne_bytes(), [1; 3])?;
            store.map_or(Ok(()), |store| store.run(&memory))?;
        }
        module.programs.insert(device, program.clone());
        Ok((device, program))
    }

    pub(crate) fn function(
        &mut self,
        hardware: &Hardware,
        module: Handle<Module>,
        device: usize,
        name: &CStr,
    ) -> Result<Handle<Function>> {
        let (device, program) = self.program(hardware, module, device)?;
        let known = &mut self.modules.get_mut(module)?.functions;
        let key = (device, name.to_owned());
        if let Some(&function) = known.get(&key) {
            return Ok(function);
        }
        let kernel = program.kernel(&name.to_string_lossy())?;
        let function = self.functions.insert(Function { kernel, device, name: name.into() });
        known.insert(key, function);
        Ok(function)
    }

    /// The kernel that a host stub stands for. HIP takes a function's handle here as well.
    pub(crate) fn function_at(
        &mut self,
        hardware: &Hardware,
        stub: usize,
        device: usize,
    ) -> Result<Handle<Function>> {
        let unknown = Error::from(Status::hipErrorInvalidDeviceFunction);
        let Some((module, name)) = self.symbol(stub) else {
            let handle = Handle::from_raw(stub);
            return self.functions.get(handle).map(|_| handle).or(Err(unknown));
        };
        let found = self.function(hardware, module, device, &name);
        found.map_err(|mut error| {
            if matches!(error.status, Status::hipErrorNotFound | Status::hipErrorNoBinaryForGpu) {
                error.status = unknown.status;
            }
            error
        })
    }

    /// The address and size of a variable.
    pub(crate) fn variable(
        &mut self,
        hardware: &Hardware,
        module: Handle<Module>,
        device: usize,
        name: &CStr,
    ) -> Result<(usize, usize)> {
        let (device, program) = self.program(hardware, module, device)?;
        let variable = program.global(&name.to_string_lossy()).ok_or(Status::hipErrorNotFound)?;
        let (address, exposed) =
            (variable.address as usize, &mut self.modules.get_mut(module)?.exposed);
        if exposed.insert(address) {
            hardware.memory().expose(device, &program, variable);
        }
        Ok((address, variable.size as usize))
    }

    /// The variable that a host shadow stands for. A managed variable is its own shadow.
    pub(crate) fn variable_at(
        &mut self,
        hardware: &Hardware,
        shadow: usize,
        device: usize,
    ) -> Result<(usize, usize)> {
        if let Some((module, name)) = self.symbol(shadow) {
            return self.variable(hardware, module, device, &name);
        }
        match hardware.memory().find(shadow) {
            Some(it) if it.kind == Kind::Managed && it.start == shadow => Ok((it.start, it.size)),
            _ => Err(Status::hipErrorInvalidSymbol.into()),
        }
    }
}

fn load_program(hardware: &Hardware, device: usize, image: &[u8]) -> Result<Program> {
    let code = image::code_for(image, &hardware.devices[device])?;
    let space = hardware.memory().space(device);
    Ok(Program::load(&code, &space, &hardware.disassembler)?)
}

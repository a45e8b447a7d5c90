//! The kernels that libraries have loaded, which stay for the life of the process.

use std::sync::Mutex;

use once_cell::sync::OnceCell;

use crate::{Device, Function, Module, Result, lock};

struct Entry {
    device: Device,
    key: [String; 2],
    module: OnceCell<Module>,
    functions: Mutex<Vec<&'static Function>>,
}

/// The kernel `name` of the module that `key` identifies, such as a file's name and an element type.
///
/// `load` is called when the device first needs that module, and again only if it failed. Other
/// modules need not wait for it.
pub fn function(
    device: Device,
    key: [&str; 2],
    name: &str,
    load: impl FnOnce() -> Result<Module>,
) -> Result<&'static Function> {
    let entry = entry(device, key);
    let module = entry.module.get_or_try_init(load)?;
    let mut functions = lock(&entry.functions);
    match functions.iter().find(|function| function.name() == name) {
        Some(function) => Ok(function),
        None => Ok(functions.push_mut(Box::leak(Box::new(module.function(name)?)))),
    }
}

fn entry(device: Device, key: [&str; 2]) -> &'static Entry {
    static ENTRIES: Mutex<Vec<&'static Entry>> = Mutex::new(Vec::new());
    let mut entries = lock(&ENTRIES);
    if let Some(entry) = entries.iter().find(|entry| entry.device == device && entry.key == key) {
        return entry;
    }
    let (key, module, functions) = (key.map(String::from), OnceCell::new(), Mutex::default());
    entries.push_mut(Box::leak(Box::new(Entry { device, key, module, functions })))
}

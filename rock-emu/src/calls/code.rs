//! Finding kernels.

use crate::code::Function;
use crate::error::Result;
use crate::handle::Handle;
use crate::runtime::Caller;

impl Caller<'_> {
    pub(crate) fn function(&self, function: Handle<Function>) -> Result<Function> {
        self.runtime.code().functions.get(function).cloned()
    }

    pub(crate) fn function_at(&self, stub: usize, device: usize) -> Result<Function> {
        let function = self.runtime.code().function_at(self.runtime, stub, device)?;
        self.function(function)
    }
}

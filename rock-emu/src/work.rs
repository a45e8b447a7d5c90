//! The things that a stream can be asked to do, and doing them.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use crate::error::{Result, Status};
use crate::hardware::Hardware;
use crate::launch::Dispatch;
use crate::memory::{Region, Transfer};

/// A host function. It is told whether its device has faulted.
pub(crate) type Callback = Arc<dyn Fn(Status) + Send + Sync>;

#[derive(Clone)]
pub(crate) enum Work {
    Kernel(Arc<Dispatch>),
    Transfer(Transfer),
    Callback(Callback),
    /// Notes the time for an event.
    Stamp(Arc<OnceLock<Instant>>),
    /// Brings a graph's memory to life.
    Allocate(Region),
    Free(usize),
    /// Only holds a place in the order.
    Nothing,
}

impl Work {
    /// Roughly the bytes that it keeps while it is queued.
    pub(crate) fn weight(&self) -> usize {
        512 + if let Self::Transfer(transfer) = self { transfer.weight() } else { 0 }
    }

    /// After a fault nothing computes any more, but no waiter is left hanging and nothing leaks.
    pub(crate) fn run(self, hardware: &Hardware, fault: Option<Status>) -> Result {
        match self {
            Self::Kernel(_) | Self::Transfer(_) if fault.is_some() => {}
            Self::Kernel(dispatch) => dispatch.run(hardware)?,
            Self::Transfer(transfer) => {
                hardware.clock.copy(transfer.bytes());
                transfer.run(&hardware.memory())?;
            }
            Self::Callback(callback) => callback(fault.unwrap_or(Status::hipSuccess)),
            Self::Stamp(time) => drop(time.set(hardware.clock.now())),
            Self::Allocate(region) => hardware.memory().admit(region)?,
            Self::Free(start) => hardware.memory().release(start),
            Self::Nothing => {}
        }
        Ok(())
    }
}

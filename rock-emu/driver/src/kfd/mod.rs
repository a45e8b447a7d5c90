//! The ioctls of `/dev/kfd`.

pub(crate) mod device;
pub(crate) mod events;
pub(crate) mod memory;
pub(crate) mod queues;
pub(crate) mod svm;

use std::sync::Arc;

use crate::ioctl::Call;
use crate::process::Process;
use crate::refusal::{Refusal, Result};

type Handler = fn(&Arc<Process>, &Call) -> Result;

/// Each ioctl's name after `AMDKFD_IOC_`, in the order of their numbers from 1, and what serves it.
const IOCTLS: &[(&str, Option<Handler>)] = &[
    ("GET_VERSION", Some(device::version)),
    ("CREATE_QUEUE", Some(queues::create)),
    ("DESTROY_QUEUE", Some(queues::destroy)),
    ("SET_MEMORY_POLICY", Some(device::memory_policy)),
    ("GET_CLOCK_COUNTERS", Some(device::clocks)),
    ("GET_PROCESS_APERTURES", None),
    ("UPDATE_QUEUE", Some(queues::update)),
    ("CREATE_EVENT", Some(events::create)),
    ("DESTROY_EVENT", Some(events::destroy)),
    ("SET_EVENT", Some(events::set)),
    ("RESET_EVENT", Some(events::reset)),
    ("WAIT_EVENTS", Some(events::wait)),
    ("DBG_REGISTER", None),
    ("DBG_UNREGISTER", None),
    ("DBG_ADDRESS_WATCH", None),
    ("DBG_WAVE_CONTROL", None),
    ("SET_SCRATCH_BACKING_VA", Some(device::scratch_backing)),
    ("GET_TILE_CONFIG", Some(device::tiling)),
    ("SET_TRAP_HANDLER", Some(device::trap_handler)),
    ("GET_PROCESS_APERTURES_NEW", Some(device::apertures)),
    ("ACQUIRE_VM", Some(device::acquire)),
    ("ALLOC_MEMORY_OF_GPU", Some(memory::allocate)),
    ("FREE_MEMORY_OF_GPU", Some(memory::free)),
    ("MAP_MEMORY_TO_GPU", Some(memory::map)),
    ("UNMAP_MEMORY_FROM_GPU", Some(memory::unmap)),
    ("SET_CU_MASK", Some(queues::mask)),
    ("GET_QUEUE_WAVE_STATE", None),
    ("GET_DMABUF_INFO", Some(memory::describe_export)),
    ("IMPORT_DMABUF", Some(memory::import)),
    ("ALLOC_QUEUE_GWS", Some(queues::wave_sync)),
    ("SMI_EVENTS", None),
    ("SVM", Some(svm::serve)),
    ("SET_XNACK_MODE", Some(device::xnack)),
    ("CRIU_OP", None),
    ("AVAILABLE_MEMORY", Some(memory::available)),
    ("EXPORT_DMABUF", Some(memory::export)),
    ("RUNTIME_ENABLE", Some(device::enable_runtime)),
    ("DBG_TRAP", Some(device::debug)),
];

pub(crate) fn ioctl(process: &Arc<Process>, call: &Call) -> Result {
    let number = call.number();
    match usize::from(number).checked_sub(1).and_then(|index| IOCTLS.get(index)) {
        Some((name, Some(handler))) => handler(process, call)
            .map_err(|it| Refusal { reason: format!("AMDKFD_IOC_{name}: {}", it.reason), ..it }),
        Some((name, None)) => Err(Refusal::unsupported(libc::ENOTTY, format!("AMDKFD_IOC_{name}"))),
        None if number >= 0x80 => {
            let reason =
                format!("KFD's ioctl {number:#04x}, which only AMD's out-of-tree driver has");
            Err(Refusal::unsupported(libc::ENOTTY, reason))
        }
        None => Err(Refusal::unsupported(libc::ENOTTY, format!("KFD's ioctl {number:#04x}"))),
    }
}

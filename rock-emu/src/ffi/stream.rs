//! Streams, events and host callbacks.

use std::ffi::{c_int, c_uint};
use std::sync::Arc;

use rock_hip_sys as sys;

use super::argument::{Address, Out};
use super::{call, value_or};
use crate::calls::stream::PRIORITIES;
use crate::error::{Result, Status, valid};
use crate::event::Event;
use crate::graph::Action;
use crate::handle::Handle;
use crate::queue::{Role, Stream};
use crate::work::Work;

#[unsafe(no_mangle)]
extern "C" fn hipStreamCreate(out: Out<Handle<Stream>>) -> Status {
    hipStreamCreateWithPriority(out, sys::hipStreamDefault, 0)
}

#[unsafe(no_mangle)]
extern "C" fn hipStreamCreateWithFlags(out: Out<Handle<Stream>>, flags: c_uint) -> Status {
    hipStreamCreateWithPriority(out, flags, 0)
}

#[unsafe(no_mangle)]
extern "C" fn hipStreamCreateWithPriority(
    out: Out<Handle<Stream>>,
    flags: c_uint,
    priority: c_int,
) -> Status {
    call(|caller| {
        let role = match flags {
            sys::hipStreamDefault => Role::Blocking,
            sys::hipStreamNonBlocking => Role::NonBlocking,
            _ => return valid(false),
        };
        out.set_with(|| Ok(caller.create_stream(role, priority)))
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipDeviceGetStreamPriorityRange(least: Out<c_int>, greatest: Out<c_int>) -> Status {
    call(|_| {
        least.set_if_wanted(*PRIORITIES.end());
        greatest.set_if_wanted(*PRIORITIES.start());
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipStreamDestroy(stream: Handle<Stream>) -> Status {
    call(|caller| caller.destroy_stream(stream))
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn hipStreamSynchronize(stream: Handle<Stream>) -> Status {
    call(|caller| caller.synchronize_stream(stream))
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn hipStreamQuery(stream: Handle<Stream>) -> Status {
    call(|caller| caller.query_stream(stream))
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn hipStreamGetFlags(stream: Handle<Stream>, flags: Out<c_uint>) -> Status {
    call(|caller| {
        flags.set(match caller.stream_info(stream)?.role {
            Role::Null => return valid(false),
            Role::NonBlocking => sys::hipStreamNonBlocking,
            Role::Blocking | Role::PerThread(_) => sys::hipStreamDefault,
        })
    })
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn hipStreamGetPriority(
    stream: Handle<Stream>,
    priority: Out<c_int>,
) -> Status {
    call(|caller| priority.set(caller.stream_info(stream)?.priority))
}

#[unsafe(no_mangle)]
extern "C" fn hipStreamGetDevice(stream: Handle<Stream>, device: Out<c_int>) -> Status {
    call(|caller| device.set(caller.stream_info(stream)?.device as c_int))
}

#[unsafe(no_mangle)]
extern "C" fn hipGetStreamDeviceId(stream: Handle<Stream>) -> c_int {
    value_or(-1, |caller| Ok(caller.stream_info(stream)?.device as c_int))
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn hipStreamWaitEvent(
    stream: Handle<Stream>,
    event: Handle<Event>,
    flags: c_uint,
) -> Status {
    call(|caller| match flags {
        sys::hipEventWaitDefault => caller.wait_for_event(stream, event),
        sys::hipEventWaitExternal => caller.submit(stream, Action::Wait(event)).map(drop),
        _ => valid(false),
    })
}

pub(super) fn host_function(function: sys::hipHostFn_t, data: Address) -> Result<Action> {
    let function = function.ok_or(Status::hipErrorInvalidValue)?;
    // SAFETY: the program gave this function and its data to be called from another thread.
    Ok(Action::Work(Work::Callback(Arc::new(move |_| unsafe { function(data as *mut _) }))))
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn hipLaunchHostFunc(
    stream: Handle<Stream>,
    function: sys::hipHostFn_t,
    data: Address,
) -> Status {
    call(|caller| caller.submit(stream, host_function(function, data)?).map(drop))
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn hipStreamAddCallback(
    stream: Handle<Stream>,
    function: sys::hipStreamCallback_t,
    data: Address,
    flags: c_uint,
) -> Status {
    call(|caller| {
        let function = function.filter(|_| flags == 0).ok_or(Status::hipErrorInvalidValue)?;
        // SAFETY: the program gave this function and its data to be called from another thread.
        let callback =
            move |status| unsafe { function(stream.raw() as *mut _, status, data as *mut _) };
        caller.submit(stream, Action::Work(Work::Callback(Arc::new(callback)))).map(drop)
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipEventCreate(out: Out<Handle<Event>>) -> Status {
    hipEventCreateWithFlags(out, sys::hipEventDefault)
}

#[unsafe(no_mangle)]
extern "C" fn hipEventCreateWithFlags(out: Out<Handle<Event>>, flags: c_uint) -> Status {
    call(|caller| {
        let fences = sys::hipEventReleaseToDevice
            | sys::hipEventReleaseToSystem
            | sys::hipEventDisableSystemFence;
        let others =
            sys::hipEventBlockingSync | sys::hipEventDisableTiming | sys::hipEventInterprocess;
        let is_timed = flags & sys::hipEventDisableTiming == 0;
        valid(flags & !(fences | others) == 0 && (flags & fences).count_ones() <= 1)?;
        valid(!is_timed || flags & sys::hipEventInterprocess == 0)?;
        out.set_with(|| Ok(caller.create_event(is_timed)))
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipEventDestroy(event: Handle<Event>) -> Status {
    call(|caller| caller.runtime.state().events.remove(event).map(drop))
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn hipEventRecord(event: Handle<Event>, stream: Handle<Stream>) -> Status {
    hipEventRecordWithFlags(event, stream, sys::hipEventRecordDefault)
}

#[unsafe(no_mangle)]
extern "C" fn hipEventRecordWithFlags(
    event: Handle<Event>,
    stream: Handle<Stream>,
    flags: c_uint,
) -> Status {
    call(|caller| match flags {
        sys::hipEventRecordDefault => caller.record_event(event, stream),
        sys::hipEventRecordExternal => caller.submit(stream, Action::Record(event)).map(drop),
        _ => valid(false),
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipEventSynchronize(event: Handle<Event>) -> Status {
    call(|caller| caller.synchronize_event(event))
}

#[unsafe(no_mangle)]
extern "C" fn hipEventQuery(event: Handle<Event>) -> Status {
    call(|caller| caller.query_event(event))
}

#[unsafe(no_mangle)]
extern "C" fn hipEventElapsedTime(
    ms: Out<f32>,
    start: Handle<Event>,
    stop: Handle<Event>,
) -> Status {
    call(|caller| ms.set_with(|| caller.elapsed_ms(start, stop)))
}

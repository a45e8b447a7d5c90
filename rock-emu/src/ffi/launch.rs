//! Every way to launch a kernel: by its host stub or from a module, with arguments listed or packed.

use std::cell::RefCell;
use std::ffi::{c_int, c_uint};
use std::mem::ManuallyDrop;

use rock_hip_sys::dim3;

use super::argument::{Address, In, Out};
use super::call;
use crate::code::Function;
use crate::device::MAX_GRID;
use crate::error::{Error, Result, Status, valid};
use crate::event::Event;
use crate::graph::Action;
use crate::handle::Handle;
use crate::launch::Shape;
use crate::queue::Stream;
use crate::runtime::Caller;
use crate::work::Work;

pub(super) fn axes(size: dim3) -> [u32; 3] {
    [size.x, size.y, size.z]
}

/// A kernel's arguments, in one of HIP's two forms.
pub(super) struct Arguments {
    /// A pointer to each argument.
    pub(super) each: In<In<u8>>,
    /// Pairs of a key and a pointer, which name a buffer and its size.
    pub(super) packed: In<Address>,
}

impl Arguments {
    fn listed(each: In<In<u8>>) -> Self {
        Self { each, packed: In::NULL }
    }

    pub(super) fn read(&self, function: &Function) -> Result<Vec<u8>> {
        const BUFFER: Address = 1;
        const SIZE: Address = 2;
        if !self.packed.is_null() {
            valid(self.each.is_null())?;
            // SAFETY: HIP takes only this sequence, so a list that begins so has the rest, and
            // its pointers are to a size and to a buffer of that size.
            return unsafe {
                valid(self.packed.get()? == BUFFER)?;
                let &[_, buffer, SIZE, size] = self.packed.slice(4)? else {
                    return Err(Status::hipErrorInvalidValue.into());
                };
                let size = In::nested(size as *const usize).get()?.min(function.argument_bytes());
                Ok(In::nested(buffer as *const u8).slice(size)?.to_vec())
            };
        }
        let (places, mut bytes) = (function.kernel.arguments(), vec![0; function.argument_bytes()]);
        // SAFETY: the caller passed one pointer for each of the kernel's parameters, to a value
        // of that parameter's type.
        unsafe {
            for (place, value) in places.iter().zip(self.each.slice(places.len())?) {
                bytes[place.offset..][..place.size].copy_from_slice(value.slice(place.size)?);
            }
        }
        Ok(bytes)
    }
}

/// A launch, and the events to record around it unless they are null.
struct Request {
    shape: Shape,
    arguments: Arguments,
    stream: Handle<Stream>,
    events: [Handle<Event>; 2],
}

impl Request {
    fn new(shape: Shape, arguments: Arguments, stream: Handle<Stream>) -> Self {
        Self { shape, arguments, stream, events: [Handle::NULL; 2] }
    }

    fn of_stub(self, caller: &Caller<'_>, stub: Address) -> Result {
        self.submit(caller, &caller.function_at(stub, caller.stream_info(self.stream)?.device)?)
    }

    fn of_module(self, caller: &Caller<'_>, function: Handle<Function>) -> Result {
        let (function, device) =
            (caller.function(function)?, caller.stream_info(self.stream)?.device);
        if function.device != device {
            let (name, home) = (function.kernel.name(), function.device);
            let report =
                format!("cannot launch {name} on device {device}: it was loaded on device {home}");
            return Err(Error::new(Status::hipErrorInvalidDevice, report));
        }
        self.submit(caller, &function)
    }

    fn submit(&self, caller: &Caller<'_>, function: &Function) -> Result {
        let work = Work::Kernel(function.launch(
            caller.runtime,
            self.shape,
            self.arguments.read(function)?,
        )?);
        let record = |event| {
            if event == Handle::NULL { Ok(()) } else { caller.record_event(event, self.stream) }
        };
        record(self.events[0])?;
        caller.submit(self.stream, Action::Work(work))?;
        record(self.events[1])
    }
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn hipLaunchKernel(
    stub: Address,
    grid: dim3,
    block: dim3,
    arguments: In<In<u8>>,
    lds: usize,
    stream: Handle<Stream>,
) -> Status {
    hipExtLaunchKernel(stub, grid, block, arguments, lds, stream, Handle::NULL, Handle::NULL, 0)
}

/// The only flag allows a launch to overtake its stream, which it need not do.
#[unsafe(no_mangle)]
extern "C" fn hipExtLaunchKernel(
    stub: Address,
    grid: dim3,
    block: dim3,
    arguments: In<In<u8>>,
    lds: usize,
    stream: Handle<Stream>,
    start: Handle<Event>,
    stop: Handle<Event>,
    _flags: c_int,
) -> Status {
    call(|caller| {
        let shape = Shape::of_grid(axes(grid), axes(block), lds)?;
        let request = Request::new(shape, Arguments::listed(arguments), stream);
        Request { events: [start, stop], ..request }.of_stub(caller, stub)
    })
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn hipLaunchCooperativeKernel(
    stub: Address,
    grid: dim3,
    block: dim3,
    arguments: In<In<u8>>,
    lds: c_uint,
    stream: Handle<Stream>,
) -> Status {
    call(|caller| {
        let shape = Shape {
            is_cooperative: true,
            ..Shape::of_grid(axes(grid), axes(block), lds as usize)?
        };
        Request::new(shape, Arguments::listed(arguments), stream).of_stub(caller, stub)
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipModuleLaunchKernel(
    function: Handle<Function>,
    grid_x: u32,
    grid_y: u32,
    grid_z: u32,
    block_x: u32,
    block_y: u32,
    block_z: u32,
    lds: c_uint,
    stream: Handle<Stream>,
    each: In<In<u8>>,
    packed: In<Address>,
) -> Status {
    call(|caller| {
        let grid = [grid_x, grid_y, grid_z];
        valid(grid.iter().zip(&MAX_GRID).all(|(size, limit)| size <= limit))?;
        let shape = Shape::of_grid(grid, [block_x, block_y, block_z], lds as usize)?;
        Request::new(shape, Arguments { each, packed }, stream).of_module(caller, function)
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipModuleLaunchCooperativeKernel(
    function: Handle<Function>,
    grid_x: u32,
    grid_y: u32,
    grid_z: u32,
    block_x: u32,
    block_y: u32,
    block_z: u32,
    lds: c_uint,
    stream: Handle<Stream>,
    arguments: In<In<u8>>,
) -> Status {
    call(|caller| {
        let shape =
            Shape::of_grid([grid_x, grid_y, grid_z], [block_x, block_y, block_z], lds as usize)?;
        let shape = Shape { is_cooperative: true, ..shape };
        Request::new(shape, Arguments::listed(arguments), stream).of_module(caller, function)
    })
}

/// This one counts threads, not workgroups.
#[unsafe(no_mangle)]
extern "C" fn hipExtModuleLaunchKernel(
    function: Handle<Function>,
    threads_x: u32,
    threads_y: u32,
    threads_z: u32,
    block_x: u32,
    block_y: u32,
    block_z: u32,
    dynamic_lds: usize,
    stream: Handle<Stream>,
    each: In<In<u8>>,
    packed: In<Address>,
    start: Handle<Event>,
    stop: Handle<Event>,
    _flags: u32,
) -> Status {
    call(|caller| {
        let threads = [threads_x, threads_y, threads_z];
        let block = [block_x.min(threads_x), block_y.min(threads_y), block_z.min(threads_z)];
        let shape = Shape { threads, block, dynamic_lds, is_cooperative: false };
        let arguments = Arguments { each, packed };
        Request { shape, arguments, stream, events: [start, stop] }.of_module(caller, function)
    })
}

/// The same function as C++ names it, which programs built with older headers import.
#[unsafe(naked)]
#[unsafe(no_mangle)]
extern "C" fn _Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j()
 {
    std::arch::naked_asm!("jmp {}@PLT", sym hipExtModuleLaunchKernel);
}

/// What stands between `<<<` and `>>>`, on its way from the call site to the kernel's stub.
struct Configuration {
    grid: dim3,
    block: dim3,
    lds: usize,
    stream: Handle<Stream>,
    /// Filled only by `hipSetupArgument`.
    arguments: Vec<u8>,
}

/// Far beyond what any kernel takes.
const MAX_ARGUMENT_BYTES: usize = 1 << 20;

/// Uses the thread's stack of configurations: one launch's arguments may contain another launch.
fn configurations<T>(body: impl FnOnce(&mut Vec<Configuration>) -> Option<T>) -> Result<T> {
    thread_local! {
        // Without a destructor it also serves launches from other destructors. It is freed
        // whenever it is empty, so a thread leaks nothing.
        static STACK: RefCell<ManuallyDrop<Vec<Configuration>>> =
            const { RefCell::new(ManuallyDrop::new(Vec::new())) };
    }
    STACK.with_borrow_mut(|stack| {
        let outcome = body(stack);
        stack.shrink_to_fit();
        Ok(outcome.ok_or(Status::hipErrorMissingConfiguration)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn __hipPushCallConfiguration(
    grid: dim3,
    block: dim3,
    lds: usize,
    stream: Handle<Stream>,
) -> Status {
    call(|_| {
        configurations(|stack| {
            stack.push(Configuration { grid, block, lds, stream, arguments: Vec::new() });
            Some(())
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn __hipPopCallConfiguration(
    grid: Out<dim3>,
    block: Out<dim3>,
    lds: Out<usize>,
    stream: Out<Handle<Stream>>,
) -> Status {
    call(|_| {
        let it = configurations(Vec::pop)?;
        grid.set(it.grid).and(block.set(it.block)).and(lds.set(it.lds)).and(stream.set(it.stream))
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipConfigureCall(
    grid: dim3,
    block: dim3,
    lds: usize,
    stream: Handle<Stream>,
) -> Status {
    __hipPushCallConfiguration(grid, block, lds, stream)
}

#[unsafe(no_mangle)]
extern "C" fn hipSetupArgument(value: In<u8>, size: usize, offset: usize) -> Status {
    call(|_| {
        valid(offset.saturating_add(size) <= MAX_ARGUMENT_BYTES)?;
        // SAFETY: `size` is the value's.
        let value = unsafe { value.slice(size) }?;
        configurations(|stack| {
            let bytes = &mut stack.last_mut()?.arguments;
            bytes.resize(bytes.len().max(offset + size), 0);
            bytes[offset..][..size].copy_from_slice(value);
            Some(())
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipLaunchByPtr(stub: Address) -> Status {
    call(|caller| {
        let it = configurations(Vec::pop)?;
        let function = caller.function_at(stub, caller.stream_info(it.stream)?.device)?;
        let shape = Shape::of_grid(axes(it.grid), axes(it.block), it.lds)?;
        let work = Work::Kernel(function.launch(caller.runtime, shape, it.arguments)?);
        caller.submit(it.stream, Action::Work(work)).map(drop)
    })
}

//! The nodes of a graph: adding each kind, and changing its parameters before or after instantiation.

use rock_hip_sys as sys;
use sys::{hipGraphNodeType as Type, hipMemcpyKind as Direction};

use super::argument::{Address, In, Out};
use super::call;
use super::copy_request::Request;
use super::launch::{Arguments, axes};
use super::stream::host_function;
use crate::error::{Result, Status, valid};
use crate::event::Event;
use crate::graph::{Action, Executable, Graph, Node};
use crate::handle::Handle;
use crate::launch::Shape;
use crate::memory::{Surface, Transfer};
use crate::runtime::Caller;
use crate::work::Work;

/// Where an action goes.
enum Place {
    /// A new node, after a list of others.
    New(Out<Handle<Node>>, Handle<Graph>, In<Handle<Node>>, usize),
    Existing(Handle<Node>),
    Instantiated(Handle<Executable>, Handle<Node>),
}

impl Place {
    fn put(self, make: impl FnOnce(&Caller<'_>) -> Result<Action>) -> Status {
        call(|caller| {
            let action = make(caller)?;
            let mut state = caller.runtime.state();
            match self {
                Self::New(out, graph, after, count) => {
                    // SAFETY: `count` is the list's length.
                    let after = unsafe { after.slice(count) }?;
                    out.set_with(|| state.graphs.get_mut(graph)?.add(action, after))
                }
                Self::Existing(node) => state.graph_of(node)?.nodes.get_mut(node)?.replace(action),
                Self::Instantiated(executable, node) => state
                    .executables
                    .get_mut(executable)?
                    .graph
                    .nodes
                    .get_mut(node)?
                    .replace(action),
            }
        })
    }
}

fn kernel(caller: &Caller<'_>, parameters: &In<sys::hipKernelNodeParams>) -> Result<Action> {
    let it = parameters.get()?;
    let function = caller.function_at(it.func as Address, caller.device())?;
    // SAFETY: these fields mean what a launch's parameters of the same names do.
    let arguments = unsafe {
        Arguments { each: In::nested(it.kernelParams.cast()), packed: In::nested(it.extra.cast()) }
    };
    let shape = Shape::of_grid(axes(it.gridDim), axes(it.blockDim), it.sharedMemBytes as usize)?;
    function
        .launch(caller.runtime, shape, arguments.read(&function)?)
        .map(Work::Kernel)
        .map(Action::Work)
}

fn transfer(transfer: Option<Transfer>) -> Result<Action> {
    Ok(Action::Work(Work::Transfer(transfer.ok_or(Status::hipErrorInvalidValue)?)))
}

fn solid_copy(caller: &Caller<'_>, parameters: &In<sys::hipMemcpy3DParms>) -> Result<Action> {
    transfer(Request::solid(&parameters.get()?)?.check(caller)?)
}

fn fill(caller: &Caller<'_>, parameters: &In<sys::hipMemsetParams>) -> Result<Action> {
    let it = parameters.get()?;
    valid([1, 2, 4].contains(&it.elementSize))?;
    let element = &it.value.to_le_bytes()[..it.elementSize as usize];
    let to = Surface { start: it.dst as Address, pitch: it.pitch, rows: it.height };
    transfer(Transfer::fill(&caller.runtime.memory(), to, element, [it.width, it.height, 1])?)
}

fn host(parameters: &In<sys::hipHostNodeParams>) -> Result<Action> {
    parameters.get().and_then(|it| host_function(it.fn_, it.userData as Address))
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphAddKernelNode(
    out: Out<Handle<Node>>,
    graph: Handle<Graph>,
    after: In<Handle<Node>>,
    count: usize,
    it: In<sys::hipKernelNodeParams>,
) -> Status {
    Place::New(out, graph, after, count).put(|caller| kernel(caller, &it))
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphKernelNodeSetParams(
    node: Handle<Node>,
    it: In<sys::hipKernelNodeParams>,
) -> Status {
    Place::Existing(node).put(|caller| kernel(caller, &it))
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphExecKernelNodeSetParams(
    executable: Handle<Executable>,
    node: Handle<Node>,
    it: In<sys::hipKernelNodeParams>,
) -> Status {
    Place::Instantiated(executable, node).put(|caller| kernel(caller, &it))
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphAddMemcpyNode(
    out: Out<Handle<Node>>,
    graph: Handle<Graph>,
    after: In<Handle<Node>>,
    count: usize,
    it: In<sys::hipMemcpy3DParms>,
) -> Status {
    Place::New(out, graph, after, count).put(|caller| solid_copy(caller, &it))
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphMemcpyNodeSetParams(
    node: Handle<Node>,
    it: In<sys::hipMemcpy3DParms>,
) -> Status {
    Place::Existing(node).put(|caller| solid_copy(caller, &it))
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphExecMemcpyNodeSetParams(
    executable: Handle<Executable>,
    node: Handle<Node>,
    it: In<sys::hipMemcpy3DParms>,
) -> Status {
    Place::Instantiated(executable, node).put(|caller| solid_copy(caller, &it))
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphAddMemcpyNode1D(
    out: Out<Handle<Node>>,
    graph: Handle<Graph>,
    after: In<Handle<Node>>,
    count: usize,
    to: Address,
    from: Address,
    size: usize,
    direction: Direction,
) -> Status {
    Place::New(out, graph, after, count)
        .put(|caller| transfer(Request::linear(to, from, size, direction).check(caller)?))
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphMemcpyNodeSetParams1D(
    node: Handle<Node>,
    to: Address,
    from: Address,
    size: usize,
    direction: Direction,
) -> Status {
    Place::Existing(node)
        .put(|caller| transfer(Request::linear(to, from, size, direction).check(caller)?))
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphExecMemcpyNodeSetParams1D(
    executable: Handle<Executable>,
    node: Handle<Node>,
    to: Address,
    from: Address,
    size: usize,
    direction: Direction,
) -> Status {
    Place::Instantiated(executable, node)
        .put(|caller| transfer(Request::linear(to, from, size, direction).check(caller)?))
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphAddMemsetNode(
    out: Out<Handle<Node>>,
    graph: Handle<Graph>,
    after: In<Handle<Node>>,
    count: usize,
    it: In<sys::hipMemsetParams>,
) -> Status {
    Place::New(out, graph, after, count).put(|caller| fill(caller, &it))
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphMemsetNodeSetParams(
    node: Handle<Node>,
    it: In<sys::hipMemsetParams>,
) -> Status {
    Place::Existing(node).put(|caller| fill(caller, &it))
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphExecMemsetNodeSetParams(
    executable: Handle<Executable>,
    node: Handle<Node>,
    it: In<sys::hipMemsetParams>,
) -> Status {
    Place::Instantiated(executable, node).put(|caller| fill(caller, &it))
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphAddHostNode(
    out: Out<Handle<Node>>,
    graph: Handle<Graph>,
    after: In<Handle<Node>>,
    count: usize,
    it: In<sys::hipHostNodeParams>,
) -> Status {
    Place::New(out, graph, after, count).put(|_| host(&it))
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphHostNodeSetParams(
    node: Handle<Node>,
    it: In<sys::hipHostNodeParams>,
) -> Status {
    Place::Existing(node).put(|_| host(&it))
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphExecHostNodeSetParams(
    executable: Handle<Executable>,
    node: Handle<Node>,
    it: In<sys::hipHostNodeParams>,
) -> Status {
    Place::Instantiated(executable, node).put(|_| host(&it))
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphAddEventRecordNode(
    out: Out<Handle<Node>>,
    graph: Handle<Graph>,
    after: In<Handle<Node>>,
    count: usize,
    event: Handle<Event>,
) -> Status {
    Place::New(out, graph, after, count)
        .put(|caller| caller.runtime.state().events.get(event).map(|_| Action::Record(event)))
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphAddEventWaitNode(
    out: Out<Handle<Node>>,
    graph: Handle<Graph>,
    after: In<Handle<Node>>,
    count: usize,
    event: Handle<Event>,
) -> Status {
    Place::New(out, graph, after, count)
        .put(|caller| caller.runtime.state().events.get(event).map(|_| Action::Wait(event)))
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphAddChildGraphNode(
    out: Out<Handle<Node>>,
    graph: Handle<Graph>,
    after: In<Handle<Node>>,
    count: usize,
    child: Handle<Graph>,
) -> Status {
    Place::New(out, graph, after, count)
        .put(|caller| Ok(caller.runtime.state().graphs.get(child)?.instantiate()?.action()))
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphAddEmptyNode(
    out: Out<Handle<Node>>,
    graph: Handle<Graph>,
    after: In<Handle<Node>>,
    count: usize,
) -> Status {
    Place::New(out, graph, after, count).put(|_| Ok(Action::Work(Work::Nothing)))
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphDestroyNode(node: Handle<Node>) -> Status {
    call(|caller| caller.runtime.state().graph_of(node)?.remove(node))
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphNodeGetType(node: Handle<Node>, out: Out<Type>) -> Status {
    call(|caller| {
        out.set(match &caller.runtime.state().graph_of(node)?.nodes.get(node)?.action {
            Action::Work(Work::Kernel(_)) => Type::hipGraphNodeTypeKernel,
            Action::Work(Work::Transfer(it)) if it.is_fill() => Type::hipGraphNodeTypeMemset,
            Action::Work(Work::Transfer(_)) => Type::hipGraphNodeTypeMemcpy,
            Action::Work(Work::Callback(_)) => Type::hipGraphNodeTypeHost,
            Action::Work(Work::Allocate(_)) => Type::hipGraphNodeTypeMemAlloc,
            Action::Work(Work::Free(_)) => Type::hipGraphNodeTypeMemFree,
            Action::Work(Work::Nothing) => Type::hipGraphNodeTypeEmpty,
            Action::Work(Work::Stamp(_)) | Action::Record(_) => Type::hipGraphNodeTypeEventRecord,
            Action::Wait(_) => Type::hipGraphNodeTypeWaitEvent,
            Action::Graph(_) => Type::hipGraphNodeTypeGraph,
        })
    })
}

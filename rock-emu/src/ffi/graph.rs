//! Whole graphs: their edges, and instantiating, updating and launching them.

use std::ffi::{c_char, c_uint};
use std::iter;

use rock_hip_sys::hipGraphExecUpdateResult as Update;

use super::argument::{In, Out};
use super::call;
use crate::error::{Result, Status, valid};
use crate::graph::{Executable, Graph, Mismatch, Node};
use crate::handle::Handle;
use crate::queue::Stream;

#[unsafe(no_mangle)]
extern "C" fn hipGraphCreate(out: Out<Handle<Graph>>, flags: c_uint) -> Status {
    call(|caller| {
        valid(flags == 0)?;
        out.set_with(|| Ok(caller.runtime.state().graphs.insert(Graph::new())))
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphClone(out: Out<Handle<Graph>>, original: Handle<Graph>) -> Status {
    call(|caller| {
        let graphs = &mut caller.runtime.state().graphs;
        let copy = graphs.get(original)?.duplicate();
        out.set_with(|| Ok(graphs.insert(copy)))
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphDestroy(graph: Handle<Graph>) -> Status {
    call(|caller| caller.runtime.state().graphs.remove(graph).map(drop))
}

fn set_edges(
    graph: Handle<Graph>,
    from: &In<Handle<Node>>,
    to: &In<Handle<Node>>,
    count: usize,
    present: bool,
) -> Status {
    call(|caller| {
        let mut state = caller.runtime.state();
        let graph = state.graphs.get_mut(graph)?;
        // SAFETY: `count` is the length of both arrays.
        let mut edges = unsafe { iter::zip(from.slice(count)?, to.slice(count)?) };
        edges.try_for_each(|(&from, &to)| graph.set_edge(from, to, present))
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphAddDependencies(
    graph: Handle<Graph>,
    from: In<Handle<Node>>,
    to: In<Handle<Node>>,
    count: usize,
) -> Status {
    set_edges(graph, &from, &to, count, true)
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphRemoveDependencies(
    graph: Handle<Graph>,
    from: In<Handle<Node>>,
    to: In<Handle<Node>>,
    count: usize,
) -> Status {
    set_edges(graph, &from, &to, count, false)
}

/// An array of the caller's, and the nodes that belong in it.
type Column<'a> = (&'a Out<Handle<Node>>, Vec<Handle<Node>>);

/// HIP's way with lists: `count` brings the room in the arrays and takes the number written. With
/// null arrays it takes the number there are.
fn list<const N: usize>(columns: [Column<'_>; N], count: &Out<usize>) -> Result {
    let length = columns[0].1.len();
    if columns.iter().all(|(array, _)| array.is_null()) {
        return count.set(length);
    }
    valid(columns.iter().all(|(array, _)| !array.is_null()))?;
    let room = count.get()?;
    for (array, nodes) in columns {
        // SAFETY: the caller gave `room` as the array's length.
        unsafe { array.set_all(nodes.into_iter().chain(iter::repeat(Handle::NULL)).take(room)) };
    }
    count.set(length.min(room))
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphGetNodes(
    graph: Handle<Graph>,
    out: Out<Handle<Node>>,
    count: Out<usize>,
) -> Status {
    call(|caller| {
        let state = caller.runtime.state();
        list([(&out, state.graphs.get(graph)?.nodes.iter().map(|it| it.0).collect())], &count)
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphGetRootNodes(
    graph: Handle<Graph>,
    out: Out<Handle<Node>>,
    count: Out<usize>,
) -> Status {
    call(|caller| {
        let state = caller.runtime.state();
        let roots = state.graphs.get(graph)?.nodes.iter().filter(|(_, node)| node.after.is_empty());
        list([(&out, roots.map(|it| it.0).collect())], &count)
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphGetEdges(
    graph: Handle<Graph>,
    from: Out<Handle<Node>>,
    to: Out<Handle<Node>>,
    count: Out<usize>,
) -> Status {
    call(|caller| {
        let (sources, targets) = caller.runtime.state().graphs.get(graph)?.edges().unzip();
        list([(&from, sources), (&to, targets)], &count)
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphNodeGetDependencies(
    node: Handle<Node>,
    out: Out<Handle<Node>>,
    count: Out<usize>,
) -> Status {
    call(|caller| {
        let after = caller.runtime.state().graph_of(node)?.nodes.get(node)?.after.clone();
        list([(&out, after)], &count)
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphNodeGetDependentNodes(
    node: Handle<Node>,
    out: Out<Handle<Node>>,
    count: Out<usize>,
) -> Status {
    call(|caller| list([(&out, caller.runtime.state().graph_of(node)?.dependents(node))], &count))
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphInstantiate(
    out: Out<Handle<Executable>>,
    graph: Handle<Graph>,
    _bad_node: Out<Handle<Node>>,
    _log: Out<c_char>,
    _log_size: usize,
) -> Status {
    hipGraphInstantiateWithFlags(out, graph, 0)
}

/// The flags concern priorities, uploading and memory left from the last launch, none of which
/// makes a difference here.
#[unsafe(no_mangle)]
extern "C" fn hipGraphInstantiateWithFlags(
    out: Out<Handle<Executable>>,
    graph: Handle<Graph>,
    flags: u64,
) -> Status {
    call(|caller| {
        valid(flags < 16)?;
        let mut state = caller.runtime.state();
        let executable = state.graphs.get(graph)?.instantiate()?;
        out.set_with(|| Ok(state.executables.insert(executable)))
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphExecUpdate(
    executable: Handle<Executable>,
    graph: Handle<Graph>,
    bad_node: Out<Handle<Node>>,
    result: Out<Update>,
) -> Status {
    call(|caller| {
        valid(!bad_node.is_null() && !result.is_null())?;
        let state = &mut *caller.runtime.state();
        let (why, node) =
            match state.executables.get_mut(executable)?.update(state.graphs.get(graph)?) {
                Ok(()) => return result.set(Update::hipGraphExecUpdateSuccess),
                Err(Mismatch::Topology) => {
                    (Update::hipGraphExecUpdateErrorTopologyChanged, Handle::NULL)
                }
                Err(Mismatch::Kind(node)) => (Update::hipGraphExecUpdateErrorNodeTypeChanged, node),
            };
        result.set(why).and(bad_node.set(node))?;
        Err(Status::hipErrorGraphExecUpdateFailure.into())
    })
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn hipGraphLaunch(
    executable: Handle<Executable>,
    stream: Handle<Stream>,
) -> Status {
    call(|caller| caller.launch_graph(executable, stream))
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphUpload(executable: Handle<Executable>, stream: Handle<Stream>) -> Status {
    call(|caller| {
        caller.stream_info(stream)?;
        caller.runtime.state().executables.get(executable).map(drop)
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphExecDestroy(executable: Handle<Executable>) -> Status {
    call(|caller| caller.runtime.state().executables.remove(executable).map(drop))
}

//! Finding a node's graph, and launching a graph.

use crate::error::{Result, Status};
use crate::graph::{Executable, Graph, Node};
use crate::handle::Handle;
use crate::queue::Stream;
use crate::runtime::{Caller, State};

impl State {
    /// The graph that holds a node.
    pub(crate) fn graph_of(&mut self, node: Handle<Node>) -> Result<&mut Graph> {
        let graph = self.graphs.values_mut().find(|graph| graph.nodes.get(node).is_ok());
        Ok(graph.ok_or(Status::hipErrorInvalidValue)?)
    }
}

impl Caller<'_> {
    pub(crate) fn launch_graph(&self, graph: Handle<Executable>, stream: Handle<Stream>) -> Result {
        let action = self.runtime.state().executables.get(graph)?.action();
        self.submit(stream, action).map(drop)
    }
}

//! Graphs of work, and their executable form: one order that the edges allow.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap};
use std::mem::discriminant;
use std::sync::Arc;

use crate::error::{Result, Status, valid};
use crate::event::Event;
use crate::handle::{Handle, Table};
use crate::work::Work;

/// What a node does, or a call submits.
#[derive(Clone)]
pub(crate) enum Action {
    Work(Work),
    Record(Handle<Event>),
    Wait(Handle<Event>),
    /// A whole graph, already put in order.
    Graph(Arc<[Action]>),
}

impl Action {
    fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Work(Work::Transfer(a)), Self::Work(Work::Transfer(b))) => {
                a.is_fill() == b.is_fill()
            }
            (Self::Work(a), Self::Work(b)) => discriminant(a) == discriminant(b),
            _ => discriminant(self) == discriminant(other),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Node {
    pub(crate) action: Action,
    pub(crate) after: Vec<Handle<Node>>,
}

impl Node {
    /// Gives the node new parameters, for an action of the same kind.
    pub(crate) fn replace(&mut self, action: Action) -> Result {
        valid(self.action.is_like(&action))?;
        self.action = action;
        Ok(())
    }
}

#[derive(Clone)]
pub(crate) struct Graph {
    pub(crate) nodes: Table<Node>,
}

impl Graph {
    pub(crate) fn new() -> Self {
        Self { nodes: Table::new(Status::hipErrorInvalidValue) }
    }

    pub(crate) fn add(&mut self, action: Action, after: &[Handle<Node>]) -> Result<Handle<Node>> {
        let mut seen = BTreeSet::new();
        for &node in after {
            valid(self.nodes.get(node).is_ok() && seen.insert(node))?;
        }
        Ok(self.nodes.insert(Node { action, after: after.to_vec() }))
    }

    pub(crate) fn remove(&mut self, node: Handle<Node>) -> Result {
        self.nodes.remove(node)?;
        self.nodes.values_mut().for_each(|other| other.after.retain(|&before| before != node));
        Ok(())
    }

    /// Adds an edge that is not there, or removes one that is.
    pub(crate) fn set_edge(
        &mut self,
        from: Handle<Node>,
        to: Handle<Node>,
        present: bool,
    ) -> Result {
        self.nodes.get(from)?;
        let after = &mut self.nodes.get_mut(to)?.after;
        valid(from != to && after.contains(&from) != present)?;
        after.retain(|&node| node != from);
        after.extend(present.then_some(from));
        Ok(())
    }

    pub(crate) fn edges(&self) -> impl Iterator<Item = (Handle<Node>, Handle<Node>)> {
        self.nodes.iter().flat_map(|(to, node)| node.after.iter().map(move |&from| (from, to)))
    }

    pub(crate) fn dependents(&self, node: Handle<Node>) -> Vec<Handle<Node>> {
        self.edges().filter(|&(from, _)| from == node).map(|(_, to)| to).collect()
    }

    /// The same graph, with nodes that have handles of their own.
    pub(crate) fn duplicate(&self) -> Self {
        let mut copy = Self::new();
        let twins: BTreeMap<_, _> =
            self.nodes.iter().map(|(old, node)| (old, copy.nodes.insert(node.clone()))).collect();
        copy.nodes.values_mut().flat_map(|node| &mut node.after).for_each(|it| *it = twins[it]);
        copy
    }

    /// Of the nodes that are ready the newest goes first, which exposes a missing edge.
    fn order(&self) -> Result<Vec<Handle<Node>>> {
        let mut unmet: BTreeMap<_, _> =
            self.nodes.iter().map(|(handle, node)| (handle, node.after.len())).collect();
        let mut dependents = BTreeMap::<_, Vec<_>>::new();
        self.edges().for_each(|(from, to)| dependents.entry(from).or_default().push(to));
        let mut ready: BinaryHeap<_> =
            unmet.extract_if(.., |_, n| *n == 0).map(|it| it.0).collect();
        let mut order = Vec::new();
        while let Some(node) = ready.pop() {
            order.push(node);
            for dependent in dependents.remove(&node).unwrap_or_default() {
                let left = unmet.remove(&dependent).unwrap_or(1) - 1;
                if left == 0 {
                    ready.push(dependent);
                } else {
                    unmet.insert(dependent, left);
                }
            }
        }
        // What is left lies on a cycle, or behind one.
        valid(unmet.is_empty()).map(|()| order)
    }

    pub(crate) fn instantiate(&self) -> Result<Executable> {
        Ok(Executable { order: self.order()?, graph: self.clone() })
    }

    /// Each node's predecessors by position, which is how two graphs are compared.
    fn shape(&self) -> Vec<Vec<usize>> {
        let handles: Vec<_> = self.nodes.iter().map(|(handle, _)| handle).collect();
        let positions = |node: &Node| {
            let mut after: Vec<_> =
                node.after.iter().flat_map(|it| handles.binary_search(it)).collect();
            after.sort_unstable();
            after
        };
        self.nodes.iter().map(|(_, node)| positions(node)).collect()
    }
}

/// A copy of a graph, whose nodes keep the original's handles.
pub(crate) struct Executable {
    pub(crate) graph: Graph,
    order: Vec<Handle<Node>>,
}

/// Why an executable cannot take another graph's parameters.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Mismatch {
    Topology,
    Kind(Handle<Node>),
}

impl Executable {
    pub(crate) fn action(&self) -> Action {
        let nodes = self.order.iter().flat_map(|&node| self.graph.nodes.get(node));
        Action::Graph(nodes.map(|node| node.action.clone()).collect())
    }

    /// Takes all of another graph's parameters, or none.
    pub(crate) fn update(&mut self, new: &Graph) -> std::result::Result<(), Mismatch> {
        if self.graph.shape() != new.shape() {
            return Err(Mismatch::Topology);
        }
        let mut updated = self.graph.clone();
        for (old, (handle, new)) in updated.nodes.values_mut().zip(new.nodes.iter()) {
            old.replace(new.action.clone()).map_err(|_| Mismatch::Kind(handle))?;
        }
        self.graph = updated;
        Ok(())
    }
}

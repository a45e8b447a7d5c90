//! What all plans share: an engine, a workspace, and the checks of their operands.

use std::ffi::c_void;
use std::marker::PhantomData;

use rock_array::{IntoView, IntoViewMut, Packed};
use rock_hip::library::Workspace;
use rock_hip::{Pod, Stream};
use rock_kernels::nn::{Operands, Problem};

use crate::engine::Chosen;
use crate::error::require;
use crate::operation::result_shape;
use crate::tensor::{memory_order, shape_in};
use crate::{Element, Engine, Operation, Result, Shape, TensorMut, TensorRef};

/// An operation `O` on tensors of `T` with fixed shapes, on one stream.
///
/// Making one chooses an algorithm, compiles its kernels unless they are cached, and allocates its
/// workspace; it cannot be done during a capture. Running one only queues work.
///
/// Threads may share it. A lock serialises their calls.
///
/// No tensor is both read and written, except by [`run_in_place`](Self::run_in_place).
#[derive(Debug)]
pub struct Plan<T: Element, O: Operation> {
    pub(crate) operation: O,
    pub(crate) problem: Problem,
    chosen: Chosen,
    workspace: Workspace,
    element: PhantomData<T>,
}

impl<T: Element, O: Operation> Plan<T, O> {
    /// A plan for inputs of this shape, on our kernels.
    pub fn new(stream: &Stream, operation: O, input: Shape) -> Result<Self> {
        Self::with_engine(stream, operation, input, Engine::Kernels)
    }

    /// A plan on `engine`, or the reason why that cannot serve.
    pub fn with_engine(
        stream: &Stream,
        operation: O,
        input: Shape,
        engine: Engine,
    ) -> Result<Self> {
        let problem = operation.problem(T::KIND, input)?;
        require!(
            !stream.is_capturing()?,
            Capturing,
            "cannot make a plan during a capture; do it before"
        );
        let chosen = Chosen::new(stream, &problem, engine)?;
        let workspace = Workspace::new(stream, chosen.workspace_bytes())?;
        Ok(Self { operation, problem, chosen, workspace, element: PhantomData })
    }

    /// The engine that runs it.
    pub fn engine(&self) -> Engine {
        self.chosen.engine()
    }

    /// The engine's name for the kernel or solver that it chose. It is for display, and may change.
    pub fn algorithm(&self) -> &str {
        self.chosen.algorithm()
    }

    /// The bytes of device memory that the plan keeps for its own use.
    pub fn workspace_bytes(&self) -> usize {
        self.chosen.workspace_bytes()
    }

    /// The shape of the tensor that it writes.
    pub fn output_shape(&self) -> Shape {
        result_shape(&self.problem)
    }

    /// The stream that it works on, and that its tensors must belong to.
    pub fn stream(&self) -> &Stream {
        self.workspace.stream()
    }

    /// The input called `name` in the plan's layout, if it is of this stream and has this shape.
    pub(crate) fn read<'a>(
        &self,
        name: &str,
        tensor: TensorRef<'a, T>,
        shape: Shape,
    ) -> Result<Input<'a, T>> {
        self.check(name, tensor, shape)?;
        tensor.0.packed(&memory_order(shape.layout())).map(Input)
    }

    /// Gives `queue` the address of the output called `name`, checked and laid out likewise.
    pub(crate) fn write(
        &self,
        name: &str,
        mut tensor: TensorMut<'_, T>,
        shape: Shape,
        queue: impl FnOnce(Address) -> Result<()>,
    ) -> Result<()> {
        self.check(name, (&tensor).into(), shape)?;
        tensor.0.with_packed(&memory_order(shape.layout()), |mut slice| {
            queue(slice.as_mut_ptr().cast())
        })
    }

    /// [`read`](Self::read), for `len` elements in row-major order.
    pub(crate) fn read_list<'a, U: Pod>(
        &self,
        name: &str,
        list: impl IntoView<'a, U>,
        len: usize,
    ) -> Result<Input<'a, U>> {
        let list = list.into_view();
        self.check_list(name, list.stream(), list.len(), len)?;
        list.packed(&Vec::from_iter(0..list.shape().len())).map(Input)
    }

    pub(crate) fn write_list<'a, U: Pod>(
        &self,
        name: &str,
        list: impl IntoViewMut<'a, U>,
        len: usize,
        queue: impl FnOnce(Address) -> Result<()>,
    ) -> Result<()> {
        let mut list = list.into_view_mut();
        self.check_list(name, list.stream(), list.len(), len)?;
        list.with_packed(&Vec::from_iter(0..list.shape().len()), |mut slice| {
            queue(slice.as_mut_ptr().cast())
        })
    }

    pub(crate) fn check(&self, name: &str, tensor: TensorRef<'_, T>, needed: Shape) -> Result<()> {
        let is_same = shape_in(&tensor.0, needed.layout()) == needed;
        require!(
            is_same,
            Shape,
            "the {name} is {}, and the plan was made for {needed}",
            tensor.shape()
        );
        self.check_list(name, tensor.0.stream(), tensor.0.len(), needed.elements())
    }

    pub(crate) fn check_list(
        &self,
        name: &str,
        owner: &Stream,
        given: usize,
        len: usize,
    ) -> Result<()> {
        require!(
            owner == self.stream(),
            WrongStream,
            "the {name} belongs to another stream than the plan; move it with `move_to`"
        );
        require!(given == len, Shape, "the {name} has {given} elements, and the plan needs {len}");
        Ok(())
    }

    /// Queues the operation from `input` to `output`.
    ///
    /// # Safety
    ///
    /// `others` are its other operands, as [`queue`](Self::queue) requires them.
    pub(crate) unsafe fn queue_between(
        &self,
        input: TensorRef<'_, T>,
        output: TensorMut<'_, T>,
        others: Operands,
    ) -> Result<()> {
        let input = self.read("input", input, self.problem.input)?;
        self.write("output", output, self.problem.output, |output| {
            // SAFETY: these two have been checked, and the caller vouches for the others.
            unsafe { self.queue(Operands { input: input.address(), output, ..others }) }
        })
    }

    /// Queues the operation, with the workspace.
    ///
    /// # Safety
    ///
    /// The operands are all that the operation needs. Each is the address of a live [`Input`], or
    /// if the operation writes it, was given by a `write` or `write_list` that has not returned.
    pub(crate) unsafe fn queue(&self, operands: Operands) -> Result<()> {
        self.workspace.with(|mut workspace| {
            let workspace = workspace.as_mut_ptr().cast();
            // SAFETY: the caller's promise. The borrows keep what is written apart from the rest,
            // and all of it is freed in the stream's order.
            unsafe { self.chosen.queue(&Operands { workspace, ..operands }) }
        })
    }
}

type Address = *mut c_void;

/// A checked input, which may be a temporary copy.
pub(crate) struct Input<'a, T: Pod>(Packed<'a, T>);

impl<T: Pod> Input<'_, T> {
    pub(crate) fn address(&self) -> Address {
        self.0.as_slice().as_ptr().cast_mut().cast()
    }
}

//! What all plans share: an engine, a workspace, and the checks of their operands.

use std::cell::RefCell;
use std::ffi::c_void;
use std::marker::PhantomData;

use rock_hip::{Buffer, Pod, Slice, SliceMut, Stream};
use rock_kernels::nn::{Operands, Problem};

use crate::engine::Chosen;
use crate::error::require;
use crate::operation::result_shape;
use crate::{Element, Engine, Operation, Result, Shape, TensorMut, TensorRef};

/// An operation `O` on tensors of `T` with fixed shapes, on one stream.
///
/// Making one chooses an algorithm, compiles its kernels unless they are cached, and allocates its
/// workspace; it fails while any stream is being captured. Running one only queues work.
///
/// It can move to another thread, but cannot be shared:
///
/// ```compile_fail,E0277
/// # use rock_miopen::*;
/// # let stream = rock_hip::Device::best().unwrap().stream().unwrap();
/// # let shape = Shape::new([1; 4], Layout::Nchw);
/// let plan = Plan::<f32, _>::new(&stream, Activation::Relu, shape).unwrap();
/// std::thread::scope(|scope| scope.spawn(|| plan.engine()).join());
/// ```
///
/// No tensor is both read and written, except by [`run_in_place`](Self::run_in_place):
///
/// ```compile_fail,E0502
/// # use rock_miopen::*;
/// # let stream = rock_hip::Device::best().unwrap().stream().unwrap();
/// let mut x = Tensor::<f32>::zeroed(&stream, Shape::new([1; 4], Layout::Nchw)).unwrap();
/// let plan = Plan::<f32, _>::new(&stream, Softmax::new(Over::Channels), x.shape()).unwrap();
/// plan.run(&x, &mut x);
/// ```
#[derive(Debug)]
pub struct Plan<T: Element, O: Operation> {
    pub(crate) operation: O,
    pub(crate) problem: Problem,
    chosen: Chosen,
    stream: Stream,
    workspace: RefCell<Buffer<u8>>,
    element: PhantomData<T>,
}

impl<T: Element, O: Operation> Plan<T, O> {
    /// A plan for inputs of this shape, on our kernels. Only a gradient is planned on MIOpen.
    pub fn new(stream: &Stream, operation: O, input: Shape) -> Result<Self> {
        Self::choose(stream, operation, input, None)
    }

    /// A plan on `engine`, or the reason why that cannot serve.
    pub fn with_engine(
        stream: &Stream,
        operation: O,
        input: Shape,
        engine: Engine,
    ) -> Result<Self> {
        Self::choose(stream, operation, input, Some(engine))
    }

    fn choose(stream: &Stream, operation: O, input: Shape, engine: Option<Engine>) -> Result<Self> {
        let problem = operation.problem(T::DATA, input)?;
        stream.device().outside_captures("make a plan", || ())?;
        let chosen = Chosen::new(stream, &problem, engine)?;
        let workspace = RefCell::new(Buffer::zeroed(stream, chosen.workspace_bytes())?);
        let stream = stream.clone();
        Ok(Self { operation, problem, chosen, stream, workspace, element: PhantomData })
    }

    /// The engine that runs it.
    pub fn engine(&self) -> Engine {
        self.chosen.engine()
    }

    /// The engine's name for the kernel or solver that it chose. It is for people, and may change.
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
        &self.stream
    }

    pub(crate) fn input_and_output(
        &self,
        input: TensorRef<'_, T>,
        output: TensorMut<'_, T>,
    ) -> Result<Operands> {
        let input = self.read("input", input, self.problem.input)?;
        let output = self.write("output", output, self.problem.output)?;
        Ok(Operands { input, output, ..Operands::NONE })
    }

    /// The address of the operand called `name`, if it is of this stream and has this shape.
    pub(crate) fn read(&self, name: &str, tensor: TensorRef<'_, T>, shape: Shape) -> Address {
        check_same(name, tensor.shape(), shape)?;
        self.read_list(name, tensor.slice, shape.elements())
    }

    pub(crate) fn write(&self, name: &str, tensor: TensorMut<'_, T>, shape: Shape) -> Address {
        check_same(name, tensor.shape(), shape)?;
        self.write_list(name, tensor.slice, shape.elements())
    }

    pub(crate) fn read_list<U: Pod>(&self, name: &str, list: Slice<'_, U>, len: usize) -> Address {
        self.check_list(name, list, len)?;
        Ok(list.as_ptr().cast_mut().cast())
    }

    pub(crate) fn write_list<U: Pod>(
        &self,
        name: &str,
        mut list: SliceMut<'_, U>,
        len: usize,
    ) -> Address {
        self.check_list(name, list.as_slice(), len)?;
        Ok(list.as_mut_ptr().cast())
    }

    fn check_list<U: Pod>(&self, name: &str, list: Slice<'_, U>, len: usize) -> Result<()> {
        require!(
            *list.stream() == self.stream,
            WrongStream,
            "the {name} belongs to another stream than the plan; hand it over with `move_to`"
        );
        let given = list.len();
        require!(given == len, Shape, "the {name} has {given} elements, and the plan needs {len}");
        Ok(())
    }

    /// Queues the operation, with the workspace.
    ///
    /// # Safety
    ///
    /// The operands are all that the operation needs. Each came from one of the methods above, from
    /// `write` or `write_list` if the operation writes it, and is still borrowed.
    pub(crate) unsafe fn queue(&self, operands: Operands) -> Result<()> {
        let mut usual = self.workspace.borrow_mut();
        // Another thread may replay a graph between two kernels of a call, so a recorded call gets
        // a workspace of its own. Taking its address makes the graph keep it.
        let mut recorded = match !usual.is_empty() && self.stream.is_capturing()? {
            // SAFETY: an engine writes its workspace before reading it.
            true => Some(unsafe { Buffer::<u8>::uninit(&self.stream, usual.len())? }),
            false => None,
        };
        let workspace = recorded.as_mut().unwrap_or(&mut usual).as_mut_ptr().cast();
        // SAFETY: the caller's promise. The borrows keep what is written apart from the rest, and
        // all of it is freed in the stream's order.
        unsafe { self.chosen.queue(&Operands { workspace, ..operands }) }
    }
}

type Address = Result<*mut c_void>;

fn check_same(name: &str, given: Shape, needed: Shape) -> Result<()> {
    require!(given == needed, Shape, "the {name} is {given}, and the plan was made for {needed}");
    Ok(())
}

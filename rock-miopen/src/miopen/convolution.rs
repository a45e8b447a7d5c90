//! Convolutions and their gradients, each by a solver that is chosen by its ID.
//!
//! MIOpen's search is not used, since it runs every solver, the wrong ones too. Nor are its fused
//! operations: additions and the activation follow as kernels of their own.

use std::borrow::Cow;

use rock_core::tensile;
use rock_hip::{Device, library};
use rock_kernels::DataType;
use rock_kernels::nn::{self, Activation, Operands, Operation, Problem};
use rock_miopen_sys::{self as sys, miopenConvSolution_t as Solution, miopenStatus_t as Status};

use super::Method;
use super::elementwise::{Activate, Add};
use super::handle::{Handle, Installation, Owned, Tensor, check, ints, is_planar};
use super::solvers::{Case, Pass, Products, Solver};
use crate::Result;

/// More than MIOpen lists for any problem.
const MAX_SOLUTIONS: usize = 32;

/// The usable solvers, in the order of MIOpen's database or else of its estimates.
pub(super) fn methods(
    handle: &Handle,
    problem: &Problem,
    convolution: nn::Convolution,
    installation: &Installation,
) -> Result<Vec<Box<dyn Method>>> {
    let pass = match problem.operation {
        Operation::InputGradient(_) => Pass::InputGradient,
        Operation::FilterGradient(_) => Pass::FilterGradient,
        _ => Pass::Forward,
    };
    let describe = || Descriptors::new(pass, problem, convolution, installation);
    let mut solvers = describe()?.solvers(handle)?;
    // The database may hold only solvers that are barred, and this one takes any problem.
    if !solvers.iter().any(Solver::is_naive) {
        solvers.push(Solver::naive(pass));
    }
    let case = Case {
        target: &installation.target,
        data: problem.data,
        is_grouped: convolution.groups > 1,
        products: products(handle.stream().device()),
    };
    let mut methods: Vec<Box<dyn Method>> = Vec::new();
    for solver in solvers {
        let is_ruled_out =
            pass == Pass::Forward && !convolution.allows_winograd && solver.is_winograd();
        if is_ruled_out || solver.fault(&case).is_some() {
            continue;
        }
        let descriptors = describe()?;
        let Some(workspace_bytes) = descriptors.workspace_bytes(handle, solver)? else { continue };
        let (name, finish) = (solver.name(), Finish::new(problem)?);
        methods.push(Box::new(Convolution { descriptors, solver, name, workspace_bytes, finish }));
    }
    Ok(methods)
}

library::submit!(library::WithKernels(&rock_blas_sys::LIBRARY));

/// How the rocBLAS that MIOpen brought into the process multiplies matrices.
fn products(device: Device) -> Products {
    let launches = |_: &_| matches!(library::obstacle(&rock_blas_sys::LIBRARY, device), Ok(None));
    let library = rock_blas_sys::LIBRARY.loaded().filter(launches);
    match library.map(|library| tensile::status(library, &device.arch().to_string())) {
        Some(Ok(tensile::Status::Unused)) => Products::Plain,
        Some(Ok(tensile::Status::Ready(_))) => Products::Tensile,
        _ => Products::Missing,
    }
}

#[derive(Debug)]
struct Descriptors {
    pass: Pass,
    convolution: Owned<sys::miopenConvolutionDescriptor>,
    input: Tensor,
    filter: Tensor,
    output: Tensor,
}

impl Descriptors {
    fn new(
        pass: Pass,
        problem: &Problem,
        nn::Convolution { filter, window, groups, .. }: nn::Convolution,
        installation: &Installation,
    ) -> Result<Self> {
        let [pad, stride, dilation] = [window.padding, window.stride, window.dilation].map(ints);
        let mode = sys::miopenConvolutionMode_t::miopenConvolution;
        let (create, destroy) =
            (sys::miopenCreateConvolutionDescriptor, sys::miopenDestroyConvolutionDescriptor);
        // SAFETY: the functions belong together, and the descriptor is alive.
        let convolution = unsafe {
            let convolution = Owned::new(create, destroy, |it| {
                sys::miopenInitConvolutionDescriptor(
                    it,
                    mode,
                    pad[0],
                    pad[1],
                    stride[0],
                    stride[1],
                    dilation[0],
                    dilation[1],
                )
            })?;
            let [groups] = ints([groups]);
            check(
                "group channels",
                sys::miopenSetConvolutionGroupCount(convolution.raw(), groups)?,
            )?;
            // Releases after 6.4 may round f32 to TF32 on gfx94x and gfx95x, unless the math type
            // is pedantic. One that refuses the attribute has no TF32.
            let has_tf32 = ["gfx94", "gfx95"].iter().any(|it| installation.target.starts_with(it));
            if has_tf32 && problem.data == DataType::F32 && installation.version > [3, 4] {
                let (math_type, pedantic) = (sys::miopenConvolutionAttrib_t(3), 1);
                let _ = sys::miopenSetConvolutionAttribute(convolution.raw(), math_type, pedantic)?;
            }
            convolution
        };
        let shapes = [problem.input, filter, problem.output];
        // Far more solvers take NCHW.
        let [input, filter, output] = match shapes.into_iter().all(is_planar) {
            true => shapes.map(|shape| Tensor::packed(problem.data, shape.dims())),
            false => shapes.map(|shape| Tensor::channels_last(problem.data, shape.dims())),
        };
        Ok(Self { pass, convolution, input: input?, filter: filter?, output: output? })
    }

    /// The two tensors that the pass reads and the one that it writes, in the order of its calls.
    fn tensors(&self) -> [sys::miopenTensorDescriptor_t; 3] {
        self.pass.order(&self.input, &self.filter, &self.output).map(Owned::raw)
    }

    fn solvers(&self, handle: &Handle) -> Result<Vec<Solver>> {
        let list = match self.pass {
            Pass::Forward => sys::miopenConvolutionForwardGetSolution,
            Pass::InputGradient => sys::miopenConvolutionBackwardDataGetSolution,
            Pass::FilterGradient => sys::miopenConvolutionBackwardWeightsGetSolution,
        };
        let ([a, b, result], it) = (self.tensors(), self.convolution.raw());
        let (mut found, mut count) = ([Solution::default(); MAX_SOLUTIONS], 0);
        // SAFETY: the handle and the descriptors are alive, and the list is as long as is said.
        check("list its solvers", unsafe {
            list(handle.raw(), a, b, it, result, found.len(), &mut count, found.as_mut_ptr())?
        })?;
        Ok(found.iter().take(count).map(Solver::of).collect())
    }

    /// `None` if the solver does not take the problem after all.
    fn workspace_bytes(&self, handle: &Handle, solver: Solver) -> Result<Option<usize>> {
        let ask = match self.pass {
            Pass::Forward => sys::miopenConvolutionForwardGetSolutionWorkspaceSize,
            Pass::InputGradient => sys::miopenConvolutionBackwardDataGetSolutionWorkspaceSize,
            Pass::FilterGradient => sys::miopenConvolutionBackwardWeightsGetSolutionWorkspaceSize,
        };
        let ([a, b, result], it, mut bytes) = (self.tensors(), self.convolution.raw(), 0);
        // SAFETY: the handle and the descriptors are alive.
        let status = unsafe { ask(handle.raw(), a, b, it, result, solver.id, &mut bytes)? };
        Ok((status == Status::miopenStatusSuccess).then_some(bytes))
    }
}

/// What follows a forward convolution.
#[derive(Debug)]
struct Finish {
    bias: Add,
    residual: Add,
    activation: Option<Activate>,
}

impl Finish {
    fn new(&Problem { data, output, operation, .. }: &Problem) -> Result<Option<Self>> {
        let activation = match operation {
            Operation::Convolution(_, Activation::Identity) => None,
            Operation::Convolution(_, activation) => Some(Activate::new(data, output, activation)?),
            _ => return Ok(None),
        };
        let (bias, residual) = (Add::bias(data, output)?, Add::residual(data, output)?);
        Ok(Some(Self { bias, residual, activation }))
    }
}

#[derive(Debug)]
struct Convolution {
    descriptors: Descriptors,
    solver: Solver,
    name: Cow<'static, str>,
    workspace_bytes: usize,
    finish: Option<Finish>,
}

impl Method for Convolution {
    fn name(&self) -> &str {
        &self.name
    }

    fn workspace_bytes(&self) -> usize {
        self.workspace_bytes
    }

    unsafe fn queue(&self, handle: &Handle, operands: &Operands) -> Result<()> {
        let Operands { input, filter, output, bias, residual, .. } = *operands;
        let (pass, it) = (self.descriptors.pass, self.descriptors.convolution.raw());
        let addresses = pass.order(input, filter, output);
        let is_misaligned = addresses.iter().any(|it| it.addr() % 4 != 0);
        let solver = match is_misaligned && self.solver.may_be_assembly() {
            true => Solver::naive(pass),
            false => self.solver,
        };
        let run = match pass {
            Pass::Forward => sys::miopenConvolutionForwardImmediate,
            Pass::InputGradient => sys::miopenConvolutionBackwardDataImmediate,
            Pass::FilterGradient => sys::miopenConvolutionBackwardWeightsImmediate,
        };
        let ([a, b, c], [at_a, at_b, at_c]) = (self.descriptors.tensors(), addresses);
        // MIOpen refuses an address with no bytes.
        let (workspace, bytes) = match self.workspace_bytes {
            0 => (std::ptr::null_mut(), 0),
            bytes => (operands.workspace, bytes),
        };
        // SAFETY: the caller's promise, and the solver takes the problem.
        unsafe {
            let status =
                run(handle.raw(), a, at_a, b, at_b, it, c, at_c, workspace, bytes, solver.id)?;
            check("convolve", status)?;
            let Some(finish) = &self.finish else { return Ok(()) };
            finish.bias.queue(handle, output, bias)?;
            finish.residual.queue(handle, output, residual)?;
            let in_place = Operands { input: output, ..*operands };
            finish.activation.iter().try_for_each(|activation| activation.queue(handle, &in_place))
        }
    }
}

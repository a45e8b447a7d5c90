//! Softmax, and batch and layer normalisation.

use std::ptr;

use rock_kernels::DataType;
use rock_kernels::nn::{Layout, Operands, Over, Shape};
use rock_miopen_sys::{self as sys, miopenSoftmaxAlgorithm_t as SoftmaxAlgorithm};

use super::Method;
use super::handle::{Handle, ONE, Tensor, ZERO, check};
use crate::Result;

/// The tensor as three axes in memory's order, the middle one being what is taken together.
///
/// These kernels ignore the strides of a tensor without gaps, so NHWC must be put this way.
pub(super) fn sets(shape: Shape, over: Over) -> [usize; 3] {
    let [n, c, h, w] = shape.dims();
    match (over, shape.layout()) {
        (Over::Channels, Layout::Nchw) => [n, c, h * w],
        (Over::Channels, _) => [n * h * w, c, 1],
        _ => [n, c * h * w, 1],
    }
}

#[derive(Debug)]
pub(super) struct Softmax {
    algorithm: SoftmaxAlgorithm,
    tensor: Tensor,
}

impl Softmax {
    pub(super) fn new(data: DataType, shape: Shape, over: Over, log: bool) -> Result<Self> {
        let algorithm = match log {
            true => SoftmaxAlgorithm::MIOPEN_SOFTMAX_LOG,
            false => SoftmaxAlgorithm::MIOPEN_SOFTMAX_ACCURATE,
        };
        let [outer, len, inner] = sets(shape, over);
        Ok(Self { algorithm, tensor: Tensor::packed(data, [outer, len, 1, inner])? })
    }
}

impl Method for Softmax {
    fn name(&self) -> &str {
        "miopenSoftmaxForward"
    }

    unsafe fn queue(&self, handle: &Handle, operands: &Operands) -> Result<()> {
        // SAFETY: the caller's promise.
        check("compute a softmax", unsafe {
            sys::miopenSoftmaxForward_V2(
                handle.raw(),
                ONE,
                self.tensor.raw(),
                operands.input,
                ZERO,
                self.tensor.raw(),
                operands.output,
                self.algorithm,
                sys::miopenSoftmaxMode_t::MIOPEN_SOFTMAX_MODE_CHANNEL,
            )?
        })
    }
}

#[derive(Debug)]
pub(super) struct BatchNorm {
    tensor: Tensor,
    channels: Tensor,
    epsilon: f32,
    momentum: Option<f32>,
}

impl BatchNorm {
    pub(super) fn new(
        data: DataType,
        shape: Shape,
        epsilon: f32,
        momentum: Option<f32>,
    ) -> Result<Self> {
        let channels = Tensor::packed(DataType::F32, [1, shape.dims()[1], 1, 1])?;
        Ok(Self { tensor: Tensor::packed(data, shape.dims())?, channels, epsilon, momentum })
    }
}

impl Method for BatchNorm {
    fn name(&self) -> &str {
        match self.momentum {
            Some(_) => "miopenBatchNormalizationForwardTraining",
            None => "miopenBatchNormalizationForwardInference",
        }
    }

    unsafe fn queue(&self, handle: &Handle, operands: &Operands) -> Result<()> {
        let Operands { input: x, output: y, scale, bias, mean, variance, .. } = *operands;
        let (handle, all, each) = (handle.raw(), self.tensor.raw(), self.channels.raw());
        let (mode, epsilon) = (sys::miopenBatchNormMode_t::miopenBNSpatial, self.epsilon.into());
        let unsaved = ptr::null_mut();
        // SAFETY: the caller's promise. Only training writes the mean and the variance.
        check("normalise a batch", unsafe {
            match self.momentum.map(f64::from) {
                Some(momentum) => sys::miopenBatchNormalizationForwardTraining(
                    handle, mode, ONE, ZERO, all, x, all, y, each, scale, bias, momentum, mean,
                    variance, epsilon, unsaved, unsaved,
                )?,
                None => sys::miopenBatchNormalizationForwardInference(
                    handle, mode, ONE, ZERO, all, x, all, y, each, scale, bias, mean, variance,
                    epsilon,
                )?,
            }
        })
    }
}

#[derive(Debug)]
pub(super) struct LayerNorm {
    rows: Tensor,
    row: Tensor,
    column: Tensor,
    /// The bytes of each of the two columns of statistics that MIOpen writes.
    column_bytes: usize,
    epsilon: f32,
}

impl LayerNorm {
    pub(super) fn new(data: DataType, shape: Shape, over: Over, epsilon: f32) -> Result<Self> {
        let [count, len, _] = sets(shape, over);
        Ok(Self {
            rows: Tensor::packed(data, [count, len])?,
            row: Tensor::packed(data, [len])?,
            column: Tensor::packed(data, [count])?,
            column_bytes: (count * data.size()).next_multiple_of(256),
            epsilon,
        })
    }
}

impl Method for LayerNorm {
    fn name(&self) -> &str {
        "miopenLayerNormForward"
    }

    fn workspace_bytes(&self) -> usize {
        2 * self.column_bytes
    }

    unsafe fn queue(&self, handle: &Handle, operands: &Operands) -> Result<()> {
        let Operands { input, output, scale, bias, workspace: means, .. } = *operands;
        let (rows, row, column) = (self.rows.raw(), self.row.raw(), self.column.raw());
        let (mode, epsilon) = (sys::miopenNormMode_t::MIOPEN_WEIGHT_BIAS, self.epsilon);
        let (handle, factors) = (handle.raw(), means.wrapping_byte_add(self.column_bytes));
        // SAFETY: the caller's promise, and the workspace holds both columns.
        check("normalise a layer", unsafe {
            sys::miopenLayerNormForward(
                handle, mode, rows, input, row, scale, row, bias, epsilon, 1, rows, output, column,
                means, column, factors,
            )?
        })
    }
}

//! One convolution of small whole numbers, whose sums are exact in any order, and its check.

use std::ffi::c_void;
use std::ptr;

use fastrand::Rng;
use half::{bf16, f16};
use rock_hip::{Buffer, Stream};

use crate::DataType;
use crate::nn::convolution::implicit::Plan;
use crate::nn::convolution::sizes::Sizes;
use crate::nn::{Activation, Convolution, Layout, Operands, Operation, Problem, Shape, Window};

#[derive(Clone, Copy, Debug)]
pub(super) struct Case {
    pub(super) data: DataType,
    pub(super) layout: Layout,
    pub(super) batch: usize,
    pub(super) groups: usize,
    /// The input and output channels of one group.
    pub(super) channels: [usize; 2],
    /// The input's height and width.
    pub(super) picture: [usize; 2],
    pub(super) window: Window,
    pub(super) activation: Activation,
    pub(super) has_bias: bool,
    pub(super) has_residual: bool,
    /// How many elements into its buffer each of the input, filter, residual and output starts.
    /// Each ends where its buffer does.
    pub(super) skews: [usize; 4],
}

pub(super) fn square(size: usize, stride: usize, padding: usize) -> Window {
    Window { size: [size; 2], stride: [stride; 2], padding: [padding; 2], dilation: [1; 2] }
}

impl Case {
    /// One picture in `f32` and NHWC, with one group and nothing fused.
    pub(super) fn new(channels: [usize; 2], picture: [usize; 2], window: Window) -> Self {
        Self {
            data: DataType::F32,
            layout: Layout::Nhwc,
            batch: 1,
            groups: 1,
            channels,
            picture,
            window,
            activation: Activation::Identity,
            has_bias: false,
            has_residual: false,
            skews: [0; 4],
        }
    }

    /// The input, the filter and the output.
    pub(super) fn shapes(&self) -> [Shape; 3] {
        let Window { size, stride, padding, dilation } = self.window;
        let [height, width] = [0, 1].map(|i| {
            (self.picture[i] + 2 * padding[i] - dilation[i] * (size[i] - 1) - 1) / stride[i] + 1
        });
        let [inputs, outputs] = self.channels.map(|each| each * self.groups);
        [
            [self.batch, inputs, self.picture[0], self.picture[1]],
            [outputs, self.channels[0], size[0], size[1]],
            [self.batch, outputs, height, width],
        ]
        .map(|dims| Shape::new(dims, self.layout))
    }

    pub(super) fn sizes(&self) -> Sizes {
        let [input, filter, output] = self.shapes();
        let convolution =
            Convolution { filter, window: self.window, groups: self.groups, allows_winograd: true };
        let operation = Operation::Convolution(convolution, self.activation);
        let problem = Problem { data: self.data, input, output, operation };
        Sizes::new(&problem, convolution, self.activation)
    }

    /// The input, the filter, the residual and the bias.
    pub(super) fn draw(&self, mut value: impl FnMut() -> f32) -> [Vec<f32>; 4] {
        let [input, filter, output] = self.shapes();
        let lengths = [input.elements(), filter.elements(), output.elements(), output.dims()[1]];
        lengths.map(|len| (0..len).map(|_| value()).collect())
    }

    /// Runs `plan` on random operands, and compares every byte of the output's buffer.
    pub(super) fn check(&self, rng: &mut Rng, stream: &Stream, plan: &Plan) {
        let tensors = self.draw(|| rng.i8(-3..=3).into());
        let exact = Vec::from_iter(self.reference(&tensors).into_iter().map(|x| x as f32));
        let expected = self.bytes(self.skews[3], &exact);
        // SAFETY: the plan is this case's.
        let found =
            self.run(stream, &tensors, plan.workspace_bytes(), |it| unsafe { plan.queue(it) });
        let wrong = found.iter().zip(&expected).position(|(found, expected)| found != expected);
        assert_eq!(
            wrong.map(|byte| byte / self.data.size()),
            None,
            "{} on {self:?}",
            plan.algorithm()
        );
    }

    /// The output's buffer after `queue`, whose operands each lie in a buffer of `stream`.
    pub(super) fn run(
        &self,
        stream: &Stream,
        tensors: &[Vec<f32>; 4],
        workspace_bytes: usize,
        queue: impl FnOnce(&Operands) -> rock_hip::Result<()>,
    ) -> Vec<u8> {
        let upload = |bytes: Vec<u8>| Buffer::upload(stream, &bytes).unwrap();
        let skews = [self.skews[0], self.skews[1], self.skews[2], 0];
        let buffers = [0, 1, 2, 3].map(|i| upload(self.bytes(skews[i], &tensors[i])));
        let mut result = upload(vec![0xff; (self.skews[3] + tensors[2].len()) * self.data.size()]);
        let mut workspace = upload(vec![0xff; workspace_bytes]);
        let at =
            |start: *const u8, skew| start.wrapping_add(skew * self.data.size()) as *mut c_void;
        let [input, filter, residual, bias] =
            [0, 1, 2, 3].map(|i| at(buffers[i].as_ptr(), skews[i]));
        let operands = Operands {
            input,
            filter,
            residual: if self.has_residual { residual } else { ptr::null_mut() },
            bias: if self.has_bias { bias } else { ptr::null_mut() },
            output: at(result.as_mut_ptr(), self.skews[3]),
            workspace: workspace.as_mut_ptr().cast(),
            ..Operands::NONE
        };
        queue(&operands).unwrap();
        result.download().unwrap_or_else(|error| panic!("{error}, on {self:?}"))
    }

    /// `values` in the case's type, after `skew` NaNs.
    fn bytes(&self, skew: usize, values: &[f32]) -> Vec<u8> {
        let mut bytes = vec![0xff; skew * self.data.size()];
        for &value in values {
            match self.data {
                DataType::F16 => bytes.extend(f16::from_f32(value).to_ne_bytes()),
                DataType::Bf16 => bytes.extend(bf16::from_f32(value).to_ne_bytes()),
                _ => bytes.extend(value.to_ne_bytes()),
            }
        }
        bytes
    }

    pub(super) fn reference(&self, tensors: &[Vec<f32>; 4]) -> Vec<f64> {
        let [input, filter, residual, bias] =
            tensors.each_ref().map(|it| Vec::from_iter(it.iter().copied().map(f64::from)));
        let Window { size, stride, padding, dilation } = self.window;
        let shapes = self.shapes();
        let [of_input, of_filter, of_output] = shapes.map(Shape::strides);
        let inside = |axis: usize, place: usize, tap: usize| {
            let padded = place * stride[axis] + tap * dilation[axis];
            padded.checked_sub(padding[axis]).filter(|&at| at < self.picture[axis])
        };
        let output = |index: usize| {
            let [n, k, p, q] = [0, 1, 2, 3].map(|i| index / of_output[i] % shapes[2].dims()[i]);
            let first_channel = k / self.channels[1] * self.channels[0];
            let mut sum = 0f64;
            for (r, s) in (0..size[0]).flat_map(|r| (0..size[1]).map(move |s| (r, s))) {
                let (Some(y), Some(x)) = (inside(0, p, r), inside(1, q, s)) else { continue };
                let pixel = n * of_input[0] + y * of_input[2] + x * of_input[3];
                let tap = k * of_filter[0] + r * of_filter[2] + s * of_filter[3];
                for c in 0..self.channels[0] {
                    sum += input[pixel + (first_channel + c) * of_input[1]]
                        * filter[tap + c * of_filter[1]];
                }
            }
            sum += if self.has_bias { bias[k] } else { 0.0 };
            sum += if self.has_residual { residual[index] } else { 0.0 };
            match self.activation {
                Activation::Identity => sum,
                Activation::Relu => sum.max(0.0),
                Activation::LeakyRelu(slope) => sum.max(sum * f64::from(slope)),
                other => panic!("{other:?} is not exact"),
            }
        };
        (0..shapes[2].elements()).map(output).collect()
    }
}

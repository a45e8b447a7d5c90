//! The problems that MIOpen is not asked to compute. For most of them it would report no error.

use rock_kernels::DataType;
use rock_kernels::nn::{Activation, Operation, Problem, Reduction};

use super::handle::{Installation, is_planar};
use super::normalization::sets;

/// The targets for which the kernels of its reductions compile.
const REDUCES_ON: [&str; 15] = [
    "gfx803", "gfx900", "gfx906", "gfx908", "gfx90a", "gfx940", "gfx941", "gfx942", "gfx1030",
    "gfx1031", "gfx1100", "gfx1101", "gfx1102", "gfx1200", "gfx1201",
];

/// What is amiss, in words that follow "MIOpen".
pub(super) fn of(problem: &Problem, installation: &Installation) -> Option<&'static str> {
    let Problem { data, input, output, operation } = *problem;
    let filter = match operation {
        Operation::Convolution(it, _)
        | Operation::InputGradient(it)
        | Operation::FilterGradient(it) => it.filter.elements(),
        _ => 0,
    };
    let pixels = input.dims()[2] * input.dims()[3];
    let largest = input.elements().max(output.elements()).max(filter);
    let (is_bf16, is_interleaved) =
        (data == DataType::Bf16, !is_planar(input) || !is_planar(output));
    Some(match operation {
        _ if largest * data.size() > i32::MAX as usize => {
            "has kernels whose offsets end at 2 GiB, and a tensor is larger"
        }
        Operation::Convolution(_, activation) | Operation::Activation(activation)
            if matches!(activation, Activation::Silu | Activation::Gelu | Activation::GeluTanh) =>
        {
            "has neither SiLU nor GELU"
        }
        Operation::Convolution(_, activation) | Operation::Activation(activation)
            if data == DataType::F16
                && matches!(activation, Activation::Elu(_) | Activation::Sigmoid) =>
        {
            "rounds the exponential of an ELU or a sigmoid to f16, and so loses digits"
        }
        Operation::Convolution(..) if is_bf16 => "cannot add a bias or a residual in bf16",
        Operation::Activation(_) if is_bf16 => "has no activations in bf16",
        Operation::Pooling(..) if is_bf16 => "has no pooling in bf16",
        Operation::Pooling(..) if is_interleaved => {
            "pools NHWC only through a workspace whose size it misjudges"
        }
        Operation::Softmax { .. } if data != DataType::F32 => {
            "sums a softmax in f16 for f16, and treats bf16 as f32"
        }
        Operation::Softmax { over, .. } if sets(input, over).iter().any(|&len| len >= 1 << 23) => {
            "multiplies a softmax's indices in 24 bits, and these are too large"
        }
        Operation::BatchNorm { .. } if is_interleaved => "has no batch normalisation in NHWC",
        Operation::BatchNorm { momentum: Some(_), .. } if pixels > 1024 && pixels % 4 != 0 => {
            "reads a large image four pixels at a time in training, and would overrun this one"
        }
        Operation::BatchNorm { .. } if is_bf16 && installation.version < [3, 4] => {
            "has no batch normalisation in bf16 before ROCm 6.4"
        }
        Operation::LayerNorm { over, .. } if sets(input, over)[2] > 1 => {
            "normalises only contiguous elements, which channels in NCHW are not"
        }
        Operation::RmsNorm { .. } => "has RMS normalisation only in its beta API",
        Operation::Reduction(_) if !REDUCES_ON.contains(&installation.target.as_str()) => {
            "cannot compile its reductions for this target"
        }
        Operation::Reduction(_) if is_bf16 => "has no reductions in bf16",
        Operation::Reduction(reduction)
            if data == DataType::F16
                && input.elements() / output.elements() > 1024
                && !matches!(reduction, Reduction::Min | Reduction::Max | Reduction::AbsMax) =>
        {
            "keeps the partial results of a long reduction in f16, and so loses digits"
        }
        Operation::Reduction(_) if input == output => "has no reduction over no axis",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use rock_kernels::nn::{Layout, Over, Shape};

    use super::*;

    fn lack(
        operation: Operation,
        data: DataType,
        input: Shape,
        target: &str,
    ) -> Option<&'static str> {
        let output = match operation {
            Operation::Reduction(_) => Shape::new([1; 4], input.layout()),
            _ => input,
        };
        let installation = Installation { target: target.to_owned(), version: [3, 3] };
        of(&Problem { data, input, output, operation }, &installation)
    }

    #[test]
    fn nhwc_is_declined_only_where_it_differs_from_nchw() {
        let norm = Operation::BatchNorm { epsilon: 0.5, momentum: None };
        let lack = |dims| lack(norm, DataType::F32, Shape::new(dims, Layout::Nhwc), "gfx1036");
        assert!(lack([2, 3, 4, 1]).is_some_and(|lack| lack.contains("NHWC")));
        assert_eq!([lack([2, 3, 1, 1]), lack([2, 1, 4, 5])], [None; 2]);
    }

    #[test]
    fn what_would_overflow_its_indices_is_declined() {
        let (relu, softmax) = (
            Operation::Activation(Activation::Relu),
            Operation::Softmax { over: Over::Sample, log: false },
        );
        for (operation, limit) in [(relu, 1 << 29), (softmax, 1 << 23)] {
            let row = |len| Shape::new([1, len, 1, 1], Layout::Nchw);
            assert_eq!(lack(operation, DataType::F32, row(limit - 1), "gfx1036"), None);
            assert!(lack(operation, DataType::F32, row(limit), "gfx1036").is_some());
        }
    }

    #[test]
    fn a_reduction_whose_parts_would_be_rounded_is_declined() {
        let declines = |reduction, data, len| {
            let row = Shape::new([1, len, 1, 1], Layout::Nchw);
            lack(Operation::Reduction(reduction), data, row, "gfx1030").is_some()
        };
        assert!(declines(Reduction::Sum, DataType::F16, 1025));
        assert!(!declines(Reduction::Sum, DataType::F16, 1024));
        assert!(!declines(Reduction::Max, DataType::F16, 1025));
        assert!(!declines(Reduction::Sum, DataType::F32, 1025));
    }

    #[test]
    fn the_target_and_the_release_count() {
        let (shape, sum) = (Shape::new([2; 4], Layout::Nchw), Operation::Reduction(Reduction::Sum));
        assert_eq!(lack(sum, DataType::F32, shape, "gfx1030"), None);
        assert!(lack(sum, DataType::F32, shape, "gfx1036").is_some());
        let norm = Operation::BatchNorm { epsilon: 0.5, momentum: None };
        assert!(lack(norm, DataType::Bf16, shape, "gfx1030").is_some_and(|it| it.contains("6.4")));
    }
}

//! What every operation can do: check itself against an input, and say what it computes.

use rock_kernels::{DataType, nn};

use crate::error::require;
use crate::tensor::check_shape;
use crate::{Result, Shape};

/// Something that a [`Plan`](crate::Plan) can be made of.
pub trait Operation: Sealed {
    /// The shape of the result for this input, or why the two do not fit. It needs no device.
    fn output_shape(&self, input: Shape) -> Result<Shape> {
        let problem = self.problem(DataType::F32, input)?;
        Ok(result_shape(&problem))
    }
}

#[allow(unreachable_pub, reason = "a bound that no other crate can name")]
pub trait Sealed {
    /// The operation, and the output of its forward form, for an input that has been checked.
    fn describe(&self, input: Shape) -> Result<(nn::Operation, Shape)>;

    /// A problem that holds what [`nn::Problem`] demands.
    fn problem(&self, data: DataType, input: Shape) -> Result<nn::Problem> {
        check_type(data)?;
        check_shape("input", input)?;
        let (operation, output) = self.describe(input)?;
        check_shape("output", output)?;
        Ok(nn::Problem { data, input, output, operation })
    }
}

pub(crate) fn check_type(data: DataType) -> Result<()> {
    require!(
        matches!(data, DataType::F32 | DataType::F16 | DataType::Bf16),
        Unsupported,
        "cannot plan an operation on {data}; use f32, f16 or bf16"
    );
    Ok(())
}

/// The shape of the tensor that a plan writes.
pub(crate) fn result_shape(problem: &nn::Problem) -> Shape {
    match problem.operation {
        nn::Operation::InputGradient(_) => problem.input,
        nn::Operation::FilterGradient(convolution) => convolution.filter,
        _ => problem.output,
    }
}

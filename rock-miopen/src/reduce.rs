//! Reductions over any of a tensor's axes.

use rock_kernels::nn;

use crate::error::require;
use crate::operation::Sealed;
use crate::{Operation, Reduction, Result, Shape, Unary};

/// A [`Reduction`] over some axes, which keep a length of 1.
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(alias = "miopenReduceTensor")]
pub struct Reduce {
    pub(crate) reduction: Reduction,
    pub(crate) axes: Vec<usize>,
}

impl Reduce {
    /// Reduces these axes: 0 is the batch, 1 the channel, 2 the height and 3 the width, in either
    /// layout. `Reduce::new(Reduction::Mean, [2, 3])` is a global average pooling.
    pub fn new(reduction: Reduction, axes: impl IntoIterator<Item = usize>) -> Self {
        Self { reduction, axes: axes.into_iter().collect() }
    }
}

impl Operation for Reduce {}
impl Unary for Reduce {}
impl Sealed for Reduce {
    fn describe(&self, input: Shape) -> Result<(nn::Operation, Shape)> {
        // NumPy takes this for none of the axes, and PyTorch for all.
        require!(
            !self.axes.is_empty(),
            InvalidInput,
            "a reduction names no axis; for all, give `0..4`"
        );
        let mut dims = input.dims();
        for (index, &axis) in self.axes.iter().enumerate() {
            require!(axis < 4, InvalidInput, "a tensor has the axes 0 to 3, and no axis {axis}");
            require!(
                !self.axes[..index].contains(&axis),
                InvalidInput,
                "a reduction names axis {axis} twice"
            );
            dims[axis] = 1;
        }
        Ok((nn::Operation::Reduction(self.reduction), Shape::new(dims, input.layout())))
    }
}

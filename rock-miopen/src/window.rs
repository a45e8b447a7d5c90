//! How many times a window fits into a picture.

use rock_kernels::nn::Window;

use crate::error::require;
use crate::tensor::MOST;
use crate::{Result, Shape};

/// The shape that sliding `window`, which people call `name`, over `input` leaves.
pub(crate) fn slide(name: &str, window: Window, input: Shape, channels: usize) -> Result<Shape> {
    let [batch, _, height, width] = input.dims();
    let count = |axis: usize, axis_name: &str, length: usize| {
        let [size, stride, padding, dilation] =
            [window.size, window.stride, window.padding, window.dilation].map(|pair| pair[axis]);
        for (setting, value) in [("size", size), ("stride", stride), ("dilation", dilation)] {
            require!(
                (1..=MOST).contains(&value),
                InvalidInput,
                "the {name}'s {setting} along the {axis_name} is {value}, not from 1 to {MOST}"
            );
        }
        let padded = padding.saturating_mul(2).saturating_add(length);
        require!(
            padded <= MOST,
            TooLarge,
            "a padding of {padding} makes the {axis_name} of {input} greater than {MOST}"
        );
        let span = (size - 1).saturating_mul(dilation).saturating_add(1);
        require!(
            span <= padded,
            Shape,
            "the {name} is larger than its padded input: it spans {span} of the {axis_name}, and \
             {input} with a padding of {padding} has {padded}"
        );
        Ok((padded - span) / stride + 1)
    };
    let dims = [batch, channels, count(0, "height", height)?, count(1, "width", width)?];
    Ok(Shape::new(dims, input.layout()))
}

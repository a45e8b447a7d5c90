//! The gradient of a pooling. Each pixel gathers from the windows that cover it, so no two add to one place.

use rock_array::prelude::*;
use rock_array::{Ix4, Value};
use rock_hip::Stream;
use rock_kernels::nn::{Pool, Window};

use crate::{Element, Plan, Pooling, Result, Tensor, TensorRef};

/// The height or the width. Its tables have four axes: pixels down and across, then steps down and across.
struct Side<'a> {
    stream: &'a Stream,
    axis: usize,
    /// The lengths of the input, the output and the window, the stride and the padding.
    numbers: [i64; 5],
}

type Table<'a, T = i64> = Expr<'a, T, Ix4>;

impl<'a> Side<'a> {
    fn count(&self, len: i64, axis: usize) -> Table<'a> {
        let shape: [usize; 4] = std::array::from_fn(|it| if it == axis { len as usize } else { 1 });
        Expr::indices(self.stream, len as usize).reshape(shape).cast()
    }

    fn starts(&self) -> Table<'a> {
        let [_, output, _, stride, padding] = self.numbers;
        self.count(output, self.axis) * stride - padding
    }

    /// The pixels of each window. In place of padding, the nearest one repeats.
    fn members(&self) -> Table<'a> {
        let [input, _, size, ..] = self.numbers;
        (self.starts() + self.count(size, self.axis + 2)).clamp(0, input - 1)
    }

    /// How many of each window's pixels are not padding.
    fn inside(&self) -> Table<'a> {
        let [input, _, size, ..] = self.numbers;
        (self.starts() + size).minimum(input) - self.starts().maximum(0)
    }

    /// The windows that may cover each pixel, and whether they do.
    fn covering(&self) -> (Table<'a>, Table<'a, Bool>) {
        let [input, output, size, stride, padding] = self.numbers;
        let pixel = self.count(input, self.axis) + padding;
        let window = &pixel / stride - self.count((size + stride - 1) / stride, self.axis + 2);
        let exists = (&window).greater_equal(0) & (&window).less(output);
        (window.clone(), exists & (pixel - window * stride).less(size))
    }
}

/// With the pixels along axis 2, and the steps along axis 3.
fn flat(table: Table<'_>) -> Result<Array<i64, Ix4>> {
    let table = table.eval()?;
    let [pixels, steps] = [0, 2].map(|axis| table.shape()[axis] * table.shape()[axis + 1]);
    table.reshape((1, 1, pixels, steps))
}

impl<T: Element + Value> Plan<T, Pooling> {
    /// Queues the gradient with respect to the input, given that with respect to the output. A
    /// maximum's goes to the first greatest element of its window.
    pub fn backward<'a>(
        &self,
        input: impl Into<TensorRef<'a, T>>,
        output_gradient: impl Into<TensorRef<'a, T>>,
    ) -> Result<Tensor<T>> {
        let [x, dy] = self.checked(input.into(), output_gradient.into())?;
        let Pooling(pool, Window { size, stride, padding, .. }) = self.operation;
        let (stream, from, to) =
            (self.stream(), self.problem.input.dims(), self.problem.output.dims());
        let [down, across] = [0, 1].map(|axis| {
            let numbers = [from[axis + 2], to[axis + 2], size[axis], stride[axis], padding[axis]];
            Side { stream, axis, numbers: numbers.map(|it| it as i64) }
        });
        let by_pixel =
            |[items, channels, height, width]: [usize; 4]| (items, channels, height * width, 1);
        let ((row, has_row), (column, has_column)) = (down.covering(), across.covering());
        let covering = flat((has_row & has_column).if_else(row * to[3] as i64 + column, -1))?;

        let mut takes = covering.greater_equal(0);
        let (members, inside);
        let shares = match pool {
            Pool::Max => {
                members = flat(down.members() * from[3] as i64 + across.members())?;
                let windows = x.reshape(by_pixel(from)).take_along_axis(2, Clamped(&members));
                let winners = members.take_along_axis(3, Clamped(windows.argmax_axis(Keep(3))));
                let own = Expr::indices(stream, from[2] * from[3]).insert_axis(1).cast::<i64>();
                takes = takes & winners.take_along_axis(2, Clamped(&covering)).equal(own);
                dy.reshape(by_pixel(to))
            }
            Pool::Average => dy.reshape(by_pixel(to)) / (size[0] * size[1]) as f32,
            Pool::AverageInside => {
                inside = flat(down.inside() * across.inside())?;
                dy.reshape(by_pixel(to)) / inside.cast::<f32>()
            }
        };
        let terms = takes.if_else::<f32, _, _>(shares.take_along_axis(2, Clamped(&covering)), 0.0);
        self.tensor(self.problem.input, terms.sum_axis(3).reshape(from))
    }
}

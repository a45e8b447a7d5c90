//! Four-dimensional arrays on the device, owned or borrowed.

use ndarray::{Array4, ArrayRef4};
use rock_array::{
    Array, ArrayBase, ArrayView, ArrayViewMut, Dimension, Expr, IntoExpr, IntoView, IntoViewMut,
    Ix1, Ix2, Ix3, Ix4, MatrixMut, MatrixRef, Storage, Value, VectorMut, VectorRef,
};
use rock_hip::{Argument, Buffer, Parts, Slice, SliceMut, Stream};

use crate::error::require;
use crate::{Element, Layout, Result, Shape};

/// The greatest count that both engines can index.
pub(crate) const MOST: usize = i32::MAX as usize;

/// An [`Array`] of four axes in one of the two [`Layout`]s.
///
/// It has at least one element and at most `i32::MAX`. Its axes are batch, channel, height and
/// width in either layout, as in PyTorch.
#[derive(Clone, Debug)]
pub struct Tensor<T: Element> {
    array: Array<T, Ix4>,
    layout: Layout,
}

/// An input: a [`Tensor`], or any array, matrix, vector or view of up to four axes.
///
/// Missing axes are added at the end, so a matrix of `n` rows is a tensor of `[n, columns, 1, 1]`.
/// A plan copies an operand only if its strides are not those of the plan's layout.
#[derive(Clone, Copy, Debug)]
pub struct TensorRef<'a, T: Element>(pub(crate) ArrayView<'a, T, Ix4>);

/// An output, as [`TensorRef`] is an input.
#[derive(Debug)]
pub struct TensorMut<'a, T: Element>(pub(crate) ArrayViewMut<'a, T, Ix4>);

/// The axes of an array that can stand for a tensor: one to four.
#[diagnostic::on_unimplemented(
    note = "a tensor has up to four axes; use `reshape` or `into_dimensionality`"
)]
pub trait TensorDim: Dimension {}

impl TensorDim for Ix1 {}
impl TensorDim for Ix2 {}
impl TensorDim for Ix3 {}
impl TensorDim for Ix4 {}

impl<T: Element> Tensor<T> {
    /// A tensor of zeros.
    pub fn zeroed(stream: &Stream, shape: Shape) -> Result<Self> {
        check_shape("tensor", shape)?;
        let layout = shape.layout();
        Ok(Self { array: Array::zeros_in(stream, shape.dims(), &memory_order(layout))?, layout })
    }

    /// A copy of `array`, whose axes are batch, channel, height and width, and whose strides may be
    /// any. For images whose last axis is the channel, pass `&array.permuted_axes([0, 3, 1, 2])`.
    pub fn upload(stream: &Stream, array: &ArrayRef4<T>, layout: Layout) -> Result<Self> {
        check_shape("array", Shape::new(array.dim().into(), layout))?;
        Ok(Self { array: Array::upload_in(stream, array.view(), &memory_order(layout))?, layout })
    }

    /// Gives a shape to a buffer of exactly as many elements, which lie in the layout's order.
    pub fn from_buffer(buffer: Buffer<T>, shape: Shape) -> Result<Self> {
        if let Err(error) = check_len(buffer.len(), shape) {
            return Err(error.with_input(buffer));
        }
        let layout = shape.layout();
        Ok(Self {
            array: Array::from_buffer_in(buffer, shape.dims(), &memory_order(layout))?,
            layout,
        })
    }

    /// Takes over an array, or a matrix that `into` has made one. It is copied only if it does not
    /// lie in `layout`.
    pub fn from_array<D: TensorDim>(array: Array<T, D>, layout: Layout) -> Result<Self> {
        let array = four_axes(array);
        let shape = shape_in(&array, layout);
        Self::from_buffer(array.into_buffer(&memory_order(layout))?, shape)
    }

    /// The elements, in the layout's order.
    pub fn into_buffer(self) -> Buffer<T> {
        self.array.into_buffer(&memory_order(self.layout)).expect("it lies in its layout")
    }

    /// The lengths and the layout.
    pub fn shape(&self) -> Shape {
        shape_in(&self.array, self.layout)
    }

    /// All of it as an array, to read.
    pub fn view(&self) -> ArrayView<'_, T, Ix4> {
        self.array.view()
    }

    /// All of it as an array, to write.
    pub fn view_mut(&mut self) -> ArrayViewMut<'_, T, Ix4> {
        self.array.view_mut()
    }

    /// The elements, in the layout's order.
    pub fn as_slice(&self) -> Slice<'_, T> {
        self.array.as_memory()
    }

    /// The elements, in the layout's order.
    pub fn as_slice_mut(&mut self) -> SliceMut<'_, T> {
        self.array.as_memory_mut()
    }

    /// Moves the tensor to another stream, as [`Buffer::move_to`] does.
    pub fn move_to(&mut self, stream: &Stream) -> Result<()> {
        self.array.move_to(stream)
    }

    /// Overwrites the tensor with an array of the same lengths, and waits.
    pub fn copy_from_array(&mut self, array: &ArrayRef4<T>) -> Result<()> {
        let (given, own) = (Shape::new(array.dim().into(), self.layout), self.shape());
        require!(given == own, Shape, "the array is {given}, and the tensor {own}");
        self.as_slice_mut().copy_from_array(&array.view().permuted_axes(memory_order(own.layout())))
    }

    /// See [`TensorRef::download`].
    pub fn download(&self) -> Result<Array4<T>> {
        self.array.download()
    }
}

impl<'a, T: Element> TensorRef<'a, T> {
    /// Gives a shape to a slice of exactly as many elements, such as one of frozen weights.
    pub fn new(slice: impl Into<Slice<'a, T>>, shape: Shape) -> Result<Self> {
        let slice = slice.into();
        check_len(slice.len(), shape)?;
        ArrayView::from_slice(slice, shape.dims(), &shape.strides().map(usize::cast_signed))
            .map(Self)
    }

    /// The lengths, and the layout that is nearest to its strides.
    pub fn shape(&self) -> Shape {
        nearest_shape(&self.0)
    }

    /// All of it as an array.
    pub fn view(&self) -> ArrayView<'a, T, Ix4> {
        self.0
    }

    /// Waits for the stream, and returns an array whose axes are batch, channel, height and width,
    /// and whose strides are the layout's.
    pub fn download(&self) -> Result<Array4<T>> {
        self.0.download()
    }
}

impl<'a, T: Element> TensorMut<'a, T> {
    /// Gives a shape to a slice of exactly as many elements.
    pub fn new(slice: impl Into<SliceMut<'a, T>>, shape: Shape) -> Result<Self> {
        let slice = slice.into();
        check_len(slice.len(), shape)?;
        ArrayViewMut::from_slice(slice, shape.dims(), &shape.strides().map(usize::cast_signed))
            .map(Self)
    }

    /// The lengths, and the layout that is nearest to its strides.
    pub fn shape(&self) -> Shape {
        nearest_shape(&self.0)
    }
}

/// One impl for all that has `$trait` would overlap the standard library's `From<T> for T`.
macro_rules! conversions {
    ($tensor:ident, $trait:ident, $method:ident: $($type:ty),*) => {$(
        impl<'a, T: Element, V> From<$type> for $tensor<'a, T>
        where
            $type: $trait<'a, T, Dim: TensorDim>,
        {
            fn from(operand: $type) -> Self {
                Self(four_axes(operand.$method()))
            }
        }
    )*};
}

conversions!(TensorRef, IntoView, into_view: &'a V, ArrayView<'a, T, V>, MatrixRef<'a, T, V>, VectorRef<'a, T, V>);
conversions!(TensorMut, IntoViewMut, into_view_mut: &'a mut V, ArrayViewMut<'a, T, V>, MatrixMut<'a, T, V>, VectorMut<'a, T, V>);

impl<T: Element> From<Tensor<T>> for Array<T, Ix4> {
    fn from(tensor: Tensor<T>) -> Self {
        tensor.array
    }
}

impl<'a, T: Element> IntoView<'a, T> for &'a Tensor<T> {
    type Dim = Ix4;

    fn into_view(self) -> ArrayView<'a, T, Ix4> {
        self.view()
    }
}

impl<'a, T: Element> IntoView<'a, T> for &'a TensorMut<'_, T> {
    type Dim = Ix4;

    fn into_view(self) -> ArrayView<'a, T, Ix4> {
        self.0.view()
    }
}

impl<'a, T: Element> IntoViewMut<'a, T> for &'a mut Tensor<T> {
    type Dim = Ix4;

    fn into_view_mut(self) -> ArrayViewMut<'a, T, Ix4> {
        self.view_mut()
    }
}

impl<'a, T: Element> IntoViewMut<'a, T> for &'a mut TensorMut<'_, T> {
    type Dim = Ix4;

    fn into_view_mut(self) -> ArrayViewMut<'a, T, Ix4> {
        self.0.view_mut()
    }
}

impl<'a, T: Element + Value> IntoExpr<'a> for &'a Tensor<T> {
    type Element = T;
    type Dim = Ix4;

    fn into_expr(self) -> Expr<'a, T, Ix4> {
        self.view().into_expr()
    }
}

impl<'a, T: Element + Value> rock_array::Operand<'a, T> for &'a Tensor<T> {
    type Dim = Ix4;

    fn into_term(self) -> rock_array::Term<'a, T, Ix4> {
        self.into_expr().into()
    }
}

impl<T: Element> Argument for Tensor<T> {
    fn parts(&self) -> Parts<'_> {
        self.array.parts()
    }
}

impl<T: Element> Argument for TensorRef<'_, T> {
    fn parts(&self) -> Parts<'_> {
        self.0.parts()
    }
}

impl<T: Element> Argument for TensorMut<'_, T> {
    fn parts(&self) -> Parts<'_> {
        self.0.parts()
    }
}

fn four_axes<S: Storage, D: TensorDim>(array: ArrayBase<S, D>) -> ArrayBase<S, Ix4> {
    let dims: [usize; 4] =
        std::array::from_fn(|axis| array.shape().get(axis).copied().unwrap_or(1));
    array.reshape(dims).expect("axes of length 1 can always be added")
}

pub(crate) fn shape_in<S: Storage>(array: &ArrayBase<S, Ix4>, layout: Layout) -> Shape {
    Shape::new(std::array::from_fn(|axis| array.shape()[axis]), layout)
}

fn nearest_shape<S: Storage>(array: &ArrayBase<S, Ix4>) -> Shape {
    let (dims, strides) = (array.shape(), array.strides());
    let is_channel_last = dims[1] > 1 && dims[2] * dims[3] > 1 && strides[1] == 1;
    shape_in(array, if is_channel_last { Layout::Nhwc } else { Layout::Nchw })
}

/// The axes, from the slowest in memory to the fastest.
pub(crate) fn memory_order(layout: Layout) -> [usize; 4] {
    if layout == Layout::Nhwc { [0, 2, 3, 1] } else { [0, 1, 2, 3] }
}

pub(crate) fn check_shape(name: &str, shape: Shape) -> Result<()> {
    require!(shape.elements() > 0, Shape, "the {name} is {shape}, and has no elements");
    require!(
        shape.elements() <= MOST,
        TooLarge,
        "the {name} is {shape}, and may have at most {MOST} elements; split the batch"
    );
    Ok(())
}

fn check_len(len: usize, shape: Shape) -> Result<()> {
    check_shape("tensor", shape)?;
    let needed = shape.elements();
    require!(len == needed, Shape, "a tensor of {shape} has {needed} elements, not {len}");
    Ok(())
}

//! Writing an expression into an array that exists.

use ndarray::Dimension;
use rock_hip::Pod;

use super::lazy::{Expr, Operand};
use super::node::{Node, Op};
use super::value::Value;
use crate::{Array, ArrayBase, ArrayViewMut, IntoView, Result};

/// What can be assigned to an array of `T`: anything that is [`IntoView`], or an [`Expr`].
///
/// `Which` only keeps the implementations apart, and is inferred.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be assigned to a device array of `{T}`",
    note = "pass an expression, a view, or a reference to an array, matrix, vector, tensor or buffer",
    note = "use `fill` for a scalar, and `cast` for another element type; upload host data first"
)]
pub trait Assign<T: Pod, Which> {
    /// Queues its values, broadcast, into `target`.
    fn assign_to<D: Dimension>(self, target: &mut ArrayViewMut<'_, T, D>) -> Result<()>;
}

impl<'s, T: Pod, V: IntoView<'s, T>> Assign<T, &'s ()> for V {
    fn assign_to<D: Dimension>(self, target: &mut ArrayViewMut<'_, T, D>) -> Result<()> {
        target.copy_from(self.into_view())
    }
}

impl<T: Value, E: Dimension> Assign<T, ()> for Expr<'_, T, E> {
    fn assign_to<D: Dimension>(self, target: &mut ArrayViewMut<'_, T, D>) -> Result<()> {
        target.store(&self.node?)
    }
}

impl<T: Value, E: Dimension> Assign<T, ()> for &Expr<'_, T, E> {
    fn assign_to<D: Dimension>(self, target: &mut ArrayViewMut<'_, T, D>) -> Result<()> {
        self.clone().assign_to(target)
    }
}

impl<T: Pod, D: Dimension> ArrayViewMut<'_, T, D> {
    /// Queues an expression's values, or a copy of an array that keeps every bit. Either is
    /// [broadcast](crate::ArrayView::broadcast) to this shape.
    ///
    /// The source cannot borrow this array; [`update`](Self::update) reads and writes one.
    pub fn assign<Which>(&mut self, source: impl Assign<T, Which>) -> Result<()> {
        source.assign_to(self)
    }
}

impl<T: Value, D: Dimension> ArrayViewMut<'_, T, D> {
    /// Sets every element.
    pub fn fill(&mut self, value: T) -> Result<()> {
        self.store(&Node::scalar(value)?)
    }

    /// Replaces its elements with an expression of their old values.
    ///
    /// ```
    /// # use rock_array::prelude::*;
    /// # let stream = rock_hip::Device::best()?.stream()?;
    /// let mut x = Array::range(&stream, 1.0f32, 4.0, 1.0)?;
    /// x.update(|x| &x * 6.0 / x.clone().sum())?;
    /// assert_eq!(x.download()?, ndarray::array![1.0, 2.0, 3.0]);
    /// # Ok::<(), rock_array::Error>(())
    /// ```
    ///
    /// The result is as if all were read before any is written. Where an element depends on others,
    /// it goes through a temporary array.
    pub fn update<'s, R: Operand<'s, T>>(
        &'s mut self,
        change: impl FnOnce(Expr<'s, T, D>) -> R,
    ) -> Result<()> {
        update(self.view_mut(), change)
    }
}

impl<T: Pod, D: Dimension> Array<T, D> {
    /// See [`ArrayViewMut::assign`].
    pub fn assign<Which>(&mut self, source: impl Assign<T, Which>) -> Result<()> {
        self.view_mut().assign(source)
    }
}

impl<T: Value, D: Dimension> Array<T, D> {
    /// Sets every element.
    pub fn fill(&mut self, value: T) -> Result<()> {
        self.view_mut().fill(value)
    }

    /// See [`ArrayViewMut::update`].
    pub fn update<'s, R: Operand<'s, T>>(
        &'s mut self,
        change: impl FnOnce(Expr<'s, T, D>) -> R,
    ) -> Result<()> {
        update(self.view_mut(), change)
    }
}

fn update<'s, T: Value, D: Dimension, R: Operand<'s, T>>(
    mut view: ArrayViewMut<'s, T, D>,
    change: impl FnOnce(Expr<'s, T, D>) -> R,
) -> Result<()> {
    let old = Node::view(&ArrayBase { storage: view.storage.0, layout: view.layout.clone() })?;
    let new = change(Expr::new(Ok(old.clone()))).into_term().0?;
    let new = if new.reads_elsewhere(&old) { new.computed()? } else { new };
    // An operation at the root keeps a computed array from going straight to the target.
    view.store(&Node::apply(Op::Cast, T::TYPE, [Ok(new)])?)
}

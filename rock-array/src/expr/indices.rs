//! What can index an axis, and how each kind is kept in bounds.

use std::rc::Rc;

use ndarray::{Dimension, Ix1, IxDyn};
use rock_hip::{Buffer, Stream};

use super::lazy::IntoExpr;
use super::node::{Lazy, Node, Source};
use super::run::out_of_bounds;
use super::value::{Integer, Type};
use crate::layout::Layout;

/// Indices that are clamped to their axis instead of checked. Nothing then waits for the stream, so
/// a graph can record the work.
#[derive(Clone, Copy, Debug)]
pub struct Clamped<E>(pub E);

/// Indices along an axis: integers on the device, those in [`Clamped`], or `usize`s on the host.
///
/// One that is negative or too large is [`OutOfBounds`](crate::ErrorKind::OutOfBounds), and nothing is
/// then written. Checking those on the device waits for the stream.
#[diagnostic::on_unimplemented(note = "pass integers on the device, or a slice of `usize`")]
pub trait Indices<'a>: Sealed<'a> {
    /// Their axes.
    type Dim: Dimension;
}

#[allow(unreachable_pub, reason = "a bound that no other crate can name")]
pub trait Sealed<'a> {
    /// Their values, and whether those are still to be checked against `len`.
    fn values(self, stream: &'a Stream, len: usize) -> (Lazy<'a>, bool);
}

impl<'a, E: IntoExpr<'a, Element: Integer>> Indices<'a> for E {
    type Dim = E::Dim;
}

impl<'a, E: IntoExpr<'a, Element: Integer>> Sealed<'a> for E {
    fn values(self, _: &'a Stream, _: usize) -> (Lazy<'a>, bool) {
        (self.into_expr().node, true)
    }
}

impl<'a, E: IntoExpr<'a, Element: Integer>> Indices<'a> for Clamped<E> {
    type Dim = E::Dim;
}

impl<'a, E: IntoExpr<'a, Element: Integer>> Sealed<'a> for Clamped<E> {
    fn values(self, _: &'a Stream, _: usize) -> (Lazy<'a>, bool) {
        (self.0.into_expr().node, false)
    }
}

fn upload<'a>(host: &[usize], stream: &'a Stream, len: usize) -> Lazy<'a> {
    if let Some(index) = host.iter().find(|&&index| index >= len) {
        return Err(out_of_bounds(index, len));
    }
    let source = Source::Owned(Rc::new(Buffer::upload(stream, host)?));
    Node::load(source, &Layout::row_major(IxDyn(&[host.len()]))?, Type::U64, Some(stream))
}

macro_rules! on_the_host {
    ($([$($generics:tt)*] $type:ty;)*) => {$(
        impl<$($generics)*> Indices<'_> for $type {
            type Dim = Ix1;
        }

        impl<'a, $($generics)*> Sealed<'a> for $type {
            fn values(self, stream: &'a Stream, len: usize) -> (Lazy<'a>, bool) {
                (upload(self, stream, len), false)
            }
        }
    )*};
}

on_the_host! {
    [] &[usize];
    [] &Vec<usize>;
    [const N: usize] &[usize; N];
}

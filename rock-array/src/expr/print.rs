//! Printing values as ndarray does. It waits for the stream, and prints an error in their place.

use std::fmt::{self, Display};

use ndarray::Dimension;
use rock_hip::Pod;

use super::lazy::Expr;
use super::value::Value;
use crate::{ArrayBase, Batch, Element, MatrixBase, Result, Storage, VectorBase};

/// `println!` would panic on a formatting error.
fn print(values: Result<impl Display>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    match values {
        Ok(values) => values.fmt(f),
        Err(error) => write!(f, "<{error}>"),
    }
}

impl<T: Value, D: Dimension> Display for Expr<'_, T, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        print(self.download(), f)
    }
}

impl<T: Pod + Display, S: Storage<Element = T>, D: Dimension> Display for ArrayBase<S, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        print(self.download(), f)
    }
}

impl<T: Element + Display, S: Storage<Element = T>, B: Batch> Display for MatrixBase<S, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        print(self.download(), f)
    }
}

impl<T: Element + Display, S: Storage<Element = T>, B: Batch> Display for VectorBase<S, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        print(self.download(), f)
    }
}

//! Rust's operators, on everything that makes an expression.

use std::ops;

use half::{bf16, f16};
use ndarray::{DimMax, Dimension};
use num_complex::{Complex32, Complex64};

use super::lazy::{Expr, IntoExpr, Operand};
use super::node::{Node, Op};
use super::value::{Bits, Integer, Number, Ordered, Value};
use crate::{
    ArrayBase, ArrayView, Batch, Element, MatrixBase, MatrixRef, Storage, VectorBase, VectorRef,
};

fn binary<'a, T: Value, D>(
    op: Op,
    a: impl Operand<'a, T>,
    b: impl Operand<'a, T>,
) -> Expr<'a, T, D> {
    Expr::new(Node::apply(op, T::TYPE, [a.into_term().0, b.into_term().0]))
}

/// Each line is an operand's generics besides `T`, its type, its axes, and a bound on `T`.
macro_rules! operands {
    ($($operand:tt;)*) => {$(
        binary!($operand, [Number] Add add, [Number] Sub sub, [Number] Mul mul, [Number] Div div,
            [Number + Ordered] Rem rem, [Integer] Shl shl, [Integer] Shr shr,
            [Bits] BitAnd bitand, [Bits] BitOr bitor, [Bits] BitXor bitxor);
        unary!($operand, Number Neg neg);
        unary!($operand, Bits Not not);
        after_scalars!($operand,
            i8 i16 i32 i64 isize u8 u16 u32 u64 usize f16 bf16 f32 f64 Complex32 Complex64);
    )*};
}

macro_rules! binary {
    (@ ([$($generics:tt)*] $type:ty, $dim:ty, $bound:ident) [$($class:tt)*] $op:ident $method:ident) => {
        impl<'a, T: $bound + $($class)*, R: Operand<'a, T>, $($generics)*> ops::$op<R> for $type
        where
            $dim: DimMax<R::Dim>,
        {
            type Output = Expr<'a, T, <$dim as DimMax<R::Dim>>::Output>;

            fn $method(self, other: R) -> Self::Output {
                binary(Op::$op, self, other)
            }
        }
    };
    ($operand:tt, $($class:tt $op:ident $method:ident),*) => {$(binary!(@ $operand $class $op $method);)*};
}

macro_rules! unary {
    (([$($generics:tt)*] $type:ty, $dim:ty, $bound:ident), $class:ident $op:ident $method:ident) => {
        impl<'a, T: $bound + $class, $($generics)*> ops::$op for $type {
            type Output = Expr<'a, T, $dim>;

            fn $method(self) -> Self::Output {
                Expr::new(Node::apply(Op::$op, T::TYPE, [self.into_expr().node]))
            }
        }
    };
}

macro_rules! after_scalars {
    (@ ([$($generics:tt)*] $type:ty, $dim:ty, $bound:ident) $scalar:ident $op:ident $method:ident) => {
        impl<'a, T: $bound + Number, $($generics)*> ops::$op<$type> for $scalar
        where
            Self: Operand<'a, T>,
        {
            type Output = Expr<'a, T, $dim>;

            fn $method(self, other: $type) -> Self::Output {
                binary(Op::$op, self, other)
            }
        }
    };
    ($operand:tt, $($scalar:ident)*) => {$(
        after_scalars!(@ $operand $scalar Add add);
        after_scalars!(@ $operand $scalar Sub sub);
        after_scalars!(@ $operand $scalar Mul mul);
        after_scalars!(@ $operand $scalar Div div);
    )*};
}

operands! {
    ([D: Dimension] Expr<'a, T, D>, D, Value);
    ([D: Dimension] &Expr<'a, T, D>, D, Value);
    ([S: Storage<Element = T>, D: Dimension] &'a ArrayBase<S, D>, D, Value);
    ([D: Dimension] ArrayView<'a, T, D>, D, Value);
    ([S: Storage<Element = T>, B: Batch] &'a MatrixBase<S, B>, B::MatrixDim, Element);
    ([B: Batch] MatrixRef<'a, T, B>, B::MatrixDim, Element);
    ([S: Storage<Element = T>, B: Batch] &'a VectorBase<S, B>, B::VectorDim, Element);
    ([B: Batch] VectorRef<'a, T, B>, B::VectorDim, Element);
}

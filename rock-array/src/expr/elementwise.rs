//! Functions of each element.

use ndarray::DimMax;
use rock_hip::{Field, Float};

use super::lazy::{Expr, IntoExpr, Operand};
use super::node::{Lazy, Node, Op};
use super::value::{Bool, Number, Ordered, Value};

/// The axes of `D` and `E` broadcast together.
type Both<D, E> = <D as DimMax<E>>::Output;
type Abs<T> = <T as Value>::Abs;

fn apply<'a, T: Value, D, const N: usize>(op: Op, inputs: [Lazy<'a>; N]) -> Expr<'a, T, D> {
    Expr::new(Node::apply(op, T::TYPE, inputs))
}

macro_rules! unary {
    ($([$($class:tt)*] -> $result:ty { $($(#[$doc:meta])* $name:ident $op:ident;)* })*) => {
        $(unary!(@ [$($class)*] $result; $($(#[$doc])* $name $op;)*);)*
    };
    (@ $class:tt $result:ty; $($(#[$doc:meta])* $name:ident $op:ident;)*) => {
        $(unary!(@one $class $result; $(#[$doc])* $name $op);)*
    };
    (@one [$($class:tt)*] $result:ty; $(#[$doc:meta])* $name:ident $op:ident) => {
        $(#[$doc])*
        fn $name(self) -> Expr<'a, $result, Self::Dim>
        where
            Self::Element: $($class)*,
        {
            apply(Op::$op, [self.into_expr().node])
        }
    };
}

macro_rules! binary {
    ($($(#[$doc:meta])* $name:ident $op:ident [$($class:tt)*] -> $result:ty;)*) => {$(
        $(#[$doc])*
        fn $name<R: Operand<'a, Self::Element>>(self, other: R) -> Expr<'a, $result, Both<Self::Dim, R::Dim>>
        where
            Self::Element: $($class)*,
            Self::Dim: DimMax<R::Dim>,
        {
            apply(Op::$op, [self.into_expr().node, other.into_term().0])
        }
    )*};
}

/// Functions of each element, for everything that is [`IntoExpr`]. Other operands are broadcast,
/// and may be scalars. Unless said otherwise, each is as Rust's method of that name.
#[allow(clippy::wrong_self_convention, reason = "the names are ndarray's, and `self` is borrowed")]
pub trait Elementwise<'a>: IntoExpr<'a> {
    unary! {
        [Number] -> Abs<Self::Element> {
            /// The absolute value. That of the least signed integer is itself.
            abs Abs;
            /// The square of the absolute value.
            norm_sqr NormSqr;
        }
        [Number + Ordered] -> Self::Element {
            /// The sign.
            signum Signum;
        }
        [Float] -> Bool {
            /// Whether it is NaN.
            is_nan IsNan;
            /// Whether it is infinite.
            is_infinite IsInfinite;
            /// Whether it is neither infinite nor NaN.
            is_finite IsFinite;
        }
        [Float] -> Self::Element {
            /// `1 / x`.
            recip Recip;
            /// The square root.
            sqrt Sqrt;
            /// `e` to this power.
            exp Exp;
            /// The natural logarithm.
            #[doc(alias = "log")] ln Ln;
        }
        [Float + Ordered] -> Self::Element {
            /// The cube root.
            cbrt Cbrt;
            /// 2 to this power.
            exp2 Exp2;
            /// `exp(x) - 1`, which is accurate near zero.
            exp_m1 ExpM1;
            /// The logarithm to base 2.
            log2 Log2;
            /// The logarithm to base 10.
            log10 Log10;
            /// `ln(1 + x)`, which is accurate near zero.
            ln_1p Ln1p;
            /// The error function.
            erf Erf;
            /// `1 - erf(x)`, which is accurate for large `x`.
            erfc Erfc;
            /// The sine.
            sin Sin;
            /// The cosine.
            cos Cos;
            /// The tangent.
            tan Tan;
            /// The inverse sine.
            asin Asin;
            /// The inverse cosine.
            acos Acos;
            /// The inverse tangent.
            atan Atan;
            /// The hyperbolic sine.
            sinh Sinh;
            /// The hyperbolic cosine.
            cosh Cosh;
            /// The hyperbolic tangent.
            tanh Tanh;
            /// The inverse hyperbolic sine.
            asinh Asinh;
            /// The inverse hyperbolic cosine.
            acosh Acosh;
            /// The inverse hyperbolic tangent.
            atanh Atanh;
            /// Rounded down.
            floor Floor;
            /// Rounded up.
            ceil Ceil;
            /// The nearest integer. A half goes away from zero.
            round Round;
            /// Rounded towards zero.
            trunc Trunc;
        }
        [Field] -> Abs<Self::Element> {
            /// The real part.
            re Re;
            /// The imaginary part.
            im Im;
            /// The angle in the complex plane.
            arg Arg;
        }
    }

    binary! {
        /// `x == y`.
        #[doc(alias = "eq")] equal Equal [Value] -> Bool;
        /// `x != y`.
        #[doc(alias = "ne")] not_equal NotEqual [Value] -> Bool;
        /// `x < y`.
        #[doc(alias = "lt")] less Less [Ordered] -> Bool;
        /// `x <= y`.
        #[doc(alias = "le")] less_equal LessEqual [Ordered] -> Bool;
        /// `x > y`.
        #[doc(alias = "gt")] greater Greater [Ordered] -> Bool;
        /// `x >= y`.
        #[doc(alias = "ge")] greater_equal GreaterEqual [Ordered] -> Bool;
        /// The lesser, or NaN if either is.
        minimum Minimum [Ordered] -> Self::Element;
        /// The greater, or NaN if either is.
        maximum Maximum [Ordered] -> Self::Element;
        /// `x` to the power `y`.
        powf Powf [Float + Ordered] -> Self::Element;
        /// `sqrt(x² + y²)`, without overflow.
        hypot Hypot [Float + Ordered] -> Self::Element;
        /// The angle of the point `(other, self)`.
        atan2 Atan2 [Float + Ordered] -> Self::Element;
        /// `x` with the sign of `y`.
        copysign Copysign [Float + Ordered] -> Self::Element;
    }

    /// The square.
    fn pow2(self) -> Expr<'a, Self::Element, Self::Dim>
    where
        Self::Element: Number,
    {
        let node = self.into_expr().node;
        apply(Op::Mul, [node.clone(), node])
    }

    /// A power, by multiplication. A negative one divides, as `/` does.
    fn powi(self, power: i32) -> Expr<'a, Self::Element, Self::Dim>
    where
        Self::Element: Number,
    {
        apply(Op::Powi, [self.into_expr().node, Node::scalar(power)])
    }

    /// `self.maximum(low).minimum(high)`.
    #[doc(alias = "clip")]
    fn clamp<B: Operand<'a, Self::Element>>(
        self,
        low: B,
        high: B,
    ) -> Expr<'a, Self::Element, Both<Self::Dim, B::Dim>>
    where
        Self::Element: Ordered,
        Self::Dim: DimMax<B::Dim>,
    {
        apply(Op::Minimum, [self.maximum(low).node, high.into_term().0])
    }

    /// Converts as `as` does: a float saturates at an integer's bounds, and NaN becomes 0.
    ///
    /// A complex number gives its real part. Anything but zero is true. A 16-bit float is
    /// rounded from the nearest `f32`.
    #[doc(alias = "astype")]
    fn cast<U: Value>(self) -> Expr<'a, U, Self::Dim> {
        self.into_expr().then(|node| match U::TYPE == U::TYPE.computed() {
            true => node.cast(U::TYPE),
            // Even the same type is rounded, since operations leave it in `f32`.
            false => Node::apply(Op::Cast, U::TYPE, [Ok(node)]),
        })
    }

    /// `yes` where it is true, and `no` elsewhere.
    #[doc(alias = "where")]
    #[allow(clippy::type_complexity, reason = "three shapes are broadcast")]
    fn if_else<T: Value, A: Operand<'a, T>, B: Operand<'a, T>>(
        self,
        yes: A,
        no: B,
    ) -> Expr<'a, T, Both<Both<Self::Dim, A::Dim>, B::Dim>>
    where
        Self: IntoExpr<'a, Element = Bool>,
        Self::Dim: DimMax<A::Dim, Output: DimMax<B::Dim>>,
    {
        apply(Op::IfElse, [self.into_expr().node, yes.into_term().0, no.into_term().0])
    }
}

impl<'a, E: IntoExpr<'a>> Elementwise<'a> for E {}

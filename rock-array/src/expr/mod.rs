//! Lazy expressions over arrays, each of which becomes one kernel.
//!
//! The typed methods build a graph of `node`s. `run` cuts it at reductions, `program` turns each
//! piece into source over the templates in `hip/`, and `walk` passes sizes and strides as arguments.

mod along;
mod assign;
mod elementwise;
mod indices;
mod kernel;
mod lazy;
mod make;
mod node;
mod operators;
mod print;
mod program;
mod reductions;
mod run;
mod scan;
mod scatter;
mod shape;
mod sort;
mod value;
mod walk;

pub use along::AlongAxis;
pub use assign::Assign;
pub use elementwise::Elementwise;
pub use indices::{Clamped, Indices};
pub use lazy::{AxisIndex, Expr, IntoExpr, Operand, Term};
pub use make::{concatenate, stack};
pub use reductions::{Axes, Keep, Reductions};
pub use value::{Bits, Bool, Integer, Number, Ordered, Value};

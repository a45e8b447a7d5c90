//! An expression without its static types: a graph of operations, checked as it is built.

use std::rc::Rc;

use ndarray::{Dimension, IxDyn};
use rock_hip::{Buffer, Slice, Stream};

use super::value::{Type, Value};
use crate::layout::{Layout, check_size, zeros};
use crate::{ArrayView, Error, ErrorKind, Result, shape_error};

/// Bounds every recursion over a graph, its drop too.
const MOST_DEPTH: u32 = 256;

/// What one kernel holds, which bounds its arguments and its registers. An operation weighs 1.
pub(super) const MOST_WEIGHT: u32 = 160;
const ARRAY_WEIGHT: u32 = 7;
pub(super) const MOST_ARRAYS: usize = (MOST_WEIGHT / ARRAY_WEIGHT) as usize;

/// A function of operations.h.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub(super) enum Op {
    Add, Sub, Mul, Div, Rem, Neg, Abs, Signum, Recip, Powi, NormSqr, Minimum, Maximum,
    BitAnd, BitOr, BitXor, Not, Shl, Shr,
    Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual, IsNan, IsInfinite, IsFinite, IfElse,
    Sqrt, Cbrt, Exp, Exp2, ExpM1, Ln, Log2, Log10, Ln1p, Erf, Erfc, Powf, Hypot, Atan2, Copysign,
    Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh, Tanh, Asinh, Acosh, Atanh,
    Floor, Ceil, Round, Trunc, Re, Im, Arg, Conj,
    Cast, Fetch, SortKey, WithIndex,
}

/// A class of reduce.h.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reducer {
    Sum,
    Mean,
    RootMean,
    Product,
    Min,
    Max,
    ArgMin,
    ArgMax,
}

/// A node, or the first error in building it.
pub(super) type Lazy<'a> = Result<Shared<'a>>;
pub(super) type Shared<'a> = Rc<Node<'a>>;

#[allow(unreachable_pub, reason = "part of a bound that no other crate can name")]
#[derive(Debug)]
pub struct Node<'a> {
    pub(super) kind: Kind<'a>,
    pub(super) element: Type,
    pub(super) shape: IxDyn,
    /// `None` if it is made of scalars alone.
    pub(super) stream: Option<&'a Stream>,
    depth: u32,
    /// At least the weight of what fuses into its kernel.
    weight: u32,
}

#[derive(Debug)]
pub(super) enum Kind<'a> {
    /// The bytes of a value of the node's type.
    Scalar([u64; 2]),
    /// Elements of the node's type.
    Load(Source<'a>, Layout<IxDyn>),
    /// The addresses of elements of this type, for [`Op::Fetch`].
    Address(Source<'a>, Layout<IxDyn>, Type),
    /// The position that a layout gives each index.
    Position(Layout<IxDyn>),
    Apply(Op, [Option<Shared<'a>>; 3]),
    /// Indices, which are an error unless they lie below this length.
    Checked(Shared<'a>, usize),
    /// Over the axes whose length differs from the node's, which is 1 there. A mean divides by the
    /// number. This only occurs in a [`Source::Computed`].
    Reduce(Reducer, Shared<'a>, f64),
}

#[derive(Clone, Debug)]
pub(super) enum Source<'a> {
    Borrowed(Slice<'a, u8>),
    Owned(Rc<Buffer<usize>>),
    /// Evaluated first, in row-major order and in its computed type.
    Computed(Shared<'a>),
}

impl<'a> Node<'a> {
    #[inline(always)]
    fn new(kind: Kind<'a>, element: Type, shape: IxDyn, stream: Option<&'a Stream>) -> Lazy<'a> {
        let (below, weight) = match &kind {
            Kind::Scalar(_) => (0, 1),
            Kind::Load(Source::Computed(it), _) | Kind::Address(Source::Computed(it), ..) => {
                (it.depth, ARRAY_WEIGHT)
            }
            Kind::Load(..) | Kind::Address(..) | Kind::Position(_) => (0, ARRAY_WEIGHT),
            Kind::Checked(it, _) | Kind::Reduce(_, it, _) => (it.depth, it.weight),
            Kind::Apply(_, inputs) => (inputs.iter().flatten())
                .fold((0, 1), |(depth, weight), it| (depth.max(it.depth), weight + it.weight)),
        };
        if below >= MOST_DEPTH {
            return Err(too_deep());
        }
        // Allocated first, so that the node is built in its place.
        let mut node = Rc::new_uninit();
        let slot = Rc::get_mut(&mut node).expect("it is new");
        slot.write(Self { kind, element, shape, stream, depth: below + 1, weight });
        // SAFETY: it has just been written.
        Ok(unsafe { node.assume_init() })
    }

    pub(super) fn scalar<T: Value>(value: T) -> Lazy<'a> {
        let mut words = [0; 2];
        bytemuck::bytes_of_mut(&mut words)[..size_of::<T>()]
            .copy_from_slice(bytemuck::bytes_of(&value));
        Self::new(Kind::Scalar(words), T::TYPE, zeros(0), None)
    }

    pub(super) fn view<T: Value, D: Dimension>(view: &ArrayView<'a, T, D>) -> Lazy<'a> {
        let source = Source::Borrowed(view.storage.as_bytes());
        let Layout { offset, conj, .. } = view.layout;
        let rank = view.shape().len();
        let blank = Kind::Load(source, Layout::blank(offset, rank));
        let mut load = Self::new(blank, T::TYPE, zeros(rank), Some(view.owner()))?;
        // Filled in its place: copying what has just been written word by word stalls a processor.
        if let Some(Self { kind: Kind::Load(_, layout), shape, .. }) = Rc::get_mut(&mut load) {
            for (axis, (len, stride)) in view.layout.axes().enumerate() {
                shape[axis] = len;
                layout.set(axis, (len, stride));
            }
        }
        if conj { Self::apply(Op::Conj, T::TYPE, [Ok(load)]) } else { Ok(load) }
    }

    #[inline(always)]
    pub(super) fn load(
        source: Source<'a>,
        mut layout: Layout<IxDyn>,
        element: Type,
        stream: Option<&'a Stream>,
    ) -> Lazy<'a> {
        let (shape, is_conjugated) = (layout.shape.clone(), std::mem::take(&mut layout.conj));
        let load = Self::new(Kind::Load(source, layout), element, shape, stream);
        if is_conjugated { Self::apply(Op::Conj, element, [load]) } else { load }
    }

    pub(super) fn position(layout: Layout<IxDyn>, stream: Option<&'a Stream>) -> Lazy<'a> {
        let shape = layout.shape.clone();
        Self::new(Kind::Position(layout), Type::U64, shape, stream)
    }

    /// Broadcasts the inputs. If one kernel cannot hold them, the heaviest get their own.
    pub(super) fn apply<const N: usize>(op: Op, element: Type, given: [Lazy<'a>; N]) -> Lazy<'a> {
        let (mut inputs, mut stream) = ([None, None, None], None);
        for (slot, input) in inputs.iter_mut().zip(given) {
            stream = common_stream(stream, slot.insert(input?).stream)?;
        }
        let mut node = Self::new(Kind::Apply(op, inputs), element, zeros(0), stream)?;
        if let Some(Self { kind: Kind::Apply(_, inputs), shape, .. }) = Rc::get_mut(&mut node) {
            inputs[..N].iter().flatten().try_for_each(|input| broadcast(shape, &input.shape))?;
        }
        if node.weight <= MOST_WEIGHT { Ok(node) } else { node.lightened() }
    }

    /// For a new operation.
    #[cold]
    fn lightened(mut self: Shared<'a>) -> Lazy<'a> {
        loop {
            let weight = self.weigh(&mut Vec::new());
            let node = Rc::get_mut(&mut self).expect("it is new");
            node.weight = weight;
            let Kind::Apply(_, inputs) = &mut node.kind else { unreachable!("it is an operation") };
            match inputs.iter_mut().flatten().max_by_key(|input| input.weight) {
                Some(heaviest) if weight > MOST_WEIGHT => {
                    *heaviest = heaviest.clone().computed()?;
                    node.depth = node.depth.max(heaviest.depth + 1);
                }
                _ => return Ok(self),
            }
        }
    }

    /// Its exact weight, in which a shared node counts once.
    fn weigh<'n>(&'n self, seen: &mut Vec<&'n Self>) -> u32 {
        if seen.iter().any(|&node| std::ptr::eq(node, self)) {
            return 0;
        }
        seen.push(self);
        match &self.kind {
            Kind::Apply(_, inputs) => {
                1 + inputs.iter().flatten().map(|it| it.weigh(seen)).sum::<u32>()
            }
            Kind::Checked(indices, _) => indices.weigh(seen),
            _ => self.weight,
        }
    }

    /// Whether its own kernel reads the memory of the load `own` other than through that node.
    pub(super) fn reads_elsewhere(&self, own: &Self) -> bool {
        let mut nodes = Vec::new();
        self.weigh(&mut nodes);
        nodes.into_iter().filter(|&node| !std::ptr::eq(node, own)).any(|node| {
            matches!(node.borrowed().zip(own.borrowed()), Some((a, b)) if a.as_ptr() == b.as_ptr())
        })
    }

    fn borrowed(&self) -> Option<Slice<'a, u8>> {
        match self.kind {
            Kind::Load(Source::Borrowed(it), _) | Kind::Address(Source::Borrowed(it), ..) => {
                Some(it)
            }
            _ => None,
        }
    }

    pub(super) fn cast(self: Shared<'a>, to: Type) -> Lazy<'a> {
        if self.element == to { Ok(self) } else { Self::apply(Op::Cast, to, [Ok(self)]) }
    }

    /// The same values, from a kernel of their own.
    pub(super) fn computed(self: Shared<'a>) -> Lazy<'a> {
        let (element, stream) = (self.element.computed(), self.stream);
        let layout = Layout::row_major(self.shape.clone())?;
        Self::load(Source::Computed(self), layout, element, stream)
    }

    /// Where its values are, or will be: their source, layout and type.
    pub(super) fn stored(self: Shared<'a>) -> Result<(Source<'a>, Layout<IxDyn>, Type)> {
        match &self.kind {
            Kind::Load(source, layout) => Ok((source.clone(), layout.clone(), self.element)),
            _ => self.computed()?.stored(),
        }
    }

    /// The view of it that `change` makes.
    pub(super) fn viewed(
        mut self: Shared<'a>,
        change: impl FnOnce(&Layout<IxDyn>) -> Result<Layout<IxDyn>>,
    ) -> Lazy<'a> {
        if let Some(Self { kind: Kind::Load(_, layout), shape, .. }) = Rc::get_mut(&mut self) {
            *layout = change(layout)?;
            *shape = layout.shape.clone();
            return Ok(self);
        }
        let stream = self.stream;
        if let Kind::Position(layout) = &self.kind {
            return Self::position(change(layout)?, stream);
        }
        let (source, layout, element) = self.stored()?;
        Self::load(source, change(&layout)?, element, stream)
    }

    /// Combines the values into `shape`, which is its own with 1 for each reduced axis.
    pub(super) fn reduce(
        self: Shared<'a>,
        reducer: Reducer,
        element: Type,
        shape: IxDyn,
        count: f64,
    ) -> Lazy<'a> {
        let stream = self.stream;
        Self::new(Kind::Reduce(reducer, self, count), element, shape, stream)?.computed()
    }

    /// Integers as indices below `len`: clamped, and if `is_checked` an error where that changes one.
    pub(super) fn indices(self: Shared<'a>, len: usize, is_checked: bool) -> Lazy<'a> {
        let (element, mut indices) = (self.element, self);
        if is_checked {
            let (shape, stream) = (indices.shape.clone(), indices.stream);
            indices = Self::new(Kind::Checked(indices, len), element, shape, stream)?;
        } else if element.is_signed_integer() {
            let inputs = [indices.cast(Type::I64), Self::scalar(0i64)];
            indices = Self::apply(Op::Maximum, Type::I64, inputs)?;
        }
        // Even checked indices may change before they are used, in a graph on another thread.
        let inputs = [indices.cast(Type::U64), Self::scalar(len.saturating_sub(1))];
        Self::apply(Op::Minimum, Type::U64, inputs)
    }

    /// Its elements at `indices` along `axis`, which are as [`Node::indices`] makes them.
    pub(super) fn take(self: Shared<'a>, axis: usize, indices: Lazy<'a>) -> Lazy<'a> {
        let stream = self.stream;
        let (source, mut layout, element) = self.stored()?;
        let (len, stride) = layout.axis(axis);
        layout.set(axis, (1, 0));
        let shape = layout.shape.clone();
        let address = Self::new(Kind::Address(source, layout, element), Type::U64, shape, stream);
        let stride = Self::scalar(stride.wrapping_mul(element.size() as isize));
        let taken = Self::apply(Op::Fetch, element, [address, indices, stride])?;
        if len == 0 && taken.shape.size() > 0 {
            let message = format!("cannot take elements from axis {axis}, which is empty");
            return Err(Error::new(ErrorKind::OutOfBounds, message));
        }
        Ok(taken)
    }

    pub(super) fn stream(&self) -> &'a Stream {
        self.stream.expect("an expression has an array")
    }
}

/// Makes `shape` fit `other` too, by NumPy's rule.
#[inline]
fn broadcast(shape: &mut IxDyn, other: &IxDyn) -> Result<()> {
    match shape.slice() {
        [] => shape.clone_from(other),
        own if fits(other.slice(), own) => {}
        _ => widen(shape, other)?,
    }
    Ok(())
}

/// Whether the shape `from` broadcasts to `to`.
#[inline]
pub(super) fn fits(from: &[usize], to: &[usize]) -> bool {
    from.len() <= to.len() && from.iter().rev().zip(to.iter().rev()).all(|(a, b)| *a == 1 || a == b)
}

#[inline(never)]
fn widen(shape: &mut IxDyn, other: &IxDyn) -> Result<()> {
    let (a, b) = (shape.slice(), other.slice());
    let (mut both, shorter) =
        if a.len() < b.len() { (other.clone(), a) } else { (shape.clone(), b) };
    for (len, &given) in both.slice_mut().iter_mut().rev().zip(shorter.iter().rev()) {
        match *len {
            1 => *len = given,
            _ if given == 1 || given == *len => {}
            _ => return Err(shape_error(format!("the shapes {a:?} and {b:?} do not broadcast"))),
        }
    }
    check_size(both.slice())?;
    *shape = both;
    Ok(())
}

#[cold]
fn too_deep() -> Error {
    let message =
        format!("an expression may be {MOST_DEPTH} operations deep; call `eval` on a part of it");
    Error::new(ErrorKind::TooLarge, message)
}

#[inline]
pub(super) fn common_stream<'a>(
    a: Option<&'a Stream>,
    b: Option<&'a Stream>,
) -> Result<Option<&'a Stream>> {
    if a.is_some() && b.is_some() && a != b {
        let message = "an operand belongs to another stream; move it with `move_to`";
        return Err(Error::new(ErrorKind::WrongStream, message));
    }
    Ok(a.or(b))
}

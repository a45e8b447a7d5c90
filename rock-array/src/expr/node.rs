//! An expression without its static types: a graph of operations, checked as it is built.

use std::rc::Rc;

use ndarray::{Dimension, IxDyn};
use rock_hip::{Buffer, Slice, Stream};

use super::shape::{Dims, Places, broadcast, fits};
use super::value::{Type, Value};
use crate::layout::Layout;
use crate::{ArrayBase, ArrayView, Error, ErrorKind, Result, Storage};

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
    pub(super) shape: Dims<'a>,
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
    Load(Source<'a>, Places<'a>),
    /// The addresses of elements of this type, for [`Op::Fetch`].
    Address(Source<'a>, Places<'a>, Type),
    /// The position that a layout gives each index.
    Position(Places<'a>),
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
    fn new(kind: Kind<'a>, element: Type, shape: Dims<'a>, stream: Option<&'a Stream>) -> Lazy<'a> {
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
        Ok(Rc::new(Self { kind, element, shape, stream, depth: below + 1, weight }))
    }

    pub(super) fn scalar<T: Value>(value: T) -> Lazy<'a> {
        let mut words = [0; 2];
        bytemuck::bytes_of_mut(&mut words)[..size_of::<T>()]
            .copy_from_slice(bytemuck::bytes_of(&value));
        Self::new(Kind::Scalar(words), T::TYPE, Dims::Borrowed(&[]), None)
    }

    #[inline]
    pub(super) fn array<T: Value, D: Dimension>(
        array: &'a ArrayBase<impl Storage<Element = T>, D>,
    ) -> Lazy<'a> {
        let strides = Dims::Borrowed(bytemuck::cast_slice(array.strides()));
        let places =
            (Places { offset: array.layout.offset, strides }, Dims::Borrowed(array.shape()));
        Self::memory(array.memory().as_bytes(), places, T::TYPE, array.layout.conj)
    }

    #[inline]
    pub(super) fn view<T: Value, D: Dimension>(view: &ArrayView<'a, T, D>) -> Lazy<'a> {
        Self::memory(
            view.storage.as_bytes(),
            Places::copied(&view.layout),
            T::TYPE,
            view.layout.conj,
        )
    }

    #[inline]
    fn memory(
        memory: Slice<'a, u8>,
        (places, shape): (Places<'a>, Dims<'a>),
        element: Type,
        is_conjugated: bool,
    ) -> Lazy<'a> {
        let load = Kind::Load(Source::Borrowed(memory), places);
        let load = Self::new(load, element, shape, Some(memory.stream()));
        if is_conjugated { Self::apply(Op::Conj, element, [load]) } else { load }
    }

    pub(super) fn load(
        source: Source<'a>,
        layout: &Layout<IxDyn>,
        element: Type,
        stream: Option<&'a Stream>,
    ) -> Lazy<'a> {
        let (places, shape) = Places::copied(layout);
        Self::new(Kind::Load(source, places), element, shape, stream)
    }

    pub(super) fn position(layout: &Layout<IxDyn>, stream: Option<&'a Stream>) -> Lazy<'a> {
        let (places, shape) = Places::copied(layout);
        Self::new(Kind::Position(places), Type::U64, shape, stream)
    }

    /// Broadcasts the inputs. If one kernel cannot hold them, the heaviest get their own.
    pub(super) fn apply<const N: usize>(op: Op, element: Type, given: [Lazy<'a>; N]) -> Lazy<'a> {
        let mut given = given.into_iter();
        let first = given.next().expect("an operation has an input")?;
        let (second, third) = (given.next().transpose()?, given.next().transpose()?);
        let (mut shape, mut stream) = (first.shape.clone(), first.stream);
        for other in [&second, &third].into_iter().flatten() {
            stream = common_stream(stream, other.stream)?;
            if !fits(&other.shape, &shape) {
                shape = broadcast(&shape, &other.shape)?;
            }
        }
        let node =
            Self::new(Kind::Apply(op, [Some(first), second, third]), element, shape, stream)?;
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
        let (shape, places) =
            (self.shape.clone(), Places { offset: 0, strides: self.shape.dense_strides() });
        Self::new(Kind::Load(Source::Computed(self), places), element, shape, stream)
    }

    /// Where its values are, or will be: their source, layout and type.
    pub(super) fn stored(self: Shared<'a>) -> Result<(Source<'a>, Layout<IxDyn>, Type)> {
        match &self.kind {
            Kind::Load(source, places) => {
                Ok((source.clone(), places.layout(&self.shape), self.element))
            }
            _ => self.computed()?.stored(),
        }
    }

    /// The view of it that `change` makes.
    pub(super) fn viewed(
        self: Shared<'a>,
        change: impl FnOnce(&Layout<IxDyn>) -> Result<Layout<IxDyn>>,
    ) -> Lazy<'a> {
        let stream = self.stream;
        if let Kind::Position(places) = &self.kind {
            return Self::position(&change(&places.layout(&self.shape))?, stream);
        }
        let (source, layout, element) = self.stored()?;
        Self::load(source, &change(&layout)?, element, stream)
    }

    /// Without these axes, which differ and have a length of 1.
    pub(super) fn without(mut self: Shared<'a>, axes: &[usize]) -> Lazy<'a> {
        let Some(Self { kind: Kind::Load(_, places), shape, .. }) = Rc::get_mut(&mut self) else {
            return self.computed()?.without(axes);
        };
        (places.strides, *shape) = (places.strides.without(axes), shape.without(axes));
        Ok(self)
    }

    /// Combines the values into `shape`, which is its own with 1 for each reduced axis.
    pub(super) fn reduce(
        self: Shared<'a>,
        reducer: Reducer,
        element: Type,
        shape: Dims<'a>,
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
        let (places, shape) = Places::copied(&layout);
        let address = Self::new(Kind::Address(source, places, element), Type::U64, shape, stream);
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

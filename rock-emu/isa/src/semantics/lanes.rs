//! Turns a closure over one lane's values into a handler for 32 lanes.
//!
//! The loops have a fixed length and no branches, so the compiler vectorises them for each tier.

use std::marker::PhantomData;

use crate::machine::memory::Context;
use crate::machine::step::{Action, Flow, Step, Tiers, conjure, tiers};
use crate::machine::wave::{LANES, Wave, join, sgpr};

/// How an instruction reads an operand or writes its result. The 16-bit kinds are widened before
/// an operation and narrowed after it, so they share the closures of the 32-bit ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Not an operand of the instruction.
    None,
    /// A bit for each lane, in scalar registers.
    Mask,
    U16,
    I16,
    F16,
    /// An f16 that the closure takes as bits.
    F16Bits,
    F16Pair,
    Bf16Pair,
    U32,
    I32,
    F32,
    U64,
    I64,
    F64,
}

impl Kind {
    pub(crate) fn rows(self) -> u16 {
        if matches!(self, Self::U64 | Self::I64 | Self::F64) { 2 } else { 1 }
    }

    pub(crate) fn is_narrow(self) -> bool {
        matches!(self, Self::U16 | Self::I16 | Self::F16 | Self::F16Bits)
    }

    pub(crate) fn narrowed(self) -> Self {
        match self {
            Self::U32 => Self::U16,
            Self::I32 => Self::I16,
            Self::F32 => Self::F16,
            other => other,
        }
    }
}

/// How an operand differs between the halves of a wave64.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Place {
    Rows,
    Mask,
    Shared,
}

/// A handler, and the types that it reads and writes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LaneOp {
    pub tiers: Tiers,
    pub sources: [Kind; 3],
    pub places: [Place; 3],
    pub result: Kind,
    /// Whether it writes a bit for each lane, besides or instead of a value.
    pub flags: bool,
}

/// A scalar register, which is the same in every lane.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Uniform(pub u32);

/// The step's `imm`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Immediate(pub u32);

/// The float fields of the MODE register.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mode(pub u32);

/// The lane's number in its wave.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lane(pub u32);

const BIT: [u32; LANES] = {
    let mut bits = [0; LANES];
    let mut lane = 0;
    while lane < LANES {
        bits[lane] = 1 << lane;
        lane += 1;
    }
    bits
};

/// All ones if the lane's bit is set.
#[inline(always)]
pub(crate) fn spread(mask: u32, lane: usize) -> u32 {
    u32::from(mask & BIT[lane] != 0).wrapping_neg()
}

/// A type that a closure may take.
pub(crate) trait Source: Copy {
    const KIND: Kind;
    const PLACE: Place = Place::Rows;

    /// From a lane to its value. Bounds are checked here, once: in the loop they would keep it
    /// from being vectorised.
    fn reader(wave: &Wave, step: &Step, index: u16) -> impl Fn(usize) -> Self;
}

/// A source that is not an operand.
pub(crate) trait Ambient: Source {}

impl Ambient for Immediate {}
impl Ambient for Mode {}

/// A type that a closure may return.
pub(crate) trait Output {
    const KIND: Kind;
    const FLAGS: bool = false;

    /// The value's bits, and the lane's flag.
    fn split(self) -> (u64, bool);
}

/// A number that fills one register or two.
pub(crate) trait Number: Copy {
    const KIND: Kind;

    fn decode(bits: u64) -> Self;
    fn encode(self) -> u64;
}

/// Lists how each number is stored.
macro_rules! numbers {
    ($($type:ty: $kind:ident, $decode:expr, $encode:expr;)*) => {$(
        impl Number for $type {
            const KIND: Kind = Kind::$kind;

            #[inline(always)]
            fn decode(bits: u64) -> Self {
                $decode(bits as _)
            }

            #[inline(always)]
            fn encode(self) -> u64 {
                $encode(self).into()
            }
        }
    )*};
}

numbers! {
    u32: U32, std::convert::identity::<u32>, std::convert::identity;
    u64: U64, std::convert::identity::<u64>, std::convert::identity;
    i32: I32, u32::cast_signed, i32::cast_unsigned;
    i64: I64, u64::cast_signed, i64::cast_unsigned;
    f32: F32, f32::from_bits, f32::to_bits;
    f64: F64, f64::from_bits, f64::to_bits;
}

impl<T: Number> Source for T {
    const KIND: Kind = T::KIND;

    #[inline(always)]
    fn reader(wave: &Wave, _: &Step, index: u16) -> impl Fn(usize) -> Self {
        let (low, high) = (wave.row(index), wave.row(index + T::KIND.rows() - 1));
        move |lane| T::decode(join(low[lane], high[lane]))
    }
}

impl Source for bool {
    const KIND: Kind = Kind::Mask;
    const PLACE: Place = Place::Mask;

    #[inline(always)]
    fn reader(wave: &Wave, _: &Step, index: u16) -> impl Fn(usize) -> Self {
        let mask = wave.scalar(index);
        move |lane| mask & BIT[lane] != 0
    }
}

impl Source for Uniform {
    const KIND: Kind = Kind::None;
    const PLACE: Place = Place::Shared;

    #[inline(always)]
    fn reader(wave: &Wave, _: &Step, index: u16) -> impl Fn(usize) -> Self {
        let value = Self(wave.scalar(index));
        move |_| value
    }
}

impl Source for Immediate {
    const KIND: Kind = Kind::None;

    #[inline(always)]
    fn reader(_: &Wave, step: &Step, _: u16) -> impl Fn(usize) -> Self {
        move |_| Self(step.imm)
    }
}

impl Source for Mode {
    const KIND: Kind = Kind::None;

    #[inline(always)]
    fn reader(wave: &Wave, _: &Step, _: u16) -> impl Fn(usize) -> Self {
        let mode = Self(wave.scalar(sgpr::MODE));
        move |_| mode
    }
}

impl Source for Lane {
    const KIND: Kind = Kind::None;

    #[inline(always)]
    fn reader(_: &Wave, step: &Step, _: u16) -> impl Fn(usize) -> Self {
        move |lane| Self((step.first_lane() + lane) as u32)
    }
}

impl Source for () {
    const KIND: Kind = Kind::None;

    #[inline(always)]
    fn reader(_: &Wave, _: &Step, _: u16) -> impl Fn(usize) -> Self {
        |_| ()
    }
}

/// A third operand, and something more that needs no operand.
impl<T: Number, U: Ambient> Source for (T, U) {
    const KIND: Kind = T::KIND;

    #[inline(always)]
    fn reader(wave: &Wave, step: &Step, index: u16) -> impl Fn(usize) -> Self {
        let (operand, more) = (T::reader(wave, step, index), U::reader(wave, step, index));
        move |lane| (operand(lane), more(lane))
    }
}

/// A third operand, and the lane's bit of VCC.
impl<T: Number> Source for (T, bool) {
    const KIND: Kind = T::KIND;

    #[inline(always)]
    fn reader(wave: &Wave, step: &Step, index: u16) -> impl Fn(usize) -> Self {
        let vcc = u16::from(sgpr::VCC + step.mask % 2);
        let (operand, bit) = (T::reader(wave, step, index), bool::reader(wave, step, vcc));
        move |lane| (operand(lane), bit(lane))
    }
}

impl<T: Number> Output for T {
    const KIND: Kind = T::KIND;

    #[inline(always)]
    fn split(self) -> (u64, bool) {
        (self.encode(), false)
    }
}

impl<T: Number> Output for (T, bool) {
    const KIND: Kind = T::KIND;
    const FLAGS: bool = true;

    #[inline(always)]
    fn split(self) -> (u64, bool) {
        (self.0.encode(), self.1)
    }
}

impl Output for bool {
    const KIND: Kind = Kind::None;
    const FLAGS: bool = true;

    #[inline(always)]
    fn split(self) -> (u64, bool) {
        (0, self)
    }
}

/// Writes the lanes of `values` that `mask` selects.
#[inline(always)]
pub(crate) fn blend(row: &mut [u32; LANES], values: &[u32; LANES], mask: u32) {
    for lane in 0..LANES {
        row[lane] ^= (row[lane] ^ values[lane]) & spread(mask, lane);
    }
}

/// Computes every lane, then writes the active ones. With `SPARSE` it computes only those.
#[inline(always)]
fn apply<const SPARSE: bool, A: Source, B: Source, C: Source, R: Output>(
    wave: &mut Wave,
    step: &Step,
    f: impl Fn(A, B, C) -> R,
) -> Flow {
    let (mask, [a, b, c]) = (wave.scalar(step.mask), step.src);
    let (mut low, mut high, mut flags) = ([0; LANES], [0; LANES], 0);
    {
        let (a, b, c) =
            (A::reader(wave, step, a), B::reader(wave, step, b), C::reader(wave, step, c));
        for lane in 0..LANES {
            if SPARSE && mask & BIT[lane] == 0 {
                continue;
            }
            let (bits, flag) = f(a(lane), b(lane), c(lane)).split();
            (low[lane], high[lane]) = (bits as u32, (bits >> 32) as u32);
            flags |= u32::from(flag).wrapping_neg() & BIT[lane];
        }
    }
    if const { !matches!(R::KIND, Kind::None) } {
        blend(wave.row_mut(step.dst), &low, mask);
    }
    if const { matches!(R::KIND, Kind::U64 | Kind::I64 | Kind::F64) } {
        blend(wave.row_mut(step.dst + 1), &high, mask);
    }
    if R::FLAGS {
        wave.set_scalar(step.flags, flags & mask);
    }
    Flow::Next
}

struct Map<F, A, B, C>(PhantomData<(F, A, B, C)>);

impl<F, A: Source, B: Source, C: Source, R: Output> Action for Map<F, A, B, C>
where
    F: Copy + Fn(A, B, C) -> R,
{
    #[inline(always)]
    fn run(wave: &mut Wave, _: &mut Context<'_>, step: &Step) -> Flow {
        apply::<false, A, B, C, R>(wave, step, conjure::<F>())
    }
}

fn describe<A: Source, B: Source, C: Source, R: Output>(tiers: Tiers) -> LaneOp {
    let (sources, places) = ([A::KIND, B::KIND, C::KIND], [A::PLACE, B::PLACE, C::PLACE]);
    LaneOp { tiers, sources, places, result: R::KIND, flags: R::FLAGS }
}

pub(crate) fn ternary<F, A: Source, B: Source, C: Source, R: Output>(_: F) -> LaneOp
where
    F: Copy + Fn(A, B, C) -> R,
{
    describe::<A, B, C, R>(tiers::<Map<F, A, B, C>>())
}

pub(crate) fn binary<A: Source, B: Source, R: Output>(f: impl Copy + Fn(A, B) -> R) -> LaneOp {
    ternary(move |a, b, ()| f(a, b))
}

pub(crate) fn unary<A: Source, R: Output>(f: impl Copy + Fn(A) -> R) -> LaneOp {
    ternary(move |a, (), ()| f(a))
}

/// For operations that are rare or cannot be vectorised. They share one loop for each signature,
/// which keeps the build short.
pub(crate) fn rare3<F, A: Source, B: Source, C: Source, R: Output>(_: F) -> LaneOp
where
    F: Copy + Fn(A, B, C) -> R,
{
    #[inline(never)]
    fn shared<A: Source, B: Source, C: Source, R: Output>(
        wave: &mut Wave,
        step: &Step,
        f: fn(A, B, C) -> R,
    ) -> Flow {
        apply::<true, A, B, C, R>(wave, step, std::hint::black_box(f))
    }

    describe::<A, B, C, R>(
        [|wave, _, step| shared(wave, step, |a, b, c| conjure::<F>()(a, b, c)); 3],
    )
}

pub(crate) fn rare2<A: Source, B: Source, R: Output>(f: impl Copy + Fn(A, B) -> R) -> LaneOp {
    rare3(move |a, b, ()| f(a, b))
}

pub(crate) fn rare1<A: Source, R: Output>(f: impl Copy + Fn(A) -> R) -> LaneOp {
    rare3(move |a, (), ()| f(a))
}

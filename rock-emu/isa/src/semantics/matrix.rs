//! Matrix multiply-adds: MFMA on gfx908 to gfx950, WMMA on gfx11 and gfx12.
//!
//! An instruction's shape and types are read from its mnemonic. Where each element lies is worked
//! out once, when it is decoded, so that one routine serves them all.

use half::{bf16, f16};

use super::emitter::{Emitter, Target, constant_bits};
use super::lanes::Kind;
use super::{Outcome, Table};
use crate::decode::Refusal;
use crate::decode::syntax::{Instruction, Value};
use crate::machine::memory::Context;
use crate::machine::step::{Detail, Flow, Step};
use crate::machine::wave::{Wave, join};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Element {
    F16,
    Bf16,
    F32,
    F64,
    Integer { bits: u32, signed: bool },
}

const I32: Element = Element::Integer { bits: 32, signed: true };

/// One of an instruction's matrices, and for each element its lane and its first bit there.
#[derive(Debug)]
struct Matrix {
    row: u16,
    element: Element,
    places: Vec<(u8, u16)>,
}

/// `d = a * b + c`, for each of several blocks. The matrices are listed row by row.
#[derive(Debug)]
struct Product {
    shape: Shape,
    a: Matrix,
    b: Matrix,
    c: Matrix,
    d: u16,
    saturate: bool,
}

#[derive(Clone, Copy, Debug)]
struct Shape {
    /// The rows of a block's result, which is square.
    side: usize,
    depth: usize,
    blocks: usize,
}

/// Result type, side, depth, blocks and source type. gfx940 spells the same instructions anew.
#[rustfmt::skip]
const MFMA: [(&str, usize, usize, usize, &str); 34] = [
    ("f32", 32, 1, 2, "f32"), ("f32", 16, 1, 4, "f32"), ("f32", 4, 1, 16, "f32"),
    ("f32", 32, 2, 1, "f32"), ("f32", 16, 4, 1, "f32"),
    ("f32", 32, 4, 2, "f16"), ("f32", 16, 4, 4, "f16"), ("f32", 4, 4, 16, "f16"),
    ("f32", 32, 8, 1, "f16"), ("f32", 16, 16, 1, "f16"),
    ("f32", 32, 4, 2, "bf16"), ("f32", 16, 4, 4, "bf16"), ("f32", 4, 4, 16, "bf16"),
    ("f32", 32, 8, 1, "bf16"), ("f32", 16, 16, 1, "bf16"),
    ("i32", 32, 4, 2, "i8"), ("i32", 16, 4, 4, "i8"), ("i32", 4, 4, 16, "i8"),
    ("i32", 32, 8, 1, "i8"), ("i32", 16, 16, 1, "i8"),
    ("i32", 32, 16, 1, "i8"), ("i32", 16, 32, 1, "i8"),
    ("f64", 16, 4, 1, "f64"), ("f64", 4, 4, 4, "f64"),
    ("f32", 32, 2, 2, "bf16"), ("f32", 16, 2, 4, "bf16"), ("f32", 4, 2, 16, "bf16"),
    ("f32", 16, 8, 1, "bf16"),
    ("f32", 32, 16, 1, "f16"), ("f32", 16, 32, 1, "f16"),
    ("f32", 32, 16, 1, "bf16"), ("f32", 16, 32, 1, "bf16"),
    ("i32", 32, 32, 1, "i8"), ("i32", 16, 64, 1, "i8"),
];

const WMMA: [(&str, usize, &str); 7] = [
    ("f32", 16, "f16"),
    ("f32", 16, "bf16"),
    ("f16", 16, "f16"),
    ("bf16", 16, "bf16"),
    ("i32", 16, "iu8"),
    ("i32", 16, "iu4"),
    ("i32", 32, "iu4"),
];

pub(super) fn define(t: &mut Table) {
    for (result, side, depth, blocks, source) in MFMA {
        let (shape, types) = (Shape { side, depth, blocks }, [source, result].map(Element::named));
        let stem = format!("v_mfma_{result}_{side}x{side}x{depth}");
        // gfx90a marks the bf16 instructions that take four values from each lane.
        let mark = if source == "bf16" && side * depth * blocks == 256 { "_1k" } else { "" };
        let count = if blocks > 1 { format!("_{blocks}b") } else { String::new() };
        t.add(&format!("{stem}{source}{mark}"), move |e, it| mfma(e, it, shape, types));
        t.add(&format!("{stem}{count}_{source}"), move |e, it| mfma(e, it, shape, types));
    }
    let (shape, types) = (Shape { side: 32, depth: 4, blocks: 1 }, [Element::Bf16, Element::F32]);
    t.add("v_mfma_f32_32x32x4bf16", move |e, it| mfma(e, it, shape, types));

    for (result, depth, source) in WMMA {
        let types = [source, result].map(Element::named);
        t.add(&format!("v_wmma_{result}_16x16x{depth}_{source}"), move |e, it| {
            wmma(e, it, depth, types)
        });
    }
}

impl Element {
    fn named(name: &str) -> Self {
        match name {
            "f16" => Self::F16,
            "bf16" => Self::Bf16,
            "f32" => Self::F32,
            "f64" => Self::F64,
            "i32" => I32,
            "iu4" => Self::Integer { bits: 4, signed: true },
            _ => Self::Integer { bits: 8, signed: true },
        }
    }

    fn bits(self) -> usize {
        match self {
            Self::F16 | Self::Bf16 => 16,
            Self::F32 => 32,
            Self::F64 => 64,
            Self::Integer { bits, .. } => bits as usize,
        }
    }
}

/// Lists where the elements of `blocks` matrices of `rows` by `columns` lie. `place` takes a block,
/// row and column, and gives a lane and the element's position among those in the lane.
fn layout(
    [blocks, rows, columns]: [usize; 3],
    bits: usize,
    place: impl Fn(usize, usize, usize) -> (usize, usize),
) -> Vec<(u8, u16)> {
    (0..blocks * rows * columns)
        .map(|at| place(at / columns / rows, at / columns % rows, at % columns))
        .map(|(lane, position)| (lane as u8, (position * bits) as u16))
        .collect()
}

fn mfma(
    e: &mut Emitter<'_>,
    it: &Instruction<'_>,
    shape: Shape,
    [source, result]: [Element; 2],
) -> Outcome {
    let Shape { side, depth, blocks } = shape;
    let per_lane = side * depth * blocks / 64;
    let input = |block, line, k| (line + side * (block + blocks * (k / per_lane)), k % per_lane);

    // Results come in runs of four rows to a lane, or one row in f64.
    let run: usize = if result == Element::F64 { 1 } else { 4 };
    let blocks_across = (64 * run).div_ceil(side * side);
    let runs_across = 64 / blocks_across / side;
    let runs_down = side / (run * runs_across);
    let output = |block, i, j| match (result, side) {
        (Element::F64, 4) => (j + 4 * block + 16 * i, 0),
        _ => (
            j + side * (i / run % runs_across + runs_across * (block % blocks_across)),
            i % run + run * (i / (run * runs_across) + runs_down * (block / blocks_across)),
        ),
    };

    // One block of A may be broadcast to its neighbours, and B's lanes may be rearranged.
    let (mut group, mut chosen, mut pattern) = (0, 0, 0);
    if result != Element::F64 {
        group = (1usize << it.number("cbsz")?.unwrap_or(0).min(4)) - 1;
        chosen = it.number("abid")?.unwrap_or(0) as usize & group;
        pattern = it.number("blgp")?.unwrap_or(0) as usize;
    }
    let a = layout([blocks, side, depth], source.bits(), |block, i, k| {
        input((block & !group | chosen) % blocks, i, k)
    });
    let b = layout([blocks, depth, side], source.bits(), |block, k, j| {
        let (lane, position) = input(block, j, k);
        let lane = match pattern {
            0 => lane,
            1 | 2 => lane % 32 + 32 * (pattern - 1),
            3 => (lane + 16) % 64,
            _ => lane % 16 + 16 * (pattern % 4),
        };
        (lane, position)
    });
    let c = layout([blocks, side, side], result.bits(), output);
    emit(e, it, shape, [(source, a), (source, b), (result, c)])
}

fn wmma(
    e: &mut Emitter<'_>,
    it: &Instruction<'_>,
    depth: usize,
    [source, result]: [Element; 2],
) -> Outcome {
    let quarters = 2 * usize::from(e.flavor.halves);
    let newer = e.chip.generation >= 12;
    let mut sources = [source; 2];
    if let Element::Integer { bits, .. } = source {
        let signed = it.bits("neg_lo", false)?;
        sources = [0, 1].map(|index| Element::Integer { bits, signed: signed[index] });
    }

    // gfx11 has a whole line in each lane. gfx12 splits it, in pieces of at least a register; any
    // order within a line would do, since A and B share it.
    let per_lane = if newer { (depth / quarters).max(32 / source.bits()) } else { depth };
    let input = |line, k| (line + 16 * (k / per_lane), k % per_lane);
    let a = layout([1, 16, depth], source.bits(), |_, i, k| input(i, k));
    let b = layout([1, depth, 16], source.bits(), |_, k, j| input(j, k));

    // On gfx11 a 16-bit result takes one half of a register, which `op_sel` chooses.
    let spread = if newer { 1 } else { 32 / result.bits() };
    let half = usize::from(spread == 2 && it.bits("op_sel", false)?[2]);
    let c = layout([1, 16, 16], result.bits(), |_, i, j| match (newer, quarters) {
        (false, _) => (j + 16 * (i % quarters), i / quarters * spread + half),
        (true, 2) => (j + 16 * (i / 8), i % 8),
        (true, _) => (j + 16 * (i / 8) + 32 * (i / 4 % 2), i % 4),
    });
    emit(
        e,
        it,
        Shape { side: 16, depth, blocks: 1 },
        [(sources[0], a), (sources[1], b), (result, c)],
    )
}

fn emit(
    e: &mut Emitter<'_>,
    instruction: &Instruction<'_>,
    shape: Shape,
    [a, b, c]: [(Element, Vec<(u8, u16)>); 3],
) -> Outcome {
    let saturate = c.0 == I32 && instruction.flag("clamp");
    let product = Product {
        shape,
        a: Matrix::new(e, instruction.operand(1)?.value, a)?,
        b: Matrix::new(e, instruction.operand(2)?.value, b)?,
        c: Matrix::new(e, instruction.operand(3)?.value, c)?,
        d: instruction.operand(0)?.row()?,
        saturate,
    };
    e.push(Step::with_detail(multiply, Detail::Product(Box::new(product))));
    Ok(())
}

impl Matrix {
    fn new(
        e: &mut Emitter<'_>,
        value: Value,
        (element, places): (Element, Vec<(u8, u16)>),
    ) -> Result<Self, Refusal> {
        let bits = match (value, element) {
            (Value::Vector { row, .. }, _) => return Ok(Self { row, element, places }),
            (Value::Scalar(_), _) => return Err("a matrix cannot be in scalar registers".into()),
            (_, Element::F64) => constant_bits(value, Kind::F64),
            (_, Element::F16) => (constant_bits(value, Kind::F16) & 0xffff) * 0x1_0001_0001_0001,
            (_, Element::Bf16) => {
                (constant_bits(value, Kind::Bf16Pair) & 0xffff) * 0x1_0001_0001_0001
            }
            _ => (constant_bits(value, Kind::F32) & 0xffff_ffff) * 0x1_0000_0001,
        };
        // A constant stands for every element.
        let last_bit =
            places.iter().map(|&(_, bit)| bit).max().unwrap_or(0) + element.bits() as u16;
        let row = e.temporary(last_bit.div_ceil(32));
        for word in 0..last_bit.div_ceil(32) {
            e.broadcast(
                Target::whole(row + word),
                Value::Literal(bits as i64),
                Kind::U64,
                word % 2,
            );
        }
        Ok(Self { row, element, places })
    }

    /// An f64 holds every element exactly, and every sum of integer products too.
    fn read(&self, wave: &Wave) -> Vec<f64> {
        let value = |&(lane, bit): &(u8, u16)| {
            let word = |next| wave.lane(self.row + bit / 32 + next, lane.into()) >> (bit % 32);
            match self.element {
                Element::F16 => f16::from_bits(word(0) as u16).into(),
                Element::Bf16 => bf16::from_bits(word(0) as u16).into(),
                Element::F32 => f32::from_bits(word(0)).into(),
                Element::F64 => f64::from_bits(join(word(0), word(1))),
                Element::Integer { bits, signed: false } => (word(0) & ((1 << bits) - 1)).into(),
                Element::Integer { bits, .. } => {
                    ((word(0) << (32 - bits)) as i32 >> (32 - bits)).into()
                }
            }
        };
        self.places.iter().map(value).collect()
    }
}

/// Like the hardware, this ignores EXEC. f32 and f64 are a chain of fused multiply-adds. For
/// narrower floats the manuals leave the rounding open, and here there is one, at the end.
fn multiply(wave: &mut Wave, _: &mut Context<'_>, step: &Step) -> Flow {
    let Some(Detail::Product(product)) = step.detail.as_deref() else {
        unreachable!("`emit` sets it")
    };
    let product: &Product = product.downcast_ref().expect("`multiply` is given a product");
    let Shape { side, depth, .. } = product.shape;
    let (a, b, mut sums) = (product.a.read(wave), product.b.read(wave), product.c.read(wave));
    for (line, (sums, a)) in sums.chunks_mut(side).zip(a.chunks(depth)).enumerate() {
        for (&a, b) in a.iter().zip(b[line / side * side * depth..].chunks(side)) {
            let terms = sums.iter_mut().zip(b);
            match product.a.element {
                Element::F64 => terms.for_each(|(sum, &b)| *sum = a.mul_add(b, *sum)),
                Element::F32 => {
                    terms.for_each(|(sum, &b)| {
                        *sum = (a as f32).mul_add(b as f32, *sum as f32).into()
                    });
                }
                _ => terms.for_each(|(sum, &b)| *sum += a * b),
            }
        }
    }
    for (&(lane, bit), sum) in product.c.places.iter().zip(sums) {
        let (row, lane) = (product.d + bit / 32, usize::from(lane));
        let old = wave.lane(row, lane) & !(0xffff << (bit % 32));
        *wave.lane_mut(row, lane) = match product.c.element {
            Element::F16 => old | u32::from(f16::from_f64(sum).to_bits()) << (bit % 32),
            Element::Bf16 => old | u32::from(bf16::from_f64(sum).to_bits()) << (bit % 32),
            Element::F32 => (sum as f32).to_bits(),
            Element::F64 => {
                *wave.lane_mut(row + 1, lane) = (sum.to_bits() >> 32) as u32;
                sum.to_bits() as u32
            }
            Element::Integer { .. } if product.saturate => sum as i32 as u32,
            Element::Integer { .. } => sum as i64 as u32,
        };
    }
    Flow::Next
}

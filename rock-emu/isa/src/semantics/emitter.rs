//! Collects the steps of a routine, and lends each instruction its temporary registers.

use half::f16;

use super::lanes::{Immediate, Kind, LaneOp, Place, Uniform, unary};
use crate::chip::Chip;
use crate::decode::Refusal;
use crate::decode::syntax::Value;
use crate::machine::memory::Context;
use crate::machine::step::{Flow, Handler, Step, Tier, Tiers};
use crate::machine::wave::{BANK, FIRST_VGPR, Wave, join, sgpr};

/// The circumstances that steps are specialised for. Code is decoded once for each that occurs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Flavor {
    /// 1 in wave32 and 2 in wave64: a step works on 32 lanes.
    pub halves: u16,
    pub tier: Tier,
    /// Whether the float mode may differ from round-to-nearest with denormals.
    pub modal: bool,
    /// Whether to gather statistics.
    pub counting: bool,
    /// Whether to look for data races.
    pub racing: bool,
    /// Whether only the time is wanted, so that the bulk of the arithmetic can be left out.
    pub skims: bool,
}

/// Where the results of a lane-wise step go.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Target {
    pub row: u16,
    /// The scalar register that receives a bit for each lane.
    pub flags: u8,
    /// The scalar register that says which lanes are written.
    pub mask: u8,
}

impl Target {
    pub(crate) fn active(row: u16) -> Self {
        Self { row, flags: sgpr::SINK, mask: sgpr::EXEC }
    }

    pub(crate) fn whole(row: u16) -> Self {
        Self { mask: sgpr::ONES, ..Self::active(row) }
    }
}

#[derive(Debug)]
pub(crate) struct Emitter<'a> {
    pub chip: &'a Chip,
    pub flavor: Flavor,
    /// Where the code object's address 0 lies.
    pub base: u64,
    pub steps: Vec<Step>,
    /// Set between `s_set_gpr_idx_on` and `s_set_gpr_idx_off`.
    pub indexing: Option<Indexing>,
    /// Set for a scalar load that the compiler cannot have widened, since all of it is read.
    pub is_exact_load: bool,
    /// The instruction's address in the code object.
    pub site: u32,
    rows_lent: u16,
    scalars_lent: u8,
}

impl<'a> Emitter<'a> {
    pub(crate) fn new(chip: &'a Chip, flavor: Flavor, base: u64) -> Self {
        Self {
            chip,
            flavor,
            base,
            steps: Vec::new(),
            indexing: None,
            is_exact_load: false,
            site: 0,
            rows_lent: 0,
            scalars_lent: 0,
        }
    }

    /// Takes back the temporaries of the previous instruction.
    pub(crate) fn begin_instruction(&mut self) {
        (self.rows_lent, self.scalars_lent) = (0, 0);
    }

    pub(crate) fn temporary(&mut self, rows: u16) -> u16 {
        self.rows_lent += rows;
        assert!(self.rows_lent <= FIRST_VGPR, "no instruction needs this many temporaries");
        self.rows_lent - rows
    }

    pub(crate) fn temporary_pair(&mut self) -> u8 {
        self.scalars_lent += 2;
        sgpr::TEMPORARIES + self.scalars_lent - 2
    }

    pub(crate) fn pick(&self, tiers: Tiers) -> Handler {
        tiers[self.flavor.tier as usize]
    }

    pub(crate) fn push(&mut self, step: Step) {
        self.steps.push(step);
    }

    /// Applies `op` to each half of the wave.
    pub(crate) fn map_into(&mut self, op: LaneOp, target: Target, sources: &[u16], imm: u32) {
        for half in 0..self.flavor.halves {
            let mut src = [0; 3];
            for ((slot, source), place) in src.iter_mut().zip(sources).zip(op.places) {
                *slot = match place {
                    Place::Rows => source + half * BANK,
                    Place::Mask => source + half,
                    Place::Shared => *source,
                };
            }
            self.push(Step {
                dst: target.row + half * BANK,
                src,
                mask: target.mask + half as u8,
                flags: target.flags + half as u8,
                imm,
                ..Step::new(self.pick(op.tiers))
            });
        }
    }

    /// Applies `op` to every lane, active or not, and returns the temporary that has the result.
    pub(crate) fn map(&mut self, op: LaneOp, sources: &[u16], imm: u32) -> u16 {
        let row = self.temporary(op.result.rows());
        self.map_into(op, Target::whole(row), sources, imm);
        row
    }

    pub(crate) fn copy(&mut self, target: Target, source: u16) {
        self.map_into(unary(|x: u32| x), target, &[source], 0);
    }

    /// The rows that hold `value` in every lane, read as a `kind`.
    pub(crate) fn rows(&mut self, value: Value, kind: Kind) -> u16 {
        if let Value::Vector { row, .. } = value {
            return row;
        }
        let row = self.temporary(kind.rows());
        for word in 0..kind.rows() {
            self.broadcast(Target::whole(row + word), value, kind, word);
        }
        row
    }

    /// Copies one word of `value` to `target`.
    pub(crate) fn broadcast(&mut self, target: Target, value: Value, kind: Kind, word: u16) {
        match value {
            Value::Vector { row, .. } => self.copy(target, row + word),
            Value::Scalar(index) => {
                self.map_into(unary(|Uniform(x)| x), target, &[u16::from(index) + word], 0);
            }
            _ => {
                let bits = constant_bits(value, kind) >> (32 * word);
                self.map_into(unary(|Immediate(x)| x), target, &[], bits as u32);
            }
        }
    }

    /// The scalar register that holds `value`, read as a `kind`.
    pub(crate) fn scalar(&mut self, value: Value, kind: Kind) -> Result<u8, Refusal> {
        match value {
            Value::Vector { .. } => Err("an operand must be a scalar".into()),
            Value::Scalar(index) => Ok(index),
            Value::Null | Value::Integer(0) => Ok(sgpr::ZERO),
            Value::Integer(-1) => Ok(sgpr::ONES),
            _ => {
                let pair = self.temporary_pair();
                self.push(set_pair(pair, constant_bits(value, kind)));
                Ok(pair)
            }
        }
    }
}

/// The bits of a constant, which depend on the type that the instruction reads it as.
pub(crate) fn constant_bits(value: Value, kind: Kind) -> u64 {
    match (value, kind) {
        (Value::Float(x), Kind::F16 | Kind::F16Bits | Kind::F16Pair) => {
            f16::from_f64(x).to_bits().into()
        }
        (Value::Float(x), Kind::Bf16Pair) => ((x as f32).to_bits() >> 16).into(),
        (Value::Float(x), _) if kind.rows() == 2 => x.to_bits(),
        (Value::Float(x), _) => (x as f32).to_bits().into(),
        (Value::Literal(x), Kind::F64) if x >> 32 == 0 => (x as u64) << 32,
        (Value::Literal(x), Kind::I64) => x as i32 as u64,
        (Value::Literal(x) | Value::Integer(x), _) => x as u64,
        (Value::Null | Value::Vector { .. } | Value::Scalar(_), _) => 0,
    }
}

/// Which operands are indexed, and by how many bits of M0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Indexing {
    pub(crate) source: bool,
    pub(crate) destination: bool,
    pub(crate) bits: u32,
}

pub(crate) fn set_pair(target: u8, value: u64) -> Step {
    fn run(wave: &mut Wave, _: &mut Context<'_>, step: &Step) -> Flow {
        let high = u32::from(step.src[0]) | u32::from(step.src[1]) << 16;
        wave.set_pair(step.dst, join(step.imm, high));
        Flow::Next
    }
    let src = [(value >> 32) as u16, (value >> 48) as u16, 0];
    Step { dst: target.into(), src, imm: value as u32, ..Step::new(run) }
}

//! The description of a lane-wise instruction.

use super::lanes::{Kind, LaneOp};
use crate::decode::Refusal;
use crate::decode::syntax::{Instruction, Operand, Value};
use crate::machine::wave::sgpr;

/// A lane-wise instruction.
#[derive(Clone, Copy, Debug)]
pub(super) struct VectorOp {
    pub op: LaneOp,
    /// The closure's `Immediate`.
    pub imm: u32,
    /// What `clamp` means for a 32-bit integer result.
    pub saturating: Option<LaneOp>,
    pub denormals: Denormals,
    pub rounding: Rounding,
    /// Whether the destination is also the last source.
    pub accumulates: bool,
    /// Whether the bit for each lane becomes EXEC.
    pub writes_exec: bool,
    /// The first generation in which a 16-bit result leaves the register's other half alone.
    pub keeps_half_from: u32,
}

impl VectorOp {
    /// Makes every 32-bit operand a 16-bit one.
    pub(super) fn narrow(&mut self) -> &mut Self {
        self.saturating = None;
        self.rounding = Rounding::Exact;
        self.kinds(self.op.result.narrowed(), &self.op.sources.map(Kind::narrowed))
    }

    /// Overrides what the closure's types say about the result and the first sources.
    pub(super) fn kinds(&mut self, result: Kind, sources: &[Kind]) -> &mut Self {
        self.op.result = result;
        self.op.sources[..sources.len()].copy_from_slice(sources);
        self
    }

    pub(super) fn saturating(&mut self, op: LaneOp) {
        self.saturating = Some(op);
    }

    pub(super) fn source_count(&self) -> usize {
        self.op.sources.iter().filter(|&&kind| kind != Kind::None).count()
    }

    /// The instruction's sources, from operand `first` on, with those that the syntax leaves out.
    pub(super) fn sources(
        &self,
        instruction: &Instruction<'_>,
        first: usize,
    ) -> Result<Vec<Operand>, Refusal> {
        let written = (first..instruction.operand_count()).map(|index| instruction.operand(index));
        let mut sources = written.collect::<Result<Vec<_>, _>>()?;
        if self.accumulates {
            sources.push(instruction.operand(0)?);
        } else if self.op.sources.get(sources.len()) == Some(&Kind::Mask) {
            sources.push(Value::Scalar(sgpr::VCC).into());
        }
        if sources.len() != self.source_count() {
            return Err(format!(
                "expected {} sources, found {}",
                self.source_count(),
                sources.len()
            ));
        }
        Ok(sources)
    }
}

/// How an operation treats f32 denormals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Denormals {
    ByMode,
    /// The mode applies to the result only.
    InputsKept,
    /// The closure flushes them itself, whatever the mode.
    Flushed,
}

/// How an operation follows the rounding mode.
#[derive(Clone, Copy, Debug)]
pub(super) enum Rounding {
    /// It does not round, or is an approximation that ignores the mode.
    Exact,
    /// This recomputes the result as the mode says.
    Directed(LaneOp),
    /// Only the default is implemented.
    NearestOnly,
}

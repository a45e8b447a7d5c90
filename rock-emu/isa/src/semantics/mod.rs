//! What each instruction does: one table, by mnemonic, for every generation.
//!
//! Most entries are a closure over one lane's values, whose types say how operands are read.
//! Modifiers, constants, 16-bit halves and the float mode are handled once, in `operands` and
//! `vector`, by further steps before and after that closure. An entry is listed under its gfx10
//! name, and `renames` gives the names that other generations print.

pub(crate) mod addressing;
mod atomics;
mod compare;
pub(crate) mod control;
mod conversion;
mod cross_lane;
pub(crate) mod emitter;
mod float;
mod float_math;
pub(crate) mod grid_barrier;
pub(crate) mod indexing;
mod integer;
pub(crate) mod lanes;
mod lds;
pub(crate) mod matrix;
mod memory;
mod mode;
pub(crate) mod observe;
mod operands;
mod packed;
mod renames;
pub(crate) mod scalar;
mod scalar_memory;
mod transfer;
mod vector;
pub(crate) mod vector_op;

use std::collections::HashMap;
use std::sync::LazyLock;

use self::emitter::Emitter;
use self::lanes::LaneOp;
use self::vector_op::VectorOp;
use crate::decode::Refusal;
use crate::decode::syntax::Instruction;

type Outcome = Result<(), Refusal>;
type Translate = dyn Fn(&mut Emitter<'_>, &Instruction<'_>) -> Outcome + Send + Sync;

#[derive(Clone)]
enum Entry {
    /// Kept open, because packed, dual-issue and scalar float instructions are built from these.
    Vector(VectorOp),
    Other(std::sync::Arc<Translate>),
}

#[derive(Default)]
struct Table(HashMap<String, Entry>);

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::default();
    for define in [
        integer::define,
        float::define,
        conversion::define,
        compare::define,
        packed::define,
        cross_lane::define,
        indexing::define,
        matrix::define,
        scalar::define,
        control::define,
        grid_barrier::define,
        mode::define,
        scalar_memory::define,
        memory::define,
        lds::define,
        renames::define,
    ] {
        define(&mut table);
    }
    table
});

/// Emits the steps for one line of disassembly.
pub(crate) fn translate(emitter: &mut Emitter<'_>, text: &str, simm16: u16, next: u64) -> Outcome {
    emitter.begin_instruction();
    let parse = |text| Instruction::parse(text, simm16, next);
    if let Some((first, second)) = text.split_once(" :: ") {
        return vector::dual(emitter, [parse(first), parse(second)]);
    }
    let instruction = parse(text);
    if let Some(outcome) = indexing::in_mode(emitter, &instruction) {
        return outcome.and_then(|()| instruction.finish());
    }
    match TABLE.get(renames::resolve(instruction.mnemonic, emitter.chip))? {
        Entry::Vector(op) => vector::translate(emitter, op, &instruction)?,
        Entry::Other(translate) => translate(emitter, &instruction)?,
    }
    instruction.finish()
}

impl Table {
    fn get(&self, mnemonic: &str) -> Result<&Entry, Refusal> {
        self.0.get(mnemonic).ok_or_else(|| format!("unknown instruction `{mnemonic}`"))
    }

    fn get_vector(&self, mnemonic: &str) -> Result<VectorOp, Refusal> {
        match self.get(mnemonic)? {
            Entry::Vector(op) => Ok(*op),
            Entry::Other(_) => Err(format!("`{mnemonic}` does not work lane by lane")),
        }
    }

    fn insert(&mut self, mnemonic: &str, entry: Entry) -> &mut Entry {
        assert!(!self.0.contains_key(mnemonic), "{mnemonic} is defined twice");
        self.0.entry(mnemonic.to_owned()).or_insert(entry)
    }

    fn add(
        &mut self,
        mnemonic: &str,
        translate: impl Fn(&mut Emitter<'_>, &Instruction<'_>) -> Outcome + Send + Sync + 'static,
    ) {
        self.insert(mnemonic, Entry::Other(std::sync::Arc::new(translate)));
    }

    fn vector(&mut self, mnemonic: &str, op: LaneOp) -> &mut VectorOp {
        self.insert_vector(mnemonic, op.into())
    }

    /// A new entry that starts as a copy of an earlier one.
    fn like(&mut self, mnemonic: &str, earlier: &str) -> &mut VectorOp {
        let op = self.get_vector(earlier).expect("entries are defined before they are copied");
        self.insert_vector(mnemonic, op)
    }

    fn insert_vector(&mut self, mnemonic: &str, op: VectorOp) -> &mut VectorOp {
        match self.insert(mnemonic, Entry::Vector(op)) {
            Entry::Vector(op) => op,
            Entry::Other(_) => panic!("{mnemonic} is defined twice"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::emitter::Flavor;
    use super::*;
    use crate::chip::Chip;
    use crate::machine::step::Tier;

    fn outcome(text: &str) -> Outcome {
        let chip = Chip::new("gfx1036").unwrap();
        let flavor = Flavor {
            halves: 2,
            tier: Tier::Baseline,
            modal: true,
            counting: false,
            racing: false,
            skims: false,
        };
        translate(&mut Emitter::new(&chip, flavor, 0), text, 0, 4)
    }

    #[test]
    fn what_is_not_known_is_refused_by_name() {
        assert_eq!(outcome("v_add_f32_e64 v0, -v1, |s2| clamp mul:2"), Ok(()));
        for (text, name) in [
            ("image_sample v0, v1, s[0:7], s[8:11]", "image_sample"),
            ("ds_write_b32 v0, v1 gds", "gds"),
            ("v_and_b32_e64 v0, v1, v2 clamp", "clamp"),
            ("v_mov_b32_e32 v0, src_pops_exiting_wave_id", "src_pops_exiting_wave_id"),
            ("v_dual_mov_b32 v0, v1 :: v_dual_cubeid_f32 v1, v2", "v_cubeid_f32"),
        ] {
            assert!(outcome(text).unwrap_err().contains(name), "{text}");
        }
    }

    #[test]
    fn no_entry_panics_on_operands_of_the_wrong_shape() {
        let lists = ["", "v0", "s0, 1.0", "v[0:1], s[2:3], v4, 0x10", "v0, v1, v2, v3, v4, v5"];
        for mnemonic in TABLE.0.keys() {
            let refused = lists.map(|operands| outcome(&format!("{mnemonic} {operands}")).is_err());
            assert!(!mnemonic.starts_with("v_add") || refused[0] && refused[4], "{mnemonic}");
        }
    }
}

//! Comparisons. A predicate is the set of orderings for which it holds.

use super::Table;
use super::float_math::class;
use super::lanes::{Immediate, Kind, LaneOp, Number, binary, rare2, ternary};
use super::vector_op::VectorOp;

const LESS: u32 = 1;
const EQUAL: u32 = 2;
const GREATER: u32 = 4;
const UNORDERED: u32 = 8;

/// Each name's position is its set of orderings.
const INTEGER_PREDICATES: &str = "f lt eq le gt ne ge t";
pub(super) const FLOAT_PREDICATES: &str = "f lt eq le gt lg ge o u nge nlg ngt nle neq nlt tru";

#[inline(always)]
pub(super) fn holds<T: PartialOrd>(a: T, b: T, predicate: u32) -> bool {
    let (less, equal, greater) = (a < b, a == b, a > b);
    less & (predicate & LESS != 0)
        | equal & (predicate & EQUAL != 0)
        | greater & (predicate & GREATER != 0)
        | !(less | equal | greater) & (predicate & UNORDERED != 0)
}

fn comparison<T: Number + PartialOrd>() -> VectorOp {
    ternary(|a: T, b: T, Immediate(predicate)| holds(a, b, predicate)).into()
}

pub(super) fn define(table: &mut Table) {
    let mut add = |name: String, op: VectorOp| {
        table.insert_vector(&format!("v_cmp_{name}"), op);
        table.insert_vector(&format!("v_cmpx_{name}"), op).writes_exec = true;
    };
    for (suffix, op) in [
        ("u16", *comparison::<u32>().narrow()),
        ("i16", *comparison::<i32>().narrow()),
        ("f16", *comparison::<f32>().narrow()),
        ("u32", comparison::<u32>()),
        ("i32", comparison::<i32>()),
        ("f32", comparison::<f32>()),
        ("u64", comparison::<u64>()),
        ("i64", comparison::<i64>()),
        ("f64", comparison::<f64>()),
    ] {
        let float = suffix.starts_with('f');
        let predicates = if float { FLOAT_PREDICATES } else { INTEGER_PREDICATES };
        for (predicate, imm) in predicates.split(' ').zip(0..) {
            add(format!("{predicate}_{suffix}"), VectorOp { imm, ..op });
        }
        if float {
            add(format!("t_{suffix}"), VectorOp { imm: LESS | EQUAL | GREATER | UNORDERED, ..op });
        }
    }

    // These take bits, so that neither widening nor flushing changes an operand's class.
    let half = rare2(|x: u32, classes: u32| class(x.into(), 5, 10) & classes != 0);
    let single = binary(|x: u32, classes: u32| class(x.into(), 8, 23) & classes != 0);
    let double = rare2(|x: f64, classes: u32| class(x.to_bits(), 11, 52) & classes != 0);
    add(
        "class_f16".into(),
        LaneOp { sources: [Kind::F16Bits, Kind::U32, Kind::None], ..half }.into(),
    );
    add("class_f32".into(), single.into());
    add("class_f64".into(), double.into());
}

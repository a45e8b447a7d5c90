//! What the timing model has taught the planner: how the caches behave, and the costs that
//! `cargo xtask model costs` fits, in the format of `rock tune`.

use rock_core::{Generation, Target};

use crate::DataType;
use crate::catalog::{Caches, Table};
use crate::tuning::Tuning;

/// For the chips and types that were modelled. Costs must be fitted with the caches that they are used with.
pub(crate) fn describe_caches(target: &Target, table: &mut Table) {
    let (vector_cache, line, l2, infinity_cache, rereading) = match target.generation() {
        _ if !matches!(table.input, DataType::F32 | DataType::F16) => return,
        Generation::Gcn3 => (16384.0, 64.0, 2.1e6, None, 0.56),
        Generation::Rdna2 => (32768.0, 128.0, 4.2e6, Some((3.35e6, 3.9)), 0.45),
        Generation::Rdna3 => (32768.0, 128.0, 6.3e6, Some((2.1e6, 3.7)), 0.95),
        _ => return,
    };
    let infinity_cache = infinity_cache.filter(|_| !target.is_integrated());
    let l2 = match target.generation() {
        Generation::Rdna2 if target.is_integrated() => 0.26e6,
        _ if target.is_integrated() => 2.1e6,
        _ => l2,
    };
    let lanes = target.wave_size() as f32;
    table.caches = Some(Caches { lanes, vector_cache, line, l2, infinity_cache });
    (table.rereading, table.gathering, table.ragged_finish) = (rereading, 1.0, 1.0);
}

/// Gives `table` the costs of the nearest card that was modelled, if there is one.
pub(crate) fn apply(target: &Target, table: &mut Table) {
    let text = match (target.generation(), target.is_integrated()) {
        (Generation::Gcn3, _) => include_str!("modelled/rx-580.txt"),
        (Generation::Rdna2, false) => include_str!("modelled/rx-6900-xt.txt"),
        (Generation::Rdna2, true) => include_str!("modelled/ryzen-7000.txt"),
        (Generation::Rdna3, _) => include_str!("modelled/rx-7900-xtx.txt"),
        _ => return,
    };
    Tuning::parse(text).expect("a test reads each table").apply(table);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::amd;

    #[test]
    fn every_row_has_its_cost() {
        for name in ["gfx803", "gfx1030", "gfx1036", "gfx1100"] {
            for input in [DataType::F32, DataType::F16] {
                let target = Target::named(name).unwrap();
                let counted = amd::table(Some(target), input);
                let mut fitted = counted.clone();
                apply(target, &mut fitted);
                let differ =
                    counted.rows.iter().zip(&fitted.rows).filter(|(a, b)| a.cost != b.cost);
                assert_eq!(
                    differ.count(),
                    counted.rows.len(),
                    "run `cargo xtask model costs`: {input} on {name}"
                );
            }
        }
    }
}

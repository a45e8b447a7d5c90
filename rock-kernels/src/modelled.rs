//! The costs that `cargo xtask model costs` fits on the timing model, in the format of `rock tune`.

use rock_core::{Generation, Target};

use crate::catalog::Table;
use crate::tuning::Tuning;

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
    use crate::DataType;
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

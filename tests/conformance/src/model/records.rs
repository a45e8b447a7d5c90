//! AMD's timings of Tensile's kernels on real cards, from the logic files in rocBLAS's source.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rock_emu_timing::Card;
use serde::{Deserialize, Serialize};
use yaml_rust2::{Yaml, YamlLoader};

use super::product::{Precision, Product};
use crate::Session;

const LOGIC: &str = "library/src/blas3/Tensile/Logic/asm_full";

/// A chip that has records.
pub(super) struct Chip {
    /// The card that its records are taken to be of. They name only a device ID.
    pub card: &'static str,
    folder: &'static str,
    /// The precisions whose files are its own, each with its peak operations for a unit and a cycle.
    peaks: &'static [(Precision, f64)],
    /// Those whose NN files the constants are fitted to.
    pub fitted: &'static [Precision],
}

use Precision::{F16, F16Sums, F32};

/// navi31's files for `f32` are copies of navi21's.
#[rustfmt::skip]
pub(super) const CHIPS: [Chip; 5] = [
    Chip { card: "r9-nano", folder: "r9nano", peaks: &[(F32, 128.)], fitted: &[F32] },
    Chip { card: "vega-fe", folder: "vega10", peaks: &[(F32, 128.), (F16, 128.), (F16Sums, 256.)], fitted: &[F32] },
    Chip { card: "mi60", folder: "vega20", peaks: &[(F32, 128.), (F16, 256.), (F16Sums, 256.)], fitted: &[F32] },
    Chip { card: "rx-6900-xt", folder: "navi21", peaks: &[(F32, 256.), (F16, 512.), (F16Sums, 512.)], fitted: &[F32] },
    Chip { card: "rx-7900-xtx", folder: "navi31", peaks: &[(F16, 1024.), (F16Sums, 1024.)], fitted: &[F16, F16Sums] },
];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Record {
    pub product: Product,
    pub nanoseconds: f64,
    /// Parts of the name of the kernel that was timed: its tile, and its split of k.
    pub kernel: [String; 2],
}

impl Chip {
    pub(super) fn card(&self) -> Card {
        Card::named(self.card).expect("each chip's card is in the table").with_fast_fma()
    }

    /// The records of each of its files.
    pub(super) fn records(&self, session: &Session<'_>) -> Result<Vec<Vec<Record>>> {
        let blas = session.workspace.components.iter().find(|it| it.recipe.name() == "blas");
        let (_, pin) =
            blas.and_then(|it| it.recipe.sources().next()).context("no component is blas")?;
        let kept =
            session.folder.join(format!("records-{}-{}.json", self.folder, &pin.sha256()[..8]));
        if let Ok(bytes) = fs::read(&kept) {
            return serde_json::from_slice(&bytes)
                .with_context(|| format!("cannot read {}", kept.display()));
        }
        session.display.step(&format!("reading the records of {}", self.folder));
        let (scratch, folder) =
            (tempfile::tempdir_in(&session.folder)?, Path::new(LOGIC).join(self.folder));
        let is_wanted = |path: &Path| path.iter().skip(1).collect::<PathBuf>().starts_with(&folder);
        rock_build::unpack_where(&session.builder.fetch(pin)?, scratch.path(), &is_wanted)?;
        let top =
            fs::read_dir(&scratch)?.next().context("rocBLAS's source has no logic files")??.path();

        let mut files = Vec::new();
        for &(precision, peak) in self.peaks {
            for transposed in [[false, false], [false, true], [true, false], [true, true]] {
                let a = if transposed[0] { "Alik" } else { "Ailk" };
                let b = if transposed[1] { "Bjlk" } else { "Bljk" };
                let types = ["SB", "HHS_BH", "HB"][precision as usize];
                let path =
                    top.join(&folder).join(format!("{}_Cijk_{a}_{b}_{types}.yaml", self.folder));
                let peak = peak * f64::from(self.card().units * self.card().megahertz) / 1e3;
                let read = || parse(&fs::read_to_string(&path)?, precision, transposed, peak);
                files.push(read().with_context(|| format!("cannot read {}", path.display()))?);
            }
        }
        files.retain(|records| !records.is_empty());
        fs::write(&kept, serde_json::to_vec(&files)?)?;
        Ok(files)
    }
}

/// A file is a list: five facts, the kernels, an order of indices, and the records. Their speeds are
/// in GFLOP/s or, in a file where none is over 100, in percent of `peak`.
fn parse(
    text: &str,
    precision: Precision,
    transposed: [bool; 2],
    peak: f64,
) -> Result<Vec<Record>> {
    let file = YamlLoader::load_from_str(text)?.pop().context("it is empty")?;
    let number = |value: &Yaml| value.as_f64().or(value.as_i64().map(|it| it as f64));
    let rows = file[7].as_vec().map_or(&[][..], Vec::as_slice);
    let is_percent = rows.iter().all(|row| number(&row[1][1]).is_some_and(|speed| speed <= 100.0));
    let record = |row: &Yaml| {
        let sizes = row[0].as_vec()?.iter().map(|size| Some(size.as_i64()? as u64));
        let sizes = sizes.collect::<Option<Vec<_>>>()?;
        let (&[m, n, batch, k], leading) = sizes.split_first_chunk()?;
        let mut product = Product::dense(precision, transposed, [m, n, k], batch);
        if let &[_, c, a, b] = leading {
            product.leading = [0, 1, 2].map(|at| [a, b, c][at].max(product.leading[at]));
        }
        let speed = number(&row[1][1])? * if is_percent { peak / 100.0 } else { 1.0 };
        let kernel = &file[5][usize::try_from(row[1][0].as_i64()?).ok()?];
        let [rows, columns, depth, split] =
            ["MacroTile0", "MacroTile1", "DepthU", "GlobalSplitU"].map(|key| kernel[key].as_i64());
        let kernel = [format!("_MT{}x{}x{}_", rows?, columns?, depth?), format!("_GSU{}_", split?)];
        Some(Record { nanoseconds: product.operations() / speed, product, kernel })
    };
    let records =
        rows.iter().map(|row| record(row).with_context(|| format!("{row:?} is no record")));
    let mut records = records.collect::<Result<Vec<_>>>()?;
    // Some speeds were rounded to 0.
    records.retain(|record| record.nanoseconds.is_finite());
    Ok(records)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_speed_is_in_percent_only_if_all_of_its_file_could_be() {
        let file = |second: u32| {
            let kernels = "[{}, {MacroTile0: 64, MacroTile1: 32, DepthU: 8, GlobalSplitU: 2}]";
            let rows = format!(
                "[[[10, 20, 2, 50], [1, 50.0]], [[1, 1, 1, 1, 9, 8, 7, 6], [1, {second}]]]"
            );
            parse(&format!("[a, b, c, d, e, {kernels}, [], {rows}]"), F32, [true, false], 400.0)
                .unwrap()
        };
        assert_eq!([file(100)[0].nanoseconds, file(101)[0].nanoseconds], [200.0, 800.0]);
        assert_eq!(file(1)[0].kernel, ["_MT64x32x8_", "_GSU2_"]);
        assert_eq!(
            [file(1)[0].product.leading, file(1)[1].product.leading],
            [[50, 50, 10], [7, 6, 8]]
        );
    }
}

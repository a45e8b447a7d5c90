//! The tuner's fit, and the file that it stores.

use std::fs;

use fastrand::Rng;

use crate::DataType::{F16, F32};
use crate::catalog::{Along, Row, Table, tiled};
use crate::loaded::table_for;
use crate::plan::Problem;
use crate::tune::Tuning;
use crate::tune::fit::{self, Sample};

fn table() -> Table {
    table_for(&"gfx1036".parse().unwrap(), F32)
}

fn problem(sizes: [u32; 3], alignment: u32) -> Problem {
    Problem { alignment: [alignment; 2], ..Problem::new(F32, sizes, 1, [Along::Depth; 2]) }
}

/// A table in which the largest tiles are slow.
fn stored() -> String {
    let line = |row: &Row| {
        format!(
            "f32 {} 900 80 {} 50.5 1.25\n",
            row.method.name(),
            if row.method.tile(F32)[..2] == [128, 128] { 1e9 } else { 70.0 }
        )
    };
    let rows: String = table().rows.iter().map(line).collect();
    format!("rock-tune 1\nf32 bandwidth 12.5\nf32 rocblas 1.5\n{rows}end\n")
}

#[test]
fn the_fit_finds_costs_that_predict_other_products() {
    let (table, rng) = (table(), &mut Rng::with_seed(1));
    let row = table.rows[0];
    let truth = Row { cost: [9000.0, 40.0, 3100.0, 700.0, 1.1].into(), ..row };
    let mut draw = |_| {
        let problem = problem([12, 12, 11].map(|bits| 4 << rng.u32(..bits)), 16);
        let plan = problem.plan(&row, false).unwrap();
        let nanoseconds = 2000.0 + problem.nanoseconds(&table, 20, &truth, &plan);
        Sample { problem, plan, units: 20, floor: 2000.0, nanoseconds, weight: 1.0 }
    };
    let samples: Vec<_> = (0..60).map(&mut draw).collect();
    let fitted = Row { cost: fit::cost(&table, &row, &samples[..30]), ..row };
    for sample in &samples[30..] {
        let [before, after] = [row, fitted].map(|row| sample.error(&table, &row).abs());
        assert!(before > 0.5 && after < 0.03, "{before} became {after} for {sample:?}");
    }
}

#[test]
fn a_stored_table_changes_the_choice_unless_its_rows_are_another_releases() {
    let choice = |text: &str| {
        let mut table = table();
        Tuning::parse(text).unwrap().apply(&mut table);
        problem([4000; 3], 16).best_plan(&table, 20, 0).unwrap().0.kernel.method
    };
    let largest = choice("rock-tune 1\nend");
    assert_eq!(largest.tile(F32)[..2], [128, 128]);
    assert_ne!(choice(&stored()), largest);
    assert_eq!(choice(&stored().replace("packed", "folded")), largest);
}

#[test]
fn a_stored_table_still_holds_when_a_release_adds_a_row() {
    let mut later = table();
    later.rows.push(Row { method: tiled([96, 96, 16], [12, 8], 4), ..later.rows[0] });
    Tuning::parse(&stored()).unwrap().apply(&mut later);
    assert_eq!((later.rows.len(), later.bandwidth), (table().rows.len(), 12.5));
}

#[test]
fn a_table_of_the_first_release_opens() {
    let tuning = Tuning::parse("rock-tune 1\nf32 bandwidth 16\nf32 rocblas 1.25\nend\n").unwrap();
    let mut table = table();
    tuning.apply(&mut table);
    assert_eq!((table.bandwidth, tuning.speed_over_rocblas(F32)), (16.0, Some(1.25)));
}

#[test]
fn a_table_survives_its_file_and_an_editor() {
    let tuning = Tuning::parse(&stored()).unwrap();
    assert_eq!([F32, F16].map(|input| tuning.speed_over_rocblas(input)), [Some(1.5), None]);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tune/device.txt");
    assert_eq!(Tuning::read(&path).unwrap(), Tuning::default());
    tuning.write(&path).unwrap();
    assert_eq!(Tuning::read(&path).unwrap(), tuning);
    let edited = stored().to_uppercase().replace(' ', " \t").replace('\n', " \r\n\r\n");
    fs::write(&path, format!("\u{feff}{edited}")).unwrap();
    assert_eq!(Tuning::read(&path).unwrap(), tuning);
}

#[test]
fn a_damaged_table_is_refused_with_its_reason() {
    let text = stored();
    let repeated = format!("line {} follows `end`", text.lines().count() + 1);
    for (damaged, reason) in [
        (String::new(), "it does not begin with `rock-tune 1`"),
        (text.replace("tune 1", "tune 2"), "it is of version 2, and this rock reads 1"),
        (text.replace("12.5", "0"), "line 2 is no measurement"),
        (text.replace("50.5", "NaN"), "line 4 is no measurement"),
        (text.replace("900", "-900"), "line 4 is no measurement"),
        (text.replace("end", ""), "it is cut short"),
        (text.repeat(2), &repeated),
    ] {
        assert_eq!(Tuning::parse(&damaged).unwrap_err(), reason);
    }
    assert!((0..text.len() - 1).all(|len| Tuning::parse(&text[..len]).is_err()));
}

#[test]
fn whatever_a_table_holds_there_is_a_plan() {
    let (text, rng) = (stored(), &mut Rng::with_seed(2));
    for _ in 0..2000 {
        let mut bytes = text.clone().into_bytes();
        for _ in 0..rng.usize(1..4) {
            bytes[rng.usize(..text.len())] = *rng.choice(b"0199e-. \nx").unwrap();
        }
        let Ok(tuning) = Tuning::parse(str::from_utf8(&bytes).unwrap()) else { continue };
        let mut table = table();
        tuning.apply(&mut table);
        problem([300, 200, 5000], 4).best_plan(&table, 20, 1 << 20).unwrap();
    }
}

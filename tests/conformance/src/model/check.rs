//! Holds the model to AMD's records, and fits its constants to them.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use rock_emu_timing::{Card, Fit, Profile};

use super::product::Precision;
use super::records::{Chip, Record};
use super::runner::{Library, MAX_BYTES, Runner, in_parallel, nanoseconds};
use crate::Session;

/// A record, and the launches that Debian's rocBLAS makes for it.
struct Trial {
    record: Record,
    launches: Vec<Profile>,
}

/// A seeded sample of about `count` records that are `fitted`, or that are not, evenly from each file.
/// Also returns how many more were drawn, but failed or ran another kernel than the recorded one.
fn trials(
    session: &Session<'_>,
    runner: &Runner<'_>,
    chip: &Chip,
    fitted: bool,
    count: usize,
) -> Result<(Vec<Trial>, usize)> {
    let mut files = chip.records(session)?;
    files.retain(|file| {
        let product = &file[0].product;
        fitted == (product.transposed == [false; 2] && chip.fitted.contains(&product.precision))
    });
    // Half are in f32, where there are both precisions.
    let is_f32 = |file: &[Record]| file[0].product.precision == Precision::F32;
    let alike = [false, true].map(|kind| files.iter().filter(|file| is_f32(file) == kind).count());
    let kinds = alike.iter().filter(|count| **count > 0).count();
    let (mut drawn, is_small) = (Vec::new(), files.iter().map(Vec::len).sum::<usize>() <= count);
    for mut file in files {
        let share = if is_small {
            count
        } else {
            count.div_ceil(kinds * alike[usize::from(is_f32(&file))])
        };
        fastrand::Rng::with_seed(1).shuffle(&mut file);
        drawn.extend(file.into_iter().take(share));
    }
    let all = drawn.len();
    drawn.retain(|it| it.product.bytes().iter().all(|&bytes| bytes <= MAX_BYTES));
    let products: Vec<_> = drawn.iter().map(|it| &it.product).collect();
    let launches = runner.run(Library::Tensile, &chip.card(), &products)?;
    let mut trials: Vec<_> = drawn
        .into_iter()
        .zip(launches)
        .map(|(record, launches)| Trial { record, launches })
        .collect();
    trials.retain(|Trial { record, launches }| {
        launches.iter().any(|it| record.kernel.iter().all(|part| it.kernel.contains(part)))
    });
    ensure!(!trials.is_empty(), "no record of {} ran its own kernel", chip.card);
    let skipped = all - trials.len();
    Ok((trials, skipped))
}

fn times(trials: &[Trial], card: &Card) -> Vec<f64> {
    let time = |_, share: &[Trial]| {
        share.iter().map(|it| nanoseconds(&it.launches, card)).collect::<Vec<_>>()
    };
    in_parallel(trials, time).concat()
}

pub(super) const HEADING: &str = "\
Error of the modelled time, on records that were not fitted. Two records are in order if the faster, in
operations a second, is modelled as faster.
card         precision  records  median error  within 35%  in order  skipped\n";

/// Writes each record's modelled time, over its recorded one, and what bounds it.
fn list(trials: &[Trial], card: &Card, file: &Path) -> Result<()> {
    let mut list = String::new();
    for Trial { record: Record { product, nanoseconds, kernel }, launches } in trials {
        let estimates: Vec<_> = launches.iter().map(|it| it.estimate(card)).collect();
        let ratio = estimates.iter().map(|it| it.nanoseconds).sum::<f64>() / nanoseconds;
        write!(
            list,
            "{ratio:6.2} of {:9.1} us  {product:40} {}",
            nanoseconds / 1e3,
            kernel.concat()
        )?;
        let longest = estimates.iter().max_by(|a, b| a.nanoseconds.total_cmp(&b.nanoseconds));
        longest.iter().try_for_each(|estimate| writeln!(list, " {estimate}"))?;
    }
    fs::write(file, list).with_context(|| format!("cannot write {}", file.display()))
}

/// A row of the table for each precision and one for all, and the line that sums up the chip.
pub(super) fn check(
    session: &Session<'_>,
    runner: &Runner<'_>,
    chip: &Chip,
    count: usize,
) -> Result<(String, String)> {
    let (card, (trials, skipped)) = (&chip.card(), trials(session, runner, chip, false, count)?);
    let rows: Vec<_> = trials.iter().zip(times(&trials, card)).collect();
    list(&trials, card, &session.folder.join(format!("model-check-{}.txt", card.name)))?;

    let (mut text, mut summary) = (String::new(), String::new());
    let kinds = [Some(Precision::F32), Some(Precision::F16), Some(Precision::F16Sums), None];
    for kind in kinds {
        let rows = rows
            .iter()
            .filter(|(it, _)| kind.is_none_or(|kind| kind == it.record.product.precision));
        let speeds = rows.map(|(it, time)| {
            [it.record.nanoseconds, *time].map(|ns| it.record.product.operations() / ns)
        });
        let Some(Errors { count, median, within, in_order }) =
            Errors::of(&speeds.collect::<Vec<_>>())
        else {
            continue;
        };
        let (name, skipped) =
            kind.map_or(("all", skipped.to_string()), |it| (it.name(), String::new()));
        let line = format!(
            "{:12} {name:10} {count:7} {median:12.1}% {within:10.0}% {in_order:8.0}% {skipped:>8}",
            card.name
        );
        writeln!(text, "{}", line.trim_end())?;
        if kind.is_none() {
            summary = format!("{}: median error {median:.1}%\n", card.target);
        }
    }
    Ok((text, summary))
}

/// In percent.
#[derive(Debug, PartialEq)]
struct Errors {
    count: usize,
    median: f64,
    within: f64,
    in_order: f64,
}

impl Errors {
    /// From recorded and modelled speeds.
    fn of(speeds: &[[f64; 2]]) -> Option<Self> {
        let mut errors: Vec<_> =
            speeds.iter().map(|[recorded, modelled]| (recorded / modelled - 1.0).abs()).collect();
        errors.sort_by(f64::total_cmp);
        let count = errors.len();
        let pairs =
            speeds.iter().enumerate().flat_map(|(at, a)| speeds[..at].iter().map(move |b| (a, b)));
        let right = pairs.filter(|(a, b)| (a[0] < b[0]) == (a[1] < b[1])).count();
        Some(Self {
            count,
            median: 100.0 * errors.get(count / 2)?,
            within: 100.0 * errors.partition_point(|&it| it <= 0.35) as f64 / count as f64,
            in_order: 100.0 * right as f64 / (count * (count - 1) / 2).max(1) as f64,
        })
    }
}

/// What each of a fit's constants could physically be.
const RANGES: [[f64; 2]; 6] =
    [[0.5, 1.1], [500., 30_000.], [40., 1000.], [40., 2000.], [0.3, 1.], [0.3, 1.]];

/// The constants with the least mean error of the logarithm, by a search in ever finer factors.
pub(super) fn fit(
    session: &Session<'_>,
    runner: &Runner<'_>,
    chip: &Chip,
    count: usize,
) -> Result<String> {
    let (trials, _) = trials(session, runner, chip, true, count)?;
    session.display.step(&format!("fitting {} to {} records", chip.card, trials.len()));
    let loss = |values: [f64; 6]| {
        let times = times(&trials, &chip.card().with_fit(Fit::new(values)));
        let errors =
            trials.iter().zip(times).map(|(it, time)| (time / it.record.nanoseconds).ln().abs());
        errors.sum::<f64>() / trials.len() as f64
    };
    let mut best = chip.card().fit.values();
    let mut least = loss(best);
    for factor in [1.6f64, 1.25, 1.1] {
        for (at, [low, high]) in RANGES.into_iter().enumerate() {
            // The clock scales everything, so it moves in smaller steps.
            let factor = if at == 0 { factor.powf(0.2) } else { factor };
            for factor in [factor, 1.0 / factor] {
                let before = least;
                loop {
                    let mut values = best;
                    values[at] = (values[at] * factor).clamp(low, high);
                    let found = if values == best { least } else { loss(values) };
                    if found > least * 0.998 {
                        break;
                    }
                    (best, least) = (values, found);
                }
                if least < before {
                    break;
                }
            }
        }
    }
    let file = session.folder.join(format!("model-fit-{}.txt", chip.card));
    list(&trials, &chip.card().with_fit(Fit::new(best)), &file)?;
    let [clock, launch, near, far, l2, memory] = best;
    Ok(format!(
        "{:12} Fit::new([{clock:.3}, {launch:.0}., {near:.0}., {far:.0}., {l2:.2}, {memory:.2}]), \
         with a mean error of {:.1}% on {} records\n",
        chip.card,
        100.0 * least.exp_m1(),
        trials.len()
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_are_those_of_times_and_order_that_of_speeds() {
        let errors = Errors::of(&[[1.0, 1.0], [2.0, 4.0], [3.0, 2.4], [5.0, 4.0]]).unwrap();
        assert_eq!((errors.count, errors.median, errors.within), (4, 25.0, 75.0));
        assert_eq!(errors.in_order.round(), 83.0);
        assert_eq!(Errors::of(&[]), None);
    }
}

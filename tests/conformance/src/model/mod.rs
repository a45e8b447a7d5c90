//! `cargo xtask model`: the timing model beside AMD's measurements, and our GEMM beside Tensile on it.

mod check;
mod gemm;
mod product;
mod records;
mod runner;

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use rock_core::TargetSet;
use rock_dist::Usage;
use rock_dist::workspace::Workspace;
use rock_emu_timing::{CARDS, Card};

use self::records::CHIPS;
use self::runner::Runner;
use crate::Session;

/// The options of `cargo xtask model`.
#[derive(clap::Args, Debug)]
pub struct Arguments {
    #[command(subcommand)]
    task: Task,
    /// The chips to model, such as gfx803 [default: the task's usual ones]
    #[arg(long, global = true, conflicts_with = "card", value_name = "SPEC")]
    gfx: Option<String>,
    /// The cards to model instead, such as 780m
    #[arg(long, global = true, value_delimiter = ',', value_name = "NAME")]
    card: Vec<String>,
    /// Use this dist's emulator and shim, instead of building one
    #[arg(long, global = true, value_name = "DIR")]
    dist: Option<PathBuf>,
}

#[derive(clap::Subcommand, Debug)]
enum Task {
    /// Prints the model's error on AMD's timings of Tensile's kernels
    Check {
        /// About how many to draw for each chip
        #[arg(long, default_value = "320", value_parser = clap::value_parser!(u16).range(1..))]
        records: u16,
    },
    /// Finds each chip's constants from its NN records
    Fit {
        /// About how many to draw for each chip
        #[arg(long, default_value = "160", value_parser = clap::value_parser!(u16).range(1..))]
        records: u16,
    },
    /// Fits the planner's costs on the model, and writes them into rock-kernels
    Costs,
    /// Prints the modelled times of our GEMM and of Tensile's
    Gemm {
        /// Lists of shapes [default: those of the GEMM benchmark, which ROCK_BENCH_SHAPES or ROCK_BENCH_RANDOM chooses]
        #[arg(value_name = "CSV")]
        shapes: Vec<PathBuf>,
        /// Also say what bounds each kernel
        #[arg(long)]
        bounds: bool,
    },
}

impl Arguments {
    /// Those that were asked for. A chip stands for the first of its cards that the task can use.
    fn cards(&self) -> Result<Vec<&'static Card>, Usage> {
        let usual = match self.task {
            Task::Gemm { .. } => vec!["rx-580", "rx-6900-xt", "rx-7900-xtx"],
            Task::Costs => vec!["rx-580", "rx-6900-xt", "ryzen-7000", "rx-7900-xtx"],
            _ => CHIPS.map(|it| it.card).into(),
        };
        let usual = Vec::from_iter(CARDS.iter().filter(|it| usual.contains(&it.name)));
        let is_gemm = matches!(self.task, Task::Gemm { .. });
        let known = if is_gemm { CARDS.iter().collect() } else { usual.clone() };
        let refusal = |option: &str, asked: &str, name: fn(&Card) -> &str| {
            let mut names = Vec::from_iter(known.iter().map(|it| name(it)));
            names.dedup();
            Usage(format!("{option}: this task has no `{asked}`; it has {}", names.join(", ")))
        };
        if let Some(spec) = &self.gfx {
            let asked = TargetSet::resolve(spec).map_err(|error| Usage(error.to_string()))?;
            let mut cards = Vec::new();
            for id in &asked {
                match known.iter().find(|it| it.target == id.target().name()) {
                    Some(&card) => cards.push(card),
                    None if !asked.is_named(id) => {}
                    None => return Err(refusal("--gfx", id.target().name(), |it| it.target)),
                }
            }
            return if cards.is_empty() {
                Err(refusal("--gfx", spec, |it| it.target))
            } else {
                Ok(cards)
            };
        }
        let find = |name: &String| {
            let card = Card::named(name).filter(|card| known.contains(card));
            card.ok_or_else(|| refusal("--card", name, |it| it.name))
        };
        if self.card.is_empty() { Ok(usual) } else { self.card.iter().map(find).collect() }
    }
}

/// Prints the task's table, a card at a time.
pub fn run(workspace: &Workspace, arguments: &Arguments) -> Result<()> {
    let cards = arguments.cards()?;
    let products = match &arguments.task {
        Task::Gemm { shapes, .. } => {
            gemm::products(shapes).map_err(|error| Usage(format!("{error:#}")))?
        }
        _ => Vec::new(),
    };

    let options = crate::Arguments {
        gfx: "gfx1036".into(),
        dist: arguments.dist.clone(),
        ..Default::default()
    };
    let session = Session::new(workspace, &options)?;
    let dist = session.dist(&session.usual_dist())?;
    let runner = Runner::new(&session, &dist)?;
    let mut summaries = String::new();
    for (index, card) in cards.into_iter().enumerate() {
        let chip = || CHIPS.iter().find(|it| it.card == card.name).expect("the card is known");
        let text = match arguments.task {
            Task::Check { records } => {
                let (rows, summary) = check::check(&session, &runner, chip(), records.into())?;
                summaries += &summary;
                format!("{}{rows}", if index == 0 { check::HEADING } else { "" })
            }
            Task::Fit { records } => check::fit(&session, &runner, chip(), records.into())?,
            Task::Costs => gemm::fit_costs(&session, &dist, card)?,
            Task::Gemm { bounds, .. } => {
                let table = gemm::compare(&runner, card, &products, bounds)?;
                format!("{}{table}", if index == 0 { "" } else { "\n" })
            }
        };
        session.display.clear();
        write!(std::io::stdout(), "{text}")?;
    }
    Ok(write!(std::io::stdout(), "{summaries}")?)
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    fn cards(line: &str) -> Result<Vec<&'static str>, String> {
        #[derive(Parser)]
        struct Line {
            #[command(flatten)]
            arguments: Arguments,
        }
        let Line { arguments } = Line::try_parse_from(line.split(' ')).unwrap();
        Ok(arguments.cards().map_err(|error| error.0)?.iter().map(|it| it.name).collect())
    }

    #[test]
    fn a_chip_stands_for_the_card_that_the_task_can_use() {
        assert_eq!(cards("model gemm --gfx gfx803"), Ok(vec!["rx-580"]));
        assert_eq!(cards("model check --gfx GFX803"), Ok(vec!["r9-nano"]));
        assert_eq!(cards("model gemm --gfx gfx103X-all"), Ok(vec!["rx-6900-xt", "ryzen-7000"]));
        assert_eq!(cards("model gemm --card 780M"), Ok(vec!["780m"]));
        assert_eq!(cards("model check").unwrap().len(), CHIPS.len());
    }

    #[test]
    fn a_chip_without_a_model_or_records_is_refused_with_those_that_have_them() {
        let expected =
            "--gfx: this task has no `gfx1036`; it has gfx803, gfx900, gfx906, gfx1030, gfx1100";
        assert_eq!(cards("model check --gfx gfx1036"), Err(expected.into()));
        assert!(cards("model gemm --gfx gfx94X-all").unwrap_err().contains("gfx1103"));
    }
}

//! `cargo xtask model`: the timing model beside AMD's measurements, and our GEMM beside Tensile on it.

mod check;
mod gemm;
mod product;
mod records;
mod runner;

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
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
    /// The cards to model, such as rx-580 [default: the task's usual ones]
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
        /// Lists of shapes [default: those of the GEMM benchmark]
        #[arg(value_name = "CSV")]
        shapes: Vec<PathBuf>,
        /// Also say what bounds each kernel
        #[arg(long)]
        bounds: bool,
    },
}

/// Prints the task's table, a card at a time.
pub fn run(workspace: &Workspace, arguments: &Arguments) -> Result<()> {
    let usual = match arguments.task {
        Task::Gemm { .. } => vec!["rx-580", "rx-6900-xt", "rx-7900-xtx"],
        Task::Costs => vec!["rx-580", "rx-6900-xt", "ryzen-7000", "rx-7900-xtx"],
        _ => CHIPS.map(|it| it.card).into(),
    };
    let is_gemm = matches!(arguments.task, Task::Gemm { .. });
    let known = if is_gemm { CARDS.iter().map(|it| it.name).collect() } else { usual.clone() };
    let asked: Vec<_> = arguments.card.iter().map(String::as_str).collect();
    let find = |name: &&str| {
        let card = Card::named(name).filter(|card| known.contains(&card.name));
        card.ok_or_else(|| Usage(format!("--card: `{name}` is not among {}", known.join(", "))))
    };
    let cards = if asked.is_empty() { usual } else { asked }
        .iter()
        .map(find)
        .collect::<Result<Vec<_>, _>>()?;
    let products = match &arguments.task {
        Task::Gemm { shapes, .. } if shapes.is_empty() => gemm::products(
            &["shapes", "types"].map(|it| workspace.root.join(format!("benches/gemm-{it}.csv"))),
        )?,
        Task::Gemm { shapes, .. } => gemm::products(shapes)?,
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
    let mut heading =
        if matches!(arguments.task, Task::Check { .. }) { check::HEADING } else { "" };
    for card in cards {
        let chip = || CHIPS.iter().find(|it| it.card == card.name).expect("the card is known");
        let text = match arguments.task {
            Task::Check { records } => check::check(&session, &runner, chip(), records.into()),
            Task::Fit { records } => check::fit(&session, &runner, chip(), records.into()),
            Task::Costs => gemm::fit_costs(&session, &dist, card),
            Task::Gemm { bounds, .. } => gemm::compare(&runner, card, &products, bounds),
        };
        session.display.clear();
        write!(std::io::stdout(), "{}{}", std::mem::take(&mut heading), text?)?;
    }
    Ok(())
}

//! `rock targets`: what a list of targets resolves to.

use std::process::ExitCode;

use anyhow::Result;
use rock_core::{Target, TargetId, TargetSet};

use rock_dist::terminal;

const HEADINGS: [&str; 7] =
    ["TARGET", "GENERATION", "CLASS", "WAVE", "MATRIX", "FEATURES", "PRODUCTS"];

/// List GPU targets, one a line
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Targets (gfx1100, gfx90a:xnack-), families (gfx110X-all) or `native` [default: every target]
    spec: Vec<String>,

    /// Show each target's generation, features and products too
    #[arg(long)]
    table: bool,
}

pub(crate) fn run(args: &Args) -> Result<ExitCode> {
    let known = || Target::all().iter().map(Target::name).collect::<Vec<_>>().join(" ");
    let spec = if args.spec.is_empty() { known() } else { args.spec.join(" ") };
    let targets = TargetSet::resolve(&spec)?;
    let list = || targets.iter().map(|id| format!("{id}\n")).collect();
    terminal::print(if args.table { table(&targets) } else { list() })?;
    Ok(ExitCode::SUCCESS)
}

fn table(targets: &TargetSet) -> String {
    let mut rows = vec![HEADINGS.map(String::from)];
    rows.extend(targets.iter().map(row));
    let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
    let line = |row: &[String; 7]| {
        let cells = row.iter().enumerate().map(|(at, cell)| format!("{cell:<0$}  ", width(at)));
        format!("{}\n", cells.collect::<String>().trim_end())
    };
    rows.iter().map(line).collect()
}

fn row(id: &TargetId) -> [String; 7] {
    let target = id.target();
    let features: Vec<_> = target.features().iter().map(|feature| feature.name()).collect();
    [
        id.to_string(),
        target.generation().to_string(),
        target.class().map(|class| class.to_string()).unwrap_or_default(),
        target.wave_size().to_string(),
        target.matrix_instructions().map(|set| set.to_string()).unwrap_or_default(),
        features.join(","),
        target.products().join(", "),
    ]
    .map(|cell| if cell.is_empty() { "-".to_owned() } else { cell })
}

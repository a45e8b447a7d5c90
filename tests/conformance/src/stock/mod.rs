//! `cargo xtask conformance stock`: the crates, the shim and `rock` on Debian's releases of ROCm.
//!
//! Their own ROCr and HIP run on the emulated driver. `stock.toml` holds the cases, and
//! `packages.toml` pins the downloads.

mod interpreter;
mod tree;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rock_build::Pin;
use serde::Deserialize;

use self::tree::Tree;
use super::gtest::{Case, Verdict};
use super::own::{self, OwnSuite, Test, is_chosen};
use super::report::Report;
use super::suite::{self, LeftOut};
use super::{PATIENCE, Session, process};
use rock_dist::Usage;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Stock {
    releases: Vec<String>,
    /// The packages whose `with_gpu` tests run.
    crates: Vec<String>,
    /// The GPU that they run on.
    gpu: String,
    left_out: Vec<LeftOut>,
    checks: Vec<Check>,
}

/// One run of a program, and what must come of it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Check {
    name: String,
    /// The one release that it is for.
    only: Option<String>,
    gpus: String,
    /// `rock`, `product` or an example of the crates, and its arguments. `{lib}` stands for the
    /// release's folder of libraries.
    run: Vec<String>,
    #[serde(default)]
    shim: bool,
    #[serde(default)]
    environment: BTreeMap<String, String>,
    /// How it must end, if not well.
    ends: Option<String>,
    /// Texts that it must print.
    says: Vec<String>,
}

impl Stock {
    fn load() -> Result<Self> {
        Ok(toml::from_str(include_str!("stock.toml"))?)
    }
}

fn packages(release: &str) -> Result<Vec<Pin>> {
    let mut lists: BTreeMap<String, Vec<Pin>> = toml::from_str(include_str!("packages.toml"))?;
    let mut take = |name| lists.remove(name).with_context(|| format!("no packages of {name}"));
    Ok([suite::base_packages()?, take("common")?, take(release)?].concat())
}

/// The folder that holds a release's files.
pub(super) fn unpacked(session: &Session<'_>, release: &str) -> Result<PathBuf> {
    let root = session.folder.join(release);
    tree::unpack(session, &packages(release)?, &root)?;
    Ok(root)
}

pub(super) fn run(session: &Session<'_>, report: &mut Report) -> Result<()> {
    let Session { workspace, arguments, display, folder, .. } = session;
    if arguments.set.is_some() || !arguments.entry_point.is_empty() || arguments.shim {
        return Err(Usage("stock takes no --set, --door or --shim".to_owned()).into());
    }
    let stock = Stock::load()?;
    let dist = session.dist(&session.usual_dist())?;
    let tests = OwnSuite::of_packages(&stock.crates, "with_gpu::").list(workspace, "*")?;
    let filter = arguments.filter.as_deref().unwrap_or("*");

    for release in &stock.releases {
        let full = |name: &str| format!("{release}.{name}");
        let mut checks: Vec<_> = stock.checks.iter().collect();
        checks.retain(|it| it.only.as_ref().is_none_or(|only| only == release));
        checks.retain(|it| is_chosen(filter, &full(&it.name)));
        let chosen = tests.iter().filter(|test| is_chosen(filter, &full(&test.name())));
        let chosen = own::sample(chosen.collect(), arguments.sample);
        let (all, mut cases) = (checks.len() + chosen.len(), Vec::new());
        if all == 0 {
            continue;
        }
        let tree = Tree::new(session, unpacked(session, release)?, &dist)?;
        if let Some(examples) = tests.first().and_then(|it| it.program.parent()?.parent()) {
            tree.adopt_examples(&examples.join("examples"))?;
        }
        let progress = |done| display.step(&format!("{release}: {done} of {all} cases"));
        for check in checks {
            progress(cases.len());
            cases.push(check.judge(&tree)?);
        }
        let run = |test: &&Test| {
            let name = test.name();
            match stock.left_out.iter().find(|it| is_chosen(&it.cases, &full(&name))) {
                Some(rule) => {
                    Ok(Case { name, verdict: Verdict::Skipped, output: rule.reason.clone() })
                }
                None => (test.with_program(tree.adopt(&test.program, "deps")?))
                    .run(tree.command(Path::new("env"), &stock.gpu, false)?, PATIENCE),
            }
        };
        // Before any starts: a file that one thread writes while another forks cannot be run.
        chosen.iter().try_for_each(|test| tree.adopt(&test.program, "deps").map(drop))?;
        let before = cases.len();
        cases.extend(own::run_all(&chosen, &run, &|done| progress(before + done))?);
        cases.iter_mut().for_each(|case| case.name = full(&case.name));
        report.add("stock", &cases, &folder.join(format!("stock-{release}.log")))?;
    }
    Ok(())
}

impl Check {
    fn judge(&self, tree: &Tree) -> Result<Case> {
        let (program, arguments) = self.run.split_first().context("a check has no program")?;
        let lib = tree.libraries();
        let lib = lib.to_str().context("the checkout's path is not UTF-8")?;
        let mut command = tree.command(&tree.program(program), &self.gpus, self.shim)?;
        command.args(arguments.iter().map(|word| word.replace("{lib}", lib)));
        let mut output = process::finish(command.envs(&self.environment), PATIENCE)?.to_string();
        let outcome = self.accepts(&output);
        output.extend(outcome.as_ref().err().map(|error| format!("{error}\n")));
        let verdict = if outcome.is_ok() { Verdict::Passed } else { Verdict::Failed };
        Ok(Case { name: self.name.clone(), verdict, output })
    }

    /// The last line of `output` says how the program ended.
    fn accepts(&self, output: &str) -> Result<()> {
        let ends = self.ends.as_deref().unwrap_or("exit status: 0");
        let ending = output.lines().last().and_then(|line| line.split(',').next());
        ensure!(
            ending.is_some_and(|it| it.trim_end_matches(" (core dumped)") == ends),
            "it should end with `{ends}`"
        );
        self.says.iter().try_for_each(|text| {
            ensure!(output.contains(text), "it should say `{text}`");
            Ok(())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_release_has_its_packages_and_each_check_a_release() {
        let stock = Stock::load().unwrap();
        for release in &stock.releases {
            let pins = packages(release).unwrap();
            assert!(pins.iter().any(|pin| pin.file().starts_with("librocblas")), "{release}");
        }
        let mut named = stock.checks.iter().filter_map(|check| check.only.as_ref());
        assert!(named.all(|release| stock.releases.contains(release)));
    }

    #[test]
    fn a_check_wants_its_ending_and_its_words() {
        let text = "name = 'a'\ngpus = ''\nrun = []\nends = 'exit status: 1'\nsays = ['wrong']";
        let check: Check = toml::from_str(text).unwrap();
        assert!(check.accepts("wrong\nexit status: 1, after 1s\n").is_ok());
        for output in [
            "right\nexit status: 1, after 1s\n",
            "wrong\nexit status: 101, after 1s\n",
            "wrong\nexit status: 1, after 1s\nsignal: 6 (SIGABRT), after 1s\n",
        ] {
            assert!(check.accepts(output).is_err(), "{output}");
        }
    }
}

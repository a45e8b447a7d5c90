//! Runs one check: names it, fails with it, and says how long it took.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use rock_dist::display::brief;

pub(super) fn step(command: &mut Command) -> Result<()> {
    timed(&name(command), |name| {
        let status = command.status().with_context(|| format!("cannot start `{name}`"))?;
        ensure!(status.success(), "`{name}` failed");
        Ok(())
    })
}

/// Runs a filtered `cargo test`, which succeeds by itself even if the filter matches nothing.
pub(super) fn tier(command: &mut Command) -> Result<()> {
    timed(&name(command), |name| {
        let child = command.stdout(Stdio::piped()).spawn();
        let mut child = child.with_context(|| format!("cannot start `{name}`"))?;
        let mut ran_any = false;
        for line in BufReader::new(child.stdout.take().context("no pipe")?).split(b'\n') {
            let line = String::from_utf8_lossy(&line?).into_owned();
            ran_any |= line.starts_with("running ") && !line.starts_with("running 0 ");
            println!("{line}");
        }
        ensure!(child.wait()?.success(), "`{name}` failed");
        ensure!(ran_any, "`{name}` ran no test");
        Ok(())
    })
}

/// Fails if `listing` names an ignored test that no tier would run. A module `child` holds those
/// that another test starts.
pub(super) fn all_in_tiers(listing: &mut Command) -> Result<()> {
    timed(&name(listing), |name| {
        let output = listing.output().with_context(|| format!("cannot start `{name}`"))?;
        ensure!(output.status.success(), "`{name}` failed");
        let listed = String::from_utf8_lossy(&output.stdout);
        let is_need = |module: &str| module.starts_with("with_") || module == "child";
        let tests = listed.lines().filter_map(|line| line.strip_suffix(": test"));
        let strays: Vec<_> = tests.filter(|test| !test.rsplit("::").skip(1).any(is_need)).collect();
        ensure!(
            strays.is_empty(),
            "nothing runs {strays:?}; move them to a module such as `with_gpu`"
        );
        Ok(())
    })
}

pub(super) fn timed(name: &str, check: impl FnOnce(&str) -> Result<()>) -> Result<()> {
    eprintln!("\n== {name}");
    let began = Instant::now();
    check(name)?;
    eprintln!("== passed in {}", brief(began.elapsed()));
    Ok(())
}

fn name(command: &Command) -> String {
    let program = Path::new(command.get_program()).file_name().unwrap_or_default();
    let words: Vec<_> =
        [program].into_iter().chain(command.get_args()).map(OsStr::to_string_lossy).collect();
    words.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ignored_test_outside_every_tier_is_named() {
        let mut listing = Command::new("printf");
        listing.arg("a::with_gpu::b: test\nchild::c: test\nd::with_e: test\n3 tests\n");
        let error = all_in_tiers(&mut listing).unwrap_err().to_string();
        assert!(error.starts_with(r#"nothing runs ["d::with_e"];"#), "{error}");
    }
}

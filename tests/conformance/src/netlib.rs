//! `cargo xtask conformance netlib`: the reference BLAS's and LAPACK's own test programs, with the
//! routines under test sent to the emulated GPU by the preloads in `tests/netlib/`.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rock_build::Pin;
use rock_core::{TargetId, TargetSet};
use serde::Deserialize;

use super::gtest::{Case, Verdict};
use super::report::Report;
use super::suite::{self, LIBRARIES};
use super::{Session, own, process};
use rock_dist::Usage;
use rock_dist::workspace::Workspace;

const FOLDER: &str = "tests/netlib";
const PATIENCE: Duration = Duration::from_secs(60 * 60);

/// Netlib's letter for each type, and ours.
const TYPES: [(&str, &str); 4] = [("z", "c64"), ("c", "c32"), ("d", "f64"), ("s", "f32")];

/// A program exits with 0 whatever it found. In lower case, these mark a finding.
const FINDINGS: [&str; 5] = ["fail", "suspect", "fatal", "error message", "info="];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Netlib {
    tests: Vec<Test>,
    packages: Vec<Pin>,
}

/// netlib.toml explains the keys.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Test {
    name: String,
    program: String,
    input: Option<String>,
    /// The only one of the input's families of matrices to run, such as `GE`.
    path: Option<String>,
    block_sizes: Option<u8>,
    preload: String,
    routines: String,
    #[serde(default)]
    real: String,
    #[serde(default)]
    complex: String,
}

impl Netlib {
    fn load(workspace: &Workspace) -> Result<Self> {
        let file = workspace.root.join(FOLDER).join("netlib.toml");
        let read = || anyhow::Ok(toml::from_str(&fs::read_to_string(&file)?)?);
        read().with_context(|| format!("cannot read {}", file.display()))
    }
}

pub(super) fn run(session: &Session<'_>, report: &mut Report) -> Result<()> {
    let Session { workspace, arguments, display, builder, folder } = session;
    if arguments.set.is_some() || arguments.sample.is_some() || !arguments.entry_point.is_empty() {
        return Err(Usage("netlib takes no --set, --sample or --door".to_owned()).into());
    }
    let netlib = Netlib::load(workspace)?;
    let asked = TargetSet::resolve(&arguments.gfx).map_err(|error| Usage(error.to_string()))?;
    let targets = session.workspace.series.buildable(&asked)?;
    let mut wanted = session.usual_dist();
    wanted.dev = true;
    let dist = session.dist(&wanted)?;

    let name = |(test, (_, kind)): &(&Test, (&str, &str))| format!("{kind}.{}", test.name);
    let filter = arguments.filter.as_deref().unwrap_or("*");
    let all = netlib.tests.iter().flat_map(|test| TYPES.map(|kind| (test, kind)));
    let chosen: Vec<_> = all.filter(|case| own::is_chosen(filter, &name(case))).collect();

    let root = tempfile::tempdir_in(folder)?;
    for package in netlib.packages.iter().chain(&suite::base_packages()?) {
        rock_build::unpack(&builder.fetch(package)?, root.path())?;
    }
    for (test, _) in &chosen {
        compile(session, &dist, &test.preload, root.path())?;
    }
    for target in targets.iter() {
        let title = format!("netlib on {target}");
        let run = |case: &(&Test, (&str, &str))| {
            let (verdict, output) = case.0.run(session, case.1.0, target, &dist, root.path())?;
            let name = name(case);
            // A case can take many minutes, so its log does not wait for the others.
            fs::write(folder.join(format!("netlib-{target}-{name}.log")), &output)?;
            Ok(Case { name, verdict, output })
        };
        let progress = |done| display.step(&format!("{title}: {done} of {} cases", chosen.len()));
        let cases = own::run_all(&chosen, &run, &progress)?;
        report.add(&title, &cases, &folder.join(format!("netlib-{target}.log")))?;
        let total: u64 = cases.iter().flat_map(|case| calls(&case.output)).map(|it| it.1).sum();
        report.text += &format!("{title}: {total} calls reached the GPU\n");
    }
    Ok(())
}

fn compile(session: &Session<'_>, dist: &Path, preload: &str, root: &Path) -> Result<()> {
    let library = root.join(format!("{preload}.so"));
    if library.exists() {
        return Ok(());
    }
    let toolchain = session.builder.toolchain()?;
    let mut clang = toolchain.command("clang++");
    clang.arg("--sysroot").arg(toolchain.sysroot());
    clang.args("-std=c++20 -O1 -shared -fPIC -fuse-ld=lld -D__HIP_PLATFORM_AMD__".split(' '));
    clang.arg(session.workspace.root.join(FOLDER).join(format!("{preload}.cpp")));
    clang.arg("-I").arg(dist.join("include")).arg("-L").arg(dist.join("lib"));
    clang.args(["-lrocsolver", "-lrocblas", "-lamdhip64", "-ldl", "-o"]).arg(library);
    let compiled = process::finish(&mut clang, PATIENCE)?.into_stdout();
    compiled.map(drop).with_context(|| format!("cannot compile the preload {preload}"))
}

impl Test {
    fn run(
        &self,
        session: &Session<'_>,
        letter: &str,
        target: &TargetId,
        dist: &Path,
        root: &Path,
    ) -> Result<(Verdict, String)> {
        let file = |pattern: &str| format!("{LIBRARIES}/{}", pattern.replace('?', letter));
        let own = if matches!(letter, "c" | "z") { &self.complex } else { &self.real };
        let routines = format!("{} {own}", self.routines);
        let [input, summary] = ["in", "out"].map(|end| format!("{letter}-{}.{end}", self.name));
        let theirs = self.input.as_ref().map(|it| fs::read_to_string(root.join(file(it))));
        let path = self.path.as_ref().map(|path| letter.to_uppercase() + path);
        let theirs = theirs.transpose()?.unwrap_or_default();
        let text = edit(&theirs, path.as_deref(), self.block_sizes.unwrap_or(1), &summary)?;
        fs::write(root.join(&input), text)?;

        let mut rock = Command::new(dist.join("bin/rock"));
        rock.current_dir(root).env("NETLIB_ROUTINES", &routines);
        // Its kernels are tiny, and every core has a case of its own.
        rock.env("ROCK_EMU_THREADS", "1").args(["run", &format!("--emulate={target}")]);
        rock.args(session.arguments.shim.then_some("--shim"));
        rock.args(["--", "/bin/sh", "-c", r#"exec "$@" <"$0""#, &input]);
        suite::load(&mut rock, dist, &format!("{}.so", self.preload)).arg(file(&self.program));
        let run = process::finish(&mut rock, PATIENCE)?;
        let written = fs::read_to_string(root.join(summary)).unwrap_or_default();
        let mut output = format!("{written}{run}");
        let objection = objection(&output, &routines);
        output.extend(objection.as_ref().map(|objection| format!("{objection}\n")));
        let passed = run.succeeded() && objection.is_none();
        Ok((if passed { Verdict::Passed } else { Verdict::Failed }, output))
    }
}

/// Netlib's input with its first block sizes, no error exits, and only `path` if there is one. Sizes and
/// thresholds stay. rocSOLVER chooses its own blocks, and reports bad arguments by a status.
fn edit(input: &str, path: Option<&str>, block_sizes: u8, summary: &str) -> Result<String> {
    let (mut text, mut is_header, mut has_path) = (String::new(), true, path.is_none());
    for line in input.lines() {
        let says = |words: &str| line.to_lowercase().contains(words);
        let is_the_path = path.is_some_and(|path| line.starts_with(path));
        has_path |= is_the_path;
        if says("number of values of nb") || says("number of parameter values") {
            text += &format!("{block_sizes}\n");
        } else if says("name of summary output file") {
            text += &format!("'{summary}'\n");
        } else if says("error exits") {
            (text, is_header) = (text + "F\n", false);
        } else if is_header || path.is_none() || is_the_path {
            text += &format!("{line}\n");
        }
    }
    ensure!(has_path, "Netlib's input has no path {path:?}");
    Ok(text)
}

/// Each routine that the preload counted, with its calls.
fn calls(output: &str) -> impl Iterator<Item = (&str, u64)> {
    output.lines().filter_map(|line| {
        let (routine, count) = line.strip_prefix("GPU calls: ")?.split_once(' ')?;
        Some((routine, count.parse().ok()?))
    })
}

/// Why a program's output is no pass.
fn objection(output: &str, routines: &str) -> Option<String> {
    let text = output.to_lowercase();
    let is_finding = |line: &&str| FINDINGS.iter().any(|word| line.contains(word));
    let mut served = routines.split_whitespace().flat_map(|word| word.rsplit('=').next());
    if let Some(line) = text.lines().find(is_finding) {
        Some(format!("the first finding: {}", line.trim()))
    } else if let Some(idle) = served.find(|&routine| calls(output).all(|it| it.0 != routine)) {
        Some(format!("no call of {idle} reached the GPU"))
    } else {
        (!text.contains("pass")).then(|| "the program reported no test".to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_clean_run_on_the_gpu_passes() {
        let passed = " All tests for SGE routines passed the threshold (3653 tests run)\n";
        let clean = format!("{passed}GPU calls: getrf 7\nGPU calls: syevj 2\n");
        assert_eq!(objection(&clean, "getrf syev=syevj "), None);
        assert!(objection(&clean, "getrf getri").unwrap().contains("getri"));
        assert!(objection(&clean.replace(passed, ""), "getrf").is_some());
        for finding in [
            " SGE drivers:      2 out of   5748 tests failed to pass the threshold",
            " ******* SGEMM  FAILED ON CALL NUMBER:",
            " ******* BUT WITH MAXIMUM TEST RATIO   17.00 - SUSPECT *******",
            "           1 error messages recorded",
            " SCHKST: SSTEIN returned INFO=     1.",
        ] {
            assert!(objection(&format!("{clean}{finding}\n"), "getrf").is_some(), "{finding}");
        }
    }

    #[test]
    fn the_input_keeps_its_threshold_and_one_path() {
        let input = "5  Number of values of NB\n1 3 20\n30.0 Threshold\nT  Put T to test the error \
                     exits\nSGE 11\nSPO 9\n";
        assert_eq!(
            edit(input, Some("SPO"), 1, "").unwrap(),
            "1\n1 3 20\n30.0 Threshold\nF\nSPO 9\n"
        );
        assert!(edit(input, Some("SXY"), 1, "").is_err());
        assert!(!Netlib::load(&Workspace::read().unwrap()).unwrap().tests.is_empty());
    }
}

//! Runs a component's suite of upstream's GoogleTest programs on a dist.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Mutex;
use std::thread;

use anyhow::{Result, ensure};
use rock_build::Recipe;
use rock_core::TargetSet;

use super::entry_point::EntryPoint;
use super::gtest::{Case, Program, Verdict};
use super::report::Report;
use super::suite::Suite;
use super::{Arguments, BATCH, PATIENCE, Session, sample};

pub(super) fn run(
    session: &Session<'_>,
    recipe: &Recipe,
    suite: &Suite,
    dist: &Path,
    targets: &TargetSet,
    report: &mut Report,
) -> Result<()> {
    let Session { arguments, display, builder, folder, .. } = session;
    let root = tempfile::tempdir_in(folder)?;
    suite.install(builder, recipe, root.path())?;
    let asked =
        if arguments.entry_point.is_empty() { &suite.entry_points } else { &arguments.entry_point };
    let entry_points = asked.iter().copied().map(Some).chain(asked.is_empty().then_some(None));
    for (target, entry_point) in
        targets.iter().flat_map(|target| entry_points.clone().map(move |it| (target, it)))
    {
        let mut options = vec![format!("--emulate={target}")];
        let preloads =
            entry_point.map_or(arguments.shim, |entry_point| entry_point == EntryPoint::Shim);
        options.extend(preloads.then(|| "--shim".to_owned()));
        let (root, options) = (root.path(), &options);
        let command = |program| {
            move || {
                let mut command = suite.command(root, program, dist, options);
                entry_point.inspect(|entry_point| entry_point.open_alone(&mut command));
                command
            }
        };
        let paths = suite.programs(root)?;
        let commands: Vec<_> = paths.iter().map(|path| command(path.as_path())).collect();
        let programs: Vec<_> =
            commands.iter().map(|command| Program { command, patience: PATIENCE }).collect();

        let (mut title, mut log) = (
            format!("{} on {target}", recipe.name()),
            format!("{}-upstream-{target}", recipe.name()),
        );
        if let Some(entry_point) = entry_point {
            (title, log) =
                (format!("{title}, through the {entry_point}"), format!("{log}-{entry_point}"));
        }
        let progress = |done, all| display.step(&format!("{title}: {done} of {all} cases"));
        let mut cases = judge(suite, &programs, arguments, &progress)?;
        let served = entry_point.map(|entry_point| entry_point.check(&mut cases));
        report.add(&title, &cases, &folder.join(format!("{log}.log")))?;
        served.map_or(Ok(()), |served| report.add_served(&title, &cases, served))?;
    }
    Ok(())
}

/// The names of a program's cases that the options, or else the suite's sample, choose.
fn chosen(suite: &Suite, program: &Program<'_>, arguments: &Arguments) -> Result<Vec<String>> {
    match (&arguments.filter, &suite.sample) {
        (None, Some(usual)) => usual.take(&program.describe(&usual.cases)?, arguments.sample),
        (filter, _) => {
            let names = program.list(filter.as_deref().unwrap_or("*"))?;
            Ok(arguments.sample.map(|each| sample::thin(&names, each, 0)).unwrap_or(names))
        }
    }
}

/// Every chosen case, run on all cores or left out.
fn judge(
    suite: &Suite,
    programs: &[Program<'_>],
    arguments: &Arguments,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Result<Vec<Case>> {
    let chosen = programs.iter().map(|program| chosen(suite, program, arguments));
    let (mut names, mut cases) = (chosen.collect::<Result<Vec<_>>>()?, Vec::new());
    let all = names.iter().map(Vec::len).sum();
    for rule in &suite.left_out {
        let mut matches = 0;
        for (program, names) in programs.iter().zip(&mut names) {
            let matched = program.list(&rule.cases)?;
            let skip = |name| Case { name, verdict: Verdict::Skipped, output: rule.reason.clone() };
            cases.extend(names.extract_if(.., |name| matched.contains(name)).map(skip));
            matches += matched.len();
        }
        ensure!(matches > 0, "`{}` is left out, but matches no case", rule.cases);
    }

    let batches = programs
        .iter()
        .zip(&names)
        .flat_map(|(program, names)| names.chunks(BATCH).map(move |it| (program, it)));
    let shared = Mutex::new((batches, cases));
    let lock = || shared.lock().expect("no holder of this lock panics");
    let work = || loop {
        let mut guard = lock();
        progress(guard.1.len(), all);
        let Some((program, batch)) = guard.0.next() else { return anyhow::Ok(()) };
        drop(guard);
        let judged = program.run(batch)?;
        lock().1.extend(judged);
    };
    thread::scope(|scope| {
        let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
        workers.into_iter().try_for_each(|worker| worker.join().expect("a worker does not panic"))
    })?;
    let mut cases = std::mem::take(&mut lock().1);
    cases.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(cases)
}

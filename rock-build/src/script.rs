//! What a build script calls.

use std::env;
use std::fs::File;
use std::io::Write;
use std::os::unix::process::parent_id;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use rock_core::TargetSet;

use crate::builder::Builder;
use crate::component::Component;
use crate::error::{Cause, Result};
use crate::progress::Event;
use crate::recipe::Recipe;
use crate::series::Series;
use crate::settings::{Settings, variable};

/// The least time between two lines about one download or compile.
const INTERVAL: Duration = Duration::from_secs(30);

/// The targets that `ROCK_GFX` names, for a build script.
///
/// With the variable unset this gives Cargo a warning and returns `None`, so that lints and docs
/// with all features build nothing. Nor does anything on docs.rs, which has no network.
pub fn configured_targets() -> Result<Option<TargetSet>> {
    targets_or_warn("`source` builds nothing")
}

/// `consequence` is what follows from an unset `ROCK_GFX`.
pub(crate) fn targets_or_warn(consequence: &str) -> Result<Option<TargetSet>> {
    println!("cargo::rerun-if-env-changed=ROCK_GFX");
    println!("cargo::rerun-if-env-changed=DOCS_RS");
    if variable("DOCS_RS").is_some() {
        return Ok(None);
    }
    let Some(spec) = variable("ROCK_GFX") else {
        let text =
            format!("ROCK_GFX is unset, so {consequence}; set it to a target such as gfx1036");
        println!("cargo::warning={text}");
        // Cargo hides the warnings of crates from a registry or from git.
        if variable("CARGO_MANIFEST_DIR").is_some_and(|folder| is_downloaded(folder.as_ref())) {
            show(&format!("warning: {text}"));
        }
        return Ok(None);
    };
    let asked =
        TargetSet::resolve(&spec).map_err(|error| Cause::Usage(format!("ROCK_GFX: {error}")))?;
    Series::built_in().buildable(&asked).map(Some)
}

/// The whole build script of a -sys crate: builds the recipe beside it for `ROCK_GFX`.
///
/// The crate sees the result's prefix as `env!("ROCK_BUILT_PREFIX")`, and its dependents' build
/// scripts as `DEP_<LINKS>_ROOT`, `_INCLUDE` and `_LIB`. The recipe is built on its dependencies'
/// results. Progress appears on Cargo's standard error.
pub fn build_recipe() -> Result<()> {
    println!("cargo::rerun-if-env-changed=ROCK_CACHE");
    println!("cargo::rerun-if-changed=recipe.toml");
    // Cargo runs a build script in its crate's folder, and reruns it each time if a path is missing.
    if Path::new("patches").exists() {
        println!("cargo::rerun-if-changed=patches");
    }
    let Some(targets) = configured_targets()? else { return Ok(()) };
    let handed = env::vars_os().filter(|(name, _)| {
        name.to_str().is_some_and(|name| name.starts_with("DEP_") && name.ends_with("_ROCK_PREFIX"))
    });
    let dependencies: Vec<Component> =
        handed.map(|(_, prefix)| Component::open(prefix.as_ref())).collect::<Result<_>>()?;
    let builder = builder()?;
    let component = builder.build(&Recipe::load(".")?, &targets, &dependencies)?;
    let prefix = component.prefix().display();
    println!("cargo::rerun-if-changed={prefix}");
    rock_probe::publish(component.prefix());
    println!("cargo::metadata=rock_prefix={prefix}");
    println!("cargo::rustc-env=ROCK_BUILT_PREFIX={prefix}");
    Ok(())
}

/// A builder that shows its progress.
pub(crate) fn builder() -> Result<Builder> {
    let last_line = Mutex::new(None::<Instant>);
    let observer = move |event: Event<'_>| {
        let (line, is_frequent) = match event {
            Event::Waiting { name } => (format!("waiting for another build of {name}"), false),
            Event::Started { name, log } => {
                (format!("making {name}; log: {}", log.display()), true)
            }
            Event::Step(what) => (what.to_owned(), true),
            Event::Downloading { file, .. } => (format!("downloading {file}"), true),
            Event::Compiling { project, done, total, .. } => {
                (format!("compiling {project}: {done} of {total} files"), done > 1)
            }
        };
        let mut last = last_line.lock().unwrap_or_else(PoisonError::into_inner);
        if !is_frequent || last.is_none_or(|last| last.elapsed() >= INTERVAL) {
            *last = Some(Instant::now());
            show(&line);
        }
    };
    Ok(Builder::new(Series::built_in(), Settings::from_env()?).with_observer(observer))
}

/// Writes a line to Cargo's own standard error, since Cargo holds a script's output back.
fn show(line: &str) {
    let package = variable("CARGO_PKG_NAME").unwrap_or_default();
    let cargos = File::options().append(true).open(format!("/proc/{}/fd/2", parent_id()));
    // In a regular file, Cargo's next write would land on top of ours.
    match cargos.ok().filter(|file| file.metadata().is_ok_and(|it| !it.is_file())) {
        Some(mut cargos) => drop(writeln!(cargos, "{package}: {line}")),
        None => eprintln!("{line}"),
    }
}

/// Whether a crate's folder is in Cargo's home, as those from a registry or from git are.
fn is_downloaded(folder: &Path) -> bool {
    let home = env::var_os("CARGO_HOME").map(Into::into);
    home.or_else(|| Some(env::home_dir()?.join(".cargo"))).is_some_and(|it| folder.starts_with(it))
}

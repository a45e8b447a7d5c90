//! `rock import`: the ROCm of a container image, pruned and checked, in a folder.
//!
//! A first pass over the layers writes nothing: it learns the image's file system and what each
//! binary needs. A second writes only what was chosen, so the disk never holds more than the result.

mod acceptance;
mod binary;
mod candidate;
mod components;
mod install;
mod labels;
mod links;
mod mentions;
mod progress;
mod selection;
mod staging;
pub mod trial;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::oci::{Image, Reference};
use anyhow::{Result, ensure};
use rock_core::TargetSet;
use rock_core::manifest::Manifest;

use self::acceptance::Rejection;
use self::binary::{File, Survey};
use self::candidate::{Candidate, Gaps};
use self::components::Component;
use self::install::Install;
use self::progress::say;
use self::selection::Selection;
use self::staging::Staging;
use crate::terminal;

/// Take ROCm out of a container image, pruned to some components and targets
#[derive(clap::Args, Debug)]
pub struct Args {
    /// NAME@sha256:.. in a registry, or oci:FOLDER@sha256:..
    image: String,

    /// The folder to make; it must be absent or empty
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    #[arg(long, value_name = "LIST", help = components::help())]
    only: Vec<String>,

    /// The targets to keep device code for; may be repeated [default: all]
    #[arg(long, value_name = "SPEC")]
    gfx: Vec<String>,
}

/// Imports an image. The status is a failure if its ROCm is rejected.
pub fn run(args: &Args) -> Result<ExitCode> {
    let reference = reference(&args.image)?;
    let only = components::choose(&args.only)?;
    let spec = (!args.gfx.is_empty()).then(|| args.gfx.join(" "));
    let targets = spec.as_deref().map(TargetSet::resolve).transpose()?;

    let mut image = Image::open_with(&reference, |line| say(line))?;
    let staging = Staging::claim(&args.out)?;
    progress::watch(&mut image);
    let (mut manifest, gaps, size) =
        unpack(&reference, &image, only.as_deref(), targets.as_ref(), &staging)?;
    match acceptance::accept(staging.folder(), &mut manifest, &gaps, targets.is_some()) {
        Err(error) if error.is::<Rejection>() => {
            say(format_args!("error: {error}"));
            return Ok(ExitCode::FAILURE);
        }
        other => other?,
    }
    staging.finish()?;
    let (version, targets) = (&manifest.components[0].version, &manifest.targets);
    let (out, size) = (args.out.display(), progress::megabytes(size));
    terminal::print(format_args!("imported ROCm {version} for {targets} into {out}: {size}\n"))?;
    Ok(ExitCode::SUCCESS)
}

/// Whether the import's reader of libraries takes `bytes` for one. The fuzzer calls this.
pub fn is_binary(mut bytes: &[u8]) -> std::io::Result<bool> {
    Ok(Survey::default().note(bytes.len() as u64, &mut bytes)?.is_some())
}

/// Makes the tree. Returns its manifest, the targets in that which it lacks, and its size.
fn unpack(
    reference: &Reference,
    image: &Image,
    only: Option<&[&Component]>,
    targets: Option<&TargetSet>,
    staging: &Staging,
) -> Result<(Manifest, Gaps, u64)> {
    say(format_args!("reading {reference}"));
    let mut survey = Survey::default();
    let tree = image.tree_with(|size, contents| survey.note(size, contents))?;
    let install = &Install::find(&tree, image.config())?;
    say(format_args!("found ROCm in {}", install.home.display()));

    let files = &write_files(image, install, only, targets, staging)?;
    let links = &links::plan(install, files, targets);
    for (path, target) in links {
        staging.link(path, target)?;
    }

    let candidate = Candidate { root: staging.folder(), install, files, links };
    let targets = targets.cloned().map_or_else(|| TargetSet::resolve("all"), Ok)?;
    let gaps = candidate.gaps(&targets)?;
    let sizes: BTreeMap<_, _> = files.values().map(|file| (file.place, file.size)).collect();
    Ok((candidate.manifest(reference, image, only, targets)?, gaps, sizes.values().sum()))
}

/// A folder's bare name is also the name of an image that a stranger may have published.
fn reference(text: &str) -> Result<Reference> {
    let reference: Reference = text.parse()?;
    let name = text.trim().split(['@', ':']).next().unwrap_or_default();
    ensure!(
        reference.is_local() || !Path::new(name).join("oci-layout").is_file(),
        "`{name}` is an OCI folder here, and also a name in a registry; write oci:{} for the \
         folder, or {reference} for the registry",
        text.trim()
    );
    Ok(reference)
}

/// Writes the chosen files, and returns them by their paths in the result.
///
/// One pass does, unless a binary's tables could only be read once it was on disk and then named
/// a library that its text had not.
fn write_files<'a>(
    image: &Image,
    install: &Install<'a>,
    only: Option<&[&Component]>,
    targets: Option<&TargetSet>,
    staging: &Staging,
) -> Result<BTreeMap<PathBuf, &'a File>> {
    let mut written = BTreeMap::new();
    loop {
        let mut wanted = Selection::new(install, targets).of(only)?;
        wanted.retain(|path, _| !written.contains_key(path));
        if wanted.is_empty() {
            return Ok(written);
        }
        say(format_args!("extracting {} files", wanted.len()));
        staging.extract(image, &wanted)?;
        for (path, file) in &wanted {
            file.note
                .iter()
                .try_for_each(|binary| binary.complete(&staging.folder().join(path)))?;
        }
        written.append(&mut wanted);
    }
}

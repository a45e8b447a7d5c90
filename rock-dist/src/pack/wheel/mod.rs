//! A wheel that installs the dist as a Python package, with a command for each of its programs.

mod filter;
mod links;

use std::fs::{self, File};
use std::io::{self, Read, Write};

use anyhow::{Context, Result};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use rock_core::elf::Version;
use sha2::{Digest, Sha256};
use tempfile::TempDir;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

use super::parcel::{Dist, Parcel, is_executable, package_name, suffix};
use crate::display::Display;
use crate::workspace::Workspace;

/// An older glibc crashes when a program opens one of the wheel's [filters](filter).
const GLIBC: &str = "2.32";

/// Writes a dist's wheels, from one copy of it that has no links.
pub(super) struct Wheels<'a> {
    workspace: &'a Workspace,
    display: &'a Display,
    copy: Option<(Dist, TempDir)>,
}

/// Until the dist is made, `*` stands for its version and its tag.
pub(super) fn file_name(folder: &str, dist: Option<&Dist>, development: bool) -> String {
    let rest = dist.map_or("*".to_owned(), |dist| format!("{}-{}", version(dist), tag(dist)));
    format!("{}-{rest}.whl", project(folder, development))
}

/// The name in the form that is both a module's and a file's.
fn project(folder: &str, development: bool) -> String {
    let name = package_name(folder).to_ascii_lowercase() + suffix(development);
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_")
}

fn version(dist: &Dist) -> String {
    dist.version().replace('-', ".")
}

fn tag(dist: &Dist) -> String {
    let floor = dist.glibc_floor().map(|(floor, _)| floor.clone()).max(Version::parse(GLIBC));
    let floor = floor.map_or(String::new(), |floor| floor.to_string());
    format!("py3-none-manylinux_{}_x86_64", floor.split('.').take(2).collect::<Vec<_>>().join("_"))
}

impl<'a> Wheels<'a> {
    pub(super) fn new(workspace: &'a Workspace, display: &'a Display) -> Self {
        Self { workspace, display, copy: None }
    }

    pub(super) fn write(&mut self, parcel: &Parcel<'_>, out: &mut dyn Write) -> Result<()> {
        let beside = parcel.dist.root.parent().context("a dist lies in a folder")?;
        let (dist, _) = match &mut self.copy {
            Some(copy) => copy,
            empty => {
                let scratch = TempDir::with_prefix_in(".rock-work", beside)?;
                let toolchain = || {
                    let settings = rock_build::Settings::from_env()?;
                    Ok(self.display.builder(self.workspace, settings).toolchain()?)
                };
                let root = scratch.path().join(&parcel.dist.name);
                links::copy_without(parcel.dist, &root, &toolchain)?;
                empty.insert((Dist::open(&root)?, scratch))
            }
        };
        let parcels = dist.parcels(parcel.runtime_only, parcel.time);
        let same = parcels.iter().find(|it| it.development == parcel.development);
        // A zip file is finished by seeking.
        let mut file = write_zip(same.context("it has no files")?, tempfile::tempfile_in(beside)?)?;
        io::Seek::rewind(&mut file)?;
        Ok(io::copy(&mut file, out).map(drop)?)
    }
}

fn write_zip(parcel: &Parcel<'_>, file: File) -> Result<File> {
    let dist = parcel.dist;
    let (module, name) = (project(&dist.name, false), project(&dist.name, parcel.development));
    let (version, tag) = (version(dist), tag(dist));
    let mut wheel = Archive { zip: ZipWriter::new(file), record: String::new() };
    let mut commands = String::from("[console_scripts]\n");
    let mut files = parcel.owned();
    files.sort();
    for path in files {
        let from = dist.root.join(path);
        let is_program = is_executable(fs::metadata(&from)?);
        let inside = path.to_str().context("a path is not UTF-8")?;
        wheel.add(&format!("{module}/{inside}"), File::open(&from)?, is_program)?;
        let is_word =
            |name: &&str| name.bytes().all(|it| it.is_ascii_alphanumeric() || b"_.-".contains(&it));
        if let Some(command) = inside.strip_prefix("bin/").filter(is_word).filter(|_| is_program) {
            commands += &format!("{command} = {module}:main\n");
        }
    }
    let mut metadata = format!(
        "Metadata-Version: 2.1\nName: {name}\nVersion: {version}\nSummary: {}\nRequires-Python: >=3.8\n",
        dist.summary()
    );
    match parcel.development {
        true => metadata += &format!("Requires-Dist: {module}=={version}\n"),
        false => wheel.add_text(&format!("{module}/__init__.py"), include_str!("launcher.py"))?,
    }
    let info = format!("{name}-{version}.dist-info");
    let about =
        format!("Wheel-Version: 1.0\nGenerator: rock\nRoot-Is-Purelib: false\nTag: {tag}\n");
    for (file, text) in [("METADATA", metadata), ("WHEEL", about), ("entry_points.txt", commands)] {
        wheel.add_text(&format!("{info}/{file}"), &text)?;
    }
    let record = format!("{}{info}/RECORD,,\n", wheel.record);
    wheel.add_text(&format!("{info}/RECORD"), &record)?;
    Ok(wheel.zip.finish()?)
}

/// A zip file whose entries are all dated 1980, and the list of their hashes.
struct Archive {
    zip: ZipWriter<File>,
    record: String,
}

impl Archive {
    fn add_text(&mut self, path: &str, text: &str) -> Result<()> {
        self.add(path, text.as_bytes(), false)
    }

    fn add(&mut self, path: &str, mut from: impl Read, is_program: bool) -> Result<()> {
        let mut bytes = Vec::new();
        from.read_to_end(&mut bytes)?;
        let options = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Deflated)
            .last_modified_time(DateTime::default())
            .large_file(bytes.len() >= 1 << 31)
            .unix_permissions(if is_program { 0o755 } else { 0o644 });
        self.zip.start_file(path, options)?;
        self.zip.write_all(&bytes)?;
        let hash = URL_SAFE_NO_PAD.encode(Sha256::digest(&bytes));
        self.record +=
            &format!("\"{}\",sha256={hash},{}\n", path.replace('"', "\"\""), bytes.len());
        Ok(())
    }
}

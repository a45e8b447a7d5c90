//! A kernel file and the headers that it includes, made independent of where they lay.
//!
//! Run-time compilers take headers by name and see no folders. So each file gets a flat name of its
//! own, each `#include` is rewritten to that, and `#line` keeps diagnostics pointing at the original.

use std::fs;
use std::path::{Path, PathBuf};

use crate::error::{Cause, IoContext, Result};

/// The most bytes of one file.
const SIZE_LIMIT: u64 = 16 << 20;
#[derive(Debug)]
pub(super) struct Sources {
    /// The kernel file comes first.
    files: Vec<File>,
    /// Where the quoted includes that were not found would lie.
    pub(super) absent: Vec<PathBuf>,
}

#[derive(Debug)]
struct File {
    path: PathBuf,
    real: PathBuf,
    name: String,
    text: String,
}

impl Sources {
    /// Follows every `#include` that names a file outright, whatever `#if` it lies in.
    pub(super) fn gather(file: &Path, folders: &[PathBuf]) -> Result<Self> {
        let mut sources = Self { files: Vec::new(), absent: Vec::new() };
        sources.name_of(file)?;
        let mut done = 0;
        while let Some(path) = sources.files.get(done).map(|file| file.path.clone()) {
            sources.files[done].text = sources.rewrite(&path, folders)?;
            done += 1;
        }
        Ok(sources)
    }

    pub(super) fn main(&self) -> &str {
        &self.files[0].name
    }

    /// Each flat name with its text.
    pub(super) fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files.iter().map(|file| (&*file.name, &*file.text))
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|file| &*file.path)
    }

    /// A file's flat name. One that is new joins the list, to be read in its turn.
    fn name_of(&mut self, path: &Path) -> Result<String> {
        let real = path.canonicalize().at("read", path)?;
        if let Some(known) = self.files.iter().find(|file| file.real == real) {
            return Ok(known.name.clone());
        }
        let own = path.file_name().unwrap_or_default().to_string_lossy();
        let own = own.replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "_");
        let name = format!("{}-{own}", self.files.len());
        self.files.push(File { path: path.into(), real, name: name.clone(), text: String::new() });
        Ok(name)
    }

    fn rewrite(&mut self, path: &Path, folders: &[PathBuf]) -> Result<String> {
        let shown = path.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\"");
        let mut text = format!("#line 1 \"{}\"\n", shown.replace(char::is_control, "?"));
        let beside = path.parent().unwrap_or(path);
        for line in read(path)?.lines() {
            let Some((name, is_quoted, rest)) = included(line) else {
                text.extend([line, "\n"]);
                continue;
            };
            let places = is_quoted.then_some(beside).into_iter();
            let places = places.chain(folders.iter().map(PathBuf::as_path));
            match places.map(|folder| folder.join(name)).find(|file| file.is_file()) {
                Some(file) => text += &format!("#include \"{}\"{rest}\n", self.name_of(&file)?),
                None => {
                    // HIP's own headers are the compiler's to find, however they are written.
                    let is_own = is_quoted && !name.starts_with("hip/");
                    self.absent.extend(is_own.then(|| beside.join(name)));
                    text.extend([line, "\n"]);
                }
            }
        }
        Ok(text)
    }
}

/// Bytes that are not UTF-8, as in a comment in Latin-1, are replaced.
fn read(path: &Path) -> Result<String> {
    let metadata = path.metadata().at("read", path)?;
    if !metadata.is_file() || metadata.len() > SIZE_LIMIT {
        return Err(Cause::invalid(path, "kernel source must be a file of at most 16 MiB"));
    }
    let bytes = fs::read(path).at("read", path)?;
    if bytes.contains(&0) {
        return Err(Cause::invalid(path, "it holds NUL bytes, as UTF-16 does; save it as UTF-8"));
    }
    Ok(rock_core::typed::text(&bytes).replace('\r', "\n"))
}

/// The name that a line includes, whether it is in quotes, and the rest of the line.
fn included(line: &str) -> Option<(&str, bool, &str)> {
    let operand = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?;
    let operand = operand.trim_start();
    match operand.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"').map(|(name, rest)| (name, true, rest)),
        None => operand.strip_prefix('<')?.split_once('>').map(|(name, rest)| (name, false, rest)),
    }
}

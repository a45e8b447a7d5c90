//! Patches to upstream's sources: a header that explains, then a unified diff.
//!
//! ```text
//! Reason: why upstream's code does not serve;
//!   indented lines continue a field.
//! Targets: all, or the targets that need it
//! Checked: how we know that it works
//! Marker: text that the patch adds
//!
//! --- a/SOURCE/path
//! +++ b/SOURCE/path
//! ```
//!
//! Every context line must match, so there is no fuzz; and the marker must be absent before and
//! present after, so a patch cannot be skipped or applied twice unnoticed.

use std::fs;
use std::path::Path;

use diffy::patch_set::{FileOperation, ParseOptions, PatchSet};
use rock_core::TargetSet;

use crate::error::{Cause, Error, IoContext, Result};
use crate::{digest, tree};

const FIELDS: [&str; 4] = ["Reason", "Targets", "Checked", "Marker"];

#[derive(Clone, Debug)]
pub(crate) struct Patch {
    pub(crate) name: String,
    pub(crate) marker: String,
    /// `None` for every target.
    targets: Option<TargetSet>,
    diff: String,
}

impl Patch {
    pub(crate) fn parse(name: &str, text: &str) -> Result<Self> {
        let fail = |reason: String| Error::from(Cause::Patch { patch: name.to_owned(), reason });
        let start =
            text.find("\n--- ").ok_or_else(|| fail("has no header followed by a diff".into()))?;
        let (header, diff) = text.split_at(start + 1);
        let [_, targets, _, marker] = fields(header).map_err(fail)?;
        let targets = match targets.eq_ignore_ascii_case("all") {
            true => None,
            false => Some(
                TargetSet::resolve(&targets).map_err(|e| fail(format!("has bad Targets: {e}")))?,
            ),
        };
        // Editors drop the last newline, and the single blank that makes an empty context line.
        let diff = diff.trim_end_matches('\n').to_owned() + "\n";
        Ok(Self { name: name.to_owned(), marker, targets, diff })
    }

    /// Whether the patch depends on the targets at all.
    pub(crate) fn is_for_some_targets(&self) -> bool {
        self.targets.is_some()
    }

    pub(crate) fn is_for(&self, targets: &TargetSet) -> bool {
        let Some(ours) = &self.targets else { return true };
        ours.iter().any(|ours| targets.iter().any(|id| id.target().name() == ours.target().name()))
    }

    /// The hash of the diff alone: better words in the header rebuild nothing.
    pub(crate) fn sha256(&self) -> String {
        digest::sha256(self.diff.as_bytes())
    }

    /// Applies the patch under `root`. On an error, no file has changed.
    pub(crate) fn apply(&self, root: &Path) -> Result<()> {
        let fail = |reason: String| Error::from(Cause::Patch { patch: self.name.clone(), reason });
        let mut results = Vec::new();
        for file in PatchSet::parse(&self.diff, ParseOptions::unidiff()) {
            let file = file.map_err(|error| fail(format!("is not a unified diff: {error}")))?;
            let operation = file.operation().strip_prefix(1);
            let (FileOperation::Modify { modified: name, .. }, Some(hunks)) =
                (operation, file.patch().as_text())
            else {
                return Err(fail(
                    "may only change existing text files; add files in the recipe".into(),
                ));
            };
            let path = root.join(&*name);
            if !tree::stays_inside(&*name) || !path.is_file() {
                return Err(fail(format!("changes {name}, which is not among the sources")));
            }
            if results.iter().any(|(earlier, _)| *earlier == path) {
                return Err(fail(format!("names {name} twice; put its hunks under one header")));
            }
            let before = fs::read_to_string(&path).at("read", &path)?;
            if before.contains(&self.marker) {
                return Err(fail(format!(
                    "finds its marker in {name} already, so it proves nothing"
                )));
            }
            let after = diffy::apply(&before, hunks)
                .map_err(|error| fail(format!("does not apply exactly to {name}: {error}")))?;
            results.push((path, after));
        }
        if !results.iter().any(|(_, after)| after.contains(&self.marker)) {
            return Err(fail(format!("left no marker `{}` in the sources", self.marker)));
        }
        results.iter().try_for_each(|(path, after)| tree::write(path, after))
    }
}

/// The values of [`FIELDS`], in that order.
fn fields(header: &str) -> std::result::Result<[String; 4], String> {
    let mut values: [String; 4] = Default::default();
    let mut current = None;
    for line in header.lines().filter(|line| !line.trim().is_empty()) {
        let mut text = line;
        if !line.starts_with(char::is_whitespace) {
            let (name, value) = line.split_once(':').unwrap_or_default();
            current = FIELDS.iter().position(|field| field.eq_ignore_ascii_case(name.trim()));
            text = value;
        }
        if let Some(value) = current.map(|index| &mut values[index]) {
            *value = format!("{value} {}", text.trim()).trim().to_owned();
        }
    }
    match FIELDS.iter().zip(&values).find(|(_, value)| value.is_empty()) {
        Some((field, _)) => Err(format!("has no `{field}:` line before its diff")),
        None => Ok(values),
    }
}

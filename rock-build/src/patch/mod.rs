//! Patches to upstream's sources: a header that explains, then a unified diff.
//!
//! ```text
//! Reason: why upstream's code does not serve;
//!   indented lines continue a field.
//! Targets: all, or the targets that need it
//! Checked: how we know that it works
//! Marker: text that the patch adds
//! Control: optionally, upstream's cases that fail without it
//!
//! --- a/SOURCE/path
//! +++ b/SOURCE/path
//! ```
//!
//! Every context line must match, so there is no fuzz; and the marker must be absent before and
//! present after, so a patch cannot be skipped or applied twice unnoticed. A user's patch needs no
//! header, and may be as git or diff wrote it.

mod apply;
pub(crate) mod diff;
mod header;

use rock_core::TargetSet;

pub(crate) use self::apply::Outcome;
pub use self::header::Control;
use self::header::Header;
use crate::digest;
use crate::error::{Cause, Error, Result};

#[derive(Clone, Debug)]
pub(crate) struct Patch {
    pub(crate) name: String,
    /// Empty only in a user's patch.
    pub(crate) marker: String,
    pub(crate) control: Option<Control>,
    pub(crate) is_users: bool,
    pub(crate) is_left_out: bool,
    /// The source within which its paths lie. With `None`, each path begins with its source.
    pub(crate) source: Option<String>,
    /// `None` for every target.
    targets: Option<TargetSet>,
    diff: String,
}

impl Patch {
    /// One of a recipe's own patches.
    pub(crate) fn parse(name: &str, text: &str) -> Result<Self> {
        let parse = || {
            let start = text.find("\n--- ").ok_or("has no header followed by a diff")?;
            let (header, diff) = text.split_at(start + 1);
            let header = Header::parse(header);
            header.check_complete()?;
            Self::new(name, &header, diff, false)
        };
        parse().map_err(|reason| Cause::Patch { patch: name.to_owned(), reason }.into())
    }

    /// A user's patch, which is not yet placed among the sources.
    pub(crate) fn parse_users(name: &str, text: &str) -> std::result::Result<Self, String> {
        let (header, diff) = diff::split(text).ok_or("holds no unified diff")?;
        // What a commit's message says is not meant for us.
        let header = Header::parse(if header.starts_with("From ") { "" } else { header });
        let patch = Self::new(name, &header, &diff, true)?;
        diff::changes(&patch.padded_diff(), true)?;
        Ok(patch)
    }

    fn new(
        name: &str,
        header: &Header,
        diff: &str,
        is_users: bool,
    ) -> std::result::Result<Self, String> {
        Ok(Self {
            name: name.to_owned(),
            marker: header.marker().to_owned(),
            control: header.control(name)?,
            is_users,
            is_left_out: false,
            source: None,
            targets: header.targets()?,
            // Editors drop the last newline, and the single blank that makes an empty context line.
            diff: diff.trim_end_matches('\n').to_owned() + "\n",
        })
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

    /// The name, with the source that a user's patch was found to be for.
    pub(crate) fn placed_name(&self) -> String {
        self.source.iter().fold(self.name.clone(), |name, source| format!("{source}/{name}"))
    }

    /// With the empty context lines that its last hunk may have lost. Spare ones are not read.
    pub(crate) fn padded_diff(&self) -> String {
        self.diff.clone() + "\n\n\n"
    }

    fn error(&self, reason: String) -> Error {
        Cause::Patch { patch: self.name.clone(), reason }.into()
    }
}

//! Reads what a diff does to each file, whether git, `diff -u` or a person wrote it.

use diffy::Line;
use diffy::patch_set::{FileMode, FileOperation, FilePatch, ParseOptions, PatchKind, PatchSet};

const GIT: &str = "diff --git ";

/// How the lines begin that announce a binary, context or merge diff.
const UNREADABLE: [&str; 3] = ["Binary files ", "***************", "@@@ -"];

/// What happens to one file. It is made if there is no `from`, and deleted if there is no `to`.
#[derive(Clone)]
pub(crate) struct Change<'a> {
    pub(crate) from: Option<String>,
    pub(crate) to: Option<String>,
    pub(crate) is_copy: bool,
    pub(crate) executable: Option<bool>,
    pub(crate) hunks: diffy::Patch<'a, str>,
}

impl Change<'_> {
    pub(crate) fn paths(&self) -> impl Iterator<Item = &String> {
        self.from.iter().chain(&self.to)
    }

    pub(crate) fn rename_paths(&mut self, rename: impl Fn(&str) -> String) {
        self.from.iter_mut().chain(&mut self.to).for_each(|path| *path = rename(path));
    }

    pub(crate) fn added_lines(&self) -> impl Iterator<Item = &str> {
        let lines = self.hunks.hunks().iter().flat_map(|hunk| hunk.lines());
        lines.filter_map(|line| if let Line::Insert(text) = line { Some(*text) } else { None })
    }

    pub(crate) fn adds(&self) -> bool {
        self.added_lines().next().is_some()
    }

    /// Whether a hunk only adds lines and has no context, so that it would fit anywhere.
    pub(crate) fn is_unanchored(&self) -> bool {
        self.hunks.hunks().iter().any(|hunk| hunk.old_range().is_empty())
    }

    pub(crate) fn reverse(&self) -> Change<'_> {
        let (from, to, hunks) = (self.to.clone(), self.from.clone(), self.hunks.reverse());
        Change { from, to, is_copy: false, executable: None, hunks }
    }
}

/// What comes before the first diff, and the rest without the signatures of git's mails.
pub(crate) fn split(text: &str) -> Option<(&str, String)> {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let next = |index: usize| lines.get(index + 1).copied().unwrap_or_default();
    let first = (0..lines.len()).find(|&at| {
        let begins = |start: &&str| lines[at].starts_with(start);
        begins(&GIT) || UNREADABLE.iter().any(begins) || names_files(lines[at], next(at))
    })?;
    let is_signature = |at: usize| {
        lines[at].trim_end() == "--" && next(at).starts_with(|c: char| c.is_ascii_digit())
    };
    let diff = (first..lines.len())
        .filter(|&at| !is_signature(at) && (at == first || !is_signature(at - 1)))
        .map(|at| lines[at]);
    Some((&text[..lines[..first].iter().map(|line| line.len()).sum()], diff.collect()))
}

/// The changes in order, with paths that have lost their `a/` and `b/`.
pub(crate) fn changes(diff: &str, is_users: bool) -> Result<Vec<Change<'_>>, String> {
    let mut changes = Vec::new();
    for run in runs(diff) {
        let is_git = run.starts_with(GIT);
        let options = if is_git { ParseOptions::gitdiff() } else { ParseOptions::unidiff() };
        let files: Result<Vec<_>, _> = PatchSet::parse(run, options).collect();
        let files = files.map_err(|error| format!("is not a unified diff: {error}"))?;
        let prefix = usize::from(!is_users || files.iter().any(has_prefix));
        for file in files {
            changes.push(change(file, prefix)?);
        }
    }
    if let Some(line) = diff.lines().find(|line| UNREADABLE.iter().any(|it| line.starts_with(it))) {
        return Err(format!("has a part that is no unified diff of text, at `{line}`"));
    }
    // The parser takes whatever follows a hunk's counted lines for a comment.
    let read: usize = changes.iter().map(|change| change.hunks.hunks().len()).sum();
    match diff.lines().filter(|line| line.starts_with("@@ -")).count() {
        all if all == read => Ok(changes),
        all => Err(format!(
            "has {all} hunks, of which only {read} can be read; check the counts in its @@ lines"
        )),
    }
}

fn names_files(line: &str, next: &str) -> bool {
    line.starts_with("--- ") && next.starts_with("+++ ")
}

/// The text in pieces that are each all git's or all plain: a parser of one skips the other.
fn runs(diff: &str) -> Vec<&str> {
    let lines: Vec<&str> = diff.split_inclusive('\n').collect();
    let (mut starts, mut offset, mut is_git) = (vec![0], 0, diff.starts_with(GIT));
    // The last `diff --git` line, until its first hunk.
    let mut announced: Option<&str> = None;
    for (at, line) in lines.iter().enumerate() {
        let was_git = is_git;
        if line.starts_with(GIT) {
            (is_git, announced) = (true, Some(*line));
        } else if let [old, new, hunk, ..] = lines[at..]
            && names_files(old, new)
            && hunk.starts_with("@@ -")
        {
            let is_named = |git: &str| [old, new].iter().any(|it| git.contains(it[4..].trim_end()));
            is_git = announced.take().is_some_and(is_named);
        }
        starts.extend((is_git != was_git).then_some(offset));
        offset += line.len();
    }
    starts.push(diff.len());
    starts.windows(2).map(|pair| &diff[pair[0]..pair[1]]).collect()
}

fn has_prefix(file: &FilePatch<'_, str>) -> bool {
    let top = |path: &str| path.split('/').next().map(str::to_owned);
    match file.operation() {
        FileOperation::Modify { original, modified } => top(original) != top(modified),
        FileOperation::Create(path) | FileOperation::Delete(path) => path.find('/') == Some(1),
        FileOperation::Rename { .. } | FileOperation::Copy { .. } => false,
    }
}

fn change(file: FilePatch<'_, str>, prefix: usize) -> Result<Change<'_>, String> {
    let (is_copy, is_move) = (file.operation().is_copy(), file.operation().is_rename());
    // Git writes these two with no prefix.
    let (from, to) =
        match file.operation().strip_prefix(if is_copy || is_move { 0 } else { prefix }) {
            FileOperation::Create(path) => (None, Some(path.into_owned())),
            FileOperation::Delete(path) => (Some(path.into_owned()), None),
            FileOperation::Modify { modified, .. } => {
                (Some(modified.to_string()), Some(modified.into_owned()))
            }
            FileOperation::Rename { from, to } | FileOperation::Copy { from, to } => {
                (Some(from.into_owned()), Some(to.into_owned()))
            }
        };
    let mode = file.new_mode().copied();
    let is_link = matches!(mode, Some(FileMode::Symlink | FileMode::Gitlink));
    let (PatchKind::Text(hunks), false) = (file.into_patch(), is_link) else {
        let name = to.or(from).unwrap_or_default();
        return Err(format!("changes {name}, which is no text file; build a checkout instead"));
    };
    let executable = mode.map(|mode| mode == FileMode::Executable);
    let mut change = Change { from, to, is_copy, executable, hunks };
    // `diff -N` shows a new file as a change to an empty one.
    if matches!(change.hunks.hunks(), [hunk] if hunk.old_range().end() == 0) && !is_move {
        change.from = None;
    }
    Ok(change)
}

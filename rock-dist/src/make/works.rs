//! The works whose code a dist holds, and their licences.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use rock_core::manifest::{Download, Part};

pub(super) const FOLDER: &str = "share/licenses";

/// Somebody's software, under one licence expression.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Work {
    pub(super) name: String,
    pub(super) version: Option<String>,
    /// An SPDX expression; `None` if the work states none.
    pub(super) license: Option<String>,
    pub(super) download: Option<Download>,
    /// Its package URL, by which scanners look it up.
    pub(super) purl: Option<String>,
    /// The folder of its texts, under [`FOLDER`].
    pub(super) folder: String,
    /// Its licence files, by their paths in that folder.
    pub(super) texts: Vec<(String, Vec<u8>)>,
    /// The part that those are shipped with.
    pub(super) part: Part,
}

impl Work {
    pub(super) fn new(name: &str, license: Option<&str>) -> Self {
        let (name, license) = (name.to_owned(), license.map(String::from));
        Self { folder: name.clone(), name, license, ..Self::default() }
    }
}

/// rock itself, and Rust's standard library, which is offered under the same two licences.
pub(super) fn of_every_part(workspace: &Path) -> Result<[Work; 2]> {
    let text = |name: &str| Ok((name.to_owned(), read(&workspace.join(name))?));
    let ours = Work {
        version: Some(env!("CARGO_PKG_VERSION").to_owned()),
        texts: ["LICENSE-APACHE", "LICENSE-MIT"].into_iter().map(text).collect::<Result<_>>()?,
        ..Work::new("rock", Some(env!("CARGO_PKG_LICENSE")))
    };
    Ok([ours, Work::new("rust-std", Some("MIT OR Apache-2.0"))])
}

/// The expression that binds to each of these. It is unknown if one is, or if there is none.
pub(super) fn all_of<'a>(licenses: impl Iterator<Item = Option<&'a str>>) -> Option<String> {
    let mut choices = BTreeSet::new();
    for license in licenses {
        let alternatives = |term| BTreeSet::from_iter(top_level(term, " OR "));
        choices.extend(conjuncts(license?).into_iter().map(alternatives));
    }
    let is_alone = choices.len() == 1;
    let written = |choice: BTreeSet<&str>| {
        let needs_brackets = choice.len() > 1 && !is_alone;
        let text = Vec::from_iter(choice).join(" OR ");
        if needs_brackets { format!("({text})") } else { text }
    };
    let terms: Vec<String> = choices.into_iter().map(written).collect();
    (!terms.is_empty()).then(|| terms.join(" AND "))
}

/// The terms that an expression joins with AND, each without its outer brackets.
fn conjuncts(expression: &str) -> Vec<&str> {
    let expression = expression.trim();
    if top_level(expression, " OR ").len() > 1 {
        return vec![expression];
    }
    match top_level(expression, " AND ")[..] {
        [term] => match term.strip_prefix('(').and_then(|term| term.strip_suffix(')')) {
            Some(inner) => conjuncts(inner),
            None => vec![term],
        },
        ref terms => terms.iter().flat_map(|term| conjuncts(term)).collect(),
    }
}

/// Splits at each `operator` that lies outside all brackets.
fn top_level<'a>(expression: &'a str, operator: &str) -> Vec<&'a str> {
    let (mut terms, mut start) = (Vec::new(), 0);
    for (at, _) in expression.match_indices(operator) {
        let term = &expression[start..at];
        if term.matches('(').count() == term.matches(')').count() {
            terms.push(term);
            start = at + operator.len();
        }
    }
    terms.push(&expression[start..]);
    terms
}

pub(super) fn read(text: &Path) -> Result<Vec<u8>> {
    fs::read(text).with_context(|| format!("cannot read the licence {}", text.display()))
}

pub(super) fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joined_licences_keep_their_meaning_and_repeat_nothing() {
        for (licenses, joined) in [
            (&["MIT OR Apache-2.0"][..], "Apache-2.0 OR MIT"),
            (&["NCSA AND MIT", "MIT"], "MIT AND NCSA"),
            (&["MIT OR ISC", "(ISC OR MIT) AND Zlib"], "(ISC OR MIT) AND Zlib"),
            (&["MIT AND ISC OR Zlib", "NCSA"], "(MIT AND ISC OR Zlib) AND NCSA"),
            (&["(MIT) AND (ISC AND Zlib)"], "ISC AND MIT AND Zlib"),
        ] {
            assert_eq!(all_of(licenses.iter().copied().map(Some)).unwrap(), joined);
        }
    }

    #[test]
    fn one_unknown_licence_leaves_the_whole_unknown() {
        assert_eq!(all_of([Some("MIT"), None].into_iter()), None);
    }
}

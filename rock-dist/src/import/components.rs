//! What `--only` chooses among, and what libraries use that their own bytes do not name.

use std::sync::LazyLock;

use anyhow::{Result, bail};
use rock_core::{stock, typed};

/// Where a closure starts.
#[derive(PartialEq)]
pub(super) struct Component {
    pub(super) name: &'static str,
    /// Libraries by their stems, then paths in the install. The image must have the first.
    pub(super) libraries: Vec<&'static str>,
    pub(super) paths: &'static [&'static str],
}

/// The first is in every import.
static COMPONENTS: LazyLock<Vec<Component>> = LazyLock::new(|| {
    let mut names: Vec<_> = stock::LIBRARIES.iter().filter_map(|it| it.component).collect();
    names.dedup();
    let component = |name| {
        let libraries = stock::LIBRARIES.iter().filter(|it| it.component == Some(name));
        let paths = stock::PATHS.iter().find(|it| it.0 == name).map_or(&[][..], |it| it.1);
        Component { name, libraries: libraries.map(|it| it.stem).collect(), paths }
    };
    names.into_iter().chain(["compiler"]).map(component).collect()
});

/// ROCm keeps a library's data, helper programs and headers in these, in a folder of its name.
const DATA_FOLDERS: [&str; 4] = ["lib", "libexec", "share", "include"];

/// The paths in the install that go with a library such as `librocblas`, where they exist.
pub(super) fn data(stem: &str) -> Vec<String> {
    let name = stem.trim_start_matches("lib").to_ascii_lowercase();
    // lib/llvm is the whole compiler, and no data of libLLVM's.
    let usual = DATA_FOLDERS.iter().filter(|_| !name.is_empty() && name != "llvm");
    let others = stock::library(stem).into_iter().flat_map(|library| library.data);
    usual.map(|folder| format!("{folder}/{name}")).chain(others.map(|&it| it.into())).collect()
}

/// The components that `--only` names, and HIP. `None` is the whole tree.
pub(super) fn choose(lists: &[String]) -> Result<Option<Vec<&'static Component>>> {
    let words = lists.iter().flat_map(|list| typed::words(list));
    let words: Vec<_> = words.map(str::to_ascii_lowercase).collect();
    let is_known = |word: &&String| *word == "all" || COMPONENTS.iter().any(|it| it.is(word));
    let unknown = words.iter().find(|word| !is_known(word));
    if unknown.is_some() || (words.is_empty() && !lists.is_empty()) {
        let word = unknown.map_or("", String::as_str);
        bail!("--only: no component is named `{word}`; choose among {}", names());
    }
    let is_chosen = |it: &&Component| **it == COMPONENTS[0] || words.iter().any(|word| it.is(word));
    let is_all = words.is_empty() || words.iter().any(|word| word == "all");
    Ok((!is_all).then(|| COMPONENTS.iter().filter(is_chosen).collect()))
}

impl Component {
    /// Whether a word in lower case is its name, or upstream's for one of its libraries.
    fn is(&self, word: &str) -> bool {
        word == self.name || self.libraries.iter().any(|stem| stem[3..].eq_ignore_ascii_case(word))
    }
}

pub(super) fn help() -> String {
    format!("Keep only these and what they need: {} [default: the whole tree]", names())
}

fn names() -> String {
    COMPONENTS.iter().map(|component| component.name).collect::<Vec<_>>().join(", ")
}

//! A source line: one ROCm release series with the toolchain and flags that build it.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use rock_core::{TargetId, TargetSet};
use serde::{Deserialize, Serialize};

use crate::error::{Cause, Result};
use crate::fetch::Pin;

static CURRENT: LazyLock<Line> =
    LazyLock::new(|| toml::from_str(include_str!("../lines/6.4.toml")).expect("a tested file"));

/// A ROCm release series. Everything built records its line, and two lines never mix.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Line {
    pub(crate) name: String,
    #[serde(skip_serializing)]
    unbuildable: Vec<String>,
    #[serde(skip_serializing)]
    pub(crate) system_tools: Vec<String>,
    pub(crate) compile_flags: Vec<String>,
    pub(crate) link_flags: Vec<String>,
    pub(crate) environment: BTreeMap<String, String>,
    pub(crate) options: BTreeMap<String, String>,
    #[serde(rename = "package")]
    pub(crate) packages: Vec<Package>,
}

/// One conda package of the toolchain.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Package {
    #[serde(flatten)]
    pub(crate) pin: Pin,
    /// The beginnings of the paths to keep; empty keeps all.
    #[serde(default)]
    pub(crate) only: Vec<String>,
}

impl Line {
    /// The line that this release builds.
    pub fn current() -> &'static Self {
        &CURRENT
    }

    /// The series, such as `6.4`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The toolchain's packages.
    pub fn toolchain(&self) -> impl Iterator<Item = &Pin> {
        self.packages.iter().map(|package| &package.pin)
    }

    /// The targets of `asked` that this line builds.
    ///
    /// A target that it cannot build is dropped if it came only with a family, and is an error if
    /// it was named, or if nothing else is left.
    pub fn buildable(&self, asked: &TargetSet) -> Result<TargetSet> {
        let builds =
            |id: &TargetId| !self.unbuildable.iter().any(|name| name == id.target().name());
        let refuse = |what: &dyn std::fmt::Display| {
            let (name, others) = (&self.name, self.unbuildable.join(", "));
            Cause::Usage(format!(
                "the ROCm {name} source line cannot build {what}: its compiler predates {others}. \
                 For that card, install AMD's ROCm; the rock crates load it"
            ))
        };
        if let Some(named) = asked.iter().find(|id| !builds(id) && asked.is_named(id)) {
            return Err(refuse(named).into());
        }
        asked.filter(builds).ok_or_else(|| refuse(asked).into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn buildable(spec: &str) -> Result<String> {
        Line::current().buildable(&TargetSet::resolve(spec).unwrap()).map(|set| set.to_string())
    }

    #[test]
    fn a_target_too_new_for_the_line_is_refused_by_name() {
        for target in ["gfx950", "gfx1153", "gfx1250"] {
            let error = buildable(&format!("gfx1036,{target}")).unwrap_err();
            assert!(error.is_usage() && error.to_string().contains(&format!("build {target}")));
        }
    }

    #[test]
    fn a_family_loses_only_the_members_that_are_too_new() {
        assert_eq!(buildable("gfx115X-all").unwrap(), "gfx1150,gfx1151,gfx1152");
    }

    #[test]
    fn every_package_is_pinned() {
        assert!(Line::current().toolchain().all(|pin| pin.check().is_ok() && pin.conda.is_some()));
    }
}

//! A ROCm release series, with the toolchain and flags that build it.

use std::collections::BTreeMap;

use rock_core::{TargetId, TargetSet};
use serde::{Deserialize, Serialize};

use crate::error::{Cause, Result};
use crate::fetch::Pin;
use crate::patch::Patch;
use crate::recipe::Recipe;

/// The CMake project that builds comgr and the device libraries.
const OWN_FILES: [(&str, &str); 3] = [
    ("CMakeLists.txt", include_str!("../toolchain/CMakeLists.txt")),
    ("omissions.cpp", include_str!("../toolchain/omissions.cpp")),
    ("unwinding.ld", include_str!("../toolchain/unwinding.ld")),
];

/// A ROCm release series. Everything built records its series, and two are never mixed.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Series {
    pub(crate) name: String,
    #[serde(skip_serializing)]
    unbuildable: Vec<String>,
    #[serde(skip_serializing)]
    pub(crate) system_tools: Vec<String>,
    pub(crate) compile_flags: Vec<String>,
    pub(crate) link_flags: Vec<String>,
    pub(crate) environment: BTreeMap<String, String>,
    pub(crate) options: BTreeMap<String, String>,
    /// Facts about the toolchain's packages. Their pins already cover these in cache keys.
    #[serde(skip_serializing)]
    pub compiler: Compiler,
    /// The licences of the toolchain's files that travel in a dist, by the name of each work.
    #[serde(skip_serializing)]
    pub carried: BTreeMap<String, Carried>,
    #[serde(rename = "package")]
    pub(crate) packages: Vec<Package>,
    /// What is built into the toolchain from source.
    pub(crate) own: Recipe,
    /// The packages that only that build needs.
    pub(crate) development: Vec<Package>,
}

/// The series' compiler and sysroot.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Compiler {
    pub(crate) hip_version: String,
    /// HIP's headers, which the toolchain lacks.
    pub hip_headers: Pin,
    /// comgr's soname.
    pub comgr: String,
    /// clang's resource folder.
    pub resources: String,
    /// The packages that a dist's compiler is taken from, clang first.
    pub packages: Vec<String>,
    /// The newest `GLIBC_` symbol version that a dist may need.
    pub glibc: String,
    /// The newest `GLIBCXX_` symbol version that a dist may need.
    pub glibcxx: String,
}

/// A work in the toolchain whose files travel in a dist.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Carried {
    /// Its conda package, or its source among [`Series::own`], which gives its version.
    pub package: String,
    /// An SPDX expression.
    pub license: String,
    /// How the paths of its files in a dist begin.
    pub files: Vec<String>,
    /// Whether the compiler links it into every kernel.
    #[serde(default)]
    pub in_device_code: bool,
    /// Its licence files in the package's metadata.
    #[serde(default)]
    pub packed: Vec<String>,
    /// Its licence files in the unpacked toolchain.
    #[serde(default)]
    pub installed: Vec<String>,
}

/// One conda package of the toolchain.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Package {
    #[serde(flatten)]
    pub(crate) pin: Pin,
    /// The beginnings of the paths to keep; empty keeps all.
    #[serde(default)]
    pub(crate) only: Vec<String>,
    /// C strings to replace in its binaries, each by one that is no longer.
    #[serde(default)]
    pub(crate) strings: BTreeMap<String, String>,
}

impl Series {
    /// The series that this release builds: `series.toml`.
    pub fn built_in() -> Self {
        let mut series: Self =
            toml::from_str(include_str!("../series.toml")).expect("a tested file");
        let files = OWN_FILES.map(|(name, text)| (format!("toolchain/{name}"), text.to_owned()));
        series.own.files.extend(files);
        let patch = Patch::parse("rocm-llvm", include_str!("../toolchain/rocm-llvm.patch"));
        series.own.patches.push(patch.expect("a tested file"));
        series
    }

    /// The series, such as `6.4`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The toolchain's packages and sources.
    pub fn toolchain(&self) -> impl Iterator<Item = &Pin> {
        let is_new =
            move |it: &&Package| self.packages.iter().all(|other| other.pin.file != it.pin.file);
        let packages = self.packages.iter().chain(self.development.iter().filter(is_new));
        packages.map(|package| &package.pin).chain(self.own.pins_in_use())
    }

    /// The recipe of what is built into the toolchain from source.
    pub fn own(&self) -> &Recipe {
        &self.own
    }

    /// The targets of `asked` that this series builds.
    ///
    /// A target that it cannot build is dropped if it came only with a family, and is an error if
    /// it was named, or if nothing else is left.
    pub fn buildable(&self, asked: &TargetSet) -> Result<TargetSet> {
        let builds =
            |id: &TargetId| !self.unbuildable.iter().any(|name| name == id.target().name());
        let refuse = |what: &dyn std::fmt::Display| {
            let (name, others) = (&self.name, self.unbuildable.join(", "));
            Cause::Usage(format!(
                "the ROCm {name} release series cannot build {what}: its compiler or runtime lacks \
                 {others}. \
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
        Series::built_in().buildable(&TargetSet::resolve(spec).unwrap()).map(|set| set.to_string())
    }

    #[test]
    fn a_target_that_the_series_lacks_is_refused_by_name() {
        for target in ["gfx940", "gfx941", "gfx1250"] {
            let error = buildable(&format!("gfx1036,{target}")).unwrap_err();
            assert!(error.is_usage() && error.to_string().contains(&format!("build {target}")));
        }
    }

    #[test]
    fn a_family_loses_only_the_members_that_are_too_new() {
        assert_eq!(buildable("dcgpu-all").unwrap(), "gfx908,gfx90a,gfx942,gfx950");
    }

    #[test]
    fn every_package_is_pinned() {
        let series = Series::built_in();
        assert!(series.toolchain().all(|pin| pin.check().is_ok()));
        assert!(series.packages.iter().chain(&series.development).all(|it| it.pin.conda.is_some()));
    }
}

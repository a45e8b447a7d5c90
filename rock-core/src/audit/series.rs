//! Whether all of a tree is of one release series of ROCm, going by its libraries' names and version files.

use std::collections::HashMap;
use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::report::counted;
use super::{Check, Finding, roles};
use crate::elf::Dynamic;
use crate::manifest::{self, Manifest};
use crate::stock;

/// From this major version on, sonames no longer follow: ROCm 10 carries HIP 7.
const LAST_SERIES: u32 = 7;

/// What one file shows of its ROCm.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Release {
    series: u32,
    /// The major and minor version, which a soname does not tell.
    line: Option<(u32, u32)>,
}

/// What the files of a tree have shown so far.
#[derive(Default)]
pub(super) struct Evidence {
    libraries: Vec<(PathBuf, Release)>,
    version_files: Vec<(PathBuf, Release)>,
}

impl Evidence {
    pub(super) fn add_binary(&mut self, path: &Path, dynamic: &Dynamic<'_>) {
        // The emulator has one soname, whichever ROCm it lies in.
        if path.parent().is_some_and(|folder| folder.ends_with("rock/emu")) {
            return;
        }
        let by_soname = |soname: &&str| {
            let (stem, number) = soname.split_once(".so.")?;
            let mut known = stock::library(stem)?.sonames.iter();
            let &(_, series) = known.find(|(known, _)| number.parse() == Ok(*known))?;
            Some(Release { series, line: None })
        };
        let linked = || dynamic.soname.iter().chain(&dynamic.needed).find_map(by_soname);
        self.libraries.extend(stamp(path).or_else(linked).map(|it| (path.to_owned(), it)));
    }

    /// Each of AMD's packages of packages leaves one, such as `.info/version-hip-libraries`.
    pub(super) fn add_if_version_file(&mut self, path: &Path) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with("version") && path.parent().is_some_and(|it| it.ends_with(".info")) {
            let mut text = String::new();
            let read = File::open(path).and_then(|file| file.take(64).read_to_string(&mut text));
            let release = read.ok().and_then(|_| Release::parse(&text));
            self.version_files.extend(release.map(|it| (path.to_owned(), it)));
        }
    }

    /// A dist's files are held to its manifest's line, and any other tree's to the most common.
    pub(super) fn judge(&self, root: &Path, dist: Option<&Manifest>) -> Vec<Finding> {
        let promised =
            dist.and_then(|dist| Some((root.join(manifest::PATH), Release::parse(&dist.line)?)));
        let of_libraries = promised.as_ref().or_else(|| most_common(&self.libraries));
        let of_files = most_common(&self.version_files);
        let differs = |(path, release): &(PathBuf, Release),
                       (other, usual): &(PathBuf, Release)| {
            let other = other.strip_prefix(root).unwrap_or(other).display();
            let message = format!(
                "is of {release}, but {other} is of {usual}; release series must not be mixed"
            );
            (!release.agrees_with(usual)).then(|| (path.clone(), message))
        };
        let libraries = self.libraries.iter().filter_map(|it| differs(it, of_libraries?));
        let files = self.version_files.iter().filter_map(|it| differs(it, of_files?));
        let mut findings: Vec<_> =
            libraries.chain(files).map(|(path, text)| Check::Line.failed(&path, text)).collect();

        // Libraries that agree with each other work, whatever the tree calls itself.
        let mislabelled = of_files.zip(of_libraries).and_then(|(file, usual)| differs(file, usual));
        findings.extend(mislabelled.map(|(path, text)| Check::Line.warning(&path, text)));
        if let (true, count @ 2.., Some((_, usual))) =
            (findings.is_empty(), self.libraries.len(), of_libraries)
        {
            let binaries = counted(count, "binary", "binaries");
            findings.push(Check::Line.passed(root, format!("{binaries} agree with {usual}")));
        }
        findings
    }
}

/// Every component must be of the series that the manifest states.
pub(super) fn check_components(root: &Path, manifest: &Manifest) -> Vec<Finding> {
    let others = manifest.components.iter().filter(|component| component.line != manifest.line);
    let failure = |component: &manifest::Component| {
        let message = format!(
            "component {} is of ROCm {}, but the dist is of ROCm {}; release series must not be mixed",
            component.name, component.line, manifest.line
        );
        Check::Line.failed(&root.join(manifest::PATH), message)
    };
    others.map(failure).collect()
}

fn most_common(claims: &[(PathBuf, Release)]) -> Option<&(PathBuf, Release)> {
    let (mut series, mut lines) = (HashMap::<_, usize>::new(), HashMap::<_, usize>::new());
    for (_, release) in claims {
        *series.entry(release.series).or_default() += 1;
        *lines.entry(release).or_default() += usize::from(release.line.is_some());
    }
    let support = |(_, release): &&(PathBuf, Release)| (series[&release.series], lines[release]);
    // Of equals, the first.
    claims.iter().rev().max_by_key(support)
}

/// AMD ends a library's name with its release: 6.4.3's rocBLAS is `librocblas.so.4.4.60403`.
fn stamp(path: &Path) -> Option<Release> {
    let name = path.file_name()?.to_str().filter(|name| roles::is_rocm_library(name))?;
    let (stem, version) = name.split_once(".so.")?;
    let number: u32 = version.rsplit_once('.')?.1.parse().ok()?;
    let release = Release::of(number / 10_000, number / 100 % 100);
    // Other builders end HIP's names with a number of the same length that is no release.
    let is_hip = stem == "libamdhip64" || stem.starts_with("libhiprtc");
    let is_stamp = !is_hip || Release::parse(version) == Some(release);
    ((40_000..200_000).contains(&number) && is_stamp).then_some(release)
}

impl Release {
    fn of(major: u32, minor: u32) -> Self {
        Self { series: major.min(LAST_SERIES), line: Some((major, minor)) }
    }

    /// Reads `6.4` or `6.4.3-128`.
    fn parse(text: &str) -> Option<Self> {
        let mut numbers = text.trim().split(['.', '-']).map(|number| number.parse().ok());
        Some(Self::of(numbers.next()??, numbers.next()??))
    }

    fn agrees_with(&self, other: &Self) -> bool {
        self.series == other.series && self.line.zip(other.line).is_none_or(|(a, b)| a == b)
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.line, self.series) {
            (Some((major, minor)), _) => write!(f, "ROCm {major}.{minor}"),
            (None, LAST_SERIES) => write!(f, "ROCm {LAST_SERIES} or later"),
            (None, series) => write!(f, "ROCm {series}"),
        }
    }
}

//! A component's `dist.toml`: what a dist must know of it beyond its recipe. No cache key covers it.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rock_build::Pin;
use rock_core::manifest::{Download, Trace};
use rock_core::typed;
use serde::Deserialize;

use super::works::{self, Work};

const FORMAT: u32 = 1;
const MAX_BYTES: u64 = 1 << 20;

/// docs/contents.md describes the file.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Description {
    #[serde(skip)]
    pub(super) path: PathBuf,
    #[serde(rename = "format")]
    _format: u32,
    /// Whether a dist has it when `--only` is left out.
    #[serde(default = "yes")]
    pub(super) default: bool,
    /// Whether its recipe has never been built. Then `--only all` leaves it out too.
    #[serde(default)]
    pub(super) untried: bool,
    /// Unversioned links that are opened at run time, and so do not go with the headers.
    #[serde(default)]
    pub(super) opened: Vec<PathBuf>,
    /// The workspace reads these, to order the components.
    #[serde(default, rename = "needs")]
    _needs: Vec<String>,
    /// The prebuilt libraries, and rock's own parts, that it needs at run time.
    #[serde(default)]
    pub(super) uses: Vec<String>,
    /// Texts to add to the dist, by path.
    #[serde(default)]
    pub(super) files: BTreeMap<String, String>,
    /// What patches leave in libraries, by the name of each patch.
    #[serde(default)]
    pub(super) traces: BTreeMap<String, Trace>,
    #[serde(default, rename = "work")]
    pub(super) works: Vec<Upstream>,
    #[serde(default, rename = "package")]
    pub(super) packages: Vec<Package>,
    #[serde(default)]
    pub(super) prebuilt: Vec<Prebuilt>,
}

/// A work whose code is in the component.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Upstream {
    name: String,
    /// The name of the download that holds it.
    source: String,
    version: Option<String>,
    license: String,
    /// Its licence files, each under the name of a download.
    texts: Vec<String>,
}

/// One library, as pkg-config and CMake know it.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Package {
    pub(super) name: String,
    pub(super) version: String,
    /// Its name after `-l`. A package of headers has none.
    pub(super) library: Option<String>,
    pub(super) target: String,
    #[serde(default)]
    pub(super) requires: Vec<String>,
    #[serde(default)]
    pub(super) defines: Vec<String>,
    /// CMake code that follows the target. The file names a path, and loading puts its text here.
    pub(super) cmake: Option<String>,
    #[serde(default = "yes")]
    pub(super) pkg_config: bool,
}

/// A library on top of the component, taken from Debian's binary packages.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Prebuilt {
    pub(super) name: String,
    pub(super) version: String,
    pub(super) debs: BTreeMap<String, Pin>,
    #[serde(rename = "work")]
    pub(super) works: Vec<Upstream>,
    #[serde(default, rename = "package")]
    pub(super) packages: Vec<Package>,
}

fn yes() -> bool {
    true
}

impl Description {
    /// Reads the one in a component's folder, whose recipe has sources of these names.
    pub(super) fn load(folder: &Path, sources: &[&str]) -> Result<Self> {
        let path = folder.join("dist.toml");
        let text = read_text(&path)?;
        let load = || {
            let mut description = Self::parse(&text, sources)?;
            let prebuilt = description.prebuilt.iter_mut().flat_map(|it| &mut it.packages);
            let packages = description.packages.iter_mut().chain(prebuilt);
            for cmake in packages.filter_map(|package| package.cmake.as_mut()) {
                *cmake = read_text(&folder.join(&cmake))?;
            }
            anyhow::Ok(Self { path: path.clone(), ..description })
        };
        load().with_context(|| path.display().to_string())
    }

    fn parse(text: &str, sources: &[&str]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }
        let Header { format } = toml::from_str(text)?;
        ensure!(format == FORMAT, "format {format} is not {FORMAT}, the one that this rock reads");
        let description: Self = toml::from_str(text)?;
        description.files.keys().try_for_each(|path| inside(path))?;
        if sources.is_empty() {
            ensure!(
                !description.prebuilt.is_empty(),
                "there is no recipe.toml and no [[prebuilt]]"
            );
        } else {
            check(&description.works, &description.packages, sources)?;
        }
        for prebuilt in &description.prebuilt {
            let debs: Vec<&str> = prebuilt.debs.keys().map(String::as_str).collect();
            let name = &prebuilt.name;
            debs.iter().copied().chain([name.as_str(), &prebuilt.version]).try_for_each(word)?;
            ensure!(*name == name.to_lowercase(), "`{name}` is for --only; write it in lower case");
            check(&prebuilt.works, &prebuilt.packages, &debs)?;
        }
        Ok(description)
    }
}

impl Upstream {
    /// `version` is the component's, and `read` gives the contents of one of `texts`.
    pub(super) fn resolve(
        &self,
        version: &str,
        pins: &BTreeMap<&str, &Pin>,
        read: impl Fn(&str) -> Result<Vec<u8>>,
    ) -> Result<Work> {
        // A text keeps its path in its download, but for the folders that Debian files it under.
        let name = |text: &str| match text.split_once('/') {
            Some((_, path)) if !path.starts_with("usr/share/doc/") => path.to_owned(),
            _ => works::file_name(text).to_owned(),
        };
        let texts = self.texts.iter().map(|text| Ok((name(text), read(text)?)));
        let pin = pins.get(self.source.as_str());
        Ok(Work {
            version: Some(self.version.as_deref().unwrap_or(version).to_owned()),
            download: pin.map(|pin| Download::new(pin.file(), pin.sha256())),
            texts: texts.collect::<Result<_>>()?,
            ..Work::new(&self.name, Some(&self.license))
        })
    }
}

fn check(works: &[Upstream], packages: &[Package], sources: &[&str]) -> Result<()> {
    ensure!(!works.is_empty(), "no work is listed, so no licence would be shipped");
    for Upstream { name, source, version, license, texts } in works {
        version.iter().chain([name]).try_for_each(|text| word(text))?;
        let known = sources.join(", ");
        ensure!(
            sources.contains(&source.as_str()),
            "{name}'s source `{source}` is none of {known}"
        );
        spdx::Expression::parse(license)
            .map_err(|error| anyhow::anyhow!("{name}'s license is no SPDX expression:\n{error}"))?;
        ensure!(!texts.is_empty(), "{name} lists no licence text");
        for text in texts {
            inside(text)?;
            let first = text.split('/').next().unwrap_or_default();
            ensure!(sources.contains(&first), "the text `{text}` lies under none of {known}");
        }
    }
    for package in packages {
        let words = [&package.name, &package.version].into_iter().chain(&package.library);
        let words = words.chain(&package.requires).chain(&package.defines).map(String::as_str);
        words.chain(package.target.split("::")).try_for_each(word)?;
        package.cmake.iter().try_for_each(|path| inside(path))?;
    }
    Ok(())
}

/// These go into paths, CMake code and linker flags, where other characters have meanings.
fn word(text: &str) -> Result<()> {
    let plain = |c: char| c.is_ascii_alphanumeric() || "_.+-".contains(c);
    ensure!(
        text.chars().all(plain) && text.starts_with(|c: char| c.is_alphanumeric() || c == '_'),
        "`{text}` must begin with a letter, a digit or _, and may have only those and . + -"
    );
    Ok(())
}

fn inside(path: &str) -> Result<()> {
    let plain = Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
    ensure!(plain && !path.is_empty(), "the path `{path}` must be relative, with no `..`");
    Ok(())
}

/// A file as Windows saves it reads like any other, so it gives the same dist too.
fn read_text(path: &Path) -> Result<String> {
    typed::read(path, MAX_BYTES).with_context(|| format!("cannot read {}", path.display()))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    const SAMPLE: &str = r#"
        format = 1
        [[work]]
        name = "rocFFT"
        source = "rocfft"
        license = "MIT"
        texts = ["rocfft/LICENSE.md"]
        [[package]]
        name = "rocfft"
        version = "1.0.32"
        library = "rocfft"
        target = "roc::rocfft"
    "#;

    fn load(bytes: impl AsRef<[u8]>) -> Result<Description, String> {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("dist.toml"), bytes).unwrap();
        Description::load(folder.path(), &["rocfft"]).map_err(|error| format!("{error:#}"))
    }

    #[test]
    fn a_file_saved_on_windows_reads_like_any_other() {
        let description = load(format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"))).unwrap();
        assert!(description.default && description.packages[0].target == "roc::rocfft");
        let utf16: Vec<u8> = SAMPLE.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert!(load(utf16).unwrap_err().contains("save it as UTF-8"));
    }

    #[test]
    fn a_bad_value_is_refused_with_the_file_and_the_cause() {
        for (from, to, cause) in [
            ("format = 1", "format = 2\nlater = 1", "format 2 is not 1"),
            ("format = 1", "format = 1\ndefualt = false", "defualt"),
            ("\"MIT\"", "\"MIT License\"", "no SPDX expression"),
            ("source = \"rocfft\"", "source = \"fft\"", "`fft` is none of rocfft"),
            ("rocfft/LICENSE.md", "LICENSE.md", "lies under none of rocfft"),
            ("rocfft/LICENSE.md", "rocfft/../../LICENSE", "no `..`"),
            ("[\"rocfft/LICENSE.md\"]", "[]", "no licence text"),
            ("roc::rocfft", "roc::a) message(b", "`a) message(b` must"),
            ("\"rocFFT\"", "\"..\"", "`..` must"),
            ("library =", "cmake = \"absent.cmake\"\nlibrary =", "absent.cmake"),
            ("format = 1", "format = 1\nfiles.'../a' = ''", "no `..`"),
            ("format = 1", &"#".repeat(2 << 20), "1 MiB"),
        ] {
            let message = load(SAMPLE.replace(from, to)).unwrap_err();
            assert!(message.contains(cause) && message.contains("dist.toml"), "{message}");
        }
    }

    #[test]
    fn whatever_is_accepted_holds_only_plain_words() {
        let mut random = fastrand::Rng::with_seed(1036);
        let mut accepted = 0;
        for _ in 0..2000 {
            let mut text = SAMPLE.to_owned();
            let odd = random.choice(["a", " ", "\"", "$", ";", "(", "/", "\\", "\n", "é"]);
            text.insert_str(random.usize(..text.len()), odd.unwrap());
            let Ok(description) = Description::parse(&text, &["rocfft"]) else { continue };
            accepted += 1;
            let Package { name, version, library, target, .. } = &description.packages[0];
            let library = library.as_deref().unwrap_or_default();
            let all = format!("{name}{version}{library}{target}{}", description.works[0].name);
            assert!(all.chars().all(|c| c.is_ascii_alphanumeric() || ".:".contains(c)), "{all}");
        }
        assert!((100..1900).contains(&accepted), "{accepted}");
    }
}

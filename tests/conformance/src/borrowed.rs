//! Debian's build of a library that we do not build, for our own tests to load over the dist's.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use rock_build::{Builder, Pin};
use serde::Deserialize;
use tempfile::TempDir;

use super::suite::{self, LIBRARIES};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Borrowed {
    /// The library, its headers and all that it needs but ROCm. Those of `base.toml` join them.
    pub(super) packages: Vec<Pin>,
    /// Its soname. It is preloaded, since a copy in the process wins over the dist's.
    library: String,
    /// Symbols that it imports and our build lacks. A case that calls one fails.
    #[serde(default)]
    absent: Vec<String>,
    /// Text to replace in the commands that it hands to `popen`. `{toolchain}` and `{dist}` stand
    /// for those folders, and `{clean}` starts a program without the emulator.
    #[serde(default)]
    commands: BTreeMap<String, String>,
    /// `{kept}` stands for a folder that lasts until the packages or the toolchain change.
    #[serde(default)]
    environment: BTreeMap<String, String>,
}

/// What starts a program with the library.
pub(super) struct Loader {
    arguments: Vec<OsString>,
    environment: Vec<(String, OsString)>,
    stubs: TempDir,
}

impl Borrowed {
    /// Unpacks the packages in the cache. `folder` takes what the library wants to keep.
    pub(super) fn install(&self, builder: &Builder, dist: &Path, folder: &Path) -> Result<Loader> {
        let (base, toolchain) = (suite::base_packages()?, builder.toolchain()?);
        let unpack =
            |pin: &Pin| builder.unpacked(pin.file().split('_').next().unwrap_or("deb"), pin);
        let roots = self.packages.iter().chain(&base).map(unpack).collect::<Result<Vec<_>, _>>()?;
        let under = |path: &str| -> Vec<PathBuf> {
            roots.iter().map(|root| root.join(path)).filter(|path| path.exists()).collect()
        };
        let find = |name: &str| {
            under(&format!("{LIBRARIES}/{name}"))
                .pop()
                .with_context(|| format!("no package has {name}"))
        };

        let (prefix, headers) = (quoted(toolchain.prefix()), quoted(dist));
        let fill = |text: &String| {
            let text = text.replace("{clean}", "env -i PATH={toolchain}/bin");
            text.replace("{toolchain}", &prefix).replace("{dist}", &headers)
        };
        let commands = self.commands.iter().map(|(from, to)| (from.as_str(), fill(to)));
        let stubs = tempfile::tempdir()?;
        let preloaded = suite::stub(&toolchain, &self.absent, &popen(commands), stubs.path())?;

        // This list replaces the one that `rock run` sets, so it names the emulator's folder too.
        let folders =
            [dist.join("lib/rock/emu"), dist.join("lib")].into_iter().chain(under(LIBRARIES));
        let arguments = vec![
            find("ld-linux-x86-64.so.2")?.into(),
            "--library-path".into(),
            env::join_paths(folders)?,
            "--preload".into(),
            // By its name, since the loader splits this list at spaces too.
            env::join_paths([preloaded, self.library.clone().into()])?,
        ];
        let inputs = format!("{roots:?}{prefix}{:?}", self.commands);
        let kept = folder.join(format!("{}-{:x}", self.library, md5::compute(inputs)));
        fs::create_dir_all(&kept).with_context(|| format!("cannot create {}", kept.display()))?;
        let kept = kept.to_str().context("the checkout's path is not UTF-8")?;
        let own = self.environment.iter();
        let own = own.map(|(name, value)| (name.clone(), value.replace("{kept}", kept).into()));
        let headers = ("CPATH".to_owned(), env::join_paths(under("usr/include"))?);
        Ok(Loader { arguments, environment: own.chain([headers]).collect(), stubs })
    }
}

impl Loader {
    /// Has `runner` start the packages' own loader, which starts the program that follows.
    pub(super) fn add_to(&self, runner: &mut Command) {
        runner.args(&self.arguments).envs(self.environment.iter().cloned());
        // A library that is killed while it compiles leaves its files behind.
        runner.env("TMPDIR", self.stubs.path());
    }
}

/// The C source of a `popen` that makes these replacements.
fn popen<'a>(replacements: impl Iterator<Item = (&'a str, String)>) -> String {
    let literal = |text: &str| {
        text.bytes().fold(String::new(), |mut all, byte| {
            let _ = write!(all, "\\{byte:03o}");
            all
        })
    };
    let rows: String = replacements
        .map(|(from, to)| format!("{{\"{}\", \"{}\"}},", literal(from), literal(&to)))
        .collect();
    include_str!("popen.c.in").replace("@ROWS@", &rows)
}

/// The path as one word of a shell.
fn quoted(path: &Path) -> String {
    format!("'{}'", path.to_string_lossy().replace('\'', r"'\''"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_occurrence_in_a_command_is_replaced_once_and_a_path_stays_one_word() {
        let path = Path::new("/it's a \"compiler\"");
        let source = popen([("compiler", quoted(path)), ("absent", String::new())].into_iter());
        let main =
            r#"int main(void) { return pclose(popen("printf '[%s]' compiler/a compiler", "w")); }"#;
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("a.c"), source + main).unwrap();
        let cc = rock_harness::cc().args(["a.c", "-ldl"]).current_dir(&folder).status();
        assert!(cc.unwrap().success());
        let printed = Command::new(folder.path().join("a.out")).output().unwrap().stdout;
        assert_eq!(String::from_utf8(printed).unwrap(), format!("[{0}/a][{0}]", path.display()));
    }
}

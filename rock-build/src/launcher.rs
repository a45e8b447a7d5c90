//! Sends compiles through sccache. `cmake/compile.sh` makes each command fit for it.
//!
//! sccache's settings may hold the keys to a store. They reach only the launcher, by way of
//! variables that mean nothing to upstream's scripts, and are written to no file.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Seek};
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};

use crate::cache::Workshop;
use crate::error::{Cause, IoContext, Result};
use crate::toolchain::Toolchain;
use crate::{preflight, tree};

/// How the names of the variables begin that sccache and its stores read.
const SETTINGS: [&str; 16] = [
    "SCCACHE_",
    "ACTIONS_",
    "ALIBABA_CLOUD_",
    "AWS_",
    "AZURE_",
    "GOOGLE_",
    "TENCENTCLOUD_",
    "ALL_PROXY",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "NO_PROXY",
    "SSL_CERT_",
    "HOME",
    "TMPDIR",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
];
const SECRET_NAMES: [&str; 5] = ["PASSWORD", "SECRET", "TOKEN", "_KEY", "CONNECTION_STRING"];
/// sccache adds this variable's value to every hash.
const SALT: &str = "SCCACHE_C_CUSTOM_CACHE_BUSTER";

pub(crate) struct Launcher {
    program: PathBuf,
    /// All of the caller's variables.
    environment: Vec<(OsString, OsString)>,
    secrets: Vec<String>,
}

impl Launcher {
    /// `name` is a path, or a program on the `PATH` of `environment`.
    pub(crate) fn find(name: &Path, environment: Vec<(OsString, OsString)>) -> Result<Self> {
        let path = environment.iter().find(|(name, _)| name == "PATH");
        let folders = match name.parent().is_some_and(|parent| parent != Path::new("")) {
            true => vec![PathBuf::new()],
            false => path.iter().flat_map(|(_, path)| std::env::split_paths(path)).collect(),
        };
        let mut programs = folders.iter().flat_map(|folder| path::absolute(folder.join(name)));
        let program = programs.find(|program| preflight::is_program(program)).ok_or_else(|| {
            let name = name.display();
            Cause::Usage(format!("there is no launcher `{name}`; install it, or give its path"))
        })?;
        let mut launcher = Self { program, environment, secrets: Vec::new() };
        let secrets = launcher.settings().filter_map(|(name, value)| secret(name, value));
        launcher.secrets = secrets.map(str::to_owned).collect();
        Ok(launcher)
    }

    /// Makes a first call, on which sccache starts its server unless one runs. The server outlives
    /// the build, so it must come from here: with the user's settings, and with no lock or pipe.
    pub(crate) fn start(&self, toolchain: &Toolchain, workshop: &Workshop<'_>) -> Result<()> {
        let step = format!("starting {}", self.program.display());
        workshop.log.step(&step);
        let output = workshop.folder.join("launcher.out");
        let mut command = Command::new(&self.program);
        command.arg(toolchain.prefix().join("bin/clang")).arg("--version").current_dir("/");
        // The server stops after ten minutes with no request, and one file can take longer.
        command.env_clear().env("SCCACHE_IDLE_TIMEOUT", "7200").envs(self.environment.clone());
        // A file, since a server that kept a pipe open would hold us up; and one with no name.
        let file = File::options().read(true).write(true).create(true).truncate(true).open(&output);
        let mut file = file.at("write", &output)?;
        tree::remove(&output)?;
        command.stdin(Stdio::null()).stdout(Stdio::null());
        command.stderr(file.try_clone().at("write", &output)?);
        let status = command.status().at("start", &self.program)?;
        if status.success() {
            return Ok(());
        }
        let said = file.rewind().and_then(|()| io::read_to_string(file)).unwrap_or_default();
        let said = self.redact(&said);
        workshop.log.line(&said);
        let first = said.lines().find(|line| !line.trim().is_empty());
        let diagnosis = first.map_or(status.to_string(), str::to_owned);
        Err(Cause::Command { step, diagnosis }.into())
    }

    /// The variables from which `compile.sh` learns of the launcher and its settings.
    pub(crate) fn variables(&self, toolchain: &Toolchain) -> Vec<(String, OsString)> {
        let mut settings: Vec<String> =
            self.settings().map(|(name, value)| format!("{name}={value}")).collect();
        // sccache hashes clang's small driver, but not the libraries that do the work.
        let theirs = self.settings().find(|(name, _)| *name == SALT).map_or("", |(_, salt)| salt);
        let ours = toolchain.prefix().file_name().unwrap_or_default().display();
        settings.push(format!("{SALT}={ours}{theirs}"));
        // In direct mode it hashes the paths of the source and its headers.
        settings.push("SCCACHE_DIRECT=false".to_owned());
        let numbered = settings.into_iter().enumerate();
        let numbered = numbered.map(|(index, text)| (format!("ROCK_SETTING_{index}"), text.into()));
        numbered.chain([("ROCK_LAUNCHER".to_owned(), self.program.clone().into())]).collect()
    }

    /// `text` without any secret of the settings.
    pub(crate) fn redact(&self, text: &str) -> String {
        self.secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "***"))
    }

    fn settings(&self) -> impl Iterator<Item = (&str, &str)> {
        let all = self.environment.iter();
        all.filter_map(|(name, value)| name.to_str().zip(value.to_str())).filter(|(name, _)| {
            name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
                && SETTINGS.iter().any(|start| name.to_ascii_uppercase().starts_with(start))
        })
    }
}

/// The part of a setting that nobody else may see: all of it, or the password in an address.
fn secret<'a>(name: &str, value: &'a str) -> Option<&'a str> {
    let is_secret = SECRET_NAMES.iter().any(|word| name.contains(word))
        && !name.ends_with("_PREFIX")
        && !name.ends_with("_PATH");
    let password = || Some(value.split_once("://")?.1.rsplit_once('@')?.0.split_once(':')?.1);
    is_secret.then_some(value).or_else(password).filter(|secret| !secret.is_empty())
}

//! The places where ROCm's libraries may lie, in the order they are tried.

use std::cmp::Reverse;
use std::path::{self, Path, PathBuf};
use std::{env, fmt, fs};

const VARIABLES: [&str; 2] = ["ROCM_PATH", "HIP_PATH"];

/// What the search reads from the machine. Tests fill it with a tree of their own.
#[derive(Debug, Default)]
pub(super) struct Host {
    /// The values of [`VARIABLES`].
    pub(super) prefixes: [Option<PathBuf>; 2],
    pub(super) home: Option<PathBuf>,
    pub(super) program: Option<PathBuf>,
    pub(super) opt: PathBuf,
}

#[derive(Debug)]
pub(super) enum Place {
    /// An install or its library folder, and what pointed to it.
    Prefix { path: PathBuf, origin: Option<&'static str> },
    /// A place that this machine does not have.
    Absent { what: &'static str, reason: &'static str },
    /// Wherever the dynamic loader looks.
    System,
}

impl Host {
    pub(super) fn current() -> Self {
        // SAFETY: `getauxval` only reads the process's auxiliary vector.
        let privileged = unsafe { libc::getauxval(libc::AT_SECURE) } != 0;
        // As with LD_LIBRARY_PATH, the caller of a setuid program must not choose its code.
        let variable = |name| {
            env::var_os(name).filter(|value| !value.is_empty() && !privileged).map(PathBuf::from)
        };
        Self {
            prefixes: VARIABLES.map(variable),
            home: variable("HOME"),
            program: env::current_exe().ok().filter(|_| !privileged),
            opt: "/opt".into(),
        }
    }

    pub(super) fn places(&self, built: Option<&Path>, runtime: Option<&Path>) -> Vec<Place> {
        let prefix = |path: &Path, origin| Place::Prefix { path: path.to_owned(), origin };
        let mut places = Vec::new();
        places.extend(built.map(|path| prefix(path, Some("built by the feature `source`"))));
        places.extend(runtime.map(|path| prefix(path, Some("beside the runtime"))));
        for (what, value) in VARIABLES.into_iter().zip(&self.prefixes) {
            places.push(match value {
                Some(path) => prefix(&self.expand(path), Some(what)),
                None => Place::Absent { what, reason: "not set" },
            });
        }
        places.push(match self.dist() {
            Some(path) => prefix(path, Some("this program's dist")),
            None => Place::Absent { what: "this program's dist", reason: "it lies in none" },
        });
        places.push(Place::System);
        places.extend(self.installs().iter().map(|path| prefix(path, None)));
        places
    }

    /// A `~` arrives unexpanded from Dockerfiles and quoted assignments.
    fn expand(&self, path: &Path) -> PathBuf {
        match (path.strip_prefix("~"), &self.home) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => path::absolute(path).unwrap_or_else(|_| path.to_owned()),
        }
    }

    fn dist(&self) -> Option<&Path> {
        let root = self.program.as_deref()?.parent()?.parent()?;
        root.join("share/rock/manifest.json").is_file().then_some(root)
    }

    /// `/opt/rocm/lib` may be a dangling link, with the real files in `/opt/rocm/core-X.Y`.
    fn installs(&self) -> Vec<PathBuf> {
        let mut roots = vec![self.opt.join("rocm")];
        roots.extend(newest_first(&self.opt, "rocm-"));
        let with_cores = |root: PathBuf| {
            let cores = newest_first(&root, "core-");
            [root].into_iter().chain(cores)
        };
        roots.into_iter().flat_map(with_cores).collect()
    }
}

/// The entries of `folder` named `stem` and a version.
fn newest_first(folder: &Path, stem: &str) -> Vec<PathBuf> {
    let versioned = |entry: fs::DirEntry| {
        let name = entry.file_name();
        let numbers = name.to_str()?.strip_prefix(stem)?.split(['.', '-']);
        let version: Vec<u64> = numbers.map_while(|number| number.parse().ok()).collect();
        Some((Reverse(version), entry.path()))
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut found: Vec<_> = entries.filter_map(versioned).collect();
    found.sort();
    found.into_iter().map(|(_, path)| path).collect()
}

impl Place {
    /// What to hand to `dlopen`, or why there is nothing.
    pub(super) fn candidates(&self, sonames: &[&str]) -> Result<Vec<PathBuf>, String> {
        match self {
            Self::System => Ok(sonames.iter().map(PathBuf::from).collect()),
            Self::Absent { reason, .. } => Err((*reason).to_owned()),
            Self::Prefix { path, .. } => {
                if let Err(error) = fs::read_dir(path) {
                    return Err(match error.kind() {
                        std::io::ErrorKind::NotFound => "no such folder".to_owned(),
                        _ => error.to_string(),
                    });
                }
                let multiarch = format!("lib/{}-linux-gnu", env::consts::ARCH);
                let folders = ["lib", "lib64", &multiarch, ""].map(|folder| path.join(folder));
                let files =
                    folders.iter().flat_map(|folder| sonames.iter().map(|s| folder.join(s)));
                // A dangling link stays a candidate, so that the error names it.
                Ok(files.filter(|file| file.symlink_metadata().is_ok()).collect())
            }
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Prefix { path, origin: None } => path.display().fmt(f),
            Self::Prefix { path, origin: Some(origin) } => {
                write!(f, "{} ({origin})", path.display())
            }
            Self::Absent { what, .. } => f.write_str(what),
            Self::System => f.write_str("the system's library path"),
        }
    }
}

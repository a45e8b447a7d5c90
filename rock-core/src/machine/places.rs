//! The places where ROCm may be installed, in the order in which they are tried.

use std::cmp::Reverse;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{env, fmt};

use super::Machine;
use crate::typed;

/// Python environments that no variable need name: the system's, and those of AMD's images.
const PYTHONS: [&str; 4] = ["/opt/venv", "/opt/conda", "/usr/local", "/usr"];
const MANIFEST: &str = "share/rock/manifest.json";
/// pip splits one install into a core and a package of libraries for each family of GPUs.
const WHEEL_CORE: &str = "_rocm_sdk_core";
const WHEEL_LIBRARIES: &str = "_rocm_sdk_libraries";

/// Folders that hold, or might hold, the libraries of one ROCm.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Install {
    /// Its top folder.
    pub prefix: PathBuf,
    /// What pointed to it, such as `ROCM_PATH`, unless it is a usual place.
    pub origin: Option<&'static str>,
    pub(crate) folders: Vec<PathBuf>,
    /// It is one folder of the dynamic loader's, over which an install may be spread.
    pub(crate) is_on_library_path: bool,
}

#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "loader"), expect(dead_code, reason = "only the loader tells of absence"))]
pub(crate) enum Place {
    Install(Install),
    /// A place that the machine does not have.
    Absent {
        what: &'static str,
        reason: &'static str,
    },
    /// Wherever the dynamic loader looks.
    System,
}

impl Machine {
    /// Every place that holds HIP or rocBLAS, in the order in which the crates try them.
    ///
    /// An install that several things point to is listed for each of them.
    pub fn installs(&self) -> Vec<Install> {
        let mut installs = Vec::new();
        for place in self.places() {
            match place {
                Place::Install(install) => installs.push(install),
                Place::System => installs.extend(self.system_folders()),
                Place::Absent { .. } => {}
            }
        }
        let stems = ["libamdhip64", "librocblas"];
        installs.retain(|install| stems.iter().any(|stem| self.library(install, stem).is_some()));
        installs
    }

    /// The install's library of this stem, such as `librocblas`, by its newest soname.
    pub fn library(&self, install: &Install, stem: &str) -> Option<PathBuf> {
        install.folders.iter().find_map(|folder| {
            let mut names = self.names(folder).ok()?;
            let version = |name: &str| match name.strip_prefix(stem)?.strip_prefix(".so")? {
                "" => Some(Vec::new()),
                rest => Some(numbers(rest.strip_prefix('.')?)).filter(|parts| !parts.is_empty()),
            };
            names.retain(|name| version(name).is_some());
            names.sort_by_key(|name| version(name).map(|v| (Reverse(v.first().copied()), v.len())));
            names.iter().map(|name| folder.join(name)).find(|file| self.has(file))
        })
    }

    pub(crate) fn places(&self) -> Vec<Place> {
        let under = |prefix: &Path, origin| self.under(prefix, origin).map(Place::Install);
        let named = |paths: Vec<PathBuf>, origin| {
            paths.into_iter().map(move |path| Place::Install(self.install(&path, Some(origin))))
        };
        let mut places = Vec::new();
        for what in ["ROCM_PATH", "HIP_PATH"] {
            match self.path_in(what) {
                Some(prefix) => places.extend(under(&prefix, Some(what))),
                None => places.push(Place::Absent { what, reason: "not set" }),
            }
        }
        let what = "this program's dist";
        places.push(match self.dist() {
            Some(prefix) => Place::Install(self.install(prefix, Some(what))),
            None => Place::Absent { what, reason: "it lies in none" },
        });
        // Whoever installs a dist in the active environment means it to be used.
        for what in ["VIRTUAL_ENV", "CONDA_PREFIX"] {
            let dists = self.path_in(what).map(|prefix| self.installed_dists(&prefix));
            places.extend(named(dists.unwrap_or_default(), what));
        }
        places.extend(self.chosen_folders().into_iter().map(Place::Install));
        places.push(Place::System);

        let opt = Path::new("/opt");
        for prefix in [opt.join("rocm")].into_iter().chain(self.newest_first(opt, "rocm-")) {
            places.extend(under(&prefix, None));
        }
        for what in ["VIRTUAL_ENV", "CONDA_PREFIX"] {
            places.extend(self.path_in(what).iter().flat_map(|prefix| under(prefix, Some(what))));
        }
        let user = self.path_in("HOME").map(|home| home.join(".local"));
        for prefix in user.into_iter().chain(PYTHONS.map(PathBuf::from)) {
            places.extend(named(self.wheels(&prefix), "a Python package"));
        }
        places
    }

    /// The install at `prefix`, which may be its library folder too.
    pub(crate) fn install(&self, prefix: &Path, origin: Option<&'static str>) -> Install {
        let multiarch = format!("lib/{}-linux-gnu", env::consts::ARCH);
        let mut folders = ["lib", "lib64", &multiarch].map(|name| prefix.join(name)).to_vec();
        folders.push(prefix.to_owned());
        let is_wheel = |path: &&Path| {
            path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"_rocm_sdk_"))
        };
        if let Some(site) = prefix.ancestors().take(2).find(is_wheel).and_then(Path::parent) {
            let mut names = self.names(site).unwrap_or_default();
            names.retain(|name| name == WHEEL_CORE || name.starts_with(WHEEL_LIBRARIES));
            folders.extend(names.iter().map(|name| site.join(name).join("lib")));
        }
        Install { prefix: prefix.to_owned(), origin, folders, is_on_library_path: false }
    }

    /// `prefix` itself, then the installs in it. In ROCm 10 its `lib` is a link, which may
    /// dangle, and the files lie in `core-X.Y`.
    fn under(
        &self,
        prefix: &Path,
        origin: Option<&'static str>,
    ) -> impl Iterator<Item = Install> + use<'_> {
        let inner = self.newest_first(prefix, "core-").into_iter().chain(self.wheels(prefix));
        [prefix.to_owned()].into_iter().chain(inner).map(move |path| self.install(&path, origin))
    }

    /// The packages that carry ROCm, in a Python environment or in its `site-packages` itself.
    fn wheels(&self, prefix: &Path) -> Vec<PathBuf> {
        let sites = self.sites(prefix).into_iter();
        let amds = sites.flat_map(|site| [WHEEL_CORE, "torch"].map(|name| site.join(name)));
        let amds = amds.filter(|package| self.has(package.join("lib")));
        self.installed_dists(prefix).into_iter().chain(amds).collect()
    }

    /// Those of the packages that are wheels of a dist.
    fn installed_dists(&self, prefix: &Path) -> Vec<PathBuf> {
        let sites = self.sites(prefix).into_iter();
        let packages = sites.flat_map(|site| self.newest_first(&site, "rock_"));
        packages.filter(|package| self.has(package.join(MANIFEST))).collect()
    }

    fn sites(&self, prefix: &Path) -> Vec<PathBuf> {
        let pythons = ["lib", "lib64"].map(|lib| self.newest_first(&prefix.join(lib), "python"));
        let sites = pythons.iter().flatten().flat_map(|python| {
            ["site-packages", "dist-packages"].map(|packages| python.join(packages))
        });
        [prefix.to_owned()].into_iter().chain(sites).collect()
    }

    /// The dynamic loader's own folders, as far as its configuration tells. It is asked for the
    /// newest soname first.
    fn system_folders(&self) -> Vec<Install> {
        let folders = self.configured_folders().into_iter();
        let mut installs: Vec<_> =
            folders.map(|it| self.searched_folder(&it, "the system's library path")).collect();
        installs.sort_by_cached_key(|install| {
            let runtime = self.library(install, "libamdhip64").unwrap_or_default();
            let name = runtime.file_name().unwrap_or_default().to_string_lossy();
            Reverse(name.split_once(".so.").and_then(|(_, it)| numbers(it).first().copied()))
        });
        installs
    }

    /// The folders that `ldconfig` reads, in its order.
    pub(crate) fn configured_folders(&self) -> Vec<PathBuf> {
        let configuration = Path::new("/etc/ld.so.conf.d");
        let names = self.names(configuration).unwrap_or_default();
        let files = names.iter().filter(|name| name.ends_with(".conf"));
        let files = files.map(|name| configuration.join(name)).chain(["/etc/ld.so.conf".into()]);
        let texts: Vec<_> = files.flat_map(|file| self.text(file)).collect();
        let lines = texts.iter().flat_map(|text| text.lines());
        let listed = lines.filter_map(|line| line.split('#').next()).map(str::trim);
        let multiarch = format!("/usr/lib/{}-linux-gnu", env::consts::ARCH);
        let system = listed.filter(|line| line.starts_with('/'));
        system.chain([&multiarch, "/usr/lib64", "/usr/lib"]).map(PathBuf::from).collect()
    }

    /// The folders of `LD_LIBRARY_PATH`. The emulator answers to HIP's names, but is no install.
    pub(crate) fn chosen_folders(&self) -> Vec<Install> {
        let mut folders = self.paths_in("LD_LIBRARY_PATH");
        folders.retain(|folder| !folder.ends_with("lib/rock/emu"));
        folders.iter().map(|folder| self.searched_folder(folder, "LD_LIBRARY_PATH")).collect()
    }

    /// The install whose libraries lie in one of the dynamic loader's folders.
    pub(crate) fn searched_folder(&self, folder: &Path, origin: &'static str) -> Install {
        let is_lib = |path: &&Path| path.ends_with("lib") || path.ends_with("lib64");
        let prefix = folder.ancestors().take(2).find(is_lib).and_then(Path::parent);
        let mut install = self.install(folder, Some(origin));
        install.folders.retain(|other| other == folder || !other.starts_with(folder));
        Install { prefix: prefix.unwrap_or(folder).to_owned(), is_on_library_path: true, ..install }
    }

    /// The path in a variable. A `~` arrives unexpanded from Dockerfiles and quoted assignments.
    fn path_in(&self, variable: &str) -> Option<PathBuf> {
        let path = Path::new(self.variable(variable).filter(|value| !value.is_empty())?);
        Some(self.own_path(&typed::path_under(self.variable("HOME").map(PathBuf::from), path)))
    }

    /// The paths in a variable that lists several.
    pub(crate) fn paths_in(&self, variable: &str) -> Vec<PathBuf> {
        let paths = env::split_paths(self.variable(variable).unwrap_or(OsStr::new("")));
        paths.filter(|path| path != Path::new("")).map(|path| self.own_path(&path)).collect()
    }

    fn dist(&self) -> Option<&Path> {
        let root = self.program.as_deref()?.parent()?.parent()?;
        self.has(root.join(MANIFEST)).then_some(root)
    }

    /// The entries of `folder` named `stem` and a version.
    fn newest_first(&self, folder: &Path, stem: &str) -> Vec<PathBuf> {
        let mut names = self.names(folder).unwrap_or_default();
        names.retain(|name| name.starts_with(stem));
        names.sort_by_key(|name| Reverse(numbers(&name[stem.len()..])));
        names.iter().map(|name| folder.join(name)).collect()
    }
}

fn numbers(version: &str) -> Vec<u64> {
    version.split(['.', '-']).map_while(|number| number.parse().ok()).collect()
}

/// Its prefix, and what pointed to it.
impl fmt::Display for Install {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.prefix.display().fmt(f)?;
        self.origin.iter().try_for_each(|origin| write!(f, " ({origin})"))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Install(install) => install.fmt(f),
            Self::Absent { what, .. } => f.write_str(what),
            Self::System => f.write_str("the system's library path"),
        }
    }
}

//! An empty cache with a builder that knows no place on the network, and made-up components.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use rock_core::TargetSet;
use tempfile::TempDir;

use crate::cache::Cache;
use crate::fetch::Places;
use crate::{Builder, Recipe, Series, Settings, Toolchain, digest, tree};

pub(super) struct Bench {
    folder: TempDir,
    /// Holds the link to the cache.
    pub(super) links: TempDir,
}

impl Bench {
    pub(super) fn new() -> Self {
        Self::named("bench")
    }

    fn named(name: &str) -> Self {
        let private = fs::Permissions::from_mode(0o700);
        let links = tempfile::Builder::new().permissions(private).tempdir_in("/tmp").unwrap();
        Self { folder: TempDir::with_prefix(name).unwrap(), links }
    }

    /// A bench whose cache holds the real toolchain.
    pub(super) fn with_toolchain() -> Self {
        Self::named_with_toolchain("bench")
    }

    /// The same, in a folder whose name begins with `name`.
    pub(super) fn named_with_toolchain(name: &str) -> Self {
        let bench = Self::named(name);
        let real = rock_harness::toolchain();
        let entry = Toolchain::entry(&Series::built_in(), &Cache::new(&bench.path("cache")));
        tree::create_parent(entry.path()).unwrap();
        std::os::unix::fs::symlink(real, entry.path()).unwrap();
        bench
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(super) fn builder(&self) -> Builder {
        self.builder_with(|_| {})
    }

    /// Its only place is a folder that serves as the mirror.
    pub(super) fn builder_with(&self, change: impl FnOnce(&mut Settings)) -> Builder {
        let mirror = Some(self.path("mirror").display().to_string());
        let mut settings = Settings {
            cache: self.path("cache"),
            jobs: 2.try_into().ok(),
            offline: false,
            mirror,
            launcher: None,
        };
        change(&mut settings);
        let places = Places { mirror: settings.mirror.clone(), ..Places::default() };
        let mut builder = Builder::new(crate::Series::built_in(), settings);
        builder.places = places;
        builder.alias_places = vec![self.links.path().into()];
        builder
    }

    /// The names of the entries on one shelf of the cache.
    pub(super) fn shelf(&self, shelf: &str) -> Vec<String> {
        let listed = fs::read_dir(self.path("cache/v1").join(shelf)).into_iter().flatten();
        listed.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
    }

    /// Publishes `files` on the mirror, and loads a recipe for them that ends with `rest`.
    pub(super) fn recipe(&self, name: &str, files: &[(&str, &str)], rest: &str) -> Recipe {
        let archive = tarball(files);
        tree::write(&self.path(&format!("mirror/{name}.tar.gz")), &archive).unwrap();
        tree::write(
            &self.path(name).join("recipe.toml"),
            recipe_text(name, &digest::sha256(&archive), rest),
        )
        .unwrap();
        Recipe::load(self.path(name)).unwrap()
    }
}

pub(super) fn recipe_text(name: &str, sha256: &str, rest: &str) -> String {
    format!(
        "format = 1\nname = '{name}'\nversion = '1.0'\nline = '6.4'\n\
         cost = {{ disk_mb = 1, memory_mb = 1 }}\n\
         [[source]]\nname = 'src'\npin = {{ file = '{name}.tar.gz', sha256 = '{sha256}' }}\n\
         [[project]]\nsource = 'src'\n{rest}\n"
    )
}

pub(super) fn tarball(files: &[(&str, &str)]) -> Vec<u8> {
    let mut tar = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), Default::default()));
    for (path, text) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        header.set_mode(0o755);
        header.set_mtime(1_000_000_000);
        tar.append_data(&mut header, Path::new("top").join(path), text.as_bytes()).unwrap();
    }
    tar.into_inner().unwrap().finish().unwrap()
}

pub(super) fn targets(spec: &str) -> TargetSet {
    TargetSet::resolve(spec).unwrap()
}

/// Asserts that a failure's message is short, has these parts, and names a log that tells of it.
pub(super) fn assert_told(error: &crate::Error, parts: &[&str]) {
    let message = error.to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
    assert!(message.lines().count() <= 6, "{message}");
    let log = error.log().expect("a log");
    assert!(message.ends_with(&format!("log: {}", log.display())));
    assert!(fs::read_to_string(log).unwrap().contains(parts[0]));
}

//! What `cargo package` makes of the workspace, unpacked as a registry's client would.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use cargo_metadata::MetadataCommand;
use flate2::read::GzDecoder;
use toml::{Table, toml};
use walkdir::WalkDir;

use super::{cargo, folder, output, update, workspace, write_project};

pub(super) struct Package {
    /// As the workspace has it.
    pub(super) original: cargo_metadata::Package,
    pub(super) archive: PathBuf,
    pub(super) folder: PathBuf,
}

/// Every crate that may be published. Their folder is a workspace of them alone.
pub(super) static PACKAGES: LazyLock<Vec<Package>> = LazyLock::new(|| {
    let mut all = MetadataCommand::new().no_deps().exec().unwrap().packages;
    all.retain(|package| package.publish.is_none());
    let (archives, root) = (folder("archives"), folder("packages"));
    // Cargo would verify each with a profile and features of its own, and so share no dependency.
    let mut package = cargo(&archives, "package --offline --no-verify --allow-dirty");
    package.arg("--manifest-path").arg(workspace().join("Cargo.toml"));
    output(package.args(all.iter().map(|package| format!("--package={}", package.name))));

    let unpack = |original: cargo_metadata::Package| {
        let file = format!("target/package/{}-{}.crate", original.name, original.version);
        let (archive, folder) = (archives.join(file), root.join(original.name.as_str()));
        unpack(&archive, &folder);
        Package { original, archive, folder }
    };
    let packages: Vec<Package> = all.into_iter().map(unpack).collect();
    let members: Vec<_> = packages.iter().map(|package| package.original.name.as_str()).collect();
    let mut manifest = toml! { [workspace] resolver = "3" members = members };
    manifest.extend(as_the_registry(&packages));
    write_project(&root, manifest);
    output(&mut cargo(&root, "update --offline --workspace"));
    packages
});

/// The part of a manifest that has the packages stand in for the registry's.
pub(super) fn as_the_registry(packages: &[Package]) -> Table {
    let entry = |package: &Package| {
        let path = package.folder.to_str().unwrap();
        (package.original.name.to_string(), toml! { path = path }.into())
    };
    let entries: Table = packages.iter().map(entry).collect();
    toml! { [patch] crates-io = entries }
}

fn unpack(archive: &Path, folder: &Path) {
    let mut files = BTreeMap::new();
    for entry in tar::Archive::new(GzDecoder::new(File::open(archive).unwrap())).entries().unwrap()
    {
        let (mut entry, mut contents) = (entry.unwrap(), Vec::new());
        entry.read_to_end(&mut contents).unwrap();
        files.insert(
            folder.join(PathBuf::from_iter(entry.path().unwrap().iter().skip(1))),
            contents,
        );
    }
    // It names the commit, and so changes when nothing else does.
    files.remove(&folder.join(".cargo_vcs_info.json"));
    for old in WalkDir::new(folder).into_iter().flatten() {
        if !old.file_type().is_dir() && !files.contains_key(old.path()) {
            fs::remove_file(old.path()).unwrap();
        }
    }
    files.iter().for_each(|(path, contents)| update(path, contents));
}

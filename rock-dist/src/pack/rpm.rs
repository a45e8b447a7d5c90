//! An RPM package that installs the dist under `/opt`, with no scripts, as the Debian package does.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use rock_core::elf::Version;
use rpm::{BuildConfig, CompressionWithLevel, Dependency, FileOptions, PackageBuilder, Timestamp};

use super::parcel::{Parcel, is_executable, package_name, suffix, word};

const LICENSE: &str = "See share/licenses in the package";

pub(super) fn write(parcel: &Parcel<'_>, mut out: &mut dyn Write) -> Result<()> {
    let (dist, time) = (parcel.dist, Timestamp(parcel.time.try_into()?));
    let prefix = Path::new("/opt").join(package_name(&dist.name));
    let name = word(&package_name(&dist.name)) + suffix(parcel.development);
    let version = dist.version().replace('-', ".");
    let mut package = PackageBuilder::new(&name, &version, LICENSE, "x86_64", &dist.summary());
    // gzip, because the rpm of the oldest systems that run a dist reads no zstd.
    let config = BuildConfig::v4().compression(CompressionWithLevel::Gzip(6)).source_date(time);
    package.using_config(config).build_host("rock");
    package.description(format!("{}, in {}.", parcel.purpose(), prefix.display()));
    // rpm takes two packages of one version and release for the same.
    package.release(format!("1.{}", parcel.build_id().replace('-', ".")));

    if parcel.development {
        package.requires(Dependency::any(parcel.build_name()));
    } else {
        package.provides(Dependency::any(parcel.build_name()));
        package.requires(library("libc.so.6", "GLIBC", dist.glibc_floor().map(|(floor, _)| floor)));
        package.requires(library(
            "libstdc++.so.6",
            "GLIBCXX",
            dist.manifest.glibcxx_floor.as_ref(),
        ));
        package.requires(library("libgcc_s.so.1", "GCC", None));
    }

    let text = |path: &Path| path.to_str().map(String::from).context("a path is not UTF-8");
    let installed =
        |path: &Path| text(&prefix.join(path).components().collect::<std::path::PathBuf>());
    let files = parcel.owned();
    // A package removes only the folders that it owns.
    for folder in BTreeSet::from_iter(files.iter().flat_map(|file| file.ancestors().skip(1))) {
        let options = FileOptions::dir(installed(folder)?).permissions(0o755);
        package.with_dir_entry(options.modified_at(time))?;
    }
    for file in files {
        let (from, to) = (dist.root.join(file), installed(file)?);
        let found = from.symlink_metadata()?;
        if found.is_symlink() {
            let options = FileOptions::symlink(to, text(&fs::read_link(from)?)?);
            package.with_symlink(options.modified_at(time))?;
        } else {
            let mode = if is_executable(found) { 0o755 } else { 0o644 };
            package.with_file(from, FileOptions::new(to).permissions(mode).modified_at(time))?;
        }
    }
    Ok(package.build()?.write(&mut out)?)
}

/// A library by the name that every RPM distribution provides it under.
fn library(soname: &str, series: &str, floor: Option<&Version>) -> Dependency {
    let version = floor.map_or(String::new(), |floor| format!("{series}_{floor}"));
    Dependency::any(format!("{soname}({version})(64bit)"))
}

//! A Debian package that installs the dist under `/opt`. It has no scripts, and leaves the
//! loader's configuration alone, so it changes nothing for a ROCm that is already installed.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::Path;

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::write::GzEncoder;
use rock_core::elf::Version;

use super::parcel::{Parcel, Tar, package_name, suffix, word};

/// The first GCC whose libstdc++ has each `GLIBCXX_` version, from the oldest that matters.
const LIBSTDCXX: [(&str, &str); 6] = [
    ("3.4.29", "11"),
    ("3.4.30", "12"),
    ("3.4.31", "13.1"),
    ("3.4.32", "13.2"),
    ("3.4.33", "14"),
    ("3.4.34", "15"),
];

pub(super) fn write(parcel: &Parcel<'_>, out: &mut dyn Write) -> Result<()> {
    let (files, prefix) = (parcel.owned(), Path::new("opt").join(package_name(&parcel.dist.name)));
    // gzip, because the dpkg of the oldest systems that run a dist reads no zstd.
    let scratch = tempfile::tempfile_in(parcel.dist.root.parent().context("no folder")?)?;
    let data =
        parcel.write_tar(&files, &prefix, GzEncoder::new(scratch, Compression::default()))?;
    let mut data = data.finish()?;
    let size = data.stream_position()?;
    data.rewind()?;

    let (mut sums, mut kibibytes) = (String::new(), 0);
    for file in files {
        let from = parcel.dist.root.join(file);
        kibibytes += fs::symlink_metadata(&from)?.len().div_ceil(1024);
        if !from.is_symlink() {
            let mut md5 = md5::Context::new();
            io::copy(&mut File::open(&from)?, &mut md5)?;
            sums += &format!("{:x}  {}\n", md5.finalize(), prefix.join(file).display());
        }
    }
    let mut control = Tar::new(GzEncoder::new(Vec::new(), Compression::default()), parcel.time);
    control.text("control", fields(parcel, kibibytes).as_bytes())?;
    control.text("md5sums", sums.as_bytes())?;
    let control = control.finish()?.finish()?;

    let header = |name: &str, size: u64| {
        let mut header = ar::Header::new(name.into(), size);
        header.set_mode(0o100_644);
        header.set_mtime(parcel.time);
        header
    };
    let mut package = ar::Builder::new(out);
    package.append(&header("debian-binary", 4), &b"2.0\n"[..])?;
    package.append(&header("control.tar.gz", control.len() as u64), &control[..])?;
    Ok(package.append(&header("data.tar.gz", size), data)?)
}

fn fields(parcel: &Parcel<'_>, kibibytes: u64) -> String {
    let (dist, manifest) = (parcel.dist, &parcel.dist.manifest);
    let (folder, package) = (package_name(&dist.name), word(&package_name(&dist.name)));
    let build = parcel.build_name();
    // Each replaces files of the other when the headers change sides.
    let other = format!("{package}{}", suffix(!parcel.development));
    let (relations, section) = if parcel.development {
        let relations = format!("Depends: {build}\nReplaces: {other}");
        (relations, "libdevel")
    } else {
        let glibc = dist.glibc_floor().map(|(floor, _)| floor.to_string());
        let gcc = manifest.glibcxx_floor.as_ref().and_then(gcc).map(String::from);
        let at_least = |it: Option<String>| it.map_or(String::new(), |it| format!(" (>= {it})"));
        let depends = format!("libc6{}, libgcc-s1, libstdc++6{}", at_least(glibc), at_least(gcc));
        // apt tells two builds of one version apart by `Replaces`, and not by `Provides`.
        let relations =
            format!("Depends: {depends}\nProvides: {build}\nReplaces: {build}, {other}");
        (relations, "libs")
    };
    format!(
        "Package: {package}{}\nVersion: {}\nArchitecture: amd64\nMaintainer: rock\n\
         Installed-Size: {kibibytes}\n{relations}\nSection: {section}\nPriority: optional\n\
         Description: {}\n {}, in /opt/{folder}.\n",
        suffix(parcel.development),
        dist.version(),
        dist.summary(),
        parcel.purpose(),
    )
}

fn gcc(floor: &Version) -> Option<&'static str> {
    let reached = |(version, _): &&(&str, &str)| Version::parse(version).as_ref() <= Some(floor);
    LIBSTDCXX.iter().rfind(reached).map(|(_, gcc)| *gcc)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_symbol_version_names_the_libstdcxx_that_brought_it() {
        let gcc = |floor| gcc(&Version::parse(floor).unwrap());
        assert_eq!([gcc("3.4.21"), gcc("3.4.30"), gcc("3.4.32")], [None, Some("12"), Some("13.2")]);
    }
}

//! The image that ours is built on, and whether a dist can run on it.

use std::io::Read;
use std::path::Path;

use crate::oci::{ErrorKind, Image, Reference};
use anyhow::{Context, Result};
use object::Endianness;
use object::read::elf::ElfFile64;
use rock_core::elf::Version;
use serde_json::Value;

use super::parcel::Dist;
use crate::Usage;

/// Where Debian, Fedora and Arch, and their kin, keep their C and C++ runtimes.
const FOLDERS: [&str; 6] = [
    "/lib/x86_64-linux-gnu",
    "/usr/lib/x86_64-linux-gnu",
    "/lib64",
    "/usr/lib64",
    "/lib",
    "/usr/lib",
];

/// The size limit of a runtime library.
const MAX_BYTES: u64 = 64 << 20;

pub(super) struct Base {
    reference: Reference,
    image: Image,
}

pub(super) struct Layer<R> {
    pub(super) media_type: String,
    pub(super) digest: String,
    pub(super) size: u64,
    /// Reading them to their end checks the digest.
    pub(super) bytes: R,
}

impl Base {
    pub(super) fn open(name: &str, offline: bool) -> Result<Self> {
        let usage = |error: crate::oci::Error| Usage(format!("--base: {error}"));
        let reference: Reference = name.parse().map_err(usage)?;
        if offline && !reference.is_local() {
            return Err(Usage(format!(
                "--base: {reference} needs the network, and --fetch does not keep it for \
                 --offline; copy it to an OCI folder, and name that as oci:DIR@sha256:.."
            ))
            .into());
        }
        let image =
            Image::open_with(&reference, |line| eprintln!("{line}")).map_err(
                |error| match error.kind() {
                    ErrorKind::Transfer | ErrorKind::Corrupt => {
                        anyhow::Error::from(error).context("--base")
                    }
                    _ => usage(error).into(),
                },
            )?;
        Ok(Self { reference, image })
    }

    /// The same for the same image wherever it lies, but for a registry's name.
    pub(super) fn labels(&self) -> Vec<(String, String)> {
        let name = (!self.reference.is_local()).then(|| ("name", self.reference.to_string()));
        let labels = [("digest", self.image.digest().to_string())].into_iter().chain(name);
        labels.map(|(key, value)| (format!("org.opencontainers.image.base.{key}"), value)).collect()
    }

    /// Its configuration, with the fields that we do not know.
    pub(super) fn config(&self) -> Result<Value> {
        Ok(serde_json::from_slice(self.image.config_bytes())?)
    }

    pub(super) fn layers(&self) -> impl Iterator<Item = Result<Layer<impl Read>>> {
        self.image.layers().iter().map(|layer| {
            Ok(Layer {
                media_type: layer.media_type().to_string(),
                digest: layer.digest().to_string(),
                size: layer.size(),
                bytes: self.image.blob(layer)?,
            })
        })
    }

    /// Refuses a base that lacks the C and C++ runtimes which `dist` needs and does not carry.
    pub(super) fn check(&self, dist: &Dist) -> Result<()> {
        let tree = self.image.tree()?;
        let (glibc, asker) = dist.glibc_floor().unzip();
        let needs = [
            ("libc.so.6", "GLIBC_", glibc, asker.flatten()),
            ("libstdc++.so.6", "GLIBCXX_", dist.manifest.glibcxx_floor.as_ref(), None),
        ];
        for (soname, series, floor, asker) in needs {
            let Some(floor) = floor else { continue };
            let file = FOLDERS.iter().find_map(|folder| tree.file(Path::new(folder).join(soname)));
            let has = match file {
                None => format!("has no {soname}"),
                Some(file) => {
                    let newest = newest(&self.image.read(file, MAX_BYTES)?, series);
                    match newest.with_context(|| format!("cannot read the base's {soname}"))? {
                        Some(newest) if newest >= *floor => continue,
                        Some(newest) => format!("has {series}{newest} at most"),
                        None => format!("has a {soname} that is not GNU's"),
                    }
                }
            };
            let (who, or) = match asker {
                Some(name) => (name, format!(", or leave {name} out with --only")),
                None => ("the dist", String::new()),
            };
            let base = &self.reference;
            return Err(Usage(format!(
                "the base {base} {has}, and {who} needs {series}{floor}; choose another base{or}"
            ))
            .into());
        }
        Ok(())
    }
}

/// The newest symbol version of a series that a library defines.
fn newest(library: &[u8], series: &str) -> Result<Option<Version>> {
    let elf = ElfFile64::<Endianness>::parse(library)?;
    let (endian, sections) = (elf.endian(), elf.elf_section_table());
    let Some((mut definitions, link)) = sections.gnu_verdef(endian, library)? else {
        return Ok(None);
    };
    let (strings, mut newest) = (sections.strings(endian, library, link)?, None);
    while let Some((_, mut names)) = definitions.next()? {
        let name = names.next()?.map(|name| name.name(endian, strings)).transpose()?;
        let number = name.and_then(|name| str::from_utf8(name).ok()?.strip_prefix(series));
        newest = newest.max(number.and_then(Version::parse));
    }
    Ok(newest)
}

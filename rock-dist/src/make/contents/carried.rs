//! Credits the toolchain's works whose files are in a dist. The release series lists them.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use rock_build::{Builder, Carried, Pin, Series, Toolchain};
use rock_core::manifest::{Contents, Download, File};

use crate::make::assemble::Assembly;
use crate::make::works::{self, Work};

/// The packages whose licences the unpacked toolchain lacks.
pub(super) fn downloads(series: &Series) -> impl Iterator<Item = &Pin> {
    let packed = series.carried.values().filter(|carried| !carried.packed.is_empty());
    packed.filter_map(|carried| Some(pinned(series, &carried.package).ok()?.0))
}

pub(super) fn credit(
    assembly: &mut Assembly,
    builder: &Builder,
    toolchain: &Toolchain,
) -> Result<()> {
    let table = &builder.series().carried;
    check_all_known(assembly, table, toolchain.prefix())?;
    for (name, carried) in table {
        let is_in =
            |file: &&File| owns(carried, file) || (carried.in_device_code && file.device_code);
        let mut holders: Vec<_> = assembly
            .files()
            .filter(is_in)
            .map(|file| (file.part, file.component.clone()))
            .collect();
        holders.sort();
        holders.dedup();
        let Some(&(part, _)) = holders.first() else { continue };
        let work = Work { part, ..work(carried, name, builder, toolchain)? };
        holders.iter().for_each(|(_, component)| assembly.credit(component, work.clone()));
    }
    Ok(())
}

/// A library joins a dist by being needed, so a new one may come unnoticed.
fn check_all_known(
    assembly: &Assembly,
    table: &BTreeMap<String, Carried>,
    toolchain: &Path,
) -> Result<()> {
    let mut libraries = assembly.files().filter(|file| {
        let path = file.path.strip_prefix("lib/llvm").unwrap_or(&file.path);
        matches!(file.contents, Contents::Regular { .. })
            && path.parent() == Some("lib".as_ref())
            && toolchain.join(path).exists()
    });
    match libraries.find(|file| !table.values().any(|carried| owns(carried, file))) {
        Some(file) => bail!(
            "{} would be shipped without its licence; list it in rock-build/series.toml",
            file.path.display()
        ),
        None => Ok(()),
    }
}

fn owns(carried: &Carried, file: &File) -> bool {
    carried.files.iter().any(|start| file.path.to_string_lossy().starts_with(start))
}

fn work(carried: &Carried, name: &str, builder: &Builder, toolchain: &Toolchain) -> Result<Work> {
    let (pin, version) = pinned(builder.series(), &carried.package)?;
    let mut texts = Vec::new();
    for text in &carried.installed {
        let bytes = works::read(&toolchain.prefix().join(text))?;
        texts.push((works::file_name(text).to_owned(), bytes));
    }
    for text in &carried.packed {
        let bytes = packed(&builder.fetch(pin)?, text)
            .with_context(|| format!("cannot read the licence {text} in {}", pin.file()))?;
        texts.push((text.clone(), bytes));
    }
    Ok(Work {
        version: Some(version.to_owned()),
        download: Some(Download::new(pin.file(), pin.sha256())),
        purl: pin
            .file()
            .ends_with(".conda")
            .then(|| format!("pkg:conda/{}@{version}?channel=conda-forge", carried.package)),
        texts,
        ..Work::new(name, Some(&carried.license))
    })
}

/// A source or a package of the toolchain, and its version. A package is `NAME-VERSION-BUILD.conda`.
pub(super) fn pinned<'a>(series: &'a Series, package: &str) -> Result<(&'a Pin, &'a str)> {
    let named = |pin: &'a Pin| {
        let (name, version) = pin.file().rsplit_once('-')?.0.rsplit_once('-')?;
        (name == package).then_some((pin, version))
    };
    let own = series.own().sources().find(|(name, _)| *name == package);
    let found = own.map(|(_, pin)| (pin, series.own().version()));
    let found = found.or_else(|| series.toolchain().find_map(named));
    found.with_context(|| format!("the toolchain has no package {package}"))
}

fn packed(package: &Path, text: &str) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir()?;
    rock_build::unpack_licenses(package, folder.path())?;
    Ok(fs::read(folder.path().join("info/licenses").join(text))?)
}

#[cfg(test)]
mod tests {
    use rock_core::TargetSet;

    use super::*;

    #[test]
    fn every_carried_work_has_a_pinned_package_a_licence_and_a_text() {
        let series = Series::built_in();
        for (name, carried) in &series.carried {
            pinned(&series, &carried.package).unwrap();
            spdx::Expression::parse(&carried.license).unwrap();
            assert!(carried.packed.len() + carried.installed.len() > 0, "{name}");
        }
        assert_eq!(pinned(&series, "clang-21").unwrap().1, "21.1.8");
    }

    #[test]
    fn a_library_of_the_toolchain_that_is_not_listed_stops_the_dist() {
        let toolchain = tempfile::tempdir().unwrap();
        fs::create_dir(toolchain.path().join("lib")).unwrap();
        let mut assembly =
            Assembly::new(&rock_build::Series::built_in(), &TargetSet::resolve("gfx1036").unwrap());
        assembly.add_text("hip", "lib/libamdhip64.so.6", "");
        let mut carry = |library: &str| {
            fs::write(toolchain.path().join(library), "").unwrap();
            assembly.add_text("hip", library, "");
            check_all_known(&assembly, &Series::built_in().carried, toolchain.path())
        };
        carry("lib/libz.so.1").unwrap();
        assert!(carry("lib/libssl.so.3").unwrap_err().to_string().contains("libssl.so.3"));
    }
}

//! What people type or edit. What is accepted must print as something that reads the same.

use anyhow::Result;
use rock_build::Recipe;
use rock_core::manifest::{self, Manifest};
use rock_core::{Target, TargetSet, audit};
use rock_dist::oci::Reference;

use super::{Samples, folder_of};

const RECIPE: &[u8] = include_bytes!("../../../../../rock-blas/sys/recipe.toml");

pub(super) fn targets(_: &Samples) -> Result<Vec<Vec<u8>>> {
    let lists = ["gfx90a:sramecc+:xnack-,gfx906:xnack+", "gfx110X-dgpu; GFX803", "gfx103X-all all"];
    Ok(Target::all().iter().map(Target::name).chain(lists).map(Vec::from).collect())
}

pub(super) fn target(input: &[u8], _: &Samples) -> Result<String> {
    let set = TargetSet::resolve_in(&String::from_utf8_lossy(input), "/dev/null".as_ref())?;
    assert_eq!(set.to_string().parse::<TargetSet>().unwrap(), set);
    assert!(set.slug().bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte)));
    Ok(set.slug())
}

pub(super) fn references(_: &Samples) -> Result<Vec<Vec<u8>>> {
    let names = ["rocm/dev-ubuntu-24.04:7.0", "https://[::1]:5000/a_b/c", "oci:/srv/images:10"];
    Ok(names.map(|name| format!("{name}@sha256:{}", "0a".repeat(32)).into()).into())
}

/// It is parsed, and never opened.
pub(super) fn reference(input: &[u8], _: &Samples) -> Result<String> {
    let reference: Reference = String::from_utf8_lossy(input).parse()?;
    if !reference.is_local() {
        assert_eq!(reference.to_string().parse::<Reference>().unwrap(), reference);
    }
    Ok(format!("{} {}", reference.is_local(), reference.tag().is_some()))
}

pub(super) fn manifest(input: &[u8], _: &Samples) -> Result<String> {
    let dist = folder_of(&[(manifest::PATH, input)]);
    let manifest = Manifest::read(dist.path())?;
    let report = audit::check(dist.path(), None).map(|report| report.to_string());
    manifest.write(dist.path()).unwrap();
    assert_eq!(Manifest::read(dist.path()).unwrap(), manifest);
    Ok(report?)
}

pub(super) fn recipe(input: &[u8], _: &Samples) -> Result<String> {
    let recipe = Recipe::load(folder_of(&[("recipe.toml", input)]))?;
    let mut names =
        recipe.sources().flat_map(|(name, pin)| [name, pin.file()]).chain([recipe.name()]);
    assert!(names.all(|name| !name.contains('/') && name != ".."));
    Ok("a recipe".into())
}

pub(super) fn patch(input: &[u8], _: &Samples) -> Result<String> {
    Recipe::load(folder_of(&[("recipe.toml", RECIPE), ("patches/a.patch", input)]))?;
    Ok("a patch".into())
}

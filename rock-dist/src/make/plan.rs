//! What a dist would take: `--dry-run` shows it, and `--fetch` downloads it.

use std::collections::BTreeMap;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use rock_build::{Builder, Pin, Plan, Recipe};
use rock_core::TargetSet;

use super::{Job, assemble, contents};
use crate::pack::Packer;
use crate::workspace::Workspace;

const UNTRIED: &str = "; this recipe has never been built";

/// A plan for each of the workspace's components, whose recipes these are.
pub(crate) fn plans(
    workspace: &Workspace,
    recipes: &[Recipe],
    targets: &TargetSet,
    builder: &Builder,
) -> Vec<Plan> {
    let mut plans: Vec<Plan> = Vec::new();
    for (sys, recipe) in workspace.components.iter().zip(recipes) {
        let needs: Vec<Plan> = sys.needs.iter().map(|&index| plans[index].clone()).collect();
        plans.push(builder.plan(recipe, targets, &needs));
    }
    plans
}

impl Job<'_> {
    pub(super) fn plans(&self) -> Vec<Plan> {
        plans(self.workspace, &self.recipes, &self.targets, &self.builder)
    }

    pub(super) fn describe(&self, packer: &Packer) -> Result<String> {
        assemble::check_replaceable(&self.dist, self.workspace.series.name())?;
        let plans = self.plans();
        let mut text = format!("{} for {}\n", self.dist.display(), self.targets);
        for &index in &self.choice.components {
            let recipe = &self.recipes[index];
            let state = if plans[index].is_cached() { "cached" } else { "to build" };
            let altered = self.altered(index).map_or(String::new(), |how| format!(", with {how}"));
            let untried = if self.is_untried(index, &plans) { UNTRIED } else { "" };
            let (name, version) = (recipe.name(), recipe.version());
            text += &format!("  {name:<7} {version:<7} {state}{altered}{untried}\n");
        }
        for library in &self.choice.prebuilt {
            text += &format!("  {:<7} {:<7} prebuilt\n", library.name, library.version);
        }
        for part in &self.choice.parts {
            let version = env!("CARGO_PKG_VERSION");
            text += &format!("  {:<7} {version:<7} from this checkout\n", part.name);
        }

        let has_headers = !self.choice.components.is_empty();
        for file in packer.plan(&self.dist, self.choice.has_compiler, has_headers) {
            text += &format!("packed as {}\n", file.display());
        }

        let is_absent = |pin: &&Pin| !self.builder.has_fetched(pin);
        let packages = self.workspace.series.toolchain().filter(is_absent).count();
        let mut absent = Vec::new();
        if packages > 0 && !self.builder.has_toolchain() {
            absent.push(format!("the toolchain: {packages} packages"));
        }
        let is_of_toolchain =
            |pin: &Pin| self.workspace.series.toolchain().any(|it| it.file() == pin.file());
        let files = self.downloads().into_values().filter(is_absent);
        let files = files.filter(|pin| absent.is_empty() || !is_of_toolchain(pin));
        absent.extend(files.map(|pin| pin.file().to_owned()).collect::<Vec<_>>());
        let mut cargo = self.fetch_crates();
        cargo.arg("--offline").stdout(Stdio::null()).stderr(Stdio::null());
        if !cargo.status().is_ok_and(|status| status.success()) {
            absent.push("crates".to_owned());
        }
        text += if absent.is_empty() { "nothing to download\n" } else { "to download:\n" };
        Ok(absent.iter().fold(text, |text, what| format!("{text}  {what}\n")))
    }

    pub(super) fn fetch(&self) -> Result<String> {
        let mut pins = self.downloads();
        pins.extend(self.workspace.series.toolchain().map(|pin| (pin.file(), pin)));
        let absent = pins.values().filter(|pin| !self.builder.has_fetched(pin)).count();
        pins.values().try_for_each(|pin| self.builder.fetch(pin).map(drop))?;
        self.display.clear();
        let mut cargo = self.fetch_crates();
        cargo.args(self.settings.offline.then_some("--offline"));
        let status = cargo.status().context("cannot start cargo")?;
        ensure!(status.success(), "cannot fetch the crates: cargo ended with {status}");
        let (count, cache) = (pins.len(), self.settings.cache.display());
        Ok(format!(
            "{count} files are in {cache}, {absent} of them new, and Cargo has the crates; \
             --offline now works for any target\n"
        ))
    }

    pub(super) fn is_untried(&self, index: usize, plans: &[Plan]) -> bool {
        self.choice.descriptions[index].untried && !plans[index].is_cached()
    }

    /// The options that make a component differ from the pinned one, if any does.
    pub(super) fn altered(&self, index: usize) -> Option<String> {
        let alterations = self.recipes[index].alterations(&self.targets).into_iter();
        let options = alterations.map(|(option, value)| format!("{option} {value}"));
        options.reduce(|all, option| format!("{all} {option}"))
    }

    /// Every pinned file that the dist reads beside the unpacked toolchain, by name. A cached
    /// component's sources are among them, since its licences come from there.
    fn downloads(&self) -> BTreeMap<&str, &Pin> {
        let recipes = self.choice.components.iter().map(|&index| &self.recipes[index]);
        let sources = recipes.flat_map(Recipe::sources).map(|(_, pin)| pin);
        let has_kernels = self.choice.parts.iter().any(|part| part.device_code);
        let headers = has_kernels.then_some(&self.workspace.series.compiler.hip_headers);
        let pins =
            sources.chain(headers).chain(contents::downloads(&self.workspace.series, &self.choice));
        pins.map(|pin| (pin.file(), pin)).collect()
    }

    fn fetch_crates(&self) -> Command {
        let mut cargo = self.workspace.cargo();
        cargo.args(["fetch", "--locked", "--target", "host-tuple"]);
        cargo
    }
}

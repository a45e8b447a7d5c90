//! Configures, builds and installs one upstream CMake project.
//!
//! The `cmake` crate is not used: it works only inside a build script, inherits the machine's
//! environment, and panics where we need a log, progress and an error.

mod ninja;
mod units;

use std::path::{Path, PathBuf};
use std::process::Command;

use rock_core::TargetSet;
pub(crate) use units::FUNCTIONS as UNIT_FUNCTIONS;

use crate::cache::Workshop;
use crate::error::{IoContext, Result};
use crate::jobs::{self, Jobs};
use crate::launcher::Launcher;
use crate::progress::Event;
use crate::recipe::{Project, Recipe};
use crate::series::Series;
use crate::template::Values;
use crate::toolchain::Toolchain;
use crate::{preflight, process, tree};

/// Everything that the projects of one component share.
pub(crate) struct CMake<'a> {
    pub(crate) series: &'a Series,
    pub(crate) recipe: &'a Recipe,
    pub(crate) targets: &'a TargetSet,
    pub(crate) toolchain: &'a Toolchain,
    pub(crate) jobs: &'a Jobs,
    pub(crate) launcher: Option<&'a Launcher>,
    pub(crate) workshop: &'a Workshop<'a>,
    pub(crate) sources: &'a Path,
    pub(crate) prefix: &'a Path,
    /// The link to the cache that those paths go through, if they do.
    pub(crate) link: Option<&'a Path>,
}

impl CMake<'_> {
    /// Takes `project` from wherever an earlier run left it to its installation.
    pub(crate) fn build(&self, project: &Project) -> Result<()> {
        let (name, workshop) = (&project.source, self.workshop);
        let folder = workshop.folder.join("build").join(name);
        self.link_system_tools()?;
        tree::write(&self.compile_script(), include_str!("compile.sh"))?;
        // Configuring again would touch generated headers, and so recompile everything. But a
        // build folder that names another link would run what nobody has checked.
        let link = self.link.map_or(&b""[..], |link| link.as_os_str().as_encoded_bytes());
        workshop.once(&format!("{name}.configured"), link, || self.configure(project, &folder))?;
        self.compile(project, &folder)?;
        let step = format!("installing {name}");
        workshop.log.step(&step);
        process::run(
            self.command("cmake").arg("--install").arg(&folder).arg("--strip"),
            &step,
            workshop,
            |_| {},
        )
    }

    fn configure(&self, project: &Project, folder: &Path) -> Result<()> {
        let step = format!("configuring {}", project.source);
        self.workshop.log.step(&step);
        tree::reset(folder)?;
        let mut options = self.series.options.clone();
        let (compile, link) =
            (self.series.compile_flags.join(" "), self.series.link_flags.join(" "));
        let linkers = ["EXE_LINKER", "MODULE_LINKER", "SHARED_LINKER"].map(|flags| (flags, &link));
        for (flags, value) in [("C", &compile), ("CXX", &compile)].into_iter().chain(linkers) {
            options.insert(format!("CMAKE_{flags}_FLAGS"), value.clone());
        }
        for language in ["C", "CXX", "HIP"] {
            let script = format!("/bin/sh;{}", self.compile_script().display());
            options.insert(format!("CMAKE_{language}_COMPILER_LAUNCHER"), script);
        }
        if let Some(depth) = self.fitting_in_memory() {
            options.insert("CMAKE_JOB_POOLS".into(), format!("memory={depth}"));
            options.insert("CMAKE_JOB_POOL_COMPILE".into(), "memory".into());
        }
        if let Some(group) = &project.group {
            let script = folder.join("units.cmake");
            tree::write(&script, units::script(group))?;
            options.insert("CMAKE_PROJECT_TOP_LEVEL_INCLUDES".into(), script.display().to_string());
        }
        options.extend(project.options.clone());

        let values = self.values();
        let mut cmake = self.command("cmake");
        cmake.arg("-S").arg(self.sources.join(&project.source)).arg("-B").arg(folder);
        cmake.args(["-GNinja", "-Wno-dev", "--no-warn-unused-cli"]);
        cmake.args(options.iter().map(|(name, value)| format!("-D{name}={}", values.fill(value))));
        process::run(&mut cmake, &step, self.workshop, |_| {})
    }

    fn compile(&self, project: &Project, folder: &Path) -> Result<()> {
        let step = format!("compiling {}", project.source);
        self.workshop.log.step(&step);
        let ninja = || {
            let mut ninja = self.command("ninja");
            ninja.current_dir(folder).env("NINJA_STATUS", ninja::STATUS);
            ninja
        };
        let mut meter = ninja::Meter::new(project.group.as_ref().map_or(&[], |group| &group.units));
        let tell = |(done, total, share)| {
            self.workshop.log.tell(Event::Compiling {
                project: &project.source,
                done,
                total,
                share,
            });
        };
        if project.group.is_some() {
            // A dry run stops at the step that regenerates its own manifest, so it gets another.
            tree::write(&folder.join("plan.ninja"), "include build.ninja\n")?;
            process::run(ninja().args(["-n", "-f", "plan.ninja"]), &step, self.workshop, |line| {
                meter.plan(line).into_iter().for_each(|total| tell((0, total, 0.0)));
            })?;
        }
        let mut ninja = ninja();
        let _tokens = self.jobs.limit(&mut ninja, self.fitting_in_memory());
        let launcher = self.launcher.map(|launcher| (launcher, self.toolchain));
        process::run_launching(&mut ninja, launcher, &step, self.workshop, |line| {
            meter.read(line).into_iter().for_each(tell);
        })
    }

    fn fitting_in_memory(&self) -> Option<u64> {
        Some(jobs::fitting_in(preflight::memory_mb()?, self.recipe.cost.memory_mb))
    }

    fn compile_script(&self) -> PathBuf {
        self.workshop.folder.join("compile.sh")
    }

    fn command(&self, tool: &str) -> Command {
        let values = self.values();
        let mut command = self.toolchain.command(tool);
        command
            .current_dir(self.workshop.folder)
            .env("PATH", values.fill("{toolchain}/bin:{tools}"));
        command
            .envs(self.series.environment.iter().map(|(name, value)| (name, values.fill(value))));
        // What a killed compiler leaves goes with the work folder, and one disk is all we check.
        command.env("TMPDIR", self.workshop.folder.join("tmp"));
        command
    }

    fn values(&self) -> Values {
        let text = |path: &Path| path.display().to_string();
        let targets: Vec<String> = self.targets.iter().map(ToString::to_string).collect();
        Values([
            text(self.toolchain.prefix()),
            text(&self.toolchain.sysroot()),
            text(&self.tools()),
            text(self.workshop.folder),
            text(self.sources),
            text(self.prefix),
            targets.join(";"),
        ])
    }

    fn tools(&self) -> PathBuf {
        self.workshop.folder.join("tools")
    }

    fn link_system_tools(&self) -> Result<()> {
        tree::reset(&self.tools())?;
        tree::create(&self.workshop.folder.join("tmp"))?;
        for name in &self.series.system_tools {
            if let Some(program) = preflight::system_tool(name) {
                std::os::unix::fs::symlink(&program, self.tools().join(name))
                    .at("link to", &program)?;
            }
        }
        Ok(())
    }
}

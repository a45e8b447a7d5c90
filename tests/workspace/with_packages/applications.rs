//! An installed `rock`, and applications that get rocBLAS through the feature `source`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use rock_build::{Builder, Recipe, Settings};
use rock_core::TargetSet;
use toml::{Table, toml};
use url::Url;

use super::unpacked::{PACKAGES, as_the_registry};
use super::{cargo, folder, output, update, workspace, write_project};

const TARGET: &str = "gfx1036";

static ROCK: LazyLock<PathBuf> = LazyLock::new(|| {
    let (root, package) = (folder("installed"), package("rock-cli"));
    let mut install = cargo(&root, "install --offline --locked --debug --force");
    output(install.arg("--root").arg(&root).arg("--path").arg(package));
    root.join("bin/rock")
});

fn package(name: &str) -> &'static Path {
    &PACKAGES.iter().find(|package| package.original.name == name).unwrap().folder
}

/// The cache's entry for the packaged recipe. If the dist has not filled it, the key depends on
/// where a recipe lies, and an application would take half an hour to show that.
fn cached_rocblas() -> PathBuf {
    let (settings, targets) = (Settings::from_env().unwrap(), TargetSet::resolve(TARGET).unwrap());
    let builder = Builder::new(rock_build::Series::built_in(), settings.clone());
    let plan =
        |name, needs: &[_]| builder.plan(&Recipe::load(package(name)).unwrap(), &targets, needs);
    let blas = plan("rock-blas-sys", &[plan("rock-hip-sys", &[])]);
    assert!(blas.is_cached(), "the cache has no rocBLAS for the packaged recipe");
    settings.cache.join(format!("v1/components/blas-{}", blas.key()))
}

/// Builds and runs an application whose dependencies on rock come from `origin`.
fn multiplies_with_the_cached_rocblas(name: &str, origin: &Table, mut manifest: Table) {
    let (project, rocblas) = (folder(name), cached_rocblas());
    let (mut blas, sys, hip) = (origin.clone(), origin.clone(), origin.clone());
    blas.extend(toml! { features = ["source"] });
    manifest.extend(toml! {
        [package]
        name = name
        edition = "2024"

        [dependencies]
        ndarray = "*"
        rock-blas = blas
        rock-blas-sys = sys
        rock-hip = hip
    });
    write_project(&project, manifest);
    update(&project.join("src/main.rs"), include_bytes!("application.rs.in"));
    output(cargo(&project, "build").env("ROCK_GFX", TARGET));

    let mut rock = Command::new(&*ROCK);
    rock.args(["run", "--emulate", TARGET, "--"]).arg(project.join("target/debug").join(name));
    let said = output(&mut rock);
    let [by_rocblas, by_us, library] = said.lines().collect::<Vec<_>>()[..] else {
        panic!("{said}")
    };
    assert_eq!([by_rocblas, by_us], ["[58.0, 64.0, 139.0, 154.0]"; 2]);
    assert!(Path::new(library).starts_with(rocblas), "{library}");
}

#[test]
#[ignore = "needs a dist, and packages the workspace"]
fn an_application_of_the_packages_multiplies() {
    let version = env!("CARGO_PKG_VERSION");
    let origin = toml! { version = version };
    multiplies_with_the_cached_rocblas("from-packages", &origin, as_the_registry(&PACKAGES));
}

#[test]
#[ignore = "needs a dist and git, and packages the workspace"]
fn an_application_of_a_git_repository_multiplies() {
    // A commit of the files as they are now, which is the same commit while they stay so.
    let repository = folder("rock.git");
    let git = |arguments: &str| {
        let mut git = Command::new("git");
        git.env_clear().envs(env::var_os("PATH").map(|path| ("PATH", path)));
        git.env("GIT_DIR", &repository).env("GIT_WORK_TREE", workspace()).current_dir(workspace());
        git.envs(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"].map(|name| (name, "@0 +0000")));
        git.args(["-c", "user.name=rock", "-c", "user.email=rock@example.com"]);
        output(git.args(arguments.split(' '))).trim().to_owned()
    };
    git("init");
    let _ = fs::remove_file(repository.join("index"));
    git("add -- Cargo.* LICENSE-* README.md benches examples rock-* tests xtask");
    let commit = git(&format!("commit-tree -m rock {}", git("write-tree")));
    git(&format!("update-ref HEAD {commit}"));

    let url = Url::from_file_path(&repository).unwrap().to_string();
    multiplies_with_the_cached_rocblas("from-git", &toml! { git = url }, Table::new());
}

#[test]
#[ignore = "needs a dist, and packages the workspace"]
fn an_installed_rock_verifies_the_dist_that_it_is_told_of_or_says_how_to_make_one() {
    let verify = || {
        let mut rock = Command::new(&*ROCK);
        rock.args(["verify", "--emulate", TARGET, "--only", "memory,blas"]);
        rock
    };
    assert!(output(&mut verify()).contains(" ok, 0 failed"));
    let alone = verify().env_remove("ROCM_PATH").output().unwrap();
    assert!(String::from_utf8_lossy(&alone.stderr).contains("cargo xtask dist"), "{alone:?}");
}

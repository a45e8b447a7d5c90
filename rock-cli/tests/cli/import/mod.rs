//! `rock import`. Reading images is tested in rock-dist; here, what becomes of the ROCm in one.

mod image;
mod pruning;
mod refusals;
mod with_dist;
mod with_tools;

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use rock_core::manifest::Manifest;
use tempfile::TempDir;

use self::image::{CORE, LAYERS};
use crate::{Outcome, outcome, rock};
use rock_harness::image::{Layout, Packing, Tar};

/// A place to import to, two folders below an empty one.
struct Site(TempDir);

impl Site {
    fn new() -> Self {
        Self(tempfile::Builder::new().prefix("a site").tempdir().unwrap())
    }

    fn out(&self) -> PathBuf {
        self.0.path().join("new/rocm")
    }

    fn command(&self, reference: &str, options: &[&str]) -> Command {
        let mut command = rock(&["import", reference, "--out", "new/rocm"]);
        command.args(options).current_dir(&self.0);
        command
    }

    fn import(&self, reference: &str, options: &[&str]) -> Outcome {
        outcome(&mut self.command(reference, options))
    }

    /// The names in a folder of the result.
    fn names(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.out().join(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn has(&self, path: &str) -> bool {
        self.out().join(path).symlink_metadata().is_ok()
    }

    fn targets(&self) -> String {
        Manifest::read(&self.out()).unwrap().targets.to_string()
    }

    #[track_caller]
    fn assert_untouched(&self, run: &Outcome, status: i32, words: &str) {
        assert!(run.status == status && run.stderr.contains(words), "{run:?}");
        assert_eq!(run.stdout, "");
        assert_eq!(fs::read_dir(&self.0).unwrap().count(), 0, "something was left behind");
    }
}

/// ROCm 10's layers, and one more.
fn rocm_with(top: Tar) -> Vec<Tar> {
    [&LAYERS[..], &[top]].concat()
}

fn attempt(layers: &[Tar], options: &[&str]) -> (Site, Outcome) {
    let (site, layout) = (Site::new(), Layout::new());
    let run = site.import(&layout.reference(&layout.image(layers)), options);
    (site, run)
}

#[track_caller]
fn imported(layers: &[Tar], options: &[&str]) -> Site {
    let (site, run) = attempt(layers, options);
    assert_eq!(run.status, 0, "{}", run.stderr);
    site
}

#[test]
fn the_result_stands_alone_can_be_moved_and_serves_audit_and_run() {
    let (site, layout) = (Site::new(), Layout::new());
    let reference = layout.reference(&layout.image(&*LAYERS));
    let run = site.import(&reference, &["--gfx", "gfx1030"]);
    assert!(run.stdout.starts_with("imported ROCm 10.0.0 for gfx1030 into new/rocm: "), "{run:?}");
    assert_eq!(site.names(""), ["bin", "core", "core-10.0", "include", "lib", "llvm", "share"]);
    for (link, text) in [("lib", "core-10.0/lib"), ("share/doc", "../core-10.0/share/doc")] {
        assert_eq!(site.out().join(link).read_link().unwrap(), Path::new(text));
    }
    let mode = site.out().join("lib/libamdhip64.so").metadata().unwrap().mode();
    assert_eq!(mode & 0o7100, 0o100, "it is executable, and not setuid");
    let manifest = Manifest::read(&site.out()).unwrap();
    assert_eq!((&*manifest.line, manifest.image), ("10.0", Some(reference)));

    let moved = site.0.path().join("moved");
    fs::rename(site.out(), &moved).unwrap();
    let audit = || outcome(rock(&["audit"]).arg(&moved));
    assert_eq!(audit().status, 0, "{:?}", audit());
    let show = ["run", "--", "sh", "-c", r#"cat "${LD_LIBRARY_PATH%%:*}/../.info/version""#];
    assert_eq!(outcome(rock(&show).env("ROCM_PATH", &moved)).stdout, "10.0.0\n");
    fs::write(moved.join("include/hip/hip_runtime.h"), "changed").unwrap();
    assert_eq!(audit().status, 1);
}

#[test]
fn a_dists_own_rock_runs_programs_on_the_import_that_rocm_path_names() {
    let site = imported(&*LAYERS, &["--only", "hip", "--gfx", "gfx1036"]);
    let dist = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let program = dist.path().join("bin/rock");
    Manifest::new("6.4", "gfx1036".parse().unwrap()).write(dist.path()).unwrap();
    fs::create_dir(dist.path().join("bin")).unwrap();
    fs::hard_link(env!("CARGO_BIN_EXE_rock"), &program).unwrap();
    let run =
        |args: &[&str]| outcome(Command::new(&program).args(args).env("ROCM_PATH", site.out()));
    assert_eq!(
        run(&["run", "printenv", "ROCM_PATH"]).stdout,
        format!("{}\n", site.out().display())
    );
    assert!(run(&["run", "--emulate=gfx1036", "true"]).stderr.contains("imported from an image"));
}

#[test]
fn later_layers_replace_delete_and_hard_link() {
    let at = |path: &str| format!("{CORE}/{path}");
    let top = Tar::default()
        .file(&at("include/hip/hip_runtime.h"), "new")
        .hard_link(&at("include/hip/twin.h"), &at("include/hip/hip_runtime.h"))
        .hard_link(&at("include/hip/passwd"), "etc/passwd")
        .file(&at("lib/.wh.librocprofiler-sdk.so.1.0"), "")
        .file(&at("share/miopen/db/only.db"), "")
        .file(&at("share/miopen/.wh..wh..opq"), "");
    let site = imported(&rocm_with(top), &["--gfx", "gfx1030"]);
    let header = |name: &str| site.out().join("include/hip").join(name);
    assert_eq!(fs::read_to_string(header("twin.h")).unwrap(), "new");
    assert_eq!(header("hip_runtime.h").metadata().unwrap().nlink(), 2);
    assert_eq!(fs::read_to_string(header("passwd")).unwrap(), "root");
    assert_eq!(site.names("share/miopen/db"), ["only.db"]);
    assert!(!site.names("lib").iter().any(|name| name.starts_with("librocprofiler-sdk")));
}

#[test]
fn dangling_alternatives_are_mended_and_other_versions_left_out() {
    let top = Tar::default()
        .file("etc/.wh.alternatives", "")
        .file("opt/rocm/core-9.1/lib/libamdhip64.so.7", "older")
        .link("opt/rocm/core-9", "core-9.1");
    let site = imported(&rocm_with(top), &["--gfx", "gfx1030"]);
    assert_eq!(site.names(""), ["bin", "core-10.0", "include", "lib", "llvm", "share"]);
    assert!(site.out().join("lib/libamdhip64.so.7").is_file());
}

#[test]
fn a_flat_tree_is_found_through_a_link_or_by_the_images_rocm_path() {
    let options = ["--only", "hip", "--gfx", "gfx1036"];
    // Entries beneath a link land where it leads.
    let to = |folder: &str| Tar::default().link(CORE, folder);
    let linked = Tar::default().link("opt/rocm", "/etc/alternatives/rocm");
    let linked = linked.link("etc/alternatives/rocm", "/srv/rocm-7.1.0");
    let site = imported(&[to("/srv/rocm-7.1.0"), LAYERS[1].clone(), linked], &options);
    assert!(site.out().join("lib").symlink_metadata().unwrap().is_dir());

    let (site, layout) = (Site::new(), Layout::new());
    let layers = [to("/sdk").bytes(), LAYERS[1].bytes()];
    let named = |it: &mut serde_json::Value| it["config"]["Env"][0] = "ROCM_PATH=/sdk".into();
    let image = layout.document(&layout.manifest(&layers, Packing::Zstd, named));
    assert_eq!(site.import(&layout.reference(&image), &options).status, 0);
    assert_eq!(site.names(""), [".info", "include", "lib", "llvm", "share"]);
}

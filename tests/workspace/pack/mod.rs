//! `cargo xtask pack`, on a dist of small files, read back by other people's tools.

mod with_dist;
mod with_tools;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::UNIX_EPOCH;

use rock_core::audit;
use rock_core::elf::Version;
use rock_core::manifest::{Component, Download, File, Manifest, Part};
use tempfile::TempDir;

const NAME: &str = "rock-gfx803_gfx103X-igpu";
const PIN: &str = "bc374b57579fa8458132f73d9a152517af63b9f411a2176b72829f4a1d6021c1";

/// A dist with a file of each part, a program, a link, and a path too long for a plain tar header.
struct Fixture {
    folder: TempDir,
    dist: PathBuf,
}

impl Fixture {
    fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("my dists").tempdir().unwrap();
        let dist = folder.path().join(NAME);
        let mut manifest = Manifest::new("6.4", "gfx803,gfx1036".parse().unwrap());
        (manifest.glibc_floor, manifest.glibcxx_floor) =
            (Version::parse("2.28"), Version::parse("3.4.30"));
        manifest.components.push(Component::new("sample", "1", "6.4"));
        manifest.components[0].sources.push(Download::new("sample.tar.gz", PIN));
        let long = format!("include/{}/a b.h", "deep".repeat(30));
        for (path, part) in [
            ("bin/hello", Part::Runtime),
            ("share/data", Part::Runtime),
            (&long, Part::Headers),
            ("bin/compile", Part::Compiler),
        ] {
            let file = dist.join(path);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(&file, format!("#!/bin/sh\necho {path}\n")).unwrap();
            let mode = if path.starts_with("bin") { 0o700 } else { 0o600 };
            fs::set_permissions(file, fs::Permissions::from_mode(mode)).unwrap();
            manifest.files.push(File::describe(&dist, path, "sample").unwrap());
            manifest.files.last_mut().unwrap().part = part;
        }
        symlink("data", dist.join("share/link")).unwrap();
        manifest.files.push(File::describe(&dist, "share/link", "sample").unwrap());
        manifest.write(&dist).unwrap();
        Self { folder, dist }
    }

    fn command(&self, options: &[&str]) -> Command {
        let mut xtask = Command::new(env!("CARGO_BIN_EXE_xtask"));
        xtask.arg("pack").arg(&self.dist).args(options).env_remove("SOURCE_DATE_EPOCH");
        xtask.env("CARGO_TARGET_DIR", self.path("target"));
        xtask
    }

    fn pack(&self, options: &[&str]) -> String {
        succeed(&mut self.command(options))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// A file beside the dist, by what follows the dist's name.
    fn packed(&self, ending: &str) -> PathBuf {
        self.path(&format!("{NAME}{ending}"))
    }

    fn beside(&self) -> BTreeMap<String, Vec<u8>> {
        let files = fs::read_dir(self.folder.path()).unwrap().map(|entry| entry.unwrap().path());
        let name = |path: &Path| path.file_name().unwrap().display().to_string();
        files.filter(|it| it.is_file()).map(|it| (name(&it), fs::read(it).unwrap())).collect()
    }
}

fn succeed(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(
        status.success(),
        "{command:?}: {}",
        String::from_utf8_lossy(&[stdout, stderr].concat())
    );
    String::from_utf8(stdout).unwrap()
}

fn refusal(command: &mut Command, status: i32) -> String {
    let output = command.output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(status), "{message}");
    message
}

/// A package's control file.
fn control(package: &Path) -> String {
    let mut package = ar::Archive::new(fs::File::open(package).unwrap());
    let member = package.jump_to_entry(1).unwrap();
    let mut tar = tar::Archive::new(flate2::read::GzDecoder::new(member));
    std::io::read_to_string(tar.entries().unwrap().next().unwrap().unwrap()).unwrap()
}

/// Audits an unpacked dist, runs its program, and tells whether it has headers and a compiler.
fn parts_of(dist: &Path) -> [bool; 2] {
    let report = audit::check(dist, None).unwrap();
    assert!(report.passed(), "{report}");
    assert_eq!(succeed(&mut Command::new(dist.join("bin/hello"))), "bin/hello\n");
    assert_eq!(dist.join("share/data").metadata().unwrap().mode() & 0o044, 0o044);
    ["include", "bin/compile"].map(|path| dist.join(path).exists())
}

#[test]
fn the_archive_unpacks_anywhere_and_the_development_part_adds_to_it() {
    for (options, has_headers) in [(&[][..], true), (&["--runtime-only"], false)] {
        let fixture = Fixture::new();
        assert_eq!(fixture.pack(options).lines().count(), 2);
        let check = [".tar.zst.sha256", "-dev.tar.zst.sha256"].map(|it| fixture.packed(it));
        succeed(Command::new("sha256sum").current_dir(fixture.path("")).arg("-c").args(check));
        fs::remove_dir_all(&fixture.dist).unwrap();

        let elsewhere = fixture.path("else where");
        rock_build::unpack(&fixture.packed(".tar.zst"), &elsewhere).unwrap();
        assert_eq!(parts_of(&elsewhere.join(NAME)), [has_headers, false]);
        rock_build::unpack(&fixture.packed("-dev.tar.zst"), &elsewhere).unwrap();
        assert_eq!(parts_of(&elsewhere.join(NAME)), [true, true]);
    }
}

#[test]
fn the_same_files_in_another_folder_with_other_times_and_modes_give_the_same_bytes() {
    let (first, second) = (Fixture::new(), Fixture::new());
    let data = second.dist.join("share/data");
    fs::File::open(&data).unwrap().set_modified(UNIX_EPOCH).unwrap();
    fs::set_permissions(data, fs::Permissions::from_mode(0o666)).unwrap();
    first.pack(&["--format", "tar,oci,deb,rpm,wheel"]);
    second.pack(&["--format", "deb", "--format", "wheel,rpm,oci,tar"]);
    assert_eq!(first.beside().len(), 20);
    assert!(first.beside() == second.beside());
}

#[test]
fn a_current_archive_is_left_alone_and_a_missing_or_outdated_one_is_written_again() {
    let fixture = Fixture::new();
    fixture.pack(&[]);
    let (archive, sound) = (fixture.packed(".tar.zst"), fixture.beside());
    let open = fs::File::open(&archive).unwrap();
    fixture.pack(&[]);
    assert_eq!(archive.metadata().unwrap().ino(), open.metadata().unwrap().ino());

    fs::remove_file(&archive).unwrap();
    fixture.pack(&[]);
    assert!(fixture.beside() == sound);
    fixture.pack(&["--runtime-only"]);
    assert!(fixture.beside() != sound);
    fixture.pack(&[]);
    assert!(fixture.beside() == sound);
}

#[test]
fn an_archive_is_written_again_once_the_folder_gains_a_part_or_a_program_its_mode() {
    let fixture = Fixture::new();
    fixture.pack(&[]);
    let whole = fixture.beside();
    let (headers, away) = (fixture.dist.join("include"), fixture.path("away"));
    fs::rename(&headers, &away).unwrap();
    fixture.pack(&[]);
    assert!(fixture.beside() != whole);
    fs::rename(away, headers).unwrap();
    for (mode, is_whole) in [(0o644, false), (0o755, true)] {
        let program = fixture.dist.join("bin/hello");
        fs::set_permissions(program, fs::Permissions::from_mode(mode)).unwrap();
        fixture.pack(&[]);
        assert_eq!(fixture.beside() == whole, is_whole);
    }
}

#[test]
fn a_file_that_is_left_out_and_a_package_of_an_earlier_dist_are_named() {
    let fixture = Fixture::new();
    fixture.pack(&["--format=deb"]);
    let notes = || refusal(&mut fixture.command(&[]), 0);
    assert!(!notes().contains("note:"));
    fs::write(fixture.dist.join("bin/mine"), "mine").unwrap();
    fs::File::open(fixture.packed("-dev.deb")).unwrap().set_modified(UNIX_EPOCH).unwrap();
    let notes = notes();
    assert!(notes.contains("bin/mine") && notes.contains("-dev.deb is older"), "{notes}");
    assert_eq!(notes.matches("note:").count(), 2, "{notes}");
}

#[test]
fn a_dist_that_fails_its_audit_or_is_none_is_not_packed() {
    let fixture = Fixture::new();
    fs::write(fixture.dist.join("share/data"), "edited").unwrap();
    assert!(refusal(&mut fixture.command(&[]), 1).contains("share/data"));
    fs::remove_file(fixture.dist.join("share/rock/manifest.json")).unwrap();
    assert!(refusal(&mut fixture.command(&[]), 2).contains("manifest.json"));
    assert!(fixture.beside().is_empty());
}

#[test]
fn a_base_without_an_image_is_refused() {
    let fixture = Fixture::new();
    let message = refusal(&mut fixture.command(&["--base", "oci:absent"]), 2);
    assert!(message.contains("--format oci"), "{message}");
}

#[test]
fn another_build_of_one_version_and_size_differs_in_a_field_that_apt_compares() {
    let fixture = Fixture::new();
    let compared = || {
        fixture.pack(&["--format=deb"]);
        let control = control(&fixture.packed(".deb"));
        let names = ["Version", "Installed-Size", "Depends", "Conflicts", "Breaks", "Replaces"];
        let fields = control.lines().filter(|line| names.iter().any(|name| line.starts_with(name)));
        fields.collect::<String>()
    };
    let first = compared();
    let mut manifest = Manifest::read(&fixture.dist).unwrap();
    manifest.components[0].version = "2".to_owned();
    manifest.write(&fixture.dist).unwrap();
    assert_ne!(compared(), first);
}

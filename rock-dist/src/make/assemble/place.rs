//! Writes an assembly to a dist's folder, which is replaced whole or not at all.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use anyhow::{Context, Result, bail};
use rock_core::audit::{self, Report};
use rock_core::elf::{self, Elf, Version};
use rock_core::manifest::{self, Contents, Manifest};
use walkdir::WalkDir;

use super::{Assembly, Origin};
use crate::Usage;
use crate::pack::work_path;

impl Assembly {
    /// Makes `dist` hold exactly these files, audited. If it does already, it is not touched; nor
    /// is it if they fail their audit.
    pub(in crate::make) fn place(mut self, dist: &Path) -> Result<(Manifest, Report)> {
        let work = work_path(dist);
        let (staging, old) = (work.join("new"), work.join("old"));
        if work.exists() {
            fs::remove_dir_all(&work)
                .with_context(|| format!("cannot remove {}", work.display()))?;
        }
        self.manifest.files = self.files().cloned().collect();
        if let Ok(present) = Manifest::read(dist) {
            // The floors follow from the files, so with equal files they are equal too.
            let mut same = self.manifest.clone();
            (same.glibc_floor, same.glibcxx_floor) =
                (present.glibc_floor.clone(), present.glibcxx_floor.clone());
            // An audit lets a whole part be absent.
            let is_there = |file: &manifest::File| dist.join(&file.path).symlink_metadata().is_ok();
            if same == present
                && present.files.iter().all(is_there)
                && let Ok(report) = audit::check(dist, None).and_then(Report::into_result)
            {
                return Ok((present, report));
            }
        }
        check_replaceable(dist, &self.manifest.line)?;
        let report = self.fill(&staging).inspect_err(|_| drop(fs::remove_dir_all(&work)))?;
        let swap = || {
            dist.exists().then(|| fs::rename(dist, &old)).transpose()?;
            fs::rename(&staging, dist)?;
            fs::remove_dir_all(&work)
        };
        swap().with_context(|| format!("cannot replace {}", dist.display()))?;
        Ok((self.manifest, report))
    }

    fn fill(&mut self, folder: &Path) -> Result<Report> {
        let newest =
            [("GLIBC", &self.series.compiler.glibc), ("GLIBCXX", &self.series.compiler.glibcxx)];
        for (path, (file, origin)) in &self.files {
            let to = folder.join(path);
            // Copies, not hard links: an edit in a dist must not reach the cache.
            let copy = || {
                fs::create_dir_all(to.parent().unwrap_or(folder))?;
                match (&file.contents, origin) {
                    (Contents::Link { link }, _) => symlink(link, &to).map(|()| Vec::new()),
                    (_, Origin::Copy(from)) => fs::copy(from, &to).and_then(|_| fs::read(&to)),
                    (_, Origin::Text(text)) => fs::write(&to, text).map(|()| Vec::new()),
                }
            };
            let bytes = copy().with_context(|| match origin {
                Origin::Copy(from) => format!("cannot copy {} to {}", from.display(), to.display()),
                Origin::Text(_) => format!("cannot write {}", to.display()),
            })?;
            if bytes.starts_with(elf::MAGIC) {
                let (elf, manifest) = (Elf::parse(&bytes)?, &mut self.manifest);
                let mut components = manifest.components.iter();
                let has_own_floor =
                    components.any(|it| it.name == file.component && it.glibc_floor.is_some());
                let glibc = (!has_own_floor).then_some(&mut manifest.glibc_floor);
                let floors = [glibc, Some(&mut manifest.glibcxx_floor)];
                for (floor, (series, limit)) in floors.into_iter().zip(newest) {
                    let Some(floor) = floor else { continue };
                    let needed = elf.highest_version(series)?;
                    check_symbols(path, series, needed.as_ref(), limit)?;
                    *floor = floor.take().max(needed);
                }
            }
        }
        self.manifest.write(folder)?;
        Ok(audit::check(folder, None)?.into_result()?)
    }
}

fn check_symbols(path: &Path, series: &str, needed: Option<&Version>, limit: &str) -> Result<()> {
    match needed.filter(|needed| Some(*needed) > Version::parse(limit).as_ref()) {
        Some(needed) => {
            bail!("{} needs {series}_{needed}; a dist may need {limit} at most", path.display())
        }
        None => Ok(()),
    }
}

/// Refuses to replace a folder that holds anything but the unchanged files of a dist of this series.
pub(in crate::make) fn check_replaceable(dist: &Path, line: &str) -> Result<(), Usage> {
    let refuse = |why: String| {
        Err(Usage(format!("{} {why}; move it away, or choose another --out", dist.display())))
    };
    if dist.symlink_metadata().is_ok_and(|found| !found.is_dir()) {
        return refuse("is not a folder".into());
    }
    let mut listed = BTreeMap::new();
    if dist.join(manifest::PATH).exists() {
        let manifest = match Manifest::read(dist) {
            Ok(manifest) => manifest,
            Err(error) => return refuse(format!("cannot be updated: {error}")),
        };
        if let Some(other) = manifest.components.iter().find(|component| component.line != line) {
            return refuse(format!(
                "holds {} of ROCm {}, and this is {line}",
                other.name, other.line
            ));
        }
        listed.extend(manifest.files.into_iter().map(|file| (file.path, file.contents)));
    }
    for entry in dist.exists().then(|| WalkDir::new(dist)).into_iter().flatten() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => return refuse(format!("cannot be read: {error}")),
        };
        let path = entry.path().strip_prefix(dist).unwrap_or(entry.path());
        if entry.file_type().is_dir() || path == Path::new(manifest::PATH) {
            continue;
        }
        let is_unchanged = |made: &Contents| {
            manifest::File::describe(dist, path, "").is_ok_and(|found| found.contents == *made)
        };
        let what = match listed.get(path) {
            Some(made) if is_unchanged(made) => continue,
            Some(_) => "has changed since the dist was made",
            None => "no dist put there",
        };
        return refuse(format!("holds {}, which {what} and which would be lost", path.display()));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::MetadataExt;
    use std::path::PathBuf;

    use rock_build::Series;
    use rock_core::TargetSet;

    use super::*;

    /// Places a dist of one header with this text under `root`.
    fn place(root: &Path, text: &str) -> Result<PathBuf> {
        fs::write(root.join("built.h"), text).unwrap();
        let mut assembly =
            Assembly::new(&rock_build::Series::built_in(), &TargetSet::resolve("gfx1036").unwrap());
        assembly.manifest.components.push(manifest::Component::new(
            "hip",
            "1",
            Series::built_in().name(),
        ));
        assembly.add_file("hip", "include/a.h".as_ref(), &root.join("built.h"))?;
        assembly.place(&root.join("dist")).map(|_| root.join("dist"))
    }

    #[test]
    fn a_dist_is_left_alone_if_it_is_current_and_completed_if_a_file_is_missing() {
        let root = tempfile::tempdir().unwrap();
        let header = place(root.path(), "one").unwrap().join("include/a.h");
        let first = fs::File::open(&header).unwrap();
        place(root.path(), "one").unwrap();
        assert_eq!(header.metadata().unwrap().ino(), first.metadata().unwrap().ino());

        fs::remove_file(&header).unwrap();
        place(root.path(), "one").unwrap();
        assert_eq!(fs::read_to_string(&header).unwrap(), "one");
        place(root.path(), "two").unwrap();
        assert_eq!(fs::read_to_string(&header).unwrap(), "two");
    }

    #[test]
    fn files_that_fail_their_audit_do_not_replace_a_sound_dist() {
        let root = tempfile::tempdir().unwrap();
        let dist = place(root.path(), "one").unwrap();
        let mut assembly =
            Assembly::new(&rock_build::Series::built_in(), &TargetSet::resolve("gfx1036").unwrap());
        let library =
            assembly.add_file("blas", "lib/libblas.so".as_ref(), &root.path().join("built.h"));
        library.unwrap().device_code = true;
        assert!(assembly.place(&dist).unwrap_err().to_string().contains("libblas.so"));
        assert!(audit::check(&dist, None).unwrap().passed() && dist.join("include/a.h").exists());
    }

    #[test]
    fn a_file_that_needs_too_new_a_system_is_refused() {
        let check =
            |needed| check_symbols("a".as_ref(), "GLIBC", Version::parse(needed).as_ref(), "2.28");
        assert!(check("2.4").is_ok() && check("2.28").is_ok());
        assert!(check("2.34").unwrap_err().to_string().contains("GLIBC_2.34"));
    }

    #[test]
    fn a_users_file_in_the_dist_is_never_deleted() {
        let root = tempfile::tempdir().unwrap();
        let notes = place(root.path(), "one").unwrap().join("notes.txt");
        fs::write(&notes, "mine").unwrap();
        assert!(place(root.path(), "two").unwrap_err().to_string().contains("notes.txt"));
        assert!(notes.exists());
    }

    #[test]
    fn a_file_that_the_user_has_changed_is_never_overwritten() {
        let root = tempfile::tempdir().unwrap();
        let header = place(root.path(), "one").unwrap().join("include/a.h");
        fs::write(&header, "eno").unwrap();
        for text in ["one", "two"] {
            let message = place(root.path(), text).unwrap_err().to_string();
            assert!(message.contains("include/a.h, which has changed"), "{message}");
        }
        assert_eq!(fs::read_to_string(&header).unwrap(), "eno");
    }

    #[test]
    fn folders_beside_the_dist_are_the_users() {
        let root = tempfile::tempdir().unwrap();
        let beside =
            ["partial", "replaced", "old"].map(|it| root.path().join(format!("dist.{it}")));
        beside.iter().for_each(|folder| fs::create_dir(folder).unwrap());
        place(root.path(), "one").and_then(|_| place(root.path(), "two")).unwrap();
        assert!(beside.iter().all(|folder| folder.exists()));
        assert!(!work_path(&root.path().join("dist")).exists());
    }

    #[test]
    fn a_component_of_another_line_in_the_folder_stops_the_build() {
        let root = tempfile::tempdir().unwrap();
        let dist = place(root.path(), "one").unwrap();
        let message = check_replaceable(&dist, "7.0").unwrap_err().0;
        assert!(message.contains("holds hip of ROCm 6.4"), "{message}");
    }
}

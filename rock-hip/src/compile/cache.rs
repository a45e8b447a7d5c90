//! Where a compilation's result is cached: `rtc-v1/TARGET/KEY`.

use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::{env, fs};

use rock_core::cache::Entry;

use super::Input;
use crate::Arch;

const FOLDER: &str = "rtc-v1";

/// Options that make the compiler read files that the key does not cover.
const READS_FILES: [&str; 7] = ["I", "include", "isystem", "iquote", "imacros", "pre-include", "@"];

/// Variables through which hipRTC gets options that the key does not cover.
const ADD_OPTIONS: [&str; 2] = ["HIPRTC_COMPILE_OPTIONS_APPEND", "HIPRTC_LINK_OPTIONS_APPEND"];

/// `None` if this compilation must not be cached.
pub(super) fn entry(root: &Path, compiler: &Path, arch: &Arch, input: &Input) -> Option<Entry> {
    let mut options = input.options.iter().map(|option| option.to_string_lossy());
    if options.any(|o| READS_FILES.iter().any(|r| o.trim_start_matches('-').starts_with(r))) {
        return None;
    }
    if ADD_OPTIONS.iter().filter_map(env::var_os).any(|options| !options.is_empty()) {
        return None;
    }
    // hipRTC reports the same version in every release, so its file identifies it.
    let compiler = fs::canonicalize(compiler).ok()?;
    let file = fs::metadata(&compiler).ok()?;
    let mut key = compiler.as_os_str().as_bytes().to_vec();
    key.extend(format!("\0{} {}.{}\0", file.len(), file.mtime(), file.mtime_nsec()).bytes());
    for list in [&input.names, &input.texts, &input.options] {
        key.extend(list.len().to_le_bytes());
        list.iter().for_each(|string| key.extend(string.as_bytes_with_nul()));
    }
    let target = arch.to_string().replace([':', '/', '.'], "_");
    Some(Entry::for_inputs(&root.join(FOLDER).join(target), &key))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::Source;

    fn entry(root: &Path, source: &Source<'_>, arch: &str) -> Option<Entry> {
        let arch = arch.parse().unwrap();
        super::entry(root, &root.join("compiler"), &arch, &source.input(&arch).unwrap())
    }

    fn root() -> tempfile::TempDir {
        let root = tempfile::tempdir().unwrap();
        fs::write(root.path().join("compiler"), "one").unwrap();
        root
    }

    #[test]
    fn whatever_changes_the_code_changes_the_entry() {
        let root = root();
        let path = |source: &Source<'_>, arch| entry(root.path(), source, arch).unwrap();
        let base = Source::new("a", "text");
        assert_eq!(path(&base, "gfx803"), path(&base.clone(), "gfx803"));
        let mut paths = vec![
            path(&base, "gfx803"),
            path(&base, "gfx906"),
            path(&base, "gfx906:xnack+"),
            path(&Source::new("a", "other"), "gfx803"),
            path(&base.clone().option("-DA"), "gfx803"),
            path(&base.clone().header("h", "1"), "gfx803"),
            path(&base.clone().header("h", "2"), "gfx803"),
            path(&base.clone().header("g", "2"), "gfx803"),
        ];
        fs::write(root.path().join("compiler"), "a newer one").unwrap();
        paths.push(path(&base, "gfx803"));
        assert_eq!(paths.iter().collect::<HashSet<_>>().len(), paths.len());
        assert!(entry(root.path(), &base.option("-Iinclude"), "gfx803").is_none());
    }
}

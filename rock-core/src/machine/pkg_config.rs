//! The library folders that pkg-config's files give for ROCm.
//!
//! The files are read here, because the search runs inside users' programs and over other
//! machines' trees, where no `pkg-config` may be started.

use std::env;
use std::path::{Path, PathBuf};

use super::Machine;

/// AMD's own packages carry only the last; distributions and sites add the others.
const PACKAGES: [&str; 7] =
    ["hip", "amdhip64", "libamdhip64", "rocm", "rocblas", "hsa-runtime64", "libhsakmt"];
/// The most lines read of a file, and the most bytes that a value may expand to.
const LIMIT: usize = 4096;

/// By the files in the folders that pkg-config's variables name.
pub(super) fn asked_for(machine: &Machine) -> Vec<PathBuf> {
    let folders = ["PKG_CONFIG_PATH", "PKG_CONFIG_LIBDIR"].map(|name| machine.paths_in(name));
    library_folders(machine, &folders.concat())
}

/// By the files in pkg-config's usual folders, which `PKG_CONFIG_LIBDIR` replaces.
pub(super) fn by_default(machine: &Machine) -> Vec<PathBuf> {
    if machine.variable("PKG_CONFIG_LIBDIR").is_some() {
        return Vec::new();
    }
    let multiarch = format!("lib/{}-linux-gnu", env::consts::ARCH);
    let folders = ["/usr/local", "/usr"].map(|prefix| {
        [&multiarch, "lib64", "lib", "share"]
            .map(|lib| Path::new(prefix).join(lib).join("pkgconfig"))
    });
    library_folders(machine, folders.as_flattened())
}

fn library_folders(machine: &Machine, folders: &[PathBuf]) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for folder in folders {
        let texts =
            PACKAGES.iter().flat_map(|name| machine.text(folder.join(format!("{name}.pc"))));
        for path in texts.filter_map(|text| library_folder(&text, &folder.to_string_lossy())) {
            let path = machine.own_path(&path);
            if !found.contains(&path) {
                found.push(path);
            }
        }
    }
    found
}

/// The first `-L` of `Libs`, or else `libdir`, of a file that lies in `folder`.
fn library_folder(text: &str, folder: &str) -> Option<PathBuf> {
    let mut variables = vec![("pcfiledir", folder.replace(' ', "\\ "))];
    let mut linked = None;
    for line in text.lines().take(LIMIT).filter_map(|line| line.split('#').next()) {
        let Some(at) = line.find(['=', ':']) else { continue };
        let (name, value) = (line[..at].trim(), expand(line[at + 1..].trim(), &variables)?);
        if line[at..].starts_with('=') {
            variables.push((name, value));
        } else if name == "Libs" {
            linked =
                words(&value).iter().find_map(|word| Some(word.strip_prefix("-L")?.to_owned()));
        }
    }
    let libdir = || Some(words(&expand("${libdir}", &variables)?).join(" "));
    let absolute = |path: Option<String>| path.map(PathBuf::from).filter(|it| it.is_absolute());
    absolute(linked).or_else(|| absolute(libdir()))
}

fn expand(mut value: &str, variables: &[(&str, String)]) -> Option<String> {
    let mut expanded = String::new();
    while let Some((before, rest)) = value.split_once("${") {
        let Some((name, after)) = rest.split_once('}') else { break };
        let known = variables.iter().rev().find(|(known, _)| *known == name);
        expanded.extend([before, known.map_or("", |(_, value)| value)]);
        if expanded.len() > LIMIT {
            return None;
        }
        value = after;
    }
    Some(expanded + value)
}

/// Splits at blanks that are neither quoted nor escaped.
fn words(value: &str) -> Vec<String> {
    let (mut words, mut word, mut quoted) = (Vec::new(), String::new(), false);
    let mut characters = value.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => word.extend(characters.next()),
            '"' | '\'' => quoted = !quoted,
            ' ' | '\t' if !quoted => words.push(std::mem::take(&mut word)),
            _ => word.push(character),
        }
    }
    words.push(word);
    words
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn the_folder_is_read_however_the_file_gives_it() {
        for (text, expected) in [
            ("prefix=/r\nlibdir=${prefix}/lib\nLibs: -L${libdir} -lamdhip64\n", Some("/r/lib")),
            ("prefix = /r # here\r\nlibdir = ${prefix}/lib64\r\nLibs: -lx\r\n", Some("/r/lib64")),
            ("libdir=${pcfiledir}/..\nURL: a=b\nLibs: -L${libdir}", Some("/my pc/..")),
            ("libdir=/a b\nLibs: -lx -L\"${libdir}\"", Some("/a b")),
            ("libdir=/a\\ b", Some("/a b")),
            ("libdir=lib\nLibs: -L${undefined}", None),
            (&format!("libdir=/a\n{}", "libdir=${libdir}${libdir}\n".repeat(60)), None),
        ] {
            assert_eq!(library_folder(text, "/my pc"), expected.map(PathBuf::from), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1036),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_text_gives_an_absolute_folder_or_none(text in r#"(libdir|Libs|-L|\$\{|[}=:/é"\\ #\n]){0,24}"#) {
            prop_assert!(library_folder(&text, "/pc").is_none_or(|path| path.is_absolute()));
        }
    }
}

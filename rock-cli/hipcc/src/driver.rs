//! `hipcc`: starts clang with C++ files read as HIP, and with defaults for what is left out.
//!
//! No shell is involved, so each argument reaches clang as it was given.

use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;

use crate::dist::{self, Dist};
use crate::{Result, exec, print};

const HIP_SOURCES: [&str; 7] = ["hip", "cu", "cuh", "cpp", "cc", "cxx", "C"];

/// Options after which clang does not link.
const WITHOUT_LINKING: [&str; 9] = [
    "-c",
    "-S",
    "-E",
    "-M",
    "-MM",
    "-fsyntax-only",
    "--cuda-device-only",
    "--offload-device-only",
    "--emit-static-lib",
];

/// Options whose value is the next argument, which is then neither an input nor an option.
const WITH_VALUE: &str = "-o -I -L -l -D -U -B -F -T -u -e -z -MF -MT -MQ -MJ -include -imacros \
    -include-pch -isystem -isystem-after -iquote -idirafter -iprefix -iwithprefix -isysroot \
    -iwithprefixbefore -ivfsoverlay --sysroot -target -mllvm -rpath --param --config --output \
    -dependency-file -resource-dir -working-directory --serialize-diagnostics -dumpdir";

/// The user's arguments as clang gets them, and what they have settled.
#[derive(Debug, Default)]
struct Request {
    arguments: Vec<OsString>,
    has_input: bool,
    has_target: bool,
    has_level: bool,
    skips_linking: bool,
}

pub(crate) fn run(dist: &Dist, arguments: &[OsString]) -> Result<()> {
    let variable = |name| env::var_os(name).unwrap_or_default();
    let platform = variable("HIP_PLATFORM");
    if !["", "amd", "hcc"].iter().any(|known| platform == *known) {
        return Err(format!("HIP_PLATFORM is {}; this hipcc serves only amd", platform.display()));
    }
    match arguments {
        [] => return Err("no input files; try `hipcc kernel.hip -o kernel`".to_owned()),
        [only] if only == "--short-version" => return print(dist.hip_version()? + "\n"),
        [only] if only == "--version" => print(format!("HIP version: {}\n", dist.hip_version()?))?,
        _ => {}
    }
    let mut request = Request::default();
    request.read(arguments);
    request.read(&split(&variable("HIPCC_COMPILE_FLAGS_APPEND")));
    if !request.skips_linking {
        request.read(&split(&variable("HIPCC_LINK_FLAGS_APPEND")));
    }
    let mut targets = dist::words(&variable("HCC_AMDGPU_TARGET").to_string_lossy());
    if targets.is_empty() {
        targets = dist.targets()?;
    }
    let mut clang = Command::new(dist.clang_folder()?.join("clang++"));
    clang.args(request.with_defaults(&dist.root, &targets));
    if !["", "0"].iter().any(|off| variable("HIPCC_VERBOSE") == *off) {
        eprintln!("hipcc-cmd: {clang:?}");
    }
    exec(&mut clang)
}

fn split(flags: &OsStr) -> Vec<OsString> {
    let words = flags.as_bytes().split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    words.map(|word| OsStr::from_bytes(word).to_owned()).collect()
}

impl Request {
    fn read(&mut self, arguments: &[OsString]) {
        // `-x` holds for all later inputs: the user's until `-x none`, and ours until we change it.
        // An earlier list may have left any in force, so this one's first input says its own.
        let mut is_users_language = false;
        let mut ours = self.arguments.is_empty().then_some("none");
        let mut arguments = arguments.iter();
        let mut only_inputs = false;
        while let Some(argument) = arguments.next() {
            let text = argument.to_string_lossy();
            if only_inputs || text == "-" || !text.starts_with('-') {
                let language = language(argument.as_ref());
                if !is_users_language && Some(language) != ours {
                    ours = Some(language);
                    self.arguments.extend(["-x".into(), language.into()]);
                }
                let is_like_option = only_inputs && text.starts_with('-');
                let folder = Path::new(if is_like_option { "." } else { "" });
                self.arguments.push(folder.join(argument).into());
                self.has_input = true;
            } else if text == "--" {
                only_inputs = true;
            } else if let Some(joined) = text.strip_prefix("-x") {
                let separate = joined.is_empty().then(|| arguments.next()).flatten();
                let language = separate.map_or(joined.into(), |name| name.to_string_lossy());
                (is_users_language, ours) = (language != "none", Some("none"));
                self.arguments.extend([argument].into_iter().chain(separate).cloned());
            } else if text.starts_with("-X") || WITH_VALUE.split(' ').any(|option| option == text) {
                self.arguments.extend([argument].into_iter().chain(arguments.next()).cloned());
            } else {
                self.read_option(argument, &text);
            }
        }
    }

    fn read_option(&mut self, option: &OsStr, text: &str) {
        let mut spellings = ["--offload-arch=", "--amdgpu-target=", "--cuda-gpu-arch="].into_iter();
        if let Some(targets) = spellings.find_map(|spelling| text.strip_prefix(spelling)) {
            self.has_target = true;
            // Of a list, clang 21 silently compiles only the first.
            let options = targets.split(',').map(|it| format!("--offload-arch={it}").into());
            return self.arguments.extend(options);
        }
        let renamed = (text == "--genco").then_some("--offload-device-only");
        let text = renamed.unwrap_or(text);
        self.has_level |= text.starts_with("-O");
        self.skips_linking |= WITHOUT_LINKING.contains(&text);
        self.arguments.push(renamed.map_or(option.to_owned(), Into::into));
    }

    /// Ours come first, so that the user's override them.
    fn with_defaults(self, root: &Path, targets: &[String]) -> Vec<OsString> {
        if !self.has_input {
            return self.arguments;
        }
        let mut all: Vec<OsString> = vec!["--start-no-unused-arguments".into()];
        // HIP's headers define it for HIP, and need it in C.
        all.push("-D__HIP_PLATFORM_AMD__=1".into());
        all.extend((!self.has_level).then(|| "-O3".into()));
        let targets = targets.iter().filter(|_| !self.has_target);
        all.extend(targets.map(|target| format!("--offload-arch={target}").into()));
        if !self.skips_linking {
            all.extend(["--hip-link".into(), "-L".into(), root.join("lib").into()]);
            // Not -Wl, which splits a path at its commas.
            all.extend(["-Xlinker", "-rpath", "-Xlinker"].map(Into::into));
            all.push(root.join("lib").into());
        }
        all.push("--end-no-unused-arguments".into());
        all.extend(self.arguments);
        all
    }
}

/// clang++ by itself would take a C++ file for host code, a .cu file for CUDA, and C for C++.
fn language(input: &Path) -> &'static str {
    match input.extension().and_then(OsStr::to_str) {
        Some("c") => "c",
        Some(extension) if HIP_SOURCES.contains(&extension) => "hip",
        _ => "none",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What hipcc adds to a command line, and the line itself as clang gets it.
    fn translate(line: &str) -> (String, String) {
        let mut request = Request::default();
        request.read(&split(line.as_ref()));
        let all = request.with_defaults("/d".as_ref(), &["gfx803".into(), "gfx1036".into()]);
        let all = all.join(" ".as_ref()).into_string().unwrap();
        let (ours, theirs) = all.split_once("--end-no-unused-arguments ").unwrap_or(("", &all));
        (ours.to_owned(), theirs.to_owned())
    }

    #[test]
    fn each_input_is_read_in_its_own_language() {
        for (line, expected) in [
            ("a.cpp b.cu c.o d.c -lm", "-x hip a.cpp b.cu -x none c.o -x c d.c -lm"),
            ("-x c++ a.cpp -x none b.cpp", "-x c++ a.cpp -x none -x hip b.cpp"),
            ("a.cpp -xc++ b.cpp -xnone c.cpp", "-x hip a.cpp -xc++ b.cpp -xnone -x hip c.cpp"),
            ("a.o -o b.cpp -MT c.cpp -include d.cuh", "a.o -o b.cpp -MT c.cpp -include d.cuh"),
            ("-c -- -a.hip", "-c -x hip ./-a.hip"),
        ] {
            assert_eq!(translate(line).1, expected);
        }
    }

    #[test]
    fn a_library_among_the_appended_flags_is_not_read_as_the_last_sources_language() {
        for line in ["a.hip", "-x hip a.txt"] {
            let mut request = Request::default();
            [line, "-g", "-lm libb.a"].iter().for_each(|list| request.read(&split(list.as_ref())));
            assert!(
                request.arguments.ends_with(&split("-g -lm -x none libb.a".as_ref())),
                "{line}"
            );
        }
    }

    #[test]
    fn a_default_gives_way_to_the_users_choice() {
        let defaults = translate("a.hip").0;
        assert!(defaults.contains("-O3 --offload-arch=gfx803 --offload-arch=gfx1036 --hip-link"));
        for (line, absent) in [
            ("a.hip -O0", "-O3"),
            ("a.hip --offload-arch=gfx900", "--offload-arch"),
            ("a.hip --amdgpu-target=gfx900", "--offload-arch"),
            ("a.hip -c", "-rpath"),
            ("a.hip --genco", "-rpath"),
        ] {
            assert!(defaults.contains(absent) && !translate(line).0.contains(absent), "{line}");
        }
        assert_eq!(translate("a.hip -Xlinker -E -Xlinker -O1").0, defaults);
    }

    #[test]
    fn each_target_of_a_list_gets_an_option_of_its_own() {
        for option in ["--offload-arch", "--amdgpu-target"] {
            let theirs = translate(&format!("a.o {option}=gfx803,gfx90a:xnack+")).1;
            assert_eq!(theirs, "a.o --offload-arch=gfx803 --offload-arch=gfx90a:xnack+");
        }
    }

    #[test]
    fn a_question_to_the_compiler_starts_no_link() {
        assert_eq!(translate("-v"), (String::new(), "-v".to_owned()));
    }

    #[test]
    fn arguments_stay_text() {
        let odd = [&b"-DA=\"b c\""[..], b"$(x);`y`.o", b"-I\xff", b"\xff*.o"];
        let odd = odd.map(|bytes| OsStr::from_bytes(bytes).to_owned());
        let mut request = Request::default();
        request.read(&odd);
        assert_eq!(request.arguments, odd);
    }
}

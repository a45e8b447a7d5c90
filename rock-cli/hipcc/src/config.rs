//! `hipconfig`: prints facts about the dist for build scripts.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use crate::dist::Dist;
use crate::{Result, print};

struct Fact {
    short: &'static str,
    long: &'static str,
    meaning: &'static str,
    value: fn(&Dist) -> Result<Vec<u8>>,
}

const FACTS: [Fact; 8] = [
    Fact {
        short: "-v",
        long: "--version",
        meaning: "HIP version",
        value: |dist| dist.hip_version().map(Into::into),
    },
    Fact { short: "-p", long: "--path", meaning: "HIP_PATH", value: root },
    Fact { short: "-R", long: "--rocmpath", meaning: "ROCM_PATH", value: root },
    Fact {
        short: "-l",
        long: "--hipclangpath",
        meaning: "HIP_CLANG_PATH",
        value: |dist| dist.clang_folder().map(bytes),
    },
    Fact { short: "-P", long: "--platform", meaning: "HIP_PLATFORM", value: |_| Ok("amd".into()) },
    Fact {
        short: "-c",
        long: "--compiler",
        meaning: "HIP_COMPILER",
        value: |_| Ok("clang".into()),
    },
    Fact { short: "-r", long: "--runtime", meaning: "HIP_RUNTIME", value: |_| Ok("rocclr".into()) },
    Fact { short: "-C", long: "--cpp_config", meaning: "CPP_CONFIG", value: host_flags },
];

pub(crate) fn run(dist: &Dist, arguments: &[OsString]) -> Result<()> {
    // Callers such as CMake take the output for a path as it is, so no newline ends it unasked.
    let mut ends_in_newline = io::stdout().is_terminal();
    let (mut lines, mut is_full) = (Vec::new(), false);
    for argument in arguments {
        match &*argument.to_string_lossy() {
            "-n" | "--newline" => ends_in_newline = true,
            "-f" | "--full" => is_full = true,
            "-h" | "--help" => return print(help()),
            flag => {
                let fact = FACTS.iter().find(|fact| [fact.short, fact.long].contains(&flag));
                let fact = fact.ok_or_else(|| format!("unknown option `{flag}`; see --help"))?;
                lines.push((fact.value)(dist)?);
            }
        }
    }
    if is_full || lines.is_empty() {
        ends_in_newline = true;
        let has_compiler = dist.clang_folder().is_ok();
        for fact in FACTS.iter().filter(|fact| has_compiler || fact.short != "-l") {
            lines.push([format!("{}: ", fact.meaning).into(), (fact.value)(dist)?].concat());
        }
    }
    lines.extend(ends_in_newline.then(Vec::new));
    print(lines.join(&b'\n'))
}

fn help() -> String {
    let row = |short, long, meaning| format!("  {short}, {long:<16}{meaning}\n");
    let mut text = String::from("Usage: hipconfig [OPTION]..\n\n");
    text.extend(FACTS.iter().map(|fact| row(fact.short, fact.long, fact.meaning)));
    text += &row("-f", "--full", "all of these, each with its name; the default");
    text + &row("-n", "--newline", "end the output with a newline")
}

fn root(dist: &Dist) -> Result<Vec<u8>> {
    Ok(bytes(dist.root.clone()))
}

/// What another compiler needs for HIP's host API. The path is escaped as pkg-config escapes it.
fn host_flags(dist: &Dist) -> Result<Vec<u8>> {
    let mut flags = b"-D__HIP_PLATFORM_AMD__= -I".to_vec();
    for byte in bytes(dist.root.join("include")) {
        let is_plain =
            byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"/._+-,:@=".contains(&byte);
        flags.extend((!is_plain).then_some(b'\\'));
        flags.push(byte);
    }
    Ok(flags)
}

fn bytes(path: PathBuf) -> Vec<u8> {
    path.into_os_string().into_vec()
}

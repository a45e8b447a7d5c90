//! Runs each parser in a process of its own, so that a panic, a signal and a broken cap are all
//! findings alike. That process writes each input to a file before it reads it.

mod mutation;
mod parsers;
mod samples;

use std::collections::HashSet;
use std::os::unix::fs::FileExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, fs, io, ptr};

use anyhow::{Context, Result, ensure};
use clap::builder::PossibleValuesParser;

use self::parsers::{PARSERS, Parser};
use self::samples::Samples;

/// An input may take this much CPU time. One that only waits is stopped after [`WAIT_SECONDS`].
const CPU_SECONDS: i64 = 10;
const WAIT_SECONDS: u32 = 600;
/// The most inputs that are kept to be damaged further.
const KEPT: usize = 2000;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The parsers [default: all]
    #[arg(value_parser = PossibleValuesParser::new(PARSERS.iter().map(|it| it.name)))]
    parsers: Vec<String>,
    /// How long to go on with each parser
    #[arg(long, default_value_t = 10)]
    seconds: u64,
    /// Give each this many inputs, however long that takes
    #[arg(long, conflicts_with = "seconds")]
    cases: Option<u64>,
    /// The same seed gives the same inputs
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The cap on memory, in MiB
    #[arg(long, default_value_t = 1024)]
    memory: u32,
    /// The folder that receives each finding
    #[arg(long, value_name = "DIR", default_value = "target/fuzz")]
    out: PathBuf,
    /// Read only this finding
    #[arg(long, value_name = "FILE", requires = "parsers")]
    replay: Option<PathBuf>,
    /// Be the process of one parser, given with the folder of the samples
    #[arg(long, hide = true, num_args = 2)]
    child: Vec<PathBuf>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    if let [name, folder] = &arguments.child[..] {
        let parser = PARSERS.iter().find(|it| name == it.name).context("no such parser")?;
        return feed(parser, folder, arguments);
    }
    let folder = tempfile::tempdir()?;
    Samples::make(folder.path()).context("cannot make the samples")?;
    let is_chosen =
        |name| arguments.parsers.is_empty() || arguments.parsers.iter().any(|it| it == name);
    let mut findings = 0;
    for name in PARSERS.iter().map(|parser| parser.name).filter(|&name| is_chosen(name)) {
        let input = folder.path().join("input");
        fs::write(&input, "")?;
        let mut child = Command::new(env::current_exe()?);
        child.args(env::args_os().skip(1)).args(["--child", name]).arg(folder.path());
        let status = child.env("TMPDIR", folder.path()).status()?;
        ensure!(status.code() != Some(1), "{name} could not be fuzzed");
        if !status.success() {
            let kept = arguments.out.join(format!("{name}-{}", arguments.seed));
            fs::create_dir_all(&arguments.out).and_then(|()| fs::copy(&input, &kept))?;
            let how = match status.signal() {
                Some(libc::SIGPROF | libc::SIGALRM) => "out of time".to_owned(),
                _ => status.to_string(),
            };
            println!("{name:<12} FAILED ({how}); add `{name} --replay {}`", kept.display());
            findings += 1;
        }
    }
    ensure!(findings == 0, "{findings} of the parsers failed");
    Ok(())
}

/// An input that ends in a new way has probably reached new code, so it is damaged further.
fn feed(parser: &Parser, folder: &Path, arguments: &Arguments) -> Result<()> {
    let samples = Samples::open(folder)?;
    let (seeds, record) = ((parser.seeds)(&samples)?, fs::File::create(folder.join("input"))?);
    cap_memory(u64::from(arguments.memory) << 20)?;
    let read = |input: &[u8]| {
        record.write_all_at(input, 0).and_then(|()| record.set_len(input.len() as u64))?;
        start_timers()?;
        io::Result::Ok((parser.read)(input, &samples))
    };
    if let Some(file) = &arguments.replay {
        let input = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
        println!("{}", read(&input)?.unwrap_or_else(|error| format!("refused: {error:#}")));
        return Ok(());
    }
    let mut random = fastrand::Rng::with_seed(arguments.seed);
    for seed in random.choose_multiple(&seeds, 64) {
        read(seed)?.context("a sound sample is refused")?;
    }

    let (mut kept, mut endings) = (Vec::new(), HashSet::new());
    let (began, mut cases, mut accepted) = (Instant::now(), 0, 0);
    while arguments.cases.map_or(began.elapsed().as_secs() < arguments.seconds, |all| cases < all) {
        let pool = if kept.is_empty() || random.bool() { &seeds } else { &kept };
        let [first, other] = [(); 2].map(|()| &pool[random.usize(..pool.len())]);
        let input = mutation::mutate(first, other, &mut random);
        let outcome = read(&input)?;
        (cases, accepted) = (cases + 1, accepted + u64::from(outcome.is_ok()));
        let ending = outcome.unwrap_or_else(|error| format!("{error:#}"));
        if endings.insert(gist(&ending)) && kept.len() < KEPT && input.len() < 1 << 17 {
            kept.push(input);
        }
    }
    let (name, seeds) = (parser.name, seeds.len());
    println!("{name:<12} {cases} inputs from {seeds} seeds; {accepted} accepted, none failed");
    Ok(())
}

/// The first words of a message, without its numbers and its paths.
fn gist(message: &str) -> String {
    let is_word = |word: &&str| word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    message.split([' ', ',', ':']).filter(is_word).take(16).collect()
}

fn cap_memory(bytes: u64) -> io::Result<()> {
    for (resource, most) in [(libc::RLIMIT_DATA, bytes), (libc::RLIMIT_CORE, 0)] {
        // SAFETY: the limit is a whole value, and is only read.
        checked(unsafe {
            libc::setrlimit(resource, &libc::rlimit { rlim_cur: most, rlim_max: most })
        })?;
    }
    Ok(())
}

/// Either one's signal ends the process.
fn start_timers() -> io::Result<()> {
    let [it_interval, it_value] =
        [0, CPU_SECONDS].map(|tv_sec| libc::timeval { tv_sec, tv_usec: 0 });
    // SAFETY: the timer is a whole value that is only read, and the old one is not asked for.
    checked(unsafe {
        libc::alarm(WAIT_SECONDS);
        libc::setitimer(
            libc::ITIMER_PROF,
            &libc::itimerval { it_interval, it_value },
            ptr::null_mut(),
        )
    })
}

fn checked(status: i32) -> io::Result<()> {
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

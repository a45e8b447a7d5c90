//! Builds the C programs, and runs them with or without the shim.

use std::ffi::OsString;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use tempfile::TempDir;

use crate::call::Gemm;

pub(crate) use rock_harness::dist;

/// The dist's shim by its open file, because `LD_PRELOAD` cannot hold a path that has a space.
pub(crate) fn shim() -> PathBuf {
    static OPEN: LazyLock<fs::File> =
        LazyLock::new(|| fs::File::open(dist().join("lib/librock_shim.so")).unwrap());
    format!("/proc/{}/fd/{}", std::process::id(), OPEN.as_raw_fd()).into()
}

/// A C program, ready to run.
pub(crate) struct Program {
    folder: TempDir,
    /// The program's file, and its arguments.
    words: Vec<PathBuf>,
    preloads: Vec<OsString>,
    variables: Vec<(&'static str, OsString)>,
}

/// What a run printed.
pub(crate) struct Report {
    /// For each call, what happened during it and its status.
    pub(crate) calls: Vec<String>,
    /// For each call, how many elements of C are wrong, if it was asked to verify them.
    pub(crate) wrong: Vec<Option<u64>>,
    pub(crate) log: String,
}

impl Program {
    fn new(libraries: Option<PathBuf>) -> Self {
        let folder = TempDir::new().unwrap();
        let libraries = libraries.unwrap_or_else(|| folder.path().to_owned());
        let inherited = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
        let path = env::join_paths([libraries].into_iter().chain(env::split_paths(&inherited)));
        let variables = vec![("LD_LIBRARY_PATH", path.unwrap())];
        Self { words: vec![folder.path().join("caller")], folder, preloads: Vec::new(), variables }
    }

    fn compile(
        &self,
        source: &str,
        output: &str,
        flags: &[&str],
        libraries: &[PathBuf],
    ) -> PathBuf {
        let path = self.folder.path().join(output);
        let mut cc = rock_harness::cc();
        cc.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/shim/c").join(source));
        cc.args(["-O1", "-fPIC", "-pthread", "-Wl,--allow-shlib-undefined", "-o"]).arg(&path);
        let output = cc.arg("-I").arg(dist().join("include")).args(flags).args(libraries);
        let output = output.arg("-ldl").output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        path
    }

    fn library(&self, source: &str, soname: &str) -> PathBuf {
        self.compile(source, soname, &["-shared", &format!("-Wl,-soname,{soname}")], &[])
    }

    /// Linked with stubs for HIP and rocBLAS.
    pub(crate) fn on_stubs() -> Self {
        let program = Self::new(None);
        let rocblas = program.library("rocblas.c", "librocblas.so.4");
        let hip = program.library("hip.c", "libamdhip64.so.6");
        program.compile("caller.c", "caller", &[], &[rocblas, hip]);
        program
    }

    /// A plug-in that brings the stubs along, with rocBLAS renamed as in a Python wheel.
    pub(crate) fn as_plugin() -> Self {
        let mut program = Self::new(None);
        let rocblas = program.library("rocblas.c", "librocblas-0a1b2c3d.so.9");
        let hip = program.library("hip.c", "libamdhip64.so.6");
        let plugin = program.compile("caller.c", "plugin.so", &["-shared"], &[rocblas, hip]);
        program.words = vec![program.compile("host.c", "host", &[], &[]), plugin];
        program
    }

    /// Linked with the dist's rocBLAS, and whichever HIP this process was given.
    pub(crate) fn on_rocblas() -> Self {
        Self::on_dist("caller.c", &[], &[])
    }

    /// c/inside.c, on the dist's rocSOLVER.
    pub(crate) fn inside(routine: &str) -> Self {
        let mut program = Self::on_dist("inside.c", &[], &["librocsolver.so"]);
        program.words.push(routine.into());
        program
    }

    /// c/workspace.c, on the dist's rocBLAS.
    pub(crate) fn with_workspace() -> Self {
        Self::on_dist("workspace.c", &[], &[])
    }

    /// c/harmless.c, on the dist's rocBLAS.
    pub(crate) fn harmless(circumstance: &str) -> Self {
        let mut program = Self::on_dist("harmless.c", &[], &[]);
        program.words.push(circumstance.into());
        program
    }

    pub(crate) fn words(&self) -> &[PathBuf] {
        &self.words
    }

    /// A plug-in that brings the dist's rocBLAS along.
    pub(crate) fn as_plugin_on_rocblas() -> Self {
        let mut program = Self::on_dist("caller.c", &["-shared"], &[]);
        program.words.insert(0, program.compile("host.c", "host", &[], &[]));
        program
    }

    fn on_dist(source: &str, flags: &[&str], more: &[&str]) -> Self {
        let lib = dist().join("lib");
        let mut program = Self::new(Some(lib.clone()));
        let names = more.iter().chain(&["librocblas.so.4", "libamdhip64.so.6"]);
        program.compile(source, "caller", flags, &names.map(|it| lib.join(it)).collect::<Vec<_>>());
        program.preloads.extend(env::var_os("LD_PRELOAD"));
        program
    }

    /// Started by the dist's `rock run`, with these options.
    pub(crate) fn under_rock_run(mut self, options: &[&str]) -> Self {
        let words = ["run"].iter().chain(options).chain(&["--"]).map(PathBuf::from);
        self.words.splice(..0, [dist().join("bin/rock")].into_iter().chain(words));
        self
    }

    /// With the hook of a second copy of the shim, as in a program that has rock-blas.
    pub(crate) fn with_another_hook(mut self) -> Self {
        let copy = self.folder.path().join("libother.so");
        fs::copy(shim(), &copy).unwrap();
        self.variables.push(("HOOK", copy.into()));
        self
    }

    /// Linked with the dist's rocBLAS, to which the stub for HIP shows a device.
    pub(crate) fn on_rocblas_without_gpu() -> Self {
        let mut program = Self::on_rocblas();
        program.preloads = vec![program.library("hip.c", "libdevice.so").into()];
        program
    }

    pub(crate) fn variable(mut self, name: &'static str, value: &str) -> Self {
        self.variables.push((name, value.into()));
        self
    }

    pub(crate) fn run(&self, calls: &[Gemm]) -> Report {
        self.run_preloading(Some(shim()), calls)
    }

    pub(crate) fn run_without_shim(&self, calls: &[Gemm]) -> Report {
        self.run_preloading(None, calls)
    }

    /// Returns what it printed, and its log.
    pub(crate) fn output(&self, shim: Option<PathBuf>, calls: &[Gemm]) -> [String; 2] {
        let input = self.folder.path().join("input");
        fs::write(&input, calls.iter().map(|call| format!("{call}\n")).collect::<String>())
            .unwrap();
        let preloads = shim.map(OsString::from).into_iter().chain(self.preloads.clone());
        let output = Command::new(&self.words[0])
            .args(&self.words[1..])
            .env("LD_PRELOAD", preloads.collect::<Vec<_>>().join(":".as_ref()))
            .env("ROCK_CACHE", env!("CARGO_TARGET_TMPDIR"))
            .env_remove("ROCK_LOG")
            .env_remove("ROCK_SHIM")
            .envs(self.variables.clone())
            .stdin(fs::File::open(input).unwrap())
            .output()
            .unwrap();
        let [text, log] =
            [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        assert!(output.status.success(), "{}\n{text}\n{log}", output.status);
        [text, log]
    }

    fn run_preloading(&self, shim: Option<PathBuf>, calls: &[Gemm]) -> Report {
        let [text, log] = self.output(shim, calls);
        let lines =
            text.lines().filter_map(|line| line.split_once("begin; ")?.1.split_once("; end"));
        let wrong = |after: &str| after.strip_suffix(" wrong")?.rsplit(' ').next()?.parse().ok();
        let (events, wrong) =
            lines.map(|(during, after)| (during.to_owned(), wrong(after))).unzip();
        let report = Report { calls: events, wrong, log };
        let threads = self.variables.iter().find(|(name, _)| *name == "THREADS");
        let threads = threads.map_or(1, |(_, count)| count.to_str().unwrap().parse().unwrap());
        assert_eq!(report.calls.len(), threads * calls.len(), "{text}");
        report
    }
}

impl Report {
    /// Requires that each of `calls` succeeded and was verified, and that the log has just one line
    /// for each, which begins with `entry_point` and holds `outcome`.
    #[track_caller]
    pub(crate) fn assert_right(&self, calls: &[Gemm], entry_point: &str, outcome: &str) {
        for (call, got) in calls.iter().cycle().zip(self.calls.iter().zip(&self.wrong)) {
            assert_eq!(got, (&"status 0".to_owned(), &Some(0)), "for {call}\n{}", self.log);
        }
        let is_expected = |line: &str| line.starts_with(entry_point) && line.contains(outcome);
        assert!(self.log.lines().all(is_expected), "{}", self.log);
        assert_eq!(self.log.lines().count(), self.calls.len(), "{}", self.log);
    }

    pub(crate) fn statuses(&self) -> Vec<u32> {
        let status = |call: &String| call.split_once("status ")?.1.split(';').next()?.parse().ok();
        self.calls.iter().map(|call| status(call).unwrap()).collect()
    }
}

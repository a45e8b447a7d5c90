//! Whole programs: the example, and the cache that one process leaves to the next.

use std::process::Command;
use std::{env, fs};

use rock_fft::{Complex32, Plan};

/// Standard output and standard error, of a command that must succeed.
fn output_of(command: &mut Command) -> [String; 2] {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let texts = [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text).into());
    assert!(output.status.success(), "{command:?}: {}\n{texts:?}", output.status);
    texts
}

#[test]
#[ignore = "needs rocFFT and rocRAND"]
fn the_poisson_solver_finds_a_potential_whose_laplacian_is_the_charge() {
    // `cargo test` builds the examples beside the tests.
    let program = env::current_exe().unwrap().parent().unwrap().with_file_name("examples/poisson");
    let [out, _] = output_of(&mut Command::new(program));
    let residual = out.trim_end().rsplit(' ').next().unwrap();
    assert!(residual.parse::<f64>().unwrap() < 1e-12, "{out}");
}

#[test]
#[ignore = "needs rocFFT"]
fn a_second_process_compiles_nothing_unless_the_cache_is_damaged() {
    const CHILD: &str = "ROCK_FFT_TEST_CHILD";
    if env::var_os(CHILD).is_some() {
        let spectrum = Plan::fft(&crate::stream(), 2)
            .unwrap()
            .apply(&ndarray::array![Complex32::ONE, Complex32::I]);
        assert_eq!(
            spectrum.unwrap().to_vec(),
            [Complex32::new(1.0, 1.0), Complex32::new(1.0, -1.0)]
        );
        return;
    }
    let cache = tempfile::tempdir().unwrap();
    let compilations = || {
        let mut child = Command::new(env::current_exe().unwrap());
        child.args(["--ignored", "--exact", std::thread::current().name().unwrap()]);
        child.env(CHILD, "1").env("ROCK_CACHE", cache.path()).env_remove("ROCFFT_RTC_CACHE_PATH");
        let [_, log] = output_of(child.env("ROCFFT_LAYER", "32"));
        log.matches("compile duration").count()
    };
    let first = compilations();
    assert!(first > 0);
    assert_eq!(compilations(), 0);

    let file = cache.path().join("fft-v1").read_dir().unwrap().next().unwrap().unwrap().path();
    let mut bytes = fs::read(&file).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    fs::write(file, bytes).unwrap();
    assert_eq!(compilations(), first);
}

//! Whole programs: the example, and the cache that one process leaves to the next.

use std::process::Command;
use std::{env, fs};

use rock_fft::{Complex32, Plan};
use rock_harness::{child, output_of};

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
    if child::is_child() {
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
        let [_, log] = child::again(|child| {
            child.env("ROCK_CACHE", cache.path()).env_remove("ROCFFT_RTC_CACHE_PATH");
            child.env("ROCFFT_LAYER", "32");
        });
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

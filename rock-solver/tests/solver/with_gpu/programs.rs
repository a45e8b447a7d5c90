//! Whole programs: the examples, and this one on libraries that cannot serve the device.

use std::io::Write;
use std::process::Command;
use std::{env, fs};

use rock_harness::{child, output_of};
use rock_solver::{ErrorKind, Solver};

/// `cargo test` builds the examples beside the tests, unless it is told to build only tests.
fn example(name: &str) -> String {
    let program =
        env::current_exe().unwrap().parent().unwrap().with_file_name("examples").join(name);
    assert!(program.exists(), "run `cargo build -p rock-solver --examples` first");
    let [out, _] = output_of(&mut Command::new(program));
    out
}

#[test]
#[ignore = "needs a GPU"]
fn the_quickstart_prints_its_solution() {
    // X = (Aᵀ B)⁻¹ B, where Aᵀ B is [[2, 6], [9, 23]].
    assert_eq!(example("quickstart"), "[[3.625, 7.250],\n [-1.375, -2.750]]\n");
}

#[test]
#[ignore = "needs a GPU"]
fn a_gpu_that_the_libraries_serve_solves_whatever_its_neighbours() {
    let best = rock_hip::Device::best().unwrap();
    let said = example("every_gpu");
    assert!(said.contains(&format!("{}: x = [1.0, 2.0]", best.arch())), "{said}");
}

#[test]
#[ignore = "needs a GPU"]
fn the_fit_finds_its_model() {
    assert!(example("least_squares").contains("rank 7 of 8"));
}

#[test]
#[ignore = "needs a GPU"]
fn the_pca_finds_its_sources() {
    assert!(example("pca").contains("3 numbers stand for 24"));
}

#[test]
#[ignore = "needs a GPU"]
fn a_rocblas_without_its_tensile_files_is_an_error() {
    if child::is_child() {
        let stream = rock_hip::Device::best().unwrap().stream().unwrap();
        let error = Solver::new(&stream).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        return println!("{error}");
    }

    // A copy of the library that bears the mark of a build with Tensile, in a folder with no files.
    let folder = tempfile::tempdir().unwrap();
    let copy = folder.path().join("librocblas.so");
    let mut file = fs::File::create(&copy).unwrap();
    std::io::copy(&mut fs::File::open(rock_blas_sys::LIBRARY.load().unwrap()).unwrap(), &mut file)
        .unwrap();
    file.write_all(b"rocblas_internal_tensile_is_initialized").unwrap();
    let mut preload = env::var_os("LD_PRELOAD").unwrap_or_default();
    preload.extend([" ".as_ref(), copy.as_os_str()]);

    let [said, _] = child::again(|child| {
        _ = child.env("LD_PRELOAD", preload).env("ROCBLAS_TENSILE_LIBPATH", folder.path())
    });
    assert!(said.contains("lacks Tensile files"), "{said}");
}

#[test]
#[ignore = "needs the emulator"]
fn a_rocsolver_without_code_for_the_device_is_an_error() {
    const OTHER: &str = "gfx1011";
    if env::var("ROCK_EMULATE").is_ok_and(|target| target == OTHER) {
        let stream = rock_hip::Device::best().unwrap().stream().unwrap();
        let error = Solver::new(&stream).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        return println!("{error}");
    }
    let [said, _] = child::again(|child| _ = child.env("ROCK_EMULATE", OTHER));
    assert!(said.contains("its kernels do not launch on") && said.contains(OTHER), "{said}");
}

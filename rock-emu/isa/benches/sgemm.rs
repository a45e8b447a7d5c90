//! Times the SGEMM of rock-kernels at 512 cubed, on one thread and on two.
//!
//! `ROCK_TEST_TOOLCHAIN=PREFIX cargo bench -p rock-emu-isa [-- GFX..]`

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use rock_emu_isa::{AddressSpace, Disassembler, Kernel, Launch, Program};

const SIZE: usize = 512;
const ROUNDS: usize = 40;

fn compile(toolchain: &Path, processor: &str) -> Result<Vec<u8>, Box<dyn Error>> {
    let (here, folder) = (Path::new(env!("CARGO_MANIFEST_DIR")), tempfile::tempdir()?);
    let output = folder.path().join("sgemm");
    let status = Command::new(toolchain.join("bin/clang++"))
        .args(["-xhip", "-std=c++17", "-O3", "-nogpuinc", "-nogpulib", "--offload-device-only"])
        .args(["--no-gpu-bundle-output", &format!("--offload-arch={processor}"), "-I"])
        .args([here.join("../../rock-kernels/hip"), here.join("benches/sgemm.hip")])
        .arg("-o")
        .arg(&output)
        .status()?;
    if !status.success() {
        return Err(format!("cannot compile for {processor}").into());
    }
    Ok(std::fs::read(output)?)
}

fn cpu_seconds() -> f64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is a valid place for the answer.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}

/// One dispatch's GFLOP/s: by the clock, and by CPU time, which a busy machine disturbs less.
fn speed(kernel: &Kernel, launch: &Launch) -> Result<[f64; 2], Box<dyn Error>> {
    let (start, used) = (Instant::now(), cpu_seconds());
    kernel.dispatch(launch)?;
    let seconds = [start.elapsed().as_secs_f64(), cpu_seconds() - used];
    Ok(seconds.map(|seconds| 2.0 * SIZE.pow(3) as f64 / seconds / 1e9))
}

fn main() -> Result<(), Box<dyn Error>> {
    let toolchain = std::env::var_os("ROCK_TEST_TOOLCHAIN").map(PathBuf::from);
    let toolchain = toolchain.ok_or("set ROCK_TEST_TOOLCHAIN to the prefix of a toolchain")?;
    let mut processors: Vec<_> = std::env::args().filter(|it| it.starts_with("gfx")).collect();
    if processors.is_empty() {
        processors = vec!["gfx1036".into(), "gfx803".into()];
    }

    // Small integers, so that the product is exact in any order.
    let matrix =
        |step: usize| Vec::from_iter((0..SIZE * SIZE).map(|at| (at * step % 11) as f32 - 5.0));
    let mut matrices = [matrix(3), matrix(7), matrix(0)];
    let entry = |at: usize| -> f32 {
        (0..SIZE)
            .map(|k| matrices[0][at % SIZE + k * SIZE] * matrices[1][at / SIZE * SIZE + k])
            .sum()
    };
    let expected = Vec::from_iter((0..SIZE * SIZE).map(entry));

    let (space, disassembler) =
        (AddressSpace::new(), Disassembler::search([toolchain.join("lib")]));
    let [a, b, c] = matrices.each_mut().map(|matrix| matrix.as_mut_ptr() as u64);
    for address in [a, b, c] {
        // SAFETY: the matrices outlive the space, and are looked at only between dispatches.
        unsafe { space.register(address, 4 * (SIZE * SIZE) as u64, "matrix") }?;
    }
    let grid = [(SIZE / 128).pow(2) as u32, 1, 1];
    let launch = Launch::new(grid, [256, 1, 1], bytemuck::cast_slice(&[a, b, c, SIZE as u64]));

    println!("GFLOP/s   vector bits   1 thread   2 threads   ratio   by CPU time");
    for processor in processors {
        let kernel = Program::load(&compile(&toolchain, &processor)?, &space, &disassembler)?
            .kernel("sgemm")?;
        for bits in [512, 256, 128] {
            // The best of each. The two take turns, so that a slow spell of the machine hits both.
            let mut speeds = [[0.0f64; 2]; 2];
            for threads in [1, 2].repeat(ROUNDS) {
                let launch = launch.clone().threads(threads).vector_bits(bits);
                matrices[2].fill(f32::NAN);
                let (now, best) = (speed(&kernel, &launch)?, &mut speeds[threads - 1]);
                *best = [best[0].max(now[0]), best[1].max(now[1])];
                assert!(matrices[2] == expected, "{processor} computed a wrong product");
            }
            let [[one, per_cpu_second], [two, _]] = speeds;
            println!(
                "{processor:<9} {:>11} {one:>10.1} {two:>11.1} {:>7.2} {per_cpu_second:>13.1}",
                format!("<= {bits}"),
                two / one
            );
        }
    }
    Ok(())
}

//! Times one large kernel on both front ends, in turn.
//!
//! `ROCM_PATH=DIST cargo bench -p rock-emu --bench front_ends`, with a dist that was made with `--dev`.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;

const TARGETS: [&str; 2] = ["gfx1036", "gfx803"];
const TURNS: usize = 3;

fn output(command: &mut Command) -> Result<String, Box<dyn Error>> {
    let output = command.output()?;
    if !output.status.success() {
        return Err(format!("{command:?}: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let dist = PathBuf::from(std::env::var_os("ROCM_PATH").ok_or("set ROCM_PATH to a dist")?);
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join("large");
    let mut hipcc = Command::new(dist.join("bin/hipcc"));
    hipcc.args(TARGETS.map(|target| format!("--offload-arch={target}")));
    output(
        hipcc
            .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/large.hip"))
            .arg("-o")
            .arg(&program),
    )?;

    println!("| target | HIP level | driver | ratio |\n|---|--:|--:|--:|");
    for target in TARGETS {
        let mut best = [f64::INFINITY; 2];
        for turn in 0..2 * TURNS {
            let mut rock = Command::new(dist.join("bin/rock"));
            rock.args(["run", "--emulate", target]).args((turn % 2 == 1).then_some("--driver"));
            let seconds: f64 = output(rock.arg("--").arg(&program))?.trim().parse()?;
            best[turn % 2] = best[turn % 2].min(seconds);
        }
        let [hip, driver] = best;
        println!("| {target} | {hip:.3} s | {driver:.3} s | {:.2} |", driver / hip);
    }
    Ok(())
}

//! The host's time for one GEMM call through the shim, the hook, and rocBLAS alone.
//!
//! All run on the dist that `ROCM_PATH` names, over the tests' stub for HIP, whose launches do
//! nothing. What remains is all of the checking, choosing and packing that a call costs.
//!
//! A second table has a process's first call, with an empty cache. That runs on the dist's real
//! runtime over the emulated driver, since most of it is the runtime loading the kernels.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, error};

type Result<T> = std::result::Result<T, Box<dyn error::Error>>;

fn main() -> Result<()> {
    let dist = PathBuf::from(env::var_os("ROCM_PATH").ok_or("set ROCM_PATH to a gfx1036 dist")?);
    let (dist, folder) = (dist.canonicalize()?, tempfile::tempdir()?);
    let compile = |source: &str, flags: &[&str]| {
        let mut cc = rock_harness::cc();
        cc.current_dir(&folder).arg(Path::new(env!("CARGO_MANIFEST_DIR")).join(source));
        cc.arg("-I").arg(dist.join("include")).arg("-L").arg(dist.join("lib"));
        output(cc.args(["-O2", "-fPIC", "-Wl,--allow-shlib-undefined"]).args(flags))
    };
    // By this name rock prefers it to the dist's HIP, which rocBLAS still needs to start.
    let stub = ["-shared", "-DQUIET", "-Wl,-soname,libamdhip64.so.7", "-o", "hip.so"];
    compile("tests/shim/c/hip.c", &stub)?;
    compile("benches/overhead/calls.c", &["-lrocblas", "-o", "calls"])?;

    let median = |preloads: &str, rock_shim: &str, shapes: u32| -> Result<f64> {
        let mut calls = Command::new(folder.path().join("calls"));
        calls.arg(shapes.to_string()).current_dir(&folder).env("LD_PRELOAD", preloads);
        calls.env("LD_LIBRARY_PATH", dist.join("lib")).env("ROCK_SHIM", rock_shim);
        let text = output(calls.env_remove("ROCK_LOG"))?;
        let mut times = text.lines().map(|line| Ok(line.parse()?)).collect::<Result<Vec<f64>>>()?;
        times.sort_by(f64::total_cmp);
        Ok(times[times.len() / 2])
    };
    println!("| shapes in turn | rocBLAS alone | shim | ratio | rocBLAS and hook | ratio |");
    println!("|--:|--:|--:|--:|--:|--:|");
    for shapes in [1, 1000] {
        let alone = median("./hip.so", "off", shapes)?;
        let shim = median("./hip.so:librock_shim.so", "shim", shapes)?;
        let hook = median("./hip.so", "hook", shapes)?;
        let [shim, hook] = [shim, hook].map(|time| format!("{time:.0} ns | {:.1}", time / alone));
        println!("| {shapes} | {alone:.0} ns | {shim} | {hook} |");
    }

    compile("benches/overhead/first.c", &["-lrocblas", "-lamdhip64", "-o", "first"])?;
    let first = |letter: &str, options: &[&str], rock_shim: &str| -> Result<f64> {
        let mut times = Vec::new();
        for _ in 0..5 {
            let (mut rock, cache) = (Command::new(dist.join("bin/rock")), tempfile::tempdir()?);
            rock.args(["run", "--emulate", "gfx1036", "--driver"]).args(options).arg("--");
            rock.arg(folder.path().join("first")).arg(letter).env("ROCK_CACHE", cache.path());
            times.push(output(rock.env("ROCK_SHIM", rock_shim).env_remove("ROCK_LOG"))?.parse()?);
        }
        times.sort_by(f64::total_cmp);
        Ok(times[times.len() / 2])
    };
    println!("\n| first call | rocBLAS alone | shim | rocBLAS and hook |\n|---|--:|--:|--:|");
    for (name, letter) in [("f32", "s"), ("f64", "d"), ("f16", "h")] {
        let (alone, hook) = (first(letter, &[], "off")?, first(letter, &[], "hook")?);
        let shim = first(letter, &["--shim"], "shim")?;
        println!("| {name} | {alone:.0} ms | {shim:.0} ms | {hook:.0} ms |");
    }
    Ok(())
}

/// Anything on standard error is a failure too: a call that was forwarded would be reported there.
fn output(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    if !output.status.success() || !output.stderr.is_empty() {
        let log = String::from_utf8_lossy(&output.stderr);
        return Err(format!("{command:?} failed ({}): {log}", output.status).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

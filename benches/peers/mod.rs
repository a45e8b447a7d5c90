//! Timing work on the device, and having Python time PyTorch and CuPy in the same way.

use std::collections::BTreeMap;
use std::process::Command;

use anyhow::{Result, ensure};
use rock_hip::Stream;

const CALLS: u32 = 20;

/// The median microseconds of `work` over nine rounds, after one that warms up.
pub(crate) fn time(stream: &Stream, mut work: impl FnMut() -> rock_hip::Result<()>) -> Result<f64> {
    let mut times = Vec::new();
    for _ in 0..10 {
        work()?;
        let start = stream.record()?;
        (0..CALLS).try_for_each(|_| work())?;
        times.push(stream.record()?.since(&start)? / CALLS);
    }
    times[1..].sort();
    Ok(times[5].as_secs_f64() * 1e6)
}

/// Each peer's microseconds for each row. If Python cannot time them, this says why, and there are none.
pub(crate) fn peers(arguments: &[String]) -> BTreeMap<String, Vec<f64>> {
    let run = || {
        let output = Command::new("python3")
            .args(["-c", include_str!("peers.py")])
            .args(arguments)
            .output()?;
        let said = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "{}", said.lines().last().unwrap_or_default());
        Ok(serde_json::from_slice(&output.stdout)?)
    };
    run()
        .inspect_err(|error| {
            eprintln!("no peers, which need Python with PyTorch and CuPy: {error}")
        })
        .unwrap_or_default()
}

/// Prints a row's name and time, and each peer's time and its multiple of ours.
pub(crate) fn print_row(
    name: &str,
    ours: f64,
    rest: &str,
    peers: &BTreeMap<String, Vec<f64>>,
    row: usize,
) {
    let peers = peers
        .iter()
        .map(|(peer, times)| format!("  {peer} {:6.0} µs, {:.2}x", times[row], times[row] / ours));
    println!("{name:<24} {ours:6.0} µs  {rest}{}", peers.collect::<String>());
}

//! The table of timings, and the figures that sum it up.

use rock_shapes::{Product, sum_up};

/// Seconds for one product.
pub(crate) struct Timing<'a> {
    pub(crate) product: &'a Product,
    pub(crate) ours: f64,
    pub(crate) peer: Option<f64>,
}

pub(crate) fn report(peer: &str, timings: &[Timing<'_>]) {
    if timings.is_empty() {
        return println!("No shape matches the filter.");
    }
    let has_peer = timings.iter().any(|timing| timing.peer.is_some());
    let peer_titles =
        if has_peer { format!(" {peer:>7} us  TFLOP/s   ratio") } else { String::new() };
    println!(
        "\n{:<24} {:<28} {:>10} {:>8}{peer_titles}",
        "shape", "ops m x n x k", "rock us", "TFLOP/s"
    );
    for Timing { product, ours, peer } in timings {
        let cells = |seconds: f64| {
            format!("{:>10.2} {:>8.2}", seconds * 1e6, product.operations() / seconds / 1e12)
        };
        let beside =
            peer.map_or(String::new(), |peer| format!(" {} {:>7.3}", cells(peer), peer / ours));
        println!("{:<24} {:<28} {}{beside}", product.name, product.describe(), cells(*ours));
    }
    if !has_peer {
        return println!("\nEvery result was checked. No peer was timed, so there are no ratios.");
    }
    println!(
        "\nEvery result was checked. A ratio is {peer}'s time over rock's: above 1, rock is faster."
    );
    let ratios = timings.iter().filter_map(|it| Some((it.product.input, it.peer? / it.ours)));
    print!("{}", sum_up(&Vec::from_iter(ratios)));
}

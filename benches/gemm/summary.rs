//! The table of timings, and the figures that sum it up.

use rock_benches::geometric_mean;
use rock_benches::shapes::Product;
use rock_kernels::DataType;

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
    let ratios = |wanted: &dyn Fn(DataType) -> bool| {
        let chosen = timings.iter().filter(|timing| wanted(timing.product.types.input()));
        Vec::from_iter(chosen.filter_map(|timing| Some(timing.peer? / timing.ours)))
    };
    if timings.iter().any(|timing| timing.product.types != timings[0].product.types) {
        sum_up("in all types, ", ratios(&|_| true));
    }
    // Single precision comes last, and is not named.
    for &input in DataType::INPUTS.iter().filter(|&&input| input != DataType::F32) {
        sum_up(&format!("in {input}, "), ratios(&|other| other == input));
    }
    sum_up("", ratios(&|input| input == DataType::F32));
}

fn sum_up(which: &str, mut ratios: Vec<f64>) {
    ratios.sort_by(f64::total_cmp);
    let (Some(least), count) = (ratios.first(), ratios.len()) else { return };
    let median = (ratios[(count - 1) / 2] + ratios[count / 2]) / 2.0;
    println!("{which}median {median:.3}, least {least:.3}");
    println!("{which}geometric mean of {count} ratios: {:.3}", geometric_mean(&ratios));
}

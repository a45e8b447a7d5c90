//! Ages and sizes as people type them.

use std::time::Duration;

const HOUR: u64 = 3600;
const DAY: u64 = 24 * HOUR;

/// `m` is left out: it could mean minutes or months.
pub(super) fn age(text: &str) -> Result<Duration, String> {
    let units = [("min minute", 60), ("h hour", HOUR), ("d day", DAY), ("w week", 7 * DAY)];
    let seconds = parse(text, &units).ok_or("write a number and min, h, d or w, such as 30d")?;
    Ok(Duration::from_secs(seconds))
}

pub(super) fn size(text: &str) -> Result<u64, String> {
    let decimal = [("b byte", 1), ("k kb", 1_000), ("m mb", 1_000_000), ("g gb", 1_000_000_000)];
    let binary = [("kib", 1 << 10), ("mib", 1 << 20), ("gib", 1 << 30), ("tib", 1 << 40)];
    let units = [&decimal[..], &binary, &[("t tb", 1_000_000_000_000)]].concat();
    Ok(parse(text, &units).ok_or("write a number and a unit, such as 800MB or 2.5GB")?)
}

/// Each of `units` has its names and its worth. Only a zero needs none.
fn parse(text: &str, units: &[(&str, u64)]) -> Option<u64> {
    let text = text.trim().to_ascii_lowercase();
    let digits = text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len());
    let (number, unit) = (text[..digits].parse::<f64>().ok()?, text[digits..].trim());
    let is_named = |names: &str| {
        names.split(' ').any(|name| unit == name || (name.len() > 2 && unit == format!("{name}s")))
    };
    match units.iter().find(|(names, _)| is_named(names)) {
        Some((_, worth)) => Some((number * *worth as f64).round() as u64),
        None => (number == 0.0 && unit.is_empty()).then_some(0),
    }
}

pub(super) fn ago(age: Duration) -> String {
    match age.as_secs() {
        seconds @ 0..HOUR => format!("{} min ago", seconds / 60),
        seconds @ HOUR..DAY => format!("{} h ago", seconds / HOUR),
        seconds => format!("{} d ago", seconds / DAY),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_spelling_reads_alike() {
        for text in ["14d", "2w", " 2 Weeks", "336h", "14 days", "20160min"] {
            assert_eq!(age(text), Ok(Duration::from_secs(14 * DAY)), "{text}");
        }
        for text in ["2.5GB", "2.5g", "2500 MB", "2500000000B"] {
            assert_eq!(size(text), Ok(2_500_000_000), "{text}");
        }
        assert_eq!((size("1GiB"), size("0")), (Ok(1 << 30), Ok(0)));
    }

    #[test]
    fn what_could_be_read_in_two_ways_is_refused() {
        assert!(["30", "3m", "", "d", "-1d", "1,5d", "1e3d"].iter().all(|text| age(text).is_err()));
        assert!(["5", "1,500MB", "GB", "1.2.3GB", "nanGB"].iter().all(|text| size(text).is_err()));
    }
}

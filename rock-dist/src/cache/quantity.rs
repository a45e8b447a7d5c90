//! Ages and sizes as people type them.

use std::time::Duration;

use bytesize::ByteSize;

const HOUR: u64 = 3600;
const DAY: u64 = 24 * HOUR;

pub(super) fn age(text: &str) -> Result<Duration, String> {
    let text = text.trim().to_ascii_lowercase();
    // `6m` could mean minutes or months.
    let age = humantime::parse_duration(&text).ok().filter(|_| !text.ends_with('m'));
    Ok(age.ok_or("write a number and min, h, d or w, such as 30d")?)
}

pub(super) fn size(text: &str) -> Result<u64, String> {
    let size = text.trim().parse::<ByteSize>().ok().map(|size| size.as_u64());
    // A bare `5` is unlikely to mean bytes.
    let size = size.filter(|&size| size == 0 || text.contains(char::is_alphabetic));
    Ok(size.ok_or("write a number and a unit, such as 800MB or 2.5GB")?)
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

//! A fixed part of a suite that is too large for the emulator, spread over all its tests.

use std::num::NonZeroUsize;

use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Sample {
    /// A GoogleTest filter.
    pub(super) cases: String,
    /// How many to take from each test.
    pub(super) each: NonZeroUsize,
}

/// Takes `each` cases of every test, at even distances, in a listing's order. Successive tests
/// start at different places, so the types of one routine together meet more of its parameters.
pub(super) fn thin(names: &[String], each: NonZeroUsize) -> Vec<String> {
    let mut taken = Vec::new();
    for (index, cases) in names.chunk_by(|a, b| test(a) == test(b)).enumerate() {
        let (all, wanted) = (cases.len(), each.get().min(cases.len()));
        // The golden ratio's multiples fill an interval more evenly than any others.
        let start = ((index as f64 * 0.618_034).fract() * all as f64) as usize;
        taken.extend((0..wanted).map(|nth| cases[(nth * all + start) / wanted].clone()));
    }
    taken
}

/// A case's name without the number of its parameters.
fn test(case: &str) -> &str {
    let numbered = case.rsplit_once('/').filter(|(_, number)| number.parse::<u32>().is_ok());
    numbered.map_or(case, |(test, _)| test)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_test_gives_its_share_from_all_of_its_range() {
        let numbered = |test: &'static str, count| (0..count).map(move |n| format!("{test}/{n}"));
        let mut names: Vec<String> = numbered("q/LU.s", 9).chain(numbered("q/LU.d", 9)).collect();
        names.extend(numbered("q/QR.s", 2).chain(["q/LOG.one".into(), "q/LOG.two".into()]));
        assert_eq!(
            thin(&names, NonZeroUsize::new(3).unwrap()).join(" "),
            "q/LU.s/0 q/LU.s/3 q/LU.s/6 q/LU.d/1 q/LU.d/4 q/LU.d/7 q/QR.s/0 q/QR.s/1 q/LOG.one q/LOG.two"
        );
    }
}

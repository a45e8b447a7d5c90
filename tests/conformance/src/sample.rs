//! A fixed part of a suite that is too large for the emulator, spread over all its tests.

use std::num::NonZeroUsize;

use anyhow::Result;
use regex::Regex;
use serde::Deserialize;

use super::gtest;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Sample {
    /// A GoogleTest filter.
    pub(super) cases: String,
    /// How many to take from each test.
    each: NonZeroUsize,
    /// Another seed takes other cases.
    #[serde(default)]
    seed: u32,
    /// The cases that take too long on the emulator, and so are never drawn.
    #[serde(default)]
    too_large: Vec<Limit>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Limit {
    /// A regular expression over a case's name and parameters. A case is too large if the numbers in
    /// the groups of some match have a product above `above`.
    product: String,
    above: f64,
}

impl Sample {
    /// The names drawn from a listing. `each` takes the place of the sample's own.
    pub(super) fn take(
        &self,
        listing: &[String],
        each: Option<NonZeroUsize>,
    ) -> Result<Vec<String>> {
        let mut lines: Vec<&String> = listing.iter().collect();
        for Limit { product, above } in &self.too_large {
            let pattern = Regex::new(product)?;
            let size = |found: regex::Captures<'_>| -> f64 {
                let groups = found.iter().skip(1).flatten();
                let numbers =
                    groups.flat_map(|group| group.as_str().split(|c: char| !c.is_ascii_digit()));
                numbers.filter_map(|number| number.parse::<f64>().ok()).product()
            };
            lines.retain(|line| pattern.captures_iter(line).all(|found| size(found) <= *above));
        }
        let names: Vec<_> = lines.into_iter().map(|line| gtest::name(line).to_owned()).collect();
        Ok(thin(&names, each.unwrap_or(self.each), self.seed))
    }
}

/// Takes `each` cases of every test, at even distances, in a listing's order. Successive tests
/// start at different places, so the types of one routine together meet more of its parameters.
pub(super) fn thin(names: &[String], each: NonZeroUsize, seed: u32) -> Vec<String> {
    let mut taken = Vec::new();
    for (index, cases) in names.chunk_by(|a, b| test(a) == test(b)).enumerate() {
        let (all, wanted) = (cases.len(), each.get().min(cases.len()));
        // The golden ratio's multiples fill an interval more evenly than any others.
        let start = (((index as f64 + f64::from(seed)) * 0.618_034).fract() * all as f64) as usize;
        taken.extend((0..wanted).map(|nth| cases[(nth * all + start) / wanted].clone()));
    }
    taken
}

/// A case's name without the number or the name of its parameters.
fn test(case: &str) -> &str {
    case.rsplit_once('/').filter(|(test, _)| test.contains('.')).map_or(case, |(test, _)| test)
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
            thin(&names, NonZeroUsize::new(3).unwrap(), 0).join(" "),
            "q/LU.s/0 q/LU.s/3 q/LU.s/6 q/LU.d/1 q/LU.d/4 q/LU.d/7 q/QR.s/0 q/QR.s/1 q/LOG.one q/LOG.two"
        );
    }

    #[test]
    fn large_cases_are_never_drawn_and_the_seed_chooses_among_the_rest() {
        let listing = ["a/b.c/len_4_4", "a/b.c/len_9_9", "a/b.c/len_8", "a/b.c/x  # len_99"]
            .map(String::from);
        let take = |seed: u32| {
            let text = format!(
                "cases = '*'\neach = 1\nseed = {seed}\ntoo-large = [{{ product = 'len_([0-9_]+)', above = 20 }}]"
            );
            toml::from_str::<Sample>(&text).unwrap().take(&listing, None).unwrap()
        };
        assert_eq!([take(0), take(1)], [["a/b.c/len_4_4"], ["a/b.c/len_8"]]);
    }
}

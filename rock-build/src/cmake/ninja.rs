//! Turns Ninja's status lines into a measure of progress.

use crate::recipe::Unit;

/// The value of `NINJA_STATUS` that [`Meter::read`] understands.
pub(super) const STATUS: &str = "[%f/%t] ";

/// What a step that is no unit is taken to cost, in seconds.
const PLAIN_SECONDS: u32 = 2;

/// Weighs finished steps by their cost: the slowest files start first, so a count would mislead.
pub(super) struct Meter<'a> {
    units: &'a [Unit],
    spent: u64,
    whole: u64,
}

impl<'a> Meter<'a> {
    pub(super) fn new(units: &'a [Unit]) -> Self {
        Self { units, spent: 0, whole: 0 }
    }

    /// Counts a line of a dry run, which lists the steps that are left.
    /// For the first, returns their number.
    pub(super) fn plan(&mut self, line: &str) -> Option<u64> {
        let (done, total, step) = parse(line)?;
        self.whole += self.seconds(step);
        (done == 1).then_some(total)
    }

    /// For a status line: the steps done, all the steps, and the finished share of the work.
    pub(super) fn read(&mut self, line: &str) -> Option<(u64, u64, f64)> {
        let (done, total, step) = parse(line)?;
        self.spent += self.seconds(step);
        let share = match self.units.is_empty() {
            true => done as f64 / total.max(1) as f64,
            false => self.spent as f64 / self.whole.max(self.spent) as f64,
        };
        Some((done, total, share))
    }

    fn seconds(&self, step: &str) -> u64 {
        let name = step.rsplit_once("/units/").and_then(|(_, file)| file.strip_suffix(".cpp.o"));
        let unit = self.units.iter().find(|unit| Some(unit.name.as_str()) == name);
        unit.map_or(PLAIN_SECONDS, |unit| unit.seconds.max(1)).into()
    }
}

fn parse(line: &str) -> Option<(u64, u64, &str)> {
    let (counts, step) = line.strip_prefix('[')?.split_once("] ")?;
    let (done, total) = counts.split_once('/')?;
    Some((done.parse().ok()?, total.parse().ok()?, step))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_unit_counts_for_its_cost() {
        let units =
            [Unit { name: "slow".into(), files: String::new(), host_only: false, seconds: 18 }];
        let lines = ["[1/2] Building CXX object a.dir/units/slow.cpp.o", "[2/2] Linking"];
        let mut meter = Meter::new(&units);
        assert_eq!(lines.map(|line| meter.plan(line)), [Some(2), None]);
        assert_eq!(meter.read("[[nodiscard]] int f();"), None);
        assert_eq!(lines.map(|line| meter.read(line)), [Some((1, 2, 0.9)), Some((2, 2, 1.0))]);
    }
}

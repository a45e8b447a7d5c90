//! Finding the costs with which the model best describes a row's timings.

use crate::catalog::{Cost, Row, Table};
use crate::plan::{Plan, Problem};
use crate::tuning::MOST;

/// The most that each cost may be. The last is a factor, which must not stand in for the others,
/// unless the built-in one is greater.
const LIMITS: [f32; 5] = [MOST, MOST, MOST, MOST, 12.0];

/// One timed product.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample {
    pub(crate) problem: Problem,
    pub(crate) plan: Plan,
    pub(crate) units: u32,
    /// The part of the time that any launch takes.
    pub(crate) floor: f32,
    pub(crate) nanoseconds: f32,
    /// From 0 to 1: how much its error matters.
    pub(crate) weight: f32,
}

impl Sample {
    /// The logarithm of the estimate over the timing.
    pub(crate) fn error(&self, table: &Table, row: &Row) -> f32 {
        let estimate = self.floor + self.problem.nanoseconds(table, self.units, row, &self.plan);
        (estimate / self.nanoseconds).ln()
    }
}

/// The costs of least squared error, weighted by a root of the time: large tiles differ by a
/// few percent, and the choice among them decides the longest products. The search starts from the
/// unweighted fit too, since the weighted one barely feels the costs that only short products show.
pub(crate) fn cost(table: &Table, row: &Row, samples: &[Sample]) -> Cost {
    let loss = |cost: [f32; 5], power: f32| -> f32 {
        let row = Row { cost: cost.into(), ..*row };
        samples
            .iter()
            .map(|it| it.weight * it.nanoseconds.powf(power) * it.error(table, &row).powi(2))
            .sum()
    };
    let (even, weighted) = (|cost| loss(cost, 0.0), |cost| loss(cost, 0.3));
    let built_in = <[f32; 5]>::from(row.cost).map(|cost| cost.max(1.0));
    let [first, second] = [built_in, search(built_in, even)].map(|start| search(start, weighted));
    if weighted(second) < weighted(first) { second } else { first }.into()
}

/// A search in ever finer factors. It moves costs singly, in opposed pairs and all together. One
/// that the samples say nothing of keeps its proportion.
fn search(mut best: [f32; 5], loss: impl Fn([f32; 5]) -> f32) -> [f32; 5] {
    let mut moves = vec![[1, 1, 1, 1, 0], [-1, -1, -1, -1, 0]];
    for (up, down) in (0..6).flat_map(|up| (0..6).map(move |down| (up, down))) {
        moves.push(std::array::from_fn(|at| i32::from(at == up) - i32::from(at == down)));
    }
    let mut limits = LIMITS;
    limits[4] = limits[4].max(best[4]);
    let mut least = loss(best);
    for (factor, moves) in [(1.5, &moves[..2]), (1.5, &moves), (1.1, &moves), (1.01f32, &moves)] {
        for _ in 0..200 {
            let (before, start) = (least, best);
            for powers in moves {
                let moved = |at: usize| (best[at] * factor.powi(powers[at])).clamp(1.0, limits[at]);
                let cost = std::array::from_fn(moved);
                let found = loss(cost);
                if found < least * 0.9999 {
                    (best, least) = (cost, found);
                }
            }
            if least == before {
                break;
            }
            // Costs stand in for each other, so the least error lies far along a narrow valley.
            let onwards: [f32; 5] = std::array::from_fn(|at| best[at] / start[at]);
            while let cost =
                std::array::from_fn(|at| (best[at] * onwards[at]).clamp(1.0, limits[at]))
                && let found = loss(cost)
                && found < least * 0.9999
            {
                (best, least) = (cost, found);
            }
        }
    }
    best
}

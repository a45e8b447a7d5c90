//! The model's plans: that they can be launched, and that each regime gets its kernel.

use std::collections::HashSet;

use fastrand::Rng;

use crate::Error;
use crate::catalog::{Along, Kernel, Method, Table};
use crate::loaded::table_for;
use crate::plan::{MOST_LAYERS, Problem};

/// Tables, each with the compute units of a typical device.
fn devices() -> [(&'static Table, u32); 3] {
    [("gfx803", 36), ("gfx1100", 48), ("sm_90", 132)]
        .map(|(name, units)| (table_for(&name.parse().unwrap()), units))
}

fn problem(sizes: [u32; 3], batch: u32) -> Problem {
    Problem { sizes, batch, along: [Along::Depth; 2], aligned: true }
}

#[test]
fn any_plan_covers_its_problem_within_the_grid_and_the_workspace() {
    let mut rng = Rng::with_seed(1);
    for (table, units) in devices() {
        let kernels: HashSet<_> = table.kernels().collect();
        let mut chosen = HashSet::new();
        for _ in 0..20_000 {
            let bits = [6, 14, 31][rng.usize(..3)];
            let mut size = || (rng.u32(..) >> (32 - rng.u32(1..=bits))).max(1);
            let ([m, n, k], batch) = ([size(), size(), size() - 1], size());
            let along = [(); 2].map(|()| if rng.bool() { Along::Outer } else { Along::Depth });
            let batch = if rng.bool() { 1 } else { batch };
            let problem = Problem { sizes: [m, n, k], batch, along, aligned: rng.bool() };
            let room = u64::from(rng.bool()) << 22;
            let Ok(plan) = problem.best_plan(table, units, room) else {
                assert!(u64::from(m.max(128)) * u64::from(n.max(128)) > 1 << 36, "{problem:?}");
                continue;
            };
            let context = format!("{problem:?} by {plan:?}");
            let [height, width, _] = plan.kernel.method.tile();
            let covered = [plan.tiles[0] * height, plan.tiles[1] * width];
            let [rows, columns] = if plan.mirrored { [n, m] } else { [m, n] };
            assert!(covered[0] >= rows && covered[1] >= columns, "{context}");
            assert!(kernels.contains(&plan.kernel), "{context}");
            assert!(u64::from(plan.parts) * u64::from(plan.part_depth) >= k.into(), "{context}");
            if plan.parts > 1 {
                let elements = u64::from((m * n).next_multiple_of(4) * plan.parts * batch);
                assert!(elements <= room && plan.parts.max(batch) <= MOST_LAYERS, "{context}");
                assert!((plan.parts - 1) * plan.part_depth < k, "{context}");
                assert!(kernels.contains(&Kernel::gather(plan.parts)), "{context}");
            }
            chosen.insert(plan.kernel.method);
        }
        let idle: Vec<_> = table.rows.iter().filter(|row| !chosen.contains(&row.method)).collect();
        assert!(idle.is_empty(), "never chosen: {idle:?}");
    }
}

#[test]
fn each_regime_gets_its_kind_of_kernel() {
    for (table, units) in devices() {
        let plan = |sizes, batch| problem(sizes, batch).best_plan(table, units, 1 << 22).unwrap();
        let area = |sizes| plan(sizes, 1).kernel.method.tile()[..2].iter().product::<u32>();
        assert!(area([6000, 6000, 6000]) >= 128 * 128);
        assert!(area([200, 200, 200]) <= 64 * 32);
        assert!(area([5000, 1, 5000]) <= 64);
        assert!(plan([1, 5000, 5000], 1).mirrored);
        assert!(area([2_000_000, 1, 4]) <= 16);
        assert!(plan([48, 48, 100_000], 1).parts > 1);
        assert!(matches!(plan([6, 6, 6], 50_000).kernel.method, Method::Packed { .. }));
    }
}

#[test]
fn a_product_with_more_tiles_than_a_grid_is_refused() {
    for (table, units) in devices() {
        let refusal = problem([1 << 30, 1 << 30, 1], 1).best_plan(table, units, 0);
        assert!(matches!(refusal, Err(Error::TooLarge(_))));
    }
}

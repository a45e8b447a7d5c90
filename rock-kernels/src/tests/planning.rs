//! The model's plans: that they can be launched, and that each regime gets its kernel.

use std::collections::HashSet;

use fastrand::Rng;

use crate::catalog::{Along, Kernel, Method, Table};
use crate::loaded::table_for;
use crate::plan::{MOST_LAYERS, Problem};
use crate::{DataType, ErrorKind};

/// Targets, each with the compute units of a typical device.
const DEVICES: [(&str, u32); 5] =
    [("gfx803", 36), ("gfx900", 64), ("gfx90a", 104), ("gfx1100", 48), ("sm_90", 132)];

fn devices(input: DataType) -> [(Table, u32); 5] {
    DEVICES.map(|(name, units)| (table_for(&name.parse().unwrap(), input), units))
}

fn problem(input: DataType, sizes: [u32; 3], batch: u32) -> Problem {
    Problem { input, may_sum_in_f16: false, sizes, batch, along: [Along::Depth; 2], alignment: 16 }
}

#[test]
fn any_plan_covers_its_problem_within_the_grid_and_the_workspace() {
    let mut rng = Rng::with_seed(1);
    for ((table, units), (name, _)) in
        DataType::INPUTS.iter().flat_map(|&input| devices(input).into_iter().zip(DEVICES))
    {
        let (input, mut modelled) = (table.input, table.clone());
        if let Some(target) = rock_core::Target::named(name) {
            crate::modelled::apply(target, &mut modelled);
        }
        let kernels: HashSet<_> = table.kernels().collect();
        let mut chosen = HashSet::new();
        for table in [&table, &modelled].repeat(4000) {
            let bits = [6, 14, 31][rng.usize(..3)];
            let mut size = || (rng.u32(..) >> (32 - rng.u32(1..=bits))).max(1);
            let ([m, n, k], batch) = ([size(), size(), size() - 1], size());
            let along = [(); 2].map(|()| if rng.bool() { Along::Outer } else { Along::Depth });
            let batch = if rng.bool() { 1 } else { batch };
            let (alignment, may_sum_in_f16) = (if rng.bool() { 16 } else { 1 }, rng.bool());
            let problem =
                Problem { input, may_sum_in_f16, sizes: [m, n, k], batch, along, alignment };
            let room = u64::from(rng.bool()) << 22;
            let Ok(plan) = problem.best_plan(table, units, room) else {
                assert!(u64::from(m.max(128)) * u64::from(n.max(128)) > 1 << 35, "{problem:?}");
                continue;
            };
            let context = format!("{problem:?} by {plan:?}");
            let [height, width, _] = plan.kernel.tile();
            let covered = [plan.tiles[0] * height, plan.tiles[1] * width];
            let [rows, columns] = if plan.mirrored { [n, m] } else { [m, n] };
            assert!(covered[0] >= rows && covered[1] >= columns, "{context}");
            assert!(kernels.contains(&plan.kernel), "{context}");
            assert!(u64::from(plan.parts) * u64::from(plan.part_depth) >= k.into(), "{context}");
            if plan.parts > 1 {
                let elements = u64::from((m * n).next_multiple_of(4) * plan.parts * batch);
                assert!(elements <= room && plan.parts.max(batch) <= MOST_LAYERS, "{context}");
                assert!((plan.parts - 1) * plan.part_depth < k, "{context}");
                assert!(kernels.contains(&Kernel::gather(input, plan.parts)), "{context}");
            }
            chosen.insert(plan.kernel.method);
        }
        let idle: Vec<_> = table.rows.iter().filter(|row| !chosen.contains(&row.method)).collect();
        assert!(idle.is_empty(), "never chosen: {idle:?}");
    }
}

#[test]
fn each_regime_gets_its_kind_of_kernel() {
    for (table, units) in DataType::INPUTS.iter().flat_map(|&input| devices(input)) {
        let plan = |sizes, batch| {
            problem(table.input, sizes, batch).best_plan(&table, units, 1 << 22).unwrap()
        };
        let area = |sizes| plan(sizes, 1).kernel.tile()[..2].iter().product::<u32>();
        let context = format!("{} on {units} units", table.input);
        let largest = table.rows[0].method.tile(table.input);
        assert!(2 * area([6000, 6000, 6000]) >= largest[0] * largest[1], "{context}");
        assert!(area([200, 200, 200]) <= 64 * 64, "{context}");
        assert!(plan([5000, 1, 5000], 1).kernel.method.mirrors(), "{context}");
        assert!(plan([1, 5000, 5000], 1).mirrored, "{context}");
        assert!(area([2_000_000, 1, 4]) <= 16, "{context}");
        // The wide types may have a kernel of small tiles that fills the device with 48 by 48.
        let side = if table.input.size() > 4 { 8 } else { 48 };
        assert!(plan([side, side, 100_000], 1).parts > 1, "{context}");
        let tiny = plan([6, 6, 6], 50_000).kernel.method;
        assert!(matches!(tiny, Method::Packed { .. }), "{context}");
    }
}

#[test]
fn a_product_with_more_tiles_than_a_grid_is_refused() {
    for (table, units) in devices(DataType::F32) {
        let refusal = problem(table.input, [1 << 30, 1 << 30, 1], 1).best_plan(&table, units, 0);
        assert_eq!(refusal.unwrap_err().kind(), ErrorKind::TooLarge);
    }
}

#[test]
fn a_few_columns_of_f16_read_a_only_once() {
    let table = table_for(&"sm_90".parse().unwrap(), DataType::F16);
    for sizes in (2..=16).flat_map(|n| [[3000, n, 20_000], [5000, n, 5000], [20_000, n, 3000]]) {
        let plan = problem(DataType::F16, sizes, 1).best_plan(&table, 132, 1 << 24).unwrap();
        assert_eq!(plan.tiles[1], 1, "{sizes:?}");
    }
}

#[test]
fn sums_are_kept_in_half_precision_only_for_those_who_ask() {
    let table = table_for(&"gfx900".parse().unwrap(), DataType::F16);
    let sums_in_f16 = |may_sum_in_f16| {
        let problem = Problem { may_sum_in_f16, ..problem(DataType::F16, [3000; 3], 1) };
        let method = problem.best_plan(&table, 64, 0).unwrap().kernel.method;
        table.rows.iter().any(|row| row.method == method && row.sums_in_f16)
    };
    assert_eq!([false, true].map(sums_in_f16), [false, true]);
}

#[test]
fn a_size_just_past_a_multiple_of_128_still_takes_one_round_on_nvidia() {
    let (input, along) = (crate::DataType::F32, [Along::Outer, Along::Depth]);
    let sizes = [1023, 1025, 1021];
    let problem = Problem { input, may_sum_in_f16: false, sizes, batch: 1, along, alignment: 4 };
    let plan = problem.best_plan(&crate::catalog::nvidia::table(90, input), 132, 1 << 24).unwrap();
    assert!(plan.groups_per_layer * plan.parts <= 132, "{plan:?}");
}

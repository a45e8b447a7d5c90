//! The model's plans: that they can be launched, and that each regime gets its kernel.

use std::collections::HashSet;

use fastrand::Rng;

use crate::catalog::{Along, Kernel, Method, Row, Table};
use crate::loaded::table_for;
use crate::plan::{MOST_LAYERS, Plan, Problem};
use crate::{DataType, ErrorKind};

/// Targets, each with the compute units of a typical device.
const DEVICES: [(&str, u32); 6] = [
    ("gfx803", 36),
    ("gfx900", 64),
    ("gfx90a", 104),
    ("gfx1100", 48),
    ("sm_75", 68),
    ("sm_90", 132),
];

fn devices(input: DataType) -> [(Table, u32); 6] {
    DEVICES.map(|(name, units)| (table_for(&name.parse().unwrap(), input), units))
}

fn problem(input: DataType, sizes: [u32; 3], batch: u32) -> Problem {
    Problem::new(input, sizes, batch, [Along::Depth; 2])
}

#[test]
fn any_plan_covers_its_problem_within_the_grid_and_the_workspace() {
    let mut rng = Rng::with_seed(1);
    for ((table, units), (name, _)) in
        DataType::INPUTS.iter().flat_map(|&input| devices(input).into_iter().zip(DEVICES))
    {
        let (input, mut modelled) = (table.input, table.clone());
        if let Some(target) = rock_core::Target::named(name) {
            crate::modelled::describe_caches(target, &mut modelled);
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
            let problem = Problem {
                may_sum_in_f16: rng.bool(),
                alignment: [(); 2].map(|()| if rng.u8(..3) > 0 { 16 } else { 1 }),
                is_direct: rng.bool(),
                is_compact: rng.bool(),
                ..Problem::new(input, [m, n, k], batch, along)
            };
            let room = u64::from(rng.bool()) << 24;
            let Ok((plan, _)) = problem.best_plan(table, units, room) else {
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
            assert!(problem.workspace_bytes(&plan) <= room, "{context}");
            if let Method::Hopper { .. } = plan.kernel.method {
                let is_aligned =
                    |side: usize| plan.realigned[side] || problem.alignment[side] >= 16;
                assert!(problem.is_direct && k > 0 && is_aligned(0) && is_aligned(1), "{context}");
            }
            if let Method::Flat { .. } = plan.kernel.method {
                let threads = plan.groups() * u64::from(plan.kernel.method.threads());
                let tiles = u64::from(plan.tiles[0] * plan.tiles[1]) * u64::from(batch);
                assert!(
                    problem.is_compact && m >= height && n >= width && threads >= tiles,
                    "{context}"
                );
            }
            if plan.parts > 1 {
                let sums = u64::from((m * n).next_multiple_of(4) * plan.parts * batch);
                assert!(
                    sums * input.sum().size() as u64 <= room
                        && plan.parts.max(batch) <= MOST_LAYERS,
                    "{context}"
                );
                assert!((plan.parts - 1) * plan.part_depth < k, "{context}");
                assert!(kernels.contains(&Kernel::gather(input, plan.parts)), "{context}");
            }
            chosen.insert(plan.kernel.method);
        }
        // Hopper keeps the rows of older chips, so that they can be timed there.
        let older = table_for(&"sm_80".parse().unwrap(), input).rows;
        let is_for_older =
            |row: &Row| name == "sm_90" && older.iter().any(|it| it.method == row.method);
        let idle: Vec<_> = table
            .rows
            .iter()
            .filter(|row| !chosen.contains(&row.method) && !is_for_older(row))
            .collect();
        assert!(idle.is_empty(), "never chosen: {idle:?}");
    }
}

#[test]
fn each_regime_gets_its_kind_of_kernel() {
    for (table, units) in DataType::INPUTS.iter().flat_map(|&input| devices(input)) {
        let plan = |sizes, batch| {
            problem(table.input, sizes, batch).best_plan(&table, units, 1 << 24).unwrap().0
        };
        let area = |sizes| plan(sizes, 1).kernel.tile()[..2].iter().product::<u32>();
        let context = format!("{} on {units} units", table.input);
        let largest = table.rows[0].method.tile(table.input);
        let each_group = largest[0] * largest[1] / table.rows[0].method.cluster();
        assert!(2 * area([6000, 6000, 6000]) >= each_group, "{context}: {}", plan([6000; 3], 1));
        assert!(area([200, 200, 200]) <= 64 * 64, "{context}");
        // Hopper's kernel fetches only the lines that exist, so it suits vectors too.
        let is_hopper = |plan: Plan| matches!(plan.kernel.method, Method::Hopper { .. });
        let [column, row] = [[5000, 1, 5000], [1, 5000, 5000]].map(|sizes| plan(sizes, 1));
        assert!(column.kernel.method.mirrors() || is_hopper(column), "{context}");
        assert!(row.mirrored || is_hopper(row), "{context}");
        assert!(area([2_000_000, 1, 4]) <= 16, "{context}");
        // The wide types may have a kernel of small tiles that fills the device with 48 by 48.
        let side = if table.input.size() > 4 { 8 } else { 48 };
        assert!(plan([side, side, 100_000], 1).parts > 1, "{context}");
        assert!(!matches!(plan([16; 3], 50_000).kernel.method, Method::Staged { .. }), "{context}");
        let tiny = plan([6, 6, 6], 50_000).kernel.method;
        assert!(tiny.packs(), "{context}");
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
        let plan = problem(DataType::F16, sizes, 1).best_plan(&table, 132, 1 << 26).unwrap().0;
        assert_eq!(plan.tiles[1], 1, "{sizes:?}");
    }
}

#[test]
fn sums_are_kept_in_half_precision_only_for_those_who_ask() {
    let table = table_for(&"gfx900".parse().unwrap(), DataType::F16);
    let sums_in_f16 = |may_sum_in_f16| {
        let problem = Problem { may_sum_in_f16, ..problem(DataType::F16, [3000; 3], 1) };
        let method = problem.best_plan(&table, 64, 0).unwrap().0.kernel.method;
        table.rows.iter().any(|row| row.method == method && row.sums_in_f16)
    };
    assert_eq!([false, true].map(sums_in_f16), [false, true]);
}

#[test]
fn a_size_just_past_a_multiple_of_128_still_takes_one_round_on_nvidia() {
    let (input, along) = (crate::DataType::F32, [Along::Outer, Along::Depth]);
    let sizes = [1023, 1025, 1021];
    let problem = Problem { alignment: [4; 2], ..Problem::new(input, sizes, 1, along) };
    let plan =
        problem.best_plan(&crate::catalog::nvidia::table(89, input), 132, 1 << 26).unwrap().0;
    assert!(plan.groups_per_layer * plan.parts <= 132, "{plan:?}");
}

#[test]
fn a_few_tiles_past_whole_rounds_get_a_plan_of_their_own() {
    for (table, units) in devices(DataType::F32) {
        // One column of tiles more than the units take at once, and so deep that small tiles lose.
        let [height, width, _] = table.rows[0].method.tile(table.input);
        let table = Table { rows: vec![table.rows[0]], ..table };
        let problem = problem(table.input, [4 * height, (units / 2 + 1) * width, 8192], 1);
        let (_, uncut) = problem.best_plan(&table, units, 1 << 22).unwrap();
        let schedule = problem.best_schedule(&table, units, 1 << 22).unwrap();
        let (cut, tail) = schedule.tail.unwrap();
        assert_eq!(
            (cut.axis, cut.at, schedule.head.groups()),
            (1, units / 2 * width, 2 * u64::from(units))
        );
        assert!(tail.parts > 1 && schedule.bytes <= 1 << 22 && schedule.nanoseconds < 0.8 * uncut);
    }
}

//! Forcing kernels through sizes around their tiles, whichever the model would have chosen.

use std::collections::HashSet;

use fastrand::Rng;
use rock_hip::{Buffer, Device, Module, Stream};

use super::case::{Case, Layout, OPS, combinations};
use crate::catalog::{Along, Kernel, Method, Row};
use crate::launch::Call;
use crate::loaded::{Loaded, compile};
use crate::{DataType, Op, Types};

/// Whether to try every kernel, and not one pair of transposes from each row of a table.
pub(crate) fn is_exhaustive() -> bool {
    std::env::var_os("ROCK_TEST_EVERY_KERNEL").is_some_and(|value| value == "1")
}

/// Checks `case` with `row`'s kernel. Returns the kernels that ran.
pub(super) fn check_row(
    rng: &mut Rng,
    (stream, loaded): (&Stream, &'static Loaded),
    case: &Case,
    row: &Row,
    mirrored: bool,
    parts: u32,
) -> Vec<Kernel> {
    let (mut ran, mut workspace) = (Vec::new(), None);
    let (arch, name) = (stream.device().arch(), row.method.name());
    let what = format!("{name} on {arch}, mirrored: {mirrored}, in {parts} parts");
    let keeps_inputs = rng.bool();
    let case = match row.method {
        Method::Hopper { .. } => &case.clone().direct(),
        Method::Flat { .. } => &case.clone().strided(),
        _ => case,
    };
    case.check(rng, stream, &what, |gemm| {
        let call = Call::new(gemm).unwrap().unwrap();
        let problem = call.problem();
        // Where the case allows it, both ways are taken in turn.
        let may_realign = loaded.table.runs_need_alignment && !mirrored;
        let realigned = problem.realigned_plan(row).filter(|_| may_realign);
        let plan = problem.plan(row, mirrored).filter(|_| realigned.is_none() || keeps_inputs);
        let plan = plan.or(realigned).expect(&what).split(parts);
        let poison = vec![0xffu8; problem.workspace_bytes(&plan) as usize];
        let workspace = workspace.insert(Buffer::upload(stream, &poison).unwrap()).as_mut_ptr();
        let prepared = loaded.load(plan).unwrap();
        ran.extend([Some(plan.kernels().0), plan.kernels().1]);
        // SAFETY: the case lies in its buffers, and the workspace has room for the plan.
        unsafe { call.launch(stream, &prepared, workspace as u64) }.unwrap();
        row.sums_in_f16
    });
    ran.into_iter().flatten().collect()
}

/// Sizes around a kernel's tile, each with a batch count, a layout and a number of parts. No side
/// is 1, which would let a vector take another layout.
fn trials(rng: &mut Rng, kernel: Kernel) -> Vec<([usize; 3], usize, Layout, u32)> {
    let [m, n, k] = kernel.tile().map(|size| size as usize);
    let (n, run) = (n.max(2), kernel.method.run(kernel.input) as usize);
    let mut upto = |most: usize| rng.usize(2..=most);
    let steps = match kernel.method {
        Method::WaveTiled { stages, .. } | Method::Hopper { stages, .. } => stages as usize + 1,
        _ => 3,
    };
    if let Method::Packed { .. } = kernel.method {
        let long = [[600 + upto(600), upto(4), upto(30)], [upto(4), 600 + upto(600), upto(30)]];
        return vec![
            ([8, 8, 8], 70, Layout::Dense, 1),
            ([12, 20, 2 * k + 4], 19, Layout::Aligned, 1),
            ([upto(20), upto(20), upto(30)], upto(50), Layout::Aligned, 1),
            ([upto(20), upto(20), upto(30)], upto(50), Layout::Awkward, 1),
            ([upto(4), upto(4), upto(4)], 300, Layout::Awkward, 1),
            (long[0], 2, Layout::Aligned, 1),
            (long[1], 2, Layout::Awkward, 1),
        ];
    }
    if let Method::Staged { threads, .. } = kernel.method {
        let side = 4 * threads.isqrt() as usize;
        return vec![
            ([8, 8, 8], 70, Layout::Dense, 1),
            ([side, side - 1, 70], 2, Layout::Aligned, 1),
            ([upto(side), upto(side), upto(90)], 5, Layout::Awkward, 1),
            ([upto(20), upto(20), upto(30)], upto(50), Layout::Awkward, 1),
            ([upto(4), upto(4), upto(20)], 300, Layout::Awkward, 1),
            ([4 * threads as usize - 1, 3, upto(9)], 2, Layout::Awkward, 1),
        ];
    }
    if let Method::Flat { .. } = kernel.method {
        // Every count of rows that an edge can leave, every shorter step, and then several bands.
        let edges =
            (0..m).map(|rows| ([m + rows, n + rows % n, 2 * k - 1 - rows], 3, Layout::Awkward, 1));
        let mut trials = Vec::from_iter(edges);
        trials.extend([
            ([m, n, 3 * k], 300, Layout::Dense, 1),
            ([m + upto(20), n + upto(20), upto(k)], upto(50), Layout::Aligned, 1),
            ([300 + upto(100), n + upto(40), k + upto(k)], 2, Layout::Awkward, 1),
        ]);
        return trials;
    }
    let mut trials = vec![
        // Whole tiles and whole steps; then edges between runs; then edges through them.
        ([m, n, steps * k], 1, Layout::Dense, 1),
        ([m + run, n + 2 * run, 2 * k + upto(k - 1)], 1, Layout::Aligned, 1),
        // An end that runs reach only by stepping back, and a depth of one run.
        ([m + run, n + run, k + 1], 1, Layout::Awkward, 1),
        ([m, n + run, run], 1, Layout::Awkward, 1),
        ([m + upto(7), upto(n + 3), k + upto(2 * k)], 1, Layout::Aligned, 1),
        ([upto(m + 9), n + upto(7), (steps - 1) * k + upto(k)], 2, Layout::Awkward, 1),
        ([upto(m), upto(n), upto(k)], 3, Layout::Awkward, 1),
        ([2 + upto(20), 2 + upto(6), 3 * k + upto(k)], 2, Layout::Awkward, 3),
    ];
    if let Method::WaveTiled { .. } = kernel.method {
        // Lines that start on a word but not on a run, with an odd end of whole words.
        trials.push(([m + 4, n + 12, steps * k + 4], 2, Layout::Dense, 1));
        // An edge that cuts a run, with less than a run in the last tile.
        trials.push(([m + 1, n + 3, 2 * k], 1, Layout::Dense, 1));
        // Columns that start anywhere in a quad, in a last tile that has over half its rows.
        trials.push(([2 * m - 1 - 2 * upto(5), n + 5, upto(k)], 2, Layout::Dense, 1));
    }
    // Several tiles for each persistent workgroup, whole and in parts.
    if let Method::Hopper { .. } = kernel.method {
        trials.push(([upto(20), upto(20), k + upto(k)], 1200, Layout::Aligned, 1));
        trials.push(([4 * upto(6), upto(20), 2 * k + upto(k)], 400, Layout::Aligned, 2));
    }
    trials
}

/// The transposes that reach a kernel of this layout.
pub(super) fn ops_for([a, b]: [Along; 2], mirrored: bool) -> [Op; 2] {
    let (a, b) = if mirrored { (b, a) } else { (a, b) };
    OPS[2 * usize::from(a == Along::Depth) + usize::from(b == Along::Outer)]
}

/// One compilation for them all costs far less than one for each.
fn load_without_scratch(device: Device, loaded: &Loaded, kernels: &[Kernel]) {
    let code = compile(device.arch(), kernels.iter().copied()).unwrap();
    // SAFETY: the code is a compiler's whole output for our source.
    let module = unsafe { Module::load(device, code.bytes()) }.unwrap();
    let mut with_scratch = Vec::new();
    for kernel in kernels {
        let function = module.function(&kernel.name()).unwrap();
        with_scratch.extend((function.resources().unwrap().scratch > 0).then(|| kernel.name()));
        let _ = loaded.functions[kernel].set(Box::leak(Box::new(function)));
    }
    assert!(with_scratch.is_empty(), "on {}, these use scratch: {with_scratch:?}", device.arch());
}

/// Checks the rows of `loaded` that are `wanted`, and that none of their kernels uses scratch.
pub(super) fn sweep(stream: &Stream, loaded: &'static Loaded, wanted: impl Fn(&Row) -> bool) {
    let (device, input) = (stream.device(), loaded.table.input);
    let seed = format!("{} {input}", device.arch()).bytes().map(u64::from).sum();
    let rng = &mut Rng::with_seed(seed);
    let mut chosen = Vec::new();
    for (index, row) in loaded.table.rows.iter().enumerate().filter(|(_, row)| wanted(row)) {
        let kernels: Vec<_> = row.kernels(input).map(|kernel| (row, kernel)).collect();
        let one = (seed as usize + index) % kernels.len();
        chosen.extend_from_slice(if is_exhaustive() { &kernels } else { &kernels[one..=one] });
    }
    let Some(&(last_row, last)) = chosen.iter().rfind(|(row, _)| row.method.is_tiled()) else {
        return;
    };
    let gathers = [Kernel::gather(input, 2), Kernel::gather(input, 40)];
    let gathers = &gathers[..if is_exhaustive() || input == DataType::F32 { 2 } else { 1 }];
    let kernels: Vec<_> =
        chosen.iter().map(|&(_, kernel)| kernel).chain(gathers.to_vec()).collect();

    // A few of NVIDIA's tiles are fastest with a word or two spilt.
    if device.arch().sm().is_none() {
        load_without_scratch(device, loaded, &kernels);
    }

    let all_types = combinations(input);
    let mut ran = HashSet::new();
    let mut check = |rng: &mut Rng, row: &Row, ops, (sizes, batch, layout, parts), mirrored| {
        let serves = |types: &&Types| !row.sums_in_f16 || types.compute() == DataType::F16;
        let types = *rng.choice(all_types.iter().filter(serves).collect::<Vec<_>>()).unwrap();
        let case = Case::new(rng, types, ops, sizes, batch, layout);
        ran.extend(check_row(rng, (stream, loaded), &case, row, mirrored, parts));
    };
    for &(row, kernel) in &chosen {
        for mirrored in [false, true].into_iter().take(1 + usize::from(row.method.mirrors())) {
            for ([m, n, k], batch, layout, parts) in trials(rng, kernel) {
                let sizes = if mirrored { [n, m, k] } else { [m, n, k] };
                let ops = ops_for(kernel.along.unwrap(), mirrored);
                check(rng, row, ops, (sizes, batch, layout, parts), mirrored);
            }
        }
    }
    if gathers.len() > 1 {
        let (ops, k) = (ops_for(last.along.unwrap(), false), 40 * last.tile()[2] as usize);
        check(rng, last_row, ops, ([12, 9, k], 2, Layout::Aligned, 40), false);
        check(rng, last_row, ops, ([13, 11, k - 1], 2, Layout::Awkward, 40), false);
    }
    let missed: Vec<_> = kernels.iter().filter(|kernel| !ran.contains(kernel)).collect();
    assert!(missed.is_empty(), "{missed:?}");

    // With alpha or k equal to 0, no kernel reads its inputs. Hopper's is never asked.
    for &(row, kernel) in
        chosen.iter().filter(|(row, _)| !matches!(row.method, Method::Hopper { .. }))
    {
        let (ops, deep) = (ops_for(kernel.along.unwrap(), false), 2 * kernel.tile()[2] as usize);
        let parts = if row.method.packs() { 1 } else { 2 };
        for (alpha, k, parts) in [(0.0, 9, 1), (0.0, deep, parts), (f64::INFINITY, 0, 1)] {
            for beta in [0.0, 1.0, -2.0] {
                let case = Case::new(rng, all_types[0], ops, [13, 9, k], 2, Layout::Awkward);
                let case = case.scaled(alpha, beta).with_scalars_on_device();
                check_row(rng, (stream, loaded), &case, row, false, parts);
            }
        }
    }
}

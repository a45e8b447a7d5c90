//! Each kernel against an exact reference on a device, at sizes around its tile.

mod winograd;

use std::thread;

use fastrand::Rng;
use rock_hip::{Device, Stream};

use super::case::{Case, square};
use super::{TYPES, WAYS};
use crate::DataType::{self, F32};
use crate::catalog::{Row, Table};
use crate::nn::convolution::choice::{Choice, Model};
use crate::nn::convolution::implicit::Plan;
use crate::nn::convolution::table::{serves, table_for};
use crate::nn::{Activation, Layout, Operands, Window};
use crate::tests::is_exhaustive;

/// No two of its numbers are alike.
const LOPSIDED: Window = Window { size: [2, 3], stride: [2, 1], padding: [1, 4], dilation: [3, 2] };

fn stream() -> Stream {
    Device::best().unwrap().stream().unwrap()
}

fn plan(
    stream: &Stream,
    table: &Table,
    case: &Case,
    choose: impl Fn(&Model<'_>) -> Choice,
) -> Plan {
    let model = Model { sizes: &case.sizes(), table, units: 1 };
    Plan::load(stream, &model, choose(&model)).unwrap()
}

/// Cases that between them take each way through a kernel, and the parts of each.
fn trials(row: &Row, data: DataType, layout: Layout, quads: bool) -> Vec<(Case, u32)> {
    let [m, n, depth] = row.method.tile(data).map(|size| size as usize);
    let (outputs, pixels) = if layout == Layout::Nhwc { (m, n) } else { (n, m) };
    let is_pointwise = quads && layout == Layout::Nchw;
    let case = |panels: usize, outputs, picture, window| {
        let (inputs, window) = match (quads, is_pointwise) {
            (true, true) => (3 * panels * depth, square(1, 1, 0)),
            (true, false) => (panels * depth, window),
            (false, _) => (2 * panels + 1, window),
        };
        Case { data, layout, ..Case::new([inputs, outputs], picture, window) }
    };
    let fused = |case, activation| Case { has_bias: true, has_residual: true, activation, ..case };
    // A whole tile and the edges beside it, with a second picture that starts inside the tile.
    let tiles = Case { batch: 2, ..case(1, outputs + 4, [pixels / 8 + 1, 4], square(3, 1, 1)) };
    let odd = case(2, 5, if is_pointwise { [4, 3] } else { [9, 7] }, LOPSIDED);
    let odd = Case { batch: 3, groups: 2, skews: [0, 0, 1, 3], ..odd };
    let mut trials = vec![
        (fused(tiles, Activation::Relu), 1),
        (Case { groups: 2, ..case(1, outputs, [pixels / 4 + 1, 4], square(1, 1, 0)) }, 1),
        (fused(tiles, Activation::LeakyRelu(0.5)), 2),
        (fused(odd, Activation::LeakyRelu(0.5)), 1),
        (fused(odd, Activation::Relu), 3),
    ];
    // The panels of the first are whole, and the second has a stem's window.
    if !quads {
        trials.push((Case { channels: [depth, 3], skews: [1, 3, 0, 0], ..odd }, 1));
        trials.push((fused(Case { channels: [3, 5], ..odd }, Activation::Relu), 1));
        let strided = Case { channels: [2 * depth + 4, 7], window: square(1, 2, 0), ..odd };
        trials.push((fused(strided, Activation::Relu), 1));
        trials.push((Case { channels: [8, 7], groups: 1, ..odd }, 2));
        trials.push((case(1, 8, [9, 10], square(7, 2, 3)), 2));
        for size in [[16, 2], [2, 16], [17, 2], [2, 17]] {
            let window = Window { size, padding: size.map(|side| side / 2), ..square(1, 1, 0) };
            trials.push((case(0, 3, [4, 5], window), 1));
        }
    }
    trials
}

fn check_kernel(stream: &Stream, table: &Table, row: &Row, (layout, quads): (Layout, bool)) {
    let rng = &mut Rng::with_seed(1);
    for (case, parts) in trials(row, table.input, layout, quads) {
        let depth = row.method.tile(case.data)[2];
        assert!(!quads || case.sizes().suits_quads(depth), "{case:?}");
        if (Model { sizes: &case.sizes(), table, units: 1 }).tiled(row, quads, parts).is_none() {
            assert!(row.method.uses_matrix_instructions() && !quads);
            assert!(case.sizes().input[1] > 8 || case.window.size.contains(&17));
            continue;
        }
        let plan = plan(stream, table, &case, |model| model.tiled(row, quads, parts).unwrap());
        assert_eq!(plan.workspace_bytes() > 0, case.sizes().depth() > depth && parts > 1);
        case.check(rng, stream, &plan);
        assert_eq!(plan.chosen.convolve.resources().unwrap().scratch, 0, "{}", plan.algorithm());
    }
}

/// The rows and ways that `picks` takes, with the types in turn; or all, if it is exhaustive.
fn check_rows(table_of: impl Fn(DataType) -> Table + Sync, picks: fn(usize, usize) -> bool) {
    thread::scope(|scope| {
        for (turn, data) in TYPES.into_iter().enumerate() {
            let table_of = &table_of;
            scope.spawn(move || {
                let (stream, table) = (stream(), table_of(data));
                for (number, row) in table.rows.iter().enumerate() {
                    let is_due = |way: usize| picks(number, way) && (number + way) % 3 == turn;
                    let ways = (0..WAYS.len()).filter(|&way| serves(row, WAYS[way].1));
                    for way in ways.filter(|&way| is_exhaustive() || is_due(way)) {
                        check_kernel(&stream, &table, row, WAYS[way]);
                    }
                }
            });
        }
    });
}

#[test]
#[ignore = "needs a GPU"]
fn each_tile_is_exact_whole_and_split() {
    let arch = Device::best().unwrap().arch();
    check_rows(|data| table_for(arch, data), |_, _| true);
}

/// Any device can run them, given the registers, and few who test have one of NVIDIA's.
#[test]
#[ignore = "needs a GPU"]
fn so_are_nvidias_tiles_on_any_device() {
    let arch = Device::best().unwrap().arch();
    let table_of = |data| {
        let mut table = table_for(&"sm_90".parse().unwrap(), data);
        table.rows.retain(|row| !row.method.uses_matrix_instructions());
        table.rows.iter_mut().for_each(|row| row.resident = 1);
        Table { rows: table.rows, ..table_for(arch, data) }
    };
    // The first reads only by quads.
    check_rows(table_of, |number, way| way == [0, 2, 1, 3][number % WAYS.len()]);
}

#[test]
#[ignore = "needs a GPU"]
fn the_direct_kernel_is_exact_for_any_groups() {
    let (stream, rng) = (stream(), &mut Rng::with_seed(2));
    for (data, layout) in TYPES.into_iter().flat_map(|t| [(t, Layout::Nhwc), (t, Layout::Nchw)]) {
        let table = table_for(stream.device().arch(), data);
        for (groups, channels, picture, window) in [
            (33, [1, 1], [9, 6], square(3, 1, 1)),
            (5, [1, 3], [12, 7], square(5, 2, 2)),
            (2, [3, 2], [7, 5], LOPSIDED),
            (1, [2, 1], [1, 1], square(1, 1, 0)),
        ] {
            let case = Case {
                data,
                layout,
                groups,
                batch: 2,
                has_bias: groups != 5,
                has_residual: groups > 2,
                activation: Activation::LeakyRelu(0.25),
                skews: [groups % 2; 4],
                ..Case::new(channels, picture, window)
            };
            case.check(rng, &stream, &plan(&stream, &table, &case, |model| model.direct()));
        }
    }
}

#[test]
#[ignore = "needs a GPU"]
fn where_quads_must_be_aligned_other_addresses_get_another_kernel() {
    let (stream, rng) = (stream(), &mut Rng::with_seed(3));
    let table = Table { runs_need_alignment: true, ..table_for(stream.device().arch(), F32) };
    let case = Case { has_residual: true, ..Case::new([32, 8], [5, 4], square(3, 1, 1)) };
    let row = table.rows.last().unwrap();
    let plan = plan(&stream, &table, &case, |model| model.tiled(row, true, 2).unwrap());
    for skews in [[0; 4], [4; 4], [1, 0, 0, 0], [0, 2, 0, 0], [0, 0, 3, 0], [0, 0, 0, 1]] {
        let [input, filter] = [0, 1].map(|i| std::ptr::without_provenance_mut(4 * skews[i]));
        let kernel = plan.launch_for(&Operands { input, filter, ..Operands::NONE }).choice.kernel;
        assert_eq!(kernel.reads_quads(), (skews[0] | skews[1]) % 4 == 0, "{skews:?}");
        Case { skews, ..case }.check(rng, &stream, &plan);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn coordinates_near_the_limit_do_not_wrap_into_the_picture() {
    let (stream, rng) = (stream(), &mut Rng::with_seed(4));
    let table = table_for(stream.device().arch(), F32);
    let far = (1 << 30) - 2;
    let window = Window { size: [3, 1], stride: [1, far], padding: [far; 2], dilation: [far, 1] };
    let (case, row) = (Case::new([16, 4], [3, 3], window), table.rows.last().unwrap());
    for quads in [true, false] {
        let plan = plan(&stream, &table, &case, |model| model.tiled(row, quads, 1).unwrap());
        case.check(rng, &stream, &plan);
    }
    case.check(rng, &stream, &plan(&stream, &table, &case, |model| model.direct()));
}

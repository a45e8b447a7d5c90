//! The tables of NVIDIA's GPUs, with costs that were fitted on an H200. Those of the kernels
//! for few columns are then raised to the latency of memory, which the cache hides from a fit.

use super::DataType::{self, *};
use super::table::{ANY, DEPTH, OUTER, packed, streaming, tiled};
use super::{Method, Row, Table};

const fn waves(tile: [u32; 3], each: [u32; 2], slices: u32, stages: u32) -> Method {
    Method::WaveTiled { tile, each, slices, stages, lanes: 32 }
}

/// The table of compute capability `sm`.
pub(crate) fn table(sm: u32, input: DataType) -> Table {
    let has_matrix_instructions = match input {
        F16 | Bf16 | I8 => sm >= 80,
        F64 => sm >= 90,
        _ => false,
    };
    let mut rows = rows(input);
    if !has_matrix_instructions {
        rows.retain(|row| !matches!(row.method, Method::WaveTiled { .. }));
    }
    Table { input, rows, bandwidth: 26.5, second_launch: 2200.0, runs_need_alignment: true }
}

/// Method, layout of A, resident, then start, wait, work, finish and by_elements.
#[rustfmt::skip]
fn rows(input: DataType) -> Vec<Row> {
    let row = Row::new;
    match input {
        F32 | I32 => vec![
            row(tiled([128, 128, 8], [16, 8], 1), ANY,   2, [4270.,  75.,  613.,  425., 1.16]),
            row(tiled([128, 128, 16], [8, 8], 1), ANY,   2, [1070.,  94., 1275., 1785., 1.09]),
            row(tiled([96, 96, 16], [12, 8], 4),  ANY,   1, [2000., 100.,  715., 1500., 1.13]),
            row(tiled([128, 64, 8], [8, 8], 1),   ANY,   4, [1100.,  81.,  326.,  755., 1.12]),
            row(tiled([128, 64, 16], [8, 8], 2),  ANY,   2, [ 675.,  55.,  674., 1425., 1.15]),
            row(tiled([64, 32, 32], [8, 8], 4),   ANY,   3, [ 480., 120.,  328.,  475., 1.50]),
            row(tiled([64, 32, 16], [4, 4], 1),   ANY,   4, [ 330.,  58.,  222.,  245., 1.07]),
            row(tiled([32, 32, 32], [4, 4], 1),   ANY,   8, [ 520., 229.,  206.,  105., 1.16]),
            row(tiled([64, 16, 32], [4, 4], 2),   ANY,   4, [ 265.,  84.,  239.,  235., 1.11]),
            row(tiled([32, 16, 64], [4, 4], 4),   ANY,   4, [ 200.,  81.,  260.,  180., 1.10]),
            row(packed(2),                        ANY,   4, [ 410., 264.,  131.,  210., 5.38]),
            row(streaming([8, 8], 4, 1, 128),     DEPTH, 4, [ 200., 250.,  142.,  245., 2.00]),
            row(streaming([16, 8], 4, 2, 256),    OUTER, 2, [ 275., 183.,  709.,  490., 1.73]),
            row(streaming([32, 4], 4, 1, 64),     DEPTH, 8, [ 150., 294.,   93.,   60., 1.36]),
            row(streaming([4, 1], 4, 4, 128),     DEPTH, 4, [   0., 296.,  241.,  180., 1.62]),
            row(streaming([32, 1], 4, 4, 256),    OUTER, 2, [  70.,  87.,  550.,  395., 1.72]),
        ],
        F16 | Bf16 => vec![
            row(waves([128, 256, 64], [64, 64], 1, 3), ANY,   1, [2760.,   4., 1012., 2045., 5.0]),
            row(waves([128, 128, 64], [64, 64], 1, 3), ANY,   2, [3330.,  48.,  515.,  720., 7.9]),
            row(waves([128, 64, 64], [64, 32], 1, 4),  ANY,   2, [1800.,  46.,  303.,  590., 8.7]),
            row(waves([64, 64, 64], [32, 32], 1, 4),   ANY,   3, [1230.,  74.,  181.,  360., 7.3]),
            row(waves([32, 32, 128], [16, 16], 1, 3),  ANY,   4, [ 790., 100.,  183.,  230., 7.4]),
            row(waves([32, 16, 128], [32, 16], 4, 4),  ANY,   4, [ 460., 250.,   68.,  240., 12.]),
            row(waves([32, 16, 128], [32, 16], 4, 8),  ANY,   2, [ 125., 150.,   68.,  595., 12.]),
            row(tiled([64, 32, 16], [4, 4], 1),        ANY,   4, [ 255., 110.,  190.,  190., 1.4]),
            row(packed(2),                             ANY,   4, [ 210., 187.,  458.,    2., 1.8]),
            row(streaming([4, 1], 4, 4, 128),          DEPTH, 4, [ 200., 500.,  570.,  100., 3.0]),
            row(streaming([32, 1], 8, 2, 256),         OUTER, 2, [ 175., 990., 1100.,   24., 2.5]),
        ],
        I8 => vec![
            row(waves([128, 128, 128], [64, 64], 1, 3), ANY,   2, [3600., 288., 593., 1030., 9.0]),
            row(waves([64, 64, 128], [32, 32], 1, 4),   ANY,   3, [1400., 181., 218.,  450., 8.3]),
            row(waves([32, 16, 512], [32, 16], 4, 4),   ANY,   2, [  95., 168., 531.,  490., 6.8]),
            row(tiled([64, 32, 16], [4, 4], 1),         ANY,   4, [ 365.,  70., 257.,  180., 1.2]),
            row(packed(2),                              ANY,   4, [ 245., 186., 445.,    3., 1.7]),
            row(streaming([4, 1], 4, 2, 128),           DEPTH, 3, [  45., 392., 100.,  180., 6.0]),
            row(streaming([32, 1], 4, 2, 256),          OUTER, 2, [  15., 179., 592.,  110., 2.0]),
        ],
        F64 => vec![
            row(waves([128, 128, 16], [64, 32], 1, 3), ANY,   1, [5010.,  87., 1012., 2005., 1.8]),
            row(waves([128, 64, 16], [64, 32], 1, 4),  ANY,   2, [ 855., 152.,  500., 2585., 2.5]),
            row(waves([64, 64, 16], [32, 32], 1, 4),   ANY,   3, [ 670.,  36.,  294., 1565., 2.1]),
            row(waves([32, 32, 32], [16, 16], 1, 3),   ANY,   4, [ 525.,  53.,  171.,  375., 2.7]),
            row(waves([32, 16, 64], [32, 16], 4, 4),   ANY,   2, [ 195.,  44.,  200.,  680., 3.0]),
            row(tiled([64, 32, 16], [4, 4], 1),        ANY,   4, [ 880.,  65.,  567.,  265., 1.0]),
            row(packed(1),                             ANY,   4, [   2.,  31.,  634.,  750., 1.2]),
            row(streaming([4, 1], 4, 2, 128),          DEPTH, 3, [ 245., 503.,   58.,    5., 1.2]),
            row(streaming([32, 1], 4, 2, 256),         OUTER, 1, [ 130., 562.,  165.,  120., 3.4]),
        ],
        C32 => vec![
            row(tiled([128, 128, 8], [8, 8], 1), ANY,   1, [5590., 400., 2278., 5010., 1.05]),
            row(tiled([64, 64, 8], [8, 4], 1),   ANY,   3, [1100., 248.,  611., 1995., 1.05]),
            row(tiled([64, 32, 16], [4, 4], 1),  ANY,   4, [1170., 207.,  668.,  665., 1.07]),
            row(tiled([32, 16, 32], [4, 4], 4),  ANY,   3, [ 100., 104.,  437.,  555., 1.08]),
            row(packed(1),                       ANY,   4, [   2., 260.,  517.,  885., 1.77]),
            row(streaming([4, 1], 4, 2, 128),    DEPTH, 3, [ 110., 568.,  200.,    4., 3.75]),
            row(streaming([32, 1], 4, 2, 256),   OUTER, 1, [  55., 371.,  450.,   90., 3.07]),
        ],
        C64 => vec![
            row(tiled([64, 64, 8], [8, 4], 1),   ANY,   2, [3310., 574., 1367., 1825., 1.50]),
            row(tiled([32, 32, 8], [4, 4], 1),   ANY,   4, [ 505., 326.,  441., 1110., 1.23]),
            row(packed(1),                       ANY,   2, [ 100., 293., 1127., 1635., 1.84]),
            row(streaming([4, 1], 4, 1, 128),    DEPTH, 3, [ 220., 758.,  200.,    3., 2.00]),
            row(streaming([32, 1], 4, 1, 256),   OUTER, 1, [ 245., 767.,  303.,  270., 3.38]),
        ],
        _ => unreachable!("no kernel takes {input}"),
    }
}

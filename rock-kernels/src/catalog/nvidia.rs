//! The tables of NVIDIA's GPUs, with costs that were fitted on Hopper.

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
            row(tiled([128, 64, 8], [8, 8], 1),   ANY,   4, [1100.,  81.,  326.,  755., 1.12]),
            row(tiled([128, 64, 16], [8, 8], 2),  ANY,   2, [ 675.,  55.,  674., 1425., 1.07]),
            row(tiled([64, 32, 32], [8, 8], 4),   ANY,   3, [ 480., 120.,  328.,  475., 1.18]),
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
            row(waves([128, 256, 64], [64, 64], 1, 3), ANY, 1, [2000., 100., 1100., 3000., 3.]),
            row(waves([64, 64, 64], [32, 32], 1, 4), ANY, 3, [1000., 100., 220., 400., 3.]),
            row(waves([32, 16, 256], [32, 16], 4, 4), ANY, 2, [1000., 100., 220., 200., 3.]),
            row(tiled([64, 32, 16], [4, 4], 1), ANY, 4, [330., 58., 222., 245., 1.07]),
            row(packed(2), ANY, 4, [410., 264., 131., 210., 5.38]),
            row(streaming([4, 1], 4, 2, 128), DEPTH, 4, [0., 296., 241., 180., 1.62]),
            row(streaming([64, 1], 8, 1, 256), OUTER, 2, [70., 87., 550., 395., 1.72]),
        ],
        I8 => vec![
            row(waves([128, 128, 128], [64, 64], 1, 3), ANY, 2, [2000., 100., 600., 1500., 3.]),
            row(waves([64, 64, 128], [32, 32], 1, 4), ANY, 3, [1000., 100., 220., 400., 3.]),
            row(tiled([64, 32, 16], [4, 4], 1), ANY, 4, [330., 58., 422., 245., 1.07]),
            row(packed(2), ANY, 4, [410., 264., 131., 210., 5.38]),
        ],
        F64 => vec![
            row(waves([128, 128, 16], [64, 32], 1, 3), ANY, 1, [2000., 100., 1150., 3000., 1.1]),
            row(tiled([64, 32, 16], [4, 4], 1), ANY, 4, [330., 58., 444., 245., 1.07]),
            row(packed(1), ANY, 4, [410., 264., 131., 210., 5.38]),
        ],
        C32 => vec![
            row(tiled([128, 64, 8], [8, 8], 1), ANY, 2, [1100., 81., 1200., 1500., 1.12]),
            row(tiled([64, 32, 16], [4, 4], 1), ANY, 4, [330., 58., 700., 245., 1.07]),
            row(packed(1), ANY, 4, [410., 264., 131., 210., 5.38]),
        ],
        C64 => vec![
            row(tiled([64, 32, 16], [4, 4], 1), ANY, 2, [330., 58., 1400., 245., 1.07]),
            row(packed(1), ANY, 2, [410., 264., 131., 210., 5.38]),
        ],
    }
}

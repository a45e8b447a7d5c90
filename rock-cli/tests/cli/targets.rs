//! `rock targets`.

use std::fs::File;

use crate::{assert_refused, into_closed_pipe, outcome, rock};

#[test]
fn prints_one_resolved_id_a_line_and_nothing_else() {
    let run = outcome(&mut rock(&["targets", "gfx110X-dgpu; GFX90A:xnack-,", "gfx1100"]));
    assert_eq!(run.stdout, "gfx90a:xnack-\ngfx1100\ngfx1101\ngfx1102\n");
    assert_eq!((run.status, &*run.stderr), (0, ""));
}

#[test]
fn prints_every_target_when_none_is_named() {
    let run = outcome(&mut rock(&["targets"]));
    assert_eq!(run.stdout.lines().count(), rock_core::Target::all().len());
    assert!(run.stdout.starts_with("gfx803\ngfx900\n"));
}

#[test]
fn the_table_has_aligned_columns_and_marketing_names() {
    assert_eq!(
        outcome(&mut rock(&["targets", "--table", "gfx908,gfx1035"])).stdout,
        "TARGET   GENERATION  CLASS  WAVE  MATRIX  FEATURES       PRODUCTS\n\
         gfx908   CDNA 1      dcgpu  64    MFMA    sramecc,xnack  Instinct MI100\n\
         gfx1035  RDNA 2      igpu   32    -       -              Radeon 680M, Radeon 660M\n"
    );
}

#[test]
fn one_bad_name_refuses_the_whole_list() {
    assert_refused(&["targets", "gfx1100,gfx103"], "gfx103X-all");
    assert_refused(&["targets", "gfx900+xnack"], "gfx900:xnack+");
    assert_refused(&["targets", ""], "no GPU target");
}

#[test]
fn a_closed_pipe_is_no_error_but_a_full_disk_is() {
    let run = into_closed_pipe(&["targets"]);
    assert_eq!((run.status, &*run.stderr), (0, ""));

    let run =
        outcome(rock(&["targets"]).stdout(File::options().write(true).open("/dev/full").unwrap()));
    assert!(run.status == 2 && run.stderr.contains("cannot write to stdout"), "{run:?}");
}

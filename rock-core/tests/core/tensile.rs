//! Finding a rocBLAS's Tensile files, in each layout that ROCm has had.

use std::fs;

use proptest::prelude::*;
use rock_core::tensile::{self, Status};

use crate::machine::Tree;

const LIBRARY: &str = "/usr/lib/librocblas.so.4";
const OWN: &str = "TensileLibrary_Type_SS_Contraction_l_Ailk_Bljk_Cijk_Dijk_gfx90a";
const FALLBACK: &str = "TensileLibrary_Type_HH_Contraction_l_Ailk_Bljk_Cijk_Dijk_fallback";

fn stock() -> Tree {
    let tree = Tree::new();
    // Across the end of the first chunk that is read.
    tree.write(LIBRARY, [&[0; (1 << 18) - 9][..], tensile::VARIABLE.as_bytes()].concat());
    tree
}

/// Writes gfx90a's files, and returns their names.
pub(crate) fn fill(tree: &Tree, folder: &str, ending: &str) -> Vec<String> {
    let mut index = rmp_serde::to_vec(&[("Placeholder", OWN), ("Placeholder", FALLBACK)]).unwrap();
    if ending.ends_with("zlib") {
        index = miniz_oxide::deflate::compress_to_vec_zlib(&index, 6);
    }
    let names = vec![
        format!("TensileLibrary_lazy_gfx90a{ending}"),
        "Kernels.so-000-gfx90a.hsaco".to_owned(),
        format!("{OWN}{ending}"),
        format!("{OWN}.co"),
        format!("{FALLBACK}{ending}"),
        format!("{FALLBACK}_gfx90a.hsaco"),
    ];
    names.iter().for_each(|name| _ = tree.write(&format!("{folder}/{name}"), &index));
    names
}

fn status(tree: &Tree, variables: &[(&str, &str)], target: &str) -> Status {
    tensile::status_on(&tree.machine(variables), LIBRARY.as_ref(), target).unwrap()
}

#[track_caller]
fn lacking(status: Status) -> Vec<String> {
    assert!(!status.is_safe());
    let Status::Missing(missing) = status else { unreachable!() };
    missing.files
}

#[test]
fn a_build_without_tensile_needs_no_files() {
    let tree = Tree::new();
    tree.write(LIBRARY, "rocblas_sgemm");
    assert_eq!(status(&tree, &[(tensile::VARIABLE, "/nowhere")], "gfx90a"), Status::Unused);
    assert!(tensile::status(&tree.path("absent"), "gfx90a").is_err());
}

#[test]
fn every_layout_serves_its_own_target_only() {
    for folder in ["rocblas/library", "rocblas/library/gfx90a", "rocblas/4.4.0/library", "library"]
    {
        for ending in [".dat", ".dat.zlib"] {
            let (tree, folder) = (stock(), format!("/usr/lib/{folder}"));
            fill(&tree, &folder, ending);
            tree.write("/usr/lib/rocblas/2.47.0/library/TensileLibrary_lazy_gfx900.dat", "");
            assert_eq!(status(&tree, &[], "gfx90a:xnack-"), Status::Ready(folder.into()));
            assert_eq!(lacking(status(&tree, &[], "gfx900")), ["TensileLibrary_lazy_gfx900.dat"]);
        }
    }
}

#[test]
fn a_fallback_may_have_a_table_for_each_target() {
    let own = format!("{FALLBACK}_gfx90a");
    for (folder, named) in [("library", FALLBACK), ("library", &own), ("library/gfx90a", &own)] {
        let (tree, folder) = (stock(), format!("/usr/lib/rocblas/{folder}"));
        let names = fill(&tree, &folder, ".dat");
        let path = |name: &str| tree.path(&format!("{folder}/{name}"));
        fs::write(path(&names[0]), rmp_serde::to_vec(&[OWN, named]).unwrap()).unwrap();
        fs::rename(path(&names[4]), path(&format!("{own}.dat"))).unwrap();
        assert_eq!(status(&tree, &[], "gfx90a"), Status::Ready(folder.clone().into()));
        fs::remove_file(path(&names[5])).unwrap();
        assert_eq!(lacking(status(&tree, &[], "gfx90a")), [format!("{own}.hsaco")]);
    }
}

#[test]
fn the_folder_of_the_devices_xnack_mode_comes_first() {
    let tree = stock();
    let folder = |name: &str| format!("/usr/lib/rocblas/library/{name}");
    let ready = |name| Status::Ready(folder(name).into());
    fill(&tree, &folder("gfx90a-xnack+"), ".dat");
    assert_eq!(status(&tree, &[], "gfx90a"), ready("gfx90a-xnack+"));
    assert!(!status(&tree, &[], "gfx90a:xnack-").is_safe());
    fill(&tree, &folder("gfx90a"), ".dat");
    assert_eq!(status(&tree, &[], "gfx90a:sramecc+:xnack+"), ready("gfx90a-xnack+"));
    assert_eq!(status(&tree, &[], "gfx90a:sramecc+:xnack-"), ready("gfx90a"));
}

#[test]
fn one_index_for_all_targets_serves_those_that_have_code() {
    let tree = stock();
    tree.write("/usr/lib/rocblas/library/TensileLibrary.dat", "");
    tree.write("/usr/lib/rocblas/library/Kernels.so-000-gfx906-xnack-.hsaco", "");
    assert!(matches!(status(&tree, &[], "gfx906"), Status::Ready(_)));
    assert_eq!(lacking(status(&tree, &[], "gfx1036")), ["Kernels.so-000-gfx1036.hsaco"]);
}

#[test]
fn the_variable_outranks_the_librarys_folder_and_each_lost_file_is_named() {
    let tree = stock();
    fill(&tree, "/usr/lib/rocblas/library", ".dat");
    let chosen = [(tensile::VARIABLE, "/mine")];
    for name in fill(&tree, "/mine", ".dat") {
        fill(&tree, "/mine", ".dat");
        assert_eq!(status(&tree, &chosen, "gfx90a"), Status::Ready("/mine".into()));
        fs::remove_file(tree.path(&format!("/mine/{name}"))).unwrap();
        assert_eq!(lacking(status(&tree, &chosen, "gfx90a")), [name]);
    }
    assert!(!status(&tree, &[(tensile::VARIABLE, "")], "gfx90a").is_safe());
}

#[test]
fn the_index_tells_of_a_part_that_is_wholly_gone() {
    for ending in [".dat", ".dat.zlib"] {
        let tree = stock();
        for name in &fill(&tree, "/usr/lib/library", ending)[2..4] {
            fs::remove_file(tree.path(&format!("/usr/lib/library/{name}"))).unwrap();
        }
        tree.link(&format!("/usr/lib/library/{OWN}.co"), "/dangling");
        assert_eq!(
            lacking(status(&tree, &[], "gfx90a")),
            [".dat", ".co"].map(|end| format!("{OWN}{end}"))
        );
    }
}

proptest! {
    #![proptest_config(crate::seeded(48))]

    #[test]
    fn a_damaged_index_never_hides_a_lost_file(cut in 0..170_usize, at in 0..170_usize, byte: u8) {
        let tree = stock();
        let names = fill(&tree, "/usr/lib/library", ".dat");
        let path = |at: usize| tree.path(&format!("/usr/lib/library/{}", names[at]));
        let mut index = fs::read(path(0)).unwrap();
        index.truncate(cut);
        index.iter_mut().skip(at).take(1).for_each(|old| *old = byte);
        fs::write(path(0), index).unwrap();
        fs::remove_file(path(3)).unwrap();
        prop_assert!(!status(&tree, &[], "gfx90a").is_safe());
    }
}

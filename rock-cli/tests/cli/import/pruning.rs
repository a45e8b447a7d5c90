//! What `--only` and `--gfx` keep.

use std::fs;

use super::image::{CORE, LAYERS, library, packed};
use super::{Site, imported, rocm_with};
use rock_harness::image::{Layout, Packing, Tar, digest};
use rock_harness::registry::{Reply, Server};

/// The libraries in a folder of the result, by the names that the linker uses.
fn libraries(site: &Site, folder: &str) -> String {
    let names = site.names(folder);
    names.iter().filter_map(|name| name.strip_suffix(".so")).collect::<Vec<_>>().join(" ")
}

#[test]
fn hip_brings_its_closure_and_nothing_else() {
    let site = imported(&*LAYERS, &["--only", "hip", "--gfx", "gfx1036"]);
    assert_eq!(
        libraries(&site, "lib"),
        "libamd_comgr libamdhip64 libhiprtc libhsa-amd-aqlprofile64 libhsa-runtime64 \
         librocprofiler-register"
    );
    assert_eq!(libraries(&site, "lib/llvm/lib"), "libLLVM");
    assert_eq!(libraries(&site, "lib/rocm_sysdeps/lib"), "librocm_sysdeps_drm");
    assert_eq!(site.names("share/doc/hip"), ["LICENSE.md"]);
    assert!(site.has("include/hip/gfx942/builtins.txt"));
    for gone in ["bin", "lib/aside", "lib/rocblas", "core/.kpack", "share/miopen"] {
        assert!(!site.has(gone), "{gone}");
    }
    let site = imported(&*LAYERS, &["--only", "compiler", "--gfx", "gfx1036"]);
    assert!(site.has("bin/hipcc") && site.has("llvm/lib/libomp.so"));
}

#[test]
fn one_target_keeps_its_own_tensile_files_and_the_fallbacks() {
    let site = imported(&*LAYERS, &["--only", " rocBLAS, ", "--gfx", "gfx1036"]);
    let (fallbacks, own): (Vec<_>, Vec<_>) =
        site.names("lib/rocblas/library").into_iter().partition(|it| it.contains("_fallback"));
    assert_eq!(own, ["Kernels.so-000-gfx1036.hsaco", "TensileLibrary_lazy_gfx1036.dat"]);
    assert_eq!(fallbacks.len(), 5);
    assert_eq!(site.names("core/.kpack"), ["blas_lib_gfx1036.kpack"]);
    assert!(site.has("lib/librocprofiler-register.so.0") && !site.has("lib/libMIOpen.so"));
}

#[test]
fn miopens_databases_go_by_their_chip_whatever_follows_it() {
    let site = imported(&*LAYERS, &["--only", "miopen", "--gfx", "gfx1030"]);
    assert_eq!(site.names("share/miopen/db"), ["gfx1030_36.kdb", "miopen.db"]);
    let site = imported(&*LAYERS, &["--only", "miopen", "--gfx", "gfx90a:xnack-"]);
    assert_eq!(
        site.names("share/miopen/db"),
        ["gfx90a68.kdb", "gfx90a6e.HIP.fdb.txt", "miopen.db"]
    );
    assert!(libraries(&site, "lib").starts_with("libMIOpen libMIOpenCKGroupedConv_gfx90a libamd"));
    assert!(site.has("lib/rocblas/library/TensileLibrary_lazy_gfx90a.dat"), "it needs rocBLAS");
}

#[test]
fn code_for_a_generic_target_or_a_family_stays_for_its_members() {
    let site = imported(&*LAYERS, &["--only", "blas,fft,rand", "--gfx", "gfx1100"]);
    assert_eq!(site.names("core/.kpack"), ["blas_lib_gfx11-generic.kpack", "fft_lib_gfx11.kpack"]);
    let site = imported(&*LAYERS, &["--only", "fft", "--gfx", "gfx1036"]);
    assert_eq!(site.names("core/.kpack"), ["fft_lib_gfx103X.kpack"]);
}

#[test]
fn a_library_that_names_no_kpack_file_keeps_all_of_the_targets() {
    let silent = library("librocfft.so.0", &packed(None), &[], "$ORIGIN");
    let top = Tar::default().file(&format!("{CORE}/lib/librocfft.so.0.0"), silent);
    let site = imported(&rocm_with(top), &["--only", "fft", "--gfx", "gfx1036"]);
    assert_eq!(site.names("core/.kpack"), ["blas_lib_gfx1036.kpack", "fft_lib_gfx103X.kpack"]);
}

#[test]
fn a_targets_folder_goes_whole_and_its_link_keeps_what_it_leads_to() {
    let at = |path: &str| format!("{CORE}/share/miopen/{path}");
    let top = Tar::default()
        .file(&at("gfx942/table.bin"), "")
        .file(&at("gfx1036/table.bin"), "")
        .link(&at("db/gfx1036_1.kdb"), "gfx1030_36.kdb")
        .link(&at("db/gfx1031_20.kdb"), "gfx1030_36.kdb");
    let site = imported(&rocm_with(top), &["--only", "miopen", "--gfx", "gfx1036"]);
    assert_eq!(site.names("share/miopen"), ["db", "gfx1036"]);
    assert_eq!(site.names("share/miopen/db"), ["gfx1030_36.kdb", "gfx1036_1.kdb", "miopen.db"]);
}

#[test]
fn a_family_or_no_target_at_all_means_those_that_the_tree_serves() {
    let whole = imported(&*LAYERS, &[]);
    assert_eq!(whole.targets(), "gfx90a,gfx1030,gfx1100", "rocRAND has no code for gfx1036");
    assert_eq!(whole.names("share/miopen/db").len(), 7);
    let family = |only| imported(&*LAYERS, &["--only", only, "--gfx", "gfx103X-all"]).targets();
    assert_eq!(family("blas"), "gfx1030,gfx1036");
    assert_eq!(family("hip"), "gfx1030,gfx1031,gfx1036");
}

/// Imports a rocSOLVER that has tens of megabytes before and after its dynamic segment, and that
/// needs a library by a name that only its tables give. Returns how often its layer was fetched.
fn passes_for_a_large_library(edit: impl Fn(&mut Vec<u8>)) -> usize {
    let source = packed(None) + "const char code[20 << 20] = {1}; char data[10 << 20] = {1};";
    let mut solver = library("librocsolver.so.0", &source, &["odd.name"], "$ORIGIN/odd");
    edit(&mut solver);
    let odd = library("odd.name", "", &[], "$ORIGIN");
    let top = Tar::default()
        .file(&format!("{CORE}/lib/librocsolver.so.0"), solver)
        .file(&format!("{CORE}/lib/odd/odd.name"), odd);

    let (site, layout) = (Site::new(), Layout::new());
    let layers: Vec<_> = rocm_with(top).iter().map(Tar::bytes).collect();
    let manifest = layout.manifest(&layers, Packing::Zstd, |_| ());
    let (image, folder) = (layout.document(&manifest), layout.0.path().to_owned());
    let server = Server::start(move |request| Reply::stored(&folder, request));
    let reference = format!("{}/rocm@{}", server.host, digest(&image));
    let run = site.import(&reference, &["--only", "solver", "--gfx", "gfx1036"]);
    assert!(fs::metadata(site.out().join("lib/odd/odd.name")).is_ok(), "{run:?}");

    let fetches = |layer: usize| {
        let name = digest(&manifest["layers"][layer]);
        server.requests().iter().filter(|request| request.path.ends_with(name)).count()
    };
    assert_eq!(fetches(0), 1, "a layer that holds nothing of the result is read once");
    fetches(4)
}

#[test]
fn a_large_librarys_needs_are_read_from_the_stream() {
    assert_eq!(passes_for_a_large_library(|_| ()), 2);
}

#[test]
fn tables_in_the_middle_of_a_large_library_cost_one_more_pass() {
    assert_eq!(passes_for_a_large_library(|file| file.resize(file.len() + (9 << 20), 0)), 3);
}

#[test]
fn a_name_that_is_opened_at_run_time_is_found_wherever_reads_part_it() {
    // Names and their NULs fill many buffers, so that some lie across two.
    let names: Vec<_> = (0..300).map(|n| format!("lib{}{n}.so.{n}", "x".repeat(n % 200))).collect();
    let source = format!(r#"const char opened[] = "/some/folder/{}";"#, names.join("\\0"));
    let at = |name: &str| format!("{CORE}/lib/{name}");
    let opener = library("librocfft.so.0", &source, &[], "$ORIGIN");
    let plugin = library("libplugin.so", "", &[], "$ORIGIN");
    let top = Tar::default().file(&at("librocfft.so.0.0"), opener);
    let top = names.iter().fold(top, |tar, name| tar.file(&at(name), &plugin));
    let top = top.file(&at("libx1.so"), &plugin);
    let site = imported(&rocm_with(top), &["--only", "fft", "--gfx", "gfx1036"]);
    assert!(names.iter().all(|name| site.has(&format!("lib/{name}"))));
    assert!(!site.has("lib/libx1.so"), "the start of a name is no name");
}

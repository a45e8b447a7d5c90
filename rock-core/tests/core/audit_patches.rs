//! The patches that a manifest records, and what they leave in libraries.

use std::fs;
use std::path::Path;

use rock_core::audit::Check;
use rock_core::audit::Verdict::{Failed, Passed, Warning};
use rock_core::manifest::{Component, Download, Patch};

use crate::dist::*;
use crate::fixtures::*;

/// These only shorten the build, so a dist without them is sound.
const FOR_SPEED: [&str; 1] = ["trsv-half-the-kernels"];

/// A component as its folder in this repository describes it, and a target for each patch that it
/// needs.
fn real(name: &str) -> (Component, Vec<String>) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../rock-{name}/sys"));
    let (mut component, mut targets) = (Component::new(name, "1", "6.4"), Vec::new());
    let recipe = fs::read_to_string(folder.join("recipe.toml")).unwrap();
    let files = recipe.lines().filter_map(|line| line.strip_prefix("pin.file = "));
    component.sources = files.map(|file| Download::new(file.trim_matches('"'), "")).collect();
    for file in folder.join("patches").read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let text = fs::read_to_string(&file).unwrap();
        let field = |name| text.lines().find_map(|line| line.strip_prefix(name)).unwrap().trim();
        let patch = file.file_stem().unwrap().to_str().unwrap();
        if FOR_SPEED.contains(&patch) {
            continue;
        }
        component.patches.push(Patch::new(patch, field("Marker:"), ""));
        targets.push(field("Targets:").to_owned());
    }
    (component, targets)
}

/// Those of today's patches that the first release had. A dist that lacks a later one still passes.
const IN_THE_FIRST_RELEASE: &str = "clr-comgr-2 clr-no-opengl-library clr-package-without-hipcc \
    rocr-targets-of-llvm-19 gemm-ex-alignment gemm-hook gemm-null-arguments know-every-target \
    no-roctracer bdsqr-bounds bdsqr-shift potf2-barrier stebz-barrier syevj-barriers \
    sytf2-barriers sytrf-bounds";

/// If this fails after a patch was added or changed, mend the tables in `audit/patches.rs`.
#[test]
fn each_of_this_repositorys_patches_is_required_for_its_targets_and_no_other_is() {
    let dist = Dist::sound();
    fs::remove_dir_all(dist.path("lib")).unwrap();
    let audit = |component: &Component, spec: &str| {
        dist.list(|manifest| {
            manifest.components = vec![component.clone()];
            manifest.targets = spec.parse().unwrap();
        });
        dist.audit()
    };
    for (whole, targets) in ["hip", "blas", "solver"].map(real) {
        let all = format!("built with the {} patches", whole.patches.len());
        assert_worst(&audit(&whole, "gfx803,dgpu-all,igpu-all,gfx90a,gfx942"), Passed, &[&all]);
        for (index, spec) in targets.iter().enumerate() {
            let mut component = whole.clone();
            let name = component.patches.remove(index).name;
            let needy = if spec == "all" { "gfx1036" } else { spec };
            let is_old = IN_THE_FIRST_RELEASE.split(' ').any(|old| old == name);
            let verdict = if is_old { Failed } else { Warning };
            assert_only(&audit(&component, needy), Check::Patches, verdict, &[&name]);
            let is_for_rdna = spec == "all" || spec.contains("gfx1036");
            assert_eq!(audit(&component, "gfx1036").passed(), !(is_for_rdna && is_old), "{name}");

            component.options.insert("--without-patch".to_owned(), name.clone());
            assert_only(&audit(&component, needy), Check::Patches, Warning, &[&name]);
        }
        assert_worst(&audit(&Component::new(&whole.name, "1", "6.4"), "gfx1036"), Passed, &[]);
    }
}

#[test]
fn a_library_must_show_the_patches_that_leave_a_trace() {
    let kernels = embed(".hip_fatbin", &bundle(&["gfx1036"], 1));
    let hook = "int rock_register_gemm_hook_v1(void) { return 0; }";
    let comgr = r#"const char *comgr(void) { return "libamd_comgr.so.2"; }"#;
    for (name, library, patch, trace) in
        [("blas", "lib/librocblas.so.4", "gemm-hook", hook), ("hip", HIP, "clr-comgr-2", comgr)]
    {
        for (source, verdict) in [(trace, Passed), ("int unpatched;", Failed)] {
            let dist = Dist::sound();
            compile(&dist.path(library), &format!("{kernels}{source}"), &[]);
            dist.list(|manifest| manifest.components[0].patches = real(name).0.patches);
            assert_only(&dist.audit(), Check::Patches, verdict, &[library, patch]);
        }
    }
}

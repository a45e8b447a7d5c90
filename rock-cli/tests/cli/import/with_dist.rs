//! An import of a real HIP, so that a real hipRTC compiles the trial kernel.

use std::fs;

use super::Site;
use super::image::{CORE, LAYERS};
use crate::{outcome, rock};
use rock_harness::image::{Layout, Packing, Tar};

#[test]
#[ignore = "needs a gfx1036 dist, in ROCM_PATH"]
fn a_real_hiprtc_compiles_from_its_closure_and_is_not_asked_for_a_target_that_it_lacks() {
    let dist = rock_harness::dist();
    let mut layer = Tar::default();
    for entry in fs::read_dir(dist.join("lib")).unwrap().map(Result::unwrap) {
        let path = format!("{CORE}/lib/{}", entry.file_name().display());
        layer = match fs::read_link(entry.path()) {
            Ok(target) => layer.link(&path, target.to_str().unwrap()),
            Err(_) if entry.path().is_file() => layer.file(&path, fs::read(entry.path()).unwrap()),
            Err(_) => layer,
        };
    }
    let (site, layout) = (Site::new(), Layout::new());
    let layers = [layer.bytes(), LAYERS[3].bytes()];
    let image = layout.document(&layout.manifest(&layers, Packing::Zstd, |_| ()));

    let run = site.import(&layout.reference(&image), &["--only", "hip", "--gfx", "dcgpu-all"]);
    assert!(run.stderr.contains("leaving out gfx1250: its compiler does not know it"), "{run:?}");
    assert_eq!(site.targets(), "gfx908,gfx90a,gfx942,gfx950");
    assert!(!site.names("lib").iter().any(|name| name.starts_with("librocblas")));
    assert_eq!(outcome(rock(&["audit"]).arg(site.out())).status, 0);
}

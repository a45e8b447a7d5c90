//! The patches that a manifest records, and what they leave in libraries.

use std::fs;

use rock_core::audit::Check;
use rock_core::audit::Verdict::{Failed, Passed, Warning};
use rock_core::manifest::{Patch, Trace};

use crate::dist::*;
use rock_harness::binaries::*;

#[test]
fn a_required_patch_must_be_applied_unless_it_was_left_out_on_purpose() {
    let dist = Dist::sound();
    let audit = |required: Option<&[&str]>, left_out: &str| {
        dist.list(|manifest| {
            let component = &mut manifest.components[0];
            component.patches = vec![Patch::new("first", "rock: first", "")];
            component.required_patches =
                required.map(|it| it.iter().map(|&it| it.into()).collect());
            component.options.insert("--without-patch".to_owned(), left_out.to_owned());
        });
        dist.audit()
    };
    fs::remove_dir_all(dist.path("lib")).unwrap();
    assert_worst(&audit(Some(&["first"]), ""), Passed, &["with the 1 patch"]);
    assert_only(&audit(Some(&["first", "second"]), "sec"), Check::Patches, Failed, &["second"]);
    assert_only(
        &audit(Some(&["first", "second"]), "a,second"),
        Check::Patches,
        Warning,
        &["second"],
    );
    assert_only(&audit(None, ""), Check::Patches, Warning, &["an earlier rock"]);
}

#[test]
fn a_library_must_show_the_patches_that_leave_a_trace() {
    let kernels = embed(".hip_fatbin", &bundle(&["gfx1036"], 1));
    let library = || "libamdhip64".to_owned();
    for (trace, code) in [
        (
            Trace::Export { library: library(), export: "mark".into() },
            "int mark(void) { return 0; }",
        ),
        (Trace::Text { library: library(), text: "mark".into() }, r#"const char *a = "mark";"#),
    ] {
        for (source, verdict) in [(code, Passed), ("int unpatched;", Failed)] {
            let (dist, mut patch) = (Dist::sound(), Patch::new("first", "rock: first", ""));
            compile(&dist.path(HIP), &format!("{kernels}{source}"), &[]);
            patch.trace = Some(trace.clone());
            dist.list(|manifest| {
                manifest.components[0].patches = vec![patch];
                manifest.components[0].required_patches = Some(Vec::new());
            });
            assert_only(&dist.audit(), Check::Patches, verdict, &[HIP, "first"]);
        }
    }
}

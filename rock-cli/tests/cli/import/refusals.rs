//! What is refused, and that a refusal leaves nothing behind and loses nothing.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};
use std::sync::mpsc;

use super::image::{CORE, LAYERS, hiprtc, library};
use super::{Site, attempt, imported, rocm_with};
use crate::outcome;
use rock_harness::image::{Layout, Tar, digest, sha256};
use rock_harness::registry::{Reply, Server};

const GFX: [&str; 2] = ["--gfx", "gfx1030"];

#[track_caller]
fn assert_refused(layers: &[Tar], options: &[&str], status: i32, words: &str) {
    let (site, run) = attempt(layers, options);
    site.assert_untouched(&run, status, words);
}

#[test]
fn a_tag_or_a_wrong_digest_is_refused_with_the_right_one() {
    let (site, layout) = (Site::new(), Layout::new());
    let image = layout.image(&*LAYERS);
    layout.tag(&[("10.0", &image)]);
    for end in [":10.0".to_owned(), format!("@{}", sha256(b"other"))] {
        let run = site.import(&format!("{}{end}", layout.name()), &[]);
        site.assert_untouched(&run, 2, &format!("10.0@{}", digest(&image)));
    }
}

#[test]
fn a_layer_that_changes_or_is_cut_while_files_are_written_leaves_nothing() {
    type Damage = fn(&mut Vec<u8>);
    let damages: [(Damage, &str); 2] = [
        (|bytes| bytes[4] ^= 1, "has the wrong digest"),
        (|bytes| bytes.truncate(bytes.len() / 2), "was cut after"),
    ];
    for (damage, words) in damages {
        let (site, layout) = (Site::new(), Layout::new());
        let image = layout.image(&*LAYERS);
        let (layer, name) = (layout.layer(&image, 2), digest(&image).to_owned());
        // The manifest, the configuration and four layers make the first pass.
        let server = Server::start(move |request| {
            if request.number == 6 {
                layout.damage(&layer, damage);
            }
            Reply::stored(layout.0.path(), request)
        });
        let run = site.import(&format!("{}/rocm@{name}", server.host), &GFX);
        assert!(run.stderr.contains("extracting"), "{run:?}");
        site.assert_untouched(&run, 2, words);
    }
}

#[test]
fn an_image_without_a_rocm_tree_or_a_component_is_refused() {
    assert_refused(&LAYERS[..1], &[], 2, "the image has no ROCm:");
    assert_refused(&rocm_with(Tar::default().file("opt/.wh.rocm", "")), &[], 2, "has no ROCm:");
    let debians = Tar::default().file("usr/lib/x86_64-linux-gnu/libamdhip64.so.6", "");
    assert_refused(&[debians], &[], 2, "It has /usr/lib/x86_64-linux-gnu/libamdhip64.so.6");
    assert_refused(&*LAYERS, &["--only", "solver"], 2, "has no librocsolver");
    assert_refused(&*LAYERS, &["--only", "blass"], 2, "choose among hip, blas");
    assert_refused(&*LAYERS, &["--gfx", "gfx103"], 2, "gfx103X-all");
}

#[test]
fn an_entry_or_a_link_that_leads_outside_is_refused() {
    let victim = tempfile::tempdir().unwrap();
    let (outside, link) = (victim.path().to_str().unwrap(), format!("{CORE}/lib/way"));
    let new = Tar::default;
    for top in [
        new().file(&format!("opt/rocm/../../../../../..{outside}/file"), "written"),
        new().hard_link(&link, "../../../etc/passwd"),
        new().link(&link, outside).file(&format!("{link}/file"), "written"),
        new().link(&link, "/etc/passwd"),
        new().link(&link, "../../.."),
        new().link(&link, "../../../../../../../absent"),
        new().link("etc/alternatives/rocm-bin", "/usr/lib"),
    ] {
        assert_refused(&rocm_with(top), &GFX, 2, "lead outside");
    }
    assert_eq!(fs::read_dir(&victim).unwrap().count(), 0);

    let only = ["--only", "hip", "--gfx", "gfx1030"];
    let needed = new().link(&format!("{CORE}/lib/libhsa-runtime64.so.1"), "/lib/libatomic.so.1");
    assert_refused(&rocm_with(needed), &only, 2, "to /usr/lib/libatomic.so.1");
    assert!(!imported(&rocm_with(new().link(&link, outside)), &only).has("lib/way"));
}

#[test]
fn a_tree_that_fails_the_audit_or_lacks_the_target_is_refused() {
    let lost = Tar::default().file(&format!("{CORE}/lib/.wh.librocprofiler-register.so.0.0"), "");
    assert_refused(&rocm_with(lost), &GFX, 1, "needs librocprofiler-register.so.0");
    let refused =
        |only, gfx, words| assert_refused(&*LAYERS, &["--only", only, "--gfx", gfx], 1, words);
    refused("rand", "gfx1036", "no device code for gfx1036");
    refused("blas", "gfx1101", "lacks Tensile files for gfx1101");
    refused("fft", "gfx942", "kpack files, and none is for it");
    refused("hip", "gfx803", "ROCm 7 and later refuse it");
    refused("hip", "gfx1201", "gfx1201: its compiler does not know it");
}

#[test]
fn a_tree_whose_hiprtc_compiles_nothing_is_refused() {
    for (fault, words) in [
        ("return 6", "HIPRTC_ERROR_COMPILATION"),
        ("__builtin_trap()", "SIGILL"),
        ("code[48] = 0x41; return 0", "the code is for gfx1100"),
        ("void _exit(int); _exit(0)", "compiles no kernel for gfx1030"),
    ] {
        let top = Tar::default().file(&format!("{CORE}/lib/libhiprtc.so.7.0"), hiprtc(fault));
        assert_refused(&rocm_with(top), &GFX, 1, words);
    }
}

#[test]
fn another_rocm_on_the_machine_does_not_pass_the_trial_for_the_image() {
    let other = imported(&*LAYERS, &GFX);
    let (site, layout) = (Site::new(), Layout::new());
    let unloadable = library("libamdhip64.so.7", "", &["libabsent.so.1"], "$ORIGIN");
    let top = Tar::default().file(&format!("{CORE}/lib/libamdhip64.so.7.0"), unloadable);
    let mut import = site.command(&layout.reference(&layout.image(&rocm_with(top))), &GFX);
    let run = outcome(import.env("LD_LIBRARY_PATH", other.out().join("lib")));
    site.assert_untouched(&run, 1, "took its place");
}

#[test]
fn a_users_files_are_never_lost() {
    let (site, layout) = (Site::new(), Layout::new());
    let (good, bad) = (layout.image(&*LAYERS), layout.image(&LAYERS[..1]));
    let import = |image| site.import(&layout.reference(image), &GFX);
    fs::create_dir_all(site.out()).unwrap();
    assert_eq!((import(&bad).status, site.names("").len()), (2, 0));

    fs::write(site.out().join("lib"), "mine").unwrap();
    let run = import(&good);
    assert!(run.status == 2 && run.stderr.contains("already holds lib"), "{run:?}");
    assert_eq!(site.names(""), ["lib"]);

    fs::rename(site.out().join("lib"), site.0.path().join("file")).unwrap();
    fs::remove_dir(site.out()).unwrap();
    fs::rename(site.0.path().join("file"), site.out()).unwrap();
    assert_eq!(import(&good).status, 2);
    assert_eq!(fs::read_to_string(site.out()).unwrap(), "mine");
}

#[test]
fn a_folders_bare_name_is_not_sent_to_a_registry() {
    let site = Site::new();
    let server = Server::start(|_| Reply::new(404, ""));
    let port = server.host.rsplit(':').next().unwrap();
    fs::create_dir(site.0.path().join("localhost")).unwrap();
    fs::write(site.0.path().join("localhost/oci-layout"), "").unwrap();
    let run = site.import(&format!("localhost:{port}/rocm@{}", sha256(b"")), &[]);
    assert!(run.status == 2 && run.stderr.contains("is an OCI folder here"), "{run:?}");
    assert!(server.requests().is_empty());
}

/// An import that has written some files, and waits for its next layer until it is released.
struct Paused {
    child: Child,
    reference: String,
    release: mpsc::Sender<()>,
    _server: Server,
}

fn paused(site: &Site) -> Paused {
    let layout = Layout::new();
    let name = digest(&layout.image(&*LAYERS)).to_owned();
    let ((arrive, arrived), (release, released)) = (mpsc::channel(), mpsc::channel::<()>());
    let folder = layout.name();
    let server = Server::start(move |request| {
        if request.number == 7 {
            arrive.send(()).unwrap();
            let _ = released.recv();
        }
        Reply::stored(layout.0.path(), request)
    });
    let mut import = site.command(&format!("{}/rocm@{name}", server.host), &GFX);
    // SAFETY: `signal` is safe between fork and exec. Whatever started the tests may ignore these.
    unsafe {
        std::os::unix::process::CommandExt::pre_exec(&mut import, || {
            libc::signal(libc::SIGINT, libc::SIG_DFL);
            libc::signal(libc::SIGHUP, libc::SIG_DFL);
            Ok(())
        })
    };
    let child = import.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    arrived.recv_timeout(std::time::Duration::from_secs(300)).unwrap();
    assert!(site.has(".rock-import/core-10.0/lib/libamdhip64.so.7.0"));
    Paused { child, reference: format!("{folder}@{name}"), release, _server: server }
}

#[test]
fn an_interrupt_or_a_closed_terminal_leaves_nothing() {
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        let site = Site::new();
        let mut import = paused(&site);
        // SAFETY: the process is this test's child, and has not been waited for.
        unsafe { libc::kill(import.child.id().cast_signed(), signal) };
        assert_eq!(import.child.wait().unwrap().signal(), Some(signal));
        assert_eq!(fs::read_dir(&site.0).unwrap().count(), 0);
    }
}

#[test]
fn a_second_import_is_kept_out_until_the_first_is_killed() {
    let site = Site::new();
    let mut first = paused(&site);
    let run = site.import(&first.reference, &GFX);
    assert!(run.status == 2 && run.stderr.contains("another import is writing"), "{run:?}");
    assert!(site.has(".rock-import/core-10.0"));
    first.child.kill().unwrap();
    first.child.wait().unwrap();
    assert_eq!(site.import(&first.reference, &GFX).status, 0);
    assert!(!site.has(".rock-import"));
}

#[test]
fn a_file_that_appears_meanwhile_is_not_replaced() {
    let site = Site::new();
    let mut import = paused(&site);
    fs::write(site.out().join("lib"), "mine").unwrap();
    import.release.send(()).unwrap();
    assert_eq!(import.child.wait().unwrap().code(), Some(2));
    assert_eq!(site.names(""), ["lib"]);
    assert_eq!(fs::read_to_string(site.out().join("lib")).unwrap(), "mine");
}

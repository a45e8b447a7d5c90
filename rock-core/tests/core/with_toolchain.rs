//! The table and the readers, compared with what clang and its bundler really write.

use std::fs;
use std::path::Path;
use std::process::Command;

use rock_core::code_object::CodeObject;
use rock_core::elf::Elf;
use rock_core::fatbin::{self, Bundle};
use rock_core::{Feature, Target, audit};
use tempfile::TempDir;

use rock_harness::binaries::{code_object, id, run};

/// Needs no HIP headers. `NAME` is set on the command line.
const SOURCE: &str = r#"
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long, void*);
extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, 128)))
void NAME(float* out, int n, char c) {
    __attribute__((shared)) float tile[64];
    tile[n] = c + __builtin_amdgcn_workgroup_size_x();
    __builtin_amdgcn_s_barrier();
    out[n] = tile[c];
}
"#;

fn tool(name: &str, folder: &Path) -> Command {
    let prefix = rock_harness::toolchain();
    let mut command = Command::new(prefix.join("bin").join(name));
    command.current_dir(folder);
    command
}

fn compile(folder: &Path, name: &str, flags: &[&str]) -> Vec<u8> {
    fs::write(folder.join("kernel.hip"), SOURCE).unwrap();
    run(tool("clang++", folder)
        .args(["-c", "kernel.hip", "-O2", "-fPIC", "-nogpuinc", "-nogpulib", "--hip-version=6.4.0"])
        .args([&format!("-DNAME={name}"), "-o", name])
        .args(flags));
    fs::read(folder.join(name)).unwrap()
}

#[test]
#[ignore = "needs the toolchain"]
fn the_table_agrees_with_the_compiler() {
    let folder = TempDir::new().unwrap();
    let mut llc = tool("llc", folder.path());
    let help = llc.args(["-march=amdgcn", "-mcpu=help"]).output().unwrap().stderr;
    let help = String::from_utf8(help).unwrap();
    let mut targets: Vec<_> =
        Target::all().iter().flat_map(|t| [Some(t), t.generic()]).flatten().collect();
    // LLVM 21's gfx1250 is unfinished: llc sets a feature that clang refuses.
    targets.retain(|target| help.contains(&format!(" {target} ")) && target.name() != "gfx1250");
    targets.sort();
    targets.dedup();
    assert!(targets.len() >= 31, "{targets:?}");

    fs::write(folder.path().join("k.ll"), "define amdgpu_kernel void @k() { ret void }").unwrap();
    for target in targets {
        run(tool("llc", folder.path())
            .args(["-mtriple=amdgcn-amd-amdhsa", "--amdhsa-code-object-version=6", "-filetype=obj"])
            .args(["k.ll", "-mattr=+xnack,-sramecc", &format!("-mcpu={target}")]));
        let bytes = fs::read(folder.path().join("k.o")).unwrap();
        let code = CodeObject::parse(&bytes).unwrap();
        let found = code.target_id().unwrap();
        assert_eq!(found.target(), target);
        assert_eq!(code.kernels().unwrap()[0].wave_size, target.wave_size(), "{target}");
        // The compiler leaves a feature's two bits of `e_flags` at zero if the target lacks it.
        for (feature, mask, on) in [(Feature::Xnack, 0x3, true), (Feature::Sramecc, 0xc, false)] {
            assert_eq!(found.feature(feature), (bytes[49] & mask != 0).then_some(on), "{target}");
        }
    }
}

#[test]
#[ignore = "needs the toolchain"]
fn a_library_linked_from_plain_and_compressed_objects_is_read_whole() {
    let folder = TempDir::new().unwrap();
    let [first, second] = ["--offload-arch=gfx1036", "--offload-arch=gfx90a:xnack+"];
    compile(folder.path(), "plain", &[first, second]);
    compile(folder.path(), "packed", &[first, second, "--offload-compress"]);
    run(tool("ld.lld", folder.path()).args(["-shared", "packed", "plain", "-o", "lib.so"]));

    let audit = |spec: &str| audit::library(&folder.path().join("lib.so"), &spec.parse().unwrap());
    assert!(audit("gfx1036,gfx90a:xnack+").unwrap().to_string().contains("2 kernels for gfx1036"));
    assert!(audit("gfx1030").unwrap_err().to_string().contains("no device code for gfx1030"));

    let library = fs::read(folder.path().join("lib.so")).unwrap();
    let section = Elf::parse(&library).unwrap().section(".hip_fatbin").unwrap().unwrap();
    let bundles: Vec<_> = fatbin::bundles(section.data.unwrap()).map(Result::unwrap).collect();
    assert_eq!(bundles.iter().map(Bundle::is_compressed).collect::<Vec<_>>(), [true, false]);
    for (bundle, name) in bundles.iter().zip(["packed", "plain"]) {
        let unpacked = bundle.unpack().unwrap();
        for (target, wave_size) in [(id("gfx1036"), 32), (id("gfx90a:xnack+"), 64)] {
            let code = CodeObject::parse(unpacked.best_for(&target).unwrap().data).unwrap();
            assert_eq!(code.target_id().unwrap(), target);
            let [kernel] = &code.kernels().unwrap()[..] else { panic!("one kernel is expected") };
            assert_eq!((&*kernel.name, kernel.wave_size), (name, wave_size));
            assert_eq!(
                (kernel.lds_size, kernel.scratch_size, kernel.max_workgroup_size),
                (256, 0, 128)
            );
            let explicit: Vec<_> =
                kernel.explicit_arguments().map(|a| (a.offset, a.size, &*a.kind)).collect();
            assert_eq!(
                explicit,
                [(0, 8, "global_buffer"), (8, 4, "by_value"), (12, 1, "by_value")]
            );
            assert!(kernel.arguments.iter().any(|a| a.kind == "hidden_group_size_x"));
        }
    }
}

#[test]
#[ignore = "needs the toolchain"]
fn the_bundler_extracts_what_we_write() {
    let folder = TempDir::new().unwrap();
    let entries = ["gfx803", "gfx90a:xnack-"].map(|target| (id(target), code_object(target, 1)));
    fs::write(folder.path().join("bundle"), fatbin::write(&entries)).unwrap();
    for (target, code) in entries {
        run(tool("clang-offload-bundler", folder.path())
            .args(["--unbundle", "--type=o", "--input=bundle", "--output=code"])
            .arg(format!("--targets=hipv4-amdgcn-amd-amdhsa--{target}")));
        assert_eq!(fs::read(folder.path().join("code")).unwrap(), code);
    }
}

/// What the compiler shows of a chip: its features, the waves that fit when each has 128 vector
/// registers, and the user SGPRs that it pads a kernel to.
fn assumptions(folder: &Path, chip: &Target) -> (Vec<String>, u32, u32) {
    let source = r#"kernel void k(global int* it) { __asm__ volatile("" ::: "v127"); *it = 1; }"#;
    fs::write(folder.join("k.cl"), source).unwrap();
    let text = |flags: &[&str]| {
        run(tool("clang", folder)
            .args(["-S", "k.cl", "-O2", "-nogpulib", "--target=amdgcn-amd-amdhsa", "-o", "k.s"])
            .arg(format!("-mcpu={chip}"))
            .args(flags));
        fs::read_to_string(folder.join("k.s")).unwrap()
    };
    let after = |text: &str, mark: &str| {
        text.split_once(mark).unwrap().1.split(['"', '\n']).next().unwrap().trim().to_owned()
    };
    let (features, assembly) = (after(&text(&["-emit-llvm"]), "\"target-features\"=\""), text(&[]));
    let number = |mark| after(&assembly, mark).parse().unwrap();
    let features = features.split(',').map(String::from).collect();
    (features, number("; Occupancy:"), number(".amdhsa_user_sgpr_count"))
}

#[test]
#[ignore = "needs the toolchain"]
fn the_compiler_assumes_no_more_of_a_sibling_than_the_chip_has() {
    let folder = TempDir::new().unwrap();
    let is_known = |chip: &&Target| !["gfx940", "gfx941", "gfx1250"].contains(&chip.name());
    let chips: Vec<_> = Target::all().iter().filter(is_known).collect();
    let known: Vec<_> = chips.iter().map(|chip| assumptions(folder.path(), chip)).collect();
    let mut refused = Vec::new();
    for (chip, has) in chips.iter().zip(&known) {
        for (code, assumed) in chips.iter().zip(&known) {
            let has_features = assumed.0.iter().all(|feature| has.0.contains(feature));
            let is_valid = has_features && assumed.1 <= has.1 && assumed.2 >= has.2;
            assert!(is_valid || chip.fit(code).is_err(), "{code} on {chip}: {assumed:?} {has:?}");
            refused.extend((!is_valid).then(|| format!("{code} on {chip}")));
        }
    }
    for pair in ["gfx1100 on gfx1103", "gfx1101 on gfx1100", "gfx1012 on gfx1010"] {
        assert!(refused.iter().any(|it| it == pair), "{pair}");
    }
}

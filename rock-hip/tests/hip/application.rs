//! An application outside the workspace, which depends on the crates with default features.

use std::fs;
use std::path::Path;
use std::process::Command;

const CRATES: [(&str, &str); 3] = [
    ("rock-hip", "rock-hip"),
    ("rock-kernels", "rock-kernels"),
    ("rock-blas-sys", "rock-blas/sys"),
];

/// Crates that compile C, run clang or download, and NVIDIA's.
const HEAVY: [&str; 10] = [
    "rock-build",
    "bindgen",
    "clang-sys",
    "cc",
    "cmake",
    "cudarc",
    "curl",
    "rattler",
    "reqwest",
    "ureq",
];

const MAIN: &str = r#"
fn main() {
    println!("{:?}", rock_hip::Device::best());
    println!("{:?}", rock_blas_sys::LIBRARY.load());
}"#;

fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Whether this machine has a ROCm that no variable is needed to find.
fn rocm_is_installed(library: &str) -> bool {
    let is_rocm = |entry: fs::DirEntry| entry.file_name().to_string_lossy().starts_with("rocm");
    let cache = fs::read("/etc/ld.so.cache").unwrap_or_default();
    String::from_utf8_lossy(&cache).contains(library)
        || fs::read_dir("/opt").into_iter().flatten().flatten().any(is_rocm)
}

#[test]
fn it_builds_without_rocm_and_learns_where_the_libraries_were_sought() {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    // A lasting folder, so that later runs build nothing.
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("application");
    fs::create_dir_all(folder.join("src")).unwrap();
    let mut manifest = "[package]\nname = 'application'\nedition = '2024'\n\
                        [workspace]\n[profile.dev]\ndebug = false\n[dependencies]\n"
        .to_owned();
    for (name, path) in CRATES {
        manifest += &format!("{name}.path = {:?}\n", workspace.join(path));
    }
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    fs::write(folder.join("src/main.rs"), MAIN).unwrap();
    fs::copy(workspace.join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    let cargo = |arguments: &[&str]| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(&folder).env("CARGO_TARGET_DIR", folder.join("target"));
        output(cargo.args(arguments).arg("--offline"))
    };

    let tree = cargo(&["tree", "--prefix=none", "--edges=normal,build"]);
    let names: Vec<_> = tree.lines().filter_map(|line| line.split([' ', '_']).next()).collect();
    assert!(names.contains(&"libloading"), "{tree}");
    assert!(!names.iter().any(|name| HEAVY.contains(name)), "{tree}");

    cargo(&["build"]);
    let mut application = Command::new(folder.join("target/debug/application"));
    let said = output(application.env_clear().env("ROCM_PATH", folder.join("src")));
    for (name, library) in [("the HIP runtime", "libamdhip64"), ("rocBLAS", "librocblas")] {
        let refusal = said.split_once(&format!("cannot load {name} ({library}.so."));
        assert!(refusal.is_some() || rocm_is_installed(library), "{said}");
        let places = ["src (ROCM_PATH): not there", "HIP_PATH: not set", "/opt/rocm: "];
        assert!(refusal.is_none_or(|(_, rest)| places.iter().all(|p| rest.contains(p))), "{said}");
    }
}

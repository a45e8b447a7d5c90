//! The image in skopeo and a real registry, and the packages in dpkg, rpm and pip.

use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{env, fs, thread};

use rock_core::elf::Version;
use rock_core::manifest::{Component, File, Manifest};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Fixture, NAME, PIN, control, parts_of, refusal, succeed};

fn folder(variable: &str) -> PathBuf {
    env::var_os(variable).unwrap_or_else(|| panic!("{variable} is unset")).into()
}

fn tool(name: &str) -> Command {
    let bin = folder("ROCK_TEST_TOOLS").join("bin");
    let mut tool = Command::new(bin.join(name));
    tool.env_clear().env("PATH", format!("{}:/usr/sbin:/usr/bin:/sbin:/bin", bin.display()));
    tool
}

fn skopeo(fixture: &Fixture) -> Command {
    let mut skopeo = tool("skopeo");
    skopeo.current_dir(fixture.path("")).env("HOME", fixture.path(""));
    skopeo.env("XDG_RUNTIME_DIR", fixture.path(""));
    skopeo.arg("--insecure-policy").arg("--tmpdir").arg(fixture.path(""));
    skopeo
}

fn copy(fixture: &Fixture, from: &str, to: &str) {
    let plain = ["--src-tls-verify=false", "--dest-tls-verify=false"];
    succeed(skopeo(fixture).args(["copy", "--preserve-digests"]).args(plain).args([from, to]));
}

struct Registry {
    process: Child,
    address: String,
}

impl Registry {
    fn start(fixture: &Fixture) -> Self {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        let storage = json!({ "filesystem": { "rootdirectory": fixture.path("registry") } });
        let config = json!({ "version": "0.1", "storage": storage, "http": { "addr": address } });
        fs::write(fixture.path("registry.yml"), config.to_string()).unwrap();
        let mut command = tool("docker-registry");
        command.arg("serve").arg(fixture.path("registry.yml"));
        let process = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let mut registry = Self { process, address };
        while TcpStream::connect(&registry.address).is_err() {
            assert_eq!(registry.process.try_wait().unwrap(), None);
            thread::sleep(Duration::from_millis(50));
        }
        registry
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

fn read_json(path: PathBuf) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// Writes the OCI folder `name`, an image with these of the toolchain's runtimes. Returns its digest.
fn base(fixture: &Fixture, name: &str, runtimes: &[&str]) -> String {
    let layout = fixture.path(name);
    fs::create_dir_all(layout.join("blobs/sha256")).unwrap();
    let store = |kind: &str, bytes: &[u8]| {
        let hash: String = Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect();
        fs::write(layout.join("blobs/sha256").join(&hash), bytes).unwrap();
        let kind = format!("application/vnd.oci.image.{kind}");
        json!({ "mediaType": kind, "digest": format!("sha256:{hash}"), "size": bytes.len() })
    };
    let mut tar = tar::Builder::new(Vec::new());
    for path in runtimes {
        let inside = Path::new("usr/lib64").join(Path::new(path).file_name().unwrap());
        tar.append_path_with_name(folder("ROCK_TEST_TOOLCHAIN").join(path), inside).unwrap();
    }
    let layer = store("layer.v1.tar", &tar.into_inner().unwrap());
    let config = json!({
        "architecture": "amd64", "os": "linux", "history": [{ "created_by": "the base" }],
        "config": { "Env": ["PATH=/bin"], "Cmd": ["sh"] },
        "rootfs": { "type": "layers", "diff_ids": [layer["digest"]] },
    });
    let config = store("config.v1+json", config.to_string().as_bytes());
    let manifest = json!({ "schemaVersion": 2, "config": config, "layers": [layer] });
    let manifest = store("manifest.v1+json", manifest.to_string().as_bytes());
    let index = json!({ "schemaVersion": 2, "manifests": [manifest] });
    fs::write(layout.join("index.json"), index.to_string()).unwrap();
    fs::write(layout.join("oci-layout"), r#"{"imageLayoutVersion":"1.0.0"}"#).unwrap();
    manifest["digest"].as_str().unwrap().to_owned()
}

const LIBC: &str = "x86_64-conda-linux-gnu/sysroot/lib64/libc.so.6";
const LIBSTDCXX: &str = "lib/libstdc++.so.6";

#[test]
#[ignore = "needs the tools"]
fn the_image_goes_to_a_registry_and_back_on_a_base_from_that_registry() {
    let fixture = Fixture::new();
    let registry = Registry::start(&fixture);
    let (address, digest) = (&registry.address, base(&fixture, "base", &[LIBC, LIBSTDCXX]));
    copy(&fixture, "oci:base", &format!("docker://{address}/base:1"));
    let unpinned = format!("{address}/base:1");
    let message = refusal(&mut fixture.command(&["--format=oci", "--base", &unpinned]), 2);
    assert!(message.contains(&digest), "{message}");
    fixture.pack(&["--format=oci", "--base", &format!("{unpinned}@{digest}")]);

    for (ending, has_compiler) in [("", false), ("-dev", true)] {
        let (image, back) = (format!("docker://{address}/rock:x{ending}"), format!("back{ending}"));
        copy(&fixture, &format!("oci-archive:{NAME}{ending}.oci.tar"), &image);
        copy(&fixture, &image, &format!("dir:{back}"));
        let blob = |it: &Value| fixture.path(&back).join(&it["digest"].as_str().unwrap()[7..]);
        let manifest = read_json(fixture.path(&back).join("manifest.json"));
        let (config, layers) = (read_json(blob(&manifest["config"])), &manifest["layers"]);
        let (root, layers) = (fixture.path(&format!("root{ending}")), layers.as_array().unwrap());
        fs::create_dir(&root).unwrap();
        for layer in layers {
            succeed(Command::new("tar").arg("-C").arg(&root).arg("-xf").arg(blob(layer)));
        }
        assert!(root.join("usr/lib64/libc.so.6").exists());
        assert_eq!(parts_of(&root.join("opt/rock")), [true, has_compiler]);

        assert_eq!(config["history"].as_array().unwrap().len(), layers.len());
        assert_eq!(config["config"]["Cmd"], json!(["sh"]));
        assert!(
            config["config"]["Env"].as_array().unwrap().contains(&json!("PATH=/opt/rock/bin:/bin"))
        );
        let labels = &config["config"]["Labels"];
        assert_eq!(labels["rock.line"], "6.4");
        assert_eq!(labels["rock.pin.sample.tar.gz"], format!("sha256:{PIN}"));
        assert_eq!(labels["org.opencontainers.image.base.digest"], digest);
    }
}

#[test]
#[ignore = "needs the tools"]
fn an_image_with_no_base_is_also_an_archive_of_dockers() {
    let fixture = Fixture::new();
    fixture.pack(&["--format=oci"]);
    // This reader checks each layer against the digest of its unpacked bytes.
    let from = format!("docker-archive:{NAME}-dev.oci.tar");
    succeed(skopeo(&fixture).args(["copy", &from, "oci:copy"]));
    let found: Value =
        serde_json::from_str(&succeed(skopeo(&fixture).args(["inspect", "oci:copy"]))).unwrap();
    assert_eq!(found["Layers"].as_array().unwrap().len(), 2);
    assert_eq!(found["Labels"]["rock.targets"], "gfx803,gfx1036");
}

#[test]
#[ignore = "needs the tools"]
fn a_base_whose_runtimes_are_too_old_or_absent_is_refused() {
    let fixture = Fixture::new();
    let refused = |name: &str, runtimes: &[&str]| {
        let digest = base(&fixture, name, runtimes);
        let base = format!("oci:{}@{digest}", fixture.path(name).display());
        refusal(&mut fixture.command(&["--format=oci", "--base", &base]), 2)
    };
    assert!(refused("musl", &[LIBSTDCXX]).contains("has no libc.so.6"));
    assert!(refused("bare", &[LIBC]).contains("has no libstdc++.so.6"));

    let mut manifest = Manifest::read(&fixture.dist).unwrap();
    manifest.components.push(Component::new("hipblas", "1", "6.4"));
    (manifest.components[1].prebuilt, manifest.components[1].glibc_floor) =
        (true, Version::parse("2.34"));
    manifest.write(&fixture.dist).unwrap();
    let message = refused("old", &[LIBC, LIBSTDCXX]);
    assert!(message.contains("GLIBC_2.28 at most, and hipblas needs GLIBC_2.34"), "{message}");
    assert!(fixture.beside().is_empty());
}

#[test]
#[ignore = "needs the tools"]
fn dpkg_installs_checks_and_removes_the_packages() {
    let fixture = Fixture::new();
    fixture.pack(&["--format=deb", "--runtime-only"]);
    let (root, database) = (fixture.path("root"), fixture.path("database"));
    fs::create_dir(&root).unwrap();
    fs::create_dir(&database).unwrap();
    let system = |gcc: &str| {
        let installed = [("libc6", "2.28-10"), ("libgcc-s1", gcc), ("libstdc++6", gcc)].map(
            |(name, version)| {
                format!(
                    "Package: {name}\nStatus: install ok installed\nArchitecture: amd64\n\
                 Version: {version}\nMaintainer: a test\nDescription: a stub\n\n"
                )
            },
        );
        fs::write(database.join("status"), installed.concat()).unwrap();
    };
    let dpkg = || {
        let mut dpkg = tool("dpkg");
        dpkg.args(["--force-not-root", "--force-bad-path", "--log=/dev/null"]);
        dpkg.arg("--instdir").arg(&root).arg("--admindir").arg(&database);
        dpkg
    };
    let (package, dist) = ("rock-gfx803-gfx103x-igpu", root.join("opt").join(NAME));

    system("12.2.0-14");
    succeed(dpkg().arg("-i").arg(fixture.packed(".deb")));
    assert_eq!(parts_of(&dist), [false, false]);
    succeed(dpkg().arg("-i").arg(fixture.packed("-dev.deb")));
    assert_eq!(parts_of(&dist), [true, true]);
    assert_eq!(succeed(dpkg().args(["--verify", package])), "");
    fs::write(dist.join("share/data"), "edited").unwrap();
    assert!(succeed(dpkg().args(["--verify", package])).contains("share/data"));

    // The headers move from the second package to the first.
    fixture.pack(&["--format=deb"]);
    succeed(dpkg().arg("-i").args([".deb", "-dev.deb"].map(|it| fixture.packed(it))));
    assert_eq!(parts_of(&dist), [true, true]);

    assert!(refusal(dpkg().args(["--remove", package]), 1).contains("-dev depends on"));
    succeed(dpkg().args(["--remove", &format!("{package}-dev"), package]));
    assert_eq!(fs::read_dir(&root).unwrap().count(), 0);

    system("10.2.1-6");
    assert!(
        refusal(dpkg().arg("-i").arg(fixture.packed(".deb")), 1).contains("libstdc++6 (>= 12)")
    );
}

#[test]
#[ignore = "needs the tools"]
fn an_import_takes_no_name_of_amds_and_asks_for_the_runtimes_that_its_files_need() {
    let mut fixture = Fixture::new();
    fs::rename(&fixture.dist, fixture.path("rocm")).unwrap();
    fixture.dist = fixture.path("rocm");
    let mut manifest = Manifest::read(&fixture.dist).unwrap();
    (manifest.glibc_floor, manifest.glibcxx_floor) = (None, None);
    manifest.image = Some(format!("registry.example/rocm@sha256:{PIN}"));
    fs::copy(folder("ROCK_TEST_TOOLCHAIN").join("bin/llvm-ar"), fixture.dist.join("bin/ar"))
        .unwrap();
    manifest.files.push(File::describe(&fixture.dist, "bin/ar", "sample").unwrap());
    manifest.write(&fixture.dist).unwrap();

    fixture.pack(&["--format=deb"]);
    let fields = control(&fixture.path("rocm.deb"));
    for part in ["Package: rock-rocm\n", "Depends: libc6 (>= 2.", "imported", "/opt/rock-rocm."] {
        assert!(fields.contains(part), "{fields}");
    }
    let digest = base(&fixture, "bare", &[LIBC]);
    let base = format!("oci:{}@{digest}", fixture.path("bare").display());
    let message = refusal(&mut fixture.command(&["--format=oci", "--base", &base]), 2);
    assert!(message.contains("has no libstdc++.so.6"), "{message}");
}

#[test]
#[ignore = "needs the tools"]
fn rpm_installs_verifies_and_removes_the_packages() {
    let fixture = Fixture::new();
    fixture.pack(&["--format=rpm"]);
    let (root, tools) = (fixture.path("root"), folder("ROCK_TEST_TOOLS"));
    let (main, dev, dist) = (fixture.packed(".rpm"), fixture.packed("-dev.rpm"), root.join(NAME));
    let program = |name| {
        let mut rpm = tool(name);
        rpm.env("RPM_CONFIGDIR", tools.join("usr/lib/rpm")).arg("--dbpath").arg(fixture.path("db"));
        rpm
    };
    let rpm = || program("rpm");
    let needs = succeed(rpm().args(["-qp", "--requires"]).arg(&main));
    assert!(
        needs.contains("libc.so.6(GLIBC_2.28)(64bit)") && needs.contains("(GLIBCXX_3.4.30)"),
        "{needs}"
    );
    assert!(succeed(program("rpmkeys").arg("--checksig").arg(&main)).contains("digests OK"));
    assert!(refusal(rpm().args(["-i", "--test"]).arg(&dev), 1).contains("-build-"));

    // The database is empty, so it knows no C library. Only root could use --root.
    let moved = format!("--relocate=/opt={}", root.display());
    let install =
        |package| succeed(rpm().args(["-i", "--nodeps", "--badreloc", &moved]).arg(package));
    install(&main);
    assert_eq!(parts_of(&dist), [true, false]);
    install(&dev);
    assert_eq!(parts_of(&dist), [true, true]);
    let (name, verify) = ("rock-gfx803-gfx103x-igpu", ["-V", "--nodeps", "--nouser", "--nogroup"]);
    succeed(rpm().args(verify).arg(name));
    fs::write(dist.join("share/data"), "edited").unwrap();
    assert_eq!(rpm().args(verify).arg(name).status().unwrap().code(), Some(1));
    assert!(refusal(rpm().args(["-e", name]), 1).contains("is needed by"));
    succeed(rpm().args(["-e", name, &format!("{name}-dev")]));
    assert!(!dist.exists());
}

/// Makes the Python environment `venv`, with the wheels that lie in `beside`.
pub(super) fn install_wheels(beside: &Path, venv: &Path) {
    let python = folder("ROCK_TEST_TOOLCHAIN").join("bin/python3");
    succeed(Command::new(python).args(["-B", "-m", "venv"]).arg(venv));
    let files = fs::read_dir(beside).unwrap().map(|entry| entry.unwrap().path());
    succeed(
        pip(venv)
            .args(["install", "--no-index"])
            .args(files.filter(|it| it.extension() == Some("whl".as_ref()))),
    );
}

fn pip(venv: &Path) -> Command {
    let mut pip = Command::new(venv.join("bin/python3"));
    pip.args(["-B", "-m", "pip", "--isolated", "--disable-pip-version-check"]);
    pip
}

#[test]
#[ignore = "needs the tools"]
fn pip_installs_the_wheels_with_their_commands_and_removes_them() {
    let fixture = Fixture::new();
    fixture.pack(&["--format=wheel"]);
    let (venv, name) = (fixture.path("venv"), "rock_gfx803_gfx103x_igpu");
    install_wheels(&fixture.path(""), &venv);
    let dist = venv.join("lib/python3.12/site-packages").join(name);
    assert_eq!(parts_of(&dist), [true, true]);
    assert_eq!(
        fs::read(dist.join("share/link")).unwrap(),
        fs::read(dist.join("share/data")).unwrap()
    );
    assert_eq!(succeed(&mut Command::new(venv.join("bin/compile"))), "bin/compile\n");
    succeed(pip(&venv).args(["uninstall", "--yes", name, &format!("{name}_dev")]));
    // pip removes only files for certain, where two packages share a folder.
    let entries = walkdir::WalkDir::new(&dist).into_iter().flatten();
    let left: Vec<_> = entries.filter(|entry| !entry.file_type().is_dir()).collect();
    assert!(left.is_empty() && !venv.join("bin/compile").exists(), "{left:?}");
}

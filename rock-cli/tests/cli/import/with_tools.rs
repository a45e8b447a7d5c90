//! Imports from a real registry on loopback, which skopeo has filled.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::{env, fs, thread};

use rock_core::manifest::Manifest;
use tempfile::TempDir;

use super::image::{CORE, LAYERS};
use super::{Site, imported, rocm_with};
use rock_harness::binaries::run;
use rock_harness::image::{Layout, Tar, on, sha256};

const OPTIONS: [&str; 4] = ["--only", "blas", "--gfx", "gfx1036"];

fn tool(name: &str) -> Command {
    let tools = env::var_os("ROCK_TEST_TOOLS").expect("ROCK_TEST_TOOLS names the tools' folder");
    Command::new(PathBuf::from(tools).join("bin").join(name))
}

struct Registry {
    child: Child,
    host: String,
    storage: TempDir,
}

impl Registry {
    fn start() -> Self {
        let storage = TempDir::new().unwrap();
        let settings = serde_json::json!({
            "version": "0.1",
            "log": {"accesslog": {"disabled": true}},
            "storage": {"filesystem": {"rootdirectory": storage.path()}},
            "http": {"addr": "127.0.0.1:0"},
        });
        let file = storage.path().join("config.yml");
        fs::write(&file, settings.to_string()).unwrap();
        let mut command = tool("docker-registry");
        command.arg("serve").arg(file).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut registry = Self { child: command.spawn().unwrap(), host: String::new(), storage };

        let mut log = BufReader::new(registry.child.stderr.take().unwrap()).lines();
        let address =
            |line: String| Some(line.split_once("listening on ")?.1.split('"').next()?.into());
        registry.host = log.by_ref().flatten().find_map(address).expect("the registry stopped");
        thread::spawn(|| log.count());
        registry
    }

    /// Publishes an image, and returns the reference that `rock import` offers for its tag.
    fn publish(&self, layout: &Layout, image: &serde_json::Value, options: &[&str]) -> String {
        layout.tag(&[("10.0", image)]);
        let name = format!("{}/rocm/dev:10.0", self.host);
        let skopeo = || {
            let mut skopeo = tool("skopeo");
            // The user's own logins, proxies and settings stay out of it.
            skopeo.env_clear().env("HOME", self.storage.path()).arg("--insecure-policy");
            skopeo
        };
        run(skopeo()
            .args(["copy", "--all", "--dest-tls-verify=false"])
            .args(options)
            .args([format!("{}:10.0", layout.name()), format!("docker://{name}")]));
        let raw = ["inspect", "--raw", "--tls-verify=false", &format!("docker://{name}")];
        let pinned = format!("{name}@{}", sha256(run(skopeo().args(raw)).as_bytes()));

        let site = Site::new();
        site.assert_untouched(&site.import(&name, &[]), 2, &pinned);
        pinned
    }

    /// The file in which it keeps the blob of this descriptor.
    fn blob(&self, descriptor: &serde_json::Value) -> PathBuf {
        let hex = &rock_harness::image::digest(descriptor)["sha256:".len()..];
        self.storage
            .path()
            .join(format!("docker/registry/v2/blobs/sha256/{}/{hex}/data", &hex[..2]))
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
#[ignore = "needs skopeo and docker-registry, in ROCK_TEST_TOOLS"]
fn an_index_in_each_format_gives_the_same_tree_as_the_folder() {
    let layout = Layout::new();
    let arm = layout.manifest(&[LAYERS[0].bytes()], super::Packing::Gzip, |config| {
        config["architecture"] = "arm64".into();
    });
    let index = layout.index(&[
        on(&layout.document(&arm), "linux", "arm64"),
        on(&layout.image(&*LAYERS), "linux", "amd64"),
    ]);
    let files = |site: &Site| Manifest::read(&site.out()).unwrap().files;
    let right = files(&imported(&*LAYERS, &OPTIONS));
    let zstd = ["--dest-compress-format=zstd", "--dest-force-compress-format"];
    for format in [&[][..], &["--format=v2s2"], &zstd] {
        let (registry, site) = (Registry::start(), Site::new());
        let run = site.import(&registry.publish(&layout, &index, format), &OPTIONS);
        assert_eq!(run.status, 0, "{format:?}: {}", run.stderr);
        assert_eq!(files(&site), right);
    }
}

#[test]
#[ignore = "needs skopeo and docker-registry, in ROCK_TEST_TOOLS"]
fn bad_images_are_refused_and_leave_nothing() {
    let (registry, layout, site) = (Registry::start(), Layout::new(), Site::new());
    let refused =
        |reference: &str, words| site.assert_untouched(&site.import(reference, &OPTIONS), 2, words);
    let publish =
        |layers: &[Tar]| registry.publish(&layout, &layout.image(layers), &["--preserve-digests"]);

    refused(&publish(&LAYERS[..1]), "the image has no ROCm");
    let link = Tar::default().link(&format!("{CORE}/lib/rocblas/way"), "/etc/passwd");
    refused(&publish(&rocm_with(link)), "would lead outside the output folder");
    refused(&publish(&rocm_with(Tar::default().file("opt/../../file", ""))), "may lead outside");
    refused(&format!("{}/rocm/dev@{}", registry.host, sha256(b"other")), "manifest unknown");

    let sound = publish(&*LAYERS);
    let stored = registry.blob(&layout.layer(&layout.image(&*LAYERS), 1));
    let mut bytes = fs::read(&stored).unwrap();
    bytes[1000] ^= 1;
    fs::write(&stored, &bytes).unwrap();
    refused(&sound, "has the wrong digest");
    fs::write(&stored, &bytes[..1000]).unwrap();
    refused(&sound, "was cut after 1000 of");
}

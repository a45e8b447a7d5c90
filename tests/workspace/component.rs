//! A component is one folder: a made-up one is patched, built, audited and packed.

use std::fs::{self, File};
use std::path::Path;

use rock_core::audit::{self, Check, Verdict};
use rock_core::manifest::Manifest;
use rock_dist::make;
use rock_dist::workspace::Workspace;
use sha2::{Digest, Sha256};

const UPSTREAM: [(&str, &str); 3] = [
    (
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.21)\nproject(demo CXX)\nfind_package(hip REQUIRED)\n\
         add_library(demo SHARED demo.cpp)\ntarget_link_libraries(demo PRIVATE hip::device)\n\
         set_target_properties(demo PROPERTIES SOVERSION 1)\ninstall(TARGETS demo)\n",
    ),
    ("demo.cpp", "#include <hip/hip_runtime.h>\n__global__ void fill(int* x) { *x = 1; }\n"),
    ("LICENSE", "Anyone may use this.\n"),
];

const RECIPE: &str = r#"
format = 1
name = "demo"
version = "1.0"
line = "@SERIES@"
cost = { disk_mb = 10, memory_mb = 500 }
result.device_code = ["lib/libdemo.so.1"]

[[source]]
name = "demo"
pin = { file = "demo.tar.gz", sha256 = "@SHA256@", upstream.url = "@ARCHIVE@" }

[[project]]
source = "demo"
options.GPU_TARGETS = "{targets}"
"#;

const DESCRIPTION: &str = r#"
format = 1
needs = ["hip"]
work = [{ name = "demo", source = "demo", license = "0BSD", texts = ["demo/LICENSE"] }]
traces.answer = { library = "libdemo", export = "demo_answer" }
"#;

const PATCH: &str = "Reason: upstream has no answer.
Targets: all
Checked: by this test
Marker: demo_answer

--- a/demo/demo.cpp
+++ b/demo/demo.cpp
@@ -1,2 +1,3 @@
 #include <hip/hip_runtime.h>
+extern \"C\" int demo_answer() { return 42; }
 __global__ void fill(int* x) { *x = 1; }
";

/// Writes upstream's release, and returns its SHA-256.
fn publish(archive: &Path) -> String {
    let gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    let mut tar = tar::Builder::new(gzip);
    for (name, text) in UPSTREAM {
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        header.set_mode(0o644);
        tar.append_data(&mut header, format!("demo-1.0/{name}"), text.as_bytes()).unwrap();
    }
    let bytes = tar.into_inner().unwrap().finish().unwrap();
    fs::write(archive, &bytes).unwrap();
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

mod with_dist {
    use clap::Parser;

    use super::*;

    #[derive(Parser)]
    struct Dist {
        #[command(flatten)]
        arguments: make::Arguments,
    }

    #[test]
    #[ignore = "needs the cache that a dist has filled"]
    fn one_new_folder_puts_a_patched_library_into_the_dist_and_its_archive() {
        let root = tempfile::tempdir().unwrap();
        let (archive, folder) =
            (root.path().join("demo.tar.gz"), root.path().join("components/demo"));
        let recipe = (RECIPE.replace("@SHA256@", &publish(&archive)))
            .replace("@ARCHIVE@", archive.to_str().unwrap())
            .replace("@SERIES@", rock_build::Series::built_in().name());
        fs::create_dir_all(folder.join("patches")).unwrap();
        for (name, text) in
            [("recipe.toml", &*recipe), ("dist.toml", DESCRIPTION), ("patches/answer.patch", PATCH)]
        {
            fs::write(folder.join(name), text).unwrap();
        }

        let workspace = Workspace::with_components_in(&root.path().join("components")).unwrap();
        let out = format!("--out={}", root.path().display());
        let asked =
            Dist::parse_from(["dist", "--gfx=gfx1036", "--only=demo", "--format=oci", &out]);
        let dist = make::run(&workspace, &asked.arguments).unwrap();

        let report = audit::check(&dist, None).unwrap().into_result().unwrap().to_string();
        for part in ["has `demo_answer`", "demo was built with the 1 patch", "1 kernel for gfx1036"]
        {
            assert!(report.contains(part), "{part}: {report}");
        }
        let mut image = tar::Archive::new(File::open(dist.with_extension("oci.tar")).unwrap());
        let holds_it = |blob| {
            let mut layer = tar::Archive::new(flate2::read::GzDecoder::new(blob));
            let mut files = layer.entries().unwrap().map_while(Result::ok);
            files.any(|file| file.path().unwrap().ends_with("lib/libdemo.so.1"))
        };
        assert!(image.entries().unwrap().map(Result::unwrap).any(holds_it));

        let mut manifest = Manifest::read(&dist).unwrap();
        manifest.components.iter_mut().find(|it| it.name == "demo").unwrap().patches.clear();
        manifest.write(&dist).unwrap();
        let report = audit::check(&dist, None).unwrap();
        let failures: Vec<_> = report.failures().map(|it| (it.check, it.verdict)).collect();
        assert_eq!(failures, [(Check::Patches, Verdict::Failed)]);
    }
}

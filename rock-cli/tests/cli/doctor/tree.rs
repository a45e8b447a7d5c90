//! File trees that stand for machines, and what the doctor says of them.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use rock_core::TargetId;
use serde_json::Value;
use tempfile::TempDir;

use crate::{Outcome, outcome, rock};

pub(crate) struct Tree(TempDir);

/// The JSON of one run.
pub(crate) struct Diagnosis(pub(crate) Value);

impl Tree {
    /// A machine with the driver, and GPUs of these `gfx_target_version`s.
    pub(crate) fn with_gpus(versions: &[u32]) -> Self {
        let tree = Self(TempDir::new().unwrap());
        let nodes = "/sys/devices/virtual/kfd/kfd/topology/nodes";
        tree.link("/sys/class/kfd/kfd", "../../devices/virtual/kfd/kfd").write("/dev/kfd", "");
        tree.write(&format!("{nodes}/0/properties"), "simd_count 0\ngfx_target_version 0\n");
        for (version, node) in versions.iter().zip(1..) {
            let minor = 127 + node;
            let text =
                format!("simd_count 8\ngfx_target_version {version}\ndrm_render_minor {minor}\n");
            tree.write(&format!("{nodes}/{node}/properties"), text);
            tree.write(&format!("/dev/dri/renderD{minor}"), "");
        }
        tree
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        let path = self.0.path().join(path.trim_start_matches('/'));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub(crate) fn write(&self, path: &str, bytes: impl AsRef<[u8]>) -> &Self {
        fs::write(self.path(path), bytes).unwrap();
        self
    }

    pub(crate) fn link(&self, path: &str, to: &str) -> &Self {
        symlink(to, self.path(path)).unwrap();
        self
    }

    /// A HIP runtime of this version, behind its soname.
    pub(crate) fn hip(&self, folder: &str, version: &str) -> &Self {
        let file = format!("libamdhip64.so.{version}");
        let mut cc = rock_harness::cc();
        cc.args(["-shared", "-xc", "/dev/null", "-o"]).arg(self.path(&format!("{folder}/{file}")));
        assert!(cc.status().unwrap().success());
        self.link(&format!("{folder}/libamdhip64.so.{}", &version[..1]), &file)
    }

    /// A rocBLAS with one kernel for each target. If it is ever loaded, it writes `/loaded`.
    pub(crate) fn rocblas(&self, folder: &str, targets: &[&str], uses_tensile: bool) -> &Self {
        let id = |target: &str| target.parse::<TargetId>().unwrap();
        let codes: Vec<_> = targets.iter().map(|it| (id(it), code_object(&id(it)))).collect();
        self.write("/bundle", rock_core::fatbin::write(&codes));
        let variable = if uses_tensile { "ROCBLAS_TENSILE_LIBPATH" } else { "" };
        let source = format!(
            r#"__asm__(".pushsection .hip_fatbin,\"a\"\n.incbin \"bundle\"\n.popsection");
            const char variable[] = "{variable}";
            int creat(const char*, int);
            __attribute__((constructor)) void tell(void) {{ creat({:?}, 0600); }}"#,
            self.path("/loaded")
        );
        self.write("/source.c", source);
        let mut cc = rock_harness::cc();
        cc.current_dir(&self.0).args(["-shared", "-fPIC", "source.c", "-o"]);
        assert!(
            cc.arg(self.path(&format!("{folder}/librocblas.so.4"))).status().unwrap().success()
        );
        self
    }

    pub(crate) fn run(&self, flags: &[&str], variables: &[(&str, &str)]) -> Outcome {
        let mut command = rock(&["doctor", "--root", self.0.path().to_str().unwrap()]);
        outcome(command.args(flags).env_clear().envs(variables.iter().copied()))
    }

    /// Also checks what holds for every run.
    pub(crate) fn diagnose(&self, variables: &[(&str, &str)]) -> Diagnosis {
        let run = self.run(&["--json"], variables);
        let json: Value = serde_json::from_str(&run.stdout).unwrap();
        let findings = json["findings"].as_array().unwrap();
        let failed = findings.iter().any(|finding| finding["verdict"] == "failed");
        assert_eq!(
            (run.status, json["passed"].as_bool()),
            (failed.into(), Some(!failed)),
            "{run:?}"
        );
        assert!(findings.iter().all(|it| it["verdict"] == "ok" || it["remedy"].is_string()));
        assert!(!self.path("/loaded").exists());
        Diagnosis(json)
    }
}

impl Diagnosis {
    /// Each finding that is not fine, as `verdict: message remedy`, must hold the words given for it.
    #[track_caller]
    pub(crate) fn assert_problems(&self, expected: &[&[&str]]) -> &Self {
        let findings = self.0["findings"].as_array().unwrap().iter();
        let text = |it: &Value, key: &str| it[key].as_str().unwrap().to_owned();
        let line =
            |it| format!("{}: {} {}", text(it, "verdict"), text(it, "message"), text(it, "remedy"));
        let problems: Vec<_> = findings.filter(|it| it["verdict"] != "ok").map(line).collect();
        assert_eq!(problems.len(), expected.len(), "{problems:#?}");
        for (problem, words) in problems.iter().zip(expected) {
            assert!(words.iter().all(|word| problem.contains(word)), "{words:?}\n{problems:#?}");
        }
        self
    }
}

/// A code object of version 5 that has only a header and the metadata of one kernel.
pub(crate) fn code_object(target: &TargetId) -> Vec<u8> {
    let kernel = serde_json::json!({
        ".name": "k", ".symbol": "k.kd", ".kernarg_segment_size": 0, ".kernarg_segment_align": 8,
        ".group_segment_fixed_size": 0, ".private_segment_fixed_size": 0, ".sgpr_count": 1,
        ".vgpr_count": 1, ".wavefront_size": 32, ".max_flat_workgroup_size": 64,
    });
    let mut metadata =
        rmp_serde::to_vec(&serde_json::json!({ "amdhsa.kernels": [kernel] })).unwrap();
    let words = |words: &[usize]| words.iter().flat_map(|&it| (it as u32).to_le_bytes()).collect();
    let header: Vec<u8> = words(&[7, metadata.len(), 32]);
    metadata.resize(metadata.len().next_multiple_of(4), 0);
    let note = [&header, &b"AMDGPU\0\0"[..], &metadata].concat();
    let (names, flags) = (64 + note.len(), usize::from(target.target().elf_machine()) | 0x500);
    let section = |kind, at, size| words(&[0, kind, 0, 0, 0, 0, at, 0, size, 0, 0, 0, 4, 0, 0, 0]);
    [
        b"\x7fELF\x02\x01\x01\x40\x03\0\0\0\0\0\0\0".to_vec(),
        words(&[
            224 << 16 | 3,
            1,
            0,
            0,
            0,
            0,
            names + 4,
            0,
            flags,
            56 << 16 | 64,
            64 << 16,
            2 << 16 | 3,
        ]),
        note.clone(),
        vec![0; 4 + 64],
        section(7, 64, note.len()),
        section(3, names, 4),
    ]
    .concat()
}

//! `rock tune`.

use crate::{assert_refused, outcome, rock};

#[test]
fn without_a_gpu_it_fails_as_verify_does() {
    let mut tune = rock(&["tune", "--only", "f32, f64,"]);
    let run = outcome(tune.env("HIP_VISIBLE_DEVICES", "-1").env("CUDA_VISIBLE_DEVICES", "-1"));
    assert!(run.status == 1 && run.stderr.starts_with("error: "), "{run:?}");
}

#[test]
fn an_unknown_type_is_refused_with_the_known_ones() {
    assert_refused(
        &["tune", "--only", "F16,i32"],
        "the types are f16, bf16, f32, f64, c32, c64, i8",
    );
}

mod with_dist {
    use std::os::unix::fs::symlink;
    use std::path::Path;
    use std::{env, fs};

    use crate::{Outcome, outcome, rock};

    /// Runs `rock` on an emulated device, with the cache at `cache`.
    fn emulated(cache: &Path, args: &[&str]) -> Outcome {
        let mut command = rock(&["run", "--emulate", "gfx1036", "--", env!("CARGO_BIN_EXE_rock")]);
        outcome(command.args(args).env("ROCK_CACHE", cache).env("ROCK_EMU_MEMORY", "128"))
    }

    #[test]
    #[ignore = "needs a dist"]
    fn a_table_is_stored_and_a_damaged_one_is_reported_and_replaced() {
        let cache = tempfile::tempdir().unwrap();
        // Compiled kernels are shared with the other tests; the table is not.
        let kernels = rock_core::cache::root().unwrap().join("rtc-v1");
        fs::create_dir_all(&kernels).unwrap();
        symlink(kernels, cache.path().join("rtc-v1")).unwrap();

        let first = emulated(cache.path(), &["tune", "--only", " C64"]);
        assert_eq!(first.status, 0, "{first:?}");
        let row: Vec<_> = first.stdout.lines().nth(1).unwrap().split_whitespace().collect();
        assert!(row[0] == "c64" && row[5].parse::<f64>().unwrap() > 0.0, "{first:?}");
        let path = first.stdout.lines().last().unwrap().strip_prefix("Stored in ").unwrap();
        let table = fs::read_to_string(path).unwrap();
        assert!(table.starts_with("rock-tune 1\nc64 ") && table.contains("c64 tiled_"), "{table}");

        let verify = || emulated(cache.path(), &["verify", "--only", "engine"]);
        let sound = verify();
        assert!(sound.status == 0 && !sound.stderr.contains("tuning table"), "{sound:?}");
        fs::write(path, &table[..table.len() - 4]).unwrap();
        let damaged = verify();
        let complaint = format!("cannot read the tuning table {path}: it is cut short");
        assert!(
            damaged.status == 0 && damaged.stderr.matches(&complaint).count() == 1,
            "{damaged:?}"
        );

        let second = emulated(cache.path(), &["tune", "--only", "c64"]);
        assert!(second.status == 0 && second.stderr.contains("it will be replaced"), "{second:?}");
        assert!(fs::read_to_string(path).unwrap().ends_with("\nend\n"));
    }
}

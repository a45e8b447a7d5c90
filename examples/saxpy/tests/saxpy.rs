//! The program, built for gfx1036 and run on the emulator.

mod with_source {
    use std::path::Path;
    use std::process::Command;

    const SAXPY: &str = env!("CARGO_BIN_EXE_saxpy");

    fn rock(arguments: &[&str], cache: &Path) -> String {
        let dist = std::env::var("ROCM_PATH").expect("ROCM_PATH is unset");
        let mut rock = Command::new(Path::new(&dist).join("bin/rock"));
        let output = rock.args(arguments).env("ROCK_CACHE", cache).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    #[test]
    #[ignore = "needs ROCK_GFX=gfx1036 and a dist"]
    fn only_a_device_that_was_not_built_for_needs_the_compiler() {
        let cache = tempfile::tempdir().unwrap();
        for (target, when, cached) in [("gfx1036", "by build.rs", 0), ("gfx803", "at run time", 1)]
        {
            let said = rock(&["run", "--emulate", target, "--", SAXPY], cache.path());
            // The first thousand odd numbers.
            assert_eq!(said, format!("sum 1000000, on {target} with a kernel compiled {when}\n"));
            assert_eq!(cache.path().read_dir().unwrap().count(), cached);
        }
        let audit = rock(&["audit", SAXPY, "--gfx", "gfx1036"], cache.path());
        assert!(audit.contains("1 kernel for gfx1036"), "{audit}");
    }
}

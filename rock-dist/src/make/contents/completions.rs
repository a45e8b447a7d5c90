//! Adds the scripts with which shells complete `rock`'s arguments.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::make::assemble::Assembly;

/// Each shell, and where it looks under a prefix.
const SCRIPTS: [(&str, &str); 3] = [
    ("bash", "share/bash-completion/completions/rock"),
    ("fish", "share/fish/vendor_completions.d/rock.fish"),
    ("zsh", "share/zsh/site-functions/_rock"),
];

/// `rock` is the program that the assembly holds as `component`.
pub(in crate::make) fn add(assembly: &mut Assembly, component: &str, rock: &Path) -> Result<()> {
    for (shell, path) in SCRIPTS {
        let output = Command::new(rock).args(["completions", shell]).env_clear().output();
        let output = output.with_context(|| format!("cannot start {}", rock.display()))?;
        let errors = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "`rock completions {shell}` failed: {errors}");
        assembly.add_text(component, path, output.stdout);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use rock_core::TargetSet;
    use rock_core::manifest::Component;

    use super::*;

    #[test]
    fn each_shells_script_is_what_rock_prints_and_a_failure_stops_the_dist() {
        let mut assembly =
            Assembly::new(&rock_build::Series::built_in(), &TargetSet::resolve("gfx1036").unwrap());
        assembly.manifest.components.push(Component::new("rock", "1", &assembly.manifest.line));
        assert!(add(&mut assembly, "rock", "/bin/false".as_ref()).is_err());
        add(&mut assembly, "rock", "/bin/echo".as_ref()).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let dist = folder.path().join("dist");
        assert!(assembly.place(&dist).unwrap().1.passed());
        let script = std::fs::read_to_string(dist.join("share/zsh/site-functions/_rock"));
        assert_eq!(script.unwrap(), "completions zsh\n");
    }
}

//! What the environment asks of the emulator.

use std::path::PathBuf;

use rock_core::visible::{self, Candidate};
use rock_core::{Target, TargetId};
use rock_emu_isa::{Options, Variables};

use crate::injection::Fault;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Settings {
    /// Its targets are those of the visible devices, in HIP's order.
    pub(crate) options: Options,
    /// For each of them, the sibling that `HSA_OVERRIDE_GFX_VERSION` makes it pose as.
    pub(crate) posing: Vec<Option<&'static Target>>,
    pub(crate) faults: Vec<Fault>,
    /// The file to which each modelled launch appends its profile, for `cargo xtask model`.
    pub(crate) profiles: Option<PathBuf>,
}

impl Settings {
    pub(crate) fn read(variables: &Variables<'_>) -> Result<Self, String> {
        let mut options = Options::read(variables)?;
        let candidate = |(index, _): (usize, &TargetId)| Candidate {
            unique_id: options.unique_id(index),
            is_known: true,
        };
        let candidates: Vec<_> = options.targets.iter().enumerate().map(candidate).collect();
        let visible = visible::number(&candidates, |name| variables.raw(name)).devices;
        let posing =
            visible.iter().map(|&index| posing(variables, index, options.targets[index].target()));
        let posing = posing.collect();
        options.targets = visible.into_iter().map(|index| options.targets[index]).collect();
        let faults = variables.text("ROCK_EMU_FAULT").unwrap_or_default();
        let faults = faults.split(',').filter(|entry| !entry.trim().is_empty()).map(str::parse);
        let profiles = variables.text("ROCK_EMU_PROFILES").map(PathBuf::from);
        Ok(Self { options, posing, profiles, faults: faults.collect::<Result<_, _>>()? })
    }
}

/// An override that names no valid sibling has no effect, since it could only break the device.
fn posing(
    variables: &Variables<'_>,
    index: usize,
    chip: &'static Target,
) -> Option<&'static Target> {
    const NAME: &str = "HSA_OVERRIDE_GFX_VERSION";
    let value = variables.raw(&format!("{NAME}_{}", index + 1)).or_else(|| variables.raw(NAME))?;
    let is_named = |(major, minor, stepping)| value == format!("{major}.{minor}.{stepping}");
    chip.siblings().into_iter().find(|sibling| sibling.version().is_some_and(is_named))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(variables: &[(&str, &str)]) -> Result<Settings, String> {
        Settings::read(&Variables::listed(variables))
    }

    #[test]
    fn visible_devices_select_and_order_the_targets() {
        for (visible, expected) in [
            ("0,1,2", "gfx1036 gfx803 gfx1036"),
            ("1,0", "gfx803 gfx1036"),
            ("1, 0", "gfx803"),
            ("1,1,7,0", "gfx803"),
            ("-1", ""),
            ("", ""),
        ] {
            let variables =
                [("ROCK_EMULATE", "gfx1036,GFX803,gfx1036"), ("HIP_VISIBLE_DEVICES", visible)];
            let names: Vec<_> =
                read(&variables).unwrap().options.targets.iter().map(ToString::to_string).collect();
            assert_eq!(names.join(" "), expected, "{visible}");
        }
    }

    #[test]
    fn an_override_counts_where_it_names_a_sibling() {
        let variables = [
            ("ROCK_EMULATE", "gfx1036,gfx803,gfx1035"),
            ("HSA_OVERRIDE_GFX_VERSION", "10.3.0"),
            ("HSA_OVERRIDE_GFX_VERSION_3", "10.3.1"),
        ];
        let expected = [Target::named("gfx1030"), None, Target::named("gfx1031")];
        assert_eq!(read(&variables).unwrap().posing, expected);
    }

    #[test]
    fn a_bad_value_names_its_variable() {
        assert!(read(&[]).unwrap_err().contains("rock run --emulate"));
        for bad in [
            ("ROCK_EMULATE", "gfx103"),
            ("ROCK_EMULATE", "gfx11-generic"),
            ("ROCK_EMU_MEMORY", "4G"),
            ("ROCK_EMU_THREADS", "0"),
            ("ROCK_EMU_STATS", "maybe"),
            ("ROCK_EMU_REVERSE", "maybe"),
            ("ROCK_EMU_RACES", "maybe"),
            ("ROCK_EMU_CARD", "rx-581"),
            ("ROCK_EMU_CARD", "RX 6900 XT"),
            ("ROCK_EMU_SAMPLE", "1"),
            ("ROCK_EMU_FAULT", "stale"),
            ("ROCK_EMU_FAULT", "stale=host,stale=cache"),
            ("ROCK_EMU_FAULT", "wrong=gemm/0"),
        ] {
            let message = read(&[bad, ("ROCK_EMULATE", "gfx803")]).unwrap_err();
            assert!(message.contains(bad.0), "{message}");
        }
    }
}

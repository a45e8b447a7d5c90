//! What the environment asks of the emulator.

use std::num::NonZero;

use rock_core::TargetId;

use crate::injection::Fault;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Settings {
    /// One for each visible device, in order.
    pub(crate) targets: Vec<TargetId>,
    /// The bytes that each device has.
    pub(crate) memory: usize,
    /// How many threads run a kernel, if not one for each core.
    pub(crate) threads: Option<usize>,
    pub(crate) statistics: bool,
    /// Whether a workgroup's last wave runs first.
    pub(crate) reversed: bool,
    pub(crate) faults: Vec<Fault>,
}

const DEFAULT_MEBIBYTES: usize = 8 << 10;

impl Settings {
    /// Reads the variables that `variable` looks up. An empty one counts as unset.
    pub(crate) fn read(variable: impl Fn(&str) -> Option<String>) -> Result<Self, String> {
        let visible = variable("HIP_VISIBLE_DEVICES");
        let variable = |name: &str| variable(name).filter(|value| !value.trim().is_empty());
        let count = |name: &str, unit: &str| {
            let parse = |text: String| match text.trim().parse::<NonZero<u32>>() {
                Ok(count) => Ok(count.get() as usize),
                Err(_) => Err(format!("{name} is `{text}`; set it to a positive number of {unit}")),
            };
            variable(name).map(parse).transpose()
        };
        let list = variable("ROCK_EMULATE").ok_or(
            "ROCK_EMULATE names no target; start the program with `rock run --emulate gfx1036 --`",
        )?;
        let mut targets = list.split(',').map(chip).collect::<Result<Vec<_>, _>>()?;
        if let Some(visible) = visible {
            targets = ordinals(&visible, targets.len()).into_iter().map(|n| targets[n]).collect();
        }
        let switch = |name: &str| match variable(name).as_deref().map(str::trim) {
            None | Some("0") => Ok(false),
            Some("1") => Ok(true),
            Some(other) => Err(format!("{name} is `{other}`; set it to 1 or 0")),
        };
        let faults = variable("ROCK_EMU_FAULT").unwrap_or_default();
        let faults = faults.split(',').filter(|entry| !entry.trim().is_empty()).map(str::parse);
        Ok(Self {
            targets,
            memory: count("ROCK_EMU_MEMORY", "MiB")?.unwrap_or(DEFAULT_MEBIBYTES) << 20,
            threads: count("ROCK_EMU_THREADS", "threads")?,
            statistics: switch("ROCK_EMU_STATS")?,
            reversed: switch("ROCK_EMU_REVERSE")?,
            faults: faults.collect::<Result<_, _>>()?,
        })
    }
}

fn chip(name: &str) -> Result<TargetId, String> {
    let id: TargetId = name.parse().map_err(|error| format!("in ROCK_EMULATE: {error}"))?;
    if id.target().is_generic() {
        return Err(format!("in ROCK_EMULATE: {id} stands for several chips; name one of them"));
    }
    Ok(id)
}

/// As in HIP, the list ends at the first entry that names no device, and repeats are dropped.
fn ordinals(list: &str, devices: usize) -> Vec<usize> {
    let mut ordinals = Vec::new();
    for ordinal in list.split(',').map_while(|n| n.trim().parse().ok().filter(|&n| n < devices)) {
        if !ordinals.contains(&ordinal) {
            ordinals.push(ordinal);
        }
    }
    ordinals
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(variables: &[(&str, &str)]) -> Result<Settings, String> {
        Settings::read(|name| variables.iter().find(|v| v.0 == name).map(|v| v.1.to_owned()))
    }

    #[test]
    fn visible_devices_select_and_order_the_targets() {
        for (visible, expected) in [
            ("0,1,2", "gfx1036 gfx803 gfx1036"),
            ("1, 0", "gfx803 gfx1036"),
            ("1,1,7,0", "gfx803"),
            ("-1", ""),
            ("", ""),
        ] {
            let variables =
                [("ROCK_EMULATE", "gfx1036,GFX803,gfx1036"), ("HIP_VISIBLE_DEVICES", visible)];
            let names: Vec<_> =
                read(&variables).unwrap().targets.iter().map(ToString::to_string).collect();
            assert_eq!(names.join(" "), expected, "{visible}");
        }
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
            ("ROCK_EMU_FAULT", "stale"),
            ("ROCK_EMU_FAULT", "stale=host,stale=cache"),
            ("ROCK_EMU_FAULT", "wrong=gemm/0"),
        ] {
            let message = read(&[bad, ("ROCK_EMULATE", "gfx803")]).unwrap_err();
            assert!(message.contains(bad.0), "{message}");
        }
    }
}

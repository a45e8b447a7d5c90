//! What the shim and the hook say on standard error, as `ROCK_LOG` asks.

use std::io::{self, Write};
use std::sync::{LazyLock, Once};
use std::{env, fmt};

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Level {
    Off,
    /// One line, the first time that a call cannot be served.
    Warn,
    /// A line for every call.
    Calls,
}

static LEVEL: LazyLock<Level> = LazyLock::new(|| level(&env::var("ROCK_LOG").unwrap_or_default()));

/// Reads a level, or a list of levels and `crate=level` pairs. The last that concerns us wins.
fn level(setting: &str) -> Level {
    let ours = |directive: &str| {
        let directive = directive.trim().to_ascii_lowercase().replace('-', "_");
        let (target, level) = directive.split_once('=').unwrap_or(("", &directive));
        match level {
            _ if !["", "rock", "rock_shim", "shim", "rock_hook", "hook"].contains(&target) => None,
            "" => None,
            "0" | "off" | "false" | "no" | "error" => Some(Level::Off),
            "warn" | "warning" => Some(Level::Warn),
            _ => Some(Level::Calls),
        }
    };
    setting.rsplit(',').find_map(ours).unwrap_or(Level::Warn)
}

/// The shim's or the hook's log. Each line begins with its name.
#[derive(Clone, Copy, Debug)]
pub struct Log(&'static str);

impl Log {
    /// That of the preloaded entry points.
    pub const SHIM: Self = Self("rock-shim");
    pub(super) const HOOK: Self = Self("rock-hook");

    /// Reports one call.
    pub fn call(self, line: fmt::Arguments<'_>) {
        if *LEVEL == Level::Calls {
            self.warning(line);
        }
    }

    /// Reports a call that we meant to serve and did not. Whoever preloads the shim to avoid a
    /// wrong GEMM must hear of that, so the first is shown unasked.
    pub fn setback(self, line: fmt::Arguments<'_>) {
        static FIRST: Once = Once::new();
        if *LEVEL == Level::Warn {
            FIRST.call_once(|| {
                self.warning(format_args!("{line} (ROCK_LOG=info shows every call)"))
            });
        }
        self.call(line);
    }

    pub(super) fn warning(self, line: fmt::Arguments<'_>) {
        if *LEVEL != Level::Off {
            // One write keeps the lines of threads and processes apart, and a closed stderr is no fault.
            let _ = io::stderr().write_all(format!("{}: {line}\n", self.0).as_bytes());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_mean_what_people_expect() {
        for on in ["1", "info", " DEBUG", "warn,rock-shim=info", "info,rock_build=off"] {
            assert_eq!(level(on), Level::Calls, "{on}");
        }
        for usual in ["", "warn", "rock_build=debug"] {
            assert_eq!(level(usual), Level::Warn, "{usual}");
        }
        for off in ["0", "off", "info,rock_shim=off"] {
            assert_eq!(level(off), Level::Off, "{off}");
        }
    }
}

//! Writes the CMake script that applies a recipe's group to upstream's project.

use crate::recipe::Group;

pub(crate) const FUNCTIONS: &str = include_str!("units.cmake");

/// A script for `CMAKE_PROJECT_TOP_LEVEL_INCLUDES`. Its calls are deferred until upstream's own
/// files have been read, so those need no patch.
pub(super) fn script(group: &Group) -> String {
    let defer = |call: String| format!("cmake_language(DEFER CALL {call})\n");
    let (target, undefine) = (quote(&group.target), quote(&group.undefine.join(";")));
    let mut script = FUNCTIONS.to_owned();
    for unit in &group.units {
        let (name, files, host_only) = (quote(&unit.name), quote(&unit.files), unit.host_only);
        script += &defer(format!("rock_unit {target} {name} {files} {host_only} {undefine}"));
    }
    script + &defer(format!("rock_finish_units {target}"))
}

/// A bracket argument, in which CMake interprets nothing.
fn quote(text: &str) -> String {
    let fence = "=".repeat(text.matches('=').count() + 1);
    format!("[{fence}[{text}]{fence}]")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_close_its_own_quotes() {
        assert_eq!(quote("a]=]) message(${x}"), "[==[a]=]) message(${x}]==]");
    }
}

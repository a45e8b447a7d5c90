//! Fills `{name}` in the options and flags of the release series and of recipes.

/// Every name, in the order of [`Values`].
const NAMES: [&str; 7] = ["toolchain", "sysroot", "tools", "work", "sources", "prefix", "targets"];

/// The value of each of [`NAMES`].
pub(crate) struct Values(pub(crate) [String; NAMES.len()]);

impl Values {
    /// Values are inserted as they are and never scanned again. CMake's `${NAME}` is left alone.
    pub(crate) fn fill(&self, text: &str) -> String {
        let mut result = String::new();
        let mut copied = 0;
        for (at, name) in names_in(text) {
            if let Some(index) = NAMES.iter().position(|known| *known == name) {
                result += &text[copied..at];
                result += &self.0[index];
                copied = at + name.len() + 2;
            }
        }
        result + &text[copied..]
    }
}

pub(crate) fn check(text: &str) -> Result<(), String> {
    match names_in(text).find(|(_, name)| !NAMES.contains(name)) {
        Some((_, name)) => Err(format!("`{{{name}}}` is not one of {{{}}}", NAMES.join("}, {"))),
        None => Ok(()),
    }
}

/// Each `{word}` that no `$` precedes, with its offset.
fn names_in(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.match_indices('{').filter(|(at, _)| !text[..*at].ends_with('$')).filter_map(|(at, _)| {
        let (name, _) = text[at + 1..].split_once('}')?;
        name.bytes().all(|byte| byte.is_ascii_alphabetic()).then_some((at, name))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_stays_text() {
        let values = Values(["{prefix}", "s", "t", "w", "src", "P", "g"].map(String::from));
        assert_eq!(values.fill("{toolchain}/x;{prefix};${prefix};{"), "{prefix}/x;P;${prefix};{");
    }

    #[test]
    fn a_misspelt_name_is_refused() {
        assert!(check("{target}").unwrap_err().contains("{targets}"));
    }
}

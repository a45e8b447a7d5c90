//! The fields before a patch's diff.

use rock_core::TargetSet;

const FIELDS: [&str; 5] = ["Reason", "Targets", "Checked", "Marker", "Control"];
/// A recipe's patch must have this many of [`FIELDS`], from the first on.
const REQUIRED: usize = 4;

/// The proof that a patch is needed: cases of upstream's suite that fail on the emulator without it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Control {
    /// The patch's name, for [`Recipe::leave_out_patch`](crate::Recipe::leave_out_patch).
    pub patch: String,
    /// The variables to set for the run, such as `ROCK_EMU_REVERSE`, with their values.
    pub settings: Vec<(String, String)>,
    /// A GoogleTest filter.
    pub filter: String,
}

/// The values of [`FIELDS`], in that order; an absent one is empty.
pub(super) struct Header([String; FIELDS.len()]);

impl Header {
    pub(super) fn parse(text: &str) -> Self {
        let mut values: [String; FIELDS.len()] = Default::default();
        let mut current = None;
        for line in text.lines().filter(|line| !line.trim().is_empty()) {
            let mut text = line;
            if !line.starts_with(char::is_whitespace) {
                let (name, value) = line.split_once(':').unwrap_or_default();
                current = FIELDS.iter().position(|field| field.eq_ignore_ascii_case(name.trim()));
                text = value;
            }
            if let Some(value) = current.map(|index| &mut values[index]) {
                *value = format!("{value} {}", text.trim()).trim().to_owned();
            }
        }
        Self(values)
    }

    pub(super) fn check_complete(&self) -> Result<(), String> {
        match FIELDS[..REQUIRED].iter().zip(&self.0).find(|(_, value)| value.is_empty()) {
            Some((field, _)) => Err(format!("has no `{field}:` line before its diff")),
            None => Ok(()),
        }
    }

    pub(super) fn marker(&self) -> &str {
        let [_, _, _, marker, _] = &self.0;
        marker
    }

    /// `None` for every target.
    pub(super) fn targets(&self) -> Result<Option<TargetSet>, String> {
        let [_, targets, ..] = &self.0;
        let is_limited = !targets.is_empty() && !targets.eq_ignore_ascii_case("all");
        let resolved = is_limited.then(|| TargetSet::resolve(targets)).transpose();
        resolved.map_err(|error| format!("has bad Targets: {error}"))
    }

    pub(super) fn control(&self, patch: &str) -> Result<Option<Control>, String> {
        let [.., control] = &self.0;
        if control.is_empty() {
            return Ok(None);
        }
        let (mut settings, mut filter) = (Vec::new(), String::new());
        for word in control.split_whitespace() {
            match word.split_once('=') {
                Some((name, value)) if filter.is_empty() && !name.is_empty() => {
                    settings.push((name.to_owned(), value.to_owned()));
                }
                // A long filter may be broken where its patterns meet.
                None if filter.is_empty()
                    || filter.ends_with([':', '-'])
                    || word.starts_with([':', '-']) =>
                {
                    filter += word;
                }
                _ => {
                    return Err(format!(
                        "has `{word}` in its Control; write any NAME=VALUE first, then one \
                         GoogleTest filter, with `:` between its patterns"
                    ));
                }
            }
        }
        if filter.is_empty() {
            return Err("has a Control with no GoogleTest filter".to_owned());
        }
        Ok(Some(Control { patch: patch.to_owned(), settings, filter }))
    }
}

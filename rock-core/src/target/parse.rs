//! Reading a target ID, and saying what is wrong with a misspelt one.

use std::str::FromStr;

use super::id::TargetId;
use super::{Target, TargetError, suggest};

/// The longest text that is read as one name.
const NAME_LIMIT: usize = 64;

impl FromStr for TargetId {
    type Err = TargetError;

    fn from_str(text: &str) -> Result<Self, TargetError> {
        let text = text.trim();
        match text.chars().count() {
            0 => return Err(TargetError::Empty),
            found if found > NAME_LIMIT => {
                return Err(TargetError::TooLong { limit: NAME_LIMIT, found });
            }
            _ => {}
        }
        let lower = text.to_ascii_lowercase();
        let ends = [":", "+", "-xnack", "_xnack", "-sram", "_sram"].map(|mark| lower.find(mark));
        let (name, rest) = lower.split_at(ends.into_iter().flatten().min().unwrap_or(lower.len()));
        let Some(target) = Target::named(name) else {
            let suggestions = suggest::nearest(name);
            return Err(TargetError::Unknown { name: text.to_owned(), suggestions });
        };
        Self::from(target).with_features(rest).ok_or_else(|| Self::misspelt(target, text, rest))
    }
}

impl TargetId {
    /// The error for a known target followed by bad features, showing what was probably meant.
    fn misspelt(target: &'static Target, text: &str, rest: &str) -> TargetError {
        let mentions = Self::mentions(rest);
        let mut meant = vec![Self::from(target)];
        for &feature in target.features() {
            let mentioned = |on| mentions.contains(&(feature, on));
            let choices = [true, false].into_iter();
            let choices = choices.filter(|&on| mentioned(Some(on)) || mentioned(None));
            let choices: Vec<bool> = choices.collect();
            if !choices.is_empty() {
                let set =
                    |id: TargetId| choices.iter().flat_map(move |&on| id.with_feature(feature, on));
                meant = meant.into_iter().flat_map(set).collect();
            }
        }
        match mentions.iter().find(|(feature, _)| !target.features().contains(feature)) {
            Some(&(feature, _)) => TargetError::Unsupported { feature, spelling: meant[0] },
            None => {
                if mentions.is_empty() {
                    let id = meant[0];
                    meant.extend(target.features().iter().flat_map(|&f| id.with_feature(f, true)));
                }
                let spellings = meant.iter().map(ToString::to_string).collect();
                TargetError::Malformed { text: text.to_owned(), spellings }
            }
        }
    }
}

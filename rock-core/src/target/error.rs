//! What can go wrong in naming targets, each with its remedy.

use super::{Feature, Target, TargetId};
use crate::machine::kfd::TopologyError;

/// Text that does not name a target, or a set of them.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what its fields are")]
pub enum TargetError {
    /// The text holds only separators.
    #[error("no GPU target is named; name one (gfx1100), a family (gfx110X-all) or `native`")]
    Empty,

    /// A name is longer than any target's.
    #[error("a GPU target's name has at most {limit} characters, but this one has {found}")]
    #[non_exhaustive]
    TooLong { limit: usize, found: usize },

    /// Neither a target nor a family has this name.
    #[error(
        "unknown GPU target `{}`; {}`rock targets --table` lists them all",
        name.escape_debug(), did_you_mean(suggestions)
    )]
    #[non_exhaustive]
    Unknown { name: String, suggestions: Vec<String> },

    /// The target is known, but what follows it is not a list of features.
    #[error(
        "`{}` is not a target ID: each feature follows one colon and ends in + or -; write {}",
        text.escape_debug(), either(spellings)
    )]
    #[non_exhaustive]
    Malformed { text: String, spellings: Vec<String> },

    /// The target lacks the feature.
    #[error("{} has no {feature} feature; write `{spelling}`", spelling.target())]
    #[non_exhaustive]
    Unsupported { feature: Feature, spelling: TargetId },

    /// A generic target stands where a chip must.
    #[error("{target} is a kind of code, not a GPU; name the GPUs that run it: {members}")]
    #[non_exhaustive]
    Generic { target: &'static Target, members: String },

    /// One ID sets a feature that another of the same target leaves open, which clang refuses.
    #[error(
        "`{open}` and `{set}` cannot share a binary: code for `{open}` already runs with \
         {feature} on or off; keep one, or set {feature} in both"
    )]
    #[non_exhaustive]
    Overlap { open: TargetId, set: TargetId, feature: Feature },

    /// `native` found no AMD GPU.
    #[error(
        "`native` found no AMD GPU: {reason}; name the target with --gfx or ROCK_GFX, \
         as in `--gfx gfx1100`"
    )]
    #[non_exhaustive]
    NoGpu {
        /// Why the driver shows none.
        reason: TopologyError,
    },

    /// `native` found a GPU that the table lacks.
    #[error(
        "`native` found a {name}, which rock does not know; name the targets with --gfx or \
         ROCK_GFX (`rock targets --table` lists them all)"
    )]
    #[non_exhaustive]
    UnknownGpu { name: String },
}

fn did_you_mean(names: &[String]) -> String {
    if names.is_empty() { String::new() } else { format!("did you mean {}? ", either(names)) }
}

fn either(names: &[String]) -> String {
    match names {
        [] => String::new(),
        [only] => format!("`{only}`"),
        [most @ .., last] => format!("`{}` or `{last}`", most.join("`, `")),
    }
}

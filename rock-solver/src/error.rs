//! The wording of this crate's errors.

use std::fmt;

use crate::{Error, ErrorKind, Failure};

/// `action` completes the word "cannot".
#[cold]
pub(crate) fn cannot(kind: ErrorKind, action: &str, reason: impl fmt::Display) -> Error {
    Error::new(kind, format_args!("cannot {action}: {reason}"))
}

#[cold]
pub(crate) fn failed(action: &str, failure: Failure, item: Option<usize>) -> Error {
    let place = item.map(|item| format!("in item {item}, ")).unwrap_or_default();
    cannot(ErrorKind::Failed(failure), action, format_args!("{place}{failure}")).with_item(item)
}

/// Whether `failure` leaves the matrix without factors.
pub(crate) fn is_fatal(failure: &Failure) -> bool {
    !matches!(failure, Failure::Singular { .. })
}

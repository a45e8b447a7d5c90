//! One of a recipe's sources.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::checkout::Checkout;
use crate::fetch::Pin;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Source {
    /// The folder that it is unpacked into.
    pub(crate) name: String,
    pub(crate) pin: Pin,
    /// Paths that are not unpacked.
    #[serde(default)]
    pub(crate) skip: Vec<String>,
    /// A user's folder, which takes the pin's place.
    #[serde(skip)]
    pub(crate) checkout: Option<Checkout>,
}

impl Source {
    pub(crate) fn skips(&self, path: &Path) -> bool {
        self.skip.iter().any(|skip| path.starts_with(skip))
    }
}

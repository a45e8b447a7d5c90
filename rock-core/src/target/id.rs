//! Target IDs: a target with settings for its features, as in `gfx90a:sramecc+:xnack-`.

use std::fmt;

use super::{Fit, Target};

/// A mode of a GPU that code may be compiled to rely on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Feature {
    /// Error correction in on-chip memory.
    Sramecc,
    /// Retrying memory accesses after a page fault.
    Xnack,
}

impl Feature {
    pub(crate) const ALL: [Feature; 2] = [Feature::Sramecc, Feature::Xnack];

    /// Its name in a target ID.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sramecc => "sramecc",
            Self::Xnack => "xnack",
        }
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A target, with each of its features on, off or left open.
///
/// It describes both a device and the code compiled for one. Parsing ignores case, surrounding
/// space and the order of features; printing gives LLVM's canonical form.
///
/// ```
/// use rock_core::TargetId;
///
/// let device: TargetId = "gfx906:sramecc+:xnack-".parse()?;
/// assert!(device.runs(&"gfx906".parse()?));
/// assert!(!device.runs(&"gfx906:xnack+".parse()?));
/// # Ok::<(), rock_core::TargetError>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TargetId {
    target: &'static Target,
    /// Indexed by [`Feature`]; always `None` for a feature that the target lacks.
    settings: [Option<bool>; Feature::ALL.len()],
}

impl TargetId {
    /// The processor, without features.
    pub fn target(&self) -> &'static Target {
        self.target
    }

    /// Whether the feature is on or off; `None` if it is left open or the target lacks it.
    pub fn feature(&self, feature: Feature) -> Option<bool> {
        self.settings[feature as usize]
    }

    /// This ID with a feature turned on or off; `None` if the target lacks the feature.
    pub fn with_feature(mut self, feature: Feature, on: bool) -> Option<Self> {
        self.settings[feature as usize] = Some(on);
        self.target.features().contains(&feature).then_some(self)
    }

    /// Whether every device that this ID describes runs code compiled for `code`.
    ///
    /// The code must be for the same chip or its generic target, and every feature that the code
    /// sets must be set alike here. Every runtime loads such code; [`fit`](Self::fit) also admits
    /// a sibling's.
    pub fn runs(&self, code: &TargetId) -> bool {
        self.fit(code).is_some_and(|fit| fit != Fit::Sibling)
    }

    /// How code compiled for `code` suits every device that this ID describes, if it is valid there.
    pub fn fit(&self, code: &TargetId) -> Option<Fit> {
        let mut settings = self.settings.iter().zip(code.settings);
        let agree = settings.all(|(&have, need)| need.is_none() || need == have);
        self.target.fit(code.target).ok().filter(|_| agree)
    }

    /// The item whose code this device should run: the chip's own, else generic code, else the
    /// best [sibling's](Target::siblings). Of one target's, that which sets the most features wins.
    ///
    /// ```
    /// use rock_core::TargetId;
    ///
    /// let device: TargetId = "gfx1036".parse()?;
    /// let names = ["gfx1100", "gfx1030", "gfx10-3-generic"];
    /// assert_eq!(device.choose(names, |name| name.parse().ok()), Some("gfx10-3-generic"));
    /// # Ok::<(), rock_core::TargetError>(())
    /// ```
    pub fn choose<T>(
        &self,
        items: impl IntoIterator<Item = T>,
        code_of: impl Fn(&T) -> Option<TargetId>,
    ) -> Option<T> {
        let siblings = self.target.siblings();
        let ranked = items.into_iter().filter_map(|item| {
            let code = code_of(&item)?;
            let place = siblings.iter().position(|&sibling| sibling == code.target);
            let open = code.settings.iter().filter(|setting| setting.is_none()).count();
            Some(((self.fit(&code)?, place, open), item))
        });
        ranked.min_by_key(|(rank, _)| *rank).map(|(_, item)| item)
    }

    /// Reads the features after a target's name as loosely as people type them.
    ///
    /// Returns each mention of a feature with the sign next to it, if there is one.
    pub(crate) fn mentions(rest: &str) -> Vec<(Feature, Option<bool>)> {
        let sign = |c| match c {
            Some('+') => Some(true),
            Some('-') => Some(false),
            _ => None,
        };
        // Code object version 3 wrote `gfx906+xnack+sram-ecc`, with the signs in front.
        let rest = rest.replace("sram-ecc", "sramecc");
        let signs_lead = rest.starts_with(['+', '-']) && !rest.ends_with(['+', '-']);
        let mut mentions = Vec::new();
        for feature in Feature::ALL {
            for (at, name) in rest.match_indices(feature.name()) {
                let before = sign(rest[..at].chars().next_back());
                let after = sign(rest[at + name.len()..].chars().next());
                mentions.push((feature, if signs_lead { before } else { after }));
            }
        }
        mentions
    }

    /// Applies a well-formed list such as `:sramecc+:xnack-`.
    pub(crate) fn with_features(self, list: &str) -> Option<Self> {
        if list.is_empty() {
            return Some(self);
        }
        list.strip_prefix(':')?.split(':').try_fold(self, |id, item| {
            let on = item.ends_with('+');
            let name = item.strip_suffix(['+', '-'])?;
            let feature = Feature::ALL.into_iter().find(|feature| feature.name() == name)?;
            id.with_feature(feature, on).filter(|_| id.feature(feature) != Some(!on))
        })
    }
}

/// The ID that leaves every feature open.
impl From<&'static Target> for TargetId {
    fn from(target: &'static Target) -> Self {
        Self { target, settings: Default::default() }
    }
}

impl fmt::Display for TargetId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = self.target.name().to_owned();
        for feature in Feature::ALL {
            if let Some(on) = self.feature(feature) {
                text.extend([":", feature.name(), if on { "+" } else { "-" }]);
            }
        }
        f.pad(&text)
    }
}

impl fmt::Debug for TargetId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

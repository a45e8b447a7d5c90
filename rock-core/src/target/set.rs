//! Sets of targets, resolved from what a user types after `--gfx`.

use std::collections::BTreeSet;
use std::path::Path;
use std::str::FromStr;
use std::{fmt, slice};

use super::native::native;
use super::{Feature, Target, TargetError, TargetId, family, suggest};

/// A slug longer than this is shortened, to leave room within a file name's 255 bytes.
const SLUG_LIMIT: usize = 100;

/// A sorted set of chips to build or check for. It is never empty.
///
/// Two sets are equal when their members are, however they were named.
///
/// ```
/// use rock_core::TargetSet;
///
/// let set = TargetSet::resolve("gfx110X-dgpu; GFX803")?;
/// assert_eq!(set.to_string(), "gfx803,gfx1100,gfx1101,gfx1102");
/// assert_eq!(set.slug(), "gfx803_gfx110X-dgpu");
/// # Ok::<(), rock_core::TargetError>(())
/// ```
#[derive(Clone, Debug)]
pub struct TargetSet {
    members: Vec<TargetId>,
    /// The members that were asked for one by one.
    named: BTreeSet<TargetId>,
    families: BTreeSet<String>,
}

impl TargetSet {
    /// Resolves a list of target IDs, families and `native`.
    ///
    /// Commas, semicolons and white space separate names; case, order and repeats do not matter.
    /// An ID with features replaces the plain target that a family would bring.
    pub fn resolve(spec: &str) -> Result<Self, TargetError> {
        Self::resolve_in(spec, Path::new("/"))
    }

    /// As [`resolve`](Self::resolve), where `native` means the GPUs of the file tree at `root`.
    pub fn resolve_in(spec: &str, root: &Path) -> Result<Self, TargetError> {
        let mut named = BTreeSet::new();
        let mut families = BTreeSet::new();
        let mut implied = BTreeSet::new();
        // Quotes arrive unremoved from `.env` files and Docker's `--env-file`.
        let separates = |c: char| c.is_whitespace() || ",;\"'".contains(c);
        for word in spec.split(separates).filter(|word| !word.is_empty()) {
            if word.eq_ignore_ascii_case("native") {
                named.extend(native(root)?);
            } else if let Some((name, members)) = family::named(word) {
                families.insert(name);
                implied.extend(members);
            } else {
                named.insert(chip(word, spec)?);
            }
        }
        check_overlap(&named)?;
        implied.retain(|&chip| named.iter().all(|id| id.target() != chip));
        let mut members: Vec<_> = implied.into_iter().map(TargetId::from).collect();
        members.extend(&named);
        members.sort();
        if members.is_empty() {
            return Err(TargetError::Empty);
        }
        Ok(Self { members, named, families })
    }

    /// The members, in order.
    pub fn iter(&self) -> slice::Iter<'_, TargetId> {
        self.members.iter()
    }

    /// Whether exactly this ID is a member.
    pub fn contains(&self, id: &TargetId) -> bool {
        self.members.contains(id)
    }

    /// Whether the member was asked for by name or as `native`, rather than only through a family.
    ///
    /// A build should refuse a named target that it cannot serve, but may skip one of a family.
    pub fn is_named(&self, id: &TargetId) -> bool {
        self.named.contains(id)
    }

    /// The members that `keep` accepts, or `None` if it accepts none. Families stay in the slug.
    pub fn filter(&self, mut keep: impl FnMut(&TargetId) -> bool) -> Option<Self> {
        let mut set = self.clone();
        set.members.retain(|id| keep(id));
        set.named.retain(|id| set.members.contains(id));
        (!set.members.is_empty()).then_some(set)
    }

    /// A name for folders and archives: the named targets, then the families, joined by `_`.
    ///
    /// It has only letters, digits, `-` and `_`, since a colon would split a library path:
    /// `gfx90a:xnack+` becomes `gfx90a-xnack-on`. A very long list ends in a hash.
    pub fn slug(&self) -> String {
        let spell = |id: &TargetId| {
            let settings = Feature::ALL.into_iter().filter_map(|feature| {
                Some(format!("-{feature}-{}", if id.feature(feature)? { "on" } else { "off" }))
            });
            format!("{}{}", id.target(), settings.collect::<String>())
        };
        let words: Vec<_> = self.named.iter().map(spell).chain(self.families.clone()).collect();
        let slug = words.join("_");
        if slug.len() <= SLUG_LIMIT {
            return slug;
        }
        // FNV-1a, because the standard hasher may change between releases of Rust.
        let hash = slug.bytes().fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
        });
        format!("{}_and-more-{hash:016x}", words[0])
    }
}

/// Parses one word of `spec` as a chip's ID.
fn chip(word: &str, spec: &str) -> Result<TargetId, TargetError> {
    let id = word.parse::<TargetId>().map_err(|error| {
        // A marketing name has spaces, so it has been cut into several words.
        match (error, suggest::by_product(spec)) {
            (TargetError::Unknown { .. }, suggestions) if !suggestions.is_empty() => {
                TargetError::Unknown { name: spec.trim().to_owned(), suggestions }
            }
            (error, _) => error,
        }
    })?;
    let target = id.target();
    if target.is_generic() {
        let members = Target::all().iter().filter(|chip| chip.generic() == Some(target));
        let members = members.map(Target::name).collect::<Vec<_>>().join(",");
        return Err(TargetError::Generic { target, members });
    }
    Ok(id)
}

fn check_overlap(ids: &BTreeSet<TargetId>) -> Result<(), TargetError> {
    for &open in ids {
        for &set in ids.iter().filter(|id| id.target() == open.target()) {
            let differs = |&f: &Feature| open.feature(f).is_none() && set.feature(f).is_some();
            if let Some(feature) = Feature::ALL.into_iter().find(differs) {
                return Err(TargetError::Overlap { open, set, feature });
            }
        }
    }
    Ok(())
}

impl PartialEq for TargetSet {
    fn eq(&self, other: &Self) -> bool {
        self.members == other.members
    }
}

impl Eq for TargetSet {}

impl FromStr for TargetSet {
    type Err = TargetError;

    fn from_str(spec: &str) -> Result<Self, TargetError> {
        Self::resolve(spec)
    }
}

impl<'a> IntoIterator for &'a TargetSet {
    type Item = &'a TargetId;
    type IntoIter = slice::Iter<'a, TargetId>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

/// The members as a comma list, which resolves to an equal set.
impl fmt::Display for TargetSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.iter().map(TargetId::to_string).collect::<Vec<_>>().join(","))
    }
}

//! `cargo xtask cache`: shows what the build cache holds, and deletes what is no longer wanted.

mod quantity;
mod wanted;

use std::io::{self, Write};
use std::time::Duration;

use anyhow::Result;
use indicatif::DecimalBytes;
use rock_build::{Builder, Settings, Stored};

use self::wanted::Wanted;
use crate::workspace::Workspace;

/// What to do with the cache.
#[derive(clap::Subcommand, Debug)]
pub enum Arguments {
    /// Shows each entry with its size and its last use
    List,
    /// Deletes what this checkout no longer names and no other uses, or else what the options choose
    Trim(Trim),
}

/// Which entries to delete.
#[derive(clap::Args, Debug, Default)]
pub struct Trim {
    /// Delete what has not been used for this long: `12h`, `30d`, `8w`
    #[arg(long, value_name = "AGE", value_parser = quantity::age)]
    older_than: Option<Duration>,
    /// Delete what was used longest ago, until the rest fits in this: `800MB`, `5GB`
    #[arg(long, value_name = "SIZE", value_parser = quantity::size)]
    max_size: Option<u64>,
    /// Show what would be deleted, and delete nothing
    #[arg(long)]
    dry_run: bool,
}

/// Lists or trims the cache, and prints the result.
pub fn run(workspace: &Workspace, arguments: &Arguments) -> Result<()> {
    let settings = Settings::from_env()?;
    let (root, builder) =
        (settings.cache.clone(), Builder::new(workspace.series.clone(), settings));
    let stored = builder.stored()?;
    let wanted = Wanted::by(workspace, &builder, &stored);
    let size = |entries: &[&Stored]| DecimalBytes(Stored::size(entries.iter().copied()));
    let (all, root) = (stored.iter().collect::<Vec<_>>(), root.display());
    let (shown, total) = match arguments {
        Arguments::List => {
            (all.clone(), format!("{} entries, {} in {root}", all.len(), size(&all)))
        }
        Arguments::Trim(trim) => {
            let (gone, left) = trim.run(&stored, |entry| wanted.holds(entry))?;
            if !trim.dry_run {
                wanted.release_the_rest(&left)?;
            }
            let freed = DecimalBytes(size(&all).0 - size(&left).0);
            let (did, count) = (if trim.dry_run { "would delete" } else { "deleted" }, gone.len());
            (
                gone,
                format!("{did} {count} entries, freeing {freed}; {} stay in {root}", size(&left)),
            )
        }
    };
    let rows: String = shown.iter().map(|entry| row(entry, &wanted)).collect();
    // A reader may go away, as `head` does.
    let _ = writeln!(io::stdout(), "{rows}{total}");
    Ok(())
}

impl Trim {
    /// Returns the entries that go, and those that stay.
    fn run<'a>(
        &self,
        stored: &'a [Stored],
        is_wanted: impl Fn(&Stored) -> bool,
    ) -> Result<(Vec<&'a Stored>, Vec<&'a Stored>)> {
        let mut waiting: Vec<&Stored> = stored.iter().collect();
        waiting.sort_by_key(|entry| std::cmp::Reverse(entry.last_used()));
        let (mut gone, mut left) = (Vec::new(), Vec::new());
        while let Some(entry) = waiting.pop() {
            let size = || Stored::size(waiting.iter().chain(&left).copied().chain([entry]));
            let goes = match (self.older_than, self.max_size) {
                (None, None) => !is_wanted(entry),
                (limit, most) => {
                    limit.is_some_and(|limit| age(entry) > limit)
                        || most.is_some_and(|most| size() > most)
                }
            };
            if goes && if self.dry_run { !entry.is_in_use() } else { entry.remove()? } {
                gone.push(entry);
                continue;
            }
            if goes {
                eprintln!("note: {} stays, since a running build uses it", entry.name());
            }
            left.push(entry);
        }
        Ok((gone, left))
    }
}

fn age(entry: &Stored) -> Duration {
    entry.last_used().elapsed().unwrap_or_default()
}

fn row(entry: &Stored, wanted: &Wanted) -> String {
    let mut notes = Vec::new();
    if let Some(manifest) = entry.manifest() {
        let has_kernels = manifest.files.iter().any(|file| file.device_code);
        notes.extend(has_kernels.then(|| manifest.targets.to_string()));
        let options = manifest.components.iter().flat_map(|component| &component.options);
        let alterations = options.filter(|(name, _)| name.starts_with("--"));
        notes.extend(alterations.map(|(option, value)| format!("{option} {value}")));
    }
    notes.extend(wanted.other_users(entry).iter().map(|it| format!("used by {}", it.display())));
    notes.extend((!wanted.holds(entry)).then(|| "stale".to_owned()));
    notes.extend(entry.is_in_use().then(|| "in use".to_owned()));
    let notes = if notes.is_empty() { String::new() } else { format!(" ({})", notes.join("; ")) };
    let (size, age) = (DecimalBytes(Stored::size([entry])).to_string(), quantity::ago(age(entry)));
    let (shelf, key, name) = (entry.shelf(), &entry.key()[..8], entry.name());
    format!("{shelf:<10} {key} {size:>10} {age:>10}  {name}{notes}\n")
}

#[cfg(test)]
mod tests {
    use std::fs::{self, File};
    use std::time::SystemTime;

    use super::*;

    const DAY: Duration = Duration::from_secs(86_400);

    /// What `trim` leaves on disk of downloads of 100 bytes each, last used 3, 1 and 2 days ago.
    fn left_by(trim: Trim) -> String {
        let (cache, mut settings) = (tempfile::tempdir().unwrap(), Settings::from_env().unwrap());
        settings.cache = cache.path().into();
        let shelf = cache.path().join("v1/downloads");
        fs::create_dir_all(&shelf).unwrap();
        for (name, days) in [("a", 3), ("b", 1), ("c", 2)] {
            let file = File::create(shelf.join(format!("{name}-{}", name.repeat(32)))).unwrap();
            file.set_len(100)
                .and_then(|()| file.set_modified(SystemTime::now() - DAY * days))
                .unwrap();
        }
        let builder = Builder::new(rock_build::Series::built_in(), settings);
        trim.run(&builder.stored().unwrap(), |entry| entry.name() == "a").unwrap();
        builder.stored().unwrap().iter().map(Stored::name).collect()
    }

    #[test]
    fn a_trim_goes_by_name_unless_it_is_given_an_age_or_a_size() {
        assert_eq!(left_by(Trim::default()), "a");
        assert_eq!(left_by(Trim { older_than: Some(DAY * 5 / 2), ..Trim::default() }), "bc");
        for (most, left) in [(300, "abc"), (200, "bc"), (199, "b"), (0, "")] {
            assert_eq!(left_by(Trim { max_size: Some(most), ..Trim::default() }), left);
        }
        assert_eq!(left_by(Trim { max_size: Some(0), dry_run: true, ..Trim::default() }), "abc");
    }
}

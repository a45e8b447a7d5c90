//! The table that ends a run: what each component cost, and what the dist holds.

use std::mem::MaybeUninit;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use indicatif::DecimalBytes;
use rock_core::manifest::{Component, Contents, Manifest};

use crate::display::brief;

#[derive(Default)]
pub(super) struct Summary {
    /// What was done for each component, by name.
    notes: Vec<(String, String)>,
}

impl Summary {
    /// `work` is the cost and the log of building the component, or `None` if it was cached.
    pub(super) fn record(&mut self, name: &str, work: Option<(Cost, PathBuf)>) {
        let note = work.map_or("cached".to_owned(), |(cost, log)| {
            format!("{} ({} of CPU), log: {}", brief(cost.wall), brief(cost.cpu), log.display())
        });
        self.notes.push((name.to_owned(), note));
    }

    pub(super) fn render(&self, dist: &Path, manifest: &Manifest) -> String {
        let size = |name: Option<&str>| {
            let files =
                manifest.files.iter().filter(|file| name.is_none_or(|name| file.component == name));
            let sizes = files.map(|file| {
                if let Contents::Regular { size, .. } = file.contents { size } else { 0 }
            });
            DecimalBytes(sizes.sum()).to_string()
        };
        let glibc = manifest
            .glibc_floor
            .as_ref()
            .map_or(String::new(), |floor| format!(", glibc {floor} or later"));
        let (line, targets) = (&manifest.line, &manifest.targets);
        let mut text =
            format!("{}\nROCm {line} for {targets}: {}{glibc}\n", dist.display(), size(None));
        for Component { name, version, glibc_floor, .. } in &manifest.components {
            let note = match (self.notes.iter().find(|(noted, _)| noted == name), glibc_floor) {
                (Some((_, note)), _) => note.clone(),
                (None, Some(floor)) => format!("prebuilt, for glibc {floor} or later"),
                (None, None) => "prebuilt".to_owned(),
            };
            text += &format!("  {name:<7} {version:<7} {:>10}  {note}\n", size(Some(name)));
        }
        text
    }
}

pub(super) struct Cost {
    wall: Duration,
    cpu: Duration,
}

pub(super) struct Stopwatch {
    began: Instant,
    cpu: Duration,
}

impl Stopwatch {
    pub(super) fn start() -> Self {
        Self { began: Instant::now(), cpu: children_cpu() }
    }

    pub(super) fn stop(self) -> Cost {
        Cost { wall: self.began.elapsed(), cpu: children_cpu().saturating_sub(self.cpu) }
    }
}

/// User and system time of all the commands that have ended, with their own children.
fn children_cpu() -> Duration {
    let mut usage = MaybeUninit::<libc::rusage>::zeroed();
    // SAFETY: the pointer is to a whole `rusage`, a struct of integers for which zeros are valid.
    let usage = unsafe {
        libc::getrusage(libc::RUSAGE_CHILDREN, usage.as_mut_ptr());
        usage.assume_init()
    };
    let duration = |time: libc::timeval| {
        Duration::from_micros((time.tv_sec * 1_000_000 + time.tv_usec).unsigned_abs())
    };
    duration(usage.ru_utime) + duration(usage.ru_stime)
}

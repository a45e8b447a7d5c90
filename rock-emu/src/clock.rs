//! The time that events report: the host's or, once a card is named, the timing model's.

use std::collections::HashMap;
use std::fs::File;
use std::hash::{BuildHasher, Hash};
use std::io::Write;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use rock_emu_isa::{Card, Statistics};

use crate::error::{Error, Result, Status};
use crate::lock;
use crate::settings::Settings;

pub(crate) struct Clock {
    start: Instant,
    card: Option<&'static Card>,
    profiles: Option<PathBuf>,
    /// The modelled nanoseconds of all work so far, as if none of it overlapped.
    modelled: Mutex<f64>,
    /// Those of each launch by its hash, if only its time is wanted.
    known: Option<Mutex<HashMap<u64, f64>>>,
}

impl Clock {
    pub(crate) fn new(settings: &Settings) -> Self {
        let Settings { options, profiles, .. } = settings;
        let only_time = options.only_samples && !options.statistics && profiles.is_none();
        Self {
            start: Instant::now(),
            card: options.card,
            profiles: profiles.clone(),
            modelled: Mutex::default(),
            known: (only_time && options.targets.len() == 1).then(Mutex::default),
        }
    }

    pub(crate) fn now(&self) -> Instant {
        let modelled = |_| self.start + Duration::from_secs_f64(*lock(&self.modelled) / 1e9);
        self.card.map_or_else(Instant::now, modelled)
    }

    pub(crate) fn copy(&self, bytes: usize) {
        *lock(&self.modelled) += self.card.map_or(0.0, |card| card.copy_time(bytes));
    }

    /// Adds the time of an earlier launch with this `key`, if that can stand for another.
    pub(crate) fn repeat(&self, key: &impl Hash) -> bool {
        let Some(known) = self.known.as_ref().map(lock) else { return false };
        let time = known.get(&known.hasher().hash_one(key));
        time.inspect(|time| *lock(&self.modelled) += *time).is_some()
    }

    pub(crate) fn launch(&self, key: &impl Hash, statistics: &Statistics) -> Result {
        *lock(&self.modelled) += statistics.nanoseconds();
        if let Some(mut known) = self.known.as_ref().map(lock) {
            let key = known.hasher().hash_one(key);
            known.insert(key, statistics.nanoseconds());
        }
        let (Some(path), Some(modelled)) = (&self.profiles, &statistics.modelled) else {
            return Ok(());
        };
        let bytes = rmp_serde::to_vec(&*modelled.profile).expect("a profile is plain data");
        let written = File::options()
            .create(true)
            .append(true)
            .open(path)
            .and_then(|mut it| it.write_all(&bytes));
        written.map_err(|error| {
            Error::new(
                Status::hipErrorLaunchFailure,
                format!("cannot write {}: {error}", path.display()),
            )
        })
    }
}

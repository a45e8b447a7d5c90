//! The record of one job: a file for later, and events for whoever watches now.

use std::fs::{File, OpenOptions};
use std::io::Write;
use std::path::Path;

use crate::error::{IoContext, Result};
use crate::progress::{Event, Observer};

pub(crate) struct Log<'a> {
    file: File,
    observer: &'a Observer,
}

impl<'a> Log<'a> {
    /// Opens the log for appending, so that it holds every run of a resumed job.
    pub(crate) fn open(path: &Path, observer: &'a Observer) -> Result<Self> {
        let file = OpenOptions::new().create(true).append(true).open(path).at("write", path)?;
        Ok(Self { file, observer })
    }

    /// A log that cannot be written never fails a job: the job's own writes meet the same disk.
    pub(crate) fn line(&self, text: &str) {
        let _ = (&self.file).write_all(format!("{text}\n").as_bytes());
    }

    pub(crate) fn step(&self, what: &str) {
        self.line(&format!("== {what}"));
        self.tell(Event::Step(what));
    }

    pub(crate) fn tell(&self, event: Event<'_>) {
        (self.observer)(event);
    }
}

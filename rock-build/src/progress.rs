//! What a builder tells its caller while it works.

use std::path::Path;

/// One piece of news from a [`Builder`](crate::Builder).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Another process is making the same thing; this one waits for its result.
    #[non_exhaustive]
    Waiting {
        /// What is being made.
        name: &'a str,
    },
    /// Work on something that the cache lacks begins.
    #[non_exhaustive]
    Started {
        /// What is being made.
        name: &'a str,
        /// Where its commands' output goes.
        log: &'a Path,
    },
    /// A step with no measure of progress begins, such as unpacking or configuring.
    Step(&'a str),
    /// More of a file has arrived.
    #[non_exhaustive]
    Downloading {
        /// The file's name.
        file: &'a str,
        /// Bytes on disk.
        done: u64,
        /// The file's size, if the server told it.
        total: Option<u64>,
    },
    /// Another file has been compiled.
    #[non_exhaustive]
    Compiling {
        /// The upstream project.
        project: &'a str,
        /// Files finished in this run.
        done: u64,
        /// Files that this run has to compile.
        total: u64,
        /// The finished share of this run's work, from 0 to 1, with each file weighed by its cost.
        share: f64,
    },
}

/// Whoever listens to a builder.
pub(crate) type Observer = dyn Fn(Event<'_>) + Send + Sync;

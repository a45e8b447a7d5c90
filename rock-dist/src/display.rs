//! Shows a builder's progress on standard error: a bar on a terminal, occasional lines elsewhere.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{HumanBytes, ProgressBar, ProgressStyle};
use rock_build::{Builder, Event, Settings};

use crate::workspace::Workspace;

/// The least time between two lines about one activity, where there is no terminal.
const LINE_INTERVAL: Duration = Duration::from_secs(30);
const BAR_STEPS: u64 = 1000;

/// A progress display, shared by its clones.
#[derive(Clone, Debug, Default)]
pub struct Display(Arc<Mutex<State>>);

#[derive(Debug, Default)]
struct State {
    bar: Option<ProgressBar>,
    step_began: Option<Instant>,
    last_line: Option<Instant>,
    logs: BTreeMap<String, PathBuf>,
}

impl Display {
    /// A builder that reports here.
    pub fn builder(&self, workspace: &Workspace, settings: Settings) -> Builder {
        let display = self.clone();
        Builder::new(workspace.series.clone(), settings)
            .with_observer(move |event| display.show(event))
    }

    /// Announces work that has no measure.
    pub fn step(&self, what: &str) {
        let mut state = self.state();
        state.step_began = Some(Instant::now());
        // A hundred packages are unpacked in seconds; a log file needs no line for each.
        if !what.starts_with("unpacking") {
            state.last_line = None;
        }
        state.draw(what, None);
    }

    /// Takes the bar off the terminal, so that other output can follow.
    pub fn clear(&self) {
        if let Some(bar) = self.state().bar.take() {
            bar.finish_and_clear();
        }
    }

    /// The log of `name`, if it was worked on in this run.
    pub fn log(&self, name: &str) -> Option<PathBuf> {
        self.state().logs.get(name).cloned()
    }

    fn show(&self, event: Event<'_>) {
        match event {
            Event::Waiting { name, .. } => {
                self.step(&format!("waiting for another run that is making {name}"))
            }
            Event::Started { name, log, .. } => {
                drop(self.state().logs.insert(name.into(), log.into()))
            }
            Event::Step(what) => self.step(what),
            Event::Downloading { file, done, total, .. } => {
                let share = total.map(|total| done as f64 / total.max(1) as f64);
                self.state().draw(&format!("downloading {file}: {}", HumanBytes(done)), share);
            }
            Event::Compiling { project, done, total, share, .. } => {
                let mut state = self.state();
                let spent = state.step_began.map_or(Duration::ZERO, |began| began.elapsed());
                let left = time_left(spent, share)
                    .map_or(String::new(), |left| format!(", about {} left", brief(left)));
                state.draw(
                    &format!("compiling {project}: {done} of {total} files{left}"),
                    Some(share),
                );
            }
            _ => {}
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn draw(&mut self, message: &str, share: Option<f64>) {
        let bar = self.bar.get_or_insert_with(|| {
            let bar = ProgressBar::new(BAR_STEPS);
            bar.enable_steady_tick(Duration::from_millis(200));
            bar
        });
        if !bar.is_hidden() {
            let template = if share.is_some() {
                "{spinner} [{bar:24}] {wide_msg}"
            } else {
                "{spinner} {wide_msg}"
            };
            bar.set_style(
                ProgressStyle::with_template(template).expect("a fixed text").progress_chars("=> "),
            );
            bar.set_position((share.unwrap_or(0.0) * BAR_STEPS as f64) as u64);
            bar.set_message(message.to_owned());
        } else if self.last_line.is_none_or(|last| last.elapsed() >= LINE_INTERVAL) {
            self.last_line = Some(Instant::now());
            eprintln!("{message}");
        }
    }
}

/// Nothing is estimated from the first fiftieth of the work, which says little of the rest.
fn time_left(spent: Duration, share: f64) -> Option<Duration> {
    (0.02..1.0).contains(&share).then(|| spent.mul_f64((1.0 - share) / share))
}

/// A duration as `45 s` or `12 min 5 s`.
pub fn brief(duration: Duration) -> String {
    match duration.as_secs() {
        seconds @ 0..60 => format!("{seconds} s"),
        seconds => format!("{} min {} s", seconds / 60, seconds % 60),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_left_follows_the_share_that_is_done() {
        let minute = Duration::from_secs(60);
        assert_eq!(time_left(minute, 0.25).map(brief).unwrap(), "3 min 0 s");
        assert_eq!(time_left(minute, 0.0), None);
    }
}

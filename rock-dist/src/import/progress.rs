//! Telling on stderr how far an import has come.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicU64, Ordering};

use crate::oci::Image;

use crate::terminal::one_line;

/// Bytes between reports: often on a terminal, where each replaces the last, and seldom in a log.
const TERMINAL_STEP: u64 = 4_000_000;
const LOG_STEP: u64 = 500_000_000;

/// Prints lines that may hold text from the image. A closed stderr stops no import.
pub(super) fn say(text: impl Display) {
    let erase = if io::stderr().is_terminal() { "\r\x1b[K" } else { "" };
    for line in text.to_string().lines() {
        let _ = writeln!(io::stderr(), "{erase}{}", one_line(line));
    }
}

pub(super) fn watch(image: &mut Image) {
    let layers = image.layers().to_vec();
    let is_terminal = io::stderr().is_terminal();
    let step = if is_terminal { TERMINAL_STEP } else { LOG_STEP };
    let last = AtomicU64::new(0);
    image.watch(move |layer, done| {
        if done / step > last.swap(done / step, Ordering::Relaxed) {
            let number = layers.iter().position(|it| it == layer).unwrap_or_default() + 1;
            let (count, done, size) = (layers.len(), megabytes(done), megabytes(layer.size()));
            let (erase, end) = if is_terminal { ("\x1b[K", '\r') } else { ("", '\n') };
            let _ =
                write!(io::stderr(), "  layer {number} of {count}: {done} of {size}{erase}{end}");
        }
    });
}

pub(super) fn megabytes(bytes: u64) -> String {
    format!("{:.1} MB", bytes as f64 / 1e6)
}

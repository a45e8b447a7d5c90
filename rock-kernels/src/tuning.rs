//! The file that holds a device's measurements: lines of words, between a version and `end`.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rock_hip::Device;

use crate::DataType;
use crate::catalog::{Cost, Table};

const HEADING: &str = "rock-tune";
const VERSION: &str = "1";
const MOST_BYTES: u64 = 1 << 16;

/// The most that any number may be, so that no estimate overflows. In nanoseconds it is 17 minutes.
pub(super) const MOST: f32 = 1e12;

/// What was measured on one kind of device, for any number of input types.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tuning(pub(super) HashMap<DataType, Measured>);

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Measured {
    pub(super) bandwidth: Option<f32>,
    /// rocBLAS's time over ours.
    pub(super) rocblas: Option<f32>,
    /// By the name of each row's method.
    pub(super) costs: BTreeMap<String, Cost>,
}

/// A table could not be read or written.
#[derive(Clone, Debug, thiserror::Error)]
#[error("cannot {action} the tuning table {}: {reason}", path.display())]
pub struct StoreError {
    action: &'static str,
    path: PathBuf,
    reason: String,
}

impl Tuning {
    /// Where the table of `device` is kept, in rock's cache. Devices of one name, target and number
    /// of compute units share it.
    pub fn path(device: Device) -> Result<PathBuf, rock_core::cache::NoCacheFolder> {
        let name = format!("{}-{}-{}", device.arch(), device.compute_units(), device.name());
        let plain = |c: char| if c.is_ascii_alphanumeric() || c == '+' { c } else { '-' };
        let name: String = name.chars().map(plain).take(160).collect();
        Ok(rock_core::cache::root()?.join("tune").join(name + ".txt"))
    }

    /// The table at `path`, which is empty if there is no such file.
    pub fn read(path: &Path) -> Result<Self, StoreError> {
        let failure = |reason| StoreError { action: "read", path: path.into(), reason };
        let mut text = String::new();
        match File::open(path).and_then(|file| file.take(MOST_BYTES + 1).read_to_string(&mut text))
        {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Ok(Self::default())
            }
            Err(error) => Err(failure(error.to_string())),
            Ok(len) if len as u64 > MOST_BYTES => {
                Err(failure(format!("it has more than {MOST_BYTES} bytes")))
            }
            Ok(_) => Self::parse(&text).map_err(failure),
        }
    }

    /// Replaces the file at `path`. A reader sees either the old table or the new one.
    pub fn write(&self, path: &Path) -> Result<(), StoreError> {
        let partial = path.with_extension(format!("{}.partial", std::process::id()));
        let write = || -> io::Result<()> {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            fs::write(&partial, self.to_string())?;
            fs::rename(&partial, path)
        };
        write().map_err(|error| {
            let _ = fs::remove_file(&partial);
            StoreError { action: "write", path: path.into(), reason: error.to_string() }
        })
    }

    /// The installed rocBLAS's time over ours, if it was recorded.
    pub(crate) fn speed_over_rocblas(&self, input: DataType) -> Option<f32> {
        self.0.get(&input)?.rocblas
    }

    /// Records the installed rocBLAS's time over ours.
    pub fn set_speed_over_rocblas(&mut self, input: DataType, ratio: f32) {
        self.0.entry(input).or_default().rocblas = is_in_range(ratio).then_some(ratio);
    }

    /// Gives `table` the measured costs. Measured and estimated costs do not compare, so rows that
    /// are newer than the measurements go, and measurements of other rows are left out whole.
    pub(crate) fn apply(&self, table: &mut Table) {
        let Some(measured) = self.0.get(&table.input) else { return };
        let mut older = table.rows.clone();
        older.retain(|row| measured.costs.contains_key(&row.method.name()));
        if older.len() == measured.costs.len() && older.iter().any(|row| row.method.is_tiled()) {
            table.rows = older;
        }
        let costs = table.rows.iter().map(|row| measured.costs.get(&row.method.name()));
        let Some(costs) = costs.collect::<Option<Vec<_>>>() else { return };
        table.rows.iter_mut().zip(costs).for_each(|(row, cost)| row.cost = *cost);
        table.bandwidth = measured.bandwidth.unwrap_or(table.bandwidth);
    }

    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let text = rock_core::typed::text(text.as_bytes()).to_ascii_lowercase();
        let lines = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
        let mut lines = (1..).zip(lines).filter(|(_, words)| !words.is_empty());
        match lines.next().unwrap_or_default().1[..] {
            [HEADING, VERSION] => {}
            [HEADING, other] if other.parse::<u32>().is_ok() => {
                return Err(format!("it is of version {other}, and this rock reads {VERSION}"));
            }
            _ => return Err(format!("it does not begin with `{HEADING} {VERSION}`")),
        }
        let mut tuning = Self::default();
        while let Some((number, words)) = lines.next() {
            if words == ["end"] {
                let more = lines.next().map(|(number, _)| format!("line {number} follows `end`"));
                return more.map_or(Ok(tuning), Err);
            }
            tuning.add(&words).ok_or_else(|| format!("line {number} is no measurement"))?;
        }
        Err("it is cut short".to_owned())
    }

    fn add(&mut self, words: &[&str]) -> Option<()> {
        let [input, name, numbers @ ..] = words else { return None };
        let input = DataType::INPUTS.iter().find(|known| known.name() == *input)?;
        let numbers = numbers.iter().map(|word| word.parse().ok().filter(|&n| is_in_range(n)));
        let numbers: Vec<f32> = numbers.collect::<Option<_>>()?;
        let measured = self.0.entry(*input).or_default();
        match (*name, &numbers[..]) {
            ("bandwidth", &[bytes]) if bytes > 0.0 => measured.bandwidth = Some(bytes),
            ("rocblas", &[ratio]) => measured.rocblas = Some(ratio),
            _ => {
                let cost = <[f32; 5]>::try_from(numbers).ok()?;
                measured.costs.insert((*name).to_owned(), cost.into());
            }
        }
        Some(())
    }
}

fn is_in_range(number: f32) -> bool {
    (0.0..=MOST).contains(&number)
}

/// The file's text.
impl fmt::Display for Tuning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{HEADING} {VERSION}")?;
        for input in DataType::INPUTS {
            let Some(measured) = self.0.get(input) else { continue };
            for (name, number) in [("bandwidth", measured.bandwidth), ("rocblas", measured.rocblas)]
            {
                number.map_or(Ok(()), |number| writeln!(f, "{input} {name} {number}"))?;
            }
            for (name, &cost) in &measured.costs {
                let numbers = <[f32; 5]>::from(cost).map(|number| number.to_string());
                writeln!(f, "{input} {name} {}", numbers.join(" "))?;
            }
        }
        writeln!(f, "end")
    }
}

/// Gives `table` the costs that were stored for `device`, if there are any.
pub(crate) fn apply_stored(device: Device, table: &mut Table) {
    stored(device).apply(table);
}

/// What was stored when this process first asked. A damaged file is reported then, and only then.
pub(crate) fn stored(device: Device) -> &'static Tuning {
    static ALL: Mutex<Vec<(Device, &'static Tuning)>> = Mutex::new(Vec::new());
    let mut all = ALL.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, tuning)) = all.iter().find(|(other, _)| *other == device) {
        return tuning;
    }
    let read = Tuning::path(device).map_or(Ok(Tuning::default()), |path| Tuning::read(&path));
    let tuning = Box::leak(Box::new(read.unwrap_or_else(|error| {
        let remedy = "The built-in costs are used; `rock tune` rewrites the table";
        let _ = writeln!(io::stderr(), "rock: {error}. {remedy}.");
        Tuning::default()
    })));
    all.push((device, tuning));
    tuning
}

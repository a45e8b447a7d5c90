//! Packs a dist's folder for shipping: as an archive, an image, a Debian or RPM package, or a wheel.
//!
//! Each format gives one file, and a second, `-dev`, for whatever is needed only to build programs.
//! The bytes depend on nothing but the dist's files and the options.

mod archive;
mod base;
mod deb;
mod floors;
mod image;
mod notes;
mod output;
mod parcel;
mod rpm;
mod wheel;

use std::env;
use std::fmt::Write as _;
use std::io::Write as _;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rock_core::manifest::Manifest;
use rock_core::{audit, typed};

use self::base::Base;
use self::output::Output;
pub(crate) use self::output::work_path;
use self::parcel::{Dist, Parcel};
use crate::Usage;
use crate::display::Display;
use crate::workspace::Workspace;

/// The time of every packed file, unless `SOURCE_DATE_EPOCH` gives one: ROCm 6.4.3's release.
const TIME: u64 = 1_754_524_800;

/// The last second of the year 2106, the limit of the narrowest field that holds the time.
const LAST_TIME: u64 = u32::MAX as u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Format {
    Tar,
    Oci,
    Deb,
    Rpm,
    Wheel,
}

const FORMATS: [Format; 5] = [Format::Tar, Format::Oci, Format::Deb, Format::Rpm, Format::Wheel];

#[derive(clap::Args, Debug, Default)]
#[command(next_help_heading = "Packing")]
pub(crate) struct Options {
    /// What to write beside the dist's folder: `tar` if left out, and `none` for only the folder
    #[arg(long, value_name = "tar,oci,deb,rpm,wheel")]
    format: Vec<String>,
    /// The image's base; without one, the image holds only layers to copy from
    #[arg(long, value_name = "IMAGE@sha256:..")]
    base: Option<String>,
    /// Pack the headers, CMake and pkg-config files with the `-dev` file, not with the libraries
    #[arg(long)]
    runtime_only: bool,
}

/// Which dist to pack, and how.
#[derive(clap::Args, Debug)]
pub struct Arguments {
    /// A dist's folder
    dist: PathBuf,
    #[command(flatten)]
    options: Options,
}

/// `cargo xtask pack`: packs a dist that exists, as it is.
pub fn run(workspace: &Workspace, arguments: &Arguments) -> Result<()> {
    let packer = Packer::new(&arguments.options, false)?;
    let root = arguments.dist.canonicalize();
    let root = root.map_err(|error| Usage(format!("{}: {error}", arguments.dist.display())))?;
    Manifest::read(&root).map_err(|error| Usage(error.to_string()))?;
    let _ = audit::check(&root, None)?.into_result()?;
    let display = Display::default();
    let text = packer.pack(workspace, &root, &display);
    display.clear();
    // A reader that has gone away takes nothing from the files.
    let _ = std::io::stdout().write_all(text?.as_bytes());
    Ok(())
}

/// Options that have been checked.
pub(crate) struct Packer {
    formats: Vec<Format>,
    base: Option<Base>,
    runtime_only: bool,
    time: u64,
}

impl Options {
    pub(crate) fn folder_only() -> Self {
        Self { format: vec!["none".to_owned()], ..Self::default() }
    }
}

impl Packer {
    /// Reads the base's description too, so that a wrong name fails before a long build.
    pub(crate) fn new(options: &Options, offline: bool) -> Result<Self> {
        let formats = formats(&options.format)?;
        if options.base.is_some() && !formats.contains(&Format::Oci) {
            return Err(Usage("--base is the base of an image; add --format oci".into()).into());
        }
        let time = time(env::var("SOURCE_DATE_EPOCH").ok().as_deref())?;
        let base = options.base.as_deref().map(|name| Base::open(name, offline)).transpose()?;
        Ok(Self { formats, base, runtime_only: options.runtime_only, time })
    }

    /// The files that a dist at `root` would give.
    pub(crate) fn plan(&self, root: &Path, has_compiler: bool, has_headers: bool) -> Vec<PathBuf> {
        let has_second = has_compiler || (self.runtime_only && has_headers);
        paths(root, None, &self.formats, has_second)
    }

    /// Writes the files beside the audited dist at `root`, and returns a line about each.
    pub(crate) fn pack(
        &self,
        workspace: &Workspace,
        root: &Path,
        display: &Display,
    ) -> Result<String> {
        let dist = Dist::open(root)?;
        let parcels = dist.parcels(self.runtime_only, self.time);
        let (stamps, mut text) = (workspace.target.join("packed"), String::new());
        let outlines: Vec<_> = parcels.iter().map(Parcel::outline).collect();
        let mut wheels = wheel::Wheels::new(workspace, display);
        for &format in &self.formats {
            for (index, parcel) in parcels.iter().enumerate() {
                let base = self.base.as_ref().filter(|_| format == Format::Oci);
                let options = (self.runtime_only, self.time, base.map(Base::labels));
                let inputs = format!("{:?}", (&dist.digest, &outlines, options));
                let output = path(root, Some(&dist), parcel.development, format);
                let output = Output::new(output, &stamps, &inputs);
                display.step(&format!("packing {}", output.name()));
                let packed = output.make(|file| match format {
                    Format::Tar => archive::write(parcel, file),
                    Format::Oci => image::write(&parcels[..=index], base, file),
                    Format::Deb => deb::write(parcel, file),
                    Format::Rpm => rpm::write(parcel, file),
                    Format::Wheel => wheels.write(parcel, file),
                })?;
                writeln!(text, "{packed}")?;
            }
        }

        let written = paths(root, Some(&dist), &self.formats, parcels.len() > 1);
        let mut others = paths(root, Some(&dist), &FORMATS, true);
        others.retain(|path| !written.contains(path));
        let outdated = others.into_iter().filter_map(|path| notes::outdated(&dist, path));
        display.clear();
        notes::unlisted(&dist).into_iter().chain(outdated).for_each(|it| eprintln!("note: {it}"));
        Ok(text)
    }
}

fn paths(root: &Path, dist: Option<&Dist>, formats: &[Format], has_second: bool) -> Vec<PathBuf> {
    let parts: &[bool] = if has_second { &[false, true] } else { &[false] };
    formats
        .iter()
        .flat_map(|&format| parts.iter().map(move |&it| path(root, dist, it, format)))
        .collect()
}

fn path(root: &Path, dist: Option<&Dist>, development: bool, format: Format) -> PathBuf {
    let name = root.file_name().unwrap_or_default().to_string_lossy();
    let extension = match format {
        Format::Tar => "tar.zst",
        Format::Oci => "oci.tar",
        Format::Deb => "deb",
        Format::Rpm => "rpm",
        Format::Wheel => return root.with_file_name(wheel::file_name(&name, dist, development)),
    };
    root.with_file_name(format!("{name}{}.{extension}", parcel::suffix(development)))
}

fn formats(lists: &[String]) -> Result<Vec<Format>, Usage> {
    let all = lists.join(",").to_ascii_lowercase();
    let words: Vec<&str> = typed::words(&all).collect();
    let format = |word: &str| match word.trim_start_matches('.') {
        "tar" | "tar.zst" => Ok(Format::Tar),
        "oci" => Ok(Format::Oci),
        "deb" => Ok(Format::Deb),
        "rpm" => Ok(Format::Rpm),
        "wheel" | "whl" => Ok(Format::Wheel),
        _ => Err(Usage(format!(
            "--format: `{word}` is not among tar, oci, deb, rpm and wheel, or none alone"
        ))),
    };
    let mut formats = match words[..] {
        [] if lists.is_empty() => vec![Format::Tar],
        [] => vec![format("")?],
        ["none"] => Vec::new(),
        _ => words.into_iter().map(format).collect::<Result<_, _>>()?,
    };
    formats.sort();
    formats.dedup();
    Ok(formats)
}

fn time(variable: Option<&str>) -> Result<u64, Usage> {
    let Some(text) = variable.map(str::trim).filter(|text| !text.is_empty()) else {
        return Ok(TIME);
    };
    text.parse().ok().filter(|&time| time <= LAST_TIME).ok_or_else(|| {
        Usage(format!("SOURCE_DATE_EPOCH is `{text}`; write the seconds since 1970, as a number"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formats_are_read_as_people_type_them() {
        let read = |list: &str| formats(&[list.to_owned()]);
        assert_eq!(formats(&[]).unwrap(), [Format::Tar]);
        assert_eq!(read(" DEB, .tar.zst;deb,").unwrap(), [Format::Tar, Format::Deb]);
        assert_eq!(read("none").unwrap(), []);
        for wrong in ["apk", "", "none,tar"] {
            assert!(read(wrong).unwrap_err().0.contains("tar, oci, deb"), "{wrong}");
        }
    }

    #[test]
    fn a_time_that_is_no_count_of_seconds_is_refused() {
        assert_eq!((time(Some(" 5 ")).unwrap(), time(Some("")).unwrap()), (5, TIME));
        for wrong in ["2026-01-01", "-1", "1754524800000"] {
            assert!(time(Some(wrong)).unwrap_err().0.contains(wrong));
        }
    }
}

//! Runs products on the emulator, through Debian's rocBLAS or our shim, and keeps their profiles.

use std::fs::{self, File};
use std::io::Cursor;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use rock_emu_timing::{Card, Profile};

use super::product::Product;
use crate::suite::LIBRARIES;
use crate::{PATIENCE, Session, process, stock};

/// The most that one of A, B and C may have.
pub(super) const MAX_BYTES: u64 = 1 << 30;
const EMULATOR: &str = "lib/rock/emu";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Library {
    Tensile,
    Rock,
}

pub(super) struct Runner<'a> {
    session: &'a Session<'a>,
    dist: &'a Path,
    debian: PathBuf,
    program: PathBuf,
}

/// `work` on each share of `items`, one for each core.
pub(super) fn in_parallel<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(usize, &[T]) -> R + Sync,
) -> Vec<R> {
    let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let (shares, work) = (items.chunks(items.len().div_ceil(cores).max(1)).enumerate(), &work);
    thread::scope(|scope| {
        let workers: Vec<_> =
            shares.map(|(at, share)| scope.spawn(move || work(at, share))).collect();
        workers.into_iter().map(|it| it.join().expect("a worker does not panic")).collect()
    })
}

impl<'a> Runner<'a> {
    pub(super) fn new(session: &'a Session<'a>, dist: &'a Path) -> Result<Self> {
        let debian = stock::unpacked(session, "rocm6")?.join(LIBRARIES);
        let toolchain = session.builder.toolchain()?;
        fs::write(session.folder.join("products.c"), include_str!("products.c"))?;
        let mut clang = toolchain.command("clang");
        clang.current_dir(&session.folder).arg("--sysroot").arg(toolchain.sysroot());
        clang.args(["-std=c23", "-fuse-ld=lld", "products.c", "-ldl", "-o", "products"]);
        process::finish(&mut clang, PATIENCE)?
            .into_stdout()
            .context("cannot compile products.c")?;
        Ok(Self { session, dist, debian, program: session.folder.join("products") })
    }

    /// The launches of each product, which has none if it failed.
    pub(super) fn run(
        &self,
        library: Library,
        card: &Card,
        products: &[&Product],
    ) -> Result<Vec<Vec<Profile>>> {
        // They hold for as long as the emulator and the kernels stay the same.
        let mut code = fs::read(self.dist.join(EMULATOR).join("libamdhip64.so.6"))?;
        if library == Library::Rock {
            code.extend(fs::read(self.dist.join("lib/librock_shim.so"))?);
        }
        let folder = self.session.folder.join(format!("profiles/{library:?}-{}", card.name));
        let stamp = folder.join(format!("{:x}", md5::compute(code)));
        if !stamp.exists() && folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir_all(&stamp)?;
        let file =
            |product: &Product| folder.join(product.line().split(' ').next().unwrap_or_default());

        let missing: Vec<_> = products.iter().copied().filter(|it| !file(it).exists()).collect();
        self.session.display.step(&format!(
            "{library:?} on {}: {} products",
            card.name,
            missing.len()
        ));
        let work = |share: usize, mut left: &[&Product]| {
            let own = stamp.join(share.to_string());
            while !left.is_empty() {
                fs::create_dir_all(&own)?;
                let ran = self.start(library, card, left, &own)?;
                let name =
                    |product: &Product| own.join(file(product).file_name().unwrap_or_default());
                let done = left.iter().take_while(|it| name(it).exists()).count();
                ensure!(done > 0, "the products did not start:\n{ran}");
                left[..done].iter().try_for_each(|it| fs::copy(name(it), file(it)).map(drop))?;
                fs::remove_dir_all(&own)?;
                left = &left[done..];
            }
            Ok(())
        };
        in_parallel(&missing, work).into_iter().collect::<Result<()>>()?;
        products.iter().map(|product| read(&file(product))).collect()
    }

    /// Returns what the program printed.
    fn start(
        &self,
        library: Library,
        card: &Card,
        products: &[&Product],
        folder: &Path,
    ) -> Result<String> {
        let list = folder.join("list");
        fs::write(&list, products.iter().map(|it| it.line()).collect::<String>())?;
        let mut command = Command::new(self.dist.join("bin/rock"));
        command.current_dir(folder).args(["run", "--emulate", card.target]);
        command.args((library == Library::Rock).then_some("--shim")).arg("--");
        if library == Library::Tensile {
            let folders = [self.dist.join(EMULATOR), self.debian.clone(), self.dist.join("lib")];
            command.arg(self.debian.join("ld-linux-x86-64.so.2"));
            command.arg("--library-path").arg(env::join_paths(folders)?);
        }
        let most =
            |at: usize| products.iter().map(|it| it.bytes()[at]).max().unwrap_or(0).to_string();
        command.arg(&self.program).args([0, 1, 2].map(most)).stdin(File::open(list)?);
        command.envs([("ROCK_EMU_CARD", card.name), ("ROCK_EMU_PROFILES", "profiles")]);
        command.envs([("ROCK_EMU_SAMPLE", "1"), ("ROCK_EMU_THREADS", "1")]);
        let output = command.output().context("cannot start rock")?;
        Ok(String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
    }
}

fn read(path: &Path) -> Result<Vec<Profile>> {
    let (mut bytes, mut profiles) = (Cursor::new(fs::read(path)?), Vec::new());
    while (bytes.position() as usize) < bytes.get_ref().len() {
        let profile = rmp_serde::from_read(&mut bytes);
        profiles.push(profile.with_context(|| format!("cannot read {}", path.display()))?);
    }
    Ok(profiles)
}

/// The modelled time of launches that follow one another.
pub(super) fn nanoseconds(launches: &[Profile], card: &Card) -> f64 {
    launches.iter().map(|profile| profile.estimate(card).nanoseconds).sum()
}

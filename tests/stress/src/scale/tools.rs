//! `rock audit` and `rock import`, with more of one thing at a time.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use rock_core::fatbin;
use rock_core::manifest::{Contents, File, Manifest, Part};

use super::{Bench, timed};
use rock_harness::image::{Layout, Packing, Tar};

/// The run must end with this status, so that no early refusal is what is timed.
fn time(rock: &mut Command, status: i32) -> Result<f64> {
    timed(|| {
        let output = rock.args(["--gfx", "gfx1036"]).env_clear().output()?;
        let said = String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned();
        ensure!(output.status.code() == Some(status), "{rock:?}: {}: {said:.2000}", output.status);
        Ok(())
    })
}

fn audit(bench: &Bench, path: &Path, status: i32) -> Result<f64> {
    time(Command::new(&bench.rock).arg("audit").arg(path), status)
}

fn bundle(bench: &Bench) -> Result<Vec<u8>> {
    Ok(fatbin::write(&[("gfx1036".parse()?, bench.code.bytes())]))
}

/// Each fails, since it needs HIP and rocBLAS.
pub(super) fn libraries(bench: &Bench, count: usize) -> Result<f64> {
    let tree = tempfile::tempdir()?;
    let path = |index| tree.path().join(format!("lib{index}.so"));
    fs::copy(bench.dist.join("lib/libhipblas.so.2"), path(0))?;
    (1..count).try_for_each(|index| fs::hard_link(path(0), path(index)))?;
    audit(bench, tree.path(), 1)
}

pub(super) fn bundles(bench: &Bench, count: usize) -> Result<f64> {
    let (file, mut bundle) = (tempfile::NamedTempFile::new()?, bundle(bench)?);
    bundle.resize(bundle.len().next_multiple_of(4096), 0);
    fs::write(&file, bundle.repeat(count))?;
    audit(bench, file.path(), 0)
}

pub(super) fn listed_files(bench: &Bench, count: usize) -> Result<f64> {
    let (dist, mut manifest) = (tempfile::tempdir()?, Manifest::new("6.4", "gfx1036".parse()?));
    for name in (0..count).map(|index| format!("{index}.h")) {
        fs::write(dist.path().join(&name), &name)?;
        manifest.files.push(File::describe(dist.path(), name, "hip")?);
    }
    manifest.write(dist.path())?;
    audit(bench, dist.path(), 0)
}

pub(super) fn tensile_files(bench: &Bench, count: usize) -> Result<f64> {
    let tree = tempfile::tempdir()?;
    let (library, folder) =
        (tree.path().join("librocblas.so"), tree.path().join("rocblas/library"));
    fs::write(&library, bundle(bench)?)?;
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("TensileLibrary_lazy_gfx1036.dat"), "")?;
    fs::write(folder.join("Kernels.so-000-gfx1036.hsaco"), bench.code.bytes())?;
    for stem in (0..count).map(|index| folder.join(format!("TensileLibrary_Type_{index}_gfx1036")))
    {
        fs::write(stem.with_extension("dat"), "")?;
        fs::write(stem.with_extension("co"), bench.code.bytes())?;
    }
    audit(bench, &library, 0)
}

/// Imports the dist's HIP with one more layer.
fn import(bench: &Bench, top: &Tar) -> Result<f64> {
    let (mut hip, files) = (Tar::default(), Manifest::read(&bench.dist)?.files);
    for file in files.iter().filter(|it| it.component == "hip" && it.part == Part::Runtime) {
        let path = format!("opt/rocm/{}", file.path.display());
        hip = match &file.contents {
            Contents::Link { link } => hip.link(&path, &link.to_string_lossy()),
            _ => hip.file(&path, fs::read(bench.dist.join(&file.path))?),
        };
    }
    let (layout, out) = (Layout::new(), tempfile::tempdir()?);
    let image =
        layout.document(&layout.manifest(&[hip.bytes(), top.bytes()], Packing::Plain, |_| ()));
    let mut rock = Command::new(&bench.rock);
    time(rock.args(["import", &layout.reference(&image), "--out"]).arg(out.path()), 0)
}

pub(super) fn imported_files(bench: &Bench, count: usize) -> Result<f64> {
    let add = |tar: Tar, index| {
        let name = format!("opt/rocm/include/{}/{index}", index % 100);
        tar.file(&format!("{name}.h"), [b'/'; 2000]).link(&name, &format!("{index}.h"))
    };
    import(bench, &(0..count).fold(Tar::default(), add))
}

pub(super) fn whiteouts(bench: &Bench, count: usize) -> Result<f64> {
    let add =
        |tar: Tar, index| tar.file(&format!("srv/{index}/a"), "").file("srv/.wh..wh..opq", "");
    import(bench, &(0..count).fold(Tar::default(), add))
}

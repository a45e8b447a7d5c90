//! The options of `cargo xtask dist`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use crate::pack;

const ALTERATIONS: &str = "Working on ROCm itself";

/// What to build, where, and how.
#[derive(clap::Args, Debug, Default)]
pub struct Arguments {
    /// Targets: `gfx1036`, a list, a family such as `gfx110X-all`, or `native`
    #[arg(long, env = "ROCK_GFX", value_name = "SPEC")]
    pub(crate) gfx: String,
    /// Only these components, with what they need, `rock` and the emulator
    #[arg(long, value_name = "hip,blas,..")]
    pub only: Vec<String>,
    /// Add the compiler: clang, hipcc and hipconfig
    #[arg(long)]
    pub dev: bool,
    /// The folder that receives the dist; `target/dist` if left out
    #[arg(long, value_name = "DIR")]
    pub(crate) out: Option<PathBuf>,
    /// The most compilers at once; one for each core if left out, as far as the memory holds them
    #[arg(long, short, value_name = "N")]
    pub(crate) jobs: Option<NonZeroUsize>,
    /// Send upstream's compiles through sccache, given by name or by path
    #[arg(long, value_name = "sccache")]
    pub launcher: Option<PathBuf>,
    /// Use no network
    #[arg(long)]
    pub(crate) offline: bool,
    /// Download all that this dist needs, so that --offline works, and build nothing
    #[arg(long)]
    pub(crate) fetch: bool,
    /// Show what is cached, what would be built, packed and downloaded, and build nothing
    #[arg(long, conflicts_with = "fetch")]
    pub(crate) dry_run: bool,
    #[command(flatten)]
    pub(crate) packing: pack::Options,
    /// How components differ from the pinned ones
    #[command(flatten)]
    pub alterations: Alterations,
}

/// What makes a component differ from the pinned one.
#[derive(clap::Args, Debug, Default)]
pub struct Alterations {
    /// Build a checkout in place of a pinned source, incrementally: `blas=DIR`, `hip/clr=DIR`
    #[arg(long, help_heading = ALTERATIONS, value_name = "COMPONENT=DIR")]
    pub(crate) source: Vec<String>,
    /// Apply these patches after ours: a folder or one file, as git or diff wrote them
    #[arg(long, help_heading = ALTERATIONS, value_name = "[COMPONENT=]DIR")]
    pub(crate) patches: Vec<String>,
    /// Leave out one patch
    #[arg(long, help_heading = ALTERATIONS, value_name = "COMPONENT/NAME")]
    pub without_patch: Vec<String>,
    /// Compile these components one file at a time, as upstream does
    #[arg(long, help_heading = ALTERATIONS, value_name = "blas,..|all")]
    #[arg(num_args = 0..=1, default_missing_value = "all")]
    pub(crate) plain: Vec<String>,
}

impl Arguments {
    /// The default dist for `gfx`, as a folder only, in an `out` that is not the user's.
    pub fn for_targets(gfx: &str, out: PathBuf) -> Self {
        let packing = pack::Options::folder_only();
        Self { gfx: gfx.to_owned(), out: Some(out), packing, ..Self::default() }
    }
}

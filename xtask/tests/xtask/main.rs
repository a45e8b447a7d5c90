//! The crates against pinned downloads, which only this package can fetch without a heavy build.

mod with_toolchain;

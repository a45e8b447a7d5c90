//! The core, driven as the C entry points drive it. Copies and fills stand in for kernels, which
//! need a toolchain and are tested through whole programs in `tests/`.

mod graphs;
mod memory;
mod streams;

use std::sync::Arc;

use rock_emu_isa::{Disassembler, Options};

use crate::error::{Result, Status};
use crate::graph::Action;
use crate::handle::Handle;
use crate::memory::{Blocking, Kind, Surface, Transfer};
use crate::queue::{Role, Stream};
use crate::runtime::{Caller, Runtime, Thread};
use crate::settings::Settings;
use crate::work::Work;

const MEMORY: usize = 64 << 20;
const NULL: Handle<Stream> = Handle::NULL;

/// Two devices.
fn runtime() -> Arc<Runtime> {
    let targets = ["gfx1036", "gfx803"].map(|name| name.parse().unwrap()).into();
    Runtime::new(
        Settings {
            options: Options { targets, memory: MEMORY, ..Options::default() },
            ..Settings::default()
        },
        Disassembler::search([]),
    )
}

fn caller(runtime: &Arc<Runtime>) -> Caller<'_> {
    Caller { runtime, thread: Thread::new() }
}

fn status<T>(outcome: Result<T>) -> Status {
    outcome.err().map_or(Status::hipSuccess, |error| error.status)
}

#[track_caller]
fn assert_reports<T>(outcome: Result<T>, words: &str) {
    let report = outcome.err().and_then(|error| error.report).unwrap_or_default();
    assert!(report.contains(words), "{report:?}");
}

/// What is at a live address right now, with no synchronising.
fn peek(address: usize) -> u32 {
    // SAFETY: the tests pass only addresses of live allocations.
    unsafe { (address as *const u32).read_volatile() }
}

impl Caller<'_> {
    fn stream(&self) -> Handle<Stream> {
        self.create_stream(Role::NonBlocking, 0)
    }

    fn word(&self) -> usize {
        self.allocate(Kind::Device, 4, 0).unwrap()
    }

    fn storing(&self, address: usize, value: u32) -> Result<Transfer> {
        let to = Surface::linear(address);
        Transfer::fill(&self.runtime.memory(), to, &value.to_ne_bytes(), [1; 3]).map(Option::unwrap)
    }

    fn copying(&self, to: Surface, from: Surface, extent: [usize; 3]) -> Result<Transfer> {
        // SAFETY: the tests keep their pageable buffers until the copy has returned.
        unsafe { Transfer::copy(&self.runtime.memory(), to, from, extent) }.map(Option::unwrap)
    }

    fn moving(&self, to: usize, from: usize) -> Transfer {
        self.copying(Surface::linear(to), Surface::linear(from), [4, 1, 1]).unwrap()
    }

    fn store(&self, address: usize, value: u32, stream: Handle<Stream>) {
        self.transfer(Some(self.storing(address, value).unwrap()), stream, Blocking::No).unwrap();
    }

    fn forward(&self, to: usize, from: usize, stream: Handle<Stream>) {
        self.transfer(Some(self.moving(to, from)), stream, Blocking::No).unwrap();
    }

    fn callback(&self, stream: Handle<Stream>, body: impl Fn(Status) + Send + Sync + 'static) {
        self.submit(stream, Action::Work(Work::Callback(Arc::new(body)))).unwrap();
    }
}

mod arrays;
mod graphs;
mod sequences;
mod sharing;

use rock_hip::{Device, Function, Module, Source, Stream};

fn stream() -> Stream {
    Device::best().unwrap().stream().unwrap()
}

/// The kernel `k` of a source that has no device variables.
fn kernel(stream: &Stream, text: &str) -> Function {
    let code = Source::new("k.hip", text).compile(stream.device().arch()).unwrap();
    // SAFETY: the image is the compiler's, and has no initialisers.
    unsafe { Module::load(stream.device(), code.bytes()) }.unwrap().function("k").unwrap()
}

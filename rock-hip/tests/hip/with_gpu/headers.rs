//! The usual C and C++ headers in kernels that are compiled at run time.

use std::f64::consts::{FRAC_1_SQRT_2, PI};

use rock_hip::{Buffer, Device, Grid, Module, Source};

fn run(source: &Source<'_>, len: usize) -> Vec<f64> {
    let device = Device::best().unwrap();
    let stream = device.stream().unwrap();
    let code = source.compile(device.arch()).unwrap_or_else(|error| panic!("{error}"));
    let mut out = Buffer::<f64>::zeroed(&stream, len).unwrap();
    // SAFETY: each kernel writes `len` elements.
    unsafe {
        let kernel = Module::load(device, code.bytes()).unwrap().function("headers").unwrap();
        kernel.launch(&stream, Grid::new(1, 1), [&out.as_slice_mut(), &9.0f32]).unwrap();
    }
    out.download().unwrap()
}

#[test]
#[ignore = "needs a GPU"]
fn the_usual_headers_give_the_values_that_the_standard_does() {
    let limits =
        [f32::MAX.into(), f32::EPSILON.into(), f64::MIN_POSITIVE, f64::MIN, f64::from_bits(1)];
    let expected = [&[f64::INFINITY, 1.0, PI, FRAC_1_SQRT_2][..], &limits, &[3.0, 9.0, -9.0, 4.0]];
    assert_eq!(
        run(&Source::new("headers.hip", include_str!("headers.hip")), 13),
        expected.concat()
    );
}

#[test]
#[ignore = "needs a GPU"]
fn infinity_needs_no_header_and_a_header_of_ones_own_wins() {
    let kernel =
        |value| format!("__global__ void headers(double* out, float) {{ *out = {value}; }}");
    assert_eq!(run(&Source::new("a.hip", kernel("-INFINITY")), 1), [f64::NEG_INFINITY]);
    let own = Source::new("a.hip", "#include <math.h>\n".to_owned() + &kernel("OWN"));
    assert_eq!(run(&own.header("math.h", "#define OWN 2"), 1), [2.0]);
    let wrong = Source::new("a.hip", "\n".to_owned() + &kernel("INFINITY + absent"));
    let message = wrong.compile(Device::best().unwrap().arch()).unwrap_err().to_string();
    assert!(message.contains("a.hip:2:") || message.contains("a.hip(2)"), "{message}");
}

//! Winograd's method against double precision: its stated bound, and what it must not spread.

use fastrand::Rng;
use rock_hip::{Device, Stream};

use crate::DataType::{self, F32};
use crate::loaded::Loaded;
use crate::nn::convolution::choice::Model;
use crate::nn::convolution::table;
use crate::nn::convolution::tests::TYPES;
use crate::nn::convolution::tests::case::{Case, square};
use crate::nn::convolution::winograd::{Passes, Plan};
use crate::nn::{Activation, Layout, Window};
use crate::types::decode;

/// The case's output, in passes of at most `room` bytes.
fn convolve(stream: &Stream, case: &Case, tensors: &[Vec<f32>; 4], room: u64) -> Vec<f64> {
    let (device, sizes) = (stream.device(), &case.sizes());
    let passes = Passes::new(sizes, &Loaded::of(device, F32).table, 1, room).unwrap();
    let model = Model { sizes, table: &table::table_for(device.arch(), case.data), units: 1 };
    let plan = Plan::load(stream, &model, passes).unwrap();
    // SAFETY: the plan is this case's.
    let bytes = case.run(stream, tensors, plan.workspace_bytes(), |it| unsafe { plan.queue(it) });
    let (before, output) = bytes.split_at(case.skews[3] * case.data.size());
    assert!(before.iter().all(|&byte| byte == 0xff), "{case:?}");
    output.chunks(case.data.size()).map(|it| decode(case.data, it).re).collect()
}

/// For each output, the bound of docs/miopen.md.
fn bounds(case: &Case, [input, filter, ..]: &[Vec<f32>; 4]) -> Vec<f64> {
    let [of_input, of_filter, of_output] = case.shapes();
    let at = |shape: crate::nn::Shape, place: [usize; 4]| -> usize {
        shape.strides().into_iter().zip(place).map(|(stride, index)| stride * index).sum()
    };
    let bound = |index: usize| {
        let [n, k, p, q] =
            [0, 1, 2, 3].map(|i| index / of_output.strides()[i] % of_output.dims()[i]);
        let inside = |axis: usize, place: usize| {
            let start = place / 4 * 4;
            let unpadded =
                (start..start + 6).filter_map(move |i| i.checked_sub(case.window.padding[axis]));
            unpadded.filter(move |&i| i < case.picture[axis])
        };
        let of_channel = |c| {
            let pixels = inside(0, p).flat_map(|y| inside(1, q).map(move |x| [n, c, y, x]));
            let greatest = pixels.map(|place| input[at(of_input, place)].abs()).fold(0.0, f32::max);
            let weights: f32 =
                (0..9).map(|i| filter[at(of_filter, [k, c, i / 3, i % 3])].abs()).sum();
            f64::from(greatest * weights)
        };
        let channels = case.channels[0];
        205.0 * (channels + 32) as f64 * 2f64.powi(-24) * (0..channels).map(of_channel).sum::<f64>()
    };
    (0..of_output.elements()).map(bound).collect()
}

/// Multiples of 1/64, which every type holds.
fn draw(rng: &mut Rng, case: &Case) -> [Vec<f32>; 4] {
    case.draw(|| f32::from(rng.i8(-64..=64)) / 64.0)
}

#[test]
#[ignore = "needs a GPU"]
fn every_output_is_within_the_bound_in_one_pass_or_several() {
    let (stream, rng) = (Device::best().unwrap().stream().unwrap(), &mut Rng::with_seed(1));
    for (turn, layout) in (0..12).zip([Layout::Nhwc, Layout::Nchw].into_iter().cycle()) {
        let padding = [rng.usize(..3), rng.usize(..3)];
        let picture =
            [rng.usize(3..14), if turn < 4 { 14 - 2 * padding[1] } else { rng.usize(3..14) }];
        let case = Case {
            data: if turn < 8 { F32 } else { TYPES[turn / 2 % 2 + 1] },
            layout,
            batch: rng.usize(1..4),
            activation: Activation::LeakyRelu(0.5),
            has_bias: turn % 3 > 0,
            has_residual: turn % 5 < 3,
            skews: [turn / 2 % 2; 4],
            ..Case::new(
                [rng.usize(1..20), rng.usize(1..20)],
                picture,
                Window { padding, ..square(3, 1, 0) },
            )
        };
        let tensors = draw(rng, &case);
        let found = convolve(&stream, &case, &tensors, if turn % 4 < 2 { 30_000 } else { 1 << 24 });
        let rounding = match case.data {
            DataType::F16 => 2f64.powi(-11),
            DataType::Bf16 => 2f64.powi(-8),
            _ => 2f64.powi(-23),
        };
        let all = found.iter().zip(case.reference(&tensors)).zip(bounds(&case, &tensors));
        for (index, ((found, exact), bound)) in all.enumerate() {
            let most = bound + rounding * (exact.abs() + bound);
            assert!((found - exact).abs() <= most, "{index} is {found}, not {exact}, in {case:?}");
        }
    }
}

#[test]
#[ignore = "needs a GPU"]
fn the_typical_error_is_a_millionth_of_the_outputs() {
    let (stream, rng) = (Device::best().unwrap().stream().unwrap(), &mut Rng::with_seed(2));
    let case = Case::new([64, 8], [8, 8], square(3, 1, 1));
    let tensors = case.draw(|| 2.0 * rng.f32() - 1.0);
    let (found, exact) = (convolve(&stream, &case, &tensors, 1 << 24), case.reference(&tensors));
    let errors: f64 = found.iter().zip(&exact).map(|(found, exact)| (found - exact).powi(2)).sum();
    let share = (errors / exact.iter().map(|x| x * x).sum::<f64>()).sqrt();
    assert!(share < 1.5e-6, "{share:e}");
}

#[test]
#[ignore = "needs a GPU"]
fn an_infinity_or_a_nan_reaches_only_the_windows_that_hold_it() {
    let (stream, rng) = (Device::best().unwrap().stream().unwrap(), &mut Rng::with_seed(3));
    for layout in [Layout::Nhwc, Layout::Nchw] {
        for odd in [f32::INFINITY, f32::NAN] {
            let case =
                Case { layout, has_bias: true, ..Case::new([4, 4], [9, 8], square(3, 1, 1)) };
            let mut tensors = draw(rng, &case);
            let place = case.shapes()[0].strides()[2..].iter().sum::<usize>() * 3;
            tensors[0][place] = odd;
            let found = convolve(&stream, &case, &tensors, 1 << 24);
            let mut unaffected = 0;
            for (found, exact) in found.into_iter().zip(case.reference(&tensors)) {
                let is_close =
                    (found - exact).abs() <= 1e-4 * (1.0 + exact.abs()) && exact.is_finite();
                assert!(
                    is_close || found == exact || found.is_nan() && exact.is_nan(),
                    "{found}, not {exact}"
                );
                unaffected += usize::from(exact.abs() < 100.0);
            }
            assert!(unaffected >= 4 * (9 * 8 - 9));
        }
    }
}

/// Fails unless every output is within 1e-4 of the sum of its own products' magnitudes.
fn assert_accurate_in_each_window(stream: &Stream, case: &Case, tensors: &[Vec<f32>; 4]) {
    let magnitudes = tensors.each_ref().map(|it| it.iter().map(|x| x.abs()).collect());
    let all = case.reference(tensors).into_iter().zip(case.reference(&magnitudes));
    for (found, (exact, scale)) in convolve(stream, case, tensors, 1 << 24).into_iter().zip(all) {
        assert!((found - exact).abs() <= 1e-4 * scale, "{found}, not {exact}, in {case:?}");
    }
}

#[test]
#[ignore = "needs a GPU"]
fn a_large_input_does_not_spoil_the_windows_beside_it() {
    let (stream, rng) = (Device::best().unwrap().stream().unwrap(), &mut Rng::with_seed(4));
    for layout in [Layout::Nhwc, Layout::Nchw] {
        for large in [1e2, 3e2, 1e3, -1e4, 1e5, 1e8, -1e20, f32::MAX] {
            let case = Case { layout, ..Case::new([8, 4], [9, 7], square(3, 1, 1)) };
            let mut tensors = case.draw(|| 2.0 * rng.f32() - 1.0);
            let place = rng.usize(..tensors[0].len());
            tensors[0][place] = large;
            assert_accurate_in_each_window(&stream, &case, &tensors);
        }
    }
}

#[test]
#[ignore = "needs a GPU"]
fn nor_do_large_inputs_that_lie_in_every_window_of_a_tile_and_meet_weights_of_zero() {
    let stream = Device::best().unwrap().stream().unwrap();
    let case = Case { layout: Layout::Nchw, ..Case::new([2, 1], [7, 7], square(3, 1, 1)) };
    let (in_the_last_tile, in_the_first) = (&[5 * 7 + 5][..], &[7 + 1, 7 + 2, 14 + 1, 14 + 2][..]);
    for (places, others) in [(in_the_last_tile, 0.7), (in_the_last_tile, 0.0), (in_the_first, 0.7)]
    {
        for large in [1e4, -1e8] {
            let mut tensors = case.draw(|| 0.3);
            tensors[0][..49].fill(others);
            places.iter().for_each(|&place| tensors[0][place] = large);
            tensors[1].iter_mut().enumerate().for_each(|(i, it)| *it = f32::from(i % 9 == 4));
            assert_accurate_in_each_window(&stream, &case, &tensors);
        }
    }
}

#[test]
#[ignore = "needs a GPU"]
fn a_large_weight_does_not_spoil_the_outputs_in_which_it_meets_a_zero() {
    let (stream, rng) = (Device::best().unwrap().stream().unwrap(), &mut Rng::with_seed(7));
    let case = Case { layout: Layout::Nchw, ..Case::new([8, 4], [9, 7], square(3, 1, 1)) };
    for (taps, large) in [(1, 1e4), (1, -1e8), (3, 1e20), (6, 1e6)] {
        for neighbours in [1.0, 0.0] {
            let mut tensors = case.draw(|| 2.0 * rng.f32() - 1.0);
            tensors[1][..9].iter_mut().for_each(|it| *it *= neighbours);
            // Of these, the first three meet the padding in the first row of outputs.
            tensors[1][..taps].fill(large);
            assert_accurate_in_each_window(&stream, &case, &tensors);
        }
    }
}

#[test]
#[ignore = "needs a GPU"]
fn a_lone_faint_pixel_that_meets_a_small_weight_keeps_its_accuracy() {
    let stream = Device::best().unwrap().stream().unwrap();
    let case = Case { layout: Layout::Nchw, ..Case::new([1, 1], [6, 6], square(3, 1, 0)) };
    let mut tensors = case.draw(|| 1.0);
    for (i, pixel) in tensors[0].iter_mut().enumerate() {
        *pixel = if i / 6 < 3 || i % 6 < 3 { 126.0 } else { f32::from(i == 3 * 6 + 3) };
    }
    tensors[1][8] = 53.0;
    assert_accurate_in_each_window(&stream, &case, &tensors);
}

#[test]
#[ignore = "needs a GPU"]
fn subnormal_weights_or_inputs_keep_their_accuracy_beside_huge_ones() {
    let (stream, rng) = (Device::best().unwrap().stream().unwrap(), &mut Rng::with_seed(9));
    let case = Case::new([2, 2], [6, 6], square(3, 1, 0));
    for factors in [[1e30, 1e-42], [1e-42, 1e30], [1e30, 1e-44]] {
        let mut tensors = case.draw(|| 0.5 + rng.f32());
        for (tensor, factor) in tensors.iter_mut().zip(factors) {
            tensor.iter_mut().for_each(|it| *it *= factor);
        }
        assert_accurate_in_each_window(&stream, &case, &tensors);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn zeros_and_outliers_in_any_mixture_leave_each_output_accurate() {
    let (stream, rng) = (Device::best().unwrap().stream().unwrap(), &mut Rng::with_seed(8));
    for layout in [Layout::Nhwc, Layout::Nchw].into_iter().cycle().take(60) {
        let case = Case { layout, ..Case::new([rng.usize(1..9), 3], [7, 6], square(3, 1, 1)) };
        let mut tensors = case.draw(|| 2.0 * rng.f32() - 1.0);
        for (tensor, shape) in tensors.iter_mut().zip(&case.shapes()[..2]) {
            let zeros = [0.0, 0.1, 0.5, 0.9][rng.usize(..4)];
            let (outliers, factor) = ([0.0, 0.1, 1.0][rng.usize(..3)], 10f32.powi(rng.i32(-9..10)));
            for (index, value) in tensor.iter_mut().enumerate() {
                let is_first_channel = index / shape.strides()[1] % shape.dims()[1] == 0;
                *value *= if is_first_channel && rng.f32() < outliers { factor } else { 1.0 };
                *value *= f32::from(rng.f32() >= zeros);
            }
        }
        assert_accurate_in_each_window(&stream, &case, &tensors);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn one_faint_or_empty_window_in_a_bright_picture_keeps_its_accuracy() {
    let (stream, rng) = (Device::best().unwrap().stream().unwrap(), &mut Rng::with_seed(5));
    for layout in [Layout::Nhwc, Layout::Nchw] {
        for faint in [1e-2, 1e-4, 1e-20, 0.0] {
            let case = Case { layout, ..Case::new([8, 4], [9, 7], square(3, 1, 1)) };
            let mut tensors = case.draw(|| 2.0 * rng.f32() - 1.0);
            let [_, channel, down, right] = case.shapes()[0].strides();
            let corner = rng.usize(..7) * down + rng.usize(..5) * right;
            for i in 0..8 * 9 {
                tensors[0][corner + i / 9 * channel + i / 3 % 3 * down + i % 3 * right] *= faint;
            }
            assert_accurate_in_each_window(&stream, &case, &tensors);
        }
    }
}

#[test]
#[ignore = "needs a GPU"]
fn large_inputs_that_cancel_leave_the_other_windows_alone() {
    let (stream, rng) = (Device::best().unwrap().stream().unwrap(), &mut Rng::with_seed(6));
    let case = Case { layout: Layout::Nchw, ..Case::new([2, 1], [8, 8], square(3, 1, 1)) };
    let mut tensors = case.draw(|| 2.0 * rng.f32() - 1.0);
    tensors[1].copy_within(..9, 9);
    (tensors[0][18], tensors[0][64 + 18]) = (1e30, -1e30);
    assert_accurate_in_each_window(&stream, &case, &tensors);
}

#[test]
#[ignore = "needs a GPU"]
fn a_transform_that_overflows_does_not_show() {
    let stream = Device::best().unwrap().stream().unwrap();
    let case = Case::new([4, 4], [9, 8], square(3, 1, 1));
    let mut tensors = case.draw(|| 2f32.powi(-10));
    tensors[0].fill(2f32.powi(127));
    assert_eq!(convolve(&stream, &case, &tensors, 1 << 24), case.reference(&tensors));
}

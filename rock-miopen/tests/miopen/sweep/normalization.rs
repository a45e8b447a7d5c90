//! Batch and layer normalisation.

use ndarray::Zip;
use rock_miopen::{BatchNorm, LayerNorm, Over, RmsNorm, bf16, f16};

use super::unary::long;
use super::{Number, Sweep, Typed};
use crate::reference::{Exact, axes_of, moments, normalize, rms_normalize};

pub(crate) const BATCH: Typed = [batch::<f32>, batch::<f16>, batch::<bf16>];
pub(crate) const TRAINING: Typed = [training::<f32>, training::<f16>, training::<bf16>];
pub(crate) const RMS: Typed = [rms::<f32>, rms::<f16>, rms::<bf16>];
pub(crate) const LAYER: Typed = [layer::<f32>, layer::<f16>, layer::<bf16>];

/// Large enough to show if it is left out.
const EPSILON: f32 = 0.03125;

fn shapes<T: Number>(sweep: &mut Sweep) -> Vec<[usize; 4]> {
    [vec![sweep.dims(), sweep.dims(), sweep.dims(), [5, 96, 1, 1]], long::<T>(sweep)].concat()
}

fn batch<T: Number>(sweep: &mut Sweep) {
    for dims in shapes::<T>(sweep) {
        let Some(plan) = sweep.plan::<T, _>(BatchNorm::new(EPSILON), dims) else { continue };
        let (x, mut y) = (sweep.random::<T>(dims, -2.0..3.0), sweep.blank(plan.output_shape()));
        let lists = [-2.0..2.0, -1.0..1.0, -1.0..1.0, 0.0..2.0];
        let [scale, bias, mean, variance] =
            lists.map(|range| sweep.random::<f32>([1, dims[1], 1, 1], range));
        let [s, b, m, v] = [&scale, &bias, &mean, &variance].map(|list| list.list());
        sweep.succeed(plan.run(x.tensor(), s, b, m, v, y.tensor_mut()));
        let given = Zip::from(&mean.host).and(&variance.host).map_collect(|&m, &v| [m, v]);
        sweep.compare(&y, &normalize(&x.host, &given, [&scale.host, &bias.host], EPSILON));
    }
}

fn training<T: Number>(sweep: &mut Sweep) {
    for mut dims in shapes::<T>(sweep) {
        dims[0] = dims[0].max(2);
        let momentum = sweep.pick(&[0.125, 0.125, 1.0]);
        let operation = BatchNorm::new(EPSILON).training(momentum);
        let Some(plan) = sweep.plan::<T, _>(operation, dims) else { continue };
        let (x, mut y) = (sweep.random::<T>(dims, -2.0..3.0), sweep.blank(plan.output_shape()));
        let lists = [-2.0..2.0, -1.0..1.0, -1.0..1.0, 0.0..2.0];
        let [scale, bias, mut mean, mut variance] =
            lists.map(|range| sweep.random::<f32>([1, dims[1], 1, 1], range));
        let (m, v) = (mean.list_mut(), variance.list_mut());
        sweep.succeed(plan.run(x.tensor(), scale.list(), bias.list(), m, v, y.tensor_mut()));

        let own = moments(&x.host, &[0, 2, 3]);
        sweep.compare(&y, &normalize(&x.host, &own, [&scale.host, &bias.host], EPSILON));
        let count = (x.host.len() / dims[1]) as f64;
        for (index, running, factor) in [(0, &mean, 1.0), (1, &variance, count / (count - 1.0))] {
            let expected = Zip::from(&running.host).and(&own).map_collect(|old, own| {
                let value = old + f64::from(momentum) * (own[index] * factor - old);
                let size = own[0].abs() + own[1].sqrt();
                Exact { value, stored: value.abs(), terms: old.abs() + size.powi(index as i32 + 1) }
            });
            sweep.compare(running, &expected);
        }
    }
}

fn rms<T: Number>(sweep: &mut Sweep) {
    for over in [Over::Channels, Over::Sample] {
        for dims in shapes::<T>(sweep) {
            let Some(plan) = sweep.plan::<T, _>(RmsNorm::new(over, EPSILON), dims) else {
                continue;
            };
            let (x, mut y) = (sweep.random::<T>(dims, -2.0..3.0), sweep.blank(plan.output_shape()));
            let scale = sweep.random::<T>(members(dims, over), -2.0..2.0);
            sweep.succeed(plan.run(x.tensor(), scale.list(), y.tensor_mut()));
            sweep.compare(&y, &rms_normalize(&x.host, over, &scale.host, EPSILON));
        }
    }
}

/// The shape of a layer's parameters.
pub(super) fn members(dims: [usize; 4], over: Over) -> [usize; 4] {
    std::array::from_fn(|axis| if axes_of(over).contains(&axis) { dims[axis] } else { 1 })
}

fn layer<T: Number>(sweep: &mut Sweep) {
    for over in [Over::Channels, Over::Sample] {
        for dims in shapes::<T>(sweep) {
            let Some(plan) = sweep.plan::<T, _>(LayerNorm::new(over, EPSILON), dims) else {
                continue;
            };
            let (x, mut y) = (sweep.random::<T>(dims, -2.0..3.0), sweep.blank(plan.output_shape()));
            let each = members(dims, over);
            let [scale, bias] = [(); 2].map(|()| sweep.random::<T>(each, -2.0..2.0));
            sweep.succeed(plan.run(x.tensor(), scale.list(), bias.list(), y.tensor_mut()));
            let own = moments(&x.host, axes_of(over));
            sweep.compare(&y, &normalize(&x.host, &own, [&scale.host, &bias.host], EPSILON));
        }
    }
}

//! Seeded cases of attention, against its definition in `f64`.

use fastrand::Rng;
use ndarray::{Array1, Array4, s};
use rock_array::{Array, ArrayView, Bool, Ix1, Ix4};
use rock_hip::Stream;
use rock_miopen::Attention;

use super::Number;
use crate::reference::Host;

/// Queries, keys, and the widths of keys and of values.
const SIZES: [[usize; 4]; 12] = [
    [1, 1, 8, 8],
    [1, 700, 64, 64],
    [3, 40, 20, 30],
    [2, 90, 256, 128],
    [5, 0, 16, 16],
    [70, 70, 32, 32],
    [33, 20, 3, 5],
    [130, 130, 64, 64],
    [20, 200, 48, 64],
    [140, 150, 128, 128],
    [40, 70, 80, 96],
    [35, 35, 256, 200],
];

struct Case<T: Number> {
    name: String,
    host: [Host; 3],
    /// Some have their heads inside their positions in memory, or a spare column before the first.
    arrays: [(Array<T, Ix4>, usize); 3],
    is_causal: bool,
    scale: f32,
    lengths: Option<(Array1<usize>, Array<usize, Ix1>)>,
    /// What is added to the scores.
    added: Host,
    bias: Option<Array<T, Ix4>>,
    mask: Option<Array<Bool, Ix4>>,
}

fn random<T: Number>(dims: [usize; 4], rng: &mut Rng) -> Host {
    Array4::from_shape_simple_fn(dims, || T::round(rng.f64() * 4.0 - 2.0).into())
}

impl<T: Number> Case<T> {
    fn new(
        stream: &Stream,
        [queries, keys, width, value_width]: [usize; 4],
        rng: &mut Rng,
    ) -> Self {
        let (items, key_heads, group) = if queries * keys * width > 500_000 {
            (1, 1, 2)
        } else {
            (2, rng.usize(1..3), rng.usize(1..3))
        };
        let dims = [
            [key_heads * group, queries, width],
            [key_heads, keys, width],
            [key_heads, keys, value_width],
        ];
        let host = dims.map(|[heads, rows, width]| random::<T>([items, heads, rows, width], rng));
        let lengths = rng
            .bool()
            .then(|| Array1::from_shape_simple_fn(items, || rng.usize(keys / 2..keys + 3)));
        let arrays = [0, 1, 2].map(|which| {
            let ((items, heads, rows, width), spare) =
                (host[which].dim(), usize::from(rng.u8(..5) == 0));
            // What must not be read is NaN.
            let padded =
                Array4::from_shape_fn((items, heads, rows, spare + width), |(i, h, r, c)| {
                    let is_cut = which > 0 && lengths.as_ref().is_some_and(|it| r >= it[i]);
                    T::round(if c < spare || is_cut {
                        f64::NAN
                    } else {
                        host[which][[i, h, r, c - spare]]
                    })
                });
            let order = if rng.bool() { [0, 2, 1, 3] } else { [0, 1, 2, 3] };
            (Array::upload_in(stream, &padded, &order).unwrap(), spare)
        });
        let (kind, is_causal) = (rng.u8(..4), rng.u8(..3) > 0);
        let mut added =
            random::<T>([1, key_heads * group, if rng.bool() { queries } else { 1 }, keys], rng);
        added.mapv_inplace(|it| match kind {
            0 | 1 if it < -1.0 => f64::NEG_INFINITY,
            0 => it,
            _ => 0.0,
        });
        Self {
            name: format!("{dims:?} in {}, causal: {is_causal}, mask {kind}, {lengths:?}", T::KIND),
            host,
            arrays,
            is_causal,
            scale: (1.0 + rng.f32()) / (width as f32).sqrt(),
            lengths: lengths.map(|it| (it.clone(), Array::upload(stream, &it).unwrap())),
            bias: (kind == 0).then(|| Array::upload(stream, &added.mapv(T::round)).unwrap()),
            mask: (kind == 1)
                .then(|| Array::upload_mask(stream, &added.mapv(|it| it == 0.0)).unwrap()),
            added,
        }
    }

    fn views(&self) -> [ArrayView<'_, T, Ix4>; 3] {
        self.arrays.each_ref().map(|(array, spare)| array.slice(s![.., .., .., *spare..]).unwrap())
    }

    fn attention(&self) -> Attention<'_, T> {
        let plain = Attention::new().scale(self.scale);
        let it = if self.is_causal { plain.causal() } else { plain };
        let it = self.lengths.iter().fold(it, |it, lengths| it.lengths(&lengths.1));
        self.mask.iter().fold(self.bias.iter().fold(it, Attention::bias), Attention::mask)
    }

    fn reference(&self, [q, k, v]: [&Host; 3]) -> Host {
        let ((items, heads, queries, _), keys) = (q.dim(), k.dim().2);
        let added = self.added.broadcast((items, heads, queries, keys)).unwrap();
        let mut output = Array4::zeros((items, heads, queries, v.dim().3));
        for (i, h) in ndarray::indices((items, heads)) {
            let (own, length) = (
                h / (heads / k.dim().1),
                self.lengths.as_ref().map_or(keys, |it| it.0[i].min(keys)),
            );
            let products = q.slice(s![i, h, .., ..]).dot(&k.slice(s![i, own, .., ..]).t());
            let mut weights =
                (products * f64::from(self.scale) + added.slice(s![i, h, .., ..])).exp();
            for (query, mut row) in weights.rows_mut().into_iter().enumerate() {
                let seen = if self.is_causal {
                    (query + 1 + length).saturating_sub(queries)
                } else {
                    length
                };
                row.slice_mut(s![seen..]).fill(0.0);
                row /= row.sum().max(f64::MIN_POSITIVE);
            }
            output.slice_mut(s![i, h, .., ..]).assign(&weights.dot(&v.slice(s![i, own, .., ..])));
        }
        output
    }
}

pub(crate) fn forward<T: Number>(seed: u64) {
    let (stream, mut rng) = (crate::stream(), Rng::with_seed(seed));
    for sizes in SIZES.into_iter().flat_map(|it| [it; 2]) {
        let case = Case::<T>::new(&stream, sizes, &mut rng);
        let ([q, k, v], expected) = (case.views(), case.reference(case.host.each_ref()));
        let mut output = Array::from_elem(&stream, expected.raw_dim(), T::round(f64::NAN)).unwrap();
        case.attention().run(q, k, v, &mut output).unwrap();
        let errors = output.download().unwrap().mapv(Into::<f64>::into) - expected;
        // The values are at most 2. The weights and the result are each rounded once.
        let allowed = 2.0 * (T::EPSILON + 16.0 * f64::from(f32::EPSILON));
        assert!(errors.iter().all(|it| it.abs() <= allowed), "{}: {errors:.1e}", case.name);
    }
}

/// Differences are taken along a random direction in each operand.
pub(crate) fn backward<T: Number>(seed: u64) {
    let (stream, mut rng) = (crate::stream(), Rng::with_seed(seed));
    for sizes in SIZES {
        let case = Case::<T>::new(&stream, sizes, &mut rng);
        let ([q, k, v], (items, heads, queries, _)) = (case.views(), case.host[0].dim());
        let dy = random::<T>([items, heads, queries, sizes[3]], &mut rng);
        let found = case.attention().backward(
            q,
            k,
            v,
            &Array::upload(&stream, &dy.mapv(T::round)).unwrap(),
        );
        let found = found.unwrap();
        for (which, found) in [found.queries, found.keys, found.values].into_iter().enumerate() {
            let direction = random::<T>(case.host[which].dim().into(), &mut rng);
            let loss = |step: f64| {
                let moved = &case.host[which] + &direction * step;
                (case.reference(
                    [0, 1, 2].map(|it| if it == which { &moved } else { &case.host[it] }),
                ) * &dy)
                    .sum()
            };
            let terms = found.download().unwrap().mapv(Into::<f64>::into) * &direction;
            let (found, expected) = (terms.sum(), (loss(1e-5) - loss(-1e-5)) / 2e-5);
            // Rounding errors are independent, and add as their squares do.
            let allowed = (4.0 * T::EPSILON + 1e-5) * (terms.pow2().sum().sqrt() + 1.0);
            assert!(
                (found - expected).abs() <= allowed,
                "{}: operand {which}: {found}, not {expected}",
                case.name
            );
        }
    }
}

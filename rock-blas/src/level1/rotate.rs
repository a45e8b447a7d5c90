//! Plane rotations: making them and applying them.

use std::ptr;

use rock_hip::Buffer;

use super::SAME_LENGTH;
use crate::call::Call;
use crate::element::part_of;
use crate::operand::{Operand, Raw};
use crate::scalar::{Number, Place};
use crate::symbols::rocblas;
use crate::{
    AsVector, AsVectorMut, Batched, Blas, ElementKind, Field, Float, Real, Result, Scalar, Vector,
};

/// The rotation that takes `(a, b)` to `(r, 0)`. See [`Blas::rotg`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Givens<T: Field> {
    /// The cosine.
    pub c: T::Real,
    /// The sine.
    pub s: T,
    /// What becomes of `a`.
    pub r: T,
}

/// A rotation without square roots, and the scales that go with it. See [`Blas::rotmg`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ModifiedGivens<T: Real> {
    /// The new squared scale of the first row.
    pub d1: T,
    /// The new squared scale of the second row.
    pub d2: T,
    /// What becomes of `x1`.
    pub x1: T,
    /// BLAS's flag and the matrix H by columns, as [`Blas::rotm`] takes them.
    pub param: [T; 5],
}

impl Blas {
    /// `(x, y) = (c x + s y, c y - conj(s) x)`.
    #[doc(alias("rocblas_srot", "rocblas_drot", "rocblas_crot", "rocblas_zrot", "rocblas_rot_ex"))]
    pub fn rot<'s, T: Float>(
        &self,
        mut x: impl AsVectorMut<T>,
        mut y: impl AsVectorMut<T>,
        c: impl Into<Scalar<'s, T::Magnitude>>,
        s: impl Into<Scalar<'s, T>>,
    ) -> Result<()> {
        let (x, y) = (Operand::vector_out('x', &mut x), Operand::vector_out('y', &mut y));
        rot(self, x, y, Number::new(c), Number::new(s), part_of(T::KIND).is_some())
    }

    /// [`rot`](Self::rot), for a real `s`.
    #[doc(alias("rocblas_csrot", "rocblas_zdrot"))]
    pub fn rot_real<'s, T: Field>(
        &self,
        mut x: impl AsVectorMut<T>,
        mut y: impl AsVectorMut<T>,
        c: impl Into<Scalar<'s, T::Real>>,
        s: impl Into<Scalar<'s, T::Real>>,
    ) -> Result<()> {
        let (x, y) = (Operand::vector_out('x', &mut x), Operand::vector_out('y', &mut y));
        rot(self, x, y, Number::new(c), Number::new(s), false)
    }

    /// The rotation that zeroes `b`, computed on the host.
    #[doc(alias("rocblas_srotg", "rocblas_drotg", "rocblas_crotg", "rocblas_zrotg"))]
    pub fn rotg<T: Field>(&self, a: T, mut b: T) -> Result<Givens<T>> {
        let mut givens = Givens { c: crate::Element::ZERO, s: T::ZERO, r: a };
        let Givens { c, s, r } = &mut givens;
        let call = Call::new(self, "rotg");
        // SAFETY: each is one live number of its type.
        unsafe { rotg(&call, Place::Host, T::KIND, [host(r), host(&mut b), host(c), host(s)])? };
        Ok(givens)
    }

    /// [`rotg`](Self::rotg) on vectors of one element. `a` becomes `r`, and `b` is overwritten.
    pub fn rotg_into<T: Field>(
        &self,
        mut a: impl AsVectorMut<T>,
        mut b: impl AsVectorMut<T>,
        mut c: impl AsVectorMut<T::Real>,
        mut s: impl AsVectorMut<T>,
    ) -> Result<()> {
        let (a, b) = (Operand::vector_out('a', &mut a), Operand::vector_out('b', &mut b));
        let (c, s) = (Operand::vector_out('c', &mut c), Operand::vector_out('s', &mut s));
        let mut call = Call::new(self, "rotg");
        call.writes(&a)?.writes(&b)?.writes(&c)?.writes(&s)?;
        let numbers = single_elements(&call, [a, b, c, s])?;
        // SAFETY: each is an output with one element for each item.
        unsafe { rotg(&call, Place::Device, T::KIND, numbers) }
    }

    /// `(x, y) = H (x, y)`, for the five elements of a [`ModifiedGivens::param`].
    #[doc(alias("rocblas_srotm", "rocblas_drotm"))]
    pub fn rotm<T: Real>(
        &self,
        mut x: impl AsVectorMut<T>,
        mut y: impl AsVectorMut<T>,
        param: impl AsVector<T>,
    ) -> Result<()> {
        let (x, y) = (Operand::vector_out('x', &mut x), Operand::vector_out('y', &mut y));
        rotm(self, x, y, Operand::vector('p', &param))
    }

    /// The modified rotation that zeroes the second of `(√d1 x1, √d2 y1)`, computed on the host.
    #[doc(alias("rocblas_srotmg", "rocblas_drotmg"))]
    pub fn rotmg<T: Real>(&self, d1: T, d2: T, x1: T, y1: T) -> Result<ModifiedGivens<T>> {
        Ok(modified(d1, d2, x1, y1))
    }

    /// [`rotmg`](Self::rotmg) on vectors of one element, and a `param` of five with no gaps.
    ///
    /// The numbers pass through the host, so this waits for the stream.
    pub fn rotmg_into<T: Real>(
        &self,
        mut d1: impl AsVectorMut<T>,
        mut d2: impl AsVectorMut<T>,
        mut x1: impl AsVectorMut<T>,
        y1: impl AsVector<T>,
        mut param: impl AsVectorMut<T>,
    ) -> Result<()> {
        let (d1, d2, x1) = (d1.as_vector_mut(), d2.as_vector_mut(), x1.as_vector_mut());
        let (y1, param) = (y1.as_vector(), param.as_vector_mut());
        let (a, b) = (Operand::vector('d', &d1), Operand::vector('d', &d2));
        let (x, y) = (Operand::vector('x', &x1), Operand::vector('y', &y1));
        let (p, mut call) = (Operand::vector('p', &param), Call::new(self, "rotmg"));
        call.writes(&a)?.writes(&b)?.writes(&x)?.writes(&p)?.reads(&y)?;
        single_elements(&call, [a, b, x, y])?;
        five(&call, p)?;
        let (a, b, x, y) = (d1.download()?, d2.download()?, x1.download()?, y1.download()?);
        let inputs = a.iter().zip(&b).zip(&x).zip(y.iter().cycle());
        let all: Vec<_> = inputs.map(|(((&a, &b), &x), &y)| modified(a, b, x, y)).collect();
        let column = |len, part: fn(&ModifiedGivens<T>) -> Vec<T>| {
            let host: Vec<_> = all.iter().flat_map(part).collect();
            Vector::from_buffer(Buffer::upload(self.stream(), &host)?, Batched(all.len()), len)
        };
        self.copy(column(1, |givens| vec![givens.d1])?, d1)?;
        self.copy(column(1, |givens| vec![givens.d2])?, d2)?;
        self.copy(column(1, |givens| vec![givens.x1])?, x1)?;
        self.copy(column(5, |givens| givens.param.to_vec())?, param)
    }
}

fn host<T>(value: &mut T) -> Raw {
    Raw { at: ptr::from_mut(value).cast(), step: 1, stride: 0 }
}

fn single_elements(call: &Call<'_>, operands: [Operand<'_>; 4]) -> Result<[Raw; 4]> {
    for operand in &operands {
        call.require(operand.rows() == 1, "it must have length 1", &[operand])?;
    }
    Ok(operands.map(|operand| operand.raw_vector()))
}

fn five(call: &Call<'_>, param: Operand<'_>) -> Result<Raw> {
    let (raw, rule) = (param.raw_vector(), "the parameters are five elements with a step of 1");
    call.require(param.rows() == 5 && raw.step == 1, rule, &[&param])?;
    Ok(raw)
}

fn rot<'a>(
    blas: &'a Blas,
    x: Operand<'a>,
    y: Operand<'a>,
    mut c: Number<'a>,
    mut s: Number<'a>,
    complex_sine: bool,
) -> Result<()> {
    let mut call = Call::new(blas, "rot");
    call.writes(&x)?.writes(&y)?;
    call.require(x.rows() == y.rows(), SAME_LENGTH, &[&x, &y])?;
    call.scalars(&mut c, &mut s)?;
    let (c, s) = (&c, &s);
    let (n, kind, x, y) = (x.rows(), x.kind, x.raw_vector(), y.raw_vector());
    let (real, sum) = (part_of(kind).unwrap_or(kind), super::accumulator(kind));
    // SAFETY: both are outputs of this length, and the scalars are of the types that C takes.
    unsafe {
        if complex_sine {
            rocblas!(call, c.place(), kind, [C32: crot, C64: zrot], (
                n, x.at, x.step, x.stride, y.at, y.step, y.stride, c, s, call.count
            ))
        } else {
            rocblas!(call, c.place(), kind, [_: rot ex], (
                n, x.at, kind, x.step, x.stride, y.at, kind, y.step, y.stride, c, s, real,
                call.count, sum
            ))
        }
    }
}

/// # Safety
///
/// Each of the four may be written, and has one number in `place` for each item.
unsafe fn rotg(call: &Call<'_>, place: Place, kind: ElementKind, numbers: [Raw; 4]) -> Result<()> {
    let [a, b, c, s] = numbers;
    // SAFETY: the caller's promise.
    unsafe {
        rocblas!(call, place, kind, [F32: srotg, F64: drotg, C32: crotg, C64: zrotg], (
            a.at, a.stride, b.at, b.stride, c.at, c.stride, s.at, s.stride, call.count
        ))
    }
}

fn rotm(blas: &Blas, x: Operand<'_>, y: Operand<'_>, param: Operand<'_>) -> Result<()> {
    let mut call = Call::new(blas, "rotm");
    call.writes(&x)?.writes(&y)?.reads(&param)?;
    call.require(x.rows() == y.rows(), SAME_LENGTH, &[&x, &y])?;
    let param = five(&call, param)?;
    let (n, kind, x, y) = (x.rows(), x.kind, x.raw_vector(), y.raw_vector());
    // SAFETY: both are outputs of this length, and the parameters are five.
    unsafe {
        rocblas!(call, Place::Device, kind, [F32: srotm, F64: drotm], (
            n, x.at, x.step, x.stride, y.at, y.step, y.stride, param.at, param.stride, call.count
        ))
    }
}

/// BLAS's `rotmg`. rocBLAS's own rescales for ever if a scale is infinite or comes out negative.
fn modified<T: Real>(d1: T, d2: T, x1: T, y1: T) -> ModifiedGivens<T> {
    let (zero, one) = (T::ZERO, T::ONE);
    let (p1, p2) = (d1 * x1, d2 * y1);
    let (q1, q2) = (p1 * x1, p2 * y1);
    let nothing =
        ModifiedGivens { d1: zero, d2: zero, x1: zero, param: [-one, zero, zero, zero, zero] };
    let (mut flag, mut h, mut d, mut x1) = if d1 < zero {
        return nothing;
    } else if p2 == zero {
        return ModifiedGivens { d1, d2, x1, param: [-one - one, one, zero, zero, one] };
    } else if q1.abs() > q2.abs() {
        let (h12, h21) = (p2 / p1, -y1 / x1);
        let u = one - h12 * h21;
        if u <= zero {
            return nothing;
        }
        (zero, [[one, h12], [h21, one]], [d1 / u, d2 / u], x1 * u)
    } else if d2 < zero {
        return nothing;
    } else {
        let (h11, h22) = (p1 / p2, x1 / y1);
        let u = one + h11 * h22;
        (one, [[h11, one], [-one, h22]], [d2 / u, d1 / u], y1 * u)
    };
    let gamma = T::from_c64(4096.0.into());
    for row in 0..2 {
        let (scale, limit) = (&mut d[row], gamma * gamma);
        while *scale != zero
            && scale.is_finite()
            && (scale.abs() >= limit || scale.abs() <= one / limit)
        {
            let factor = if scale.abs() >= limit { gamma } else { one / gamma };
            *scale /= factor * factor;
            h[row] = h[row].map(|element| element * factor);
            x1 *= if row == 0 { factor } else { one };
            flag = -one;
        }
    }
    ModifiedGivens { d1: d[0], d2: d[1], x1, param: [flag, h[0][0], h[1][0], h[0][1], h[1][1]] }
}

#[cfg(test)]
mod tests {
    use super::modified;

    #[test]
    fn rotmg_ends_on_any_input_and_rescales_rightly() {
        assert_eq!(modified(1f32, -1.0, 0.0, 1e-30).param[0], -1.0);
        assert!(modified(f32::INFINITY, 1.0, 1.0, 1.0).d1.is_infinite());
        for (d1, d2) in [(1e20f64, 3.0), (1e-20, 1e-30), (2.0, 1e30)] {
            let givens = modified(d1, d2, 2.0, 3.0);
            let [flag, h11, h21, h12, h22] = givens.param;
            let ratios = [
                (2.0 * h11 + 3.0 * h12) / givens.x1,
                -2.0 * h21 / (3.0 * h22),
                givens.d1 * givens.x1 * givens.x1 / (4.0 * d1 + 9.0 * d2),
            ];
            assert!(flag == -1.0 && ratios.iter().all(|r| (r - 1.0).abs() < 1e-14), "{givens:?}");
        }
    }
}

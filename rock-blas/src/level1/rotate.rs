//! Plane rotations: making them and applying them.

use std::ptr;

use rock_hip::Buffer;

use super::SAME_LENGTH;
use super::modified_givens::{ModifiedGivens, modified};
use crate::call::Call;
use crate::operand::{Operand, Raw};
use crate::scalar::{Number, Place};
use crate::symbols::rocblas;
use crate::{
    AsVector, AsVectorMut, Batched, Blas, DataType, Field, Float, Real, Result, Scalar, Vector,
};

/// The Givens rotation that takes `(a, b)` to `(r, 0)`. See [`Blas::rotg`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Givens<T: Field> {
    /// The cosine.
    pub c: T::Real,
    /// The sine.
    pub s: T,
    /// What becomes of `a`.
    pub r: T,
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
        rot(self, x, y, Number::new(c), Number::new(s), T::KIND.is_complex())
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
    pub fn rotg<T: Field>(&self, a: T, b: T) -> Result<Givens<T>> {
        // A stock rocBLAS adds the two magnitudes, which may overflow where the result does not.
        let is_large = [a, b].iter().any(|it| it.to_c64().l1_norm() > 1e30);
        let shrink = if is_large { 0.25 } else { 1.0 };
        let [a, mut b] = [a, b].map(|it| T::from_c64(it.to_c64() * shrink));
        let mut givens = Givens { c: crate::Element::ZERO, s: T::ZERO, r: a };
        let Givens { c, s, r } = &mut givens;
        let call = Call::new(self, "rotg");
        // SAFETY: each is one live number of its type.
        unsafe { rotg(&call, Place::Host, T::KIND, [host(r), host(&mut b), host(c), host(s)])? };
        Ok(Givens { r: T::from_c64(givens.r.to_c64() / shrink), ..givens })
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
        if !call.patched()?.rotations {
            return call.own_rotg([a, b, c, s]);
        }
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
    if call.rounds_products(x.kind)? {
        return call.own_rot([&x, &y], [c, s]);
    }
    let (n, kind, x, y) = (x.rows(), x.kind, x.raw_vector(), y.raw_vector());
    let (real, sum) = (kind.real(), super::accumulator(kind));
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
unsafe fn rotg(call: &Call<'_>, place: Place, kind: DataType, numbers: [Raw; 4]) -> Result<()> {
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

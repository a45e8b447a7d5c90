//! Routines that make one number of each vector, for the host or for the device.

use rock_hip::Buffer;

use super::{SAME_LENGTH, accumulator};
use crate::call::Call;
use crate::operand::Operand;
use crate::scalar::Place;
use crate::symbols::rocblas;
use crate::{AsVector, AsVectorMut, Batch, Blas, Element, Field, Float, Result, Single};

/// One `R` for each item of the batch of `X`.
type Each<T, X, R> = <<X as AsVector<T>>::Batch as Batch>::Each<R>;
/// One `T` for each pair of items.
type EachPair<T, X, Y> =
    <<<X as AsVector<T>>::Batch as Batch>::With<<Y as AsVector<T>>::Batch> as Batch>::Each<T>;

impl Blas {
    /// `xᵀ y`. Waits for the stream.
    #[doc(alias("rocblas_hdot", "rocblas_bfdot", "rocblas_sdot", "rocblas_ddot", "rocblas_cdotu"))]
    #[doc(alias("rocblas_zdotu", "rocblas_dot_ex"))]
    pub fn dot<T: Float, X: AsVector<T>, Y: AsVector<T>>(
        &self,
        x: X,
        y: Y,
    ) -> Result<EachPair<T, X, Y>> {
        let (x, y) = (x.as_vector(), y.as_vector());
        let batch = x.batch().with(y.batch());
        let (x, y) = (Operand::vector('x', &x), Operand::vector('y', &y));
        to_host(batch, |results| dot(self, x, y, results), |sum| sum)
    }

    /// `xᴴ y`. Waits for the stream.
    #[doc(alias("rocblas_cdotc", "rocblas_zdotc", "rocblas_dotc_ex"))]
    pub fn dotc<T: Float, X: AsVector<T>, Y: AsVector<T>>(
        &self,
        x: X,
        y: Y,
    ) -> Result<EachPair<T, X, Y>> {
        self.dot(x.as_vector().conj(), y)
    }

    /// [`dot`](Self::dot), into a vector with one element for each item and no gaps.
    pub fn dot_into<T: Float>(
        &self,
        x: impl AsVector<T>,
        y: impl AsVector<T>,
        mut results: impl AsVectorMut<T, Batch = Single>,
    ) -> Result<()> {
        dot(self, Operand::vector('x', &x), Operand::vector('y', &y), on_device(&mut results))
    }

    /// [`dotc`](Self::dotc), into a vector with one element for each item and no gaps.
    pub fn dotc_into<T: Float>(
        &self,
        x: impl AsVector<T>,
        y: impl AsVector<T>,
        results: impl AsVectorMut<T, Batch = Single>,
    ) -> Result<()> {
        self.dot_into(x.as_vector().conj(), y, results)
    }

    /// The Euclidean norm. Waits for the stream.
    #[doc(alias("rocblas_snrm2", "rocblas_dnrm2", "rocblas_scnrm2", "rocblas_dznrm2"))]
    #[doc(alias("rocblas_nrm2_ex"))]
    pub fn nrm2<T: Float, X: AsVector<T>>(&self, x: X) -> Result<Each<T, X, T::Magnitude>> {
        let x = x.as_vector();
        let (batch, x) = (x.batch(), Operand::vector('x', &x));
        to_host(batch, |results| nrm2(self, x, results), |norm| norm)
    }

    /// [`nrm2`](Self::nrm2), into a vector with one element for each item and no gaps.
    pub fn nrm2_into<T: Float>(
        &self,
        x: impl AsVector<T>,
        mut results: impl AsVectorMut<T::Magnitude, Batch = Single>,
    ) -> Result<()> {
        nrm2(self, Operand::vector('x', &x), on_device(&mut results))
    }

    /// The sum of `|re| + |im|` over the elements. Waits for the stream.
    #[doc(alias("rocblas_sasum", "rocblas_dasum", "rocblas_scasum", "rocblas_dzasum"))]
    pub fn asum<T: Field, X: AsVector<T>>(&self, x: X) -> Result<Each<T, X, T::Real>> {
        let x = x.as_vector();
        let (batch, x) = (x.batch(), Operand::vector('x', &x));
        to_host(batch, |results| asum(self, x, results), |sum| sum)
    }

    /// [`asum`](Self::asum), into a vector with one element for each item and no gaps.
    pub fn asum_into<T: Field>(
        &self,
        x: impl AsVector<T>,
        mut results: impl AsVectorMut<T::Real, Batch = Single>,
    ) -> Result<()> {
        asum(self, Operand::vector('x', &x), on_device(&mut results))
    }

    /// The first index, from 0, with the largest `|re| + |im|`, or `None` if `x` is empty.
    /// Waits for the stream.
    #[doc(alias("rocblas_isamax", "rocblas_idamax", "rocblas_icamax", "rocblas_izamax"))]
    pub fn iamax<T: Field, X: AsVector<T>>(&self, x: X) -> Result<Each<T, X, Option<usize>>> {
        let x = x.as_vector();
        let (batch, x) = (x.batch(), Operand::vector('x', &x));
        to_host(batch, |results| search(self, Extreme::Largest, x, results), from_zero)
    }

    /// [`iamax`](Self::iamax), into a vector with one element for each item and no gaps.
    ///
    /// As in BLAS, these indices count from 1, and 0 says that `x` is empty.
    pub fn iamax_into<T: Field>(
        &self,
        x: impl AsVector<T>,
        mut results: impl AsVectorMut<i32, Batch = Single>,
    ) -> Result<()> {
        search(self, Extreme::Largest, Operand::vector('x', &x), on_device(&mut results))
    }

    /// As [`iamax`](Self::iamax), for the smallest.
    #[doc(alias("rocblas_isamin", "rocblas_idamin", "rocblas_icamin", "rocblas_izamin"))]
    pub fn iamin<T: Field, X: AsVector<T>>(&self, x: X) -> Result<Each<T, X, Option<usize>>> {
        let x = x.as_vector();
        let (batch, x) = (x.batch(), Operand::vector('x', &x));
        to_host(batch, |results| search(self, Extreme::Smallest, x, results), from_zero)
    }

    /// As [`iamax_into`](Self::iamax_into), for the smallest.
    pub fn iamin_into<T: Field>(
        &self,
        x: impl AsVector<T>,
        mut results: impl AsVectorMut<i32, Batch = Single>,
    ) -> Result<()> {
        search(self, Extreme::Smallest, Operand::vector('x', &x), on_device(&mut results))
    }
}

/// Room for one result for each item.
enum Results<'a> {
    Host(&'a mut [u8]),
    Device(Operand<'a>),
}

impl Results<'_> {
    /// Has `fill` write the results at an address on the device.
    #[cold]
    fn fill_on_device(
        mut self,
        call: &Call<'_>,
        x: &Operand<'_>,
        fill: impl FnOnce(*mut u8) -> Result<()>,
    ) -> Result<()> {
        let (_, address) = self.address(call, x)?;
        let Self::Host(bytes) = self else { return fill(address) };
        let mut room = Buffer::<u8>::zeroed(call.blas.stream(), bytes.len())?;
        fill(room.as_mut_ptr())?;
        room.copy_to_host(bytes)
    }

    fn address(&mut self, call: &Call<'_>, x: &Operand<'_>) -> Result<(Place, *mut u8)> {
        match self {
            Self::Host(bytes) => {
                let advice =
                    "its result would go to the host, so use the form that ends in `_into`";
                call.check_not_recording(advice).map(|()| (Place::Host, bytes.as_mut_ptr()))
            }
            Self::Device(results) => {
                call.blas.check_stream(call.routine, "the result", results.stream)?;
                let raw = results.raw_vector();
                let rule = "the results r need one element for each item, with a step of 1";
                call.require(results.rows() == call.count && raw.step == 1, rule, &[x, results])?;
                Ok((Place::Device, raw.at))
            }
        }
    }
}

fn on_device<R: Element>(results: &mut impl AsVectorMut<R>) -> Results<'_> {
    Results::Device(Operand::vector_out('r', results))
}

/// With results on the host, rocBLAS waits for the stream before it returns.
fn to_host<B: Batch, R: Element, U>(
    batch: B,
    routine: impl FnOnce(Results<'_>) -> Result<()>,
    convert: impl FnMut(R) -> U,
) -> Result<B::Each<U>> {
    let mut results = rock_hip::library::host_zeros::<R>(batch.count())?;
    routine(Results::Host(bytemuck::cast_slice_mut(&mut results)))?;
    Ok(B::each(results.into_iter().map(convert).collect()))
}

fn from_zero(index: i32) -> Option<usize> {
    usize::try_from(index).ok()?.checked_sub(1)
}

fn dot(blas: &Blas, x: Operand<'_>, y: Operand<'_>, mut results: Results<'_>) -> Result<()> {
    let mut call = Call::new(blas, "dot");
    call.reads(&x)?.reads(&y)?;
    call.require(x.rows() == y.rows(), SAME_LENGTH, &[&x, &y])?;
    let (place, out) = results.address(&call, if x.layout.count == 1 { &y } else { &x })?;
    // There a stock rocBLAS adds one item's partial sums to another's.
    if x.rows() > i32::MAX as usize && call.count > 1 && !call.patched()?.sizes_of_64_bits {
        return Err(call.too_large());
    }
    // C can conjugate the first.
    let (x, y) = if y.is_conj() { (y, x) } else { (x, y) };
    let (n, kind, conjugate) = (x.rows(), x.kind, x.is_conj());
    let (x, y, sum) = (x.raw_vector(), call.unconjugated(&y)?, accumulator(kind));
    // SAFETY: both are of this length, and there is room for each item's result.
    unsafe {
        if conjugate {
            rocblas!(call, place, kind, [_: dotc ex], (
                n, x.at, kind, x.step, x.stride, y.at, kind, y.step, y.stride, call.count,
                out, kind, sum
            ))
        } else {
            rocblas!(call, place, kind, [_: dot ex], (
                n, x.at, kind, x.step, x.stride, y.at, kind, y.step, y.stride, call.count,
                out, kind, sum
            ))
        }
    }
}

fn nrm2(blas: &Blas, x: Operand<'_>, mut results: Results<'_>) -> Result<()> {
    let mut call = Call::new(blas, "nrm2");
    call.reads(&x)?;
    if !call.patched()?.nrm2 {
        return results.fill_on_device(&call, &x, |norms| {
            // SAFETY: it is given room for each item's result.
            unsafe { call.own_nrm2(&x, norms) }
        });
    }
    let (place, out) = results.address(&call, &x)?;
    let (n, kind, x) = (x.rows(), x.kind, x.raw_forwards());
    let real = kind.real();
    // SAFETY: x is of this length, and there is room for each item's result.
    unsafe {
        rocblas!(call, place, kind, [_: nrm2 ex], (
            n, x.at, kind, x.step, x.stride, call.count, out, real, accumulator(real)
        ))
    }
}

fn asum(blas: &Blas, x: Operand<'_>, mut results: Results<'_>) -> Result<()> {
    let mut call = Call::new(blas, "asum");
    call.reads(&x)?;
    let (place, out) = results.address(&call, &x)?;
    let (n, kind, x) = (x.rows(), x.kind, x.raw_forwards());
    // SAFETY: x is of this length, and there is room for each item's result.
    unsafe {
        rocblas!(call, place, kind, [F32: sasum, F64: dasum, C32: scasum, C64: dzasum], (
            n, x.at, x.step, x.stride, call.count, out
        ))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Extreme {
    Largest,
    Smallest,
}

fn search(blas: &Blas, extreme: Extreme, x: Operand<'_>, mut results: Results<'_>) -> Result<()> {
    let routine = if extreme == Extreme::Largest { "iamax" } else { "iamin" };
    let mut call = Call::new(blas, routine);
    call.reads(&x)?;
    let (place, out) = results.address(&call, &x)?;
    // C searches only forwards, and from the other end another of two equals would come first.
    let x = if x.raw_vector().step < 0 { call.dense_vector(x)? } else { x };
    let (n, kind, x) = (x.rows(), x.kind, x.raw_vector());
    // SAFETY: x is of this length, and there is room for a 32-bit index for each item.
    unsafe {
        match extreme {
            Extreme::Largest => rocblas!(
                call, place, kind, narrow [F32: isamax, F64: idamax, C32: icamax, C64: izamax],
                (n, x.at, x.step, x.stride, call.count, out)
            ),
            Extreme::Smallest => rocblas!(
                call, place, kind, narrow [F32: isamin, F64: idamin, C32: icamin, C64: izamin],
                (n, x.at, x.step, x.stride, call.count, out)
            ),
        }
    }
}

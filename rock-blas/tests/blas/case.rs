//! Seeded cases: operands in every form that a view can take, amid NaN that must stay as it is.

use rock_blas::{
    Batched, Blas, Complex32, Complex64, Diagonal, Element, MatrixMut, MatrixRef, Op, Order,
    Scalar, Side, Triangle, Vector, VectorMut, VectorRef, bf16, f16,
};
use rock_hip::{Buffer, Device, Stream};

use crate::reference::{Dense, NAN};

/// The error allowed in a sum, relative to the norms of its factors, in units of rounding. In
/// `f32` this is 2e-6.
const ROUNDINGS: f64 = 16.0;

pub(crate) trait Number: Element {
    const EPSILON: f64;
    /// That of the type in which its sums are kept.
    const SUM_EPSILON: f64;
    fn narrow(value: Complex64) -> Self;
    fn widen(self) -> Complex64;
}

macro_rules! numbers {
    ($($type:ty: $epsilon:expr, $sums:expr, $narrow:expr, $widen:expr;)*) => {$(
        impl Number for $type {
            const EPSILON: f64 = $epsilon;
            const SUM_EPSILON: f64 = $sums;
            fn narrow(value: Complex64) -> Self {
                let narrow: fn(Complex64) -> Self = $narrow;
                narrow(value)
            }
            fn widen(self) -> Complex64 {
                let widen: fn(Self) -> Complex64 = $widen;
                widen(self)
            }
        }
    )*};
}

const SINGLE: f64 = f32::EPSILON as f64;

numbers! {
    i8: 0.0, 0.0, |z| (z.re * 127.0) as i8, |x| f64::from(x).into();
    i32: 0.0, 0.0, |z| (z.re * 9.0) as i32, |x| f64::from(x).into();
    f16: 1.0 / 1024.0, SINGLE, |z| f16::from_f64(z.re), |x| x.to_f64().into();
    bf16: 1.0 / 128.0, SINGLE, |z| bf16::from_f64(z.re), |x| x.to_f64().into();
    f32: SINGLE, SINGLE, |z| z.re as f32, |x| f64::from(x).into();
    f64: f64::EPSILON, f64::EPSILON, |z| z.re, |x| x.into();
    Complex32: SINGLE, SINGLE, rock_blas::Field::from_c64, rock_blas::Field::to_c64;
    Complex64: f64::EPSILON, f64::EPSILON, |z| z, |z| z;
}

/// Runs a generic test for each type listed, or for each `Field`.
macro_rules! for_types {
    ($test:ident) => {
        for_types!($test: f32, f64, rock_blas::Complex32, rock_blas::Complex64)
    };
    ($test:ident and halves) => {{
        for_types!($test);
        for_types!($test: rock_blas::f16, rock_blas::bf16)
    }};
    ($test:ident: $($type:ty),*) => {{ $($test::<$type>();)* }};
}

pub(crate) use for_types;

pub(crate) fn stream() -> Stream {
    Device::best().unwrap().stream().unwrap()
}

/// Runs `test` with sizes of 0 and 1 in each place, with `large` ones, and with small ones often
/// enough to meet the forms of its operands in many combinations.
pub(crate) fn sweep<T: Element>(large: &[[usize; 3]], test: &dyn Fn(&mut Case<'_>)) {
    sweep_for(&format!("{:?}", T::KIND), large, test);
}

fn sweep_for(kind: &str, large: &[[usize; 3]], test: &dyn Fn(&mut Case<'_>)) {
    let blas = Blas::new(&stream()).unwrap();
    let mut random = fastrand::Rng::with_seed(kind.bytes().map(u64::from).product());
    let mut sizes = vec![[0, 3, 2], [3, 0, 2], [3, 2, 0], [1, 1, 1]];
    sizes.extend([[1, 4, 3], [4, 1, 3], [4, 3, 1]].iter().chain(large));
    let small = if kind.starts_with('C') { 40 } else { 10 };
    sizes.extend((0..small).map(|_| [(); 3].map(|()| random.usize(2..8))));
    for (index, size) in sizes.into_iter().enumerate() {
        let count = match index {
            _ if large.contains(&size) => random.usize(1..=2),
            _ if index % 13 == 12 => 0,
            _ => random.usize(1..=3),
        };
        let story = format!("{kind}, case {index}, sizes {size:?}, batch {count}");
        let mut case =
            Case { blas: &blas, size, count, random: random.fork(), rounding: 0.0, story };
        // Inside rocBLAS, our engine would compile a kernel for each type, tile and transpose.
        rock_kernels::hook::bypass(|| test(&mut case));
    }
}

pub(crate) struct Case<'a> {
    pub(crate) blas: &'a Blas,
    pub(crate) size: [usize; 3],
    pub(crate) count: usize,
    pub(crate) random: fastrand::Rng,
    /// The relative error of each term of a sum, beyond that of the type in which it is kept.
    rounding: f64,
    /// All that was chosen, for a failure's message.
    pub(crate) story: String,
}

/// Changes a random element, given its row and column.
pub(crate) type Edit<'a> = &'a dyn Fn(usize, usize, Complex64) -> Complex64;

pub(crate) const ANY: Edit<'static> = &|_, _, value| value;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    Matrix,
    MatrixOut,
    Vector,
    VectorOut,
    /// A vector to write that must have a step of 1.
    DenseOut,
}

impl Case<'_> {
    pub(crate) fn pick<X: Copy + std::fmt::Debug>(&mut self, choices: &[X]) -> X {
        let choice = choices[self.random.usize(..choices.len())];
        self.story += &format!(", {choice:?}");
        choice
    }

    /// rocBLAS's own kernels round a product of 16-bit numbers to 16 bits before they add it.
    pub(crate) fn terms_are_rounded_to<T: Number>(&mut self) {
        self.rounding = if size_of::<T>() == 2 { T::EPSILON } else { 0.0 };
    }

    pub(crate) fn triangle(&mut self) -> Triangle {
        self.pick(&[Triangle::Upper, Triangle::Lower])
    }

    pub(crate) fn diagonal(&mut self) -> Diagonal {
        self.pick(&[Diagonal::NonUnit, Diagonal::Unit])
    }

    pub(crate) fn side(&mut self) -> Side {
        self.pick(&[Side::Left, Side::Right])
    }

    pub(crate) fn op(&mut self) -> Op {
        self.pick(&[Op::None, Op::Transpose, Op::Adjoint])
    }

    pub(crate) fn value(&mut self) -> Complex64 {
        Complex64::new(2.0 * self.random.f64() - 1.0, 2.0 * self.random.f64() - 1.0)
    }

    /// A scalar on the host or the device, which is sometimes 0 or 1.
    pub(crate) fn scalar<T: Number>(&mut self) -> Factor<T> {
        let any = T::narrow(self.value());
        let host = self.pick(&[any, any, any, any, T::ZERO, T::ONE]);
        let on_device = self.pick(&["host", "host", "device"]) == "device";
        let device = on_device.then(|| Vector::upload(self.blas.stream(), &[host]).unwrap());
        Factor { value: host.widen(), host, device }
    }

    pub(crate) fn matrix<T: Number>(&mut self, rows: usize, cols: usize) -> Held<T> {
        self.operand(Role::Matrix, rows, cols, ANY)
    }

    pub(crate) fn vector<T: Number>(&mut self, len: usize) -> Held<T> {
        self.operand(Role::Vector, len, 1, ANY)
    }

    pub(crate) fn vector_out<T: Number>(&mut self, len: usize) -> Held<T> {
        self.operand(Role::VectorOut, len, 1, ANY)
    }

    /// An output that is to be scaled by `beta`, and holds NaN if that is 0.
    pub(crate) fn output<T: Number>(
        &mut self,
        role: Role,
        (rows, cols): (usize, usize),
        beta: Complex64,
    ) -> Held<T> {
        self.operand(role, rows, cols, if beta == Complex64::ZERO { &|_, _, _| NAN } else { ANY })
    }

    pub(crate) fn operand<T: Number>(
        &mut self,
        role: Role,
        rows: usize,
        cols: usize,
        edit: Edit<'_>,
    ) -> Held<T> {
        let form = self.form(role, rows, cols);
        let mut stored = vec![T::narrow(NAN); form.len()];
        let mut item = |item| {
            Dense::new(rows, cols, &mut |i, j| {
                let value = T::narrow(edit(i, j, self.value()));
                stored[form.position(item, i, j)] = if form.conj { value.conj() } else { value };
                value.widen()
            })
        };
        let items = (0..form.count).map(&mut item).collect();
        Held { buffer: Buffer::upload(self.blas.stream(), &stored).unwrap(), form, items }
    }

    fn form(&mut self, role: Role, rows: usize, cols: usize) -> Form {
        let random = &mut self.random;
        let is_input = matches!(role, Role::Matrix | Role::Vector);
        let is_matrix = matches!(role, Role::Matrix | Role::MatrixOut);
        let order = if is_matrix && random.bool() { Order::ColumnMajor } else { Order::RowMajor };
        let (inner, outer) = if order == Order::ColumnMajor { (rows, cols) } else { (cols, rows) };
        let ld = inner + if role != Role::DenseOut && random.bool() { 2 } else { 0 };
        let form = Form {
            shape: (rows, cols),
            count: if is_input && random.u8(..4) == 0 { 1 } else { self.count },
            order,
            ld,
            stride: ld * outer + random.usize(..2),
            start: random.usize(..3),
            reversed: !is_matrix && role != Role::DenseOut && random.bool(),
            conj: is_input && random.bool(),
        };
        self.story += &format!(",\n{role:?} {form:?}");
        form
    }

    #[track_caller]
    pub(crate) fn ok<R>(&self, result: rock_blas::Result<R>) -> R {
        result.unwrap_or_else(|error| panic!("{error}\n{}", self.story))
    }

    #[track_caller]
    pub(crate) fn assert_near<T: Number>(&self, wanted: &Dense, found: &Dense) {
        wanted.assert_near(
            found,
            T::EPSILON,
            ROUNDINGS * T::SUM_EPSILON + self.rounding,
            &self.story,
        );
    }

    /// Compares each item of `output` with `wanted`.
    #[track_caller]
    pub(crate) fn check<T: Number>(&self, output: &Held<T>, wanted: &dyn Fn(usize) -> Dense) {
        for (item, found) in output.download(&self.story).iter().enumerate() {
            self.assert_near::<T>(&wanted(item), found);
        }
    }
}

pub(crate) struct Factor<T: Number> {
    pub(crate) value: Complex64,
    host: T,
    device: Option<Vector<T>>,
}

impl<T: Number> Factor<T> {
    pub(crate) fn get(&self) -> Scalar<'_, T> {
        self.device.as_ref().map_or(Scalar::Host(self.host), Scalar::from)
    }
}

#[derive(Clone, Copy, Debug)]
struct Form {
    shape: (usize, usize),
    count: usize,
    order: Order,
    ld: usize,
    stride: usize,
    start: usize,
    reversed: bool,
    conj: bool,
}

impl Form {
    fn len(&self) -> usize {
        self.start + self.count * self.stride + 3
    }

    fn position(&self, item: usize, i: usize, j: usize) -> usize {
        let i = if self.reversed { self.shape.0 - 1 - i } else { i };
        let (inner, outer) = if self.order == Order::ColumnMajor { (i, j) } else { (j, i) };
        self.start + item * self.stride + outer * self.ld + inner
    }
}

/// An operand on the device, and what it held at first.
pub(crate) struct Held<T: Number> {
    buffer: Buffer<T>,
    form: Form,
    items: Vec<Dense>,
}

impl<T: Number> Held<T> {
    /// What it held at first, for this item of the output.
    pub(crate) fn was(&self, item: usize) -> Dense {
        self.items[item.min(self.items.len() - 1)].clone()
    }

    pub(crate) fn m(&self) -> MatrixRef<'_, T, Batched> {
        let Form { shape, count, order, ld, stride, start, conj, .. } = self.form;
        let slice = self.buffer.slice(start..).unwrap();
        let view = MatrixRef::from_slice(slice, Batched(count), shape, order, ld, stride).unwrap();
        if conj { view.conj() } else { view }
    }

    pub(crate) fn m_mut(&mut self) -> MatrixMut<'_, T, Batched> {
        let Form { shape, count, order, ld, stride, start, .. } = self.form;
        let slice = self.buffer.slice_mut(start..).unwrap();
        MatrixMut::from_slice(slice, Batched(count), shape, order, ld, stride).unwrap()
    }

    pub(crate) fn v(&self) -> VectorRef<'_, T, Batched> {
        let view = self.m().col(0).unwrap();
        if self.form.reversed { view.reversed() } else { view }
    }

    pub(crate) fn v_mut(&mut self) -> VectorMut<'_, T, Batched> {
        let reversed = self.form.reversed;
        let view = self.m_mut().col(0).unwrap();
        if reversed { view.reversed() } else { view }
    }

    /// What an output holds now. Nothing around it may have changed.
    #[track_caller]
    pub(crate) fn download(&self, story: &str) -> Vec<Dense> {
        let (mut stored, (rows, cols)) = (self.buffer.download().unwrap(), self.form.shape);
        let guard = T::narrow(NAN);
        let mut take = |at: usize| std::mem::replace(&mut stored[at], guard).widen();
        let items = (0..self.form.count)
            .map(|item| Dense::new(rows, cols, &mut |i, j| take(self.form.position(item, i, j))))
            .collect();
        let is_guard = |value: &T| bytemuck::bytes_of(value) == bytemuck::bytes_of(&guard);
        assert!(stored.iter().all(is_guard), "memory beside the output was written: {story}");
        items
    }
}

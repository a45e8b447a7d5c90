//! Calls a C function by its name, in any type and form. Together these are thousands of functions.

use std::ptr::null_mut;
use std::sync::LazyLock;

use libloading::Library;
use rock_blas_sys::{self as blas, rocblas_handle, rocblas_pointer_mode, rocblas_status};

use crate::array::{Array, Memory, Type};
use crate::matrix::C;

/// The values of rocBLAS's and rocSOLVER's enumerations.
pub(crate) mod code {
    pub(crate) const OPERATIONS: [usize; 3] = [111, 112, 113];
    pub(crate) const ASCENDING: usize = 252;
    pub(crate) const OUT_OF_PLACE: usize = 201;
    pub(crate) const TRIDIAGONAL: usize = 212;
    pub(crate) const EIGEN_RANGES: [usize; 3] = [231, 232, 233];
    pub(crate) const SINGULAR_RANGES: [usize; 3] = [261, 262, 263];

    pub(crate) fn fill(is_upper: bool) -> usize {
        if is_upper { 121 } else { 122 }
    }

    pub(crate) fn diagonal(is_unit: bool) -> usize {
        if is_unit { 132 } else { 131 }
    }

    pub(crate) fn side(is_left: bool) -> usize {
        if is_left { 141 } else { 142 }
    }

    pub(crate) fn eigenvectors(wanted: bool) -> usize {
        if wanted { 211 } else { 213 }
    }

    pub(crate) fn singular_vectors(wanted: bool) -> usize {
        if wanted { 192 } else { 194 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Form {
    Plain,
    Batched,
    Strided,
}

#[derive(Clone, Copy)]
pub(crate) enum Argument<'a> {
    Int(usize),
    /// A real number by value.
    Real(f64),
    /// A number by address, where the pointer mode wants it.
    Scalar(Type, C),
    /// A matrix, or a row for a BLAS vector, which the batched form takes as an array of pointers.
    Listed(&'a Array),
    /// A matrix that has a stride in both batched forms.
    Strided(&'a Array),
    /// A vector that has a stride in both batched forms.
    Column(&'a Array),
    /// An address alone.
    Each(&'a Array),
    /// The same, but on the host if the pointer mode says so.
    Results(&'a Array),
    /// How many items there are, if the form has that anywhere but last.
    Count,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Gpu {
    pub(crate) kind: Type,
    pub(crate) form: Form,
    pub(crate) count: usize,
    /// Whether to take the `_64` function.
    pub(crate) is_wide: bool,
    pub(crate) scalars_on_device: bool,
    pub(crate) has_hook: bool,
}

/// On x86-64, integers fill six registers and then the stack, apart from floating-point numbers, and
/// the caller removes them. So this type can call any of the functions.
type Function =
    unsafe extern "C" fn(rocblas_handle, u64, u64, u64, u64, u64, Stack, f64, f64, f64) -> i32;

#[derive(Clone, Copy)]
#[repr(C)]
struct Stack([u64; 27]);

/// rocSOLVER, through which rocBLAS's symbols are found too.
static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    // SAFETY: the library is already loaded.
    unsafe { Library::new(rock_solver_sys::LIBRARY.load().unwrap()) }.unwrap()
});

impl Gpu {
    /// In `name`, `?` stands for the type's letter, and `a|b` for a with real types and b otherwise.
    fn symbol(self, name: &str) -> String {
        let (real, complex) = name.split_once('|').unwrap_or((name, name));
        let types = [Type::F32, Type::F64, Type::C32, Type::C64];
        let letter = types.iter().position(|&it| it == self.kind).map_or("", |at| &"sdcz"[at..=at]);
        let name = if self.kind.is_complex() { complex } else { real }.replace('?', letter);
        let (stem, end) = name.strip_suffix("_ex").map_or((&*name, ""), |stem| (stem, "_ex"));
        let form = ["", "_batched", "_strided_batched"][self.form as usize];
        format!("{stem}{form}{end}{}", if self.is_wide { "_64" } else { "" })
    }

    pub(crate) fn blas(self, name: &str, arguments: &[Argument<'_>]) {
        self.call(&format!("rocblas_{}", self.symbol(name)), arguments);
    }

    pub(crate) fn solver(self, name: &str, arguments: &[Argument<'_>]) {
        self.call(&format!("rocsolver_{}", self.symbol(name)), arguments);
    }

    fn call(self, symbol: &str, arguments: &[Argument<'_>]) {
        let (mut words, mut reals) = (Vec::new(), Vec::new());
        // What the call may read or write on the host, and the scalars' memory on the device.
        let (mut on_host, mut on_device) = (Vec::<(Vec<u8>, Option<&Array>)>::new(), Vec::new());
        let is_batch = self.form != Form::Plain;
        let counted = arguments.iter().any(|it| matches!(it, Argument::Count));
        for &argument in arguments.iter().chain((!counted).then_some(&Argument::Count)) {
            let at = |array: &Array| array.memory.address.addr();
            let stride = |array: &Array| is_batch.then_some(array.stride);
            let mut keep = |bytes, array| {
                on_host.push((bytes, array));
                on_host.last_mut().unwrap().0.as_mut_ptr().expose_provenance()
            };
            match argument {
                Argument::Int(value) => words.push(value),
                Argument::Count => words.extend(is_batch.then_some(self.count)),
                Argument::Real(value) => {
                    let mut register = self.kind.real().encode(value.into());
                    register.resize(8, 0);
                    reals.push(bytemuck::pod_read_unaligned::<f64>(&register));
                }
                Argument::Scalar(kind, value) if self.scalars_on_device => {
                    on_device.push(Memory::new(&kind.encode(value)));
                    words.push(on_device.last().unwrap().address.addr());
                }
                Argument::Scalar(kind, value) => words.push(keep(kind.encode(value), None)),
                Argument::Listed(array) if self.form == Form::Batched => {
                    words.extend([array.list.address.addr(), array.ld]);
                }
                Argument::Listed(array) | Argument::Strided(array) => {
                    words.extend([at(array), array.ld].into_iter().chain(stride(array)));
                }
                Argument::Column(array) => {
                    words.extend([at(array)].into_iter().chain(stride(array)))
                }
                Argument::Results(array) if !self.scalars_on_device => {
                    words.push(keep(array.memory.bytes(), Some(array)));
                }
                Argument::Each(array) | Argument::Results(array) => words.push(at(array)),
            }
        }
        let w = |at: usize| words.get(at).map_or(0, |&word| word as u64);
        let (stack, r) =
            (Stack(std::array::from_fn(|at| w(5 + at))), |at| *reals.get(at).unwrap_or(&0.0));

        // SAFETY: each test passes the arguments that its function declares, and they outlive the call.
        unsafe {
            let function = *LIBRARY.get::<Function>(symbol).unwrap();
            let succeed = |status: Result<rocblas_status, _>| assert_eq!(status.ok().unwrap().0, 0);
            let (mut handle, mut size) = (null_mut(), 0);
            succeed(blas::rocblas_create_handle(&mut handle));
            let mode = rocblas_pointer_mode(self.scalars_on_device.into());
            succeed(blas::rocblas_set_pointer_mode(handle, mode));
            let call = || function(handle, w(0), w(1), w(2), w(3), w(4), stack, r(0), r(1), r(2));
            succeed(blas::rocblas_start_device_memory_size_query(handle));
            call();
            succeed(blas::rocblas_stop_device_memory_size_query(handle, &mut size));
            let workspace = Memory::new(&vec![0xff; size.max(1)]);
            succeed(blas::rocblas_set_workspace(handle, workspace.address, size.max(1)));
            let status = if self.has_hook { call() } else { rock_kernels::hook::bypass(call) };
            assert_eq!(status, 0, "{symbol}");
            assert_eq!(rock_hip_sys::hipDeviceSynchronize().unwrap().0, 0, "{symbol}");
            succeed(blas::rocblas_destroy_handle(handle));
        }
        for (bytes, array) in on_host {
            array.inspect(|array| array.memory.write(&bytes));
        }
    }
}

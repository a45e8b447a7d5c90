//! A product as rocBLAS describes it, and its way to the engine.

use std::ffi::c_void;
use std::fmt;
use std::sync::{PoisonError, RwLock};

use rock_hip::{Device, ErrorKind, Stream};
use rock_hip_sys::hipError_t;

use rock_kernels::{DataType, Error, Gemm, Matrices, Op, Scalar, Shape, Types, Value};

/// `rocblas_datatype`'s numbers.
const DATA_TYPES: [(i32, DataType); 8] = [
    (150, DataType::F16),
    (151, DataType::F32),
    (152, DataType::F64),
    (154, DataType::C32),
    (155, DataType::C64),
    (160, DataType::I8),
    (162, DataType::I32),
    (168, DataType::Bf16),
];

/// `rocblas_operation`'s numbers.
const OPERATIONS: [(i32, Op, char); 3] =
    [(111, Op::None, 'N'), (112, Op::Transpose, 'T'), (113, Op::ConjugateTranspose, 'C')];

/// The devices that no kernel can be compiled for, and why. Each attempt would search the disk
/// again, at far more than the cost of the GEMM. A failed compilation may succeed later, and
/// is not kept.
static HOPELESS: RwLock<Vec<(Device, Error)>> = RwLock::new(Vec::new());

/// C's `rock_gemm_matrix_v1`: a batch of column-major matrices. Every distance counts elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct MatrixV1 {
    /// Device memory: the matrices, or an array of pointers to them.
    pub start: *const c_void,
    /// From `start`, or from each pointer of the array, to the first element.
    pub offset: i64,
    /// From a column to the next.
    pub leading: i64,
    /// From a matrix to the next, unless there is an array of pointers.
    pub stride: i64,
}

/// C's `rock_gemm_call_v1`: `D = alpha op(A) op(B) + beta C`, for a batch.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct CallV1 {
    /// A `hipStream_t`.
    pub stream: *mut c_void,
    /// m, n, k and the batch count.
    pub sizes: [i64; 4],
    /// One number of the compute type. It may be null if k is 0.
    pub alpha: *const c_void,
    /// One number of the compute type.
    pub beta: *const c_void,
    /// A, B, C and D.
    pub matrices: [MatrixV1; 4],
    /// The `rocblas_operation`s of A and B.
    pub operations: [i32; 2],
    /// The `rocblas_datatype` of A and B.
    pub input_type: i32,
    /// That of C and D.
    pub output_type: i32,
    /// That of alpha and beta.
    pub compute_type: i32,
    /// Not 0 if each matrix starts at an array of pointers.
    pub pointer_arrays: i32,
    /// Not 0 if alpha and beta are in device memory.
    pub scalars_on_device: i32,
    /// Whether the handle allows atomics. No kernel of ours uses any.
    pub atomics_allowed: i32,
}

/// The type that a `rocblas_datatype` stands for, if any product has it.
pub fn data_type(code: i32) -> Option<DataType> {
    DATA_TYPES.iter().find(|(known, _)| *known == code).map(|&(_, found)| found)
}

/// A type's `rocblas_datatype`.
pub const fn code_of(wanted: DataType) -> i32 {
    let mut row = 0;
    while DATA_TYPES[row].1 as u8 != wanted as u8 {
        row += 1;
    }
    DATA_TYPES[row].0
}

fn operation(code: i32) -> Option<(Op, char)> {
    OPERATIONS.iter().find(|(known, ..)| *known == code).map(|&(_, op, letter)| (op, letter))
}

impl CallV1 {
    /// Its types, if rock has kernels for them.
    pub fn types(&self) -> Option<Types> {
        let (input, output) = (data_type(self.input_type)?, data_type(self.output_type)?);
        Types::new(input, output, data_type(self.compute_type)?)
    }

    /// The rows of A and of B as they are stored, if both operations are known.
    pub fn factor_rows(&self) -> Option<[i64; 2]> {
        let [m, n, k, _] = self.sizes;
        let is_plain = |side: usize| Some(operation(self.operations[side])?.0 == Op::None);
        Some([if is_plain(0)? { m } else { k }, if is_plain(1)? { k } else { n }])
    }

    /// `<f32>`, or the input, output and compute types if they differ.
    pub fn type_names(&self) -> impl fmt::Display {
        let codes = [self.input_type, self.output_type, self.compute_type];
        fmt::from_fn(move |f| {
            let shown = if codes == [codes[0]; 3] { &codes[..1] } else { &codes };
            let name = |&code| data_type(code).map_or(format!("{code}"), |it| it.to_string());
            write!(f, "<{}>", shown.iter().map(name).collect::<Vec<_>>().join(","))
        })
    }

    /// `NT m=5 n=7 k=3 batch=1`.
    pub fn outline(&self) -> impl fmt::Display {
        let (operations, [m, n, k, batch]) = (self.operations, self.sizes);
        fmt::from_fn(move |f| {
            let [a, b] = operations.map(|code| operation(code).map_or('?', |(_, letter)| letter));
            write!(f, "{a}{b} m={m} n={n} k={k} batch={batch}")
        })
    }

    /// Queues the product, or else queues nothing and says why.
    ///
    /// # Safety
    ///
    /// The stream is alive, and the memory is as rocBLAS requires.
    pub unsafe fn queue(&self) -> Result<(), String> {
        // SAFETY: the caller's promise.
        let gemm = unsafe { self.gemm() }?;
        let _last_error = LastError::keep();
        // SAFETY: the stream lives during the call, and nothing keeps it beyond.
        let stream = unsafe { Stream::borrow_hip(self.stream) }.map_err(|it| it.to_string())?;
        let device = stream.device();
        let hopeless = HOPELESS.read().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, error)) = hopeless.iter().find(|(known, _)| *known == device) {
            return Err(error.to_string());
        }
        drop(hopeless);

        // SAFETY: rocBLAS asks the same of the memory as the kernels do.
        let result = unsafe { gemm.queue(&stream) };
        if let Err(error) = &result
            && let ErrorKind::NotInstalled | ErrorKind::UnknownTarget = error.kind()
        {
            HOPELESS.write().unwrap_or_else(PoisonError::into_inner).push((device, error.clone()));
        }
        result.map_err(|error| error.to_string())
    }

    /// # Safety
    ///
    /// Each scalar that is said to be on the host is null or readable.
    unsafe fn gemm(&self) -> Result<Gemm, &'static str> {
        let types = self.types().ok_or("no kernel has these types")?;
        let [Some((op_a, _)), Some((op_b, _))] = self.operations.map(operation) else {
            return Err("an operation is unknown");
        };
        let mut counts = self.sizes.into_iter().chain(self.matrices.map(|matrix| matrix.leading));
        if counts.any(|count| count < 0) {
            return Err("a size or a leading dimension is negative");
        }
        let [m, n, k, batch] = self.sizes.map(|size| size as usize);
        let [a, b, c, d] = self.matrices;
        if d.start.is_null() || self.beta.is_null() || k != 0 && self.alpha.is_null() {
            return Err("a scalar or the result is null");
        }

        // SAFETY: it is given only a scalar on the host, or zeros enough for any type.
        let read = |address| Scalar::Host(unsafe { Value::read(types.compute(), address) });
        let scalar = |address: *const c_void| match self.scalars_on_device {
            0 => read(address),
            _ => Scalar::Device(address.cast()),
        };
        let alpha = if k == 0 { read([0u64; 2].as_ptr().cast()) } else { scalar(self.alpha) };
        let place = |MatrixV1 { start, offset, .. }, element: DataType| match self.pointer_arrays {
            0 => {
                let bytes = (offset as isize).wrapping_mul(element.size() as isize);
                Matrices::Strided(start.wrapping_byte_offset(bytes))
            }
            _ => Matrices::Pointers { array: start.cast(), offset },
        };
        let shape = Shape::new(op_a, op_b, m, n, k)
            .batch(batch)
            .leading_dimensions([a, b, c].map(|matrix| matrix.leading as usize))
            .strides([a, b, c].map(|matrix| matrix.stride));
        let [at_a, at_b] = [a, b].map(|matrix| place(matrix, types.input()));
        let [at_c, at_d] = [c, d].map(|matrix| place(matrix, types.output()));
        let gemm = Gemm::new(types, shape, alpha, at_a, at_b, scalar(self.beta), at_c);
        Ok(if c == d { gemm } else { gemm.output(at_d, d.leading as usize, d.stride) })
    }
}

/// Keeps our own failures out of the caller's `hipGetLastError`, and never consumes one of theirs.
#[derive(Debug)]
pub struct LastError {
    was_clear: bool,
}

impl LastError {
    /// Guards the calls made while the result lives.
    #[must_use]
    pub fn keep() -> Self {
        // SAFETY: the call has no precondition.
        let last = unsafe { rock_hip_sys::hipPeekAtLastError() };
        Self { was_clear: matches!(last, Ok(hipError_t::hipSuccess)) }
    }
}

impl Drop for LastError {
    fn drop(&mut self) {
        if self.was_clear {
            // SAFETY: the call has no precondition.
            let _ = unsafe { rock_hip_sys::hipGetLastError() };
        }
    }
}

//! One GEMM's arguments, and rocBLAS's checks on them in rocBLAS's order.

use std::ffi::c_void;
use std::{fmt, ptr};

use rock_blas_sys::{rocblas_gemm_flags as Flags, rocblas_handle, rocblas_status};
use rock_hook::{CallV1, MatrixV1};
use rock_hook::{code_of, data_type};
use rock_kernels::{DataType, Value};

pub(crate) const SUCCESS: rocblas_status = rocblas_status::rocblas_status_success;
pub(crate) const INVALID_POINTER: rocblas_status = rocblas_status::rocblas_status_invalid_pointer;
const INVALID_SIZE: rocblas_status = rocblas_status::rocblas_status_invalid_size;
const INVALID_VALUE: rocblas_status = rocblas_status::rocblas_status_invalid_value;
const NOT_IMPLEMENTED: rocblas_status = rocblas_status::rocblas_status_not_implemented;
/// The answer to a workspace-size query.
const NO_WORKSPACE: rocblas_status = rocblas_status::rocblas_status_size_unchanged;

/// Before ROCm 6, this flag said that i8 matrices are interleaved by fours.
const PACKED_I8: u32 = 0x1;
/// The flags of rocBLAS 6.4. Apart from three, they tune Tensile's kernels and do not concern ours.
const KNOWN_FLAGS: u32 = 0x3f;

pub(crate) type Address = *const c_void;

/// A call as it was made.
pub(crate) struct Call {
    pub(crate) handle: rocblas_handle,
    /// All but its stream and the place of its scalars, which only the handle knows.
    pub(crate) product: CallV1,
    family: Family,
}

/// Entry points that check their arguments alike.
#[derive(Clone, Copy, PartialEq)]
enum Family {
    /// `rocblas_sgemm` and its like.
    Typed,
    /// `rocblas_gemm_ex`, whose B and C may have other types than A and D.
    Ex { type_b: i32, type_c: i32, flags: u32 },
    /// The C++ templates, which trust their callers.
    Internal,
}

/// `Err` ends the call with that status, which is success when there is nothing to compute.
pub(crate) type Check = Result<(), rocblas_status>;

fn end_if(condition: bool, status: rocblas_status) -> Check {
    if condition { Err(status) } else { Ok(()) }
}

/// Building a call from an entry point's arguments. Matrices come in the order A, B, C, D.
impl Call {
    pub(crate) fn new(
        handle: rocblas_handle,
        operations: [i32; 2],
        sizes: [impl Into<i64>; 4],
        [alpha, beta]: [Address; 2],
    ) -> Self {
        let product = CallV1 {
            stream: ptr::null_mut(),
            sizes: sizes.map(Into::into),
            alpha,
            beta,
            matrices: [matrix((ptr::null(), 0)); 4],
            operations,
            input_type: 0,
            output_type: 0,
            compute_type: 0,
            pointer_arrays: 0,
            scalars_on_device: 0,
            atomics_allowed: 0,
        };
        Self { handle, product, family: Family::Typed }
    }

    pub(crate) fn typed(
        self,
        element: DataType,
        [a, b, c]: [(Address, impl Into<i64> + Copy); 3],
    ) -> Self {
        Self { family: Family::Typed, ..self.ex([code_of(element); 5], [a, b, c, c], 0) }
    }

    /// The fifth type is that of the scalars.
    pub(crate) fn ex(
        self,
        [input_type, type_b, type_c, output_type, compute_type]: [i32; 5],
        matrices: [(Address, impl Into<i64>); 4],
        flags: u32,
    ) -> Self {
        let matrices = matrices.map(matrix);
        let product = CallV1 { matrices, input_type, output_type, compute_type, ..self.product };
        Self { product, family: Family::Ex { type_b, type_c, flags }, ..self }
    }

    pub(crate) fn internal(mut self, offsets: [i64; 4]) -> Self {
        self.product.matrices.iter_mut().zip(offsets).for_each(|(it, offset)| it.offset = offset);
        Self { family: Family::Internal, ..self }
    }

    pub(crate) fn strides(mut self, strides: [i64; 4]) -> Self {
        self.product.matrices.iter_mut().zip(strides).for_each(|(it, stride)| it.stride = stride);
        self
    }

    pub(crate) fn pointer_arrays(mut self) -> Self {
        self.product.pointer_arrays = 1;
        self
    }
}

fn matrix((start, leading): (Address, impl Into<i64>)) -> MatrixV1 {
    MatrixV1 { start, offset: 0, leading: leading.into(), stride: 0 }
}

/// The checks, in the order that they are to be made.
impl Call {
    /// Those that read no memory. Afterwards the scalars that count are not null.
    pub(crate) fn check_shape(&self, is_size_query: bool) -> Check {
        let CallV1 { sizes, alpha, beta, matrices: [a, b, c, d], .. } = self.product;
        let [m, n, k, batch] = sizes;
        end_if(is_size_query && !self.may_want_workspace(), NO_WORKSPACE)?;
        let compute = data_type(self.product.compute_type);
        end_if(matches!(compute, None | Some(DataType::Bf16 | DataType::I8)), NOT_IMPLEMENTED)?;
        if self.family != Family::Internal {
            let [rows_a, rows_b] = self.product.factor_rows().ok_or(INVALID_VALUE)?;
            // Unlike the reference BLAS, rocBLAS takes a leading dimension of 0 for no rows.
            let is_short = a.leading < rows_a || b.leading < rows_b || c.leading.min(d.leading) < m;
            end_if(is_short || sizes.iter().any(|&size| size < 0), INVALID_SIZE)?;
        }
        let is_empty = m == 0 || n == 0 || batch == 0;
        if is_size_query {
            return if is_empty { Ok(()) } else { self.check_storage() }.and(Err(NO_WORKSPACE));
        }
        end_if(is_empty, SUCCESS)?;
        // A typed call looks at alpha later, but no value of beta saves one that needs it.
        end_if(beta.is_null() || k != 0 && alpha.is_null(), INVALID_POINTER)?;
        end_if(self.is_ex() && d.start.is_null(), INVALID_POINTER)
    }

    /// Whether no value of the scalars makes a null matrix an error.
    pub(crate) fn has_every_matrix(&self) -> bool {
        !self.lacks_c() && !self.lacks_a_factor()
    }

    /// Those that depend on the scalars. `alpha` is `None` if k is 0.
    pub(crate) fn check_pointers(&self, alpha: Option<Value>, beta: Value) -> Check {
        let multiplies = alpha.is_some_and(|alpha| !alpha.is_zero());
        end_if(!self.is_ex() && !multiplies && beta.is_one(), SUCCESS)?;
        let needs_c = !self.is_ex() || !beta.is_zero();
        end_if(needs_c && self.lacks_c() || multiplies && self.lacks_a_factor(), INVALID_POINTER)
    }

    /// The last ones, which only `_ex` has.
    pub(crate) fn check_ex(&self) -> Check {
        let Family::Ex { type_c, flags, .. } = self.family else { return Ok(()) };
        let [_, _, c, d] = self.product.matrices;
        end_if(c.start == d.start && c.leading != d.leading, INVALID_SIZE)?;
        end_if(c.start == d.start && type_c != self.product.output_type, INVALID_VALUE)?;
        self.check_storage()?;
        end_if(flags & Flags::rocblas_gemm_flags_check_solution_index.0 != 0, SUCCESS)
    }

    /// Those of `_ex` that a size query makes too.
    fn check_storage(&self) -> Check {
        let Family::Ex { type_b, type_c, .. } = self.family else { return Ok(()) };
        let CallV1 { matrices: [a, b, c, d], input_type, output_type, .. } = self.product;
        end_if(c.start == d.start && c.stride != d.stride, INVALID_SIZE)?;
        end_if(type_b != input_type || type_c != output_type, NOT_IMPLEMENTED)?;
        let types = self.product.types().ok_or(NOT_IMPLEMENTED)?;
        let are_aligned = |pair: [MatrixV1; 2], element: DataType| {
            let is_array = self.product.pointer_arrays != 0;
            let size = if is_array { size_of::<Address>() } else { element.size() };
            pair.iter().all(|matrix| matrix.start.addr().is_multiple_of(size))
        };
        let all = are_aligned([a, b], types.input()) && are_aligned([c, d], types.output());
        end_if(!all, INVALID_SIZE)
    }

    /// Whether a flag asks for something that our kernels may not do.
    pub(crate) fn has_foreign_flag(&self) -> bool {
        let Family::Ex { flags, .. } = self.family else { return false };
        let is_packed = flags & PACKED_I8 != 0 && self.product.input_type == code_of(DataType::I8);
        is_packed || flags & !KNOWN_FLAGS != 0
    }

    /// Whether it asks that subnormal `f16` inputs count, as PyTorch does in backward passes.
    pub(crate) fn wants_subnormal_f16(&self) -> bool {
        let Family::Ex { flags, .. } = self.family else { return false };
        flags & Flags::rocblas_gemm_flags_fp16_alt_impl.0 != 0
            && self.product.input_type == code_of(DataType::F16)
    }

    /// Tensile sums 16-bit products in a workspace, so rocBLAS looks at such a size query.
    fn may_want_workspace(&self) -> bool {
        self.product.compute_type == code_of(DataType::F32)
            && matches!(data_type(self.product.input_type), Some(DataType::F16 | DataType::Bf16))
    }

    fn is_ex(&self) -> bool {
        matches!(self.family, Family::Ex { .. })
    }

    fn lacks_c(&self) -> bool {
        self.product.matrices[2].start.is_null()
    }

    fn lacks_a_factor(&self) -> bool {
        let [a, b, ..] = self.product.matrices;
        self.product.sizes[2] != 0 && (a.start.is_null() || b.start.is_null())
    }
}

/// What follows the entry point's name in the log.
impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.family != Family::Typed {
            self.product.type_names().fmt(f)?;
        }
        write!(f, " {}", self.product.outline())
    }
}

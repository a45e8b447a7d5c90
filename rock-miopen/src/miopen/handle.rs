//! The loaded MIOpen, its handle, and the descriptors that every operation needs.

use std::ffi::{CStr, c_int, c_void};
use std::ptr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use rock_hip::{Device, Stream};
use rock_kernels::DataType;
use rock_kernels::nn::{Layout, Shape};
use rock_miopen_sys::{
    self as sys, LoadError, miopenDataType_t as Type, miopenStatus_t as Status,
    miopenTensorLayout_t as TensorLayout,
};

use crate::error::require;
use crate::{Error, ErrorKind, Result};

/// The factors of a result and of what the output held. Most functions ignore or refuse any others.
pub(super) const ONE: *mut c_void = ptr::from_ref(&1_f32).cast_mut().cast();
pub(super) const ZERO: *mut c_void = ptr::from_ref(&0_f32).cast_mut().cast();

/// What decides whether an operation or a solver is used.
#[derive(Debug)]
pub(super) struct Installation {
    /// The device's target, without its features.
    pub(super) target: String,
    /// MIOpen's own major and minor version: 3.4 in ROCm 6.4.
    pub(super) version: [usize; 2],
}

impl Installation {
    pub(super) fn serving(device: Device) -> Result<Self> {
        let [mut major, mut minor, mut patch] = [0; 3];
        // SAFETY: the pointers are to live integers.
        let status = unsafe { sys::miopenGetVersion(&mut major, &mut minor, &mut patch)? };
        check("tell its version", status)?;
        let target = device.arch().to_string().split(':').next().unwrap_or_default().to_owned();
        Ok(Self { target, version: [major, minor] })
    }
}

/// One of MIOpen's objects, and the function that destroys it.
#[derive(Debug)]
pub(super) struct Owned<T>(*mut T, unsafe fn(*mut T) -> Result<Status, LoadError>);

// SAFETY: none of MIOpen's objects is tied to a thread.
unsafe impl<T> Send for Owned<T> {}

// SAFETY: once its plan is made, it is used only while the stream's handle is locked.
unsafe impl<T> Sync for Owned<T> {}

impl<T> Owned<T> {
    /// A descriptor, which `describe` is given to fill.
    ///
    /// # Safety
    ///
    /// `create` and `destroy` are MIOpen's functions for one kind of descriptor.
    pub(super) unsafe fn new(
        create: unsafe fn(*mut *mut T) -> Result<Status, LoadError>,
        destroy: unsafe fn(*mut T) -> Result<Status, LoadError>,
        describe: impl FnOnce(*mut T) -> Result<Status, LoadError>,
    ) -> Result<Self> {
        let mut owned = Self(ptr::null_mut(), destroy);
        // SAFETY: the caller's promise, and the pointer is to a live variable.
        check("make a descriptor", unsafe { create(&mut owned.0)? })?;
        check("take the description of an operation", describe(owned.0)?)?;
        Ok(owned)
    }

    pub(super) fn raw(&self) -> *mut T {
        self.0
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        if !self.0.is_null() {
            // SAFETY: the object is ours. No kernel refers to a descriptor, and `Handle` waits.
            let _ = unsafe { self.1(self.0) };
        }
    }
}

/// A handle, which holds compiled kernels and a rocBLAS handle until their last work is done.
#[derive(Debug)]
pub(super) struct Handle {
    stream: Stream,
    /// Taken only by `drop`.
    raw: Option<Owned<sys::miopenHandle>>,
}

/// The handle of all of one stream's plans. Only one thread at a time may use it.
#[derive(Debug)]
pub(super) struct Shared(Mutex<Handle>);

impl Shared {
    /// A handle may bring one of hipBLASLt's, which takes 25 MiB, so a plan has none of its own.
    pub(super) fn of(stream: &Stream) -> Result<Arc<Self>> {
        static ALL: Mutex<Vec<(Device, usize, Weak<Shared>)>> = Mutex::new(Vec::new());
        let (device, queue) = (stream.device(), stream.as_raw().addr());
        let mut all = ALL.lock().unwrap_or_else(PoisonError::into_inner);
        all.retain(|(.., handle)| handle.strong_count() > 0);
        let mut known = all.iter().filter(|it| (it.0, it.1) == (device, queue));
        if let Some(handle) = known.find_map(|(.., handle)| handle.upgrade()) {
            return Ok(handle);
        }
        let handle = Arc::new(Self(Mutex::new(Handle::new(stream)?)));
        all.push((device, queue, Arc::downgrade(&handle)));
        Ok(handle)
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, Handle> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Handle {
    fn new(stream: &Stream) -> Result<Self> {
        // A MIOpen that is built with hipBLASLt ends the process if that library's handle, which
        // takes a few tens of MiB, finds no memory.
        if sys::LIBRARY.has(c"hipblasLtCreate")? && stream.device().free_memory()? < 256 << 20 {
            let kind = crate::ErrorKind::OutOfMemory;
            return Err(crate::Error::new(kind, "this MIOpen needs 256 MiB free to make a handle"));
        }
        let (mut raw, queue) = (Owned(ptr::null_mut(), sys::miopenDestroy), stream.as_raw());
        // SAFETY: the stream outlives the handle's use, and is not a capture's while none exists.
        let status = stream.device().outside_captures("make a plan", || unsafe {
            // The next rocBLAS handle of this thread would take 32 MiB or more. It grows at need.
            if rock_blas_sys::LIBRARY.loaded().is_some() {
                let _ = rock_blas_sys::rocblas_device_malloc_set_default_memory_size(4096);
            }
            sys::miopenCreateWithStream(&mut raw.0, queue.cast())
        })??;
        check("make a handle", status)?;
        Ok(Self { stream: stream.clone(), raw: Some(raw) })
    }

    pub(super) fn stream(&self) -> &Stream {
        &self.stream
    }

    pub(super) fn raw(&self) -> sys::miopenHandle_t {
        self.raw.as_ref().map_or(ptr::null_mut(), Owned::raw)
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.stream.drop_after_work(self.raw.take());
    }
}

pub(super) type Tensor = Owned<sys::miopenTensorDescriptor>;

impl Tensor {
    /// A tensor without gaps, whose last axis is the fastest.
    pub(super) fn packed<const N: usize>(data: DataType, dims: [usize; N]) -> Result<Self> {
        let strides: [usize; N] = std::array::from_fn(|axis| dims[axis + 1..].iter().product());
        let (data, dims, strides) = (type_of(data), ints(dims), ints(strides));
        // SAFETY: the functions belong together, and both lists have `N` entries.
        unsafe {
            Self::new(sys::miopenCreateTensorDescriptor, sys::miopenDestroyTensorDescriptor, |it| {
                sys::miopenSetTensorDescriptor(
                    it,
                    data,
                    N as c_int,
                    dims.as_ptr(),
                    strides.as_ptr(),
                )
            })
        }
    }

    /// A tensor in NHWC, which only the convolutions respect.
    pub(super) fn channels_last(data: DataType, dims: [usize; 4]) -> Result<Self> {
        let (data, layout, dims) = (type_of(data), TensorLayout::miopenTensorNHWC, ints(dims));
        // SAFETY: the functions belong together, and the list has four entries.
        let tensor = unsafe {
            Self::new(
                sys::miopenCreateTensorDescriptor,
                sys::miopenDestroyTensorDescriptor,
                |it| sys::miopenSetNdTensorDescriptorWithLayout(it, data, layout, dims.as_ptr(), 4),
            )?
        };
        // Some releases of ROCm 5 ignore the layout, and report success.
        let (mut data, mut dims, mut strides) = (data, dims, [0; 4]);
        // SAFETY: the descriptor is alive, and has four axes.
        check("describe a tensor", unsafe {
            let (dims, strides) = (dims.as_mut_ptr(), strides.as_mut_ptr());
            sys::miopenGetTensorDescriptor(tensor.raw(), &mut data, dims, strides)?
        })?;
        require!(strides[1] == 1, Unsupported, "this release of MIOpen treats NHWC as NCHW");
        Ok(tensor)
    }
}

/// Whether the elements lie as they would in NCHW.
pub(super) fn is_planar(shape: Shape) -> bool {
    let [_, c, h, w] = shape.dims();
    shape.layout() == Layout::Nchw || c == 1 || h * w == 1
}

/// A [`Problem`](rock_kernels::nn::Problem) has no number past `i32::MAX`.
pub(super) fn ints<const N: usize>(numbers: [usize; N]) -> [c_int; N] {
    numbers.map(|number| number as c_int)
}

fn type_of(data: DataType) -> Type {
    match data {
        DataType::F16 => Type::miopenHalf,
        DataType::Bf16 => Type::miopenBFloat16,
        _ => Type::miopenFloat,
    }
}

pub(super) fn check(action: &str, status: Status) -> Result<()> {
    if status == Status::miopenStatusSuccess {
        return Ok(());
    }
    // SAFETY: any status may be passed, and the answer is a static C string.
    let name = unsafe { CStr::from_ptr(sys::miopenGetErrorString(status)?) }.to_string_lossy();
    let message = format_args!(
        "MIOpen failed to {action}, with {name}; it prints its reasons on standard error, and more \
         of them if MIOPEN_LOG_LEVEL=6 is set"
    );
    Err(Error::new(ErrorKind::Library, message))
}

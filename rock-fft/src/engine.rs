//! A `rocfft_plan` with its workspace: the part of every plan that calls rocFFT.

use std::ffi::c_void;
use std::ptr;
use std::sync::{Arc, Mutex, PoisonError};

use rock_fft_sys::{
    self as sys, LoadError, rocfft_array_type as ArrayType, rocfft_precision as Precision,
    rocfft_result_placement as Placement, rocfft_status as Status,
    rocfft_transform_type as TransformType,
};
use rock_hip::library::Workspace;
use rock_hip::{Platform, SliceMut, Stream};

use crate::cache::Cache;
use crate::geometry::{Geometry, Kind};
use crate::{Error, ErrorKind, Real, Result};

/// rocFFT's state in this process. Plans are made under its lock, since they fill shared tables.
static PLANNER: Mutex<Planner> = Mutex::new(Planner { is_set_up: false, cache: None });

struct Planner {
    /// Setting up again would drop the kernels, and cleaning up would free the tables of live
    /// plans, another library's too. So the one is done once, and the other never.
    is_set_up: bool,
    cache: Option<Cache>,
}

#[derive(Debug)]
pub(crate) struct Engine {
    pub(crate) geometry: Geometry,
    /// Shared only with the graphs that launch its kernels.
    compiled: Arc<Compiled>,
    workspace: Workspace,
}

/// The kernels and tables of a plan, which stay until their last work is done.
#[derive(Debug)]
struct Compiled {
    stream: Stream,
    /// Taken only by `drop`.
    raw: Option<Owned<sys::rocfft_plan_t>>,
}

// SAFETY: only the one `Engine` uses the handle, while it holds its workspace. A graph just keeps it.
unsafe impl Sync for Compiled {}

impl Drop for Compiled {
    fn drop(&mut self) {
        self.stream.drop_after_work(self.raw.take());
    }
}

/// One of rocFFT's objects, and the function that destroys it.
#[derive(Debug)]
struct Owned<T>(*mut T, unsafe fn(*mut T) -> Result<Status, LoadError>);

// SAFETY: none of rocFFT's objects is tied to a thread.
unsafe impl<T> Send for Owned<T> {}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        if !self.0.is_null() {
            // SAFETY: the object is ours, and its owner has seen to it that no work needs it.
            let _ = unsafe { self.1(self.0) };
        }
    }
}

impl Engine {
    pub(crate) fn new<T: Real>(stream: &Stream, geometry: Geometry) -> Result<Self> {
        let device = stream.device();
        if device.platform() != Platform::Hip {
            let message = format!("rocFFT runs on AMD GPUs, and {device} is not one");
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let precision = match size_of::<T>() {
            4 => Precision::rocfft_precision_single,
            _ => Precision::rocfft_precision_double,
        };
        let (raw, bytes) = {
            let mut planner = PLANNER.lock().unwrap_or_else(PoisonError::into_inner);
            device.outside_captures("make a plan", || {
                if !sys::LIBRARY.is_patched(c"rock_patched_odd_distance")? {
                    geometry.check_paired_rows()?;
                }
                planner.plan(&geometry, precision)
            })??
        };
        let compiled = Arc::new(Compiled { stream: stream.clone(), raw: Some(raw) });
        // Bluestein's algorithm pads each transform to several times its length.
        if bytes / (2 * size_of::<T>()) > u32::MAX as usize {
            let message = format!("{geometry} needs more workspace than rocFFT can index");
            return Err(Error::new(ErrorKind::TooLarge, message));
        }
        Ok(Self { geometry, compiled, workspace: Workspace::new(stream, bytes)? })
    }

    pub(crate) fn stream(&self) -> &Stream {
        &self.compiled.stream
    }

    /// Fails unless the buffer called `name` is of this stream and has `needed` elements.
    pub(crate) fn check(
        &self,
        name: &str,
        owner: &Stream,
        len: usize,
        needed: usize,
    ) -> Result<()> {
        if owner != self.stream() {
            let message = format!(
                "the {name} belongs to another stream than the plan; move it with \
                 `Buffer::move_to`"
            );
            return Err(Error::new(ErrorKind::WrongStream, message));
        }
        self.geometry.check_len(name, len, needed)
    }

    /// Queues the transform.
    ///
    /// # Safety
    ///
    /// Both addresses are of buffers that passed [`check`](Self::check), and are the same only in
    /// place. The output may be written, and so may the input if the transform overwrites it.
    pub(crate) unsafe fn execute(&self, input: *mut c_void, output: *mut c_void) -> Result<()> {
        let stream = self.stream();
        let plan = self.compiled.raw.as_ref().map_or(ptr::null_mut(), |raw| raw.0);
        let succeed = |status| check(status, "run", &self.geometry);
        stream.keep_in_graph(&self.compiled);
        let run = |mut workspace: SliceMut<'_, u8>, raw| {
            let _current = stream.device().make_current()?;
            let mut info = Owned(ptr::null_mut(), sys::rocfft_execution_info_destroy);
            // SAFETY: the caller's promise. The workspace is as large as the plan asked, and like
            // the buffers it is freed in the stream's order. The kernels do not refer to `info`.
            unsafe {
                succeed(sys::rocfft_execution_info_create(&mut info.0)?)?;
                succeed(sys::rocfft_execution_info_set_stream(info.0, raw)?)?;
                if !workspace.is_empty() {
                    let (start, bytes) = (workspace.as_mut_ptr().cast(), workspace.len());
                    succeed(sys::rocfft_execution_info_set_work_buffer(info.0, start, bytes)?)?;
                }
                // Each list has room for the second pointer of planar data.
                let [mut inputs, mut outputs] = [input, output].map(|it| [it, ptr::null_mut()]);
                succeed(sys::rocfft_execute(
                    plan,
                    inputs.as_mut_ptr(),
                    outputs.as_mut_ptr(),
                    info.0,
                )?)
            }
        };
        self.workspace.with(|workspace| stream.with_raw(|raw| run(workspace, raw)))
    }
}

impl Planner {
    /// The plan, on the current device, and the bytes of workspace that it needs.
    fn plan(
        &mut self,
        geometry: &Geometry,
        precision: Precision,
    ) -> Result<(Owned<sys::rocfft_plan_t>, usize)> {
        let succeed = |status| check(status, "plan", geometry);
        if !self.is_set_up {
            // SAFETY: the lock is held, and this crate has no plan yet.
            succeed(unsafe { sys::rocfft_setup()? })?;
            *self = Self { is_set_up: true, cache: Cache::open() };
        }
        let complex = ArrayType::rocfft_array_type_complex_interleaved;
        let (real, half) =
            (ArrayType::rocfft_array_type_real, ArrayType::rocfft_array_type_hermitian_interleaved);
        let (kind, from, to) = match geometry.kind {
            Kind::Fft => (TransformType::rocfft_transform_type_complex_forward, complex, complex),
            Kind::Ifft => (TransformType::rocfft_transform_type_complex_inverse, complex, complex),
            Kind::Rfft => (TransformType::rocfft_transform_type_real_forward, real, half),
            Kind::Irfft => (TransformType::rocfft_transform_type_real_inverse, half, real),
        };
        let placement = match geometry.is_in_place {
            true => Placement::rocfft_placement_inplace,
            false => Placement::rocfft_placement_notinplace,
        };
        let axes = geometry.axes();
        let [lengths, input, output] =
            [&geometry.signal.shape, &geometry.input().strides, &geometry.output().strides]
                .map(|list| axes.iter().map(|&axis| list[axis]).collect::<Vec<_>>());
        let rank = lengths.len() - 1;

        let mut description = Owned(ptr::null_mut(), sys::rocfft_plan_description_destroy);
        // rocFFT allocates the plan even if it then fails to make it.
        let (mut plan, mut bytes) = (Owned(ptr::null_mut(), sys::rocfft_plan_destroy), 0);
        // SAFETY: each list has `rank` entries and one more, and the geometry has been checked.
        unsafe {
            succeed(sys::rocfft_plan_description_create(&mut description.0)?)?;
            succeed(sys::rocfft_plan_description_set_data_layout(
                description.0,
                from,
                to,
                ptr::null(),
                ptr::null(),
                rank,
                input.as_ptr(),
                input[rank],
                rank,
                output.as_ptr(),
                output[rank],
            )?)?;
            if geometry.scale != 1.0 {
                let scale = geometry.scale;
                succeed(sys::rocfft_plan_description_set_scale_factor(description.0, scale)?)?;
            }
            succeed(sys::rocfft_plan_create(
                &mut plan.0,
                placement,
                kind,
                precision,
                rank,
                lengths.as_ptr(),
                lengths[rank],
                description.0,
            )?)?;
            succeed(sys::rocfft_plan_get_work_buffer_size(plan.0, &mut bytes)?)?;
        }
        self.cache = self.cache.take().and_then(Cache::update);
        Ok((plan, bytes))
    }
}

fn check(status: Status, verb: &str, geometry: &Geometry) -> Result<()> {
    if status == Status::rocfft_status_success {
        return Ok(());
    }
    let message = format!(
        "rocFFT failed to {verb} {geometry}, with status {}; it prints its reasons if \
         ROCFFT_LAYER=33 is set",
        status.0
    );
    Err(Error::new(ErrorKind::Library, message))
}

//! One call of a routine: its checks, and its way into C.
//!
//! Operands stay where the method put them, and are changed in place: moving them about costs more
//! than all the checks do.

mod forms;

use rock_blas_sys::rocblas_status;
use rock_hip::Buffer;

use crate::blas::capturing;
use crate::handle::{Need, Work};
use crate::layout::Layout;
use crate::operand::{Operand, Outline};
use crate::scalar::{Number, Place};
use crate::{Blas, Error, ErrorKind, Result};

pub(crate) struct Call<'a> {
    pub(crate) blas: &'a Blas,
    pub(crate) routine: &'static str,
    /// The size of the batch.
    pub(crate) count: usize,
    /// The operand that set it.
    leader: Option<Outline>,
    pub(crate) workspace: Need,
    /// Whether the library would compute an operand's offsets in too few bits.
    overflows: bool,
    /// Copies of operands. Dropping one frees it after the work that was queued on it.
    scratch: Option<Vec<Buffer<u8>>>,
}

impl<'a> Call<'a> {
    /// Begins a call, whose operands must each be admitted.
    #[inline(always)]
    pub(crate) fn new(blas: &'a Blas, routine: &'static str) -> Self {
        let workspace = Need::Reported;
        Self { blas, routine, count: 1, leader: None, overflows: false, workspace, scratch: None }
    }

    /// Admits an output. The first sets the size of the batch, so outputs come before inputs.
    #[inline(always)]
    pub(crate) fn writes(&mut self, output: &Operand<'_>) -> Result<&mut Self> {
        self.admit(output, false)
    }

    /// Admits an input, of which one item may serve the whole batch.
    #[inline(always)]
    pub(crate) fn reads(&mut self, input: &Operand<'_>) -> Result<&mut Self> {
        self.admit(input, input.layout.count == 1)
    }

    #[inline(always)]
    fn admit(&mut self, operand: &Operand<'_>, is_shared: bool) -> Result<&mut Self> {
        self.blas.check_stream(self.routine, operand.name, operand.stream)?;
        if self.blas.is_legacy() {
            self.overflows |= operand.layout.reach() >= i32::MAX as usize;
        }
        if !operand.has_blas_layout() {
            return Err(unsuited(self.routine, operand.name, operand.layout));
        }
        match self.leader {
            _ if is_shared => {}
            None => (self.count, self.leader) = (operand.layout.count, Some(operand.outline())),
            Some(_) if self.count == operand.layout.count => {}
            Some(leader) => {
                let rule = "batch sizes must match; an input of one item is broadcast";
                return Err(mismatch(self.routine, rule, &[operand.outline(), leader]));
            }
        }
        Ok(self)
    }

    /// Fails with `rule` and the shapes of `operands`, unless the rule `holds`.
    #[inline(always)]
    pub(crate) fn require(&self, holds: bool, rule: &str, operands: &[&Operand<'_>]) -> Result<()> {
        let outlines = || operands.iter().map(|operand| operand.outline()).collect::<Vec<_>>();
        if holds { Ok(()) } else { Err(mismatch(self.routine, rule, &outlines())) }
    }

    #[cold]
    pub(crate) fn too_large(&self) -> Error {
        let message = format_args!(
            "{}: a size, step or offset exceeds {}, and this rocBLAS has no 64-bit form of the \
             routine to use; split the work",
            self.routine,
            i32::MAX
        );
        Error::new(ErrorKind::TooLarge, message)
    }

    /// Makes the call into C. `wide` says that it is to a 64-bit entry point.
    ///
    /// # Safety
    ///
    /// As for [`Handle::run`](crate::handle::Handle::run).
    #[inline(always)]
    pub(crate) unsafe fn run(&self, place: Place, wide: bool, work: Work<'_>) -> Result<()> {
        let handle = self.blas.handle(self.routine)?;
        // Some routines refuse the null pointers of an empty batch.
        if self.count == 0 {
            return Ok(());
        }
        if self.overflows {
            return Err(self.too_large());
        }
        if !wide {
            // SAFETY: the caller's promise.
            return unsafe { handle.run(self.routine, place, self.workspace, work) };
        }
        let mut missing = false;
        let mut work = |raw| {
            work(raw).or_else(|_| {
                missing = true;
                Ok(rocblas_status::rocblas_status_success)
            })
        };
        // SAFETY: the caller's promise.
        unsafe { handle.run(self.routine, place, self.workspace, &mut work)? };
        if missing { Err(self.too_large()) } else { Ok(()) }
    }

    /// Admits a routine that is built on rocBLAS's GEMM. Those fetch their scalars to the host.
    #[inline(always)]
    pub(crate) fn uses_gemm(&self, scalars: &[&Number<'_>]) -> Result<()> {
        self.blas.handle_with_gemm(self.routine)?;
        self.fetches(scalars)
    }

    /// Admits a routine that fetches its scalars to the host.
    #[inline(always)]
    pub(crate) fn fetches(&self, scalars: &[&Number<'_>]) -> Result<()> {
        if scalars.iter().any(|scalar| scalar.place() == Place::Device) {
            let advice = "rocBLAS waits for scalars on the device, so pass them by value";
            self.check_not_recording(advice)?;
        }
        Ok(())
    }

    /// Fails with `advice` if the call would go into a graph.
    #[inline(always)]
    pub(crate) fn check_not_recording(&self, advice: &str) -> Result<()> {
        match self.blas.stream().is_recording() {
            true => Err(capturing(self.routine, advice)),
            false => Ok(()),
        }
    }
}

#[cold]
fn mismatch(routine: &str, rule: &str, operands: &[Outline]) -> Error {
    let shapes: Vec<_> = operands.iter().map(ToString::to_string).collect();
    crate::shape_error(format_args!("{routine}: {}, but {rule}", shapes.join(" and ")))
}

#[cold]
fn unsuited(routine: &str, name: char, layout: Layout) -> Error {
    let Layout { stride, row_step, col_step, .. } = layout;
    crate::shape_error(format_args!(
        "{routine}: BLAS cannot take {name}, whose items, rows and columns are {stride}, {row_step} \
         and {col_step} elements apart; copy it with `to_owned`"
    ))
}

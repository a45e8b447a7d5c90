//! Copying A and B into the workspace, with every line aligned.

use bytemuck::{Pod, Zeroable};
use rock_hip::library::overlapping;
use rock_hip::{Function, Grid, Stream};

use super::Call;
use crate::arguments::Operand;
use crate::catalog::Kernel;
use crate::plan::{Plan, Realigned};
use crate::{Matrices, Result};

/// `RealignTask` of realign.h.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Task {
    from: u64,
    to: u64,
    /// Its step, ld and stride.
    distances: [i64; 3],
    length: u32,
    lines: u32,
    matrices: u32,
    pitch: u32,
    groups: u32,
    /// Fills the size up to a multiple of the pointers'.
    unused: u32,
}

impl Call {
    /// Queues the copies that `plan` reads, moves `workspace` past them, and returns A and B as the
    /// plan's kernel is to see them.
    ///
    /// # Safety
    ///
    /// That of [`Call::launch`].
    pub(super) unsafe fn realign(
        &self,
        stream: &Stream,
        function: &Function,
        plan: &Plan,
        workspace: &mut u64,
    ) -> Result<[Operand; 2]> {
        let (problem, method) = (self.problem(), Kernel::realign(plan.kernel.input).method);
        let (mut inputs, mut tasks) = ([self.arguments.a, self.arguments.b], [Task::zeroed(); 2]);
        for side in 0..2 {
            let Some(copy) = problem.copy(plan, side) else { continue };
            let (Realigned { along, length, lines, pitch, matrices, bytes }, from) =
                (copy, inputs[side]);
            let [step, ld] = if along == self.along[side] { [1, from.ld] } else { [from.ld, 1] };
            let runs = length.div_ceil(method.run(problem.input)) * lines * matrices;
            tasks[side] = Task {
                from: from.address,
                to: *workspace,
                distances: [step, ld, from.stride],
                length,
                lines,
                matrices,
                pitch,
                groups: runs.div_ceil(method.threads()),
                unused: 0,
            };
            let stride = if matrices == 1 { 0 } else { i64::from(pitch * lines) };
            inputs[side] = Operand::new(Matrices::Strided(*workspace as _), pitch as usize, stride);
            inputs[side].conjugate = from.conjugate;
            *workspace += bytes;
        }
        let grid = Grid::new(tasks[0].groups + tasks[1].groups, method.threads());
        // SAFETY: the kernel reads only the inputs' elements, and writes only the copies.
        unsafe { function.launch(stream, overlapping(grid, stream.device()), [&tasks]) }?;
        Ok(inputs)
    }
}

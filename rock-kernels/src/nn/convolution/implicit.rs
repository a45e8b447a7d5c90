//! The plans that compute every product of a convolution: an implicit matrix product on the GEMM's
//! tiles, and a direct kernel for depthwise convolution.

use std::ffi::c_void;

use rock_hip::library::overlapping;
use rock_hip::{Function, Grid, Result, Stream};

use super::arguments::{Arguments, Results};
use super::choice::{Choice, Model};
use super::kernel::Kernel;
use super::sizes::Sizes;
use crate::nn::{Activation, Operands};

/// A convolution whose kernels are chosen and loaded.
#[derive(Debug)]
pub(super) struct Plan {
    stream: Stream,
    sizes: Sizes,
    algorithm: String,
    /// What the address of a quad must be a multiple of.
    quad_alignment: usize,
    pub(super) chosen: Launch,
    /// Stands in when the chosen kernel reads quads, and the input or the filter is not aligned.
    unaligned: Option<Launch>,
}

/// A choice whose kernels are loaded.
#[derive(Debug)]
pub(super) struct Launch {
    pub(super) choice: Choice,
    arguments: Arguments,
    pub(super) convolve: Function,
    /// For a choice of several parts.
    gather: Option<Function>,
}

impl Plan {
    pub(super) fn load(stream: &Stream, model: &Model<'_>, choice: Choice) -> Result<Self> {
        let (device, sizes) = (stream.device(), *model.sizes);
        let load = |choice: Choice| -> Result<_> {
            let gather = (choice.parts > 1).then(|| Kernel::Gather.load(device, sizes.data));
            Ok(Launch {
                choice,
                arguments: Arguments::new(&sizes, &choice),
                convolve: choice.kernel.load(device, sizes.data)?,
                gather: gather.transpose()?,
            })
        };
        let needs_alignment = model.table.runs_need_alignment;
        let unaligned = (needs_alignment && choice.kernel.reads_quads()).then(|| model.unaligned());
        let name = choice.kernel.name(sizes.data);
        Ok(Self {
            stream: stream.clone(),
            sizes,
            algorithm: match choice.parts {
                1 => name,
                parts => format!("{name} in {parts} parts"),
            },
            quad_alignment: sizes.data.size() * if needs_alignment { 4 } else { 1 },
            chosen: load(choice)?,
            unaligned: unaligned.map(load).transpose()?,
        })
    }

    pub(super) fn workspace_bytes(&self) -> usize {
        self.chosen.choice.workspace_bytes(&self.sizes)
    }

    pub(super) fn algorithm(&self) -> &str {
        &self.algorithm
    }

    /// # Safety
    ///
    /// That of [`crate::nn::Plan::queue`].
    pub(super) unsafe fn queue(&self, operands: &Operands) -> Result<()> {
        let Operands { input, filter, residual, output, workspace, .. } = *operands;
        let Self { stream, sizes, .. } = self;
        let Launch { choice, arguments, convolve, gather } = self.launch_for(operands);
        let has_quads = sizes.has_whole_output_quads();
        let allows_quads = has_quads && self.are_aligned([residual, output]);
        let finished = Results::finished(sizes, operands, allows_quads);
        let blocks = [choice.workgroups, choice.parts, choice.layers];
        let grid = Grid::new(blocks, choice.kernel.threads());
        let grid = overlapping(
            grid.shared_memory(choice.kernel.shared_memory(sizes.data)),
            stream.device(),
        );
        let Some(gather) = gather else {
            // SAFETY: the grid and the arguments were made from the same sizes, so the kernel stays
            // inside the tensors and each output has one writer. The caller vouches for the memory.
            return unsafe {
                convolve.launch(stream, grid, [&arguments.with(input, filter, finished)])
            };
        };

        let partial = Results {
            bias: 0,
            residual: 0,
            output: workspace as u64,
            activation: Activation::Identity.into(),
            part_pitch: sizes.part_pitch(),
            allows_quads: has_quads.into(),
        };
        let threads = Kernel::Gather.threads();
        let each_group = threads * if allows_quads { 4 } else { 1 };
        let second = Grid::new(sizes.output_elements().div_ceil(each_group), threads);
        let second = overlapping(second, stream.device());
        // SAFETY: as above. The first kernel writes only the workspace, which has room for every
        // part, and the second follows it on the stream.
        unsafe {
            convolve.launch(stream, grid, [&arguments.with(input, filter, partial)])?;
            gather.launch(stream, second, [&arguments.with(workspace, filter, finished)])
        }
    }

    pub(super) fn launch_for(&self, operands: &Operands) -> &Launch {
        match &self.unaligned {
            Some(launch) if !self.are_aligned([operands.input, operands.filter]) => launch,
            _ => &self.chosen,
        }
    }

    fn are_aligned(&self, addresses: [*mut c_void; 2]) -> bool {
        addresses.iter().all(|address| address.addr().is_multiple_of(self.quad_alignment))
    }
}

//! Timing every tile and split that the model weighs, beside what it expects of each. No result is
//! checked, and each timing lasts only milliseconds.

use anyhow::{Context, Result};
use rock_hip::Buffer;
use rock_kernels::DataType;
use rock_kernels::nn::{Activation, Convolution, Operands, Operation, Plan, Problem, Window};

use crate::trial::{Tensors, Trial};

/// Prints a line for each plan, and gives the time of the model's choice over that of the fastest.
pub(crate) fn time_candidates(trial: &mut Trial) -> Result<f64> {
    let (layer, stream) = (trial.layer, trial.stream().clone());
    let [input, filter, output] = layer.shapes(trial.layout);
    let [size, stride, padding, dilation] =
        [layer.size, layer.stride, layer.padding(), 1].map(|both| [both; 2]);
    let window = Window { size, stride, padding, dilation };
    let operation = Operation::Convolution(
        Convolution { filter, window, groups: 1, allows_winograd: true },
        Activation::Identity,
    );
    let problem = Problem { data: DataType::F32, input, output, operation };
    let chosen = Plan::new(&stream, &problem)?;

    let mut timings = Vec::new();
    for (plan, expected) in Plan::candidates(&stream, &problem)? {
        let mut workspace = Buffer::<u8>::zeroed(&stream, plan.workspace_bytes())?;
        let mut convolve = |tensors: &mut Tensors| {
            let operands = Operands {
                input: tensors.input.as_ptr().cast_mut().cast(),
                filter: tensors.filter.as_ptr().cast_mut().cast(),
                output: tensors.output.as_mut_ptr().cast(),
                workspace: workspace.as_mut_ptr().cast(),
                ..Operands::NONE
            };
            // SAFETY: the layer's shapes agree and are small enough, and these buffers of the
            // plan's stream have them.
            unsafe { plan.queue(&operands) }
        };
        let time = rock_kernels::tune::time(&stream, || convolve(&mut trial.tensors));
        timings.push((
            time.with_context(|| plan.algorithm().to_owned())?.as_secs_f64(),
            expected,
            plan,
        ));
    }
    timings.sort_by(|a, b| a.0.total_cmp(&b.0));

    println!("\n{}, {:?}\n{:>12} {:>12}  plan", layer.name(), trial.layout, "timed us", "model us");
    let mut loss = None;
    for (seconds, expected, plan) in &timings {
        let is_chosen = plan.algorithm() == chosen.algorithm();
        loss = loss.or(is_chosen.then_some(seconds / timings[0].0));
        let mark = if is_chosen { " (chosen)" } else { "" };
        println!("{:>12.2} {:>12.2}  {}{mark}", seconds * 1e6, expected / 1e3, plan.algorithm());
    }
    loss.context("the chosen plan is not among the candidates")
}

//! Forward convolution. Every method adds the bias and the residual, and applies the activation, as
//! it ends.

mod arguments;
mod choice;
mod implicit;
mod kernel;
mod sizes;
mod table;
#[cfg(test)]
mod tests;
mod winograd;

use std::thread;

use rock_hip::{Result, Stream};

use self::choice::Model;
use self::sizes::Sizes;
use super::{Activation, Convolution, Operands, Problem};

/// A convolution whose kernels are chosen and loaded.
#[derive(Debug)]
pub(super) struct Plan(Way);

#[derive(Debug)]
enum Way {
    Implicit(Box<implicit::Plan>),
    Winograd(Box<winograd::Plan>),
}

impl Plan {
    /// The plan that the model expects to be fastest.
    pub(super) fn new(
        stream: &Stream,
        problem: &Problem,
        convolution: Convolution,
        activation: Activation,
    ) -> Result<Self> {
        let (device, sizes) = (stream.device(), &Sizes::new(problem, convolution, activation));
        let table = &table::table_for(device.arch(), sizes.data);
        let model = Model { sizes, table, units: device.compute_units() };
        let choice = model.best();
        let passes = convolution.allows_winograd.then(|| winograd::Passes::on(device, sizes));
        Ok(Self(match passes.flatten().filter(|it| it.nanoseconds < choice.nanoseconds) {
            Some(passes) => Way::Winograd(winograd::Plan::load(stream, &model, passes)?.into()),
            None => Way::Implicit(implicit::Plan::load(stream, &model, choice)?.into()),
        }))
    }

    /// A plan for each row of the table and each split, for the direct kernel and for Winograd's
    /// method, with the nanoseconds that the model expects of it.
    pub(super) fn candidates(
        stream: &Stream,
        problem: &Problem,
        convolution: Convolution,
        activation: Activation,
    ) -> Result<Vec<(Self, f32)>> {
        let (device, sizes) = (stream.device(), &Sizes::new(problem, convolution, activation));
        let table = &table::table_for(device.arch(), sizes.data);
        let model = Model { sizes, table, units: device.compute_units() };
        let choices = table.rows.iter().flat_map(|row| model.splits(row)).chain([model.direct()]);
        let least = model.best().nanoseconds;
        // A split that is expected to take far longer is not worth timing.
        let choices = choices.filter(|it| it.parts == 1 || it.nanoseconds < 1.3 * least);
        let load = |choice| {
            let plan = implicit::Plan::load(stream, &model, choice)?;
            Ok((Self(Way::Implicit(plan.into())), choice.nanoseconds))
        };
        // Most of the time goes to compiling.
        let implicit: Vec<_> = thread::scope(|scope| {
            let threads = Vec::from_iter(choices.map(|choice| scope.spawn(move || load(choice))));
            threads.into_iter().map(|it| it.join().expect("loading does not panic")).collect()
        });
        let passes = convolution.allows_winograd.then(|| winograd::Passes::on(device, sizes));
        let winograd = passes.flatten().map(|passes| {
            let plan = winograd::Plan::load(stream, &model, passes)?;
            Ok((Self(Way::Winograd(plan.into())), passes.nanoseconds))
        });
        implicit.into_iter().chain(winograd).collect()
    }

    pub(super) fn workspace_bytes(&self) -> usize {
        match &self.0 {
            Way::Implicit(plan) => plan.workspace_bytes(),
            Way::Winograd(plan) => plan.workspace_bytes(),
        }
    }

    pub(super) fn algorithm(&self) -> &str {
        match &self.0 {
            Way::Implicit(plan) => plan.algorithm(),
            Way::Winograd(plan) => plan.algorithm(),
        }
    }

    /// # Safety
    ///
    /// That of [`super::Plan::queue`].
    pub(super) unsafe fn queue(&self, operands: &Operands) -> Result<()> {
        // SAFETY: the caller's promises are the same.
        unsafe {
            match &self.0 {
                Way::Implicit(plan) => plan.queue(operands),
                Way::Winograd(plan) => plan.queue(operands),
            }
        }
    }
}

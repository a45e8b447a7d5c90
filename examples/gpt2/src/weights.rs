//! Where a model's numbers come from.

use anyhow::{Context, Result, ensure};
use safetensors::{Dtype, SafeTensors};

/// The tensors of a GPT-2, under the names that the transformers library gives them.
#[derive(Debug)]
pub enum Weights<'a> {
    /// From a safetensors file.
    Stored(SafeTensors<'a>),
    /// Drawn at random, for timing.
    Seeded,
}

impl<'a> Weights<'a> {
    /// Reads the file's index.
    pub fn parse(file: &'a [u8]) -> Result<Self> {
        let tensors = SafeTensors::deserialize(file);
        Ok(Self::Stored(tensors.context("the weights are cut short, damaged or not safetensors")?))
    }

    /// The elements of the tensor `name`, if it has this shape.
    pub fn values(&self, name: &str, dims: &[usize]) -> Result<Vec<f32>> {
        let Self::Stored(tensors) = self else {
            let mut rng = fastrand::Rng::with_seed(
                name.bytes().fold(0, |it, byte| it << 3 ^ u64::from(byte)),
            );
            return Ok((0..dims.iter().product())
                .map(|_: usize| 0.07 * (rng.f32() - 0.5))
                .collect());
        };
        let tensor =
            tensors.tensor(name).or_else(|_| tensors.tensor(&format!("transformer.{name}")));
        let tensor = tensor.ok().with_context(|| format!("the weights lack GPT-2's {name}"))?;
        let (dtype, shape) = (tensor.dtype(), tensor.shape());
        ensure!(
            dtype == Dtype::F32 && shape == dims,
            "the weights' {name} is {dtype:?} {shape:?}, and config.json needs F32 {dims:?}"
        );
        Ok(bytemuck::pod_collect_to_vec(tensor.data()))
    }
}

//! The network, and the state of a text that it continues.

use anyhow::{Result, ensure};
use rock_array::prelude::*;
use rock_array::{Dimension, Ix1, Ix2, Ix4};
use rock_blas::Blas;
use rock_hip::{Buffer, Graph, Stream};
use rock_miopen::{Activation, Attention, LayerNorm, Layout, Over, Plan, Shape};

use crate::files::Config;
use crate::weights::Weights;

/// A row for each token.
type Rows = Array<f32, Ix2>;

/// A weight and a bias.
#[derive(Debug)]
struct Affine<D>(Array<f32, D>, Array<f32, Ix1>);

#[derive(Debug)]
struct Block {
    norms: [Affine<Ix1>; 2],
    /// To queries, keys and values; from attention; into the hidden layer; out of it.
    linear: [Affine<Ix2>; 4],
}

/// GPT-2's weights on a device.
#[derive(Debug)]
pub struct Model {
    config: Config,
    blas: Blas,
    tokens: Rows,
    positions: Rows,
    blocks: Vec<Block>,
    last_norm: Affine<Ix1>,
}

struct Loader<'a>(&'a Stream, &'a Weights<'a>);

impl Loader<'_> {
    fn array<D: Dimension>(&self, name: &str, shape: D) -> Result<Array<f32, D>> {
        let values = Buffer::upload(self.0, &self.1.values(name, shape.slice())?)?;
        let array = Array::from_buffer(values, shape)?;
        ensure!(
            array.is_finite().all().item()?,
            "the weights are damaged: {name} holds an infinity or a NaN"
        );
        Ok(array)
    }

    fn affine<D: Dimension>(&self, name: &str, shape: D) -> Result<Affine<D>> {
        let bias = self.array(&format!("{name}.bias"), Ix1(shape[shape.ndim() - 1]))?;
        Ok(Affine(self.array(&format!("{name}.weight"), shape)?, bias))
    }
}

impl Model {
    /// Uploads the weights.
    pub fn new(stream: &Stream, config: Config, weights: &Weights<'_>) -> Result<Self> {
        let (load, width) = (Loader(stream, weights), config.n_embd);
        let block = |index| {
            let norm = |name| load.affine(&format!("h.{index}.{name}"), Ix1(width));
            // Column-major, so that more workgroups share the product with one token.
            let linear = |name, from, to| -> Result<_> {
                let Affine(weight, bias) =
                    load.affine(&format!("h.{index}.{name}"), Ix2(from * width, to * width))?;
                Ok(Affine(weight.to_order(&[1, 0])?, bias))
            };
            Ok(Block {
                norms: [norm("ln_1")?, norm("ln_2")?],
                linear: [
                    linear("attn.c_attn", 1, 3)?,
                    linear("attn.c_proj", 1, 1)?,
                    linear("mlp.c_fc", 1, 4)?,
                    linear("mlp.c_proj", 4, 1)?,
                ],
            })
        };
        Ok(Self {
            blas: Blas::new(stream)?,
            tokens: load.array("wte.weight", Ix2(config.vocab_size, width))?,
            positions: load.array("wpe.weight", Ix2(config.n_positions, width))?,
            blocks: (0..config.n_layer).map(block).collect::<Result<_>>()?,
            last_norm: load.affine("ln_f", Ix1(width))?,
            config,
        })
    }

    /// Reads `prompt`, and leaves room for `more` tokens after it.
    pub fn begin(&self, prompt: &[usize], more: usize) -> Result<Text> {
        let Config { n_head, n_embd, vocab_size, .. } = self.config;
        self.config.check_room(prompt.len(), more)?;
        ensure!(
            prompt.iter().all(|&it| it < vocab_size),
            "the tokenizer has tokens that the model lacks"
        );
        let (stream, count) = (self.blas.stream(), prompt.len());
        let cache = || Array::zeros(stream, (2, n_head, count + more, n_embd / n_head));
        let mut state = State {
            caches: self.blocks.iter().map(|_| cache()).collect::<Result<_, _>>()?,
            length: Array::zeros(stream, 1)?,
            logits: Array::zeros(stream, (1, vocab_size))?,
            next: Array::zeros(stream, 1)?,
        };
        Pass::new(self, count)?.queue(&Array::upload(stream, prompt)?, &mut state)?;
        let pass = Pass::new(self, 1)?;
        let step = stream.capture(|| pass.queue(&state.next.into_expr().eval()?, &mut state))?;
        Ok(Text { state, step, left: more, has_begun: false })
    }
}

/// All that changes is on the device, so that one graph serves every token.
#[derive(Debug)]
struct State {
    /// For each block, keys and values by head and position.
    caches: Vec<Array<f32, Ix4>>,
    length: Array<usize, Ix1>,
    logits: Rows,
    next: Array<usize, Ix1>,
}

/// The plans for so many tokens at once.
struct Pass<'a> {
    model: &'a Model,
    norm: Plan<f32, LayerNorm>,
    gelu: Plan<f32, Activation>,
}

impl<'a> Pass<'a> {
    fn new(model: &'a Model, count: usize) -> Result<Self> {
        let (stream, config) = (model.blas.stream(), &model.config);
        let shape = |widths| Shape::new([count, widths * config.n_embd, 1, 1], Layout::Nchw);
        let norm =
            Plan::new(stream, LayerNorm::new(Over::Channels, config.layer_norm_epsilon), shape(1))?;
        Ok(Self { model, norm, gelu: Plan::new(stream, Activation::GeluTanh, shape(4))? })
    }

    fn queue(&self, tokens: &Array<usize, Ix1>, state: &mut State) -> rock_array::Result<()> {
        let Model { config, blas, .. } = self.model;
        let (stream, count, heads, width) =
            (blas.stream(), tokens.len(), config.n_head, config.n_embd);
        let places = (Expr::indices(stream, count) + &state.length).eval()?;
        state.length.update(|length| length + count)?;
        let embedded = self.model.tokens.select(0, Clamped(tokens));
        let mut x = (embedded + self.model.positions.select(0, Clamped(&places))).eval()?;

        let linear = |input: &Rows, Affine(weight, bias): &Affine<Ix2>| {
            let mut output = bias.view().broadcast((count, bias.len()))?.into_expr().eval()?;
            blas.gemm(1.0, input, weight, 1.0, &mut output).map(|()| output)
        };
        let add_linear = |x: &mut Rows, input: &Rows, Affine(weight, bias): &Affine<Ix2>| {
            x.update(|x| x + bias)?;
            blas.gemm(1.0, input, weight, 1.0, x)
        };
        let attention = Attention::new().causal().lengths(&state.length);
        let mut y = Array::zeros(stream, (count, width))?;
        for (Block { norms, linear: layers }, cache) in
            self.model.blocks.iter().zip(&mut state.caches)
        {
            self.norm.run(&x, &norms[0].0, &norms[0].1, &mut y)?;
            let all = linear(&y, &layers[0])?.reshape((count, 3, heads, width / heads))?;
            let (queries, new) = all.view().permuted_axes([1, 2, 0, 3])?.split_at(0, 1)?;
            cache.scatter(2, Clamped(&places), new)?;
            let (keys, values) = cache.view().split_at(0, 1)?;
            let by_head = y.view_mut().reshape((1, count, heads, width / heads))?;
            attention.run(queries, keys, values, by_head.permuted_axes([0, 2, 1, 3])?)?;
            add_linear(&mut x, &y, &layers[1])?;

            self.norm.run(&x, &norms[1].0, &norms[1].1, &mut y)?;
            let mut hidden = linear(&y, &layers[2])?;
            self.gelu.run_in_place(&mut hidden)?;
            add_linear(&mut x, &hidden, &layers[3])?;
        }
        self.norm.run(&x, &self.model.last_norm.0, &self.model.last_norm.1, &mut y)?;
        blas.gemm(1.0, y.slice(s![-1.., ..])?, self.model.tokens.t(), 0.0, &mut state.logits)?;
        state.next.assign(state.logits.argmax_axis(1))
    }
}

/// A text that is being continued. Each item is the likeliest next token.
#[derive(Debug)]
pub struct Text {
    state: State,
    step: Graph,
    left: usize,
    has_begun: bool,
}

impl Text {
    /// The logits from which the latest token was chosen, or before any, the first.
    pub fn logits(&self) -> Result<Vec<f32>> {
        Ok(self.state.logits.as_memory().download()?)
    }
}

impl Iterator for Text {
    type Item = rock_array::Result<usize>;

    fn next(&mut self) -> Option<Self::Item> {
        self.left = self.left.checked_sub(1)?;
        let queued =
            if std::mem::replace(&mut self.has_begun, true) { self.step.replay() } else { Ok(()) };
        Some(queued.and_then(|()| Ok(self.state.next.download()?[0])))
    }
}

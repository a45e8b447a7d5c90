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

/// A scale and a bias.
type Norm = [Array<f32, Ix1>; 2];

/// The input of a linear layer ends with so many ones, and the layer's matrix with its bias and rows
/// of zeros. That saves a launch for each layer, and keeps the rows aligned.
const EXTRA: usize = 4;

#[derive(Debug)]
struct Block {
    norms: [Norm; 2],
    /// To queries, keys and values; from attention; into the hidden layer; out of it.
    linear: [Rows; 4],
}

/// GPT-2's weights on a device.
#[derive(Debug)]
pub struct Model {
    config: Config,
    blas: Blas,
    tokens: Rows,
    positions: Rows,
    blocks: Vec<Block>,
    last_norm: Norm,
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

    fn norm(&self, name: &str, width: usize) -> Result<Norm> {
        let part = |part| self.array(&format!("{name}.{part}"), Ix1(width));
        Ok([part("weight")?, part("bias")?])
    }

    /// Column-major, so that more workgroups share the product with one token.
    fn linear(&self, name: &str, inputs: usize, outputs: usize) -> Result<Rows> {
        let weight = self.array(&format!("{name}.weight"), Ix2(inputs, outputs))?;
        let mut all = Array::zeros_in(self.0, (inputs + EXTRA, outputs), &[1, 0])?;
        all.view_mut().slice(s![..inputs, ..])?.assign(&weight)?;
        all.view_mut()
            .slice(s![inputs, ..])?
            .assign(&self.array(&format!("{name}.bias"), Ix1(outputs))?)?;
        Ok(all)
    }
}

impl Model {
    /// Uploads the weights.
    pub fn new(stream: &Stream, config: Config, weights: &Weights<'_>) -> Result<Self> {
        let (load, width) = (Loader(stream, weights), config.n_embd);
        let block = |index| {
            let norm = |name| load.norm(&format!("h.{index}.{name}"), width);
            let linear = |name, from, to| {
                load.linear(&format!("h.{index}.{name}"), from * width, to * width)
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
            last_norm: load.norm("ln_f", width)?,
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
        let mut pass = Pass::new(self, 1)?;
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

/// The plans and the memory for so many tokens at once.
struct Pass<'a> {
    model: &'a Model,
    norm: Plan<f32, LayerNorm>,
    gelu: Plan<f32, Activation>,
    /// For the input of most layers, the hidden layer, and the queries, keys and values.
    buffers: [Rows; 3],
}

impl<'a> Pass<'a> {
    fn new(model: &'a Model, count: usize) -> Result<Self> {
        let (stream, config) = (model.blas.stream(), &model.config);
        let shape = |widths| Shape::new([count, widths * config.n_embd, 1, 1], Layout::Nchw);
        let norm =
            Plan::new(stream, LayerNorm::new(Over::Channels, config.layer_norm_epsilon), shape(1))?;
        let ones = |widths, extra| Array::ones(stream, (count, widths * config.n_embd + extra));
        let buffers = [ones(1, EXTRA)?, ones(4, EXTRA)?, ones(3, 0)?];
        Ok(Self { model, norm, gelu: Plan::new(stream, Activation::GeluTanh, shape(4))?, buffers })
    }

    fn queue(&mut self, tokens: &Array<usize, Ix1>, state: &mut State) -> rock_array::Result<()> {
        let Model { config, blas, .. } = self.model;
        let (stream, count, heads, width) =
            (blas.stream(), tokens.len(), config.n_head, config.n_embd);
        let places = (Expr::indices(stream, count) + &state.length).eval()?;
        state.length.update(|length| length + count)?;
        let embedded = self.model.tokens.select(0, Clamped(tokens));
        let mut x = (embedded + self.model.positions.select(0, Clamped(&places))).eval()?;

        let attention = Attention::new().causal().lengths(&state.length);
        let [y, hidden, all] = &mut self.buffers;
        let (own, own_hidden) = (s![.., ..width], s![.., ..4 * width]);
        let normalise = |x: &Rows, [scale, bias]: &Norm, y: &mut Rows| {
            self.norm.run(x, scale, bias, y.view_mut().slice(own)?)
        };
        for (Block { norms, linear }, cache) in self.model.blocks.iter().zip(&mut state.caches) {
            normalise(&x, &norms[0], y)?;
            blas.gemm(1.0, &*y, &linear[0], 0.0, &mut *all)?;
            let parts = all.view().reshape((count, 3, heads, width / heads))?;
            let (queries, new) = parts.permuted_axes([1, 2, 0, 3])?.split_at(0, 1)?;
            cache.scatter(2, Clamped(&places), new)?;
            let (keys, values) = cache.view().split_at(0, 1)?;
            let by_head = y.view_mut().slice(own)?.reshape((1, count, heads, width / heads))?;
            attention.run(queries, keys, values, by_head.permuted_axes([0, 2, 1, 3])?)?;
            blas.gemm(1.0, &*y, &linear[1], 1.0, &mut x)?;

            normalise(&x, &norms[1], y)?;
            blas.gemm(1.0, &*y, &linear[2], 0.0, hidden.view_mut().slice(own_hidden)?)?;
            self.gelu.run_in_place(hidden.view_mut().slice(own_hidden)?)?;
            blas.gemm(1.0, &*hidden, &linear[3], 1.0, &mut x)?;
        }
        normalise(&x, &self.model.last_norm, y)?;
        blas.gemm(1.0, y.slice(s![-1.., ..width])?, self.model.tokens.t(), 0.0, &mut state.logits)?;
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

//! Fused scaled dot-product attention, and its gradients.

use bytemuck::Zeroable;
use rock_array::prelude::*;
use rock_array::{ArrayView, ArrayViewMut, IntoView, IntoViewMut, Ix1, Ix4, IxDyn, Pod, Value};
use rock_hip::{Buffer, Stream};
use rock_kernels::nn::attention::{ALIGNMENT, Heads, MOST_WIDTH, Task};

use crate::error::require;
use crate::operation::check_type;
use crate::tensor::MOST;
use crate::{Element, Result};

/// `softmax(scale Q Kᵀ + mask) V` for each head, in memory that is linear in the length.
///
/// Each operand's axes are batch, head, position and width, with any strides. Keys and values may
/// have fewer heads, each of which serves a group of neighbouring heads of queries. A query that
/// sees no key gives zeros.
///
/// ```
/// use rock_array::prelude::*;
/// use rock_miopen::Attention;
///
/// let stream = rock_hip::Device::best()?.stream()?;
/// let (q, k) = (Array::<f32, _>::zeros(&stream, (1, 4, 3, 8))?, Array::zeros(&stream, (1, 2, 3, 8))?);
/// let v = Array::range(&stream, 0.0, 6.0, 1.0)?.reshape((1, 2, 3, 1))?;
/// let means = Attention::new().causal().apply(&q, &k, &v)?.download()?;
/// assert_eq!(means.slice(s![0, .., 1, 0]), ndarray::array![0.5, 0.5, 3.5, 3.5]);
/// # Ok::<(), rock_miopen::Error>(())
/// ```
#[derive(Clone, Debug)]
#[doc(alias = "scaled_dot_product_attention", alias = "flash_attention")]
#[must_use]
pub struct Attention<'a, T: Element> {
    is_causal: bool,
    scale: Option<f32>,
    mask: Option<Mask<'a, T>>,
    lengths: Option<ArrayView<'a, usize, Ix1>>,
}

#[derive(Clone, Debug)]
enum Mask<'a, T: Element> {
    Visible(ArrayView<'a, Bool, IxDyn>),
    Added(ArrayView<'a, T, IxDyn>),
}

/// What [`Attention::backward`] returns: the gradient with respect to each operand.
#[derive(Debug)]
#[non_exhaustive]
pub struct AttentionGradients<T: Element> {
    /// Of the queries' shape.
    pub queries: Array<T, Ix4>,
    /// Of the keys' shape.
    pub keys: Array<T, Ix4>,
    /// Of the values' shape.
    pub values: Array<T, Ix4>,
}

impl<T: Element + Value> Default for Attention<'_, T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a, T: Element + Value> Attention<'a, T> {
    /// Every query sees every key, and the scale is one over the root of their width.
    pub fn new() -> Self {
        Self { is_causal: false, scale: None, mask: None, lengths: None }
    }

    /// Hides the keys after each query. The last query is level with the last key, as a key-value
    /// cache needs; PyTorch's `is_causal` makes the first ones level instead.
    pub fn causal(self) -> Self {
        Self { is_causal: true, ..self }
    }

    /// The factor of the products, which is positive.
    pub fn scale(self, scale: f32) -> Self {
        Self { scale: Some(scale), ..self }
    }

    /// Hides the keys where `visible` is false. It is broadcast to batch, head, query and key, and
    /// replaces any [`bias`](Self::bias).
    pub fn mask(self, visible: impl IntoView<'a, Bool>) -> Self {
        Self { mask: Some(Mask::Visible(visible.into_view().into_dyn())), ..self }
    }

    /// Adds `bias` to the scaled products, where minus infinity hides a key. It is broadcast as a
    /// [`mask`](Self::mask) is, and replaces any.
    pub fn bias(self, bias: impl IntoView<'a, T>) -> Self {
        Self { mask: Some(Mask::Added(bias.into_view().into_dyn())), ..self }
    }

    /// Ends each item's keys after so many, if it has more. The rest are never read. The numbers
    /// are on the device, so one graph serves a cache as it fills.
    pub fn lengths(self, lengths: impl IntoView<'a, usize, Dim = Ix1>) -> Self {
        Self { lengths: Some(lengths.into_view()), ..self }
    }

    /// Queues the attention into a new array.
    pub fn apply<'b>(
        &self,
        queries: impl IntoView<'b, T, Dim = Ix4>,
        keys: impl IntoView<'b, T, Dim = Ix4>,
        values: impl IntoView<'b, T, Dim = Ix4>,
    ) -> Result<Array<T, Ix4>> {
        let call = self.call([queries.into_view(), keys.into_view(), values.into_view()])?;
        // SAFETY: it is returned only once a write of each element has been queued.
        let mut output = unsafe { Array::uninit(call.stream, call.output) }?;
        call.forward(output.view_mut(), 0).map(|()| output)
    }

    /// Queues the attention into `output`, which has the queries' shape with the values' width.
    pub fn run<'b>(
        &self,
        queries: impl IntoView<'b, T, Dim = Ix4>,
        keys: impl IntoView<'b, T, Dim = Ix4>,
        values: impl IntoView<'b, T, Dim = Ix4>,
        output: impl IntoViewMut<'b, T, Dim = Ix4>,
    ) -> Result<()> {
        let call = self.call([queries.into_view(), keys.into_view(), values.into_view()])?;
        let output = output.into_view_mut();
        call.check_like_output("output", &output.view())?;
        call.forward(output, 0)
    }

    /// Queues the gradients, given that with respect to the output. It computes the forward pass
    /// again, so its memory is linear too. A bias gets no gradient.
    pub fn backward<'b>(
        &self,
        queries: impl IntoView<'b, T, Dim = Ix4>,
        keys: impl IntoView<'b, T, Dim = Ix4>,
        values: impl IntoView<'b, T, Dim = Ix4>,
        output_gradient: impl IntoView<'b, T, Dim = Ix4>,
    ) -> Result<AttentionGradients<T>> {
        let inputs = [queries.into_view(), keys.into_view(), values.into_view()];
        let (call, gradient) = (self.call(inputs)?, output_gradient.into_view());
        call.check_like_output("output's gradient", &gradient)?;
        let stream = call.stream;
        let mut output = Array::zeros(stream, call.output)?;
        let mut statistics = Buffer::<f32>::zeroed(stream, output.len() / call.output[3] * 2)?;
        let mut task = call.task;
        task.statistics = statistics.as_mut_ptr() as u64;
        call.forward(output.view_mut(), task.statistics)?;
        let deltas = (output.cast::<f32>() * gradient.cast::<f32>()).sum_axis(3).eval()?;
        task.deltas = deltas.as_ptr() as u64;

        let gradient = Aligned::new(gradient)?;
        let [queries, keys, values] = inputs.each_ref().map(padded_zeros);
        let all = [queries?, keys?, values?];
        let [queries, keys, values] = all.each_ref().map(|it| heads(&it.view()));
        task.gradients = [heads(&gradient.view()), queries, keys, values];
        if !output.is_empty() {
            // SAFETY: as in `forward`. The gradients are new, and are padded as their operands are.
            unsafe { task.backward(stream, T::KIND) }?;
        }
        let trim = |padded: Array<T, Ix4>, input: ArrayView<'_, T, Ix4>| match input.shape()[3] {
            width if width == padded.shape()[3] => Ok(padded),
            width => padded.slice(s![.., .., .., ..width])?.to_owned(),
        };
        let [queries, keys, values] = all;
        let (queries, keys) = (trim(queries, inputs[0])?, trim(keys, inputs[1])?);
        Ok(AttentionGradients { queries, keys, values: trim(values, inputs[2])? })
    }

    fn call<'b>(&self, inputs: [ArrayView<'b, T, Ix4>; 3]) -> Result<Call<'b, T>> {
        check_type(T::KIND)?;
        let (stream, [q, k, v]) = (inputs[0].owner(), inputs.each_ref().map(dims));
        let shapes = || format!("the queries are {q:?}, the keys {k:?} and the values {v:?}");
        require!(
            q[0] == k[0] && k[..3] == v[..3] && q[3] == k[3],
            Shape,
            "{}: all need one batch, queries the keys' width, and values the keys' heads and length",
            shapes()
        );
        require!(
            k[1] > 0 && q[1].is_multiple_of(k[1]),
            Shape,
            "{}: the keys' heads must divide the queries'",
            shapes()
        );
        require!(q[3] > 0 && v[3] > 0, Shape, "{}: a head has no width", shapes());
        require!(
            q[3].max(v[3]) <= MOST_WIDTH && q.iter().chain(&k).all(|&len| len <= MOST),
            TooLarge,
            "{}: a head may be {MOST_WIDTH} wide, and another axis {MOST} long",
            shapes()
        );
        let scale = self.scale.unwrap_or((q[3] as f32).sqrt().recip());
        require!(
            scale > 0.0 && scale < f32::MAX / 2.0,
            InvalidInput,
            "attention's scale is {scale}, and must be positive and finite"
        );
        check_stream("keys", inputs[1].stream(), stream)?;
        check_stream("values", inputs[2].stream(), stream)?;

        let mut task = Task::zeroed();
        [task.items, task.heads, task.queries, task.keys, task.group] =
            [q[0], q[1], q[2], k[2], q[1] / k[1]].map(|len| len as u32);
        task.widths = [q[3], v[3]].map(|width| padded::<T>(width) as u32);
        (task.is_causal, task.scale) = (self.is_causal.into(), scale);
        let scores = [q[0], q[1], q[2], k[2]];
        match &self.mask {
            Some(Mask::Visible(mask)) => add_mask(&mut task, 1, mask, scores, stream)?,
            Some(Mask::Added(bias)) => add_mask(&mut task, 2, bias, scores, stream)?,
            None => {}
        }
        if let Some(lengths) = self.lengths {
            check_stream("lengths", lengths.stream(), stream)?;
            let lengths = lengths.broadcast(q[0])?;
            (task.lengths, task.lengths_stride) =
                (lengths.as_ptr() as u64, lengths.strides()[0] as i64);
        }
        let [queries, keys, values] = inputs.map(Aligned::new);
        let inputs = [queries?, keys?, values?];
        task.operands.iter_mut().zip(&inputs).for_each(|(to, input)| *to = heads(&input.view()));
        Ok(Call { task, stream, output: [q[0], q[1], q[2], v[3]], _inputs: inputs })
    }
}

/// A task that has been checked and has all but its outputs, with the memory that it points to.
struct Call<'b, T: Element> {
    task: Task,
    stream: &'b Stream,
    output: [usize; 4],
    _inputs: [Aligned<'b, T>; 3],
}

impl<T: Element> Call<'_, T> {
    fn check_like_output(&self, name: &str, given: &ArrayView<'_, T, Ix4>) -> Result<()> {
        let (found, needed) = (dims(given), self.output);
        require!(found == needed, Shape, "the {name} is {found:?}, and must be {needed:?}");
        check_stream(name, given.stream(), self.stream)
    }

    /// `output` has the right shape and stream. `statistics` is null, or has two `f32` for each query.
    fn forward(&self, mut output: ArrayViewMut<'_, T, Ix4>, statistics: u64) -> Result<()> {
        if output.is_empty() {
            return Ok(());
        }
        let is_direct = is_aligned(&output.view());
        let padded = (!is_direct).then(|| padded_zeros(&output.view())).transpose()?;
        let mut task = self.task;
        task.operands[3] = heads(&padded.as_ref().map_or(output.view(), Array::view));
        task.statistics = statistics;
        // SAFETY: the shapes agree, the rows are aligned, and all memory is this stream's, which
        // frees it in order. The output is borrowed mutably.
        unsafe { task.forward(self.stream, T::KIND) }?;
        padded.map_or(Ok(()), |it| output.assign(it.slice(s![.., .., .., ..self.output[3]])?))
    }
}

/// An input whose rows the kernels can read: itself, or a padded copy.
enum Aligned<'b, T: Pod> {
    Given(ArrayView<'b, T, Ix4>),
    Copied(Array<T, Ix4>),
}

impl<'b, T: Pod> Aligned<'b, T> {
    fn new(view: ArrayView<'b, T, Ix4>) -> Result<Self> {
        if is_aligned(&view) {
            return Ok(Self::Given(view));
        }
        let mut copy = padded_zeros(&view)?;
        copy.view_mut().slice(s![.., .., .., ..view.shape()[3]])?.assign(view)?;
        Ok(Self::Copied(copy))
    }

    fn view(&self) -> ArrayView<'_, T, Ix4> {
        match self {
            Self::Given(view) => *view,
            Self::Copied(copy) => copy.view(),
        }
    }
}

fn dims<T: Pod>(view: &ArrayView<'_, T, Ix4>) -> [usize; 4] {
    std::array::from_fn(|axis| view.shape()[axis])
}

fn padded<T>(width: usize) -> usize {
    width.next_multiple_of(ALIGNMENT / size_of::<T>())
}

fn padded_zeros<T: Pod>(like: &ArrayView<'_, T, Ix4>) -> Result<Array<T, Ix4>> {
    let [items, heads, rows, width] = dims(like);
    Array::zeros(like.stream(), (items, heads, rows, padded::<T>(width)))
}

fn is_aligned<T: Pod>(view: &ArrayView<'_, T, Ix4>) -> bool {
    let (shape, strides) = (view.shape(), view.strides());
    let steps = (0..3).filter(|&axis| shape[axis] > 1).map(|axis| strides[axis].unsigned_abs());
    strides[3] == 1
        && view.as_ptr().addr().is_multiple_of(ALIGNMENT)
        && steps.chain([shape[3]]).all(|len| padded::<T>(len) == len)
}

fn heads<T: Pod>(view: &ArrayView<'_, T, Ix4>) -> Heads {
    let strides = std::array::from_fn(|axis| view.strides()[axis] as i64);
    Heads { origin: view.as_ptr() as u64, strides }
}

fn add_mask<M: Pod>(
    task: &mut Task,
    kind: u32,
    mask: &ArrayView<'_, M, IxDyn>,
    scores: [usize; 4],
    stream: &Stream,
) -> Result<()> {
    check_stream("mask", mask.stream(), stream)?;
    let mask = mask.clone().broadcast(scores)?;
    (task.operands[4], task.mask_column, task.mask_kind) =
        (heads(&mask), mask.strides()[3] as i64, kind);
    Ok(())
}

fn check_stream(name: &str, owner: &Stream, stream: &Stream) -> Result<()> {
    require!(
        owner == stream,
        WrongStream,
        "the queries and the {name} belong to different streams; use `move_to`"
    );
    Ok(())
}

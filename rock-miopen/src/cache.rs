//! The keys and values of the positions that have been seen.

use rock_array::{Array, ArrayView, IntoView, Ix4, s};
use rock_hip::Stream;

use crate::error::require;
use crate::{Element, Result};

/// A key-value cache for [`Attention`](crate::Attention), which grows as a `Vec` does.
///
/// ```
/// use rock_array::Array;
/// use rock_miopen::{Attention, KvCache};
///
/// let stream = rock_hip::Device::best()?.stream()?;
/// let mut cache = KvCache::<f32>::new(&stream, [1, 2, 0, 8])?;
/// for length in [5, 1, 1] {
///     let x = Array::ones(&stream, (1, 2, length, 8))?;
///     cache.append(&x, &x)?;
///     Attention::new().causal().apply(&x, cache.keys(), cache.values())?;
/// }
/// assert_eq!(cache.len(), 7);
/// # Ok::<(), rock_miopen::Error>(())
/// ```
///
/// Its length is on the host, so a graph cannot grow it. There, `scatter` into arrays of a fixed
/// size, and give attention their [`lengths`](crate::Attention::lengths).
#[derive(Clone, Debug)]
pub struct KvCache<T: Element> {
    /// Keys and values.
    arrays: [Array<T, Ix4>; 2],
    len: usize,
}

impl<T: Element> KvCache<T> {
    /// An empty cache for this batch, these heads, room for so many positions, and this width.
    pub fn new(stream: &Stream, shape: [usize; 4]) -> Result<Self> {
        Ok(Self { arrays: [Array::zeros(stream, shape)?, Array::zeros(stream, shape)?], len: 0 })
    }

    /// The number of positions.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no positions.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Forgets the positions from `len` on.
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    /// The keys so far.
    pub fn keys(&self) -> ArrayView<'_, T, Ix4> {
        self.filled(0)
    }

    /// The values so far.
    pub fn values(&self) -> ArrayView<'_, T, Ix4> {
        self.filled(1)
    }

    /// Queues a copy of more positions to the end. On failure, it holds what it held.
    pub fn append<'a>(
        &mut self,
        keys: impl IntoView<'a, T, Dim = Ix4>,
        values: impl IntoView<'a, T, Dim = Ix4>,
    ) -> Result<()> {
        let (new, stream) = ([keys.into_view(), values.into_view()], self.arrays[0].stream());
        let [items, heads, room, width] = std::array::from_fn(|it| self.arrays[0].shape()[it]);
        let [k, v] = new.each_ref().map(|it| it.shape());
        require!(
            k == v && k == [items, heads, k[2], width],
            Shape,
            "the keys are {k:?} and the values {v:?}, and both must be [{items}, {heads}, n, {width}]"
        );
        require!(
            !stream.is_recording(),
            Capturing,
            "cannot append to a `KvCache` during a capture; use `scatter` and `Attention::lengths`"
        );
        let (start, end) = (self.len, self.len + k[2]);
        if end > room {
            let mut larger = Self::new(stream, [items, heads, end.max(2 * room), width])?;
            larger.append(self.keys(), self.values())?;
            *self = larger;
        }
        for (array, new) in self.arrays.iter_mut().zip(new) {
            array.view_mut().slice(s![.., .., start..end, ..])?.assign(new)?;
        }
        self.len = end;
        Ok(())
    }

    fn filled(&self, which: usize) -> ArrayView<'_, T, Ix4> {
        self.arrays[which].slice(s![.., .., ..self.len, ..]).expect("the length fits the room")
    }
}

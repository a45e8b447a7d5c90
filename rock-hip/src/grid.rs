//! The shape of a launch.

/// A size in three dimensions, made from a `u32`, `usize` or `i32`, or an array of two or three.
///
/// A number that is negative or does not fit in 32 bits becomes `u32::MAX`, which a launch refuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dim3(pub [u32; 3]);

impl Dim3 {
    #[inline]
    fn of<T: TryInto<u32>, const N: usize>(given: [T; N]) -> Self {
        let mut sides = [1; 3];
        sides[..N].copy_from_slice(&given.map(|side| side.try_into().unwrap_or(u32::MAX)));
        Self(sides)
    }
}

// `i32` is the type that a literal takes.
macro_rules! dim3_from {
    ($($type:ty),*) => {$(
        impl From<$type> for Dim3 {
            #[inline]
            fn from(x: $type) -> Self {
                Self::of([x])
            }
        }

        impl From<[$type; 2]> for Dim3 {
            #[inline]
            fn from(sides: [$type; 2]) -> Self {
                Self::of(sides)
            }
        }

        impl From<[$type; 3]> for Dim3 {
            #[inline]
            fn from(sides: [$type; 3]) -> Self {
                Self::of(sides)
            }
        }
    )*};
}

dim3_from!(u32, usize, i32);

/// The shape of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    pub(crate) blocks: [u32; 3],
    pub(crate) threads: [u32; 3],
    pub(crate) shared_memory: u32,
    /// See [`crate::library::overlapping`].
    pub(crate) overlaps: bool,
}

impl Grid {
    /// A grid of `blocks`, each of `threads`. A grid with no blocks launches nothing.
    #[inline]
    pub fn new(blocks: impl Into<Dim3>, threads: impl Into<Dim3>) -> Self {
        let (blocks, threads) = (blocks.into().0, threads.into().0);
        Self { blocks, threads, shared_memory: 0, overlaps: false }
    }

    /// The fewest blocks of `threads` that give each of `count` elements a thread.
    ///
    /// ```
    /// use rock_hip::Grid;
    ///
    /// assert_eq!(Grid::covering(1000, 256), Grid::new(4, 256));
    /// ```
    #[inline]
    pub fn covering(count: usize, threads: u32) -> Self {
        Self::new(count.div_ceil(threads.max(1) as usize), threads)
    }

    /// Gives each block this many bytes of dynamic shared memory.
    #[must_use]
    pub fn shared_memory(self, bytes: u32) -> Self {
        Self { shared_memory: bytes, ..self }
    }
}

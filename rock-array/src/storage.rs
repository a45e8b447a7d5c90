//! The memory behind an array: owned, shared or borrowed exclusively.

use rock_hip::{Buffer, Error, Pod, Slice};

use self::sealed::{Memory, Sealed, Split};

/// A [`Buffer`], a [`Slice`] or an [`Exclusive`].
pub trait Storage: Sealed<<Self as Storage>::Element> {
    /// What it holds.
    type Element: Pod;
}

/// Borrowed [`Storage`]: a [`Slice`] or an [`Exclusive`].
pub trait View: Storage + Split {}

/// The storage of a mutable view: memory in which no other view reaches this one's elements.
///
/// The halves of a split array may interleave, so this is not a [`SliceMut`](rock_hip::SliceMut).
#[derive(Debug)]
pub struct Exclusive<'a, T: Pod>(pub(crate) Slice<'a, T>);

pub(crate) mod sealed {
    use super::{Buffer, Error, Pod, Slice};

    /// All of a storage. Only this crate may look inside, since parts may be another view's.
    #[derive(Debug)]
    pub struct Memory<'a, T: Pod>(pub(crate) Slice<'a, T>);

    pub trait Sealed<T: Pod>: Sized {
        fn memory(&self) -> Memory<'_, T>;

        /// The buffer, if it is owned and no graph can still write it.
        fn into_owned(self) -> Result<Buffer<T>, Self> {
            Err(self)
        }

        /// Has `error` keep what `rebuild` makes of the buffer, if it is owned.
        fn give_back<A: Send + 'static>(
            self,
            error: Error,
            _rebuild: impl FnOnce(Buffer<T>) -> A,
        ) -> Error {
            error
        }
    }

    pub trait Split: Sized {
        /// The same memory twice, for two layouts that share no element.
        fn twice(self) -> (Self, Self);
    }
}

impl<T: Pod> Storage for Buffer<T> {
    type Element = T;
}

impl<T: Pod> Sealed<T> for Buffer<T> {
    #[inline]
    fn memory(&self) -> Memory<'_, T> {
        Memory(self.as_slice())
    }

    fn into_owned(self) -> Result<Self, Self> {
        if self.is_in_graph() { Err(self) } else { Ok(self) }
    }

    fn give_back<A: Send + 'static>(self, error: Error, rebuild: impl FnOnce(Self) -> A) -> Error {
        error.with_input(rebuild(self))
    }
}

impl<T: Pod> Storage for Slice<'_, T> {
    type Element = T;
}

impl<T: Pod> Sealed<T> for Slice<'_, T> {
    #[inline]
    fn memory(&self) -> Memory<'_, T> {
        Memory(*self)
    }
}

impl<T: Pod> View for Slice<'_, T> {}

impl<T: Pod> Split for Slice<'_, T> {
    fn twice(self) -> (Self, Self) {
        (self, self)
    }
}

impl<T: Pod> Storage for Exclusive<'_, T> {
    type Element = T;
}

impl<T: Pod> Sealed<T> for Exclusive<'_, T> {
    #[inline]
    fn memory(&self) -> Memory<'_, T> {
        Memory(self.0)
    }
}

impl<T: Pod> View for Exclusive<'_, T> {}

impl<T: Pod> Split for Exclusive<'_, T> {
    fn twice(self) -> (Self, Self) {
        (Self(self.0), Self(self.0))
    }
}

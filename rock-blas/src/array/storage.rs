//! The memory behind a matrix or vector: owned, shared or borrowed exclusively.

use rock_hip::{Buffer, Slice, SliceMut};

use crate::Element;

#[allow(unreachable_pub)]
pub trait Sealed {}

/// A [`Buffer`], a [`Slice`] or an [`Exclusive`].
pub trait Storage: Sealed + Sized {
    /// What it holds.
    type Element: Element;

    #[doc(hidden)]
    fn memory(&self) -> Memory<'_, Self::Element>;

    #[doc(hidden)]
    fn into_owned(self) -> Result<Buffer<Self::Element>, Self> {
        Err(self)
    }
}

/// All of a storage. Only this crate may look inside, since parts may be another view's.
#[derive(Debug)]
#[allow(unreachable_pub)]
pub struct Memory<'a, T: Element>(pub(crate) Slice<'a, T>);

/// Borrowed [`Storage`]: a [`Slice`] or an [`Exclusive`].
pub trait View: Storage {
    /// The same memory twice, for two layouts that share no element.
    #[doc(hidden)]
    fn twice(self) -> (Self, Self);
}

/// The storage of a mutable view: memory of which no other view reaches this one's elements.
///
/// The halves of a split matrix interleave, so this is no [`SliceMut`].
#[derive(Debug)]
pub struct Exclusive<'a, T: Element>(pub(crate) Slice<'a, T>);

impl<'a, T: Element> Exclusive<'a, T> {
    pub(crate) fn new(slice: SliceMut<'a, T>) -> Self {
        Self(slice.into())
    }
}

impl<T: Element> Sealed for Buffer<T> {}

impl<T: Element> Storage for Buffer<T> {
    type Element = T;

    fn memory(&self) -> Memory<'_, T> {
        Memory(self.as_slice())
    }

    fn into_owned(self) -> Result<Self, Self> {
        Ok(self)
    }
}

impl<T: Element> Sealed for Slice<'_, T> {}

impl<T: Element> Storage for Slice<'_, T> {
    type Element = T;

    fn memory(&self) -> Memory<'_, T> {
        Memory(*self)
    }
}

impl<T: Element> View for Slice<'_, T> {
    fn twice(self) -> (Self, Self) {
        (self, self)
    }
}

impl<T: Element> Sealed for Exclusive<'_, T> {}

impl<T: Element> Storage for Exclusive<'_, T> {
    type Element = T;

    fn memory(&self) -> Memory<'_, T> {
        Memory(self.0)
    }
}

impl<T: Element> View for Exclusive<'_, T> {
    fn twice(self) -> (Self, Self) {
        (Self(self.0), Self(self.0))
    }
}

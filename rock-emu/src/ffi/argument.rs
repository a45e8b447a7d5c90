//! Pointers from C, as types that carry the promises of HIP's interface.
//!
//! Rust code cannot make one that is not null. Holding one therefore means that a C caller passed
//! it, and so vouched that it is null or valid for what HIP documents the parameter to be.

use std::ffi::{CStr, c_char};
use std::{ptr, slice};

use crate::error::{Result, Status, valid};

/// Where a result goes.
#[repr(transparent)]
pub(super) struct Out<T>(*mut T);

impl<T> Out<T> {
    pub(super) const NULL: Self = Self(ptr::null_mut());

    pub(super) fn is_null(&self) -> bool {
        self.0.is_null()
    }

    pub(super) fn set(&self, value: T) -> Result {
        self.set_with(|| Ok(value))
    }

    /// Checks the pointer before making the value, so that nothing is made only to be lost.
    pub(super) fn set_with(&self, make: impl FnOnce() -> Result<T>) -> Result {
        valid(!self.is_null())?;
        self.set_if_wanted(make()?);
        Ok(())
    }

    pub(super) fn set_if_wanted(&self, value: T) {
        if !self.is_null() {
            // SAFETY: the caller passed room for a `T`.
            unsafe { self.0.write_unaligned(value) }
        }
    }

    /// Reads a parameter that is both input and output.
    pub(super) fn get(&self) -> Result<T>
    where
        T: Copy,
    {
        In(self.0).get()
    }

    /// # Safety
    ///
    /// The caller must have passed room for as many elements as `values` yields.
    pub(super) unsafe fn set_all(&self, values: impl Iterator<Item = T>) {
        for (index, value) in values.enumerate() {
            // SAFETY: there is room, as promised.
            unsafe { self.0.add(index).write_unaligned(value) }
        }
    }

    /// # Safety
    ///
    /// HIP must define this use of the parameter to point to a `U`.
    pub(super) unsafe fn cast<U>(&self) -> Out<U> {
        Out(self.0.cast())
    }
}

impl Out<c_char> {
    /// Writes as much of `text` as fits in `capacity` bytes, and fails if that is not all of it.
    ///
    /// # Safety
    ///
    /// `capacity` must be the size that the caller gave for the buffer.
    pub(super) unsafe fn set_text(&self, text: &str, capacity: i32) -> Result {
        valid(!self.is_null() && capacity > 0)?;
        let bytes = text.bytes().take(capacity as usize - 1).chain([0]);
        // SAFETY: these are at most `capacity` bytes.
        unsafe { self.set_all(bytes.map(|byte| byte as c_char)) };
        valid(text.len() < capacity as usize)
    }
}

/// An input.
#[repr(transparent)]
pub(super) struct In<T>(*const T);

impl<T> In<T> {
    pub(super) const NULL: Self = Self(ptr::null());

    /// # Safety
    ///
    /// `pointer` must come from a structure that C passed, with the same promise as a parameter.
    pub(super) unsafe fn nested(pointer: *const T) -> Self {
        Self(pointer)
    }

    pub(super) fn is_null(&self) -> bool {
        self.0.is_null()
    }

    pub(super) fn get(&self) -> Result<T>
    where
        T: Copy,
    {
        valid(!self.is_null())?;
        // SAFETY: the caller passed a `T`.
        Ok(unsafe { self.0.read_unaligned() })
    }

    /// # Safety
    ///
    /// The caller must have passed `count` elements, unless the pointer is null.
    pub(super) unsafe fn slice(&self, count: usize) -> Result<&[T]> {
        if count == 0 {
            return Ok(&[]);
        }
        valid(!self.is_null() && self.0.is_aligned())?;
        // SAFETY: the elements are there, as promised.
        Ok(unsafe { slice::from_raw_parts(self.0, count) })
    }
}

/// A C string.
#[repr(transparent)]
pub(super) struct Text(*const c_char);

impl Text {
    pub(super) fn as_ptr(&self) -> *const c_char {
        self.0
    }

    /// The string, which must not be empty.
    pub(super) fn get(&self) -> Result<&CStr> {
        // SAFETY: the caller passed a C string.
        let text = (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) });
        Ok(text.filter(|text| !text.is_empty()).ok_or(Status::hipErrorInvalidValue)?)
    }
}

/// An address that the entry point itself does not follow.
pub(super) type Address = usize;

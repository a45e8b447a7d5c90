//! Handles are numbers that are never reused, so a stale or invented one is an error, not a crash.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{cmp, fmt};

use crate::error::{Result, Status};

/// Names a `T`. C sees it as an opaque pointer.
#[repr(transparent)]
pub(crate) struct Handle<T>(usize, PhantomData<fn() -> T>);

impl<T> Handle<T> {
    pub(crate) const NULL: Self = Self::from_raw(0);

    pub(crate) const fn from_raw(raw: usize) -> Self {
        Self(raw, PhantomData)
    }

    /// Later handles compare greater. All are aligned like pointers, for programs that tag them.
    pub(crate) fn fresh() -> Self {
        static NEXT: AtomicUsize = AtomicUsize::new(0x100);
        Self::from_raw(NEXT.fetch_add(16, Ordering::Relaxed))
    }

    pub(crate) fn raw(self) -> usize {
        self.0
    }
}

// Deriving these would demand the same traits of `T`.
impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<T> {}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Handle<T> {}

impl<T> PartialOrd for Handle<T> {
    fn partial_cmp(&self, other: &Self) -> Option<cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Ord for Handle<T> {
    fn cmp(&self, other: &Self) -> cmp::Ordering {
        self.0.cmp(&other.0)
    }
}

impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x}", self.0)
    }
}

/// The live objects of one kind.
#[derive(Clone)]
pub(crate) struct Table<T> {
    objects: BTreeMap<Handle<T>, T>,
    /// What HIP answers to a handle that names none of them.
    missing: Status,
}

impl<T> Table<T> {
    pub(crate) fn new(missing: Status) -> Self {
        Self { objects: BTreeMap::new(), missing }
    }

    pub(crate) fn insert(&mut self, object: T) -> Handle<T> {
        let handle = Handle::fresh();
        self.objects.insert(handle, object);
        handle
    }

    pub(crate) fn get(&self, handle: Handle<T>) -> Result<&T> {
        Ok(self.objects.get(&handle).ok_or(self.missing)?)
    }

    pub(crate) fn get_mut(&mut self, handle: Handle<T>) -> Result<&mut T> {
        Ok(self.objects.get_mut(&handle).ok_or(self.missing)?)
    }

    pub(crate) fn remove(&mut self, handle: Handle<T>) -> Result<T> {
        Ok(self.objects.remove(&handle).ok_or(self.missing)?)
    }

    pub(crate) fn retain(&mut self, mut keep: impl FnMut(&T) -> bool) {
        self.objects.retain(|_, object| keep(object));
    }

    /// In order of creation.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (Handle<T>, &T)> {
        self.objects.iter().map(|(handle, object)| (*handle, object))
    }

    pub(crate) fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.objects.values_mut()
    }

    /// The oldest object that `matches`.
    pub(crate) fn find(&self, mut matches: impl FnMut(&T) -> bool) -> Option<Handle<T>> {
        self.iter().find(|(_, object)| matches(object)).map(|(handle, _)| handle)
    }
}

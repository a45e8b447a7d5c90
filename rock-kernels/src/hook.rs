//! Leaving a thread's GEMMs to rocBLAS's own kernels, instead of rock's hook and shim.
//!
//! A process may hold several copies: the program's, a plug-in's and the shim's. One may forward a
//! call that rocBLAS then offers to another, so a `thread_local!` would not do. They share a
//! pthread key instead. A program exports no symbols, so each copy makes its slot for the key known
//! through an ELF note.

use std::ffi::{c_int, c_void};
use std::marker::PhantomData;
use std::sync::atomic::{AtomicU32, Ordering};
use std::{ptr, slice};

/// Runs `work`, and leaves each GEMM that it asks of rocBLAS on this thread to rocBLAS's own kernels.
///
/// This holds for every copy of the hook in the process, and for a preloaded shim.
///
/// ```
/// # fn call_rocblas() -> f32 { 1.0 }
/// let control = rock_kernels::hook::bypass(call_rocblas);
/// ```
pub fn bypass<R>(work: impl FnOnce() -> R) -> R {
    let _diversion = Route::Bypassed.take();
    work()
}

/// Where a thread's GEMMs go. Copies from other releases read these numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// To rock's kernels.
    Usual = 0,
    /// To rocBLAS's, because the program asked for that.
    Bypassed = 1,
    /// To rocBLAS's, because the shim has passed a call on, and has logged it.
    Forwarded = 2,
}

/// Restores its thread's earlier route when dropped.
#[derive(Debug)]
pub struct Diversion {
    earlier: Route,
    thread: PhantomData<*const ()>,
}

impl Route {
    /// The route now in force.
    pub fn of_this_thread() -> Self {
        // SAFETY: the key is never deleted.
        match key().map_or(0, |key| unsafe { libc::pthread_getspecific(key) }.addr()) {
            0 => Self::Usual,
            1 => Self::Bypassed,
            _ => Self::Forwarded,
        }
    }

    /// Sends this thread's GEMMs this way while the result lives.
    #[must_use]
    pub fn take(self) -> Diversion {
        let earlier = Self::of_this_thread();
        self.set();
        Diversion { earlier, thread: PhantomData }
    }

    fn set(self) {
        if let Some(key) = key() {
            // SAFETY: the key is never deleted, and has no destructor to read the value.
            unsafe { libc::pthread_setspecific(key, ptr::without_provenance(self as usize)) };
        }
    }
}

impl Drop for Diversion {
    fn drop(&mut self) {
        self.earlier.set();
    }
}

/// The process's key plus one, or 0 until it is agreed.
static SLOT: AtomicU32 = AtomicU32::new(0);

/// A note's three sizes and its name, as written below. The distance to the slot follows.
const NOTE: [u32; 5] = [5, 4, 1, u32::from_ne_bytes(*b"rock"), 0];

std::arch::global_asm!(
    ".pushsection .note.rock.route, \"a\", %note",
    ".balign 4",
    ".long 5, 4, 1",
    ".asciz \"rock\"",
    ".balign 4",
    ".long {slot} - .",
    ".popsection",
    slot = sym SLOT,
);

/// `None` only if the process has used up its keys.
fn key() -> Option<libc::pthread_key_t> {
    SLOT.load(Ordering::Acquire).checked_sub(1).or_else(agree)
}

/// Offers a new key to every copy, in the order they were loaded. The first copy's slot decides
/// between rivals, and its value is carried on to the others.
#[cold]
fn agree() -> Option<libc::pthread_key_t> {
    let mut offer = 0;
    // SAFETY: the pointer is to a live key.
    if unsafe { libc::pthread_key_create(&mut offer, None) } != 0 {
        return None;
    }
    let mut agreed = offer + 1;
    // SAFETY: `visit` takes its last argument for this integer, which outlives the call.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut agreed).cast()) };
    // In case a linker has dropped our own note.
    settle(&SLOT, &mut agreed);
    Some(agreed - 1)
}

fn settle(slot: &AtomicU32, agreed: &mut u32) {
    if let Err(earlier) = slot.compare_exchange(0, *agreed, Ordering::AcqRel, Ordering::Acquire) {
        *agreed = earlier;
    }
}

/// # Safety
///
/// It is called by `dl_iterate_phdr`, which keeps `object` loaded, and `agreed` points to a `u32`.
unsafe extern "C" fn visit(
    object: *mut libc::dl_phdr_info,
    _: usize,
    agreed: *mut c_void,
) -> c_int {
    // SAFETY: the caller's promise.
    let (object, agreed) = unsafe { (&*object, &mut *agreed.cast::<u32>()) };
    // SAFETY: the loader describes the object's headers.
    let headers = unsafe { slice::from_raw_parts(object.dlpi_phdr, object.dlpi_phnum.into()) };
    for notes in headers.iter().filter(|it| it.p_type == libc::PT_NOTE && it.p_align >= 4) {
        // Tools that patch libraries can leave a header for notes that are no longer mapped.
        let holds_them = |it: &libc::Elf64_Phdr| {
            it.p_type == libc::PT_LOAD
                && it.p_vaddr <= notes.p_vaddr
                && notes.p_vaddr + notes.p_memsz <= it.p_vaddr + it.p_memsz
        };
        let start = object.dlpi_addr.wrapping_add(notes.p_vaddr) as *const u32;
        if !start.is_aligned() || !headers.iter().any(holds_them) {
            continue;
        }
        // SAFETY: the notes are mapped and aligned, and nothing writes to them.
        let words = unsafe { slice::from_raw_parts(start, notes.p_memsz as usize / 4) };
        for note in words.windows(NOTE.len() + 1).filter(|note| note.starts_with(&NOTE)) {
            let distance = &note[NOTE.len()];
            let slot =
                ptr::from_ref(distance).addr().wrapping_add_signed(*distance as i32 as isize);
            // SAFETY: such a note leads to the `SLOT` of its own object.
            settle(unsafe { &*(slot as *const AtomicU32) }, agreed);
        }
    }
    0
}

#[cfg(test)]
mod tests {
    use std::{panic, thread};

    use super::*;

    #[test]
    fn a_bypass_nests_stays_on_its_thread_and_ends_with_a_panic() {
        bypass(|| {
            assert_eq!(bypass(Route::of_this_thread), Route::Bypassed);
            assert_eq!(Route::of_this_thread(), Route::Bypassed);
            assert_eq!(thread::spawn(Route::of_this_thread).join().unwrap(), Route::Usual);
        });
        assert!(panic::catch_unwind(|| bypass(|| panic::resume_unwind(Box::new(())))).is_err());
        assert_eq!(Route::of_this_thread(), Route::Usual);
    }

    #[test]
    fn another_copy_finds_the_key_through_the_note() {
        let (key, mut rival) = (key().unwrap(), u32::MAX);
        // SAFETY: as in `agree`.
        unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut rival).cast()) };
        assert_eq!(rival, key + 1);
    }
}

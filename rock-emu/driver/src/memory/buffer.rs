//! Buffer objects.
//!
//! Each is a file in memory, so that the process can map it wherever it likes, or not at all, while
//! engines use a mapping of their own. Exporting it as a dma-buf duplicates the descriptor.

use std::ffi::CString;
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use memmap2::MmapRaw;

use crate::refusal::{Refusal, Result};

/// Starts the name of a buffer's file. Its placement follows, for whoever imports it.
const FILE_NAME: &str = "rock-emu-buffer";

/// Memory of a limited size.
#[derive(Debug)]
pub(crate) struct Heap {
    pub(crate) size: u64,
    used: AtomicU64,
}

impl Heap {
    pub(crate) fn new(size: u64) -> Arc<Self> {
        Arc::new(Self { size, used: AtomicU64::new(0) })
    }

    pub(crate) fn used(&self) -> u64 {
        self.used.load(Relaxed)
    }

    fn take(self: &Arc<Self>, bytes: u64) -> Result<Share> {
        let more = |used: u64| used.checked_add(bytes).filter(|&used| used <= self.size);
        match self.used.try_update(Relaxed, Relaxed, more) {
            Ok(_) => Ok(Share { heap: self.clone(), bytes }),
            Err(used) => {
                let reason = format!("{bytes} bytes are asked for, and {} free", self.size - used);
                Err(Refusal::new(libc::ENOMEM, reason))
            }
        }
    }
}

#[derive(Debug)]
struct Share {
    heap: Arc<Heap>,
    bytes: u64,
}

impl Drop for Share {
    fn drop(&mut self) {
        self.heap.used.fetch_sub(self.bytes, Relaxed);
    }
}

/// Where a buffer lies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Placement {
    /// The index of the card for which it was made.
    pub(crate) card: usize,
    /// `KFD_IOC_ALLOC_MEM_FLAGS_*`.
    pub(crate) flags: u32,
}

impl Placement {
    pub(crate) const VRAM: u32 = 1;
    pub(crate) const GTT: u32 = 2;
    pub(crate) const USERPTR: u32 = 4;
    pub(crate) const DOORBELL: u32 = 8;
    pub(crate) const MMIO: u32 = 16;
    /// The buffer is mapped twice in a row, and its size counts both.
    pub(crate) const AQL_RING: u32 = 1 << 27;
    /// The CPU may map it.
    pub(crate) const PUBLIC: u32 = 1 << 29;
    pub(crate) const WRITABLE: u32 = 1 << 31;

    pub(crate) fn has(self, flag: u32) -> bool {
        self.flags & flag != 0
    }
}

#[derive(Debug)]
enum Backing {
    File {
        file: File,
        map: MmapRaw,
        _share: Option<Share>,
    },
    /// Pages of the process, at this address.
    User(u64),
}

#[derive(Debug)]
pub(crate) struct Buffer {
    pub(crate) size: u64,
    pub(crate) placement: Placement,
    backing: Backing,
}

impl Buffer {
    /// Zeroed memory, counted against `heap`.
    pub(crate) fn new(
        size: u64,
        placement: Placement,
        heap: Option<&Arc<Heap>>,
    ) -> Result<Arc<Self>> {
        let share = heap.map(|heap| heap.take(size)).transpose()?;
        let name = format!("{FILE_NAME} {} {}", placement.card, placement.flags);
        let name = CString::new(name).map_err(io::Error::from)?;
        // SAFETY: the name is a C string.
        let descriptor = unsafe { libc::memfd_create(name.as_ptr(), libc::MFD_CLOEXEC) };
        if descriptor < 0 {
            let reason = format!("a file for another buffer: {}", io::Error::last_os_error());
            return Err(Refusal::unsupported(libc::ENOMEM, reason));
        }
        // SAFETY: the descriptor is new.
        let file = unsafe { File::from_raw_fd(descriptor) };
        file.set_len(size)?;
        Self::in_file(file, placement, share)
    }

    /// The buffer that this or another process has exported.
    pub(crate) fn import(descriptor: i32) -> Result<Arc<Self>> {
        let path = format!("/proc/self/fd/{descriptor}");
        let name = fs::read_link(&path).map_err(|error| Refusal::new(libc::EBADF, error))?;
        let placement = || {
            let mut words = name.to_str()?.split_once(FILE_NAME)?.1.split_whitespace();
            Some(Placement {
                card: words.next()?.parse().ok()?,
                flags: words.next()?.parse().ok()?,
            })
        };
        let placement = placement().ok_or_else(|| Refusal::invalid("the file is no dma-buf"))?;
        // SAFETY: the descriptor was open just now, and is the caller's to keep so.
        let file = unsafe { BorrowedFd::borrow_raw(descriptor) }.try_clone_to_owned()?;
        Self::in_file(file.into(), placement, None)
    }

    fn in_file(file: File, placement: Placement, share: Option<Share>) -> Result<Arc<Self>> {
        let map = MmapRaw::map_raw(&file)?;
        let size = map.len() as u64;
        Ok(Arc::new(Self { size, placement, backing: Backing::File { file, map, _share: share } }))
    }

    pub(crate) fn of_user(address: u64, size: u64, placement: Placement) -> Result<Arc<Self>> {
        if !super::is_mapped(address, size) {
            return Err(Refusal::new(libc::EFAULT, "the pages to be pinned are not mapped"));
        }
        Ok(Arc::new(Self { size, placement, backing: Backing::User(address) }))
    }

    /// Where engines find its bytes.
    pub(crate) fn host(&self) -> u64 {
        match &self.backing {
            Backing::File { map, .. } => map.as_mut_ptr() as u64,
            Backing::User(address) => *address,
        }
    }

    fn file(&self) -> Result<&File> {
        match &self.backing {
            Backing::File { file, .. } => Ok(file),
            Backing::User(_) => Err(Refusal::new(libc::EPERM, "the buffer is pinned user memory")),
        }
    }

    /// What `mmap` maps. It is open for as long as the buffer lives.
    pub(crate) fn descriptor(&self) -> Result<i32> {
        Ok(self.file()?.as_raw_fd())
    }

    pub(crate) fn export(&self) -> Result<OwnedFd> {
        Ok(self.file()?.try_clone()?.into())
    }

    /// Equal for two buffers if one is an import of the other.
    pub(crate) fn identity(&self) -> Result<u64> {
        use std::os::unix::fs::MetadataExt;
        Ok(self.file()?.metadata()?.ino())
    }
}

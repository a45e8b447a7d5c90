//! LLVM's disassembler, reached through comgr and loaded on first use.

use std::collections::HashMap;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use libloading::os::unix::{Library, RTLD_LAZY, RTLD_LOCAL};

use crate::Error;
use crate::chip::Chip;

const SONAMES: [&str; 2] = ["libamd_comgr.so.3", "libamd_comgr.so.2"];

/// No instruction is longer.
pub(crate) const WINDOW: usize = 20;

type Read = unsafe extern "C" fn(u64, *mut c_char, u64, *mut c_void) -> u64;
type Print = unsafe extern "C" fn(*const c_char, *mut c_void);
type Annotate = unsafe extern "C" fn(u64, *mut c_void);
type Create = unsafe extern "C" fn(*const c_char, Read, Print, Annotate, *mut u64) -> c_int;
type Decode = unsafe extern "C" fn(u64, u64, *mut c_void, *mut u64) -> c_int;
type Destroy = unsafe extern "C" fn(u64) -> c_int;

/// Turns machine code into text, with the LLVM inside `libamd_comgr`. Clones share the library.
#[derive(Clone, Debug)]
pub struct Disassembler(Arc<Search>);

#[derive(Debug)]
struct Search {
    folders: Vec<PathBuf>,
    found: OnceLock<Result<Comgr, Error>>,
}

#[derive(Debug)]
struct Comgr {
    create: Create,
    decode: Decode,
    destroy: Destroy,
    /// One context for each processor. LLVM's contexts must not be used by two threads at once.
    contexts: Mutex<HashMap<CString, u64>>,
}

/// What the callbacks read and write during one call.
struct Exchange<'a> {
    bytes: &'a [u8; WINDOW],
    text: String,
}

impl Disassembler {
    /// Prefers a comgr that is loaded already, then looks in `folders`, in `$ROCM_PATH/lib` and on
    /// the loader's path. Nothing is opened until the first kernel runs.
    pub fn search(folders: impl IntoIterator<Item = PathBuf>) -> Self {
        let rocm = std::env::var_os("ROCM_PATH").filter(|path| !path.is_empty());
        let rocm = rocm.map(|path| PathBuf::from(path).join("lib"));
        let folders = folders.into_iter().chain(rocm).collect();
        Self(Arc::new(Search { folders, found: OnceLock::new() }))
    }

    /// Opens the library now, for a thread that must not wait for the dynamic loader later. A failure
    /// is reported when a kernel runs.
    pub fn prepare(&self) {
        self.comgr();
    }

    fn comgr(&self) -> &Result<Comgr, Error> {
        self.0.found.get_or_init(|| Comgr::find(&self.0.folders))
    }

    /// The text and length of the instruction that `bytes` start with, if they start with one.
    pub(crate) fn decode(
        &self,
        chip: &Chip,
        bytes: &[u8; WINDOW],
    ) -> Result<Option<(String, u64)>, Error> {
        let comgr = self.comgr().as_ref().map_err(Clone::clone)?;
        let decoded = comgr.decode(chip, bytes)?;
        let Some(plain) = without_exec(chip, bytes).filter(|_| decoded.is_none()) else {
            return Ok(decoded);
        };
        Ok(comgr
            .decode(chip, &plain)?
            .map(|(text, size)| (text.replacen("v_cmp_", "v_cmpx_", 1), size)))
    }
}

impl Comgr {
    fn find(folders: &[PathBuf]) -> Result<Self, Error> {
        let loaded = SONAMES.map(|name| (PathBuf::from(name), libc::RTLD_NOLOAD));
        let named = folders.iter().flat_map(|folder| SONAMES.map(|name| (folder.join(name), 0)));
        let anywhere = SONAMES.map(|name| (PathBuf::from(name), 0));
        let mut broken = String::new();
        for (path, flags) in loaded.into_iter().chain(named).chain(anywhere) {
            match Self::open(&path, flags) {
                Ok(comgr) => return Ok(comgr),
                Err(error) if path.is_file() => {
                    let cause = std::error::Error::source(&error).unwrap_or(&error);
                    broken += &format!(" ({} did not load: {cause})", path.display());
                }
                Err(_) => {}
            }
        }
        let reason = format!(
            "found no usable {} in {folders:?} or on the loader's path{broken}; \
             set ROCM_PATH to a dist or a ROCm installation",
            SONAMES.join(" or "),
        );
        Err(Error::Disassembler { reason })
    }

    fn open(path: &PathBuf, flags: c_int) -> Result<Self, libloading::Error> {
        // SAFETY: comgr's initialisers have no preconditions, and the types are those of its
        // header. The library is never closed, so the functions stay valid.
        unsafe {
            let library = Library::open(Some(path), RTLD_LAZY | RTLD_LOCAL | flags)?;
            let comgr = Self {
                create: *library.get(c"amd_comgr_create_disassembly_info")?,
                decode: *library.get(c"amd_comgr_disassemble_instruction")?,
                destroy: *library.get(c"amd_comgr_destroy_disassembly_info")?,
                contexts: Mutex::default(),
            };
            library.into_raw();
            Ok(comgr)
        }
    }

    fn decode(&self, chip: &Chip, bytes: &[u8; WINDOW]) -> Result<Option<(String, u64)>, Error> {
        let mut contexts = self.contexts.lock().unwrap_or_else(PoisonError::into_inner);
        let mut context = contexts.get(&chip.isa_name).copied().unwrap_or(0);
        if context == 0 {
            let name = &chip.isa_name;
            // SAFETY: the name is a C string, and the callbacks have the declared types.
            if unsafe { (self.create)(name.as_ptr(), read, print, annotate, &mut context) } != 0 {
                let reason = format!("this comgr does not know {name:?}; use a newer one");
                return Err(Error::Disassembler { reason });
            }
            contexts.insert(name.clone(), context);
        }
        let mut exchange = Exchange { bytes, text: String::new() };
        let mut size = 0;
        // SAFETY: the context is live and locked, and the callbacks expect an `Exchange`.
        let status = unsafe { (self.decode)(context, 0, (&raw mut exchange).cast(), &mut size) };
        Ok((status == 0 && size > 0).then_some((exchange.text, size)))
    }
}

impl Drop for Comgr {
    fn drop(&mut self) {
        for &context in self.contexts.get_mut().unwrap_or_else(PoisonError::into_inner).values() {
            // SAFETY: each context came from `create`, and is destroyed once.
            unsafe { (self.destroy)(context) };
        }
    }
}

unsafe extern "C" fn read(from: u64, to: *mut c_char, size: u64, exchange: *mut c_void) -> u64 {
    // SAFETY: comgr hands back the pointer that `decode` gave it.
    let exchange = unsafe { &*exchange.cast::<Exchange<'_>>() };
    let bytes = exchange.bytes.get(from as usize..).unwrap_or_default();
    let length = bytes.len().min(size as usize);
    // SAFETY: `to` has room for `size` bytes.
    unsafe { bytes.as_ptr().copy_to_nonoverlapping(to.cast(), length) };
    length as u64
}

unsafe extern "C" fn print(text: *const c_char, exchange: *mut c_void) {
    // SAFETY: comgr passes a C string, and the pointer that `decode` gave it.
    let (text, exchange) = unsafe { (CStr::from_ptr(text), &mut *exchange.cast::<Exchange<'_>>()) };
    exchange.text = without_remarks(&text.to_string_lossy());
}

/// The `v_cmp` that matches a `v_cmpx` of gfx8 or gfx9 in the long encoding. LLVM 21 cannot decode
/// the latter unless its result goes to EXEC alone, and Tensile's kernels have others.
fn without_exec(chip: &Chip, bytes: &[u8; WINDOW]) -> Option<[u8; WINDOW]> {
    let is_long_comparison = chip.generation < 10 && bytes[3] == 0xd0;
    // `v_cmpx_class` follows its `v_cmp`, and the others come in blocks of 16.
    let bit = if bytes[2] < 0x20 { 0x01 } else { 0x10 };
    let mut plain = *bytes;
    plain[2] &= !bit;
    (is_long_comparison && plain != *bytes).then_some(plain)
}

/// Newer LLVMs remark on operands, as in `m0/*Invalid register, operand has ..*/`, and write
/// `lit(1)` for a literal that could have been an inline constant.
fn without_remarks(mut text: &str) -> String {
    let mut plain = String::new();
    while let Some((before, comment)) = text.split_once("/*") {
        plain += before;
        text = comment.split_once("*/").map_or("", |(_, after)| after);
    }
    plain += text;
    while let Some((before, (value, after))) =
        plain.split_once("lit(").and_then(|(before, rest)| Some((before, rest.split_once(')')?)))
    {
        plain = [before, value, after].concat();
    }
    plain.trim().to_owned()
}

extern "C" fn annotate(_address: u64, _exchange: *mut c_void) {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_long_cmpx_of_gfx8_or_gfx9_has_a_plain_twin() {
        let twin = |chip, opcode, encoding| {
            let mut bytes = [0; WINDOW];
            bytes[2..4].copy_from_slice(&[opcode, encoding]);
            without_exec(&Chip::new(chip).unwrap(), &bytes).map(|plain| plain[2])
        };
        assert_eq!(
            [twin("gfx803", 0xda, 0xd0), twin("gfx906", 0x11, 0xd0)],
            [Some(0xca), Some(0x10)]
        );
        assert_eq!(
            [twin("gfx803", 0xca, 0xd0), twin("gfx803", 0xda, 0xd1), twin("gfx1030", 0xda, 0xd0)],
            [None; 3]
        );
    }

    #[test]
    fn remarks_are_dropped() {
        let remark = "/*Invalid register, operand has 'SReg_32_XM0' register class*/";
        for (text, plain) in [
            (format!("\tv_readfirstlane_b32 m0{remark}, v1"), "v_readfirstlane_b32 m0, v1"),
            (format!("s_mov_b32 m0{remark}, 1/*invalid immediate*/"), "s_mov_b32 m0, 1"),
            ("s_addc_u32 s5, s5, lit(0xffffffff)".to_owned(), "s_addc_u32 s5, s5, 0xffffffff"),
            ("s_nop 0 /* never closed".to_owned(), "s_nop 0"),
        ] {
            assert_eq!(without_remarks(&text), plain);
        }
    }
}

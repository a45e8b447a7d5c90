//! A C function's address, looked up once, and the macro that lists such functions.

use std::ffi::{CStr, c_void};
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicPtr, Ordering};

use super::{Library, LoadError};

/// A symbol of a [`Library`]. After the first use, its address costs one load.
#[derive(Debug)]
pub struct Symbol {
    address: AtomicPtr<c_void>,
    library: &'static Library,
    name: &'static CStr,
}

impl Symbol {
    /// Declares a symbol.
    ///
    /// # Panics
    ///
    /// Unless `name` ends in its only NUL. In a static, that is a compile error.
    pub const fn new(library: &'static Library, name: &'static str) -> Self {
        let Ok(name) = CStr::from_bytes_with_nul(name.as_bytes()) else {
            panic!("a symbol's name must end in its only NUL");
        };
        Self { address: AtomicPtr::new(ptr::null_mut()), library, name }
    }

    /// The symbol's address, which stays valid until the process ends.
    #[inline]
    pub fn address(&self) -> Result<NonNull<c_void>, LoadError> {
        // Acquire: whoever sees the address also sees what the library's initialisers wrote.
        NonNull::new(self.address.load(Ordering::Acquire)).map_or_else(|| self.resolve(), Ok)
    }

    #[cold]
    fn resolve(&self) -> Result<NonNull<c_void>, LoadError> {
        let address = self.library.address(self.name)?;
        self.address.store(address.as_ptr(), Ordering::Release);
        Ok(address)
    }
}

/// Lists the C functions of a [`Library`](crate::loader::Library).
///
/// Each becomes an `unsafe fn` of the same name and arguments, whose result is wrapped in
/// `Result<_, LoadError>`.
///
/// ```
/// use rock_core::loader::Library;
///
/// // SAFETY: the C maths library is sound to load.
/// static MATHS: Library = unsafe { Library::new("the maths library", &["libm.so.6"]) };
///
/// rock_core::c_functions! {
///     in MATHS;
///     pub fn cbrt(x: f64) -> f64;
///     pub fn not_in_libm();
/// }
///
/// // SAFETY: both signatures are right, and neither call has a precondition.
/// unsafe {
///     assert_eq!(cbrt(8.0)?, 2.0);
///     assert!(not_in_libm().is_err());
/// }
/// # Ok::<(), rock_core::loader::LoadError>(())
/// ```
#[macro_export]
macro_rules! c_functions {
    (@result) => { () };
    (@result $result:ty) => { $result };
    (
        in $library:path;
        $($visibility:vis fn $name:ident($($argument:ident: $type:ty),* $(,)?) $(-> $result:ty)?;)*
    ) => {$(
        #[doc = concat!("Calls the C function `", stringify!($name), "`.")]
        ///
        /// # Safety
        ///
        /// The C function's own rules apply.
        #[inline]
        #[allow(non_snake_case, clippy::too_many_arguments)]
        $visibility unsafe fn $name(
            $($argument: $type),*
        ) -> ::core::result::Result<$crate::c_functions!(@result $($result)?), $crate::loader::LoadError> {
            static SYMBOL: $crate::loader::Symbol =
                $crate::loader::Symbol::new(&$library, concat!(stringify!($name), "\0"));
            let address = SYMBOL.address()?;
            // SAFETY: the list states the symbol's signature, and the caller keeps its rules.
            ::core::result::Result::Ok(unsafe {
                ::core::mem::transmute::<
                    ::core::ptr::NonNull<::core::ffi::c_void>,
                    unsafe extern "C" fn($($type),*) $(-> $result)?,
                >(address)($($argument),*)
            })
        }
    )*};
}

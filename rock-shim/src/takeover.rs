//! The macros that turn a C signature and a list of names into exported functions.

/// Records that the library takes over `$symbol`, where `rock audit` looks for it.
macro_rules! audit_marker {
    ($symbol:expr) => {
        const _: () = {
            const TEXT: &[u8] = concat!("rock-shim takes over ", $symbol, "\0").as_bytes();
            #[used]
            #[unsafe(link_section = ".rock_takeovers")]
            static MARKER: [u8; TEXT.len()] = *TEXT.first_chunk().unwrap();
        };
    };
}

/// Exports `$symbol`, which the log and `ROCK_SHIM` know as `$name`. Its arguments make a `Call`.
macro_rules! takeover {
    ($symbol:expr, $name:expr, ($($argument:ident: $type:ty),* $(,)?) => $call:expr) => {
        audit_marker!($symbol);

        /// rocBLAS's templates can throw, and rocSOLVER catches, so an exception may pass through.
        ///
        /// # Safety
        ///
        /// As for rocBLAS's function of this name.
        #[unsafe(export_name = $symbol)]
        unsafe extern "C-unwind" fn entry_point($($argument: $type),*) -> rocblas_status {
            type Original = unsafe extern "C-unwind" fn($($type),*) -> rocblas_status;
            static ORIGINAL: Symbol = Symbol::new(&rock_blas_sys::LIBRARY, concat!($symbol, "\0"));
            // SAFETY: the caller keeps rocBLAS's rules.
            match unsafe { dispatch::answer($name, &ORIGINAL, &$call) } {
                Answer::Status(status) => status,
                // SAFETY: rocBLAS's function has this signature, and gets the arguments unchanged.
                Answer::Forward(address, _diversion) => unsafe {
                    mem::transmute::<NonNull<c_void>, Original>(address)($($argument),*)
                },
            }
        }
    };
}

/// Exports each C function and its `_64` twin. The signature calls their integer `Int`, and the
/// row's element type `TYPE`.
macro_rules! c_functions {
    ($parameters:tt => $call:expr; $($name:literal $(: $element:ident)?),* $(,)?) => {$(
        const _: () = {
            $(const TYPE: DataType = DataType::$element;)?
            const _: () = {
                type Int = i32;
                takeover!($name, $name, $parameters => $call);
            };
            const _: () = {
                type Int = i64;
                takeover!(concat!($name, "_64"), concat!($name, "_64"), $parameters => $call);
            };
        };
    )*};
}

/// Exports instances of C++ templates. A row is the pieces of a mangled name: the length of the
/// template's name, that name, and the rest.
macro_rules! cpp_templates {
    ($parameters:tt => $call:expr; $($element:ident, $int:ty, $length:literal $name:literal $rest:literal;)*) => {$(
        const _: () = {
            const TYPE: DataType = DataType::$element;
            type Int = $int;
            takeover!(concat!("_Z", $length, $name, $rest), $name, $parameters => $call);
        };
    )*};
}

pub(crate) use {audit_marker, c_functions, cpp_templates, takeover};

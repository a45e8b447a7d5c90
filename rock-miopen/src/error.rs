//! Checking a condition, with one of rock's errors.

/// Returns an error of this kind and message, unless the condition holds.
macro_rules! require {
    ($condition:expr, $kind:ident, $($message:tt)+) => {
        match $condition {
            true => {}
            false => {
                return Err($crate::Error::new($crate::ErrorKind::$kind, format_args!($($message)+)));
            }
        }
    };
}
pub(crate) use require;

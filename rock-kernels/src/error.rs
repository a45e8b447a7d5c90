//! The one error type of this crate.

/// A result whose error is this crate's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a product was not computed. C is untouched by the call that returned it.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The shape contradicts itself, or does not fit the buffers given.
    #[error("cannot multiply: {0}")]
    Shape(String),
    /// A size passes what any memory holds, or C has more tiles than one launch can hold.
    #[error("cannot multiply: {0}; split the product into smaller ones")]
    TooLarge(String),
    /// No kernel multiplies these types, or a scalar is not of the compute type.
    #[error("cannot multiply: {0}")]
    Types(String),
    /// The buffer of this matrix belongs to another stream than the engine.
    #[error("cannot multiply: {0} belongs to another stream; hand it over with `Buffer::move_to`")]
    WrongStream(&'static str),
    /// A kernel could not be compiled, loaded or launched, or memory could not be allocated.
    #[error(transparent)]
    Device(#[from] rock_hip::Error),
}

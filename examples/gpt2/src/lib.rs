//! GPT-2 on rock-array, rock-blas and rock-miopen.

pub mod files;
pub mod model;
pub mod weights;

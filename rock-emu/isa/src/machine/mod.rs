//! What a step acts on: a wave's registers, and the memory that it sees.

pub(crate) mod access;
pub(crate) mod banks;
pub(crate) mod barriers;
pub(crate) mod memory;
pub(crate) mod step;
pub(crate) mod wave;

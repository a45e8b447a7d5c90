//! rock-solver's tests. Answers are judged on the host, in `Complex64`.

mod coverage;
mod host;
mod with_gpu;

//! rock-sparse against dense arithmetic on the host.

mod with_library;

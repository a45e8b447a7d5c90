//! The library as a program: rock-hip starts it to compile kernels outside the caller's process.

// build.rs makes this the entry point. The dynamic loader has initialised libc by then.
std::arch::global_asm!(
    ".globl rock_helper_start",
    "rock_helper_start:",
    "xor ebp, ebp",
    "and rsp, -16",
    "call {main}",
    main = sym main,
);

extern "C" fn main() -> ! {
    rock_hip::helper::serve()
}

/// Has every compile of this library go to a process of its own.
pub(crate) fn install() {
    rock_hip::helper::insist_on_this_library();
}

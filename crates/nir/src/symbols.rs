//! The symbols of a program that are not C's.

/// C's `main`, which the compiler defines.
pub const MAIN: &str = "main";
/// WebAssembly checks signatures, so its C library has a name for each form of `main`.
pub const WASI_MAIN: &str = "__main_argc_argv";
/// What the host of a WebAssembly program calls when the engine's stack overflows.
pub const STACK_OVERFLOW: &str = "dino_stack_overflow";
/// The function by which the runtime changes stacks, which the back end defines.
pub const CALL_ON_STACK: &str = "dino_call_on_stack";

/// Whether a C function of this name could be taken for code of Dino's, of the compiler's or of LLVM's.
pub fn is_reserved_symbol(name: &str) -> bool {
    // The symbol of a Dino function is a path, and LLVM takes a leading control character for an order.
    [MAIN, WASI_MAIN, STACK_OVERFLOW, CALL_ON_STACK].contains(&name)
        || ["dino.", "llvm."].iter().any(|prefix| name.starts_with(prefix))
        || name.contains("::")
        || name.contains(char::is_control)
}

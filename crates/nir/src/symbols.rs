//! The symbols of a program that are not C's.

/// C's `main`, which the compiler defines.
pub const MAIN: &str = "main";
/// WebAssembly checks signatures, so its C library has a name for each form of `main`.
pub const WASI_MAIN: &str = "__main_argc_argv";
/// What the host of a WebAssembly program calls when the engine's stack overflows.
pub const STACK_OVERFLOW: &str = "dino_stack_overflow";
/// The function by which the runtime changes stacks, which the back end defines.
pub const CALL_ON_STACK: &str = "dino_call_on_stack";
/// The functions by which it switches tasks, which the back end defines too.
pub const CALL_MARKED: &str = "dino.call_marked";
pub const CALL_AT_TOP: &str = "dino.call_at_top";
pub const RETURN_TO_MARK: &str = "dino_return_to_mark";
/// What threads synchronise with, which the back end also defines. All but the last work on an `int` at an address.
pub const ATOMIC_LOAD: &str = "dino.atomic_load";
pub const ATOMIC_STORE: &str = "dino.atomic_store";
pub const ATOMIC_ADD: &str = "dino.atomic_add";
pub const ATOMIC_REPLACE: &str = "dino.atomic_replace";
pub const PAUSE: &str = "dino.pause";
/// Those that a back end defines in each unit that imports them.
pub const SUPPLIED: [&str; 9] = [
    CALL_ON_STACK,
    CALL_MARKED,
    CALL_AT_TOP,
    RETURN_TO_MARK,
    ATOMIC_LOAD,
    ATOMIC_STORE,
    ATOMIC_ADD,
    ATOMIC_REPLACE,
    PAUSE,
];

/// Whether a C function of this name could be taken for code of Dino's, of the compiler's or of LLVM's.
pub fn is_reserved_symbol(name: &str) -> bool {
    // The symbol of a Dino function is a path, and LLVM takes a leading control character for an order.
    [MAIN, WASI_MAIN, STACK_OVERFLOW, CALL_ON_STACK, RETURN_TO_MARK].contains(&name)
        || ["dino.", "llvm."].iter().any(|prefix| name.starts_with(prefix))
        || name.contains("::")
        || name.contains(char::is_control)
}

//! What generated programs do with tasks. Each use ends before the program goes on, so an evaluator needs no scheduler.

/// Its operands are closures with no parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaskUse {
    /// Waits for another task, which overwrites the stack and makes garbage.
    Switch,
    /// Gives what the closure does in a task of its own, through a channel.
    Spawned,
    /// Gives what the closure does inside a `timeout` that is never up.
    Timed,
    /// Gives what the first closure does. If that panics, prints the message and the line, and calls the second.
    Caught,
    /// Gives the message and the line of the closure's panic, or else `"done"`.
    Attempted,
    /// A task defers the first closure, calls the second, and is cancelled.
    Cancelled,
}

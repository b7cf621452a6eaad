//! The text of a [`TaskUse`], and the functions that it calls.

use crate::model::TaskUse;

/// A module of the package `base`. A panic in another task is raised again in the one that waits for it, with its
/// line in the message.
pub const FUNCTIONS: &str = r#"
use std::task::{self, Channel, Panic};
use std::time::Duration;

pub fn switched() { task::spawn(|| scribble(20)).wait(); }

fn scribble(depth: int) -> real {
    if depth == 0 { package::churn(); 0.5 } else { depth as real * scribble(depth - 1) + depth as real }
}

pub fn spawned<T>(work: fn() -> T) -> T {
    let outcomes: Channel<Result<T, Panic>> = Channel::new(0);
    task::spawn(|| outcomes.send(task::catch(work)));
    match outcomes.recv()! { Ok(result) => result, Err(caught) => panic(described(caught)) }
}

pub fn timed<T>(work: fn() -> T) -> T {
    match task::timeout(Duration::days(1), work) { Ok(result) => result, Err(error) => panic(error) }
}

pub fn caught<T>(work: fn() -> T, otherwise: fn() -> T) -> T {
    match task::catch(work) {
        Ok(result) => result,
        Err(caught) => { print(described(caught)); otherwise() }
    }
}

pub fn attempted(work: fn()) -> str {
    match task::catch(work) { Ok(_) => "done", Err(caught) => described(caught) }
}

pub fn described(caught: Panic) -> str {
    let message = caught.message;
    if caught.location.contains("tasks.dino") { return message; }
    let start = if message.starts_with("out of range") { message } else { message.split(":")[0] };
    "${start} at line ${caught.location.split(":")[1].parse_int()!:04}"
}

pub fn cancelled(last: fn(), first: fn()) {
    let (paused, failures): (Channel<()>, [Panic]) = (Channel::new(), []);
    let attempt = |work: fn()| if let Err(caught) = task::catch(work) { failures.push(caught); };
    let worker = task::spawn(|| {
        defer attempt(last);
        attempt(first);
        paused.send(());
        std::time::sleep(Duration::days(1));
    });
    paused.recv();
    worker.cancel();
    if let caught = failures.first() { panic(described(caught)); }
}
"#;

pub fn text(task_use: TaskUse, closures: &[String]) -> String {
    let function = match task_use {
        TaskUse::Switch => "switched",
        TaskUse::Spawned => "spawned",
        TaskUse::Timed => "timed",
        TaskUse::Caught => "caught",
        TaskUse::Attempted => "attempted",
        TaskUse::Cancelled => "cancelled",
    };
    format!("tasks::{function}({})", closures.join(", "))
}

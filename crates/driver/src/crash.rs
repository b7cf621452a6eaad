//! What the user sees if `dinoc` itself panics.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::io::{self, Write};

/// `EX_SOFTWARE`: neither an error in the program (1) nor a panic in it (101).
const STATUS: i32 = 70;

/// From now on a panic on any thread is reported as a bug of the compiler, and ends the process.
pub fn report_panics() {
    std::panic::set_hook(Box::new(|panic| {
        let backtrace = Backtrace::capture();
        let detail = match backtrace.status() {
            BacktraceStatus::Captured => backtrace.to_string(),
            _ => "RUST_BACKTRACE=1 shows more.".to_owned(),
        };
        _ = writeln!(
            io::stderr(),
            "internal error: dinoc {} {panic}\n\
             This is a bug in dinoc, not in your program. Please report it, with the source that led to it.\n{detail}",
            env!("CARGO_PKG_VERSION"),
        );
        std::process::exit(STATUS);
    }));
}

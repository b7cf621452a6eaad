//! The `dinoc` command.

fn main() {}

//! The source that this thread was last at work on, for the report of a crash. No result depends on it.

use std::cell::Cell;

use crate::Span;

thread_local! {
    static FOCUS: Cell<Option<Span>> = const { Cell::new(None) };
}

pub fn focus_on(span: Span) {
    FOCUS.set(Some(span));
}

pub fn focus() -> Option<Span> {
    FOCUS.get()
}

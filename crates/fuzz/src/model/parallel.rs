//! The parallel sections of generated programs.

/// Its last operands are the closures that run in parallel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    /// Of a list or a range, as are the next two.
    Map,
    Filter,
    /// The closure gives a list, and `combine` extends the left one with the right.
    Reduce,
    Sort,
    SortByKey,
    Join,
    /// Of a count, as are the next two. Each number has a thread.
    Run,
    /// Three threads take the numbers from a `Counter`.
    Dealt,
    /// One thread sends what the first closure makes of each number. Two others pass what they receive to the second.
    Piped,
}

impl Section {
    /// Only there may the closures spawn tasks, and wait.
    pub fn has_threads(self) -> bool {
        matches!(self, Section::Run | Section::Dealt | Section::Piped)
    }
}

//! Where the time of a command went, for `--timings`.

use std::cell::RefCell;
use std::fmt;
use std::time::{Duration, Instant};

/// Displays as nothing unless it is wanted.
pub struct Timings {
    is_wanted: bool,
    start: Instant,
    stages: RefCell<Vec<(&'static str, Duration)>>,
    counts: RefCell<Vec<String>>,
}

impl Timings {
    pub fn new(is_wanted: bool) -> Self {
        Self { is_wanted, start: Instant::now(), stages: RefCell::default(), counts: RefCell::default() }
    }

    /// Adds the time of `work` to that of `stage`.
    pub fn time<T>(&self, stage: &'static str, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        let mut stages = self.stages.borrow_mut();
        match stages.iter_mut().find(|(name, _)| *name == stage) {
            Some((_, total)) => *total += start.elapsed(),
            None => stages.push((stage, start.elapsed())),
        }
        result
    }

    /// Adds a line that says how much work there was.
    pub fn count(&self, line: impl FnOnce() -> String) {
        self.counts.borrow_mut().extend(self.is_wanted.then(line));
    }

    /// How many [`Timings::count`] has added.
    pub fn lines(&self) -> usize {
        self.counts.borrow().len()
    }

    /// Puts one in the place of all from the `first` on, which were about work that has come to nothing.
    pub fn replace_lines(&self, first: usize, line: impl FnOnce() -> String) {
        self.counts.borrow_mut().truncate(first);
        self.count(line);
    }

    pub fn elapsed(&self) -> Duration {
        self.start.elapsed()
    }
}

impl fmt::Display for Timings {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.is_wanted {
            return Ok(());
        }
        for (stage, time) in self.stages.borrow().iter().chain([&("total", self.elapsed())]) {
            writeln!(formatter, "{stage:>12} {:9.1} ms", time.as_secs_f64() * 1e3)?;
        }
        self.counts.borrow().iter().try_for_each(|line| writeln!(formatter, "{line}"))
    }
}

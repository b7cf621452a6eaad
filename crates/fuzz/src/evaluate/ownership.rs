//! Who may change a variable or an object.
//!
//! The evaluator runs the calls of a parallel section one after another, and none can reach what another has made.
//! So a call owns just what is younger than itself, which includes the results of the sections inside it.

use std::cell::RefCell;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{Outcome, Panic, Stop};

pub type Shared<T> = Rc<Dated<T>>;

pub struct Dated<T> {
    made: Moment,
    contents: RefCell<T>,
}

/// The default is before all others.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment(u64);

pub fn shared<T>(contents: T) -> Shared<T> {
    Rc::new(Dated { made: Moment::now(), contents: RefCell::new(contents) })
}

impl Moment {
    pub fn now() -> Moment {
        static CLOCK: AtomicU64 = AtomicU64::new(1);
        Moment(CLOCK.fetch_add(1, Ordering::Relaxed))
    }

    /// Whether code that began at this moment may write to what was made at the other. The reference does not say
    /// whether a write that would change nothing, such as the `pop` of an empty list, is a panic.
    pub fn may_write<'a>(self, made: Moment, changes_it: bool) -> Outcome<'a, ()> {
        match (made >= self, changes_it) {
            (true, _) => Ok(()),
            (false, true) => Err(Panic::SharedWrite.raised()),
            (false, false) => Err(Stop::Unknown),
        }
    }
}

impl<T> Dated<T> {
    /// No two have the same.
    pub fn made(&self) -> Moment {
        self.made
    }
}

impl<T> Deref for Dated<T> {
    type Target = RefCell<T>;

    fn deref(&self) -> &RefCell<T> {
        &self.contents
    }
}

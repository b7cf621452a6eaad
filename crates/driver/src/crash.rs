//! What the user sees if `dinoc` itself panics.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::cell::Cell;
use std::io::{self, Write};
use std::rc::{Rc, Weak};
use std::sync::atomic::{AtomicBool, Ordering};

use crate::modules::Modules;

/// `EX_SOFTWARE`: neither an error in the program (1) nor a panic in it (101).
const STATUS: i32 = 70;

static SURVIVES: AtomicBool = AtomicBool::new(false);

thread_local! {
    static MODULES: Cell<Weak<Modules>> = const { Cell::new(Weak::new()) };
}

/// From now on a panic on any thread is reported as a bug of the compiler, and ends the process.
pub fn report_panics() {
    std::panic::set_hook(Box::new(|panic| {
        let backtrace = Backtrace::capture();
        let detail = match backtrace.status() {
            BacktraceStatus::Captured => backtrace.to_string(),
            _ => "RUST_BACKTRACE=1 shows more.".to_owned(),
        };
        let place = last_place().map(|place| format!("It was last at work on {place}.\n")).unwrap_or_default();
        _ = writeln!(
            io::stderr(),
            "internal error: dinoc {} {panic}\n{place}\
             This is a bug in dinoc, not in your program. Please report it, with the source that led to it.\n{detail}",
            env!("CARGO_PKG_VERSION"),
        );
        if !SURVIVES.load(Ordering::Relaxed) {
            std::process::exit(STATUS);
        }
    }));
}

/// From now on a panic unwinds once it has been reported, for a command that catches it and goes on.
pub fn survive_panics() {
    SURVIVES.store(true, Ordering::Relaxed);
}

/// Names the files that this thread works on from now.
pub(crate) fn find_places_in(modules: &Rc<Modules>) {
    MODULES.set(Rc::downgrade(modules));
}

fn last_place() -> Option<String> {
    MODULES.take().upgrade()?.place(dino_diagnostics::focus()?)
}

#[cfg(test)]
mod tests {
    use dino_typeck::Checker;

    use crate::project::Project;
    use crate::session::{Archives, Session};

    #[test]
    fn the_place_is_that_of_the_code_being_checked() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("a.dino");
        std::fs::write(&file, "fn f() {\n    true;\n}").unwrap();
        let project = Project::load(&file).unwrap();
        let session = Session::new(&project, project.root(), &Archives::default());
        Checker::new(&session.resolver, Default::default()).check_items(&session.all_items());
        assert_eq!(super::last_place().as_deref(), Some("a.dino:2:5"));
    }
}

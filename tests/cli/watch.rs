//! `dinoc run --watch` and `dinoc test --watch`.

use std::io::{BufRead, BufReader, Lines};
use std::process::{Child, ChildStdout, Command, Stdio};

use crate::sandbox::{Sandbox, by_path};

const FOREVER: &str = "std::io::flush(); std::time::sleep(std::time::Duration::seconds(300));";

struct Watching {
    dinoc: Child,
    printed: Lines<BufReader<ChildStdout>>,
}

impl Watching {
    /// `timeout` ends the output, and so the test, if a change is missed.
    fn start(sandbox: &Sandbox, arguments: &str) -> Self {
        let dinoc = sandbox.command(arguments);
        let mut command = Command::new("timeout");
        command.args(["--foreground", "200"]).arg(dinoc.get_program()).args(dinoc.get_args());
        command.envs(dinoc.get_envs().filter_map(|(name, value)| Some((name, value?)))).current_dir(sandbox.path(""));
        let mut dinoc = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        Self { printed: BufReader::new(dinoc.stdout.take().unwrap()).lines(), dinoc }
    }

    #[track_caller]
    fn prints(&mut self, part: &str) {
        assert!(self.printed.any(|line| line.unwrap().contains(part)), "never printed {part}");
    }

    /// The output ends only once all that it has started is gone too.
    fn stop(mut self) {
        Command::new("kill").arg(self.dinoc.id().to_string()).status().unwrap();
        self.printed.for_each(drop);
        assert_eq!(self.dinoc.wait().unwrap().code(), Some(143));
    }
}

#[test]
fn a_program_is_stopped_and_run_again_when_a_dependency_changes() {
    let sandbox = Sandbox::new();
    sandbox.package("base", "", "lib", "pub fn word() -> str { \"one\" }");
    let main = format!("fn main() {{ print(base::word(), std::env::args()); {FOREVER} }}");
    sandbox.package("app", &by_path(&["base"]), "main", &main);
    let mut watching = Watching::start(&sandbox, "run app --watch --message-format json -- --watch");
    watching.prints("one [\"--watch\"]");
    sandbox.write("base/src/lib.dino", "pub fn word() -> str { 2 }");
    watching.prints("type-mismatch");
    sandbox.write("app/dino.toml", "[package");
    watching.prints("manifest");
    sandbox.write("base/src/lib.dino", "pub fn word() -> str { \"two\" }");
    sandbox.package("app", &by_path(&["base"]), "main", &main);
    watching.prints("two");
    watching.stop();
}

#[test]
fn a_lone_file_is_run_again_when_a_module_that_it_names_appears() {
    let sandbox = Sandbox::with("a.dino", "fn main() { print(words::first()); }");
    let mut watching = Watching::start(&sandbox, "run a.dino --watch --message-format json");
    watching.prints("unresolved-name");
    sandbox.write("words.dino", "pub fn first() { \"found\" }");
    watching.prints("found");
    watching.stop();
}

#[test]
fn tests_run_again_when_one_is_added() {
    let sandbox = Sandbox::new();
    sandbox.package("base", "", "lib", "#[test] fn holds() { assert(true); }");
    let mut watching = Watching::start(&sandbox, "test base --watch");
    watching.prints("1 passed, 0 failed");
    sandbox.write("base/tests/more.dino", "#[test] fn breaks() { assert(false); }");
    watching.prints("1 passed, 1 failed");
    watching.stop();
}

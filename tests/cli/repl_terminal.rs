//! `dinoc repl` as a person drives it, through a pseudo-terminal.

use rexpect::process::WaitStatus;
use rexpect::session::{PtySession, spawn_command};

use crate::sandbox::Sandbox;

const UP: &str = "\x1b[A";
const TIMEOUT_MS: u64 = 60_000;

struct Terminal(PtySession);

impl Terminal {
    fn open(sandbox: &Sandbox) -> Self {
        let mut command = sandbox.command("repl");
        command.env("TERM", "xterm").env("XDG_STATE_HOME", sandbox.path("state")).env("DINO_GC_STRESS", "1");
        let mut terminal = Self(spawn_command(command, Some(TIMEOUT_MS)).unwrap());
        terminal.sees(":help").sees("dino> ");
        terminal
    }

    fn types(&mut self, keys: &str) -> &mut Self {
        self.0.send(keys).unwrap();
        self.0.flush().unwrap();
        self
    }

    #[track_caller]
    fn sees(&mut self, text: &str) -> &mut Self {
        self.0.exp_string(text).unwrap();
        self
    }

    /// Presses Enter after the keys, and waits for the answer and the next prompt.
    #[track_caller]
    fn enters(&mut self, keys: &str, answer: &str) -> &mut Self {
        self.types(keys).types("\r").sees(answer).sees("dino> ")
    }

    fn status(&mut self) -> i32 {
        self.0.exp_eof().unwrap();
        let WaitStatus::Exited(_, status) = self.0.process().wait().unwrap() else { panic!("a signal ended it") };
        status
    }
}

#[test]
fn entries_span_lines_and_come_back_from_the_history() {
    let sandbox = Sandbox::new();
    let mut terminal = Terminal::open(&sandbox);
    terminal.enters("let xs = [];", "xs: [_]").enters("for i in 1..3 {\r  xs.push(i * 21)\r}; xs", "[21, 42]: [int]");
    terminal.enters(UP, "[21, 42, 21, 42]: [int]").enters("xs[9]", "out of range").enters("xs + 1", "no-overload");
    terminal.enters("\x1b[200~fn a() { b() }\nfn b() { 6 * 7 }\na()\x1b[201~", "42: int");
    terminal.enters(":type xs.len() * 1.5", "real\r\n").enters("[1 +\r 99]", "[100]: [int]");
    assert_eq!(terminal.types("\x04").status(), 0);

    let mut later = Terminal::open(&sandbox);
    assert_eq!(later.enters(UP, "[100]: [int]").types(":quit\r").status(), 0);
}

#[test]
fn tab_completes_names_paths_members_and_commands() {
    let sandbox = Sandbox::new();
    let mut terminal = Terminal::open(&sandbox);
    terminal.enters("struct Point { height: real } let größe = Point {height: 2.25};", "e: Point\r\n");
    terminal.enters("1 + grö\t.hei\t.sq\t()", "2.5: real");
    terminal.enters("impl Poi\t { fn origin() { 7 * 11 } }", "-> int").enters("Point::ori\t()", "77: int");
    terminal.enters("use std::colle\t::Deq\t; 3 * 3", "9: int").enters("Deq\t::from([1]).is_em\t()", "false: bool");
    terminal.enters(":ty\t [\"a\"].firs\t()", "str?");
    terminal.types("\"a\".parse_\t\t").sees("parse_int").sees("parse_real").enters("int()", "nil: int?");
    terminal.enters("nothing.\t\tx", "unresolved-name");
}

#[test]
fn ctrl_c_drops_an_entry_or_stops_its_code() {
    let sandbox = Sandbox::new();
    let mut terminal = Terminal::open(&sandbox);
    terminal.enters("let seen = @{(0, 0)};", "set<").types("[unfinished,\r\x03").sees("dino> ");
    terminal.enters("fn spin(n: int) -> int { if n == 0 { 0 } else { spin(n - 1) + spin(n - 1) } }", "-> int\r\n");
    for endless in ["loop {}", "spin(99)", "let n = 0; loop { seen.insert((n % 50, 1)); n += 1; }"] {
        terminal.types(&format!("{{ print(111 * 3); {endless} }}\r")).sees("333");
        terminal.types("\x03").sees("panic: interrupted").sees("dino> ");
    }
    terminal.enters("seen.contains((0, 0)) && seen.to_list().all(|it| seen.contains(it))", "true: bool");
}

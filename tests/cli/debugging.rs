//! Programs under gdb, and the backtraces of their panics.

use std::process::Command;

use object::{Object, ObjectSection, ObjectSymbol};

use crate::sandbox::{HELLO, Sandbox, by_path};

const TYPES: &str = "
    struct Point { x: int, small: u8, name: str }
    value struct Pair { a: u8, b: int }
    struct Mixed { pair: Pair, shape: Shape, flag: bool }
    struct Node { value: int, next: Node? }
    struct Grows<T> { value: T, next: Grows<(T, T)>? }
    enum Shape { Empty, Circle(real), Rect {w: int, h: i16} }
    enum Only { One(int) }
    enum Chain { End, Link(int, Chain) }
    enum Sum { Num(int), Add(Sum, Sum) }
    enum Tree { Leaf, Twig(Tree), Fork(Tree, Tree) }
    enum Wide { A(Wide), B(u8), C(u8), D(u8), E(u8), F(u8), G(u8), H(u8), I(str), J }
    fn ring() { let node = Node {value: 1, next: nil}; node.next = node; node }
    fn thinned() { let table = @{1: 'a', 2: 'b', 3: 'c'}; table.remove(2); table }";

/// A value, and how gdb shows it with no script. A `*` stands for any text.
const VALUES: &[(&str, &str)] = &[
    ("-42", "-42"),
    ("200u8", "200"),
    ("2.5", "2.5"),
    ("\"h\u{e9}llo\"", "\"h\u{e9}llo\""),
    ("(1, \"two\", 'c', true)", "(1, \"two\", 99 'c', true)"),
    ("Point {x: 1, small: 2, name: \"p\"}", "Point {x: 1, small: 2, name: \"p\"}"),
    ("{b: \"r\", a: 1}", "{a: 1, b: \"r\"}"),
    (
        "Mixed {pair: Pair {a: 1, b: 2}, shape: Shape::Rect {w: 3, h: -4}, flag: true}",
        "Mixed {pair: Pair {a: 1, b: 2}, shape: Rect{w: 3, h: -4}, flag: true}",
    ),
    ("[1, 2, 3]", "[int] [1, 2, 3]"),
    ("[\"a\", \"\"]", "[str] [\"a\", \"\"]"),
    ("[(1u8, 2), (3u8, 4)]", "[(u8, int)] [(1, 2), (3, 4)]"),
    ("[nil, 2]", "[int?] [nil, int(2)]"),
    ("[[1], []]", "[[int]] [0x*, 0x*]"),
    ("[(), ()]", "[()] *"),
    (
        "[Shape::Rect {w: 1, h: 2}, Shape::Empty]",
        "[Shape] [Shape {__variant: Rect, *Rect {w: 1, h: 2}*__variant: Empty*",
    ),
    ("Shape::Circle(1.5)", "Circle(1.5)"),
    ("Shape::Rect {w: 3, h: 4}", "Rect{w: 3, h: 4}"),
    ("Shape::Empty", "Empty"),
    ("Only::One(1)", "One (1)"),
    ("\"7\".parse_int()", "int(7)"),
    ("\"x\".parse_int()", "nil"),
    ("[\"s\"].first()", "str(\"s\")"),
    ("(1, \"u\", 2.0)[\"a\".len()]", "str(\"u\")"),
    ("Node {value: 1, next: Node {value: 2, next: nil}}", "Node {value: 1, next: 0x*}"),
    ("ring()", "Node {value: 1, next: 0x*}"),
    ("Chain::Link(1, Chain::Link(2, Chain::End))", "Link{__fields: 0x*}"),
    ("Sum::Add(Sum::Num(1), Sum::Num(2))", "Add{__tagged: 0x*}"),
    ("Tree::Fork(Tree::Leaf, Tree::Twig(Tree::Leaf))", "_(Fork{__tagged: 0x*})"),
    ("[Tree::Leaf, Tree::Twig(Tree::Leaf)]", "[Tree] [Leaf, _(Twig{__tagged: 0x*})]"),
    ("[Wide::A(Wide::I(\"w\")), Wide::J]", "[Wide] [0x*, 0x*]"),
    ("@{\"a\": 1, \"b\": 2}", "map<str, int> {_keys: [str] [\"a\", \"b\"], _values: [int] [1, 2], *"),
    ("thinned()", "map<int, char> {*"),
    ("@{1, 2}", "set<int> {*"),
];

const STEPS: &str = "let calls = 0;
fn scale(by, (a, b)) {
    calls += 1;
    (a + b) * by
}
fn main() {
    let n = 3;
    let total = 0;
    let add = |more| {
        total += more + n;
    };
    for i in 0..2 {
        let n = scale(10, (i, 1));
        add(n);
    }
    match (n, total) {
        (0, rest) | (3, rest) => {
            print(rest);
        }
        _ => {}
    }
    print([n, total]);
}";

#[test]
fn values_are_shown_with_no_script_and_as_dino_prints_them_with_it() {
    let lets = VALUES.iter().enumerate().map(|(index, (value, _))| format!("let v{index} = {value};\n"));
    let prints = (0..VALUES.len()).map(|index| format!("print([v{index}]);"));
    let (lets, prints): (String, String) = (lets.collect(), prints.collect());
    let grows = "let grows = Grows {value: 1, next: nil};";
    let sandbox = Sandbox::with("a.dino", format!("fn main() {{ {grows}\n{lets}{prints}\n}}{TYPES}"));
    sandbox.dinoc("build a.dino").succeeds();
    let mut commands = vec![format!("break a.dino:{}", VALUES.len() + 2), "run".to_owned()];
    commands.extend((0..VALUES.len()).map(|index| format!("print v{index}")));
    let commands: Vec<_> = commands.iter().map(String::as_str).collect();

    let plain = gdb(&sandbox, "a", Script::Declined, &commands);
    assert_eq!(printed(&plain).len(), VALUES.len(), "{plain}");
    for (shown, (_, pattern)) in printed(&plain).into_iter().zip(VALUES) {
        assert_in_order(&format!("^{shown}$"), format!("^{pattern}$").split('*'));
    }
    let own = sandbox.execute("a").succeeds().stdout;
    let own: Vec<_> = own.lines().map(|line| &line[1..line.len() - 1]).collect();
    assert_eq!(printed(&gdb(&sandbox, "a", Script::Allowed, &commands)), own);
}

#[test]
fn gdb_steps_by_line_and_sees_the_variables_in_scope() {
    let sandbox = Sandbox::with("a.dino", STEPS);
    sandbox.dinoc("build a.dino").succeeds();
    let session = [
        ("break a.dino:7", ""),
        ("run", "main () at*7\t    let n = 3;"),
        ("info locals", "No locals."),
        ("next", "8\t"),
        ("info locals", "n = 3\n"),
        ("break scale", ""),
        ("continue", "scale (by=10, a=0, b=1) at*3\t    calls += 1;"),
        ("next", "4\t"),
        ("print calls", "= 1\n"),
        ("delete", ""),
        ("finish", "main () at*13\t"),
        ("print n", "= 3\n"),
        ("next", "14\t"),
        ("print n", "= 10\n"),
        ("step", "main::closure (more=10) at*10\t"),
        ("print n", "= 3\n"),
        ("break a.dino:18", ""),
        ("continue", "18\t"),
        ("print rest + total", "= 72\n"),
        // `print` belongs to `std`, so it is stepped over.
        ("step", "22\t"),
        ("print n", "= 3\n"),
        ("print i", "No symbol 'i'"),
        ("set var total = 5", ""),
        ("continue", "[3, 5]"),
    ];
    let output = gdb(&sandbox, "a", Script::Declined, &session.map(|(command, _)| command));
    assert_in_order(&output, session.iter().flat_map(|(_, expected)| expected.split('*')));
}

#[test]
fn finish_shows_the_result() {
    let results = [
        ("-42", "-42"),
        ("2.5", "2.5"),
        ("n > 0", "true"),
        ("\"text\"", "\"text\""),
        ("(1u8, 2u8)", "(1, 2)"),
        ("(0.5f32, n)", "(0.5, 1)"),
        ("[n].first()", "1"),
        ("\"x\".parse_real()", "nil"),
        ("[n, 2]", "[1, 2]"),
    ];
    let functions = results.iter().enumerate().map(|(index, it)| format!("fn f{index}(n: int) {{ {} }}\n", it.0));
    let calls: String = (0..results.len()).map(|index| format!("f{index}(1);")).collect();
    let sandbox = Sandbox::with("a.dino", format!("{}fn main() {{ {calls} }}", functions.collect::<String>()));
    sandbox.dinoc("build a.dino").succeeds();
    let mut commands: Vec<_> = (0..results.len()).map(|index| format!("break a.dino:{}", index + 1)).collect();
    commands.push("run".to_owned());
    commands.extend(results.iter().flat_map(|_| ["finish", "continue"].map(str::to_owned)));
    let output = gdb(&sandbox, "a", Script::Allowed, &commands.iter().map(String::as_str).collect::<Vec<_>>());
    let shown = output.lines().filter_map(|line| line.strip_prefix("Value returned is ")?.split_once(" = "));
    assert_eq!(shown.map(|it| it.1).collect::<Vec<_>>(), results.map(|it| it.1), "{output}");
}

#[test]
fn gdb_finds_the_source_and_variables_of_a_dependency_from_any_folder() {
    let sandbox = Sandbox::new();
    let library = "pub fn fixed(count: int) -> int {\n    count + 1\n}\npub fn twice(thing) {\n    thing + thing\n}";
    sandbox.package("base", "", "lib", library);
    let main = "fn main() { print(base::twice(\"n${base::fixed(4)}\")); }";
    sandbox.package("app", &by_path(&["base"]), "main", main);
    sandbox.dinoc("build app -o a").succeeds();
    let commands = ["break lib.dino:2", "break base/src/lib.dino:5", "run", "continue", "print thing"];
    let output = gdb(&sandbox, "a", Script::Declined, &commands);
    assert_in_order(&output, ["base::fixed (count=4)", "2\t    count + 1", "5\t    thing + thing", "= \"n5\""]);

    // The new name has the old one's length, so the compiled package is the same.
    sandbox.write("base/src/lib.dino", library.replace("thing", "other"));
    sandbox.dinoc("build app -o a").succeeds();
    assert_in_order(&gdb(&sandbox, "a", Script::Declined, &["break lib.dino:5", "run", "print other"]), ["= \"n5\""]);

    sandbox.dinoc("build base -o base.dpk").succeeds();
    let archive = String::from_utf8_lossy(&sandbox.read("base.dpk")).into_owned();
    assert!(!archive.contains("count") && !archive.contains(" test "));
}

#[test]
fn a_release_build_has_readable_symbols_and_with_g_lines_in_inlined_functions() {
    let program = "fn half(n) {\n    print(n);\n    n / 2\n}
        fn depth(n: int) -> int { if n < 2 { half(n) } else { depth(n - 1) + depth(n - 2) } }
        fn main() { print(depth(std::env::args().len() + 3)); }";
    let sandbox = Sandbox::with("a.dino", program);
    sandbox.dinoc("build a.dino --release").succeeds();
    let bytes = sandbox.read("a");
    let file = object::File::parse(&*bytes).unwrap();
    assert!(file.symbols().any(|symbol| symbol.name() == Ok("package::depth")));
    assert!(!file.sections().any(|section| section.name().unwrap().starts_with(".debug")));
    assert!(!file.symbols().any(|symbol| symbol.name().unwrap().contains("backtrace")));

    sandbox.dinoc("build a.dino --release -g").succeeds();
    let output = gdb(&sandbox, "a", Script::Declined, &["break a.dino:2", "run", "backtrace"]);
    assert_in_order(&output, ["2\t    print(n);", "#0 ", "half (n=1)", "#1 ", "depth (n=1)", "a.dino:5", "main ()"]);
}

#[test]
fn a_panic_lists_the_calls_that_led_to_it_on_each_native_target() {
    let sandbox = Sandbox::new();
    sandbox.package("base", "", "lib", "pub fn take(items: [int], at: int) -> int {\n    items.remove(at)\n}");
    let main =
        "fn down(n: int) -> int {\n    if n == 0 { base::take([1], 9) } else {\n        down(n - 1) + 1\n    }\n}
fn main() {\n    [3].map(|n|\n        down(n));\n}";
    sandbox.package("app", &by_path(&["base"]), "main", main);
    let expected = "
  at base/src/lib.dino:2:11
backtrace:
  base::take
      at /base/src/lib.dino:2:11
  app::down
      at /app/src/main.dino:2:17
  app::down (3 times)
      at /app/src/main.dino:3:9
  app::main.closure.5
      at /app/src/main.dino:8:9
  app::main
      at /app/src/main.dino:7:9
";
    let folder = sandbox.path("").canonicalize().unwrap().display().to_string();
    for target in ["", "--target aarch64-unknown-linux-gnu", "--target riscv64-unknown-linux-gnu --dynamic"] {
        let ran = sandbox.dinoc(&format!("run app --quiet {target}")).exits(101).says("panic: out of range");
        let stderr = ran.stderr.replace(&folder, "");
        assert_eq!(&stderr[stderr.find('\n').unwrap()..], expected, "{target}");
    }
    for options in ["--release", "--target wasm32-wasi"] {
        let ran = sandbox.dinoc(&format!("run app {options}")).exits(101);
        assert!(ran.stderr.ends_with("  at base/src/lib.dino:2:11\n"), "{}", ran.stderr);
    }
}

#[test]
fn a_backtrace_names_a_method_as_it_does_a_function() {
    let program = "struct Box<T> { item: T }
impl<T> Box<T> { fn open(self) { Key {}.turn(self.item) } }
struct Key {}
impl Key { fn turn(self, n) { 1 / n } }
fn main() { Box {item: 0}.open(); }";
    let names =
        ["package::Key::turn(package::Key, int) -> int\n", "package::Box::open<int>(package::Box<int>) -> int\n"];
    assert_in_order(&Sandbox::built(program).execute("a").exits(101).stderr, names);
}

#[test]
fn gdb_and_a_panic_show_the_calls_of_a_thread() {
    let program = "fn divide(by: int) -> int {\n    7 / by\n}\nfn main() { std::parallel::run(1, |by| divide(by)); }";
    let sandbox = Sandbox::built(program);
    let output = gdb(&sandbox, "a", Script::Declined, &["break a.dino:2", "run", "backtrace"]);
    assert_in_order(&output, ["Thread 2", "#0 ", "divide (by=0)", "a.dino:4"]);
    assert!(!output.contains("Backtrace stopped"), "{output}");
    assert_in_order(&sandbox.execute("a").exits(101).stderr, ["backtrace:", "package::divide\n", "a.dino:4:"]);
}

#[test]
fn gdb_and_a_panic_show_the_calls_of_a_task_that_has_waited() {
    let program = "use std::task;
fn divide(by: int) -> int {
    task::yield_now();
    7 / by
}
fn guarded(by: int) { task::timeout(std::time::Duration::days(1), || divide(by)) }
fn main() { for by in [0, 1] { task::spawn(|| guarded(by)); } }";
    let sandbox = Sandbox::with("a.dino", program);
    sandbox.dinoc("build a.dino").succeeds();
    let output = gdb(&sandbox, "a", Script::Declined, &["break a.dino:4", "run", "backtrace"]);
    assert_in_order(&output, ["#0 ", "divide (by=0)", "guarded (by=0)", "a.dino:7"]);
    assert!(!output.contains("Backtrace stopped"), "{output}");
    for target in ["", "--target aarch64-unknown-linux-gnu", "--target riscv64-unknown-linux-gnu --dynamic"] {
        let ran = sandbox.dinoc(&format!("run a.dino --quiet {target}")).exits(101);
        assert_in_order(&ran.stderr, ["backtrace:", "package::divide\n", "package::guarded\n", "a.dino:7:"]);
    }
}

#[test]
fn a_stack_overflow_names_its_function_and_a_stripped_program_only_panics() {
    let sandbox = Sandbox::with(
        "a.dino",
        format!("{}\nfn deep(n: int) -> int {{ deep(n) + 1 }}", HELLO.replace("\"hello\"", "deep(0)")),
    );
    sandbox.dinoc("build a.dino").succeeds();
    let limited = || sandbox.limited("ulimit -v 400000", &Command::new(sandbox.path("a"))).exits(101);
    assert_in_order(&limited().stderr, ["stack overflow\nbacktrace:\n", "package::deep (", "a.dino:2:26\n  ...\n"]);
    assert_cmd::Command::new("strip").arg(sandbox.path("a")).assert().success();
    assert_eq!(limited().stderr, "panic: stack overflow\n");
}

#[derive(PartialEq)]
enum Script {
    Allowed,
    Declined,
}

/// All that gdb and the program write. It runs in a folder that holds neither the program nor its source.
fn gdb(sandbox: &Sandbox, program: &str, script: Script, commands: &[&str]) -> String {
    let mut gdb = Command::new("gdb");
    gdb.args(["-batch", "-nx", "-iex", "set debuginfod enabled off"]).env("LC_ALL", "C.UTF-8");
    if script == Script::Allowed {
        gdb.args(["-iex", "add-auto-load-safe-path /"]);
    }
    gdb.args(commands.iter().flat_map(|command| ["-ex", command])).arg(sandbox.path(program));
    sandbox.limited("mkdir -p elsewhere; cd elsewhere; exec 2>&1", &gdb).stdout
}

/// The results of the `print` commands.
fn printed(output: &str) -> Vec<&str> {
    output.lines().filter_map(|line| Some(line.strip_prefix('$')?.split_once(" = ")?.1)).collect()
}

#[track_caller]
fn assert_in_order<'a>(text: &str, parts: impl IntoIterator<Item = &'a str>) {
    let mut rest = text;
    for part in parts {
        let Some((_, after)) = rest.split_once(part) else { panic!("no {part:?} in:\n{rest}\nof:\n{text}") };
        rest = after;
    }
}

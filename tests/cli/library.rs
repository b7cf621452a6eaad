//! What the standard library's own tests cannot see: whole programs, their streams, and the code that they become.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use walkdir::WalkDir;

use crate::sandbox::Sandbox;

const CHAINS: &str = r#"
struct Countdown { from: int }

impl Countdown {
    fn next(self) -> int? { self.from -= 1; if self.from < 0 { nil } else { self.from } }
}

#[cold]
fn chain_of_a_range(n: int) -> int {
    (0..n).iter().map(|x| x ^ 5).filter(|x| x % 3 == 0).skip(2).enumerate().take(n).map(|(i, x)| i ^ x).sum()
}

#[cold]
fn chain_with_nils(items: [int?], unwanted: int) -> int {
    let total = 0;
    for (item, n) in items.iter().map(|x| if x == unwanted { nil } else { x }).zip(1..).chain(Iter::empty()) {
        total ^= (item ?? 7) * n;
    }
    total
}

#[cold]
fn chain_of_next(from: int) -> int? { Countdown {from}.step_by(2).take_while(|x| x > 3).max_by_key(|x| x % from) }

fn main() {
    let n = std::env::args().len() + 10;
    print((chain_of_a_range(n), chain_with_nils([1, nil, n], n), chain_of_next(n)));
}
"#;

#[test]
fn chains_of_iterators_become_plain_loops() {
    let code = Sandbox::with("a.dino", CHAINS).dinoc("build a.dino --release --emit llvm-ir").succeeds().stdout;
    let functions = code.split("\ndefine ").map(|function| function.split("\n}").next().unwrap());
    let chains: Vec<_> = functions.filter(|it| it.lines().next().unwrap().contains("::chain_")).collect();
    assert_eq!(chains.len(), 3);
    for line in chains.iter().flat_map(|chain| chain.lines()).filter(|line| line.contains("call ")) {
        assert!(["@llvm.", "::panic_", "::negative_count"].iter().any(|allowed| line.contains(allowed)), "{line}");
    }
}

#[test]
fn input_that_is_not_utf8_is_an_error_and_readable_as_bytes() {
    let source = "use std::io;
        fn main() { print(io::read_line()); print([io::stdin().read_line_bytes()!]); print(io::read_all()); }";
    let sandbox = Sandbox::with("a.dino", source);
    sandbox.write("input", b"\xef\xbb\xbfone\r\n\xfe\nthree\n\xc3\xa9\xff");
    sandbox.dinoc("build a.dino").succeeds();
    let ran = Command::new(sandbox.path("a")).stdin(File::open(sandbox.path("input")).unwrap()).output().unwrap();
    assert_eq!((ran.status.code(), &ran.stdout[..]), (Some(101), &b"one\n[b\"\\xfe\"]\n"[..]));
    let said = String::from_utf8(ran.stderr).unwrap();
    assert!(said.contains("standard input:4:2: The text is not UTF-8\n  at a.dino:2:"), "{said}");
}

#[test]
fn a_file_left_open_is_written_and_a_full_one_is_reported() {
    let source = r#"use std::fs;
        fn main() {
            fs::create("kept")!.write("so far")!;
            let limited = fs::create("limited")!;
            limited.write("x".repeat(3000));
            limited.close()!;
        }"#;
    let sandbox = Sandbox::with("a.dino", source);
    sandbox.dinoc("build a.dino").succeeds();
    sandbox.limited("trap '' XFSZ; ulimit -f 1", &Command::new("./a")).exits(101).says("limited: File too large");
    assert_eq!(sandbox.read("kept"), b"so far");
}

#[test]
fn the_example_tools_pass_their_tests() {
    let (sandbox, examples) = (Sandbox::new(), repository().join("examples"));
    for (tool, count) in [("wc", 6), ("group_by", 5), ("json_query", 6), ("msgpack", 8)] {
        let entries = WalkDir::new(examples.join(tool)).into_iter().filter_entry(|it| it.file_name() != "target");
        for file in entries.map(Result::unwrap).filter(|entry| entry.file_type().is_file()) {
            let path = file.path().strip_prefix(&examples).unwrap();
            sandbox.write(path.to_str().unwrap(), fs::read(file.path()).unwrap());
        }
        sandbox.dinoc(&format!("test {tool}")).counts(count, 0);
    }
    assert!(sandbox.dinoc("run wc -- --help").succeeds().stdout.contains("Usage: wc [OPTIONS] [FILE]..."));
    sandbox.dinoc("run wc -- --all").exits(2).says("wc: Unknown option `--all`\nUsage: wc");
    sandbox.dinoc("run wc -- absent").exits(1).says("wc: absent: No such file or directory");
}

#[test]
fn the_example_tools_agree_with_wc_and_python() {
    let mut command = Command::new(repository().join("bench/tools"));
    command.args(["--dinoc", env!("CARGO_BIN_EXE_dinoc"), "--debug", "--size", "0.3", "--runs", "1"]);
    let ran = command.env("DINO_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache")).output().unwrap();
    let table = String::from_utf8_lossy(&ran.stdout);
    assert!(ran.status.success(), "{table}{}", String::from_utf8_lossy(&ran.stderr));
    assert_eq!(table.matches(" yes").count(), 6, "{table}");
}

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

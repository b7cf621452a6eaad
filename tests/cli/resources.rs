//! Compiled programs at the end of their memory or their output.

use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use crate::sandbox::Sandbox;

const SIGPIPE: i32 = 13;
const NODE: &str = "struct Node { n: int, next: Node? }\n";

#[test]
fn a_closed_pipe_ends_a_program_quietly() {
    let sandbox = Sandbox::built("fn main() { loop { print(\"again\"); } }");
    let mut program = Command::new(sandbox.path("a")).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    assert_eq!(BufReader::new(program.stdout.take().unwrap()).lines().next().unwrap().unwrap(), "again");
    let ended = program.wait_with_output().unwrap();
    assert_eq!((ended.status.signal(), ended.stderr), (Some(SIGPIPE), Vec::new()));
}

#[test]
#[cfg(target_os = "linux")]
fn memory_that_runs_out_little_by_little_is_a_panic() {
    let sandbox = Sandbox::built(&format!(
        "{NODE}fn main() {{
            print(\"before\");
            let head: Node? = nil;
            loop {{ head = Node {{n: 1, next: head}}; if head.n == 0 {{ print(head); }} }}
        }}"
    ));
    for limit in ["ulimit -v 1000000", "ulimit -d 200000"] {
        let ran = sandbox.limited(limit, &Command::new(sandbox.path("a")));
        assert_eq!(ran.exits(101).says("panic: out of memory").stdout, "before\n", "{limit}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_heap_keeps_to_the_size_that_is_set() {
    let sandbox = Sandbox::built(
        "fn main() {
            let rows = [[\"old\"; 500]; std::env::args()[0].parse_int()!];
            for round in 0..40_000 { rows[round * 7 % rows.len()] = [\"new\"; 500]; }
            let status = std::fs::read(\"/proc/self/status\")!;
            print(status.lines().find(|line| line.starts_with(\"VmHWM\"))!.words()[1].parse_int()! < 60_000);
        }",
    );
    let with = |size: &str, rows| {
        sandbox.limited(&format!("export DINO_MAX_HEAP={size}"), Command::new(sandbox.path("a")).arg(rows))
    };
    with("", "5000").prints("false\n");
    for size in ["50M", "50mb", "50MiB", "51200k", "52428800"] {
        with(size, "5000").prints("true\n");
    }
    with("50M", "7000").exits(101).says("panic: out of memory");
    for size in ["much", "0", "1.5G", "5X", "-1"] {
        with(size, "1").exits(101).says("DINO_MAX_HEAP must be");
    }
}

#[test]
fn a_list_of_ten_million_nodes_is_marked_and_dropped() {
    let sandbox = Sandbox::built(&format!(
        "{NODE}fn length_of_a_new_list() {{
            let head: Node? = nil;
            for _ in 0..10_000_000 {{ head = Node {{n: 1, next: head}}; }}
            let length = 0;
            while let node = head {{ length += node.n; head = node.next; }}
            length
        }}
        fn main() {{ print(length_of_a_new_list() + length_of_a_new_list()); }}"
    ));
    sandbox.execute("a").prints("20000000\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_program_that_churns_stays_at_a_flat_size() {
    let sandbox = Sandbox::built(include_str!("churn.dino"));
    let sizes = sandbox.execute("a").succeeds().stdout;
    let sizes: Vec<u64> = sizes.lines().map(|line| line.parse().unwrap()).collect();
    assert!(sizes.len() == 10 && sizes[9] < sizes[1] * 3 / 2, "{sizes:?}");
}

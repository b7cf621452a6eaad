//! What parallel work needs of the world around a program: cores, its output, and a target with threads.

use std::collections::BTreeSet;
use std::process::Command;

use crate::sandbox::Sandbox;

#[test]
#[cfg(target_os = "linux")]
fn the_cores_are_those_that_are_allowed_or_asked_for() {
    let sandbox = Sandbox::built("fn main() { print(std::parallel::cores()); }");
    let with = |setting| sandbox.limited(setting, &Command::new(sandbox.path("a")));
    let on_one_core = "taskset -cp $(taskset -cp $$ | sed 's/.*[ ,-]//') $$ >/dev/null; export DINO_THREADS=";
    with(on_one_core).prints("1\n");
    with("export DINO_THREADS=5").prints("5\n");
    for wrong in ["export DINO_THREADS=0", "export DINO_THREADS=many"] {
        with(wrong).exits(101).says("DINO_THREADS must be a whole number above zero");
    }
}

#[test]
fn each_print_comes_out_whole() {
    let sandbox = Sandbox::built(
        "fn main() { std::parallel::run(4, |i| for n in 0..3000 { print(\"${i}\".repeat(n % 90 + 1)); }); }",
    );
    let printed = sandbox.execute("a").succeeds().stdout;
    assert_eq!(printed.lines().count(), 12_000);
    assert!(printed.lines().all(|line| BTreeSet::from_iter(line.chars()).len() == 1));
}

#[test]
fn of_many_panics_only_the_first_is_reported() {
    let sandbox = Sandbox::built("fn main() { std::parallel::run(8, |i| 1 / (i - i)); }");
    assert_eq!(sandbox.execute("a").exits(101).stderr.matches("panic: ").count(), 1);
}

#[test]
fn small_results_and_dead_counters_take_little_memory() {
    let sandbox = Sandbox::built(
        "use std::parallel::{Channel, Counter};
        fn main() {
            let kept = (0..4000).map(|round| (0..4).par_map(|n| {
                Channel::new().send(([round; 3000], Counter::new(n)));
                (0..300).map(|k| \"${round + k}\")[7]
            }));
            let status = std::fs::read(\"/proc/self/status\")!;
            print(kept.len(), status.lines().find(|line| line.starts_with(\"VmHWM\"))!.words()[1].parse_int()! < 40_000);
        }",
    );
    sandbox.limited("export DINO_THREADS=2", &Command::new(sandbox.path("a"))).prints("4000 true\n");
}

#[test]
fn messages_count_towards_the_limit_of_the_heap() {
    let sandbox = Sandbox::built(
        "use std::parallel::Channel;
        fn main() {
            let (kept, large) = (Channel::new(), [1; 1_500_000]);
            for _ in 0..12 {
                Channel::new().send(large);
                kept.send(large);
                kept.recv();
            }
            print(\"in turn\");
            for _ in 0..12 { kept.send(large); }
        }",
    );
    let ran = sandbox.limited("export DINO_MAX_HEAP=64M", &Command::new(sandbox.path("a")));
    assert_eq!(ran.exits(101).says("panic: out of memory").stdout, "in turn\n");
}

#[test]
fn a_part_of_a_string_is_sent_without_the_rest() {
    let sandbox = Sandbox::built(
        "use std::parallel::Channel;
        fn waiting(items) {
            let channel = Channel::new();
            items.for_each(|item| channel.send(item));
            channel.len()
        }
        fn main() {
            let words = \"word \".repeat(1_000_000)[..500].words();
            print(waiting(words), waiting(words.enumerate()), waiting(words.chunks(2)));
        }",
    );
    sandbox.limited("export DINO_MAX_HEAP=64M", &Command::new(sandbox.path("a"))).prints("100 100 50\n");
}

#[test]
fn webassembly_refuses_only_threads() {
    let sandbox = Sandbox::with("a.dino", "fn main() { print(std::parallel::join(|| 1, || [2].par_map(|n| n))); }");
    sandbox.dinoc("run a.dino --target wasm32-wasi").prints("(1, [2])\n");
    sandbox.write("a.dino", "fn main() { print(std::parallel::run(2, |n| n)); }");
    for profile in ["", "--release"] {
        let ran = sandbox.dinoc(&format!("run a.dino --target wasm32-wasi {profile}"));
        ran.fails_with("unsupported").says("this call needs them");
    }
}

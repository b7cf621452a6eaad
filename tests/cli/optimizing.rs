//! What a release build does for the machine and the run that it is meant for.

use std::process::Command;

use crate::sandbox::{Sandbox, run};

const BRANCHY: &str = r#"
    fn main() {
        let rounds = std::env::args()[0].parse_int()!;
        let total = 0;
        for i in 0..rounds {
            match i % 100 { 0 => print(i), 1 => { total *= 3; } 2 => { total /= 2; } _ => { total += i; } }
        }
        print(total);
        if rounds == 7 { 3 } else { 0 }
    }"#;

#[test]
fn a_build_by_a_profile_runs_the_program_and_changes_only_its_code() {
    let sandbox = Sandbox::with("a.dino", BRANCHY);
    sandbox.dinoc("build a.dino --release -o plain").succeeds();
    sandbox.dinoc("build a.dino --release --profile-with -- 5000").prints("").says("Profiling");
    assert_ne!(sandbox.read("a"), sandbox.read("plain"));
    let [plain, profiled] = ["plain", "a"].map(|name| {
        let mut command = Command::new(sandbox.path(name));
        command.arg("250");
        run(command).succeeds().stdout
    });
    assert!(plain.starts_with("0\n100\n200\n") && profiled == plain, "{plain} {profiled}");
    // The program may read something else this time.
    sandbox.dinoc("build a.dino --release --profile-with -- 5000").succeeds().says("Profiling");
    sandbox.dinoc("build a.dino --release --target wasm32-wasi --profile-with -- 5000").succeeds();
}

#[test]
fn a_run_that_fails_gives_no_program() {
    let sandbox = Sandbox::with("a.dino", BRANCHY);
    sandbox.dinoc("build a.dino --release --profile-with -- 7").fails_with("io").says("ended with status 3");
    sandbox.dinoc("build a.dino --release --profile-with").fails_with("io").says("panic: ").says("status 101");
    assert!(!sandbox.path("a").exists());
    sandbox.dinoc("build a.dino --profile-with -- 1").exits(2).says("--release");
    sandbox.dinoc("build a.dino --release -- 1").exits(2).says("--profile-with");
    sandbox.package("tools", "", "lib", "pub fn one() -> int { 1 }");
    sandbox.dinoc("build tools --release --profile-with").exits(2).says("a library cannot be run");
}

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn one_program_gives_the_same_bits_on_old_and_new_processors() {
    let program = r#"
        fn main() {
            let xs = (0..1000 + std::env::args().len()).map(|i| i as real / 7.0);
            let (sum, ones) = (0, 0);
            for i in 0..xs.len() { xs[i] = xs[i] * 1.1 + (xs[i] * 0.3).floor(); }
            for i in 0..xs.len() { ones += i.count_ones(); }
            for x in xs { sum = (sum * 31 + x.hash() % 1000003) % 1000003; }
            print(sum, ones);
        }"#;
    let sandbox = Sandbox::with("a.dino", program);
    let expected = sandbox.dinoc("run a.dino").succeeds().stdout;
    let code = sandbox.dinoc("build a.dino --release --emit asm").succeeds().stdout;
    assert!(code.contains("%ymm") && code.contains("popcnt") && !code.contains("vfmadd"), "{code}");
    sandbox.dinoc("build a.dino --release").succeeds();
    let mut debugger = Command::new("gdb");
    debugger.args(["-batch", "-ex", "break 'package::main.avx2'", "-ex", "run"]).arg(sandbox.path("a"));
    assert_eq!(run(debugger).stdout.contains("Breakpoint 1, "), is_x86_feature_detected!("avx2"));
    // The last two have all but AVX2, and all but the system's leave to use it.
    for processor in ["max", "core2duo", "max,-avx2", "max,-xsave"] {
        let mut command = Command::new("qemu-x86_64");
        command.args(["-cpu", processor]).arg(sandbox.path("a"));
        sandbox.limited("ulimit -v 4194304", &command).prints(&expected);
    }
}

#[test]
fn a_package_whose_name_ends_like_std_is_not_taken_for_it() {
    let (sandbox, source) =
        (Sandbox::new(), "struct P {x: int}\n#[no_alloc] fn f() { P {x: 1}.x }\nfn main() { print(f()); }");
    sandbox.package("my-std", "", "main", source);
    sandbox.dinoc("build my-std --release").exits(1).says("no_alloc");
}

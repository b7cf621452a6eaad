//! The runtime under ThreadSanitizer. LLVM's `opt` adds its checks to the whole program, and gcc has its library.
#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use std::fs;
use std::path::Path;
use std::process::Command;

use walkdir::WalkDir;

use crate::sandbox::{Ran, Sandbox};

/// Tasks change stacks behind its back, so it is told of no calls.
const INSTRUMENT: &str = "tools=$(llvm-config-22 --bindir || llvm-config --bindir)
    $tools/opt -force-attribute=sanitize_thread -passes='forceattrs,tsan-module,function(tsan)' \
        -tsan-instrument-func-entry-exit=0 -tsan-instrument-memintrinsics=0 crowd.ll -o crowd.bc &&
    $tools/llc -O0 -relocation-model=pic -filetype=obj crowd.bc -o crowd.o && gcc -fsanitize=thread crowd.o -lm -o crowd";

fn instrument(sandbox: &Sandbox, std_folder: &Path) {
    sandbox.write("crowd.dino", include_str!("crowd.dino"));
    sandbox
        .dinoc_with("build crowd.dino --emit llvm-ir -o crowd.ll", |it| it.env("DINO_STD_DIR", std_folder))
        .succeeds();
    sandbox.limited("true", Command::new("sh").args(["-c", INSTRUMENT])).succeeds();
}

fn watch(sandbox: &Sandbox, settings: &str, depth: &str) -> Ran {
    let settings = format!("export DINO_THREADS=4 TSAN_OPTIONS=halt_on_error=1 {settings}");
    sandbox.limited(&settings, Command::new(sandbox.path("crowd")).arg(depth))
}

fn own_std() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../std"))
}

#[test]
fn the_runtime_has_no_race() {
    let sandbox = Sandbox::new();
    instrument(&sandbox, own_std());
    assert!(watch(&sandbox, "", "14").succeeds().stdout.ends_with("49104 21300 200\n"));
    assert!(watch(&sandbox, "DINO_GC_STRESS=1", "5").succeeds().stdout.ends_with("48 21300 200\n"));
}

#[test]
fn a_planted_race_is_found() {
    let sandbox = Sandbox::new();
    for file in WalkDir::new(own_std())
        .into_iter()
        .map(Result::unwrap)
        .filter(|it| it.path().extension() == Some("dino".as_ref()))
    {
        let name = Path::new("planted").join(file.path().strip_prefix(own_std()).unwrap());
        let mut text = fs::read_to_string(file.path()).unwrap();
        if name.ends_with("runtime/space.dino") {
            text = text.replace("lock.acquire();", "").replace("lock.release();", "");
        }
        sandbox.write(name.to_str().unwrap(), text);
    }
    instrument(&sandbox, &sandbox.path("planted"));
    watch(&sandbox, "", "14").says("ThreadSanitizer: data race").says("prim::runtime::space");
}

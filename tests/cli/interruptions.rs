//! Builds that are killed or run out of disk leave the old program or the new one, and a cache that can be trusted.

use std::time::Duration;

use crate::sandbox::{Ran, Sandbox};

const PROGRAM: &str = "app/target/debug/app";

#[test]
fn a_build_may_be_killed_at_any_moment() {
    survives([0, 5, 10, 20, 40, 80, 160, 320], |sandbox, milliseconds| {
        let mut build = sandbox.command("build app --quiet").spawn().unwrap();
        std::thread::sleep(Duration::from_millis(milliseconds));
        build.kill().unwrap();
        build.wait().unwrap();
    });
}

#[test]
fn a_build_may_be_killed_in_the_middle_of_a_write() {
    survives([0, 2, 16], |sandbox, blocks| {
        let ran = sandbox.limited(&format!("ulimit -c 0; ulimit -f {blocks}"), &sandbox.command("build app"));
        assert_ne!(ran.status, Some(0));
    });
}

#[test]
fn a_full_disk_is_an_error() {
    survives([0, 2, 16], |sandbox, blocks| {
        let limits = format!("trap '' XFSZ; ulimit -f {blocks}");
        sandbox.limited(&limits, &sandbox.command("build app")).exits(1).says("error[");
    });
}

/// Before each interrupted build, the package that all others need changes.
fn survives(points: impl IntoIterator<Item = u64>, interrupt: impl Fn(&Sandbox, u64)) {
    let sandbox = Sandbox::diamond();
    let output = |one: u32| format!("{} {}\n", 10 + one, 20 + one);
    sandbox.dinoc("run app").prints(&output(1));
    for (one, point) in (2..).zip(points) {
        sandbox.write("base/src/lib.dino", format!("pub fn one() -> int {{ {one} }}\npub fn twice(x) {{ x + x }}"));
        interrupt(&sandbox, point);
        let Ran { stdout, .. } = sandbox.execute(PROGRAM).succeeds();
        assert!([output(one - 1), output(one)].contains(&stdout), "{stdout}");
        sandbox.dinoc("run app").prints(&output(one));
    }
}

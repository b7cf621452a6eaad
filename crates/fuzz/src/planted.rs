//! Faults to plant in a copy of the compiler, which show that generated programs and edits can find such faults.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use walkdir::WalkDir;

use crate::generate::Kind;

/// A change to the compiler's text.
pub struct Fault {
    pub name: &'static str,
    pub found_by: Finder,
    file: &'static str,
    sound: &'static str,
    faulty: &'static str,
}

#[derive(Clone, Copy)]
pub enum Finder {
    Programs(Kind),
    Rebuilds,
}

/// Each is narrow, so that most code is still compiled well.
pub const FAULTS: [Fault; 10] = [
    Fault {
        name: "root: a frame grows by at most three references at once",
        found_by: Finder::Programs(Kind::Mixed),
        file: "crates/mir/src/passes/roots/frame.rs",
        sound: "for local in missing {",
        faulty: "for local in missing.take(3) {",
    },
    Fault {
        name: "barrier: none for the second or a later word of an assigned value",
        found_by: Finder::Programs(Kind::Mixed),
        file: "crates/mir/src/lower/emit/heap.rs",
        sound: ".zip(parts).filter(|(slot, _)| slot.is_reference())",
        faulty: ".zip(parts).take(1).filter(|(slot, _)| slot.is_reference())",
    },
    Fault {
        name: "union tag: the third member gets a neighbour's",
        found_by: Finder::Programs(Kind::Mixed),
        file: "crates/mir/src/lower/emit/sums.rs",
        sound: "Operand::bits(layout.leaves[leaf].scalar, code)",
        faulty: "Operand::bits(layout.leaves[leaf].scalar, code ^ u64::from(index == 2 && self.members(ty).len() > 1))",
    },
    Fault {
        name: "bounds check: none for an assignment to an element",
        found_by: Finder::Programs(Kind::Mixed),
        file: "crates/mir/src/lower/body/places.rs",
        sound: "self.emit.checked_items(list, *index)",
        faulty: "self.emit.items(list)",
    },
    Fault {
        name: "order: `a += b` evaluates `b` before it reads `a`",
        found_by: Finder::Programs(Kind::Mixed),
        file: "crates/mir/src/lower/body/places.rs",
        sound: "vec![self.read(&place)?, self.converted(value)?]",
        faulty: "{ let right = self.converted(value)?; vec![self.read(&place)?, right] }",
    },
    Fault {
        name: "range: `i % m` is taken to be at most `m - 2`",
        found_by: Finder::Programs(Kind::Loops),
        file: "crates/mir/src/passes/optimize/ranges/bounds.rs",
        sound: "(right.offset(-1), left)",
        faulty: "(right.offset(-2), left)",
    },
    Fault {
        name: "unrolling: a short `while i <= n` runs one round too few",
        found_by: Finder::Programs(Kind::Loops),
        file: "crates/mir/src/passes/optimize/loops/unroll.rs",
        sound: "counter.step + counter.excess",
        faulty: "counter.step",
    },
    Fault {
        name: "flow: the greatest element of a list is taken to be one less",
        found_by: Finder::Programs(Kind::Loops),
        file: "crates/mir/src/passes/optimize/flow/rewrite.rs",
        sound: "Holds::Within(low, high)",
        faulty: "Holds::Within(low, low.max(high - 1))",
    },
    Fault {
        name: "embedding: an object that has another name is laid inside the one that holds it",
        found_by: Finder::Programs(Kind::Loops),
        file: "crates/mir/src/passes/optimize/embed/origins.rs",
        sound: "params.chain(shared)",
        faulty: "params.chain(shared.into_iter().take(0))",
    },
    Fault {
        name: "dependency: an instance does not depend on the types that it is made for",
        found_by: Finder::Rebuilds,
        file: "crates/rebuild/src/graph.rs",
        sound: "node.mentions.iter()",
        faulty: "node.mentions.iter().take(0)",
    },
];

impl Fault {
    /// If so, only a release build has it.
    pub fn is_in_optimizer(&self) -> bool {
        self.file.contains("/optimize/")
    }

    /// Makes `folder` a copy of the workspace with this fault, and gives the `dinoc` that it builds there.
    pub fn plant(&self, workspace: &Path, folder: &Path) -> PathBuf {
        let roots = ["Cargo.toml", "Cargo.lock", "crates", "docs", "std", "tests"].map(|it| workspace.join(it));
        let files = roots.iter().flat_map(WalkDir::new).map(|it| it.expect("the workspace can be read"));
        for file in files.filter(|it| it.file_type().is_file()) {
            let relative = file.path().strip_prefix(workspace).expect("it was found there");
            let mut bytes = fs::read(file.path()).expect("the workspace can be read");
            if relative == Path::new(self.file) {
                bytes = self.applied_to(&String::from_utf8_lossy(&bytes)).into();
            }
            // Cargo builds again whatever is written.
            let copy = folder.join(relative);
            if !fs::read(&copy).is_ok_and(|old| old == bytes) {
                let written = copy.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&copy, bytes));
                written.expect("the copy can be written");
            }
        }
        let mut cargo = Command::new("cargo");
        cargo
            .args(["build", "--quiet", "--locked", "--workspace", "--bin", "dinoc", "--target-dir", "target"])
            .current_dir(folder);
        assert!(cargo.status().expect("cargo can be started").success(), "the copy does not build");
        folder.join("target/debug/dinoc")
    }

    fn applied_to(&self, text: &str) -> String {
        assert!(text.matches(self.sound).count() == 1, "{} must hold `{}` once", self.file, self.sound);
        text.replace(self.sound, self.faulty)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_fault_has_its_place_in_the_compiler() {
        let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        for fault in &FAULTS {
            let text = fs::read_to_string(workspace.join(fault.file)).unwrap();
            assert_ne!(fault.applied_to(&text), text);
        }
    }
}

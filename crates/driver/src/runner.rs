//! Starting a program of any target on this machine: by itself, under QEMU, or under Node.

use std::path::Path;
use std::process::Command;

use dino_codegen_llvm::{System, Target};
use dino_diagnostics::{Code, Diagnostic};

use crate::report::{Report, Result};
use crate::toolchain::{self, Part};

const NODE_OPTIONS: [&str; 3] = [
    "--no-warnings",
    // With these calls, Node 20 and 22 crash inside WASI once a program has some 32 MiB of memory.
    "--no-turbo-fast-api-calls",
    // In KiB: half of what a process usually has.
    "--stack-size=4000",
];

pub struct Runner {
    target: Target,
    emulator: Option<Part>,
}

impl Runner {
    /// Fails if this machine cannot run the target's programs, so that none is built in vain.
    pub fn of(target: Target) -> Result<Self> {
        let emulator = toolchain::emulator(target);
        match &emulator {
            None if !target.is_host() => {
                let error = Diagnostic::error(Code::Io, format!("this machine cannot run `{target}` programs"));
                Err(Report::command_line(error.help("use `dinoc build`, and run the result on that system")))
            }
            Some(part) if !part.starts() => Err(toolchain::not_installed(Code::Io, target, emulator.as_slice()).into()),
            _ => Ok(Self { target, emulator }),
        }
    }

    /// The program's own arguments come next.
    pub fn command(&self, program: &Path) -> Command {
        let Some(emulator) = &self.emulator else { return Command::new(program) };
        let mut command = Command::new(&emulator.path);
        match self.target.system {
            System::Wasi => command.args(NODE_OPTIONS).args(["--eval", include_str!("runner.js")]),
            // Where Debian has the shared libraries, for a program that is not static.
            _ => command.arg("-L").arg(format!("/usr/{}-linux-gnu", self.target.arch.name())),
        };
        command.arg("--").arg(program);
        command
    }
}

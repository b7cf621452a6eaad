//! Starting a program of any target on this machine: by itself, under QEMU, or under Node.

use std::ffi::{CStr, OsString};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;

use dino_codegen_llvm::{System, Target};
use dino_diagnostics::{Code, Diagnostic};
use object::{Object, ObjectSection, ReadCache};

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
            // With any other prefix, QEMU looks under it first for every absolute path that the program uses.
            _ => command.args(["-L", "/"]),
        };
        command.arg("--").args(self.through_loader(program)).arg(program);
        command
    }

    /// What starts a Linux program that is not static, if its loader is in Debian's folder for the target.
    fn through_loader(&self, program: &Path) -> Vec<OsString> {
        let folder = PathBuf::from(format!("/usr/{}-linux-gnu/lib", self.target.arch.name()));
        let loader = loader_name(program).map(|name| folder.join(name)).filter(|loader| loader.is_file());
        let Some(loader) = loader else { return Vec::new() };
        // The option takes the place of the variable.
        let mut folders = std::env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
        folders.extend((!folders.is_empty()).then_some(":".as_ref()).into_iter().chain([folder.as_os_str()]));
        vec![loader.into(), "--library-path".into(), folders]
    }
}

/// The file name of the loader that an ELF program asks for.
fn loader_name(program: &Path) -> Option<OsString> {
    let bytes = ReadCache::new(File::open(program).ok()?);
    let path = object::File::parse(&bytes).ok()?.section_by_name(".interp")?.data().ok()?;
    Some(Path::new(CStr::from_bytes_until_nul(path).ok()?.to_str().ok()?).file_name()?.to_owned())
}

//! An lld that has been started, and waits to be told its inputs and its output.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use dino_codegen_llvm::Arch;

/// If it is told nothing, as when the build fails or this process dies, it finds no `main` and ends.
pub struct Waiting(Child);

impl Waiting {
    /// `command` gives the run of a C compiler for some inputs and an output.
    pub fn start(arch: Arch, command: impl FnOnce(&[OsString], &Path) -> Command) -> Option<Self> {
        // Without a `-m` of this form lld would read the pipe twice, the first time to look for one.
        let machine = match arch {
            Arch::X86_64 => "-Wl,-m,elf_x86_64",
            Arch::Aarch64 => "-Wl,-m,aarch64linux",
            Arch::Riscv64 => "-Wl,-m,elf64lriscv",
            Arch::Wasm32 => return None,
        };
        // It takes more arguments from the file after an `@`, and the last output that it is given.
        let mut command = command(&[machine.into(), "-Wl,@/dev/stdin".into()], Path::new("/dev/null"));
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok().map(Self)
    }

    /// Whether it succeeds.
    pub fn links(mut self, inputs: &[OsString], output: &Path) -> bool {
        let arguments = inputs.iter().map(OsString::as_os_str).chain(["-o".as_ref(), output.as_os_str()]);
        let text = Vec::from_iter(arguments.flat_map(line_of));
        let is_told = self.0.stdin.take().is_some_and(|mut pipe| pipe.write_all(&text).is_ok());
        is_told && self.0.wait().is_ok_and(|status| status.success())
    }
}

impl Drop for Waiting {
    fn drop(&mut self) {
        _ = self.0.wait();
    }
}

/// A backslash makes any byte stand for itself.
fn line_of(argument: &OsStr) -> impl Iterator<Item = u8> {
    argument.as_bytes().iter().flat_map(|&byte| [b'\\', byte]).chain([b'\n'])
}

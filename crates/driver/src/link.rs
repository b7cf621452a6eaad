//! From objects to a program, through the target's C toolchain.

use std::io::ErrorKind;
use std::process::{Command, Stdio};
use std::{fs, iter};

use dino_codegen_llvm::{Arch, System, Target};
use dino_diagnostics::{Code, Diagnostic};

use crate::report::{Result, io_error};

/// Gives the program's bytes. Of two definitions of a symbol, the earlier object's is kept.
pub fn link(target: Target, objects: &[&[u8]], libraries: &[&str]) -> Result<Vec<u8>> {
    let linker = Linker::of(target)?;
    let folder = tempfile::tempdir().map_err(|error| io_error("write in", &std::env::temp_dir(), &error))?;
    let output = folder.path().join("program");
    let mut command = Command::new(linker.program);
    for (index, object) in objects.iter().enumerate() {
        let path = folder.path().join(format!("{index}.o"));
        fs::write(&path, object).map_err(|error| io_error("write", &path, &error))?;
        command.arg(path);
    }
    command.args(libraries.iter().chain(iter::once(&"m")).map(|library| format!("-l{library}")));
    // The messages are read below, so they must not be translated.
    command.args(linker.arguments).arg("-o").arg(&output).env("LC_ALL", "C").stdin(Stdio::null());
    match command.output() {
        Ok(ran) if ran.status.success() => Ok(fs::read(&output).map_err(|error| io_error("read", &output, &error))?),
        Ok(ran) => Err(linker.explain(&String::from_utf8_lossy(&ran.stderr), libraries).into()),
        Err(error) if error.kind() == ErrorKind::NotFound => Err(linker.missing(target).into()),
        Err(error) => Err(io_error("run the linker", linker.program.as_ref(), &error).into()),
    }
}

struct Linker {
    program: &'static str,
    arguments: &'static [&'static str],
    /// Debian's.
    packages: &'static str,
}

impl Linker {
    fn of(target: Target) -> Result<Self> {
        const STATIC: &[&str] = &["-Wl,--gc-sections", "-static"];
        const WASI: &[&str] = &[
            "/usr/lib/wasm32-wasi/crt1-command.o",
            "-L/usr/lib/wasm32-wasi",
            "-lc",
            "/usr/lib/llvm-22/lib/clang/22/lib/wasi/libclang_rt.builtins-wasm32.a",
        ];
        let is_host = Some(target) == Target::host();
        let (program, arguments, packages): (_, &[_], _) = match (target.system, target.arch) {
            (System::Linux, _) if is_host => ("cc", &["-Wl,--gc-sections"], "gcc libc6-dev"),
            (System::MacOs, _) if is_host => ("cc", &["-Wl,-dead_strip"], "gcc"),
            (System::Linux, Arch::X86_64) => ("x86_64-linux-gnu-gcc", STATIC, "gcc-x86-64-linux-gnu"),
            (System::Linux, Arch::Aarch64) => ("aarch64-linux-gnu-gcc", STATIC, "gcc-aarch64-linux-gnu"),
            (System::Linux, Arch::Riscv64) => ("riscv64-linux-gnu-gcc", STATIC, "gcc-riscv64-linux-gnu"),
            (System::Wasi, _) => ("wasm-ld-22", WASI, "lld-22 wasi-libc libclang-rt-22-dev-wasm32"),
            (System::MacOs, _) | (System::Linux, Arch::Wasm32) => {
                let error = Diagnostic::error(Code::Link, format!("there is no linker for `{target}` on this machine"));
                return Err(error.help("write the object with `--emit obj`, and link it on that system").into());
            }
        };
        Ok(Self { program, arguments, packages })
    }

    fn missing(&self, target: Target) -> Diagnostic {
        Diagnostic::error(Code::Link, format!("cannot find the linker `{}`, which `{target}` needs", self.program))
            .help(format!("install it and put it on PATH; on Debian: `apt install {}`", self.packages))
    }

    fn explain(&self, messages: &str, libraries: &[&str]) -> Diagnostic {
        let words = || messages.split(|character: char| character.is_whitespace() || character == ':');
        let error = |message: String| Diagnostic::error(Code::Link, message);
        if let Some(library) = libraries.iter().find(|name| words().any(|word| word.strip_prefix("-l") == Some(name))) {
            return error(format!("cannot find the C library `{library}`, which `#[link(lib = \"{library}\")]` names"))
                .help(format!("install it (on Debian, often `lib{library}-dev`), or add its folder to LIBRARY_PATH"));
        }
        let undefined = undefined_symbols(messages);
        if !undefined.is_empty() {
            return error(format!("no linked C library defines `{}`", undefined.join("`, `")))
                .help("check the name in the `extern` block, and name its library with `#[link(lib = \"…\")]`");
        }
        error(format!("the linker `{}` failed:\n{}", self.program, messages.trim_end()))
            .help(format!("check that the C toolchain is complete; on Debian: `apt install {}`", self.packages))
    }
}

/// As GNU ld, gold and lld report them.
fn undefined_symbols(messages: &str) -> Vec<&str> {
    let after =
        |line| ["undefined reference to ", "undefined symbol: "].iter().find_map(|it| str::split_once(line, it));
    let mut symbols: Vec<_> = messages.lines().filter_map(after).map(|(_, it)| it.trim_matches(['`', '\''])).collect();
    symbols.sort_unstable();
    symbols.dedup();
    symbols
}

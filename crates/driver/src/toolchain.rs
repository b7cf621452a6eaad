//! The programs and files that each target needs on this machine, and the Debian packages that have them.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use dino_codegen_llvm::{Arch, System, Target};
use dino_diagnostics::{Code, Diagnostic};

/// Names the folder that holds `lib/wasm32-wasi`.
pub const WASI_SYSROOT_VARIABLE: &str = "WASI_SYSROOT";
pub const WASI_START_FILE: &str = "crt1-command.o";
/// The routines that LLVM calls for what WebAssembly has no instruction for, such as a 128-bit product.
pub const WASI_BUILTINS: &str = "clang_rt.builtins-wasm32";
const DEBIAN_WASI_BUILTINS_FOLDER: &str = "/usr/lib/llvm-22/lib/clang/22/lib/wasi";
/// Not merging equal strings saves time. Sections that C finds by `__start_NAME` are kept, as GNU ld keeps them.
const LLD_OPTIONS: &[&str] = &["-Wl,-O0", "-Wl,-z,nostart-stop-gc"];
/// The longer build ID that packaging tools want takes a tenth of a link.
const LLD_DEBUG_OPTIONS: &[&str] = &[LLD_OPTIONS[0], LLD_OPTIONS[1], "-Wl,--build-id=fast"];
/// The linker's heap then grows in large steps and huge pages. Faults on small ones take a sixth of a large link.
const MALLOC_SETTINGS: (&str, &str) = ("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=16777216");

/// A program or a file that has to be installed.
#[derive(Clone, Debug)]
pub struct Part {
    role: &'static str,
    pub path: PathBuf,
    pub package: &'static str,
}

/// lld or mold, which a C compiler can be told to run in place of the system's slower linker.
#[derive(Clone, Debug, Hash)]
pub struct QuickLinker {
    name: &'static str,
    options: &'static [&'static str],
    /// Holds it as `ld.NAME`, the only name that a C compiler looks for.
    folder: PathBuf,
    /// Whether its file of arguments may be a pipe.
    pub reads_pipes: bool,
}

/// Absent if this machine can only write objects for the target.
pub fn linker(target: Target) -> Option<Part> {
    let (program, package) = match (target.system, target.arch) {
        (System::Wasi, _) => ("wasm-ld-22", "lld-22"),
        (System::MacOs, _) if cfg!(target_os = "macos") => ("cc", "gcc"),
        (System::Linux, _) if target.is_host() => ("cc", "gcc"),
        (System::Linux, Arch::X86_64) => ("x86_64-linux-gnu-gcc", "gcc-x86-64-linux-gnu"),
        (System::Linux, Arch::Aarch64) => ("aarch64-linux-gnu-gcc", "gcc-aarch64-linux-gnu"),
        (System::Linux, Arch::Riscv64) => ("riscv64-linux-gnu-gcc", "gcc-riscv64-linux-gnu"),
        (System::MacOs, _) | (System::Linux, Arch::Wasm32) => return None,
    };
    Some(Part { role: "the linker", path: program.into(), package })
}

/// The first that is on `PATH`. lld comes before mold, since it is the one that the tests link with.
pub fn quick_linker(target: Target, is_debug: bool) -> Option<QuickLinker> {
    let find = |program: &str, name, options| {
        let found = on_path(program)?;
        // Debian's `ld.lld-22` is a link into a folder that has `ld.lld`.
        let folders = [found.canonicalize().ok()?, found].map(|file| file.with_file_name(""));
        let folder = folders.into_iter().find(|folder| folder.join(format!("ld.{name}")).is_file())?;
        Some(QuickLinker { name, options, folder, reads_pipes: name == "lld" })
    };
    let lld_options = if is_debug { LLD_DEBUG_OPTIONS } else { LLD_OPTIONS };
    let known = [("ld.lld-22", "lld", lld_options), ("ld.lld", "lld", lld_options), ("ld.mold", "mold", &[])];
    let mut usable = known.into_iter().filter(|_| target.system == System::Linux);
    usable.find_map(|(program, name, options)| find(program, name, options))
}

/// What runs the target's programs here. Absent for the machine's own target, and if nothing can.
pub fn emulator(target: Target) -> Option<Part> {
    let (role, program, package) = match target.system {
        System::Wasi => ("the WebAssembly engine", "node".to_owned(), "nodejs"),
        System::Linux if cfg!(target_os = "linux") && !target.is_host() => {
            ("the emulator", format!("qemu-{}", target.arch.name()), "qemu-user")
        }
        System::Linux | System::MacOs => return None,
    };
    Some(Part { role, path: program.into(), package })
}

/// The libraries that every program of the target is linked with, and that `linker` would not find.
pub fn missing_libraries(target: Target, linker: &Path) -> Vec<Part> {
    let c_library = |path: PathBuf, package| Part { role: "the C library's", path, package };
    match target.system {
        System::Wasi => {
            let folders = wasi_folders();
            let builtins = PathBuf::from(format!("lib{WASI_BUILTINS}.a"));
            let has_builtins = folders.iter().any(|folder| folder.join(&builtins).is_file());
            let builtins = Part { role: "LLVM's", path: builtins, package: "libclang-rt-22-dev-wasm32" };
            let start = c_library(folders[0].join(WASI_START_FILE), "wasi-libc");
            [(!start.path.is_file()).then_some(start), (!has_builtins).then_some(builtins)]
                .into_iter()
                .flatten()
                .collect()
        }
        System::Linux if !finds_file(linker, "crt1.o") => vec![c_library("crt1.o".into(), linux_c_library(target))],
        System::Linux | System::MacOs => Vec::new(),
    }
}

/// Where WebAssembly's libraries are. The first is that of the C library.
pub fn wasi_folders() -> [PathBuf; 2] {
    let sysroot = std::env::var_os(WASI_SYSROOT_VARIABLE).filter(|it| !it.is_empty()).unwrap_or("/usr".into());
    [Path::new(&sysroot).join("lib/wasm32-wasi"), DEBIAN_WASI_BUILTINS_FOLDER.into()]
}

/// One error for all that is missing, so that one command installs it.
pub fn not_installed(code: Code, target: Target, parts: &[Part]) -> Diagnostic {
    let names: Vec<_> = parts.iter().map(|part| format!("{} `{}`", part.role, part.path.display())).collect();
    Diagnostic::error(code, format!("cannot find {}, which `{target}` needs", names.join(" or ")))
        .help(format!("on Debian: `{}`", install_command(parts)))
}

pub fn install_command(parts: &[Part]) -> String {
    parts.iter().fold("apt install".to_owned(), |command, part| command + " " + part.package)
}

impl Part {
    /// Whether this program can be started.
    pub fn starts(&self) -> bool {
        Command::new(&self.path).arg("--version").stdin(Stdio::null()).output().is_ok()
    }
}

impl QuickLinker {
    /// The same run of a C compiler, but with this linker.
    pub fn take_over(&self, compiler: &Command) -> Command {
        let mut command = Command::new(compiler.get_program());
        command.args(compiler.get_args()).arg(format!("-fuse-ld={}", self.name));
        command.arg("-B").arg(&self.folder).args(self.options);
        if std::env::var_os(MALLOC_SETTINGS.0).is_none() {
            command.env(MALLOC_SETTINGS.0, MALLOC_SETTINGS.1);
        }
        command
    }
}

fn on_path(program: &str) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join(program)).find(|file| file.is_file())
}

/// A C compiler prints the whole path of a file that it finds, and else only the name that it was given.
fn finds_file(compiler: &Path, name: &str) -> bool {
    let asked = Command::new(compiler).arg(format!("-print-file-name={name}")).stdin(Stdio::null()).output();
    asked.is_ok_and(|answer| answer.stdout.trim_ascii() != name.as_bytes())
}

fn linux_c_library(target: Target) -> &'static str {
    match target.arch {
        _ if target.is_host() => "libc6-dev",
        Arch::Aarch64 => "libc6-dev-arm64-cross",
        Arch::Riscv64 => "libc6-dev-riscv64-cross",
        Arch::X86_64 | Arch::Wasm32 => "libc6-dev-amd64-cross",
    }
}

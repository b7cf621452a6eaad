//! From objects to a program, through the target's C toolchain.

mod waiting;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use dino_codegen_llvm::{Arch, System, Target};
use dino_diagnostics::{Code, Diagnostic};
use tempfile::TempDir;

use self::waiting::Waiting;
use crate::digest::Digest;
use crate::report::{Result, io_error};
use crate::toolchain::{self, QuickLinker, WASI_BUILTINS, WASI_START_FILE};

/// For C, and for the variables of a debug build. It is larger than the engine's stack, which so overflows first.
const WASM_STACK_BYTES: u32 = 6 << 20;

/// What the command line says of linking.
#[derive(Clone, Debug, Default, Hash)]
pub struct Options {
    /// In place of the target's own, whose arguments it takes.
    pub linker: Option<PathBuf>,
    /// Whether a Linux program holds its C libraries, and so needs none to run.
    pub is_static: bool,
    /// It is chosen before the build, so that the program's key in the cache depends on it.
    quick_linker: Option<QuickLinker>,
}

impl Options {
    pub fn new(target: Target, linker: Option<PathBuf>, is_static: bool, is_debug: bool) -> Self {
        let quick_linker = if linker.is_none() { toolchain::quick_linker(target, is_debug) } else { None };
        Self { linker, is_static, quick_linker }
    }
}

/// The C libraries of a program, besides the C library itself.
#[derive(Debug, Hash)]
pub struct Libraries {
    pub names: BTreeSet<String>,
    /// Searched before those of the system.
    pub folders: Vec<PathBuf>,
}

pub enum Object<'a> {
    Bytes(Cow<'a, [u8]>),
    /// By its absolute path, which cannot be taken for an option.
    File(PathBuf),
}

/// A program in a temporary folder.
pub struct Linked {
    pub file: PathBuf,
    _folder: TempDir,
}

/// The link of one program. It is started before the code is generated, since loading takes most of a small link's time.
pub struct Link<'a> {
    target: Target,
    options: &'a Options,
    waiting: Option<Waiting>,
}

impl<'a> Link<'a> {
    /// More names may be added to `libraries` before the end, but no folder.
    pub fn start(target: Target, options: &'a Options, libraries: &Libraries) -> Self {
        let waiting = options.quick_linker.as_ref().filter(|it| it.reads_pipes).and_then(|quick_linker| {
            let job = Job { target, options, libraries, linker: &linker(target, options).ok()? };
            Waiting::start(target.arch, |inputs, output| quick_linker.take_over(&job.command(inputs, output)))
        });
        Self { target, options, waiting }
    }

    /// Of two definitions of a symbol, the earlier object's is kept.
    pub fn finish(self, objects: &[Object], libraries: &Libraries) -> Result<Linked> {
        let Self { target, options, waiting } = self;
        let job = Job { target, options, libraries, linker: &linker(target, options)? };
        let folder = tempfile::tempdir().map_err(|error| io_error("write in", &std::env::temp_dir(), &error))?;
        let file_of = |(index, object): (usize, &Object)| match object {
            Object::Bytes(bytes) => {
                let path = folder.path().join(format!("{index}.o"));
                fs::write(&path, bytes).map_err(|error| io_error("write", &path, &error))?;
                Ok(path.into())
            }
            Object::File(path) => Ok(path.into()),
        };
        let mut inputs: Vec<OsString> = objects.iter().enumerate().map(file_of).collect::<Result<_>>()?;
        inputs.extend(libraries.names.iter().map(|name| format!("-l{name}").into()));

        let file = folder.path().join("program");
        let command = || job.command(&inputs, &file);
        let succeeds = |mut command: Command| command.stdin(Stdio::null()).output().is_ok_and(|it| it.status.success());
        let is_linked = match waiting {
            Some(waiting) => waiting.links(&inputs, &file),
            None => options.quick_linker.as_ref().is_some_and(|it| succeeds(it.take_over(&command()))),
        };
        // The system's linker has the last word, since it takes more, such as a library made with gcc's `-flto`.
        if !is_linked {
            job.run(&mut command())?;
        }
        if !file.is_file() {
            return Err(job.explain("it wrote no program").into());
        }
        Ok(Linked { file, _folder: folder })
    }
}

/// The files that stand for `libraries` on this machine, for a process to load. Linker scripts are among them, and are
/// followed by the files that they name.
///
/// The first is written in `folder`: an empty library that needs the others, and tells the system's loader where to
/// look for those that they need in turn.
pub fn files_to_load(target: Target, libraries: &Libraries, folder: &Path) -> Result<Vec<PathBuf>> {
    let options = &Options::default();
    let job = Job { target, options, libraries, linker: &linker(target, options)? };
    // The loader takes two libraries of one path for the same, and a temporary folder's name can come again.
    let stub = folder.join(format!("needs-{}", Digest::of(libraries)));
    let mut command = Command::new(job.linker);
    command.args(["-shared", "-Wl,-t", "-o"]).arg(&stub);
    command.args((target.system == System::Linux).then_some(["-nostdlib", "-Wl,--no-as-needed"]).into_iter().flatten());
    job.add_folders(&mut command);
    let traced = job.run(command.args(libraries.names.iter().map(|name| format!("-l{name}"))))?;
    let files = traced.split(|&byte| byte == b'\n').map(|line| PathBuf::from(OsStr::from_bytes(line)));
    Ok([stub].into_iter().chain(files.filter(|file| file.is_file())).collect())
}

fn linker(target: Target, options: &Options) -> Result<PathBuf> {
    Ok(options.linker.clone().or_else(|| Some(toolchain::linker(target)?.path)).ok_or_else(|| {
        error(format!("there is no linker for `{target}` on this machine"))
            .help("write the object with `--emit obj` and link it on that system, or name a linker with `--linker`")
    })?)
}

impl Libraries {
    /// The files in `folders` that a linker would look for.
    pub fn candidates(&self) -> impl Iterator<Item = PathBuf> {
        let files = self.names.iter().flat_map(|name| ["a", "so", "dylib"].map(|ending| format!("lib{name}.{ending}")));
        files.flat_map(|file| self.folders.iter().map(move |folder| folder.join(&file)))
    }
}

struct Job<'a> {
    target: Target,
    options: &'a Options,
    libraries: &'a Libraries,
    linker: &'a Path,
}

impl Job<'_> {
    /// Gives what the linker has printed.
    fn run(&self, command: &mut Command) -> Result<Vec<u8>> {
        // `explain` reads the messages, so they must not be translated.
        match command.env("LC_ALL", "C").stdin(Stdio::null()).output() {
            Ok(ran) if ran.status.success() => Ok(ran.stdout),
            Ok(ran) => Err(self.explain(&String::from_utf8_lossy(&ran.stderr)).into()),
            Err(error) if error.kind() == ErrorKind::NotFound => Err(self.missing_linker().into()),
            Err(error) => Err(io_error("run the linker", self.linker, &error).into()),
        }
    }

    fn add_folders(&self, command: &mut Command) {
        let loads_libraries = self.target.system != System::Wasi && !self.options.is_static;
        for folder in &self.libraries.folders {
            command.arg("-L").arg(folder);
            if loads_libraries {
                command.args(["-Xlinker", "-rpath", "-Xlinker"]).arg(folder);
            }
            if loads_libraries && self.target.system == System::Linux {
                // One library may need another there. A cross linker looks for that only in `-rpath-link`, and the
                // loader only in the older DT_RPATH, since DT_RUNPATH serves just the program's own needs.
                command.args(["-Wl,--disable-new-dtags", "-Xlinker", "-rpath-link", "-Xlinker"]).arg(folder);
            }
        }
    }

    /// `inputs` are the objects, and then the libraries.
    fn command(&self, inputs: &[OsString], output: &Path) -> Command {
        let mut command = Command::new(self.linker);
        self.add_folders(&mut command);
        match self.target.system {
            System::Linux => {
                // In a group, static libraries may need each other in any order.
                command.arg("-Wl,--start-group").args(inputs).args(["-Wl,--end-group", "-lm", "-Wl,--gc-sections"]);
                command.args(self.options.is_static.then_some("-static"));
            }
            System::MacOs => {
                let arch = if self.target.arch == Arch::Aarch64 { "arm64" } else { "x86_64" };
                command.args(inputs).args(["-arch", arch, "-Wl,-dead_strip"]);
            }
            System::Wasi => {
                let folders = toolchain::wasi_folders();
                command.arg(folders[0].join(WASI_START_FILE));
                folders.iter().for_each(|folder| _ = command.arg("-L").arg(folder));
                command.args(inputs).args(["-lc", &format!("-l{WASI_BUILTINS}")]);
                // A stack at the bottom of memory traps when it overflows, and overwrites nothing.
                command.args(["--stack-first", "-z", &format!("stack-size={WASM_STACK_BYTES}")]);
                // A wrong signature is only a warning, though each call of that function would trap.
                command.args(["--fatal-warnings", "--export-if-defined=dino_stack_overflow"]);
            }
        }
        command.arg("-o").arg(output);
        command
    }

    fn missing_linker(&self) -> Diagnostic {
        let Some(linker) = toolchain::linker(self.target).filter(|_| self.options.linker.is_none()) else {
            return error(format!("cannot find the linker `{}`, which `--linker` names", self.linker.display()))
                .help("give its path, or put its folder on PATH");
        };
        let parts = [vec![linker], toolchain::missing_libraries(self.target, self.linker)].concat();
        toolchain::not_installed(Code::Link, self.target, &parts)
    }

    fn explain(&self, messages: &str) -> Diagnostic {
        let missing = toolchain::missing_libraries(self.target, self.linker);
        if !missing.is_empty() {
            return toolchain::not_installed(Code::Link, self.target, &missing);
        }
        let words = || messages.split(|character: char| character.is_whitespace() || character == ':');
        let is_missing = |name: &&String| words().any(|word| word.strip_prefix("-l") == Some(name));
        if let Some(library) = self.libraries.names.iter().find(is_missing) {
            return self.missing_library(library);
        }
        if let Some(symbols) = symbols_after(messages, &["undefined reference to ", "undefined symbol: "]) {
            return error(format!("no linked C library defines {symbols}"))
                .help("check the name in the `extern` block, and name its library with `#[link(lib = \"…\")]`");
        }
        if let Some(symbols) = symbols_after(messages, &["function signature mismatch: "]) {
            return error(format!("the C library defines {symbols} with other types than the `extern` block has"))
                .help("`long` and `size_t` have 32 bits on WebAssembly: use `std::ffi::Long` and `std::ffi::Size`");
        }
        error(format!("the linker `{}` failed:\n{}", self.linker.display(), messages.trim_end()))
    }

    fn missing_library(&self, library: &str) -> Diagnostic {
        let (kind, other_way) = match self.options.is_static && self.target.system == System::Linux {
            true => ("static C library", "; a shared library needs `--dynamic`"),
            false => ("C library", ""),
        };
        let get = match self.target.is_host() {
            true => format!("install it (on Debian, often `lib{library}-dev`)"),
            false => "build it for that target".to_owned(),
        };
        error(format!("cannot find the {kind} `{library}` for `{}`", self.target))
            .help(format!("{get}, or add its folder to `paths` under `[link]` in the manifest{other_way}"))
    }
}

fn error(message: String) -> Diagnostic {
    Diagnostic::error(Code::Link, message)
}

/// The symbols that end the lines with one of these phrases of GNU ld, gold and lld, as a list in backquotes.
fn symbols_after(messages: &str, phrases: &[&str]) -> Option<String> {
    let after = |line| phrases.iter().find_map(|phrase| str::split_once(line, phrase));
    let mut symbols: Vec<_> = messages.lines().filter_map(after).map(|(_, it)| it.trim_matches(['`', '\''])).collect();
    symbols.sort_unstable();
    symbols.dedup();
    (!symbols.is_empty()).then(|| format!("`{}`", symbols.join("`, `")))
}

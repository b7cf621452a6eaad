//! A temporary folder in which a test writes files and runs `dinoc`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use tempfile::TempDir;

pub const HELLO: &str = "fn main() { print(\"hello\"); }";

pub struct Sandbox(TempDir);

#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::Builder::new().prefix("-dinó test ").tempdir().unwrap())
    }

    pub fn with(path: &str, contents: impl AsRef<[u8]>) -> Self {
        let sandbox = Self::new();
        sandbox.write(path, contents);
        sandbox
    }

    /// Has the program `a`.
    pub fn built(source: &str) -> Self {
        let sandbox = Self::with("a.dino", source);
        sandbox.dinoc("build a.dino").succeeds();
        sandbox
    }

    /// `app` needs `left` and `right`, which both need `base`. It prints `11 21`.
    pub fn diamond() -> Self {
        let sandbox = Self::new();
        sandbox.package("base", "", "lib", "pub fn one() -> int { 1 }\npub fn twice(x) { x + x }");
        sandbox.package("left", &by_path(&["base"]), "lib", "pub fn get() -> int { base::twice(5) + base::one() }");
        sandbox.package("right", &by_path(&["base"]), "lib", "pub fn get() -> int { base::twice(10) + base::one() }");
        sandbox.package(
            "app",
            &by_path(&["left", "right"]),
            "main",
            "fn main() { print(\"${left::get()} ${right::get()}\"); }",
        );
        sandbox
    }

    /// `root` is `main` or `lib`.
    pub fn package(&self, name: &str, dependencies: &str, root: &str, source: &str) {
        let manifest = format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\n\n[dependencies]\n{dependencies}");
        self.write(&format!("{name}/dino.toml"), manifest);
        self.write(&format!("{name}/src/{root}.dino"), source);
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), contents).unwrap();
    }

    pub fn read(&self, path: &str) -> Vec<u8> {
        fs::read(self.path(path)).unwrap()
    }

    pub fn remove(&self, folder: &str) {
        fs::remove_dir_all(self.path(folder)).unwrap();
    }

    /// The arguments are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_dinoc"));
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command.env("DINO_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
        command
    }

    pub fn dinoc(&self, arguments: &str) -> Ran {
        self.dinoc_with(arguments, |command| command)
    }

    pub fn dinoc_with(&self, arguments: &str, adjust: impl FnOnce(&mut Command) -> &mut Command) -> Ran {
        let mut command = self.command(arguments);
        adjust(&mut command);
        run(command)
    }

    /// Runs the command after a line of `sh` that sets its limits.
    pub fn limited(&self, limits: &str, command: &Command) -> Ran {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("{limits}; exec \"$@\""), "sh"]).arg(command.get_program()).args(command.get_args());
        shell.current_dir(self.0.path()).envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        run(shell)
    }

    /// Gives git an author, and none of the machine's settings.
    pub fn git_environment(&self) -> [(&str, PathBuf); 2] {
        if !self.path(".gitconfig").exists() {
            self.write(".gitconfig", "[user]\nname = Test\nemail = test@example.org\n");
        }
        [("GIT_CONFIG_GLOBAL", self.path(".gitconfig")), ("GIT_CONFIG_NOSYSTEM", "1".into())]
    }

    pub fn execute(&self, program: &str) -> Ran {
        run(Command::new(self.path(program)))
    }
}

pub fn by_path(names: &[&str]) -> String {
    names.iter().map(|name| format!("{name} = {{ path = \"../{name}\" }}\n")).collect()
}

pub fn run(command: Command) -> Ran {
    let output = assert_cmd::Command::from_std(command).timeout(Duration::from_secs(600)).output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Ran { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
}

impl Ran {
    #[track_caller]
    pub fn succeeds(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn prints(self, stdout: &str) -> Self {
        let ran = self.succeeds();
        assert_eq!(ran.stdout, stdout);
        ran
    }

    /// On standard error.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} in:\n{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn fails_with(self, code: &str) -> Self {
        self.exits(1).says(&format!("error[{code}]"))
    }

    /// The packages that the lines of progress name, but for `std`.
    pub fn compiled(&self) -> Vec<&str> {
        let subjects = self.stderr.lines().filter_map(|line| line.trim_start().strip_prefix("Compiling "));
        let mut names: Vec<_> = subjects.filter_map(|it| it.split(' ').next()).filter(|&name| name != "std").collect();
        names.sort_unstable();
        names
    }
}

pub fn on_path(program: &str) -> PathBuf {
    let folders = std::env::var_os("PATH").unwrap();
    std::env::split_paths(&folders).map(|folder| folder.join(program)).find(|path| path.exists()).unwrap()
}

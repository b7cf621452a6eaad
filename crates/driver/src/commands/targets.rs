//! `dinoc targets`.

use dino_codegen_llvm::Target;

use super::Context;
use crate::report::Result;
use crate::toolchain;

impl Context {
    pub(super) fn targets(&self) -> Result<()> {
        let mut rows = vec![["TARGET", "BUILD", "RUN"].map(str::to_owned)];
        rows.extend(Target::ALL.map(|target| [target.to_string(), building(target), running(target)]));
        let [first, second] = [0, 1].map(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0));
        let line = |[target, build, run]: &[String; 3]| format!("{target:first$}  {build:second$}  {run}\n");
        self.terminal.print(&rows.iter().map(line).collect::<String>())
    }
}

fn building(target: Target) -> String {
    let Some(linker) = toolchain::linker(target) else { return "only --emit obj".to_owned() };
    let mut missing = toolchain::missing_libraries(target, &linker.path);
    if !linker.starts() {
        missing.insert(0, linker);
    }
    if missing.is_empty() { "ready".to_owned() } else { toolchain::install_command(&missing) }
}

fn running(target: Target) -> String {
    match toolchain::emulator(target) {
        Some(emulator) if emulator.starts() => format!("ready, with {}", emulator.path.display()),
        Some(emulator) => toolchain::install_command(&[emulator]),
        None if target.is_host() => "ready, on this machine".to_owned(),
        None => "not on this machine".to_owned(),
    }
}

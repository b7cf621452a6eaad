//! `dinoc build`.

use std::path::Path;

use dino_codegen_llvm::{Arch, Cpu, System, Target};
use dino_diagnostics::{Code, Diagnostic};

use super::Context;
use crate::build::{Builder, Profile, Settings, default_output};
use crate::cli::{BuildArgs, MachineArgs, SourceArgs, Stage};
use crate::debug_sources::DebugInfo;
use crate::inputs::EXTENSION;
use crate::link;
use crate::output::{self, Mode};
use crate::project::{Kind, Project, manifest};
use crate::report::{Report, Result, shown};

impl Context {
    pub(super) fn build(&self, args: &BuildArgs) -> Result<()> {
        let mut settings = settings(&args.source, &args.machine)?;
        let project = self.load_project(&args.source.path)?;
        let is_library = project.packages[project.root()].kind() == Kind::Library;
        settings.training = args.profile_with.then(|| args.args.clone());
        if is_library && args.profile_with {
            let error = Diagnostic::error(Code::NoMain, "a library cannot be run for `--profile-with`");
            return Err(Report::command_line(error.help("give that option when you build a program that uses it")));
        }
        if is_library && settings.debug_info == DebugInfo::Full {
            settings.debug_info = DebugInfo::Lines;
        }
        let default = default_output(&project, settings.profile, args.machine.target);
        let output = match (&args.output, args.emit) {
            (Some(output), _) => Some(output.clone()),
            (None, None) => Some(default),
            (None, Some(Stage::Obj)) => Some(default.with_extension("o")),
            (None, Some(_)) => None,
        };
        output.iter().try_for_each(|output| protect_sources(&project, output))?;
        let write = |bytes: &[u8]| match &output {
            Some(path) => output::write(path, bytes, Mode::Data),
            None => self.terminal.print(&String::from_utf8_lossy(bytes)),
        };
        if let Some(stage) = args.emit {
            return self.emit(&project, &settings, stage, write);
        }
        let output = output.unwrap_or_default();
        let mut builder = Builder::new(&project, &settings, &self.terminal, &self.timings);
        builder.build(&output)?;
        if let Some(folder) = output.parent().filter(|_| is_library && args.output.is_none()) {
            builder.write_dependencies(folder)?;
        }
        self.finished(shown(&output));
        Ok(())
    }
}

pub(super) fn settings(source: &SourceArgs, machine: &MachineArgs) -> Result<Settings> {
    let refuse = |message: &str, help: &str| Report::command_line(Diagnostic::error(Code::Link, message).help(help));
    let target = (machine.target.or_else(Target::host))
        .ok_or_else(|| refuse("dinoc cannot generate code for this machine", "choose another with `--target`"))?;
    let cpu_fits = match machine.target_cpu {
        Cpu::Baseline => true,
        Cpu::Native => target.is_host(),
        Cpu::Named(_) => target.arch == Arch::X86_64,
    };
    if !cpu_fits {
        return Err(refuse(&format!("that processor cannot run `{target}` programs"), "leave out `--target-cpu`"));
    }
    match target.system {
        System::MacOs if machine.is_static => {
            return Err(refuse("macOS has no static programs", "leave out `--static`"));
        }
        System::Wasi if machine.is_dynamic => {
            return Err(refuse("WASI has no shared libraries", "leave out `--dynamic`"));
        }
        _ => {}
    }
    let is_static_unasked = target.system == System::Linux && !target.is_host() && !machine.is_dynamic;
    Ok(Settings {
        link: link::Options::new(
            target,
            machine.linker.clone(),
            machine.is_static || is_static_unasked,
            !machine.release,
        ),
        profile: if machine.release { Profile::Release } else { Profile::Debug },
        debug_info: if machine.debug_info || !machine.release { DebugInfo::Full } else { DebugInfo::None },
        target,
        cpu: machine.target_cpu.clone(),
        max_passes: source.max_passes,
        shuffle_seed: source.shuffle_seed,
        training: None,
    })
}

fn protect_sources(project: &Project, output: &Path) -> Result<()> {
    let resolved = output.canonicalize().unwrap_or_else(|_| output.to_owned());
    let looks_like_source =
        |path: &Path| path.extension().is_some_and(|it| it == EXTENSION) || path.ends_with(manifest::FILE_NAME);
    let is_input = project.packages.values().any(|package| package.path() == resolved);
    let why = if resolved.is_dir() {
        "it is a folder"
    } else if is_input || looks_like_source(output) || looks_like_source(&resolved) {
        "that would overwrite a source file"
    } else {
        return Ok(());
    };
    let error = Diagnostic::error(Code::Io, format!("will not write to `{}`: {why}", shown(output)));
    Err(Report::command_line(error.help("name another file with `-o`")))
}

//! `--emit`: the result of one stage, for the package and all that it reaches, from source.

use dino_codegen_llvm::Output;
use dino_mir::Linking;
use dino_syntax::print::{Spans, print};
use dino_typeck::Checker;

use super::Context;
use crate::build::Settings;
use crate::cli::Stage;
use crate::project::Project;
use crate::report::Result;
use crate::session::{Archives, Session};

impl Context {
    pub(super) fn emit(
        &self,
        project: &Project,
        settings: &Settings,
        stage: Stage,
        write: impl Fn(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let session = self.timings.time("load", || Session::new(project, project.root(), &Archives::default()));
        let options = dino_typeck::Options { trace: stage == Stage::Inference, ..settings.checker_options() };
        let checker = Checker::new(&session.resolver, options);
        let checked = self.timings.time("check", || session.check_reached(&checker));
        session.count_work(&project.packages[project.root()], &checker, &self.timings);
        // These are wanted most when there are errors.
        if let Some(text) = front_end_dump(stage, &session, &checker) {
            write(text.as_bytes())?;
            return checked.map(drop);
        }
        let ((checked, _), backend) = (checked?, settings.backend().for_program(&session, &checker));
        let lowered =
            self.timings.time("mir", || backend.lower(&session, &checker, &checked, Linking::WholeProgram))?;
        let unit = lowered.units.into_iter().next().unwrap_or_default();
        write(&self.timings.time("codegen", || match stage {
            Stage::LlvmIr => backend.emit(&unit, Output::LlvmIr),
            Stage::Asm => backend.emit(&unit, Output::Assembly),
            Stage::Obj => backend.emit(&unit, Output::Object),
            _ => unit.to_string().into_bytes(),
        }))
    }
}

/// Absent for a stage after checking.
pub(super) fn front_end_dump(stage: Stage, session: &Session, checker: &Checker) -> Option<String> {
    Some(match stage {
        Stage::Ast => {
            let files = session.modules.parsed(session.package).into_iter();
            files.map(|(file, parsed)| format!("// {}\n{}", file.display(), print(&parsed.ast, Spans::Shown))).collect()
        }
        Stage::Nir => session.resolver.print(session.package),
        Stage::Inference => checker.take_trace(),
        Stage::Hir => checker.dump_hir(),
        Stage::Mir | Stage::LlvmIr | Stage::Asm | Stage::Obj => return None,
    })
}

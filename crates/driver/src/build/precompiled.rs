//! The optimised object code of `prim` and `std` that debug builds link, which is made once and kept in the user's cache.

use std::rc::Rc;

use dino_codegen_llvm::Output;
use dino_mir::{Exports, Linking, Lowered, Parallelism};
use dino_nir::{DefId, LangItem, Names, PkgId};
use dino_package::Archive;
use dino_rebuild::{Summary, Traits};
use dino_typeck::Checker;

use super::objects::{Compiled, Objects};
use super::{Backend, Builder, Profile, Settings};
use crate::cache::Cache;
use crate::debug_sources::DebugInfo;
use crate::digest::Digest;
use crate::rebuilding::Attempt;
use crate::report::Result;
use crate::session::{Checked, Session};
use crate::{builtins, parallel};

/// The large modules of `std`. Each has an object of its own, which only a program that uses it makes and links.
const LARGE_MODULES: [&str; 13] =
    ["args", "big", "csv", "fs", "http", "json", "net", "parallel", "process", "random", "regex", "task", "time"];

/// The trait of code that does parallel work. Each bit below it stands for one of [`LARGE_MODULES`].
const PARALLEL: Traits = 1 << LARGE_MODULES.len();

/// What one object holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Part {
    /// All but the large modules.
    Core,
    Module(&'static str),
}

pub(super) struct Precompiled {
    pub archives: [Rc<Archive>; 2],
    /// Its objects are the core's, for programs that do no parallel work. Its summary is of all the parts.
    pub compiled: Compiled,
}

impl Builder<'_> {
    pub(super) fn precompile_builtins(&self) -> Result<Precompiled> {
        let cache = Cache::of_user();
        let keys = builtins::NAMES.map(|name| Digest::of(&(name, self.toolchain)));
        let cached = || Precompiled::open([cache.get(keys[0])?, cache.get(keys[1])?]);
        if let Some(precompiled) = self.timings.time("cache", cached) {
            return Ok(precompiled);
        }
        self.terminal.progress("Compiling", format_args!("std for {} (once)", self.settings.target));
        let session = self.timings.time("load", || Session::of_builtins(self.project));
        let backend = self.optimising(Parallelism::Absent);
        let lowered = self.lower_builtins(&session, Part::Core, &backend)?;
        let compile = || parallel::beside(|| objects_of(&lowered, &backend), || summarize_builtins(&session));
        let (objects, summary) = self.timings.time("codegen", compile);
        let object = Compiled { objects, summary: Rc::new(summary?) }.store(self.settings.target, self.toolchain);
        let write = |package| {
            dino_package::write(&session.resolver.export(package), &[], (package == PkgId::STD).then_some(&object))
        };
        let archives = self.timings.time("export", || [PkgId::PRIM, PkgId::STD].map(write));
        keys.iter().zip(&archives).for_each(|(&key, bytes)| cache.put(key, bytes));
        Ok(Precompiled::open(archives).expect("an archive that was just written can be read"))
    }

    pub(super) fn precompile_parts(&self, parts: &[Part], parallelism: Parallelism) -> Result<Vec<Objects>> {
        let (cache, backend) = (Cache::of_user(), self.optimising(parallelism));
        let key = |part: Part| Digest::of(&(part, parallelism, self.toolchain));
        let cached = |part: &Part| cache.get_value(key(*part));
        let mut objects: Vec<_> = self.timings.time("cache", || parts.iter().map(cached).collect());
        let (mut session, mut missing) = (None, Vec::new());
        for (position, &part) in parts.iter().enumerate().filter(|(position, _)| objects[*position].is_none()) {
            let name = match (part, parallelism) {
                (Part::Module(module), _) => format!("std::{module}"),
                (Part::Core, Parallelism::AtPrompt) => "std for the prompt".to_owned(),
                (Part::Core, _) => "std with parallel work".to_owned(),
            };
            self.terminal.progress("Compiling", format_args!("{name} for {} (once)", self.settings.target));
            let session = session.get_or_insert_with(|| Session::of_builtins(self.project));
            missing.push((position, self.lower_builtins(session, part, &backend)?));
        }
        let made =
            self.timings.time("codegen", || parallel::map(&missing, |(_, lowered)| objects_of(lowered, &backend)));
        for ((position, _), object) in missing.iter().zip(made) {
            cache.put_value(key(parts[*position]), &object);
            objects[*position] = Some(object);
        }
        Ok(objects.into_iter().flatten().collect())
    }

    /// It has its own copy of whatever else it calls, to inline that.
    fn lower_builtins(&self, session: &Session, part: Part, backend: &Backend) -> Result<Lowered> {
        let checker = Checker::new(&session.resolver, dino_typeck::Options::default());
        let mut roots = roots_of_builtins(session);
        roots.retain(|root| Part::of(&session.resolver, *root) == part);
        let checked = Checked::Library(self.timings.time("check", || checker.check_items(&roots)));
        session.stop_at_errors(&checker)?;
        let linking = Linking::Separate { precompiled: &Exports::new() };
        self.timings.time("mir", || backend.lower(session, &checker, &checked, linking))
    }

    fn optimising(&self, parallelism: Parallelism) -> Backend {
        let settings = Settings { profile: Profile::Release, debug_info: DebugInfo::Lines, ..self.settings.clone() };
        Backend { parallelism, ..settings.backend() }
    }
}

fn roots_of_builtins(session: &Session) -> Vec<DefId> {
    [PkgId::PRIM, PkgId::STD].map(|package| session.resolver.library_roots(package)).concat()
}

fn summarize_builtins(session: &Session) -> Result<Summary> {
    Attempt::alone(session, Rc::default(), dino_typeck::Options::default(), |mut attempt| {
        attempt.checker.check_items(&roots_of_builtins(session));
        let (calls, found) = attempt.conclude(&|item| traits_of(&session.resolver, item), false)?;
        session.judge_build(calls, found)?;
        Ok(Summary::of(attempt.revision, attempt.checker, &[PkgId::PRIM, PkgId::STD]))
    })
}

fn objects_of(lowered: &Lowered, backend: &Backend) -> Objects {
    Objects::of(lowered, lowered.units.iter().map(|unit| backend.emit(unit, Output::Object)).collect())
}

/// What a program needs once it reaches a function that is not generic.
pub(super) fn traits_of(names: &dyn Names, function: DefId) -> Traits {
    let part = Part::of(names, function);
    let module = LARGE_MODULES.into_iter().position(|module| part == Part::Module(module));
    let is_parallel = names.def(function).lang == Some(LangItem::NeedsParallel);
    module.map_or(0, |position| 1 << position) | if is_parallel { PARALLEL } else { 0 }
}

pub(super) fn parallelism_of(traits: Traits) -> Parallelism {
    if traits & PARALLEL == 0 { Parallelism::Absent } else { Parallelism::InProgram }
}

impl Precompiled {
    fn open(archives: [Vec<u8>; 2]) -> Option<Self> {
        let [prim, std] = archives.map(|bytes| Archive::open(bytes, "std").ok().map(Rc::new));
        let archives = [prim?, std?];
        Some(Self { compiled: Compiled::read(archives[1].object_code()?)?, archives })
    }
}

impl Part {
    /// Those that a program with these traits links, and that are not in [`Precompiled`].
    pub fn needed_for(traits: Traits) -> Vec<Self> {
        let modules = (0..).zip(LARGE_MODULES).filter(|(position, _)| traits & 1 << position != 0);
        (traits & PARALLEL != 0).then_some(Self::Core).into_iter().chain(modules.map(|it| Self::Module(it.1))).collect()
    }

    /// The one that the item is in, at any depth.
    fn of(names: &dyn Names, item: DefId) -> Self {
        let own = Some(item).filter(|item| item.package == PkgId::STD);
        let mut outwards = std::iter::successors(own, |def| names.def(*def).parent).map(|def| names.def(def));
        let top = outwards.find(|def| def.parent == Some(PkgId::STD.root()));
        top.and_then(|top| LARGE_MODULES.into_iter().find(|module| top.name == *module))
            .map_or(Self::Core, Self::Module)
    }
}

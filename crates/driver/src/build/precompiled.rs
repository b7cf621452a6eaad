//! The optimised object code of `prim` and `std` that debug builds link, which is made once and kept in the user's cache.

use std::rc::Rc;

use dino_mir::{Exports, Linking, Lowered, Parallelism};
use dino_nir::{DefId, Names, PkgId};
use dino_package::Archive;
use dino_typeck::Checker;
use rustc_hash::FxHashSet;

use super::library::Object;
use super::{Backend, Builder, Profile, Settings};
use crate::cache::Cache;
use crate::debug_sources::DebugInfo;
use crate::digest::Digest;
use crate::report::Result;
use crate::session::{Checked, Session};
use crate::{builtins, parallel};

/// The large modules of `std`. Each has an object of its own, which only a program that uses it makes and links.
const LARGE_MODULES: [&str; 13] =
    ["args", "big", "csv", "fs", "http", "json", "net", "parallel", "process", "random", "regex", "task", "time"];

/// What one object holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Part {
    /// All but the large modules.
    Core,
    Module(&'static str),
}

pub(super) struct Precompiled {
    pub archives: [Rc<Archive>; 2],
    /// Of the core, for programs that do no parallel work.
    pub object: Object,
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
        let object = self.stored(self.timings.time("codegen", || Object::of(&lowered, &backend)), self.toolchain);
        let write = |package| {
            dino_package::write(&session.resolver.export(package), &[], (package == PkgId::STD).then_some(&object))
        };
        let archives = self.timings.time("export", || [PkgId::PRIM, PkgId::STD].map(write));
        keys.iter().zip(&archives).for_each(|(&key, bytes)| cache.put(key, bytes));
        Ok(Precompiled::open(archives).expect("an archive that was just written can be read"))
    }

    /// An object for each of `parts`.
    pub(super) fn precompile_parts(&self, parts: &[Part], parallelism: Parallelism) -> Result<Vec<Object>> {
        let (cache, backend) = (Cache::of_user(), self.optimising(parallelism));
        let keys = |part: Part| ["code", "symbols"].map(|it| Digest::of(&(part, it, parallelism, self.toolchain)));
        let cached = |part: &Part| {
            let [code, symbols] = keys(*part);
            let (exports, c_libraries) = cache.get_value(symbols)?;
            Some(Object { bytes: cache.get(code)?, exports, c_libraries })
        };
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
            self.timings.time("codegen", || parallel::map(&missing, |(_, lowered)| Object::of(lowered, &backend)));
        for ((position, _), object) in missing.iter().zip(made) {
            let [code, symbols] = keys(parts[*position]);
            cache.put(code, &object.bytes);
            cache.put_value(symbols, &(&object.exports, &object.c_libraries));
            objects[*position] = Some(object);
        }
        Ok(objects.into_iter().flatten().collect())
    }

    /// It has its own copy of whatever else it calls, to inline that.
    fn lower_builtins(&self, session: &Session, part: Part, backend: &Backend) -> Result<Lowered> {
        let checker = Checker::new(&session.resolver, dino_typeck::Options::default());
        let mut roots = [PkgId::PRIM, PkgId::STD].map(|package| session.resolver.library_roots(package)).concat();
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

impl Precompiled {
    fn open(archives: [Vec<u8>; 2]) -> Option<Self> {
        let [prim, std] = archives.map(|bytes| Archive::open(bytes, "std").ok().map(Rc::new));
        let archives = [prim?, std?];
        Some(Self { object: archives[1].object_code()?.into(), archives })
    }
}

impl Part {
    /// Those that have functions among the ones that `checker` has reached, and are not in [`Precompiled`].
    pub fn reached(names: &dyn Names, checker: &Checker, parallelism: Parallelism) -> Vec<Self> {
        let reached: FxHashSet<_> = checker.plain_functions().map(|item| Self::of(names, item)).collect();
        let modules = LARGE_MODULES.into_iter().map(Self::Module).filter(|module| reached.contains(module));
        (parallelism != Parallelism::Absent).then_some(Self::Core).into_iter().chain(modules).collect()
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

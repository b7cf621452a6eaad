//! The front end at work on one package: its files, the resolver and the checker.

use std::rc::Rc;

use dino_arena::Name;
use dino_diagnostics::Diagnostic;
use dino_hir::{Entry, InstanceId};
use dino_nir::{Compiled, Def, DefId, Names, PkgId};
use dino_package::Archive;
use dino_resolve::{Layout, Resolver, Sources};
use dino_typeck::Checker;
use rustc_hash::FxHashMap;

use crate::builtins;
use crate::modules::{Edited, Modules};
use crate::project::{Kind, Origin, Package, PackageId, Project};
use crate::report::{Report, Result};
use crate::timings::Timings;

pub struct Session {
    pub resolver: Resolver,
    pub modules: Rc<Modules>,
    /// The package that is worked on. The others are read only as far as it needs them.
    pub package: PkgId,
    kind: Kind,
    layout: Layout,
}

/// The packages that have been compiled already, and so are not read from source.
#[derive(Default)]
pub struct Archives {
    /// `prim` and `std`.
    pub builtins: Option<[Rc<Archive>; 2]>,
    pub packages: FxHashMap<PackageId, Rc<Archive>>,
}

/// What checking has found that code is generated from.
pub enum Checked {
    Program(Entry),
    Library(Vec<InstanceId>),
    /// Each by its name.
    Tests(Vec<(String, Entry)>),
}

impl Session {
    pub fn new(project: &Project, id: PackageId, archives: &Archives) -> Self {
        Self::reading(project, id, archives, None)
    }

    /// Of the project's root, with its files as an editor has them.
    pub fn for_editor(project: &Project, edited: Edited) -> Self {
        Self::reading(project, project.root(), &Archives::default(), Some(edited))
    }

    fn reading(project: &Project, id: PackageId, archives: &Archives, edited: Option<Edited>) -> Self {
        let own = &project.packages[id];
        if let Some(position) = builtins::NAMES.iter().position(|&name| name == own.name.as_str()) {
            let modules = Modules::new(project.builtins.clone(), []).edited(edited);
            return Self { package: PkgId(position as u32), ..Self::start(modules, None) };
        }
        let members: Vec<_> = project.upstream(id).into_iter().chain([id]).collect();
        let modules = Modules::new(project.builtins.clone(), members.iter().map(|&id| &project.packages[id]));
        let session = Self::start(modules.edited(edited), archives.builtins.as_ref());
        let mut ids = FxHashMap::<PackageId, PkgId>::default();
        for member in members {
            let package = &project.packages[member];
            let dependencies = package.dependencies.iter().map(|(name, id)| (*name, ids[id])).collect();
            let added = match (archives.packages.get(&member), &package.origin) {
                (Some(archive), _) | (None, Origin::Compiled { archive, .. }) => {
                    session.resolver.add_compiled(archive.clone(), dependencies)
                }
                (None, _) => session.resolver.add_source(package.name, dependencies, layout_of(package)),
            };
            ids.insert(member, added);
        }
        Self { package: ids[&id], kind: own.kind(), layout: layout_of(own), ..session }
    }

    /// `prim` and `std` alone, from source.
    pub fn of_builtins(project: &Project) -> Self {
        let session = Self::start(Modules::new(project.builtins.clone(), []), None);
        session.modules.parse_ahead(PkgId::STD);
        session
    }

    fn start(modules: Modules, archives: Option<&[Rc<Archive>; 2]>) -> Self {
        let modules = Rc::new(modules);
        crate::crash::find_places_in(&modules);
        let resolver = Resolver::new(modules.clone());
        for (index, name) in builtins::NAMES.into_iter().enumerate() {
            match archives {
                Some(archives) => resolver.add_compiled(archives[index].clone() as Rc<dyn Compiled>, Vec::new()),
                None => resolver.add_source(Name::from(name), Vec::new(), Layout::Package),
            };
        }
        if archives.is_none() {
            // The first method call looks through every one of its modules.
            modules.parse_ahead(PkgId::PRIM);
        }
        Self { resolver, modules, package: PkgId::STD, kind: Kind::Library, layout: Layout::Package }
    }

    /// Reads the files of `prim`, `std` and the package in a shuffled order, and gives the modules of the package's.
    ///
    /// Reading a file reports its syntax errors. So unless the command is for the `whole` package, a program's files
    /// are only parsed, and are read when they are needed, as those beside a lone file are.
    pub fn shuffle_files(&self, seed: u64, whole: bool) -> Vec<DefId> {
        let own = (self.layout == Layout::Package).then_some(self.package);
        let packages = [PkgId::PRIM, PkgId::STD].into_iter().chain(own).filter(|it| self.resolver.is_source(*it));
        let paths = |package| self.modules.modules(package).into_iter().map(move |path| (package, path));
        let mut files: Vec<_> = packages.flat_map(paths).collect();
        fastrand::Rng::with_seed(seed).shuffle(&mut files);
        let read = |(package, path): (PkgId, Vec<Name>)| {
            if package == self.package && self.kind == Kind::Program && !whole {
                self.modules.parse(package, &path);
                return None;
            }
            self.resolver.file_module(package, &path).filter(|_| package == self.package)
        };
        files.into_iter().filter_map(read).collect()
    }

    /// Checks what a build needs: all that `main` reaches, or all that a dependent could.
    /// It also gives the warnings that find bugs.
    pub fn check_reached(&self, checker: &Checker) -> Result<(Checked, Report)> {
        let checked = self.check_roots(checker);
        self.judge_build(checked, self.take_findings(checker, &[self.package], Vec::new()))
    }

    /// The first half of [`Session::check_reached`].
    pub fn check_roots(&self, checker: &Checker) -> Option<Checked> {
        match self.kind {
            Kind::Program => self.check_entry(checker).map(Checked::Program),
            Kind::Library => Some(Checked::Library(checker.check_items(&self.resolver.library_roots(self.package)))),
        }
    }

    /// The second half. `outcome` is present unless there are errors.
    pub fn judge_build<T>(&self, outcome: Option<T>, mut found: Vec<Diagnostic>) -> Result<(T, Report)> {
        found.retain(|it| it.is_error() || it.code.finds_bugs());
        let report = self.report(found).unless_errors()?;
        Ok((outcome.expect("a program with no errors has an entry"), report))
    }

    /// Checks `items`, which are all of the package's, and then the program that they make.
    pub fn check_all(&self, checker: &Checker, items: &[DefId]) {
        checker.check_items(items);
        let is_main = |def: Def| def.name == "main" && def.parent == Some(self.package.root());
        // A lone file with no `main` may be a module of another.
        let is_module = self.layout == Layout::LoneFile && !items.iter().any(|&item| is_main(self.resolver.def(item)));
        if self.kind == Kind::Program && !is_module {
            self.check_entry(checker);
        }
    }

    fn check_entry(&self, checker: &Checker) -> Option<Entry> {
        checker.check_program(self.resolver.main(self.package)?)
    }

    /// Every item of the package, or of a lone file and the modules that it uses.
    pub fn all_items(&self) -> Vec<DefId> {
        if self.layout == Layout::Package {
            self.modules.parse_ahead(self.package);
        }
        self.resolver.all_items(self.package)
    }

    /// Takes what the resolver and the checker have found.
    pub fn take_diagnostics(&self, checker: &Checker) -> Vec<Diagnostic> {
        [checker.take_diagnostics(), self.resolver.take_diagnostics()].concat()
    }

    /// Takes the errors, and the warnings about `packages` that are not allowed. `lints` are more of them.
    pub fn take_findings(&self, checker: &Checker, packages: &[PkgId], lints: Vec<Diagnostic>) -> Vec<Diagnostic> {
        let warnings = checker.warnings(|item| packages.contains(&item.package));
        self.resolver.to_show(packages, [self.take_diagnostics(checker), warnings, lints].concat())
    }

    /// Fails with the errors that have been found, and drops the warnings.
    pub fn stop_at_errors(&self, checker: &Checker) -> Result<()> {
        let errors: Vec<_> = self.take_diagnostics(checker).into_iter().filter(Diagnostic::is_error).collect();
        if errors.is_empty() { Ok(()) } else { Err(self.report(errors)) }
    }

    /// Lowering asks the checker for more, and an error there is the cause of any that it meets itself.
    pub fn stop_at_lowering_errors<T>(&self, checker: &Checker, lowered: Result<T, Vec<Diagnostic>>) -> Result<T> {
        self.stop_at_errors(checker)?;
        lowered.map_err(|errors| self.report(errors))
    }

    pub fn report(&self, diagnostics: Vec<Diagnostic>) -> Report {
        let sources = if diagnostics.is_empty() { Default::default() } else { self.modules.source_map() };
        Report::new(diagnostics, sources)
    }

    pub fn count_work(&self, package: &Package, checker: &Checker, timings: &Timings) {
        timings.count(|| {
            let counts = self.resolver.counts(self.package);
            format!(
                "{package}: read {} of {} files, resolved {} of their {} items; checked {} items in all packages",
                counts.files_read,
                self.modules.count(self.package).max(counts.files_read),
                counts.items_resolved,
                counts.items_read,
                checker.checked_items(),
            )
        });
    }
}

fn layout_of(package: &Package) -> Layout {
    if matches!(package.origin, Origin::LoneFile(_)) { Layout::LoneFile } else { Layout::Package }
}

impl Checked {
    pub fn roots(&self) -> dino_mir::Roots<'_> {
        match self {
            Checked::Program(entry) => dino_mir::Roots::Program(entry),
            Checked::Tests(tests) => dino_mir::Roots::Tests(tests),
            Checked::Library(instances) => dino_mir::Roots::Library(instances),
        }
    }
}

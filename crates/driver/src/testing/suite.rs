//! Finding and checking the tests of a package.

use std::path::Path;

use dino_arena::Name;
use dino_diagnostics::Span;
use dino_doc::Purpose;
use dino_nir::{DefId, DefKind, Names, PkgId};
use dino_resolve::Parsed;
use dino_typeck::Checker;
use rustc_hash::FxHashMap;

use super::Test;
use super::dependents::{ExamplePackage, add_examples, add_tests_folder, joined};
use crate::project::{Kind, Origin, Package, TESTS_FOLDER};
use crate::report::Result;
use crate::session::{Checked, Session};

/// Checks the tests of the session's package, which is `package`, and all that a build of it would.
pub fn check_suite(package: &Package, session: &Session, checker: &Checker) -> Result<(Vec<Test>, Checked)> {
    let mut suite = Suite { package, session, checker, tests: Vec::new(), name_counts: FxHashMap::default() };
    let own = match package.origin {
        Origin::LoneFile(_) => session.all_items(),
        _ => suite.definitions(session.package),
    };
    suite.add_functions(&own, &[]);
    if let Some(tests) = add_tests_folder(package, session) {
        suite.add_functions(&suite.definitions(tests), &[TESTS_FOLDER.into()]);
    }
    for (file, parsed) in session.modules.parsed(session.package) {
        suite.add_examples(&file, &parsed);
    }
    let entries = suite.tests.iter().filter_map(|(test, def)| Some((test.name.clone(), checker.check_test(*def)?)));
    let checked = Checked::Tests(entries.collect());
    let is_built = match package.kind() {
        Kind::Program => own.iter().any(|&def| suite.is_main_of(def, |module| module == session.package.root())),
        // Any debug build checks the whole of `prim` and `std`.
        Kind::Library => !session.package.is_builtin(),
    };
    if is_built {
        session.check_reached(checker)?;
    }
    session.stop_at_errors(checker)?;
    Ok((suite.tests.into_iter().map(|(test, _)| test).collect(), checked))
}

struct Suite<'a, 'n> {
    package: &'a Package,
    session: &'a Session,
    checker: &'a Checker<'n>,
    tests: Vec<(Test, DefId)>,
    name_counts: FxHashMap<String, u32>,
}

impl Suite<'_, '_> {
    fn definitions(&self, package: PkgId) -> Vec<DefId> {
        self.session.modules.parse_ahead(package);
        self.session.resolver.definitions(package)
    }

    fn add_functions(&mut self, defs: &[DefId], prefix: &[Name]) {
        let resolver = &self.session.resolver;
        let functions: Vec<_> = defs.iter().filter_map(|&def| resolver.as_test(def)).collect();
        self.checker.check_items(&Vec::from_iter(functions.iter().map(|function| function.def)));
        for function in functions {
            let ancestry =
                std::iter::successors(Some(resolver.def(function.def)), |def| Some(resolver.def(def.parent?)));
            let mut path: Vec<_> = ancestry.filter(|def| def.parent.is_some()).map(|def| def.name).collect();
            path.extend(prefix);
            path.reverse();
            let (file, line) = self.place(resolver.def(function.def).span);
            let should_panic = function.should_panic.map(|text| text.to_string());
            self.add(Test { name: joined(&path), file, line, should_panic }, function.def);
        }
    }

    /// `file` is relative to the folder of the package's modules.
    fn add_examples(&mut self, file: &Path, parsed: &Parsed) {
        let resolver = &self.session.resolver;
        let Some(ExamplePackage { id: package, module, list }) = add_examples(self.package, self.session, file, parsed)
        else {
            return;
        };
        let items = resolver.all_items(package);
        self.checker.check_items(&items);
        let is_example = |module| resolver.def(module).parent == Some(package.root());
        let mains = items.into_iter().filter(|&def| self.is_main_of(def, is_example));
        let mains: FxHashMap<_, _> = mains.map(|def| (resolver.def(resolver.def(def).module).name, def)).collect();
        for example in list.iter().filter(|example| example.purpose != Purpose::NoRun) {
            // Only a syntax error, which has been reported, can take it away.
            let Some(&main) = mains.get(&example.module) else { continue };
            let subject = joined(&[&module[..], &example.subject].concat());
            let name = format!("{subject} (example at line {})", example.line).trim_start().to_owned();
            let should_panic = (example.purpose == Purpose::ShouldPanic).then(String::new);
            self.add(Test { name, file: self.place(parsed.ast.span).0, line: example.line, should_panic }, main);
        }
    }

    /// `mod tests` and the `tests` folder can hold tests of one name.
    fn add(&mut self, mut test: Test, def: DefId) {
        let count = *self.name_counts.entry(test.name.clone()).and_modify(|count| *count += 1).or_insert(1);
        if count > 1 {
            test.name = format!("{} #{count}", test.name);
        }
        self.tests.push((test, def));
    }

    fn is_main_of(&self, def: DefId, is_module: impl Fn(DefId) -> bool) -> bool {
        let def = self.session.resolver.def(def);
        def.kind == DefKind::Function && def.name == "main" && def.parent == Some(def.module) && is_module(def.module)
    }

    fn place(&self, span: Span) -> (String, u32) {
        let (file, place) = self.session.resolver.location(span);
        (super::harness::from_package(&file, self.package.name).to_owned(), place.line)
    }
}

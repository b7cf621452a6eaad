//! `#[test]` functions, and the packages that hold the tests of another.

use dino_arena::Name;
use dino_diagnostics::{Code, Diagnostic};
use dino_nir::{DefId, DefKind, Names, PkgId};
use dino_syntax::ast::ItemKind;

use crate::attributes::Attributes;
use crate::walk::listed;
use crate::{Layout, Resolver};

#[derive(Clone, Copy, Debug)]
pub struct TestFunction {
    pub def: DefId,
    /// What the message of its panic must contain; empty if any will do.
    pub should_panic: Option<Name>,
}

impl Resolver {
    /// Adds a source package of tests. It sees its dependencies as any package does, but all of `program`, which has
    /// no other dependents to hide anything from.
    pub fn add_tests(&self, name: Name, dependencies: Vec<(Name, PkgId)>, program: Option<PkgId>) -> PkgId {
        let package = self.add_source(name, dependencies, Layout::Package);
        self.test_packages.borrow_mut().insert(package, program);
        package
    }

    /// The test that a definition is. One that is marked as a test and could not be run is reported.
    pub fn as_test(&self, def: DefId) -> Option<TestFunction> {
        let (file, site) = self.site(def).filter(|_| !matches!(self.def(def).kind, DefKind::Variant(_)))?;
        let item = &file.ast[site.item];
        let Attributes { hints, should_panic, errors, .. } = Attributes::read(&item.attributes, def.package);
        if !hints.test && should_panic.is_none() {
            return None;
        }
        let is_in_module = self.ancestry(def).skip(1).all(|outer| self.def(outer).kind == DefKind::Module);
        let (message, help) = match &item.kind {
            // The mistake may be a misspelt `#[test]`.
            _ if !errors.is_empty() => {
                errors.into_iter().for_each(|error| self.report_once(error));
                return None;
            }
            ItemKind::Function(function) if function.body.is_some() => {
                if !hints.test {
                    ("`#[should_panic]` is only for a test", "add `#[test]`")
                } else if !is_in_module {
                    ("a test cannot be inside a function or an `impl` block", "move it to the top of a module")
                } else if !function.params.items.is_empty() || !listed(&function.generics).is_empty() {
                    ("a test takes no parameters", "remove `#[test]` here, and call this function from a test")
                } else {
                    return Some(TestFunction { def, should_panic });
                }
            }
            _ => ("only a function with a body can be a test", "put `#[test]` on each function that is one"),
        };
        self.report_once(Diagnostic::error(Code::Syntax, message).label(self.def(def).span, "").help(help));
        None
    }
}

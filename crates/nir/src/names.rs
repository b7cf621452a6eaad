//! The questions that later stages ask of name resolution.

use std::rc::Rc;

use dino_arena::Name;
use dino_diagnostics::{Fix, LineColumn, Span};

use crate::{Body, Def, DefId, Header, LangItem, ModuleVariables};

/// Resolves on demand and keeps each answer, the same way for source and for compiled packages.
///
/// What could not be resolved has been reported, and appears as an `Error` node. Every list is in an order that
/// depends on the program's text alone.
pub trait Names {
    fn def(&self, def: DefId) -> Def;

    /// Of any definition but a module or a variant.
    fn header(&self, def: DefId) -> Rc<Header>;

    /// Of a constant, a global, or a function that has no [`crate::Link`].
    fn body(&self, def: DefId) -> Rc<Body>;

    /// `items`, which have headers, each followed by the functions that evaluate its defaults.
    fn with_defaults(&self, items: &[DefId]) -> Vec<DefId> {
        let mut all = Vec::with_capacity(items.len());
        for &item in items {
            let mut next = all.len();
            all.push(item);
            while let Some(&def) = all.get(next) {
                // They are numbered after what names them, so not even a damaged package leads in a circle.
                all.extend(self.header(def).kind.defaults().into_iter().filter(|default| *default > def));
                next += 1;
            }
        }
        all
    }

    /// The functions and constants of this name in the `impl` blocks, interfaces and `extern` types written anywhere
    /// in `module`.
    fn members(&self, module: DefId, name: Name) -> Vec<DefId>;

    /// As [`Names::members`], over every module of `prim` and of `std::extensions`.
    fn builtin_members(&self, name: Name) -> Vec<DefId>;

    /// Every name for which `members` (or with no module, `builtin_members`) has an answer.
    fn member_names(&self, module: Option<DefId>) -> Vec<Name>;

    /// The modules whose `impl` blocks the code of `item` sees whatever the receiver: its own, and those with
    /// members that it imports by wildcard, the prelude and re-exported wildcards included.
    fn extension_modules(&self, item: DefId) -> Rc<[DefId]>;

    /// Absent for a module that is not a program's own.
    fn module_variables(&self, module: DefId) -> Option<Rc<ModuleVariables>>;

    /// The edit that makes a `fn` of the closure which `item` declares as `variable`, if all names keep their meaning.
    fn closure_as_function(&self, item: DefId, variable: Span) -> Option<Fix>;

    /// The definition of `prim` that is marked `#[lang(name = "…")]`.
    fn lang(&self, item: LangItem) -> Option<DefId>;

    /// A name that is unique in the build and the same in every run, starting with the package's:
    /// `shapes::flat::rect::Rect::new`. Overloads and block items that would share one are numbered.
    fn unique_path(&self, def: DefId) -> String;

    /// The definition that has this [`Names::unique_path`]. Of the modules, only a package's root is found.
    fn find(&self, path: Name) -> Option<DefId>;

    /// The file's name and the start of the span, as a panic shows them.
    fn location(&self, span: Span) -> (Name, LineColumn);
}

//! What the text says of variables before any code is lowered: which are assigned, and which named functions capture.
//!
//! A function can be used before it is written, so the function around it must know all this from its first line.

mod conversion;
mod finder;
mod handing;
mod module;
mod tracker;

use std::rc::Rc;

use dino_arena::{Memo, Name};
use dino_diagnostics::Span;
use dino_nir::{Capture, Change, DefId, DefKind, ModuleVariables, Shared};
use dino_syntax::ast::ItemId;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::context::Context;
use crate::definitions::LoadedFile;

pub(crate) use conversion::closure_as_function;
use finder::Finder;

#[derive(Default)]
pub(crate) struct Surveys {
    /// By the outermost item. All the functions of a script have that of its `main`.
    surveys: Memo<DefId, Rc<Survey>>,
    modules: Memo<DefId, Rc<ModuleVariables>>,
}

/// Of an item and the functions in its blocks, dead branches included. A name is known by its offset.
#[derive(Default)]
pub(crate) struct Survey {
    changes: FxHashMap<u32, Change>,
    /// The variables that a closure or a function which captures them reassigns.
    pub reassigned_in_closure: FxHashSet<u32>,
    /// The variables that functions capture.
    pub captured: FxHashMap<u32, Variable>,
    /// The variables whose first value is a closure that names them.
    pub recursive: FxHashSet<u32>,
    /// The names that stand for a variable from outside the scopes of their function, or would but for an item.
    pub outer_names: FxHashMap<u32, OuterName>,
    /// Those of a script's variables, in no order.
    pub script_names: Vec<Name>,
    /// What is handed to each function in a block.
    handed: FxHashMap<ItemId, Vec<Capture>>,
    /// Where the statements of a script test each variable, in order, each with the end of its statement.
    script_tests: FxHashMap<u32, Vec<(u32, u32)>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Variable {
    pub name: Name,
    pub span: Span,
    /// The item that declares it.
    pub owner: ItemId,
    pub of_script: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum OuterName {
    Variable(Variable),
    /// The name keeps the meaning that an item gives it.
    Hides(Variable, DefId),
}

impl Surveys {
    /// The one that covers an item of a source package.
    pub fn around(&self, cx: Context, file: &LoadedFile, def: DefId) -> Rc<Survey> {
        let root = outermost(cx, def);
        let script = file.script().filter(|_| captures_from_script(cx, root));
        let survey = || {
            let mut finder = Finder::new(cx, file);
            match script {
                Some(_) => {
                    // The functions for defaults share the text of their item.
                    let mut walked = FxHashSet::default();
                    let functions = file.defs().filter(|def| captures_from_script(cx, *def));
                    functions.filter(|def| walked.insert(file.site(*def).item)).for_each(|def| finder.item(def));
                }
                None => finder.item(root),
            }
            Rc::new(finder.finish())
        };
        // Only its own body asks about an item with no others in it.
        if script.is_none() && file.block_scopes.is_empty() {
            return survey();
        }
        self.surveys.get_or(script.unwrap_or(root), survey)
    }

    /// What each use of a function hands to it.
    pub fn handed_to(&self, cx: Context, def: DefId) -> Vec<Capture> {
        let Some((file, site)) = is_in_a_block(cx, def).then(|| cx.defs.site(def)).flatten() else { return Vec::new() };
        self.around(cx, &file, def).handed.get(&site.item).cloned().unwrap_or_default()
    }

    pub fn module_variables(&self, cx: Context, module: DefId) -> Option<Rc<ModuleVariables>> {
        let file = cx.defs.file_of(module).filter(|_| cx.defs.sources().is_program(module.package))?;
        let is_at_prompt = cx.defs.ancestry(module).any(|def| cx.defs.growing().contains(def));
        (!is_at_prompt).then(|| self.modules.get_or(module, || Rc::new(module::variables(cx, &file, module))))
    }
}

impl Survey {
    pub fn change(&self, variable: Span) -> Change {
        self.changes.get(&variable.start).copied().unwrap_or_default()
    }

    pub fn shared(&self, variable: Span) -> Option<Shared> {
        Some(Shared { of_script: self.captured.get(&variable.start)?.of_script, change: self.change(variable) })
    }
}

pub(crate) fn is_in_a_block(cx: Context, def: DefId) -> bool {
    let has_a_body = |def| cx.defs.def(def).kind.may_have_body();
    cx.defs.def(def).kind == DefKind::Function && cx.defs.def(def).parent.is_some_and(has_a_body)
}

/// The item whose variables a function can capture, with those of the functions between.
fn outermost(cx: Context, def: DefId) -> DefId {
    cx.defs.ancestry(def).find(|def| !is_in_a_block(cx, *def)).unwrap_or(def)
}

/// Of a definition in the file of a script. The functions in its blocks go with it.
fn captures_from_script(cx: Context, def: DefId) -> bool {
    let found = cx.defs.def(def);
    found.kind == DefKind::Function && found.module == def.package.root() && !is_in_a_block(cx, def)
}

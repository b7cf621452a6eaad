//! `#[test]` functions.

use dino_arena::Name;
use dino_diagnostics::{Code, Diagnostic};
use dino_nir::{DefId, DefKind};
use dino_syntax::ast::ItemKind;

use crate::attributes::Attributes;
use crate::context::Context;
use crate::walk::listed;

#[derive(Clone, Copy, Debug)]
pub struct TestFunction {
    pub def: DefId,
    /// What the message of its panic must contain; empty if any will do.
    pub should_panic: Option<Name>,
}

pub(crate) fn as_test(cx: Context, def: DefId) -> Option<TestFunction> {
    let (file, site) = cx.defs.site(def).filter(|_| !matches!(cx.defs.def(def).kind, DefKind::Variant(_)))?;
    let item = &file.ast[site.item];
    let Attributes { hints, should_panic, errors, .. } = Attributes::read(&item.attributes, def.package);
    if !hints.test && should_panic.is_none() {
        return None;
    }
    let is_in_module = cx.defs.ancestry(def).skip(1).all(|outer| cx.defs.def(outer).kind == DefKind::Module);
    let (message, help) = match &item.kind {
        // The mistake may be a misspelt `#[test]`.
        _ if !errors.is_empty() => {
            errors.into_iter().for_each(|error| cx.errors.report_once(error));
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
    cx.errors.report_once(Diagnostic::error(Code::Syntax, message).label(cx.defs.def(def).span, "").help(help));
    None
}

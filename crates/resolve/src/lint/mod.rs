//! The warnings of `dinoc check`. They read NIR and the scope tree, never the syntax tree.

mod body;
mod mentions;
mod unused_imports;
mod unused_items;

use dino_diagnostics::Diagnostic;
use dino_nir::{Code, DefId, ExprKind, Names, PatKind, PkgId, TypeKind};
use rustc_hash::FxHashSet;

use self::body::{unreachable_code, unused_variables};
use self::unused_imports::unused_imports;
use self::unused_items::{called_by, unused_items, used_items};
use crate::definitions::Origin;
use crate::everything::all_items;
use crate::items::Items;

pub(crate) fn lint(items: &Items, package: PkgId) -> Vec<Diagnostic> {
    let all = all_items(items, package);
    lint_items(items, package, &all, &used_items(items, package, &all, called_by(items, package, |_| true)))
}

pub(crate) fn lint_apart(items: &Items, package: PkgId) -> Option<Vec<Diagnostic>> {
    let cx = items.context();
    let all = all_items(items, package);
    let is_of_tests = |other| matches!(cx.defs.origin(other), Origin::Tests(_));
    let used = used_items(items, package, &all, called_by(items, package, is_of_tests));
    let may_be_called = |item: &DefId| {
        let Some(block) = cx.defs.block_of(*item).filter(|_| !used.contains(item)) else { return false };
        cx.lookups.behind_aliases(block).is_none_or(|ty| ty.package != package || used.contains(&ty))
    };
    let is_sure = cx.defs.packages()[package].dependencies.is_empty() || !all.iter().any(may_be_called);
    is_sure.then(|| lint_items(items, package, &all, &used))
}

fn lint_items(items: &Items, package: PkgId, all: &[DefId], used: &FxHashSet<DefId>) -> Vec<Diagnostic> {
    let cx = items.context();
    let mut warnings = Vec::new();
    let mut is_whole = cx.defs.files_read(package).iter().all(|file| file.errors.is_empty());
    for &item in all {
        let own = lint_item(items, item);
        is_whole &= own.is_some();
        warnings.extend(own.into_iter().flatten());
    }
    if is_whole {
        warnings.extend(unused_items(items, package, all, used));
        warnings.extend(unused_imports(items, package, all));
    }
    warnings
}

pub(crate) fn lint_item(items: &Items, item: DefId) -> Option<Vec<Diagnostic>> {
    let cx = items.context();
    let header = Some(items.header(item)).filter(|header| !has_errors(&header.code))?;
    let defaults = items.with_defaults(&[item]).split_off(1);
    let defaults = Vec::from_iter(defaults.into_iter().map(|default| items.body(default)));
    if defaults.iter().any(|default| has_errors(&default.code)) {
        return None;
    }
    if !items.has_body(item) || cx.defs.is_default(item) {
        return Some(Vec::new());
    }
    let body = Some(items.body(item)).filter(|body| !has_errors(&body.code))?;
    let unused =
        if cx.defs.def(item).allow_unused { Vec::new() } else { unused_variables(&header.code, &defaults, &body.code) };
    Some([unused, unreachable_code(&body.code)].concat())
}

fn has_errors(code: &Code) -> bool {
    code.exprs.values().any(|expr| matches!(expr.kind, ExprKind::Error))
        || code.pats.values().any(|pat| matches!(pat.kind, PatKind::Error(_)))
        || code.types.values().any(|ty| matches!(ty.kind, TypeKind::Error))
}

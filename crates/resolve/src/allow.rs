//! Which warnings `#[allow(NAME)]` silences: those that point into the item or the `let` that it stands on.

use dino_diagnostics::{Code, Diagnostic, FileId, Span};
use dino_nir::PkgId;
use dino_syntax::ast::{self, StatementKind};
use rustc_hash::FxHashMap;

use crate::attributes::Attributes;
use crate::definitions::Definitions;

/// Keeps the errors, and those warnings about the files of `packages` that no attribute allows.
pub(crate) fn to_show(defs: &Definitions, packages: &[PkgId], mut found: Vec<Diagnostic>) -> Vec<Diagnostic> {
    if found.iter().all(Diagnostic::is_error) {
        return found;
    }
    let files = packages.iter().flat_map(|package| defs.files_read(*package));
    let allowed: FxHashMap<FileId, _> =
        files.map(|file| (file.ast.span.file, allowances(&file.ast, file.module.package))).collect();
    found.retain(|it| {
        let is_allowed = |place: Span| {
            let mut in_file = allowed.get(&place.file).into_iter().flatten();
            in_file.any(|(code, span)| *code == it.code && span.contains(place))
        };
        // The user cannot mend the warnings of a dependency.
        let is_own = it.labels.first().is_none_or(|label| allowed.contains_key(&label.span.file));
        it.is_error() || is_own && !it.labels.iter().any(|label| is_allowed(label.span))
    });
    found
}

fn allowances(file: &ast::File, package: PkgId) -> Vec<(Code, Span)> {
    let items = file.nodes.items.values().map(|item| (&item.attributes, item.span));
    let statements = file.nodes.blocks.values().flat_map(|block| &block.statements);
    let bindings = statements.filter_map(|statement| match &statement.kind {
        StatementKind::Let(binding) => Some((&binding.attributes, statement.span)),
        _ => None,
    });
    let allowed = |(written, span): (&Vec<ast::Attribute>, Span)| {
        Attributes::read(written, package).allowed.into_iter().map(move |code| (code, span))
    };
    items.chain(bindings).flat_map(allowed).collect()
}

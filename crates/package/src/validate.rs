//! Checks that each number of a decoded part stands for the kind of thing that later stages take it for.

use dino_diagnostics::Span;
use dino_nir::*;
use rustc_hash::FxHashSet;

use crate::words::Kinds;

pub(crate) fn outline(outline: &Outline) -> bool {
    let is_placed = |span: Span| (span.file.0 as usize) < outline.files.len() && span.start <= span.end;
    let is_valid_def = |(position, def): (usize, &OutlineDef)| {
        let parent = def.parent.and_then(|parent| outline.defs[..position].get(parent.0 as usize));
        let fits = match (parent, def.kind) {
            (None, _) => position == 0 && def.is_file && def.parent.is_none(),
            (Some(parent), DefKind::Variant(_)) => parent.kind == DefKind::Enum,
            (Some(parent), _) => parent.is_file || !def.is_file,
        };
        fits && is_placed(def.span)
    };
    let is_valid_import = |import: &OutlineImport| {
        outline.defs.get(import.module.0 as usize).is_some_and(|module| module.kind == DefKind::Module)
            && !import.path.is_empty()
            && import.path.iter().map(|segment| segment.span).chain([import.span]).all(is_placed)
    };
    !outline.defs.is_empty()
        && outline.defs.iter().enumerate().all(is_valid_def)
        && outline.imports.iter().all(is_valid_import)
}

pub(crate) fn header(header: &Header, def: DefKind, kinds: &Kinds) -> bool {
    let fits = match (&header.kind, def) {
        (HeaderKind::Function(signature), DefKind::Function) => !signature.has_self || !signature.params.is_empty(),
        (HeaderKind::Enum { variants }, DefKind::Enum) => {
            (0..).zip(variants).all(|(position, variant)| kinds[&variant.def] == DefKind::Variant(position))
        }
        (HeaderKind::Struct { .. }, DefKind::Struct)
        | (HeaderKind::Alias(_), DefKind::Alias)
        | (HeaderKind::Primitive { .. }, DefKind::Primitive)
        | (HeaderKind::Impl { .. }, DefKind::Impl)
        | (HeaderKind::Const { .. }, DefKind::Const)
        | (HeaderKind::Global { .. }, DefKind::Global) => true,
        _ => false,
    };
    fits && code(&header.code, header.generics.len(), kinds)
}

/// Also refuses `Error` nodes, which promise a diagnostic that nobody has given.
pub(crate) fn code(code: &Code, generics: usize, kinds: &Kinds) -> bool {
    let is_variant = |path: &VariantPath| matches!(kinds[&path.def], DefKind::Variant(_));
    let loops = loops_of(code);
    let is_valid_expr = |expr: &Expr| match &expr.kind {
        ExprKind::Error => false,
        ExprKind::Global(def) => kinds[def] == DefKind::Global,
        ExprKind::Const(def) => kinds[def] == DefKind::Const,
        ExprKind::Functions { set, .. } => !set.is_empty() && set.iter().all(|def| kinds[def] == DefKind::Function),
        ExprKind::Variant(path) | ExprKind::Construct { constructor: Constructor::Variant(path), .. } => {
            is_variant(path)
        }
        ExprKind::Break { target, .. } | ExprKind::Continue(target) => loops.contains(target),
        ExprKind::Assign { place, .. } => matches!(
            code.exprs[*place].kind,
            ExprKind::Local(_) | ExprKind::Global(_) | ExprKind::Field { .. } | ExprKind::Index { .. }
        ),
        _ => true,
    };
    let is_valid_pat = |pat: &Pat| match &pat.kind {
        PatKind::Error(_) => false,
        PatKind::Variant { path, .. } | PatKind::Fields { constructor: Some(Constructor::Variant(path)), .. } => {
            is_variant(path)
        }
        _ => true,
    };
    let is_valid_type = |ty: &Type| match &ty.kind {
        TypeKind::Error => false,
        TypeKind::Param(index) => (*index as usize) < generics,
        TypeKind::Named { def, .. } => Namespace::of(kinds[def]) == Some(Namespace::Types),
        _ => true,
    };
    code.exprs.values().all(is_valid_expr)
        && code.pats.values().all(is_valid_pat)
        && code.types.values().all(is_valid_type)
}

fn loops_of(code: &Code) -> FxHashSet<LoopId> {
    let loop_of = |expr: &Expr| match expr.kind {
        ExprKind::Loop { id, .. } | ExprKind::While { id, .. } | ExprKind::For { id, .. } => Some(id),
        _ => None,
    };
    code.exprs.values().filter_map(loop_of).collect()
}

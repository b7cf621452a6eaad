//! The functions that evaluate defaults.
//!
//! Beside `fn pad(text, width = 8)` there is a `fn pad(text) { pad(text, 8) }`, and beside `struct S { n: int = 1 }` a
//! `fn n() -> int { 1 }`. So a default is checked, stored and run as any other code is.

use dino_arena::Name;
use dino_diagnostics::Span;
use dino_nir::*;
use dino_syntax::ast;

use super::{Lowerer, captured, header};
use crate::attributes::Attributes;
use crate::definitions::{DefaultSite, Defaulted};
use crate::walk::{self, Node, generics_of};

/// A signature shows a default that is no longer than this, in bytes.
const SHORT_DEFAULT: usize = 30;

/// What [`Signature::shorter`] is for a function with these parameters.
pub(super) fn shorter(lowerer: &Lowerer, params: &[ast::Param]) -> Option<DefId> {
    Some(lowerer.loaded.defaults[&params.last()?.default?])
}

pub(super) fn shown_default(lowerer: &Lowerer, value: ast::ExprId) -> String {
    let Span { file, start, end } = lowerer.file[value].span;
    let file = lowerer.cx.defs.sources().file(file);
    let text = file.text.as_deref().and_then(|text| text.get(start as usize..end as usize));
    text.filter(|text| text.len() <= SHORT_DEFAULT && !text.contains('\n')).unwrap_or("…").to_owned()
}

pub(super) fn signature(lowerer: &mut Lowerer, default: DefaultSite) -> Signature {
    let written = params_before(lowerer, default);
    let params = written.iter().map(|param| header::signature_param(lowerer, param)).collect();
    let result = match default.of {
        Defaulted::Field(ty) => Some(ty),
        // A `typeof` may name a parameter that is left out.
        Defaulted::Param(_) => function(lowerer).and_then(|it| it.result).filter(|ty| !has_typeof(lowerer.file, *ty)),
    };
    let hints = Attributes::read(&lowerer.file[lowerer.site.item].attributes, lowerer.def.package).hints;
    Signature {
        has_self: written.first().is_some_and(|param| matches!(param.kind, ast::ParamKind::Receiver(_))),
        params,
        result: result.map(|ty| lowerer.ty(ty)),
        link: None,
        hints: Hints { test: false, ..hints },
        captures: lowerer.cx.surveys.handed_to(lowerer.cx, lowerer.def),
        shorter: shorter(lowerer, written),
        broken: false,
    }
}

pub(super) fn body(lowerer: &mut Lowerer, default: DefaultSite) -> (Vec<PatId>, ExprId) {
    let written = params_before(lowerer, default);
    let type_params = generics_of(&lowerer.file[lowerer.site.item].kind).iter().map(|param| param.name).collect();
    let mut params = lowerer.parameters(written, type_params);
    captured::receive_captures(lowerer);
    let (Some(function), Defaulted::Param(position)) = (function(lowerer), default.of) else {
        return (params, lowerer.expr(default.value));
    };
    let scope = lowerer.names.open_scope(ScopeKind::Block(None));
    let mut statements = Vec::new();
    let mut args: Vec<_> = params.iter_mut().map(|param| passed_on(lowerer, param, &mut statements)).collect();
    args.push(lowerer.expr(default.value));

    let longer = function.params.items.get(position + 1).and_then(|next| next.default);
    let longer = longer.map(|next| lowerer.loaded.defaults[&next]).or(lowerer.cx.defs.def(lowerer.def).default_of);
    let type_args = own_type_args(lowerer, function.name.span);
    let callee = ExprKind::Functions { set: longer.into_iter().collect(), type_args };
    let callee = lowerer.add_expr(callee, function.name.span);
    let span = function.params.items[position].span.to(lowerer.file[default.value].span);
    let call = lowerer.add_expr(ExprKind::Call { callee, args }, span);
    (params, lowerer.add_expr(ExprKind::Block { scope, statements, tail: Some(call) }, span))
}

/// What `Self` stands for in the default of a field, whose function is the member of no `impl` block.
pub(super) fn type_with_default(lowerer: &mut Lowerer, span: Span) -> Option<TypeKind> {
    let is_of_field = matches!(lowerer.site.default.map(|it| it.of), Some(Defaulted::Field(_)));
    let def = lowerer.names.self_type.filter(|_| is_of_field)?;
    Some(TypeKind::Named { def, args: own_type_args(lowerer, span) })
}

/// The argument that hands a parameter on. One that is taken apart first gets a variable for the whole.
fn passed_on(lowerer: &mut Lowerer, param: &mut PatId, statements: &mut Vec<Statement>) -> ExprId {
    let span = lowerer.code.pats[*param].span;
    if let PatKind::Bind(local) = lowerer.code.pats[*param].kind {
        return lowerer.add_expr(ExprKind::Local(local), lowerer.code.locals[local].span);
    }
    let whole = lowerer.names.new_variable(&mut lowerer.code, Ident { name: Name::default(), span });
    let pattern = std::mem::replace(param, lowerer.add_pat(PatKind::Bind(whole), span));
    let value = Some(lowerer.add_expr(ExprKind::Local(whole), span));
    statements.push(Statement::Let { scope: lowerer.names.scope, pattern, ty: None, value, otherwise: None });
    lowerer.add_expr(ExprKind::Local(whole), span)
}

fn own_type_args(lowerer: &mut Lowerer, span: Span) -> Vec<TypeId> {
    (0..lowerer.names.generics.len() as u32).map(|index| lowerer.add_type(TypeKind::Param(index), span)).collect()
}

fn params_before<'a>(lowerer: &Lowerer<'a>, default: DefaultSite) -> &'a [ast::Param] {
    match (function(lowerer), default.of) {
        (Some(function), Defaulted::Param(position)) => &function.params.items[..position],
        _ => &[],
    }
}

fn function<'a>(lowerer: &Lowerer<'a>) -> Option<&'a ast::Function> {
    if let ast::ItemKind::Function(function) = &lowerer.file[lowerer.site.item].kind { Some(function) } else { None }
}

fn has_typeof(file: &ast::File, ty: ast::TypeId) -> bool {
    let mut found = false;
    walk::descend(file, Node::Type(ty), &mut |node| {
        found |= matches!(node, Node::Expr(_));
        !found
    });
    found
}

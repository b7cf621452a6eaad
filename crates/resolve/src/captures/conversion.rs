//! Rewriting `let f = |x| …;` as `fn f(x) { … }`, which is generic where the closure has one type.

use dino_diagnostics::{Fix, Span};
use dino_nir::{self as nir, DefId, Ident, Role};
use dino_syntax::ast::{Block, ExprKind, Statement, StatementKind};

use crate::context::Context;
use crate::definitions::Place;
use crate::walk::{self, Node};

/// `code` is the body of `item`.
pub(crate) fn closure_as_function(cx: Context, item: DefId, code: &nir::Code, variable: Span) -> Option<Fix> {
    let (loaded, site) = cx.defs.site(item)?;
    let file = &*loaded.ast;
    let declares =
        |statement: &Statement| matches!(&statement.kind, StatementKind::Let(it) if file[it.pattern].span == variable);
    let in_block = |block: &'_ Block| Some((block.span, block.statements.iter().find(|it| declares(it))?.clone()));
    let (block, Statement { kind: StatementKind::Let(binding), span }) =
        file.nodes.blocks.values().find_map(in_block)?
    else {
        return None;
    };
    let closure = walk::unwrapped(file, binding.value?);
    let ExprKind::Closure { params, result, body } = &file[closure].kind else { return None };

    let own = code.locals.values().find(|local| local.span == variable).filter(|own| !own.reassigned)?;
    let around = loaded.block_scopes.iter().filter(|(id, _)| file[**id].span.contains(span));
    let scope = around.map(|(id, scope)| (file[*id].span.start, *scope)).max().map_or(site.items, |(_, scope)| scope);
    let paths = cx.paths(Place { package: item.package, scope }, None);
    let is_free = |name| matches!(paths.lone_value(Ident { name, span }, Role::Operand, usize::MAX), Ok(None));
    // A function is hoisted, yields to variables of its name, and captures no variable that has the name of an item.
    let is_rival = |local: &nir::Local| local.name == own.name && local.span != variable && block.contains(local.span);
    let captures_hidden = code.exprs.values().any(|expr| match expr.kind {
        nir::ExprKind::Local(local) if span.contains(expr.span) => {
            !span.contains(code.locals[local].span) && !is_free(code.locals[local].name)
        }
        _ => false,
    });
    let mut names_a_type_parameter = false;
    let generics = cx.items.header(item).generics.clone();
    walk::descend(file, Node::Expr(closure), &mut |node| {
        let first = walk::path_in(file, node).map(|path| path.segments[0].name.name);
        names_a_type_parameter |= first.is_some_and(|name| name == "Self" || generics.iter().any(|it| it.name == name));
        true
    });
    if !is_free(own.name) || code.locals.values().any(is_rival) || captures_hidden || names_a_type_parameter {
        return None;
    }

    let source = cx.defs.sources().file(span.file);
    let text = |span: Span| source.text.as_deref()?.get(span.start as usize..span.end as usize);
    let params = params.items.iter().map(|param| text(param.span)).collect::<Option<Vec<_>>>()?.join(", ");
    let result = result.and_then(|ty| text(file[ty].span)).map(|ty| format!(" -> {ty}")).unwrap_or_default();
    let body = match (&file[*body].kind, text(file[*body].span)?) {
        (ExprKind::Block(_), block) => block.to_owned(),
        (_, value) => format!("{{ {value} }}"),
    };
    let is_plain = binding.ty.is_none() && binding.attributes.is_empty();
    is_plain.then(|| Fix { span, replacement: format!("fn {}({params}){result} {body}", own.name) })
}

//! A file with statements at its top, which become the body of a `main`.

use chumsky::prelude::Parser;
use dino_arena::Name;
use dino_diagnostics::Span;

use super::Rules;
use super::combinators::*;
use super::prefix::module_docs;
use super::statement::statements;
use crate::ast::*;
use crate::builder::Builder;

pub fn has_main(module: &Module, nodes: &Nodes) -> bool {
    module.items.iter().any(|item| match &nodes[*item].kind {
        ItemKind::Function(function) => function.name.name == "main",
        ItemKind::Use(UseTree { path, kind: UseKind::Single { alias }, .. }) => {
            alias.as_ref().or(path.last()).is_some_and(|name| name.name == "main")
        }
        _ => false,
    })
}

/// The module has no `script` if the text is none.
pub fn script<'t>(rules: &Rules<'t>) -> Boxed<'t, Module> {
    let module = module_docs().then(statements(rules)).build(|(docs, all), span, builder| {
        let (mut items, mut statements) = (Vec::new(), Vec::new());
        for statement in all {
            match statement.kind {
                StatementKind::Item(item) => items.push(item),
                _ => statements.push(statement),
            }
        }
        let is_script = statements.iter().any(|statement| makes_a_script(statement, &builder.nodes));
        let end = builder.source.tokens.last().map_or(span.end, |last| last.end);
        let script = is_script.then(|| main(statements, Span { start: 0, end, ..span }, builder));
        items.splice(..0, script);
        Module { docs, items, script }
    });
    module.boxed()
}

/// Text that is no Dino, such as `class P`, is read as a lone name, and says nothing of what the file is.
fn makes_a_script(statement: &Statement, nodes: &Nodes) -> bool {
    let StatementKind::Expr { expr, semicolon } = statement.kind else {
        return !matches!(statement.kind, StatementKind::Let(_));
    };
    match nodes[expr].kind {
        ExprKind::Error => false,
        ExprKind::Path(_) | ExprKind::Literal(_) => semicolon,
        _ => true,
    }
}

fn main(statements: Vec<Statement>, file: Span, builder: &mut Builder) -> ItemId {
    let start = statements.first().map_or(file.start, |first| first.span.start);
    let unwritten = Span { start, end: start, ..file };
    let kind = ItemKind::Function(Function {
        name: Ident { name: Name::from("main"), span: unwritten },
        generics: None,
        params: Delimited { items: Vec::new(), span: unwritten, broken: false },
        result: None,
        body: Some(builder.nodes.blocks.alloc(Block { statements, tail: None, span: file })),
    });
    builder.nodes.items.alloc(Item { docs: None, attributes: Vec::new(), public: None, kind, span: file })
}

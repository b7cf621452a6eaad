//! The grammar, as chumsky parsers over tokens whose brackets pair.
//!
//! A rule fails only at its first token, having read nothing. Past that it is committed: it reports what is wrong,
//! puts an error node in its place and succeeds. So nothing is parsed twice, rules may allocate nodes and report errors
//! as they go, and chumsky's own errors can be empty, which makes a failed alternative almost free.

mod combinators;
mod control;
mod defaults;
mod expr;
mod function;
mod import;
mod item;
mod list;
mod operator;
mod pattern;
mod prefix;
mod script;
mod statement;
mod types;

use chumsky::extra::SimpleState;
use chumsky::prelude::{Parser, recursive};
use dino_diagnostics::Diagnostic;

use crate::ast::{BlockId, ExprId, Module, Nodes, PatternId, Statement, TypeId};
use crate::builder::Builder;
use crate::token::{Kind, Source};
use combinators::{Boxed, Rule, token};

pub struct Parsed<Top> {
    pub top: Top,
    pub nodes: Nodes,
    pub errors: Vec<Diagnostic>,
    /// The first mistake is that the text ends.
    pub stops_short: bool,
}

/// As a module, or else as a script.
pub fn parse<'t>(source: &'t Source<'t>) -> Parsed<Module> {
    let module = parse_module(source);
    if module.errors.is_empty() || script::has_main(&module.top, &module.nodes) {
        return module;
    }
    let script = run(script::script(&Rules::new()), Builder::new(source));
    if script.top.script.is_some() { script } else { module }
}

pub fn parse_module<'t>(source: &'t Source<'t>) -> Parsed<Module> {
    run(item::module(item::item(&Rules::new(), item::Home::Module)), Builder::new(source))
}

pub fn parse_entry<'t>(source: &'t Source<'t>) -> Parsed<Vec<Statement>> {
    let mut builder = Builder::new(source);
    builder.is_entry = true;
    run(statement::statements(&Rules::new()), builder)
}

/// The rules that refer to each other. None of them fails, but for `block` where there is no `{`.
#[derive(Clone)]
struct Rules<'t> {
    expr: Boxed<'t, ExprId>,
    ty: Boxed<'t, TypeId>,
    pattern: Boxed<'t, PatternId>,
    block: Boxed<'t, BlockId>,
}

impl<'t> Rules<'t> {
    fn new() -> Self {
        // `Recursive::declare` would need no second set of rules, but its cycles are never freed.
        Self::around(recursive(|expr| operator::expr(&Self::around(expr.boxed()))).boxed())
    }

    fn around(expr: Boxed<'t, ExprId>) -> Self {
        let ty = types::ty(expr.clone());
        let pattern = pattern::pattern(ty.clone());
        let block = recursive(|block| {
            statement::block(&Rules {
                expr: expr.clone(),
                ty: ty.clone(),
                pattern: pattern.clone(),
                block: block.boxed(),
            })
        });
        Rules { expr, ty, pattern, block: block.boxed() }
    }
}

fn run<'t, Top>(rule: impl Rule<'t, Top>, builder: Builder<'t>) -> Parsed<Top> {
    let (tokens, mut state) = (&builder.source.tokens, SimpleState(builder));
    let top = rule.then_ignore(token(Kind::End)).parse_with_state(tokens, &mut state).into_output();
    let Builder { nodes, errors, stops_short, .. } = state.0;
    Parsed { top: top.expect("a committed rule never fails"), nodes, errors, stops_short }
}

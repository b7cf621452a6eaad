//! The grammar, as chumsky parsers over tokens whose brackets pair.
//!
//! A rule fails only at its first token, having read nothing. Past that it is committed: it reports what is wrong,
//! puts an error node in its place and succeeds. So nothing is parsed twice, rules may allocate nodes and report errors
//! as they go, and chumsky's own errors can be empty, which makes a failed alternative almost free.

mod combinators;
mod control;
mod expr;
mod item;
mod list;
mod operator;
mod pattern;
mod prefix;
mod statement;
mod types;

use chumsky::extra::SimpleState;
use chumsky::prelude::{Parser, recursive};
use dino_diagnostics::Diagnostic;

use crate::ast::{BlockId, ExprId, Module, Nodes, PatternId, TypeId};
use crate::builder::Builder;
use crate::token::{Kind, Source};
use combinators::{Boxed, Rule, token};

pub struct Parsed {
    pub root: Module,
    pub nodes: Nodes,
    pub errors: Vec<Diagnostic>,
}

pub fn parse<'t>(source: &'t Source<'t>) -> Parsed {
    let mut state = SimpleState(Builder::new(source));
    let root = file().parse_with_state(&source.tokens, &mut state).into_output();
    let Builder { nodes, errors, .. } = state.0;
    Parsed { root: root.expect("a committed rule never fails"), nodes, errors }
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

fn file<'t>() -> impl Rule<'t, Module> {
    // `Recursive::declare` would need no second set of rules, but its cycles are never freed.
    let expr = recursive(|expr| operator::expr(&Rules::around(expr.boxed())));
    item::module(item::item(&Rules::around(expr.boxed()), item::Home::Module)).then_ignore(token(Kind::End))
}

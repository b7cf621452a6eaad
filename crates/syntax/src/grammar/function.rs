//! Functions and methods.

use chumsky::prelude::Parser;

use super::Rules;
use super::combinators::*;
use super::control::body;
use super::defaults::{default, reject_misplaced};
use super::item::{generics, named};
use super::list::{absent_list, list};
use super::pattern::{param, reject_receivers};
use super::statement::semicolon;
use super::types::result;
use crate::ast::*;
use crate::builder::Builder;
use crate::syntax_error;
use crate::token::Kind;

/// What a function is declared in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    Module,
    Impl,
    Interface,
    /// `extern { … }`
    Library,
    /// `extern Name { … }`
    Primitive,
}

pub fn function<'t>(rules: &Rules<'t>, owner: Owner) -> Boxed<'t, ItemKind> {
    let param = param(rules).then(default(rules)).map(|(param, default)| Param { default, ..param });
    let params = list(Kind::OpenParen, "a parameter", param)
        .or(missing("`(`").build(|(), span, builder| absent_list(span, builder)))
        .checked();
    let body = match owner {
        Owner::Module | Owner::Impl => body(rules).map(Some).boxed(),
        Owner::Interface | Owner::Library | Owner::Primitive => {
            rules.block.clone().map(Some).or(semicolon().to(None)).boxed()
        }
    };
    let rest = generics().then(params).then(result(rules.ty.clone())).then(body);
    let function = named(rest, move |name, (((generics, (mut params, clean)), result), mut body), builder| {
        let receivers = usize::from(!matches!(owner, Owner::Module | Owner::Library)).min(params.items.len());
        let may_lose_names = |param: &Param| match param.kind {
            ParamKind::Pattern(pattern) => !matches!(builder.nodes[pattern].kind, PatternKind::Name(_)),
            ParamKind::Receiver(_) => false,
        };
        params.broken |= !clean && params.items.iter().any(may_lose_names);
        params.broken |= reject_receivers(&mut params.items[receivers..], builder);
        params.broken =
            params.broken || reject_misplaced(&params.items, body.is_some() || owner == Owner::Interface, builder);
        if owner == Owner::Interface && !params.broken {
            params.broken = reject_interface_method(name, &generics, &params, builder);
        }
        // The body would use the parameters that were lost.
        if params.broken {
            params.items.iter_mut().for_each(|param| param.default = None);
            body = body.map(|body| builder.error_block(builder.nodes[body].span));
        }
        ItemKind::Function(Function { name, generics, params, result, body })
    });
    token(Kind::Fn).ignore_then(function).boxed()
}

/// Reports what keeps a function from being a method of an interface, and tells whether anything does.
fn reject_interface_method(
    name: Ident,
    generics: &Option<Delimited<Ident>>,
    params: &Delimited<Param>,
    builder: &mut Builder,
) -> bool {
    let error = match (generics, params.items.first()) {
        (Some(generics), _) => {
            syntax_error(generics.span, "a method of an interface has no type parameters of its own", "remove these")
                .help("give them to the interface, or put a generic method in an `impl` block of the interface")
        }
        (_, Some(Param { kind: ParamKind::Receiver(_), ty: None, .. })) => return false,
        _ => syntax_error(name.span, "a method of an interface takes a plain `self` first", "this does not")
            .help("add `self`, or put the function in an `impl` block of the interface"),
    };
    builder.report(error);
    true
}

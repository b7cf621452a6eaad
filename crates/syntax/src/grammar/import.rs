//! `use` declarations.

use chumsky::prelude::{IterParser, Parser, choice, recursive};

use super::combinators::*;
use super::list::{list, without_gaps};
use super::statement::semicolon;
use super::types::path_name;
use crate::ast::*;
use crate::token::Kind;

pub fn import<'t>() -> Boxed<'t, ItemKind> {
    let tree = recursive(|tree| {
        let group = list(Kind::OpenBrace, "a name", tree).map(without_gaps).map(UseKind::Group);
        let end = token(Kind::Star).map(UseKind::Wildcard).or(group).map(|kind| Some((None, kind)));
        let alias = token(Kind::As).ignore_then(declared_name().map(Some).or(missing("a name").to(None))).or_not();
        let single =
            path_name().then(alias).map(|(last, alias)| Some((Some(last), UseKind::Single { alias: alias.flatten() })));
        path_name()
            .then_ignore(token(Kind::ColonColon))
            .repeated()
            .collect::<Vec<_>>()
            .then(choice((single, end, missing("a name, `*` or `{`").to(None))))
            .build(|(mut path, end), span, _| {
                let (last, kind) = end?;
                path.extend(last);
                Some(UseTree { path, kind, span })
            })
    });
    token(Kind::Use)
        .ignore_then(tree)
        .then_ignore(semicolon())
        .map(|tree| tree.map_or(ItemKind::Error, ItemKind::Use))
        .boxed()
}

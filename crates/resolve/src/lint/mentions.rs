//! The names that count as used though NIR does not say what they mean.

use dino_arena::Name;
use dino_nir::{BinaryOp, DefId, ExprKind, HeaderKind};

use crate::items::Items;

/// The methods that the language calls without their name being written, besides those of binary operators.
const PROTOCOLS: [&str; 8] = ["neg", "not", "index", "set_index", "next", "to_str", "hash", "_write_to"];

/// A name in NIR that stands for no definition yet.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Mention {
    Member(Name),
    Dead(Name),
}

pub(super) fn each_mention(items: &Items, item: DefId, mut visit: impl FnMut(Mention)) {
    let cx = items.context();
    let (header, body) = (items.resolved_header(item), items.resolved_body(item));
    // A value that converts to an interface needs every one of its methods.
    if let Some(HeaderKind::Interface { methods }) = header.as_ref().map(|header| &header.kind) {
        methods.iter().for_each(|method| visit(Mention::Member(cx.defs.def(*method).name)));
    }
    let codes = header.iter().map(|header| &header.code).chain(body.iter().map(|body| &body.code));
    for expr in codes.flat_map(|code| code.exprs.values()) {
        match &expr.kind {
            ExprKind::Field { name, .. } | ExprKind::MethodCall { name, .. } | ExprKind::Member { name, .. } => {
                visit(Mention::Member(name.name));
            }
            ExprKind::Dead(names) => names.iter().for_each(|name| visit(Mention::Dead(*name))),
            _ => {}
        }
    }
}

pub(super) fn protocol_names() -> impl Iterator<Item = Name> {
    BinaryOp::ALL.into_iter().map(BinaryOp::method).chain(PROTOCOLS).map(Name::from)
}

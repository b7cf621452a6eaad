//! What stands in for an item that cannot be decoded, so that the checker says nothing more about it.

use dino_diagnostics::Span;
use dino_nir::*;

pub(super) fn unreadable_header(def: Def) -> Header {
    let mut code = Code::default();
    let error = code.types.alloc(Type { kind: TypeKind::Error, span: def.span });
    let kind = match def.kind {
        DefKind::Function => HeaderKind::Function(Signature {
            has_self: false,
            params: Vec::new(),
            result: Some(error),
            link: None,
            hints: Hints::default(),
            captures: Vec::new(),
            shorter: None,
            broken: true,
        }),
        DefKind::Struct => HeaderKind::Struct { is_value: false, fields: Vec::new() },
        DefKind::Enum => HeaderKind::Enum { variants: Vec::new() },
        DefKind::Interface => HeaderKind::Interface { methods: Vec::new() },
        DefKind::Primitive => HeaderKind::Primitive { link_name: def.name },
        DefKind::Impl => HeaderKind::Impl { target: error },
        DefKind::Const => HeaderKind::Const { ty: Some(error), value: None },
        DefKind::Global => HeaderKind::Global { ty: Some(error) },
        DefKind::Alias | DefKind::Module | DefKind::Variant(_) => HeaderKind::Alias(error),
    };
    Header { generics: Vec::new(), kind, code }
}

pub(super) fn unreadable_body(span: Span, params: usize) -> Body {
    let mut code = Code::default();
    let params = (0..params).map(|_| code.pats.alloc(Pat { kind: PatKind::Error(Vec::new()), span })).collect();
    Body { params, value: code.exprs.alloc(Expr { kind: ExprKind::Error, span }), code }
}

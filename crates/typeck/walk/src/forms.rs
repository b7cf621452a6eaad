//! What the form of one expression or pattern says, with no types.

use dino_nir::{BinaryOp, Code, Constructor, DefId, ExprId, ExprKind, Literal, LocalId, Node, PatId, PatKind};
use rustc_hash::FxHashSet;

pub fn as_local(code: &Code, expr: ExprId) -> Option<LocalId> {
    if let ExprKind::Local(local) = code.exprs[expr].kind { Some(local) } else { None }
}

/// The other operand of `== nil` or `!= nil`.
pub fn compared_with_nil(code: &Code, op: BinaryOp, left: ExprId, right: ExprId) -> Option<ExprId> {
    let is_nil = |expr: ExprId| matches!(code.exprs[expr].kind, ExprKind::Literal(Literal::Nil));
    match op {
        BinaryOp::Eq | BinaryOp::Ne if is_nil(right) => Some(left),
        BinaryOp::Eq | BinaryOp::Ne if is_nil(left) => Some(right),
        _ => None,
    }
}

/// Whether only nil, or another member of a union, could fail to match it.
pub fn is_irrefutable(code: &Code, pattern: PatId) -> bool {
    dino_arena::deep(|| match &code.pats[pattern].kind {
        PatKind::Wildcard | PatKind::Bind(_) | PatKind::Error(_) => true,
        PatKind::Tuple(elements) => elements.iter().all(|element| is_irrefutable(code, *element)),
        PatKind::Fields { constructor: None | Some(Constructor::Struct(_)), fields, .. } => {
            fields.iter().all(|(_, field)| is_irrefutable(code, *field))
        }
        _ => false,
    })
}

pub fn has_nil_alternative(code: &Code, pattern: PatId) -> bool {
    match &code.pats[pattern].kind {
        PatKind::Nil => true,
        PatKind::Or(alternatives) => alternatives.iter().any(|it| dino_arena::deep(|| has_nil_alternative(code, *it))),
        _ => false,
    }
}

pub fn variant_of(code: &Code, pattern: PatId) -> Option<DefId> {
    match code.pats[pattern].kind {
        PatKind::Variant { path, .. } | PatKind::Fields { constructor: Some(Constructor::Variant(path)), .. } => {
            Some(path.def)
        }
        _ => None,
    }
}

/// Whether one value may match it in several ways, so that a guard that fails is tried again.
pub fn may_match_twice(code: &Code, pattern: PatId) -> bool {
    let mut pending = vec![pattern];
    while let Some(pattern) = pending.pop() {
        if let PatKind::Or(alternatives) = &code.pats[pattern].kind {
            let mut seen = FxHashSet::default();
            if !alternatives.iter().all(|it| Case::of(code, *it).is_some_and(|case| seen.insert(case))) {
                return true;
            }
        }
        code.each_child(Node::Pat(pattern), |child| {
            pending.extend(if let Node::Pat(it) = child { Some(it) } else { None })
        });
    }
    false
}

/// What a pattern tests first, where that alone tells it from others.
#[derive(PartialEq, Eq, Hash)]
enum Case<'a> {
    Nil,
    Variant(DefId),
    Integer(i128),
    Character(char),
    Text(&'a str),
}

impl<'a> Case<'a> {
    fn of(code: &'a Code, pattern: PatId) -> Option<Self> {
        match code.pats[pattern].kind {
            PatKind::Nil => Some(Self::Nil),
            PatKind::Value(value) => match &code.exprs[value].kind {
                ExprKind::Literal(Literal::Int(value, _)) => Some(Self::Integer(*value)),
                ExprKind::Literal(Literal::Char(value)) => Some(Self::Character(*value)),
                ExprKind::Literal(Literal::Str(value)) => Some(Self::Text(value)),
                _ => None,
            },
            _ => variant_of(code, pattern).map(Self::Variant),
        }
    }
}

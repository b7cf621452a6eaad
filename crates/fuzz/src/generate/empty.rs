//! Values that leave their types open: empty collections and `nil`, filled in later or never.

use super::terms::{assign, push};
use super::{Access, Dice, Generator};
use crate::model::{Expr, Inspection, Method, Op, Type};

/// `{ let v = []; …; v.push(x); v }`, where the statements between may already use `v`. Also for a map, a set or a
/// `T?`.
pub(super) fn filled_later(maker: &mut Generator, ty: &Type, depth: usize) -> Option<Expr> {
    let (parts, access) = match ty {
        Type::List(_) | Type::Map(..) | Type::Set(_) => (ty.parts().into_iter().cloned().collect(), Access::Assignable),
        _ => (vec![ty.present()?], Access::Narrowed),
    };
    let mut values = maker.exprs(&parts, depth);
    Some(maker.scoped(|maker| {
        let id = maker.variables.declare(ty, access);
        let (place, whole) =
            (Op::Var(id).of(ty, []), maker.variables.visible[maker.variables.visible.len() - 1].read());
        let last = values.pop().expect("the type has parts");
        let fill = match (ty, values.pop()) {
            (_, Some(key)) => assign(Op::Index.of(&last.ty, [place, key]), last),
            (Type::List(_), _) => push(place, last),
            (Type::Set(_), _) => Op::Method(Method::Insert).of(&Type::Bool, [place, last]),
            _ => assign(place, Op::Join.of(ty, [last])),
        };
        let mut statements = vec![Op::LetOpen(id, ty.clone()).statement([])];
        statements.extend(use_of(maker, whole.clone(), depth));
        statements.push(Op::Fill(id).statement([fill]));
        Expr::block(statements, whole)
    }))
}

fn use_of(maker: &mut Generator, open: Expr, depth: usize) -> Option<Expr> {
    Some(match (maker.rng.u8(..4), &open.ty) {
        (0, _) => return None,
        (1 | 2, Type::List(_)) => maker.scoped(|maker| {
            let label = maker.variables.fresh_name();
            maker.walk(label, open, depth)
        }),
        (1, _) if open.ty.is_printable() => Op::Print.statement([open]),
        _ => maker.statement(depth),
    })
}

pub(super) fn inspection(maker: &mut Generator, depth: usize) -> Expr {
    use Inspection::*;
    let collection = maker.read(|it| matches!(it, Type::Unfilled(_)), depth).unwrap_or_else(|| {
        let ty = maker.unfilled_type();
        maker.expr(&ty, depth)
    });
    Op::Inspect(maker.rng.pick(&[TypeName, FieldOfEach, MethodOfEach, Sorted, Greatest])).statement([collection])
}

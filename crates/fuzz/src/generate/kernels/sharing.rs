//! Runs a kernel in a parallel section, where the check on each store must stay however the loop is rewritten.

use super::terms::{by, closure, either, element_type, length, method, number};
use super::{Generator, Parameters, hold};
use crate::model::{Binary, Expr, INT, Method, Op, Section, TaskUse, Type};

/// The call copies each list unless its length says otherwise, and prints what the copies come to hold.
pub(super) fn body(maker: &mut Generator, parameters: &Parameters, kernel: Expr) -> Expr {
    let (Parameters { lists, n, k, x }, mut statements) = (parameters.clone(), Vec::new());
    let lists = lists.map(|list| {
        let is_shared = by(Binary::Eq, by(Binary::Rem, length(list.clone()), 3), maker.rng.i128(0..3));
        hold(maker, &mut statements, either(is_shared, list.clone(), method(Method::Clone, [list])))
    });
    let ty = kernel.ty.parts().pop().expect("a function has a result").clone();
    let call = Op::Apply.of(&ty, [&[kernel], &lists[..], &[n, k, x.clone()]].concat());
    let ending = Op::Task(TaskUse::Attempted).of(&Type::Str, [closure(&[], Op::Print.statement([call]))]);
    let shown = [ending].into_iter().chain(lists.iter().map(|list| Op::Digest.of(&INT, [list.clone()])));
    let work = Expr::block(statements, Op::Print.statement(Vec::from_iter(shown)));
    let sides = [closure(&[], work), closure(&[], Expr::int(0))];
    let section = Op::Section(Section::Join).of(&Type::Tuple(vec![Type::Unit, INT]), sides);
    Op::Tuple.of(&ty, [x, number(0, &element_type(&lists[2])), Op::Field(1).of(&INT, [section])])
}

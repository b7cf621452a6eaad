//! Waits, other tasks, caught panics and cancelling.

use super::{Dice, Generator};
use crate::model::{Annotation, Expr, Op, TaskUse, Type};

pub(super) fn is_wanted(maker: &mut Generator, percent: u8) -> bool {
    maker.has_tasks && maker.rng.chance(percent)
}

pub(super) fn statement(maker: &mut Generator, depth: usize) -> Expr {
    if depth == 0 || maker.rng.chance(60) {
        return with_closures(maker, TaskUse::Switch, 0, &Type::Unit, depth);
    }
    let task_use = maker.rng.pick(&[TaskUse::Cancelled, TaskUse::Caught]);
    with_closures(maker, task_use, 2, &Type::Unit, depth)
}

pub(super) fn value(maker: &mut Generator, ty: &Type, depth: usize) -> Expr {
    let (task_use, closures) = maker.rng.pick(&[(TaskUse::Spawned, 1), (TaskUse::Timed, 1), (TaskUse::Caught, 2)]);
    with_closures(maker, task_use, closures, ty, depth)
}

fn with_closures(maker: &mut Generator, task_use: TaskUse, closures: usize, ty: &Type, depth: usize) -> Expr {
    let closures: Vec<_> = (0..closures).map(|_| maker.closure(&[], ty, Annotation::Written, depth)).collect();
    Op::Task(task_use).of(ty, closures)
}

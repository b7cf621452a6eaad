//! Waits, other tasks, caught panics and cancelling.

use super::Generator;
use crate::model::{Annotation, Expr, Op, TaskUse, Type};

impl Generator {
    pub(super) fn wants_a_task(&mut self, percent: u8) -> bool {
        self.has_tasks && self.chance(percent)
    }

    pub(super) fn task_statement(&mut self, depth: usize) -> Expr {
        if depth == 0 || self.chance(60) {
            return self.task_use(TaskUse::Switch, 0, &Type::Unit, depth);
        }
        let task_use = self.pick(&[TaskUse::Cancelled, TaskUse::Caught]);
        self.task_use(task_use, 2, &Type::Unit, depth)
    }

    pub(super) fn through_a_task(&mut self, ty: &Type, depth: usize) -> Expr {
        let (task_use, closures) = self.pick(&[(TaskUse::Spawned, 1), (TaskUse::Timed, 1), (TaskUse::Caught, 2)]);
        self.task_use(task_use, closures, ty, depth)
    }

    fn task_use(&mut self, task_use: TaskUse, closures: usize, ty: &Type, depth: usize) -> Expr {
        let closures: Vec<_> = (0..closures).map(|_| self.closure(&[], ty, Annotation::Written, depth)).collect();
        Op::Task(task_use).of(ty, closures)
    }
}

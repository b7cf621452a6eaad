//! Closures, and named functions used as values.

use std::rc::Rc;

use dino_hir::{InstanceId, InstanceKind};
use dino_nir::{Closure, ExprId, ExprKind, LocalId as VariableId};

use super::debugging::Origin;
use super::places::Location;
use super::variables::Storage;
use super::{Lowerer, Owner};
use crate::ir::*;
use crate::layout::Leaf;
use crate::lower::emit::{Emitter, Environment, Value};
use crate::lower::{Context, Job};
use crate::module::Routine;

/// A closure whose code is still to be lowered.
pub struct ClosureJob {
    symbol: Symbol,
    owner: Rc<Owner>,
    expr: ExprId,
    /// Each variable, with how many leaves of the environment are its.
    captures: Vec<(VariableId, usize)>,
    environment: Environment,
}

impl ClosureJob {
    pub(in crate::lower) fn lower(self, cx: &mut Context) {
        let instance = cx.program.instance(self.owner.id);
        let InstanceKind::Body(_, typed) = &instance.kind else { unreachable!("a closure stands in a body") };
        let expr = &typed.body.code.exprs[self.expr];
        let ExprKind::Closure(closure) = &expr.kind else { unreachable!("the job was made for a closure") };
        let (params, result) = cx.function_type(typed.exprs[self.expr]);

        let mut emit = Emitter::new(cx);
        let reference = emit.code.local(Scalar::Ref).into();
        let mut params = params.into_iter().map(|ty| emit.param(ty)).collect();
        let mut lowerer = Lowerer::new(emit, typed, self.owner.clone(), result, expr.span, Origin::Captured);
        let mut captured = lowerer.emit.captured(&self.environment, reference).into_iter();
        for (variable, count) in self.captures {
            let parts: Operands = captured.by_ref().take(count).collect();
            let is_shared = self.owner.mutation.shared.contains(&variable);
            lowerer.keep(variable, if is_shared { Storage::Cell(parts[0]) } else { Storage::Fixed(parts) });
            lowerer.describe(variable);
        }
        if let Some(itself) = closure.itself.filter(|it| !self.owner.mutation.changed.contains(it)) {
            let own = Value { ty: typed.exprs[self.expr], parts: [Operand::address(self.symbol), reference].into() };
            if let Some(own) = lowerer.emit.convert(own, typed.locals[itself]) {
                lowerer.keep(itself, Storage::Fixed(own.parts));
            }
            if typed.locals[itself] == typed.exprs[self.expr] {
                (lowerer.itself, params) = (Some(itself), lowerer.restartable(params));
            }
        }
        let patterns: Vec<_> = closure.params.iter().map(|param| param.0).collect();
        lowerer.run(&patterns, params, closure.body);
        let body = lowerer.emit.finish();
        cx.define(self.symbol, body);
    }
}

impl Lowerer<'_, '_> {
    pub fn closure(&mut self, expr: ExprId, closure: &Closure) -> Value {
        let (mut captures, mut leaves, mut parts) = (Vec::new(), Vec::new(), Vec::new());
        // A closure has itself at hand, unless its variable can change.
        let itself = closure.itself.filter(|it| !self.owner.mutation.changed.contains(it));
        for &variable in closure.captures.iter().filter(|variable| Some(**variable) != itself) {
            let start = parts.len();
            if let Storage::Cell(cell) = self.variables[&variable] {
                leaves.push(Leaf::any(Scalar::Ref));
                parts.push(cell);
            } else {
                let value = self.read_variable(variable);
                leaves.extend(self.emit.cx.layouts.described_leaves(value.ty));
                parts.extend(value.parts);
            }
            captures.push((variable, parts.len() - start));
        }
        let (symbol, ty) = (self.site(expr), self.ty(expr));
        let environment = self.emit.cx.environment(leaves);
        let value = self.emit.function_value(ty, symbol, &environment, &parts);
        let cx = &mut *self.emit.cx;
        if !cx.module.routines.contains_key(&symbol) {
            let span = Some(self.nodes.exprs[expr].span);
            let (home, owner) = (self.owner.home, cx.as_owner(self.owner.id, self.owner.symbol));
            let mut routine = Routine { home, owner, span, ..cx.value_routine(symbol, ty) };
            // So that a chain of iterators, which are closures, becomes one loop.
            if cx.module.routines.get(&self.owner.symbol).is_some_and(|it| it.function.inlining == Inlining::Always) {
                routine.function.inlining = Inlining::Always;
            }
            cx.module.routines.insert(symbol, routine);
            let owner = self.owner.clone();
            cx.jobs.push_back(Job::Closure(ClosureJob { symbol, owner, expr, captures, environment }));
        }
        value
    }

    /// `let f = |…| …;` where the closure shares `f`, which therefore needs its cell first.
    pub fn define_recursive(&mut self, variable: VariableId, closure: ExprId) -> Option<()> {
        self.declare_empty(variable)?;
        let value = self.converted(closure)?;
        let value = self.emit.convert(value, self.typed.locals[variable])?;
        match self.variable_location(variable) {
            Location::Heap { base, slots } => self.emit.store_with_barrier(base, &slots, &value.parts),
            Location::Global { base, slots } => self.emit.store(base, &slots, &value.parts),
            Location::Locals(locals) => self.emit.assign(&locals, &value.parts),
        }
        Some(())
    }

    pub fn instance_value(&mut self, expr: ExprId, callee: InstanceId, receiver: Option<Value>) -> Value {
        self.at(expr);
        self.emit.instance_value(callee, self.ty(expr), receiver, self.site(expr), &self.owner)
    }

    fn site(&self, expr: ExprId) -> Symbol {
        Symbol::new(&format!("{}.closure.{}", self.owner.symbol, expr.0))
    }
}

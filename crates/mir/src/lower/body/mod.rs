//! Lowers the expressions of one function or closure.

mod captured;
mod chains;
mod closures;
mod collections;
mod control;
mod debugging;
mod decisions;
mod deferred;
mod disturbance;
mod entries;
mod expressions;
mod interpolation;
mod loops;
mod mutation;
mod patterns;
mod places;
mod retries;
mod rows;
mod variables;

use std::rc::Rc;

use dino_diagnostics::Span;
use dino_hir::{Call, InstanceId, Role, Ty, TyKind, TypedBody};
use dino_nir::{self as nir, DefId, ExprId, ExprKind, LoopId, PatId};
use rustc_hash::FxHashMap;

pub use self::closures::ClosureJob;
use self::control::Destination;
use self::debugging::Origin;
use self::entries::FoundEntries;
use self::mutation::Mutation;
use self::variables::Storage;
use super::emit::{Emitter, Locals, Value};
use super::notes::Emitted;
use crate::ir::*;

pub fn lower_function(
    emit: Emitter,
    id: InstanceId,
    def: DefId,
    typed: &TypedBody,
    params: Vec<Value>,
    result: Ty,
) -> Emitted {
    let program = emit.cx.program;
    let owner = Rc::new(Owner {
        id,
        def,
        symbol: Symbol::new(&program.symbol(id)),
        home: Symbol::new(&program.names().unique_path(program.names().def(def).module)),
        mutation: Mutation::of(typed, &mut emit.cx.layouts).with_captured(typed, emit.cx),
    });
    let mut lowerer = Lowerer::new(emit, typed, owner, result, program.names().def(def).span, Origin::Parameter);
    lowerer.ends_program = program.names().header(def).is_script();
    lowerer.receive_captures();
    let params = lowerer.restartable(params);
    lowerer.run(&typed.body.params, params, typed.body.value);
    lowerer.emit.finish()
}

/// The instance that a function's code, and that of its closures, belongs to.
pub struct Owner {
    pub id: InstanceId,
    def: DefId,
    pub symbol: Symbol,
    pub home: Symbol,
    mutation: Mutation,
}

struct Lowerer<'a, 'p> {
    emit: Emitter<'a, 'p>,
    typed: &'a TypedBody,
    nodes: &'a nir::Code,
    owner: Rc<Owner>,
    result: Ty,
    variables: FxHashMap<nir::LocalId, Storage>,
    /// Of the variables that are being declared.
    origin: Origin,
    scopes: FxHashMap<nir::LocalId, ScopeId>,
    loops: FxHashMap<LoopId, LoopExits>,
    /// What stands for the literals of a row, in the round that is being lowered of a loop over rows.
    loaded_literals: FxHashMap<ExprId, Value>,
    found_entries: FoundEntries,
    /// For the `Present` that is lowered next.
    present: Option<Value>,
    /// How many `defer`s of this function wait at the present point.
    deferred: usize,
    /// Absent in a closure that does not call itself.
    restart: Option<Restart>,
    /// In a closure, the variable that is sure to hold it.
    itself: Option<nir::LocalId>,
    /// It is the `main` of a script, where a `?` shows its error and gives a status.
    ends_program: bool,
}

struct LoopExits {
    on_break: Destination,
    on_continue: BlockId,
    /// How many `defer`s wait outside the loop.
    deferred: usize,
}

/// Where a function goes instead of calling itself last.
#[derive(Clone)]
struct Restart {
    block: BlockId,
    /// As they are in the present round.
    params: Vec<Value>,
    locals: Locals,
}

impl<'a, 'p> Lowerer<'a, 'p> {
    fn new(
        mut emit: Emitter<'a, 'p>,
        typed: &'a TypedBody,
        owner: Rc<Owner>,
        result: Ty,
        span: Span,
        origin: Origin,
    ) -> Self {
        emit.at(span);
        emit.cx.implementations = typed.implementations.clone();
        let (nodes, (variables, scopes, loops, loaded_literals)) = (&typed.body.code, Default::default());
        let mut lowerer = Self {
            emit,
            typed,
            nodes,
            owner,
            result,
            variables,
            origin,
            scopes,
            loops,
            loaded_literals,
            found_entries: FoundEntries::default(),
            present: None,
            deferred: 0,
            restart: None,
            itself: None,
            ends_program: false,
        };
        lowerer.describe_function(span);
        // With no line before the body, a breakpoint on the function comes after the parameters have their values.
        lowerer.emit.code.position = Position::default();
        lowerer
    }

    /// Gives the parameters as they are in each round.
    fn restartable(&mut self, params: Vec<Value>) -> Vec<Value> {
        let copies: Vec<Locals> = params
            .iter()
            .map(|param| param.parts.iter().map(|&part| self.emit.code.variable(part)).collect())
            .collect();
        let block = self.emit.code.loop_head();
        let locals = copies.iter().flatten().copied().collect();
        let params: Vec<_> =
            params.iter().zip(copies).map(|(param, locals)| self.emit.snapshot(param.ty, &locals)).collect();
        self.restart = Some(Restart { block, params: params.clone(), locals });
        params
    }

    fn run(&mut self, patterns: &[PatId], params: Vec<Value>, body: ExprId) -> Option<()> {
        if params.iter().any(|param| self.emit.kind(param.ty) == TyKind::Never) {
            return self.emit.code.unreachable();
        }
        self.origin = Origin::Parameter;
        patterns.iter().zip(params).try_for_each(|(&pattern, param)| self.bind(pattern, param))?;
        self.origin = Origin::Body;
        self.at(body);
        self.lower_into(body, &Destination::Return)
    }

    fn kind(&self, expr: ExprId) -> &'a ExprKind {
        &self.nodes.exprs[expr].kind
    }

    fn ty(&self, expr: ExprId) -> Ty {
        self.typed.exprs[expr]
    }

    /// What it gives before it is seen not to be nil, if it counts as `expr!`.
    fn read_ty(&self, expr: ExprId) -> Ty {
        self.typed.insisted.get(&expr).copied().unwrap_or(self.ty(expr))
    }

    fn call_of(&self, expr: ExprId, role: Role) -> Option<Call> {
        self.typed.calls.get(&(expr, role)).copied()
    }

    /// Makes the call that the checker chose for `expr`, which it does wherever the code is reached.
    fn call(&mut self, expr: ExprId, role: Role, args: Vec<Value>) -> Option<Value> {
        let Some(call) = self.call_of(expr, role) else { return self.emit.code.unreachable() };
        self.at(expr);
        if role == Role::Main && self.panics_on_miss(expr) {
            return self.emit.find(call, args);
        }
        self.emit.call_as_checked(call, args)
    }

    /// Whether `expr` calls an `index` that is marked `#[miss]`, where the program does not look for a miss.
    fn panics_on_miss(&self, expr: ExprId) -> bool {
        let is_index = matches!(self.kind(expr), ExprKind::Index { .. }) && !self.typed.keeps_miss.contains(&expr);
        is_index && self.call_of(expr, Role::Main).is_some_and(|call| self.emit.cx.program.can_miss(call.callee))
    }

    /// A chain of method calls often spans lines, so each is at its name.
    fn at(&mut self, expr: ExprId) {
        match self.kind(expr) {
            ExprKind::MethodCall { name, .. } => self.emit.at(name.span),
            _ => self.emit.at(self.nodes.exprs[expr].span),
        }
    }
}

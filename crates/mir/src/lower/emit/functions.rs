//! Function values. Each is the address of its code and one reference, which the code takes as its first argument.

use dino_hir::{InstanceId, Ty, TyKind};
use smallvec::smallvec;

use super::{Emitter, Value};
use crate::ir::*;
use crate::layout::{Leaf, Object};
use crate::lower::Context;
use crate::lower::body::Owner;
use crate::module::{PARALLEL_CODE, Routine, RoutineKind};

/// How what a function value has captured becomes one reference.
pub enum Environment {
    Empty,
    /// The only captured leaf is a reference, and needs no object around it.
    Direct,
    Object(Object),
}

impl Context<'_> {
    pub fn environment(&self, leaves: Vec<Leaf>) -> Environment {
        match leaves[..] {
            [] => Environment::Empty,
            [Leaf { scalar: Scalar::Ref, .. }] => Environment::Direct,
            _ => Environment::Object(self.layouts.immutable_object(vec![leaves])),
        }
    }

    /// For the code of a function value of type `ty`.
    pub fn value_routine(&mut self, symbol: Symbol, ty: Ty) -> Routine {
        let (params, result) = self.function_type(ty);
        let mut routine = self.routine(symbol, &params, result);
        routine.function.signature.params.insert(0, Scalar::Ref);
        routine.function.params_hold.insert(0, Holds::Anything);
        Routine { kind: RoutineKind::Value, ..routine }
    }

    pub fn function_type(&self, ty: Ty) -> (Vec<Ty>, Ty) {
        let TyKind::Function(params, result) = self.program.kind(ty) else { unreachable!("this is a function") };
        (params.to_vec(), result)
    }
}

impl Emitter<'_, '_> {
    pub fn function_value(&mut self, ty: Ty, code: Symbol, environment: &Environment, captured: &[Operand]) -> Value {
        let reference = match environment {
            Environment::Empty => Operand::NULL,
            Environment::Direct => captured[0],
            Environment::Object(object) => self.new_object(object, captured, None),
        };
        Value { ty, parts: smallvec![Operand::address(code), reference] }
    }

    pub fn captured(&mut self, environment: &Environment, reference: Operand) -> Operands {
        match environment {
            Environment::Empty => Operands::new(),
            Environment::Direct => smallvec![reference],
            Environment::Object(object) => self.load(reference, &object.fields[0]),
        }
    }

    /// Marks a function value as one that other threads will call, and gives its code.
    pub(super) fn parallel_code(&mut self, function: &Value) -> Operand {
        let (symbol, results) = (Symbol::new(PARALLEL_CODE), vec![Scalar::Ptr]);
        let signature = Signature { params: vec![Scalar::Ptr, Scalar::Ref], results, ..Signature::default() };
        self.import(symbol, signature);
        self.code.call(Callee::Direct(symbol), function.parts.to_vec(), &[Scalar::Ptr])[0]
    }

    /// Declares, once, a function that a later pass or the back end supplies.
    pub(super) fn import(&mut self, symbol: Symbol, signature: Signature) -> &mut Routine {
        let mut routine = Routine::new(symbol, signature, self.cx.request.linking);
        routine.function.linkage = Linkage::Imported;
        self.cx.module.routines.entry(symbol).or_insert(routine)
    }

    pub fn call_value(&mut self, function: &Value, args: Vec<Value>) -> Option<Value> {
        let (params, result) = self.cx.function_type(function.ty);
        let mut args = self.flatten(args, params.into_iter())?;
        args.insert(0, function.parts[1]);
        let results = self.cx.layouts.scalars(result);
        let parts = self.code.call(Callee::Indirect(function.parts[0]), args, &results);
        self.returned(Value { ty: result, parts })
    }

    /// An instance as a value of type `ty`, with `receiver` bound as its first argument. `site` is a name for the
    /// place in the source, which panics in `std` point at.
    pub fn instance_value(
        &mut self,
        id: InstanceId,
        ty: Ty,
        receiver: Option<Value>,
        site: Symbol,
        owner: &Owner,
    ) -> Value {
        let instance = self.cx.program.signature(id);
        // Only a method has a receiver, and only a function in a block is handed variables.
        let (leaves, captured) = match &receiver {
            Some(receiver) => (self.layout(receiver.ty).leaves.clone(), receiver.parts.to_vec()),
            None => (
                self.cx.handed_leaves(&instance).into_iter().flat_map(|it| it.1).collect(),
                self.handed_args(&instance),
            ),
        };
        let environment = self.cx.environment(leaves);
        let is_users = instance.item().is_some_and(|def| !def.package.is_builtin());
        // A user's function needs no site, and with one adapter for all its uses, they are `same`.
        let (symbol, home, owner, span) = if is_users && receiver.is_none() {
            let target = self.cx.declare(id);
            let (instance, (params, result)) = (self.cx.program.signature(id), self.cx.function_type(ty));
            let tables = self.tables_between(
                &[&params[..], &[instance.result]].concat(),
                &[&instance.params[..], &[result]].concat(),
            );
            let name = format!("{target}.as.{}{tables}", self.cx.program.type_symbol(ty));
            (Symbol::new(&name), self.cx.module.routines[&target].home, None, None)
        } else {
            (site, owner.home, self.cx.as_owner(owner.id, owner.symbol), self.span)
        };
        if !self.cx.module.routines.contains_key(&symbol) {
            let routine = Routine { home, owner, span, ..self.cx.value_routine(symbol, ty) };
            let mut adapter = Emitter { span, ..Emitter::new(self.cx) };
            adapter.adapt(id, ty, receiver.as_ref().map(|receiver| receiver.ty), &environment);
            let body = adapter.finish();
            self.cx.module.routines.insert(symbol, routine);
            self.cx.define(symbol, body);
        }
        self.function_value(ty, symbol, &environment, &captured)
    }

    /// A function of type `ty` that calls `function`, and converts its result.
    pub fn function_as(&mut self, function: Value, ty: Ty) -> Value {
        let leaves = self.layout(function.ty).leaves.clone();
        let (environment, program) = (self.cx.environment(leaves), self.cx.program);
        let tables = self.tables_between(&[self.cx.function_type(function.ty).1], &[self.cx.function_type(ty).1]);
        let symbol =
            Symbol::new(&format!("{}.as.{}{tables}", program.type_symbol(function.ty), program.type_symbol(ty)));
        if !self.cx.module.routines.contains_key(&symbol) {
            let routine = self.cx.value_routine(symbol, ty);
            let mut adapter = Emitter::new(self.cx);
            adapter.adapt_value(function.ty, ty, &environment);
            let body = adapter.finish();
            self.cx.module.routines.insert(symbol, routine);
            self.cx.define(symbol, body);
        }
        self.function_value(ty, symbol, &environment, &function.parts)
    }

    fn adapt_value(&mut self, inner: Ty, ty: Ty, environment: &Environment) -> Option<()> {
        let (params, result) = self.cx.function_type(ty);
        let reference = self.code.local(Scalar::Ref).into();
        let params = params.into_iter().map(|ty| self.param(ty)).collect();
        let function = Value { ty: inner, parts: self.captured(environment, reference) };
        let value = self.call_value(&function, params)?;
        let value = self.convert(value, result)?;
        self.return_value(value);
        Some(())
    }

    fn adapt(&mut self, id: InstanceId, ty: Ty, receiver: Option<Ty>, environment: &Environment) -> Option<()> {
        let (params, result) = self.cx.function_type(ty);
        let reference = self.code.local(Scalar::Ref).into();
        let params: Vec<Value> = params.into_iter().map(|ty| self.param(ty)).collect();
        let mut captured = self.captured(environment, reference).into_iter();
        for (variable, leaves) in self.cx.handed_leaves(&self.cx.program.signature(id)) {
            self.handed.insert(variable, captured.by_ref().take(leaves.len()).collect());
        }
        let receiver = receiver.map(|ty| Value { ty, parts: captured.collect() });
        let value = self.call(id, receiver.into_iter().chain(params).collect())?;
        let value = self.convert(value, result)?;
        self.return_value(value);
        Some(())
    }
}

//! The calls that the language makes for the user: operators of numbers, structural methods, and `prim`'s helpers.

use std::rc::Rc;

use dino_arena::Name;
use dino_hir::{Instance, InstanceId, InstanceKind, Protocol, Role};
use dino_nir::{BinaryOp, DefId, ExprId, LangItem};

use super::{Edge, Implicit, Key};
use crate::context::Infer;
use crate::solve::{Call, Callee, Failure, Goal, Origin, Purpose};
use crate::types::{Head, NumberSet, Term, Terms};

impl Infer<'_> {
    /// For a ground struct its fields, and for an enum those of each variant.
    pub(super) fn fields_of(&mut self, ty: Term) -> Vec<Vec<(Name, Term)>> {
        let Some(def) = self.store.head(ty).and_then(|head| self.lang.def_of(head)) else { return Vec::new() };
        let (data, args, mark) = (self.data(def), self.store.args(ty), self.store.node_count());
        let lists = data.struct_fields().into_iter().chain(data.variants.iter().map(|variant| &variant.fields));
        let mut ground = |shape| {
            let field = self.store.substitute(shape, &args);
            self.grounded(field)
        };
        let fields =
            lists.map(|list| list.iter().map(|(name, field)| (*name, ground(&field.shape))).collect()).collect();
        self.store.truncate(mark);
        fields
    }

    pub(super) fn numeric_method(&mut self, name: &'static str, operands: &[Term]) -> Option<InstanceId> {
        if name == "to_str" {
            return self.protocol_call(Protocol::ToStr, operands[0]).ok();
        }
        let widest = operands.iter().filter_map(|operand| operand.as_number()).max_by_key(|it| NumberSet::rank(*it))?;
        let is_shift = name == "shl" || name == "shr";
        let args: Terms =
            operands.iter().map(|operand| if is_shift { *operand } else { Term::number(widest) }).collect();
        let resolve = |infer: &mut Self| {
            let methods = infer.methods_of(args[0], name.into(), infer.prim_item()?);
            Some(call_of(Callee::Items(methods[..].into()), args.len(), infer.implicit_origin()?))
        };
        self.implicit_call(Implicit::Numeric(name), &args, resolve).ok()
    }

    pub(super) fn lang_instance(&mut self, item: LangItem, type_args: &[Term]) -> Option<InstanceId> {
        let (def, mark) = (self.names.lang(item)?, self.store.node_count());
        let at = self.implicit_origin()?;
        let signature = self.instantiate_written(def);
        signature.generics().iter().zip(type_args).for_each(|(generic, arg)| self.store.bind(*generic, *arg, at.span));
        if !self.written(def).complete {
            // Only the result of a lang function may be left out, and then it is `()`.
            self.store.bind(signature.result(), Term::UNIT, at.span);
        }
        let terms = signature.terms.iter().map(|term| self.grounded(*term)).collect();
        self.store.truncate(mark);
        Some(self.instances.intern(Key::Item(def, terms, Rc::default())))
    }

    /// The method of a type that does not define it.
    pub(super) fn protocol_instance(&mut self, protocol: Protocol, ty: Term) -> Option<InstanceId> {
        let has_own_to_str = |infer: &mut Self| {
            let methods = infer.prim_item().map(|item| infer.methods_of(ty, "to_str".into(), item)).unwrap_or_default();
            methods.iter().any(|method| infer.written(*method).arity == 1 && infer.extends(*method, ty))
        };
        match protocol {
            _ if ty == Term::NEVER => None,
            Protocol::ToStr if self.store.head(ty) != Some(Head::Union) => {
                self.lang_instance(LangItem::ToStrByWriting, &[ty])
            }
            Protocol::Write if has_own_to_str(self) => self.lang_instance(LangItem::WriteByToStr, &[ty]),
            _ => Some(self.instances.intern(Key::Derived(protocol, ty))),
        }
    }

    pub(super) fn derived_instance(&mut self, id: InstanceId, protocol: Protocol, ty: Term) -> Instance {
        let mut part_types: Vec<Term> = match self.store.head(ty) {
            Some(Head::Named(_)) => self.fields_of(ty).into_iter().flatten().map(|(_, field)| field).collect(),
            _ => self.store.args(ty).to_vec(),
        };
        let mut seen = rustc_hash::FxHashSet::from_iter([Term::NEVER]);
        part_types.retain(|part| seen.insert(*part) && !self.store.has_error(*part));
        let (mut parts, mut failures) = (Vec::new(), Vec::new());
        for part in part_types {
            match self.protocol_call(protocol, part) {
                Ok(callee) => parts.push((part.to_ty(), callee)),
                Err(found) => failures.extend(found),
            }
        }
        let record = self.instances.record(id);
        record.callees = parts.iter().map(|(_, callee)| Edge { callee: *callee, call: None }).collect();
        (record.failures, record.is_generic) = (failures, true);
        let (params, result) = self.protocol_signature(protocol, ty);
        let params = params.iter().map(|param| param.to_ty()).collect();
        Instance {
            type_args: Vec::new(),
            params,
            result: result.to_ty(),
            kind: InstanceKind::Derived { protocol, parts },
        }
    }

    /// The instance that a ground type uses for a protocol: its own, or a derived one.
    pub(super) fn protocol_call(&mut self, protocol: Protocol, ty: Term) -> Result<InstanceId, Vec<Failure>> {
        let (name, (args, _)) = (protocol_name(protocol), self.protocol_signature(protocol, ty));
        self.implicit_call(Implicit::Protocol(protocol), &args, |infer| match protocol {
            Protocol::Eq => Some(Goal::Binary(BinaryOp::Eq, Role::Main)),
            Protocol::Lt => Some(Goal::Binary(BinaryOp::Lt, Role::Main)),
            _ => Some(call_of(Callee::Method(name.into()), args.len(), infer.implicit_origin()?)),
        })
    }

    /// The instance of a function, constant or global for ground arguments.
    pub(super) fn root_instance(&mut self, def: DefId, args: &[Term]) -> Result<InstanceId, Vec<Failure>> {
        let at = Origin { expr: Some(ExprId(0)), ..Origin::at_item(def, self.names.def(def).span) };
        self.solve_call_alone(call_of(Callee::Items(Rc::new([def])), args.len(), at), args, at)
    }

    fn protocol_signature(&self, protocol: Protocol, ty: Term) -> (Terms, Term) {
        let (other, result) = match protocol {
            Protocol::Eq | Protocol::Lt => (Some(ty), Term::BOOL),
            Protocol::Hash => (None, Term::INT),
            Protocol::ToStr => (None, self.lang.str),
            Protocol::Write => (Some(self.lang.builder), Term::UNIT),
        };
        (std::iter::once(ty).chain(other).collect(), result)
    }

    /// An item of `prim`, whose code sees a type's own methods and no others.
    fn prim_item(&self) -> Option<DefId> {
        self.store.head(self.lang.str).and_then(|head| self.lang.def_of(head))
    }

    fn implicit_origin(&self) -> Option<Origin> {
        let item = self.prim_item()?;
        Some(Origin { expr: Some(ExprId(0)), ..Origin::at_item(item, self.names.def(item).span) })
    }

    fn implicit_call(
        &mut self,
        what: Implicit,
        args: &[Term],
        goal: impl FnOnce(&mut Self) -> Option<Goal>,
    ) -> Result<InstanceId, Vec<Failure>> {
        let key = (what, Terms::from_slice(args));
        if let Some(known) = self.instances.implicit.get(&key) {
            return known.clone();
        }
        let (goal, at) = goal(self).zip(self.implicit_origin()).ok_or_else(Vec::new)?;
        let found = self.solve_call_alone(goal, args, at);
        self.instances.implicit.entry(key).or_insert(found).clone()
    }

    fn solve_call_alone(&mut self, goal: Goal, args: &[Term], at: Origin) -> Result<InstanceId, Vec<Failure>> {
        let id = self.open_frame(Purpose::Ground);
        let result = match &goal {
            Goal::Binary(..) => Term::BOOL,
            Goal::Call(call) if matches!(call.callee, Callee::Method(name) if name == "to_str") => self.lang.str,
            _ => self.store.fresh(),
        };
        self.require(goal, args, &[result], at);
        self.conclude(id);
        let callee = self.frame().sites.pop().and_then(|site| self.callee(&site));
        let failures = self.close_frame().failures;
        callee.filter(|_| failures.is_empty()).ok_or(failures)
    }
}

pub(super) fn protocol_name(protocol: Protocol) -> &'static str {
    match protocol {
        Protocol::Eq => "eq",
        Protocol::Hash => "hash",
        Protocol::Lt => "lt",
        Protocol::ToStr => "to_str",
        Protocol::Write => "_write_to",
    }
}

fn call_of(callee: Callee, arity: usize, at: Origin) -> Goal {
    Goal::Call(Rc::new(Call { callee, ..Call::method("", arity, at.span, Role::Main) }))
}

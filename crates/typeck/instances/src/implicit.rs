//! The calls that the language makes for the user: operators of numbers, structural methods, and `prim`'s helpers.

use std::rc::Rc;

use dino_hir::{Instance, InstanceId, InstanceKind, Protocol, Role};
use dino_nir::{BinaryOp, DefId, LangItem};
use dino_solver::{Call, Callee, Edition, Failure, Goal, Origin, Purpose, Solver, ending, members};
use dino_types::{Head, NumberSet, Term, Terms};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::builder::Builder;
use crate::table::{Key, Solved};
use crate::{ground, report};

pub type Found = Result<InstanceId, Vec<Failure>>;

/// What each has resolved to, by the method's name and the arguments' types.
#[derive(Default)]
pub struct ImplicitCalls(FxHashMap<(&'static str, Terms, Edition), Found>);

/// The narrower operand is converted, but for the count of a shift.
pub fn binary_of_numbers(builder: &mut Builder, op: BinaryOp, operands: &[Term]) -> Option<InstanceId> {
    let widest = operands.iter().filter_map(|operand| operand.as_number()).max_by_key(|it| NumberSet::rank(*it))?;
    let widened = [Term::number(widest); 2];
    method_of_numbers(
        builder,
        op.method(),
        if matches!(op, BinaryOp::Shl | BinaryOp::Shr) { operands } else { &widened },
    )
}

pub fn method_of_numbers(builder: &mut Builder, name: &'static str, args: &[Term]) -> Option<InstanceId> {
    let found = call_from_prim(builder, name, args, |solver, at| {
        let methods = members::methods_of(solver, args[0], name.into(), at.item);
        (call_of(Callee::Items(methods[..].into()), args.len(), at), solver.store.fresh())
    });
    found.ok()
}

pub fn lang_function(builder: &mut Builder, item: LangItem, type_args: &[Term]) -> Option<InstanceId> {
    let def = builder.solver.names.lang(item)?;
    let (written, span) = (builder.solver.written(def), builder.solver.names.def(def).span);
    let terms = builder.solver.store.scratch(|store| {
        let signature = written.instantiate(store);
        signature.generics().iter().zip(type_args).for_each(|(generic, arg)| store.bind(*generic, *arg, span));
        if !written.complete {
            // Only the result of a lang function may be left out, and then it is `()`.
            store.bind(signature.result(), Term::UNIT, span);
        }
        signature.map_terms(|term| store.grounded(term)).terms
    });
    Some(builder.intern(Key::Item(def, terms, Rc::default())))
}

/// The instance of a function, constant or global for ground arguments.
pub fn item_at(builder: &mut Builder, def: DefId, args: &[Term]) -> Found {
    let at = Origin::of_lone_call(def, builder.solver.names.def(def).span);
    call_alone(builder, args, at, |solver, at| {
        (call_of(Callee::Items(Rc::new([def])), args.len(), at), solver.store.fresh())
    })
}

/// As [`dino_hir::Program::field_default`].
pub fn field_default(builder: &mut Builder, owner: Term, default: DefId) -> Found {
    let type_args = builder.solver.store.args(owner);
    let at = Origin::of_lone_call(default, builder.solver.names.def(default).span);
    call_alone(builder, &type_args, at, |solver, at| {
        let call = Call::of(Callee::Items(Rc::new([default])), 0, at.span, Role::Main);
        (Goal::Call(Rc::new(Call { type_args: type_args.len(), ..call })), solver.store.fresh())
    })
}

/// The instance that a ground type uses for a protocol: its own, or a derived one.
pub fn protocol_method(builder: &mut Builder, protocol: Protocol, ty: Term) -> Found {
    let (args, result) = protocol_signature(&builder.solver, protocol, ty);
    let method = |at| call_of(Callee::Method(protocol.method().into()), args.len(), at);
    call_from_prim(builder, protocol.method(), &args, |solver, at| match protocol {
        Protocol::Eq => (Goal::Binary(BinaryOp::Eq, Role::Main), result),
        Protocol::Lt => (Goal::Binary(BinaryOp::Lt, Role::Main), result),
        Protocol::HashInto | Protocol::ToStr => (method(at), result),
        Protocol::Hash | Protocol::Write => (method(at), solver.store.fresh()),
    })
}

/// The method of a type that does not define it.
pub fn derived_method(builder: &mut Builder, protocol: Protocol, ty: Term) -> Option<InstanceId> {
    match protocol {
        _ if ty == Term::NEVER => None,
        Protocol::ToStr
            if builder.solver.store.head(ty) != Some(Head::Union) && !builder.solver.store.is_interface(ty) =>
        {
            lang_function(builder, LangItem::ToStrByWriting, &[ty])
        }
        Protocol::Write if has_own(&mut builder.solver, ty, Protocol::ToStr) => {
            lang_function(builder, LangItem::WriteByToStr, &[ty])
        }
        Protocol::HashInto
            if !members::has_structure(&builder.solver, ty) || has_own(&mut builder.solver, ty, Protocol::Hash) =>
        {
            lang_function(builder, LangItem::AbsorbOwnHash, &[ty])
        }
        _ => Some(builder.intern(Key::Derived(protocol, ty, ty))),
    }
}

/// Two values are compared only if they hold the same member, so a member that one side lacks needs no `eq`.
pub fn comparison_in_union(builder: &mut Builder, union: Term, operands: &[Term]) -> InstanceId {
    let store = &mut builder.solver.store;
    let mut met = union;
    for operand in operands {
        // An operand that is no part of the union is converted to one first.
        if store.split(*operand, union)[1] == Term::NEVER {
            let with_nil = store.nilable(*operand);
            met = store.split(met, with_nil)[0];
        }
    }
    builder.intern(Key::Derived(Protocol::Eq, union, met))
}

pub fn derive(builder: &mut Builder, protocol: Protocol, ty: Term, met: Term) -> Solved {
    let solver = &mut builder.solver;
    let mut part_types: Vec<Term> = match solver.store.head(ty) {
        Some(Head::Named(_)) => {
            ground::fields_of(solver, ty).into_iter().flatten().map(|(_, it)| Term::from_ty(it)).collect()
        }
        Some(Head::Union) => solver.store.members(met).iter().collect(),
        _ => solver.store.args(ty).to_vec(),
    };
    let mut seen = FxHashSet::from_iter([Term::NEVER]);
    part_types.retain(|part| seen.insert(*part) && !solver.store.has_error(*part));
    let (mut parts, mut failures) = (Vec::new(), Vec::new());
    for part in part_types {
        match protocol_method(builder, protocol, part) {
            Ok(callee) => parts.push((part.to_ty(), callee)),
            Err(found) => failures
                .extend(found.into_iter().map(|it| report::cannot_derive(&mut builder.solver, it, protocol, ty, part))),
        }
    }
    let (params, result) = protocol_signature(&builder.solver, protocol, ty);
    let instance = Instance {
        type_args: Vec::new(),
        params: params.iter().map(|param| param.to_ty()).collect(),
        result: result.to_ty(),
        callees: parts.iter().map(|(_, callee)| *callee).collect(),
        kind: InstanceKind::Derived { protocol, parts },
    };
    Solved { failures, ..Solved::plain(instance, true) }
}

pub fn protocol_signature(solver: &Solver, protocol: Protocol, ty: Term) -> (Terms, Term) {
    let other = match protocol {
        Protocol::Eq | Protocol::Lt => Some(ty),
        Protocol::Hash | Protocol::ToStr => None,
        Protocol::HashInto => Some(Term::INT),
        Protocol::Write => Some(solver.lang.builder),
    };
    (std::iter::once(ty).chain(other).collect(), solver.lang.result_of(protocol))
}

/// As [`dino_hir::Program::prints_by_structure`].
pub fn prints_by_structure(solver: &mut Solver, ty: Term) -> bool {
    /// The types of the fields of a generic type may grow without end.
    const MOST_TYPES: usize = 200;
    let (mut pending, mut seen) = (vec![ty], FxHashSet::from_iter([ty]));
    while let Some(ty) = pending.pop() {
        let mut parts = solver.store.args(ty).to_vec();
        match solver.store.head(ty) {
            Some(Head::Function | Head::Error | Head::Row(_)) | None => return false,
            Some(Head::Named(def)) if def.package.is_builtin() => {
                use LangItem::*;
                if !matches!(solver.names.def(def).lang, Some(Str | Bstr | List | Map | Set | Range | Result)) {
                    return false;
                }
            }
            Some(Head::Named(def)) => {
                let writers = members::methods_of(solver, ty, Protocol::Write.method().into(), def);
                if has_own(solver, ty, Protocol::ToStr) || !writers.is_empty() {
                    return false;
                }
                parts = ground::fields_of(solver, ty).into_iter().flatten().map(|(_, it)| Term::from_ty(it)).collect();
            }
            Some(_) => {}
        }
        pending.extend(parts.into_iter().filter(|part| seen.insert(*part)));
        if seen.len() > MOST_TYPES {
            return false;
        }
    }
    true
}

/// For a protocol whose method takes only `self`.
fn has_own(solver: &mut Solver, ty: Term, protocol: Protocol) -> bool {
    let methods = prim_item(solver)
        .map(|item| members::methods_of(solver, ty, protocol.method().into(), item))
        .unwrap_or_default();
    methods.iter().any(|method| solver.written(*method).counts().contains(&1) && members::extends(solver, *method, ty))
}

/// An item of `prim`, whose code sees a type's own methods and no others.
pub fn prim_item(solver: &Solver) -> Option<DefId> {
    solver.store.head(solver.lang.str).and_then(|head| solver.lang.def_of(head))
}

fn call_from_prim(
    builder: &mut Builder,
    name: &'static str,
    args: &[Term],
    call: impl FnOnce(&mut Solver, Origin) -> (Goal, Term),
) -> Found {
    let key = (name, Terms::from_slice(args), builder.catalog.inputs.newest_edition());
    if let Some(known) = builder.implicit.0.get(&key) {
        return known.clone();
    }
    let item = prim_item(&builder.solver).ok_or_else(Vec::new)?;
    let found = call_alone(builder, args, Origin::of_lone_call(item, builder.solver.names.def(item).span), call);
    builder.implicit.0.entry(key).or_insert(found).clone()
}

/// `call` gives the constraint's goal and its result.
fn call_alone(
    builder: &mut Builder,
    args: &[Term],
    at: Origin,
    call: impl FnOnce(&mut Solver, Origin) -> (Goal, Term),
) -> Found {
    let frame = builder.solver.open_frame(Purpose::Ground);
    let (goal, result) = call(&mut builder.solver, at);
    builder.solver.require(goal, args, &[result], at);
    ending::conclude(&mut builder.solver, frame);
    let callee = builder.solver.agenda.top_mut().sites.pop().and_then(|site| builder.callee(&site));
    let failures = builder.solver.close_frame().failures;
    callee.filter(|_| failures.is_empty()).ok_or(failures)
}

fn call_of(callee: Callee, arity: usize, at: Origin) -> Goal {
    Goal::Call(Rc::new(Call::of(callee, arity, at.span, Role::Main)))
}

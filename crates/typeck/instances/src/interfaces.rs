//! The instances behind interfaces: a call through one, and the table that makes one of a value.

use std::rc::Rc;

use dino_arena::deep;
use dino_diagnostics::{Code, Span};
use dino_hir::{
    Call, Implementation, Implementations, Instance, InstanceId, InstanceKind, Protocol, Role, Supplier, TEXT_SLOTS,
    TableEntry,
};
use dino_nir::{DefId, DefKind};
use dino_solver::interfaces::{self, Provider};
use dino_solver::{
    CallStep, Failure, Growth, Origin, Purpose, SignatureTerms, Site, Solver, Target, ending, members, messages,
};
use dino_types::{Term, Terms};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::builder::{self, Builder};
use crate::table::{Key, Solved};
use crate::{implicit, search};

/// Whether each instance of `to_str` or `_write_to` that has been asked about has a text for every part.
#[derive(Default)]
pub struct Texts(FxHashMap<InstanceId, bool>);

/// The conversions to interfaces in some code.
pub struct Converted {
    pub implementations: Implementations,
    /// In written order.
    pub places: Vec<(InstanceId, Span)>,
}

pub fn virtual_method(builder: &mut Builder, method: DefId, terms: Terms) -> Solved {
    let signature = SignatureTerms { terms, generic_count: builder.solver.written(method).generics };
    signature.terms.iter().for_each(|ty| builder.types.validate(&builder.catalog, &mut builder.solver, *ty));
    let position =
        interfaces::methods(&builder.solver, signature.owner()).iter().take_while(|it| **it != method).count();
    let kind = InstanceKind::Virtual((TEXT_SLOTS.len() + position) as u32);
    Solved::plain(builder::instance(&signature, kind, Vec::new()), false)
}

pub fn virtual_text(solver: &Solver, protocol: Protocol, interface: Term) -> Solved {
    let (params, result) = implicit::protocol_signature(solver, protocol, interface);
    let kind = InstanceKind::Virtual(TEXT_SLOTS.iter().take_while(|it| **it != protocol).count() as u32);
    let params = params.iter().map(|param| param.to_ty()).collect();
    Solved::plain(Instance { type_args: Vec::new(), params, result: result.to_ty(), kind, callees: Vec::new() }, false)
}

/// Takes the conversions out of the sites of a concluded frame.
pub fn take_implementations(builder: &mut Builder, sites: &mut Vec<Site>) -> Converted {
    let (mut implementations, mut places) = (FxHashMap::default(), Vec::new());
    for site in sites.extract_if(.., |site| matches!(site.target, Target::Implementation)) {
        let Some(id) = builder.callee(&site) else { continue };
        let [from, to] = [0, 1].map(|position| builder.solver.store.grounded(site.terms[position]));
        implementations.insert((from.to_ty(), to.to_ty()), id);
        places.push((
            (site.at.span, builder.types.symbol(&builder.solver, from), builder.types.symbol(&builder.solver, to)),
            id,
        ));
    }
    places.sort();
    places.dedup();
    Converted {
        implementations: Rc::new(implementations),
        places: places.into_iter().map(|(at, id)| (id, at.0)).collect(),
    }
}

/// A failure of the result is the interface's, until [`place`] moves it to a conversion.
pub fn implement(builder: &mut Builder, from: Term, to: Term, item: DefId) -> Solved {
    let (mut failures, mut nested, mut tables) = (Vec::new(), FxHashMap::default(), Vec::new());
    let mut entries = Vec::from(TEXT_SLOTS.map(|protocol| TableEntry {
        method: builder.intern(Key::Derived(protocol, to, to)),
        supplier: text_supplier(builder, protocol, from, &mut failures),
    }));
    for method in interfaces::methods(&builder.solver, to) {
        let frame = builder.solver.open_frame(Purpose::Ground);
        let signature = interfaces::signature_in(&mut builder.solver, to, method);
        let is_default = interfaces::provider(&mut builder.solver, from, to, method, item) == Provider::Default;
        if !is_default {
            let at = origin(&builder.solver, to, item);
            interfaces::require_call(&mut builder.solver, from, method, &signature, at);
        }
        ending::conclude(&mut builder.solver, frame);
        let terms = signature.map_terms(|term| builder.solver.store.grounded(term)).terms;
        let mut sites = std::mem::take(&mut builder.solver.agenda.top_mut().sites);
        let converted = take_implementations(builder, &mut sites);
        nested.extend(converted.implementations.iter().map(|(types, id)| (*types, *id)));
        tables.extend(converted.places.iter().map(|(id, _)| *id));
        let supplier = match is_default {
            true => Supplier::Default(builder.intern(Key::Item(method, terms.clone(), Rc::default()))),
            false => method_supplier(builder, from, method, &sites),
        };
        let cause = builder.solver.close_frame().failures.into_iter().next();
        failures.extend(cause.map(|cause| unfit(builder, [from, to], item, method, cause)));
        if !terms.iter().any(|term| builder.solver.store.has_error(*term)) {
            entries.push(TableEntry { method: builder.intern(Key::Virtual(method, terms)), supplier });
        }
    }
    let callees =
        entries.iter().flat_map(|entry| entry.supplier.callees().chain([entry.method])).chain(tables).collect();
    let kind = InstanceKind::Implementation(Implementation { entries, implementations: Rc::new(nested) });
    let instance = Instance { type_args: Vec::new(), params: vec![from.to_ty()], result: to.to_ty(), kind, callees };
    Solved { failures, ..Solved::plain(instance, true) }
}

/// Says which method is at fault, if `id` is an implementation and `failure` that of one of its suppliers.
pub fn explain(builder: &mut Builder, id: InstanceId, callee: InstanceId, failure: Failure) -> Failure {
    let (Key::Implementation(from, to, item), _) = *builder.table.key(id) else { return failure };
    let InstanceKind::Implementation(implementation) = &builder.solved(id).instance.clone().kind else {
        return failure;
    };
    let entry = implementation.entries.iter().find(|entry| entry.supplier.callees().any(|it| it == callee));
    match entry.map(|entry| &builder.table.key(entry.method).0) {
        Some(&Key::Virtual(method, _)) => unfit(builder, [from, to], item, method, failure),
        _ => failure,
    }
}

/// Moves the failure of an implementation to a conversion that needs it.
pub fn place(builder: &Builder, failure: &Failure, conversion: CallStep) -> Option<Failure> {
    let mut failure = (builder.catalog.names.def(failure.item).kind == DefKind::Interface).then(|| failure.clone())?;
    failure.item = conversion.caller;
    failure.diagnostic.labels.first_mut()?.span = conversion.span;
    Some(failure)
}

/// The name of the interface stands for the place of the conversion.
fn origin(solver: &Solver, interface: Term, item: DefId) -> Origin {
    Origin::of_lone_call(item, solver.names.def(solver.store.as_interface(interface).unwrap_or(item)).span)
}

fn unfit(builder: &mut Builder, [from, to]: [Term; 2], item: DefId, method: DefId, cause: Failure) -> Failure {
    let at = origin(&builder.solver, to, item);
    let diagnostic = builder.solver.aside(|solver| messages::interface::unfit(solver, from, to, method, cause, at));
    let mut failure = Failure::new(builder.solver.store.as_interface(to).unwrap_or(item), diagnostic);
    failure.types.push(from);
    failure
}

/// What the call of a method has come to, by its sites.
fn method_supplier(builder: &mut Builder, from: Term, method: DefId, sites: &[Site]) -> Supplier {
    let mut call_in = |role| {
        let site = sites.iter().rfind(|site| site.how.role == Some(role))?;
        Some(Call { callee: builder.callee(site)?, swapped: site.how.swapped, negated: site.how.negated })
    };
    let (call, iterator) = (call_in(Role::Main), call_in(Role::Iterator).map(|call| call.callee));
    let name = builder.solver.name_of(method);
    match call {
        Some(call) => Supplier::Method { call, iterator },
        None if members::field_type(&mut builder.solver, from, name).is_some() => Supplier::Field(name),
        None => Supplier::Unreachable,
    }
}

/// A value that cannot be printed still converts, since most are never printed.
fn text_supplier(builder: &mut Builder, protocol: Protocol, from: Term, failures: &mut Vec<Failure>) -> Supplier {
    match implicit::protocol_method(builder, protocol, from) {
        Ok(callee) if has_text(builder, callee) => {
            Supplier::Method { call: Call { callee, swapped: false, negated: false }, iterator: None }
        }
        found => {
            failures.extend(found.err().into_iter().flatten().filter(|failure| !lacks_text(failure)));
            Supplier::TypeName
        }
    }
}

fn has_text(builder: &mut Builder, id: InstanceId) -> bool {
    if let Some(known) = builder.texts.0.get(&id) {
        return *known;
    }
    let mut seen = FxHashSet::default();
    let has_text = parts_have_text(builder, id, &mut seen, &mut Growth::default());
    builder.texts.0.extend(seen.into_iter().filter(|part| has_text || *part == id).map(|part| (part, has_text)));
    has_text
}

/// It follows the calls of generic functions. A mistake in any other function is that function's own.
fn parts_have_text(
    builder: &mut Builder,
    id: InstanceId,
    seen: &mut FxHashSet<InstanceId>,
    growth: &mut Growth,
) -> bool {
    let is_generic = match builder.table.key(id).0 {
        Key::Item(def, ..) => builder.catalog.is_generic(&mut builder.solver, def),
        Key::Derived(..) | Key::Dispatch(..) => true,
        Key::Constructor(..) | Key::Virtual(..) | Key::Implementation(..) => false,
    };
    if !is_generic || builder.texts.0.get(&id) == Some(&true) || !seen.insert(id) {
        return true;
    }
    let entered = search::measure(builder, id).map(|(def, size)| growth.enter(def, size));
    if let Some(None) = entered {
        return false;
    }
    let solved = builder.solved(id);
    let has_text = !solved.failures.iter().any(lacks_text)
        && solved.instance.callees.iter().all(|callee| deep(|| parts_have_text(builder, *callee, seen, growth)));
    entered.into_iter().flatten().for_each(|entered| growth.leave(entered));
    has_text
}

fn lacks_text(failure: &Failure) -> bool {
    failure.diagnostic.code == Code::NoMethod
}

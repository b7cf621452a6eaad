//! Walking the body of an item, from its parameters to its result.

use std::rc::Rc;

use dino_nir::{Body, DefId, DefKind, HeaderKind, LocalId, PatKind, TypeKind};
use dino_solver::{Constants, SignatureTerms, Solver};
use dino_types::{Term, Terms};

use crate::pattern::Binding;
use crate::sinks::Sink;
use crate::usage::{Outcome, Usage};
use crate::walker::Walker;
use crate::{Aliases, Scope, Tables, captured, pattern, script, sinks};

pub struct Walked {
    pub body: Rc<Body>,
    pub tables: Tables,
    /// The parameters that have nil among their members if the function turns out to be recursive.
    pub nil_tested: Terms,
}

pub fn walk_body(solver: &mut Solver, aliases: &Aliases, item: DefId, signature: &SignatureTerms) -> Walked {
    let (header, body) = (&*solver.names.header(item), solver.names.body(item));
    let (params, has_self, result) = match &header.kind {
        HeaderKind::Function(it) => (&it.params[..], it.has_self, it.result),
        HeaderKind::Const { ty, .. } | HeaderKind::Global { ty } => (&[][..], false, *ty),
        _ => (&[][..], false, None),
    };
    let result = result.filter(|ty| !matches!(header.code.types[*ty].kind, TypeKind::Infer));
    let is_function = solver.names.def(item).kind == DefKind::Function;
    let mut usage = Usage::of(solver.names, &body.code, Some(Outcome { body: &body, header, result, is_function }));
    usage.add_capturing_functions(solver.names, item, &body.code);
    let scope = Scope { item, generics: signature.generics().into(), owner: signature.owner() };
    let mut walker = Walker::boxed(solver, scope, &body.code, usage, aliases);
    walker.inputs = signature.inputs().into();
    captured::receive(&mut walker, header, signature);
    if header.is_script() {
        script::begin(&mut walker, body.value);
    }
    let is_generic = signature.inputs().iter().any(|input| !input.is_ground());
    let mut nil_tested = Terms::new();
    for (position, (pattern, ty)) in body.params.iter().zip(signature.params()).enumerate() {
        if let PatKind::Bind(local) = body.code.pats[*pattern].kind {
            let is_self = has_self && position == 0;
            walker.variables.add_param(local, is_self);
            if is_generic && !body.code.locals[local].reassigned {
                walker.constants.note(local, Constants::Param(position as u32));
            }
            if !is_self && params[position].ty.is_none() {
                nil_tested.extend(prepare_tested_param(&mut walker, local, *ty));
            }
        }
        pattern::irrefutable(&mut walker, *pattern, *ty, Binding::Exact);
    }
    let sink = match result {
        Some(ty) => Sink::Place(signature.result(), Some(header.code.types[ty].span)),
        None => sinks::open_join(&mut walker, signature.result()),
    };
    sinks::function_body(&mut walker, body.value, sink);
    let tables = Tables { keeps_miss: walker.usage.keeps_miss, ..walker.tables };
    Walked { body, tables, nil_tested }
}

/// Makes a parameter that is tested for nil and reassigned nilable; gives one that is only tested.
fn prepare_tested_param(walker: &mut Walker, local: LocalId, ty: Term) -> Option<Term> {
    if !walker.usage.nil_tested.contains(&local) {
        return None;
    }
    let (store, local) = (&mut walker.solver.store, &walker.code.locals[local]);
    if local.reassigned {
        let nilable = store.open_nil();
        store.bind(ty, nilable, local.span);
        return None;
    }
    store.mark(ty, |var| var.patient = true);
    Some(ty)
}

//! The names of instances, which depend on their items and types alone.

use dino_arena::Name;
use dino_hir::{InstanceId, InstanceKind};
use dino_nir::DefId;
use dino_solver::{Edition, ParamValues, SignatureTerms};
use dino_types::{Symbols, Term, Terms};
use rustc_hash::FxHashSet;

use crate::builder::Builder;
use crate::dispatch;
use crate::table::Key;

pub fn symbol(builder: &mut Builder, id: InstanceId) -> Name {
    let known = *builder.table.symbol(id);
    let symbol = known.unwrap_or_else(|| Name::from(&spell(builder, id)));
    *builder.table.symbol(id).insert(symbol)
}

fn spell(builder: &mut Builder, id: InstanceId) -> String {
    let (key, Edition(edition)) = builder.table.key(id).clone();
    let symbol = match key {
        Key::Item(def, terms, constants) => of_item(builder, def, terms, &constants),
        // The type may have a method of this name too, for other arguments.
        Key::Derived(protocol, ty, met) => {
            let mut symbol = |ty: Term| builder.types.symbol(&builder.solver, ty);
            let members = if met == ty { String::new() } else { format!("<{}>", symbol(met)) };
            format!("{}::{}{members}#derived", symbol(ty), protocol.method())
        }
        Key::Dispatch(dispatch, terms) => {
            let union = builder.types.symbol(&builder.solver, terms[dispatch.position]);
            format!("{union}::{}#dispatch", dispatch::name(&builder.solver, &dispatch))
        }
        Key::Virtual(def, terms) => of_item(builder, def, terms, &ParamValues::default()) + "#virtual",
        Key::Implementation(..) => return of_implementation(builder, id),
        Key::Constructor(ty, index) => format!("{}::{index}", builder.types.symbol(&builder.solver, ty)),
    };
    if edition == 0 { symbol } else { format!("{symbol}#{edition}") }
}

/// It is named by all that it calls, so that the conversions of different code share a table if they agree on that.
fn of_implementation(builder: &mut Builder, id: InstanceId) -> String {
    let (mut pending, mut seen, mut tables) = (vec![id], FxHashSet::from_iter([id]), Vec::new());
    while let Some(id) = pending.pop() {
        let instance = builder.solved(id).instance.clone();
        let InstanceKind::Implementation(implementation) = &instance.kind else { continue };
        pending.extend(implementation.implementations.values().filter(|nested| seen.insert(**nested)));
        let [from, to] =
            [instance.params[0], instance.result].map(|ty| builder.types.symbol(&builder.solver, Term::from_ty(ty)));
        let callees = implementation.entries.iter().flat_map(|entry| entry.supplier.callees());
        let callees: Vec<&str> = callees.map(|callee| symbol(builder, callee).as_str()).collect();
        tables.push(format!("{from} as {to} by {}", callees.join(", ")));
    }
    tables[1..].sort();
    Symbols::shorten(tables.join("; "))
}

fn of_item(builder: &mut Builder, def: DefId, terms: Terms, constants: &ParamValues) -> String {
    let (path, written) = (builder.solver.names.unique_path(def), builder.solver.written(def));
    let (catalog, solver) = (&builder.catalog, &mut builder.solver);
    let has_one_instance = match () {
        () if written.complete => written.is_fixed(),
        () if let Some(signature) = catalog.recalled_signature(solver, def) => signature.is_ground(),
        () => catalog.inferred(solver, def).is_some_and(|it| it.scheme.signature.terms.iter().all(|it| it.is_ground())),
    };
    if has_one_instance && constants.is_empty() {
        return path;
    }
    let signature = SignatureTerms { terms, generic_count: written.generics };
    // The generics say what the owner is, unless its `impl` block leaves out the type's arguments.
    let has_open_owner = builder.solver.store.scratch(|store| {
        let general = written.instantiate(store);
        store.variables([general.owner()]).iter().any(|var| !general.generics().contains(var))
    });
    let mut list = |terms: &[Term]| {
        terms.iter().map(|term| builder.types.symbol(&builder.solver, *term)).collect::<Vec<_>>().join(", ")
    };
    let generics = list(&signature.terms[..written.generics + usize::from(has_open_owner)]);
    let mut types = if generics.is_empty() && !written.complete { generics } else { format!("<{generics}>") };
    if !written.complete {
        types += &format!("({}) -> {}", list(signature.params()), list(&[signature.result()]));
    }
    let constants = if constants.is_empty() { String::new() } else { format!("{constants:?}") };
    path + &Symbols::shorten(types + &constants)
}

//! Which field, method or overload each name in a body means.

use dino_arena::Name;
use dino_diagnostics::Span;
use dino_hir::{InstanceKind, Role};
use dino_nir::{Code, Constructor, DefId, ExprId, ExprKind, Ident, PatKind};
use dino_solver::{Solver, Target, members};
use dino_types::{Head, Term, Terms};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::{Queries, Referent, Subject};

/// A body with the types and callees of its scheme, or of one instance.
struct Typed<'a> {
    item: DefId,
    code: &'a Code,
    type_of: &'a dyn Fn(Subject) -> Term,
    callees: FxHashMap<ExprId, DefId>,
}

type Found = IndexSet<(Span, Referent)>;

pub fn referents(queries: &Queries, item: DefId) -> Vec<(Span, Referent)> {
    let Some(inferred) = queries.inferred(item) else { return Vec::new() };
    let (instances, mut found) = (&queries.instances, Found::new());
    let code = &instances.catalog.names.body(item).code;
    let sites = inferred.sites.iter().filter(|site| site.how.role == Some(Role::Main));
    let callees =
        sites.filter_map(
            |site| if let Target::Item(callee, _) = site.target { Some((site.at.expr?, callee)) } else { None },
        );
    instances.solver().aside(|solver| {
        let placement = inferred.place(&mut solver.store);
        let type_of = &|subject: Subject| placement.of(subject.in_scheme(&inferred));
        find_referents(solver, &Typed { item, code, type_of, callees: callees.collect() }, &mut found);
    });
    for instance in if inferred.scheme.is_generic() { queries.uses_of(item) } else { Vec::new() } {
        let InstanceKind::Body(_, body) = &instance.kind else { continue };
        let calls = body.calls.iter().filter(|((_, role), _)| *role == Role::Main);
        let callees = calls.filter_map(|((expr, _), call)| Some((*expr, instances.item_of(call.callee)?.0))).collect();
        let type_of = &|subject: Subject| subject.in_instance(&instance).unwrap_or(Term::ERROR);
        instances.solver().aside(|solver| find_referents(solver, &Typed { item, code, type_of, callees }, &mut found));
    }
    Vec::from_iter(found)
}

/// A resolved type without its nil, which is the mistake of a line that is being written more often than not.
pub fn receiver_type(solver: &mut Solver, ty: Term) -> Term {
    let members = solver.store.members(ty);
    let ty = if let ([only], true) = (&members.known[..], members.open.is_empty()) { *only } else { ty };
    solver.store.or_preferred(solver.store.resolve(ty))
}

fn find_referents(solver: &mut Solver, typed: &Typed, found: &mut Found) {
    for (id, expr) in typed.code.exprs.iter() {
        let chosen = typed.callees.get(&id).map(|def| solver.names.def(*def).default_of.unwrap_or(*def));
        let named = match expr.kind {
            ExprKind::Call { callee, .. } => &typed.code.exprs[callee],
            _ => expr,
        };
        match (&named.kind, &expr.kind) {
            (ExprKind::Functions { .. }, _) => found.extend(chosen.map(|def| (named.span, Referent::Item(def)))),
            (ExprKind::Member { name, .. }, _) => found.extend(chosen.map(|def| (name.span, Referent::Item(def)))),
            (_, ExprKind::Field { base, name } | ExprKind::MethodCall { receiver: base, name, .. }) => {
                let ty = receiver_type(solver, (typed.type_of)(Subject::Expr(*base)));
                let mut referents = match chosen.filter(|def| solver.name_of(*def) == name.name) {
                    Some(method) => vec![Referent::Item(method)],
                    // The call has an error, or its overload waits for the caller.
                    None => selected(solver, ty, name.name, typed.item),
                };
                if referents.is_empty() && solver.store.head(ty) == Some(Head::Union) {
                    let members = members_in_order(solver, ty);
                    referents.extend(members.into_iter().flat_map(|it| selected(solver, it, name.name, typed.item)));
                }
                found.extend(referents.into_iter().map(|referent| (name.span, referent)));
            }
            (_, ExprKind::Construct { constructor, fields }) => {
                found.extend(named_fields(solver, Some(*constructor), (typed.type_of)(Subject::Expr(id)), fields));
            }
            (_, ExprKind::Copy { fields, .. }) => {
                found.extend(named_fields(solver, None, (typed.type_of)(Subject::Expr(id)), fields));
            }
            _ => {}
        }
    }
    for (id, pat) in typed.code.pats.iter() {
        if let PatKind::Fields { constructor, fields, .. } = &pat.kind {
            found.extend(named_fields(solver, *constructor, (typed.type_of)(Subject::Pat(id)), fields));
        }
    }
}

/// The members of a union but nil, by name.
pub fn members_in_order(solver: &Solver, union: Term) -> Terms {
    let mut members = solver.store.members(union).known;
    members.sort_by_cached_key(|member| solver.spell(*member));
    members
}

/// The field of a name that a resolved type has, or else its methods.
fn selected(solver: &mut Solver, ty: Term, name: Name, item: DefId) -> Vec<Referent> {
    match field(solver, ty, name) {
        Some(field) => vec![field],
        None => own_methods(solver, ty, name, item).map(Referent::Item).collect(),
    }
}

/// The methods of a name that a resolved type has, if it is known.
pub fn own_methods(solver: &mut Solver, ty: Term, name: Name, item: DefId) -> impl Iterator<Item = DefId> + use<> {
    let is_known = solver.store.head(ty).is_some() && ![Term::ERROR, Term::NEVER].contains(&ty);
    let mut methods = if is_known { members::methods_of(solver, ty, name, item) } else { Default::default() };
    methods.retain(|method| members::extends(solver, *method, ty));
    methods.into_iter()
}

fn named_fields<T>(
    solver: &mut Solver,
    constructor: Option<Constructor>,
    ty: Term,
    fields: &[(Ident, T)],
) -> Vec<(Span, Referent)> {
    let referent = |(name, _): &(Ident, T)| match constructor {
        Some(Constructor::Variant(path)) => Some((name.span, Referent::Field(path.def, name.name))),
        _ => Some((name.span, field(solver, solver.store.resolve(ty), name.name)?)),
    };
    fields.iter().filter_map(referent).collect()
}

fn field(solver: &mut Solver, ty: Term, name: Name) -> Option<Referent> {
    let owner = solver.lang.def_of(solver.store.head(ty)?)?;
    solver.data(owner).fields.as_ref()?.contains_key(&name).then_some(Referent::Field(owner, name))
}

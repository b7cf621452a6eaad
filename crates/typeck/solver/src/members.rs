//! The fields, methods and constants that a type has.

use dino_arena::Name;
use dino_diagnostics::{Code, Diagnostic};
use dino_nir::{DefId, DefKind, LangItem, Names, PkgId};
use dino_types::{Fit, Head, Term, Trial};

use crate::{Candidates, MemberKey, Origin, Solver, messages};

/// What every value has, and so nil too.
pub const METHODS_OF_NIL: [&str; 5] = ["eq", "hash", "to_str", "_hash_into", "_write_to"];

/// Of a resolved tuple, record or struct.
pub fn field_type(solver: &mut Solver, base: Term, name: Name) -> Option<Term> {
    let args = solver.store.args(base);
    match solver.store.head(base)? {
        Head::Tuple => args.get(name.parse::<usize>().ok()?).copied(),
        Head::Record(fields) | Head::Row(fields) => {
            Some(args[solver.store.field_names(fields).binary_search(&name).ok()?])
        }
        head => {
            let layout = solver.data(solver.lang.def_of(head)?);
            Some(solver.store.substitute(&layout.fields.as_ref()?.get(&name)?.shape, &args))
        }
    }
}

/// Of a resolved record or struct.
pub fn field_names(solver: &mut Solver, base: Term) -> Option<Vec<Name>> {
    match solver.store.head(base)? {
        Head::Record(fields) => Some(solver.store.field_names(fields).to_vec()),
        head => Some(solver.data(solver.lang.def_of(head)?).fields.as_ref()?.keys().copied().collect()),
    }
}

pub fn private_field(solver: &Solver, base: Term, name: Name, at: Origin) -> Option<Diagnostic> {
    let owner = solver.lang.def_of(solver.store.head(base)?)?;
    (name.starts_with('_') && !shares_privacy(at.item, owner)).then(|| messages::private(name, at.span))
}

/// A copy would share what another package keeps to itself, behind that package's back.
pub fn hidden_from_copy(solver: &Solver, base: Term, fields: &[Name], at: Origin) -> Option<Diagnostic> {
    let hidden = fields.iter().find(|name| private_field(solver, base, **name, at).is_some())?;
    let message = format!("only its own package can copy a `{}` with `..`", solver.spell(base));
    let diagnostic =
        Diagnostic::error(Code::Private, message).label(at.span, format!("its field `{hidden}` is private"));
    Some(diagnostic.help("make a new one with a function of that package, and assign to its fields"))
}

/// The members named `name` that code in `item` sees for a resolved type.
pub fn members_of(solver: &mut Solver, ty: Term, name: Name, item: DefId) -> Candidates {
    visible(solver, ty, name, item, false)
}

/// As [`members_of`], but only functions that take `self`.
pub fn methods_of(solver: &mut Solver, ty: Term, name: Name, item: DefId) -> Candidates {
    visible(solver, ty, name, item, true)
}

fn visible(solver: &mut Solver, ty: Term, name: Name, item: DefId, only_methods: bool) -> Candidates {
    let (items, head) = (solver.items.clone(), solver.store.head(ty));
    let (home, extensions) = (home_module(solver, head), items.extension_modules(item));
    let mut of = |module| items.members(solver, MemberKey { module, head, name, only_methods });
    let own = of(home);
    let mut found = Candidates::from_slice(&own);
    for &module in extensions.iter().filter(|module| home.map_or(module.package != PkgId::PRIM, |it| it != **module)) {
        let members = of(Some(module));
        // An extension of `std` is among the built-in types' own already.
        if members.first().is_some_and(|first| !module.package.is_builtin() || !own.contains(first)) {
            found.extend_from_slice(&members);
        }
    }
    found
}

/// The names of all members that code in `item` sees for a resolved type.
pub fn member_names_of(solver: &mut Solver, ty: Term, item: DefId) -> Vec<Name> {
    let extensions = solver.items.extension_modules(item);
    let modules =
        std::iter::once(home_module(solver, solver.store.head(ty))).chain(extensions.iter().copied().map(Some));
    let mut names: Vec<Name> = modules.flat_map(|module| solver.names.member_names(module)).collect();
    if has_next(solver, ty, item) {
        names.extend(solver.names.member_names(None));
    }
    names.retain(|&name| {
        !name.starts_with('_')
            && (!members_of(solver, ty, name, item).is_empty() || borrows_from_iter(solver, ty, name, item))
    });
    names
}

/// The module that defines the type; none for a built-in one.
pub fn home_module(solver: &Solver, head: Option<Head>) -> Option<DefId> {
    match head {
        Some(Head::Named(def)) if def.package != PkgId::PRIM => Some(solver.names.def(def).module),
        _ => None,
    }
}

pub fn has_structure(solver: &Solver, ty: Term) -> bool {
    match solver.store.head(ty) {
        Some(Head::Named(def)) => !matches!(solver.names.def(def).kind, DefKind::Primitive | DefKind::Interface),
        Some(Head::Tuple | Head::Record(_) | Head::Union | Head::Nil | Head::Number(_)) => true,
        _ => false,
    }
}

/// Whether a resolved type has `next`, and `Iter` has a method `name` where the type has nothing of its own.
pub fn borrows_from_iter(solver: &mut Solver, ty: Term, name: Name, item: DefId) -> bool {
    if !has_next(solver, ty, item) || name.starts_with('_') {
        return false;
    }
    let iter = solver.store.con(solver.lang.iter, [Term::UNIT]);
    members_of(solver, ty, name, item).is_empty()
        && field_type(solver, ty, name).is_none()
        && !methods_of(solver, iter, name, item).is_empty()
}

pub(crate) fn has_next(solver: &mut Solver, ty: Term, item: DefId) -> bool {
    solver.names.lang(LangItem::IterFromNext).is_some() && !methods_of(solver, ty, "next".into(), item).is_empty()
}

/// Whether code of one item may name the members of the other that start with `_`.
pub fn shares_privacy(a: DefId, b: DefId) -> bool {
    a.package == b.package || (a.package.is_builtin() && b.package.is_builtin())
}

/// The `impl` block, interface or `extern` type that an item is a member of.
pub fn owner_of(names: &dyn Names, def: DefId) -> Option<DefId> {
    let parent = names.def(def).parent?;
    names.def(parent).kind.has_members().then_some(parent)
}

/// The head of the type that a member extends; none if it extends every type, or a union.
pub fn extended_head(solver: &mut Solver, member: DefId) -> Option<Head> {
    let shape = solver.items.clone().extended_type(solver, member);
    solver.store.scratch(|store| {
        let target = store.substitute(&shape, &[]);
        store.head(target).filter(|head| !matches!(head, Head::Union | Head::Row(_)))
    })
}

/// Whether a member may belong to `ty`.
pub fn extends(solver: &mut Solver, member: DefId, ty: Term) -> bool {
    let shape = solver.items.clone().extended_type(solver, member);
    let mut trial = Trial::with_free_nodes(solver.store.node_count());
    solver.store.scratch(|store| {
        let target = store.substitute(&shape, &[]);
        trial.convert(store, ty, target) != Fit::No
    })
}

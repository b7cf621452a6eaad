//! Signatures and their requirements.

use dino_items::Inferred;
use dino_nir::{Body, DefId, DefKind, HeaderKind, PatKind};
use dino_solver::{Constraint, Goal, Refinement, SignatureTerms, Solver, messages};
use dino_types::{Placement, Spelling, Term};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::{Instances, Spelled};

/// A copy of an item's scheme, in which the types that only the checker tells apart have been made one.
pub struct Shown<'a> {
    pub inferred: &'a Inferred,
    pub placement: Placement,
    pub signature: SignatureTerms,
    pub params: Vec<&'static str>,
    pub requirements: Vec<Constraint>,
}

/// As in `fn norm<P>(p: P) -> R where P.x: A, A * A -> R`.
pub fn inferred_signature(instances: &Instances, def: DefId) -> Spelled {
    let spelled = show(instances, def, |solver, shown, spelling| spell_signature(solver, def, shown, spelling));
    let written = || instances.solver().aside(|solver| messages::written_signature(solver, def));
    spelled.unwrap_or_else(|| Spelled { text: written(), requirements: Vec::new() })
}

/// Hands `read` the item's scheme as people see it, with a name for each type variable. `None` if it has no body.
pub fn show<R>(instances: &Instances, def: DefId, read: impl FnOnce(&Solver, &Shown, &mut Spelling) -> R) -> Option<R> {
    with_scheme(instances, def, |solver, shown| read(solver, shown, &mut name_variables(solver, def, shown)))
}

/// As [`show`], for a reader that goes on to change the copy.
pub fn with_scheme<R>(instances: &Instances, def: DefId, read: impl FnOnce(&mut Solver, &Shown) -> R) -> Option<R> {
    let solver = &mut *instances.solver();
    let inferred = &*instances.catalog.inferred(solver, def)?;
    Some(solver.aside(|solver| {
        let placement = inferred.place(&mut solver.store);
        let signature = inferred.scheme.signature.map_terms(|term| placement.of(term));
        let own = inferred.scheme.group.constraints.iter().filter(|requirement| requirement.at.item == def);
        let requirements: Vec<Constraint> = own.map(|it| it.map_terms(|term| placement.of(term))).collect();
        requirements.iter().for_each(|requirement| elide_plumbing(solver, requirement, &signature));
        join_repeated(solver, &requirements);
        let Body { code, params, .. } = &*solver.names.body(def);
        let params = params.iter().map(|pattern| match code.pats[*pattern].kind {
            PatKind::Bind(local) if !code.locals[local].name.is_empty() => code.locals[local].name.as_str(),
            _ => "_",
        });
        let shown = Shown { inferred, placement, signature, params: params.collect(), requirements };
        read(solver, &shown)
    }))
}

/// Shows as one type a variable and its first value, and the like.
pub fn elide_plumbing(solver: &mut Solver, constraint: &Constraint, signature: &SignatureTerms) {
    let (from, to) = match constraint.goal {
        Goal::First { adds_nil: false } | Goal::Insist(_) | Goal::RangeBound | Goal::Select { .. } => {
            (constraint.inputs[0], constraint.output())
        }
        Goal::Refine(Refinement::Assigned | Refinement::Merged) => (constraint.inputs[0], constraint.output()),
        Goal::Convert(_) => (constraint.inputs[0], constraint.inputs[1]),
        _ => return,
    };
    let is_inner = |term: Term| {
        solver.store.is_unknown(term)
            && !signature.inputs().iter().any(|it| solver.store.resolve(*it) == solver.store.resolve(term))
    };
    if (is_inner(to) && solver.store.resolve(from) != Term::NIL) || is_inner(from) {
        // If they cannot be one type, the requirement is shown as it is.
        drop(solver.store.unify(from, to, constraint.at.span));
    }
}

/// Each use of a field or an operator has a result of its own. Those on the same types are shown as one.
fn join_repeated(solver: &mut Solver, requirements: &[Constraint]) {
    let mut first_results = FxHashMap::default();
    for requirement in requirements.iter().filter(|requirement| !requirement.outputs.is_empty()) {
        let name = match requirement.goal {
            Goal::Field(name, _) => name.as_str(),
            Goal::Binary(op, _) => op.symbol(),
            _ => continue,
        };
        let inputs: Vec<Term> = requirement.inputs.iter().map(|input| solver.store.resolve(*input)).collect();
        let first = *first_results.entry((name, inputs)).or_insert(requirement.output());
        drop(solver.store.unify(requirement.output(), first, requirement.at.span));
    }
}

pub fn name_variables<'a>(solver: &'a Solver, def: DefId, shown: &Shown) -> Spelling<'a> {
    let Shown { signature, params, requirements, .. } = shown;
    let (header, mut spelling) = (solver.names.header(def), solver.spelling());
    let mut name_variables = |terms: &[Term], preferred: &str| {
        for var in solver.store.variables(terms.iter().copied()).into_iter().filter(|var| solver.store.is_unknown(*var))
        {
            let numbered = (2..).flat_map(|round| ('A'..='Z').map(move |letter| format!("{letter}{round}")));
            let mut names = std::iter::once(preferred.to_owned()).chain(('A'..='Z').map(String::from)).chain(numbered);
            if !spelling.variables.contains_key(&var) {
                let name =
                    names.find(|name| !name.is_empty() && !spelling.variables.values().any(|taken| taken == name));
                spelling.variables.extend(name.map(|name| (var, name)));
            }
        }
    };
    header.generics.iter().zip(signature.generics()).for_each(|(generic, var)| name_variables(&[*var], &generic.name));
    for (name, param) in params.iter().zip(signature.params()) {
        let initial = name.chars().find(|it| it.is_alphabetic()).filter(|_| solver.store.is_unknown(*param));
        name_variables(&[*param], &initial.map_or("T".to_owned(), |initial| initial.to_uppercase().collect()));
    }
    name_variables(&[signature.result()], "R");
    let shown = requirements
        .iter()
        .filter(|it| messages::requirement(solver, it, &mut solver.spelling()).is_some() || !it.outputs.is_empty());
    shown.for_each(|it| name_variables(&[&it.inputs[..], &it.outputs[..it.outputs.len().min(2)]].concat(), ""));
    spelling
}

fn spell_signature(solver: &Solver, def: DefId, shown: &Shown, spelling: &mut Spelling) -> Spelled {
    let Shown { signature, params, requirements, .. } = shown;
    let (name, result) = (solver.name_of(def), spelling.spell(signature.result()));
    let HeaderKind::Function(written) = &solver.names.header(def).kind else {
        let keyword = if solver.names.def(def).kind == DefKind::Const { "const" } else { "let" };
        return Spelled { text: format!("{keyword} {name}: {result}"), requirements: Vec::new() };
    };
    let open = solver.store.variables(signature.inputs().iter().copied());
    let generics: Vec<String> =
        open.iter().filter(|var| solver.store.is_unknown(**var)).map(|var| spelling.spell(*var)).collect();
    let generics = if generics.is_empty() { String::new() } else { format!("<{}>", generics.join(", ")) };
    let params = params.iter().zip(signature.params()).enumerate().map(|(position, (name, ty))| match position {
        0 if written.has_self => "self".to_owned(),
        _ => format!("{name}: {}{}", spelling.spell(*ty), solver.names.header(def).kind.default_suffix(position)),
    });
    let params = params.collect::<Vec<_>>().join(", ");
    let result = if result == "()" { String::new() } else { format!(" -> {result}") };
    let needs: IndexSet<String> =
        requirements.iter().filter_map(|it| messages::requirement(solver, it, spelling)).collect();
    Spelled { text: format!("fn {name}{generics}({params}){result}"), requirements: Vec::from_iter(needs) }
}

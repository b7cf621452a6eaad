//! A function that is called with one member of a union, and passes itself the whole union, takes the union.
//!
//! A function has one type inside its cycle, so the call would otherwise fail. Only such a call is changed.

use std::rc::Rc;

use dino_diagnostics::Span;
use dino_nir::DefId;
use dino_types::{Fit, Head, Joining, Store, Term, Terms, Trial};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::rules::probe::{self, Answer, Asked, Outcome, ProbeKey};
use crate::{Constraint, Goal, Join, Origin, Purpose, Scheme, SignatureTerms, Solver, Tier, schedule, widening};

/// A parameter that still grows after so many rounds is taken to have no end.
const MAX_ROUNDS: usize = 8;

/// The types to which a group's requirements may give a union, by a call in the cycle or by an assignment. Each has a
/// place that is sure to, if there is one.
pub struct UnionPlaces(FxHashMap<Term, Option<Origin>>);

impl UnionPlaces {
    pub fn of(store: &Store, requirements: &[Constraint]) -> Self {
        // That keeps the `n - 1` of most recursion from costing a question.
        let computed = requirements.iter().filter(|it| matches!(it.goal, Goal::Binary(..)));
        let computed: FxHashSet<Term> = computed.map(|it| store.resolve(it.output())).collect();
        let mut places = FxHashMap::default();
        for it in requirements.iter().filter(|it| matches!(it.goal, Goal::Convert(_))) {
            let (value, place) = (store.resolve(it.inputs[0]), store.resolve(it.inputs[1]));
            let may_be_union =
                store.head(value) == Some(Head::Union) || (store.is_unknown(value) && !computed.contains(&value));
            if may_be_union && !place.is_ground() {
                let is_sure = store.members(value).known.len() > 1 && store.resolve(it.at.guard) == Term::LIVE;
                let sure: &mut Option<Origin> = places.entry(place).or_default();
                *sure = sure.or(is_sure.then_some(it.at));
            }
        }
        Self(places)
    }

    pub fn has_parameter_of(&self, store: &Store, signature: &SignatureTerms) -> bool {
        signature.params().iter().any(|param| self.0.contains_key(&store.resolve(*param)))
    }

    /// A caller takes a result that is a parameter's own type to be the argument's. If that parameter is sure to be
    /// given a union, this makes the result a new variable, and gives the requirement that decides it.
    pub fn untie_result(&self, store: &mut Store, signature: &mut SignatureTerms) -> Option<Constraint> {
        let result = store.resolve(signature.result());
        let at =
            (*self.0.get(&result)?).filter(|_| signature.params().iter().any(|it| store.resolve(*it) == result))?;
        let free = store.patient();
        *signature.terms.last_mut()? = free;
        let goal = Goal::Join(Join::new([at.span].into(), Joining::Branches));
        Some(Constraint { goal, inputs: [result, Term::LIVE][..].into(), outputs: [free].into(), at })
    }
}

/// The terms of a call's signature with the parameters that the function needs, if some are wider than the call's.
pub fn widened(solver: &mut Solver, function: DefId, terms: &[Term], span: Span) -> Option<Terms> {
    let mut wider = Terms::from_slice(terms);
    for round in 0..MAX_ROUNDS {
        let Some(unions) = ask(solver, function, &wider, span) else { return (round > 0).then_some(wider) };
        let changed = wider.iter_mut().zip(unions).filter(|(_, union)| *union != Term::NEVER);
        changed.for_each(|(term, union)| *term = union);
    }
    None
}

/// What the answer has learned is a union for each input that has to be one, and `never` for the others.
pub(crate) fn answer(solver: &mut Solver, scheme: &Scheme, key: &ProbeKey) -> Outcome {
    let id = solver.open_frame(Purpose::Probe);
    // It must share no frame with the questions about the call that has failed.
    solver.agenda.top_mut().context = id;
    let terms = solver.store.instantiate(&key.types);
    solver.probes.begin(key, id, &terms);
    let own = scheme.signature.params();
    let is_to_param =
        |it: &Constraint| matches!(it.goal, Goal::Convert(_) | Goal::Matches) && own.contains(&it.inputs[1]);
    let placement = probe::apply_some_requirements(solver, scheme, &terms, Rc::default(), |it| !is_to_param(it));
    schedule::solve(solver, id, Tier::Partial, |_, _| true);
    if !solver.agenda.is_root(id) {
        return Outcome::Shared(terms);
    }
    let passed = scheme.group.constraints.iter().filter(|it| is_to_param(it) && matches!(it.goal, Goal::Convert(_)));
    let passed: Vec<Constraint> = passed.map(|it| it.map_terms(|term| placement.of(term))).collect();
    let union_for = |param: &Term| {
        // The caller has taken a result that is the parameter's type to be the argument's.
        let is_free = own.contains(param) && *param != scheme.signature.result();
        let param = placement.of(*param);
        let mut values = passed.iter().filter(|it| is_free && it.inputs[1] == param);
        values.find_map(|it| union_around(solver, param, it)).unwrap_or(Term::NEVER)
    };
    let unions: Terms = scheme.signature.inputs().iter().map(union_for).collect();
    let learned = unions.iter().any(|union| *union != Term::NEVER).then(|| solver.store.shape(&unions));
    solver.close_frame();
    Outcome::Answer(Rc::new(Answer { learned, ..Answer::default() }))
}

fn ask(solver: &mut Solver, callee: DefId, terms: &[Term], span: Span) -> Option<Terms> {
    // The result that is expected says nothing of the parameters.
    let open = [&terms[..terms.len() - 1], &[solver.store.fresh()]].concat();
    let (types, edition) = (Rc::new(solver.store.shape(&open)), solver.items.edition());
    let key = ProbeKey { callee, asked: Asked::Parameters, types, constants: Rc::default(), edition };
    match probe::probe(solver, &key, Tier::Partial, span)? {
        Outcome::Answer(answer) => Some(answer.learned.as_ref()?.roots.clone()),
        Outcome::Shared(_) => None,
    }
}

/// The ground type of the value that is converted, if that has each member of `param`, and more than a nil besides.
fn union_around(solver: &mut Solver, param: Term, conversion: &Constraint) -> Option<Term> {
    let (store, value) = (&mut solver.store, conversion.inputs[0]);
    let (has, passed) = (store.members(param), store.members(value));
    let is_wider = !has.known.is_empty() && has.known.len() < passed.known.len();
    if !is_wider || store.resolve(conversion.at.guard) != Term::LIVE {
        return None;
    }
    let union = if has.nil { store.nilable(value) } else { value };
    if Trial::exact().convert(store, param, union) == Fit::No {
        return None;
    }
    // The other members may all convert to the parameter, as they can to an interface.
    let outer = solver.conversions.asker.replace(conversion.at.item);
    let fits_already = widening::may_fit(solver, value, param);
    solver.conversions.asker = outer;
    if fits_already {
        return None;
    }
    // In `Leaf<_> | Cat<_>`, the argument says what the open part is.
    solver.convert(param, union, conversion.at, None);
    Some(solver.store.approximate(&[union])[0]).filter(|union| !solver.store.has_error(*union))
}

//! A field that has been tested for nil counts as `field!`, but only where its nil would be an error.

use dino_arena::Name;
use dino_nir::DefId;
use dino_types::{Fit, Head, Members, Term, Terms, Trial};

use crate::overload::Request;
use crate::rules::nil_taking;
use crate::{Call, Callee, Candidates, Constraint, Goal, Solver, Step, Taker, Tier, members, overload};

pub fn solve_insist(solver: &mut Solver, constraint: &Constraint, taker: &Taker, allowed: Tier) -> Step {
    let value = solver.store.resolve(constraint.inputs[0]);
    let members = solver.store.members(value);
    if !members.nil && members.open.is_empty() {
        return solver.produce(constraint, value);
    }
    let is_known = !solver.store.is_unknown(value);
    let mut question = Question {
        solver,
        item: constraint.at.item,
        used: constraint.output(),
        may_guess: allowed >= Tier::Outer && is_known,
    };
    let takes_nil = question.of_each_member(taker, value, &constraint.inputs[1..]);
    // What is in doubt keeps its nil, so that a type which the value itself decides is the same with or without a test.
    let tier = if is_known && takes_nil.is_some() { Tier::Outer } else { Tier::Loose };
    match takes_nil {
        // The rest of a `_?` may be about to flow in.
        Some(Fit::No) if members.nil && !members.open.is_empty() && allowed < Tier::Loose => {
            Step::Wait(Some(Tier::Loose))
        }
        Some(Fit::No) if members.nil => {
            let present = without_nil(solver, value);
            solver.produce(constraint, present)
        }
        Some(Fit::Yes) => solver.produce(constraint, value),
        _ if allowed < tier => Step::Wait(Some(tier)),
        _ => solver.produce(constraint, value),
    }
}

pub fn without_nil(solver: &mut Solver, ty: Term) -> Term {
    let members = Members { nil: false, ..solver.store.members(ty) };
    solver.store.union(members.iter())
}

/// Whether something takes a nil. The answer is `None` while it is not even known what that is.
struct Question<'a, 'n> {
    solver: &'a mut Solver<'n>,
    item: DefId,
    /// The type that the value is used as, which is being found.
    used: Term,
    /// The other arguments of a call are as well known as they will be.
    may_guess: bool,
}

impl Question<'_, '_> {
    /// A union that is called, indexed or an operand is used through its members, so each of them must take the nil.
    fn of_each_member(&mut self, taker: &Taker, value: Term, terms: &[Term]) -> Option<Fit> {
        let name = match *taker {
            Taker::Argument(ref call, _) if let Callee::Method(name) = call.callee => name,
            Taker::Operator(op) => op.method().into(),
            Taker::Index { stores: false } => "index".into(),
            Taker::Index { stores: true } | Taker::Element => "set_index".into(),
            Taker::Parameter(_) => Name::default(),
            Taker::Argument(..) | Taker::Member(_) | Taker::Place => return self.of(taker, value, terms),
        };
        let used = self.known(terms[0])?;
        let members = self.solver.store.members(used);
        if members.known.len() < 2 || !self.methods(used, name).is_empty() {
            return self.of(taker, value, terms);
        }
        let answers = members.known.iter().map(|member| self.of(taker, value, &[&[*member], &terms[1..]].concat()));
        answers.min().flatten().filter(|_| members.open.is_empty())
    }

    fn of(&mut self, taker: &Taker, value: Term, terms: &[Term]) -> Option<Fit> {
        match *taker {
            Taker::Member(name) => {
                let value = self.known(value)?;
                Some(if self.methods(value, name).is_empty() { Fit::No } else { Fit::Yes })
            }
            Taker::Place => Some(self.place(terms[0])),
            Taker::Operator(op) => {
                let left = self.known(terms[0])?;
                let mut methods = self.methods(left, op.method().into());
                // A shift is declared for any type of count.
                methods.retain(|method| left.as_number().is_none() || !method.package.is_builtin());
                Some(self.functions(&methods, &[left, Term::NEVER], None, 1))
            }
            Taker::Argument(ref call, position) => self.argument(call, value, terms, position),
            Taker::Parameter(position) => self.parameter(terms[0], position),
            Taker::Index { stores } => self.of_indexing(terms[0], stores, 1),
            Taker::Element => self.of_indexing(terms[0], true, 2),
        }
    }

    /// `position` is 1 for the index and 2 for the value, as in `set_index`.
    fn of_indexing(&mut self, base: Term, stores: bool, position: usize) -> Option<Fit> {
        let base = self.known(base)?;
        let (lang, head, args) = (self.solver.lang, self.solver.store.head(base)?, self.solver.store.args(base));
        Some(match position {
            _ if head == lang.map => self.place(args[position - 1]),
            1 if head == lang.list || head == Head::Tuple || base == lang.str || base == lang.bstr => Fit::No,
            _ if head == lang.list => self.place(args[0]),
            _ if head == Head::Tuple => Fit::Yes,
            _ => {
                let methods = self.methods(base, if stores { "set_index" } else { "index" }.into());
                self.functions(&methods, &[base, Term::NEVER, Term::NEVER][..2 + usize::from(stores)], None, position)
            }
        })
    }

    fn argument(&mut self, call: &Call, value: Term, inputs: &[Term], position: usize) -> Option<Fit> {
        let mut args = Terms::from_slice(&inputs[..call.arguments.len()]);
        let (candidates, owner) = match call.callee {
            Callee::Items(ref set) => (Candidates::from_slice(set), None),
            Callee::Member(name) => {
                let owner = self.known(*inputs.last()?)?;
                (members::members_of(self.solver, owner, name, self.item), Some(owner))
            }
            Callee::Method(name) => {
                args[0] = self.known(args[0])?;
                let methods = self.methods(args[0], name);
                if methods.is_empty() {
                    let field = members::field_type(self.solver, args[0], name).map(|it| without_nil(self.solver, it));
                    return field.map_or(Some(Fit::Yes), |field| self.parameter(field, position - 1));
                }
                (methods, None)
            }
        };
        let by_signature = self.functions(&candidates, &args, owner, position);
        let callee = overload::count::sole_candidate(self.solver, &candidates, args.len());
        let callee = callee.map(|callee| overload::count::form_for(self.solver, callee, args.len()));
        match callee.filter(|callee| by_signature != Fit::No && self.is_inferred(*callee, args.len())) {
            Some(callee) => {
                let value = self.known(value)?;
                Some(match () {
                    () if nil_taking::refuses(self.solver, callee, position, value) => Fit::No,
                    () if nil_taking::in_one_cycle(self.solver, callee, self.item) => self.in_cycle(),
                    () => by_signature,
                })
            }
            None => Some(by_signature),
        }
    }

    /// Inside a cycle a parameter has one type, which the call from outside has fixed.
    fn in_cycle(&self) -> Fit {
        if !self.may_guess {
            return Fit::Maybe;
        }
        let (store, used) = (&self.solver.store, self.solver.store.resolve(self.used));
        let takers = self.solver.sleepers(used).map(|(_, other)| other);
        let mut conversions =
            takers.filter(|it| matches!(it.goal, Goal::Convert(_)) && store.resolve(it.inputs[0]) == used);
        if conversions.any(|it| self.place(it.inputs[1]) == Fit::No) { Fit::No } else { Fit::Yes }
    }

    /// Whether only the function's body says what it takes.
    fn is_inferred(&mut self, function: DefId, arguments: usize) -> bool {
        let written = self.solver.written(function);
        !function.package.is_builtin() && !written.complete && !written.broken && written.arity == arguments
    }

    fn parameter(&mut self, function: Term, position: usize) -> Option<Fit> {
        let function = self.known(function)?;
        let is_function = self.solver.store.head(function) == Some(Head::Function);
        let param = self.solver.store.args(function).get(position).copied().filter(|_| is_function);
        Some(param.map_or(Fit::Yes, |param| self.place(param)))
    }

    /// The other arguments are looked at only if the candidates disagree, and only once no more is to be learned of
    /// them.
    fn functions(&mut self, candidates: &[DefId], args: &[Term], owner: Option<Term>, position: usize) -> Fit {
        let mut answers = Vec::new();
        for &def in candidates {
            let has_self = self.solver.written(def).has_self;
            let is_seen = |at: usize| self.may_guess || at == 0 && has_self;
            let seen: Terms = (0..args.len()).map(|at| if is_seen(at) { args[at] } else { Term::NEVER }).collect();
            let request =
                Request { args: &seen, type_args: &[], owner, result: self.solver.store.fresh(), widens: false };
            let fit = overload::attempt(self.solver, def, request).fit;
            if fit == Fit::No {
                continue;
            }
            let mut trial = Trial::with_free_nodes(self.solver.store.node_count());
            let (signature, store) = (self.solver.instantiate_written(def), &self.solver.store);
            // A receiver fixes the type parameters of its `impl`: a `[int]` takes no nil, though `push` takes a `T`.
            if let Some(owner) = owner.or((has_self && position > 0).then_some(args[0])) {
                trial.equal(store, owner, signature.owner());
            }
            answers.push(
                signature.params().get(position).map_or(Fit::Yes, |param| trial.admits_nil(store, *param).min(fit)),
            );
        }
        let first = answers.first().copied().unwrap_or(Fit::No);
        if answers.iter().all(|answer| *answer == first) { first } else { Fit::Maybe }
    }

    fn place(&self, ty: Term) -> Fit {
        Trial::exact().admits_nil(&self.solver.store, ty)
    }

    fn methods(&mut self, ty: Term, name: Name) -> Candidates {
        let mut methods = members::methods_of(self.solver, ty, name, self.item);
        methods.retain(|method| members::extends(self.solver, *method, ty));
        methods
    }

    /// A literal stands for the type that it prefers.
    fn known(&self, ty: Term) -> Option<Term> {
        let store = &self.solver.store;
        let ty = store.resolve(ty);
        (!store.is_unknown(ty)).then(|| store.or_preferred(ty))
    }
}

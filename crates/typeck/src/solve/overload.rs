//! Choosing among functions of one name, by their written signatures alone.

use dino_diagnostics::{Code, Diagnostic};
use dino_nir::DefId;
use smallvec::SmallVec;

use super::{Origin, Tier};
use crate::context::Infer;
use crate::items::SignatureTerms;
use crate::types::{Fit, Head, NumberSet, Term, Trial};

/// The types at a call.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub args: &'a [Term],
    pub type_args: &'a [Term],
    /// The `Type` of `Type::name(…)`.
    pub owner: Option<Term>,
    pub result: Term,
}

pub enum Choice {
    Winner(DefId),
    Wait(Option<Tier>),
    NoneFits,
    Ambiguous(Vec<DefId>),
}

struct Attempt {
    def: DefId,
    fit: Fit,
    literals: Vec<(Term, NumberSet)>,
    obstacle: Option<Obstacle>,
}

enum Obstacle {
    Arity(usize),
    TypeArity,
    Owner,
    Argument(usize, Term),
    Result(Term),
}

impl Infer<'_> {
    pub fn choose(&mut self, candidates: &[DefId], request: Request, allowed: Tier) -> Choice {
        let attempts = candidates.iter().map(|def| self.attempt(*def, request));
        let live: SmallVec<[Attempt; 2]> = attempts.filter(|attempt| attempt.fit != Fit::No).collect();
        match &live[..] {
            [] => return Choice::NoneFits,
            [only] => return Choice::Winner(only.def),
            _ => {}
        }
        // With an error in one signature, no choice would mean anything.
        if let Some(damaged) = live.iter().find(|attempt| self.written(attempt.def).has_error) {
            return Choice::Winner(damaged.def);
        }
        let all: Vec<DefId> = live.iter().map(|attempt| attempt.def).collect();
        let result_may_decide = self.store.is_unknown(request.result) && self.results_differ(&all);
        let surest = self.narrowest(&all).filter(|def| live.iter().any(|it| it.def == *def && it.fit == Fit::Yes));
        let least = live.iter().map(|attempt| attempt.fit).min().unwrap_or(Fit::Yes);
        let tier = match least {
            _ if surest.is_some() && result_may_decide => Tier::Ready,
            _ if surest.is_some() => Tier::Certain,
            Fit::Yes => Tier::Certain,
            Fit::Literal => Tier::Likely,
            _ if allowed < Tier::Backward => Tier::Backward,
            _ if self.store.variables(request.args.iter().copied()).iter().any(|it| self.may_be_learned(*it)) => {
                Tier::Loose
            }
            _ => Tier::Backward,
        };
        if allowed < tier {
            return Choice::Wait(Some(tier));
        }
        if let Some(winner) = surest {
            return Choice::Winner(winner);
        }
        let sure: Vec<&Attempt> = live.iter().filter(|attempt| attempt.fit > Fit::Maybe).collect();
        let preferred = self.settle_for_overloads(&sure);
        match self.narrowest(&preferred) {
            Some(winner) => Choice::Winner(winner),
            None if result_may_decide => Choice::Wait(None),
            None if preferred.is_empty() && allowed < Tier::Final => Choice::Wait(Some(Tier::Final)),
            None if preferred.is_empty() => match self.has_only_unfilled_parts(request.args) {
                true => Choice::Ambiguous(all),
                false => Choice::Wait(None),
            },
            None => Choice::Ambiguous(preferred),
        }
    }

    pub fn may_fit(&mut self, candidates: &[DefId], request: Request) -> bool {
        candidates.iter().any(|def| self.attempt(*def, request).fit != Fit::No)
    }

    /// Whether `a` accepts no arguments that `b` does not.
    pub fn accepts_no_more(&mut self, a: DefId, b: DefId) -> bool {
        let a = self.instantiate_written(a);
        let result = self.store.fresh();
        let request = Request { args: a.params(), type_args: &[], owner: Some(a.owner()), result };
        self.attempt(b, request).fit == Fit::Yes
    }

    pub fn results_differ(&mut self, set: &[DefId]) -> bool {
        let results: Vec<_> = set.iter().map(|def| self.written(*def).result_shape()).collect();
        results.windows(2).any(|pair| pair[0] != pair[1])
    }

    /// `what` is the name of the function in quotes, or says which operator it is.
    pub fn no_overload(&mut self, what: &str, candidates: &[DefId], request: Request, at: Origin) -> Diagnostic {
        for (position, arg) in request.args.iter().enumerate() {
            let members = self.store.members(*arg);
            let mut args = request.args.to_vec();
            if members.nil && !members.known.is_empty() {
                args[position] = self.store.union(members.known);
                if self.may_fit(candidates, Request { args: &args, ..request }) {
                    return self.maybe_nil(*arg, at.span, &format!("given to {what}"));
                }
            }
        }
        let args = self.spell_all(request.args);
        let diagnostic = Diagnostic::error(Code::NoOverload, format!("{what} does not take ({args})"))
            .label(at.span, format!("no overload fits ({args})"));
        let reasons = candidates.iter().map(|def| {
            let reason = match self.attempt(*def, request).obstacle {
                Some(Obstacle::Arity(count)) => format!("takes {}", crate::count(count, "argument")),
                Some(Obstacle::Argument(position, param)) => {
                    format!("needs `{}`, not `{}`", self.spell(param), self.spell(request.args[position]))
                }
                Some(Obstacle::Result(result)) => {
                    format!("gives `{}`, not `{}`", self.spell(result), self.spell(request.result))
                }
                Some(Obstacle::TypeArity) => "takes other type arguments".to_owned(),
                Some(Obstacle::Owner) | None => "belongs to another type".to_owned(),
            };
            (*def, reason)
        });
        let reasons = reasons.collect();
        self.with_candidates(diagnostic, reasons)
    }

    pub fn ambiguous(&mut self, what: &str, candidates: &[DefId], request: Request, at: Origin) -> Diagnostic {
        let args = self.spell_all(request.args);
        let diagnostic =
            Diagnostic::error(Code::AmbiguousOverload, format!("several overloads of {what} fit ({args})"))
                .label(at.span, "none of them accepts less than all the others")
                .help("annotate an argument or the result, or add an overload for exactly these types");
        let fitting = candidates.iter().filter(|def| self.attempt(**def, request).fit != Fit::No);
        let reasons = fitting.map(|def| (*def, "fits".to_owned())).collect();
        self.with_candidates(diagnostic, reasons)
    }

    /// Whether each argument is known but for parts that nothing will fill in, as `[]` is.
    fn has_only_unfilled_parts(&self, args: &[Term]) -> bool {
        let is_unfilled = |var: &Term| self.store.is_unknown(*var) && !self.may_be_learned(*var);
        !args.iter().any(|arg| self.store.is_unknown(*arg))
            && self.store.variables(args.iter().copied()).iter().all(is_unfilled)
    }

    /// Points at the user's candidates, and names the standard library's in the help.
    fn with_candidates(&mut self, mut diagnostic: Diagnostic, reasons: Vec<(DefId, String)>) -> Diagnostic {
        let mut built_in = Vec::new();
        for (def, reason) in reasons {
            match def.package.is_builtin() {
                true => built_in.push(format!("`{}` {reason}", self.written_signature(def))),
                false => diagnostic = diagnostic.label(self.names.def(def).span, format!("this one {reason}")),
            }
        }
        if built_in.is_empty() {
            return diagnostic;
        }
        let help = diagnostic.help.take().into_iter().chain(built_in).collect::<Vec<_>>().join("; ");
        diagnostic.help(help)
    }

    /// Gives the literals the first types with which some candidate fits, and returns those that then do.
    fn settle_for_overloads(&mut self, sure: &[&Attempt]) -> Vec<DefId> {
        let mut literals: Vec<Term> = sure.iter().flat_map(|it| &it.literals).map(|(literal, _)| *literal).collect();
        literals.sort_unstable();
        literals.dedup();
        let types_for = |attempt: &Attempt| -> Vec<_> {
            let preferred = |literal: &Term| {
                let needed = attempt.literals.iter().filter(|(other, _)| other == literal).map(|(_, types)| *types);
                needed.fold(self.store.as_literal(*literal).unwrap_or(NumberSet::ALL), NumberSet::and).preferred()
            };
            literals.iter().map(preferred).collect()
        };
        let distance = |attempt: &Attempt| types_for(attempt).into_iter().map(NumberSet::rank).sum::<usize>();
        let nearest = sure.iter().map(|attempt| distance(attempt)).min();
        let preferred: Vec<&Attempt> = sure.iter().copied().filter(|it| Some(distance(it)) == nearest).collect();
        let choices: Vec<_> = preferred.iter().map(|attempt| types_for(attempt)).collect();
        if let Some(types) = choices.first().filter(|first| choices.iter().all(|other| other == *first)) {
            for (literal, number) in literals.iter().zip(types) {
                self.store.restrict(*literal, NumberSet::of(&[*number]));
            }
        }
        preferred.iter().map(|attempt| attempt.def).collect()
    }

    fn narrowest(&mut self, set: &[DefId]) -> Option<DefId> {
        let champion = set.iter().copied().reduce(|best, next| if self.beats(next, best) { next } else { best })?;
        set.iter().all(|other| *other == champion || self.beats(champion, *other)).then_some(champion)
    }

    fn beats(&mut self, a: DefId, b: DefId) -> bool {
        if let Some(known) = self.items.precedence.get(&(a, b)) {
            return *known;
        }
        let beats = self.accepts_no_more(a, b)
            && match self.accepts_no_more(b, a) {
                false => true,
                // So that a method added to the standard library breaks no program that has its own.
                true if a.package.is_builtin() != b.package.is_builtin() => b.package.is_builtin(),
                true => self.check_duplicate(a, b) && self.names.def(a).span < self.names.def(b).span,
            };
        self.items.precedence.insert((a, b), beats);
        beats
    }

    fn attempt(&mut self, def: DefId, request: Request) -> Attempt {
        let written = self.written(def);
        let mut trial = Trial::with_free_nodes(self.store.node_count());
        let signature = self.instantiate_written(def);
        let verdict = match () {
            () if written.broken => Ok(Fit::Yes),
            () if signature.params().len() != request.args.len() => Err(Obstacle::Arity(signature.params().len())),
            () if ![0, written.own_generics].contains(&request.type_args.len()) => Err(Obstacle::TypeArity),
            () => self.try_signature(&mut trial, &signature, request, written.has_result),
        };
        let fit = *verdict.as_ref().unwrap_or(&Fit::No);
        Attempt { def, fit, literals: trial.literals, obstacle: verdict.err() }
    }

    fn try_signature(
        &mut self,
        trial: &mut Trial,
        signature: &SignatureTerms,
        request: Request,
        has_result: bool,
    ) -> Result<Fit, Obstacle> {
        let mut fit = Fit::Yes;
        let mut note = |found: Fit, obstacle: Obstacle| {
            fit = fit.min(found);
            if found == Fit::No { Err(obstacle) } else { Ok(()) }
        };
        for (given, generic) in request.type_args.iter().rev().zip(signature.generics().iter().rev()) {
            note(trial.equal(&self.store, *given, *generic), Obstacle::TypeArity)?;
        }
        if let Some(owner) = request.owner {
            note(trial.equal(&self.store, owner, signature.owner()), Obstacle::Owner)?;
        }
        for (position, (arg, param)) in request.args.iter().zip(signature.params()).enumerate() {
            let found = trial.convert(&self.store, *arg, *param);
            note(found.min(self.try_rows(trial)), Obstacle::Argument(position, *param))?;
        }
        if has_result && !self.store.is_unknown(request.result) {
            note(trial.convert(&self.store, signature.result(), request.result), Obstacle::Result(signature.result()))?;
        }
        Ok(fit)
    }

    fn try_rows(&mut self, trial: &mut Trial) -> Fit {
        let mut fit = Fit::Yes;
        while let Some((actual, row)) = trial.rows.pop() {
            let Some(Head::Row(fields)) = self.store.head(row) else { continue };
            for (name, needed) in self.store.field_names(fields).iter().zip(self.store.args(row).iter()) {
                let found = self.field_type(actual, *name);
                fit = fit.min(found.map_or(Fit::No, |found| trial.equal(&self.store, found, *needed)));
            }
        }
        fit
    }
}

//! Signatures and their requirements.

use dino_nir::{DefId, DefKind, HeaderKind, PatKind, UnaryOp};
use rustc_hash::FxHashMap;

use crate::Spelled;
use crate::context::Infer;
use crate::items::{Member, SignatureTerms};
use crate::solve::{Callee, Constraint, Goal, Purpose, Refinement};
use crate::types::{Placement, Spelling, Term};

/// A copy of an item's scheme, in which the types that only the checker tells apart have been made one.
pub struct Shown<'a> {
    pub member: &'a Member,
    pub placement: Placement,
    pub signature: SignatureTerms,
    params: Vec<&'static str>,
    pub requirements: Vec<Constraint>,
}

impl Infer<'_> {
    /// As in `fn norm<P>(p: P) -> R where P.x: A, A * A -> R`.
    pub fn inferred_signature(&mut self, def: DefId) -> Spelled {
        let spelled = self.show(def, |infer, shown, spelling| infer.spell_signature(def, shown, spelling));
        spelled.unwrap_or_else(|| Spelled { text: self.written_signature(def), requirements: Vec::new() })
    }

    /// Hands `read` the item's scheme as people see it, with a name for each type variable. `None` if it has no body.
    pub fn show<R>(&mut self, def: DefId, read: impl FnOnce(&Self, &Shown, &mut Spelling) -> R) -> Option<R> {
        let used = self.written(def).has_body.then(|| self.finished_scheme(def)).flatten()?;
        self.open_frame(Purpose::Header);
        let (scheme, member) = (&used.scheme, used.member());
        let placement = self.store.place(&scheme.shape, scheme.shape.node_count());
        let terms = member.signature.terms.iter().map(|term| placement.of(*term)).collect();
        let signature = SignatureTerms { terms, ..member.signature };
        let own = scheme.requirements.iter().filter(|requirement| requirement.at.item == def);
        let requirements: Vec<Constraint> = own.map(|it| it.map_terms(|term| placement.of(term))).collect();
        requirements.iter().for_each(|requirement| self.elide_plumbing(requirement, &signature));
        self.join_repeated(&requirements);
        let code = &member.body.code;
        let params = member.body.params.iter().map(|pattern| match code.pats[*pattern].kind {
            PatKind::Bind(local) if !code.locals[local].name.is_empty() => code.locals[local].name.as_str(),
            _ => "_",
        });
        let shown = Shown { member, placement, signature, params: params.collect(), requirements };
        let answer = read(self, &shown, &mut self.name_variables(def, &shown));
        self.close_frame();
        Some(answer)
    }

    /// As in `fn push(self, T)`, with `_` for what is not written.
    pub fn written_signature(&mut self, def: DefId) -> String {
        let (signature, written) = (self.instantiate_written(def), self.written(def));
        let mut spelling = self.spelling();
        let generics = self.names.header(def).generics.clone();
        spelling
            .variables
            .extend(signature.generics().iter().zip(generics).map(|(var, it)| (*var, it.name.to_string())));
        let params = signature.params().iter().enumerate().map(|(position, param)| match position {
            0 if written.has_self => "self".to_owned(),
            _ => spelling.spell(*param),
        });
        let params = params.collect::<Vec<_>>().join(", ");
        let result = Some(signature.result()).filter(|result| written.has_result && *result != Term::UNIT);
        let result = result.map(|result| format!(" -> {}", spelling.spell(result))).unwrap_or_default();
        format!("fn {}({params}){result}", self.name_of(def))
    }

    /// What a constraint asks, unless it is only the checker's own bookkeeping.
    pub fn requirement(&self, constraint: &Constraint, spelling: &mut Spelling) -> Option<String> {
        let mut spell = |terms: &[Term]| terms.iter().map(|term| spelling.spell(*term)).collect::<Vec<_>>();
        let (inputs, outputs) = (spell(&constraint.inputs), spell(&constraint.outputs));
        let output = outputs.first().map_or("", String::as_str);
        let gives = |call: String| Some(if output == "()" { call } else { format!("{call} -> {output}") });
        match &constraint.goal {
            Goal::Equal | Goal::Convert(_) | Goal::Matches | Goal::Destructure { .. } if inputs[0] == inputs[1] => None,
            Goal::Equal => Some(format!("{} = {}", inputs[0], inputs[1])),
            Goal::Convert(_) => Some(format!("{} fits {}", inputs[0], inputs[1])),
            Goal::Matches | Goal::Destructure { .. } => Some(format!("{} holds {}", inputs[1], inputs[0])),
            Goal::Join(_) => {
                let mut sources: Vec<&str> =
                    inputs.iter().step_by(2).map(String::as_str).filter(|it| *it != output).collect();
                sources.dedup();
                (!sources.is_empty()).then(|| format!("{output} joins ({})", sources.join(", ")))
            }
            Goal::Call(call) | Goal::Value(call) => {
                let args = &inputs[..call.arguments.len()];
                gives(match &call.callee {
                    Callee::Items(set) => format!("{}({})", self.name_of(set[0]), args.join(", ")),
                    Callee::Method(name) => format!("{}.{name}({})", args[0], args[1..].join(", ")),
                    Callee::Member(name) => format!("{}::{name}({})", inputs[inputs.len() - 1], args.join(", ")),
                })
            }
            Goal::Instance(usage) => gives(format!(
                "{}({})",
                self.name_of(usage.callee),
                inputs[inputs.len() - usage.constants.len()..].join(", ")
            )),
            Goal::Apply(_) => gives(format!("{}({})", inputs[0], inputs[1..].join(", "))),
            Goal::Binary(op, _) if op.is_comparison() => Some(format!("{} {} {}", inputs[0], op.symbol(), inputs[1])),
            Goal::Binary(op, _) => gives(format!("{} {} {}", inputs[0], op.symbol(), inputs[1])),
            Goal::Unary(op) => {
                let symbol = [(UnaryOp::Neg, '-'), (UnaryOp::Not, '!')]
                    .into_iter()
                    .find(|(it, _)| it == op)
                    .map_or('+', |it| it.1);
                gives(format!("{symbol}{}", inputs[0]))
            }
            Goal::Field(name, _) => Some(format!("{}.{name}: {output}", inputs[0])),
            Goal::Index { .. } => Some(format!("{}[{}]: {output}", inputs[0], inputs[1])),
            Goal::Store(_) => Some(format!("{}[{}] = {}", inputs[0], inputs[1], inputs[2])),
            Goal::Iterate => Some(format!("for {output} in {}", inputs[0])),
            Goal::Unwrap | Goal::Try | Goal::Refine(Refinement::WithoutNil) => gives(format!("{}!", inputs[0])),
            Goal::Test => Some(format!("{} is {}: {output}, else {}", inputs[0], inputs[1], outputs[1])),
            _ => None,
        }
    }

    /// Shows as one type a variable and its first value, and the like.
    fn elide_plumbing(&mut self, constraint: &Constraint, signature: &SignatureTerms) {
        let (from, to) = match constraint.goal {
            Goal::First { walker: false } | Goal::RangeBound | Goal::Select { .. } => {
                (constraint.inputs[0], constraint.output())
            }
            Goal::Refine(Refinement::Assigned | Refinement::Merged) => (constraint.inputs[0], constraint.output()),
            Goal::Convert(_) => (constraint.inputs[0], constraint.inputs[1]),
            _ => return,
        };
        let is_inner = |term: Term| {
            self.store.is_unknown(term)
                && !signature.inputs().iter().any(|it| self.store.resolve(*it) == self.store.resolve(term))
        };
        if (is_inner(to) && self.store.resolve(from) != Term::NIL) || is_inner(from) {
            // If they cannot be one type, the requirement is shown as it is.
            drop(self.store.unify(from, to, constraint.at.span));
        }
    }

    /// Each use of a field or an operator has a result of its own. Those on the same types are shown as one.
    fn join_repeated(&mut self, requirements: &[Constraint]) {
        let mut first_results = FxHashMap::default();
        for requirement in requirements.iter().filter(|requirement| !requirement.outputs.is_empty()) {
            let name = match requirement.goal {
                Goal::Field(name, _) => name.as_str(),
                Goal::Binary(op, _) => op.symbol(),
                _ => continue,
            };
            let inputs: Vec<Term> = requirement.inputs.iter().map(|input| self.store.resolve(*input)).collect();
            let first = *first_results.entry((name, inputs)).or_insert(requirement.output());
            drop(self.store.unify(requirement.output(), first, requirement.at.span));
        }
    }

    fn name_variables(&self, def: DefId, shown: &Shown) -> Spelling<'_> {
        let Shown { signature, params, requirements, .. } = shown;
        let (header, mut spelling) = (self.names.header(def), self.spelling());
        let mut name_variables = |terms: &[Term], preferred: &str| {
            for var in self.store.variables(terms.iter().copied()).into_iter().filter(|var| self.store.is_unknown(*var))
            {
                let numbered = (2..).flat_map(|round| ('A'..='Z').map(move |letter| format!("{letter}{round}")));
                let mut names =
                    std::iter::once(preferred.to_owned()).chain(('A'..='Z').map(String::from)).chain(numbered);
                if !spelling.variables.contains_key(&var) {
                    let name =
                        names.find(|name| !name.is_empty() && !spelling.variables.values().any(|taken| taken == name));
                    spelling.variables.extend(name.map(|name| (var, name)));
                }
            }
        };
        header
            .generics
            .iter()
            .zip(signature.generics())
            .for_each(|(generic, var)| name_variables(&[*var], &generic.name));
        for (name, param) in params.iter().zip(signature.params()) {
            let initial = name.chars().find(|it| it.is_alphabetic()).filter(|_| self.store.is_unknown(*param));
            name_variables(&[*param], &initial.map_or("T".to_owned(), |initial| initial.to_uppercase().collect()));
        }
        name_variables(&[signature.result()], "R");
        let shown = requirements
            .iter()
            .filter(|it| self.requirement(it, &mut self.spelling()).is_some() || !it.outputs.is_empty());
        shown.for_each(|it| name_variables(&[&it.inputs[..], &it.outputs[..it.outputs.len().min(2)]].concat(), ""));
        spelling
    }

    fn spell_signature(&self, def: DefId, shown: &Shown, spelling: &mut Spelling) -> Spelled {
        let Shown { signature, params, requirements, .. } = shown;
        let (name, result) = (self.name_of(def), spelling.spell(signature.result()));
        let HeaderKind::Function(written) = &self.names.header(def).kind else {
            let keyword = if self.names.def(def).kind == DefKind::Const { "const" } else { "let" };
            return Spelled { text: format!("{keyword} {name}: {result}"), requirements: Vec::new() };
        };
        let open = self.store.variables(signature.inputs().iter().copied());
        let generics: Vec<String> =
            open.iter().filter(|var| self.store.is_unknown(**var)).map(|var| spelling.spell(*var)).collect();
        let generics = if generics.is_empty() { String::new() } else { format!("<{}>", generics.join(", ")) };
        let params = params.iter().zip(signature.params()).enumerate().map(|(position, (name, ty))| match position {
            0 if written.has_self => "self".to_owned(),
            _ => format!("{name}: {}", spelling.spell(*ty)),
        });
        let params = params.collect::<Vec<_>>().join(", ");
        let result = if result == "()" { String::new() } else { format!(" -> {result}") };
        let needs: indexmap::IndexSet<String> =
            requirements.iter().filter_map(|it| self.requirement(it, spelling)).collect();
        Spelled { text: format!("fn {name}{generics}({params}){result}"), requirements: Vec::from_iter(needs) }
    }
}

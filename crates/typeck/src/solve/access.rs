//! Taking values apart: fields, iteration, `!` and `?`.

use std::rc::Rc;

use dino_arena::Name;
use dino_diagnostics::{Code, Diagnostic};
use dino_hir::Role;
use dino_nir::{DefId, Number};

use super::{Access, Call, Constraint, Goal, Origin, Refinement, Step, Tier};
use crate::context::Infer;
use crate::types::{Head, NumberSet, Term};

impl Infer<'_> {
    /// Of a resolved tuple, record or struct.
    pub fn field_type(&mut self, base: Term, name: Name) -> Option<Term> {
        let args = self.store.args(base);
        match self.store.head(base)? {
            Head::Tuple => args.get(name.parse::<usize>().ok()?).copied(),
            Head::Record(fields) | Head::Row(fields) => {
                Some(args[self.store.field_names(fields).binary_search(&name).ok()?])
            }
            head => {
                let layout = self.data(self.lang.def_of(head)?);
                Some(self.store.substitute(&layout.struct_fields()?.get(&name)?.shape, &args))
            }
        }
    }

    /// Of a resolved record or struct.
    pub fn field_names(&mut self, base: Term) -> Option<Vec<Name>> {
        match self.store.head(base)? {
            Head::Record(fields) => Some(self.store.field_names(fields).to_vec()),
            head => Some(self.data(self.lang.def_of(head)?).struct_fields()?.keys().copied().collect()),
        }
    }

    pub fn shares_privacy(&self, a: DefId, b: DefId) -> bool {
        a.package == b.package || (a.package.is_builtin() && b.package.is_builtin())
    }

    pub fn private_field(&self, base: Term, name: Name, at: Origin) -> Option<Diagnostic> {
        let owner = self.lang.def_of(self.store.head(base)?)?;
        (name.starts_with('_') && !self.shares_privacy(at.item, owner)).then(|| self.private(name, at.span))
    }

    pub(super) fn solve_field(&mut self, constraint: &Constraint, name: Name, access: Access) -> Step {
        if name.is_empty() {
            return self.fill_outputs(constraint, Term::ERROR);
        }
        let (base, at) = match self.known_operand(constraint) {
            Ok(base) => (base, constraint.at),
            Err(step) => return step,
        };
        self.store.settle(base);
        let base = self.store.resolve(base);
        let hidden = self.private_field(base, name, at);
        if let Some(field) = self.field_type(base, name).or_else(|| self.element_of_tuples(base, name, access)) {
            return match hidden {
                Some(diagnostic) => self.fail(constraint, diagnostic),
                None => self.produce(constraint, field),
            };
        }
        let is_derived = (name == "to_str" || name == "hash") && self.has_structure(base);
        if access == Access::Read && (is_derived || !self.methods_of(base, name, at.item).is_empty()) {
            let call = Call::method(&name, 1, at.span, Role::Main);
            self.require(Goal::Value(Rc::new(call)), &[base], &constraint.outputs, at);
            return Step::Done;
        }
        let diagnostic = self.no_field(constraint.inputs[0], name, at);
        self.fail(constraint, diagnostic)
    }

    pub(super) fn solve_destructure(&mut self, constraint: &Constraint, refutable: bool, allowed: Tier) -> Step {
        if let Some(step) = self.skip_unreached(constraint, &constraint.inputs[1..]) {
            return step;
        }
        let (tuple, subject) = (constraint.inputs[0], constraint.inputs[1]);
        let members = self.store.members(subject);
        // A parameter that is taken apart is a tuple; anything else says for itself what it is.
        let is_param = !refutable && self.store.as_var(self.store.resolve(subject)).is_some_and(|var| !var.patient);
        if !members.open.is_empty() && !is_param && allowed < Tier::Loose {
            return Step::Wait(Some(Tier::Loose));
        }
        let failures = self.frame().failures.len();
        match refutable {
            true => self.require(Goal::Matches, &constraint.inputs, &[], constraint.at),
            false => self.equate(subject, tuple, constraint.at),
        }
        if self.frame().failures.len() > failures { self.fill_outputs(constraint, Term::ERROR) } else { Step::Done }
    }

    pub(super) fn solve_select(
        &mut self,
        constraint: &Constraint,
        fields: &[Name],
        rest: bool,
        refutable: bool,
    ) -> Step {
        let (subject, at) = match self.known_operand(constraint) {
            Ok(subject) => (subject, constraint.at),
            Err(step) => return step,
        };
        let members = self.store.members(subject);
        if !members.open.is_empty() {
            return Step::BLOCKED;
        }
        let mut matching = members.known.clone();
        matching.retain(|member| {
            let names = self.field_names(*member).unwrap_or_default();
            fields.iter().all(|field| names.contains(field)) && (rest || names.len() == fields.len())
        });
        let name = self.spell(subject);
        let diagnostic = match (&matching[..], &members.known[..]) {
            ([_], [_]) if members.nil && !refutable => self.maybe_nil(constraint.inputs[0], at.span, "taken apart"),
            ([only], _) => return self.produce(constraint, *only),
            ([], [only]) => {
                let names = self.field_names(*only).unwrap_or_default();
                match fields.iter().find(|field| !names.contains(field)) {
                    Some(missing) => self.no_field(*only, *missing, at),
                    None => Diagnostic::error(Code::TypeMismatch, format!("the pattern leaves out fields of `{name}`"))
                        .label(at.span, "not every field is named")
                        .help("end the pattern with `..`"),
                }
            }
            _ => Diagnostic::error(Code::TypeMismatch, format!("the pattern does not pick one member of `{name}`"))
                .label(at.span, format!("{} have these fields", matching.len()))
                .help("name the member's type, as in `name: Type`"),
        };
        self.fail(constraint, diagnostic)
    }

    pub(super) fn solve_iterate(&mut self, constraint: &Constraint) -> Step {
        let (iterable, at) = match self.known_operand(constraint) {
            Ok(iterable) => (iterable, constraint.at),
            Err(step) => return step,
        };
        self.store.settle(iterable);
        let iterable = self.store.resolve(iterable);
        let (lang, head, args) = (self.lang, self.store.head(iterable), self.store.args(iterable));
        let is = |heads: &[Head]| head.is_some_and(|head| heads.contains(&head));
        let item = match () {
            () if is(&[lang.list, lang.set, lang.iter]) => args[0],
            () if is(&[lang.map]) => self.store.con(Head::Tuple, args.iter().copied()),
            () if iterable == lang.bstr => Term::number(Number::U8),
            () if is(&[lang.range, lang.range_from, lang.steps]) => match self.store.resolve(args[0]) {
                item if self.store.is_unknown(item) => return Step::BLOCKED,
                item @ (Term::CHAR | Term::NEVER | Term::ERROR) => item,
                item if self.store.restrict(item, NumberSet::INTEGERS) => item,
                _ => return self.fail(constraint, self.not_iterable(constraint.inputs[0], at.span)),
            },
            () if self.methods_of(iterable, "next".into(), at.item).is_empty() => {
                match self.item_through_iter(iterable, at) {
                    Some(item) => item,
                    None => return self.fail(constraint, self.not_iterable(constraint.inputs[0], at.span)),
                }
            }
            () => {
                let next = self.store.patient();
                self.require(
                    Goal::Call(Rc::new(Call::method("next", 1, at.span, Role::Main))),
                    &[iterable],
                    &[next],
                    at,
                );
                self.require(Goal::Refine(Refinement::WithoutNil), &[next], &constraint.outputs, at);
                return Step::Done;
            }
        };
        self.produce(constraint, item)
    }

    pub(super) fn solve_range_bound(&mut self, constraint: &Constraint) -> Step {
        let bound = match self.known_operand(constraint) {
            Ok(bound) => bound,
            Err(step) => return step,
        };
        if self.store.members(bound).nil {
            return self.fail(constraint, self.maybe_nil(bound, constraint.at.span, "the end of a range"));
        }
        self.store.mark(bound, |literal| literal.firm = true);
        self.store.restrict(bound, NumberSet::INTEGERS);
        self.produce(constraint, bound)
    }

    pub(super) fn solve_unwrap(&mut self, constraint: &Constraint) -> Step {
        let (operand, at) = match self.known_operand(constraint) {
            Ok(operand) => (operand, constraint.at),
            Err(step) => return step,
        };
        let early_exit = constraint.outputs.get(1).copied();
        if self.store.head(operand) != Some(self.lang.result) {
            if let Some(exit) = early_exit {
                self.require(Goal::Refine(Refinement::OnlyNil), &[operand], &[exit], at);
            }
            self.require(Goal::Refine(Refinement::WithoutNil), &[operand], &constraint.outputs[..1], at);
            return Step::Done;
        }
        let args = self.store.args(operand);
        if let Some(exit) = early_exit {
            let (any_value, error) = (self.store.fresh(), self.store.fresh());
            self.convert(args[1], error, at, None);
            let returned = self.store.con(self.lang.result, [any_value, error]);
            self.produce_in(exit, returned, at);
        } else {
            let call = Call::method("to_str", 1, at.span, Role::ErrorToStr);
            self.require(Goal::Call(Rc::new(call)), &args[1..], &[self.lang.str], at);
        }
        self.produce(constraint, args[0])
    }

    /// The first input resolved, or else how the constraint goes on without it.
    pub(super) fn known_operand(&mut self, constraint: &Constraint) -> Result<Term, Step> {
        match self.skip_unreached(constraint, &constraint.inputs[..1]) {
            Some(step) => Err(step),
            None if self.store.is_unknown(constraint.inputs[0]) => Err(Step::BLOCKED),
            None => Ok(self.store.resolve(constraint.inputs[0])),
        }
    }

    /// `t.0` of a union of tuples, as `t[0]` is.
    fn element_of_tuples(&mut self, base: Term, name: Name, access: Access) -> Option<Term> {
        let members = self.store.members(base);
        let all_tuples = members.iter().all(|member| self.store.head(member) == Some(Head::Tuple));
        if !all_tuples || members.len() < 2 || access != Access::Read {
            return None;
        }
        let elements: Option<Vec<Term>> = members.iter().map(|member| self.field_type(member, name)).collect();
        Some(self.store.union(elements?))
    }
}

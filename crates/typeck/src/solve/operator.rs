//! Operators: the rules of numbers and their literals, and for other types, the methods that operators call.

use std::rc::Rc;

use dino_diagnostics::{Code, Diagnostic};
use dino_hir::{Protocol, Role};
use dino_nir::{BinaryOp, Number, UnaryOp};

use super::call::request;
use super::{Call, Constraint, Goal, How, Step, Target, Tier};
use crate::context::Infer;
use crate::types::{Fit, Head, NumberSet, Term, Trial};

enum Arithmetic {
    /// The type in which it is computed.
    In(Term),
    /// Likewise, but an operand is a literal whose type must still be seen to mix with it.
    Provisional(Term),
    Impossible,
}

impl Infer<'_> {
    pub(super) fn solve_binary(&mut self, constraint: &Constraint, op: BinaryOp, role: Role, allowed: Tier) -> Step {
        if let Some(step) = self.skip_unreached(constraint, &constraint.inputs) {
            return step;
        }
        let (left, right) = (self.store.resolve(constraint.inputs[0]), self.store.resolve(constraint.inputs[1]));
        let how = How { negated: op == BinaryOp::Ne, ..How::plain(role) };
        let (left_numbers, right_numbers) = (self.numbers(left), self.numbers(right));
        if left_numbers.is_some() && right_numbers.is_some() {
            let (ty, step) = match self.arithmetic(op, left, right, constraint) {
                Arithmetic::In(ty) => (ty, Step::Done),
                Arithmetic::Provisional(ty) => (ty, Step::BLOCKED),
                Arithmetic::Impossible => return self.operator_method(constraint, op, how, allowed),
            };
            self.produce(constraint, if op.is_comparison() { Term::BOOL } else { ty });
            if let Step::Done = step {
                self.record(constraint.at, Target::Numeric(op.method()), &constraint.inputs, how);
            }
            return step;
        }
        let needs_right = left_numbers.is_some() || op.is_comparison();
        if self.store.is_unknown(left) || (needs_right && self.store.is_unknown(right)) {
            return Step::BLOCKED;
        }
        let is_union = |term: Term| matches!(self.store.head(term), Some(Head::Union | Head::Nil));
        if matches!(op, BinaryOp::Eq | BinaryOp::Ne) && (is_union(left) || is_union(right)) {
            return self.compare_unions(constraint, op, how);
        }
        self.operator_method(constraint, op, how, allowed)
    }

    pub(super) fn solve_unary(&mut self, constraint: &Constraint, op: UnaryOp) -> Step {
        if let Some(step) = self.skip_unreached(constraint, &constraint.inputs) {
            return step;
        }
        let (operand, at) = (self.store.resolve(constraint.inputs[0]), constraint.at);
        let (symbol, method, types) = match op {
            _ if self.store.is_unknown(operand) => return Step::BLOCKED,
            UnaryOp::Neg => ("-", "neg", NumberSet::SIGNED),
            UnaryOp::Not => ("!", "not", NumberSet::INTEGERS),
            UnaryOp::Plus if self.numbers(operand).is_some() => return self.produce(constraint, operand),
            UnaryOp::Plus => {
                let diagnostic = self.no_method(operand, "plus".into(), Some("+"), at);
                return self.fail(constraint, Diagnostic { help: None, ..diagnostic });
            }
        };
        if self.numbers(operand).is_some() && self.store.restrict(operand, types) {
            self.record(at, Target::Numeric(method), &[operand], How::plain(Role::Main));
            return self.produce(constraint, operand);
        }
        let call = Call { operator: Some(symbol), ..Call::method(method, 1, at.span, Role::Main) };
        self.require(Goal::Call(Rc::new(call)), &constraint.inputs, &constraint.outputs, at);
        Step::Done
    }

    pub(super) fn solve_shift_count(&mut self, constraint: &Constraint) -> Step {
        let (count, span) = match self.known_operand(constraint) {
            Ok(count) => (count, constraint.at.span),
            Err(step) => return step,
        };
        let diagnostic = match () {
            () if self.store.restrict(count, NumberSet::INTEGERS) => return Step::Done,
            () if self.store.members(count).nil => self.maybe_nil(constraint.inputs[0], span, "a shift count"),
            () => Diagnostic::error(Code::NoOverload, format!("a number cannot be shifted by `{}`", self.spell(count)))
                .label(span, "the count must be an integer"),
        };
        self.fail(constraint, diagnostic)
    }

    /// The types that a resolved term can be, if it is a number.
    pub(super) fn numbers(&self, term: Term) -> Option<NumberSet> {
        term.as_number().map(|number| NumberSet::of(&[number])).or_else(|| self.store.as_literal(term))
    }

    fn arithmetic(&mut self, op: BinaryOp, left: Term, right: Term, constraint: &Constraint) -> Arithmetic {
        let domain = match op {
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div | BinaryOp::Eq | BinaryOp::Ne => {
                NumberSet::ALL
            }
            BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor | BinaryOp::Shl | BinaryOp::Shr => {
                NumberSet::INTEGERS
            }
            BinaryOp::Rem | BinaryOp::Lt | BinaryOp::Lte | BinaryOp::Gt | BinaryOp::Gte => NumberSet::ORDERED,
        };
        let types = [left, right].map(|term| self.numbers(term).map_or(domain, |types| types.and(domain)));
        if types.iter().any(|types| types.is_empty()) {
            return Arithmetic::Impossible;
        }
        let is_shift = matches!(op, BinaryOp::Shl | BinaryOp::Shr);
        if left == right || is_shift {
            self.store.restrict(left, domain);
            self.store.restrict(self.store.resolve(right), domain);
            return Arithmetic::In(left);
        }
        // The narrower operand is the one that would be widened: the `int` beside a `real`.
        let rank = |types: NumberSet| NumberSet::rank(types.preferred());
        let [(narrow, narrow_types), (wide, wide_types)] = match rank(types[0]) <= rank(types[1]) {
            true => [(left, types[0]), (right, types[1])],
            false => [(right, types[1]), (left, types[0])],
        };
        let mixes = rank(narrow_types) < rank(wide_types) && NumberSet::MIXING.contains(wide_types.preferred());
        let stays_narrow = mixes && self.store.as_var(narrow).is_none_or(|literal| literal.firm);
        if !stays_narrow && !narrow_types.and(wide_types).is_empty() {
            self.equate(narrow, wide, constraint.at);
            self.store.restrict(self.store.resolve(wide), domain);
            return Arithmetic::In(wide);
        }
        if !mixes {
            return Arithmetic::Impossible;
        }
        if !narrow.is_ground() && !wide.is_ground() {
            return Arithmetic::Provisional(wide);
        }
        let no_wider = |number: &Number| NumberSet::rank(*number) <= rank(wide_types);
        self.store.restrict(narrow, NumberSet::MIXING.iter().filter(no_wider).collect());
        self.store.restrict(wide, NumberSet::MIXING.and(domain));
        Arithmetic::In(wide)
    }

    /// A type compares with a union that holds it.
    fn compare_unions(&mut self, constraint: &Constraint, op: BinaryOp, how: How) -> Step {
        let at = constraint.at;
        let sources = [(constraint.inputs[0], at.span), (constraint.inputs[1], at.span)];
        let Some((joined, _)) = self.join(Term::NEVER, &sources) else { return Step::Done };
        if sources.iter().any(|(term, _)| Trial::exact().convert(&self.store, *term, joined) == Fit::No) {
            return self.fail(constraint, self.operands_do_not_fit(constraint, op));
        }
        sources.iter().for_each(|(term, _)| self.convert(*term, joined, at, None));
        self.record(at, Target::Protocol(Protocol::Eq), &[joined], how);
        self.produce(constraint, Term::BOOL)
    }

    fn operator_method(&mut self, constraint: &Constraint, op: BinaryOp, how: How, allowed: Tier) -> Step {
        let (at, role) = (constraint.at, how.role.unwrap_or(Role::Main));
        let call = Call { operator: Some(op.symbol()), ..Call::method(op.method(), 2, at.span, role) };
        let (swapped, negated) =
            (matches!(op, BinaryOp::Gt | BinaryOp::Lte), matches!(op, BinaryOp::Gte | BinaryOp::Lte));
        let by_lt = (swapped || negated).then_some(("lt", How { swapped, negated, ..how }));
        let mut tried = Vec::new();
        for (name, how) in std::iter::once((op.method(), how)).chain(by_lt) {
            let mut ordered = constraint.clone();
            if how.swapped {
                ordered.inputs.swap(0, 1);
            }
            let receiver = self.store.resolve(ordered.inputs[0]);
            if self.store.as_literal(receiver).is_some() && !self.literal_has_operator(&ordered, &call, name) {
                tried.extend(self.methods_of(self.default_type(receiver), name.into(), at.item));
                continue;
            }
            if let Some(step) = self.type_literal_receiver(receiver, name.into(), request(&ordered, &call), at, allowed)
            {
                return step;
            }
            let methods = self.methods_of(self.store.resolve(receiver), name.into(), at.item);
            if let Some(step) = self.call_chosen(&ordered, &call, &methods, how, allowed) {
                return step;
            }
            tried.extend(methods.into_iter().filter(|_| !how.swapped || tried.is_empty()).collect::<Vec<_>>());
        }
        let how = by_lt.map_or(how, |(_, how)| how);
        self.compare_by_structure(constraint, op, how).unwrap_or_else(|| {
            let diagnostic = self.no_operator(constraint, op, &call, &tried);
            self.fail(constraint, diagnostic)
        })
    }

    fn default_type(&self, literal: Term) -> Term {
        self.store.as_literal(literal).map_or(literal, |types| Term::number(types.preferred()))
    }

    fn literal_has_operator(&mut self, constraint: &Constraint, call: &Call, name: &str) -> bool {
        let types = self.numbers(self.store.resolve(constraint.inputs[0]));
        types.into_iter().flat_map(NumberSet::iter).map(Term::number).any(|receiver| {
            let methods = self.methods_of(receiver, name.into(), constraint.at.item);
            let args = [receiver, constraint.inputs[1]];
            self.may_fit(&methods, super::overload::Request { args: &args, ..request(constraint, call) })
        })
    }

    fn compare_by_structure(&mut self, constraint: &Constraint, op: BinaryOp, how: How) -> Option<Step> {
        let (left, right) = (self.store.resolve(constraint.inputs[0]), constraint.inputs[1]);
        let protocol = match op {
            BinaryOp::Eq | BinaryOp::Ne if self.has_structure(left) => Protocol::Eq,
            _ if op.is_comparison() && self.store.head(left) == Some(Head::Tuple) => Protocol::Lt,
            _ => return None,
        };
        self.unify(left, right, constraint.at).ok()?;
        self.record(constraint.at, Target::Protocol(protocol), &[left], how);
        Some(self.produce(constraint, Term::BOOL))
    }

    fn no_operator(
        &mut self,
        constraint: &Constraint,
        op: BinaryOp,
        call: &Call,
        tried: &[dino_nir::DefId],
    ) -> Diagnostic {
        let (left, right, at) = (constraint.inputs[0], constraint.inputs[1], constraint.at);
        let receiver = self.store.resolve(left);
        let is_structural = match op {
            BinaryOp::Eq | BinaryOp::Ne => self.has_structure(receiver),
            _ => op.is_comparison() && self.store.head(receiver) == Some(Head::Tuple),
        };
        let has_operator =
            is_structural || tried.iter().any(|method| self.extends(*method, self.default_type(receiver)));
        let used = format!("an operand of `{}`", op.symbol());
        match () {
            () if !has_operator => {
                let name = if op.is_comparison() && op.method() != "eq" { "lt" } else { op.method() };
                self.no_method(left, name.into(), Some(op.symbol()), at)
            }
            () if self.store.members(right).nil => self.maybe_nil(right, at.span, &used),
            () if tried.iter().all(|method| method.package.is_builtin()) => self.operands_do_not_fit(constraint, op),
            () => self.no_overload(&self.describe_callee(call), tried, request(constraint, call), at),
        }
    }

    fn operands_do_not_fit(&self, constraint: &Constraint, op: BinaryOp) -> Diagnostic {
        let (left, right) = (self.store.resolve(constraint.inputs[0]), self.store.resolve(constraint.inputs[1]));
        let (left_name, right_name, symbol) = (self.spell(left), self.spell(right), op.symbol());
        let message = format!("`{symbol}` does not take `{left_name}` and `{right_name}`");
        let mut diagnostic = Diagnostic::error(Code::NoOverload, message)
            .label(constraint.at.span, format!("this is `{left_name} {symbol} {right_name}`"));
        for (operand, name) in constraint.inputs.iter().zip([&left_name, &right_name]) {
            diagnostic = self.with_origin(diagnostic, self.store.origin(*operand), format!("`{name}` comes from here"));
        }
        let has = |term: Term| left == term || right == term;
        diagnostic.help(match op {
            _ if self.numbers(left).is_some() && self.numbers(right).is_some() => {
                "only `int`, `real` and `complex` mix: convert one side with `as`".to_owned()
            }
            BinaryOp::Add if has(self.lang.str) => "put other values into text with `\"${…}\"`".to_owned(),
            BinaryOp::Mul if has(self.lang.str) => "repeat text with `.repeat(n)`".to_owned(),
            _ if has(self.lang.str) && has(Term::CHAR) => "a character is written `'a'`, and text `\"a\"`".to_owned(),
            _ => format!("`{left_name} {symbol} {left_name}` is what the type has"),
        })
    }
}

//! Calls: of named functions, of methods, and of function values.

use std::rc::Rc;

use dino_arena::Name;
use dino_diagnostics::{Code, Diagnostic};
use dino_hir::{Protocol, Role};
use dino_nir::{BinaryOp, DefId, DefKind, PkgId};

use super::lookup::Candidates;
use super::overload::{Choice, Request};
use super::{Argument, Call, Callee, Constants, Constraint, Goal, How, Origin, Step, Target, Tier, Use};
use crate::context::Infer;
use crate::count;
use crate::types::{Head, NumberSet, Term, Terms};

impl Infer<'_> {
    pub(super) fn solve_call(&mut self, constraint: &Constraint, call: &Call, allowed: Tier) -> Step {
        let request = request(constraint, call);
        let operands = if let Callee::Method(_) = call.callee { &request.args[..1] } else { &[] };
        if let Some(step) = self.skip_unreached(constraint, operands) {
            return step;
        }
        match &call.callee {
            Callee::Items(set) => self.call_one_of(constraint, call, set, allowed),
            Callee::Method(name) => self.call_method(constraint, call, *name, allowed),
            Callee::Member(name) => match self.static_members(constraint, *name) {
                Ok(members) => self.call_one_of(constraint, call, &members, allowed),
                Err(step) => step,
            },
        }
    }

    /// A named function as a value is the closure that calls it, so its overload is chosen as at any call.
    pub(super) fn solve_value(&mut self, constraint: &Constraint, call: &Call, allowed: Tier) -> Step {
        let candidates = match &call.callee {
            Callee::Items(set) => Candidates::from_slice(set),
            Callee::Method(name) => {
                self.methods_of(self.store.resolve(constraint.inputs[0]), *name, constraint.at.item)
            }
            Callee::Member(name) => match self.static_members(constraint, *name) {
                Ok(members) => members,
                Err(step) => return step,
            },
        };
        if let Some(constant) = candidates.iter().find(|def| self.names.def(**def).kind == DefKind::Const) {
            return self.commit(constraint, call, *constant, How::plain(Role::Main));
        }
        let bound = call.arguments.len();
        let mut arities: Vec<usize> = candidates.iter().map(|def| self.written(*def).arity).collect();
        arities.dedup();
        let wanted = self.store.resolve(constraint.output());
        let arity = match (&arities[..], self.store.parts(wanted)) {
            ([only], _) => only - bound,
            ([], _) => 0,
            (_, Some((Head::Function, args))) => args.len() - 1,
            (_, Some(_)) => arities[0] - bound,
            (_, None) if allowed < Tier::Backward => return Step::Wait(Some(Tier::Backward)),
            (_, None) => match self.arity_of_use(wanted) {
                Some(arity) => arity,
                None => return Step::BLOCKED,
            },
        };
        let params: Terms = (0..arity).map(|_| self.store.fresh()).collect();
        let (result, slot) = (self.store.patient(), self.store.fresh());
        let function = self.store.function(&params, slot);
        self.produce(constraint, function);
        let argument = Argument { span: constraint.at.span, constants: Constants::Any };
        let call = Call { arguments: vec![argument; bound + arity], ..call.clone() };
        let inputs = [&constraint.inputs[..bound], &params, &constraint.inputs[bound..]].concat();
        self.require(Goal::Call(Rc::new(call)), &inputs, &[result], constraint.at);
        self.convert(result, slot, constraint.at, None);
        Step::Done
    }

    pub(super) fn solve_apply(&mut self, constraint: &Constraint, arguments: &[Argument]) -> Step {
        if let Some(step) = self.skip_unreached(constraint, &constraint.inputs[..1]) {
            return step;
        }
        let (function, args, at) = (self.store.resolve(constraint.inputs[0]), &constraint.inputs[1..], constraint.at);
        if self.store.is_unknown(function) {
            if self.store.as_var(function).is_some_and(|var| var.patient) {
                return Step::BLOCKED;
            }
            // A parameter that is called has one function type, however often it is called.
            let parts: Terms = (0..=args.len()).map(|_| self.store.fresh()).collect();
            self.store.mark(parts[args.len()], |result| result.patient = true);
            let shape = self.store.con(Head::Function, parts);
            self.equate(shape, function, at);
        }
        let function = self.store.resolve(function);
        if self.store.head(function) != Some(Head::Function) {
            return self.fail(constraint, self.not_callable(constraint.inputs[0], at.span));
        }
        let parts = self.store.args(function);
        let (params, result) = (&parts[..parts.len() - 1], parts[parts.len() - 1]);
        if params.len() != args.len() {
            let what = format!("`{}`", self.spell(function));
            return self.fail(constraint, wrong_count(&what, params.len(), args.len(), at));
        }
        for ((arg, param), argument) in args.iter().zip(params).zip(arguments) {
            self.convert(*arg, *param, at.with_span(argument.span), None);
        }
        self.produce(constraint, result)
    }

    /// Makes `callee` the function that the constraint calls, with the constraint's inputs in the order that it takes.
    pub(super) fn commit(&mut self, constraint: &Constraint, call: &Call, callee: DefId, how: How) -> Step {
        let (request, at) = (request(constraint, call), constraint.at);
        if let Some(diagnostic) = self.misuse(call, callee, request, at) {
            return self.fail(constraint, diagnostic);
        }
        let Some(callable) = self.callable(callee) else { return self.fill_outputs(constraint, Term::ERROR) };
        let signature = &callable.signature;
        for (given, generic) in request.type_args.iter().rev().zip(signature.generics().iter().rev()) {
            self.equate(*given, *generic, at);
        }
        if let Some(owner) = request.owner {
            self.equate(owner, signature.owner(), at);
        }
        let written = self.written(callee);
        for (position, (arg, param)) in request.args.iter().zip(signature.params()).enumerate() {
            let at = at.with_span(call.arguments[position].span);
            if callable.is_sole_use(position) {
                self.pass_generic(*arg, *param, at);
            } else {
                self.convert(*arg, *param, at, written.param_spans.get(position).copied());
            }
        }
        // `prim` declares a shift once, for any type of count.
        if callee.package == PkgId::PRIM && !written.has_body && ["shl", "shr"].contains(&self.name_of(callee).as_str())
        {
            self.require(Goal::ShiftCount, &request.args[1..], &[], at);
        }
        let (result, output) = (signature.result(), constraint.output());
        if self.store.is_unknown(output) || self.store.is_unknown(result) {
            self.produce_in(output, result, at);
        } else {
            self.convert(result, output, at, None);
        }
        self.record(at, Target::Item(callee, Rc::default()), &signature.terms, how);
        if callable.has_requirements {
            let constants = call.arguments.iter().map(|argument| argument.constants.clone()).collect();
            let inputs = &signature.terms[..signature.terms.len() - 1];
            self.require(Goal::Instance(Rc::new(Use { callee, constants, how })), inputs, &[result], at);
        }
        Step::Done
    }

    pub(super) fn fail_undecided(&mut self, constraint: &Constraint) {
        let (Goal::Call(call) | Goal::Value(call)) = &constraint.goal else {
            let diagnostic = Diagnostic::error(Code::AmbiguousOverload, "the result of this call is not decided")
                .label(constraint.at.span, "it depends on the type that is expected here")
                .help("say which type is wanted, as in `let n: int = …`");
            self.fail(constraint, diagnostic);
            return;
        };
        let (request, item) = (request(constraint, call), constraint.at.item);
        let candidates = match &call.callee {
            Callee::Items(set) => Candidates::from_slice(set),
            Callee::Method(name) => self.methods_of(self.store.resolve(request.args[0]), *name, item),
            Callee::Member(name) => self.static_members(constraint, *name).unwrap_or_default(),
        };
        let diagnostic = self.ambiguous(&self.describe_callee(call), &candidates, request, constraint.at);
        self.fail(constraint, diagnostic);
    }

    pub(super) fn describe_callee(&self, call: &Call) -> String {
        match (&call.callee, call.operator) {
            (_, Some(operator)) => format!("`{operator}`"),
            (Callee::Items(set), _) => format!("`{}`", self.name_of(set[0])),
            (Callee::Method(name) | Callee::Member(name), _) => format!("`{name}`"),
        }
    }

    pub(super) fn call_one_of(&mut self, constraint: &Constraint, call: &Call, set: &[DefId], allowed: Tier) -> Step {
        let (request, how) = (request(constraint, call), How::plain(call.role));
        if let ([only], None) = (set, call.operator) {
            return self.commit(constraint, call, *only, how);
        }
        self.call_chosen(constraint, call, set, how, allowed).unwrap_or_else(|| {
            let diagnostic = self.no_overload(&self.describe_callee(call), set, request, constraint.at);
            self.fail(constraint, diagnostic)
        })
    }

    /// Gives `None` if no candidate fits.
    pub(super) fn call_chosen(
        &mut self,
        constraint: &Constraint,
        call: &Call,
        set: &[DefId],
        how: How,
        allowed: Tier,
    ) -> Option<Step> {
        let request = request(constraint, call);
        let choice = self.choose(set, request, allowed);
        let skipped = self.skip_unreached(constraint, request.args);
        skipped.or_else(|| match choice {
            Choice::Winner(winner) => Some(self.commit(constraint, call, winner, how)),
            Choice::Wait(tier) => Some(Step::Wait(tier)),
            Choice::NoneFits => None,
            Choice::Ambiguous(fitting) => {
                let diagnostic = self.ambiguous(&self.describe_callee(call), &fitting, request, constraint.at);
                Some(self.fail(constraint, diagnostic))
            }
        })
    }

    fn call_method(&mut self, constraint: &Constraint, call: &Call, name: Name, allowed: Tier) -> Step {
        let (request, at) = (request(constraint, call), constraint.at);
        let receiver = self.store.resolve(request.args[0]);
        if self.store.is_unknown(receiver) {
            return Step::BLOCKED;
        }
        let is_number = receiver.as_number().is_some() || self.store.as_literal(receiver).is_some();
        let operator = BinaryOp::ALL.into_iter().find(|op| request.args.len() == 2 && name == op.method());
        if let Some(op) = operator.filter(|op| is_number || op.is_comparison()) {
            return self.solve_binary(constraint, op, call.role, allowed);
        }
        if self.store.as_literal(receiver).is_some() && name == "to_str" && request.args.len() == 1 {
            self.record(at, Target::Numeric("to_str"), request.args, How::plain(call.role));
            return self.produce(constraint, self.lang.str);
        }
        if let Some(step) = self.type_literal_receiver(receiver, name, request, at, allowed) {
            return step;
        }
        let receiver = self.store.resolve(receiver);
        let mut methods = self.methods_of(receiver, name, at.item);
        methods.retain(|method| self.extends(*method, receiver));
        let derived = self.derived_method(receiver, name, request.args.len(), at);
        match derived {
            _ if !methods.is_empty() && (derived.is_none() || self.may_fit(&methods, request)) => {
                self.call_one_of(constraint, call, &methods, allowed)
            }
            Some((protocol, result)) => {
                self.record(at, Target::Protocol(protocol), &[receiver], How::plain(call.role));
                self.produce(constraint, result)
            }
            None if self.borrows_from_iter(receiver, name, at.item) && call.role == Role::Main => {
                self.call_through_iter(constraint, call)
            }
            None => self.call_field(constraint, call, receiver, name),
        }
    }

    /// Narrows a literal to the types that have the method, and when it may, to the first with which the call fits.
    pub(super) fn type_literal_receiver(
        &mut self,
        receiver: Term,
        name: Name,
        request: Request,
        at: Origin,
        allowed: Tier,
    ) -> Option<Step> {
        let fitting = self.store.as_literal(receiver)?.iter().filter(|number| {
            let methods = self.methods_of(Term::number(*number), name, at.item);
            let args = [&[Term::number(*number)], &request.args[1..]].concat();
            self.may_fit(&methods, Request { args: &args, ..request })
        });
        let fitting: NumberSet = fitting.collect();
        if self.store.restrict(receiver, fitting) && fitting.only().is_none() && allowed < Tier::Likely {
            return Some(Step::Wait(Some(Tier::Likely)));
        }
        self.store.settle(self.store.resolve(receiver));
        None
    }

    /// A method that the type has by its structure, with its result.
    fn derived_method(&mut self, receiver: Term, name: Name, arity: usize, at: Origin) -> Option<(Protocol, Term)> {
        let method = match (name.as_str(), arity) {
            ("to_str", 1) => (Protocol::ToStr, self.lang.str),
            ("hash", 1) => (Protocol::Hash, Term::INT),
            ("_write_to", 2) => (Protocol::Write, Term::UNIT),
            _ => return None,
        };
        // An opaque type is written by its own `to_str`.
        let has_text = method.0 == Protocol::Write && !self.methods_of(receiver, "to_str".into(), at.item).is_empty();
        (has_text || self.has_structure(receiver)).then_some(method)
    }

    pub fn has_structure(&self, ty: Term) -> bool {
        match self.store.head(ty) {
            Some(Head::Named(def)) => self.names.def(def).kind != DefKind::Primitive,
            Some(Head::Tuple | Head::Record(_) | Head::Union | Head::Nil | Head::Number(_)) => true,
            _ => false,
        }
    }

    fn call_field(&mut self, constraint: &Constraint, call: &Call, receiver: Term, name: Name) -> Step {
        let at = constraint.at;
        let Some(field) = self.field_type(receiver, name).filter(|_| call.role == Role::Main) else {
            let diagnostic = self.no_method(constraint.inputs[0], name, call.operator, at);
            return self.fail(constraint, diagnostic);
        };
        if let Some(diagnostic) = self.private_field(receiver, name, at) {
            return self.fail(constraint, diagnostic);
        }
        let inputs = [&[field], &request(constraint, call).args[1..]].concat();
        self.require(Goal::Apply(call.arguments[1..].into()), &inputs, &constraint.outputs, at);
        Step::Done
    }

    fn static_members(&mut self, constraint: &Constraint, name: Name) -> Result<Candidates, Step> {
        let owner = self.store.resolve(constraint.inputs[constraint.inputs.len() - 1]);
        if let Some(step) = self.skip_unreached(constraint, &[owner]) {
            return Err(step);
        }
        if self.store.as_var(owner).is_some() {
            return Err(Step::BLOCKED);
        }
        let mut members = self.members_of(owner, name, constraint.at.item);
        members.retain(|member| self.extends(*member, owner));
        if members.is_empty() {
            let diagnostic = self.no_member(owner, name, constraint.at);
            return Err(self.fail(constraint, diagnostic));
        }
        Ok(members)
    }

    /// How many arguments a function value is called with, or is expected to take.
    fn arity_of_use(&self, function: Term) -> Option<usize> {
        self.sleepers(function).find_map(|(_, other)| match other.goal {
            Goal::Apply(_) if self.store.resolve(other.inputs[0]) == function => Some(other.inputs.len() - 1),
            Goal::Convert(_) => self.store.members(other.inputs[1]).known.iter().find_map(|member| {
                self.store.parts(*member).filter(|(head, _)| *head == Head::Function).map(|(_, args)| args.len() - 1)
            }),
            _ => None,
        })
    }

    /// Gives a type parameter that nothing else in the signature mentions the type of its argument.
    fn pass_generic(&mut self, arg: Term, param: Term, at: Origin) {
        let arg = if self.store.resolve(arg) == Term::NIL { self.open_nil() } else { arg };
        self.equate(arg, param, at);
        self.store.mark(arg, |literal| literal.firm = true);
    }

    fn misuse(&mut self, call: &Call, callee: DefId, request: Request, at: Origin) -> Option<Diagnostic> {
        let (written, def) = (self.written(callee), self.names.def(callee));
        let what = || format!("`{}`", def.name);
        let receiver = usize::from(matches!(call.callee, Callee::Method(_)));
        let is_member = !matches!(call.callee, Callee::Items(_));
        let diagnostic = match () {
            () if written.broken => return None,
            () if is_member && def.name.starts_with('_') && !self.shares_privacy(at.item, callee) => {
                self.private(def.name, at.span)
            }
            () if written.arity != request.args.len() => {
                wrong_count(&what(), written.arity - receiver, request.args.len() - receiver, at)
                    .help(format!("it is `{}`", self.written_signature(callee)))
            }
            () if ![0, written.own_generics].contains(&request.type_args.len()) => {
                let message = format!("{} takes {}", what(), count(written.own_generics, "type argument"));
                Diagnostic::error(Code::WrongArgumentCount, message)
                    .label(at.span, format!("it is given {}", request.type_args.len()))
            }
            () => return None,
        };
        Some(if callee.package.is_builtin() { diagnostic } else { diagnostic.label(def.span, "it is defined here") })
    }
}

pub(super) fn request<'a>(constraint: &'a Constraint, call: &Call) -> Request<'a> {
    let (args, rest) = constraint.inputs.split_at(call.arguments.len());
    let (type_args, owner) = rest.split_at(call.type_args);
    Request { args, type_args, owner: owner.first().copied(), result: constraint.output() }
}

pub fn wrong_count(what: &str, takes: usize, given: usize, at: Origin) -> Diagnostic {
    Diagnostic::error(Code::WrongArgumentCount, format!("{what} takes {}", count(takes, "argument")))
        .label(at.span, format!("it is given {given}"))
}

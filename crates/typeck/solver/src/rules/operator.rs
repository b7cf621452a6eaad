//! Operators: the rules of numbers and their literals, and for other types, the methods that operators call.

use std::rc::Rc;

use dino_diagnostics::{Code, Diagnostic};
use dino_hir::{Protocol, Role};
use dino_nir::{BinaryOp, DefId, Number, UnaryOp};
use dino_types::{Fit, Head, NumberSet, Term, Trial};

use crate::messages::{candidates, missing};
use crate::overload::Request;
use crate::rules::{call, dispatch, method, protocol};
use crate::{Call, Constraint, Goal, How, Solver, Step, Target, Tier, members, messages, overload, unions};

enum Arithmetic {
    /// The type in which it is computed.
    In(Term),
    /// Likewise, but an operand is a literal whose type must still be seen to mix with it.
    Provisional(Term),
    Impossible,
}

pub fn solve_binary(solver: &mut Solver, constraint: &Constraint, op: BinaryOp, role: Role, allowed: Tier) -> Step {
    if let Some(step) = solver.skip_unreached(constraint, &constraint.inputs) {
        return step;
    }
    let (left, right) = (solver.store.resolve(constraint.inputs[0]), solver.store.resolve(constraint.inputs[1]));
    let how = How { negated: op == BinaryOp::Ne, ..How::plain(role) };
    let (left_numbers, right_numbers) = (solver.store.numbers(left), solver.store.numbers(right));
    if left_numbers.is_some() && right_numbers.is_some() {
        let (ty, step) = match arithmetic(solver, op, left, right, constraint) {
            Arithmetic::In(ty) => (ty, Step::Done),
            Arithmetic::Provisional(ty) => (ty, Step::BLOCKED),
            Arithmetic::Impossible => return operator_method(solver, constraint, op, how, allowed),
        };
        solver.produce(constraint, if op.is_comparison() { Term::BOOL } else { ty });
        if let Step::Done = step {
            solver.record(constraint.at, Target::Binary(op), &constraint.inputs, how);
        }
        return step;
    }
    let needs_right = left_numbers.is_some() || op.is_comparison();
    if solver.store.is_unknown(left) || (needs_right && solver.store.is_unknown(right)) {
        return Step::BLOCKED;
    }
    let is_union = |term: Term| matches!(solver.store.head(term), Some(Head::Union | Head::Nil));
    if matches!(op, BinaryOp::Eq | BinaryOp::Ne) && (is_union(left) || is_union(right)) {
        return compare_unions(solver, constraint, op, how);
    }
    operator_method(solver, constraint, op, how, allowed)
}

pub fn solve_unary(solver: &mut Solver, constraint: &Constraint, op: UnaryOp) -> Step {
    if let Some(step) = solver.skip_unreached(constraint, &constraint.inputs) {
        return step;
    }
    let (operand, at) = (solver.store.resolve(constraint.inputs[0]), constraint.at);
    let types = match op {
        _ if solver.store.is_unknown(operand) => return Step::BLOCKED,
        UnaryOp::Neg => NumberSet::SIGNED,
        UnaryOp::Not => NumberSet::INTEGERS,
        UnaryOp::Plus if solver.store.members(operand).iter().all(|it| solver.store.numbers(it).is_some()) => {
            return solver.produce(constraint, operand);
        }
        UnaryOp::Plus => {
            let diagnostic = missing::no_method(solver, operand, op.method().into(), 1, Some(op.symbol()), at);
            return solver.fail(constraint, Diagnostic { help: None, ..diagnostic });
        }
    };
    if solver.store.numbers(operand).is_some() && solver.store.restrict(operand, types) {
        solver.record(at, Target::Unary(op), &[operand], How::plain(Role::Main));
        return solver.produce(constraint, operand);
    }
    let call = Call::for_operator(op.symbol(), op.method(), 1, at.span, Role::Main);
    solver.require(Goal::Call(Rc::new(call)), &constraint.inputs, &constraint.outputs, at);
    Step::Done
}

pub fn solve_shift_count(solver: &mut Solver, constraint: &Constraint) -> Step {
    let (count, span) = match solver.known_operand(constraint) {
        Ok(count) => (count, constraint.at.span),
        Err(step) => return step,
    };
    let diagnostic = match () {
        () if solver.store.restrict(count, NumberSet::INTEGERS) => return Step::Done,
        () if solver.store.members(count).nil => {
            missing::maybe_nil(solver, constraint.inputs[0], span, "a shift count")
        }
        () => Diagnostic::error(Code::NoOverload, format!("a number cannot be shifted by `{}`", solver.spell(count)))
            .label(span, "the count must be an integer"),
    };
    solver.fail(constraint, diagnostic)
}

fn arithmetic(solver: &mut Solver, op: BinaryOp, left: Term, right: Term, constraint: &Constraint) -> Arithmetic {
    let domain = match op {
        BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div | BinaryOp::Eq | BinaryOp::Ne => NumberSet::ALL,
        BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor | BinaryOp::Shl | BinaryOp::Shr => NumberSet::INTEGERS,
        BinaryOp::Rem | BinaryOp::Lt | BinaryOp::Lte | BinaryOp::Gt | BinaryOp::Gte => NumberSet::ORDERED,
    };
    let types = [left, right].map(|term| solver.store.numbers(term).map_or(domain, |types| types.and(domain)));
    if types.iter().any(|types| types.is_empty()) {
        return Arithmetic::Impossible;
    }
    let is_shift = matches!(op, BinaryOp::Shl | BinaryOp::Shr);
    if left == right || is_shift {
        solver.store.restrict(left, domain);
        solver.store.restrict(solver.store.resolve(right), domain);
        return Arithmetic::In(left);
    }
    // The narrower operand is the one that would be widened: the `int` beside a `real`.
    let rank = |types: NumberSet| NumberSet::rank(types.preferred());
    let [(narrow, narrow_types), (wide, wide_types)] = match rank(types[0]) <= rank(types[1]) {
        true => [(left, types[0]), (right, types[1])],
        false => [(right, types[1]), (left, types[0])],
    };
    let mixes = rank(narrow_types) < rank(wide_types) && NumberSet::MIXING.contains(wide_types.preferred());
    let stays_narrow = mixes && solver.store.as_var(narrow).is_none_or(|literal| literal.firm);
    if !stays_narrow && !narrow_types.and(wide_types).is_empty() {
        solver.equate(narrow, wide, constraint.at);
        solver.store.restrict(solver.store.resolve(wide), domain);
        return Arithmetic::In(wide);
    }
    if !mixes {
        return Arithmetic::Impossible;
    }
    if !narrow.is_ground() && !wide.is_ground() {
        return Arithmetic::Provisional(wide);
    }
    let no_wider = |number: &Number| NumberSet::rank(*number) <= rank(wide_types);
    solver.store.restrict(narrow, NumberSet::MIXING.iter().filter(no_wider).collect());
    solver.store.restrict(wide, NumberSet::MIXING.and(domain));
    Arithmetic::In(wide)
}

/// A type compares with a union that holds it.
fn compare_unions(solver: &mut Solver, constraint: &Constraint, op: BinaryOp, how: How) -> Step {
    let at = constraint.at;
    let sources = [(constraint.inputs[0], at.span), (constraint.inputs[1], at.span)];
    let Some((joined, _)) = unions::join(&mut solver.store, Term::NEVER, &sources) else { return Step::Done };
    if sources.iter().any(|(term, _)| Trial::exact().convert(&solver.store, *term, joined) == Fit::No) {
        return solver.fail(constraint, operands_do_not_fit(solver, constraint, op));
    }
    sources.iter().for_each(|(term, _)| solver.convert(*term, joined, at, None));
    solver.record(at, Target::Compared, &[joined, sources[0].0, sources[1].0], how);
    solver.produce(constraint, Term::BOOL)
}

fn operator_method(solver: &mut Solver, constraint: &Constraint, op: BinaryOp, how: How, allowed: Tier) -> Step {
    let (at, role) = (constraint.at, how.role.unwrap_or(Role::Main));
    let call = Call::for_operator(op.symbol(), op.method(), 2, at.span, role);
    let (swapped, negated) = (matches!(op, BinaryOp::Gt | BinaryOp::Lte), matches!(op, BinaryOp::Gte | BinaryOp::Lte));
    let by_lt = (swapped || negated).then_some(("lt", How { swapped, negated, ..how }));
    // Called by its name in the user's code, a method may give what it likes.
    let is_by_language =
        op.is_comparison() && (matches!(constraint.goal, Goal::Binary(..)) || at.item.package.is_builtin());
    let protocol =
        is_by_language.then_some(if matches!(op, BinaryOp::Eq | BinaryOp::Ne) { Protocol::Eq } else { Protocol::Lt });
    let (mut tried, mut rounds) = (Vec::new(), Vec::new());
    for (name, how) in std::iter::once((op.method(), how)).chain(by_lt) {
        let mut ordered = constraint.clone();
        if how.swapped {
            ordered.inputs.swap(0, 1);
        }
        let receiver = solver.store.resolve(ordered.inputs[0]);
        if solver.store.as_literal(receiver).is_some() && !literal_has_operator(solver, &ordered, &call, name) {
            tried.extend(members::methods_of(solver, solver.store.or_preferred(receiver), name.into(), at.item));
            continue;
        }
        if let Some(step) =
            method::type_literal_receiver(solver, receiver, name.into(), Request::of(&ordered, &call), at, allowed)
        {
            return step;
        }
        let methods = members::methods_of(solver, solver.store.resolve(receiver), name.into(), at.item);
        let call = protocol::marked(&call, protocol, &methods);
        if let Some(step) = call::call_chosen(solver, &ordered, &call, &methods, how, false, allowed) {
            return step;
        }
        tried.extend(methods.iter().copied().filter(|_| !how.swapped || tried.is_empty()).collect::<Vec<_>>());
        rounds.extend((!matches!(op, BinaryOp::Eq | BinaryOp::Ne)).then_some((ordered, call, methods, how)));
    }
    let how = by_lt.map_or(how, |(_, how)| how);
    let step = compare_by_structure(solver, constraint, op, how).or_else(|| {
        rounds.iter().find_map(|(ordered, call, methods, how)| {
            call::call_chosen(solver, ordered, call, methods, *how, true, allowed)
        })
    });
    step.or_else(|| dispatch::binary(solver, constraint, op, role)).unwrap_or_else(|| {
        let diagnostic = no_operator(solver, constraint, op, &call, &tried);
        solver.fail(constraint, diagnostic)
    })
}

fn literal_has_operator(solver: &mut Solver, constraint: &Constraint, call: &Call, name: &str) -> bool {
    let types = solver.store.numbers(solver.store.resolve(constraint.inputs[0]));
    types.into_iter().flat_map(NumberSet::iter).map(Term::number).any(|receiver| {
        let methods = members::methods_of(solver, receiver, name.into(), constraint.at.item);
        let args = [receiver, constraint.inputs[1]];
        overload::may_fit(solver, &methods, Request { args: &args, ..Request::of(constraint, call) })
    })
}

fn compare_by_structure(solver: &mut Solver, constraint: &Constraint, op: BinaryOp, how: How) -> Option<Step> {
    let (left, right) = (solver.store.resolve(constraint.inputs[0]), constraint.inputs[1]);
    let protocol = match op {
        BinaryOp::Eq | BinaryOp::Ne if members::has_structure(solver, left) => Protocol::Eq,
        _ if op.is_comparison() && solver.store.head(left) == Some(Head::Tuple) => Protocol::Lt,
        _ => return None,
    };
    solver.unify(left, right, constraint.at).ok()?;
    solver.record(constraint.at, Target::Derived(protocol), &[left], how);
    Some(solver.produce(constraint, Term::BOOL))
}

fn no_operator(solver: &mut Solver, constraint: &Constraint, op: BinaryOp, call: &Call, tried: &[DefId]) -> Diagnostic {
    let (left, right, at) = (constraint.inputs[0], constraint.inputs[1], constraint.at);
    let receiver = solver.store.resolve(left);
    let is_structural = match op {
        BinaryOp::Eq | BinaryOp::Ne => members::has_structure(solver, receiver),
        _ => op.is_comparison() && solver.store.head(receiver) == Some(Head::Tuple),
    };
    let has_operator = is_structural
        || tried.iter().any(|method| members::extends(solver, *method, solver.store.or_preferred(receiver)));
    let used = format!("an operand of `{}`", op.symbol());
    match () {
        () if !has_operator => {
            let name = if op.is_comparison() && op.method() != "eq" { "lt" } else { op.method() };
            missing::no_method(solver, left, name.into(), 2, Some(op.symbol()), at)
        }
        () if solver.store.members(right).nil => missing::maybe_nil(solver, right, at.span, &used),
        () if tried.iter().all(|method| method.package.is_builtin()) => operands_do_not_fit(solver, constraint, op),
        () => candidates::no_overload(
            solver,
            &call::describe_callee(solver, call),
            tried,
            Request::of(constraint, call),
            at,
        ),
    }
}

fn operands_do_not_fit(solver: &Solver, constraint: &Constraint, op: BinaryOp) -> Diagnostic {
    let (left, right) = (solver.store.resolve(constraint.inputs[0]), solver.store.resolve(constraint.inputs[1]));
    let (left_name, right_name, symbol) = (solver.spell(left), solver.spell(right), op.symbol());
    let message = format!("`{symbol}` does not take `{left_name}` and `{right_name}`");
    let mut diagnostic = Diagnostic::error(Code::NoOverload, message)
        .label(constraint.at.span, format!("this is `{left_name} {symbol} {right_name}`"));
    for (operand, name) in constraint.inputs.iter().zip([&left_name, &right_name]) {
        diagnostic =
            messages::with_origin(diagnostic, solver.store.origin(*operand), format!("`{name}` comes from here"));
    }
    let has = |term: Term| left == term || right == term;
    diagnostic.help(match op {
        _ if solver.store.numbers(left).is_some() && solver.store.numbers(right).is_some() => {
            "only `int`, `real` and `complex` mix: convert one side with `as`".to_owned()
        }
        BinaryOp::Add if has(solver.lang.str) => "put other values into text with `\"${…}\"`".to_owned(),
        BinaryOp::Mul if has(solver.lang.str) => "repeat text with `.repeat(n)`".to_owned(),
        _ if has(solver.lang.str) && has(Term::CHAR) => "a character is written `'a'`, and text `\"a\"`".to_owned(),
        _ => format!("`{left_name} {symbol} {left_name}` is what the type has"),
    })
}

//! Indexing, and changing values in place.

use std::rc::Rc;

use dino_diagnostics::{Code, Diagnostic, Span};
use dino_hir::Role;
use dino_nir::{LangItem, Number};
use dino_types::{Head, NumberSet, Term, Terms};

use crate::constants::Values;
use crate::messages::missing;
use crate::rules::{dispatch, miss, parts};
use crate::{
    Call, Constants, Constraint, Goal, Holder, How, Origin, ParamValues, Purpose, Solver, Step, Target, Tier, members,
};

/// For reading, and with a third input, for storing.
pub fn solve_index(
    solver: &mut Solver,
    constraint: &Constraint,
    constants: &Constants,
    keeps_miss: bool,
    allowed: Tier,
) -> Step {
    if let Some(step) = solver.skip_unreached(constraint, &constraint.inputs[..2]) {
        return step;
    }
    let (base, index) = (solver.store.resolve(constraint.inputs[0]), solver.store.resolve(constraint.inputs[1]));
    let (members, args, at) = (solver.store.members(base), solver.store.args(base), constraint.at);
    let is_sequence = solver.store.head(base) == Some(solver.lang.list) || base == solver.lang.bstr;
    let is_tuple = members.iter().all(|member| solver.store.head(member) == Some(Head::Tuple));
    let is_text = base == solver.lang.str;
    let element = match () {
        () if members.nil => {
            return solver.fail(constraint, missing::maybe_nil(solver, constraint.inputs[0], at.span, "indexed"));
        }
        () if !members.open.is_empty() => return Step::BLOCKED,
        () if solver.store.head(base) == Some(solver.lang.map) => {
            solver.convert(index, args[0], at, None);
            solver.record(at, Target::Lang(LangItem::MapFind), &args, How::IMPLICIT);
            args[1]
        }
        () if (is_sequence || is_tuple || is_text) && solver.store.is_unknown(index) => return Step::BLOCKED,
        () if is_tuple && solver.store.restrict(index, NumberSet::INTEGERS) => {
            return index_tuples(solver, constraint, &members.known, constants, keeps_miss, allowed);
        }
        () if is_sequence && solver.store.restrict(index, NumberSet::INTEGERS) => match args.first() {
            Some(element) => *element,
            None if constraint.inputs.len() > 2 => return solver.fail(constraint, immutable(solver, base, at.span)),
            None => Term::number(Number::U8),
        },
        () if (is_sequence || is_tuple && constraint.inputs.len() == 2)
            && let Some(step) = dispatch::index(solver, constraint, keeps_miss, 1) =>
        {
            return step;
        }
        () => return index_by_method(solver, constraint, base, index, keeps_miss, allowed),
    };
    if !keeps_miss && constraint.inputs.len() == 2 {
        return parts::produce(solver, constraint, element);
    }
    let found = if keeps_miss { solver.store.nilable(element) } else { element };
    finish_index(solver, constraint, found, keeps_miss)
}

pub fn solve_mutate(solver: &mut Solver, constraint: &mut Constraint, holders: &[Holder]) -> Step {
    let (container, at) = match solver.known_operand(constraint) {
        Ok(container) => (container, constraint.at),
        Err(step) => return step,
    };
    let is_inline = solver.store.members(container).known.iter().any(|member| match solver.store.head(*member) {
        Some(Head::Tuple) => true,
        // `set_index` of a value struct gets a copy, as its other methods do.
        Some(Head::Named(def)) => solver.store.is_value_struct(def) && constraint.inputs[1] == Term::UNIT,
        _ => false,
    });
    if !is_inline {
        return Step::Done;
    }
    let name = solver.spell(container);
    let diagnostic = match &holders[0] {
        Holder::Variable => return Step::Done,
        Holder::Narrowed(_) if solver.store.interfaces_in(constraint.inputs[2]).is_empty() => return Step::Done,
        Holder::Narrowed(span) => invalid_assignment(format!("this changes a copy of a `{name}`"), at.span)
            .label(*span, format!("it is copied out of a `{}`", solver.spell(constraint.inputs[2])))
            .help("change a copy in a variable of its own and assign that, or use a `struct` without `value`"),
        // The place is found after the right side has run, so the variable must still hold what has it.
        Holder::Renarrowed => {
            solver.convert(constraint.inputs[2], container, at, None);
            return Step::Done;
        }
        Holder::Copy(span) => invalid_assignment(format!("a method of `{name}` cannot change `self`"), at.span)
            .label(*span, "this is a copy of the caller's value")
            .help("return the changed value, or make the type a `struct` without `value`"),
        Holder::Temporary(span) => invalid_assignment(format!("this changes a copy of a `{name}`"), at.span)
            .label(*span, "nothing keeps this value")
            .help("change it through the variable, field or element that holds it"),
        Holder::Field | Holder::Element(..) => {
            if let Holder::Element(expr, constants) = &holders[0] {
                let (outer, unused) = (&constraint.inputs[2..4], solver.store.fresh());
                let at = Origin { expr: at.expr.and(*expr), ..at };
                solver.require(Goal::Store(constants.clone()), &[outer[0], outer[1], container], &[unused], at);
            }
            solver.require(Goal::Mutate(holders[1..].into()), &constraint.inputs[2..], &[], at);
            return Step::Done;
        }
    };
    solver.fail(constraint, diagnostic)
}

/// Whether it indexes a tuple by a parameter, and so waits for the constants of each use.
pub fn waits_for_constants(solver: &Solver, constraint: &Constraint) -> bool {
    let uses_params = |constants: &Constants| !constants.params().is_empty();
    match &constraint.goal {
        Goal::Index { constants, .. } | Goal::Store(constants) => {
            let members = solver.store.members(constraint.inputs[0]);
            uses_params(constants) && members.known.iter().any(|it| solver.store.head(*it) == Some(Head::Tuple))
        }
        Goal::Instance(usage) => {
            let positions = solver.items.index_params(usage.callee).unwrap_or_default();
            positions.iter().any(|position| uses_params(&usage.constants[*position as usize]))
        }
        _ => false,
    }
}

fn finish_index(solver: &mut Solver, constraint: &Constraint, element: Term, keeps_miss: bool) -> Step {
    if let Some(value) = constraint.inputs.get(2) {
        solver.convert(*value, element, constraint.at, None);
    }
    if keeps_miss {
        solver.clues.kept_misses.insert(constraint.at.span);
    }
    solver.produce(constraint, element)
}

fn index_tuples(
    solver: &mut Solver,
    constraint: &Constraint,
    tuples: &[Term],
    constants: &Constants,
    keeps_miss: bool,
    allowed: Tier,
) -> Step {
    let at = constraint.at;
    let values = match constant_values(solver, constants, constraint.inputs[1], at, allowed) {
        Ok(values) => values,
        Err(step) => return step,
    };
    if constraint.inputs.len() > 2 && (tuples.len() > 1 || values.as_ref().is_none_or(|values| values.len() > 1)) {
        let diagnostic = invalid_assignment("a tuple's element is assigned by one constant index".to_owned(), at.span)
            .help("use a list where the index is computed");
        return solver.fail(constraint, diagnostic);
    }
    let mut elements = Terms::new();
    for tuple in tuples {
        let args = solver.store.args(*tuple);
        let Some(values) = &values else {
            elements.extend(args.iter().copied().chain(keeps_miss.then_some(Term::NIL)));
            continue;
        };
        for value in values.iter() {
            match usize::try_from(*value).ok().and_then(|position| args.get(position)) {
                Some(element) => elements.push(*element),
                None => return solver.fail(constraint, missing::out_of_range(solver, *tuple, *value, at.span)),
            }
        }
    }
    if elements.len() > 1
        && elements.iter().any(|element| solver.store.as_var(solver.store.resolve(*element)).is_some())
    {
        // Which members the union has depends on them.
        return Step::BLOCKED;
    }
    let element = solver.store.union(elements);
    finish_index(solver, constraint, element, keeps_miss && values.is_none())
}

fn index_by_method(
    solver: &mut Solver,
    constraint: &Constraint,
    base: Term,
    index: Term,
    keeps_miss: bool,
    allowed: Tier,
) -> Step {
    let (at, is_store) = (constraint.at, constraint.inputs.len() > 2);
    solver.store.settle(base);
    let base = solver.store.resolve(base);
    let readers = members::methods_of(solver, base, "index".into(), at.item);
    let is_range =
        [solver.lang.range, solver.lang.range_from, solver.lang.range_to].map(Some).contains(&solver.store.head(index));
    let is_slicing = members::home_module(solver, solver.store.head(base)).is_none()
        && readers.iter().all(|it| it.package.is_builtin());
    let can_store = is_store && !members::methods_of(solver, base, "set_index".into(), at.item).is_empty();
    let diagnostic = match () {
        () if can_store => {
            let (call, unused) = (Call::method("set_index", 3, at.span, Role::Store), solver.store.fresh());
            solver.require(Goal::Call(Rc::new(call)), &constraint.inputs, &[unused], at);
            solver.require(Goal::Equal, &[constraint.inputs[2], constraint.output()], &[], at);
            return Step::Done;
        }
        () if readers.is_empty()
            && let Some(step) = dispatch::index(solver, constraint, keeps_miss, 0) =>
        {
            return step;
        }
        () if is_slicing && !readers.is_empty() && solver.store.members(index).nil => {
            missing::maybe_nil(solver, constraint.inputs[1], at.span, "an index")
        }
        () if is_store && (base == solver.lang.str || (!readers.is_empty() && (is_range || !is_slicing))) => {
            immutable(solver, base, at.span)
        }
        () if readers.is_empty() || (is_slicing && !is_range) => not_indexable(solver, base, index, at.span),
        () => {
            // A map of `std` gives nil for a miss where the built-in one does.
            let getters =
                if keeps_miss { members::methods_of(solver, base, "get".into(), at.item) } else { Default::default() };
            let is_map = getters.iter().any(|it| solver.names.def(*it).lang == Some(LangItem::IndexOrNil));
            let method = if is_map { "get" } else { "index" };
            let call = Call::for_operator("[]", method, 2, at.span, Role::Main);
            if readers.iter().any(|reader| solver.names.header(*reader).kind.can_miss()) {
                return miss::index(solver, constraint, call, &readers, keeps_miss, allowed);
            }
            solver.require(Goal::Call(Rc::new(call)), &constraint.inputs, &constraint.outputs, at);
            return Step::Done;
        }
    };
    solver.fail(constraint, diagnostic)
}

fn immutable(solver: &Solver, base: Term, span: Span) -> Diagnostic {
    let help = match () {
        () if base == solver.lang.str => "text cannot be changed: make a new one, or change the list from `.chars()`",
        () if base == solver.lang.bstr => "bytes cannot be changed: change the list from `.to_list()`",
        () if solver.store.head(base) == Some(solver.lang.list) => "a slice is a copy: assign to the elements",
        () => "give the type a method `set_index(self, index, value)`",
    };
    invalid_assignment(format!("`{}` cannot be assigned to by this index", solver.spell(base)), span).help(help)
}

fn not_indexable(solver: &Solver, base: Term, index: Term, span: Span) -> Diagnostic {
    let (base_name, index_name) = (solver.spell(base), solver.spell(index));
    let help = match solver.store.head(base) {
        _ if base == solver.lang.str => {
            "take a character with `.chars()[i]`, a byte with `.bytes()[i]`, or a part with `[a..b]`"
        }
        Some(head) if head == solver.lang.list || head == Head::Tuple => "the index must be an integer",
        Some(head) if head == solver.lang.set => "ask a set with `.contains(x)`",
        Some(Head::Record(_)) => "read a field with `.name`, or use a map: `@{\"name\": 1}`",
        _ => "a type can be indexed if it has a method `index(self, index)`",
    };
    Diagnostic::error(Code::NotIndexable, format!("`{base_name}` cannot be indexed by `{index_name}`"))
        .label(span, format!("this indexes `{base_name}`"))
        .help(help)
}

fn invalid_assignment(message: String, span: Span) -> Diagnostic {
    Diagnostic::error(Code::InvalidAssignment, message).label(span, "this is assigned to")
}

/// The values of `constants`, of the type `ty`, in the instance that is being solved; or how to wait for them.
pub fn constant_values(
    solver: &mut Solver,
    constants: &Constants,
    ty: Term,
    at: Origin,
    allowed: Tier,
) -> Result<Values, Step> {
    let frame = solver.agenda.top_mut();
    let params = match &frame.subject {
        _ if constants.params().is_empty() => ParamValues::default(),
        // In a recursive group a parameter is any integer, which is known once the group is.
        None if frame.purpose == Purpose::Definition && !frame.recursive => return Err(Step::BLOCKED),
        Some((def, params)) if *def == at.item && params.is_empty() && frame.purpose == Purpose::Probe => {
            frame.needs_constants = true;
            return Err(Step::BLOCKED);
        }
        Some((def, params)) if *def == at.item => params.clone(),
        _ => return Ok(None),
    };
    let ty = solver.store.resolve(ty);
    if constants.wraps() && solver.store.as_var(ty).is_some() {
        if solver.store.is_unknown(ty) || allowed < Tier::Likely {
            return Err(Step::Wait(Some(Tier::Likely)));
        }
        solver.store.settle(ty);
    }
    Ok(constants.values(&params, solver.store.resolve(ty).as_number()))
}

//! Saying that a type lacks what is asked of it, and what to write instead.

use dino_arena::Name;
use dino_diagnostics::{Code, Diagnostic, Span, closest};
use dino_types::{Head, Term};

use crate::{Origin, Solver, members, messages};

/// Names from other languages, each with what to try in turn: a method if the type has it, or else the last words.
const HABITS: &[(&[&str], &[&str], &str)] = &[
    (&["length", "size", "count"], &["len"], ""),
    (&["append", "add", "push_str", "push_back"], &["push", "insert"], ""),
    (&["includes", "has", "contains_key", "has_key"], &["contains"], ""),
    (&["to_string", "toString", "str"], &["to_str"], "write `.to_str()`"),
    (&["upper", "toUpperCase", "to_uppercase"], &["to_upper"], ""),
    (&["lower", "toLowerCase", "to_lowercase"], &["to_lower"], ""),
    (&["strip"], &["trim"], ""),
    (&["lstrip", "trim_left"], &["trim_start"], ""),
    (&["rstrip", "trim_right"], &["trim_end"], ""),
    (&["is_alphabetic", "is_ascii_alphabetic", "isalpha"], &["is_alpha"], ""),
    (&["is_numeric", "is_ascii_digit"], &["is_digit"], ""),
    (&["indexOf", "index_of"], &["index_of", "find"], ""),
    (&["splitlines"], &["lines"], ""),
    (&["as_bytes"], &["bytes"], ""),
    (&["substring", "substr", "slice"], &[], "take a part with a range: `value[start..end]`"),
    (&["rev"], &["reversed"], ""),
    (&["sort_unstable"], &["sort"], ""),
    (&["every"], &["all"], ""),
    (&["some"], &["any"], ""),
    (&["findIndex"], &["position"], ""),
    (
        &["entry", "setdefault"],
        &[],
        "a map has `.get_or_insert(key, value)`; to count, write `m[key] = (m[key] ?? 0) + 1`",
    ),
    (&["reduce"], &["fold"], ""),
    (&["entries"], &["items"], ""),
    (&["delete", "discard"], &["remove"], ""),
    (&["split_whitespace"], &["words"], ""),
    (&["parse"], &["parse_int"], ""),
    (&["copy"], &["clone"], ""),
    (&["collect", "to_vec"], &["to_list"], "leave it out: `map` and `filter` give lists"),
    (&["into_iter", "iter_mut"], &["iter"], "leave it out: collections have `map`, `filter` and `for` themselves"),
    (&["forEach", "for_each"], &["for_each"], "write a loop: `for x in xs { … }`"),
    (&["unwrap", "expect"], &[], "write `!` after the value"),
    (&["unwrap_or"], &[], "write `value ?? fallback`"),
    (&["is_some"], &[], "write `value != nil`"),
    (&["is_none"], &[], "write `value == nil`"),
    (&["insert", "set", "put"], &["get_or_insert"], ""),
];

/// `how` completes "cannot be …".
pub fn maybe_nil(solver: &Solver, value: Term, span: Span, how: &str) -> Diagnostic {
    let name = solver.spell(value);
    let diagnostic = Diagnostic::error(Code::MaybeNil, format!("`{name}` may be nil, so it cannot be {how}"))
        .label(span, "nil is not handled here");
    match solver.store.origin(value) {
        Some(index) if solver.clues.kept_misses.contains(&index) => {
            messages::with_origin(diagnostic, Some(index), "a miss here is kept as nil".to_owned())
                .help("write `!` after the index to panic on a miss instead")
                .fix(Span { start: index.end, ..index }, "!")
        }
        origin => messages::with_origin(diagnostic, origin, format!("`{name}` comes from here"))
            .help("bind it with `if let x = …`, give a fallback with `??`, or insist with `!`"),
    }
}

pub fn no_field(solver: &mut Solver, base: Term, name: Name, at: Origin) -> Diagnostic {
    let (ty, members) = (solver.store.resolve(base), solver.store.members(base));
    if members.nil {
        return maybe_nil(solver, base, at.span, &format!("asked for `.{name}`"));
    }
    if let (Some(Head::Tuple), Ok(index)) = (solver.store.head(ty), name.parse()) {
        return out_of_range(solver, ty, index, at.span);
    }
    let mut fields = members::field_names(solver, ty).unwrap_or_default();
    fields.retain(|field| !field.starts_with('_'));
    let help = match closest(&name, fields.iter().map(Name::as_str)) {
        Some(near) => Some(format!("did you mean `{near}`?")),
        None if matches!(solver.store.head(ty), Some(Head::Record(_))) => Some(format!("add a field `{name}`")),
        None if solver.store.is_interface(ty) => {
            Some("an interface has no fields: test for a type with `is`, or give the interface a method".to_owned())
        }
        None if fields.is_empty() => advice(solver, ty, name, None, at),
        None => Some(format!("its fields are `{}`", fields.iter().map(Name::as_str).collect::<Vec<_>>().join("`, `"))),
    };
    let message = format!("`{}` has no field `{name}`", solver.spell(ty));
    let diagnostic = Diagnostic::error(Code::NoField, message).label(at.span, format!("`.{name}` is needed here"));
    Diagnostic { help, ..with_receiver_origin(solver, diagnostic, base) }
}

/// `arity` counts the receiver.
pub fn no_method(
    solver: &mut Solver,
    receiver: Term,
    name: Name,
    arity: usize,
    operator: Option<&str>,
    at: Origin,
) -> Diagnostic {
    let ty = solver.store.resolve(receiver);
    let name = match name.as_str() {
        "_hash_into" => "hash".into(),
        "_write_to" => "to_str".into(),
        _ => name,
    };
    let what = operator.map_or_else(|| format!("method `{name}`"), |operator| format!("operator `{operator}`"));
    let advice = if operator.is_none() { advice(solver, ty, name, Some(arity), at) } else { None };
    let is_option_habit = ["unwrap", "expect", "unwrap_or", "is_some", "is_none"].contains(&name.as_str());
    if solver.store.members(ty).nil && !is_option_habit {
        return maybe_nil(solver, receiver, at.span, &format!("used with the {what}"));
    }
    let help = match solver.store.head(ty) {
        Some(Head::Function) => Some("this is a function: call it with `(…)` to get its result".to_owned()),
        _ if solver.store.is_interface(ty) && (operator.is_some() || advice.is_none()) => Some(format!(
            "an interface has only its own methods: test for a type with `is`, or add `{name}` to `{}`",
            solver.spell(ty)
        )),
        _ if operator.is_some() && members::home_module(solver, solver.store.head(ty)).is_some() => {
            Some(format!("give the type a method `{name}` in an `impl` block"))
        }
        _ if !members::members_of(solver, ty, name, at.item).is_empty()
            && members::methods_of(solver, ty, name, at.item).is_empty() =>
        {
            Some(format!("`{name}` takes no `self`: write `{}::{name}`", solver.spell(ty)))
        }
        _ => advice,
    };
    let diagnostic = Diagnostic::error(Code::NoMethod, format!("`{}` has no {what}", solver.spell(ty)))
        .label(at.span, format!("the {what} is needed here"));
    Diagnostic { help, ..with_receiver_origin(solver, diagnostic, receiver) }
}

pub fn no_member(solver: &mut Solver, owner: Term, name: Name, at: Origin) -> Diagnostic {
    let mut names = members::member_names_of(solver, owner, at.item);
    if let Some(Head::Named(def)) = solver.store.head(owner) {
        names.extend(solver.data(def).variants.iter().map(|variant| variant.name));
    }
    let help = closest(&name, names.iter().map(Name::as_str)).map(|near| format!("did you mean `{near}`?"));
    let message = format!("`{}` has nothing named `{name}`", solver.spell(owner));
    Diagnostic { help, ..Diagnostic::error(Code::UnresolvedName, message).label(at.span, "not found in this type") }
}

pub fn not_callable(solver: &Solver, callee: Term, span: Span) -> Diagnostic {
    if solver.store.members(callee).nil {
        return maybe_nil(solver, callee, span, "called");
    }
    let diagnostic = Diagnostic::error(Code::NotCallable, format!("`{}` is not a function", solver.spell(callee)))
        .label(span, "it is called here");
    with_receiver_origin(solver, diagnostic, callee)
}

/// For an argument that does not fit `needed`, if that is so because the body calls the parameter at `param`.
pub fn cannot_be_called(solver: &Solver, arg: Term, needed: Term, param: Span, at: Origin) -> Option<Diagnostic> {
    let call = *solver.clues.called_params.get(&param)?;
    let arity = |term: Term| match solver.store.parts(solver.store.resolve(term)) {
        Some((Head::Function, parts)) => Some(parts.len() - 1),
        _ => None,
    };
    let name = format!("`{}`", solver.spell(arg));
    let diagnostic = match (arity(arg), arity(needed)?) {
        (None, _) if solver.store.members(arg).nil => maybe_nil(solver, arg, at.span, "called"),
        (None, _) => Diagnostic::error(Code::NotCallable, format!("{name} is not a function"))
            .label(at.span, format!("this is {name}")),
        (Some(takes), given) if takes != given => messages::wrong_count(&name, takes, given, at.span),
        _ => return None,
    };
    Some(diagnostic.label(call, "it is called here"))
}

pub fn not_iterable(solver: &Solver, iterable: Term, span: Span) -> Diagnostic {
    let ty = solver.store.resolve(iterable);
    let help = match () {
        () if solver.store.members(ty).nil => return maybe_nil(solver, iterable, span, "walked by `for`"),
        () if ty == solver.lang.str => "walk its `.chars()`, `.bytes()`, `.words()` or `.lines()`",
        () if ty.as_number().is_some() => "count with a range: `for i in 0..n`",
        () => "`for` takes a range of integers, a list, a map, a set, or a type with `next(self) -> T?`",
    };
    Diagnostic::error(Code::NoMethod, format!("`{}` cannot be walked by `for`", solver.spell(ty)))
        .label(span, "it has no method `next`")
        .help(help)
}

fn with_receiver_origin(solver: &Solver, diagnostic: Diagnostic, ty: Term) -> Diagnostic {
    messages::with_origin(diagnostic, solver.store.origin(ty), format!("`{}` comes from here", solver.spell(ty)))
}

/// It names only methods that take `arity` arguments.
fn advice(solver: &mut Solver, ty: Term, name: Name, arity: Option<usize>, at: Origin) -> Option<String> {
    let takes_them = |solver: &mut Solver, ty: Term, name: Name| {
        let methods = members::methods_of(solver, ty, name, at.item);
        methods.iter().any(|method| arity.is_none_or(|arity| solver.written(*method).counts().contains(&arity)))
    };
    let iter = solver.store.con(solver.lang.iter, [Term::UNIT]);
    let (mut names, has_next) = (members::member_names_of(solver, ty, at.item), members::has_next(solver, ty, at.item));
    let is_on_iter = arity.is_some() && names.contains(&"iter".into()) && takes_them(solver, iter, name);
    names.retain(|name| takes_them(solver, ty, *name) || has_next && takes_them(solver, iter, *name));
    let habit =
        HABITS.iter().find(|(habits, ..)| habits.contains(&name.as_str())).and_then(
            |(_, methods, words)| match methods.iter().find(|method| names.iter().any(|name| name == *method)) {
                Some(&"get_or_insert") => Some("store into a map with `m[key] = value`".to_owned()),
                Some(method) => Some(format!("write `.{method}(…)`")),
                None => (!words.is_empty()).then(|| (*words).to_owned()),
            },
        );
    let narrow =
        (solver.store.head(ty) == Some(Head::Union)).then(|| "narrow it first with `is` or `match`".to_owned());
    let near = || closest(&name, names.iter().map(Name::as_str)).map(|near| format!("did you mean `{near}`?"));
    let on_iter = is_on_iter.then(|| format!("its iterator has that method: write `.iter().{name}(…)`"));
    habit.or(on_iter).or_else(near).or(narrow)
}

pub fn out_of_range(solver: &Solver, tuple: Term, index: i128, span: Span) -> Diagnostic {
    Diagnostic::error(Code::IndexOutOfRange, format!("`{}` has no element {index}", solver.spell(tuple)))
        .label(span, format!("it has {}, counted from 0", messages::count(solver.store.args(tuple).len(), "element")))
}

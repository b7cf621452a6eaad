//! Saying that a type lacks what is asked of it, and what to write instead.

use dino_arena::Name;
use dino_diagnostics::{Code, Diagnostic, Span, closest};

use super::Origin;
use crate::context::Infer;
use crate::types::{Head, Term};

/// Names from other languages, each with what to try in turn: a method if the type has it, or else the last words.
const HABITS: &[(&[&str], &[&str], &str)] = &[
    (&["length", "size", "count"], &["len"], ""),
    (&["append", "add", "push_str", "push_back"], &["push", "insert"], ""),
    (&["includes", "has", "contains_key", "has_key"], &["contains"], ""),
    (&["to_string", "toString", "str"], &["to_str"], "write `.to_str()`"),
    (&["upper", "toUpperCase", "to_uppercase"], &["to_upper"], ""),
    (&["lower", "toLowerCase", "to_lowercase"], &["to_lower"], ""),
    (&["strip"], &["trim"], ""),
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

impl Infer<'_> {
    /// `how` completes "cannot be …".
    pub fn maybe_nil(&self, value: Term, span: Span, how: &str) -> Diagnostic {
        let name = self.spell(value);
        let diagnostic = Diagnostic::error(Code::MaybeNil, format!("`{name}` may be nil, so it cannot be {how}"))
            .label(span, "nil is not handled here");
        match self.store.origin(value) {
            Some(index) if self.kept_misses.contains(&index) => self
                .with_origin(diagnostic, Some(index), "a miss here is kept as nil".to_owned())
                .help("write `!` after the index to panic on a miss instead")
                .fix(Span { start: index.end, ..index }, "!"),
            origin => self
                .with_origin(diagnostic, origin, format!("`{name}` comes from here"))
                .help("bind it with `if let x = …`, give a fallback with `??`, or insist with `!`; `!= nil` narrows variables only"),
        }
    }

    /// Adds a label for another place in the same file, unless it has one.
    pub fn with_origin(&self, diagnostic: Diagnostic, origin: Option<Span>, message: String) -> Diagnostic {
        let is_new = |origin: &Span| {
            let overlaps = |span: Span| span.start < origin.end && origin.start < span.end;
            diagnostic.labels.iter().all(|label| label.span.file == origin.file && !overlaps(label.span))
        };
        match origin.filter(is_new) {
            Some(origin) => diagnostic.label(origin, message),
            None => diagnostic,
        }
    }

    pub fn private(&self, name: Name, span: Span) -> Diagnostic {
        Diagnostic::error(Code::Private, format!("`{name}` is private to its package"))
            .label(span, "a name that starts with `_` is not visible here")
    }

    pub fn no_field(&mut self, base: Term, name: Name, at: Origin) -> Diagnostic {
        let (ty, members) = (self.store.resolve(base), self.store.members(base));
        if members.nil {
            return self.maybe_nil(base, at.span, &format!("asked for `.{name}`"));
        }
        if let (Some(Head::Tuple), Ok(index)) = (self.store.head(ty), name.parse()) {
            return self.out_of_range(ty, index, at.span);
        }
        let mut fields = self.field_names(ty).unwrap_or_default();
        fields.retain(|field| !field.starts_with('_'));
        let help = match closest(&name, fields.iter().map(Name::as_str)) {
            Some(near) => Some(format!("did you mean `{near}`?")),
            None if matches!(self.store.head(ty), Some(Head::Record(_))) => Some(format!("add a field `{name}`")),
            None if fields.is_empty() => self.advice(ty, name, at),
            None => {
                Some(format!("its fields are `{}`", fields.iter().map(Name::as_str).collect::<Vec<_>>().join("`, `")))
            }
        };
        let message = format!("`{}` has no field `{name}`", self.spell(ty));
        let diagnostic = Diagnostic::error(Code::NoField, message).label(at.span, format!("`.{name}` is needed here"));
        Diagnostic { help, ..self.with_receiver_origin(diagnostic, base) }
    }

    pub fn no_method(&mut self, receiver: Term, name: Name, operator: Option<&str>, at: Origin) -> Diagnostic {
        let ty = self.store.resolve(receiver);
        let name = if name == "_write_to" { "to_str".into() } else { name };
        let what = operator.map_or_else(|| format!("method `{name}`"), |operator| format!("operator `{operator}`"));
        let advice = if operator.is_none() { self.advice(ty, name, at) } else { None };
        let is_option_habit = ["unwrap", "expect", "unwrap_or", "is_some", "is_none"].contains(&name.as_str());
        if self.store.members(ty).nil && !is_option_habit {
            return self.maybe_nil(receiver, at.span, &format!("used with the {what}"));
        }
        let help = match self.store.head(ty) {
            Some(Head::Function) => Some("this is a function: call it with `(…)` to get its result".to_owned()),
            _ if operator.is_some() && self.home_module(self.store.head(ty)).is_some() => {
                Some(format!("give the type a method `{name}` in an `impl` block"))
            }
            _ if !self.members_of(ty, name, at.item).is_empty() && self.methods_of(ty, name, at.item).is_empty() => {
                Some(format!("`{name}` takes no `self`: write `{}::{name}`", self.spell(ty)))
            }
            _ => advice,
        };
        let diagnostic = Diagnostic::error(Code::NoMethod, format!("`{}` has no {what}", self.spell(ty)))
            .label(at.span, format!("the {what} is needed here"));
        Diagnostic { help, ..self.with_receiver_origin(diagnostic, receiver) }
    }

    pub(super) fn no_member(&mut self, owner: Term, name: Name, at: Origin) -> Diagnostic {
        let mut names = self.member_names_of(owner, at.item);
        if let Some(Head::Named(def)) = self.store.head(owner) {
            names.extend(self.data(def).variants.iter().map(|variant| variant.name));
        }
        let help = closest(&name, names.iter().map(Name::as_str)).map(|near| format!("did you mean `{near}`?"));
        let message = format!("`{}` has nothing named `{name}`", self.spell(owner));
        Diagnostic { help, ..Diagnostic::error(Code::UnresolvedName, message).label(at.span, "not found in this type") }
    }

    pub(super) fn not_callable(&self, callee: Term, span: Span) -> Diagnostic {
        if self.store.members(callee).nil {
            return self.maybe_nil(callee, span, "called");
        }
        let diagnostic = Diagnostic::error(Code::NotCallable, format!("`{}` is not a function", self.spell(callee)))
            .label(span, "it is called here");
        self.with_receiver_origin(diagnostic, callee)
    }

    /// For an argument that does not fit `needed`, if that is so because the body calls the parameter at `param`.
    pub(super) fn cannot_be_called(&self, arg: Term, needed: Term, param: Span, at: Origin) -> Option<Diagnostic> {
        let call = *self.called_params.get(&param)?;
        let arity = |term: Term| match self.store.parts(self.store.resolve(term)) {
            Some((Head::Function, parts)) => Some(parts.len() - 1),
            _ => None,
        };
        let name = format!("`{}`", self.spell(arg));
        let diagnostic = match (arity(arg), arity(needed)?) {
            (None, _) if self.store.members(arg).nil => self.maybe_nil(arg, at.span, "called"),
            (None, _) => Diagnostic::error(Code::NotCallable, format!("{name} is not a function"))
                .label(at.span, format!("this is {name}")),
            (Some(takes), given) if takes != given => super::wrong_count(&name, takes, given, at),
            _ => return None,
        };
        Some(diagnostic.label(call, "it is called here"))
    }

    pub(super) fn not_iterable(&self, iterable: Term, span: Span) -> Diagnostic {
        let ty = self.store.resolve(iterable);
        let help = match () {
            () if self.store.members(ty).nil => return self.maybe_nil(iterable, span, "walked by `for`"),
            () if ty == self.lang.str => "walk its `.chars()`, `.bytes()`, `.words()` or `.lines()`",
            () if ty.as_number().is_some() => "count with a range: `for i in 0..n`",
            () => "`for` takes a range of integers, a list, a map, a set, or a type with `next(self) -> T?`",
        };
        Diagnostic::error(Code::NoMethod, format!("`{}` cannot be walked by `for`", self.spell(ty)))
            .label(span, "it has no method `next`")
            .help(help)
    }

    fn with_receiver_origin(&self, diagnostic: Diagnostic, ty: Term) -> Diagnostic {
        self.with_origin(diagnostic, self.store.origin(ty), format!("`{}` comes from here", self.spell(ty)))
    }

    fn advice(&mut self, ty: Term, name: Name, at: Origin) -> Option<String> {
        let names = self.member_names_of(ty, at.item);
        let habit =
            HABITS.iter().find(|(habits, ..)| habits.contains(&name.as_str())).and_then(|(_, methods, words)| {
                match methods.iter().find(|method| names.iter().any(|name| name == *method)) {
                    Some(&"get_or_insert") => Some("store into a map with `m[key] = value`".to_owned()),
                    Some(method) => Some(format!("write `.{method}(…)`")),
                    None => (!words.is_empty()).then(|| (*words).to_owned()),
                }
            });
        let narrow =
            (self.store.head(ty) == Some(Head::Union)).then(|| "narrow it first with `is` or `match`".to_owned());
        let near = || closest(&name, names.iter().map(Name::as_str)).map(|near| format!("did you mean `{near}`?"));
        habit.or_else(near).or(narrow)
    }
}

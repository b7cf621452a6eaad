//! Whether patterns cover every value of a type. This part puts types and patterns in the terms of `search`.

mod search;

use std::rc::Rc;

use dino_arena::{Name, deep};
use dino_diagnostics::{Code, Diagnostic, Span};
use dino_hir::{Definition, Ty, TyKind, TypedBody};
use dino_nir::{
    Arm, Constant, Constructor, DefKind, ExprId, ExprKind, HeaderKind, LangItem, Literal, PatId, PatKind, TypeKind,
    VariantPath, VariantShape,
};
use rustc_hash::FxHashMap;

use crate::Draft;
use crate::coverage::search::{Case, Form, Pattern, Space, TooIntricate};

/// Of the patterns of one body.
pub struct Coverage<'a> {
    program: &'a dyn Draft,
    body: &'a TypedBody,
    spaces: FxHashMap<Ty, Rc<Space>>,
}

impl<'a> Coverage<'a> {
    pub fn new(program: &'a dyn Draft, body: &'a TypedBody) -> Self {
        Self { program, body, spaces: FxHashMap::default() }
    }

    pub fn of_arms(&mut self, arms: &[Arm], subject: Ty, span: Span) -> Option<Diagnostic> {
        if arms.iter().any(|arm| matches!(self.body.body.code.pats[arm.pattern].kind, PatKind::Error(_))) {
            return None;
        }
        let unguarded: Vec<PatId> = arms.iter().filter(|arm| arm.guard.is_none()).map(|arm| arm.pattern).collect();
        self.check(&unguarded, subject, span, "the `match`", |case| format!("add an arm `{case} => …`"))
    }

    /// A member of the union in `subject`, or of that of its errors, which no arm looks for.
    pub fn missed_member(&mut self, arms: &[Arm], subject: Ty) -> Option<Ty> {
        let is_result = self.program.is_result(subject);
        let union = if is_result { self.program.kind(subject).type_args()[1] } else { subject };
        let TyKind::Union(members) = self.program.kind(union) else { return None };
        let (code, mut sought) = (&self.body.body.code, Vec::new());
        let mut pending: Vec<PatId> = arms.iter().filter(|arm| arm.guard.is_none()).map(|arm| arm.pattern).collect();
        while let Some(pattern) = pending.pop() {
            let ty = self.body.pats[pattern];
            match code.pats[pattern].kind {
                PatKind::Or(ref alternatives) => pending.extend(alternatives),
                PatKind::Variant { path, fields: Some(ref fields), .. } if is_result && ty == subject => {
                    pending.extend(fields.iter().filter(|_| self.program.names().def(path.def).name == "Err"));
                }
                _ => sought.extend(self.program.kind(ty).members(ty).iter()),
            }
        }
        members.iter().copied().find(|member| !sought.contains(member) && self.program.kind(*member) != TyKind::Nil)
    }

    /// That of a `let`, a `for` or a parameter.
    pub fn of_lone_pattern(&mut self, pattern: PatId, subject: Ty) -> Option<Diagnostic> {
        let help = |_: &str| "say what else happens, with `if let`, `let … else` or `match`".to_owned();
        self.check(&[pattern], subject, self.body.body.code.pats[pattern].span, "the pattern", help)
    }

    fn check(
        &mut self,
        patterns: &[PatId],
        subject: Ty,
        span: Span,
        what: &str,
        help: fn(&str) -> String,
    ) -> Option<Diagnostic> {
        let patterns: Vec<Pattern> = patterns.iter().map(|pattern| self.lower(*pattern, subject)).collect();
        let case = match search::uncovered(&patterns, subject, &mut |ty| self.space(ty)) {
            Ok(case) => case?,
            Err(TooIntricate) => {
                let diagnostic =
                    Diagnostic::error(Code::Limit, "these patterns are too intricate to check for coverage");
                return Some(diagnostic.label(span, "in this `match`").help("end it with a `_` arm, or split it"));
            }
        };
        let missed = if case == "_" { "every value".to_owned() } else { format!("`{case}`") };
        let diagnostic = Diagnostic::error(Code::NonExhaustive, format!("{what} does not cover {missed}"));
        Some(diagnostic.label(span, format!("the value is `{}`", self.program.type_name(subject))).help(help(&case)))
    }

    fn lower(&mut self, pattern: PatId, subject: Ty) -> Pattern {
        let ty = self.body.pats[pattern];
        if self.program.has_error(ty) || self.program.has_error(subject) {
            return Pattern::Any;
        }
        let covered = self.program.kind(ty).members(ty);
        deep(|| match self.program.kind(subject) {
            _ if ty == subject || covered.contains(&subject) => self.lower_exact(pattern, subject),
            TyKind::Union(members) => {
                let cases = members.iter().enumerate().filter(|(_, member)| covered.contains(member));
                Pattern::Or(
                    cases
                        .map(|(index, member)| Pattern::Case(index, vec![self.lower_exact(pattern, *member)]))
                        .collect(),
                )
            }
            _ if covered.is_empty() => Pattern::NOTHING,
            // A test for the original type always leaves others.
            TyKind::Named(def, _)
                if self.program.names().def(def).kind == DefKind::Interface && self.is_typed(pattern) =>
            {
                Pattern::NOTHING
            }
            // A pattern that failed to fit has been reported.
            _ => Pattern::Any,
        })
    }

    fn is_typed(&self, pattern: PatId) -> bool {
        matches!(self.body.body.code.pats[pattern].kind, PatKind::Typed { .. })
    }

    fn lower_exact(&mut self, pattern: PatId, ty: Ty) -> Pattern {
        let (names, body) = (self.program.names(), self.body);
        let index_of = |path: &VariantPath| {
            if let DefKind::Variant(index) = names.def(path.def).kind { index as usize } else { 0 }
        };
        match &body.body.code.pats[pattern].kind {
            PatKind::Error(_) | PatKind::Wildcard | PatKind::Bind(_) | PatKind::Nil => Pattern::Any,
            PatKind::Typed { pattern, .. } => self.lower(*pattern, ty),
            PatKind::Or(alternatives) => Pattern::Or(alternatives.iter().map(|it| self.lower(*it, ty)).collect()),
            PatKind::Value(value) => self.range(Some(*value), Some(*value), true, ty),
            PatKind::Range { start, end, inclusive } => self.range(*start, *end, *inclusive, ty),
            PatKind::Tuple(parts) => self.case(ty, 0, |position, _, _| parts.get(position).copied()),
            PatKind::List { elements, rest } => {
                let Space::Lists(element) = *self.space(ty) else { return Pattern::Any };
                let mut lower = |parts: &[PatId]| parts.iter().map(|part| self.lower(*part, element)).collect();
                match rest.map(|rest| rest as usize) {
                    Some(rest) => {
                        Pattern::List { front: lower(&elements[..rest]), back: Some(lower(&elements[rest + 1..])) }
                    }
                    None => Pattern::List { front: lower(elements), back: None },
                }
            }
            PatKind::Variant { path, fields, rest } => {
                let fields = fields.as_deref().unwrap_or_default();
                let (before, after) = fields.split_at(rest.map_or(fields.len(), |rest| rest as usize));
                self.case(ty, index_of(path), |position, _, count| {
                    before.get(position).or_else(|| after.get((position + after.len()).checked_sub(count)?)).copied()
                })
            }
            PatKind::Fields { constructor, fields, .. } => {
                let index = if let Some(Constructor::Variant(path)) = constructor { index_of(path) } else { 0 };
                self.case(ty, index, |_, name, _| {
                    fields.iter().find(|(field, _)| field.name == name).map(|(_, part)| *part)
                })
            }
        }
    }

    /// `written` gives the pattern for a part, from its position, its name and the number of parts.
    fn case(&mut self, ty: Ty, index: usize, written: impl Fn(usize, Name, usize) -> Option<PatId>) -> Pattern {
        let Space::Cases(cases) = &*self.space(ty) else { return Pattern::Any };
        let Some(Case { parts, .. }) = cases.get(index) else { return Pattern::Any };
        let lowered = parts.iter().enumerate().map(|(position, (name, ty))| {
            written(position, *name, parts.len()).map_or(Pattern::Any, |part| self.lower(part, *ty))
        });
        Pattern::Case(index, lowered.collect())
    }

    fn range(&mut self, start: Option<ExprId>, end: Option<ExprId>, inclusive: bool, ty: Ty) -> Pattern {
        let start = start.map_or(Some(i128::MIN), |start| self.value(start, ty));
        let end = end.map_or(Some(i128::MAX), |end| Some(self.value(end, ty)? - i128::from(!inclusive)));
        match (start.zip(end), &*self.space(ty)) {
            (Some((value, _)), _) if self.program.kind(ty) == TyKind::Bool => {
                Pattern::Case(usize::from(value == 0), Vec::new())
            }
            (Some((start, end)), Space::Integers(_) | Space::Characters) => Pattern::Range(start..=end),
            _ => Pattern::NOTHING,
        }
    }

    fn value(&self, expr: ExprId, ty: Ty) -> Option<i128> {
        let (names, code) = (self.program.names(), &self.body.body.code);
        match &code.exprs[expr].kind {
            ExprKind::Literal(Literal::Int(value, _)) => Some(*value),
            ExprKind::Literal(Literal::Char(value)) => Some(u32::from(*value).into()),
            ExprKind::Literal(Literal::Bool(value)) => Some((*value).into()),
            ExprKind::Const(def) => match names.header(*def).kind {
                HeaderKind::Const { value: Some(Constant::Int(value)), .. } => Some(value.into()),
                HeaderKind::Const { value: Some(Constant::Bool(value)), .. } => Some(value.into()),
                _ => None,
            },
            ExprKind::Member { ty: owner, name, .. } => {
                let TypeKind::Named { def, .. } = code.types[*owner].kind else { return None };
                let number =
                    names.def(def).lang?.as_number().filter(|it| self.program.kind(ty) == TyKind::Number(*it))?;
                match name.name.as_str() {
                    "MIN" => Some(*number.range()?.start()),
                    "MAX" => Some(*number.range()?.end()),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn space(&mut self, ty: Ty) -> Rc<Space> {
        self.spaces.entry(ty).or_insert_with(|| Rc::new(space_of(self.program, ty))).clone()
    }
}

fn space_of(program: &dyn Draft, ty: Ty) -> Space {
    let case = |form, name: String, parts: Vec<(Name, Ty)>| {
        let is_never = |(_, ty): &(Name, Ty)| program.kind(*ty) == TyKind::Never && !program.has_error(*ty);
        Case { form, name, is_possible: !parts.iter().any(is_never), parts }
    };
    let unnamed = |types: &[Ty]| types.iter().map(|ty| (Name::default(), *ty)).collect();
    Space::Cases(match program.kind(ty) {
        TyKind::Never if !program.has_error(ty) => Vec::new(),
        TyKind::Never | TyKind::Nil | TyKind::Function(..) => return Space::Unlisted,
        TyKind::Char => return Space::Characters,
        TyKind::Number(number) => return number.range().map_or(Space::Unlisted, Space::Integers),
        TyKind::Bool => ["true", "false"].map(|name| case(Form::Name, name.to_owned(), Vec::new())).into(),
        TyKind::Tuple(elements) => vec![case(Form::Parentheses, String::new(), unnamed(&elements))],
        TyKind::Record(fields) => vec![case(Form::Braces, String::new(), fields.to_vec())],
        TyKind::Union(members) => {
            let form = |member: Ty| if program.kind(member) == TyKind::Nil { Form::Name } else { Form::Member };
            members.iter().map(|member| case(form(*member), program.type_name(*member), unnamed(&[*member]))).collect()
        }
        TyKind::Named(def, args) if program.names().def(def).lang == Some(LangItem::List) => {
            return Space::Lists(args[0]);
        }
        TyKind::Named(def, _) => {
            let name = program.names().def(def).name;
            match &*program.definition(ty) {
                Definition::Interface { .. } | Definition::Primitive => return Space::Unlisted,
                Definition::Struct { fields, .. } => vec![case(Form::Braces, name.to_string(), fields.clone())],
                Definition::Enum(variants) => {
                    let variants = variants.iter().map(|variant| {
                        let form = match variant.shape {
                            VariantShape::Unit => Form::Name,
                            VariantShape::Tuple => Form::Parentheses,
                            VariantShape::Named => Form::Braces,
                        };
                        case(form, format!("{name}::{}", variant.name), variant.fields.clone())
                    });
                    variants.collect()
                }
            }
        }
    })
}

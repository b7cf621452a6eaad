//! Whether patterns cover every value of a type, and if not, one that they miss.

use std::ops::RangeInclusive;

use dino_arena::{Name, deep};
use dino_diagnostics::{Code, Diagnostic, Span};
use dino_nir::{
    Constant, Constructor, DefKind, ExprId, ExprKind, HeaderKind, LangItem, Literal, PatId, PatKind, VariantShape,
};
use rustc_hash::FxHashMap;

use crate::context::Infer;
use crate::items::Member;
use crate::types::{Head, Term};

/// Deciding coverage can take exponential time, so the rows that it may look at are counted.
const MAX_ROWS_VISITED: usize = 20_000_000;

enum Pattern {
    Any,
    /// The case at this position among those of the type, with a pattern for each of its parts.
    Case(usize, Vec<Pattern>),
    Range(RangeInclusive<i128>),
    /// With no alternatives it also stands for a value of a type that has too many to list.
    Or(Vec<Pattern>),
}

/// The patterns still to be matched, the next one last.
type Row<'p> = Vec<&'p Pattern>;

/// One way to be a value of a type: a member, a variant, `true`, or for a tuple or struct the only one.
struct Case {
    name: String,
    shape: VariantShape,
    parts: Vec<(Name, Term)>,
}

struct Coverage<'a, 'n> {
    infer: &'a mut Infer<'n>,
    member: &'a Member,
    place: &'a dyn Fn(Term) -> Term,
    cases: FxHashMap<Term, std::rc::Rc<[Case]>>,
    rows_visited: usize,
}

impl Infer<'_> {
    /// It gives `None` if the type of a pattern is still open.
    pub(super) fn check_coverage(
        &mut self,
        member: &Member,
        patterns: &[PatId],
        subject: Term,
        place: &dyn Fn(Term) -> Term,
        span: Span,
        is_match: bool,
    ) -> Option<Option<Diagnostic>> {
        let mut coverage = Coverage { infer: self, member, place, cases: FxHashMap::default(), rows_visited: 0 };
        let patterns: Vec<Pattern> = patterns.iter().map(|it| coverage.lower(*it, subject)).collect::<Option<_>>()?;
        let missing = coverage.missing(patterns.iter().map(|pattern| vec![pattern]).collect(), vec![subject]);
        if coverage.rows_visited > MAX_ROWS_VISITED {
            let diagnostic = Diagnostic::error(Code::Limit, "these patterns are too intricate to check for coverage");
            return Some(Some(diagnostic.label(span, "in this `match`").help("end it with a `_` arm, or split it")));
        }
        Some(missing.and_then(|mut missing| missing.pop()).map(|case| {
            let (what, help) = match is_match {
                true => ("the `match`", format!("add an arm `{case} => …`")),
                false => ("the pattern", "say what else happens, with `if let`, `let … else` or `match`".to_owned()),
            };
            let case = if case == "_" { "every value".to_owned() } else { format!("`{case}`") };
            Diagnostic::error(Code::NonExhaustive, format!("{what} does not cover {case}"))
                .label(span, format!("the value is `{}`", self.spell(subject)))
                .help(help)
        }))
    }
}

impl Coverage<'_, '_> {
    fn lower(&mut self, pattern: PatId, subject: Term) -> Option<Pattern> {
        let ty = self.infer.store.ground((self.place)(self.member.tables.pats[pattern]))?;
        let covered = self.infer.store.members(ty);
        let is_covered = |member: Term| covered.iter().any(|other| other == member);
        deep(|| match self.infer.store.head(subject) {
            _ if self.infer.store.has_error(ty) => Some(Pattern::Any),
            _ if ty == subject || is_covered(subject) => self.lower_exact(pattern, subject),
            Some(Head::Union) => {
                let members = self.infer.store.args(subject);
                let cases = members.iter().enumerate().filter(|(_, member)| is_covered(**member));
                let cases =
                    cases.map(|(index, member)| Some(Pattern::Case(index, vec![self.lower_exact(pattern, *member)?])));
                Some(Pattern::Or(cases.collect::<Option<_>>()?))
            }
            // A pattern that failed to fit has been reported, and one of type `never` matches nothing.
            _ => Some(if ty == Term::NEVER { Pattern::Or(Vec::new()) } else { Pattern::Any }),
        })
    }

    fn lower_exact(&mut self, pattern: PatId, ty: Term) -> Option<Pattern> {
        let numbered = |parts: &[PatId], rest: Option<u32>, count: usize| -> Vec<(Name, PatId)> {
            let skipped = |written: usize| {
                if rest.is_some_and(|rest| written >= rest as usize) { count - parts.len() } else { 0 }
            };
            parts
                .iter()
                .enumerate()
                .map(|(written, part)| ((written + skipped(written)).to_string().into(), *part))
                .collect()
        };
        let cases = self.cases_of(ty);
        let index_of =
            |variant| if let DefKind::Variant(index) = self.infer.names.def(variant).kind { index as usize } else { 0 };
        let (index, named) = match &self.member.body.code.pats[pattern].kind {
            PatKind::Error(_) | PatKind::Wildcard | PatKind::Bind(_) | PatKind::Nil => return Some(Pattern::Any),
            PatKind::Typed { pattern, .. } => return self.lower(*pattern, ty),
            PatKind::Or(alternatives) => {
                return alternatives.iter().map(|it| self.lower(*it, ty)).collect::<Option<_>>().map(Pattern::Or);
            }
            PatKind::Value(value) => return Some(self.range(Some(*value), Some(*value), true, ty)),
            PatKind::Range { start, end, inclusive } => return Some(self.range(*start, *end, *inclusive, ty)),
            PatKind::Tuple(parts) => (0, numbered(parts, None, parts.len())),
            PatKind::Variant { path, fields, rest } => {
                let index = index_of(path.def);
                (index, numbered(fields.as_deref().unwrap_or_default(), *rest, cases.get(index)?.parts.len()))
            }
            PatKind::Fields { constructor, fields, .. } => {
                let index = if let Some(Constructor::Variant(path)) = constructor { index_of(path.def) } else { 0 };
                (index, fields.iter().map(|(name, part)| (name.name, *part)).collect())
            }
        };
        let parts =
            cases.get(index)?.parts.iter().map(|(name, ty)| match named.iter().find(|(other, _)| other == name) {
                Some((_, part)) => self.lower(*part, *ty),
                None => Some(Pattern::Any),
            });
        Some(Pattern::Case(index, parts.collect::<Option<_>>()?))
    }

    fn range(&self, start: Option<ExprId>, end: Option<ExprId>, inclusive: bool, ty: Term) -> Pattern {
        let start = start.map_or(Some(i128::MIN), |start| self.value(start, ty));
        let end = end.map_or(Some(i128::MAX), |end| Some(self.value(end, ty)? - i128::from(!inclusive)));
        match start.zip(end) {
            Some((value, _)) if ty == Term::BOOL => Pattern::Case(usize::from(value == 0), Vec::new()),
            Some((start, end)) if !values_of(ty).is_empty() => Pattern::Range(start..=end),
            _ => Pattern::Or(Vec::new()),
        }
    }

    fn value(&self, expr: ExprId, ty: Term) -> Option<i128> {
        match &self.member.body.code.exprs[expr].kind {
            ExprKind::Literal(Literal::Int(value, _)) => Some(*value),
            ExprKind::Literal(Literal::Char(value)) => Some(u32::from(*value).into()),
            ExprKind::Literal(Literal::Bool(value)) => Some((*value).into()),
            ExprKind::Const(def) => match self.infer.names.header(*def).kind {
                HeaderKind::Const { value: Some(Constant::Int(value)), .. } => Some(value.into()),
                HeaderKind::Const { value: Some(Constant::Bool(value)), .. } => Some(value.into()),
                _ => None,
            },
            ExprKind::Member { ty: owner, name, .. } => {
                let dino_nir::TypeKind::Named { def, .. } = self.member.body.code.types[*owner].kind else {
                    return None;
                };
                let range = ty
                    .as_number()
                    .filter(|number| self.infer.names.def(def).lang == Some(LangItem::of_number(*number)))?
                    .range()?;
                [("MIN", *range.start()), ("MAX", *range.end())]
                    .into_iter()
                    .find(|(it, _)| name.name == *it)
                    .map(|(_, value)| value)
            }
            _ => None,
        }
    }

    fn cases_of(&mut self, ty: Term) -> std::rc::Rc<[Case]> {
        if let Some(cases) = self.cases.get(&ty) {
            return cases.clone();
        }
        let args = self.infer.store.args(ty);
        let case = |name: &str, shape, parts| Case { name: name.to_owned(), shape, parts };
        let numbered = || args.iter().enumerate().map(|(position, ty)| (position.to_string().into(), *ty)).collect();
        let cases: Vec<Case> = match self.infer.store.head(ty) {
            Some(Head::Bool) => ["true", "false"].map(|name| case(name, VariantShape::Unit, Vec::new())).into(),
            Some(Head::Tuple) => vec![case("", VariantShape::Tuple, numbered())],
            Some(Head::Union) => {
                args.iter().map(|ty| case("", VariantShape::Unit, vec![(Name::default(), *ty)])).collect()
            }
            Some(Head::Record(fields)) => {
                vec![case(
                    "",
                    VariantShape::Named,
                    self.infer.store.field_names(fields).iter().copied().zip(args.iter().copied()).collect(),
                )]
            }
            Some(Head::Named(def)) => {
                let (data, name) = (self.infer.data(def), self.infer.name_of(def));
                let cases = self.infer.fields_of(ty).into_iter().enumerate().map(|(index, parts)| {
                    match data.variants.get(index) {
                        Some(variant) => case(&format!("{name}::{}", variant.name), variant.shape, parts),
                        None => case(&format!("{name} "), VariantShape::Named, parts),
                    }
                });
                cases.collect()
            }
            _ => Vec::new(),
        };
        self.cases.entry(ty).or_insert(cases.into()).clone()
    }

    /// Values, one for each of `types` and the first last, that no row matches.
    fn missing(&mut self, rows: Vec<Row>, mut types: Vec<Term>) -> Option<Vec<String>> {
        self.rows_visited += rows.len() + 1;
        if self.rows_visited > MAX_ROWS_VISITED
            || rows.iter().any(|row| row.iter().all(|it| matches!(it, Pattern::Any)))
        {
            return None;
        }
        let Some(ty) = types.pop() else { return Some(Vec::new()) };
        let (mut any, mut ranges, mut by_case) = (Vec::new(), Vec::new(), FxHashMap::<usize, Vec<Row>>::default());
        let mut rows = rows;
        while let Some(mut row) = rows.pop() {
            match row.pop()? {
                Pattern::Any => any.push(row),
                Pattern::Range(range) => ranges.push((range, row)),
                Pattern::Or(alternatives) => rows.extend(alternatives.iter().map(|it| [&row[..], &[it]].concat())),
                Pattern::Case(index, parts) => {
                    by_case.entry(*index).or_default().push(row.into_iter().chain(parts.iter().rev()).collect())
                }
            }
        }
        deep(|| match self.cases_of(ty) {
            _ if ty == Term::NEVER => None,
            cases if cases.is_empty() && self.infer.store.head(ty).is_some_and(|head| self.is_enum(head)) => None,
            cases if cases.is_empty() => self.missing_value(ty, any, &ranges, types),
            cases => self.missing_case(&cases, any, by_case, types),
        })
    }

    fn is_enum(&self, head: Head) -> bool {
        matches!(head, Head::Named(def) if self.infer.names.def(def).kind == DefKind::Enum)
    }

    fn missing_case(
        &mut self,
        cases: &[Case],
        any: Vec<Row>,
        mut by_case: FxHashMap<usize, Vec<Row>>,
        types: Vec<Term>,
    ) -> Option<Vec<String>> {
        let possible =
            || cases.iter().enumerate().filter(|(_, case)| case.parts.iter().all(|(_, ty)| *ty != Term::NEVER));
        if let Some((_, unmatched)) = possible().find(|(index, _)| !by_case.contains_key(index)) {
            let mut values = self.missing(any, types)?;
            let parts = vec!["_".to_owned(); unmatched.parts.len()];
            values.push(if by_case.is_empty() { "_".to_owned() } else { self.spell(unmatched, parts) });
            return Some(values);
        }
        possible().find_map(|(index, case)| {
            let mut rows = by_case.remove(&index).unwrap_or_default();
            rows.extend(
                any.iter().map(|row| row.iter().copied().chain(case.parts.iter().map(|_| &Pattern::Any)).collect()),
            );
            let mut values =
                self.missing(rows, types.iter().copied().chain(case.parts.iter().rev().map(|(_, ty)| *ty)).collect())?;
            let parts = values.drain(types.len()..).rev().collect();
            values.push(self.spell(case, parts));
            Some(values)
        })
    }

    fn missing_value(
        &mut self,
        ty: Term,
        any: Vec<Row>,
        ranges: &[(&RangeInclusive<i128>, Row)],
        types: Vec<Term>,
    ) -> Option<Vec<String>> {
        // Between two neighbouring edges of ranges, every value matches the same rows.
        let domain = values_of(ty);
        let edges = ranges.iter().flat_map(|(range, _)| [*range.start(), range.end().saturating_add(1)]);
        let mut samples: Vec<i128> = domain.iter().map(|part| *part.start()).chain(edges).collect();
        samples.retain(|sample| domain.iter().any(|part| part.contains(sample)));
        samples.sort_unstable();
        samples.dedup();
        let rows_at = |sample: &i128| {
            ranges.iter().filter(|(range, _)| range.contains(sample)).map(|(_, row)| row.clone()).collect::<Vec<_>>()
        };
        let uncovered = samples.iter().find(|sample| ranges.iter().all(|(range, _)| !range.contains(sample)));
        if uncovered.is_some() || samples.is_empty() {
            let mut values = self.missing(any, types)?;
            let is_small = domain.iter().all(|part| part.end() - part.start() < 256) && !ranges.is_empty();
            values.push(uncovered.filter(|_| is_small).map_or_else(|| "_".to_owned(), i128::to_string));
            return Some(values);
        }
        samples.iter().find_map(|sample| {
            let mut values = self.missing([rows_at(sample), any.clone()].concat(), types.clone())?;
            let character = u32::try_from(*sample).ok().and_then(char::from_u32).filter(|_| ty == Term::CHAR);
            values.push(character.map_or_else(|| sample.to_string(), |character| format!("{character:?}")));
            Some(values)
        })
    }

    fn spell(&self, case: &Case, mut parts: Vec<String>) -> String {
        match (case.shape, &case.parts[..]) {
            (VariantShape::Unit, [(_, Term::NIL)]) => "nil".to_owned(),
            (VariantShape::Unit, [(_, member)]) if parts[0] == "_" => format!("_: {}", self.infer.spell(*member)),
            (VariantShape::Unit, _) => parts.pop().unwrap_or_else(|| case.name.clone()),
            (VariantShape::Tuple, _) => format!("{}({})", case.name, parts.join(", ")),
            (VariantShape::Named, fields) => {
                let tested = fields.iter().zip(parts).filter(|(_, part)| part != "_");
                let fields: Vec<String> =
                    tested.map(|((name, _), part)| format!("{name}: {part}")).chain(["..".to_owned()]).collect();
                format!(
                    "{}{}{{{}}}",
                    case.name.trim_end(),
                    if case.name.is_empty() { "" } else { " " },
                    fields.join(", ")
                )
            }
        }
    }
}

/// The values of a type that range patterns can cover.
fn values_of(ty: Term) -> Vec<RangeInclusive<i128>> {
    match ty {
        Term::CHAR => vec![0..=0xd7ff, 0xe000..=0x10_ffff],
        _ => ty.as_number().and_then(|number| number.range()).into_iter().collect(),
    }
}

//! Patterns, and the variables that they bind.

use dino_arena::{Name, deep};
use dino_diagnostics::{Code, Diagnostic, Span};
use dino_nir::*;
use dino_syntax::ast::{self, PatternKind};
use smallvec::SmallVec;

use super::expr::literal;
use super::{Lowerer, idents};
use crate::errors::duplicate;
use crate::paths::Value;
use crate::scopes::{Miss, Wanted, Within};

/// The variables of one pattern, or of one list of parameters.
#[derive(Default)]
pub(super) struct Bindings {
    /// The alternatives of `p | q` share these.
    locals: SmallVec<[(Name, LocalId); 4]>,
    /// What has been bound so far, leaving out earlier alternatives.
    bound: SmallVec<[(Ident, LocalId); 4]>,
}

impl Bindings {
    pub fn into_locals(self) -> impl Iterator<Item = LocalId> {
        self.locals.into_iter().map(|(_, local)| local)
    }
}

/// Lowers one pattern, or one list of parameters.
pub(super) struct Patterns<'l, 'a> {
    pub bindings: Bindings,
    lowerer: &'l mut Lowerer<'a>,
    file: &'a ast::File,
}

impl<'l, 'a> Patterns<'l, 'a> {
    pub fn new(lowerer: &'l mut Lowerer<'a>) -> Self {
        Self { bindings: Bindings::default(), file: lowerer.file, lowerer }
    }

    pub fn parameter(&mut self, param: &ast::Param) -> PatId {
        match param.kind {
            ast::ParamKind::Pattern(pattern) => self.pattern(pattern),
            ast::ParamKind::Receiver(span) => {
                let kind = self.bind(Ident { name: Name::from("self"), span });
                self.lowerer.add_pat(kind, span)
            }
        }
    }

    pub fn pattern(&mut self, id: ast::PatternId) -> PatId {
        let ast::Pattern { kind, span } = &self.file[id];
        if let PatternKind::Parenthesized(inner) = kind {
            return deep(|| self.pattern(*inner));
        }
        // The variable of `..rest` is at its name.
        let span = if let PatternKind::Rest(Some(name)) = kind { self.file[*name].span } else { *span };
        let before = self.bindings.bound.len();
        let kind = deep(|| self.pattern_kind(kind, span));
        let error = || PatKind::Error(self.bindings.bound[before..].iter().map(|(_, local)| *local).collect());
        let kind = kind.unwrap_or_else(error);
        self.lowerer.add_pat(kind, span)
    }

    /// `None` is an error that has been reported.
    fn pattern_kind(&mut self, kind: &PatternKind, span: Span) -> Option<PatKind> {
        Some(match kind {
            PatternKind::Error | PatternKind::Parenthesized(_) => return None,
            PatternKind::Wildcard => PatKind::Wildcard,
            PatternKind::Name(name) => match self.lowerer.names.constant_or_variant(*name)? {
                Some(def) => self.named_pattern(Value::Item(def), &lone_path(*name))?,
                None => self.bind(*name),
            },
            PatternKind::Path(path) => {
                let value = self.lowerer.names.needed_value(&idents(path), Role::Operand, Wanted::Constant)?;
                self.named_pattern(value, path)?
            }
            PatternKind::Literal(pattern) => match literal(&pattern.literal, pattern.negative) {
                Literal::Nil => PatKind::Nil,
                value => PatKind::Value(self.lowerer.add_expr(ExprKind::Literal(value), span)),
            },
            PatternKind::Range { start, end, inclusive, .. } => {
                let [start, end] = [start, end].map(|end| end.map(|end| self.range_end(end)));
                PatKind::Range { start, end, inclusive: *inclusive }
            }
            PatternKind::Tuple(parts) => PatKind::Tuple(self.patterns(parts)),
            PatternKind::List(parts) => {
                let elements = self.patterns(parts);
                PatKind::List { elements, rest: self.rest_among(parts)? }
            }
            PatternKind::Rest(name) => match name.map(|name| &self.file[name].kind) {
                Some(PatternKind::Name(name)) => self.bind(*name),
                _ => PatKind::Wildcard,
            },
            PatternKind::Variant { path, elements } => {
                let written = elements.items.iter().copied().filter(|part| !self.is_rest(*part));
                let fields = self.patterns(&Vec::from_iter(written));
                let path = self.tuple_variant(path).filter(|_| !elements.broken)?;
                PatKind::Variant { path, fields: Some(fields), rest: self.rest_among(&elements.items)? }
            }
            PatternKind::Fields { path, fields, rest } => {
                let lower = |field: &ast::FieldPattern| (field.name, self.pattern(field.pattern));
                let lowered: Vec<_> = fields.items.iter().map(lower).collect();
                let constructor = match path {
                    Some(path) => Some(self.lowerer.constructor(path)?),
                    None => None,
                };
                let distinct = self.lowerer.distinct(lowered, "matched");
                let is_whole = !fields.broken && distinct.len() == fields.items.len();
                is_whole.then_some(PatKind::Fields { constructor, fields: distinct, rest: rest.is_some() })?
            }
            PatternKind::Typed { name, ty } => {
                let inner = name.map_or(PatKind::Wildcard, |name| self.bind(name));
                PatKind::Typed {
                    pattern: self.lowerer.add_pat(inner, name.map_or(span, |name| name.span)),
                    ty: self.lowerer.ty(*ty),
                }
            }
            PatternKind::Or(alternatives) => self.alternatives(alternatives)?,
        })
    }

    fn patterns(&mut self, parts: &[ast::PatternId]) -> Vec<PatId> {
        parts.iter().map(|part| self.pattern(*part)).collect()
    }

    fn is_rest(&self, part: ast::PatternId) -> bool {
        matches!(self.file[part].kind, PatternKind::Rest(_))
    }

    /// The position of the `..`, if there is one. Several are an error, which the parser has reported.
    fn rest_among(&self, parts: &[ast::PatternId]) -> Option<Option<u32>> {
        let mut rests = (0..).zip(parts).filter(|(_, part)| self.is_rest(**part)).map(|(position, _)| position);
        Some(rests.next()).filter(|_| rests.next().is_none())
    }

    fn bind(&mut self, name: Ident) -> PatKind {
        if let Some((first, _)) = self.bindings.bound.iter().find(|(bound, _)| bound.name == name.name) {
            self.lowerer.cx.errors.report_once(duplicate(name, first.span, "bound"));
            return PatKind::Error(Vec::new());
        }
        let shared = self.bindings.locals.iter().find(|(known, _)| *known == name.name).map(|(_, local)| *local);
        let local = shared.unwrap_or_else(|| self.lowerer.names.new_variable(&mut self.lowerer.code, name));
        self.bindings.locals.extend(shared.is_none().then_some((name.name, local)));
        self.bindings.bound.push((name, local));
        PatKind::Bind(local)
    }

    fn alternatives(&mut self, alternatives: &[ast::PatternId]) -> Option<PatKind> {
        let before = self.bindings.bound.len();
        let mut all: Vec<(Ident, LocalId)> = Vec::new();
        let mut lowered = Vec::new();
        for alternative in alternatives {
            let pattern = self.pattern(*alternative);
            let own: Vec<_> = self.bindings.bound.drain(before..).collect();
            let new = own.iter().filter(|(_, local)| all.iter().all(|(_, known)| known != local));
            all.extend(new.copied().collect::<Vec<_>>());
            lowered.push((pattern, own));
        }
        self.bindings.bound.extend(all.iter().copied());
        let Some((pattern, own)) = lowered.iter().find(|(_, own)| own.len() < all.len()) else {
            return Some(PatKind::Or(lowered.into_iter().map(|(pattern, _)| pattern).collect()));
        };
        let (name, _) = all.iter().find(|(_, local)| own.iter().all(|(_, bound)| bound != local))?;
        let help = match name.name.starts_with(char::is_uppercase) {
            true => "if it is meant as a variant, write its enum before it, as in `Enum::Variant`",
            false => "bind the same names in each alternative, or write separate arms",
        };
        self.lowerer.report(
            Diagnostic::error(Code::UnresolvedName, format!("`{}` is not bound in every alternative", name.name))
                .label(self.lowerer.code.pats[*pattern].span, format!("this does not bind `{}`", name.name))
                .label(name.span, "bound here")
                .help(help),
        );
        None
    }

    fn named_pattern(&mut self, value: Value, path: &ast::Path) -> Option<PatKind> {
        match self.lowerer.value_expr(value, path) {
            ExprKind::Variant(path) => Some(PatKind::Variant { path, fields: None, rest: None }),
            kind => Some(PatKind::Value(self.pattern_constant(kind, path.span)?)),
        }
    }

    fn range_end(&mut self, end: ast::PatternId) -> ExprId {
        let ast::Pattern { kind, span } = &self.file[end];
        let mut named = |path: &ast::Path| {
            let value = self.lowerer.names.needed_value(&idents(path), Role::Operand, Wanted::Constant)?;
            let kind = self.lowerer.value_expr(value, path);
            self.pattern_constant(kind, *span)
        };
        let constant = match kind {
            PatternKind::Name(name) => named(&lone_path(*name)),
            PatternKind::Path(path) => named(path),
            PatternKind::Literal(it) => {
                Some(self.lowerer.add_expr(ExprKind::Literal(literal(&it.literal, it.negative)), *span))
            }
            _ => None,
        };
        constant.unwrap_or_else(|| self.lowerer.add_expr(ExprKind::Error, *span))
    }

    fn pattern_constant(&mut self, kind: ExprKind, span: Span) -> Option<ExprId> {
        match kind {
            ExprKind::Const(_) | ExprKind::Member { .. } => return Some(self.lowerer.add_expr(kind, span)),
            ExprKind::Error => {}
            _ => self.lowerer.report(
                Diagnostic::error(Code::TypeMismatch, "a pattern can only compare with a constant")
                    .label(span, "not a constant")
                    .help("bind a name and test it in a guard: `x if x == …`"),
            ),
        }
        None
    }

    fn tuple_variant(&mut self, path: &ast::Path) -> Option<VariantPath> {
        let names = idents(path);
        let value = match names[..] {
            [name] => self.lowerer.names.constant_or_variant(name)?.map(Value::Item),
            _ => Some(self.lowerer.names.needed_value(&names, Role::Operand, Wanted::Variant)?),
        };
        let Some(value) = value.filter(|value| self.lowerer.is_variant(value)) else {
            let within = Within::Scope(self.lowerer.names.place());
            return self.lowerer.names.found(Err(Miss::NotFound {
                within,
                name: names[names.len() - 1],
                wanted: Wanted::Variant,
            }));
        };
        match self.lowerer.value_expr(value, path) {
            ExprKind::Variant(path) => Some(path),
            _ => None,
        }
    }
}

fn lone_path(name: Ident) -> ast::Path {
    ast::Path { segments: vec![ast::PathSegment { name, type_args: None }], span: name.span }
}

//! Patterns, and the variables that they bind.

use dino_arena::{Name, deep};
use dino_diagnostics::{Code, Diagnostic, Span};
use dino_nir::*;
use dino_syntax::ast::{self, PatternKind};
use smallvec::SmallVec;

use super::expr::literal;
use super::{Lowerer, idents};
use crate::definitions::ident;
use crate::errors::duplicate;
use crate::paths::Value;
use crate::scopes::{Miss, Wanted};

/// The variables of one pattern, or of one list of parameters.
#[derive(Default)]
pub(super) struct Bindings {
    /// The alternatives of `p | q` share these.
    locals: SmallVec<[(Name, LocalId); 4]>,
    /// What has been bound so far, leaving out earlier alternatives.
    bound: SmallVec<[(Ident, LocalId); 4]>,
}

impl Lowerer<'_> {
    /// Lowers a pattern, and opens a scope with its variables.
    pub(super) fn binding_pattern(&mut self, pattern: ast::PatternId) -> (PatId, ScId) {
        let (pattern, bindings) = self.unopened_pattern(pattern);
        (pattern, self.open_bindings(bindings))
    }

    /// Lowers a pattern whose variables are not visible yet.
    pub(super) fn unopened_pattern(&mut self, pattern: ast::PatternId) -> (PatId, Bindings) {
        let mut bindings = Bindings::default();
        (self.pattern(pattern, &mut bindings), bindings)
    }

    pub(super) fn open_bindings(&mut self, bindings: Bindings) -> ScId {
        let locals = self.declare(bindings);
        self.open_scope(ScopeKind::BlockVars(locals))
    }

    /// The name of `let name;`, which binds whatever else it may mean.
    pub(super) fn plain_binding(&mut self, name: Ident) -> (PatId, ScId) {
        let local = self.new_variable(name);
        self.make_visible(local);
        (self.add_pat(PatKind::Bind(local), name.span), self.open_scope(ScopeKind::BlockVars(vec![local])))
    }

    /// Lowers the patterns of a function's or closure's parameters, and opens its scope.
    pub(super) fn parameters(&mut self, params: &[ast::Param], type_params: Vec<Name>) -> Vec<PatId> {
        let mut bindings = Bindings::default();
        let mut lower = |param: &ast::Param| match param.kind {
            ast::ParamKind::Pattern(pattern) => self.pattern(pattern, &mut bindings),
            ast::ParamKind::Receiver(span) => {
                let kind = self.bind(Ident { name: Name::from("self"), span }, &mut bindings);
                self.add_pat(kind, span)
            }
        };
        let patterns = params.iter().map(&mut lower).collect();
        let params = self.declare(bindings);
        self.open_scope(ScopeKind::Function { type_params, params });
        patterns
    }

    pub(super) fn add_pat(&mut self, kind: PatKind, span: Span) -> PatId {
        self.code.pats.alloc(Pat { kind, span })
    }

    fn declare(&mut self, bindings: Bindings) -> Vec<LocalId> {
        bindings.locals.into_iter().map(|(_, local)| local).inspect(|local| self.make_visible(*local)).collect()
    }

    fn pattern(&mut self, id: ast::PatternId, bindings: &mut Bindings) -> PatId {
        let ast::Pattern { kind, span } = &self.file[id];
        if let PatternKind::Parenthesized(inner) = kind {
            return deep(|| self.pattern(*inner, bindings));
        }
        // The variable of `..rest` is at its name.
        let span = if let PatternKind::Rest(Some(name)) = kind { self.file[*name].span } else { *span };
        let before = bindings.bound.len();
        let kind = deep(|| self.pattern_kind(kind, span, bindings));
        let error = || PatKind::Error(bindings.bound[before..].iter().map(|(_, local)| *local).collect());
        self.add_pat(kind.unwrap_or_else(error), span)
    }

    /// `None` is an error that has been reported.
    fn pattern_kind(&mut self, kind: &PatternKind, span: Span, bindings: &mut Bindings) -> Option<PatKind> {
        Some(match kind {
            PatternKind::Error | PatternKind::Parenthesized(_) => return None,
            PatternKind::Wildcard => PatKind::Wildcard,
            PatternKind::Name(name) => match self.constant_or_variant(ident(*name))? {
                Some(def) => self.named_pattern(Value::Item(def), &lone_path(*name))?,
                None => self.bind(ident(*name), bindings),
            },
            PatternKind::Path(path) => {
                let value = self.found(self.value(&idents(path), Role::Operand, Wanted::Constant))?;
                self.named_pattern(value, path)?
            }
            PatternKind::Literal(pattern) => match literal(&pattern.literal, pattern.negative) {
                Literal::Nil => PatKind::Nil,
                value => PatKind::Value(self.add_expr(ExprKind::Literal(value), span)),
            },
            PatternKind::Range { start, end, inclusive, .. } => {
                let [start, end] = [start, end].map(|end| end.map(|end| self.range_end(end)));
                PatKind::Range { start, end, inclusive: *inclusive }
            }
            PatternKind::Tuple(parts) => PatKind::Tuple(self.patterns(parts, bindings)),
            PatternKind::List(parts) => {
                let elements = self.patterns(parts, bindings);
                PatKind::List { elements, rest: self.rest_among(parts)? }
            }
            PatternKind::Rest(name) => match name.map(|name| &self.file[name].kind) {
                Some(PatternKind::Name(name)) => self.bind(ident(*name), bindings),
                _ => PatKind::Wildcard,
            },
            PatternKind::Variant { path, elements } => {
                let written = elements.items.iter().copied().filter(|part| !self.is_rest(*part));
                let fields = self.patterns(&Vec::from_iter(written), bindings);
                let path = self.tuple_variant(path).filter(|_| !elements.broken)?;
                PatKind::Variant { path, fields: Some(fields), rest: self.rest_among(&elements.items)? }
            }
            PatternKind::Fields { path, fields, rest } => {
                let lower = |field: &ast::FieldPattern| (ident(field.name), self.pattern(field.pattern, bindings));
                let lowered: Vec<_> = fields.items.iter().map(lower).collect();
                let constructor = match path {
                    Some(path) => Some(self.constructor(path)?),
                    None => None,
                };
                let distinct = self.distinct(lowered, "matched");
                let is_whole = !fields.broken && distinct.len() == fields.items.len();
                is_whole.then_some(PatKind::Fields { constructor, fields: distinct, rest: rest.is_some() })?
            }
            PatternKind::Typed { name, ty } => {
                let inner = name.map_or(PatKind::Wildcard, |name| self.bind(ident(name), bindings));
                PatKind::Typed { pattern: self.add_pat(inner, name.map_or(span, |name| name.span)), ty: self.ty(*ty) }
            }
            PatternKind::Or(alternatives) => self.alternatives(alternatives, bindings)?,
        })
    }

    fn patterns(&mut self, parts: &[ast::PatternId], bindings: &mut Bindings) -> Vec<PatId> {
        parts.iter().map(|part| self.pattern(*part, bindings)).collect()
    }

    fn is_rest(&self, part: ast::PatternId) -> bool {
        matches!(self.file[part].kind, PatternKind::Rest(_))
    }

    /// The position of the `..`, if there is one. Several are an error, which the parser has reported.
    fn rest_among(&self, parts: &[ast::PatternId]) -> Option<Option<u32>> {
        let mut rests = (0..).zip(parts).filter(|(_, part)| self.is_rest(**part)).map(|(position, _)| position);
        Some(rests.next()).filter(|_| rests.next().is_none())
    }

    fn bind(&mut self, name: Ident, bindings: &mut Bindings) -> PatKind {
        if let Some((first, _)) = bindings.bound.iter().find(|(bound, _)| bound.name == name.name) {
            self.cx.errors.report_once(duplicate(name, first.span, "bound"));
            return PatKind::Error(Vec::new());
        }
        let shared = bindings.locals.iter().find(|(known, _)| *known == name.name).map(|(_, local)| *local);
        let local = shared.unwrap_or_else(|| self.new_variable(name));
        bindings.locals.extend(shared.is_none().then_some((name.name, local)));
        bindings.bound.push((name, local));
        PatKind::Bind(local)
    }

    fn alternatives(&mut self, alternatives: &[ast::PatternId], bindings: &mut Bindings) -> Option<PatKind> {
        let before = bindings.bound.len();
        let mut all: Vec<(Ident, LocalId)> = Vec::new();
        let mut lowered = Vec::new();
        for alternative in alternatives {
            let pattern = self.pattern(*alternative, bindings);
            let own: Vec<_> = bindings.bound.drain(before..).collect();
            let new = own.iter().filter(|(_, local)| all.iter().all(|(_, known)| known != local));
            all.extend(new.copied().collect::<Vec<_>>());
            lowered.push((pattern, own));
        }
        bindings.bound.extend(all.iter().copied());
        let Some((pattern, own)) = lowered.iter().find(|(_, own)| own.len() < all.len()) else {
            return Some(PatKind::Or(lowered.into_iter().map(|(pattern, _)| pattern).collect()));
        };
        let (name, _) = all.iter().find(|(_, local)| own.iter().all(|(_, bound)| bound != local))?;
        let help = match name.name.starts_with(char::is_uppercase) {
            true => "if it is meant as a variant, write its enum before it, as in `Enum::Variant`",
            false => "bind the same names in each alternative, or write separate arms",
        };
        self.report(
            Diagnostic::error(Code::UnresolvedName, format!("`{}` is not bound in every alternative", name.name))
                .label(self.code.pats[*pattern].span, format!("this does not bind `{}`", name.name))
                .label(name.span, "bound here")
                .help(help),
        );
        None
    }

    /// What a lone name matches; `Some(None)` if it binds.
    fn constant_or_variant(&self, name: Ident) -> Option<Option<DefId>> {
        let is_matched = |def: &DefId| self.cx.defs.def(*def).kind != DefKind::Global;
        match self.cx.lookups.lexical(self.place(), name.name, Namespace::Variables) {
            // A name goes on binding when a wildcard comes to supply a new constant of `std`.
            Ok(found)
                if found.by_wildcard
                    && self.cx.defs.are_additions(&found.defs)
                    && self.cx.defs.def(found.defs[0]).kind == DefKind::Const =>
            {
                Some(None)
            }
            Ok(found) if found.defs.iter().any(is_matched) => {
                self.assume_names(&[name], Role::Pattern, found.defs.clone());
                self.found(found.single(name))
            }
            // A broken import is needed only by a name that is written like a constant.
            Err(miss) if name.name.starts_with(char::is_uppercase) => self.found(Err(miss)),
            _ => Some(None),
        }
    }

    fn named_pattern(&mut self, value: Value, path: &ast::Path) -> Option<PatKind> {
        match self.value_expr(value, path) {
            ExprKind::Variant(path) => Some(PatKind::Variant { path, fields: None, rest: None }),
            kind => Some(PatKind::Value(self.pattern_constant(kind, path.span)?)),
        }
    }

    fn range_end(&mut self, end: ast::PatternId) -> ExprId {
        let ast::Pattern { kind, span } = &self.file[end];
        let mut named = |path: &ast::Path| {
            let value = self.found(self.value(&idents(path), Role::Operand, Wanted::Constant))?;
            let kind = self.value_expr(value, path);
            self.pattern_constant(kind, *span)
        };
        let constant = match kind {
            PatternKind::Name(name) => named(&lone_path(*name)),
            PatternKind::Path(path) => named(path),
            PatternKind::Literal(it) => {
                Some(self.add_expr(ExprKind::Literal(literal(&it.literal, it.negative)), *span))
            }
            _ => None,
        };
        constant.unwrap_or_else(|| self.add_expr(ExprKind::Error, *span))
    }

    fn pattern_constant(&mut self, kind: ExprKind, span: Span) -> Option<ExprId> {
        match kind {
            ExprKind::Const(_) | ExprKind::Member { .. } => return Some(self.add_expr(kind, span)),
            ExprKind::Error => {}
            _ => self.report(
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
            [name] => self.constant_or_variant(name)?.map(Value::Item),
            _ => Some(self.found(self.value(&names, Role::Operand, Wanted::Variant))?),
        };
        let Some(value) = value.filter(|value| self.is_variant(value)) else {
            let within = crate::scopes::Within::Scope(self.place());
            return self.found(Err(Miss::NotFound { within, name: names[names.len() - 1], wanted: Wanted::Variant }));
        };
        match self.value_expr(value, path) {
            ExprKind::Variant(path) => Some(path),
            _ => None,
        }
    }
}

fn lone_path(name: ast::Ident) -> ast::Path {
    ast::Path { segments: vec![ast::PathSegment { name, type_args: None }], span: name.span }
}

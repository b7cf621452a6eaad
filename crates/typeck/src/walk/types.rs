//! Written types.

use dino_arena::deep;
use dino_diagnostics::{Code, Diagnostic, Span};
use dino_nir::{DefId, DefKind, ExprId, HeaderKind, Ident, Signature, TypeId, TypeKind};

use super::{Scope, Walker};
use crate::count;
use crate::solve::{Access, Goal};
use crate::types::{Head, Term, Terms};

/// What `{x: A, ..}` becomes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rows {
    /// A type of its own, which is only tried against others.
    AsTypes,
    /// A variable that must have the fields.
    AsRequirements,
}

/// An alias that is being expanded, and the variable that stands for it inside itself.
#[derive(Clone)]
pub struct Expansion {
    alias: DefId,
    args: Terms,
    itself: Term,
}

impl Walker<'_, '_> {
    pub fn params(&mut self, signature: &Signature) -> Terms {
        let lower = |(position, param): (usize, &dino_nir::SignatureParam)| {
            let ty = match param.ty {
                Some(ty) => self.lower(ty),
                None if signature.has_self && position == 0 => self.scope.owner,
                None if signature.link.is_some() => self.error(
                    Diagnostic::error(Code::TypeMismatch, "a parameter of an `extern` function has no type")
                        .label(param.span, "there is no body to infer it from"),
                ),
                None => self.infer.store.fresh(),
            };
            if let Some(local) = param.local {
                self.tables.locals[local] = ty;
            }
            self.inputs.push(ty);
            ty
        };
        signature.params.iter().enumerate().map(lower).collect()
    }

    pub fn lower(&mut self, ty: TypeId) -> Term {
        let span = self.code.types[ty].span;
        deep(|| match &self.code.types[ty].kind {
            TypeKind::Error => Term::ERROR,
            TypeKind::Infer => self.infer.store.fresh(),
            TypeKind::Never => Term::NEVER,
            TypeKind::Nil => Term::NIL,
            TypeKind::Param(index) => self.scope.generics.get(*index as usize).copied().unwrap_or(Term::ERROR),
            TypeKind::SelfType => self.scope.owner,
            TypeKind::Named { def, args } => self.lower_named(*def, args, span),
            TypeKind::Tuple(elements) => self.lower_with(Head::Tuple, elements),
            TypeKind::List(element) => self.lower_with(self.infer.lang.list, &[*element]),
            TypeKind::Record { fields, open } => self.lower_record(fields, *open),
            TypeKind::Union(members) => {
                let members = self.lower_all(members);
                self.infer.store.union(members)
            }
            TypeKind::Function { params, result } => {
                let (params, result) = (self.lower_all(params), result.map_or(Term::UNIT, |result| self.lower(result)));
                self.infer.store.function(&params, result)
            }
            TypeKind::TypeOf(operand) => self.type_of(*operand),
        })
    }

    pub fn expand_alias(&mut self, alias: DefId, args: &[Term], span: Span) -> Term {
        if let Some(expanded) = self.infer.items.aliases.get(&alias) {
            return *expanded;
        }
        let def = self.infer.names.def(alias);
        let endless = || {
            Diagnostic::error(Code::InfiniteType, format!("`{}` contains itself", def.name))
                .label(def.span, "it can never be written out")
                .help("an alias can be recursive, with the same arguments, through a record, struct, enum, list, map or set")
        };
        if let Some(outer) = self.expanding.iter().find(|outer| outer.alias == alias) {
            return if outer.args[..] == *args { outer.itself } else { self.error(endless()) };
        }
        let header = self.infer.names.header(alias);
        let HeaderKind::Alias(ty) = header.kind else { return Term::ERROR };
        let itself = self.infer.store.fresh();
        let scope = Scope { item: alias, generics: args.into(), owner: Term::ERROR };
        let mut inner = Walker::for_header(self.infer, scope, &header.code, self.rows);
        inner.flow.guard = self.flow.guard;
        inner.expanding = std::mem::take(&mut self.expanding);
        inner.expanding.push(Expansion { alias, args: args.into(), itself });
        let mut expanded = inner.lower(ty);
        inner.expanding.pop();
        let saw_row = inner.saw_row;
        self.expanding = inner.expanding;
        self.saw_row |= saw_row;
        if self.infer.store.holds_inline(expanded, itself) {
            expanded = self.error(endless());
        }
        self.infer.store.bind(itself, expanded, span);
        let ground = self.infer.store.ground(expanded);
        if let Some(ground) = ground.filter(|_| args.is_empty() && !saw_row && self.is_surely_live()) {
            self.infer.items.aliases.insert(alias, ground);
        }
        ground.unwrap_or(expanded)
    }

    pub(super) fn lower_all(&mut self, types: &[TypeId]) -> Terms {
        types.iter().map(|ty| self.lower(*ty)).collect()
    }

    /// A struct or enum with all its arguments open.
    pub(super) fn open_named(&mut self, def: DefId, span: Span) -> Term {
        self.lower_named(def, &[], span)
    }

    fn lower_with(&mut self, head: Head, args: &[TypeId]) -> Term {
        let args = self.lower_all(args);
        self.infer.store.con(head, args)
    }

    fn lower_named(&mut self, def: DefId, written: &[TypeId], span: Span) -> Term {
        let generics = self.infer.names.header(def).generics.len();
        let args: Terms = match written.len() {
            0 => (0..generics).map(|_| self.infer.store.fresh()).collect(),
            given if given == generics => self.lower_all(written),
            given => {
                let message = format!("`{}` takes {}", self.infer.name_of(def), count(generics, "type argument"));
                let diagnostic = Diagnostic::error(Code::WrongArgumentCount, message);
                return self.error(diagnostic.label(span, format!("it is given {given}")));
            }
        };
        match self.infer.names.def(def).kind {
            DefKind::Alias => self.expand_alias(def, &args, span),
            _ => self.infer.named_type(def, &args),
        }
    }

    fn lower_record(&mut self, fields: &[(Ident, TypeId)], open: bool) -> Term {
        let types: Vec<_> = fields.iter().map(|(name, ty)| (name.name, self.lower(*ty))).collect();
        self.saw_row |= open;
        if !open || self.rows == Rows::AsTypes {
            return self.infer.store.record(if open { Head::Row } else { Head::Record }, types);
        }
        let record = self.infer.store.patient();
        for ((name, _), (_, ty)) in fields.iter().zip(types) {
            let at = self.at(name.span);
            self.require(Goal::Field(name.name, Access::Pattern), &[record], &[ty], at);
        }
        record
    }

    fn type_of(&mut self, operand: ExprId) -> Term {
        let (flow, runs) = (self.flow.clone(), std::mem::replace(&mut self.runs, false));
        self.flow.unassigned.clear();
        let value = self.infer_expr(operand);
        let ty = if self.infer.store.resolve(value) == Term::NIL {
            value
        } else {
            self.first_value(value, false, self.span(operand))
        };
        (self.flow, self.runs) = (flow, runs);
        ty
    }
}

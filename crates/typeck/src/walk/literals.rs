//! Values that are written out: numbers, tuples, collections, records, structs and ranges.

use dino_diagnostics::{Code, Diagnostic, Span};
use dino_nir::{Constructor, DefKind, ExprId, ExprKind, Ident, LangItem, Literal, Number, VariantPath};

use super::control::Sink;
use super::{CheckKind, Walker};
use crate::items::Fields;
use crate::solve::{Goal, How, Target};
use crate::types::{Args, Head, NumberSet, Term, Terms};

/// A struct, or a variant of an enum, at some type.
pub struct Shaped {
    pub ty: Term,
    pub data: std::rc::Rc<crate::items::Data>,
    pub variant: Option<usize>,
}

impl Shaped {
    pub fn fields(&self) -> Option<&Fields> {
        self.variant.map_or(self.data.struct_fields(), |index| self.data.variants.get(index).map(|it| &it.fields))
    }
}

impl Walker<'_, '_> {
    pub(super) fn literal(&mut self, literal: &Literal, span: Span) -> Term {
        let mut number =
            |suffix: Option<Number>, types| suffix.map_or_else(|| self.infer.store.literal(types), Term::number);
        match *literal {
            Literal::Nil => Term::NIL,
            Literal::Bool(_) => Term::BOOL,
            Literal::Char(_) => Term::CHAR,
            Literal::Str(_) => self.infer.lang.str,
            Literal::Bytes(_) => self.infer.lang.bstr,
            Literal::Imaginary(_) => Term::number(Number::Complex),
            Literal::Int(value, suffix) => {
                let ty = number(suffix, NumberSet::ALL);
                if !(0..=i8::MAX.into()).contains(&value) {
                    self.check(CheckKind::Integer(value), &[ty], span);
                }
                ty
            }
            Literal::Real(value, suffix) => {
                let ty = number(suffix, NumberSet::FRACTIONAL);
                if (value as f32).is_infinite() {
                    self.check(CheckKind::Real(value), &[ty], span);
                }
                ty
            }
        }
    }

    /// The type of a new place for a value, which may still turn out to be a union that holds it.
    pub(super) fn widenable(&mut self, value: Term, span: Span) -> Term {
        let place = self.infer.store.fresh();
        self.convert(value, place, span, None);
        place
    }

    pub(super) fn tuple(&mut self, elements: &[ExprId], expected: Option<Term>) -> Term {
        let expected = self.expected_parts(expected, Head::Tuple, elements.len());
        let part = |position: usize| expected.as_ref().map(|parts| parts[position]);
        let types: Terms =
            elements.iter().enumerate().map(|(position, it)| self.part(&[*it], part(position))).collect();
        self.infer.store.con(Head::Tuple, types)
    }

    pub(super) fn record(&mut self, fields: &[(Ident, ExprId)], expected: Option<Term>) -> Term {
        let mut types: Vec<_> = fields.iter().map(|(name, _)| (name.name, self.infer.store.fresh())).collect();
        let open = self.infer.store.record(Head::Record, types.clone());
        let head = self.infer.store.head(open).unwrap_or(Head::Error);
        let expected =
            self.expected_parts(expected, head, fields.len()).map(|parts| self.infer.store.con(head, parts.to_vec()));
        for ((name, ty), (_, value)) in types.iter_mut().zip(fields) {
            let expected = expected.and_then(|record| self.infer.field_type(record, *name));
            *ty = self.part(&[*value], expected);
            if let Head::Record(fields) = head {
                self.infer.store.mark(*ty, |field| field.field_of = Some(fields));
            }
        }
        self.infer.store.record(Head::Record, types)
    }

    pub(super) fn collection(&mut self, expr: ExprId, expected: Option<Term>) -> Term {
        let lang = self.infer.lang;
        let (head, columns, inserter) = match &self.code.exprs[expr].kind {
            ExprKind::Map(entries) => {
                let (keys, values) = entries.iter().copied().unzip();
                (lang.map, vec![keys, values], Some(LangItem::MapInsert))
            }
            ExprKind::Set(items) => (lang.set, vec![items.clone()], Some(LangItem::SetInsert)),
            ExprKind::Repeat { value, count } => {
                self.send(*count, Sink::Place(Term::INT, None));
                // The value is evaluated any number of times, perhaps never.
                self.flow.forget(|local| self.usage.is_assigned_within(local, self.code.exprs[*value].span));
                (lang.list, vec![vec![*value]], None)
            }
            ExprKind::List(elements) => (lang.list, vec![elements.clone()], None),
            _ => return Term::ERROR,
        };
        let skipped = matches!(self.code.exprs[expr].kind, ExprKind::Repeat { .. }).then(|| self.flow.clone());
        let expected = self.expected_parts(expected, head, columns.len());
        let part = |position: usize| expected.as_ref().map(|parts| parts[position]);
        let types: Terms = columns.iter().enumerate().map(|(position, it)| self.part(it, part(position))).collect();
        if let Some(skipped) = skipped {
            self.merge_in(skipped, self.span(expr));
        }
        if let Some(inserter) = inserter {
            let at = self.site(expr);
            self.require(Goal::Record(Target::Lang(inserter), How::IMPLICIT), &types, &[], at);
        }
        self.infer.store.con(head, types)
    }

    pub(super) fn range(&mut self, start: Option<ExprId>, end: Option<ExprId>, span: Span) -> Term {
        let lang = self.infer.lang;
        let head = match (start, end) {
            (Some(_), Some(_)) => lang.range,
            (None, Some(_)) => lang.range_to,
            (Some(_), None) => lang.range_from,
            (None, None) => return self.infer.store.con(lang.range_from, [Term::INT]),
        };
        let ends = self.joined(span, |walker, sink| start.into_iter().chain(end).for_each(|it| walker.send(it, sink)));
        let at = self.at(span);
        let bound = self.derive(Goal::RangeBound, &[ends], at);
        self.infer.store.con(head, [bound])
    }

    pub(super) fn construct(&mut self, constructor: Constructor, given: &[(Ident, ExprId)], span: Span) -> Term {
        let Some(shaped) = self.constructor(constructor, span) else {
            given.iter().for_each(|(_, value)| self.send(*value, Sink::Discard));
            return Term::ERROR;
        };
        let mut all_exist = true;
        for (name, value) in given {
            let field = self.declared_field(&shaped, *name);
            all_exist &= field.is_some();
            self.send(*value, field.map_or(Sink::Discard, |(ty, declared)| Sink::Place(ty, Some(declared))));
        }
        if let Some(missing) = self.unnamed_fields(&shaped, given).filter(|_| all_exist) {
            let diagnostic =
                Diagnostic::error(Code::TypeMismatch, format!("this `{}` lacks {missing}", self.shaped_name(&shaped)));
            self.error(
                diagnostic
                    .label(span, "every field needs a value")
                    .help("a field that may be absent is a `T?`, given as `nil`"),
            );
        }
        shaped.ty
    }

    pub(super) fn constructor(&mut self, constructor: Constructor, span: Span) -> Option<Shaped> {
        let written = match constructor {
            Constructor::Variant(path) => return self.variant(path, span),
            Constructor::Struct(ty) => self.lower(ty),
        };
        let ty = self.infer.store.resolve(written);
        let data =
            self.infer.store.head(ty).and_then(|head| self.infer.lang.def_of(head)).map(|def| self.infer.data(def));
        let shaped = data.map(|data| Shaped { ty, data, variant: None }).filter(|shaped| shaped.fields().is_some());
        if shaped.is_none() && ty != Term::ERROR {
            let diagnostic =
                Diagnostic::error(Code::TypeMismatch, format!("`{}` is not a struct", self.infer.spell(ty)));
            self.error(
                diagnostic
                    .label(span, "it is written with fields here")
                    .help("a record is written with no name: `{x: 1}`"),
            );
        }
        shaped
    }

    pub(super) fn variant(&mut self, path: VariantPath, span: Span) -> Option<Shaped> {
        let def = self.infer.names.def(path.def);
        let (DefKind::Variant(index), Some(parent)) = (def.kind, def.parent) else { return None };
        let written = match path.ty {
            Some(ty) => self.lower(ty),
            None => self.open_named(parent, span),
        };
        let ty = self.infer.store.resolve(written);
        let shaped = Shaped { ty, data: self.infer.data(parent), variant: Some(index as usize) };
        (self.infer.store.head(ty) == Some(Head::Named(parent)) && shaped.fields().is_some()).then_some(shaped)
    }

    /// The type of a field and where it is declared, or else an error.
    pub(super) fn declared_field(&mut self, shaped: &Shaped, name: Ident) -> Option<(Term, Span)> {
        let (fields, at) = (shaped.fields()?, self.at(name.span));
        let diagnostic = match (fields.get(&name.name), self.infer.private_field(shaped.ty, name.name, at)) {
            (Some(field), None) => {
                return Some((
                    self.infer.store.substitute(&field.shape, &self.infer.store.args(shaped.ty)),
                    field.span,
                ));
            }
            (Some(_), Some(private)) => private,
            (None, _) => {
                let near = dino_diagnostics::closest(&name.name, fields.keys().map(|name| name.as_str()));
                let message = format!("`{}` has no field `{}`", self.shaped_name(shaped), name.name);
                let diagnostic = Diagnostic::error(Code::NoField, message).label(name.span, "it is named here");
                Diagnostic { help: near.map(|near| format!("did you mean `{near}`?")), ..diagnostic }
            }
        };
        self.error(diagnostic);
        None
    }

    /// The types of all the fields, in order.
    pub(super) fn field_types(&mut self, shaped: &Shaped) -> Terms {
        let args = self.infer.store.args(shaped.ty);
        shaped
            .fields()
            .into_iter()
            .flat_map(Fields::values)
            .map(|it| self.infer.store.substitute(&it.shape, &args))
            .collect()
    }

    /// The fields that are not among `named`, as words.
    pub(super) fn unnamed_fields<T>(&self, shaped: &Shaped, named: &[(Ident, T)]) -> Option<String> {
        let fields = shaped.fields().filter(|fields| fields.len() > named.len())?;
        let unnamed = fields.keys().filter(|field| named.iter().all(|(name, _)| name.name != **field));
        Some(unnamed.map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", "))
    }

    pub(super) fn shaped_name(&self, shaped: &Shaped) -> String {
        shaped.variant.map_or_else(|| self.infer.spell(shaped.ty), |index| shaped.data.variants[index].name.to_string())
    }

    /// The type of one part of a new value, which holds each of `values`.
    fn part(&mut self, values: &[ExprId], expected: Option<Term>) -> Term {
        match (expected, values) {
            (Some(ty), _) => {
                values.iter().for_each(|value| self.send(*value, Sink::Place(ty, None)));
                ty
            }
            (None, []) => self.infer.store.fresh(),
            (None, [only]) => {
                let value = self.infer_expr(*only);
                self.widenable(value, self.span(*only))
            }
            (None, [first, .., last]) => {
                let span = self.span(*first).to(self.span(*last));
                let value = self.joined(span, |walker, sink| values.iter().for_each(|value| walker.send(*value, sink)));
                self.widenable(value, span)
            }
        }
    }

    /// The arguments of the one member of `expected` that a value with this head can be.
    fn expected_parts(&self, expected: Option<Term>, head: Head, arity: usize) -> Option<Args> {
        let store = &self.infer.store;
        let members = store.members(expected?);
        let mut alike =
            members.known.iter().filter_map(|it| store.parts(*it)).filter(|it| it.0 == head && it.1.len() == arity);
        alike.next().filter(|_| alike.next().is_none() && members.open.is_empty()).map(|(_, args)| args.clone())
    }
}

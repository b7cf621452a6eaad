//! Paths that are values, types or constructors.

use std::rc::Rc;

use dino_diagnostics::{Code, Diagnostic, Span};
use dino_nir::*;
use dino_syntax::ast;

use super::{Lowerer, captured, defaults, idents};
use crate::paths::{TypeName, Value};
use crate::scopes::{Miss, Wanted, Within};
use crate::walk::listed;

impl Lowerer<'_> {
    pub(super) fn value_path(&mut self, path: &ast::Path, role: Role) -> ExprKind {
        let captured = captured::captured_variable(self, path).map(Value::Local);
        let value = captured.or_else(|| self.names.needed_value(&idents(path), role, Wanted::Value));
        let kind = value.map_or(ExprKind::Error, |value| self.value_expr(value, path));
        match kind {
            ExprKind::Variant(variant) if self.cx.items.variant_shape(variant.def) == Some(VariantShape::Named) => {
                let name = self.cx.defs.def(variant.def).name;
                self.report(
                    Diagnostic::error(Code::TypeMismatch, format!("the variant `{name}` has named fields"))
                        .label(path.span, "its fields are missing")
                        .help(format!("write `{name} {{field: …}}`, in parentheses if it is part of a condition")),
                );
                ExprKind::Error
            }
            kind => kind,
        }
    }

    pub(super) fn value_expr(&mut self, value: Value, path: &ast::Path) -> ExprKind {
        self.observer.value(self.names.paths(), &value, path);
        let last = path.last();
        let variant = |lowerer: &mut Self, ty, def| lowerer.variant_path(ty, def, path).map(ExprKind::Variant);
        let kind = match value {
            Value::Local(local) => {
                self.names.variables.capture(local);
                self.type_args_only(path, 0).then_some(ExprKind::Local(local))
            }
            Value::Functions(set) if !captured::hand_captures(self, &set, path.span) => None,
            Value::Functions(set) => self
                .type_args_only(path, 1)
                .then(|| ExprKind::Functions { set: set.shared(), type_args: self.types(listed(&last.type_args)) }),
            Value::Item(def) => match self.cx.defs.def(def).kind {
                DefKind::Const => self.type_args_only(path, 0).then_some(ExprKind::Const(def)),
                DefKind::Global => self.type_args_only(path, 0).then_some(ExprKind::Global(def)),
                _ => variant(self, None, def),
            },
            Value::Variant(ty, def) => variant(self, Some(ty), def),
            Value::Member(ty) => self.type_args_only(path, 2).then(|| ExprKind::Member {
                ty: self.qualifier(ty, path),
                name: last.name,
                type_args: self.types(listed(&last.type_args)),
            }),
        };
        kind.unwrap_or(ExprKind::Error)
    }

    pub(super) fn type_path(&mut self, path: &ast::Path) -> TypeKind {
        let names = idents(path);
        let found = self.names.found(self.names.type_name(&names));
        match found.inspect(|ty| self.observer.ty(self.names.paths(), *ty, &names)) {
            Some(ty) if self.type_args_only(path, 1) => self.applied(ty, path.last()),
            _ => TypeKind::Error,
        }
    }

    /// What stands before `{` in a literal or a pattern.
    pub(super) fn constructor(&mut self, path: &ast::Path) -> Option<Constructor> {
        let names = idents(path);
        let miss = match self.names.type_name(&names) {
            Ok(_) => {
                let kind = Some(self.type_path(path)).filter(|kind| !matches!(kind, TypeKind::Error))?;
                return Some(Constructor::Struct(self.add_type(kind, path.span)));
            }
            Err(miss) => miss,
        };
        match self.names.value(&names, Role::Operand, Wanted::Variant) {
            Ok(value) if self.is_variant(&value) => match self.value_expr(value, path) {
                ExprKind::Variant(variant) => Some(Constructor::Variant(variant)),
                _ => None,
            },
            Err(in_enum @ Miss::NotFound { within: Within::Def(owner), .. })
                if self.cx.defs.def(owner).kind != DefKind::Module =>
            {
                self.names.found(Err(in_enum))
            }
            Err(clash @ Miss::Clash { .. }) => self.names.found(Err(clash)),
            _ => self.names.found(Err(miss)),
        }
    }

    pub(super) fn is_variant(&self, value: &Value) -> bool {
        match value {
            Value::Item(def) => matches!(self.cx.defs.def(*def).kind, DefKind::Variant(_)),
            value => matches!(value, Value::Variant(..)),
        }
    }

    /// `declared(T::name)` for a type parameter, as the test `declares::<T, {name: ()}, _>() is ()`.
    pub(super) fn declared_for_each_use(&mut self, path: &ast::Path) -> Option<ExprKind> {
        let (names, span) = (idents(path), path.span);
        let Ok(Value::Member(TypeName::Param(index))) = self.names.paths().value(&names, Role::Operand, Wanted::Value)
        else {
            return None;
        };
        let declares = self.cx.members.lang(LangItem::Declares)?;
        // The span is empty, so that an editor finds none of these nodes under the cursor.
        let nowhere = Span { end: span.start, ..span };
        let [unit, tested] = [(); 2].map(|()| self.add_type(TypeKind::Tuple(Vec::new()), nowhere));
        let named = TypeKind::Record { fields: vec![(Ident { span: nowhere, ..*names.last()? }, unit)], open: false };
        let type_args = [TypeKind::Param(index), named, TypeKind::Infer].map(|it| self.add_type(it, nowhere)).into();
        let callee = self.add_expr(ExprKind::Functions { set: Rc::new([declares]), type_args }, nowhere);
        let value = self.add_expr(ExprKind::Call { callee, args: Vec::new() }, nowhere);
        Some(ExprKind::Is { value, ty: tested })
    }

    fn is_damaged(&self, def: DefId) -> bool {
        self.cx.defs.site(def).is_some_and(|(file, _)| file.is_damaged(def, self.cx.defs.def(def).kind))
    }

    fn variant_path(&mut self, through: Option<TypeName>, def: DefId, path: &ast::Path) -> Option<VariantPath> {
        let parent = self.cx.defs.def(def).parent?;
        let is_damaged = self.is_damaged(def) || self.is_damaged(parent);
        if is_damaged || !self.type_args_only(path, if through.is_some() { 2 } else { 1 }) {
            return None;
        }
        // `E::<T>::A` and `E::A::<T>` say the same.
        let with_args = path.segments.iter().find(|segment| segment.type_args.is_some());
        let kind = match (through.unwrap_or(TypeName::Def(parent)), with_args) {
            (TypeName::Def(ty), None) if ty == parent => return Some(VariantPath { def, ty: None }),
            (ty, segment) => self.applied(ty, segment.unwrap_or(&path.segments[0])),
        };
        Some(VariantPath { def, ty: Some(self.add_type(kind, path.span)) })
    }

    /// The type before the last `::` of a path.
    fn qualifier(&mut self, ty: TypeName, path: &ast::Path) -> TypeId {
        let segment = &path.segments[path.segments.len() - 2];
        let kind = self.applied(ty, segment);
        self.add_type(kind, path.span.to(segment.type_args.as_ref().map_or(segment.name.span, |args| args.span)))
    }

    fn applied(&mut self, ty: TypeName, segment: &ast::PathSegment) -> TypeKind {
        match (ty, &segment.type_args) {
            (_, Some(args)) if args.broken => TypeKind::Error,
            (TypeName::Def(def), _) if self.is_damaged(def) => TypeKind::Error,
            (TypeName::Def(def), args) => TypeKind::Named { def, args: self.types(listed(args)) },
            (_, Some(args)) => {
                self.report(unwanted_type_args(segment.name, args));
                TypeKind::Error
            }
            (TypeName::SelfType, None) => {
                defaults::type_with_default(self, segment.name.span).unwrap_or(TypeKind::SelfType)
            }
            (TypeName::Param(index), None) => TypeKind::Param(index),
            (TypeName::Never, None) => TypeKind::Never,
        }
    }

    /// Checks that only the `last` segments of a path have type arguments.
    fn type_args_only(&self, path: &ast::Path, last: usize) -> bool {
        let others = &path.segments[..path.segments.len().saturating_sub(last)];
        let unwanted =
            others.iter().find_map(|segment| Some(unwanted_type_args(segment.name, segment.type_args.as_ref()?)));
        unwanted.map(|diagnostic| self.report(diagnostic)).is_none()
    }
}

fn unwanted_type_args(name: Ident, args: &ast::Delimited<ast::TypeId>) -> Diagnostic {
    Diagnostic::error(Code::WrongArgumentCount, format!("`{}` takes no type arguments", name.name))
        .label(args.span, "not expected here")
        .help("remove them")
}

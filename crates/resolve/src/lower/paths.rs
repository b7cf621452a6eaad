//! What a path means as a value, as a type or as a constructor.

use dino_diagnostics::{Code, Diagnostic};
use dino_nir::*;
use dino_syntax::ast;

use super::{Lowerer, idents};
use crate::lookup::{Found, Lookup, Miss, Place, Searched, View, Wanted, Within};
use crate::walk::listed;

/// What a path in an expression or pattern names.
pub(super) enum Value {
    Local(LocalId),
    Functions(Found),
    /// A constant, a global, or a variant that is not named through a type.
    Item(DefId),
    Variant(TypeName, DefId),
    Member(TypeName),
}

#[derive(Clone, Copy)]
pub(super) enum TypeName {
    SelfType,
    Param(u32),
    Never,
    Def(DefId),
}

/// Decides between a function and a variable of one scope.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Position {
    Callee,
    Operand,
}

impl Lowerer<'_> {
    pub(super) fn value_path(&mut self, path: &ast::Path, position: Position) -> ExprKind {
        let value = self.found(self.value(&idents(path), position, Wanted::Value));
        let kind = value.map_or(ExprKind::Error, |value| self.value_expr(value, path));
        match kind {
            ExprKind::Variant(variant) if self.resolver.variant_shape(variant.def) == Some(VariantShape::Named) => {
                let name = self.resolver.def(variant.def).name;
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
        self.note_value(&value, path);
        let last = &path.segments[path.segments.len() - 1];
        let variant = |lowerer: &mut Self, ty, def| lowerer.variant_path(ty, def, path).map(ExprKind::Variant);
        let kind = match value {
            Value::Local(local) => {
                self.capture(local);
                self.type_args_only(path, 0).then_some(ExprKind::Local(local))
            }
            Value::Functions(found) => self.type_args_only(path, 1).then(|| ExprKind::Functions {
                set: found.defs.into_vec(),
                type_args: self.types(listed(&last.type_args)),
            }),
            Value::Item(def) => match self.resolver.def(def).kind {
                DefKind::Const => self.type_args_only(path, 0).then_some(ExprKind::Const(def)),
                DefKind::Global => self.type_args_only(path, 0).then_some(ExprKind::Global(def)),
                _ => variant(self, None, def),
            },
            Value::Variant(ty, def) => variant(self, Some(ty), def),
            Value::Member(ty) => self.type_args_only(path, 2).then(|| ExprKind::Member {
                ty: self.qualifier(ty, path),
                name: crate::collect::ident(last.name),
                type_args: self.types(listed(&last.type_args)),
            }),
        };
        kind.unwrap_or(ExprKind::Error)
    }

    pub(super) fn type_path(&mut self, path: &ast::Path) -> TypeKind {
        match self.found(self.type_name(&idents(path))).inspect(|ty| self.note_type(*ty, &idents(path))) {
            Some(ty) if self.type_args_only(path, 1) => self.applied(ty, &path.segments[path.segments.len() - 1]),
            _ => TypeKind::Error,
        }
    }

    /// What stands before `{` in a literal or a pattern.
    pub(super) fn constructor(&mut self, path: &ast::Path) -> Option<Constructor> {
        let names = idents(path);
        let miss = match self.type_name(&names) {
            Ok(_) => {
                let kind = Some(self.type_path(path)).filter(|kind| !matches!(kind, TypeKind::Error))?;
                return Some(Constructor::Struct(self.add_type(kind, path.span)));
            }
            Err(miss) => miss,
        };
        match self.value(&names, Position::Operand, Wanted::Variant) {
            Ok(value) if self.is_variant(&value) => match self.value_expr(value, path) {
                ExprKind::Variant(variant) => Some(Constructor::Variant(variant)),
                _ => None,
            },
            Err(in_enum @ Miss::NotFound { within: Within::Def(owner), .. })
                if self.resolver.def(owner).kind != DefKind::Module =>
            {
                self.found(Err(in_enum))
            }
            Err(clash @ Miss::Clash { .. }) => self.found(Err(clash)),
            _ => self.found(Err(miss)),
        }
    }

    pub(super) fn is_variant(&self, value: &Value) -> bool {
        match value {
            Value::Item(def) => matches!(self.resolver.def(*def).kind, DefKind::Variant(_)),
            value => matches!(value, Value::Variant(..)),
        }
    }

    /// Whether the path names anything here.
    pub(super) fn is_declared(&mut self, path: &ast::Path) -> bool {
        let names = idents(path);
        let (place, resolver) = (self.place(), self.resolver);
        let (&name, prefix) = names.split_last().expect("a path has a segment");
        let is_value = match self.value(&names, Position::Operand, Wanted::Value) {
            Ok(Value::Member(ty)) => self.named_type(ty).is_some_and(|ty| self.has_member(ty, name)),
            Ok(_) | Err(Miss::Clash { .. }) => true,
            Err(_) => false,
        };
        let is_module = || match prefix {
            [] => matches!(resolver.module_at(place, Within::Scope(place), name), Ok(Some(_))),
            _ => {
                let look = |owner| resolver.module_at(place, Within::Def(owner), name);
                matches!(resolver.search(place, prefix, look), Ok(Searched::Found(_)))
            }
        };
        is_value || matches!(self.type_name(&names), Ok(_) | Err(Miss::Clash { .. })) || is_module()
    }

    pub(super) fn value(&self, path: &[Ident], position: Position, wanted: Wanted) -> Lookup<Value> {
        let (&name, prefix) = path.split_last().expect("a path has a segment");
        let place = self.place();
        match prefix {
            [] => {
                let missing = Miss::NotFound { within: Within::Scope(place), name, wanted };
                return self.lone_value(name, position)?.ok_or(missing);
            }
            [first] => {
                if let Some(ty) = self.own_type(*first)? {
                    return self.inside_type(ty, name, wanted);
                }
            }
            _ => {}
        }
        let look = |owner: DefId| {
            if self.resolver.def(owner).kind == DefKind::Module {
                let view = self.resolver.view(owner.package, place.package);
                return self.value_in(self.resolver.open(owner), view, name, position);
            }
            let value = self.inside_type(TypeName::Def(owner), name, wanted);
            match value {
                Ok(Value::Member(ty)) if !self.named_type(ty).is_some_and(|ty| self.has_member(ty, name)) => Ok(None),
                Err(Miss::NotFound { .. }) => Ok(None),
                value => value.map(Some),
            }
        };
        match self.resolver.search(place, prefix, look)? {
            Searched::Absent { ty: Some(ty), .. } => self.inside_type(TypeName::Def(ty), name, wanted),
            searched => searched.or_missing(name, wanted),
        }
    }

    /// The struct, enum or primitive behind a type's name.
    pub(super) fn named_type(&self, ty: TypeName) -> Option<DefId> {
        match ty {
            TypeName::SelfType => self.resolver.behind_aliases(self.self_type()?),
            TypeName::Def(def) => self.resolver.behind_aliases(def),
            TypeName::Param(_) | TypeName::Never => None,
        }
    }

    /// The innermost variable, function, constant, global or variant of a name.
    fn lone_value(&self, name: Ident, position: Position) -> Lookup<Option<Value>> {
        let local = self.variables.visible.get(&name.name).copied();
        let inner_blocks = local.map_or(usize::MAX, |local| self.blocks.len() - self.variables.all[local].blocks);
        for (place, view) in self.resolver.scope_chain(self.place()).take(inner_blocks) {
            if let Some(value) = self.value_in(place, view, name, position)? {
                return Ok(Some(value));
            }
        }
        Ok(local.map(Value::Local))
    }

    fn value_in(&self, place: Place, view: View, name: Ident, position: Position) -> Lookup<Option<Value>> {
        let mut namespaces = [Namespace::Variables, Namespace::Functions];
        if position == Position::Callee {
            namespaces.reverse();
        }
        for look in [crate::Resolver::explicit, crate::Resolver::through_wildcards] {
            for namespace in namespaces {
                let found = look(self.resolver, place, name.name, namespace, view)?;
                match namespace {
                    _ if found.is_empty() => {}
                    Namespace::Functions => return Ok(Some(Value::Functions(found))),
                    _ => return Ok(found.single(name)?.map(Value::Item)),
                }
            }
        }
        Ok(None)
    }

    /// `ty::name`: a variant, or else a member, which the checker finds.
    fn inside_type(&self, ty: TypeName, name: Ident, wanted: Wanted) -> Lookup<Value> {
        let Some(def) = self.named_type(ty) else { return Ok(Value::Member(ty)) };
        let variant = self.resolver.inside(def, name.name, Namespace::Variables, View::Public)?.single(name)?;
        if let Some(variant) = variant {
            return Ok(Value::Variant(ty, variant));
        }
        // Methods that the compiler derives are in no `impl`, but none of them is written like a variant.
        let is_missing_variant = || {
            self.resolver.def(def).kind == DefKind::Enum
                && name.name.starts_with(char::is_uppercase)
                && !self.has_member(def, name)
                && self.resolver.members_of(self.place(), None, name.name).is_empty()
        };
        if wanted == Wanted::Variant || is_missing_variant() {
            return Err(Miss::NotFound { within: Within::Def(def), name, wanted: Wanted::Variant });
        }
        Ok(Value::Member(ty))
    }

    fn has_member(&self, ty: DefId, name: Ident) -> bool {
        let is_visible =
            !name.name.starts_with('_') || self.resolver.view(ty.package, self.def.package) != View::Public;
        is_visible && !self.resolver.members_of(self.place(), Some(ty), name.name).is_empty()
    }

    fn type_name(&self, path: &[Ident]) -> Lookup<TypeName> {
        let &[name] = path else { return self.resolver.qualified_type(self.place(), path).map(TypeName::Def) };
        if let Some(ty) = self.own_type(name)? {
            return Ok(ty);
        }
        match self.resolver.lexical(self.place(), name.name, Namespace::Types)?.single(name)? {
            Some(def) => Ok(TypeName::Def(def)),
            None if name.name == "never" => Ok(TypeName::Never),
            None => Err(Miss::NotFound { within: Within::Scope(self.place()), name, wanted: Wanted::Type }),
        }
    }

    /// `Self`, or a type parameter that no type in a block hides.
    fn own_type(&self, name: Ident) -> Lookup<Option<TypeName>> {
        if name.name == "Self" {
            let missing = || {
                Diagnostic::error(Code::UnresolvedName, "there is no `Self` here")
                    .label(name.span, "not in a struct, an enum or a member of an `impl` block")
                    .help("write the type's name")
            };
            return Ok(Some(self.self_type().map(|_| TypeName::SelfType).ok_or_else(missing)?));
        }
        let Some(index) = self.generics.iter().rposition(|param| param.name == name.name) else { return Ok(None) };
        for (place, view) in self.resolver.scope_chain(self.place()).take(self.blocks.len()) {
            if !self.resolver.in_scope(place, name.name, Namespace::Types, view)?.is_empty() {
                return Ok(None);
            }
        }
        Ok(Some(TypeName::Param(index as u32)))
    }

    /// The `impl` block or type that `Self` stands for.
    fn self_type(&self) -> Option<DefId> {
        match self.resolver.def(self.def).kind {
            DefKind::Struct | DefKind::Enum => Some(self.def),
            _ => self.resolver.block_of(self.def),
        }
    }

    fn variant_path(&mut self, through: Option<TypeName>, def: DefId, path: &ast::Path) -> Option<VariantPath> {
        let parent = self.resolver.def(def).parent?;
        let is_damaged = self.resolver.is_damaged(def) || self.resolver.is_damaged(parent);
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
            (TypeName::Def(def), _) if self.resolver.is_damaged(def) => TypeKind::Error,
            (TypeName::Def(def), args) => TypeKind::Named { def, args: self.types(listed(args)) },
            (_, Some(args)) => {
                self.report(unwanted_type_args(segment.name, args));
                TypeKind::Error
            }
            (TypeName::SelfType, None) => TypeKind::SelfType,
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

fn unwanted_type_args(name: ast::Ident, args: &ast::Delimited<ast::TypeId>) -> Diagnostic {
    Diagnostic::error(Code::WrongArgumentCount, format!("`{}` takes no type arguments", name.name))
        .label(args.span, "not expected here")
        .help("remove them")
}

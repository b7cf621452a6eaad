//! Written types.

use dino_arena::deep;
use dino_diagnostics::Span;
use dino_nir::{Type, TypeId, TypeKind};
use dino_syntax::ast;

use super::Lowerer;

impl Lowerer<'_> {
    pub(super) fn ty(&mut self, id: ast::TypeId) -> TypeId {
        let ast::Type { kind, span } = &self.file[id];
        let kind = match kind {
            ast::TypeKind::Parenthesized(inner) => return deep(|| self.ty(*inner)),
            _ => deep(|| self.type_kind(kind, *span)),
        };
        self.add_type(kind, *span)
    }

    pub(super) fn types(&mut self, ids: &[ast::TypeId]) -> Vec<TypeId> {
        ids.iter().map(|id| self.ty(*id)).collect()
    }

    pub(super) fn add_type(&mut self, kind: TypeKind, span: Span) -> TypeId {
        self.code.types.alloc(Type { kind, span })
    }

    fn type_kind(&mut self, kind: &ast::TypeKind, span: Span) -> TypeKind {
        match kind {
            ast::TypeKind::Path(path) => self.type_path(path),
            ast::TypeKind::Nil => TypeKind::Nil,
            ast::TypeKind::Infer => TypeKind::Infer,
            ast::TypeKind::Tuple(parts) => TypeKind::Tuple(self.types(parts)),
            ast::TypeKind::List(element) => TypeKind::List(self.ty(*element)),
            ast::TypeKind::Record { fields, rest } if !fields.broken => {
                let fields = fields.items.iter().map(|field| (field.name, self.ty(field.ty))).collect();
                TypeKind::Record { fields: self.distinct(fields, "declared"), open: rest.is_some() }
            }
            ast::TypeKind::Function { params, result } if !params.broken => {
                TypeKind::Function { params: self.types(&params.items), result: result.map(|ty| self.ty(ty)) }
            }
            &ast::TypeKind::Optional(mut inner) => {
                // More marks add nothing, and no limit on nesting counts them.
                while let ast::TypeKind::Optional(next) = self.file[inner].kind {
                    inner = next;
                }
                TypeKind::Union(vec![self.ty(inner), self.add_type(TypeKind::Nil, span)])
            }
            ast::TypeKind::Union(members) => TypeKind::Union(self.types(members)),
            ast::TypeKind::Typeof(operand) => TypeKind::TypeOf(self.expr(*operand)),
            ast::TypeKind::Record { .. }
            | ast::TypeKind::Function { .. }
            | ast::TypeKind::Parenthesized(_)
            | ast::TypeKind::Error => TypeKind::Error,
        }
    }
}

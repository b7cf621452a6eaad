//! The fields of structs and enums.

use std::rc::Rc;

use dino_arena::Name;
use dino_diagnostics::{Code, Diagnostic, Span};
use dino_nir::{DefId, HeaderKind, VariantShape};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::context::Infer;
use crate::lang::{Lang, is_value_struct};
use crate::types::{Shape, Term, Terms};
use crate::walk::{Rows, Scope, Walker};

#[derive(Default)]
pub struct Data {
    fields: Option<Fields>,
    pub variants: Vec<Variant>,
}

/// In declared order.
pub type Fields = IndexMap<Name, Field, FxBuildHasher>;

pub struct Field {
    /// The type's generics, then the field's type.
    pub shape: Shape,
    pub span: Span,
}

pub struct Variant {
    pub name: Name,
    pub shape: VariantShape,
    pub fields: Fields,
}

impl Data {
    pub fn struct_fields(&self) -> Option<&Fields> {
        self.fields.as_ref()
    }

    /// Of a struct, or of all variants.
    pub fn all_fields(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().chain(self.variants.iter().map(|variant| &variant.fields)).flat_map(Fields::values)
    }
}

impl Infer<'_> {
    /// The type that a struct, enum or `extern` type has with these arguments.
    pub fn named_type(&mut self, def: DefId, args: &[Term]) -> Term {
        if is_value_struct(self.names, def) {
            self.store.value_structs.insert(def);
        }
        self.store.con(Lang::head_of(self.names, def), args.iter().copied())
    }

    pub fn data(&mut self, def: DefId) -> Rc<Data> {
        if let Some(data) = self.items.data.get(&def) {
            return data.clone();
        }
        let header = self.names.header(def);
        let data = self.in_header_frame(def, |infer| {
            let generics: Terms = header.generics.iter().map(|_| infer.store.patient()).collect();
            let scope = Scope { item: def, owner: infer.named_type(def, &generics), generics };
            let lower = |infer: &mut Self, fields| infer.lower_fields(&scope, &header.code, fields);
            match &header.kind {
                HeaderKind::Struct { fields, .. } => Data { fields: Some(lower(infer, fields)), variants: Vec::new() },
                HeaderKind::Enum { variants } => {
                    let variants = variants.iter().map(|variant| Variant {
                        name: infer.name_of(variant.def),
                        shape: variant.shape,
                        fields: lower(infer, &variant.fields),
                    });
                    Data { fields: None, variants: variants.collect() }
                }
                _ => Data::default(),
            }
        });
        self.items.data.entry(def).or_insert(Rc::new(data.unwrap_or_default())).clone()
    }

    fn lower_fields(&mut self, scope: &Scope, code: &dino_nir::Code, fields: &[dino_nir::Field]) -> Fields {
        let lower = |field: &dino_nir::Field| {
            let mut ty = Walker::for_header(self, scope.clone(), code, Rows::AsRequirements).lower(field.ty);
            self.solve_header(&scope.generics);
            if self.store.variables([ty]).iter().any(|var| !scope.generics.contains(var)) {
                let message = format!("the type of the field `{}` is not written in full", field.name);
                let diagnostic = Diagnostic::error(Code::TypeMismatch, message)
                    .label(code.types[field.ty].span, format!("this is `{}`", self.spell(ty)))
                    .help("a field's type is not inferred: write its arguments, or make them parameters of the type");
                self.diagnostics.push(diagnostic);
                ty = Term::ERROR;
            }
            let shape = self.store.shape(&[&scope.generics[..], &[ty]].concat());
            (field.name, Field { shape, span: field.span })
        };
        fields.iter().map(lower).collect()
    }
}

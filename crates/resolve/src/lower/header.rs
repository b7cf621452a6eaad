//! Headers: signatures, fields, variants and annotations.

use dino_arena::Name;
use dino_diagnostics::{Code, Diagnostic};
use dino_nir::*;
use dino_syntax::ast::{self, ItemKind};

use super::{Lowerer, defaults};
use crate::attributes::Attributes;

pub(crate) fn shape_of(payload: &ast::Payload) -> VariantShape {
    match payload {
        ast::Payload::Unit => VariantShape::Unit,
        ast::Payload::Tuple(_) => VariantShape::Tuple,
        ast::Payload::Fields(_) => VariantShape::Named,
    }
}

pub(super) fn kind(lowerer: &mut Lowerer) -> HeaderKind {
    if let Some(default) = lowerer.site.default {
        return HeaderKind::Function(defaults::signature(lowerer, default));
    }
    let item = &lowerer.file[lowerer.site.item];
    let attributes = lowerer.attributes(&item.attributes);
    check_miss(lowerer, item, &attributes);
    let generics = lowerer.names.generics.iter().map(|&Generic { name, span }| (Ident { name, span }, ()));
    lowerer.distinct(generics.collect(), "declared");
    match &item.kind {
        ItemKind::Function(function) => HeaderKind::Function(signature(lowerer, function, &attributes)),
        ItemKind::Struct(item) => {
            HeaderKind::Struct { is_value: item.value.is_some(), fields: named_fields(lowerer, &item.fields.items) }
        }
        ItemKind::Enum(item) => HeaderKind::Enum { variants: variants(lowerer, &item.variants.items) },
        ItemKind::Interface(_) => HeaderKind::Interface { methods: interface_methods(lowerer) },
        ItemKind::Impl(block) => HeaderKind::Impl { target: lowerer.ty(block.ty) },
        ItemKind::Alias(alias) => HeaderKind::Alias(lowerer.ty(alias.ty)),
        ItemKind::Const(binding) => HeaderKind::Const { ty: binding.ty.map(|ty| lowerer.ty(ty)), value: None },
        ItemKind::Global(binding) => HeaderKind::Global { ty: binding.ty.map(|ty| lowerer.ty(ty)) },
        ItemKind::Extern(_) => primitive(lowerer, &attributes),
        ItemKind::Use(_) | ItemKind::Module { .. } | ItemKind::Error => panic!("this item has no header"),
    }
}

fn check_miss(lowerer: &Lowerer, item: &ast::Item, attributes: &Attributes) {
    let takes_a_key = |params: &ast::Delimited<ast::Param>| {
        params.broken || params.items.len() == 2 && matches!(params.items[0].kind, ast::ParamKind::Receiver(_))
    };
    let is_index = matches!(&item.kind, ItemKind::Function(it) if it.name.name == "index" && takes_a_key(&it.params));
    if attributes.hints.miss && !is_index {
        lowerer.cx.errors.report_once(
            Diagnostic::error(Code::Syntax, "`#[miss]` stands only on a method `index(self, key)`")
                .label(lowerer.cx.defs.def(lowerer.def).span, "this is not one")
                .help("remove the attribute"),
        );
    }
}

fn signature(lowerer: &mut Lowerer, function: &ast::Function, attributes: &Attributes) -> Signature {
    let params: Vec<_> = function.params.items.iter().map(|param| signature_param(lowerer, param)).collect();
    let first = function.params.items.first();
    let in_extern = lowerer.site.extern_block.filter(|_| function.body.is_none());
    let in_interface = lowerer.names.self_type.is_some_and(|ty| lowerer.cx.defs.def(ty).kind == DefKind::Interface);
    if function.body.is_none() && in_extern.is_none() && !in_interface && lowerer.loaded.errors.is_empty() {
        lowerer.report(
            Diagnostic::error(Code::Syntax, format!("`{}` has no body", function.name.name))
                .label(function.name.span, "only a function in `extern` or an interface can do without")
                .help("add a body: `{ … }`"),
        );
    }
    let link = in_extern.map(|block| Link {
        name: attributes.link_name.unwrap_or(function.name.name),
        library: attributes.library.or(lowerer.attributes(&lowerer.file[block].attributes).library),
        intrinsic: None,
    });
    let is_required = in_interface && function.body.is_none();
    let link = link.or(is_required.then_some(Link { name: Name::default(), library: None, intrinsic: None }));
    let unit = Type { kind: TypeKind::Tuple(Vec::new()), span: function.name.span };
    let result =
        function.result.map(|ty| lowerer.ty(ty)).or_else(|| in_interface.then(|| lowerer.code.types.alloc(unit)));
    Signature {
        has_self: first.is_some_and(|param| matches!(param.kind, ast::ParamKind::Receiver(_))),
        params,
        result,
        link,
        hints: Hints { script: lowerer.names.is_script, ..attributes.hints },
        captures: lowerer.cx.surveys.handed_to(lowerer.cx, lowerer.def),
        shorter: defaults::shorter(lowerer, &function.params.items),
        broken: function.params.broken || function.generics.as_ref().is_some_and(|list| list.broken),
    }
}

/// What is inside a definition was collected directly after it.
fn interface_methods(lowerer: &Lowerer) -> Vec<DefId> {
    let end = lowerer.file[lowerer.site.item].span.end;
    let later = lowerer.loaded.defs().skip((lowerer.def.index.0 - lowerer.loaded.first_def.0) as usize + 1);
    let inside = later.take_while(|def| lowerer.cx.defs.def(*def).span.start < end);
    inside
        .filter(|def| {
            lowerer.cx.defs.block_of(*def) == Some(lowerer.def) && lowerer.cx.defs.def(*def).default_of.is_none()
        })
        .collect()
}

pub(super) fn signature_param(lowerer: &mut Lowerer, param: &ast::Param) -> SignatureParam {
    let ty = param.ty.map(|ty| lowerer.ty(ty));
    let name = match param.kind {
        ast::ParamKind::Receiver(span) => Some(Ident { name: Name::from("self"), span }),
        ast::ParamKind::Pattern(pattern) => match lowerer.file[pattern].kind {
            ast::PatternKind::Name(name) => Some(name),
            _ => None,
        },
    };
    let local = name
        .map(|name| lowerer.names.new_variable(&mut lowerer.code, name))
        .inspect(|local| lowerer.names.variables.make_visible(*local));
    SignatureParam {
        ty,
        local,
        shown_default: param.default.map(|value| defaults::shown_default(lowerer, value)),
        span: param.span,
    }
}

fn named_fields(lowerer: &mut Lowerer, fields: &[ast::Field]) -> Vec<Field> {
    let mut lowered = Vec::new();
    for field in fields {
        lowerer.attributes(&field.attributes);
        let default = field.default.map(|value| lowerer.loaded.defaults[&value]);
        lowered.push((field.name, (lowerer.ty(field.ty), default)));
    }
    let field = |(Ident { name, span }, (ty, default))| Field { name, ty, default, span };
    lowerer.distinct(lowered, "declared").into_iter().map(field).collect()
}

fn variants(lowerer: &mut Lowerer, variants: &[ast::Variant]) -> Vec<Variant> {
    let mut lowered = Vec::new();
    // The variants were collected directly after their enum.
    for (index, variant) in (lowerer.def.index.0 + 1..).zip(variants) {
        let def = DefId { index: DefIndex(index), ..lowerer.def };
        lowerer.cx.errors.check_unique(def);
        lowerer.attributes(&variant.attributes);
        let fields = match &variant.payload {
            ast::Payload::Unit => Vec::new(),
            ast::Payload::Fields(fields) => named_fields(lowerer, &fields.items),
            ast::Payload::Tuple(types) => (types.items.iter().enumerate())
                .map(|(at, ty)| Field {
                    name: at.to_string().into(),
                    ty: lowerer.ty(*ty),
                    default: None,
                    span: lowerer.file[*ty].span,
                })
                .collect(),
        };
        lowered.push(Variant { def, shape: shape_of(&variant.payload), fields });
    }
    lowered
}

fn primitive(lowerer: &Lowerer, attributes: &Attributes) -> HeaderKind {
    let def = lowerer.cx.defs.def(lowerer.def);
    if !lowerer.def.package.is_builtin() {
        lowerer.report(
            Diagnostic::error(Code::Private, "only the standard library can declare an `extern` type")
                .label(def.span, "the compiler has no layout for this type")
                .help("declare C functions in `extern { … }`, and add methods to a type with `impl`"),
        );
    }
    HeaderKind::Primitive { link_name: attributes.link_name.unwrap_or(def.name) }
}

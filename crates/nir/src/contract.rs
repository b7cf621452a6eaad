//! What the compiler expects of each lang item and intrinsic, and the check that `prim` and `std` declare them so.
//!
//! A declaration is spelled without the names that are free to change, and compared as text: a type goes by its lang
//! name, and type parameters are `A`, `B`, … in order. So `fn map_find<K, V>(entries: map<K, V>, key: K) -> int` is
//! `fn<A, B>(map<A, B>, A) -> int`.

use dino_diagnostics::{Code, Diagnostic};

use crate::{
    Constant, Def, DefId, DefKind, Field, Header, HeaderKind, LangItem, Link, Names, Signature, TypeId, TypeKind,
    VariantShape,
};

#[derive(Clone, Copy)]
pub(crate) enum Contract {
    Exactly(&'static str),
    /// A `#[no_alloc]` function, which has no hidden parameters, so that C and MIR's own code can call it.
    NoAlloc(&'static str),
    /// A struct that starts so and has these fields among others.
    Fields(&'static str, &'static [&'static str]),
    /// An `extern` type with this many parameters.
    Primitive(usize),
    /// An `int` that is not negative, whose value the compiler reads.
    Constant,
    /// Any number of items, however they are declared.
    Mark,
}

/// The error, if `id` is a lang item or an intrinsic and is not declared as the compiler expects.
pub fn check_contract(names: &dyn Names, id: DefId, header: &Header) -> Option<Diagnostic> {
    let def = names.def(id);
    let spelling = Spelling { names, def, header };
    let expected = match &header.kind {
        HeaderKind::Function(Signature { link: Some(Link { intrinsic: Some(intrinsic), .. }), .. }) => {
            Some(intrinsic.signature()).filter(|signature| *signature != spelling.declaration())
        }
        HeaderKind::Primitive { .. } if def.lang.is_none() => Some("an `extern` type that is a lang item".to_owned()),
        _ => None,
    };
    let expected = expected.or_else(|| spelling.unmet(def.lang?.contract()))?;
    Some(
        Diagnostic::error(Code::TypeMismatch, format!("`{}` is not declared as the compiler expects", def.name))
            .label(def.span, format!("this is `{}`", spelling.declaration()))
            .help(format!("the compiler needs: {expected}")),
    )
}

/// The errors for the lang items of `prim` that are missing, or are not declared as the compiler expects.
pub fn check_lang_items(names: &dyn Names) -> Vec<Diagnostic> {
    let check = |&item: &LangItem| match names.lang(item) {
        Some(def) if !matches!(names.def(def).kind, DefKind::Module | DefKind::Variant(_)) => {
            check_contract(names, def, &names.header(def))
        }
        _ => Some(
            Diagnostic::error(Code::UnresolvedName, format!("`prim` lacks the lang item `{}`", item.name()))
                .help(format!("mark its definition with `#[lang(name = \"{}\")]`", item.name())),
        ),
    };
    LangItem::ALL.iter().filter(|item| !item.is_only_met()).filter_map(check).collect()
}

struct Spelling<'a> {
    names: &'a dyn Names,
    def: Def,
    header: &'a Header,
}

impl Spelling<'_> {
    /// What `contract` asks for, unless the declaration is that.
    fn unmet(&self, contract: Contract) -> Option<String> {
        let kind = &self.header.kind;
        let (is_met, expected) = match contract {
            Contract::Exactly(text) => (self.declaration() == text, text.to_owned()),
            Contract::NoAlloc(text) => {
                let is_marked = matches!(kind, HeaderKind::Function(signature) if signature.hints.no_alloc);
                (is_marked && self.declaration() == text, format!("#[no_alloc] {text}"))
            }
            Contract::Fields(start, needed) => {
                let fields =
                    if let HeaderKind::Struct { fields, .. } = kind { self.fields(fields) } else { Vec::new() };
                let has_all = needed.iter().all(|field| fields.iter().any(|it| it == field));
                (self.start() == start && has_all, format!("{start} {{ {} }}", [needed, &[".."]].concat().join(", ")))
            }
            Contract::Primitive(count) => {
                let expected = format!("extern{}", parameters(count));
                (self.declaration() == expected, expected)
            }
            Contract::Mark => return None,
            Contract::Constant => {
                let is_small = |value: &i64| u16::try_from(*value).is_ok();
                let is_met = matches!(kind, HeaderKind::Const { value: Some(Constant::Int(it)), .. } if is_small(it));
                (is_met, format!("const: int, from 0 to {}", u16::MAX))
            }
        };
        (!is_met).then_some(expected)
    }

    /// The keyword and the type parameters.
    fn start(&self) -> String {
        format!("{}{}", self.header.kind.keyword(), parameters(self.header.generics.len()))
    }

    fn declaration(&self) -> String {
        let rest = match &self.header.kind {
            HeaderKind::Function(signature) => {
                let param = |(index, ty): (usize, Option<TypeId>)| match ty {
                    Some(ty) => self.ty(ty),
                    None if index == 0 && signature.has_self => self.owner(),
                    None => "_".to_owned(),
                };
                let params: Vec<_> = signature.params.iter().map(|it| it.ty).enumerate().map(param).collect();
                format!("({}){}", params.join(", "), self.result(signature.result))
            }
            HeaderKind::Struct { fields, .. } => format!(" {{ {} }}", self.fields(fields).join(", ")),
            HeaderKind::Enum { variants } => {
                let variants = variants.iter().map(|variant| {
                    let name = self.names.def(variant.def).name;
                    match variant.shape {
                        VariantShape::Unit => name.to_string(),
                        VariantShape::Tuple => format!("{name}({})", self.list(variant.fields.iter().map(|it| &it.ty))),
                        VariantShape::Named => format!("{name} {{ {} }}", self.fields(&variant.fields).join(", ")),
                    }
                });
                format!(" {{ {} }}", variants.collect::<Vec<_>>().join(", "))
            }
            HeaderKind::Const { ty: Some(ty), .. } | HeaderKind::Global { ty: Some(ty) } => {
                format!(": {}", self.ty(*ty))
            }
            _ => String::new(),
        };
        self.start() + &rest
    }

    /// The type of `self`.
    fn owner(&self) -> String {
        match self.def.parent.filter(|&parent| self.names.def(parent).kind == DefKind::Primitive) {
            Some(parent) => self.name(parent) + &parameters(self.names.header(parent).generics.len()),
            None => "Self".to_owned(),
        }
    }

    /// One that is no lang item has its path, which no contract names.
    fn name(&self, def: DefId) -> String {
        self.names.def(def).lang.map_or_else(|| self.names.unique_path(def), |item| item.name().to_owned())
    }

    fn fields(&self, fields: &[Field]) -> Vec<String> {
        fields.iter().map(|field| format!("{}: {}", field.name, self.ty(field.ty))).collect()
    }

    fn result(&self, ty: Option<TypeId>) -> String {
        ty.map(|ty| self.ty(ty)).filter(|ty| ty != "()").map_or_else(String::new, |ty| format!(" -> {ty}"))
    }

    fn list<'t>(&self, types: impl IntoIterator<Item = &'t TypeId>) -> String {
        types.into_iter().map(|&ty| self.ty(ty)).collect::<Vec<_>>().join(", ")
    }

    fn ty(&self, ty: TypeId) -> String {
        match &self.header.code.types[ty].kind {
            TypeKind::Error | TypeKind::Infer | TypeKind::TypeOf(_) => "_".to_owned(),
            TypeKind::Never => "never".to_owned(),
            TypeKind::Nil => "nil".to_owned(),
            TypeKind::Param(index) => parameter(*index as usize),
            TypeKind::SelfType => self.owner(),
            TypeKind::Named { def, args } if args.is_empty() => self.name(*def),
            TypeKind::Named { def, args } => format!("{}<{}>", self.name(*def), self.list(args)),
            TypeKind::Tuple(items) => format!("({}{})", self.list(items), if items.len() == 1 { "," } else { "" }),
            TypeKind::List(item) => format!("[{}]", self.ty(*item)),
            TypeKind::Record { .. } => "{..}".to_owned(),
            TypeKind::Union(members) => members.iter().map(|&it| self.ty(it)).collect::<Vec<_>>().join(" | "),
            TypeKind::Function { params, result } => format!("fn({}){}", self.list(params), self.result(*result)),
        }
    }
}

fn parameter(index: usize) -> String {
    ('A'..='Z').nth(index).map_or_else(|| format!("T{index}"), String::from)
}

fn parameters(count: usize) -> String {
    if count == 0 { String::new() } else { format!("<{}>", (0..count).map(parameter).collect::<Vec<_>>().join(", ")) }
}

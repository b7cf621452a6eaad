//! The types of a signature as its author wrote them, with their aliases.

use dino_arena::deep;
use dino_nir::{Header, Names, TypeId, TypeKind};

pub struct WrittenTypes<'a> {
    pub names: &'a dyn Names,
    pub header: &'a Header,
    /// Whether `{x: int, ..}` may be spelled so. If not, it is a type variable, which requirements can name.
    pub keeps_open_records: bool,
}

impl WrittenTypes<'_> {
    /// `None` if a part of it is left to inference.
    pub fn spell(&self, ty: TypeId) -> Option<String> {
        deep(|| {
            Some(match self.kind(ty) {
                TypeKind::Error | TypeKind::Infer | TypeKind::TypeOf(_) => return None,
                TypeKind::Record { open: true, .. } if !self.keeps_open_records => return None,
                TypeKind::Never => "never".to_owned(),
                TypeKind::Nil => "nil".to_owned(),
                TypeKind::SelfType => "Self".to_owned(),
                TypeKind::Param(index) => self.header.generics[*index as usize].name.to_string(),
                TypeKind::Named { def, args } if args.len() != self.names.header(*def).generics.len() => return None,
                TypeKind::Named { def, args } if args.is_empty() => self.names.def(*def).name.to_string(),
                TypeKind::Named { def, args } => format!("{}<{}>", self.names.def(*def).name, self.list(args)?),
                TypeKind::Tuple(elements) if elements.len() == 1 => format!("({},)", self.list(elements)?),
                TypeKind::Tuple(elements) => format!("({})", self.list(elements)?),
                TypeKind::List(element) => format!("[{}]", self.spell(*element)?),
                TypeKind::Record { fields, open } => {
                    let fields = fields.iter().map(|(name, ty)| Some(format!("{}: {}", name.name, self.spell(*ty)?)));
                    let parts = fields.chain(open.then(|| Some("..".to_owned())));
                    format!("{{{}}}", parts.collect::<Option<Vec<_>>>()?.join(", "))
                }
                TypeKind::Union(members) => {
                    match &members.iter().map(|it| self.member(*it)).collect::<Option<Vec<_>>>()?[..] {
                        [member, nil] if nil == "nil" => format!("{member}?"),
                        members => members.join(" | "),
                    }
                }
                TypeKind::Function { params, result: None } => format!("fn({})", self.list(params)?),
                TypeKind::Function { params, result: Some(result) } => {
                    format!("fn({}) -> {}", self.list(params)?, self.spell(*result)?)
                }
            })
        })
    }

    fn kind(&self, ty: TypeId) -> &TypeKind {
        &self.header.code.types[ty].kind
    }

    fn list(&self, types: &[TypeId]) -> Option<String> {
        Some(types.iter().map(|ty| self.spell(*ty)).collect::<Option<Vec<_>>>()?.join(", "))
    }

    fn member(&self, ty: TypeId) -> Option<String> {
        let needs_brackets = matches!(self.kind(ty), TypeKind::Function { .. } | TypeKind::Union(_));
        self.spell(ty).map(|text| if needs_brackets { format!("({text})") } else { text })
    }
}

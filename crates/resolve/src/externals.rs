//! Names the definitions of other packages by path and signature, and finds them again.

use dino_arena::{Name, deep};
use dino_nir::{Code, DefId, DefKind, External, HeaderKind, Names, Namespace, Node, PkgId, TypeId, TypeKind};

use crate::Resolver;
use crate::lookup::View;

impl Resolver {
    pub(crate) fn external(&self, def: DefId) -> External {
        let kind = self.def(def).kind;
        let (package, path) = self.stable_path(def);
        let package = self.packages.borrow()[package].name;
        let signature = (kind == DefKind::Function).then(|| self.written_signature(def));
        External { package, path, namespace: Namespace::of(kind).unwrap_or(Namespace::Types), signature }
    }

    pub(crate) fn find_external(&self, external: &External) -> Option<DefId> {
        let package = self.packages.borrow().by_name(external.package)?;
        let Some((name, prefix)) = external.path.split_last() else { return Some(package.root()) };
        let look =
            |owner, name, namespace| self.inside(owner, name, namespace, View::Everything).unwrap_or_default().defs;
        // A module and an enum may share a name.
        let mut owners = vec![package.root()];
        for segment in prefix {
            let both = |owner: &DefId| [Namespace::Modules, Namespace::Types].map(|it| look(*owner, *segment, it));
            owners = owners.iter().flat_map(both).flatten().collect();
        }
        let is_same = |def: &DefId| external.signature.as_ref().is_none_or(|it| *it == self.written_signature(*def));
        let named: Vec<_> = owners.into_iter().flat_map(|owner| look(owner, *name, external.namespace)).collect();
        match named[..] {
            // `std` goes on accepting the calls that it once did, though it may come to write a signature otherwise.
            [only] if package.is_builtin() => Some(only),
            _ => named.into_iter().find(is_same),
        }
    }

    /// The path that programs write, for what `prim` and `std` publish, since their files may be rearranged.
    /// Otherwise the path of the definition.
    fn stable_path(&self, def: DefId) -> (PkgId, Vec<Name>) {
        let item = self.def(def);
        let Some(parent) = item.parent else { return (def.package, Vec::new()) };
        let is_published = |module: &DefId| {
            let found = Namespace::of(item.kind).map(|it| self.inside(*module, item.name, it, View::Public));
            found.is_some_and(|found| found.is_ok_and(|found| found.defs.contains(&def)))
        };
        let may_move = def.package.is_builtin() && self.has_header(def);
        let owner = may_move.then(|| self.public_modules().into_iter().find(is_published)).flatten();
        let (package, mut path) = self.stable_path(owner.unwrap_or(parent));
        path.push(item.name);
        (package, path)
    }

    /// The root of `prim`, the prelude, and the modules of `std`.
    fn public_modules(&self) -> Vec<DefId> {
        let root = PkgId::STD.root();
        let modules = self.child_names(root).into_iter().filter_map(|name| self.child_module(root, name));
        [PkgId::PRIM.root()].into_iter().chain(self.prelude(PkgId::STD)).chain(modules).collect()
    }

    /// What tells a function from its overloads, free of the names of parameters and of how types were imported.
    fn written_signature(&self, function: DefId) -> String {
        let header = self.header(function);
        let HeaderKind::Function(signature) = &header.kind else { return String::new() };
        let spelled = |ty: Option<TypeId>| {
            let mut text = String::new();
            ty.into_iter().for_each(|ty| self.spell(&header.code, ty, &mut text));
            if text.is_empty() { "_".to_owned() } else { text }
        };
        let params: Vec<String> = signature.params.iter().map(|param| spelled(param.ty)).collect();
        format!("({}) -> {}", params.join(", "), spelled(signature.result))
    }

    fn spell(&self, code: &Code, ty: TypeId, out: &mut String) {
        *out += &match &code.types[ty].kind {
            TypeKind::Error | TypeKind::Infer => "_".to_owned(),
            TypeKind::Never => "never".to_owned(),
            TypeKind::Nil => "nil".to_owned(),
            TypeKind::SelfType => "Self".to_owned(),
            TypeKind::Param(index) => format!("${index}"),
            TypeKind::Named { def, .. } => {
                let (package, path) = self.stable_path(*def);
                let package = (package != PkgId::PRIM).then(|| self.packages.borrow()[package].name);
                package.iter().chain(&path).map(Name::as_str).collect::<Vec<_>>().join("::")
            }
            TypeKind::Tuple(_) => "tuple".to_owned(),
            TypeKind::List(_) => "list".to_owned(),
            TypeKind::Union(_) => "union".to_owned(),
            TypeKind::TypeOf(_) => "typeof".to_owned(),
            TypeKind::Function { params, .. } => format!("fn/{}", params.len()),
            TypeKind::Record { fields, open } => {
                let names = fields.iter().map(|(field, _)| field.name.as_str()).chain(open.then_some(".."));
                format!("{{{}}}", names.collect::<Vec<_>>().join(", "))
            }
        };
        let mut separator = "<";
        code.each_child(Node::Type(ty), |child| {
            if let Node::Type(part) = child {
                *out += std::mem::replace(&mut separator, ", ");
                deep(|| self.spell(code, part, out));
            }
        });
        if separator != "<" {
            out.push('>');
        }
    }
}

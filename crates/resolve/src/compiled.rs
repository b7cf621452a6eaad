//! Serves a compiled package as a source one is served: its definitions and imports go into the same scopes.

use std::cell::RefCell;
use std::rc::Rc;

use dino_arena::Name;
use dino_diagnostics::{Code, Diagnostic, FileId, Span};
use dino_nir::*;
use rustc_hash::FxHashMap;

use crate::collect::declare;
use crate::{Origin, Resolver};

/// A compiled package, and what its numbers stand for in this build.
pub(crate) struct Linked {
    package: PkgId,
    compiled: Rc<dyn Compiled>,
    files: Vec<FileId>,
    externals: RefCell<FxHashMap<u32, Option<DefId>>>,
}

impl Resolver {
    /// Adds a compiled package. `dependencies` leaves out `prim` and `std`.
    pub fn add_compiled(&self, compiled: Rc<dyn Compiled>, dependencies: Vec<(Name, PkgId)>) -> PkgId {
        let outline = compiled.outline();
        let files: Vec<FileId> = outline.files.iter().map(|file| self.sources.add_file(file.clone())).collect();
        let placed = |span: Span| Span { file: files[span.file.0 as usize], ..span };
        let (mut packages, mut modules) = (self.packages.borrow_mut(), self.modules.borrow_mut());
        let package = packages.add(outline.name, dependencies);
        for stored in &outline.defs {
            let OutlineDef { name, kind, public, lang, .. } = *stored;
            let (id, parent) = (packages.next_def(package), stored.parent.map(|index| DefId { package, index }));
            let module = parent.filter(|_| kind != DefKind::Module).map_or(id, |parent| packages[parent].module);
            let (span, lang) = (placed(stored.span), lang.filter(|_| package.is_builtin()));
            packages.define(package, Def { name, kind, parent, module, span, public, allow_unused: false, lang });
            let scope = parent.and_then(|parent| packages[package].scopes.get(&parent.index).copied());
            match parent {
                Some(parent) if stored.is_file => {
                    modules.children.insert((parent, name), Some(id));
                    declare(&mut packages, id, None);
                }
                // A member that nothing can reach is left out. Any other name is kept, to be reported as private.
                _ if scope.is_none() && !stored.is_reached && matches!(kind, DefKind::Function | DefKind::Const) => {}
                _ => declare(&mut packages, id, scope),
            }
        }
        for import in &outline.imports {
            let path = import.path.iter().map(|name| Ident { span: placed(name.span), ..*name }).collect();
            let (scope, span) = (packages[package].scopes[&import.module], placed(import.span));
            let OutlineImport { name, public, .. } = *import;
            packages[package].tree.import(Import { scope, path, name, public, allow_unused: false, span });
        }
        let linked = Linked { package, compiled, files, externals: RefCell::default() };
        self.origins.borrow_mut().alloc(Origin::Compiled(Rc::new(linked)))
    }
}

impl Linked {
    pub fn header(&self, resolver: &Resolver, def: DefId) -> Header {
        let header = self.decode(resolver, def, |links| self.compiled.header(def.index, links));
        header.unwrap_or_else(|| unreadable_header(resolver.def(def)))
    }

    pub fn body(&self, resolver: &Resolver, def: DefId) -> Body {
        let params = match &resolver.header(def).kind {
            HeaderKind::Function(signature) => signature.params.len(),
            _ => 0,
        };
        let decode =
            |links: &dyn Links| self.compiled.body(def.index, links).filter(|body| body.params.len() == params);
        self.decode(resolver, def, decode).unwrap_or_else(|| unreadable_body(resolver.def(def).span, params))
    }

    /// A module that its package no longer has is left out: the checker names any method that is then missing.
    pub fn extension_modules(&self, resolver: &Resolver, item: DefId) -> Vec<DefId> {
        let stored = self.compiled.extension_modules(item.index);
        let modules = stored.into_iter().flatten().filter_map(|reference| self.def(resolver, reference));
        let mut modules: Vec<_> = modules.filter(|module| resolver.def(*module).kind == DefKind::Module).collect();
        modules.extend(modules.is_empty().then(|| resolver.def(item).module));
        modules
    }

    pub fn unique_path(&self, def: DefId) -> String {
        self.compiled.outline().defs[def.index.0 as usize].unique_path.clone()
    }

    fn decode<T>(&self, resolver: &Resolver, def: DefId, read: impl FnOnce(&dyn Links) -> Option<T>) -> Option<T> {
        let links = ItemLinks { resolver, linked: self, item: def, missing: RefCell::default() };
        let decoded = read(&links);
        if decoded.is_none() {
            let (name, item) = (self.compiled.outline().name, resolver.shown_path(def));
            let message = match links.missing.take() {
                Some(external) => {
                    let path = external.path.iter().map(Name::as_str).collect::<Vec<_>>().join("::");
                    let signature = external.signature.unwrap_or_default();
                    format!(
                        "the compiled package `{name}` needs `{path}{signature}`, which `{}` no longer has",
                        external.package
                    )
                }
                None => format!("the compiled package `{name}` is damaged"),
            };
            resolver.report_once(
                Diagnostic::error(Code::BadPackage, message)
                    .label(resolver.def(def).span, format!("in `{item}`"))
                    .help(format!("build `{name}` again from its source")),
            );
        }
        decoded
    }

    fn def(&self, resolver: &Resolver, reference: Reference) -> Option<DefId> {
        let outline = self.compiled.outline();
        match reference {
            Reference::Own(index) => outline.defs.get(index.0 as usize).map(|_| DefId { package: self.package, index }),
            Reference::External(number) => {
                if let Some(known) = self.externals.borrow().get(&number) {
                    return *known;
                }
                // An entry whose search leads back to it finds nothing.
                self.externals.borrow_mut().insert(number, None);
                let def = resolver.find_external(outline.externals.get(number as usize)?);
                self.externals.borrow_mut().insert(number, def);
                def
            }
        }
    }
}

struct ItemLinks<'a> {
    resolver: &'a Resolver,
    linked: &'a Linked,
    item: DefId,
    /// The entry of the import table that stopped the decoding.
    missing: RefCell<Option<External>>,
}

impl Links for ItemLinks<'_> {
    fn def(&self, reference: Reference) -> Option<(DefId, DefKind)> {
        let def = self.linked.def(self.resolver, reference);
        if let (None, Reference::External(number)) = (def, reference) {
            self.missing.replace(self.linked.compiled.outline().externals.get(number as usize).cloned());
        }
        def.map(|def| (def, self.resolver.def(def).kind))
    }

    fn file(&self, number: u32) -> Option<FileId> {
        self.linked.files.get(number as usize).copied()
    }

    fn scope(&self) -> ScId {
        self.resolver.open(self.resolver.def(self.item).module).scope
    }
}

/// A header of the right kind about which the checker says nothing more.
fn unreadable_header(def: Def) -> Header {
    let mut code = dino_nir::Code::default();
    let error = code.types.alloc(Type { kind: TypeKind::Error, span: def.span });
    let kind = match def.kind {
        DefKind::Function => HeaderKind::Function(Signature {
            has_self: false,
            params: Vec::new(),
            result: Some(error),
            link: None,
            hints: Hints::default(),
            broken: true,
        }),
        DefKind::Struct => HeaderKind::Struct { is_value: false, fields: Vec::new() },
        DefKind::Enum => HeaderKind::Enum { variants: Vec::new() },
        DefKind::Primitive => HeaderKind::Primitive { link_name: def.name },
        DefKind::Impl => HeaderKind::Impl { target: error },
        DefKind::Const => HeaderKind::Const { ty: Some(error), value: None },
        DefKind::Global => HeaderKind::Global { ty: Some(error) },
        DefKind::Alias | DefKind::Module | DefKind::Variant(_) => HeaderKind::Alias(error),
    };
    Header { generics: Vec::new(), kind, code }
}

fn unreadable_body(span: Span, params: usize) -> Body {
    let mut code = dino_nir::Code::default();
    let params = (0..params).map(|_| code.pats.alloc(Pat { kind: PatKind::Error(Vec::new()), span })).collect();
    Body { params, value: code.exprs.alloc(Expr { kind: ExprKind::Error, span }), code }
}

//! Gives each item of a file its definition and puts it in its scope. No name is looked up.

use std::sync::Arc;

use dino_arena::{Name, deep};
use dino_diagnostics::Span;
use dino_nir::{Def, DefId, DefKind, Ident, Import, Items, Namespace, Package, Packages, Release, ScId, ScopeKind};
use dino_syntax::ast::{self, ItemKind};
use rustc_hash::FxHashMap;

use super::{DefaultSite, Defaulted, LoadedFile, Site};
use crate::attributes::Attributes;
use crate::walk::{self, Node, listed};

pub(super) fn collect(
    packages: &mut Packages,
    module: DefId,
    scope: ScId,
    ast: Arc<ast::File>,
    items: &[ast::ItemId],
    errors: Vec<Span>,
) -> LoadedFile {
    let next_import = |packages: &Packages| packages[module.package].tree.imports.next_id().0;
    let (first_def, first_import) = (packages.next_def(module.package).index, next_import(packages));
    let mut collector = Collector {
        file: &ast,
        packages,
        sites: Vec::new(),
        block_scopes: FxHashMap::default(),
        defaults: FxHashMap::default(),
        has_block_items: ast.nodes.blocks.values().any(|block| items_of(block).next().is_some()),
    };
    let around = Around {
        items: scope,
        scope,
        parent: module,
        module,
        allow_unused: false,
        since: Release::default(),
        extern_block: None,
    };
    collector.items(items, around);
    let Collector { sites, block_scopes, defaults, .. } = collector;
    LoadedFile {
        ast,
        module,
        errors,
        block_scopes,
        defaults,
        first_def,
        sites,
        imports: first_import..next_import(packages),
    }
}

/// Makes a definition findable by its name: as a member of its module, or else in `scope`.
pub(super) fn declare(packages: &mut Packages, id: DefId, scope: Option<ScId>) {
    let def = packages[id];
    let is_member = def.parent.is_some_and(|parent| packages[parent].kind.has_members());
    let package = &mut packages[id.package];
    match (scope, Namespace::of(def.kind)) {
        (Some(scope), Some(namespace)) => package.tree.define(scope, namespace, def.name, id),
        (None, _) if is_member => {
            package.members.entry(def.module.index).or_default().entry(def.name).or_default().push(id);
        }
        _ => {}
    }
    let kind = match def.kind {
        DefKind::Module => ScopeKind::Module(Box::default()),
        DefKind::Enum => ScopeKind::Enum(Box::default()),
        _ => return,
    };
    let own = package.tree.add(kind, scope.filter(|_| def.kind == DefKind::Enum), id);
    package.scopes.insert(id.index, own);
}

struct Collector<'a> {
    file: &'a ast::File,
    packages: &'a mut Packages,
    sites: Vec<Site>,
    block_scopes: FxHashMap<ast::BlockId, ScId>,
    defaults: FxHashMap<ast::ExprId, DefId>,
    /// Most files have none, and then no body is walked.
    has_block_items: bool,
}

/// What stands around an item.
#[derive(Clone, Copy)]
struct Around {
    items: ScId,
    /// Differs from `items` inside an `impl` block, an interface or an `extern` type.
    scope: ScId,
    parent: DefId,
    module: DefId,
    allow_unused: bool,
    since: Release,
    extern_block: Option<ast::ItemId>,
}

impl Collector<'_> {
    fn items(&mut self, items: &[ast::ItemId], around: Around) {
        for item in items {
            deep(|| self.item(*item, around));
        }
    }

    fn item(&mut self, id: ast::ItemId, mut around: Around) {
        let item = &self.file[id];
        let attributes = Attributes::read(&item.attributes, around.module.package);
        around.allow_unused |= attributes.allow_unused;
        around.since = around.since.max(attributes.since);
        let kind = match &item.kind {
            ItemKind::Error => return,
            ItemKind::Use(tree) => return self.imports(tree, &[], item.public.is_some(), around),
            ItemKind::Extern(block) if block.name.is_none() => {
                return self.items(&block.members.items, Around { extern_block: Some(id), ..around });
            }
            ItemKind::Function(_) => DefKind::Function,
            ItemKind::Struct(_) => DefKind::Struct,
            ItemKind::Enum(_) => DefKind::Enum,
            ItemKind::Interface(_) => DefKind::Interface,
            ItemKind::Impl(_) => DefKind::Impl,
            ItemKind::Alias(_) => DefKind::Alias,
            ItemKind::Const(_) => DefKind::Const,
            ItemKind::Global(_) => DefKind::Global,
            ItemKind::Module { .. } => DefKind::Module,
            ItemKind::Extern(_) => DefKind::Primitive,
        };
        let name = match &item.kind {
            ItemKind::Impl(block) => Ident { name: Name::default(), span: self.file[block.ty].span },
            named => named.name().expect("every other item has a name"),
        };
        let public = item.public.or(around.extern_block.and_then(|block| self.file[block].public)).is_some();
        let def = self.define(id, name, kind, public, around);
        self.packages[def].lang = attributes.lang;
        // No name stands for a script's `main`, so its statements run once.
        if self.file.root.script != Some(id) {
            declare(self.packages, def, (around.scope == around.items).then_some(around.items));
        }
        if let ItemKind::Function(function) = &item.kind {
            // The last first, since each calls the one before it.
            for (position, param) in function.params.items.iter().enumerate().rev() {
                let Some(value) = param.default else { break };
                self.define_default(id, name, def, DefaultSite { value, of: Defaulted::Param(position) }, around);
            }
        }
        self.contents(id, Around { scope: around.items, parent: def, extern_block: None, ..around });
    }

    fn field_defaults(&mut self, id: ast::ItemId, fields: &[ast::Field], inside: Around) {
        for (field, value) in fields.iter().filter_map(|field| Some((field, field.default?))) {
            let site = DefaultSite { value, of: Defaulted::Field(field.ty) };
            self.define_default(id, field.name, inside.parent, site, inside);
        }
    }

    fn define_default(&mut self, item: ast::ItemId, name: Ident, owner: DefId, site: DefaultSite, around: Around) {
        let def = self.define(item, name, DefKind::Function, self.packages[owner].public, around);
        self.packages[def].default_of = Some(owner);
        self.sites.last_mut().expect("it has just been defined").default = Some(site);
        self.defaults.insert(site.value, def);
    }

    fn contents(&mut self, id: ast::ItemId, inside: Around) {
        let (file, def) = (self.file, inside.parent);
        match &file[id].kind {
            ItemKind::Module { module, .. } => {
                let scope = self.package(inside).scopes[&def.index];
                return self.items(&module.items, Around { items: scope, scope, module: def, ..inside });
            }
            ItemKind::Enum(item) => {
                let scope = self.package(inside).scopes[&def.index];
                for (position, variant) in (0..).zip(&item.variants.items) {
                    let variant = self.define(id, variant.name, DefKind::Variant(position), true, inside);
                    declare(self.packages, variant, Some(scope));
                }
                for variant in &item.variants.items {
                    if let ast::Payload::Fields(fields) = &variant.payload {
                        self.field_defaults(id, &fields.items, inside);
                    }
                }
            }
            ItemKind::Struct(item) => self.field_defaults(id, &item.fields.items, inside),
            ItemKind::Impl(block) => self.members(&block.generics, &block.members.items, inside),
            ItemKind::Interface(block) => self.members(&block.generics, &block.members.items, inside),
            ItemKind::Extern(block) => {
                self.members(&block.generics, &block.members.items, Around { extern_block: Some(id), ..inside });
            }
            _ => {}
        }
        if self.has_block_items {
            self.blocks_below(Node::Item(id), inside);
        }
    }

    fn members(&mut self, generics: &Option<ast::Delimited<Ident>>, members: &[ast::ItemId], inside: Around) {
        let kind = ScopeKind::Impl { type_params: listed(generics).iter().map(|param| param.name).collect() };
        let scope = self.package(inside).tree.add(kind, Some(inside.items), inside.parent);
        self.items(members, Around { scope, ..inside });
    }

    fn blocks_below(&mut self, node: Node, mut around: Around) {
        let file = self.file;
        if let Node::Block(block) = node
            && items_of(&file[block]).next().is_some()
        {
            let kind = ScopeKind::Block(Some(Box::new(Items::inside(around.items))));
            let scope = self.package(around).tree.add(kind, Some(around.items), around.parent);
            self.block_scopes.insert(block, scope);
            around = Around { items: scope, scope, ..around };
        }
        walk::each_child(file, node, &mut |child| match (node, child) {
            (Node::Item(_), Node::Item(_)) => {}
            (_, Node::Item(item)) => deep(|| self.item(item, around)),
            _ => deep(|| self.blocks_below(child, around)),
        });
    }

    fn imports(&mut self, tree: &ast::UseTree, prefix: &[Ident], public: bool, around: Around) {
        let mut path: Vec<Ident> = prefix.iter().copied().chain(tree.path.iter().copied()).collect();
        let name = match &tree.kind {
            ast::UseKind::Group(group) => {
                return group.items.iter().for_each(|inner| deep(|| self.imports(inner, &path, public, around)));
            }
            ast::UseKind::Wildcard(star) => {
                // A bare `*` imports from a module with no name, which is reported as any missing one is.
                if path.is_empty() {
                    path.push(Ident { name: Name::from("*"), span: *star });
                }
                None
            }
            ast::UseKind::Single { alias } => {
                if path.len() > 1 {
                    path.pop_if(|last| last.name == "self");
                }
                let Some(last) = path.last() else { return };
                Some(alias.map_or(last.name, |alias| alias.name))
            }
        };
        let Around { items: scope, allow_unused, .. } = around;
        self.package(around).tree.import(Import { scope, path, name, public, allow_unused, span: tree.span });
    }

    fn define(&mut self, item: ast::ItemId, name: Ident, kind: DefKind, public: bool, around: Around) -> DefId {
        let Around { items, scope, parent, allow_unused, since, extern_block, .. } = around;
        let id = self.packages.next_def(parent.package);
        let module = if kind == DefKind::Module { id } else { around.module };
        let Ident { name, span } = name;
        self.sites.push(Site { item, items, scope, extern_block, default: None });
        let def = Def { public, allow_unused, since, ..Def::new(name, kind, Some(parent), module, span) };
        self.packages.define(id.package, def)
    }

    fn package(&mut self, around: Around) -> &mut Package {
        &mut self.packages[around.module.package]
    }
}

fn items_of(block: &ast::Block) -> impl Iterator<Item = ast::ItemId> {
    block.statements.iter().filter_map(|statement| match statement.kind {
        ast::StatementKind::Item(item) => Some(item),
        _ => None,
    })
}
